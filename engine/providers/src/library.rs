//! The C interface of `include/sandpit.h`: loading a library, and calling its functions.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use sandpit_actors::Datum;

const ABI: u32 = 1;
const NULL: u32 = 0;
const LOGICAL: u32 = 1;
const NUMBER: u32 = 2;
const TEXT: u32 = 3;
const BLOB: u32 = 4;

/// One library may be loaded by several packages, so the promise of one call at a time is kept across all of them.
static ONE_CALL_AT_A_TIME: Mutex<()> = Mutex::new(());

#[repr(C)]
struct RawValue {
    kind: u32,
    number: f64,
    bytes: *const u8,
    length: usize,
}

type Call = unsafe extern "C" fn(args: *const RawValue, count: usize, result: *mut RawValue) -> c_int;

#[repr(C)]
struct RawFunction {
    name: *const c_char,
    call: Option<Call>,
}

#[repr(C)]
struct RawModule {
    abi: u32,
    count: usize,
    functions: *const RawFunction,
}

pub(crate) enum Argument<'a> {
    Null,
    Logical(bool),
    Number(f64),
    Text(&'a str),
    Blob(Vec<u8>),
}

pub(crate) struct Library {
    functions: Vec<(String, Call)>,
    /// Keeps `functions` valid.
    _loaded: libloading::Library,
}

impl Library {
    /// Loads a library, which runs its initializers. The gate must have accepted it.
    pub fn load(path: &Path) -> Result<Library, String> {
        let explain = |error: libloading::Error| {
            std::error::Error::source(&error).map_or_else(|| error.to_string(), |cause| cause.to_string())
        };
        // SAFETY: nothing can make a library's own code safe; policy has chosen to trust this one.
        let loaded = unsafe { libloading::Library::new(path) }.map_err(explain)?;
        // SAFETY: the header gives `sandpit_provider` this type, and its result the library's lifetime.
        let module = unsafe {
            let describe = loaded.get::<unsafe extern "C" fn() -> *const RawModule>("sandpit_provider");
            describe.map_err(explain)?().as_ref().ok_or("its sandpit_provider returned null")?
        };
        if module.abi != ABI {
            return Err(format!("it was built for provider interface {}, and this console has {ABI}", module.abi));
        }
        // SAFETY: in this version of the interface, `functions` points to `count` entries.
        let functions = unsafe { slice(module.functions, module.count) }.iter().map(|function| {
            let call = function.call.filter(|_| !function.name.is_null()).ok_or("it lists a null function or name")?;
            // SAFETY: the name is not null, and the header makes it a C string.
            Ok((unsafe { CStr::from_ptr(function.name) }.to_string_lossy().into_owned(), call))
        });
        Ok(Library { functions: functions.collect::<Result<_, String>>()?, _loaded: loaded })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().map(|(name, _)| name.as_str())
    }

    /// A function's failure is a message.
    pub fn call(&self, name: &str, args: &[Argument]) -> Result<Datum, String> {
        let function = self.functions.iter().rfind(|(own, _)| own == name);
        let &(_, call) = function.ok_or_else(|| format!("it has no function `{name}`"))?;
        let args: Vec<_> = args.iter().map(RawValue::of).collect();
        let mut result = RawValue::of(&Argument::Null);
        let _turn = ONE_CALL_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the library is loaded, and the arguments and their bytes outlive the call.
        let status = unsafe { call(args.as_ptr(), args.len(), &raw mut result) };
        // SAFETY: the header keeps a result's bytes valid until the next call, which the lock holds off.
        let bytes = || unsafe { slice(result.bytes, result.length) };
        match (status, result.kind) {
            (0, NULL) => Ok(Datum::Null),
            (0, LOGICAL) => Ok(Datum::Logical(result.number != 0.0)),
            (0, NUMBER) => Ok(Datum::Number(result.number)),
            (0, TEXT) => Ok(Datum::Text(String::from_utf8_lossy(bytes()).into_owned())),
            (0, BLOB) => Ok(Datum::Blob(bytes().to_vec())),
            (0, unknown) => Err(format!("its result has the unknown type {unknown}")),
            (_, TEXT) => Err(String::from_utf8_lossy(bytes()).into_owned()),
            _ => Err(format!("it failed with status {status}")),
        }
    }
}

impl RawValue {
    fn of(argument: &Argument) -> RawValue {
        let (kind, number, bytes): (_, _, &[u8]) = match *argument {
            Argument::Null => (NULL, 0.0, &[]),
            Argument::Logical(logical) => (LOGICAL, logical.into(), &[]),
            Argument::Number(number) => (NUMBER, number, &[]),
            Argument::Text(text) => (TEXT, 0.0, text.as_bytes()),
            Argument::Blob(ref bytes) => (BLOB, 0.0, bytes),
        };
        RawValue { kind, number, bytes: bytes.as_ptr(), length: bytes.len() }
    }
}

/// A C array, which may be null when it is empty.
///
/// # Safety
/// Unless it is null, `start` must point to `length` items that stay unchanged for `'a`.
unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}
