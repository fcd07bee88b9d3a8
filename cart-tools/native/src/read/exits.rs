//! Checks, and the states that they leave by.

use super::Reader;
use crate::ir::{End, Ended, Flow, FrameState, Op, Reason, Value};
use sandpit_format::native::{Ending, ExitFrame};

/// A state that can still be left by, because nothing has happened since that doing it all again would repeat. Checks
/// share it, which keeps their exits from outweighing the code.
#[derive(Clone, Copy, PartialEq)]
pub struct Checkpoint {
    pub state: Value,
    /// Instructions since. An old one keeps dead values in registers.
    pub age: u32,
}

impl Reader<'_, '_> {
    fn guess(&self) -> Reason {
        Reason::Guess(self.here().subject.id, self.here().pc)
    }

    /// Whether a word of the stack has the value that it had when the region was entered.
    pub(super) fn is_as_entered(&self, slot: usize, value: Value) -> bool {
        let origin = self.graph.origin(value);
        match &self.resumed {
            Some(resumed) => resumed.had(slot) == Some(origin),
            None => self.graph[origin].op == Op::Slot(slot as u32),
        }
    }

    /// The frames at the instruction in hand: before it, or with only what it still needs once it has made its call.
    pub(super) fn capture(&mut self, has_called: bool) -> Value {
        let frame = self.here();
        let is_needed = |slot: usize| match slot.checked_sub(1 + frame.offset) {
            Some(register) if has_called => frame.subject.outlives(frame.pc, register),
            Some(register) => frame.subject.is_live(frame.pc, register),
            None => true,
        };
        let changed = self.path.slots.iter().enumerate().filter_map(|(slot, value)| {
            let value = value.filter(|_| is_needed(slot) && !self.is_too_large())?;
            (!self.is_as_entered(slot, value)).then_some((slot as u32, value))
        });
        let (slots, values): (Vec<u32>, Vec<Value>) = changed.unzip();
        let frames = self.frames.iter().map(|it| ExitFrame {
            function: it.subject.id,
            instruction: it.pc,
            offset: it.offset as u32,
            through: it.route.through(),
        });
        let guesser = self.may_guess().then(|| self.guess());
        let state = FrameState { frames: frames.collect(), slots, objects: Vec::new(), guesser };
        self.size.handed_on += values.len();
        self.graph.add_state(self.path.block, state, &values)
    }

    pub(super) fn checkpoint(&mut self) -> Value {
        let checkpoint = self.path.checkpoint.unwrap_or_else(|| Checkpoint { state: self.capture(false), age: 0 });
        self.path.checkpoint.insert(checkpoint).state
    }

    /// Notes that something has happened which must not happen twice.
    pub(super) fn commit(&mut self) {
        self.path.checkpoint = None;
    }

    pub(super) fn check(&mut self, op: Op, value: Value) -> Flow<Value> {
        self.check_for(self.guess(), op, value)
    }

    fn check_for(&mut self, reason: Reason, op: Op, value: Value) -> Flow<Value> {
        let state = self.checkpoint();
        let checked = self.graph.check(self.path.block, op, [value, state], reason);
        self.is_alive &= checked.is_ok();
        checked
    }

    /// Gives the proof.
    pub(super) fn guard(&mut self, test: Value) -> Flow<Value> {
        self.check(Op::Guard(true), test)
    }

    pub(super) fn guard_not(&mut self, test: Value) -> Flow<Value> {
        self.check(Op::Guard(false), test)
    }

    /// Leaves if `test` holds, which is nobody's fault.
    pub(super) fn leave_if(&mut self, test: Value) -> Flow<Value> {
        self.check_for(Reason::Routine, Op::Guard(false), test)
    }

    /// A guess that can never hold.
    pub(super) fn fail<T>(&mut self) -> Flow<T> {
        let state = self.checkpoint();
        self.end(End::Leave(state, Ending::Guard, self.guess()))
    }

    /// Leaves the instruction in hand to the interpreter.
    pub(super) fn hand_over<T>(&mut self) -> Flow<T> {
        let state = self.capture(false);
        self.end(End::Leave(state, Ending::Planned, Reason::Routine))
    }

    pub(super) fn end<T>(&mut self, end: End) -> Flow<T> {
        self.graph[self.path.block].end = end;
        self.is_alive = false;
        Err(Ended)
    }
}
