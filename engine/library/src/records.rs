//! Making, merging and flattening records, and asking about their parents.

use crate::arguments::Argument;
use sandpit_vm::membrane::original;
use sandpit_vm::{Array, Cx, Handle, Record, Result, Text, Unpacked, Value};

const STEPS_PER_FIELD: usize = 12;

fn copy_fields<'v>(cx: &mut Cx<'v>, from: Record<'v>, to: Record<'v>) -> Result<()> {
    // A shape's own keys are no sign that the record is a table, however many there are.
    let mut keys = from.shape().into_iter().flat_map(|shape| shape.keys());
    from.iter().try_for_each(|(name, value)| {
        cx.charge(STEPS_PER_FIELD + name.steps())?;
        match keys.next() {
            Some(key) => to.set(cx, *key, value),
            None => to.set(cx, name, value),
        }
    })
}

/// A record of those keys for which `value_of` has a value.
fn of_keys<'v>(
    cx: &mut Cx<'v>,
    keys: Array<'v>,
    value_of: impl Fn(&mut Cx<'v>, Text<'v>) -> Result<Option<Value<'v>>>,
) -> Result<Record<'v>> {
    let record = Record::with_capacity(cx, keys.len());
    for key in keys.iter() {
        let key = key.as_text().ok_or_else(|| Argument("object", usize::MAX).wrong(cx, "texts as keys", key))?;
        cx.charge(STEPS_PER_FIELD + key.steps())?;
        value_of(cx, key)?.map_or(Ok(()), |value| record.set(cx, key, value))?;
    }
    Ok(record)
}

pub fn object<'v>(cx: &mut Cx<'v>, source: Value<'v>, how: Value<'v>) -> Result<Record<'v>> {
    let record = match cx.plain(source)?.unpack() {
        Unpacked::Record(record) => record,
        Unpacked::Array(keys) => {
            return of_keys(cx, keys, |_, _| Ok(Some(if how.is_null() { true.into() } else { how })));
        }
        _ => return Err(Argument("object", 0).wrong(cx, "a record, or an array of keys", source)),
    };
    let more = match cx.plain(how)?.unpack() {
        Unpacked::Null => None,
        Unpacked::Record(more) => Some(more),
        Unpacked::Array(keys) => {
            return of_keys(cx, keys, |cx, key| {
                cx.has(source, key.into())?.then(|| cx.get(source, key.into())).transpose()
            });
        }
        _ => return Err(Argument("object", 1).wrong(cx, "a record to merge, or an array of keys to pick", how)),
    };
    cx.charge(record.len() * if record.shape().is_some() { 1 } else { STEPS_PER_FIELD })?;
    let copy = record.copy(cx)?;
    more.map_or(Ok(()), |more| copy_fields(cx, more, copy))?;
    Ok(copy)
}

/// All that a handle shows.
pub(crate) fn shown_by<'v>(cx: &mut Cx<'v>, handle: Handle) -> Result<Record<'v>> {
    cx.charge(3 * STEPS_PER_FIELD)?;
    let shown = Record::with_capacity(cx, 3);
    shown.set(cx, "id", Value::from(handle.id() as f64))?;
    for (key, name) in [("kind", handle.kind().name()), ("clearance", handle.clearance().name())] {
        let name = Text::new(cx, name)?;
        shown.set(cx, key, Value::from(name))?;
    }
    Ok(shown)
}

pub fn meme<'v>(cx: &mut Cx<'v>, parent: Value<'v>, fields: Option<Value<'v>>) -> Result<Record<'v>> {
    if !parent.is_null() && original(parent).as_record().is_none() {
        return Err(Argument("meme", 0).wrong(cx, "a record to inherit from", parent));
    }
    let fields = fields.map(|fields| Argument("meme", 1).record(cx, fields)).transpose()?;
    let child = Record::child(cx, parent, fields.map_or(0, Record::len));
    fields.map_or(Ok(()), |fields| copy_fields(cx, fields, child))?;
    Ok(child)
}

/// The parent of a record or of a view of one. Nothing else has any.
fn parent_of<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Value<'v>>> {
    cx.charge(2)?;
    let is_record = original(value).as_record().is_some();
    Ok(if is_record { cx.plain(value)?.as_record().and_then(Record::parent) } else { None })
}

pub fn proto<'v>(cx: &mut Cx<'v>, record: Value<'v>) -> Result<Option<Value<'v>>> {
    parent_of(cx, record)
}

pub fn isa<'v>(cx: &mut Cx<'v>, mut value: Value<'v>, ancestor: Value<'v>) -> Result<bool> {
    while let Some(parent) = parent_of(cx, value)? {
        if parent.equals(ancestor) {
            return Ok(true);
        }
        value = parent;
    }
    Ok(false)
}

pub fn splat<'v>(cx: &mut Cx<'v>, record: Value<'v>) -> Result<Record<'v>> {
    let (mut line, mut next) = (Vec::new(), Some(record));
    while let Some(record) = next {
        cx.charge(STEPS_PER_FIELD)?;
        let record = Argument("splat", 0).record(cx, record)?;
        line.push(record);
        next = record.parent();
    }
    let flat = Record::with_capacity(cx, line.iter().map(|record| record.len()).sum());
    line.into_iter().rev().try_for_each(|record| copy_fields(cx, record, flat))?;
    Ok(flat)
}

pub fn stone<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
    cx.stone(value)?;
    Ok(value)
}
