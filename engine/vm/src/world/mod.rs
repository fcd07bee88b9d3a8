//! What all the actors of one console share. Things are added to it, and never removed.

mod builtins;
mod key;
mod places;
mod rations;
mod shape;
mod succession;
mod unit;

pub use key::Key;
pub use rations::Spender;
pub use shape::Shape;
pub use succession::Succession;
pub use unit::{Import, UnitId, UnitSource};

pub(crate) use builtins::Builtin;
pub(crate) use key::{EMPTY_HASH, ascii_hash};
pub(crate) use places::PLACES;
pub(crate) use unit::{DEBUGGERS_GLOBAL, IMPORTED, Routine, Unit};

use crate::Binding;
use crate::cx::within_world;
use crate::heap::{Chunk, Object};
use crate::interpreter::Code;
use parking_lot::{Mutex, RwLock};
use sandpit_format::layout::flag;
use sandpit_format::pool::Fault;
use sandpit_format::pool::notes::Notes;
use sandpit_kernel::Kernel;
use std::sync::{Arc, OnceLock};

pub struct World {
    pub kernel: Kernel,
    builtins: builtins::Builtins,
    rations: rations::Rations,
    /// Each is boxed, so that it stays put while the list grows.
    #[expect(clippy::vec_box)]
    units: RwLock<Vec<Box<Unit>>>,
    /// The memory of static objects other than texts: handles, built-ins as values, standard modules.
    statics: Mutex<Vec<Chunk>>,
    pub(crate) natives: OnceLock<crate::native::Natives>,
    pub(crate) watch: crate::debugging::Watch,
}

impl World {
    /// `bindings` are the tables that this build implements. Calling any other built-in disrupts.
    pub fn new(kernel: Kernel, bindings: &[&'static [Binding]]) -> Arc<World> {
        let builtins = builtins::Builtins::new(bindings);
        Arc::new(World {
            kernel,
            builtins,
            rations: Default::default(),
            units: RwLock::default(),
            statics: Mutex::default(),
            natives: OnceLock::new(),
            watch: Default::default(),
        })
    }

    /// Adds units that may import each other, in constant time for each. Running actors can use them at once.
    pub fn add_units(&self, sources: Vec<UnitSource>) -> Result<Vec<UnitId>, Fault> {
        self.add(sources, false)
    }

    /// Adds a unit whose top-level functions implement the built-ins that are declared `pit`. Its top level never runs.
    pub fn add_library(&self, source: UnitSource) -> Result<(), Fault> {
        self.add(vec![source], true).map(drop)
    }

    fn add(&self, sources: Vec<UnitSource>, library: bool) -> Result<Vec<UnitId>, Fault> {
        let mut units = self.units.write();
        let first = UnitId(units.len() as u32);
        for source in sources {
            let unit = Unit::new(source, units.last().map(|last| &**last), first, library)?;
            units.push(Box::new(unit));
        }
        Ok((first.0..units.len() as u32).map(UnitId).collect())
    }

    /// Adds a unit that works on the top-level variables of another, as if it were part of that. It has the imports
    /// of that unit's siblings too.
    pub fn add_annex(&self, host: UnitId, source: UnitSource) -> Result<UnitId, Fault> {
        let misfit = Fault { function: 0, instruction: 0, cause: "it does not fit the file that it is to join" };
        let host = self.unit(host).filter(|host| !host.library).ok_or(misfit)?;
        let mut units = self.units.write();
        let unit = Unit::new(source, units.last().map(|last| &**last), host.id, false)?;
        let unit = unit.annexed_to(host).ok_or(misfit)?;
        units.push(Box::new(unit));
        Ok(UnitId(units.len() as u32 - 1))
    }

    /// What an editable build says of a unit.
    pub fn notes(&self, id: UnitId) -> Option<&Notes> {
        self.unit(id)?.notes()
    }

    /// The unit that was loaded from a plan, and that this one has joined or taken the place of.
    pub fn origin(&self, id: UnitId) -> UnitId {
        self.unit(id).map_or(id, |unit| unit.origin)
    }

    pub fn unit_count(&self) -> usize {
        self.units.read().len()
    }

    pub(crate) fn unit(&self, id: UnitId) -> Option<&'static Unit> {
        self.units.read().get(id.0 as usize).map(|unit| within_world(&**unit))
    }

    pub(crate) fn routine(&self, function: u32) -> Option<&'static Routine> {
        let index = self.units.read().partition_point(|unit| unit.end_function <= function);
        let unit = self.unit(UnitId(index as u32))?;
        unit.routines().get(function.checked_sub(unit.first_function)? as usize)
    }

    /// What a unit was made from.
    pub fn source(&self, id: UnitId) -> Option<&UnitSource> {
        self.unit(id).map(|unit| &unit.source)
    }

    /// The functions that have run.
    pub(crate) fn translated(&self) -> impl Iterator<Item = (&'static Routine, &'static Code)> {
        let units = (0..).map_while(|id| self.unit(UnitId(id)));
        units.flat_map(Unit::routines_so_far).filter_map(|routine| Some((routine, routine.code.get()?)))
    }

    /// The function of a library unit that has this name.
    fn library_routine(&self, name: &str) -> Option<&'static Routine> {
        let units = self.units.read();
        let libraries = units.iter().filter(|unit| unit.library).map(|unit| within_world(&**unit));
        libraries.into_iter().find_map(|unit| unit.top_level_routine(name))
    }

    /// An object that belongs to no heap. `fill` writes all its words, and may put only static values in it.
    fn static_object<T>(&self, words: usize, fill: impl FnOnce(Object) -> T) -> T {
        let chunk = Chunk::zeroed(words);
        let object = Object::at(chunk.start.0);
        let filled = fill(object);
        object.set_flag(flag::IMMORTAL | flag::STONE);
        self.statics.lock().push(chunk);
        filled
    }
}
