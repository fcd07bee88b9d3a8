//! A value between two heaps. It is a flat list of tokens, parts before wholes, so nothing here recurses on its depth.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use sandpit_kernel::{Handle, Mark};
use sandpit_vm::membrane::original;
use sandpit_vm::{
    Array, Blob, Cx, ErrorKind, Halt, Map, Opaque, Raised, Record, Result, Shape, Shared, Text, Unpacked, Value,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::datum::Datum;
use crate::directory::ActorId;

/// A text this long is copied once however often it appears.
const LONG_TEXT: usize = 64;
const MAX_FLAT_FIELDS: usize = 8;
const STEPS_PER_TOKEN: usize = 8;
const BYTES_PER_STEP: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Token {
    Null,
    Logical(bool),
    Number(f64),
    /// This many of the parcel's bytes.
    Text(u32),
    Blob(u32),
    Actor(ActorId),
    Handle(u64),
    /// Of the last so many values.
    Array(u32),
    /// Of the last so many values, and as many keys after them.
    Record(u32),
    Map(u32),
    /// The last value may appear again.
    Keep,
    /// The value that was kept with this number.
    Again(u32),
    // These two are quicker, but mean nothing to another process.
    #[serde(skip)]
    Shared(Shared),
    #[serde(skip)]
    Shaped(Shape),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Portable", from = "Portable")]
pub(crate) struct Parcel {
    tokens: SmallVec<[Token; 3]>,
    bytes: Vec<u8>,
    /// Most messages are one small record of numbers and names. Its shape is then here, and the tokens are its fields.
    flat: Option<Shape>,
    /// The mark of the heap or source that it came from.
    pub mark: Mark,
}

enum Work<'v> {
    Visit(Value<'v>),
    /// A container whose parts are all packed.
    Finish(Token, u64),
}

impl Parcel {
    /// The memory that it takes beyond its own size.
    #[inline]
    pub fn weight(&self) -> u64 {
        (self.bytes.len() + if self.tokens.spilled() { size_of_val(&self.tokens[..]) } else { 0 }) as u64
    }

    /// Copies `value`. It halts the actor if the copy would take more than `room` bytes.
    pub fn pack<'v>(cx: &mut Cx<'v>, value: Value<'v>, room: u64) -> Result<Parcel> {
        let mut parcel = Parcel::default();
        parcel.fill(cx, value, room)?;
        Ok(parcel)
    }

    /// As `pack`, into an empty parcel that is already where it will stay.
    #[inline]
    pub fn fill<'v>(&mut self, cx: &mut Cx<'v>, value: Value<'v>, room: u64) -> Result<()> {
        self.mark = cx.mark();
        if let Some((shape, fields)) = value.as_record().and_then(|record| record.flat(cx))
            && fields.len() <= MAX_FLAT_FIELDS
            && fields.iter().all(|&field| self.push_leaf(field))
        {
            self.flat = Some(shape);
            return cx.charge(self.tokens.len() * STEPS_PER_TOKEN);
        }
        self.tokens.clear();
        self.bytes.clear();
        self.pack_deeply(cx, value, room)
    }

    /// Packs a value that has no identity worth keeping, or says that this is not one.
    #[inline(always)]
    fn push_leaf(&mut self, value: Value) -> bool {
        let token = if let Some(shared) = value.as_shared() {
            Token::Shared(shared)
        } else if let Some(actor) = ActorId::of(value) {
            Token::Actor(actor)
        } else if let Some(handle) = value.as_handle() {
            Token::Handle(handle.bits())
        } else if let Some(text) = value.as_text().filter(|text| text.as_str().len() < LONG_TEXT) {
            self.text(text.as_str())
        } else {
            return false;
        };
        self.tokens.push(token);
        true
    }

    fn text(&mut self, text: &str) -> Token {
        self.bytes.extend_from_slice(text.as_bytes());
        Token::Text(text.len() as u32)
    }

    #[inline(never)]
    fn pack_deeply<'v>(&mut self, cx: &mut Cx<'v>, root: Value<'v>, room: u64) -> Result<()> {
        let mut work = vec![Work::Visit(root)];
        // An object has no number while its parts are being packed, so meeting it then is a cycle.
        let mut numbers = FxHashMap::<u64, Option<u32>>::default();
        let mut kept = 0;
        while let Some(next) = work.pop() {
            cx.charge(STEPS_PER_TOKEN)?;
            if self.weight() > room {
                return Err(cx.halt(Halt::Memory));
            }
            match next {
                Work::Visit(value) if self.push_leaf(value) => {}
                Work::Visit(value) => match numbers.entry(original(value).identity()) {
                    Entry::Occupied(seen) => {
                        let number =
                            seen.get().ok_or_else(|| cx.raise(ErrorKind::Type, "a message cannot hold a cycle"));
                        self.tokens.push(Token::Again(number?));
                    }
                    Entry::Vacant(unseen) => {
                        unseen.insert(None);
                        self.open(cx, value, &mut work)?;
                    }
                },
                Work::Finish(token, identity) => {
                    self.tokens.extend([token, Token::Keep]);
                    numbers.insert(identity, Some(kept));
                    kept += 1;
                }
            }
        }
        Ok(())
    }

    /// Adds the work of packing an object: its parts in order, and then itself.
    fn open<'v>(&mut self, cx: &mut Cx<'v>, object: Value<'v>, work: &mut Vec<Work<'v>>) -> Result<()> {
        let start = work.len();
        let bytes_before = self.bytes.len();
        let token = match cx.plain(object)?.unpack() {
            Unpacked::Text(text) => self.text(text.as_str()),
            Unpacked::Blob(blob) => {
                self.bytes.extend_from_slice(blob.bytes(cx));
                Token::Blob(blob.len() as u32)
            }
            Unpacked::Array(array) => {
                work.extend(array.iter().map(Work::Visit));
                Token::Array(array.len() as u32)
            }
            Unpacked::Record(record) => {
                work.extend(record.iter().map(|(_, value)| Work::Visit(value)));
                record.shape().filter(|_| record.parent().is_none()).map(Token::Shaped).unwrap_or_else(|| {
                    work.extend(record.iter().map(|(key, _)| Work::Visit(key.into())));
                    Token::Record(record.len() as u32)
                })
            }
            Unpacked::Map(map) => {
                work.extend(map.iter().map(|(_, value)| value).chain(map.iter().map(|(key, _)| key)).map(Work::Visit));
                Token::Map(map.len() as u32)
            }
            _ => return Err(cx.raise(ErrorKind::Type, format!("a message cannot hold {}", object.description()))),
        };
        work.push(Work::Finish(token, original(object).identity()));
        work[start..].reverse();
        cx.charge((self.bytes.len() - bytes_before) / BYTES_PER_STEP)
    }

    /// Makes the record into a message: stone, and with `envelope` hidden in it.
    #[inline]
    pub fn unpack_message<'v>(&self, cx: &mut Cx<'v>, envelope: Value<'v>) -> Result<Value<'v>> {
        if let Some(shape) = self.flat {
            return self.unpack_flat(cx, shape, Some(envelope));
        }
        let record = self.unpack(cx)?.as_record().ok_or_else(|| damaged(cx))?;
        let message = record.into_enveloped(cx, envelope).into();
        cx.stone(message)?;
        Ok(message)
    }

    #[inline]
    fn unpack_flat<'v>(&self, cx: &mut Cx<'v>, shape: Shape, envelope: Option<Value<'v>>) -> Result<Value<'v>> {
        cx.add_mark(self.mark);
        let mut fields = [Value::NULL; MAX_FLAT_FIELDS];
        let mut bytes = &self.bytes[..];
        for (field, token) in fields.iter_mut().zip(&self.tokens) {
            *field = if let Token::Shared(shared) = token { (*shared).into() } else { token.leaf(cx, &mut bytes)? };
        }
        Ok(Record::stone_flat(cx, shape, &fields, envelope).into())
    }

    /// Makes the value in this heap, which takes on the parcel's mark. The parcel may come from a damaged replay.
    pub fn unpack<'v>(&self, cx: &mut Cx<'v>) -> Result<Value<'v>> {
        cx.add_mark(self.mark);
        let mut stack = SmallVec::<[Value<'v>; 8]>::new();
        let mut kept = Vec::new();
        let mut bytes = &self.bytes[..];
        for token in self.all_tokens() {
            let parts = stack.len().checked_sub(token.parts()).ok_or_else(|| damaged(cx))?;
            let value = match token {
                Token::Shaped(shape) => Record::with_shape(cx, shape, &stack[parts..])?.into(),
                Token::Blob(length) => {
                    let contents = bytes.split_off(..length as usize).ok_or_else(|| damaged(cx))?;
                    Blob::new(cx, contents)?.into()
                }
                Token::Array(_) => Array::from_slice(cx, &stack[parts..])?.into(),
                Token::Record(fields) => {
                    let (values, keys) = stack[parts..].split_at(fields as usize);
                    let record = Record::with_capacity(cx, values.len());
                    for (key, &value) in keys.iter().zip(values) {
                        let key = key.as_text().ok_or_else(|| damaged(cx))?;
                        record.set(cx, key.as_str(), value)?;
                    }
                    record.into()
                }
                Token::Map(entries) => {
                    let (values, keys) = stack[parts..].split_at(entries as usize);
                    let map = Map::new(cx);
                    keys.iter().zip(values).try_for_each(|(&key, &value)| map.set(cx, key, value))?;
                    map.into()
                }
                Token::Keep => {
                    kept.push(stack[parts]);
                    stack[parts]
                }
                Token::Again(number) => *kept.get(number as usize).ok_or_else(|| damaged(cx))?,
                leaf => leaf.leaf(cx, &mut bytes)?,
            };
            stack.truncate(parts);
            stack.push(value);
        }
        stack.pop().ok_or_else(|| damaged(cx))
    }

    /// For one that comes from a state file.
    pub fn exchange_handles(&mut self, passport: &sandpit_vm::portable::Passport) {
        for token in &mut self.tokens {
            if let Token::Handle(bits) = token {
                *bits = passport.handle(Handle::from_bits(*bits)).bits();
            }
        }
    }

    fn all_tokens(&self) -> impl Iterator<Item = Token> {
        self.tokens.iter().copied().chain(self.flat.map(Token::Shaped))
    }

    fn push_datum(&mut self, datum: Datum) {
        let token = match datum {
            Datum::Null => Token::Null,
            Datum::Logical(logical) => Token::Logical(logical),
            Datum::Number(number) => Token::Number(number),
            Datum::Text(text) => self.text(&text),
            Datum::Blob(bytes) => {
                self.bytes.extend_from_slice(&bytes);
                Token::Blob(bytes.len() as u32)
            }
            Datum::Array(elements) => {
                let length = elements.len();
                elements.into_iter().for_each(|element| self.push_datum(element));
                Token::Array(length as u32)
            }
            Datum::Record(fields) => {
                let (keys, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
                let length = keys.len();
                values.into_iter().chain(keys.into_iter().map(Datum::Text)).for_each(|part| self.push_datum(part));
                Token::Record(length as u32)
            }
        };
        self.tokens.push(token);
    }
}

#[cold]
fn damaged(cx: &mut Cx) -> Raised {
    cx.raise(ErrorKind::Io, "the replay holds a damaged message")
}

impl Token {
    /// The value of a token that has no parts and can never change.
    #[inline]
    fn leaf<'v>(self, cx: &mut Cx<'v>, bytes: &mut &[u8]) -> Result<Value<'v>> {
        Ok(match self {
            Token::Shared(shared) => shared.into(),
            Token::Actor(actor) => actor.to_value(cx),
            Token::Logical(logical) => logical.into(),
            Token::Number(number) => number.into(),
            Token::Handle(bits) => Opaque::of_handle(cx, Handle::from_bits(bits)).into(),
            Token::Text(length) => {
                let text = bytes.split_off(..length as usize).and_then(|text| str::from_utf8(text).ok());
                let text = text.ok_or_else(|| damaged(cx))?;
                Text::new(cx, text)?.into()
            }
            _ => Value::NULL,
        })
    }

    /// How many earlier values this is made of.
    #[inline]
    fn parts(self) -> usize {
        match self {
            Token::Shaped(shape) => shape.keys().len(),
            Token::Array(length) => length as usize,
            Token::Record(length) | Token::Map(length) => (length as usize).saturating_mul(2),
            Token::Keep => 1,
            _ => 0,
        }
    }
}

impl From<Datum> for Parcel {
    fn from(datum: Datum) -> Parcel {
        let mut parcel = Parcel::default();
        parcel.push_datum(datum);
        parcel
    }
}

/// A parcel as a replay stores it, with every text and key spelled out.
#[derive(Serialize, Deserialize)]
struct Portable(Vec<Token>, Vec<u8>, u8);

impl From<Parcel> for Portable {
    fn from(parcel: Parcel) -> Portable {
        let mut plain = Parcel::default();
        let mut bytes = &parcel.bytes[..];
        for token in parcel.all_tokens() {
            let token = match token {
                Token::Shared(shared) => match Value::from(shared).unpack() {
                    Unpacked::Logical(logical) => Token::Logical(logical),
                    Unpacked::Number(number) => Token::Number(number),
                    Unpacked::Text(text) => plain.text(text.as_str()),
                    _ => Token::Null,
                },
                Token::Shaped(shape) => {
                    for key in shape.keys() {
                        let key = plain.text(key.as_str());
                        plain.tokens.push(key);
                    }
                    Token::Record(shape.keys().len() as u32)
                }
                Token::Text(length) | Token::Blob(length) => {
                    plain.bytes.extend_from_slice(bytes.split_off(..length as usize).unwrap_or_default());
                    token
                }
                _ => token,
            };
            plain.tokens.push(token);
        }
        Portable(plain.tokens.into_vec(), plain.bytes, parcel.mark.bits())
    }
}

impl From<Portable> for Parcel {
    fn from(Portable(tokens, bytes, mark): Portable) -> Parcel {
        Parcel { tokens: tokens.into(), bytes, flat: None, mark: Mark::from_bits(mark) }
    }
}
