//! `$trace` and `$pause`: where the program is, and how it got there.

use std::io::{IsTerminal, Write, stderr, stdin};

use sandpit_actors::Datum;
use sandpit_report::{Place, harmless};
use sandpit_vm::{Cx, Frame, Handle, Rest, Result, Value};

/// Only the innermost calls of a deeper stack are given.
pub(crate) const MAX_FRAMES: usize = 256;

pub(crate) fn function_name(frame: &Frame) -> &str {
    match frame.function.as_deref() {
        None => "(top level)",
        Some("") => "(function)",
        Some(name) => name,
    }
}

fn calls(cx: &mut Cx) -> Result<Vec<(Frame, Place)>> {
    let calls: Vec<_> =
        cx.call_stack().take(MAX_FRAMES).filter_map(|frame| Some((frame.clone(), cx.place(&frame)?))).collect();
    // Finding a line means reading the source up to it.
    cx.charge(calls.iter().map(|(frame, _)| 200 + frame.span.start / 8).sum())?;
    Ok(calls)
}

pub(crate) fn stack(cx: &mut Cx, _: Handle) -> Result<Datum> {
    let calls = calls(cx)?.into_iter().map(|(frame, place)| {
        let package = cx.world().source(frame.unit).map(|source| source.package.clone());
        Datum::record([
            ("function", Datum::Text(function_name(&frame).to_owned())),
            ("package", package.map_or(Datum::Null, Datum::Text)),
            ("file", Datum::Text(place.file.clone())),
            ("line", Datum::Number(place.line as f64)),
            ("column", Datum::Number(place.column as f64)),
        ])
    });
    Ok(Datum::Array(calls.collect()))
}

fn report<'v>(cx: &mut Cx<'v>, heading: &str, values: Rest<'v>) -> Result<Value<'v>> {
    let mut report = heading.to_owned();
    for &value in values.iter() {
        report = report + " " + cx.show(value)?.as_str();
        cx.reserve(report.len())?;
    }
    report.extend(calls(cx)?.iter().map(|(frame, place)| format!("\n  in {} at {place}", function_name(frame))));
    // A closed standard error is no reason to stop the program.
    _ = writeln!(stderr().lock(), "{}", harmless(&report));
    Ok(values.first().copied().unwrap_or(Value::NULL))
}

pub(crate) fn write<'v>(cx: &mut Cx<'v>, _: Handle, values: Rest<'v>) -> Result<Value<'v>> {
    report(cx, "trace:", values)
}

pub(crate) fn pause<'v>(cx: &mut Cx<'v>, _: Handle, values: Rest<'v>) -> Result<Value<'v>> {
    if cx.ask_to_halt() {
        return Ok(values.first().copied().unwrap_or(Value::NULL));
    }
    let first = report(cx, "paused:", values)?;
    if stdin().is_terminal() {
        _ = write!(stderr(), "Press Enter to go on. ");
        _ = stdin().read_line(&mut String::new());
    }
    Ok(first)
}
