//! Coroutines. A region that starts after a `yield` has all the coroutine's frames as if it had inlined them. It loads
//! their registers from the coroutine's buffer, and its next `yield` stores only those that have changed.

use super::helpers::Request;
use super::{Frame, Reader};
use crate::ir::{Access, Class, Comparison, Effect, End, Flow, Op, Tag, Type, Value, Width, at};
use sandpit_format::declarations::BuiltinId;
use sandpit_format::layout::coroutine::{self, FIRST_DEPTH, WORDS_PER_STEP, frame_words};
use sandpit_format::layout::{BUILTIN_BIT, CONTINUATION_WORDS, FRAME_LINK};
use sandpit_format::native::{Helper, Pause, Symbol, Through, resumption};
use std::rc::Rc;

/// As a site has it among its callees.
pub const YIELD: u32 = BUILTIN_BIT | BuiltinId::named("coroutine.yield").expect("it is declared").0;

/// The coroutine as the region finds it.
pub struct Resumed {
    pause: Pause,
    state: Value,
    frames: Value,
    /// How far its innermost frame lies above the region's, and how many words its frames take.
    depth: usize,
    words: usize,
    /// What was loaded for each word of the stack.
    loaded: Vec<Option<Value>>,
}

impl Resumed {
    pub fn had(&self, slot: usize) -> Option<Value> {
        self.loaded.get(slot).copied().flatten()
    }
}

/// Where a word of the stack is kept in the buffer of frames.
fn kept(slot: usize, width: Width) -> Access {
    Access::new(Class::Untracked, width, at(slot - CONTINUATION_WORDS))
}

fn state_word(word: usize, width: Width) -> Access {
    Access::new(Class::Untracked, width, at(word))
}

impl Reader<'_, '_> {
    /// `None` if one of the frames is of a function that cannot be compiled.
    pub(super) fn walk_resumption(&mut self, pause: Pause) -> Option<()> {
        let [state, frames] = [resumption::STATE, resumption::FRAMES].map(|word| {
            let given = self.graph.constant(Op::Slot(1 + word as u32));
            self.add(Op::Assume(Type::Object(Tag::OTHER)), &[given])
        });
        self.frames.clear();
        self.path.slots.resize(1 + CONTINUATION_WORDS, None);
        for &(function, pc) in pause.calls() {
            self.take_up_frame(frames, function, pc)?;
        }
        let (depth, words) = (self.here().offset, self.words_of_frames());
        let loaded = self.path.slots.iter().map(|value| value.map(|value| self.graph.origin(value))).collect();
        self.resumed = Some(Rc::new(Resumed { pause, state, frames, depth, words, loaded }));

        let given = self.graph.constant(Op::Slot(1 + resumption::VALUE as u32));
        self.give(given).ok()?;
        self.here_mut().pc += 1;
        self.enter();
        for &(_, pc) in pause.calls().iter().rev() {
            self.walk_on_from(pc);
            self.frames.pop();
        }
        Some(())
    }

    /// Puts a frame that stands at a call on top of the stack, with the registers that it will need.
    fn take_up_frame(&mut self, frames: Value, function: u32, pc: u32) -> Option<()> {
        let subject = self.plans.subject(self.program, function)?;
        let chain = self.frames.last().map_or(0, |caller| caller.name_with(function));
        let offset = self.path.slots.len() + FRAME_LINK - 1;
        let frame = Frame { pc, ..Frame::new(subject.clone(), offset, chain, self.graph.constant(Op::Anywhere)) };
        let closure = self.load(kept(offset, Width::Word), frames);
        let closure = self.add(Op::Assume(Type::Object(Tag::FUNCTION)), &[closure]);
        self.path.slots.extend([None, Some(closure)]);
        for register in 0..frame.registers() {
            let value =
                subject.outlives(pc, register).then(|| self.load(kept(1 + offset + register, Width::Word), frames));
            self.path.slots.push(value);
        }
        self.graph.extent = (offset + frame.registers()) as u32;
        self.frames.push(frame);
        Some(())
    }

    fn words_of_frames(&self) -> usize {
        frame_words(self.here().offset, self.here().registers())
    }

    pub(super) fn suspend_coroutine(&mut self, arguments: &[Value], cost: i64) -> Flow {
        let are_plain_calls = self.frames.iter().all(|frame| frame.route.through() == Through::default());
        // Any other region has only some of the frames that a `yield` takes with it.
        let Some(resumed) = self.resumed.clone().filter(|_| are_plain_calls && arguments.len() <= 1) else {
            return self.hand_over();
        };
        let words = self.words_of_frames();
        if words > resumed.words {
            let capacity = self.aux(resumed.frames);
            let is_short = self.compare_to(Comparison::Less, capacity, words as i64);
            self.leave_if(is_short)?;
        }
        let yielded = arguments.first().copied().unwrap_or_else(|| self.graph.null());
        let yielded = self.storable(yielded)?;
        let changed = self.changed_registers()?;

        self.charge(cost + (words / WORDS_PER_STEP) as i64);
        for (slot, value) in changed {
            self.store(kept(slot, Width::Word), resumed.frames, value);
        }
        self.store_pause(&resumed);
        self.set_status(&resumed, coroutine::SUSPENDED);
        self.end(End::Return(yielded))
    }

    /// The words of the stack that are needed after the `yield` in hand, and that the buffer does not have.
    fn changed_registers(&mut self) -> Flow<Vec<(usize, Value)>> {
        let (subject, pc, first) = (self.subject(), self.here().pc, self.slot(0u32));
        let mut changed = Vec::new();
        for slot in FIRST_DEPTH..self.path.slots.len() {
            let is_needed = slot.checked_sub(first).is_none_or(|register| subject.outlives(pc, register));
            if let Some(value) = self.path.slots[slot].filter(|value| is_needed && !self.is_as_entered(slot, *value)) {
                changed.push((slot, self.storable(value)?));
            }
        }
        self.size.handed_on += changed.len();
        Ok(changed)
    }

    /// Stores where each frame stands: in its callee's link or, for the innermost, in the coroutine's state.
    fn store_pause(&mut self, resumed: &Resumed) {
        let (before, count) = (resumed.pause.calls(), self.frames.len());
        let calls: Vec<_> = self.frames.iter().map(|frame| (frame.subject.id, frame.pc)).collect();
        let unmoved = std::iter::zip(before, &calls).take_while(|(before, now)| before == now).count();
        if unmoved == count && count == before.len() {
            return;
        }
        // The last frame that stands where it did may have been the innermost then, or may be now.
        for (index, &(function, pc)) in calls.iter().enumerate().skip(unmoved.min(count.min(before.len()) - 1)) {
            let cell = self.symbol(Symbol::Cell(function, pc));
            match self.frames.get(index + 1) {
                Some(callee) => self.store(kept(callee.offset - 1, Width::Raw), resumed.frames, cell),
                None => self.store(state_word(coroutine::IP, Width::Raw), resumed.state, cell),
            }
        }
        let unknown = self.raw(0u8);
        self.store(state_word(coroutine::RESUMPTION, Width::Raw), resumed.state, unknown);
        if self.here().offset != resumed.depth {
            let depth = self.raw(self.here().offset as u64);
            self.store(state_word(coroutine::DEPTH, Width::Raw), resumed.state, depth);
        }
    }

    fn set_status(&mut self, resumed: &Resumed, status: i32) {
        let status = self.graph.whole(status.into());
        self.store(state_word(coroutine::STATUS, Width::Word), resumed.state, status);
    }

    /// For the return of the region's outermost function, which may be a coroutine's.
    pub(super) fn finish_coroutine(&mut self) {
        if let Some(resumed) = self.resumed.clone() {
            let null = self.graph.null();
            self.store(state_word(coroutine::BODY, Width::Word), resumed.state, null);
            self.set_status(&resumed, coroutine::DONE);
        }
    }

    pub(super) fn resume_coroutine(&mut self, coroutine: Value, arguments: &[Value], cost: i64) -> Flow {
        let value = arguments.first().copied().unwrap_or_else(|| self.graph.null());
        let (address, in_registers) = (self.helper(Helper::Resume), [coroutine, self.storable(value)?]);
        self.charge(cost);
        let on_stack = &in_registers[1..];
        let result = self.help(Request { address, in_registers: &in_registers, on_stack, effect: Effect::Anything });
        self.give(result)
    }

    pub(super) fn is_coroutine_done(&mut self, (coroutine, proof): (Value, Value), cost: i64) -> Flow {
        let state = self.load_proven(Access::new(Class::Fixed, Width::Object, at(1)), coroutine, proof);
        let status = self.load(state_word(coroutine::STATUS, Width::I32), state);
        let is_done = self.compare_to(Comparison::Equal, status, coroutine::DONE.into());
        self.charge(cost);
        self.give(is_done)
    }
}
