//! Interpreting one call for native code, which waits for the result where it is.
//!
//! So a callee that has no native code, a mod behind a hook or a coroutine costs its caller nothing. The callee's frames
//! lie on a cell of their own, and the frames below them are not written. Whatever needs those (a collection, the end of
//! a slice, a failure, a yield) makes the call *surface*: it stops where it is, and all the native code under it leaves.

use super::Left;
use crate::Vm;
use crate::heap::{Chunk, Slot};
use crate::interpreter::{Ending, Ip, TANK};
use crate::word::Word;
use sandpit_format::layout::FRAME_LINK;

#[derive(Default)]
pub(crate) struct Nesting {
    /// How many calls are being interpreted for native code.
    depth: u16,
    surfacing: Surfacing,
    outgrown: Option<Box<OutgrownStack>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Surfacing {
    #[default]
    No,
    /// What has been raised is to be done once the innermost native code has left.
    ToRaise,
    /// The thread's own stack is nearly full, so all of it must leave.
    AllTheWay,
}

/// The addresses that native code keeps across a call. It has to leave if they change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Moorings {
    stack: Slot,
    globals: usize,
}

/// A stack that has been replaced under native code, which still reads its frames from there until it has left.
struct OutgrownStack {
    chunk: Chunk,
    older: Option<Box<OutgrownStack>>,
}

impl Vm {
    #[inline(always)]
    pub(crate) fn is_nested(&self) -> bool {
        self.nesting.depth > 0
    }

    /// Puts off what has been raised until the native code under this call has written its frames.
    pub(crate) fn surface_to_raise(&mut self) {
        self.nesting.surfacing = Surfacing::ToRaise;
        self.request_attention();
    }

    pub(super) fn surface_all_the_way(&mut self) {
        if self.is_nested() {
            self.nesting.surfacing = Surfacing::AllTheWay;
            self.request_attention();
        }
    }

    pub(crate) fn dispose_of_stack(&mut self, chunk: Chunk) {
        if self.is_nested() {
            self.nesting.outgrown = Some(Box::new(OutgrownStack { chunk, older: self.nesting.outgrown.take() }));
        }
    }

    /// Where a frame of native code lies now.
    pub(super) fn moved_frame(&self, frame: Slot) -> Slot {
        let mut stacks = std::iter::successors(self.nesting.outgrown.as_deref(), |stack| stack.older.as_deref());
        let old = stacks.find(|stack| (stack.chunk.start..stack.chunk.end()).contains(&frame));
        old.map_or(frame, |stack| self.stack.start.plus(frame.words_from(stack.chunk.start)))
    }

    /// For when no native code is running any more.
    pub(super) fn end_nesting(&mut self) {
        self.nesting = Nesting::default();
    }

    /// Has `begin` start a call whose frame would be at `base`, and gives its result. A hole means that it has surfaced.
    #[inline(always)]
    pub(super) fn interpret_call(&mut self, base: Slot, begin: impl FnOnce(&mut Vm)) -> Word {
        self.interpret_since(self.moorings(), base, begin)
    }

    #[inline(always)]
    pub(super) fn moorings(&self) -> Moorings {
        Moorings { stack: self.stack.start, globals: self.hot.globals }
    }

    /// As [`Self::interpret_call`], for a call that began when the VM had those moorings.
    #[inline(always)]
    pub(super) fn interpret_since(&mut self, moorings: Moorings, base: Slot, begin: impl FnOnce(&mut Vm)) -> Word {
        let caller = Ip::continuation(Ending::Native);
        (self.ip, self.frame) = (caller, base.minus(FRAME_LINK));
        self.nesting.depth += 1;
        self.set_fuel(self.hot.fuel.min(TANK));
        begin(self);
        while self.ip != caller.next() && (self.hot.fuel >= 0 || self.refuel_nested()) {
            self.ip.handler()(self.ip, self.frame, self);
        }
        self.nesting.depth -= 1;
        if self.ip != caller.next() {
            return self.surface();
        }
        let result = self.frame.get();
        let is_undisturbed = self.moorings() == moorings && !self.heap.wants_collection;
        self.set_fuel(if is_undisturbed { self.native_fuel() } else { -1 });
        self.hide_frames();
        result
    }

    /// Says no if the call has to surface.
    #[inline(never)]
    fn refuel_nested(&mut self) -> bool {
        let goes_on = self.nesting.surfacing == Surfacing::No && !self.needs_attention();
        if goes_on {
            self.refuel();
        }
        goes_on
    }

    #[cold]
    fn surface(&mut self) -> Word {
        let is_raised = self.nesting.surfacing == Surfacing::ToRaise;
        if is_raised {
            self.nesting.surfacing = Surfacing::No;
        }
        // What was raised before any frame was pushed belongs to the instruction that made the call.
        if self.ip != Ip::continuation(Ending::Native) {
            self.left = Some(Left::at(self.ip, self.frame, is_raised.then_some(Word::HOLE)));
        }
        Word::HOLE
    }
}
