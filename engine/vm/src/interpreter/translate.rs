//! Turns a function of a pool into cells, verifying it and resolving its constants on the way.

use super::cell::{CONSTANT, Cell, Ip};
use super::handlers;
use super::site::Site;
use crate::native::Region;
use crate::word::Word;
use crate::world::Routine;
use crate::{BuiltinId, Key, Shape, World};
use sandpit_format::layout::{CAPTURES, FRAME_LINK};
use sandpit_format::opcode::{self, CONSTANT_B, CONSTANT_C, Instruction, NO_CONSTANT, Op, Operand};
use sandpit_format::pool::{Constant, Fault, Handler, Pool};

pub(crate) struct Code {
    /// One for each instruction, and then one for each region.
    cells: Box<[Cell]>,
    /// The whole function and then its loops, outer ones first; none if it stays in the Mach form.
    pub regions: Box<[Region]>,
    pub handlers: Box<[Handler]>,
    /// The cells point at these.
    #[expect(clippy::vec_box)]
    _sites: Vec<Box<Site>>,
}

/// So that a jump's distance in bytes fits in 32 bits.
const MAX_INSTRUCTIONS: u32 = 1 << 24;

impl Code {
    pub fn translate(world: &World, routine: &'static Routine) -> Result<Code, Fault> {
        let pool = routine.unit.pool();
        let outline = pool.verify_function(routine.index)?;
        let fault = |instruction, cause| Fault { function: routine.index, instruction, cause };
        if outline.instructions > MAX_INSTRUCTIONS {
            return Err(fault(0, "the function is too long"));
        }
        let is_native = routine.unit.source.native && world.natives.get().is_some();
        let loops = if is_native { opcode::loops(pool.code(&outline).iter()) } else { Vec::new() };
        let whole = is_native.then(|| Region::function(routine));
        let of_loops = loops.iter().map(|&(first, last)| Region::of_loop(routine, first, last));
        let regions: Box<[Region]> = whole.into_iter().chain(of_loops).collect();

        let mut translator = Translator { world, routine, pool, loops, sites: Vec::new() };
        let cells = (0..).zip(pool.code(&outline).iter());
        let cells =
            cells.map(|(pc, it)| translator.cell(pc, it).ok_or(fault(pc, "it names what this unit cannot have")));
        let counting =
            (0..regions.len() as u64).map(|region| Ok(Cell::new(handlers::region, Op::Jump, [0; 3], region, 0)));
        let cells = cells.chain(counting).collect::<Result<_, _>>()?;
        Ok(Code { cells, regions, handlers: pool.handlers(&outline).iter().collect(), _sites: translator.sites })
    }

    pub fn instructions(&self) -> &[Cell] {
        &self.cells[..self.cells.len() - self.regions.len()]
    }

    /// Where calls start.
    pub fn entry(&self) -> Ip {
        self.ip(if self.regions.is_empty() { 0 } else { self.instructions().len() as u32 })
    }

    /// Makes a loop's edges go straight to its first instruction.
    pub fn bypass_loop(&self, first: u32, last: u32) {
        for pc in (first..=last).filter(|&pc| self.ip(pc).op.jumps()) {
            let (target, cost) = self.ip(pc).target();
            if cost > 0 && self.pc(target) == first {
                self.ip(pc).set_y(jump(pc, first, cost as u32));
            }
        }
    }

    pub fn ip(&self, pc: u32) -> Ip {
        Ip::of(&self.cells[pc as usize])
    }

    /// As [`Self::ip`], for a number that an image has.
    pub fn instruction(&self, pc: u32) -> Option<Ip> {
        self.instructions().get(pc as usize).map(Ip::of)
    }

    /// A region's cell, and the stub that a first call starts at, count as the instruction that they lead to.
    pub fn pc(&self, ip: Ip) -> u32 {
        let index = ip.0.wrapping_sub(self.ip(0).0) / size_of::<Cell>();
        match index.checked_sub(self.instructions().len()) {
            Some(region) => self.regions.get(region).map_or(0, Region::first_instruction),
            None => index as u32,
        }
    }
}

struct Translator<'w> {
    world: &'w World,
    routine: &'static Routine,
    pool: Pool<'static>,
    /// The loops that are regions.
    loops: Vec<(u32, u32)>,
    #[expect(clippy::vec_box)]
    sites: Vec<Box<Site>>,
}

impl Translator<'_> {
    fn constant(&self, index: u32) -> Word {
        match self.pool.constant(index) {
            Some(Constant::Logical(logical)) => Word::logical(logical),
            Some(Constant::Number(number)) => Word::number(number),
            Some(Constant::Text(text)) => Key::spelled_by(text, self.routine.unit.source.spender).0,
            Some(Constant::Null) | None => Word::NULL,
        }
    }

    fn key(&self, index: u32) -> Key {
        Key::spelled_by(self.pool.name(index), self.routine.unit.source.spender)
    }

    fn function(&self, index: u32) -> Option<Word> {
        Some(self.routine.unit.routines().get(index as usize)?.closure())
    }

    fn cell(&mut self, pc: u32, instruction: Instruction) -> Option<Cell> {
        let Instruction { a, mut b, mut c, k, d, constant, .. } = instruction;
        let (unit, mut op) = (self.routine.unit, instruction.op());
        let (mut x, mut y) = (0, 0);
        if constant != NO_CONSTANT {
            x = self.constant(k).0;
            y = Word(x).as_number().unwrap_or_default().to_bits();
            (b, c) =
                (if constant == CONSTANT_B { CONSTANT } else { b }, if constant == CONSTANT_C { CONSTANT } else { c });
        }
        let loaded = match op {
            Op::LoadFunction => Some(unit.routines().get(k as usize)?.identity().closure()),
            Op::LoadBuiltin => Some(self.world.builtin(BuiltinId(k))?.value),
            Op::LoadModule => Some(self.world.module(self.pool.name(k))),
            Op::LoadEndowment => Some(unit.handle(self.world, self.pool.name(k))?),
            _ => None,
        };
        if let Some(word) = loaded {
            (op, b, x) = (Op::Move, CONSTANT, word.0);
        }
        match op {
            Op::GetGlobal | Op::SetGlobal if unit.library => return None,
            Op::GetGlobal | Op::SetGlobal => x = (unit.first_global + 1 + k).into(),
            Op::GetCapture | Op::GetCapturedCell | Op::SetCapturedCell => x = CAPTURES as u64 + u64::from(k),
            Op::Import => x = k.into(),
            Op::GetIndex | Op::SetIndex => y = 0,
            _ if op.jumps() => {
                let region = self.loops.binary_search_by_key(&d, |(first, _)| *first).ok().filter(|_| d <= pc);
                let target = region.map_or(d, |index| self.routine.outline.instructions + 1 + index as u32);
                y = jump(pc, target, (pc + 1).saturating_sub(d));
            }
            _ if matches!(op.operands()[4], Operand::Registers | Operand::Fields | Operand::Name) => {
                let site = Box::new(self.site(instruction, &mut op, &mut x)?);
                y = Word::raw(&*site).0;
                self.sites.push(site);
            }
            _ => {}
        }
        let mut cell = Cell::new(handlers::slow, op, [a, b, c], x, y);
        if cell.makes_calls() {
            cell.c = (self.routine.registers as usize + FRAME_LINK) as u16;
        }
        Some(cell)
    }

    fn site(&self, instruction: Instruction, op: &mut Op, x: &mut u64) -> Option<Site> {
        let (Instruction { k, d, .. }, mut site) = (instruction, Site::new());
        match op.operands()[4] {
            Operand::Name => (site.key, site.constant) = (self.key(d), Word(std::mem::take(x))),
            Operand::Fields => {
                site.keys = self.pool.fields(d).iter().map(|[name, _]| self.key(name)).collect();
                site.registers = self.pool.fields(d).iter().map(|[_, register]| register as u16).collect();
                let share = self.world.share_of(self.routine.unit.source.spender);
                let shape = Shape::of_literal(&site.keys, *op == Op::NewChild, Some(share));
                *x = shape.map_or(0, Shape::header);
            }
            _ => {
                site.registers = self.pool.list(d).iter().map(|register| register as u16).collect();
                *x =
                    site.registers.iter().take(4).rev().fold(0, |packed, register| packed << 16 | u64::from(*register));
            }
        }
        match op {
            Op::Closure | Op::CallFunction => site.constant = self.function(k)?,
            Op::CallMethod => site.key = self.key(k),
            Op::CallWith => site.constant = Word(instruction.c.into()),
            Op::CallBuiltin => {
                let builtin = self.world.builtin(BuiltinId(k))?;
                site.builtin = Some(builtin);
                match (builtin.declaration.endowment(), builtin.routine) {
                    (Some(endowment), _) => site.constant = self.routine.unit.handle(self.world, endowment)?,
                    (None, Some(routine)) if builtin.cost == 0 => {
                        (*op, site.constant) = (Op::CallFunction, routine.closure())
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Some(site)
    }
}

/// A jump's `y`.
fn jump(from: u32, to: u32, cost: u32) -> u64 {
    let distance = (to as i32 - from as i32) * size_of::<Cell>() as i32;
    u64::from(cost) << 32 | u64::from(distance as u32)
}
