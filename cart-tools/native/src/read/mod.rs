//! Reads a region's bytecode into a graph. Each file here deals with some of the instructions.
//!
//! The reader turns the profile into checks and decides what to inline. It optimizes nothing but by folding, which is
//! what tells it the callee of a callback.

mod arithmetic;
mod built_ins;
mod calls;
mod comparing;
mod coroutines;
mod elements;
mod emit;
mod exits;
mod fields;
mod helpers;
mod hooks;
mod intrinsics;
mod loops;
mod objects;
mod paths;
mod subject;
mod tables;
mod views;
mod walk;

use crate::ir::{Graph, Op as Ir, Value};
use paths::Path;
use rustc_hash::{FxHashMap, FxHashSet};
use sandpit_format::native::{FUEL_MARGIN, FunctionId, Options, Program, RegionId, SiteProfile, Start, Symbol};
use sandpit_format::opcode::{CONSTANT_B, CONSTANT_C, Instruction};
use sandpit_format::pool::{Constant, Pool};
use sandpit_format::profile::{self, seen};
use std::collections::BTreeMap;
use std::rc::Rc;
use subject::Subject;

/// The most instructions that one region may walk, inlined ones included. These two cap the time and memory of compiling.
const MAX_WALKED: usize = 6000;
/// The most values at all its states and merges together. With many live registers, a short region could be vast.
const MAX_HANDED_ON: usize = 60_000;
const MAX_READINGS: usize = 5;

/// What one reading of a region leaves for the next.
#[derive(Default)]
struct Plans<'p> {
    subjects: FxHashMap<FunctionId, Option<Rc<Subject<'p>>>>,
    /// Whether each call is inlined, so that all readings and both copies of a peeled loop agree.
    inlined: FxHashMap<u64, bool>,
    /// Whether one function calls another or a built-in, within so many calls.
    leads_to: FxHashMap<(FunctionId, u32, usize), bool>,
    /// The loops whose first pass is to be read on its own.
    peeled: FxHashSet<u64>,
    /// The calls of hooks whose wrappers cannot be inlined, and whether this reading has found that out too late.
    called_out: FxHashSet<u64>,
    is_spoiled: bool,
}

/// The region's own function, or one that is being inlined.
struct Frame<'p> {
    subject: Rc<Subject<'p>>,
    /// In words from the region's frame.
    offset: usize,
    pc: u32,
    /// Stands for the calls that lead here.
    chain: u64,
    /// The proof that this is the function that was called, which makes its captures and variables safe to load.
    proof: Value,
    route: hooks::Route,
    /// The receiver of the method that it is calling, and the few ways in which that method has been found.
    receiver: Option<(Value, Vec<profile::Path>)>,
    /// The paths that are waiting at later instructions, and at the heads of the loops being walked.
    forward: BTreeMap<u32, Vec<Path>>,
    backward: BTreeMap<u32, Vec<Path>>,
}

/// How much the region has cost so far.
#[derive(Default)]
struct Size {
    walked: usize,
    handed_on: usize,
    /// All the steps that the region charges for, which bounds what it can between two tests of the fuel.
    charged: i64,
}

struct Reader<'r, 'p> {
    graph: Graph,
    program: &'p dyn Program,
    plans: &'r mut Plans<'p>,
    options: Options,
    /// The instructions of the region's own function that belong to it.
    span: (u32, u32),
    frames: Vec<Frame<'p>>,
    path: Path,
    /// Whether `path` goes on.
    is_alive: bool,
    open_loops: usize,
    names: FxHashMap<&'p str, crate::ir::NameId>,
    /// The whole numbers that by the profile outgrow a small integer. Any other is guessed to fit, whatever its range.
    wide: FxHashSet<Value>,
    size: Size,
    /// The coroutine that the region goes on with, if it starts after a `yield`.
    resumed: Option<Rc<coroutines::Resumed>>,
}

/// `None` if the region is too large, or is not one that can be compiled.
pub fn read(program: &dyn Program, region: RegionId, options: Options) -> Option<Graph> {
    let mut plans = Plans::default();
    let mut best = None;
    for _ in 0..MAX_READINGS {
        let peeled = plans.peeled.len();
        let graph = read_once(program, &mut plans, region, options);
        if !std::mem::take(&mut plans.is_spoiled) {
            best = graph.or(best);
            if peeled > 0 || plans.peeled.is_empty() {
                break;
            }
        }
    }
    best
}

fn read_once<'p>(program: &'p dyn Program, plans: &mut Plans<'p>, region: RegionId, options: Options) -> Option<Graph> {
    let subject = plans.subject(program, region.function)?;
    let span = match region.start {
        Start::Loop(head) => (head, subject.loop_at(head)?),
        Start::Call | Start::Resumption(_) => (0, subject.code.len() as u32 - 1),
    };
    let mut graph = Graph::default();
    graph.extent = subject.profiled.outline.registers;
    let path = Path::new(graph.new_block(false));
    let frame = Frame::new(subject, 0, 0, graph.constant(Ir::Anywhere));
    let mut reader = Reader {
        graph,
        program,
        plans,
        options,
        span,
        frames: vec![Frame { pc: span.0, ..frame }],
        path,
        is_alive: true,
        open_loops: 0,
        names: FxHashMap::default(),
        wide: FxHashSet::default(),
        size: Size::default(),
        resumed: None,
    };
    match region.start {
        Start::Resumption(pause) => reader.walk_resumption(pause)?,
        Start::Call | Start::Loop(_) => reader.walk_region(),
    }
    (!reader.is_too_large() && reader.size.charged < FUEL_MARGIN).then_some(reader.graph)
}

impl<'p> Reader<'_, 'p> {
    /// Once this holds, the walk only winds itself up, and the region is declined.
    fn is_too_large(&self) -> bool {
        self.size.walked > MAX_WALKED || self.size.handed_on > MAX_HANDED_ON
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

    fn site(&self) -> &SiteProfile {
        self.here().subject.site(self.here().pc)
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

    /// A register that was never written reads as null.
    fn get(&mut self, register: impl Into<u32>) -> Value {
        self.path.slots[self.slot(register)].unwrap_or_else(|| self.graph.null())
    }

    fn set(&mut self, register: impl Into<u32>, value: Value) {
        let slot = self.slot(register);
        self.path.slots[slot] = Some(value);
    }

    fn b(&mut self) -> Value {
        let it = self.instruction();
        if it.constant == CONSTANT_B { self.constant(it.k) } else { self.get(it.b) }
    }

    fn c(&mut self) -> Value {
        let it = self.instruction();
        if it.constant == CONSTANT_C { self.constant(it.k) } else { self.get(it.c) }
    }

    fn listed(&mut self) -> Vec<Value> {
        self.pool().list(self.instruction().d).iter().map(|register| self.get(register)).collect()
    }

    /// Ends the instruction, with its result if it has one.
    fn give(&mut self, result: Value) -> crate::ir::Flow {
        let it = self.instruction();
        if it.op().operands()[0] == sandpit_format::opcode::Operand::Out {
            self.set(it.a, result);
        }
        Ok(())
    }

    fn constant(&mut self, index: u32) -> Value {
        match self.pool().constant(index) {
            Some(Constant::Logical(logical)) => self.graph.logical(logical),
            Some(Constant::Number(number)) => self.graph.number(number),
            Some(Constant::Text(text)) => self.symbol(Symbol::Text(text.to_owned())),
            Some(Constant::Null) | None => self.graph.null(),
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Value {
        // Asking after a function is what has the VM check it when the code is loaded.
        if let Symbol::Routine(function)
        | Symbol::Closure(function)
        | Symbol::Handle(function, _)
        | Symbol::Cell(function, _) = symbol
        {
            self.program.outline(function);
        }
        self.graph.symbol(symbol)
    }

    fn charge(&mut self, steps: impl Into<i64>) {
        let steps = steps.into();
        if steps != 0 {
            self.add(Ir::Charge(steps), &[]);
            self.size.charged += steps;
        }
    }
}

impl<'p> Frame<'p> {
    fn new(subject: Rc<Subject<'p>>, offset: usize, chain: u64, proof: Value) -> Self {
        Frame {
            subject,
            offset,
            pc: 0,
            chain,
            proof,
            route: hooks::Route::default(),
            receiver: None,
            forward: BTreeMap::new(),
            backward: BTreeMap::new(),
        }
    }

    fn registers(&self) -> usize {
        self.subject.profiled.outline.registers as usize
    }

    /// Stands for the instruction in hand and the calls that lead to it, the same in every reading.
    fn name_with(&self, detail: u32) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        BuildHasherDefault::<DefaultHasher>::default().hash_one((self.chain, self.pc, detail))
    }
}

impl<'p> Plans<'p> {
    fn subject(&mut self, program: &'p dyn Program, function: FunctionId) -> Option<Rc<Subject<'p>>> {
        let read = || Subject::new(function, program.profile(function)?).map(Rc::new);
        self.subjects.entry(function).or_insert_with(read).clone()
    }
}
