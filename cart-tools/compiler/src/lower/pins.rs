//! Keeps values that never change in registers of their own, so that each is loaded once.
//!
//! In a loop, such a load is moved to before the outermost loop. Elsewhere it stays where it is first needed, and
//! serves all the code that can only be reached through it.

use super::Lowering;
use crate::mcode::{FIRST_PINNED, Label, MAX_PINNED, Register, Step};
use sandpit_format::opcode::Instruction;
use sandpit_syntax::Span;

/// How many pins may be in use, by how many loops are open. Inner loops run most often, so most are left for them.
const ROOM: [usize; 3] = [8, 32, MAX_PINNED];

#[derive(Default)]
pub struct Pins {
    /// The load of each pinned register, and the step at which it is made.
    held: Vec<(Instruction, usize)>,
    /// By label, the step of the first jump to it.
    pub first_jumps: Vec<Option<usize>>,
    /// The step at which the outermost open loop begins.
    loop_front: usize,
}

impl Pins {
    pub fn clear(&mut self) {
        self.held.clear();
        self.first_jumps.clear();
    }

    pub fn leave_for(&mut self, label: Label, step: usize) {
        self.first_jumps[label.0 as usize].get_or_insert(step);
    }

    /// Forgets the loads that a jump to this label passes over.
    pub fn arrive_at(&mut self, label: Label) {
        if let Some(jump) = self.first_jumps[label.0 as usize] {
            while self.held.pop_if(|(_, loaded)| *loaded > jump).is_some() {}
        }
    }

    fn find(&self, load: Instruction) -> Option<Register> {
        self.held.iter().position(|&(held, _)| held == load).map(|index| FIRST_PINNED + index as Register)
    }
}

impl Lowering<'_, '_> {
    fn add_pin(&mut self, load: Instruction, step: usize) -> Option<Register> {
        let count = self.pins.held.len();
        (self.optimize && count < ROOM[(self.loop_depth as usize).min(ROOM.len() - 1)]).then(|| {
            self.pins.held.push((load, step));
            self.function.pinned = self.function.pinned.max(count as Register + 1);
            FIRST_PINNED + count as Register
        })
    }

    /// In a loop, gives a register that holds the result of a load that cannot fail and always gives the same value.
    pub(super) fn pin_before_loop(&mut self, load: Instruction) -> Option<Register> {
        if self.loop_depth == 0 {
            return None;
        }
        self.pins.find(load).or_else(|| self.add_pin(load, self.pins.loop_front))
    }

    /// Like [`Self::pin_before_loop`], but outside a loop it makes the load now.
    pub(super) fn pin(&mut self, load: Instruction) -> Option<Register> {
        if self.loop_depth > 0 {
            return self.pin_before_loop(load);
        }
        self.pins.find(load).or_else(|| {
            let a = self.add_pin(load, self.function.steps.len())?;
            self.emit(Instruction { a, ..load });
            Some(a)
        })
    }

    /// Lowers a loop, and then writes in front of it the loads that it pinned.
    pub(super) fn repeating(&mut self, lower: impl FnOnce(&mut Self)) {
        let front = self.function.steps.len();
        let earlier = self.pins.held.len();
        let position = self.position(self.here, Span::default(), Span::default());
        if self.loop_depth == 0 {
            self.pins.loop_front = front;
        }
        self.loop_depth += 1;
        lower(self);
        self.loop_depth -= 1;
        if self.loop_depth == 0 {
            let pins = (FIRST_PINNED + earlier as Register..).zip(self.pins.held.drain(earlier..));
            let loads = pins.map(|(a, (load, _))| Step::Do(Instruction { a, ..load }, position));
            self.function.steps.splice(front..front, loads);
        }
    }
}
