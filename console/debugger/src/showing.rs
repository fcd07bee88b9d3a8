//! Values as a debugger shows them: a short line each, and their parts on request.

use sandpit_vm::debugging::Kept;
use sandpit_vm::membrane::original;
use sandpit_vm::{Cx, Unpacked, Value, Vm, write_number};
use std::ops::Range;

/// A container's line stops growing at about this many bytes.
const BRIEF: usize = 100;
const LONGEST_TEXT: usize = 1000;
/// Containers that lie deeper than this in a line show only what they are.
const DEEPEST: usize = 2;

#[derive(Clone, Debug)]
pub struct Shown {
    pub name: String,
    pub value: String,
    /// As in "a number".
    pub kind: &'static str,
    /// What names it where it was found, if anything can.
    pub expression: Option<String>,
    /// How many parts it has, and whether those are an array's elements.
    pub parts: usize,
    pub is_array: bool,
    /// It is kept if it has any, until the program goes on.
    pub(crate) kept: Option<Kept>,
}

impl Shown {
    pub(crate) fn of<'v>(cx: &mut Cx<'v>, name: String, expression: Option<String>, value: Value<'v>) -> Shown {
        let mut line = String::new();
        let value = original(value);
        write(&mut line, value, 0);
        let parts = match value.unpack() {
            Unpacked::Array(array) => array.len(),
            Unpacked::Record(record) => record.len() + usize::from(record.parent().is_some()),
            Unpacked::Map(map) => map.len(),
            _ => 0,
        };
        let kept = if parts > 0 { cx.keep(value) } else { None };
        let is_array = value.as_array().is_some();
        Shown { name, value: line, kind: value.description(), expression, parts, is_array, kept }
    }

    pub(crate) fn of_kept(vm: &mut Vm, source: &str, kept: Kept) -> Shown {
        vm.unmetered(|vm| vm.enter(|cx| Shown::of(cx, source.into(), Some(as_operand(source)), cx.kept(kept))))
    }

    pub(crate) fn parts_in(&self, vm: &mut Vm, range: Range<usize>) -> Vec<Shown> {
        let Some(kept) = self.kept else { return Vec::new() };
        vm.unmetered(|vm| {
            vm.enter(|cx| {
                let parts = parts_of(cx.kept(kept), range);
                let show = |(name, suffix, value): (String, Option<String>, _)| {
                    let expression = self.expression.clone().zip(suffix).map(|(whole, suffix)| whole + &suffix);
                    Shown::of(cx, name, expression, value)
                };
                parts.into_iter().map(show).collect()
            })
        })
    }
}

fn is_name(text: &str) -> bool {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_letter)
}

/// An expression in a form that a dot can follow.
fn as_operand(source: &str) -> String {
    let is_path = source.split(['.', '[', ']']).all(|part| part.chars().all(|it| it.is_alphanumeric() || it == '_'));
    if is_path { source.into() } else { format!("({source})") }
}

/// Each with its name, and what follows the whole's expression to give it.
fn parts_of(whole: Value<'_>, range: Range<usize>) -> Vec<(String, Option<String>, Value<'_>)> {
    match whole.unpack() {
        Unpacked::Array(array) => {
            range.map_while(|at| Some((format!("[{at}]"), Some(format!("[{at}]")), array.get(at)?))).collect()
        }
        Unpacked::Record(record) => {
            let fields = record.iter().skip(range.start).map(|(key, value)| {
                let key = key.as_str();
                let suffix = if is_name(key) { format!(".{key}") } else { format!("[{}]", quoted(key)) };
                (key.to_owned(), Some(suffix), value)
            });
            let parent = record.parent().filter(|_| range.start <= record.len());
            fields.chain(parent.map(|parent| ("(parent)".into(), None, parent))).take(range.len()).collect()
        }
        Unpacked::Map(map) => {
            let entry = |(key, value): (Value, _)| {
                let mut name = String::new();
                write(&mut name, key, DEEPEST);
                let is_literal = key.as_number().is_some() || key.as_text().is_some_and(|it| it.len() < BRIEF);
                (name.clone(), is_literal.then(|| format!(".get({name})")), value)
            };
            map.iter().skip(range.start).take(range.len()).map(entry).collect()
        }
        _ => Vec::new(),
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn write(line: &mut String, value: Value, depth: usize) {
    match original(value).unpack() {
        Unpacked::Null => line.push_str("null"),
        Unpacked::Logical(logical) => line.push_str(if logical { "true" } else { "false" }),
        Unpacked::Number(number) => write_number(line, number),
        Unpacked::Text(text) => {
            let text = text.as_str();
            let shown = &text[..text.floor_char_boundary(if depth == 0 { LONGEST_TEXT } else { BRIEF })];
            line.push_str(&quoted(shown));
            line.extend((shown.len() < text.len()).then_some('…'));
        }
        Unpacked::Array(array) => write_parts(line, "[", array.iter().map(|value| (None, value)), "]", depth),
        Unpacked::Record(record) => {
            write_parts(line, "{", record.iter().map(|(key, value)| (Some(key.into()), value)), "}", depth)
        }
        Unpacked::Map(map) => write_parts(line, "map {", map.iter().map(|(key, value)| (Some(key), value)), "}", depth),
        Unpacked::Blob(blob) => line.push_str(&format!("blob of {} bytes", blob.len())),
        Unpacked::Function(function) => {
            line.push_str(format!("function {}", function.name().unwrap_or_default()).trim_end())
        }
        Unpacked::Opaque(_) | Unpacked::View(_) => line.push_str(original(value).description()),
    }
}

fn write_parts<'v>(
    line: &mut String,
    opening: &str,
    parts: impl Iterator<Item = (Option<Value<'v>>, Value<'v>)>,
    closing: &str,
    depth: usize,
) {
    line.push_str(opening);
    for (at, (key, value)) in parts.enumerate() {
        line.push_str(if at > 0 { ", " } else { "" });
        if line.len() > BRIEF || depth >= DEEPEST {
            line.push('…');
            break;
        }
        if let Some(key) = key {
            match key.as_text().map(|key| key.as_str()).filter(|key| key.len() < BRIEF && is_name(key)) {
                Some(name) => line.push_str(name),
                None => write(line, key, DEEPEST),
            }
            line.push_str(": ");
        }
        write(line, value, depth + 1);
    }
    line.push_str(closing);
}
