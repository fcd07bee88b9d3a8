//! The running console as the generator sees it.

use crate::world::Routine;
use crate::{BuiltinId, Shape, World};
use rustc_hash::FxBuildHasher;
use sandpit_format::declarations::Form;
use sandpit_format::native::{Artifact, Callable, FunctionId, Profiled, Program, ShapeKeys, SiteProfile};
use sandpit_format::opcode::Op;
use sandpit_format::pool::Function;
use sandpit_format::profile::{Path, Place};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;

/// Answers one compilation's questions, and notes what it was told.
pub(super) struct Survey<'w> {
    world: &'w World,
    /// Each function that was asked about, with a hash of its profile.
    functions: RefCell<BTreeMap<FunctionId, u64>>,
    shapes: RefCell<BTreeSet<u32>>,
}

/// What a function's cells have seen so far.
#[derive(Hash)]
struct Observed {
    seen: Vec<u8>,
    crossings: Vec<u64>,
    sites: Vec<SiteProfile>,
}

fn observe(routine: &Routine) -> Option<Observed> {
    let cells = routine.code.get()?.instructions();
    // A site learns before its cell says that it has run, so the cells are read first.
    let seen: Vec<u8> = cells.iter().map(|cell| cell.seen()).collect();
    let sites = (0..).zip(cells).filter(|(_, cell)| cell.has_site()).map(|(instruction, cell)| {
        let site = cell.site();
        let member = |(class, member): (u32, &crate::world::Builtin)| Path {
            shapes: std::array::from_fn(|depth| if depth == 0 { class } else { 0 }),
            depth: 0,
            place: Place::Member(member.id.0),
            becomes: 0,
        };
        SiteProfile {
            instruction,
            paths: site.paths().copied().chain(site.members().map(member)).collect(),
            callees: site.callees().collect(),
            has_met_fresh_closure: site.has_met_fresh_closure.load(Relaxed),
            chain: site.chain().collect(),
            header: if matches!(cell.op, Op::NewRecord | Op::NewChild) { cell.x() } else { 0 },
        }
    });
    Some(Observed { seen, crossings: cells.iter().map(|cell| cell.crossings()).collect(), sites: sites.collect() })
}

/// Tells whether the interpreter has learned anything about these functions since their code was made.
pub(super) fn profile_hash(routines: impl Iterator<Item = &'static Routine>) -> u64 {
    let learned = |routine| {
        // A site that takes turns between hooks has learned nothing by that.
        let mut observed = observe(routine)?;
        observed.sites.iter_mut().for_each(|site| site.chain.clear());
        Some(observed)
    };
    routines.fold(0, |sum, routine| sum.wrapping_add(FxBuildHasher.hash_one(learned(routine))))
}

impl<'w> Survey<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, functions: RefCell::default(), shapes: RefCell::default() }
    }

    fn routine(&self, function: FunctionId) -> Option<&'static Routine> {
        let routine = self.world.routine(function)?;
        self.functions.borrow_mut().entry(function).or_insert_with(|| profile_hash([routine].into_iter()));
        Some(routine)
    }

    /// Lists in the artifact all that it may have assumed, and gives the hash of the profile that it was made from.
    pub fn complete(self, artifact: &mut Artifact) -> Option<u64> {
        let (functions, shapes) = (self.functions.into_inner(), self.shapes.into_inner());
        let fingerprint = |&function| Some((function, self.world.routine(function)?.unit.fingerprint()));
        artifact.functions = functions.keys().map(fingerprint).collect::<Option<_>>()?;
        let keys = |shape: Shape| shape.keys().iter().map(|key| key.as_str().to_owned()).collect();
        let shapes = shapes.into_iter().filter_map(Shape::with_id);
        artifact.shapes =
            shapes.map(|it| ShapeKeys { id: it.id(), capacity: it.capacity() as u16, keys: keys(it) }).collect();
        Some(functions.values().fold(0, |sum: u64, hash| sum.wrapping_add(*hash)))
    }
}

impl Program for Survey<'_> {
    fn profile(&self, function: FunctionId) -> Option<Profiled<'_>> {
        let routine = self.routine(function).filter(|it| it.unit.source.native && !it.entry.is_superseded())?;
        let Observed { seen, crossings, sites } = observe(routine)?;
        let mut shapes = self.shapes.borrow_mut();
        for site in &sites {
            let paths = site.paths.iter().filter(|path| !matches!(path.place, Place::Member(_)));
            shapes.extend(
                paths.flat_map(|path| path.shapes.into_iter().chain([path.becomes])).chain([site.header as u32]),
            );
        }
        let unit = routine.unit;
        Some(Profiled {
            pool: unit.pool(),
            outline: routine.outline,
            first_function: unit.first_function,
            first_global: unit.first_global + 1,
            is_engine: unit.is_engine(),
            is_mods: unit.source.spender != crate::Spender::GAME,
            crossings,
            seen,
            sites,
        })
    }

    fn outline(&self, function: FunctionId) -> Option<Function> {
        let routine = self.routine(function)?;
        // The frame is laid out by these, which are clamped, before the function is verified.
        Some(Function { parameters: routine.parameters, registers: routine.registers, ..routine.outline })
    }

    fn identity(&self, function: FunctionId) -> FunctionId {
        self.world.routine(function).map_or(function, |routine| routine.identity().id())
    }

    fn callable(&self, builtin: BuiltinId) -> Callable {
        let Some(builtin) = self.world.builtin(builtin) else { return Callable::Interpreted };
        let kind = builtin.declaration.endowment().and_then(sandpit_kernel::Kind::from_name);
        match builtin.routine {
            // These look at the frames, which only the interpreter keeps.
            _ if kind.is_some_and(|kind| kind.group() == sandpit_kernel::Group::Debugging) => Callable::Interpreted,
            None => Callable::Binding(builtin.cost),
            Some(routine) if builtin.cost == 0 && builtin.declaration.form == Form::Function => {
                Callable::Function(routine.id())
            }
            Some(_) => Callable::Interpreted,
        }
    }

    fn place(&self, shape: u32, name: &str) -> Option<Place> {
        let shape = Shape::with_id(shape)?;
        shape.keys().iter().position(|key| key.as_str() == name).map(|field| shape.place(field))
    }
}
