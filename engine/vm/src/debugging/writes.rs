//! Finds the line that writes a variable, a field or an element.
//!
//! An object has another address each time that a stretch is played, so the one that is asked about is known only at
//! the stretch's end. Hence the ledger notes the writes of every object that it could be. If there was none, the
//! census that was taken at the start gives a route to the object, by which it is found at the end of the stretch before.

use super::calls::{Pocket, Storage};
use super::{Call, When};
use crate::heap::Slot;
use crate::interpreter::{Ip, RESUMED};
use crate::membrane::original;
use crate::reachable::Link;
use crate::word::Word;
use crate::world::Routine;
use crate::{Coroutine, Cx, Map, Text, UnitId, Unpacked, Value, Vm};
use sandpit_format::layout::{self, Kind};
use sandpit_format::opcode::{Op, Operand};
use sandpit_format::pool::notes::{Home, Variable};
use std::sync::Arc;

/// The part of its holder that is asked about.
#[derive(Clone, Debug, PartialEq)]
pub enum Sought {
    /// It has no holder.
    Global(u64),
    /// Its holder is the coroutine that its frame is in, if any, and its depth is counted from there.
    Register {
        function: u32,
        register: u16,
        depth: usize,
    },
    Cell,
    Member(Member),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    Named(Arc<str>),
    Numbered(f64),
}

#[derive(Clone)]
pub(super) enum Ledger {
    /// Its pocket has a map from each holder to its last write, counted from this moment, or else to its place in the
    /// census, counted down from -1.
    Noting(u64),
    /// Its pocket has the one holder, whose next write halts. The debugger has this name for what is guarded.
    Guarding(Arc<str>),
}

/// How each object was reached when a stretch began.
pub struct Census(Vec<Link>);

/// The way to an object from a variable or a root, the last link first. It is empty for what has no holder.
pub struct Route(Vec<Link>);

pub enum Origin {
    Written(When),
    /// It was already so when the stretch began.
    Earlier(Route),
    /// No line has made its holder, as with a message.
    Unknown,
}

/// More than any moment has, and few enough that a moment and a line fit in a double.
const LINES: u64 = 1 << 32;

impl Member {
    pub fn of(key: Value) -> Option<Member> {
        key.as_text().map(|text| Member::Named(text.as_str().into())).or(key.as_number().map(Member::Numbered))
    }

    fn is(&self, key: Value) -> bool {
        match self {
            Member::Named(name) => key.as_text().is_some_and(|text| text.as_str() == &**name),
            Member::Numbered(number) => key.as_number() == Some(*number),
        }
    }

    fn read<'v>(&self, cx: &mut Cx<'v>, holder: Value<'v>) -> Option<Value<'v>> {
        match (self, holder.unpack()) {
            (Member::Named(name), Unpacked::Record(record)) => record.get_own(&**name),
            (Member::Named(name), Unpacked::Map(map)) => Text::new(cx, name).ok().and_then(|it| map.get(cx, it.into())),
            (Member::Numbered(index), Unpacked::Array(array)) => array.get(*index as usize),
            (Member::Numbered(key), Unpacked::Map(map)) => map.get(cx, (*key).into()),
            _ => None,
        }
    }
}

impl Sought {
    pub(super) fn may_be_written_at(&self, routine: &Routine, instruction: u32, ip: Ip) -> bool {
        match (self, ip.op) {
            (Sought::Global(global), op) => op == Op::SetGlobal && ip.x() == *global,
            (Sought::Register { function, register, .. }, _) => {
                routine.id() == *function && (instruction == 0 || writes_register(ip, *register))
            }
            (Sought::Cell, op) => matches!(op, Op::NewCell | Op::NewEmptyCell | Op::SetCell | Op::SetCapturedCell),
            (Sought::Member(member), Op::SetField) => member.is(ip.site().key.into()),
            (Sought::Member(_), Op::CallBuiltin) => ip.site().builtin.is_some_and(|it| it.intrinsic.is_none()),
            (Sought::Member(_), op) => {
                matches!(op, Op::NewRecord | Op::NewChild | Op::NewArray | Op::CallMethod)
                    || matches!(op, Op::SetIndex | Op::Delete | Op::Push | Op::Pop)
            }
        }
    }

    fn may_be_held_by(&self, word: Word) -> bool {
        let Some(kind) = word.as_object().map(|object| object.kind()) else { return false };
        match self {
            Sought::Global(_) => false,
            Sought::Register { .. } => Coroutine::of(Value::of(word)).is_some(),
            Sought::Cell => kind == Kind::Cell,
            Sought::Member(Member::Named(_)) => matches!(kind, Kind::Record | Kind::Map),
            Sought::Member(Member::Numbered(_)) => matches!(kind, Kind::Array | Kind::Map),
        }
    }
}

fn writes_register(ip: Ip, register: u16) -> bool {
    let [a, _, c, ..] = ip.op.operands();
    a == Operand::Out && ip.a == register || c == Operand::Out && ip.c == register
}

impl Vm {
    /// The coroutine that a frame is in, or null, and how far the frame is above its start.
    fn place_in_coroutine(&self, frame: Slot) -> (Word, usize) {
        let below = self.frames().filter(|&(ip, other)| other < frame && ip.routine(other).is_none());
        let mut continuations = below.filter(|&(_, other)| other != self.first_frame());
        match continuations.find(|&(_, other)| std::ptr::eq(Self::continuation(other).0, &RESUMED)) {
            Some((_, base)) => (Self::continuation(base).1[0].word(), frame.words_from(base)),
            None => (Word::NULL, frame.words_from(self.stack.start)),
        }
    }

    /// Notes the writes of what is sought from now on, which is the start of this moment.
    pub fn open_ledger(&mut self, sought: &Sought, moment: u64) -> Census {
        let reachable = self.reachable();
        self.unmetered(|vm| {
            let cx = vm.cx();
            let holders = Map::new(cx);
            for (at, &(word, _)) in reachable.iter().enumerate().filter(|(_, it)| sought.may_be_held_by(it.0)) {
                _ = holders.set(cx, Value::of(word), (-1.0 - at as f64).into());
            }
            vm.set_pocket(Pocket::Ledger, holders.value().word());
        });
        self.tracer().ledger = Some(Ledger::Noting(moment));
        Census(reachable.into_iter().map(|(_, link)| link).collect())
    }

    pub fn is_guarding(&mut self, name: &str) -> bool {
        matches!(&self.tracer().ledger, Some(Ledger::Guarding(guarded)) if **guarded == *name)
    }

    pub fn close_ledger(&mut self) {
        self.set_pocket(Pocket::Ledger, Word::NULL);
        self.tracer().ledger = None;
    }

    /// Runs an instruction that may write what is sought.
    pub(super) fn step_noting_writes(&mut self) {
        let sought = self.world.watch.traps.read().sought.clone();
        let Some(sought) = sought.filter(|_| self.tracer().ledger.is_some()) else { return self.step() };
        let (ip, frame, depth) = (self.ip, self.frame, self.depth());
        let operand = |register: u16| match register {
            u16::MAX => Word(ip.x()),
            _ => frame.register(register).get(),
        };
        let subject = || original(Value::of(operand(ip.b))).word();
        // Whether a built-in has written the member shows only in its value.
        let mut compared: Vec<Word> = Vec::new();
        match (&sought, ip.op) {
            (Sought::Global(_), _) => self.note_write(Word::NULL, depth),
            (&Sought::Register { register, depth: wanted, .. }, _) => {
                let (coroutine, above) = self.place_in_coroutine(frame);
                // What the function's first instruction does not write is an argument, and so the caller's doing.
                let writer = if writes_register(ip, register) { depth } else { depth - 1 };
                if above == wanted {
                    self.note_write(coroutine, writer);
                }
            }
            (Sought::Cell, Op::SetCell) => self.note_write(operand(ip.b), depth),
            (Sought::Cell, Op::SetCapturedCell) => self.note_write(frame.callee().object().get(ip.x() as usize), depth),
            (Sought::Member(_), Op::SetField) => self.note_write(subject(), depth),
            (Sought::Member(member), Op::SetIndex | Op::Delete) if member.is(Value::of(operand(ip.c))) => {
                self.note_write(subject(), depth)
            }
            (Sought::Member(_), Op::Push | Op::Pop | Op::Delete | Op::CallMethod) => compared.push(subject()),
            (Sought::Member(_), Op::CallBuiltin) => {
                compared.extend(ip.site().registers.iter().map(|&it| original(Value::of(operand(it))).word()))
            }
            _ => {}
        }
        compared.retain(|word| sought.may_be_held_by(*word));
        let before = self.members(&sought, &compared);
        self.step();
        let after = self.members(&sought, &compared);
        for (&holder, _) in compared.iter().zip(before.iter().zip(after)).filter(|(_, (old, new))| **old != *new) {
            self.note_write(holder, depth);
        }
        let has_result = ip.op.operands()[0] == Operand::Out && self.ip == ip.next() && self.depth() == depth;
        if let Some(made) = has_result.then(|| self.frame.register(ip.a).get())
            && sought.may_be_held_by(made)
            && Value::of(self.pocket(Pocket::Ledger))
                .as_map()
                .is_some_and(|it| it.get(self.cx(), Value::of(made)).is_none())
        {
            self.note_write(made, depth);
        }
    }

    fn members(&mut self, sought: &Sought, holders: &[Word]) -> Vec<Option<Word>> {
        let Sought::Member(member) = sought else { return Vec::new() };
        let read = |vm: &mut Vm, holder| member.read(vm.cx(), Value::of(holder)).map(Value::word);
        holders.iter().map(|&holder| self.unmetered(|vm| read(vm, holder))).collect()
    }

    /// It is the doing of the line that the call at this depth has come to.
    fn note_write(&mut self, holder: Word, depth: usize) {
        let (pocket, tracer) = (self.pocket(Pocket::Ledger), self.tracer());
        match (tracer.ledger.clone(), tracer.line_of_call(depth), Value::of(pocket).as_map()) {
            (Some(Ledger::Guarding(_)), ..) => tracer.has_written |= pocket == holder,
            (Some(Ledger::Noting(first)), Some(when), Some(holders)) => {
                let number = ((when.moment - first) * LINES + when.line) as f64;
                self.unmetered(|vm| _ = holders.set(vm.cx(), Value::of(holder), number.into()));
            }
            _ => {}
        }
    }
}

/// What holds something that is sought. It may be a variable's cell, so it must never reach a program.
#[derive(Clone, Copy)]
pub struct Holder<'v>(Value<'v>);

impl<'v> Holder<'v> {
    /// `None` if it has no members.
    pub fn of_members(value: Value<'v>) -> Option<Self> {
        let has_members =
            matches!(original(value).unpack(), Unpacked::Record(_) | Unpacked::Array(_) | Unpacked::Map(_));
        has_members.then(|| Holder(original(value)))
    }
}

impl<'v> Cx<'v> {
    /// What to seek for a variable. `None` for one that nothing here can write.
    pub fn seek_variable(
        &mut self,
        unit: UnitId,
        call: Option<&Call>,
        variable: &Variable,
    ) -> Option<(Sought, Holder<'v>)> {
        let (sought, holder) = match (self.storage(unit, call, variable.home)?, variable.home) {
            (Storage::Slot(_), Home::Register(register)) => {
                let (routine, frame) = self.frame_of(call?)?;
                let (coroutine, depth) = self.place_in_coroutine(frame);
                (Sought::Register { function: routine.id(), register, depth }, coroutine)
            }
            (Storage::Slot(slot), _) => (Sought::Global(slot.words_from(self.globals.start) as u64), Word::NULL),
            (Storage::Cell(cell), _) => (Sought::Cell, cell.word_with(layout::OTHER)),
            (Storage::Field(record), _) => (Sought::Member(Member::Named(variable.name.as_str().into())), record),
            (Storage::Fixed(_), _) => return None,
        };
        Some((sought, Holder(Value::of(holder))))
    }

    /// Halts at the line after each write of what is sought in this holder.
    pub fn guard(&mut self, name: &str, Holder(holder): Holder<'v>) {
        self.vm().set_pocket(Pocket::Ledger, holder.word());
        self.vm().tracer().ledger = Some(Ledger::Guarding(name.into()));
    }

    /// What the open ledger says of a holder.
    pub fn origin_of(&mut self, Holder(holder): Holder<'v>, Census(links): &Census) -> Origin {
        let entry = Value::of(self.pocket(Pocket::Ledger)).as_map().and_then(|holders| holders.get(self, holder));
        match (entry.and_then(Value::as_whole), self.vm().tracer().ledger.clone()) {
            (Some(number @ 0..), Some(Ledger::Noting(first))) => {
                Origin::Written(When { moment: first + number as u64 / LINES, line: number as u64 % LINES })
            }
            (Some(place), _) => {
                let back =
                    |link: &Link| if let Link::Word { holder, .. } = *link { links.get(holder as usize) } else { None };
                let last = links.get((-1 - place) as usize);
                Origin::Earlier(Route(std::iter::successors(last, |link| back(link)).copied().collect()))
            }
            (None, _) if holder.is_null() => Origin::Earlier(Route(Vec::new())),
            (None, _) => Origin::Unknown,
        }
    }

    pub fn follow(&self, Route(links): &Route) -> Option<Holder<'v>> {
        let step = |word: Word, link: &Link| match *link {
            Link::Global(at) => self.globals.start.words(self.globals.words).get(at as usize).copied(),
            Link::Root(at) => self.heap.roots().get(at as usize).copied(),
            Link::Word { at, .. } => {
                word.as_object().filter(|it| it.layout().0.contains(&(at as usize))).map(|it| it.get(at as usize))
            }
        };
        links.iter().rev().try_fold(Word::NULL, step).map(|word| Holder(Value::of(word)))
    }
}
