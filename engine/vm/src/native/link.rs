//! Checks an artifact against this run, fills in its addresses and maps it. No page is ever both writable and executable.
#![allow(unsafe_code)]

use super::Region;
use crate::value::EMPTY_BUFFER;
use crate::word::Word;
use crate::world::Routine;
use crate::{BuiltinId, Key, Shape, World};
use memmap2::{Mmap, MmapMut};
use sandpit_format::layout;
use sandpit_format::native::{Artifact, FunctionId, Start, Symbol};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::Relaxed};

/// A region's code, ready to run.
pub(crate) struct Loaded {
    pub(super) artifact: Artifact,
    pub(super) region: &'static Region,
    pub(super) is_engine: bool,
    /// In step with the artifact's `functions`, which are in order.
    pub(super) routines: Vec<&'static Routine>,
    pub(super) symbols: Vec<u64>,
    code: OnceLock<Mmap>,
    /// A hash of the profile that it was made from.
    pub(super) profile: u64,
    /// How often each exit has been taken for a failed guard.
    pub(super) failures: Box<[AtomicU32]>,
    pub(super) is_failing: AtomicBool,
    /// Whether there will be no better version.
    pub(super) is_final: AtomicBool,
    /// Goes up with each visit that gets work done, and down with each that has to leave at once.
    pub(super) worth: AtomicI32,
}

impl Loaded {
    /// `None` if the artifact assumes what is not so in this run.
    pub(super) fn link(world: &World, artifact: Artifact, profile: u64) -> Option<Box<Loaded>> {
        let same = |&(function, fingerprint): &(FunctionId, u64)| {
            world.routine(function).filter(|routine| routine.unit.fingerprint() == fingerprint)
        };
        let routines = artifact.functions.iter().map(same).collect::<Option<Vec<_>>>()?;
        for shape in &artifact.shapes {
            let keys: Vec<Key> = shape.keys.iter().map(|key| Key::new(key)).collect();
            Shape::of_parts(shape.capacity, layout::has_parent(shape.id), &keys, None)
                .filter(|made| made.id() == shape.id)?;
        }
        let root = world.routine(artifact.region.function)?;
        let region = match &artifact.region.start {
            Start::Resumption(pause) => world.natives.get()?.resumptions.find(world, pause)?,
            _ => root.code.get()?.regions.iter().find(|region| region.id() == artifact.region)?,
        };
        let mut loaded = Box::new(Loaded {
            failures: artifact.exits.iter().map(|_| AtomicU32::new(0)).collect(),
            artifact,
            region,
            is_engine: root.unit.is_engine(),
            routines,
            symbols: Vec::new(),
            code: OnceLock::new(),
            profile,
            is_failing: AtomicBool::new(false),
            is_final: AtomicBool::new(false),
            worth: AtomicI32::new(0),
        });
        let mut code = MmapMut::map_anon(loaded.artifact.code.len()).ok()?;
        let symbols = loaded.artifact.symbols.iter().map(|symbol| match symbol {
            Symbol::Region => Some(Word::raw(&*loaded).0),
            Symbol::Gate => code.get(loaded.artifact.gate_at as usize).map(|gate| Word::raw(gate).0),
            _ => resolve(world, symbol),
        });
        loaded.symbols = symbols.collect::<Option<_>>()?;

        code.copy_from_slice(&loaded.artifact.code);
        for &(offset, symbol) in &loaded.artifact.relocations {
            let address = loaded.symbols.get(symbol as usize)?.to_le_bytes();
            code.get_mut(offset as usize..)?.get_mut(..address.len())?.copy_from_slice(&address);
        }
        loaded.code.set(make_runnable(code)?).ok()?;
        Some(loaded)
    }

    #[inline(always)]
    pub(super) fn entry(&self) -> *mut () {
        self.code.get().map_or(super::not_native as *mut (), |code| code.as_ptr().cast_mut().cast())
    }

    pub(super) fn publish(&self) {
        self.region.set_loaded(Some(self));
    }

    pub(super) fn is_current(&self) -> bool {
        self.region.loaded().is_some_and(|current| std::ptr::eq(current, self))
    }

    pub(super) fn is_failing(&self) -> bool {
        self.is_failing.load(Relaxed) && !self.is_final.load(Relaxed)
    }

    pub(super) fn make_final(&self) {
        self.is_final.store(true, Relaxed);
    }

    pub(super) fn routine(&self, function: FunctionId) -> Option<&'static Routine> {
        let index = self.artifact.functions.binary_search_by_key(&function, |(id, _)| *id).ok()?;
        self.routines.get(index).copied()
    }
}

/// On ARM, what was written as data is not what gets run until the instruction cache has been flushed.
fn make_runnable(code: MmapMut) -> Option<Mmap> {
    let code = code.make_exec().ok()?;
    #[cfg(not(target_family = "wasm"))]
    // SAFETY: the range is that of a mapping which is readable, and which outlives the call.
    if !unsafe { clear_cache::clear_cache(code.as_ptr_range().start, code.as_ptr_range().end) } {
        return None;
    }
    Some(code)
}

fn resolve(world: &World, symbol: &Symbol) -> Option<u64> {
    Some(match symbol {
        Symbol::Helper(helper) => super::helpers::address(*helper) as u64,
        Symbol::Region | Symbol::Gate => return None,
        Symbol::Routine(function) => Word::raw(world.routine(*function)?).0,
        Symbol::Cell(function, pc) => world.routine(*function)?.code(world).ok()?.instruction(*pc)?.word().0,
        Symbol::Binding(builtin) => world.builtin(BuiltinId(*builtin))?.entry as usize as u64,
        Symbol::Ascii => Key::ascii(0).0.object().address() as u64,
        Symbol::Places => Word::raw(&crate::world::PLACES).0,
        Symbol::KeyTag(text) => layout::places::tag(Key::new(text).0.object().extra() as u16, 0),
        Symbol::Text(text) => Key::new(text).0.0,
        Symbol::Closure(function) => world.routine(*function)?.closure().0,
        Symbol::Builtin(builtin) => world.builtin(BuiltinId(*builtin))?.value.0,
        Symbol::Module(name) => world.module(name).0,
        Symbol::Handle(function, endowment) => world.routine(*function)?.unit.handle(world, endowment)?.0,
        Symbol::EmptyBuffer => layout::OTHER | Word::raw(&EMPTY_BUFFER).0,
    })
}
