//! Follows values through a program until nothing changes.
//!
//! Every variable, field and result is a cell whose type only grows. Walking a function's body notes the cells that it
//! reads, and when one of those grows the body is walked again. A function is first walked when it is first called.

mod builtins;
mod calls;
mod data;
mod inside;
mod objects;
mod walk;

pub use calls::Hook;
pub use objects::{Exposure, Keys, Object, Origin, Record, RecordId, Slot};

use crate::types::{Kinds, ObjectId, Sets, Type};
use crate::{Program, Source};
use foldhash::{HashMap, HashSet};
use sandpit_compiler::NamedFunction;
use sandpit_compiler::resolve::{Resolution, VariableId};
use sandpit_syntax::{FunctionId, NodeId, Symbol, Tree};
use std::cell::OnceCell;
use std::collections::VecDeque;

/// Deeper than this many nodes, a callee waits its turn rather than being walked from its call.
pub const DEEPEST_CALL: u32 = 200;
/// Real programs take about two steps for each node. One that takes this many is given up, so that time stays linear.
const STEPS_PER_NODE: usize = 60;
const FREE_STEPS: usize = 2_000_000;

pub struct Unit<'a> {
    pub source: &'a Source,
    pub tree: Tree<'a>,
    pub resolution: Resolution,
    functions: OnceCell<Vec<NamedFunction>>,
}

impl<'a> Unit<'a> {
    pub fn parse(source: &'a Source) -> Self {
        let mut tree = sandpit_syntax::parse(&source.label, &source.text);
        let resolution = sandpit_compiler::resolve_names(&mut tree);
        Self { source, tree, resolution, functions: OnceCell::new() }
    }

    pub fn functions(&self) -> &[NamedFunction] {
        self.functions.get_or_init(|| sandpit_compiler::named_functions(&self.tree))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: u32,
    pub node: NodeId,
}

/// The name of a field, the same in every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellId(u32);

#[derive(Clone, Copy, Default)]
struct Cell {
    holds: Type,
    /// The latest in a list of [`Flow::readings`], counted from 1.
    last_reading: u32,
    /// What happens to all that is put here.
    exposure: Exposure,
}

#[derive(Clone, Copy)]
struct Reading {
    body: BodyId,
    /// Which walk of the body this was. Only the latest matters.
    walk: u32,
    earlier: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BodyId(u32);

/// A function, or the top level of a file.
#[derive(Clone, Copy)]
pub struct Body {
    pub file: u32,
    pub function: Option<FunctionId>,
    pub result: CellId,
    /// An arrow shares that of the function around it.
    this: CellId,
    /// The function as a value.
    itself: Type,
    walks: u32,
    is_due: bool,
}

/// What is known of one source.
struct File {
    top: BodyId,
    first_variable: u32,
    /// By function, once the walk has come to it.
    bodies: Vec<Option<BodyId>>,
    /// By symbol, once it has been used as a field's name.
    names: Vec<Option<Name>>,
    /// By symbol, what a global or an endowment of that name is, once it has been asked.
    globals: Vec<Type>,
    /// By node.
    types: Vec<Type>,
}

pub struct Flow<'a> {
    pub program: &'a Program,
    pub units: &'a [Unit<'a>],
    files: Vec<File>,
    pub sets: Sets,
    cells: Vec<Cell>,
    readings: Vec<Reading>,
    bodies: Vec<Body>,
    due: VecDeque<BodyId>,
    /// The body being walked, and its file.
    body: BodyId,
    file: u32,
    depth: u32,
    steps: usize,
    most_steps: usize,

    names: Vec<&'a str>,
    name_ids: HashMap<&'a str, Name>,
    objects: Vec<(Object, Exposure)>,
    pub records: Vec<Record>,
    pub slots: Vec<Slot>,
    slot_ids: HashMap<(RecordId, Name), u32>,
    /// The objects that calls of built-ins make, one of each kind at a call.
    made: HashMap<(Site, builtins::Made), Type>,
    declared: HashMap<builtins::Declared, Type>,
    data: HashMap<(usize, &'a str), Type>,
    exposing: Vec<(Type, Exposure)>,

    pub hooks: Vec<Hook<'a>>,
    /// Whether some hook or event has a name that is computed.
    pub has_nameless_hooks: bool,
    /// The functions that a mod wraps through `$inside`. Each stands for its wrappers' `next`.
    pub wrapped_inside: HashSet<BodyId>,
    /// What the game exposes to its mods.
    api: CellId,
    /// What a mod exposes to others.
    mod_api: CellId,
    /// The fields that are read from, and written to, values that are unknown.
    pub read_blindly: HashSet<Name>,
    pub written_blindly: HashSet<Name>,
    /// Whether unknown values, such as those from a save, are given a parent.
    pub revives: bool,
}

impl<'a> Flow<'a> {
    pub fn solve(program: &'a Program, units: &'a [Unit<'a>]) -> Self {
        let mut flow = Self::new(program, units);
        for &root in &program.roots {
            let top = flow.files[root].top;
            flow.walk_first(top);
            // Whoever runs a module may look at all that it gives.
            flow.expose_cell(flow.body_of(top).result, Exposure::Seen);
            flow.settle();
        }
        // What nothing here calls may still be called from outside, with anything. In a dependency it only
        // shows which fields are meant to be read.
        let mut next = 0;
        while next < flow.bodies.len() && !flow.has_given_up() {
            let Body { file, function, walks, .. } = flow.bodies[next];
            let package = units[file as usize].source.package;
            if walks == 0 && function.is_some() {
                if package == 0 || Some(package) == program.game {
                    flow.call_blindly(BodyId(next as u32));
                }
                flow.walk_first(BodyId(next as u32));
                flow.settle();
            }
            next += 1;
        }
        flow
    }

    fn new(program: &'a Program, units: &'a [Unit<'a>]) -> Self {
        let nodes: usize = units.iter().map(|unit| unit.tree.nodes().len()).sum();
        let mut flow = Self {
            program,
            units,
            files: Vec::new(),
            sets: Sets::default(),
            cells: vec![Cell::default(); 2],
            readings: Vec::new(),
            bodies: Vec::new(),
            due: VecDeque::new(),
            body: BodyId(0),
            file: 0,
            depth: 0,
            steps: 0,
            most_steps: FREE_STEPS + nodes * STEPS_PER_NODE,
            names: Vec::new(),
            name_ids: HashMap::default(),
            objects: Vec::new(),
            records: Vec::new(),
            slots: Vec::new(),
            slot_ids: HashMap::default(),
            made: HashMap::default(),
            declared: HashMap::default(),
            data: HashMap::default(),
            exposing: Vec::new(),
            hooks: Vec::new(),
            has_nameless_hooks: false,
            api: CellId(0),
            mod_api: CellId(1),
            read_blindly: HashSet::default(),
            written_blindly: HashSet::default(),
            revives: false,
            wrapped_inside: HashSet::default(),
        };
        for (file, Unit { tree, resolution, .. }) in (0..).zip(units) {
            let first_variable = flow.cells.len() as u32;
            flow.cells.resize(flow.cells.len() + resolution.variables.len(), Cell::default());
            let this = flow.new_cell();
            let top = flow.new_body(file, None, this);
            flow.files.push(File {
                top,
                first_variable,
                bodies: vec![None; tree.function_count()],
                names: vec![None; tree.symbols.count()],
                globals: vec![Type::NOTHING; tree.symbols.count()],
                types: vec![Type::NOTHING; tree.nodes().len()],
            });
        }
        flow
    }

    /// What the game exposes, or with no game here what a mod does.
    pub fn exposed(&self) -> Type {
        let of_game = self.peek(self.api);
        if of_game.has_objects() || self.program.game.is_some() { of_game } else { self.peek(self.mod_api) }
    }

    pub fn returned_by(&self, file: u32) -> Type {
        self.peek(self.body_of(self.files[file as usize].top).result)
    }

    pub fn has_given_up(&self) -> bool {
        self.steps + self.sets.stored() > self.most_steps
    }

    fn settle(&mut self) {
        while !self.has_given_up() {
            if let Some(lost) = self.sets.overflowed.pop() {
                self.expose(lost, Exposure::Lost);
            } else if let Some((exposed, exposure)) = self.exposing.pop() {
                self.expose_now(exposed, exposure);
            } else if let Some(body) = self.due.pop_front() {
                self.bodies[body.0 as usize].is_due = false;
                self.walk(body);
            } else {
                return;
            }
        }
    }

    fn new_body(&mut self, file: u32, function: Option<FunctionId>, this: CellId) -> BodyId {
        let result = self.new_cell();
        self.bodies.push(Body { file, function, result, this, itself: Type::NOTHING, walks: 0, is_due: false });
        BodyId(self.bodies.len() as u32 - 1)
    }

    pub fn body_of(&self, body: BodyId) -> Body {
        self.bodies[body.0 as usize]
    }

    fn schedule(&mut self, body: BodyId) {
        if !std::mem::replace(&mut self.bodies[body.0 as usize].is_due, true) {
            self.due.push_back(body);
        }
    }

    /// Walks a body that has never been walked, so that its caller need not be walked again for the result.
    fn walk_first(&mut self, body: BodyId) {
        match self.body_of(body) {
            Body { walks: 0, is_due: false, .. } if self.depth < DEEPEST_CALL => self.walk(body),
            Body { walks: 0, .. } => self.schedule(body),
            _ => {}
        }
    }

    fn new_cell(&mut self) -> CellId {
        self.cells.push(Cell::default());
        CellId(self.cells.len() as u32 - 1)
    }

    pub fn peek(&self, cell: CellId) -> Type {
        self.cells[cell.0 as usize].holds
    }

    /// The current body will be walked again if the cell grows.
    #[inline]
    fn read(&mut self, cell: CellId) -> Type {
        let body = self.body;
        let walk = self.bodies[self.body.0 as usize].walks;
        let cell = &mut self.cells[cell.0 as usize];
        let earlier = cell.last_reading;
        match earlier.checked_sub(1).map(|latest| &mut self.readings[latest as usize]) {
            Some(latest) if latest.body == body => latest.walk = walk,
            _ => {
                self.readings.push(Reading { body, walk, earlier });
                cell.last_reading = self.readings.len() as u32;
            }
        }
        cell.holds
    }

    #[inline]
    fn write(&mut self, cell: CellId, value: Type) {
        let Cell { holds, exposure, .. } = self.cells[cell.0 as usize];
        let grown = self.sets.union(holds, value);
        if grown != holds {
            self.cells[cell.0 as usize].holds = grown;
            self.expose(value, exposure);
            self.wake_readers(cell);
        }
    }

    fn wake_readers(&mut self, cell: CellId) {
        let mut reading = std::mem::take(&mut self.cells[cell.0 as usize].last_reading);
        while let Some(index) = reading.checked_sub(1) {
            let Reading { body, walk, earlier } = self.readings[index as usize];
            if self.body_of(body).walks == walk {
                self.schedule(body);
            }
            reading = earlier;
        }
    }

    fn variable(&self, file: u32, variable: VariableId) -> CellId {
        CellId(self.files[file as usize].first_variable + variable.index() as u32)
    }

    fn intern(&mut self, name: &'a str) -> Name {
        *self.name_ids.entry(name).or_insert_with(|| {
            self.names.push(name);
            Name(self.names.len() as u32 - 1)
        })
    }

    #[inline]
    fn name(&mut self, file: u32, symbol: Symbol) -> Name {
        if let Some(name) = self.known_name(file, symbol) {
            return name;
        }
        let name = self.intern(&self.units[file as usize].tree[symbol]);
        self.files[file as usize].names[symbol.index()] = Some(name);
        name
    }

    pub fn known_name(&self, file: u32, symbol: Symbol) -> Option<Name> {
        self.files[file as usize].names[symbol.index()]
    }

    pub fn name_spelt(&self, name: &str) -> Option<Name> {
        self.name_ids.get(name).copied()
    }

    pub fn spelling(&self, name: Name) -> &'a str {
        self.names[name.0 as usize]
    }

    pub fn type_at(&self, Site { file, node }: Site) -> Type {
        self.files[file as usize].types[node.index()]
    }

    pub fn type_of_variable(&self, file: u32, variable: VariableId) -> Type {
        self.peek(self.variable(file, variable))
    }

    pub fn object(&self, object: ObjectId) -> Object {
        self.objects[object.0 as usize].0
    }

    pub fn objects_in(&self, of: Type) -> impl Iterator<Item = Object> {
        self.sets.objects(of).iter().map(|&object| self.object(object))
    }

    /// The one thing that a value can be, unless it is null.
    pub fn only_object(&self, of: Type) -> Option<Object> {
        let is_plain = of.may_be(Kinds::UNKNOWN | Kinds::NUMBER | Kinds::TEXT | Kinds::LOGICAL);
        match self.sets.objects(of) {
            &[only] if !is_plain => Some(self.object(only)),
            _ => None,
        }
    }

    /// Visits each object that a value may be, and unites what the visits give.
    #[inline]
    fn for_each(&mut self, of: Type, mut visit: impl FnMut(&mut Self, Object) -> Type) -> Type {
        let mut all = Type::NOTHING;
        for index in 0..self.sets.objects(of).len() {
            self.steps += 1;
            let found = visit(self, self.object(self.sets.objects(of)[index]));
            all = self.sets.union(all, found);
        }
        all
    }
}
