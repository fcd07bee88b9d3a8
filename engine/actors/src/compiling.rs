//! `$compile`, and the programs that it answers.
//!
//! A program is plain data that holds its source, and `$start` puts that through the gate again. So it can be sent,
//! saved and recorded like any record, and a forged one is worth no more than a real one.

use sandpit_kernel::{Kind, Rights};
use sandpit_vm::{Cx, Handle, IntoValue, Record, Result, Text, Value};

use crate::Request;
use crate::datum::Datum;
use crate::family::{Found, instance_of};
use crate::state::State;

/// A build happens within a turn, which keeps play repeatable, so it must be short.
const MAX_SOURCE_BYTES: usize = 1 << 20;
const STEPS_PER_BYTE: usize = 100;
const KIND: &str = "program";

/// Charges for building a text, or says why it is not even tried.
fn pay_for(cx: &mut Cx, source: Text) -> Result<std::result::Result<(), String>> {
    match source.as_str().len() {
        bytes @ 0..=MAX_SOURCE_BYTES => cx.charge(bytes * STEPS_PER_BYTE).map(Ok),
        _ => Ok(Err(format!("a source for $compile is at most {} MiB", MAX_SOURCE_BYTES >> 20))),
    }
}

pub(crate) fn compile<'v>(cx: &mut Cx<'v>, handle: Handle, source: Value<'v>, callback: Value<'v>) -> Result<f64> {
    cx.invoke(handle, Kind::Compile, Rights::USE)?;
    let callback = callback.as_function().ok_or_else(|| cx.wrong_argument("a requestor", 0, "a function", callback))?;
    let source = source.as_text().ok_or_else(|| cx.wrong_argument("$compile", 0, "a text", source))?;
    let instance = instance_of(cx, handle, Kind::Compile)?;
    let verdict = match pay_for(cx, source)? {
        Ok(()) => cx.host::<State>()?.system.host.check_source(instance, source.as_str()),
        Err(why) => Err(Datum::reason("range", why)),
    };
    let outcome = match verdict {
        Ok(()) => {
            let kind = Text::new(cx, KIND)?;
            Ok(Record::of(cx, &[("kind", kind.into()), ("source", source.into())])?.into())
        }
        Err(reason) => Err(reason.into_value(cx)?),
    };
    Request::settle(cx, callback, outcome)
}

/// The source of a value that is a program.
pub(crate) fn source_of<'v>(cx: &mut Cx<'v>, program: Value<'v>) -> Result<Option<Text<'v>>> {
    let is_program = |record: &Record| record.get("kind").as_text().is_some_and(|kind| kind.as_str() == KIND);
    Ok(cx.plain(program)?.as_record().filter(is_program).and_then(|program| program.get("source").as_text()))
}

/// It costs the same whether or not the host has built this source before.
pub(crate) fn load<'v>(cx: &mut Cx<'v>, start: Handle, source: Text<'v>) -> Result<Found> {
    let instance = instance_of(cx, start, Kind::Start)?;
    let paid = pay_for(cx, source)?;
    let host = &cx.host::<State>()?.system.host;
    Ok(paid.and_then(|()| host.load_source(instance, source.as_str())))
}
