//! Hash maps in insertion order. They serve the `map` module, and records that have outgrown their shapes.
//!
//! Entries lie in a buffer in the order they were made, three words each: key, value, and a serial number above the
//! key's hash. An open-addressed index finds them. A removed entry keeps its place, with a hole for its key, until
//! the buffer is rebuilt. The serial numbers let a loop find where it was even after that.

use super::typed_value;
use crate::heap::Object;
use crate::word::Word;
use crate::{Cx, ErrorKind, MAX_ELEMENTS, Result, Value, Vm};
use sandpit_format::layout::map::{ENTRIES, GOLDEN, INDEX, MADE, SEED_SHIFT, USED, WIDE_GOLDEN};
use sandpit_format::layout::{self, Kind};

typed_value!(Map);

/// The word of the index that a `Bytes` object counts its bytes in use with, which an index has no need to.
const FIRST: usize = 1;

/// Where a `for…of` has got to: the next entry, and the least serial number that it may have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    pub entry: u32,
    pub serial: u32,
}

/// Gives equal numbers one spelling.
#[inline(always)]
fn canonical(key: Word) -> Word {
    if key.is_float() { Word::number(f64::from_bits(key.0)) } else { key }
}

#[inline(always)]
fn mix(bits: u64) -> u32 {
    let product = u128::from(bits ^ &raw const super::EMPTY_BUFFER as usize as u64) * u128::from(WIDE_GOLDEN);
    ((product as u64 ^ (product >> 64) as u64) >> 24) as u32
}

/// Fibonacci hashing, which keeps the evenly spaced numbers that programs use as keys from colliding at all.
#[inline(always)]
fn spread(int: u32) -> u32 {
    (int ^ (&raw const super::EMPTY_BUFFER as usize >> SEED_SHIFT) as u32).wrapping_mul(GOLDEN)
}

/// The bucket at which the search for a hash starts, from its top bits.
#[inline(always)]
fn home(hash: u32, mask: usize) -> usize {
    ((u64::from(hash) * (mask as u64 + 1)) >> 32) as usize
}

#[inline(always)]
fn hash(vm: &Vm, key: Word) -> u32 {
    match (Value::of(key).as_text(), key.as_object()) {
        (Some(text), _) => text.hash(),
        (_, Some(object)) if key.has_tag(layout::OTHER) => hash_other(vm, object),
        (_, Some(object)) => hash_by_identity(vm, object),
        _ if key.as_int().is_some() => spread(key.0 as u32),
        _ => mix(key.0),
    }
}

#[inline(always)]
fn hash_by_identity(vm: &Vm, object: Object) -> u32 {
    (vm.heap.identity(object).wrapping_mul(WIDE_GOLDEN) >> 32) as u32
}

#[cold]
fn is_equal(left: Word, right: Word) -> bool {
    left.equals(right)
}

#[inline(never)]
fn hash_other(vm: &Vm, object: Object) -> u32 {
    if object.kind() != Kind::Opaque {
        // Two views can be equal without being one object.
        let original = crate::membrane::original(Value::of(object.word_with(layout::OTHER)));
        return hash_by_identity(vm, original.object());
    }
    let inner = object.get(1);
    let inner =
        if inner.has_tag(layout::TEXT) { 0 } else { inner.as_object().map_or(inner.0, |it| vm.heap.identity(it)) };
    mix(inner ^ object.get(2).0 ^ object.get(3).0.rotate_left(32))
}

impl<'v> Map<'v> {
    pub fn new(cx: &mut Cx<'v>) -> Self {
        let map = cx.vm().allocate(layout::header(Kind::Map, 0, 0), 5);
        map.fill(ENTRIES..MADE + 1, Word(0));
        Self(Value::of(map.word_with(layout::OTHER)))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.object().aux() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn used(self) -> usize {
        self.0.object().get(USED).0 as usize
    }

    #[inline(always)]
    fn entries(self) -> Object {
        self.0.object().get(ENTRIES).object()
    }

    /// No entry before this one is live. It keeps a queue that is emptied from the front from being searched each time.
    #[inline(always)]
    pub(crate) fn first(self) -> usize {
        self.0.object().get(INDEX).as_object().map_or(0, |index| index.get(FIRST).0 as usize)
    }

    /// Key, value, and serial number with hash.
    #[inline(always)]
    fn entry(self, entry: usize) -> [Word; 3] {
        let (entries, first) = (self.entries(), 3 * entry + 1);
        [entries.get(first), entries.get(first + 1), entries.get(first + 2)]
    }

    /// Follows the index from `hash` to the entry that `matches`, or else to the free bucket where it would go.
    #[inline(always)]
    fn probe(self, hash: u32, matches: impl Fn(Word) -> bool) -> std::result::Result<usize, usize> {
        let index = self.0.object().get(INDEX).object();
        let mask = index.aux() as usize / 4 - 1;
        let mut bucket = home(hash, mask);
        loop {
            let Some(entry) = (index.bucket(bucket) as usize).checked_sub(1) else { return Err(bucket) };
            let [key, _, meta] = self.entry(entry);
            if meta.0 as u32 == hash && matches(key) {
                return Ok(entry);
            }
            bucket = (bucket + 1) & mask;
        }
    }

    #[inline(always)]
    fn find(self, hash: u32, key: Word) -> Option<usize> {
        let is_same = |other: Word| match key.tagged(layout::TEXT).zip(other.tagged(layout::TEXT)) {
            Some((text, other)) => text.spells(other),
            None => is_equal(other, key),
        };
        if self.is_empty() { None } else { self.probe(hash, |other| other == key || is_same(other)).ok() }
    }

    #[inline(always)]
    pub fn get(self, cx: &Cx<'v>, key: Value<'v>) -> Option<Value<'v>> {
        let key = canonical(key.word());
        self.find(hash(cx, key), key).map(|entry| Value::of(self.entry(entry)[1]))
    }

    /// Looks up a text with this [`super::text_hash`].
    #[inline(always)]
    pub(crate) fn get_text(self, hash: u32, matches: impl Fn(Word) -> bool) -> Option<Value<'v>> {
        let found = (!self.is_empty()).then(|| self.probe(hash, |key| key != Word::HOLE && matches(key)).ok())??;
        Some(Value::of(self.entry(found)[1]))
    }

    #[inline(always)]
    pub fn set(self, cx: &mut Cx<'v>, key: Value<'v>, value: Value<'v>) -> Result<()> {
        cx.require_writable(self.0)?;
        let key = canonical(key.word());
        let hash = hash(cx, key);
        match self.find(hash, key) {
            Some(entry) => cx.vm().store(self.entries(), 3 * entry + 2, value.word()),
            None => self.add(cx, hash, key, value.word())?,
        }
        Ok(())
    }

    /// Whether one more key would need a new buffer.
    #[inline]
    pub(crate) fn is_full(self) -> bool {
        self.used() == 0 || 3 * self.used() == self.entries().aux() as usize
    }

    #[inline(never)]
    fn add(self, cx: &mut Cx<'v>, hash: u32, key: Word, value: Word) -> Result<()> {
        let map = self.0.object();
        if self.is_full() {
            self.rebuild(cx)?;
        }
        let serial = map.get(MADE).0;
        map.init(MADE, Word(serial + 1));
        self.append([key, value, Word(serial << 32 | u64::from(hash))]);
        let at = 3 * self.used() - 2;
        cx.vm().store(self.entries(), at, key);
        cx.vm().store(self.entries(), at + 1, value);
        map.set_aux(map.aux() + 1);
        Ok(())
    }

    /// Adds an entry where there is room, with no barrier.
    #[inline(always)]
    fn append(self, entry: [Word; 3]) {
        let (map, used) = (self.0.object(), self.used());
        let (Ok(bucket) | Err(bucket)) = self.probe(entry[2].0 as u32, |_| false);
        map.get(INDEX).object().set_bucket(bucket, used as u32 + 1);
        (0..3).for_each(|at| self.entries().init(3 * used + 1 + at, entry[at]));
        map.init(USED, Word(used as u64 + 1));
    }

    /// Moves the live entries to a buffer with room for as many again.
    #[inline(never)]
    fn rebuild(self, cx: &mut Cx<'v>) -> Result<()> {
        if self.len() >= MAX_ELEMENTS / 4 {
            return Err(cx.raise(ErrorKind::Range, format!("a map cannot have more than {} keys", MAX_ELEMENTS / 4)));
        }
        let capacity = (self.len() + self.len() / 2 + 1).next_power_of_two().max(4);
        // Each collision is a mispredicted branch, so the index is kept sparse while it still fits in the cache.
        let buckets = capacity * if capacity <= 8192 { 4 } else { 2 };
        cx.charge(2 * self.used())?;
        let (entries, index) = (cx.buffer(3 * capacity, &[])?, cx.bytes_object(4 * buckets, &[])?);
        let (map, old, used) = (self.0.object(), self.entries(), self.used());
        cx.vm().store(map, ENTRIES, entries);
        cx.vm().store(map, INDEX, index.word_with(layout::OTHER));
        map.init(USED, Word(0));
        // Serial numbers start again before they could look like addresses, which happens once in a billion additions.
        let renumber = map.get(MADE).0 >= 1 << 30;
        for entry in (0..used).map(|entry| [1, 2, 3].map(|at| old.get(3 * entry + at))) {
            if let [key, value, Word(meta)] = entry
                && key != Word::HOLE
            {
                let meta = if renumber { (self.used() as u64) << 32 | u64::from(meta as u32) } else { meta };
                self.append([key, value, Word(meta)]);
            }
        }
        if renumber {
            map.init(MADE, Word(self.used() as u64));
        }
        Ok(())
    }

    /// Gives the value that the key had, if any.
    pub fn remove(self, cx: &mut Cx<'v>, key: Value<'v>) -> Result<Option<Value<'v>>> {
        cx.require_writable(self.0)?;
        let key = canonical(key.word());
        let Some(entry) = self.find(hash(cx, key), key) else { return Ok(None) };
        let value = Value::of(self.entry(entry)[1]);
        self.unlink(entry);
        self.entries().fill(3 * entry + 1..3 * entry + 3, Word::HOLE);
        self.0.object().set_aux(self.len() as u32 - 1);
        let first =
            (self.first()..self.used()).find(|&entry| self.entry(entry)[0] != Word::HOLE).unwrap_or(self.used());
        self.0.object().get(INDEX).object().init(FIRST, Word(first as u64));
        if self.used() > 32 && self.len() < self.used() / 8 {
            self.rebuild(cx)?;
        }
        Ok(Some(value))
    }

    /// Takes an entry out of the index, closing the gap, so that setting and removing one key leaves no trail.
    fn unlink(self, entry: usize) {
        let index = self.0.object().get(INDEX).object();
        let mask = index.aux() as usize / 4 - 1;
        let home = |entry: usize| home(self.entry(entry)[2].0 as u32, mask);
        let mut gap = home(entry);
        while index.bucket(gap) as usize != entry + 1 {
            gap = (gap + 1) & mask;
        }
        let mut next = (gap + 1) & mask;
        while let Some(later) = (index.bucket(next) as usize).checked_sub(1) {
            if next.wrapping_sub(home(later)) & mask >= next.wrapping_sub(gap) & mask {
                index.set_bucket(gap, later as u32 + 1);
                gap = next;
            }
            next = (next + 1) & mask;
        }
        index.set_bucket(gap, 0);
    }

    /// The next key and value. Entries may be added and removed between calls.
    #[inline(always)]
    pub(crate) fn next(self, cursor: &mut Cursor) -> Option<(Value<'v>, Value<'v>)> {
        let serial = |entry: usize| (self.entry(entry)[2].0 >> 32) as u32;
        if self.0.object().get(MADE).0 == u64::from(cursor.serial) {
            return None;
        }
        // A rebuild only ever moves entries towards the front.
        let mut entry = (cursor.entry as usize).min(self.used());
        while entry > self.first() && serial(entry - 1) >= cursor.serial {
            entry -= 1;
        }
        cursor.entry = self.used() as u32;
        let entry = (entry.max(self.first())..self.used()).find(|&entry| self.entry(entry)[0] != Word::HOLE)?;
        *cursor = Cursor { entry: entry as u32 + 1, serial: serial(entry) + 1 };
        let [key, value, _] = self.entry(entry);
        Some((Value::of(key), Value::of(value)))
    }

    /// As [`Self::next`], with the number of removed entries that it has passed. They keep their places for a while.
    #[inline(always)]
    pub(crate) fn next_counting_holes(self, cursor: &mut Cursor) -> (Option<(Value<'v>, Value<'v>)>, usize) {
        let from = self.first().max(cursor.entry as usize);
        (self.next(cursor), (cursor.entry as usize).saturating_sub(from + 1))
    }

    /// Each key and value, read when it is reached.
    pub fn iter(self) -> impl Iterator<Item = (Value<'v>, Value<'v>)> + Clone {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.next(&mut cursor))
    }
}
