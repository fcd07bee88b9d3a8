//! The operations of the IR. This file is its specification: each one's comment names its arguments, in order.

use super::memory::{Access, Effect};
use super::{Range, SetId, StateId, SymbolId};
use sandpit_format::layout;
use sandpit_format::native::Ending;

/// The top 16 bits of a word that is not a double.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tag(pub u16);

impl Tag {
    pub const INT: Tag = Tag::of(layout::INT);
    pub const SPECIAL: Tag = Tag::of(layout::NULL);
    pub const TEXT: Tag = Tag::of(layout::TEXT);
    pub const ARRAY: Tag = Tag::of(layout::ARRAY);
    pub const RECORD: Tag = Tag::of(layout::RECORD);
    pub const FUNCTION: Tag = Tag::of(layout::FUNCTION);
    pub const OTHER: Tag = Tag::of(layout::OTHER);

    pub const fn of(word: u64) -> Tag {
        Tag((word >> 48) as u16)
    }

    pub const fn bits(self) -> u64 {
        (self.0 as u64) << 48
    }
}

/// How a value is held. Whatever takes a [`Type::Word`] takes any other as well, and boxes it. So there is no
/// operation for boxing, and a pass may put a better known value in the place of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Any value of the language.
    Word,
    /// A whole number in 64 bits, within its node's range.
    Whole,
    Float,
    Logical,
    /// The address of an object with this tag.
    Object(Tag),
    /// 64 bits that are no value of the language.
    Raw,
    /// Nothing at run time: a state, a proof, or the result of what has none.
    Nothing,
}

impl Type {
    /// The narrowest that holds both.
    pub fn join(self, other: Type) -> Type {
        match (self, other) {
            _ if self == other => self,
            (Type::Whole | Type::Float, Type::Whole | Type::Float) => Type::Float,
            _ => Type::Word,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Type::Whole | Type::Float)
    }
}

/// A set of words that one look at the tag can tell from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Tagged(Tag),
    Number,
    /// A number, a logical or null.
    Immediate,
    /// An object other than a text.
    Compound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessOrEqual,
    /// Less, and not negative: an index and a length.
    Below,
}

/// Of whole numbers. Whoever adds a sum or product has made sure that it cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    Add,
    Subtract,
    Multiply,
    /// The divisor of these three is above zero, and that of the last is a constant.
    Remainder,
    Modulo,
    FlooredQuotient,
    Min,
    Max,
    Abs,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

/// Of doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Real {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceiling,
    Round,
    Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The first argument is the address to call. This many follow it in registers, after the VM.
    pub in_registers: u8,
    /// The rest are put on the VM's stack from this word of the frame on.
    pub stack_start: u32,
    /// If the callee is also given an address on that stack, how many words after the start that is.
    pub stack_pointer: Option<u8>,
    pub effect: Effect,
    /// Whether the callee may look at the fuel, or take some.
    pub uses_fuel: bool,
    /// Whether it may be a region, whose frame the machine's stack must have room for.
    pub goes_deeper: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // These lie in no block, and are made wherever they are used.
    /// Null or a hole.
    Special(u64),
    Logical(bool),
    Whole(i64),
    /// By its bits.
    Float(u64),
    Raw(u64),
    Symbol(SymbolId),
    /// What the region's frame held on entry, counted from the word below it. Nothing writes there before it leaves.
    Slot(u32),
    Vm,
    /// The address of the region's frame.
    Frame,
    /// The address of the top-level variables.
    Globals,
    /// The proof for a load that is safe wherever its address exists.
    Anywhere,
    /// In a state, one of that state's objects.
    Unallocated(u32),
    Parameter,

    // These depend on nothing but their arguments.
    Integer(Integer),
    Real(Real),
    /// `whole`
    ToFloat,
    /// `left, right`: both whole, or both raw.
    Compare(Comparison),
    CompareFloats(Comparison),
    /// `left, right`: whether they are the same word.
    Same,
    /// `word`
    Is(Sort),
    /// `whole`: whether it is in the set.
    Among(SetId),
    /// `logical`
    Not,
    /// `logical, if_true, if_false`
    Select,
    /// `object`: these bits of its header, which never change, shifted down by `shift`.
    Header {
        shift: u8,
        mask: u32,
    },
    /// `code`: the text of one ASCII character.
    Character,
    /// `text`: for a tiny one, a raw number that is equal and ordered as the text is. Otherwise 0.
    Spelling,
    /// `text`: the object that holds its bytes.
    TextHolder,
    /// `left, right`: whether two texts are equal. One is too short for that to be charged for.
    SameText,
    /// `accounts, realm`: the address of that one.
    Account,

    // These take a state last, and leave by it unless their argument is as they need.
    /// `logical, state`: it must be this. Gives a proof.
    Guard(bool),
    /// `value, state`: the same value in this type. A whole number must be a small integer.
    Expect(Type),
    /// `word, state`: as `Expect(Whole)`, for one that may be held as a double.
    ExpectIndex,
    /// `whole, state`
    AtLeast(i64),
    /// `float, state`: its whole part, which must fit 64 bits.
    Truncate,
    /// `float, state`: a double that has been rounded, as a small integer.
    Rounded,

    // These stay where they are put.
    /// The proof that control has come this far.
    Here,
    /// `value`: the same value in this type, which the way here has shown it to have.
    Assume(Type),
    /// `values…`: the interpreter's frames as they would be here, and the fuel.
    State(StateId),
    /// Takes steps from the fuel.
    Charge(i64),
    /// `whole`: takes that many.
    Spend,
    /// The fuel, less all that is owed.
    Clock,
    /// `account, clock`: has a mod pay its toll, and pay in the game's place for the steps since then.
    Settle,
    /// `state`: leaves unless the stacks have room for the region.
    Enter,
    /// `state`: leaves if the fuel has run out.
    Poll,
    /// `state`: ends the way into a loop, and keeps a state for whatever is hoisted out of it.
    Landing,
    /// True about one time in twenty.
    Dice,

    /// `object, index, proof`. The proof is what makes it safe, and the load never moves above it.
    Load(Access),
    /// `object, index, value`. A flag is only ever set.
    Store(Access),
    /// `words…`: a new object with this header. It never fails.
    New(u64),
    /// `map, key`: the word of the entry's value in the map's buffer, 0 if there is none, or -1 if the VM must look.
    FindEntry,
    /// `record, text`: the place that the VM's cache has for that field, or -1.
    FindPlace,
    /// `record, text`: that field, its own or inherited, if the VM's cache settles each step. Otherwise a hole.
    FindField,
    /// `record, place`: the record or its buffer, whichever has that place.
    HolderOf,
    /// `address, arguments…`
    Call(Call),
    /// `result, state`: leaves if a call gave a hole or used up the fuel.
    Returned(Ending),
}

impl Op {
    pub fn floats(self) -> bool {
        use Op::*;
        matches!(self, Special(_) | Logical(_) | Whole(_) | Float(_) | Raw(_) | Symbol(_) | Slot(_))
            || matches!(self, Vm | Frame | Globals | Anywhere | Unallocated(_))
    }

    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(self, Integer(_) | Real(_) | ToFloat | Compare(_) | CompareFloats(_) | Same | Is(_) | Among(_))
            || matches!(self, Not | Select | Header { .. } | Character | Spelling | TextHolder | SameText | Account)
    }

    pub fn is_check(self) -> bool {
        matches!(self, Op::Guard(_) | Op::Expect(_) | Op::ExpectIndex | Op::AtLeast(_) | Op::Truncate | Op::Rounded)
    }

    /// Whether its result is its first argument, only better known.
    pub fn refines(self) -> bool {
        let keeps_the_word = |wanted| wanted != Type::Float;
        matches!(self, Op::Expect(wanted) | Op::Assume(wanted) if keeps_the_word(wanted))
            || matches!(self, Op::AtLeast(_) | Op::ExpectIndex)
    }

    /// Whether it has to stay even if nothing uses its result.
    pub fn is_required(self) -> bool {
        use Op::*;
        self.is_check() || matches!(self, Charge(_) | Spend | Settle | Enter | Poll | Store(_) | Call(_) | Returned(_))
    }

    pub fn effect(self) -> Effect {
        match self {
            Op::Store(access) => Effect::Writes(access.class),
            Op::Call(call) => call.effect,
            _ => Effect::Nothing,
        }
    }
}

impl Integer {
    /// A unary operator takes its operand twice.
    pub fn range(self, left: Range, right: Range) -> Range {
        let filled = |high: i128| (high as u64 + 1).next_power_of_two() as i128 - 1;
        let shift = if right.low == right.high { right.low as u32 % 32 } else { 0 };
        let (left_most, right_most) = (left.most_if_positive(), right.most_if_positive());
        let up_to = |most: Option<i128>| most.map_or(Range::SMALL, |most| Range::new(0, most));
        match self {
            Integer::Add => left.combine(right, |a, b| a + b),
            Integer::Subtract => left.combine(right, |a, b| a - b),
            Integer::Multiply => left.combine(right, |a, b| a * b),
            Integer::Min => left.combine(right, i128::min),
            Integer::Max => left.combine(right, i128::max),
            Integer::Abs => Range::new(0, left.magnitude()),
            Integer::Remainder => {
                let most = (right.high - 1).min(left.magnitude()).max(0);
                Range::new(if left.low < 0 { -most } else { 0 }, most)
            }
            Integer::Modulo => Range::new(0, (right.high - 1).max(0)),
            Integer::FlooredQuotient => left.combine(right, |a, b| a.div_euclid(b.max(1))),
            Integer::And => up_to(left_most.into_iter().chain(right_most).min()),
            Integer::Or | Integer::Xor => up_to(left_most.zip(right_most).map(|(a, b)| filled(a.max(b)))),
            Integer::ShiftLeft if right.low == right.high => {
                up_to(left_most.map(|most| most << shift).filter(|most| *most <= Range::SMALL.high))
            }
            Integer::ShiftLeft => Range::SMALL,
            Integer::ShiftRight => up_to(left_most.map(|most| most >> shift)),
            Integer::ShiftRightUnsigned => Range::new(0, left_most.unwrap_or(u32::MAX.into()) >> shift),
        }
    }
}

impl Comparison {
    /// The verdict, where the ranges are enough to settle it.
    pub fn settle(self, left: Range, right: Range) -> Option<bool> {
        let gap = left.combine(right, |a, b| a - b);
        let (is_sure, is_impossible) = match self {
            Comparison::Equal => (gap == Range::only(0), gap.low > 0 || gap.high < 0),
            Comparison::Less => (gap.high < 0, gap.low >= 0),
            Comparison::LessOrEqual => (gap.high <= 0, gap.low > 0),
            Comparison::Below => (gap.high < 0 && left.low >= 0, gap.low >= 0 || left.high < 0),
        };
        (is_sure || is_impossible).then_some(is_sure)
    }
}
