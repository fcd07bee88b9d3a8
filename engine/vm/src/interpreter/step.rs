//! The slow path: carries out any instruction on any operands, and notes what it met.

use super::cell::{CONSTANT, Ip};
use super::control::Progress;
use super::select;
use crate::failure::Culprit;
use crate::heap::{Object, Slot};
use crate::membrane::{Variables, quick};
use crate::value::Cursor;
use crate::word::Word;
use crate::world::Routine;
use crate::{Array, Cx, ErrorKind, Record, Result, Value, Vm};
use sandpit_format::boundary::crossed;
use sandpit_format::layout::{self, CAPTURES, Kind};
use sandpit_format::opcode::Op;
use sandpit_format::profile::{Path, Place, seen};
use std::sync::atomic::Ordering::Relaxed;

/// One run of one instruction.
struct Step<'c, 'v> {
    cx: &'c mut Cx<'v>,
    ip: Ip,
    frame: Slot,
    seen: u8,
    /// Whether the site's caches have changed.
    learned: bool,
}

impl Vm {
    #[inline(never)]
    pub(crate) fn step(&mut self) {
        let (ip, frame) = (self.ip, self.frame);
        let function = frame.callee();
        let mut step = Step { cx: self.cx(), ip, frame, seen: seen::RAN, learned: false };
        let progress = step.run();
        if step.learned || step.seen & !ip.seen() != 0 {
            ip.add_seen(step.seen);
            match self.world.watch.hooks() {
                Some(hooks) => (hooks.arm)(&self.world, Routine::of(function.object()), Some(ip)),
                None => ip.set_handler(select::handler(ip)),
            }
        }
        self.settle(progress);
    }
}

fn sort_of(value: Value) -> u8 {
    match value.word() {
        word if word.as_int().is_some() => 0,
        word if word.is_float() => seen::FLOAT,
        word if word.has_tag(layout::TEXT) => seen::TEXT,
        _ => seen::OTHER,
    }
}

/// The two registers after a loop's subject hold its cursor.
#[inline(never)]
pub(crate) fn advance<'v>(cx: &mut Cx<'v>, ip: Ip, frame: Slot) -> Result<bool> {
    let state = frame.plus(ip.b.into());
    let [entry, serial] = [1, 2].map(|at| if ip.op == Op::First { 0 } else { state.plus(at).get().0 as u32 });
    let mut cursor = Cursor { entry, serial };
    let Some((key, value)) = cx.next(Value::of(state.get()), &mut cursor)? else { return Ok(false) };
    state.plus(1).set(Word::int(cursor.entry as i32));
    state.plus(2).set(Word::int(cursor.serial as i32));
    frame.plus(ip.c.into()).set(key.word());
    frame.register(ip.a).set(value.word());
    Ok(true)
}

impl<'v> Step<'_, 'v> {
    fn get(&self, register: u16) -> Value<'v> {
        Value::of(match (register, self.ip.op) {
            (CONSTANT, Op::SetField) => self.ip.site().constant,
            (CONSTANT, _) => Word(self.ip.x()),
            _ => self.frame.plus(register.into()).get(),
        })
    }

    fn listed(&self) -> impl Iterator<Item = Value<'v>> + use<'v> {
        let frame = self.frame;
        self.ip.site().registers.iter().map(move |register| Value::of(frame.plus((*register).into()).get()))
    }

    fn closure(&self) -> Object {
        self.frame.callee().object()
    }

    fn done(&mut self) -> Progress {
        self.cx.vm().ip = self.ip.next();
        Ok(None)
    }

    fn jump_if(&mut self, taken: bool) -> Progress {
        let (target, cost) = if taken { self.ip.target() } else { (self.ip.next(), 0) };
        self.cx.vm().hot.fuel -= cost;
        self.cx.vm().ip = target;
        Ok(None)
    }

    fn run(&mut self) -> Progress {
        let (ip, op, index) = (self.ip, self.ip.op, self.ip.x() as usize);
        let value: Value = match op {
            Op::Move | Op::LoadFunction | Op::LoadBuiltin | Op::LoadModule | Op::LoadEndowment => self.get(ip.b),
            Op::LoadSelf => Value::of(self.frame.callee()),
            Op::Import => self.cx.import(Routine::of(self.closure()).unit, index as u32)?,
            Op::GetGlobal => self.variable(self.cx.globals.slot(index).get())?,
            Op::SetGlobal => {
                self.cx.globals.slot(index).set(self.get(ip.b).word());
                return self.done();
            }
            Op::Closure => self.new_closure(),
            Op::GetCapture => Value::of(self.closure().get(index)),
            Op::NewCell | Op::NewEmptyCell => {
                let cell = self.cx.vm().allocate(layout::header(Kind::Cell, 0, 0), 2);
                cell.init(1, if op == Op::NewCell { self.get(ip.b).word() } else { Word::HOLE });
                Value::of(cell.word_with(layout::OTHER))
            }
            Op::GetCell | Op::GetCapturedCell => {
                let cell = self.cell(op == Op::GetCell)?;
                self.variable(cell.get(1))?
            }
            Op::SetCell | Op::SetCapturedCell => {
                let (cell, value) =
                    (self.cell(op == Op::SetCell)?, self.get(if op == Op::SetCell { ip.c } else { ip.b }));
                self.cx.vm().store(cell, 1, value.word());
                return self.done();
            }

            Op::Negate | Op::BitNot => self.arithmetic(self.get(ip.b), self.get(ip.b))?,
            Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Divide
            | Op::Remainder
            | Op::Power
            | Op::BitAnd
            | Op::BitOr
            | Op::BitXor
            | Op::ShiftLeft
            | Op::ShiftRight
            | Op::ShiftRightUnsigned => self.arithmetic(self.get(ip.b), self.get(ip.c))?,
            Op::Not => (!self.truth()).into(),
            Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => {
                self.compare()?.into()
            }

            Op::Jump => return self.jump_if(true),
            Op::JumpIf => {
                let holds = self.truth();
                return self.jump_if(holds == (ip.a == 1));
            }
            Op::JumpIfEqual | Op::JumpIfLess | Op::JumpIfLessEqual | Op::JumpIfGreater | Op::JumpIfGreaterEqual => {
                let holds = self.compare()?;
                return self.jump_if(holds == (ip.a == 1));
            }
            Op::First | Op::Next => {
                match self.get(ip.b) {
                    subject if subject.as_text().is_some() => self.seen |= seen::TEXT,
                    subject => self.expect(subject.as_array().is_some()),
                }
                self.note_if_unlike_array(self.get(ip.b));
                let more = advance(self.cx, ip, self.frame)?;
                self.note_crossing(self.get(ip.b), layout::ARRAY, more.then(|| self.get(ip.a)));
                return self.jump_if(more == (op == Op::Next));
            }

            Op::NewArray => {
                let array = Array::with_capacity(self.cx, ip.site().registers.len())?;
                self.listed().try_for_each(|value| array.push(self.cx, value))?;
                array.into()
            }
            Op::NewRecord | Op::NewChild => self.new_record()?.into(),
            Op::Template => self.cx.template(self.listed())?.into(),
            Op::GetField => {
                self.seen |= quick::of_the_games(self.get(ip.b).word()).map_or(0, |_| seen::VIEW);
                let value = self.field(self.get(ip.b))?;
                self.note_crossing(self.get(ip.b), layout::RECORD, Some(value));
                value
            }
            Op::SetField => {
                let (subject, key, value) = (self.get(ip.b), ip.site().key, self.get(ip.c));
                self.expect(subject.as_record().is_some());
                let original = crate::membrane::original(subject).as_record();
                self.learn(|vm| original.filter(|_| !subject.is_stone())?.path_to_write(vm, key));
                self.note_crossing(subject, layout::RECORD, Some(value));
                self.cx.set_field(subject, key, value)?;
                return self.done();
            }
            Op::GetIndex => {
                let (subject, key) = self.indexed();
                let value = self.cx.get(subject, key)?;
                self.note_crossing(subject, layout::ARRAY, Some(value));
                value
            }
            Op::SetIndex => {
                let ((subject, key), value) = (self.indexed(), self.get(ip.a));
                self.note_crossing(subject, layout::ARRAY, Some(value));
                self.cx.set(subject, key, value)?;
                return self.done();
            }
            Op::Push => {
                self.expect(self.get(ip.b).as_array().is_some());
                self.cx.push(self.get(ip.b), self.get(ip.c))?;
                return self.done();
            }
            Op::Pop => {
                self.expect(self.get(ip.b).as_array().is_some_and(|array| !array.is_empty()));
                self.cx.pop(self.get(ip.b))?
            }
            Op::Has => self.cx.has(self.get(ip.c), self.get(ip.b))?.into(),
            Op::Delete => {
                self.cx.delete(self.get(ip.b), self.get(ip.c))?;
                return self.done();
            }

            Op::Call => return self.call(self.get(ip.b), Value::NULL),
            Op::CallWith => return self.call(self.get(ip.b), self.get(ip.site().constant.0 as u16)),
            Op::CallFunction => return self.call(Value::of(ip.site().constant), Value::NULL),
            Op::CallMethod => return self.call_method(),
            Op::CallBuiltin => return self.call_builtin(),
            Op::Return => {
                let value = self.get(ip.b);
                let ((link, outer), vm) = (Ip::caller(self.frame), self.cx.vm());
                (vm.ip, vm.frame) = (link, outer);
                if link.is_membranes() {
                    quick::note_return(outer, ip);
                    self.seen |= seen::VIEW;
                }
                value
            }
            Op::Disrupt => return Err(self.cx.disrupt(self.get(ip.b))),
        };
        Ok(Some(value.word()))
    }

    fn expect(&mut self, usual: bool) {
        self.seen |= if usual { 0 } else { seen::OTHER };
    }

    fn note_if_unlike_array(&mut self, subject: Value<'v>) {
        let is_games_array = quick::of_the_games(subject.word()).is_some_and(|target| target.has_tag(layout::ARRAY));
        if self.seen & seen::OTHER != 0 && !is_games_array {
            self.seen |= seen::UNLIKE_ARRAY;
        }
    }

    /// For an instruction that has a shortcut through views of the game's objects with this tag.
    fn note_crossing(&self, subject: Value<'v>, tag: u64, value: Option<Value<'v>>) {
        let target = quick::of_the_games(subject.word());
        let are_variables = tag == layout::RECORD && target.is_some_and(|it| Variables::of(Value::of(it)).is_some());
        if are_variables {
            self.ip.add_crossings(crossed::VARIABLES);
        }
        let is_shortcut = are_variables || target.is_some_and(|target| target.has_tag(tag));
        let sort = |value: Value| crossed::sort_of(quick::of_the_games(value.word()).unwrap_or(value.word()).0);
        self.ip.add_crossings(if is_shortcut { value.map_or(0, sort) } else { crossed::NOTHING });
    }

    fn variable(&mut self, word: Word) -> Result<Value<'v>> {
        if word == Word::HOLE {
            return Err(self.cx.blame(ErrorKind::Type, "is read before it is set", Culprit::Variable));
        }
        Ok(Value::of(word))
    }

    fn cell(&mut self, in_register: bool) -> Result<Object> {
        let word = if in_register { self.get(self.ip.b).word() } else { self.closure().get(self.ip.x() as usize) };
        word.other(Kind::Cell).ok_or_else(|| self.cx.raise(ErrorKind::Type, "bad bytecode: this is no cell"))
    }

    fn truth(&mut self) -> bool {
        let value = self.get(self.ip.b);
        self.expect(value.as_logical().is_some());
        value.is_truthy()
    }

    fn arithmetic(&mut self, left: Value<'v>, right: Value<'v>) -> Result<Value<'v>> {
        self.seen |= (sort_of(left) | sort_of(right)) & !seen::FLOAT | self.floats_among(left, right);
        let result = self.cx.arithmetic(self.ip.op, left, right)?;
        if result.is_null() {
            self.seen |= seen::ABSENT;
        } else if result.word().is_float() {
            self.seen |= seen::WIDE;
        }
        Ok(result)
    }

    /// Only the four commonest operators, and the order of two registers, have handlers that keep their operands' bits apart.
    fn floats_among(&self, left: Value<'v>, right: Value<'v>) -> u8 {
        let tells_apart = match self.ip.op {
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide => true,
            Op::Less
            | Op::LessEqual
            | Op::Greater
            | Op::GreaterEqual
            | Op::JumpIfLess
            | Op::JumpIfLessEqual
            | Op::JumpIfGreater
            | Op::JumpIfGreaterEqual => self.ip.b != CONSTANT && self.ip.c != CONSTANT,
            _ => false,
        };
        match (left.word().is_float(), right.word().is_float()) {
            (false, false) => 0,
            (true, false) if tells_apart => seen::FLOAT,
            (false, true) if tells_apart => seen::SECOND_FLOAT,
            _ => seen::ANY_FLOAT,
        }
    }

    fn compare(&mut self) -> Result<bool> {
        let (left, right) = (self.get(self.ip.b), self.get(self.ip.c));
        self.seen |= (sort_of(left) | sort_of(right)) & !seen::FLOAT | self.floats_among(left, right);
        self.expect(left.as_text().is_some() == right.as_text().is_some());
        self.cx.compare(self.ip.op, left, right)
    }

    fn indexed(&mut self) -> (Value<'v>, Value<'v>) {
        let (subject, key) = (self.get(self.ip.b), self.get(self.ip.c));
        let length = subject.as_array().map(Array::len).or(subject.as_text().map(crate::Text::len));
        self.seen |= match length.zip(key.as_whole()) {
            Some((length, index)) => {
                let present = usize::try_from(index).is_ok_and(|index| index < length);
                sort_of(key) | sort_of(subject) & seen::TEXT | if present { 0 } else { seen::ABSENT }
            }
            None if subject.is_null() => seen::ABSENT,
            None => seen::OTHER,
        };
        // A site that meets both arrays and texts is no use as either.
        self.expect(subject.as_array().is_none() || self.ip.seen() & seen::TEXT == 0);
        self.note_if_unlike_array(subject);
        (subject, key)
    }

    fn new_closure(&mut self) -> Value<'v> {
        let (routine, count) = (self.ip.site().routine(), self.ip.site().registers.len());
        let closure =
            self.cx.vm().allocate(layout::header(Kind::Closure, routine.id(), count as u16), CAPTURES + count);
        closure.init(1, Word::raw(routine));
        self.listed().enumerate().for_each(|(at, value)| closure.init(CAPTURES + at, value.word()));
        Value::of(closure.word_with(layout::FUNCTION))
    }

    fn new_record(&mut self) -> Result<Record<'v>> {
        let keys = &self.ip.site().keys;
        let record = if self.ip.op == Op::NewRecord {
            Record::with_capacity(self.cx, keys.len())
        } else {
            self.expect(self.get(self.ip.b).as_record().is_some());
            self.cx.child(self.get(self.ip.b), keys.len())?
        };
        // A record that is as the cell expects can take its whole shape at once.
        if self.ip.x() != 0 && self.seen & seen::OTHER == 0 {
            let first = layout::RECORD_SLOTS + usize::from(self.ip.op == Op::NewChild);
            record.0.object().set_header(self.ip.x());
            self.listed().enumerate().for_each(|(at, value)| record.0.object().init(first + at, value.word()));
        } else {
            keys.iter().zip(self.listed()).try_for_each(|(key, value)| record.set(self.cx, *key, value))?;
        }
        Ok(record)
    }

    /// Adds a way of reaching a field to the site, or gives up on caching it.
    fn learn(&mut self, find: impl FnOnce(&Vm) -> Option<Path>) {
        let (ip, site) = (self.ip, self.ip.site());
        if ip.seen() & seen::OTHER != 0 && site.is_full() {
            return;
        }
        let Some(path) = find(self.cx).filter(|path| site.add_path(*path)) else { return self.expect(false) };
        self.learned = true;
        if let (Op::GetField | Op::SetField, 0, Path { depth: 0, place: Place::Inline(at), becomes: 0, .. }) =
            (ip.op, ip.x(), path)
        {
            ip.set_x(u64::from(at) << 32 | u64::from(path.shapes[0]));
        }
    }

    fn field(&mut self, subject: Value<'v>) -> Result<Value<'v>> {
        let (site, key) = (self.ip.site(), self.ip.site().key);
        if subject.is_null() {
            self.seen |= seen::ABSENT;
        } else if let Some(member) = self.member(subject).filter(|member| member.is_property()) {
            return self.cx.read_property(member, subject, key.into());
        } else {
            let original = crate::membrane::original(subject).as_record();
            self.expect(subject.as_record().is_some());
            if original.is_none_or(|record| site.read(record.0.object()).is_none()) {
                self.learn(|_| original?.path_to(key));
            }
        }
        self.cx.get_field(subject, key.text())
    }

    fn member(&mut self, subject: Value<'v>) -> Option<&'static crate::world::Builtin> {
        let (site, class) = (self.ip.site(), subject.class()?);
        self.learned |= site.members().next().is_none();
        let member = site.member(&self.cx.world, class);
        self.expect(site.known_member(class).is_some());
        member
    }

    fn gather(&mut self, this: Value<'v>) {
        let (arguments, outgoing) = (self.listed(), &mut self.cx.vm().outgoing);
        outgoing.clear();
        outgoing.push(this.word());
        outgoing.extend(arguments.map(Value::word));
    }

    fn call(&mut self, callee: Value<'v>, this: Value<'v>) -> Progress {
        let view = callee.as_view().map(|view| view.0.object());
        let original = view.and_then(quick::unwrapped);
        self.seen |= match view {
            Some(_) if original.is_some() => seen::VIEW | seen::HOOK,
            Some(view) if quick::is_wrapped(view) => seen::VIEW | seen::WRAPPED,
            Some(view) if quick::is_next(view) && self.ip.op == Op::Call => seen::VIEW | seen::NEXT,
            Some(_) => seen::VIEW,
            None => 0,
        };
        self.ip.add_crossings(if view.is_none() { crossed::NOTHING } else { 0 });
        self.learn_callee(original.unwrap_or(callee.word()));
        self.gather(this);
        if let Some(hook) = view.filter(|view| quick::is_wrapped(*view)) {
            self.ip.site().note_chain(hook);
            let sorts =
                self.cx.outgoing.iter().zip(1..8).map(|(word, byte)| u64::from(crossed::sort_of(word.0)) << (8 * byte));
            self.ip.add_crossings(sorts.sum::<u64>());
        }
        self.cx.vm().call(callee.word())
    }

    fn learn_callee(&mut self, callee: Word) {
        let (site, function) = (self.ip.site(), callee.tagged(layout::FUNCTION));
        if function.is_some_and(|function| !function.is(layout::flag::STATIC)) {
            site.has_met_fresh_closure.store(true, Relaxed);
        }
        if !function.is_some_and(|function| site.add_callee(function.aux())) {
            self.seen |= seen::MANY_CALLEES;
        }
    }

    fn call_method(&mut self) -> Progress {
        let (receiver, key) = (self.get(self.ip.b), self.ip.site().key);
        if let Some(method) = self.member(receiver).filter(|member| !member.is_property()) {
            self.gather(receiver);
            return self.cx.vm().call_builtin(method, method.leading(receiver.word(), key.0));
        }
        let callee = self.field(receiver)?;
        if callee.as_function().is_none() && callee.as_handle().is_none() && callee.as_view().is_none() {
            return Err(self.cx.not_callable(callee, Some((receiver, key))));
        }
        self.call(callee, receiver)
    }

    fn call_builtin(&mut self) -> Progress {
        let site = self.ip.site();
        let Some(builtin) = site.builtin else { return Ok(Some(Word::NULL)) };
        if let Some(callee) = self.listed().next().filter(|_| builtin.id == super::handlers::calls::CALL) {
            self.learn_callee(callee.word());
        } else if builtin.intrinsic.is_some() {
            self.listed().take(1).for_each(|first| self.note_crossing(first, layout::ARRAY, Some(0.into())));
            self.seen |= self.listed().map(sort_of).fold(0, |all, sort| all | sort);
            // For `length`, this tells arrays from the other things that are not texts.
            if self.listed().any(|argument| sort_of(argument) == seen::OTHER && argument.as_array().is_none()) {
                self.seen |= seen::WIDE;
            }
        }
        self.gather(Value::NULL);
        let progress = self.cx.vm().call_builtin(builtin, [site.constant, Word::HOLE]);
        match progress {
            Ok(Some(Word::NULL)) => self.seen |= seen::ABSENT,
            Ok(Some(result)) if result.is_float() => self.seen |= seen::WIDE,
            _ => {}
        }
        progress
    }
}
