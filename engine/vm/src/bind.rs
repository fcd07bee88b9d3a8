//! Binds a table of declarations to plain typed Rust functions.

use crate::heap::Slot;
use crate::word::Word;
use crate::{Array, Blob, BuiltinId, Cx, ErrorKind, Function, Handle, Map, Opaque, Record, Result, Text, Value};
use sandpit_kernel::{Kind, Rights};
use std::marker::PhantomData;

pub type Number = f64;
/// A number with no fraction.
pub type Whole = i64;
pub type Logical = bool;

/// Expands a table of declarations into a `&[Binding]`, calling the functions that the table names.
///
/// ```text
/// use sandpit_vm::bind;
/// pub const BINDINGS: &[Binding] = sandpit_format::screen_calls!(bind);
/// fn rect<'v>(cx: &mut Cx<'v>, this: Handle, x: Number, options: Option<Record<'v>>) -> Result<()> { … }
/// ```
///
/// An endowment's call goes through the kernel before any argument is looked at. One that is implemented in pit
/// gets that check here too.
#[macro_export]
macro_rules! bind {
    ($(
        $(#[doc = $doc:literal])*
        $form:ident $name:literal = $first:ident $($second:ident)? $(:: $path:ident)*
        ($($parameter:ident: $kind:ty),* $(,)?), cost $cost:literal $(, effect $effect:ident)? $(, right $right:literal)? $(, value $value:expr)?;
    )*) => {
        &[$($crate::Binding::new($name, {
            #[allow(unused_assignments, unused_mut, unused_variables)]
            extern "C" fn call<'v>(cx: &mut $crate::Cx<'v>, arguments: $crate::Arguments<'v>) -> $crate::Outcome<'v> {
                $crate::Outcome::of((|| {
                    if let Some((kind, right)) = const { $crate::Binding::authority($name, concat!($($right)?)) } {
                        arguments.invoke(cx, kind, right)?;
                    }
                    $crate::bind!(@body cx arguments $form $name [$first $($second)? $(:: $path)*] $($parameter: $kind),*)
                })())
            }
            call
        })),*]
    };
    (@body $cx:ident $arguments:ident constant $($rest:tt)*) => { Ok($crate::Value::NULL) };
    (@body $cx:ident $arguments:ident $form:ident $name:literal [pit $function:ident] $($rest:tt)*) => {
        Ok($crate::Value::NULL)
    };
    (@body $cx:ident $arguments:ident $form:ident $name:literal [$($function:tt)*] $($parameter:ident: $kind:ty),*) => {{
        let mut index = 0;
        let result = $crate::bind!(@call $cx $arguments index $name [$($function)*] [] $($kind,)*);
        $crate::IntoValue::into_value(result?, $cx)
    }};
    (@call $cx:ident $arguments:ident $index:ident $name:literal [$($function:tt)*] [$($done:ident)*] $kind:ty, $($rest:ty,)*) => {{
        let argument = <$kind as $crate::FromValue>::from_argument($cx, $arguments, $index, $name)?;
        $index += 1;
        $crate::bind!(@call $cx $arguments $index $name [$($function)*] [$($done)* argument] $($rest,)*)
    }};
    (@call $cx:ident $arguments:ident $index:ident $name:literal [$($function:tt)*] [$($done:ident)*]) => {
        $($function)*($cx, $($done),*)
    };
}

pub(crate) type BuiltinBody = for<'v> extern "C" fn(&mut Cx<'v>, Arguments<'v>) -> Outcome<'v>;

/// One built-in's Rust side, made by [`bind!`].
#[derive(Clone, Copy)]
pub struct Binding {
    pub(crate) name: &'static str,
    pub(crate) entry: BuiltinBody,
}

impl Binding {
    #[doc(hidden)]
    pub const fn new(name: &'static str, entry: BuiltinBody) -> Binding {
        Binding { name, entry }
    }

    /// What the kernel must allow before the built-in of this name runs.
    #[doc(hidden)]
    pub const fn authority(name: &str, right: &str) -> Option<(Kind, Rights)> {
        let (mut length, name) = (0, name.as_bytes());
        while length < name.len() && !matches!(name[length], b'.' | b'|') {
            length += 1;
        }
        let Ok(owner) = str::from_utf8(name.split_at(length).0) else { return None };
        let Some(kind) = Kind::from_name(owner) else { return None };
        let right = match right.as_bytes() {
            b"" => Rights::USE,
            b"read" | b"get" => Rights::READ,
            b"write" | b"set" => Rights::WRITE,
            b"none" => Rights::NONE,
            _ => panic!("a declaration names an unknown right"),
        };
        Some((kind, right))
    }
}

/// A built-in's receiver, if it has one, and its arguments: their count, and then that many values.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Arguments<'v>(Slot, PhantomData<Value<'v>>);

impl<'v> Arguments<'v> {
    #[inline(always)]
    pub(crate) fn at(count: Slot) -> Self {
        Self(count, PhantomData)
    }

    #[inline(always)]
    pub fn all(self) -> &'v [Value<'v>] {
        Value::slice(self.0.counted_words())
    }

    /// A missing argument is null.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value<'v> {
        self.all().get(index).copied().unwrap_or(Value::NULL)
    }

    /// Passes the receiver through the kernel. The only other receivers that can come here are of the classes that the
    /// declaration shares with the endowment, such as a canvas, and using one of those has no effect outside the heap.
    #[doc(hidden)]
    #[inline(always)]
    pub fn invoke(self, cx: &mut Cx<'v>, kind: Kind, right: Rights) -> Result<()> {
        self.get(0).as_handle().map_or(Ok(()), |handle| cx.invoke(handle, kind, right))
    }

    /// Disrupts because the value at `index` does not suit the built-in declared as `name`.
    #[cold]
    #[inline(never)]
    pub fn mismatch(self, cx: &mut Cx<'v>, index: usize, name: &str, wanted: &str) -> crate::Raised {
        let Some(declared) = BuiltinId::named(name).and_then(BuiltinId::declaration) else {
            return cx.raise(ErrorKind::Type, format!("{name} needs {wanted}"));
        };
        let implied = declared.parameters.len() - declared.arguments().len();
        let owner = self.get(0).class_name().filter(|_| implied > 0).or(declared.owners().next());
        let call =
            owner.into_iter().chain(Some(declared.member()).filter(|it| !it.is_empty())).collect::<Vec<_>>().join(".");
        let parameter = declared.parameters.get(index).map_or("", |parameter| parameter.name);
        // Only a direct call's position names the arguments; a method's names its receiver.
        let direct = implied == 0 || declared.endowment() == owner;
        let argument = index.checked_sub(implied).filter(|_| direct).unwrap_or(usize::MAX);
        cx.wrong_argument(&call, argument, &format!("{wanted} as `{parameter}`"), self.get(index))
    }
}

/// A built-in's result in one register.
#[repr(transparent)]
pub struct Outcome<'v>(Word, PhantomData<Value<'v>>);

impl<'v> Outcome<'v> {
    #[inline(always)]
    pub fn of(result: Result<Value<'v>>) -> Self {
        Self(result.map_or(Word::HOLE, Value::word), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn into_result(self) -> Result<Word> {
        if self.0 == Word::HOLE { Err(crate::Raised(())) } else { Ok(self.0) }
    }
}

/// A type that a declaration can give a parameter.
pub trait FromValue<'v>: Sized {
    /// For "… needs a number, not null".
    const WANTED: &'static str;

    /// `Ok(None)` is a value of the wrong type. `Err` is for anything more particular.
    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>>;

    #[inline(always)]
    fn from_argument(cx: &mut Cx<'v>, arguments: Arguments<'v>, index: usize, name: &str) -> Result<Self> {
        Self::from_value(cx, arguments.get(index))?.ok_or_else(|| arguments.mismatch(cx, index, name, Self::WANTED))
    }
}

macro_rules! from_value {
    ($($kind:ty, $wanted:literal, $convert:expr;)*) => {$(
        impl<'v> FromValue<'v> for $kind {
            const WANTED: &'static str = $wanted;

            #[inline(always)]
            fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
                Ok($convert(value))
            }
        }
    )*};
}

from_value! {
    Value<'v>, "a value", Some;
    Number, "a number", Value::as_number;
    Whole, "a whole number", Value::as_whole;
    Logical, "true or false", Value::as_logical;
    Text<'v>, "a text", Value::as_text;
    Array<'v>, "an array", Value::as_array;
    Record<'v>, "a record", Value::as_record;
    Map<'v>, "a map", Value::as_map;
    Blob<'v>, "a blob", Value::as_blob;
    Function<'v>, "a function", Value::as_function;
    Opaque<'v>, "an opaque value", Value::as_opaque;
    Handle, "a handle", Value::as_handle;
}

impl<'v, T: FromValue<'v>> FromValue<'v> for Option<T> {
    const WANTED: &'static str = T::WANTED;

    #[inline(always)]
    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        if value.is_null() { Ok(Some(None)) } else { Ok(T::from_value(cx, value)?.map(Some)) }
    }
}

/// All the arguments from here on.
#[derive(Clone, Copy)]
pub struct Rest<'v>(pub &'v [Value<'v>]);

impl<'v> std::ops::Deref for Rest<'v> {
    type Target = [Value<'v>];

    #[inline(always)]
    fn deref(&self) -> &[Value<'v>] {
        self.0
    }
}

impl<'v> FromValue<'v> for Rest<'v> {
    const WANTED: &'static str = "any values";

    fn from_value(_: &mut Cx<'v>, _: Value<'v>) -> Result<Option<Self>> {
        Ok(None)
    }

    #[inline(always)]
    fn from_argument(_: &mut Cx<'v>, arguments: Arguments<'v>, index: usize, _: &str) -> Result<Self> {
        Ok(Rest(arguments.all().get(index..).unwrap_or_default()))
    }
}

/// A type that a built-in can return.
pub trait IntoValue<'v> {
    fn into_value(self, cx: &mut Cx<'v>) -> Result<Value<'v>>;
}

impl<'v, T: Into<Value<'v>>> IntoValue<'v> for T {
    #[inline(always)]
    fn into_value(self, _: &mut Cx<'v>) -> Result<Value<'v>> {
        Ok(self.into())
    }
}

macro_rules! into_value {
    ($($kind:ty, |$it:ident, $cx:ident| $convert:expr;)*) => {$(
        impl<'v> IntoValue<'v> for $kind {
            #[inline]
            fn into_value(self, $cx: &mut Cx<'v>) -> Result<Value<'v>> {
                let $it = self;
                $convert
            }
        }
    )*};
}

into_value! {
    &str, |text, cx| Text::new(cx, text).map(Value::from);
    String, |text, cx| text.as_str().into_value(cx);
    Option<&str>, |text, cx| text.map_or(Ok(Value::NULL), |text| text.into_value(cx));
    Option<String>, |text, cx| text.as_deref().into_value(cx);
    Handle, |handle, cx| Ok(Opaque::of_handle(cx, handle).into());
    Vec<Value<'v>>, |values, cx| Array::from_slice(cx, &values).map(Value::from);
}
