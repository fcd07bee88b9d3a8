//! Interned texts: the keys of shapes, and every text that a program spells out.
//!
//! They never change and are never freed, and nothing can observe whether a text is one. So code, shapes and messages
//! can share them between threads, and a tape can outlast its console, with no counting. See [`super::rations`].

use super::rations::{Ration, Share, Spent};
use crate::heap::{Chunk, Object};
use crate::value::text_hash;
use crate::word::Word;
use crate::{Spender, Text, Value};
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sandpit_format::layout::{self, Kind, flag};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Data may add keys only so far, since they are never freed. Records with other keys work as well, if more slowly.
const DATA_KEYS: Ration = Ration { game: 8 << 10, each_mod: 1 << 10, all_mods: 8 << 10 };
/// A number only speeds up the caches of places, which all consoles share, so this ration is the process's.
const NUMBERS: Ration = Ration { game: usize::MAX, each_mod: 3 << 10, all_mods: 12 << 10 };
const LONGEST_DATA_KEY: usize = 32;
const STATIC_TEXT: u64 = flag::IMMORTAL | flag::HAS_CROSSED;

static KEYS: RwLock<FxHashMap<&'static str, Key>> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
static NUMBERS_SPENT: Spent = Spent::new();
static NEXT_NUMBER: AtomicUsize = AtomicUsize::new(ASCII.len() + 1);

/// Each ASCII character as a text. These stand in no table.
pub(crate) static ASCII: [[u64; 3]; 128] = {
    let mut texts = [[0; 3]; 128];
    let mut byte = 0;
    while byte < 128 {
        let header = layout::header(Kind::Text, 1, 1 + byte as u16) | STATIC_TEXT;
        texts[byte] = [header, 1 << 32 | ascii_hash(byte as u8) as u64, (byte as u64).to_le()];
        byte += 1;
    }
    texts
};

/// The only empty text. It has a word of contents like any other, so that native code can read that without a test.
static EMPTY: [u64; 3] = [layout::header(Kind::Text, 0, 0) | STATIC_TEXT, EMPTY_HASH as u64, 0];
pub(crate) const EMPTY_HASH: u32 = 1;

pub(crate) const fn ascii_hash(byte: u8) -> u32 {
    (byte as u32 + 1).wrapping_mul(0x9e37_79b9)
}

/// An interned text. Making one takes a lock, so keep those that are used often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub(crate) Word);

impl Key {
    /// The first keys that are not long have numbers, under which the caches of places know them.
    pub(super) const LAST_NUMBER: u16 = 0x7fff;
    pub(super) const LONGEST_NUMBERED: usize = 48;

    /// For texts that a program or Rust spells out, which are few. Use a `&str` for the keys of data.
    pub fn new(text: &str) -> Key {
        Self::spelled_by(text, Spender::GAME)
    }

    pub(crate) fn spelled_by(text: &str, spender: Spender) -> Key {
        Self::find(text).unwrap_or_else(|| {
            let mut keys = KEYS.write();
            keys.get(text).copied().unwrap_or_else(|| {
                let is_numbered = text.len() <= Self::LONGEST_NUMBERED && NUMBERS_SPENT.take(spender, NUMBERS);
                let number = is_numbered.then(|| NEXT_NUMBER.fetch_add(1, Ordering::Relaxed));
                let number = number.and_then(|it| u16::try_from(it).ok()).filter(|it| *it <= Self::LAST_NUMBER);
                let key = Self::allocate(text, number.unwrap_or(0));
                keys.insert(key.as_str(), key);
                key
            })
        })
    }

    fn allocate(text: &str, number: u16) -> Key {
        let chunk = std::mem::ManuallyDrop::new(Chunk::zeroed(2 + text.len().div_ceil(size_of::<Word>())));
        let object = Object::at(chunk.start.0);
        object.set_header(layout::header(Kind::Text, text.len() as u32, number) | STATIC_TEXT);
        object.init(1, Word((text.chars().count() as u64) << 32 | u64::from(text_hash(text))));
        object.bytes_mut(0..text.len()).copy_from_slice(text.as_bytes());
        Key(object.word_with(layout::TEXT))
    }

    #[inline(always)]
    pub(crate) fn ascii(byte: u8) -> Key {
        Key(Object::at(ASCII[usize::from(byte & 127)].as_ptr() as usize).word_with(layout::TEXT))
    }

    #[inline(always)]
    pub(crate) fn empty() -> Key {
        Key(Object::at(EMPTY.as_ptr() as usize).word_with(layout::TEXT))
    }

    pub(crate) fn find(text: &str) -> Option<Key> {
        match text.as_bytes() {
            [] => Some(Key::empty()),
            [byte] => Some(Key::ascii(*byte)),
            _ => KEYS.read().get(text).copied(),
        }
    }

    pub(crate) fn for_data(text: &str, share: Share) -> Option<Key> {
        Self::find(text).or_else(|| {
            let is_name =
                text.len() <= LONGEST_DATA_KEY && text.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_');
            (is_name && share.rations.data_keys.take(share.spender, DATA_KEYS))
                .then(|| Key::spelled_by(text, share.spender))
        })
    }

    #[inline(always)]
    pub fn as_str(self) -> &'static str {
        self.0.object().text()
    }

    #[inline(always)]
    pub fn text<'v>(self) -> Text<'v> {
        Text(Value::of(self.0))
    }
}
