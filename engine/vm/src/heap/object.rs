//! Raw access to heap objects.
//!
//! The VM keeps one invariant, and every block here rests on it: **an `Object` points at a live object laid out as its
//! header says, and is used only for words within that layout.** Outside this crate the lifetime on a `Value` enforces
//! it. Inside, no `Object` is kept across a collection, and a kind is checked before its words are read. Debug builds
//! check the bounds, and the heap verifier checks the rest.
#![allow(unsafe_code)]

use super::Slot;
use crate::word::Word;
use sandpit_format::layout::{self, CAPTURES, Kind, RECORD_SLOTS, flag};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Object(usize);

impl Object {
    #[inline(always)]
    pub const fn at(address: usize) -> Object {
        Object(address)
    }

    #[inline(always)]
    pub const fn address(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub const fn word_with(self, tag: u64) -> Word {
        Word(tag | self.0 as u64)
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> Slot {
        Slot(self.0 + index * size_of::<Word>())
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Word {
        self.slot(index).get()
    }

    /// Writes with no barrier: for an object that is new, or a word that is no address.
    #[inline(always)]
    pub fn init(self, index: usize, word: Word) {
        self.slot(index).set(word);
    }

    #[inline(always)]
    pub fn header(self) -> u64 {
        self.get(0).0
    }

    #[inline(always)]
    pub fn set_header(self, header: u64) {
        self.init(0, Word(header));
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        debug_assert!((self.header() >> 40) as u8 <= Kind::View as u8);
        // SAFETY: headers are made by `layout::header`, from a `Kind`.
        unsafe { std::mem::transmute::<u8, Kind>((self.header() >> 40) as u8) }
    }

    #[inline(always)]
    pub fn aux(self) -> u32 {
        self.header() as u32
    }

    #[inline(always)]
    pub fn set_aux(self, aux: u32) {
        self.set_header(self.header() >> 32 << 32 | u64::from(aux));
    }

    #[inline(always)]
    pub fn extra(self) -> usize {
        (self.header() >> 48) as usize
    }

    #[inline(always)]
    pub fn is(self, flag: u64) -> bool {
        self.header() & flag != 0
    }

    #[inline(always)]
    pub fn set_flag(self, flag: u64) {
        self.set_header(self.header() | flag);
    }

    #[inline(always)]
    pub fn clear_flag(self, flag: u64) {
        self.set_header(self.header() & !flag);
    }

    /// The words that may hold addresses, and the size in words, less any kept hash.
    #[inline(always)]
    pub fn layout(self) -> (Range<usize>, usize) {
        let all = |size| (1..size, size);
        match self.kind() {
            Kind::Record => all(RECORD_SLOTS + self.extra() % 256),
            Kind::Array | Kind::Cell | Kind::Blob => all(2),
            Kind::Buffer => all(1 + self.aux() as usize),
            Kind::Closure => all(CAPTURES + self.extra()),
            Kind::Builtin | Kind::View => all(3),
            Kind::Text | Kind::Bytes => (1..1, 2 + (self.aux() as usize).div_ceil(8)),
            Kind::GrownText => (2..3, 3),
            Kind::Map => (1..3, 5),
            Kind::Opaque => (1..2, 5),
        }
    }

    /// The words that may hold addresses.
    #[inline(always)]
    pub fn value_words(self) -> Range<usize> {
        self.layout().0
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.layout().1 + usize::from(self.is(flag::HASH_KEPT))
    }

    /// As [`Self::init`], for a run of words.
    #[inline(always)]
    pub fn fill(self, range: Range<usize>, word: Word) {
        self.slot(range.start).fill(range.len(), word);
    }

    #[inline(always)]
    pub fn init_from(self, first: usize, words: &[Word]) {
        self.slot(first).copy_few_from(Slot::of(words), words.len());
    }

    /// The values that this object holds.
    pub fn references(self) -> impl Iterator<Item = Word> {
        self.value_words().map(move |at| self.get(at))
    }

    /// Leaves an object's new address in place of its header.
    #[inline(always)]
    pub fn forward_to(self, copy: Object) {
        self.init(0, copy.word_with(layout::OTHER));
    }

    /// Where the collector has moved this object, if it has.
    #[inline(always)]
    pub fn forwarded(self) -> Option<Object> {
        self.get(0).tagged(layout::OTHER)
    }

    /// Some of this object's words. They must not be written while the slice is in use.
    #[inline(always)]
    pub fn words<'a>(self, range: Range<usize>) -> &'a [Word] {
        debug_assert!(range.end <= self.size());
        self.slot(range.start).words(range.len())
    }

    /// The bytes that follow the first two words of a `Text` or `Bytes`. They must not be written while in use.
    #[inline(always)]
    pub fn bytes<'a>(self, length: usize) -> &'a [u8] {
        debug_assert!(length <= self.aux() as usize);
        // SAFETY: the object has `aux` bytes there, and those in use are initialized.
        unsafe { std::slice::from_raw_parts(self.slot(2).0 as *const u8, length) }
    }

    /// As [`Self::bytes`], for writing. Nothing else may be using this range.
    #[inline(always)]
    pub fn bytes_mut<'a>(self, range: Range<usize>) -> &'a mut [u8] {
        debug_assert!(range.end <= self.aux() as usize);
        // SAFETY: the range lies within the object's `aux` bytes, and the caller has it to itself.
        unsafe { std::slice::from_raw_parts_mut((self.slot(2).0 + range.start) as *mut u8, range.len()) }
    }

    /// One of the 32-bit numbers in a `Bytes` that is a map's index.
    #[inline(always)]
    pub fn bucket(self, bucket: usize) -> u32 {
        debug_assert!(4 * bucket < self.aux() as usize);
        // SAFETY: the module's invariant.
        unsafe { *(self.slot(2).0 as *const u32).add(bucket) }
    }

    #[inline(always)]
    pub fn set_bucket(self, bucket: usize, entry: u32) {
        debug_assert!(4 * bucket < self.aux() as usize);
        // SAFETY: the module's invariant.
        unsafe { *(self.slot(2).0 as *mut u32).add(bucket) = entry }
    }

    /// The contents of a `Text` or `GrownText`.
    #[inline(always)]
    pub fn text<'a>(self) -> &'a str {
        let holder = if self.kind() == Kind::Text { self } else { self.get(2).object() };
        // SAFETY: a text is only ever made by joining whole `str`s, and appending never touches its bytes.
        unsafe { str::from_utf8_unchecked(holder.bytes(self.aux() as usize)) }
    }

    /// For a tiny text, a number that is equal and ordered as the text is.
    #[inline(always)]
    pub fn tiny_text(self) -> Option<u64> {
        let is_tiny = self.kind() == Kind::Text && (1..=layout::TINY_TEXT as u32).contains(&self.aux());
        is_tiny.then(|| self.get(2).0.to_be() | u64::from(self.aux()))
    }

    /// Whether two texts have the same contents.
    #[inline(always)]
    pub fn spells(self, other: Object) -> bool {
        let words = (self.aux() as usize).div_ceil(size_of::<Word>());
        if self.aux() != other.aux() {
            false
        } else if words <= 3 && self.kind() == Kind::Text && other.kind() == Kind::Text {
            // What follows the last byte is zeros.
            (2..2 + words).all(|at| self.get(at) == other.get(at))
        } else {
            self.text() == other.text()
        }
    }

    /// The structure that starts with this static object.
    #[inline(always)]
    pub fn container<'a, T>(self) -> &'a T {
        // SAFETY: only a routine's own closure is asked, and that is the first field of a `repr(C)` routine.
        unsafe { &*(self.0 as *const T) }
    }

    /// What a word made by [`Word::raw`] points to: a function, an opaque value's class or a coroutine's resumption.
    #[inline(always)]
    pub fn referent<'a, T>(self, index: usize) -> &'a T {
        // SAFETY: a class is static, and the others live as long as the world, which outlives its heaps.
        unsafe { &*(self.get(index).0 as usize as *const T) }
    }
}
