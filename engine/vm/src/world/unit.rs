//! Units: one source file each, as one package instance holds it. A unit's functions are set up when first needed.

use super::World;
use super::succession::Successor;
use crate::heap::Object;
use crate::interpreter::{Code, FirstCell, Ip};
use crate::word::Word;
use crate::{Continuation, Cx, ErrorKind, Handle, Opaque, Raised, Result, Value};
use parking_lot::RwLock;
use sandpit_format::layout::{self, BUILTIN_BIT, Kind, flag};
use sandpit_format::pool::notes::Notes;
use sandpit_format::pool::{self, Fault, MAX_REGISTERS, Pool, Position};
use std::hash::BuildHasher;
use std::sync::atomic::AtomicPtr;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId(pub u32);

type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The one top-level variable that is no unit's.
pub(crate) const DEBUGGERS_GLOBAL: usize = 0;

#[derive(Clone)]
pub struct UnitSource {
    /// The file's name in messages.
    pub path: String,
    pub package: String,
    pub pool: SharedBytes,
    /// The source. The engine's own units have none, which keeps them out of call stacks.
    pub text: SharedBytes,
    /// One for each entry of the pool's import table.
    pub imports: Vec<Import>,
    /// The package instance's handle for an endowment. It is asked for when code that mentions one first runs.
    pub handles: Arc<dyn Fn(sandpit_kernel::Kind) -> Handle + Send + Sync>,
    /// Whether policy lets this unit be compiled to native code.
    pub native: bool,
    pub spender: crate::Spender,
}

#[derive(Clone)]
pub enum Import {
    /// A unit, by its place among those that are added together.
    Unit(u32),
    /// A standard module that is declared, such as `math`.
    Module(String),
    /// Whatever the host makes, each time that the import runs.
    #[expect(clippy::type_complexity)]
    Host(Arc<dyn for<'v> Fn(&mut Cx<'v>) -> Result<Value<'v>> + Send + Sync>),
}

pub(crate) struct Unit {
    pub id: UnitId,
    pub source: UnitSource,
    pub library: bool,
    /// The first of the units that were added with this one.
    first_sibling: UnitId,
    /// Where an actor keeps this unit's result. Its top-level variables follow.
    pub first_global: u32,
    pub end_global: u32,
    /// Where those of the next unit may start.
    free_global: u32,
    pub first_function: u32,
    pub end_function: u32,
    routines: OnceLock<Box<[Routine]>>,
    fingerprint: OnceLock<u64>,
    notes: OnceLock<Option<Box<Notes>>>,
    /// Itself, unless it is an annex.
    pub origin: UnitId,
    pub(super) successor: OnceLock<UnitId>,
}

/// A function of a unit: what all its closures, in every actor, have in common.
#[repr(C)]
pub(crate) struct Routine {
    /// The function as a static object, for when it captures nothing. Its second word points back here.
    closure: [u64; 2],
    /// Where a call from native code starts.
    pub native: AtomicPtr<()>,
    /// Where a call starts. Until the first one, that is a stub which makes `code`.
    pub entry: FirstCell,
    pub parameters: u32,
    pub registers: u32,
    pub cost: u32,
    pub index: u32,
    pub outline: pool::Function,
    pub unit: &'static Unit,
    pub code: OnceLock<Code>,
    /// What runs in its place, since its file was reloaded.
    pub(super) successor: RwLock<Option<Arc<Successor>>>,
    /// The first of those that it runs in place of, if none of them captures anything.
    pub(super) elder: OnceLock<&'static Routine>,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    use sandpit_format::native::routine::{COST, NATIVE, PARAMETERS, REGISTERS};
    use std::mem::offset_of;
    assert!(offset_of!(Routine, native) == NATIVE as usize && offset_of!(Routine, parameters) == PARAMETERS as usize);
    assert!(offset_of!(Routine, registers) == REGISTERS as usize && offset_of!(Routine, cost) == COST as usize);
};

impl Unit {
    pub(super) fn new(
        source: UnitSource,
        previous: Option<&Unit>,
        first_sibling: UnitId,
        library: bool,
    ) -> std::result::Result<Unit, Fault> {
        let pool = Pool::open((*source.pool).as_ref())?;
        let (id, first_global, first_function) = previous
            .map_or((0, DEBUGGERS_GLOBAL as u32 + 1, 1), |unit| (unit.id.0 + 1, unit.free_global, unit.end_function));
        let end = |first: u32, count: usize| {
            let end = u32::try_from(count).ok().and_then(|count| first.checked_add(count));
            end.filter(|end| *end < BUILTIN_BIT).ok_or(Fault {
                function: 0,
                instruction: 0,
                cause: "too much code is loaded",
            })
        };
        let end_global = end(first_global, if library { 0 } else { 1 + pool.globals as usize })?;
        let end_function = end(first_function, pool.functions.len())?;
        let (id, routines) = (UnitId(id), OnceLock::new());
        Ok(Unit {
            id,
            source,
            library,
            first_sibling,
            first_global,
            end_global,
            free_global: end_global,
            first_function,
            end_function,
            routines,
            fingerprint: OnceLock::new(),
            notes: OnceLock::new(),
            origin: id,
            successor: OnceLock::new(),
        })
    }

    /// `None` if it needs more variables than its host has, since code uses them unchecked.
    pub(super) fn annexed_to(self, host: &Unit) -> Option<Unit> {
        let fits = self.end_global - self.first_global <= host.end_global - host.first_global;
        fits.then(|| Unit {
            first_sibling: host.first_sibling,
            first_global: host.first_global,
            end_global: host.end_global,
            free_global: self.first_global,
            origin: host.origin,
            ..self
        })
    }

    pub fn notes(&self) -> Option<&Notes> {
        self.notes.get_or_init(|| self.pool().notes().map(Box::new)).as_deref()
    }

    pub(super) fn routines_so_far(&'static self) -> &'static [Routine] {
        self.routines.get().map_or(&[], |routines| routines)
    }

    pub fn pool(&self) -> Pool<'_> {
        Pool::open((*self.source.pool).as_ref()).unwrap_or_default()
    }

    /// Changes with anything that native code may assume of this unit.
    pub fn fingerprint(&self) -> u64 {
        let assumed = || ((*self.source.pool).as_ref(), self.first_function, self.first_global, self.source.native);
        *self.fingerprint.get_or_init(|| rustc_hash::FxBuildHasher.hash_one(assumed()))
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.source.text).as_ref()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap_or_default()
    }

    pub fn is_engine(&self) -> bool {
        self.library || self.bytes().is_empty()
    }

    pub fn routines(&'static self) -> &'static [Routine] {
        self.routines.get_or_init(|| {
            let functions = (0..).zip(self.pool().functions.iter());
            let mut routines: Box<[Routine]> =
                functions.map(|(index, outline)| Routine::new(self, index, outline)).collect();
            for routine in &mut routines {
                routine.closure[1] = Word::raw(routine).0;
            }
            routines
        })
    }

    pub(super) fn top_level_routine(&'static self, name: &str) -> Option<&'static Routine> {
        let pool = self.pool();
        let index = pool.functions.iter().position(|it| it.top_level == 1 && pool.name(it.name) == name)?;
        self.routines().get(index)
    }

    /// This instance's handle for an endowment, as a static object.
    pub fn handle(&self, world: &World, endowment: &str) -> Option<Word> {
        let handle = (self.source.handles)(sandpit_kernel::Kind::from_name(endowment)?);
        let class = Opaque::class_of_handle(handle);
        Some(world.static_object(Opaque::WORDS, |object| Opaque::build(object, class, [handle.bits(), 0], Word::NULL)))
    }
}

impl Routine {
    fn new(unit: &'static Unit, index: u32, outline: pool::Function) -> Routine {
        let header = layout::header(Kind::Closure, unit.first_function + index, 0);
        // The first call lays out a frame before the function is verified.
        let parameters = outline.parameters.min(MAX_REGISTERS);
        Routine {
            closure: [header | flag::IMMORTAL | flag::STONE, 0],
            native: AtomicPtr::new(crate::native::not_native as *mut ()),
            entry: FirstCell::untranslated(),
            parameters,
            registers: outline.registers.clamp(parameters + 1, MAX_REGISTERS + 1),
            cost: outline.instructions,
            index,
            outline,
            unit,
            code: OnceLock::new(),
            successor: RwLock::default(),
            elder: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn of(closure: Object) -> &'static Routine {
        closure.referent(1)
    }

    /// As [`Self::of`] for a routine's own static closure, with no load.
    #[inline(always)]
    pub fn of_static(closure: Object) -> &'static Routine {
        closure.container()
    }

    #[inline(always)]
    pub fn closure(&'static self) -> Word {
        Object::at(std::ptr::from_ref(self) as usize).word_with(layout::FUNCTION)
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.closure[0] as u32
    }

    pub fn position(&self, ip: Ip) -> Position {
        self.unit.pool().position(&self.outline, self.code.get().map_or(0, |code| code.pc(ip)))
    }
}

/// Stones a module's result and keeps it.
pub(crate) static IMPORTED: Continuation = Continuation {
    returned: |cx, [slot, ..], value| {
        cx.stone(value)?;
        cx.globals.slot(slot.as_whole().unwrap_or_default() as usize).set(value.word());
        Ok(value)
    },
    unwound: |cx, _, _| Err(cx.rethrow()),
    yieldable: false,
};

impl<'v> Cx<'v> {
    fn prepare(&mut self, id: UnitId) -> Result<&'static Unit> {
        let unit = self.world.unit(id).filter(|unit| !unit.library && unit.routines()[0].outline.captures == 0);
        let unit = unit.ok_or_else(|| self.raise(ErrorKind::Range, "there is no such unit"))?;
        self.vm().ensure_globals(unit.end_global as usize);
        Ok(unit)
    }

    /// A unit's top level, as a function of no arguments.
    pub fn top_level(&mut self, unit: UnitId) -> Result<Value<'v>> {
        Ok(Value::of(self.prepare(unit)?.routines()[0].closure()))
    }

    /// One of a unit's functions, unless it captures something.
    pub fn function_of(&mut self, unit: UnitId, index: u32) -> Option<Value<'v>> {
        let routine = self.prepare(unit).ok()?.routines().get(index as usize)?;
        (routine.outline.captures == 0).then(|| Value::of(routine.identity().closure()))
    }

    /// Ends this built-in by running a unit's top level.
    pub fn run_unit(&mut self, unit: UnitId) -> Raised {
        self.top_level(unit).map_or_else(|raised| raised, |top_level| self.tail_call(top_level, Value::NULL, &[]))
    }

    /// A module's stone result. If this actor has not run it yet, that ends this built-in, whose result it becomes.
    pub fn import_unit(&mut self, unit: UnitId) -> Result<Value<'v>> {
        let unit = self.prepare(unit)?;
        let result = self.globals.slot(unit.first_global as usize).get();
        if result != Word::HOLE {
            return Ok(Value::of(result));
        }
        let saved = [unit.first_global.into(), Value::NULL, Value::NULL, Value::NULL];
        Err(self.call_then(Value::of(unit.routines()[0].closure()), Value::NULL, &[], &IMPORTED, saved))
    }

    pub(crate) fn import(&mut self, importer: &'static Unit, index: u32) -> Result<Value<'v>> {
        match importer.source.imports.get(index as usize) {
            Some(Import::Unit(sibling)) => self.import_unit(UnitId(importer.first_sibling.0.saturating_add(*sibling))),
            Some(Import::Module(name)) => Ok(Value::of(self.shared().module(name))),
            Some(Import::Host(make)) => make(self),
            None => Err(self.raise(ErrorKind::Range, "there is no such import")),
        }
    }

    /// Unsets a unit's top-level variables and result, so that what only they held can be collected.
    pub fn forget_unit(&mut self, unit: UnitId) {
        if let Some(unit) = self.world.unit(unit).filter(|unit| unit.end_global as usize <= self.globals.words) {
            let count = unit.end_global - unit.first_global;
            self.globals.slot(unit.first_global as usize).fill(count as usize, Word::HOLE);
        }
    }
}

impl crate::Function<'_> {
    /// The unit that a pit function was written in.
    pub fn unit(self) -> Option<UnitId> {
        self.routine().map(|routine| routine.unit.id)
    }

    /// A pit function's name, which is empty if it has none.
    pub fn name(self) -> Option<String> {
        self.routine().map(|routine| routine.unit.pool().name(routine.outline.name).into())
    }

    /// How many parameters a pit function declares.
    pub fn parameters(self) -> Option<usize> {
        self.routine().map(|routine| routine.parameters as usize)
    }

    fn routine(self) -> Option<&'static Routine> {
        self.0.word().tagged(layout::FUNCTION).filter(|object| object.kind() == Kind::Closure).map(Routine::of)
    }
}
