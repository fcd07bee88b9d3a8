//! Which registers of a frame can still be read. The rest hold whatever earlier calls left there, addresses included.

use crate::world::Routine;
use sandpit_format::opcode::{Instruction, Op, Operand};
use sandpit_format::pool::Pool;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Value,
    /// The subject of a loop that is under way. The next two registers say how far that has come.
    Subject,
}

/// A set of registers.
#[derive(Clone)]
struct Registers(Vec<u64>);

impl Registers {
    fn contains(&self, register: u32) -> bool {
        self.0[register as usize / 64] >> (register % 64) & 1 == 1
    }

    fn remove(&mut self, register: u32) {
        self.0[register as usize / 64] &= !(1 << (register % 64));
    }

    /// Says whether that has added any.
    fn add_all(&mut self, others: &Registers) -> bool {
        let mut has_grown = false;
        for (own, other) in self.0.iter_mut().zip(&others.0) {
            has_grown |= other & !*own != 0;
            *own |= other;
        }
        has_grown
    }
}

fn reads(pool: &Pool, instruction: Instruction, mut read: impl FnMut(u32, Use)) {
    for (operand, value) in instruction.fields() {
        match operand {
            Operand::In => read(value, Use::Value),
            Operand::Cursor if instruction.op() == Op::Next => read(value, Use::Subject),
            Operand::Cursor => read(value, Use::Value),
            Operand::Registers => pool.list(value).iter().for_each(|register| read(register, Use::Value)),
            Operand::Fields => pool.fields(value).iter().for_each(|[_, register]| read(register, Use::Value)),
            _ => {}
        }
    }
}

/// For a verified function that is about to run the instruction `pc`, or else is waiting for the call that it made there.
pub(super) fn live_registers(routine: &Routine, pc: u32, is_waiting: bool) -> BTreeMap<u32, Use> {
    let pool = routine.unit.pool();
    let (code, handlers) = (pool.code(&routine.outline), pool.handlers(&routine.outline));
    let mut live = BTreeMap::new();
    // For each instruction that has been reached, the registers that may still be as they are now.
    let mut reached = BTreeMap::<u32, Registers>::new();
    let mut pending = vec![(pc, Registers(vec![u64::MAX; (routine.registers as usize).div_ceil(64)]))];
    let mut has_read_operands = is_waiting;
    while let Some((at, mut untouched)) = pending.pop() {
        let Some(instruction) = code.get(at) else { continue };
        if !std::mem::take(&mut has_read_operands) {
            let known = reached.entry(at).or_insert_with(|| Registers(vec![0; untouched.0.len()]));
            if !known.add_all(&untouched) {
                continue;
            }
            reads(&pool, instruction, |register, how| {
                let is_looping = how == Use::Subject && untouched.contains(register + 1);
                if is_looping {
                    live.insert(register, Use::Subject);
                } else if untouched.contains(register) {
                    live.entry(register).or_insert(Use::Value);
                }
            });
        }
        if let Some(handler) = handlers.iter().find(|handler| (handler.start..handler.end).contains(&at)) {
            let mut untouched = untouched.clone();
            untouched.remove(handler.register);
            pending.push((handler.target, untouched));
        }
        let op = instruction.op();
        // A loop's instruction writes nothing on its way out of the loop.
        match op {
            Op::First => pending.push((instruction.d, untouched.clone())),
            Op::Next => pending.push((at + 1, untouched.clone())),
            _ => {}
        }
        for (operand, register) in instruction.fields() {
            match operand {
                Operand::Out => untouched.remove(register),
                Operand::Cursor => (register + 1..=register + 2).for_each(|position| untouched.remove(position)),
                _ => {}
            }
        }
        if op.jumps() && op != Op::First {
            pending.push((instruction.d, untouched.clone()));
        }
        if op.falls_through() && op != Op::Next {
            pending.push((at + 1, untouched));
        }
    }
    live
}
