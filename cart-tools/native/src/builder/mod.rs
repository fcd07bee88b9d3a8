//! The walk over a region. Each file here is one side of the same [`Builder`].

mod arithmetic;
mod boxing;
mod calls;
mod comparing;
mod counting;
mod elements;
mod emit;
mod exits;
mod fields;
mod helpers;
mod intrinsics;
mod loops;
mod merging;
mod objects;
mod places;
mod tables;
mod variables;
mod walk;

use crate::state::{NameId, State};
use crate::subject::Subject;
use crate::value::{Form, Range, SymbolId, Val};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value};
use cranelift_codegen::isa::CallConv;
use loops::LoopPlan;
use rustc_hash::{FxHashMap, FxHashSet};
use sandpit_format::native::{Artifact, Exit, FUEL_MARGIN, FunctionId, Hot, Options, Program, RegionId, Symbol};
use sandpit_format::opcode::{CONSTANT_B, CONSTANT_C, Instruction};
use sandpit_format::pool::{Constant, Pool};
use sandpit_format::profile::seen;
use std::collections::BTreeMap;
use std::mem::offset_of;
use std::rc::Rc;

/// The most instructions that one region may walk, inlined and peeled ones included. It caps compile time.
const MAX_WALKED: usize = 6000;
/// The most values at all its exits and merges together. With many live registers, a short region could be vast.
const MAX_HANDED_ON: usize = 40_000;

/// This path has ended: it has left the region, or gone on elsewhere.
pub struct Ended;
type Flow<T = ()> = Result<T, Ended>;

/// What earlier walks over the same region have found out.
#[derive(Default)]
pub struct Plans<'p> {
    subjects: FxHashMap<FunctionId, Option<Rc<Subject<'p>>>>,
    loops: FxHashMap<u64, LoopPlan>,
    /// Whether each call is inlined, so that every walk and both copies of a peeled loop agree.
    inlined: FxHashMap<u64, bool>,
    /// Whether this walk went on an assumption that was wrong.
    pub changed: bool,
}

/// The region's own function, or one that is being inlined.
struct Frame<'p> {
    subject: Rc<Subject<'p>>,
    /// In words from the region's frame.
    offset: usize,
    pc: u32,
    /// Stands for the calls that lead here.
    chain: u64,
    /// The paths that are waiting at later instructions, and at the heads of the loops being walked.
    forward: BTreeMap<u32, Vec<State>>,
    backward: BTreeMap<u32, Vec<State>>,
}

pub struct Builder<'f, 'p> {
    cursor: FuncCursor<'f>,
    program: &'p dyn Program,
    plans: &'f mut Plans<'p>,
    options: Options,
    /// The instructions of the region's own function that belong to it.
    span: (u32, u32),
    frames: Vec<Frame<'p>>,
    state: State,
    /// Whether `state` is a path that goes on.
    is_alive: bool,

    vm: Value,
    frame: Value,
    /// What each slot held on entry. One that still does need not be written on leaving.
    entry_slots: Vec<Val>,
    /// Words of the stack that the region may touch.
    extent: usize,
    exit_values: StackSlot,
    leaving: Block,
    exits: Vec<Exit>,
    symbols: Vec<Symbol>,
    symbol_ids: FxHashMap<Symbol, SymbolId>,
    names: FxHashMap<&'p str, NameId>,

    /// The bounds of each whole number wherever it exists, where those are not [`Range::SMALL`].
    ranges: FxHashMap<Value, Range>,
    wide: FxHashSet<Value>,
    /// Where each word was loaded from, and in which era.
    origins: FxHashMap<Value, (Value, i32, u32)>,
    /// The form that each word was taken to have: a whole number if ever, or else the first.
    wishes: FxHashMap<Value, Form>,
    /// The dividend and constant divisor of each quotient of whole numbers, in case it is floored.
    quotients: FxHashMap<Value, (Val, i64)>,
    /// Each whole number that is another plus a constant.
    offsets: FxHashMap<Value, (Value, i32)>,
    /// The addresses of the containers that have been written to.
    written: FxHashSet<Value>,
    sums: FxHashMap<Value, counting::Sum>,
    /// The plans of the loops being walked, outermost first.
    open_loops: Vec<loops::OpenLoop>,
    next_id: u32,
    walked: usize,
    handed_on: usize,
    /// All the steps that the region charges for, which bounds what it can between two tests of the fuel.
    charged: i64,
}

impl<'f, 'p> Builder<'f, 'p> {
    /// Walks the region once. The artifact has all but its code.
    pub fn build(
        function: &'f mut ir::Function,
        convention: CallConv,
        program: &'p dyn Program,
        plans: &'f mut Plans<'p>,
        region: RegionId,
        options: Options,
    ) -> Option<Artifact> {
        let subject = plans.subject(program, region.function)?;
        let span = match region.loop_head {
            Some(head) => (head, subject.loop_at(head)?),
            None => (0, subject.code.len() as u32 - 1),
        };
        function.signature = emit::signature(convention, 2);
        let exit_values = function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3));
        let [entry, leaving] = [(); 2].map(|()| function.dfg.make_block());
        function.layout.append_block(entry);
        let [vm, frame] = [(); 2].map(|()| function.dfg.append_block_param(entry, I64));
        let mut cursor = FuncCursor::new(function).at_bottom(entry);
        let fuel = cursor.ins().load(I64, emit::TRUSTED, vm, offset_of!(Hot, fuel) as i32);
        let mut builder = Builder {
            cursor,
            program,
            plans,
            options,
            span,
            extent: subject.profiled.outline.registers as usize,
            frames: vec![Frame::new(subject, 0, span.0, 0)],
            state: State::new(entry, fuel),
            is_alive: true,
            vm,
            frame,
            entry_slots: Vec::new(),
            exit_values,
            leaving,
            exits: Vec::new(),
            symbols: Vec::new(),
            symbol_ids: FxHashMap::default(),
            names: FxHashMap::default(),
            ranges: FxHashMap::default(),
            wide: FxHashSet::default(),
            origins: FxHashMap::default(),
            wishes: FxHashMap::default(),
            quotients: FxHashMap::default(),
            offsets: FxHashMap::default(),
            written: FxHashSet::default(),
            sums: FxHashMap::default(),
            open_loops: Vec::new(),
            next_id: 0,
            walked: 0,
            handed_on: 0,
            charged: 0,
        };
        builder.walk_region();
        let fits = !builder.is_too_large() && builder.charged < FUEL_MARGIN;
        let Builder { exits, symbols, .. } = builder;
        let (code, relocations, shapes, functions) = Default::default();
        fits.then_some(Artifact { region, code, relocations, symbols, exits, shapes, functions })
    }

    /// Once this holds, the walk only winds itself up, and the region is declined.
    fn is_too_large(&self) -> bool {
        self.walked > MAX_WALKED || self.handed_on > MAX_HANDED_ON
    }

    fn here(&self) -> &Frame<'p> {
        &self.frames[self.frames.len() - 1]
    }

    fn here_mut(&mut self) -> &mut Frame<'p> {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    fn subject(&self) -> Rc<Subject<'p>> {
        self.here().subject.clone()
    }

    fn pool(&self) -> Pool<'p> {
        self.here().subject.profiled.pool
    }

    fn instruction(&self) -> Instruction {
        self.here().subject.code[self.here().pc as usize]
    }

    /// Whether the instruction in hand has met any of these cases. One that is not trusted has met them all.
    fn has_seen(&self, cases: u8) -> bool {
        let seen = self.here().subject.profiled.seen[self.here().pc as usize];
        let is_unknown = self.options.wary && seen & (seen::RAN | seen::FAILED) != seen::RAN;
        is_unknown || seen & cases != 0
    }

    /// Whether this instruction may guess at what the profile does not record.
    fn may_guess(&self) -> bool {
        !self.has_seen(seen::FAILED)
    }

    fn slot(&self, register: impl Into<u32>) -> usize {
        1 + self.here().offset + register.into() as usize
    }

    fn get(&self, register: impl Into<u32>) -> Val {
        self.state.resolve(self.state.slots[self.slot(register)])
    }

    fn set(&mut self, register: impl Into<u32>, val: Val) {
        let slot = self.slot(register);
        self.state.slots[slot] = val;
    }

    fn b(&mut self) -> Val {
        let it = self.instruction();
        if it.constant == CONSTANT_B { self.constant(it.k) } else { self.get(it.b) }
    }

    fn c(&mut self) -> Val {
        let it = self.instruction();
        if it.constant == CONSTANT_C { self.constant(it.k) } else { self.get(it.c) }
    }

    fn listed(&self) -> Vec<Val> {
        self.pool().list(self.instruction().d).iter().map(|register| self.get(register)).collect()
    }

    /// Ends the instruction with its result.
    fn give(&mut self, result: Val) -> Flow {
        self.set(self.instruction().a, result);
        Ok(())
    }

    fn constant(&mut self, index: u32) -> Val {
        match self.pool().constant(index) {
            Some(Constant::Logical(logical)) => Val::logical(logical),
            Some(Constant::Number(number)) => Val::number(number),
            Some(Constant::Text(text)) => Val::Static(self.symbol(Symbol::Text(text.to_owned()))),
            Some(Constant::Null) | None => Val::NULL,
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        *self.symbol_ids.entry(symbol).or_insert_with_key(|symbol| {
            // Asking after a function is what has the VM check it when the code is loaded.
            if let Symbol::Routine(function) | Symbol::Closure(function) | Symbol::Handle(function, _) = symbol {
                self.program.outline(*function);
            }
            self.symbols.push(symbol.clone());
            SymbolId(self.symbols.len() as u32 - 1)
        })
    }

    fn fresh_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }

    fn charge(&mut self, steps: impl Into<i64>) {
        let steps = steps.into();
        self.state.owed += steps;
        self.charged += steps;
    }
}

impl<'p> Frame<'p> {
    fn new(subject: Rc<Subject<'p>>, offset: usize, pc: u32, chain: u64) -> Self {
        Frame { subject, offset, pc, chain, forward: BTreeMap::new(), backward: BTreeMap::new() }
    }

    fn registers(&self) -> usize {
        self.subject.profiled.outline.registers as usize
    }
}

impl<'p> Plans<'p> {
    fn subject(&mut self, program: &'p dyn Program, function: FunctionId) -> Option<Rc<Subject<'p>>> {
        let read = || Subject::new(function, program.profile(function)?).map(Rc::new);
        self.subjects.entry(function).or_insert_with(read).clone()
    }
}

/// A number that stands for `parts`, the same in every walk.
fn key(parts: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}
