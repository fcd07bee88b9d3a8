//! Raw words of memory, under the invariant of [`super::object`].
//!
//! Only the collector, the interpreter and the runtime of native code step from one slot to another. The rest of the VM
//! goes by typed values, by [`Object`]'s words and by the parts of a frame.
#![allow(unsafe_code)]

use super::Object;
use crate::word::Word;

/// The address of one word, in an object, on a stack or among the top-level variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Slot(pub usize);

impl Slot {
    /// The first of some words that Rust owns, for reading.
    #[inline(always)]
    pub fn of(words: &[Word]) -> Slot {
        Slot(words.as_ptr() as usize)
    }

    #[inline(always)]
    pub fn of_mut(words: &mut [Word]) -> Slot {
        Slot(words.as_mut_ptr() as usize)
    }

    #[inline(always)]
    pub const fn address(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub fn get(self) -> Word {
        // SAFETY: the module's invariant.
        unsafe { *(self.0 as *const Word) }
    }

    #[inline(always)]
    pub fn set(self, word: Word) {
        // SAFETY: the module's invariant. Static objects, which threads share, are stone and so are never written.
        unsafe { *(self.0 as *mut Word) = word }
    }

    #[inline(always)]
    pub const fn plus(self, words: usize) -> Slot {
        Slot(self.0.wrapping_add(words.wrapping_mul(size_of::<Word>())))
    }

    #[inline(always)]
    pub const fn minus(self, words: usize) -> Slot {
        Slot(self.0.wrapping_sub(words.wrapping_mul(size_of::<Word>())))
    }

    #[inline(always)]
    pub const fn words_from(self, earlier: Slot) -> usize {
        (self.0 - earlier.0) / size_of::<Word>()
    }

    /// The words from here on. They must not be written while the slice is in use.
    #[inline(always)]
    pub fn words<'a>(self, count: usize) -> &'a [Word] {
        // SAFETY: the module's invariant, for each of the words.
        unsafe { std::slice::from_raw_parts(self.0 as *const Word, count) }
    }

    /// The words that follow this one, which counts them.
    #[inline(always)]
    pub fn counted_words<'a>(self) -> &'a [Word] {
        self.plus(1).words(self.get().0 as usize)
    }

    /// Copies `count` words to here. The two runs may overlap.
    #[inline(always)]
    pub fn copy_from(self, from: Slot, count: usize) {
        // SAFETY: the module's invariant, for both runs.
        unsafe { std::ptr::copy(from.0 as *const Word, self.0 as *mut Word, count) }
    }

    /// As [`Self::copy_from`], for runs that are mostly short and never overlap. It spares those the call.
    #[inline(always)]
    pub fn copy_few_from(self, from: Slot, count: usize) {
        let both_ends = |words: usize| {
            self.copy_from(from, words);
            self.plus(count - words).copy_from(from.plus(count - words), words);
        };
        match count {
            0 => {}
            1 => both_ends(1),
            2..=4 => both_ends(2),
            5..=8 => both_ends(4),
            9..=16 => both_ends(8),
            17..=32 => both_ends(16),
            _ => self.copy_from(from, count),
        }
    }

    /// As [`Self::copy_few_from`], for words that have only just been written one by one. A wider read would have to
    /// wait for them to reach the cache.
    #[inline(always)]
    pub fn copy_fresh_from(self, from: Slot, count: usize) {
        for at in 0..count {
            // SAFETY: the module's invariant. Being volatile keeps the reads from being joined.
            self.plus(at).set(unsafe { (from.plus(at).0 as *const Word).read_volatile() });
        }
    }

    /// Asks for this word to be brought into the cache. Any address will do.
    #[inline(always)]
    pub fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has the instruction, and it cannot fault.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.0 as *const i8);
        }
    }

    #[inline(always)]
    pub fn fill(self, count: usize, word: Word) {
        (0..count).for_each(|at| self.plus(at).set(word));
    }
}

/// Memory for objects or a stack, reached only through [`Slot`]s.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub start: Slot,
    pub words: usize,
}

impl Chunk {
    pub const EMPTY: Chunk = Chunk { start: Slot(align_of::<u64>()), words: 0 };

    /// Each word must be written before it is read.
    pub fn new(words: usize) -> Chunk {
        Chunk { start: Slot(Box::into_raw(Box::<[u64]>::new_uninit_slice(words)).cast::<u64>() as usize), words }
    }

    pub fn zeroed(words: usize) -> Chunk {
        Chunk { start: Slot(Box::into_raw(vec![0u64; words].into_boxed_slice()).cast::<u64>() as usize), words }
    }

    /// For a chunk that starts with an object.
    pub fn first_object(&self) -> Object {
        Object::at(self.start.0)
    }

    #[inline(always)]
    pub fn slot(&self, index: usize) -> Slot {
        debug_assert!(index <= self.words);
        self.start.plus(index)
    }

    /// Every word, for a chunk in which each has been written.
    #[inline(always)]
    pub fn all<'a>(&self) -> &'a [Word] {
        self.start.words(self.words)
    }

    #[inline(always)]
    pub fn end(&self) -> Slot {
        self.start.plus(self.words)
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        let words = std::ptr::slice_from_raw_parts_mut(self.start.0 as *mut std::mem::MaybeUninit<u64>, self.words);
        // SAFETY: this is the box that a constructor took apart, or an empty one.
        drop(unsafe { Box::from_raw(words) });
    }
}
