//! The order of the reading: instruction by instruction, with each path waiting where it jumps to.

use super::Reader;
use super::tables::Use;
use crate::ir::{Comparison, Ended, Flow, Op as Ir, Tag, Type};
use sandpit_format::native::Symbol;
use sandpit_format::opcode::Op;

/// Instructions after which checks stop sharing a state.
const CHECKPOINT_LIFE: u32 = 24;

impl Reader<'_, '_> {
    pub(super) fn walk_region(&mut self) {
        let (subject, (first, last)) = (self.subject(), self.span);
        let closure = self.graph.constant(Ir::Slot(0));
        let closure = self.add(Ir::Assume(Type::Object(Tag::FUNCTION)), &[closure]);
        self.path.slots.push(Some(closure));
        for register in 0..self.here().registers() as u32 {
            let is_live = subject.is_live(first, register as usize);
            let value = match (is_live && first > 0).then(|| subject.definition(first, register)).flatten() {
                Some(it) if it.op() == Op::Move && it.constant != 0 => Some(self.constant(it.k)),
                Some(it) if it.op() == Op::LoadFunction => {
                    Some(self.symbol(Symbol::Closure(self.program.identity(subject.profiled.first_function + it.k))))
                }
                _ => is_live.then(|| self.graph.constant(Ir::Slot(1 + register))),
            };
            self.path.slots.push(value);
        }
        self.enter();
        self.walk(first, last, false);
        if self.is_alive {
            self.go_to(last + 1);
        }
    }

    /// Leaves at once unless there is room on the stacks, and fuel.
    pub(super) fn enter(&mut self) {
        let state = self.checkpoint();
        self.add(Ir::Enter, &[state]);
        self.add(Ir::Poll, &[state]);
    }

    /// Walks a run of the function in hand. `is_body` says that it is a loop's, whose head has been dealt with.
    pub(super) fn walk(&mut self, first: u32, last: u32, is_body: bool) {
        let (subject, mut pc) = (self.subject(), first);
        while pc <= last {
            self.here_mut().pc = pc;
            let mut paths = self.here_mut().forward.remove(&pc).unwrap_or_default();
            paths.extend(self.is_alive.then(|| self.suspend()));
            let inner_loop = subject.loop_at(pc).filter(|_| !(is_body && pc == first));
            // Each path may know which way a test goes, or what it returns, so these are not merged first.
            if paths.len() > 1
                && inner_loop.is_none()
                && matches!(subject.code[pc as usize].op(), Op::JumpIf | Op::Return)
            {
                for path in paths {
                    self.resume(path);
                    self.arm(Self::step);
                }
            } else if self.meet(paths).is_ok() {
                match inner_loop {
                    Some(end) => self.walk_loop(pc, end),
                    None if let Some(end) = self.end_of_mixed_loop().filter(|end| *end <= last) => {
                        self.walk_for_each_sort(pc, end);
                        pc = end;
                    }
                    None => self.is_alive &= self.step().is_ok(),
                }
            }
            pc = inner_loop.unwrap_or(pc) + 1;
        }
    }

    fn is_outside(&self, pc: u32) -> bool {
        self.frames.len() == 1 && !(self.span.0..=self.span.1).contains(&pc)
    }

    /// Sends this path to another instruction.
    pub(super) fn go_to(&mut self, target: u32) {
        let pc = self.here().pc;
        if target <= pc {
            self.charge(pc + 1 - target);
        }
        if self.is_outside(target) {
            self.here_mut().pc = target;
            _ = self.hand_over::<()>();
            self.here_mut().pc = pc;
            return;
        }
        let (path, frame) = (self.suspend(), self.here_mut());
        let waiting = if target <= pc { &mut frame.backward } else { &mut frame.forward };
        waiting.entry(target).or_default().push(path);
    }

    /// Whether there is any point in compiling the code from here.
    pub(super) fn is_worth_walking(&self, pc: u32) -> bool {
        self.options.wary || self.is_outside(pc) || self.here().subject.has_run(pc)
    }

    fn step(&mut self) -> Flow {
        self.size.walked += 1;
        if self.is_too_large() || !self.is_worth_walking(self.here().pc) {
            self.go_cold();
            return self.fail();
        }
        self.path.checkpoint = self.path.checkpoint.filter(|checkpoint| checkpoint.age < CHECKPOINT_LIFE);
        self.path.checkpoint.iter_mut().for_each(|checkpoint| checkpoint.age += 1);
        if self.options.failing {
            let is_unlucky = self.add(Ir::Dice, &[]);
            self.leave_if(is_unlucky)?;
        }
        self.translate()
    }

    fn translate(&mut self) -> Flow {
        let (it, subject) = (self.instruction(), self.subject());
        let name = || subject.profiled.pool.name(it.k).to_owned();
        let function = subject.profiled.first_function.wrapping_add(it.k);
        let result = match it.op() {
            Op::Move => self.b(),
            Op::LoadFunction => self.symbol(Symbol::Closure(self.program.identity(function))),
            Op::LoadSelf => self.closure(),
            Op::LoadBuiltin => self.symbol(Symbol::Builtin(it.k)),
            Op::LoadModule => self.symbol(Symbol::Module(name())),
            Op::LoadEndowment => self.symbol(Symbol::Handle(subject.id, name())),
            Op::GetGlobal => self.get_global()?,
            Op::Closure => self.new_closure(function)?,
            Op::GetCapture => self.captured(),
            Op::NewCell | Op::NewEmptyCell => self.new_cell()?,
            Op::GetCell | Op::GetCapturedCell => self.get_cell()?,
            Op::NewArray => self.new_array()?,
            Op::NewRecord | Op::NewChild => self.new_record()?,
            Op::Template => self.template()?,
            _ => return self.perform(it.op(), function),
        };
        self.give(result)
    }

    /// The instructions that have no result, or may give it on several arms.
    fn perform(&mut self, op: Op, function: u32) -> Flow {
        match op {
            Op::SetGlobal => self.set_global(),
            Op::SetCell | Op::SetCapturedCell => self.set_cell(),
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder | Op::Power | Op::Negate => {
                self.arithmetic()
            }
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::BitNot => self.arithmetic(),
            Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightUnsigned => self.arithmetic(),
            Op::Not | Op::JumpIf => self.truth(),
            Op::Equal | Op::NotEqual | Op::JumpIfEqual => self.equality(),
            Op::Less | Op::JumpIfLess => self.order(Comparison::Less, false),
            Op::LessEqual | Op::JumpIfLessEqual => self.order(Comparison::LessOrEqual, false),
            Op::Greater | Op::JumpIfGreater => self.order(Comparison::Less, true),
            Op::GreaterEqual | Op::JumpIfGreaterEqual => self.order(Comparison::LessOrEqual, true),
            Op::Jump => {
                self.go_to(self.instruction().d);
                Err(Ended)
            }
            Op::First | Op::Next => self.each(),
            Op::GetField => self.get_field(),
            Op::SetField => self.set_field(),
            Op::GetIndex => self.get_index(),
            Op::SetIndex => self.set_index(),
            Op::Push => self.push(),
            Op::Pop => self.pop(),
            Op::Has => {
                let (key, subject) = (self.b(), self.c());
                self.use_record_as_table(subject, key, Use::Has)?;
                self.operate()
            }
            Op::Delete => self.operate(),
            Op::Call | Op::CallWith => self.call_value(),
            Op::CallMethod => self.call_method(),
            Op::CallFunction => self.call_static(function),
            Op::CallBuiltin => self.call_builtin(),
            Op::Return => self.give_back(),
            _ => self.hand_over(),
        }
    }
}
