//! Loads native providers: shared libraries with a small C ABI.
//!
//! Nothing constrains a provider. So this crate is linked only by a cargo feature, and is handed only libraries that
//! the gate accepted. What one answers is a reading, which a replay holds in place of running it.

mod library;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use sandpit_actors::{Datum, reading};
use sandpit_kernel::{Kind, Mark};
use sandpit_vm::{
    Binding, BuiltinId, Class, Cx, ErrorKind, Import, IntoValue, Opaque, Record, Rest, Result, Unpacked, Value, bind,
};

use crate::library::{Argument, Library};

pub const BINDINGS: &[Binding] = sandpit_format::provider_calls!(bind);

const CALL: Option<BuiltinId> = BuiltinId::named("engine.call_provider");
/// A provider is no endowment, so its readings go under that of running programs, which takes none of its own.
const READ_AS: Kind = Kind::Exec;
/// Its first word is the place of a provider in [`IMPORTED`], and its value is the function's name.
static FUNCTION: Class = Class::new("provider", "a native function");
/// A library belongs to the process and is never unloaded, since it may have started threads of its own.
static IMPORTED: RwLock<Vec<Arc<Provider>>> = RwLock::new(Vec::new());

struct Provider {
    path: PathBuf,
    library: OnceLock<std::result::Result<Library, String>>,
}

impl Provider {
    /// Loading it runs its initializers.
    fn library(&self) -> std::result::Result<&Library, String> {
        self.library.get_or_init(|| Library::load(&self.path)).as_ref().map_err(String::clone)
    }

    fn names(&self) -> std::result::Result<Datum, String> {
        Ok(Datum::Array(self.library()?.names().map(|name| Datum::Text(name.to_owned())).collect()))
    }

    fn module<'v>(&self, cx: &mut Cx<'v>, place: u64) -> Result<Value<'v>> {
        let recorded = read(cx, || self.names())?;
        // After a reload the recording is of an earlier library, which may have had other functions.
        let names = match self.library.get().and_then(|_| self.names().ok()) {
            Some(names) => Some(names.into_value(cx)?),
            None => recorded,
        };
        let names = names.and_then(|names| names.as_array());
        let names = names.ok_or_else(|| cx.raise(ErrorKind::Io, "this replay holds nothing of the native provider"))?;
        let module = Record::new(cx);
        for name in names.iter().filter_map(|name| name.as_text()) {
            let function = Opaque::new(cx, &FUNCTION, [place, 0], name);
            let function = CALL.and_then(|call| cx.bound(call, function.into()));
            module.set(cx, name.as_str(), function)?;
        }
        cx.stone(module.into())?;
        Ok(module.into())
    }
}

/// Gives what `use("native:name")` imports. For a replay the library is not loaded, unless live play follows.
pub fn import(path: &Path, is_for_replay: bool) -> std::result::Result<Import, String> {
    let provider = Arc::new(Provider { path: path.to_owned(), library: OnceLock::new() });
    if !is_for_replay {
        provider.library()?;
    }
    let mut imported = IMPORTED.write().unwrap_or_else(PoisonError::into_inner);
    let place = imported.len() as u64;
    imported.push(provider.clone());
    Ok(Import::Host(Arc::new(move |cx| provider.module(cx, place))))
}

fn read<'v>(cx: &mut Cx<'v>, ask: impl FnOnce() -> std::result::Result<Datum, String>) -> Result<Option<Value<'v>>> {
    let failure = |message| Datum::record([("kind", Datum::Text("io".to_owned())), ("message", Datum::Text(message))]);
    reading(cx, READ_AS, Mark::CLEAN, || ask().map_err(failure))
}

fn call_provider<'v>(cx: &mut Cx<'v>, function: Opaque<'v>, args: Rest<'v>) -> Result<Option<Value<'v>>> {
    let argument = |&value: &Value<'v>| {
        let value = cx.plain(value)?;
        match value.unpack() {
            Unpacked::Null => Ok(Argument::Null),
            Unpacked::Logical(logical) => Ok(Argument::Logical(logical)),
            Unpacked::Number(number) => Ok(Argument::Number(number + 0.0)),
            Unpacked::Text(text) => Ok(Argument::Text(text.as_str())),
            Unpacked::Blob(blob) => Ok(Argument::Blob(blob.bytes(cx).to_vec())),
            _ => Err(cx.raise(ErrorKind::Type, format!("a native function cannot take {}", value.description()))),
        }
    };
    let args = args.iter().map(argument).collect::<Result<Vec<_>>>()?;
    let provider = IMPORTED.read().unwrap_or_else(PoisonError::into_inner)[function.words()[0] as usize].clone();
    let name = function.inner().as_text().map_or("", |name| name.as_str());
    read(cx, || provider.library()?.call(name, &args))
}
