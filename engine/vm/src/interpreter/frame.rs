//! The parts of a frame, given the slot of its register 0. See [`super::stack`] for how frames lie.

use super::cell::{CONTINUATION_RESULT, Ip};
use crate::heap::Slot;
use crate::word::Word;
use crate::world::Routine;
use sandpit_format::layout::{CONTINUATION_WORDS, FRAME_LINK};

impl Slot {
    #[inline(always)]
    pub fn register(self, register: impl Into<usize>) -> Slot {
        self.plus(register.into())
    }

    /// Sets registers from `first` on.
    #[inline(always)]
    pub fn set_registers<const N: usize>(self, first: usize, words: [Word; N]) {
        for (at, word) in words.into_iter().enumerate() {
            self.register(first + at).set(word);
        }
    }

    /// Where the frame lies of what this one calls at `cell`.
    #[inline(always)]
    pub fn frame_above(self, cell: Ip) -> Slot {
        self.plus(cell.c.into())
    }

    /// The frame that has called this one at `cell`.
    #[inline(always)]
    pub fn frame_below(self, cell: Ip) -> Slot {
        self.minus(cell.c.into())
    }

    /// For a continuation's frame: that of its call.
    #[inline(always)]
    pub fn frame_of_call(self) -> Slot {
        self.plus(CONTINUATION_WORDS + FRAME_LINK)
    }

    /// The frame of the continuation that has called this one.
    #[inline(always)]
    pub fn continuation_below(self) -> Slot {
        self.minus(CONTINUATION_WORDS + FRAME_LINK)
    }

    /// The function that runs in this frame. It is null in a continuation's.
    #[inline(always)]
    pub fn callee(self) -> Word {
        self.minus(1).get()
    }

    #[inline(always)]
    pub fn set_callee(self, callee: Word) {
        self.minus(1).set(callee);
    }

    /// For a pit function's frame.
    #[inline(always)]
    pub fn routine(self) -> &'static Routine {
        Routine::of(self.callee().object())
    }

    /// The cell that made this call.
    #[inline(always)]
    pub fn return_cell(self) -> Ip {
        Ip(self.minus(FRAME_LINK).get().0 as usize)
    }

    #[inline(always)]
    pub fn set_return_cell(self, cell: Ip) {
        self.minus(FRAME_LINK).set(cell.word());
    }

    /// Makes this the frame of a call of `callee` from `cell`.
    #[inline(always)]
    pub fn link(self, cell: Ip, callee: Word) {
        self.set_return_cell(cell);
        self.set_callee(callee);
    }

    #[inline(always)]
    pub fn set_continuation(self, then: &'static crate::Continuation, saved: [Word; 4]) {
        self.set(Word::raw(then));
        (0..4).for_each(|at| self.saved(at).set(saved[at]));
    }

    /// One of the four values that a continuation's frame keeps.
    #[inline(always)]
    pub fn saved(self, index: usize) -> Slot {
        self.plus(1 + index)
    }

    /// Where a continuation's frame gets the result of its call.
    #[inline(always)]
    pub fn result(self) -> Slot {
        self.plus(CONTINUATION_RESULT)
    }
}
