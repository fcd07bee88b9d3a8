//! A function as the generator reads it: its instructions, profile, loops and live registers.

use sandpit_format::layout::BUILTIN_BIT;
use sandpit_format::native::{FunctionId, Profiled, SiteProfile};
use sandpit_format::opcode::{self, Instruction, Op, Operand};
use sandpit_format::pool::Handler;
use sandpit_format::profile::seen;
use std::collections::BTreeSet;

/// Caps the memory and time of the analysis, in 64-bit words of register sets.
const MAX_SET_WORDS: usize = 1 << 22;
const MAX_REGISTERS: u32 = 4096;

pub struct Subject<'p> {
    pub id: FunctionId,
    pub profiled: Profiled<'p>,
    pub code: Vec<Instruction>,
    /// The first and last instruction of each loop, in order.
    pub loops: Vec<(u32, u32)>,
    /// Where each jump is, and where it goes.
    jumps: Vec<(u32, u32)>,
    handlers: Vec<Handler>,
    /// For each instruction, the registers whose values may yet be read.
    live: Vec<u64>,
    set_words: usize,
}

fn written_by(instruction: Instruction) -> impl Iterator<Item = u32> {
    instruction.fields().into_iter().flat_map(|(operand, first)| match operand {
        Operand::Out => first..first + 1,
        Operand::Cursor => first + 1..first + 3,
        _ => 0..0,
    })
}

impl<'p> Subject<'p> {
    /// `None` if the function is too large, or its loops do not nest.
    pub fn new(id: FunctionId, profiled: Profiled<'p>) -> Option<Self> {
        let (pool, outline) = (profiled.pool, profiled.outline);
        let set_words = (outline.registers as usize).div_ceil(64);
        if outline.registers > MAX_REGISTERS || set_words * outline.instructions as usize > MAX_SET_WORDS {
            return None;
        }
        let code: Vec<Instruction> = pool.code(&outline).iter().collect();
        let (loops, handlers) = (opcode::loops(code.iter().copied()), pool.handlers(&outline).iter().collect());
        let jumps = (0..).zip(&code).filter(|(_, it)| it.op().jumps()).map(|(pc, it)| (pc, it.d)).collect();
        let live = vec![0; set_words * code.len()];
        let mut subject = Subject { id, profiled, code, loops, jumps, handlers, live, set_words };
        (subject.loops_nest() && subject.find_live_registers()).then_some(subject)
    }

    /// Whether each loop lies wholly in any that it starts in, and is entered only at its head.
    fn loops_nest(&self) -> bool {
        let (mut open, mut innermost): (Vec<(u32, u32)>, Vec<u32>) = Default::default();
        for pc in 0..self.code.len() as u32 {
            while open.pop_if(|(_, last)| *last < pc).is_some() {}
            // An instruction can be jumped to from anywhere after the head of the innermost loop that it is inside.
            innermost.push(open.last().map_or(0, |(head, _)| *head));
            if let Some(last) = self.loop_at(pc) {
                if open.last().is_some_and(|(_, outer)| *outer < last) {
                    return false;
                }
                open.push((pc, last));
            }
        }
        self.jumps.iter().all(|&(from, to)| innermost[to as usize] <= from)
    }

    /// The last instruction of the loop that starts here.
    pub fn loop_at(&self, pc: u32) -> Option<u32> {
        self.loops.binary_search_by_key(&pc, |(head, _)| *head).ok().map(|index| self.loops[index].1)
    }

    /// The instruction that is sure to have been the last to write a register, whenever a loop's head is reached. The
    /// compiler loads a loop's constants before it, and this finds them again.
    pub fn definition(&self, head: u32, register: u32) -> Option<Instruction> {
        const REACH: u32 = 2000;
        let writes = |pc: &u32| written_by(self.code[*pc as usize]).any(|written| written == register);
        let at = (head.saturating_sub(REACH)..head).rev().find(writes)?;
        let around = self.loops.iter().filter(|(first, last)| (at + 1..=head).contains(first) && *last >= head);
        let end = around.map(|(_, last)| *last).max()?;
        let enters = |target: u32| (at + 1..=end).contains(&target);
        let is_bypassed = self.jumps.iter().any(|&(from, to)| enters(to) && !enters(from));
        let is_handled = self.handlers.iter().any(|handler| enters(handler.target));
        (!is_bypassed && !is_handled && !(head..=end).any(|pc| writes(&pc))).then(|| self.code[at as usize])
    }

    /// The registers that a run of instructions may write.
    pub fn written_in(&self, first: u32, last: u32) -> BTreeSet<u32> {
        self.code[first as usize..=last as usize].iter().flat_map(|instruction| written_by(*instruction)).collect()
    }

    pub fn has_run(&self, pc: u32) -> bool {
        self.profiled.seen[pc as usize] & seen::RAN != 0
    }

    /// How many of the instructions have ever run.
    pub fn size(&self) -> usize {
        (0..self.code.len() as u32).filter(|pc| self.has_run(*pc)).count()
    }

    /// The functions that it has called, and the built-ins under [`BUILTIN_BIT`].
    pub fn callees(&self) -> BTreeSet<u32> {
        let named = (0..).zip(&self.code).filter(|(pc, _)| self.has_run(*pc)).filter_map(|(_, it)| match it.op() {
            Op::CallFunction => Some(self.profiled.first_function.wrapping_add(it.k)),
            Op::CallBuiltin => Some(BUILTIN_BIT | it.k),
            _ => None,
        });
        named.chain(self.profiled.sites.iter().flat_map(|site| &site.callees).copied()).collect()
    }

    pub fn site(&self, pc: u32) -> &SiteProfile {
        static NOTHING: SiteProfile = SiteProfile::EMPTY;
        let sites = &self.profiled.sites;
        sites.binary_search_by_key(&pc, |site| site.instruction).map_or(&NOTHING, |index| &sites[index])
    }

    pub fn is_live(&self, pc: u32, register: usize) -> bool {
        self.live[pc as usize * self.set_words + register / 64] >> (register % 64) & 1 == 1
    }

    /// Whether a register is needed once the instruction has read its operands, whether it then ends well or disrupts.
    pub fn outlives(&self, pc: u32, register: usize) -> bool {
        let instruction = self.code[pc as usize];
        let is_result = instruction.op().operands()[0] == Operand::Out && usize::from(instruction.a) == register;
        let is_handled =
            |handler: &Handler| handler.register as usize != register && self.is_live(handler.target, register);
        (!is_result && self.is_live(pc + 1, register)) || self.handler_at(pc).is_some_and(is_handled)
    }

    fn handler_at(&self, pc: u32) -> Option<&Handler> {
        self.handlers.iter().find(|handler| (handler.start..handler.end).contains(&pc))
    }

    /// Says no if it takes more passes than any sane nest of loops does.
    fn find_live_registers(&mut self) -> bool {
        let mut set = vec![0; self.set_words];
        self.handlers.len() * self.code.len() < MAX_SET_WORDS
            && (0..24).any(|_| {
                let mut is_settled = true;
                for pc in (0..self.code.len()).rev() {
                    self.live_before(pc as u32, &mut set);
                    let known = &mut self.live[pc * self.set_words..][..self.set_words];
                    is_settled &= *known == set;
                    known.copy_from_slice(&set);
                }
                is_settled || self.loops.is_empty()
            })
    }

    fn live_before(&self, pc: u32, set: &mut [u64]) {
        let (instruction, pool) = (self.code[pc as usize], self.profiled.pool);
        let (op, fields) = (instruction.op(), instruction.fields());
        let [a, b, c] = [instruction.a, instruction.b, instruction.c].map(u32::from);
        set.fill(0);
        let mut flow_from = |successor: u32, written: &[u32]| {
            for (at, after) in (0..).zip(&self.live[successor as usize * self.set_words..][..self.set_words]) {
                let here = written.iter().filter(|register| *register / 64 == at);
                set[at as usize] |= here.fold(*after, |after, register| after & !(1 << (register % 64)));
            }
        };
        let (on_falling, on_jumping): (&[u32], &[u32]) = match op {
            Op::First => (&[a, c, b + 1, b + 2], &[]),
            Op::Next => (&[], &[a, c]),
            _ if fields[0].0 == Operand::Out => (&[a], &[]),
            _ => (&[], &[]),
        };
        if op.falls_through() {
            flow_from(pc + 1, on_falling);
        }
        if op.jumps() {
            flow_from(instruction.d, on_jumping);
        }
        if let Some(handler) = self.handler_at(pc) {
            flow_from(handler.target, &[handler.register]);
        }
        let mut read = |register: u32| set[register as usize / 64] |= 1 << (register % 64);
        for (operand, value) in fields {
            match operand {
                Operand::In => read(value),
                Operand::Cursor => (value..value + if op == Op::Next { 3 } else { 1 }).for_each(&mut read),
                Operand::Registers => pool.list(value).iter().for_each(&mut read),
                Operand::Fields => pool.fields(value).iter().for_each(|[_, register]| read(register)),
                _ => {}
            }
        }
    }
}
