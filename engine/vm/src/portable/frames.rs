//! The frames of a suspended coroutine or a paused turn.

use super::liveness::{Use, live_registers};
use super::reader::Reader;
use super::writer::Writer;
use super::{Damaged, Piece, Ref, Unportable, require};
use crate::heap::Slot;
use crate::interpreter::{CONTINUATION_WORDS, Ending, Ip, RESUMED};
use crate::membrane::{WITHIN_REALM, original};
use crate::value::Cursor;
use crate::word::Word;
use crate::world::{IMPORTED, Routine};
use crate::{Continuation, Coroutine, MAX_STACK_WORDS, Unpacked, Value};
use sandpit_format::layout::{self, FRAME_LINK, Kind};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Frame {
    /// Only the registers that can still be read are listed.
    Call {
        function: Ref,
        pc: u32,
        registers: Vec<(u16, Ref)>,
    },
    /// This unit's top level is running, as a module.
    Import {
        unit: u32,
    },
    Resume {
        coroutine: Ref,
    },
    /// A call has gone through a caretaker's or a read-only view.
    Through {
        view: Ref,
    },
}

/// Frames as they lie on a stack, from the link of the first on.
pub(super) struct Laid<'v> {
    pub words: Vec<Word>,
    /// Where the innermost is, and the word at which it starts.
    pub ip: Ip,
    pub innermost: usize,
    pub running: Vec<Coroutine<'v>>,
    pub has_continuations: bool,
}

/// How many of its subject's values a loop has had. Removed keys are not written, so this is its place in the copy.
fn values_passed(subject: Value, mut cursor: Cursor) -> u32 {
    let (length, left) = match original(subject).unpack() {
        Unpacked::Record(record) => (record.len(), std::iter::from_fn(|| record.next(&mut cursor)).count()),
        Unpacked::Map(map) => (map.len(), std::iter::from_fn(|| map.next(&mut cursor)).count()),
        _ => return cursor.entry,
    };
    length.saturating_sub(left) as u32
}

impl<'v> Writer<'_, 'v> {
    /// Writes frames that are given innermost first. All but that one are waiting for a call, as it is if it `waits`.
    pub(super) fn frames(&mut self, frames: &[(Ip, Slot)], waits: bool) -> Result<(), Unportable> {
        let mut described = Vec::new();
        for (depth, &(ip, frame)) in frames.iter().enumerate().rev() {
            let is_waiting = waits || depth > 0;
            described.push(match ip.routine(frame) {
                Some(routine) => self.call(routine, ip, frame, is_waiting)?,
                None if is_waiting => self.continuation(frame)?,
                None => return Err(Unportable::NotNow),
            });
        }
        described.into_iter().for_each(|frame| self.put(&Piece::Frame(frame)));
        Ok(())
    }

    fn call(&mut self, routine: &'static Routine, ip: Ip, frame: Slot, is_waiting: bool) -> Result<Frame, Unportable> {
        if self.passport.is_gone(routine.unit.origin) {
            return Err(Unportable::NotNow);
        } else if !self.is_up_to_date(routine) {
            return Err(Unportable::Holds("a coroutine that began before its file was reloaded"));
        }
        let pc = routine.code(self.vm.world()).map_err(|_| Unportable::Holds("bad bytecode"))?.pc(ip);
        let live = self.liveness.entry((routine.id(), pc, is_waiting));
        let live = live.or_insert_with(|| live_registers(routine, pc, is_waiting)).clone();
        let mut registers = Vec::new();
        for (register, how) in live {
            let at = frame.register(register as usize);
            registers.push((register as u16, self.name(at.get())?));
            if how == Use::Subject {
                let [entry, serial] = [1, 2].map(|next| frame.register(register as usize + next).get().0 as u32);
                let passed = Ref::Whole(values_passed(Value::of(at.get()), Cursor { entry, serial }) as i32);
                registers.extend([1, 2].map(|next| (register as u16 + next, passed)));
            }
        }
        Ok(Frame::Call { function: self.name(frame.callee())?, pc, registers })
    }

    fn continuation(&mut self, frame: Slot) -> Result<Frame, Unportable> {
        let (then, _) = crate::Vm::continuation(frame);
        let saved = frame.saved(0).get();
        if std::ptr::eq(then, &RESUMED) {
            Ok(Frame::Resume { coroutine: self.name(saved)? })
        } else if std::ptr::eq(then, &WITHIN_REALM) {
            Ok(Frame::Through { view: self.name(saved)? })
        } else if std::ptr::eq(then, &IMPORTED) {
            let result = Value::of(saved).as_whole();
            let has_result = |unit: &&crate::world::Unit| !unit.library && Some(unit.first_global.into()) == result;
            let unit = self.passport.units.iter().filter_map(|&id| self.vm.world().unit(id)).find(has_result);
            Ok(Frame::Import { unit: self.passport.number_of(unit.ok_or(Unportable::NotNow)?.id)? })
        } else {
            Err(Unportable::NotNow)
        }
    }
}

impl<'v> Reader<'_, '_, 'v> {
    /// Lays out the frames that have been read, above a continuation. The innermost must be at a call if it `waits`.
    pub(super) fn lay_frames(&mut self, waits: bool) -> Result<Laid<'v>, Damaged> {
        let ip = Ip::continuation(Ending::Any);
        let mut laid = Laid { words: Vec::new(), ip, innermost: 0, running: Vec::new(), has_continuations: false };
        let frames = std::mem::take(&mut self.frames);
        require(waits || matches!(frames.last(), Some(Frame::Call { .. })), "a turn is paused in no function")?;
        for frame in frames {
            require(laid.ip.makes_calls(), "a frame waits for a call that it has not made")?;
            laid.innermost = laid.words.len() + FRAME_LINK;
            let (then, saved): (&'static Continuation, Value) = match frame {
                Frame::Call { function, pc, registers } => {
                    self.lay_call(&mut laid, function, pc, registers)?;
                    continue;
                }
                Frame::Import { unit } => (&IMPORTED, self.unit_with_variables(unit)?.first_global.into()),
                Frame::Resume { coroutine } => {
                    let coroutine = Coroutine::of(self.value(coroutine)?).ok_or(Damaged("no coroutine is resumed"))?;
                    laid.running.push(coroutine);
                    (&RESUMED, coroutine.into())
                }
                Frame::Through { view } => {
                    let view = self.value(view)?.as_view().filter(|view| view.is_within_realm());
                    (&WITHIN_REALM, view.ok_or(Damaged("a call has gone through no view"))?.into())
                }
            };
            laid.words.extend([laid.ip.word(), Word::NULL, Word::raw(then), saved.word()]);
            laid.words.resize(laid.innermost + CONTINUATION_WORDS, Word::NULL);
            (laid.ip, laid.has_continuations) = (ip, true);
        }
        require(!waits || laid.ip.makes_calls(), "a coroutine is suspended where it cannot have yielded")?;
        require(laid.words.len() <= MAX_STACK_WORDS, "a stack is too deep")?;
        Ok(laid)
    }

    fn lay_call(&mut self, laid: &mut Laid, function: Ref, pc: u32, registers: Vec<(u16, Ref)>) -> Result<(), Damaged> {
        let function = self.value(function)?.word();
        let closure = function.tagged(layout::FUNCTION).filter(|object| object.kind() == Kind::Closure);
        let routine = Routine::of(closure.ok_or(Damaged("a frame runs no function"))?);
        let code = routine.code(self.cx.world()).map_err(|_| Damaged("a frame runs bad bytecode"))?;
        require((pc as usize) < code.instructions().len(), "a frame is outside its function")?;
        require(laid.words.len() <= MAX_STACK_WORDS, "a stack is too deep")?;
        laid.words.extend([laid.ip.word(), function]);
        laid.words.resize(laid.innermost + routine.registers as usize, Word::NULL);
        for (register, value) in registers {
            let word = self.value_or_cell(value)?;
            let place = laid.words.get_mut(laid.innermost + usize::from(register));
            *place.ok_or(Damaged("a frame has a register that its function has not"))? = word;
        }
        laid.ip = code.ip(pc);
        Ok(())
    }
}
