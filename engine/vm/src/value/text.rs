//! Texts: UTF-8, indexed by code point.
//!
//! Joining onto a long text puts the result in a buffer with room to spare. A text that ends where that buffer's
//! contents end can then be extended in place, because the shorter texts that share it never look past their own length.

use super::typed_value;
use crate::heap::Object;
use crate::word::Word;
use crate::{Cx, Key, Result, Value};
use sandpit_format::layout::{self, Kind, SHORT_TEXT};
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

typed_value!(Text);

/// Bytes that can be copied, hashed or compared in one step.
const BYTES_PER_STEP: usize = 16;

/// The last character looked up in a text that is not ASCII, so that walking along it takes linear time.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextCursor {
    /// The collector keeps this up to date, or the steps charged would depend on when it ran.
    pub text: Option<Object>,
    character: u32,
    byte: u32,
}

/// Never 0. It varies from run to run, with the address of a static, so that no program can aim for collisions.
#[inline]
pub(crate) fn text_hash(text: &str) -> u32 {
    match *text.as_bytes() {
        [] => crate::world::EMPTY_HASH,
        [byte] => crate::world::ascii_hash(byte),
        _ if let Some(word) = packed(text) => word_hash(word),
        _ => {
            let mut hasher = foldhash::fast::FixedState::with_seed(seed()).build_hasher();
            hasher.write(text.as_bytes());
            (hasher.finish() as u32).max(1)
        }
    }
}

#[inline(always)]
fn seed() -> u64 {
    &raw const super::EMPTY_BUFFER as usize as u64
}

#[inline(always)]
fn word_hash(word: u64) -> u32 {
    let product = u128::from(word ^ seed()) * u128::from(0x9e37_79b9_7f4a_7c15 ^ seed());
    let folded = product as u64 ^ (product >> 64) as u64;
    ((folded ^ folded >> 32) as u32).max(1)
}

/// The bytes of a text that has from two to eight, first byte lowest. It takes two loads that may overlap, and no loop.
#[inline(always)]
fn packed(text: &str) -> Option<u64> {
    let (bytes, length) = (text.as_bytes(), text.len());
    match length {
        4..=8 => {
            let [low, high] = [bytes.first_chunk()?, bytes.last_chunk()?].map(|it| u64::from(u32::from_le_bytes(*it)));
            Some(low | high << (8 * (length - 4)))
        }
        2..=3 => Some(
            u64::from(u16::from_le_bytes(*bytes.first_chunk()?)) | u64::from(bytes[length - 1]) << (8 * (length - 1)),
        ),
        _ => None,
    }
}

impl<'v> Text<'v> {
    #[inline]
    pub fn new(cx: &mut Cx<'v>, contents: &str) -> Result<Self> {
        if let [byte] = contents.as_bytes() {
            return Ok(Key::ascii(*byte).text());
        }
        if let Some(word) = packed(contents).filter(|word| word & 0x8080_8080_8080_8080 == 0) {
            let text = cx.vm().allocate(layout::header(Kind::Text, contents.len() as u32, 0), 3);
            text.init(1, Word((contents.len() as u64) << 32 | u64::from(word_hash(word))));
            text.init(2, Word(word.to_le()));
            return Ok(Self(Value::of(text.word_with(layout::TEXT))));
        }
        let characters = if contents.is_ascii() { contents.len() } else { contents.chars().count() };
        Self::flat(cx, &[contents], characters)
    }

    #[inline(always)]
    fn flat(cx: &mut Cx<'v>, parts: &[&str], characters: usize) -> Result<Self> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        if length == 0 {
            return Ok(Key::empty().text());
        }
        let words = 2 + length.div_ceil(size_of::<Word>());
        let text = cx.vm().allocate_any(Kind::Text, length, words)?;
        text.init(words - 1, Word(0));
        let mut at = 0;
        for part in parts {
            text.bytes_mut(at..at + part.len()).copy_from_slice(part.as_bytes());
            at += part.len();
        }
        Ok(Self::finish(text, characters))
    }

    #[inline(always)]
    fn finish(text: Object, characters: usize) -> Self {
        text.init(1, Word((characters as u64) << 32));
        Self(Value::of(text.word_with(layout::TEXT)))
    }

    #[inline(always)]
    pub fn as_str(self) -> &'v str {
        self.0.object().text()
    }

    /// The length in code points.
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0.object().get(1).0 >> 32) as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        self.len() == self.0.object().aux() as usize
    }

    /// What reading all of this costs.
    #[inline(always)]
    pub fn steps(self) -> usize {
        self.0.object().aux() as usize / SHORT_TEXT * (SHORT_TEXT / BYTES_PER_STEP)
    }

    #[inline(always)]
    pub(crate) fn hash(self) -> u32 {
        let word = self.0.object().get(1).0;
        if word as u32 != 0 { word as u32 } else { self.first_hash() }
    }

    #[inline(always)]
    pub(crate) fn is_spelt_as(self, other: Text<'v>) -> bool {
        self.hash() == other.hash() && self.0.object().spells(other.0.object())
    }

    #[inline(never)]
    fn first_hash(self) -> u32 {
        let (object, word) = (self.0.object(), self.0.object().get(1).0);
        let hash = text_hash(self.as_str());
        object.init(1, Word(word | u64::from(hash)));
        hash
    }

    #[inline]
    pub fn join(self, cx: &mut Cx<'v>, other: Text<'v>) -> Result<Self> {
        if self.is_empty() { Ok(other) } else { self.append(cx, other.as_str(), other.len()) }
    }

    /// This text followed by `tail`, which has that many code points.
    #[inline]
    pub(crate) fn append(self, cx: &mut Cx<'v>, tail: &str, characters: usize) -> Result<Self> {
        let (head, object) = (self.as_str(), self.0.object());
        let (length, characters) = (head.len() + tail.len(), self.len() + characters);
        // Copying a short text costs less than sharing its bytes.
        if length < SHORT_TEXT {
            return Self::flat(cx, &[head, tail], characters);
        }
        let shared = (object.kind() == Kind::GrownText).then(|| object.get(2).object());
        let extensible = shared.filter(|bytes| bytes.get(1).0 == head.len() as u64);
        let bytes = match extensible {
            Some(bytes) if length <= bytes.aux() as usize => bytes,
            _ => {
                cx.charge(head.len() / BYTES_PER_STEP)?;
                let spare = if extensible.is_some() { length } else { length / 8 };
                cx.bytes_object((length + spare).min(crate::MAX_BYTES).max(length), head.as_bytes())?
            }
        };
        cx.charge(tail.len() / BYTES_PER_STEP)?;
        bytes.bytes_mut(head.len()..length).copy_from_slice(tail.as_bytes());
        bytes.init(1, Word(length as u64));
        let text = cx.vm().allocate(layout::header(Kind::GrownText, length as u32, 0), 3);
        text.init(2, bytes.word_with(layout::OTHER));
        Ok(Self::finish(text, characters))
    }

    /// The offset in bytes of a code point, or of the end if there is no such one.
    #[inline]
    pub fn byte_offset(self, cx: &mut Cx<'v>, character: usize) -> usize {
        let character = character.min(self.len());
        if self.is_ascii() { character } else { self.seek(cx, character) }
    }

    fn seek(self, cx: &mut Cx<'v>, character: usize) -> usize {
        let (contents, text) = (self.as_str(), Some(self.0.object()));
        let cursors = &mut cx.vm().text_cursors;
        if cursors[0].text != text {
            cursors.swap(0, 1);
        }
        let known = (cursors[0].text == text).then_some((cursors[0].character as usize, cursors[0].byte as usize));
        let starts = [(0, 0), known.unwrap_or_default(), (self.len(), contents.len())];
        let (from, at) = starts.into_iter().min_by_key(|(from, _)| from.abs_diff(character)).unwrap_or_default();
        let byte = if character >= from {
            let mut rest = contents[at..].chars();
            rest.by_ref().take(character - from).for_each(drop);
            contents.len() - rest.as_str().len()
        } else {
            contents[..at].char_indices().nth_back(from - character - 1).map_or(0, |(byte, _)| byte)
        };
        cursors[0] = TextCursor { text, character: character as u32, byte: byte as u32 };
        cx.vm().hot.fuel -= from.abs_diff(character) as i64;
        byte
    }

    /// The code points in `range`, which is cut to fit.
    #[inline]
    pub fn slice(self, cx: &mut Cx<'v>, range: Range<usize>) -> Result<Self> {
        let (start, end) = (self.byte_offset(cx, range.start), self.byte_offset(cx, range.end.max(range.start)));
        cx.charge((end - start) / BYTES_PER_STEP)?;
        Self::new(cx, &self.as_str()[start..end])
    }

    /// `text[index]`
    #[inline]
    pub fn get(self, cx: &mut Cx<'v>, index: usize) -> Result<Option<Self>> {
        if index >= self.len() {
            Ok(None)
        } else if self.is_ascii() {
            Ok(Some(Key::ascii(self.as_str().as_bytes()[index]).text()))
        } else {
            self.slice(cx, index..index + 1).map(Some)
        }
    }
}
