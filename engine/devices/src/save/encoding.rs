//! The bytes of one saved value: a run of tokens in postcard, each container followed by its contents.
//!
//! These bytes are in players' saves, so tokens may be added at the end but never changed.

use sandpit_vm::{Array, Blob, Cx, ErrorKind, IntoValue, Map, Raised, Record, Result, Unpacked, Value};
use serde::{Deserialize, Serialize};

use super::SAVE_LIMIT;

/// How deep saved data may be nested.
const DEEPEST: usize = 256;

/// What writing or reading one token costs.
const TOKEN_STEPS: usize = 15;

#[derive(Serialize, Deserialize)]
enum Token<'a> {
    Null,
    Logical(bool),
    Whole(i32),
    Number(f64),
    Text(&'a str),
    Blob(&'a [u8]),
    Array(usize),
    /// Followed by each key and its value, as a map is.
    Record(usize),
    Map(usize),
}

pub fn encode<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(cx, value, &mut bytes, 0)?;
    Ok(bytes)
}

fn write<'v>(cx: &mut Cx<'v>, value: Value<'v>, bytes: &mut Vec<u8>, depth: usize) -> Result<()> {
    if depth > DEEPEST {
        let message = format!("$save cannot keep data that contains itself, or is nested more than {DEEPEST} deep");
        return Err(cx.raise(ErrorKind::Range, message));
    }
    let unpacked = cx.plain(value)?.unpack();
    let (token, size) = match unpacked {
        Unpacked::Null => (Token::Null, 0),
        Unpacked::Logical(logical) => (Token::Logical(logical), 0),
        Unpacked::Number(number) if f64::from(number as i32) == number => (Token::Whole(number as i32), 0),
        Unpacked::Number(number) => (Token::Number(number), 0),
        Unpacked::Text(text) => (Token::Text(text.as_str()), text.as_str().len()),
        Unpacked::Blob(blob) => (Token::Blob(blob.bytes(cx)), blob.len()),
        Unpacked::Array(items) => (Token::Array(items.len()), 0),
        Unpacked::Record(record) => (Token::Record(record.len()), 0),
        Unpacked::Map(map) => (Token::Map(map.len()), 0),
        _ => return Err(cx.raise(ErrorKind::Type, format!("$save keeps only data, not {}", value.description()))),
    };
    if bytes.len() + size > SAVE_LIMIT {
        return Err(too_large(cx));
    }
    postcard::to_io(&token, &mut *bytes).expect("a vector takes any number of bytes");
    cx.charge(TOKEN_STEPS + size)?;
    let mut inner = |value| write(cx, value, bytes, depth + 1);
    match unpacked {
        Unpacked::Array(items) => items.iter().try_for_each(inner),
        Unpacked::Record(record) => record.iter().flat_map(|(key, value)| [key.into(), value]).try_for_each(inner),
        Unpacked::Map(map) => map.iter().try_for_each(|(key, value)| inner(key).and_then(|()| inner(value))),
        _ => Ok(()),
    }
}

pub fn too_large(cx: &mut Cx) -> Raised {
    cx.raise(ErrorKind::Range, format!("a save cannot hold more than {} MiB", SAVE_LIMIT >> 20))
}

pub fn decode<'v>(cx: &mut Cx<'v>, mut bytes: &[u8]) -> Result<Value<'v>> {
    cx.charge(bytes.len() / 4)?;
    read(cx, &mut bytes, 0)
}

/// The bytes may come from a stranger's replay, so nothing is taken on trust.
fn read<'v>(cx: &mut Cx<'v>, bytes: &mut &[u8], depth: usize) -> Result<Value<'v>> {
    let damaged = |cx: &mut Cx| cx.raise(ErrorKind::Io, "this saved value is damaged");
    cx.charge(TOKEN_STEPS)?;
    let token;
    (token, *bytes) = postcard::take_from_bytes(bytes).ok().filter(|_| depth <= DEEPEST).ok_or_else(|| damaged(cx))?;
    let mut inner = |cx: &mut Cx<'v>| read(cx, bytes, depth + 1);
    Ok(match token {
        Token::Null => Value::NULL,
        Token::Logical(logical) => logical.into(),
        Token::Whole(number) => number.into(),
        Token::Number(number) => Value::float(number),
        Token::Text(text) => text.into_value(cx)?,
        Token::Blob(contents) => Blob::new(cx, contents)?.into(),
        Token::Array(length) => {
            let items = Array::with_capacity(cx, length.min(64))?;
            (0..length).try_for_each(|_| inner(cx).and_then(|item| items.push(cx, item)))?;
            items.into()
        }
        Token::Record(length) => {
            let record = Record::with_capacity(cx, length.min(64));
            for _ in 0..length {
                let key = inner(cx)?.as_text().ok_or_else(|| damaged(cx))?;
                let value = inner(cx)?;
                record.set(cx, key.as_str(), value)?;
            }
            record.into()
        }
        Token::Map(length) => {
            let map = Map::new(cx);
            for _ in 0..length {
                let key = inner(cx)?;
                let value = inner(cx)?;
                map.set(cx, key, value)?;
            }
            map.into()
        }
    })
}
