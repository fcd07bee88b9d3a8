//! The generator's own representation of a region: a graph of blocks in SSA form.
//!
//! Whatever is guessed is a check node, which names a [`FrameState`] to leave by. Whatever touches memory says which
//! class of word. So a pass needs to know nothing of bytecode, profiles or Cranelift.
//!
//! Only a jump passes values, and each target of a branch has no other way in. A loop's head has two: first the way
//! into the loop, and then the way round it.

mod flow;
mod fold;
mod memory;
mod op;
mod range;
mod text;

pub use flow::{ControlFlow, Loop};
pub use fold::Folded;
pub use memory::{Access, Class, Effect, NameId, Width, at};
pub use op::{Call, Comparison, Integer, Op, Real, Sort, Tag, Type};
pub use range::Range;

use rustc_hash::FxHashMap;
use sandpit_format::layout::{self, Kind};
use sandpit_format::native::{Ending, ExitFrame, FunctionId, Symbol};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

macro_rules! indices {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices!(Value, BlockId, StateId, SetId, SymbolId);

pub type Values = SmallVec<[Value; 4]>;

/// This path has ended: it has left the region, or gone on elsewhere.
#[derive(Debug)]
pub struct Ended;

pub type Flow<T = ()> = Result<T, Ended>;

/// Why a check would fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// This instruction of this function has guessed wrong.
    Guess(FunctionId, u32),
    /// It is nobody's fault, and no cause to compile again.
    Routine,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub arguments: Values,
    pub kind: Type,
    /// For a whole number.
    pub range: Range,
    /// For a check.
    pub reason: Reason,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<Value>,
    pub body: Vec<Value>,
    pub end: End,
    pub is_cold: bool,
}

#[derive(Clone, Debug, Default)]
pub enum End {
    /// The block is still being written.
    #[default]
    Open,
    Jump(BlockId, Vec<Value>),
    /// To the first block if the logical is true.
    Branch(Value, [BlockId; 2]),
    Return(Value),
    /// By this state.
    Leave(Value, Ending, Reason),
}

/// Says what the arguments of a `State` node are: a value for each slot, and then the words of each object.
#[derive(Clone, Debug)]
pub struct FrameState {
    pub frames: Vec<ExitFrame>,
    /// Words of the stack, counted from the one below the region's frame.
    pub slots: Vec<u32>,
    /// The header of each object that was never allocated, and how many words follow it.
    pub objects: Vec<(u64, usize)>,
    /// What to blame for a guess that a pass makes here, or `None` if such guesses have failed before.
    pub guesser: Option<Reason>,
}

#[derive(Clone, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// The first is the entry. One that cannot be reached from there is dead, and is never looked at.
    pub blocks: Vec<Block>,
    pub states: Vec<FrameState>,
    pub sets: Vec<Vec<i64>>,
    pub symbols: Vec<Symbol>,
    /// Words of the VM's stack that the region may touch.
    pub extent: u32,
    floating: FxHashMap<Op, Value>,
    /// For each value, the one that has taken its place, or itself.
    successors: Vec<Value>,
}

impl End {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            End::Jump(target, _) => std::slice::from_ref(target),
            End::Branch(_, targets) => targets,
            End::Open | End::Return(_) | End::Leave(..) => &[],
        }
    }

    pub fn values(&self) -> &[Value] {
        match self {
            End::Open => &[],
            End::Jump(_, arguments) => arguments,
            End::Branch(value, _) | End::Return(value) | End::Leave(value, ..) => std::slice::from_ref(value),
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            End::Open => &mut [],
            End::Jump(_, arguments) => arguments,
            End::Branch(value, _) | End::Return(value) | End::Leave(value, ..) => std::slice::from_mut(value),
        }
    }
}

/// The tag of a word that points at an object with this header.
pub fn tag_of_header(header: u64) -> Tag {
    let kinds = [Kind::Record, Kind::Array, Kind::Closure];
    kinds.into_iter().find(|kind| *kind as u8 == (header >> 40) as u8).map_or(Tag::OTHER, |kind| Tag::of(kind.tag()))
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn new_block(&mut self, is_cold: bool) -> BlockId {
        self.blocks.push(Block { is_cold, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// A node that is in no block yet.
    pub fn make(&mut self, op: Op, arguments: &[Value]) -> Value {
        let value = Value(self.nodes.len() as u32);
        let kind = self.type_of(op, arguments);
        let range = self.range_of(op, arguments, |argument| self[argument].range);
        self.nodes.push(Node { op, arguments: arguments.into(), kind, range, reason: Reason::Routine });
        self.successors.push(value);
        value
    }

    /// Adds a node to the end of a block, just as it is.
    pub fn append(&mut self, block: BlockId, op: Op, arguments: &[Value]) -> Value {
        let value = self.make(op, arguments);
        self[block].body.push(value);
        value
    }

    /// Adds a node that is no check, or finds a simpler way to its value.
    pub fn add(&mut self, block: BlockId, op: Op, arguments: &[Value]) -> Value {
        match self.fold(block, op, arguments, Reason::Routine) {
            Folded::To(value) => value,
            Folded::Kept | Folded::Fails => self.append(block, op, arguments),
        }
    }

    /// Adds a check of `value`. One that can never hold ends the block.
    pub fn check(&mut self, block: BlockId, op: Op, [value, state]: [Value; 2], reason: Reason) -> Flow<Value> {
        match self.fold(block, op, &[value, state], reason) {
            Folded::To(value) => Ok(value),
            Folded::Kept => {
                let check = self.append(block, op, &[value, state]);
                self[check].reason = reason;
                Ok(check)
            }
            Folded::Fails => {
                self[block].end = End::Leave(state, Ending::Guard, reason);
                Err(Ended)
            }
        }
    }

    pub fn add_parameter(&mut self, block: BlockId, kind: Type, range: Range) -> Value {
        let parameter = self.make(Op::Parameter, &[]);
        self[parameter].kind = kind;
        self[parameter].range = range;
        self[block].parameters.push(parameter);
        parameter
    }

    /// A parameter that holds each of these values, in the narrowest type that can.
    pub fn add_parameter_for(&mut self, block: BlockId, values: &[Value]) -> Value {
        let kind = values.iter().map(|value| self[*value].kind).reduce(Type::join).unwrap_or(Type::Word);
        let range = values.iter().map(|value| self[*value].range).reduce(Range::union).unwrap_or(Range::ANY);
        self.add_parameter(block, kind, range)
    }

    /// Takes out some of a block's parameters, and what the jumps from `sources` pass to them.
    pub fn retain_parameters(&mut self, block: BlockId, sources: &[BlockId], is_kept: impl Fn(Value) -> bool) {
        let kept: Vec<bool> = self[block].parameters.iter().map(|parameter| is_kept(*parameter)).collect();
        let thin = |values: &mut Vec<Value>| {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() != Some(&false));
        };
        thin(&mut self[block].parameters);
        for source in sources {
            if let End::Jump(_, arguments) = &mut self[*source].end {
                thin(arguments);
            }
        }
    }

    /// The one node of an operation that floats.
    pub fn constant(&mut self, op: Op) -> Value {
        if let Some(known) = self.floating.get(&op) {
            return *known;
        }
        let value = self.make(op, &[]);
        self.floating.insert(op, value);
        value
    }

    pub fn null(&mut self) -> Value {
        self.constant(Op::Special(layout::NULL))
    }

    pub fn whole(&mut self, number: i64) -> Value {
        self.constant(Op::Whole(number))
    }

    pub fn float(&mut self, number: f64) -> Value {
        self.constant(Op::Float(if number.is_nan() { f64::NAN } else { number }.to_bits()))
    }

    /// A whole number if it is exactly one, and otherwise a double.
    pub fn number(&mut self, number: f64) -> Value {
        let is_whole = number.fract() == 0.0 && number.abs() <= Range::EXACT.high as f64;
        if is_whole { self.whole(number as i64) } else { self.float(number) }
    }

    pub fn logical(&mut self, logical: bool) -> Value {
        self.constant(Op::Logical(logical))
    }

    pub fn symbol(&mut self, symbol: Symbol) -> Value {
        let known = self.symbols.iter().position(|known| *known == symbol);
        let index = known.unwrap_or_else(|| {
            self.symbols.push(symbol);
            self.symbols.len() - 1
        });
        self.constant(Op::Symbol(SymbolId(index as u32)))
    }

    pub fn set(&mut self, members: &[i64]) -> SetId {
        let mut members = members.to_vec();
        members.sort_unstable();
        let known = self.sets.iter().position(|known| *known == members);
        SetId(known.unwrap_or_else(|| {
            self.sets.push(members);
            self.sets.len() - 1
        }) as u32)
    }

    pub fn as_whole(&self, value: Value) -> Option<i64> {
        if let Op::Whole(number) = self[value].op { Some(number) } else { None }
    }

    pub fn as_number(&self, value: Value) -> Option<f64> {
        match self[value].op {
            Op::Whole(number) => Some(number as f64),
            Op::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn as_symbol(&self, value: Value) -> Option<&Symbol> {
        if let Op::Symbol(symbol) = self[value].op { Some(&self.symbols[symbol.index()]) } else { None }
    }

    pub fn as_text(&self, value: Value) -> Option<&str> {
        if let Symbol::Text(text) = self.as_symbol(value)? { Some(text) } else { None }
    }

    /// The arguments of a node, if it is of this operation.
    pub fn arguments_of(&self, value: Value, op: Op) -> Option<&[Value]> {
        (self[value].op == op).then_some(&self[value].arguments[..])
    }

    /// A whole number as another plus a constant.
    pub fn as_offset(&self, value: Value) -> (Value, i64) {
        match self.arguments_of(value, Op::Integer(Integer::Add)) {
            Some(&[base, addend]) if let Some(offset) = self.as_whole(addend) => (base, offset),
            _ => (value, 0),
        }
    }

    pub fn state_of(&self, node: Value) -> Option<&FrameState> {
        if let Op::State(state) = self[node].op { Some(&self.states[state.index()]) } else { None }
    }

    pub fn add_state(&mut self, block: BlockId, state: FrameState, values: &[Value]) -> Value {
        self.states.push(state);
        self.append(block, Op::State(StateId(self.states.len() as u32 - 1)), values)
    }

    /// A value, before anything was checked of it.
    pub fn origin(&self, mut value: Value) -> Value {
        loop {
            value = self.current(value);
            if !self[value].op.refines() {
                return value;
            }
            value = self[value].arguments[0];
        }
    }

    /// Has every use of `old` mean `new`. The uses themselves change when [`Self::update`] comes to them.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.successors[old.index()] = self.current(new);
    }

    pub fn current(&self, mut value: Value) -> Value {
        while self.successors[value.index()] != value {
            value = self.successors[value.index()];
        }
        value
    }

    /// Brings a node's arguments up to date with what has been replaced.
    pub fn update(&mut self, node: Value) {
        for at in 0..self[node].arguments.len() {
            self[node].arguments[at] = self.current(self[node].arguments[at]);
        }
    }

    pub fn update_end(&mut self, block: BlockId) {
        let mut end = std::mem::take(&mut self[block].end);
        end.values_mut().iter_mut().for_each(|value| *value = self.current(*value));
        self[block].end = end;
    }

    fn type_of(&self, op: Op, arguments: &[Value]) -> Type {
        use Op::*;
        match op {
            Special(_) | Slot(_) | Unallocated(_) | Parameter | Call(_) | FindField => Type::Word,
            Whole(_) | Integer(_) | Header { .. } | FindEntry | FindPlace => Type::Whole,
            ExpectIndex | AtLeast(_) | Truncate | Rounded => Type::Whole,
            Float(_) | Real(_) | ToFloat => Type::Float,
            Logical(_) | Compare(_) | CompareFloats(_) | Same | Is(_) | Among(_) | Not | SameText | Dice => {
                Type::Logical
            }
            Raw(_) | Vm | Frame | Globals | Spelling | Account | Clock => Type::Raw,
            Symbol(symbol) => type_of_symbol(&self.symbols[symbol.index()]),
            Select => self[arguments[1]].kind.join(self[arguments[2]].kind),
            Character => Type::Object(Tag::TEXT),
            TextHolder | HolderOf => Type::Object(Tag::OTHER),
            Expect(kind) | Assume(kind) => kind,
            Load(access) => access.width.result().0,
            New(header) => Type::Object(tag_of_header(header)),
            Anywhere | Guard(_) | Here | State(_) | Charge(_) | Enter | Poll | Landing => Type::Nothing,
            Spend | Settle | Store(_) | Returned(_) => Type::Nothing,
        }
    }

    /// The bounds of a node's result, given those of its arguments.
    pub fn range_of(&self, op: Op, arguments: &[Value], range: impl Fn(Value) -> Range) -> Range {
        let given = || if self[arguments[0]].kind == Type::Whole { range(arguments[0]) } else { Range::ANY };
        match op {
            Op::Whole(number) => Range::only(number),
            Op::Integer(integer) => integer.range(range(arguments[0]), range(arguments[1])).intersection(Range::ANY),
            Op::Header { mask, .. } => Range::new(0, mask.into()),
            Op::Select => range(arguments[1]).union(range(arguments[2])),
            Op::Assume(Type::Whole) if self[arguments[0]].kind == Type::Whole => given(),
            Op::Expect(Type::Whole) | Op::Assume(Type::Whole) => given().intersection(Range::SMALL),
            Op::ExpectIndex | Op::Rounded => Range::SMALL,
            Op::AtLeast(low) => given().intersection(Range::new(low.into(), given().high.max(low.into()))),
            Op::FindEntry | Op::FindPlace => Range::new(-1, Range::SMALL.high),
            Op::Load(access) => access.width.result().1,
            _ => Range::ANY,
        }
    }
}

fn type_of_symbol(symbol: &Symbol) -> Type {
    match symbol {
        Symbol::Text(_) => Type::Object(Tag::TEXT),
        Symbol::Closure(_) | Symbol::Builtin(_) => Type::Object(Tag::FUNCTION),
        Symbol::Handle(..) | Symbol::EmptyBuffer => Type::Object(Tag::OTHER),
        Symbol::Module(_) => Type::Word,
        _ => Type::Raw,
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
