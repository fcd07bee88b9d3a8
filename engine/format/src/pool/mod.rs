//! The Mach pool: one source file's bytecode, position independent and read in place.
//!
//! A pool is a [`Header`] and then the tables that it counts, in order, little-endian and unpadded. That of an
//! editable build goes on with its [`notes`].

mod listing;
pub mod notes;
mod verify;

pub use verify::Fault;

use crate::opcode::Instruction;
use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;
use std::ops::Range;

const MAGIC: [u8; 4] = *b"Mach";

/// The most registers that one function may use.
pub const MAX_REGISTERS: u32 = 65_000;
/// The most registers or fields in one list, and so the most arguments, parameters and captures.
pub const MAX_LIST: usize = 4096;
/// The most fields in one `NewRecord` or `NewChild`.
pub const MAX_FIELDS: usize = 64;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    globals: u32,
    imports: u32,
    functions: u32,
    instructions: u32,
    handlers: u32,
    inlinings: u32,
    constants: u32,
    lists: u32,
    text_bytes: u32,
}

/// Function 0 is the file's top level. Every function ends in an instruction that does not fall through.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Function {
    /// A text constant; empty if the function has no name.
    pub name: u32,
    /// 1 for a function declared at the top level, which the engine may then look up by name.
    pub top_level: u32,
    pub parameters: u32,
    /// Counts `this` and the parameters too.
    pub registers: u32,
    pub captures: u32,
    pub first_instruction: u32,
    pub instructions: u32,
    pub first_handler: u32,
    pub handlers: u32,
}

/// A disruption in the instructions `start..end` puts its value in `register` and goes on at `target`, which lies at
/// or after `end`. A function's first matching handler wins, so inner ones come first.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
    pub register: u32,
}

/// Where an instruction came from. An error quotes the source of its operands, which is how it names the variable
/// that held a bad value. `GetGlobal` and the cell reads quote their whole span.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Position {
    start: u32,
    length: u16,
    /// 0, or one more than the index of the [`Inlining`] that this instruction is part of.
    pub inlining: u16,
    /// For the operands `b` and `c`: an offset from `start`, and a length.
    operands: [[u8; 2]; 2],
}

impl Position {
    /// Spans are byte ranges of the source. An operand that is empty, too long or too far off goes unnamed.
    pub fn new(span: Range<u32>, b: Range<u32>, c: Range<u32>) -> Self {
        let pack = |operand: Range<u32>| {
            let offset = operand.start.checked_sub(span.start)?;
            Some([u8::try_from(offset).ok()?, u8::try_from(operand.len()).ok()?])
        };
        Self {
            start: span.start,
            length: u16::try_from(span.len()).unwrap_or(u16::MAX),
            inlining: 0,
            operands: [b, c].map(|operand| pack(operand).unwrap_or_default()),
        }
    }

    pub fn span(self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }

    /// The span of operand `b` (0) or `c` (1), empty if it is unnamed.
    pub fn operand(self, which: usize) -> Range<usize> {
        let [offset, length] = self.operands[which].map(usize::from);
        let start = self.start as usize + offset;
        start..start + length
    }
}

/// A call that the compiler replaced with the callee's body, kept so that call stacks stay whole.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Inlining {
    /// The callee's name, a text constant.
    pub name: u32,
    /// The call. Its own `inlining`, if any, is an earlier one.
    pub call: Position,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'p> {
    Null,
    Logical(bool),
    Number(f64),
    Text(&'p str),
}

/// A constant as stored: its kind, then two words of contents.
type StoredConstant = [u32; 3];

/// Collects a pool's tables. `code` and `positions` run in step.
#[derive(Debug, Default)]
pub struct PoolWriter {
    pub globals: u32,
    pub imports: u32,
    pub functions: Vec<Function>,
    pub code: Vec<Instruction>,
    pub positions: Vec<Position>,
    pub handlers: Vec<Handler>,
    pub inlinings: Vec<Inlining>,
    constants: Vec<StoredConstant>,
    lists: Vec<u32>,
    text: String,
}

impl PoolWriter {
    /// Adds a constant and gives its index. Sharing equal ones is up to the caller.
    pub fn constant(&mut self, constant: Constant) -> u32 {
        self.constants.push(match constant {
            Constant::Null => [0, 0, 0],
            Constant::Logical(logical) => [1, logical.into(), 0],
            Constant::Number(number) => [2, number.to_bits() as u32, (number.to_bits() >> 32) as u32],
            Constant::Text(text) => {
                self.text.push_str(text);
                [3, (self.text.len() - text.len()) as u32, text.len() as u32]
            }
        });
        self.constants.len() as u32 - 1
    }

    /// Adds a list and gives the number that an instruction's `d` knows it by.
    pub fn list(&mut self, items: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.lists.len();
        self.lists.push(0);
        self.lists.extend(items);
        self.lists[start] = (self.lists.len() - start - 1) as u32;
        start as u32
    }

    pub fn finish(&self) -> Vec<u8> {
        let header = Header {
            magic: MAGIC,
            globals: self.globals,
            imports: self.imports,
            functions: self.functions.len() as u32,
            instructions: self.code.len() as u32,
            handlers: self.handlers.len() as u32,
            inlinings: self.inlinings.len() as u32,
            constants: self.constants.len() as u32,
            lists: self.lists.len() as u32,
            text_bytes: self.text.len() as u32,
        };
        [
            bytemuck::bytes_of(&header),
            bytemuck::cast_slice(&self.functions),
            bytemuck::cast_slice(&self.code),
            bytemuck::cast_slice(&self.positions),
            bytemuck::cast_slice(&self.handlers),
            bytemuck::cast_slice(&self.inlinings),
            bytemuck::cast_slice(&self.constants),
            bytemuck::cast_slice(&self.lists),
            self.text.as_bytes(),
        ]
        .concat()
    }
}

/// Rows of `T` in a pool, at any alignment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Table<'p, T>(&'p [u8], PhantomData<T>);

impl<'p, T: Pod> Table<'p, T> {
    fn take(bytes: &mut &'p [u8], rows: u32) -> Option<Self> {
        Some(Self(bytes.split_off(..(rows as usize).checked_mul(size_of::<T>())?)?, PhantomData))
    }

    pub fn len(self) -> usize {
        self.0.len() / size_of::<T>()
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn get(self, row: u32) -> Option<T> {
        self.rows(row, 1).map(|table| bytemuck::pod_read_unaligned(table.0))
    }

    pub fn rows(self, first: u32, count: u32) -> Option<Self> {
        Self::take(&mut self.0.get((first as usize).checked_mul(size_of::<T>())?..)?, count)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone + use<'p, T> {
        self.0.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }
}

/// A pool, read in place. Whatever is out of range reads as empty; [`Pool::verify`] says whether anything is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pool<'p> {
    pub globals: u32,
    pub imports: u32,
    pub functions: Table<'p, Function>,
    pub inlinings: Table<'p, Inlining>,
    code: Table<'p, Instruction>,
    positions: Table<'p, Position>,
    handlers: Table<'p, Handler>,
    constants: Table<'p, StoredConstant>,
    lists: Table<'p, u32>,
    text: &'p [u8],
    notes: &'p [u8],
}

impl<'p> Pool<'p> {
    /// Finds the tables, in constant time.
    pub fn open(mut bytes: &'p [u8]) -> Result<Self, Fault> {
        Self::tables(&mut bytes).ok_or(Fault { function: 0, instruction: 0, cause: "it is not a whole Mach pool" })
    }

    fn tables(bytes: &mut &'p [u8]) -> Option<Self> {
        let header = Table::<Header>::take(bytes, 1)?.get(0).filter(|it| it.magic == MAGIC && it.functions > 0)?;
        Some(Self {
            globals: header.globals,
            imports: header.imports,
            functions: Table::take(bytes, header.functions)?,
            code: Table::take(bytes, header.instructions)?,
            positions: Table::take(bytes, header.instructions)?,
            handlers: Table::take(bytes, header.handlers)?,
            inlinings: Table::take(bytes, header.inlinings)?,
            constants: Table::take(bytes, header.constants)?,
            lists: Table::take(bytes, header.lists)?,
            text: bytes.split_off(..header.text_bytes as usize)?,
            notes: bytes,
        })
        // Each variable is set by some instruction, which bounds what a pool can make an actor allocate.
        .filter(|pool| pool.globals <= header.instructions)
    }

    pub fn code(&self, function: &Function) -> Table<'p, Instruction> {
        self.code.rows(function.first_instruction, function.instructions).unwrap_or_default()
    }

    pub fn handlers(&self, function: &Function) -> Table<'p, Handler> {
        self.handlers.rows(function.first_handler, function.handlers).unwrap_or_default()
    }

    pub fn position(&self, function: &Function, instruction: u32) -> Position {
        self.positions.get(function.first_instruction.saturating_add(instruction)).unwrap_or_default()
    }

    pub fn constant(&self, index: u32) -> Option<Constant<'p>> {
        Some(match self.constants.get(index)? {
            [0, ..] => Constant::Null,
            [1, logical, _] => Constant::Logical(logical != 0),
            [2, low, high] => Constant::Number(f64::from_bits(u64::from(high) << 32 | u64::from(low))),
            [3, start, length] => {
                Constant::Text(str::from_utf8(self.text.get(start as usize..)?.get(..length as usize)?).ok()?)
            }
            _ => return None,
        })
    }

    /// The text constant at `index`.
    pub fn name(&self, index: u32) -> &'p str {
        match self.constant(index) {
            Some(Constant::Text(text)) => text,
            _ => "",
        }
    }

    pub fn list(&self, index: u32) -> Table<'p, u32> {
        self.checked_list(index).unwrap_or_default()
    }

    fn checked_list(&self, index: u32) -> Option<Table<'p, u32>> {
        self.lists.rows(index.checked_add(1)?, self.lists.get(index)?)
    }

    /// A list of fields, as each one's name and register.
    pub fn fields(&self, index: u32) -> Table<'p, [u32; 2]> {
        Table(self.list(index).0, PhantomData)
    }
}
