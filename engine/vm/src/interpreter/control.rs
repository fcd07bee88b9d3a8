//! Calls of every kind, continuations and unwinding: all that moves between frames off the fast paths.

use super::Code;
use super::cell::{CONTINUATION_WORDS, Ip};
use crate::debugging::Cue;
use crate::failure::Pending;
use crate::heap::{Object, Slot};
use crate::word::Word;
use crate::world::{Builtin, Routine};
use crate::{Arguments, BuiltinId, Continuation, Cx, ErrorKind, Halt, Raised, Result, Run, Value, Vm, membrane};
use sandpit_format::declarations::Form;
use sandpit_format::layout::{self, BUILTIN_BIT, Kind};

/// Built-ins that call each other this many times with no pit between are going round in a circle.
const MAX_RELAYS: usize = 10_000;

/// Finding a handler is work that the instructions do not show.
const HANDLER_STEPS: i64 = 50;

/// `Ok(Some(value))` ends the instruction in hand, and `Ok(None)` means that `ip` and `frame` have moved on.
pub(super) type Progress = Result<Option<Word>>;

impl Vm {
    /// Ends the instruction at `ip` with a value, or does whatever was raised in its place.
    #[inline]
    pub(crate) fn conclude(&mut self, outcome: Result<Word>) {
        self.settle(outcome.map(Some));
    }

    /// Does what has been raised.
    #[inline(never)]
    pub(crate) fn follow_raised(&mut self) {
        self.settle(Err(Raised(())));
    }

    pub(super) fn settle(&mut self, mut progress: Progress) {
        let mut relays = 0;
        while progress.is_err() {
            let is_failure = !matches!(self.pending, Pending::Call { .. } | Pending::Resume { .. } | Pending::Yield(_));
            if is_failure && self.is_nested() {
                return self.surface_to_raise();
            }
            progress = match std::mem::replace(&mut self.pending, Pending::None) {
                Pending::Call { .. } | Pending::Resume { .. } | Pending::Yield(_) if !self.ip.makes_calls() => {
                    Err(self.cx().raise(ErrorKind::Type, "this member can only be used directly"))
                }
                Pending::Call { .. } if relays == MAX_RELAYS => Err(self.cx().halt(Halt::Stack)),
                Pending::Call { callee, then } => {
                    relays += 1;
                    then.map_or(Ok(()), |(then, saved)| self.push_continuation(then, saved))
                        .and_then(|()| self.call(callee))
                }
                Pending::Resume { coroutine, value } => self.resume_coroutine(coroutine, value),
                Pending::Yield(value) => self.suspend_coroutine(value),
                Pending::Fault(fault) => {
                    let at = self.ip.routine(self.frame).map(|routine| (routine, self.ip));
                    Err(self.cx().disrupt_with_fault(*fault, at))
                }
                Pending::Disrupt(value) => self.fail(value, None),
                Pending::Halt(halt) => self.fail(Word::NULL, Some(halt)),
                Pending::Rethrow => self.unwind(),
                Pending::None => Err(self.cx().raise(ErrorKind::Type, "a built-in gave no result")),
            };
        }
        if let Ok(Some(value)) = progress {
            self.give(value);
        }
    }

    /// Ends the instruction in hand with its result.
    #[inline(always)]
    pub(super) fn give(&mut self, value: Word) {
        self.frame.register(self.ip.a).set(value);
        self.ip = self.ip.next();
    }

    /// Makes room for a callee's frame of this size, links it to the calling cell, and gives its address.
    #[inline]
    fn link_frame(&mut self, callee: Word, registers: usize) -> Result<Slot> {
        self.ensure_stack(usize::from(self.ip.c) + registers)?;
        let frame = self.frame.frame_above(self.ip);
        frame.link(self.ip, callee);
        Ok(frame)
    }

    #[inline]
    pub(crate) fn push_continuation(&mut self, then: &'static Continuation, saved: [Word; 4]) -> Result<()> {
        let frame = self.link_frame(Word::NULL, CONTINUATION_WORDS)?;
        frame.set_continuation(then, saved);
        (self.ip, self.frame) = (Ip::continuation(membrane::quick::ending_of(then)), frame);
        Ok(())
    }

    /// The continuation in a frame that has one, and its saved values.
    #[inline]
    pub(crate) fn continuation<'v>(frame: Slot) -> (&'static Continuation, [Value<'v>; 4]) {
        (Object::at(frame.0).referent(0), [0, 1, 2, 3].map(|at| Value::of(frame.saved(at).get())))
    }

    /// The call of the continuation in hand has returned.
    #[inline(never)]
    pub(super) fn resume(&mut self) {
        let (frame, value) = (self.frame, self.frame.result().get());
        let (then, saved) = Self::continuation(frame);
        (self.ip, self.frame) = Ip::caller(frame);
        let outcome = (then.returned)(self.cx(), saved, Value::of(value));
        self.conclude(outcome.map(Value::word));
    }

    /// As [`Self::call`], and does whatever that raises.
    pub(crate) fn begin_call(&mut self, callee: Word) {
        let progress = self.call(callee);
        self.settle(progress);
    }

    /// Calls anything, from the cell in hand. `outgoing` holds `this` and the arguments.
    pub(super) fn call(&mut self, callee: Word) -> Progress {
        let value = Value::of(callee);
        if let Some(function) = callee.tagged(layout::FUNCTION) {
            if function.kind() == Kind::Closure {
                return self.enter_closure(callee);
            }
            if let Some(builtin) = self.world.builtin(BuiltinId(function.aux() & !BUILTIN_BIT)) {
                return self.call_builtin(builtin, [function.get(1), function.get(2)]);
            }
        } else if let Some(view) = value.as_view() {
            return membrane::call(self.cx(), view).map(|result| Some(result.word()));
        } else if let Some(builtin) = value.class().and_then(|class| self.world.member(class, "")) {
            return self.call_builtin(builtin, [callee, Word::HOLE]);
        }
        Err(self.cx().not_callable(value, None))
    }

    #[inline]
    fn enter_closure(&mut self, closure: Word) -> Progress {
        let routine = Routine::of(closure.object());
        let frame = self.link_frame(closure, routine.registers as usize)?;
        for at in 0..=routine.parameters as usize {
            frame.plus(at).set(self.outgoing.get(at).copied().unwrap_or(Word::NULL));
        }
        self.enter_frame(routine, frame);
        Ok(None)
    }

    /// Goes on in a frame that has been laid out for this function.
    #[inline(always)]
    pub(crate) fn enter_frame(&mut self, routine: &Routine, frame: Slot) {
        self.hot.fuel -= i64::from(routine.cost);
        (self.ip, self.frame) = (routine.entry.get(), frame);
    }

    /// Enters a pit function from the first frame, if there is room and nothing more to do for it than that.
    #[inline(always)]
    pub(crate) fn enter_first(&mut self, callee: Word, arguments: &[Word]) -> Option<()> {
        let routine = callee.as_closure()?.routine();
        let frame = self.frame.frame_of_call();
        if !self.has_room_for(frame, routine) {
            return None;
        }
        frame.link(self.ip, callee);
        frame.set(Word::NULL);
        for at in 0..routine.parameters as usize {
            frame.register(1 + at).set(arguments.get(at).copied().unwrap_or(Word::NULL));
        }
        self.enter_frame(routine, frame);
        Some(())
    }

    /// Calls a built-in with `leading`, less its holes, before the arguments in `outgoing`.
    pub(super) fn call_builtin(&mut self, builtin: &'static Builtin, leading: [Word; 2]) -> Progress {
        let arguments = self.lay_out(leading, 1)?;
        self.hot.fuel -= builtin.cost;
        let result = (builtin.entry)(self.cx(), arguments).into_result()?;
        let Some(routine) = builtin.routine else { return Ok(Some(result)) };
        self.outgoing.clear();
        self.outgoing.extend((builtin.declaration.form == Form::Function).then_some(Word::NULL));
        self.outgoing.extend_from_slice(Value::words(arguments.all()));
        self.enter_closure(routine.closure())
    }

    /// Puts arguments where the callee's frame would be: `leading`, less its holes, and `outgoing` from `first` on.
    #[inline]
    fn lay_out<'v>(&mut self, leading: [Word; 2], first: usize) -> Result<Arguments<'v>> {
        // A few fit in the slack, as they do on the fast paths, so that a full stack shows at the same call either way.
        self.ensure_stack((usize::from(self.ip.c) + 3 + self.outgoing.len()).saturating_sub(super::stack::SLACK))?;
        let (start, mut count) = (self.frame.frame_above(self.ip), 0);
        for word in leading.iter().filter(|word| **word != Word::HOLE).chain(self.outgoing.iter().skip(first)) {
            count += 1;
            start.plus(count).set(*word);
        }
        start.set(Word(count as u64));
        Ok(Arguments::at(start))
    }

    fn fail(&mut self, value: Word, halt: Option<Halt>) -> Progress {
        (self.result, self.halted) = (value, halt);
        self.unwound.clear();
        self.cue(Cue::Failure);
        self.unwind()
    }

    /// Pops frames until a handler or a continuation takes over, or there are none left.
    fn unwind(&mut self) -> Progress {
        while let Some(routine) = self.ip.routine(self.frame) {
            if let Some(code) = routine.code.get().filter(|_| self.halted.is_none()) {
                let pc = code.pc(self.ip);
                if let Some(handler) = code.handlers.iter().find(|handler| (handler.start..handler.end).contains(&pc)) {
                    self.frame.plus(handler.register as usize).set(std::mem::replace(&mut self.result, Word::NULL));
                    self.ip = code.ip(handler.target);
                    self.hot.fuel -= HANDLER_STEPS;
                    return Ok(None);
                }
            }
            self.unwound.push((routine, self.ip));
            (self.ip, self.frame) = Ip::caller(self.frame);
        }
        if self.frame == self.first_frame() {
            self.state = Run::Failed;
            return Ok(None);
        }
        let (then, saved) = Self::continuation(self.frame);
        (self.ip, self.frame) = Ip::caller(self.frame);
        let failure = self.cx().failure();
        (then.unwound)(self.cx(), saved, failure).map(|value| Some(value.word()))
    }

    /// Makes the code of the function that has just been entered for the first time.
    #[inline(never)]
    pub(super) fn translate(&mut self) {
        let routine = self.frame.routine();
        match routine.code(&self.world) {
            Ok(_) => self.ip = routine.entry.get(),
            Err(fault) => self.stop(Halt::Other(format!("{}: {fault}", routine.unit.source.path).into())),
        }
    }
}

impl Routine {
    pub fn code(
        &'static self,
        world: &crate::World,
    ) -> std::result::Result<&'static Code, sandpit_format::pool::Fault> {
        if self.code.get().is_none() && self.code.set(Code::translate(world, self)?).is_ok() {
            world.watch.hooks().inspect(|hooks| (hooks.arm)(world, self, None));
            self.entry.set(self.code.wait().entry());
            world.natives.get().inspect(|natives| natives.load_stored_function(world, self));
        }
        Ok(self.code.wait())
    }
}

impl<'v> Cx<'v> {
    /// Calls a built-in that is written in Rust, from Rust, with at most three arguments.
    #[inline]
    pub(crate) fn call_binding(&mut self, builtin: &Builtin, arguments: &[Word]) -> Result<Value<'v>> {
        let (mut words, mut count) = ([Word(0); 4], 0);
        for word in arguments.iter().filter(|word| **word != Word::HOLE) {
            count += 1;
            words[count] = *word;
        }
        words[0] = Word(count as u64);
        self.vm().hot.fuel -= builtin.cost;
        (builtin.entry)(self, Arguments::at(Slot::of(&words))).into_result().map(Value::of)
    }

    #[inline(never)]
    pub(crate) fn read_property(
        &mut self,
        property: &Builtin,
        receiver: Value<'v>,
        name: Value<'v>,
    ) -> Result<Value<'v>> {
        if property.routine.is_some() {
            return Err(self.only_direct(property));
        }
        self.call_binding(property, &property.leading(receiver.word(), name.word()))
    }

    #[cold]
    fn only_direct(&mut self, property: &Builtin) -> Raised {
        self.raise(ErrorKind::Type, format!("`{}` can only be read by its full name", property.declaration.name))
    }
}
