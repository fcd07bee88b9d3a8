//! Buffers: runs of values with a fixed capacity, such as an array's elements.

use super::{Object, Slot};
use crate::Vm;
use crate::word::Word;
use sandpit_format::layout;
use std::ops::Range;

/// Writes that take no `Vm` have no barrier. They are for new buffers and plain words, or else the caller remembers them.
#[derive(Clone, Copy)]
pub(crate) struct Buffer(Object);

impl Buffer {
    #[inline(always)]
    pub fn of(word: Word) -> Buffer {
        Buffer(word.object())
    }

    #[inline(always)]
    pub fn word(self) -> Word {
        self.0.word_with(layout::OTHER)
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.0.aux() as usize
    }

    #[inline(always)]
    fn run(self, start: usize, count: usize) -> Slot {
        debug_assert!(start + count <= self.capacity());
        self.0.slot(1 + start)
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Word {
        self.run(index, 1).get()
    }

    /// They must not be written while the slice is in use.
    #[inline(always)]
    pub fn first<'a>(self, count: usize) -> &'a [Word] {
        self.run(0, count).words(count)
    }

    #[inline(always)]
    pub fn store(self, vm: &mut Vm, index: usize, word: Word) {
        debug_assert!(index < self.capacity());
        vm.store(self.0, 1 + index, word);
    }

    #[inline(always)]
    pub fn init(self, index: usize, word: Word) {
        self.run(index, 1).set(word);
    }

    #[inline(always)]
    pub fn fill(self, range: Range<usize>, word: Word) {
        let count = range.end - range.start;
        self.run(range.start, count).fill(count, word);
    }

    /// Copies `count` values that start at `from` in `source`, which may be this buffer, to `to`.
    #[inline(always)]
    pub fn copy(self, to: usize, source: Buffer, from: usize, count: usize) {
        self.run(to, count).copy_from(source.run(from, count), count);
    }

    #[inline(always)]
    pub fn overwrite(self, words: &[Word]) {
        self.run(0, words.len()).copy_from(Slot::of(words), words.len());
    }
}
