//! Looks at the calls of an actor that has halted, and runs a function beside them.

use super::Spot;
use crate::heap::{Object, Slot};
use crate::word::Word;
use crate::world::{DEBUGGERS_GLOBAL, Routine};
use crate::{Array, Cx, Frame, Run, UnitId, Value, Vm};
use sandpit_format::layout::{CAPTURES, Kind};
use sandpit_format::pool::notes::{Home, Variable};
use sandpit_report::Diagnostic;

/// One call in progress that is not the engine's.
#[derive(Clone, Debug)]
pub struct Call {
    pub spot: Spot,
    /// How far up the stack its frame is. A callee's is further.
    pub depth: usize,
    pub frame: Frame,
}

/// A value that the collector keeps for the debugger, until [`Vm::forget_kept`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kept(usize);

/// What lies in the debugger's own variable. A root would change the numbers that the program's roots get.
#[derive(Clone, Copy)]
pub(super) enum Pocket {
    Kept,
    PausedStack,
    Ledger,
}

const POCKETS: usize = 3;

/// Where a variable's value lies.
pub(super) enum Storage {
    Slot(Slot),
    Cell(Object),
    Field(Word),
    Fixed(Word),
}

impl Vm {
    /// Innermost first.
    pub fn paused_calls(&self) -> Vec<Call> {
        let call = |(ip, frame): (crate::interpreter::Ip, Slot)| {
            let routine = ip.routine(frame)?;
            let instruction = routine.code.get().map_or(0, |code| code.pc(ip));
            Some(Call {
                spot: Spot { unit: routine.unit.id, function: routine.index, instruction },
                depth: frame.words_from(self.stack.start),
                frame: crate::trace::frames(routine, ip).next()?,
            })
        };
        self.frames().filter_map(call).collect()
    }

    pub(super) fn frame_of(&self, call: &Call) -> Option<(&'static Routine, Slot)> {
        let (ip, frame) = self.frames().find(|(_, frame)| frame.words_from(self.stack.start) == call.depth)?;
        Some((ip.routine(frame)?, frame))
    }

    /// Does some work that the program is not charged for.
    pub fn unmetered<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let (meter, fuel) = (self.meter.clone(), self.hot.fuel);
        self.set_steps_left(u64::MAX);
        let outcome = work(self);
        (self.meter, self.hot.fuel) = (meter, fuel);
        if self.heap.wants_collection {
            self.request_attention();
        }
        outcome
    }

    /// Runs a call to its end as `realm`, and leaves the one that is paused as it was. `gather` gives the function,
    /// its `this` and its arguments.
    pub fn run_aside(
        &mut self,
        realm: u32,
        most_steps: u64,
        gather: impl for<'v> FnOnce(&mut Cx<'v>) -> (Value<'v>, Value<'v>, Vec<Value<'v>>),
    ) -> Result<Kept, Diagnostic> {
        let no_room = || Diagnostic::error("the program has no memory to spare");
        // Nothing is collected until the call has begun.
        let (function, this, arguments) = gather(self.cx());
        let (function, this, arguments) = (function.word(), this.word(), Value::words(&arguments).to_vec());
        let paused = (self.state == Run::Paused).then(|| (self.ip, self.depth(), self.trim_stack()));
        if let Some((_, _, words)) = paused {
            // In the heap, the collector keeps what the frames hold up to date.
            let frames = self.stack.start.words(words).to_vec();
            let copied = self.unmetered(|vm| vm.cx().buffer(words, &frames)).map_err(|_| no_room())?;
            self.remember_all(copied.object());
            self.set_pocket(Pocket::PausedStack, copied);
        }
        let last_failure = (self.halted.take(), std::mem::take(&mut self.unwound));
        let was_resting = self.world.is_watched() && std::mem::replace(&mut self.tracer().is_resting, true);
        let run = |vm: &mut Vm| {
            vm.set_steps_left(most_steps);
            vm.start(|cx| Err(cx.tail_call(Value::of(function), Value::of(this), Value::slice(&arguments))));
            while vm.run(most_steps) == Run::Paused {}
            vm.set_steps_left(most_steps);
            let (has_failed, cx) = (vm.state == Run::Failed, vm.cx());
            if has_failed { Err(cx.diagnose()) } else { cx.keep(cx.result()).ok_or_else(no_room) }
        };
        let outcome = self.unmetered(|vm| vm.as_realm(realm, run));
        if self.world.is_watched() {
            self.tracer().is_resting = was_resting;
        }
        (self.halted, self.unwound) = last_failure;
        self.abandon();
        if let Some((ip, depth, words)) = paused {
            let frames = self.pocket(Pocket::PausedStack).object().words(1..1 + words).to_vec();
            self.put_back_call(&frames, ip, depth);
            self.set_pocket(Pocket::PausedStack, Word::NULL);
        }
        outcome
    }

    pub fn forget_kept(&mut self) {
        self.set_pocket(Pocket::Kept, Word::NULL);
    }

    fn pockets(&self) -> Option<Object> {
        let globals = self.globals.start.words(self.globals.words);
        globals.get(DEBUGGERS_GLOBAL)?.other(Kind::Buffer)
    }

    pub(super) fn pocket(&self, pocket: Pocket) -> Word {
        self.pockets().map_or(Word::NULL, |pockets| pockets.get(1 + pocket as usize))
    }

    pub(super) fn set_pocket(&mut self, pocket: Pocket, word: Word) {
        if self.pockets().is_none() && word != Word::NULL {
            self.ensure_globals(DEBUGGERS_GLOBAL + 1);
            let pockets = self.allocate(sandpit_format::layout::header(Kind::Buffer, POCKETS as u32, 0), 1 + POCKETS);
            pockets.fill(1..1 + POCKETS, Word::NULL);
            self.globals.slot(DEBUGGERS_GLOBAL).set(pockets.word_with(Kind::Buffer.tag()));
        }
        if let Some(pockets) = self.pockets() {
            self.store(pockets, 1 + pocket as usize, word);
        }
    }
}

impl<'v> Cx<'v> {
    pub fn keep(&mut self, value: Value<'v>) -> Option<Kept> {
        let all = Value::of(self.pocket(Pocket::Kept)).as_array().unwrap_or_else(|| Array::new(self));
        self.vm().set_pocket(Pocket::Kept, all.value().word());
        all.push(self, value).ok().map(|()| Kept(all.len() - 1))
    }

    pub fn kept(&self, Kept(at): Kept) -> Value<'v> {
        Value::of(self.pocket(Pocket::Kept)).as_array().and_then(|all| all.get(at)).unwrap_or(Value::NULL)
    }

    /// The notes are not verified as code is, so whatever they say is checked here.
    pub(super) fn storage(&mut self, unit: UnitId, call: Option<&Call>, home: Home) -> Option<Storage> {
        let frame = call.and_then(|call| self.frame_of(call));
        let register = |register: u16| {
            let (routine, frame) = frame?;
            (u32::from(register) < routine.registers).then(|| frame.register(register))
        };
        let capture = |index: u32| {
            let (routine, frame) = frame?;
            (index < routine.outline.captures).then(|| frame.callee().object().get(CAPTURES + index as usize))
        };
        let global = |index: u32| {
            let unit = self.world.unit(unit)?;
            let at = (unit.first_global + 1).checked_add(index).filter(|at| *at < unit.end_global)? as usize;
            (at < self.globals.words).then(|| self.globals.slot(at))
        };
        Some(match home {
            Home::Register(number) => Storage::Slot(register(number)?),
            Home::Cell(number) => Storage::Cell(register(number)?.get().other(Kind::Cell)?),
            Home::Capture(index) => Storage::Fixed(capture(index)?),
            Home::CapturedCell(index) => Storage::Cell(capture(index)?.other(Kind::Cell)?),
            Home::Running => Storage::Fixed(frame?.1.callee()),
            Home::Global(index) => Storage::Slot(global(index)?),
            Home::Viewed(index) => Storage::Field(global(index)?.get()),
            Home::Function(index) => Storage::Fixed(self.function_of(unit, index)?.word()),
        })
    }

    /// One of a unit's top-level variables, or one of a call's. `None` if it is not set.
    pub fn read_variable(&mut self, unit: UnitId, call: Option<&Call>, variable: &Variable) -> Option<Value<'v>> {
        let word = match self.storage(unit, call, variable.home)? {
            Storage::Slot(slot) => slot.get(),
            Storage::Cell(cell) => cell.get(1),
            Storage::Field(record) => Value::of(record).as_record()?.get_own(&*variable.name)?.word(),
            Storage::Fixed(word) => word,
        };
        let is_internal =
            word.as_object().is_some_and(|it| matches!(it.kind(), Kind::Cell | Kind::Buffer | Kind::Bytes));
        (word != Word::HOLE && !is_internal).then(|| Value::of(word))
    }

    pub fn write_variable(&mut self, unit: UnitId, call: Option<&Call>, variable: &Variable, value: Value<'v>) {
        match self.storage(unit, call, variable.home) {
            Some(Storage::Slot(slot)) => slot.set(value.word()),
            Some(Storage::Cell(cell)) => self.vm().store(cell, 1, value.word()),
            Some(Storage::Field(record)) => {
                Value::of(record).as_record().into_iter().for_each(|it| _ = it.set(self, &*variable.name, value));
            }
            Some(Storage::Fixed(_)) | None => {}
        }
    }
}
