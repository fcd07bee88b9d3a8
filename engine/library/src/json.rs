//! The `json` module. Decoding builds heap values straight from the parser, with no tree in between.

use crate::arguments::Argument;
use crate::showing::{self, Style};
use sandpit_vm::{Array, Cx, ErrorKind, Raised, Record, Result, Shape, Text, Unpacked, Value};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

const SPACES: &str = "                ";
/// One less than the parser's own limit, which then never speaks.
const MAX_DEPTH: usize = 127;
const STEPS_PER_BYTE: usize = 4;

pub(crate) fn encode<'v>(cx: &mut Cx<'v>, value: Value<'v>, indent: Option<Value<'v>>) -> Result<Text<'v>> {
    const INDENT: Argument = Argument("json.encode", 1);
    let indent = match indent.map(|indent| (indent, indent.unpack(), indent.as_whole())) {
        None => "",
        Some((_, Unpacked::Text(text), _)) if text.as_str().len() <= SPACES.len() => text.as_str(),
        Some((_, _, Some(width))) => {
            &SPACES[..INDENT.within(cx, "an indent", 0..=SPACES.len() as u32, width)? as usize]
        }
        Some((other, ..)) => return Err(INDENT.wrong(cx, "a number of spaces or a short text to indent with", other)),
    };
    let mut out = String::new();
    showing::write(cx, &mut out, value, Style::Json(indent))?;
    Text::new(cx, &out)
}

pub(crate) fn decode<'v>(cx: &mut Cx<'v>, text: Text<'v>) -> Result<Value<'v>> {
    parse(cx, text.as_str())
}

/// The value that a JSON text stands for, as stone.
pub fn parse_stone<'v>(cx: &mut Cx<'v>, source: &str) -> Result<Value<'v>> {
    let value = parse(cx, source)?;
    cx.stone(value).map(|()| value)
}

fn parse<'v>(cx: &mut Cx<'v>, source: &str) -> Result<Value<'v>> {
    cx.charge(source.len().saturating_mul(STEPS_PER_BYTE))?;
    let mut parser = serde_json::Deserializer::from_str(source.trim_start_matches('\u{feff}'));
    let mut decoder = Decoder { cx, values: Vec::new(), keys: Vec::new(), shapes: [None; 32], depth: 0, raised: None };
    let parsed = decoder.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    parsed.map_err(|error| match decoder.raised {
        Some(raised) => raised,
        None if decoder.depth > MAX_DEPTH => {
            decoder.cx.raise(ErrorKind::Range, format!("this JSON is nested more than {MAX_DEPTH} deep"))
        }
        None => decoder.cx.raise(ErrorKind::Type, format!("this is not JSON: {error}")),
    })
}

struct Decoder<'c, 'v, 'de> {
    cx: &'c mut Cx<'v>,
    /// The members of every container that is still open, so that each can be made at its final size.
    values: Vec<Value<'v>>,
    keys: Vec<Cow<'de, str>>,
    /// Shapes met lately. Data repeats a few of them many times, and this saves looking up each key.
    shapes: [Option<Shape>; 32],
    depth: usize,
    raised: Option<Raised>,
}

impl<'v> Decoder<'_, 'v, '_> {
    /// Carries a halt out through the parser.
    fn settle<T, E: Error>(&mut self, outcome: Result<T>) -> std::result::Result<T, E> {
        outcome.map_err(|raised| {
            self.raised = Some(raised);
            E::custom("stopped")
        })
    }

    /// Keeps a member until its container closes. Small objects take no notice of the memory limit, so this does.
    fn hold<E: Error>(&mut self, value: Value<'v>) -> std::result::Result<(), E> {
        self.values.push(value);
        let reserved = self.cx.reserve(size_of_val(&*self.values) + size_of_val(&*self.keys));
        self.settle(reserved)
    }

    fn record(&mut self, count: usize) -> Result<Value<'v>> {
        let (keys, values) = (&self.keys[self.keys.len() - count..], &self.values[self.values.len() - count..]);
        let hash = keys.iter().fold(0, |hash: usize, key| hash.wrapping_mul(7).wrapping_add(key.len()));
        let recent = &mut self.shapes[hash % 32];
        let fits = |shape: &Shape| shape.keys().iter().map(|key| key.as_str()).eq(keys.iter().map(|key| &**key));
        if let Some(shape) = recent.filter(fits) {
            return Record::with_shape(self.cx, shape, values).map(Value::from);
        }
        self.cx.charge(count.saturating_mul(60))?;
        let record = Record::with_capacity(self.cx, count);
        keys.iter().zip(values).try_for_each(|(key, &value)| record.set(self.cx, &**key, value))?;
        *recent = record.shape().or(*recent);
        Ok(record.into())
    }
}

impl<'de, 'v> DeserializeSeed<'de> for &mut Decoder<'_, 'v, 'de> {
    type Value = Value<'v>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<Value<'v>, D::Error> {
        self.depth += 1;
        let value = parser.deserialize_any(&mut *self)?;
        self.depth -= 1;
        Ok(value)
    }
}

impl<'de, 'v> Visitor<'de> for &mut Decoder<'_, 'v, 'de> {
    type Value = Value<'v>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> std::result::Result<Value<'v>, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, logical: bool) -> std::result::Result<Value<'v>, E> {
        Ok(logical.into())
    }

    fn visit_i64<E>(self, number: i64) -> std::result::Result<Value<'v>, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> std::result::Result<Value<'v>, E> {
        Ok((number as f64).into())
    }

    fn visit_f64<E>(self, number: f64) -> std::result::Result<Value<'v>, E> {
        Ok(number.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> std::result::Result<Value<'v>, E> {
        let text = Text::new(self.cx, text);
        self.settle(text.map(Value::from))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> std::result::Result<Value<'v>, A::Error> {
        let first = self.values.len();
        while let Some(element) = elements.next_element_seed(&mut *self)? {
            self.hold(element)?;
        }
        let array = Array::from_slice(self.cx, &self.values[first..]);
        self.values.truncate(first);
        self.settle(array.map(Value::from))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<Value<'v>, A::Error> {
        let (first_key, first_value) = (self.keys.len(), self.values.len());
        while let Some(FieldName(key)) = fields.next_key()? {
            let value = fields.next_value_seed(&mut *self)?;
            self.keys.push(key);
            self.hold(value)?;
        }
        let record = self.record(self.keys.len() - first_key);
        self.keys.truncate(first_key);
        self.values.truncate(first_value);
        self.settle(record)
    }
}

/// A key, borrowed from the source unless it has escapes.
#[derive(serde::Deserialize)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);
