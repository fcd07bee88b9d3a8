//! Writes mcode into a Mach pool.

use super::{Constant, FIRST_PINNED, Function, Label, Register, Step};
use foldhash::HashMap;
use sandpit_format::opcode::Operand;
use sandpit_format::pool::{self, Inlining, PoolWriter};
use sandpit_syntax::Symbols;

#[derive(Default)]
pub struct Assembler {
    writer: PoolWriter,
    pub constants: Vec<Constant>,
    /// By symbol, one more than the index of that text's constant.
    texts: Vec<u32>,
    /// By their bits. Null and the logicals use those of NaNs, which no constant is.
    others: HashMap<u64, u32>,
    /// By variable.
    globals: HashMap<u32, u32>,
    /// By label, the index of its instruction.
    targets: Vec<u32>,
}

impl Assembler {
    pub fn constant(&mut self, constant: Constant) -> u32 {
        let mut add = || {
            self.constants.push(constant);
            self.constants.len() as u32 - 1
        };
        let bits = match constant {
            Constant::Null => u64::MAX,
            Constant::Logical(logical) => u64::MAX - 1 - u64::from(logical),
            Constant::Number(number) => number.to_bits(),
            Constant::Text(symbol) => {
                if self.texts.len() <= symbol.index() {
                    self.texts.resize(symbol.index() + 1, 0);
                }
                let known = &mut self.texts[symbol.index()];
                if *known == 0 {
                    *known = add() + 1;
                }
                return *known - 1;
            }
        };
        *self.others.entry(bits).or_insert_with(add)
    }

    /// Records an inlined call, and gives the number by which positions know it.
    pub fn inlining(&mut self, inlining: Inlining) -> u16 {
        self.writer.inlinings.push(inlining);
        self.writer.inlinings.len() as u16
    }

    /// How many more inlined calls a position could name.
    pub fn room_for_inlinings(&self) -> usize {
        usize::from(u16::MAX) - self.writer.inlinings.len()
    }

    /// Functions are numbered in the order in which they are added.
    pub fn add(&mut self, function: &Function) {
        self.targets.clear();
        self.targets.resize(function.labels as usize, 0);
        let mut instructions = 0;
        for step in &function.steps {
            match step {
                Step::Label(label) => self.targets[label.0 as usize] = instructions,
                Step::Do(..) => instructions += 1,
            }
        }
        let first_instruction = self.writer.code.len() as u32;
        let first_handler = self.writer.handlers.len() as u32;
        self.add_code(function);
        let at = |label: Label| self.targets[label.0 as usize];
        let handlers = function.handlers.iter().map(|handler| pool::Handler {
            start: at(handler.start),
            end: at(handler.end),
            target: at(handler.target),
            register: handler.register.into(),
        });
        self.writer.handlers.extend(handlers.filter(|handler| handler.start < handler.end));
        self.writer.functions.push(pool::Function {
            name: function.name,
            top_level: function.top_level.into(),
            parameters: function.parameters,
            registers: (function.registers + function.pinned).into(),
            captures: function.captures,
            first_instruction,
            instructions,
            first_handler,
            handlers: self.writer.handlers.len() as u32 - first_handler,
        });
    }

    /// For a label of the function that was last added.
    pub fn instruction_at(&self, label: Label) -> u32 {
        self.targets[label.0 as usize]
    }

    /// The pool's number for a top-level variable, if any code has needed it to have one.
    pub fn global_of(&self, variable: u32) -> Option<u32> {
        self.globals.get(&variable).copied()
    }

    fn add_code(&mut self, function: &Function) {
        let settle =
            |register: Register| register.checked_sub(FIRST_PINNED).map_or(register, |pin| function.registers + pin);
        let settle_item = |item: u32| u32::from(settle(item as Register));
        for &step in &function.steps {
            let Step::Do(mut instruction, position) = step else { continue };
            let [.., k, d] = instruction.op().operands();
            [instruction.a, instruction.b, instruction.c] = [instruction.a, instruction.b, instruction.c].map(settle);
            if k == Operand::Global {
                let next = self.globals.len() as u32;
                instruction.k = *self.globals.entry(instruction.k).or_insert(next);
            }
            instruction.d = match d {
                Operand::Target => self.targets[instruction.d as usize],
                Operand::Registers => self.writer.list(function.list(instruction.d).iter().copied().map(settle_item)),
                Operand::Fields => {
                    let fields = function.list(instruction.d).chunks(2);
                    self.writer.list(fields.flat_map(|field| [field[0], settle_item(field[1])]))
                }
                _ => instruction.d,
            };
            self.writer.code.push(instruction);
            self.writer.positions.push(position);
        }
    }

    pub fn finish(mut self, symbols: &Symbols, imports: usize) -> Vec<u8> {
        for constant in self.constants {
            self.writer.constant(match constant {
                Constant::Null => pool::Constant::Null,
                Constant::Logical(logical) => pool::Constant::Logical(logical),
                Constant::Number(number) => pool::Constant::Number(number),
                Constant::Text(symbol) => pool::Constant::Text(&symbols[symbol]),
            });
        }
        self.writer.globals = self.globals.len() as u32;
        self.writer.imports = imports as u32;
        self.writer.finish()
    }
}
