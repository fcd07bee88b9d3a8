//! The Mach instruction set. This file is the bytecode's specification.
//!
//! A function works on numbered registers. Register 0 holds `this`, the parameters follow, and the rest hold
//! nothing of meaning until they are written. Every instruction reads its operands before it writes its result, so
//! they may share a register, and one that disrupts writes nothing. Calls and literals name their operands in a
//! list, so no value ever has to be moved into place.
//!
//! A jump to its own or an earlier instruction is a loop edge, and charges a step for each instruction that it
//! spans; a call charges one for each instruction of the callee. A loop is the run from the target of its edges to
//! the last of them. Loops nest, and are entered only at their first instruction: the native generator declines
//! anything else. So a `while` is compiled as a test, the body, and the test again.

use bytemuck::{Pod, Zeroable};

/// What one field of an instruction holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Unused,
    /// A register that is written.
    Out,
    /// A register that is read.
    In,
    /// A register that is read or, where [`Instruction::constant`] says so, the constant `k`.
    Source,
    /// Three registers in a row that belong to one `for…of` loop. The first holds its subject.
    Cursor,
    /// 1 to jump when the test holds, 0 to jump when it does not.
    Sense,
    /// The index of an instruction of the same function.
    Target,
    Constant,
    /// A constant that is a text.
    Name,
    /// One of the unit's top-level variables.
    Global,
    Capture,
    Function,
    /// A [`crate::declarations::BuiltinId`].
    Builtin,
    /// An index into the unit's import table.
    Import,
    /// A list of registers that are read.
    Registers,
    /// A list of pairs: a [`Operand::Name`], then a register that is read. No name stands twice.
    Fields,
}

macro_rules! opcodes {
    ($($(#[doc = $doc:literal])* $name:ident($a:ident $b:ident $c:ident $k:ident $d:ident);)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Op { $($(#[doc = $doc])* $name,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name),*];

            pub const fn name(self) -> &'static str {
                match self { $(Op::$name => stringify!($name),)* }
            }

            /// The meaning of the fields `a`, `b`, `c`, `k` and `d`.
            #[inline]
            pub const fn operands(self) -> [Operand; 5] {
                use Operand::{Unused as __, *};
                match self { $(Op::$name => [$a, $b, $c, $k, $d],)* }
            }
        }
    };
}

opcodes! {
    /// `a = b`
    Move(Out Source __ __ __);
    /// `a` = function `k`, which captures nothing. It is the same value every time, so this suits a top-level
    /// function, and any other whose identity cannot be seen.
    LoadFunction(Out __ __ Function __);
    /// `a` = the running function.
    LoadSelf(Out __ __ __ __);
    /// `a` = the built-in function `k`, as a value.
    LoadBuiltin(Out __ __ Builtin __);
    /// `a` = the declared standard module named `k` (or `log`).
    LoadModule(Out __ __ Name __);
    /// `a` = this package instance's handle for the endowment named `k`, spelt with its `$`. A plain value such as
    /// `$cores` is read by `CallBuiltin` instead.
    LoadEndowment(Out __ __ Name __);
    /// `a` = the stoned result of module `k`, which runs now if this actor has not run it yet.
    Import(Out __ __ Import __);

    /// `a` = top-level variable `k`. Disrupts if it was never set.
    GetGlobal(Out __ __ Global __);
    /// Top-level variable `k` = `b`.
    SetGlobal(__ In __ Global __);
    /// `a` = a new function `k`, whose captures are copies of the registers `d`.
    Closure(Out __ __ Function Registers);
    /// `a` = capture `k`: a copied value, or a cell.
    GetCapture(Out __ __ Capture __);
    /// `a` = a new cell holding `b`. A captured variable needs one if it is assigned, or captured before it is set.
    NewCell(Out In __ __ __);
    /// `a` = a new cell that is not set yet.
    NewEmptyCell(Out __ __ __ __);
    /// `a` = what the cell `b` holds. Disrupts if it was never set.
    GetCell(Out In __ __ __);
    /// The cell `b` now holds `c`.
    SetCell(__ In In __ __);
    /// `GetCapture`, then `GetCell`.
    GetCapturedCell(Out __ __ Capture __);
    /// The cell that is capture `k` now holds `b`.
    SetCapturedCell(__ In __ Capture __);

    /// `a = b + c`
    Add(Out Source Source __ __);
    /// `a = b - c`
    Subtract(Out Source Source __ __);
    /// `a = b * c`
    Multiply(Out Source Source __ __);
    /// `a = b / c`
    Divide(Out Source Source __ __);
    /// `a = b % c`
    Remainder(Out Source Source __ __);
    /// `a = b ** c`, as [`crate::layout::power`].
    Power(Out Source Source __ __);
    /// `a = b & c`. Each bit operator takes its operands as [`crate::layout::to_bits32`] does.
    BitAnd(Out Source Source __ __);
    /// `a = b | c`
    BitOr(Out Source Source __ __);
    /// `a = b ^ c`
    BitXor(Out Source Source __ __);
    /// `a = b << c`
    ShiftLeft(Out Source Source __ __);
    /// `a = b >> c`
    ShiftRight(Out Source Source __ __);
    /// `a = b >>> c`
    ShiftRightUnsigned(Out Source Source __ __);
    /// `a = -b`
    Negate(Out In __ __ __);
    /// `a = ~b`
    BitNot(Out In __ __ __);
    /// `a = !b`
    Not(Out In __ __ __);
    /// `a = b == c`
    Equal(Out Source Source __ __);
    /// `a = b != c`
    NotEqual(Out Source Source __ __);
    /// `a = b < c`
    Less(Out Source Source __ __);
    /// `a = b <= c`
    LessEqual(Out Source Source __ __);
    /// `a = b > c`
    Greater(Out Source Source __ __);
    /// `a = b >= c`
    GreaterEqual(Out Source Source __ __);

    Jump(__ __ __ __ Target);
    /// Tests whether `b` counts as true.
    JumpIf(Sense In __ __ Target);
    /// Tests `b == c`; with a constant null, this serves `??` and default parameters.
    JumpIfEqual(Sense Source Source __ Target);
    JumpIfLess(Sense Source Source __ Target);
    JumpIfLessEqual(Sense Source Source __ Target);
    JumpIfGreater(Sense Source Source __ Target);
    JumpIfGreaterEqual(Sense Source Source __ Target);
    /// Starts a `for…of` over the subject in `b`: puts the first value in `a` and its key in `c`, or jumps if there is
    /// none. `a`, `c` and the cursor's registers all differ.
    First(Out Cursor Out __ Target);
    /// Ends a pass of a `for…of`: if there is another value, sets `a` and `c` as `First` does and jumps back.
    Next(Out Cursor Out __ Target);

    /// `a` = an array of the registers `d`. A long literal goes on with `Push`.
    NewArray(Out __ __ __ Registers);
    /// `a` = a record of the fields `d`. A long literal, or one with a computed key, goes on with `SetField` and `SetIndex`.
    NewRecord(Out __ __ __ Fields);
    /// `a = meme(b, {d…})`, and with no fields `meme(b)`.
    NewChild(Out In __ __ Fields);
    /// `a` = the registers `d`, each converted to text, joined.
    Template(Out __ __ __ Registers);
    /// `a = b.d`
    GetField(Out In __ __ Name);
    /// `b.d = c`
    SetField(__ In Source __ Name);
    /// `a = b[c]`
    GetIndex(Out In Source __ __);
    /// `b[c] = a`
    SetIndex(In In Source __ __);
    /// `b[] = c`
    Push(__ In Source __ __);
    /// `a = b[]`
    Pop(Out In __ __ __);
    /// `a = b in c`
    Has(Out Source In __ __);
    /// `delete b[c]`
    Delete(__ In Source __ __);

    /// `a = b(d…)`, with `this` null.
    Call(Out In __ __ Registers);
    /// `a = b(d…)`, with `this` = `c`: the form for `o[key](…)`.
    CallWith(Out In In __ Registers);
    /// `a = b.k(d…)`, with `this` = `b`. The field is read when the call is made.
    CallMethod(Out In __ Name Registers);
    /// Calls function `k`, which captures nothing, with `this` null.
    CallFunction(Out __ __ Function Registers);
    /// Calls built-in `k`: a function, or an endowment's method or property, whose receiver is then this package
    /// instance's handle. A member declared as `*` takes its name as the first of `d`. The engine has fast paths of
    /// its own for the likes of `length`, `floor` and `math.sqrt`.
    CallBuiltin(Out __ __ Builtin Registers);
    Return(__ Source __ __ __);
    /// `disrupt b`
    Disrupt(__ Source __ __ __);
}

impl Op {
    /// Whether the next instruction can follow this one.
    #[inline]
    pub fn falls_through(self) -> bool {
        !matches!(self, Op::Jump | Op::Return | Op::Disrupt)
    }

    #[inline]
    pub fn jumps(self) -> bool {
        self.operands()[4] == Operand::Target
    }
}

/// Each loop of a function, as its first and last instruction, outer ones before the inner ones that they hold.
pub fn loops(code: impl Iterator<Item = Instruction>) -> Vec<(u32, u32)> {
    let edges = (0..).zip(code).filter(|(at, instruction)| instruction.op().jumps() && instruction.d <= *at);
    let last_edges: std::collections::BTreeMap<u32, u32> = edges.map(|(at, instruction)| (instruction.d, at)).collect();
    last_edges.into_iter().collect()
}

/// [`Instruction::constant`]: both `b` and `c` are registers.
pub const NO_CONSTANT: u8 = 0;
/// [`Instruction::constant`]: the constant `k` stands in for `b`.
pub const CONSTANT_B: u8 = 1;
/// [`Instruction::constant`]: the constant `k` stands in for `c`.
pub const CONSTANT_C: u8 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Instruction {
    /// An [`Op`], as its number.
    pub code: u8,
    /// Which [`Operand::Source`], if either, is a constant.
    pub constant: u8,
    pub a: u16,
    pub b: u16,
    pub c: u16,
    pub k: u32,
    pub d: u32,
}

const _: () = assert!(size_of::<Instruction>() == 16);

impl Instruction {
    /// An instruction with every field zero, to be filled in with `Instruction { a, b, ..Instruction::new(op) }`.
    #[inline]
    pub const fn new(op: Op) -> Self {
        Self { code: op as u8, constant: NO_CONSTANT, a: 0, b: 0, c: 0, k: 0, d: 0 }
    }

    /// The verifier refuses an unknown code; until then it reads as `Disrupt`.
    #[inline]
    pub fn op(self) -> Op {
        Op::ALL.get(usize::from(self.code)).copied().unwrap_or(Op::Disrupt)
    }

    /// Each field with its meaning. A source comes out as `In` or as `Constant`, whichever it is.
    #[inline]
    pub fn fields(self) -> [(Operand, u32); 5] {
        let [a, b, c, k, d] = self.op().operands();
        let source = |kind, register: u16, flag| match kind {
            Operand::Source if self.constant == flag => (Operand::Constant, self.k),
            Operand::Source => (Operand::In, register.into()),
            other => (other, register.into()),
        };
        [(a, self.a.into()), source(b, self.b, CONSTANT_B), source(c, self.c, CONSTANT_C), (k, self.k), (d, self.d)]
    }
}

pub(crate) const fn stamp(mut hash: u64) -> u64 {
    let mut at = 0;
    while at < Op::ALL.len() {
        hash = crate::fold(hash, Op::ALL[at].name().as_bytes());
        at += 1;
    }
    hash
}
