//! Writes any value out: as JSON, or as `print` shows it, which is JSON with names for what JSON cannot hold.

use crate::texts::{append, make_room};
use crate::{patterns, records};
use rustc_hash::FxHashSet;
use sandpit_vm::membrane::original;
use sandpit_vm::{Array, Cx, ErrorKind, Result, Text, Unpacked, Value, write_number};
use std::fmt::Write;

const STEPS_PER_VALUE: usize = 20;
/// More than any number, name or punctuation takes.
const SMALL: usize = 400;
/// More than a number takes, unless it is whole and very large.
const USUAL_NUMBER: usize = 32;
/// A cycle is looked for by scanning this many of the outermost containers, and by hashing the rest.
const SHALLOW: usize = 16;

#[derive(Clone, Copy)]
pub enum Style<'a> {
    Print,
    /// With the text of one level of indentation, which is empty for compact JSON.
    Json(&'a str),
}

/// Appends a value as `print` shows it.
#[inline]
pub fn show<'v>(cx: &mut Cx<'v>, out: &mut String, value: Value<'v>) -> Result<()> {
    match (value.as_text(), value.as_number()) {
        (Some(text), _) => append(cx, out, text.as_str()),
        (_, Some(number)) => {
            make_room(cx, out, USUAL_NUMBER)?;
            let start = out.len();
            write_number(out, number);
            cx.charge(4 * (out.len() - start))
        }
        _ => write(cx, out, value, Style::Print),
    }
}

/// A value as `print` shows it.
pub fn shown<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<String> {
    let mut out = String::with_capacity(USUAL_NUMBER);
    show(cx, &mut out, value)?;
    Ok(out)
}

enum Members<'v, Fields> {
    Elements(Array<'v>),
    Fields(Fields),
}

/// An array or record that is being written.
struct Open<'v, Fields> {
    identity: u64,
    members: Members<'v, Fields>,
    written: usize,
    /// The key of the member being written, in a record.
    key: Option<Text<'v>>,
}

impl<'v, Fields: Iterator<Item = (Text<'v>, Value<'v>)>> Open<'v, Fields> {
    fn next(&mut self) -> Option<Value<'v>> {
        let (key, value) = match &mut self.members {
            Members::Elements(array) => (None, array.get(self.written)?),
            Members::Fields(fields) => fields.next().map(|(key, value)| (Some(key), value))?,
        };
        (self.key, self.written) = (key, self.written + 1);
        Some(value)
    }

    fn brackets(&self) -> [char; 2] {
        if matches!(self.members, Members::Elements(_)) { ['[', ']'] } else { ['{', '}'] }
    }
}

pub fn write<'v>(cx: &mut Cx<'v>, out: &mut String, mut value: Value<'v>, style: Style) -> Result<()> {
    let indent = if let Style::Json(indent) = style { indent } else { "" };
    let (mut path, mut deep) = (Vec::<Open<_>>::new(), FxHashSet::default());
    loop {
        cx.charge(STEPS_PER_VALUE)?;
        make_room(cx, out, SMALL)?;
        let plain = match (style, value.as_handle()) {
            (Style::Json(_), Some(handle)) => records::shown_by(cx, handle)?.into(),
            _ => cx.plain(value)?,
        };
        let members =
            plain.as_array().map(Members::Elements).or_else(|| Some(Members::Fields(plain.as_record()?.iter())));
        if let Some(members) = members {
            let identity = original(value).identity();
            let is_cycle = path.iter().take(SHALLOW).any(|open| open.identity == identity)
                || (path.len() >= SHALLOW && !deep.insert(identity));
            if is_cycle {
                write_name(cx, out, "cycle", style, &path)?;
            } else {
                let open = Open { identity, members, written: 0, key: None };
                out.push(open.brackets()[0]);
                path.push(open);
            }
        } else {
            write_leaf(cx, out, plain, style, &path)?;
        }
        value = loop {
            let depth = path.len();
            let Some(open) = path.last_mut() else { return Ok(()) };
            if let Some(member) = open.next() {
                out.extend((open.written > 1).then_some(','));
                break_line(cx, out, indent, depth)?;
                if let Some(key) = open.key {
                    write_quoted(cx, out, key.as_str())?;
                    out.push_str(if indent.is_empty() { ":" } else { ": " });
                }
                break member;
            }
            break_line(cx, out, if open.written > 0 { indent } else { "" }, depth - 1)?;
            out.push(open.brackets()[1]);
            if depth > SHALLOW {
                deep.remove(&open.identity);
            }
            path.pop();
        };
    }
}

#[inline]
fn break_line(cx: &mut Cx, out: &mut String, indent: &str, depth: usize) -> Result<()> {
    if !indent.is_empty() {
        cx.charge(depth)?;
        make_room(cx, out, depth.saturating_mul(indent.len()))?;
        out.push('\n');
        out.extend(std::iter::repeat_n(indent, depth));
    }
    Ok(())
}

#[inline]
fn write_leaf<'v, F>(
    cx: &mut Cx<'v>,
    out: &mut String,
    value: Value<'v>,
    style: Style,
    path: &[Open<F>],
) -> Result<()> {
    match value.unpack() {
        Unpacked::Null => out.push_str("null"),
        Unpacked::Logical(logical) => out.push_str(if logical { "true" } else { "false" }),
        Unpacked::Number(number) if !number.is_finite() && matches!(style, Style::Json(_)) => out.push_str("null"),
        Unpacked::Number(_) => show(cx, out, value)?,
        Unpacked::Text(text) => write_quoted(cx, out, text.as_str())?,
        Unpacked::Blob(blob) => write_name(cx, out, &format!("blob of {} bytes", blob.len()), style, path)?,
        Unpacked::Map(map) => write_name(cx, out, &format!("map of {} keys", map.len()), style, path)?,
        _ => match (patterns::source(value), style) {
            (Some(source), Style::Print) => append(cx, out, &format!("/{}/", source.as_str()))?,
            _ => {
                let description = value.description();
                write_name(cx, out, description.split_once(' ').map_or(description, |(_, noun)| noun), style, path)?;
            }
        },
    }
    Ok(())
}

/// Deals with something that JSON cannot hold.
#[cold]
fn write_name<F>(cx: &mut Cx, out: &mut String, name: &str, style: Style, path: &[Open<F>]) -> Result<()> {
    if let Style::Print = style {
        out.extend(["<", name, ">"]);
        return Ok(());
    }
    let mut message = format!("JSON cannot hold the {name}{}", if path.is_empty() { "" } else { " at " });
    for open in path.iter().take(SHALLOW) {
        _ = match open.key {
            Some(key) => write!(message, ".{:.40}", key.as_str()),
            None => write!(message, "[{}]", open.written - 1),
        };
    }
    message.extend((path.len() > SHALLOW).then_some('…'));
    Err(cx.raise(ErrorKind::Type, message))
}

fn write_quoted(cx: &mut Cx, out: &mut String, text: &str) -> Result<()> {
    cx.charge(text.len())?;
    // Folding with no early exit lets the compiler test many bytes at once.
    if text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        cx.reserve(text.len().saturating_mul("\\u0000".len()))?;
        return append(cx, out, &serde_json::Value::from(text).to_string());
    }
    make_room(cx, out, text.len() + 2)?;
    out.push('"');
    out.push_str(text);
    out.push('"');
    Ok(())
}
