//! Leaving native code: an exit's values become the interpreter's frames.

use super::link::Loaded;
use crate::heap::{Object, Slot};
use crate::interpreter::{Ip, Suspended};
use crate::word::Word;
use crate::{Value, Vm};
use sandpit_format::native::{Ending, Exit, Source, Start};

/// Where the innermost native frame has left off.
pub(crate) struct Left {
    pub(super) ip: Ip,
    pub(super) frame: Slot,
    /// How the instruction there ends, if native code has done its work already. A hole is for what was raised.
    pub(super) result: Option<Word>,
    /// The exit, if a guard failed.
    pub(super) failure: Option<(&'static Loaded, usize)>,
}

impl Left {
    pub(super) fn at(ip: Ip, frame: Slot, result: Option<Word>) -> Left {
        Left { ip, frame, result, failure: None }
    }
}

impl Vm {
    /// Writes one native frame as the interpreter's frames. `None` is an image that does not fit its own functions.
    pub(super) fn leave(&mut self, frame: Slot, loaded: &'static Loaded, index: usize, values: Slot) -> Option<()> {
        let (exit, frame) = (loaded.artifact.exits.get(index)?, self.moved_frame(frame));
        if matches!(exit.ending, Ending::Guard | Ending::Planned) {
            self.hot.fuel = values.get().0 as i64;
        }
        self.hot.fuel -= exit.owed;
        // Making objects may ask for attention, which empties the tank.
        let fuel = self.hot.fuel;
        if matches!(loaded.artifact.region.start, Start::Resumption(_)) {
            let innermost = exit.frames.last()?;
            let end = innermost.offset + loaded.routine(innermost.function)?.registers;
            Suspended::take_back_from_native(frame, frame.plus(end as usize));
        }
        self.restore_values(frame, loaded, exit, values);

        let mut innermost: Option<(Ip, Slot)> = None;
        for (index, part) in exit.frames.iter().enumerate() {
            let code = loaded.routine(part.function)?.code(self.shared()).ok()?;
            let inner = frame.plus(part.offset as usize);
            if let Some((call, _)) = innermost {
                inner.set_return_cell(self.link_continuations(call, part.through, inner));
            }
            if part.through.wrapper {
                let has_handed_on = exit.frames[index + 1..].iter().any(|inner| inner.through.next);
                self.take_up_wrapper(inner, fuel, !has_handed_on);
            }
            innermost = Some((code.ip(part.instruction), inner));
        }
        let ((ip, frame), result) = (innermost?, values.get());
        match exit.ending {
            Ending::Called if self.left.is_some() => frame.frame_above(ip).set_return_cell(ip),
            Ending::Called | Ending::Helped => self.left = Some(Left::at(ip, frame, Some(result))),
            Ending::Guard => self.left = Some(Left { failure: Some((loaded, index)), ..Left::at(ip, frame, None) }),
            Ending::Planned | Ending::Declined => self.left = Some(Left::at(ip, frame, None)),
        }
        Some(())
    }

    fn restore_values(&mut self, frame: Slot, loaded: &Loaded, exit: &Exit, values: Slot) {
        let objects: Vec<Object> =
            exit.objects.iter().map(|(header, words)| self.allocate(*header, 1 + words.len())).collect();
        let value = |index: u32| values.plus(index as usize).get();
        let word = |source: &Source| match *source {
            Source::Bits(bits) => Word(bits),
            Source::Symbol(index) => Word(loaded.symbols[index as usize]),
            Source::Object(index) => objects[index as usize].word_with(objects[index as usize].kind().tag()),
            Source::Word(index) => value(index),
            Source::Whole(index) => Value::from(value(index).0 as i64).word(),
            Source::Logical(index) => Word::logical(value(index).0 as u8 != 0),
            Source::Address(index, tag) => Word(value(index).0 | u64::from(tag) << 48),
        };
        for (object, (_, words)) in objects.iter().zip(&exit.objects) {
            words.iter().enumerate().for_each(|(at, source)| object.init(1 + at, word(source)));
        }
        for (slot, source) in &exit.slots {
            frame.minus(1).plus(*slot as usize).set(word(source));
        }
    }
}
