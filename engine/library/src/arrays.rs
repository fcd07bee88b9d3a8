//! Making, copying, searching and editing arrays.

use crate::arguments::{Argument, slice};
use crate::searching::{self, Target};
use crate::{maps, records};
use sandpit_format::layout::ELEMENTS_PER_STEP;
use sandpit_vm::membrane::{self, original};
use sandpit_vm::{Array, Cx, ErrorKind, Result, Text, Unpacked, Value};

/// What it costs to make one short text and put it in an array.
pub const STEPS_PER_PIECE: usize = 8;

pub fn array<'v>(cx: &mut Cx<'v>, source: Value<'v>, how: Value<'v>, to: Value<'v>) -> Result<Array<'v>> {
    match cx.plain(source)?.unpack() {
        Unpacked::Number(_) => {
            let length = Argument("array", 0).count(cx, 0, source)?;
            cx.reserve(length.saturating_mul(size_of::<Value>()))?;
            cx.charge(length / ELEMENTS_PER_STEP)?;
            Array::filled(cx, length, how)
        }
        Unpacked::Array(items) => match cx.plain(how)?.as_array() {
            Some(more) => joined(cx, items, more),
            None => {
                let (from, to) = (Argument("array", 1).position(cx, how)?, Argument("array", 2).position(cx, to)?);
                let range = slice(items.len(), from, to);
                cx.charge(range.len() / ELEMENTS_PER_STEP)?;
                items.copy(cx, range)
            }
        },
        Unpacked::Record(record) => collect(cx, record.len(), record.iter().map(|(key, _)| key.into())),
        Unpacked::Map(map) => maps::keys(cx, map),
        Unpacked::Text(text) => of_text(cx, text, how),
        _ if let Some(handle) = source.as_handle() => {
            let shown = records::shown_by(cx, handle)?;
            array(cx, shown.into(), how, to)
        }
        _ => Err(Argument("array", 0).wrong(cx, "a size, an array, a record, a map or a text", source)),
    }
}

/// An array of `count` values.
pub fn collect<'v>(cx: &mut Cx<'v>, count: usize, mut values: impl Iterator<Item = Value<'v>>) -> Result<Array<'v>> {
    cx.charge(count.saturating_mul(2))?;
    let array = Array::with_capacity(cx, count)?;
    values.try_for_each(|value| array.push(cx, value))?;
    Ok(array)
}

fn joined<'v>(cx: &mut Cx<'v>, first: Array<'v>, second: Array<'v>) -> Result<Array<'v>> {
    let length = first.len() + second.len();
    cx.charge(length / ELEMENTS_PER_STEP)?;
    let joined = Array::with_capacity(cx, length)?;
    joined.extend(cx, first)?;
    joined.extend(cx, second)?;
    Ok(joined)
}

fn of_text<'v>(cx: &mut Cx<'v>, text: Text<'v>, how: Value<'v>) -> Result<Array<'v>> {
    let size = match how.unpack() {
        Unpacked::Null => 1,
        Unpacked::Text(separator) if separator.is_empty() => 1,
        Unpacked::Number(_) => Argument("array", 1).count(cx, 1, how)?,
        _ => {
            let separator = Target::of(cx, Argument("array", 1), how)?;
            return searching::split(cx, text, &separator, false);
        }
    };
    let count = text.len().div_ceil(size);
    cx.charge(count.saturating_mul(STEPS_PER_PIECE).saturating_add(text.as_str().len()))?;
    let (chunks, mut rest) = (Array::with_capacity(cx, count)?, text.as_str());
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rest.char_indices().nth(size).map_or(rest.len(), |(at, _)| at));
        let chunk = Text::new(cx, chunk)?;
        chunks.push(cx, chunk)?;
        rest = after;
    }
    Ok(chunks)
}

pub fn length<'v>(cx: &mut Cx<'v>, of: Value<'v>) -> Result<Option<usize>> {
    Ok(Some(match of.unpack() {
        Unpacked::Null => return Ok(None),
        Unpacked::Array(array) => array.len(),
        Unpacked::Text(text) => text.len(),
        Unpacked::Record(record) => record.len(),
        Unpacked::Map(map) => map.len(),
        Unpacked::Blob(blob) => blob.len(),
        Unpacked::View(view) => membrane::length(cx, view)?,
        _ => return Err(Argument("length", 0).wrong(cx, "an array, a text, a record, a map or a blob", of)),
    }))
}

pub fn index_of<'v>(cx: &mut Cx<'v>, items: Value<'v>, wanted: Value<'v>) -> Result<Option<usize>> {
    let items = Argument("find", 0).array(cx, items)?;
    // Any text may have to be compared to its end, which must be paid for as the search goes.
    let steps_each = 1 + wanted.as_text().map_or(0, Text::steps);
    for (index, element) in items.iter().enumerate() {
        cx.charge(steps_each)?;
        if element.equals(wanted) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub fn reverse<'v>(cx: &mut Cx<'v>, items: Value<'v>) -> Result<Value<'v>> {
    match cx.plain(items)?.unpack() {
        Unpacked::Array(items) => collect(cx, items.len(), items.iter().rev()).map(Value::from),
        Unpacked::Text(text) => {
            cx.charge(text.as_str().len())?;
            Text::new(cx, &text.as_str().chars().rev().collect::<String>()).map(Value::from)
        }
        _ => Err(Argument("reverse", 0).wrong(cx, "an array or a text", items)),
    }
}

/// The length of an array, or of one that is seen through a view.
pub fn length_of_array<'v>(cx: &mut Cx<'v>, argument: Argument, items: Value<'v>) -> Result<usize> {
    if original(items).as_array().is_none() {
        return Err(argument.wrong(cx, "an array", items));
    }
    length(cx, items).map(Option::unwrap_or_default)
}

fn checked_index(cx: &mut Cx, call: &str, index: i64, length: usize, places: usize) -> Result<usize> {
    let inside = usize::try_from(index).ok().filter(|index| *index < places);
    inside.ok_or_else(|| {
        cx.raise(ErrorKind::Range, format!("cannot {call} at index {index} of an array of length {length}"))
    })
}

pub fn insert<'v>(cx: &mut Cx<'v>, items: Value<'v>, index: i64, value: Value<'v>) -> Result<()> {
    let length = length_of_array(cx, Argument("insert", 0), items)?;
    let index = checked_index(cx, "insert", index, length, length + 1)?;
    if let Some(array) = items.as_array() {
        return array.insert(cx, index, value);
    }
    // Making room with a null would look like a mod's mistake.
    let filler = if length > 0 { cx.get(items, (length - 1).into())? } else { Value::NULL };
    cx.push(items, filler)?;
    (index..length).rev().try_for_each(|from| move_through_view(cx, items, from, from + 1))?;
    cx.set(items, index.into(), value)
}

pub fn remove<'v>(cx: &mut Cx<'v>, items: Value<'v>, index: i64) -> Result<Value<'v>> {
    let length = length_of_array(cx, Argument("remove", 0), items)?;
    let index = checked_index(cx, "remove", index, length, length)?;
    if let Some(array) = items.as_array() {
        return array.remove(cx, index).map(Value::from);
    }
    let removed = cx.get(items, index.into())?;
    (index + 1..length).try_for_each(|from| move_through_view(cx, items, from, from - 1))?;
    cx.pop(items)?;
    Ok(removed)
}

pub fn resize<'v>(cx: &mut Cx<'v>, items: Value<'v>, length: Value<'v>, value: Value<'v>) -> Result<Value<'v>> {
    const STEPS_THROUGH_A_VIEW: usize = 20;
    let before = length_of_array(cx, Argument("resize", 0), items)?;
    let after = Argument("resize", 1).count(cx, 0, length)?;
    cx.reserve(after.saturating_sub(before).saturating_mul(size_of::<Value>()))?;
    if let Some(array) = items.as_array() {
        cx.charge(before.abs_diff(after))?;
        let added = Array::filled(cx, after.saturating_sub(before), value)?;
        array.extend(cx, added)?;
        (after..before).try_for_each(|_| array.pop(cx).map(drop))?;
    } else {
        cx.charge(before.abs_diff(after).saturating_mul(STEPS_THROUGH_A_VIEW))?;
        (before..after).try_for_each(|_| cx.push(items, value))?;
        (after..before).try_for_each(|_| cx.pop(items).map(drop))?;
    }
    Ok(items)
}

fn move_through_view<'v>(cx: &mut Cx<'v>, view: Value<'v>, from: usize, to: usize) -> Result<()> {
    cx.charge(20)?;
    let element = cx.get(view, from.into())?;
    cx.set(view, to.into(), element)
}
