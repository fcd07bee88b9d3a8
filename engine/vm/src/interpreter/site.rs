//! The operands that do not fit in a cell, and the inline caches.

use crate::heap::Object;
use crate::membrane::quick;
use crate::word::Word;
use crate::world::{Builtin, Routine};
use crate::{Class, Key, World};
use sandpit_format::layout::{self, RECORD_SLOTS};
use sandpit_format::profile::{MAX_CHAIN, MAX_WAYS, Path, Place};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

#[repr(C)]
pub(crate) struct Site {
    /// The numbers of the functions that were called here, or 0.
    callees: [AtomicU32; MAX_WAYS],
    pub registers: Box<[u16]>,
    /// The name of a field or method.
    pub key: Key,
    /// The value that `SetField` stores, a direct call's function or handle, or `CallWith`'s register for `this`.
    pub constant: Word,
    pub builtin: Option<&'static Builtin>,
    paths: [OnceLock<Path>; MAX_WAYS],
    members: [OnceLock<(u32, &'static Builtin)>; 2],
    /// A record literal's keys.
    pub keys: Box<[Key]>,
    /// The function that the last call through a view led to.
    pub last_routine: super::cell::Foreseen,
    pub crossings: AtomicU64,
    pub has_met_fresh_closure: AtomicBool,
    /// How many wrappers the last wrapped hook had, and the numbers of those and of its original. The generator only
    /// guesses by these, so a mix of two calls does no harm.
    wrappers: AtomicU32,
    chain: OnceLock<Box<[AtomicU32; MAX_CHAIN]>>,
}

impl Site {
    pub fn new() -> Site {
        Site {
            callees: Default::default(),
            registers: Box::default(),
            key: Key::ascii(0),
            constant: Word::HOLE,
            builtin: None,
            paths: Default::default(),
            members: Default::default(),
            keys: Box::default(),
            last_routine: Default::default(),
            crossings: AtomicU64::new(0),
            has_met_fresh_closure: AtomicBool::new(false),
            wrappers: AtomicU32::new(0),
            chain: OnceLock::new(),
        }
    }

    /// The function of a direct call or a `Closure`.
    #[inline(always)]
    pub fn routine(&self) -> &'static Routine {
        Routine::of(self.constant.object())
    }

    #[inline(always)]
    pub fn knows(&self, callee: u32) -> bool {
        self.callees.iter().any(|known| known.load(Relaxed) == callee)
    }

    pub fn callees(&self) -> impl Iterator<Item = u32> {
        self.callees.iter().map(|callee| callee.load(Relaxed)).filter(|callee| *callee != 0)
    }

    /// Says no if there is no room.
    pub fn add_callee(&self, callee: u32) -> bool {
        let add =
            |slot: &AtomicU32| slot.load(Relaxed) == 0 && slot.compare_exchange(0, callee, Relaxed, Relaxed).is_ok();
        self.knows(callee) || self.callees.iter().any(add)
    }

    #[inline(always)]
    pub fn knows_length_of_chain(&self, hook: Object) -> bool {
        self.wrappers.load(Relaxed) == quick::count_wrappers(hook)
    }

    #[inline(never)]
    pub fn note_chain(&self, hook: Object) {
        self.wrappers.store(quick::count_wrappers(hook), Relaxed);
        for (known, function) in std::iter::zip(&**self.chain.get_or_init(Box::default), quick::functions_of(hook)) {
            known.store(function.as_closure().map_or(0, |closure| closure.routine().id()), Relaxed);
        }
    }

    /// Nothing, if the chain was too long to keep.
    pub fn chain(&self) -> impl Iterator<Item = u32> {
        let functions = self.chain.get().and_then(|chain| chain.get(..=self.wrappers.load(Relaxed) as usize));
        functions.into_iter().flatten().map(|function| function.load(Relaxed))
    }

    #[inline(always)]
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map_while(OnceLock::get)
    }

    /// Says no if there is no room.
    pub fn add_path(&self, path: Path) -> bool {
        self.paths.iter().any(|slot| *slot.get_or_init(|| path) == path)
    }

    pub fn is_full(&self) -> bool {
        self.paths[MAX_WAYS - 1].get().is_some()
    }

    /// Reads the field, if one of the paths fits the record. Handlers use this and [`Self::known_member`], so they are
    /// plain loops: an iterator's method that is not inlined borrows a local, and costs the handler its tail call.
    #[inline(always)]
    pub fn read(&self, record: Object) -> Option<Word> {
        for slot in &self.paths {
            if let Some(value) = follow(slot.get()?, record) {
                return Some(value);
            }
        }
        None
    }

    #[inline(always)]
    pub fn members(&self) -> impl Iterator<Item = (u32, &'static Builtin)> {
        self.members.iter().map_while(OnceLock::get).copied()
    }

    #[inline(always)]
    pub fn known_member(&self, class: &Class) -> Option<&'static Builtin> {
        for slot in &self.members {
            let &(id, member) = slot.get()?;
            if id == class.id {
                return Some(member);
            }
        }
        None
    }

    pub fn member(&self, world: &World, class: &Class) -> Option<&'static Builtin> {
        self.known_member(class).or_else(|| {
            let member = world.member(class, self.key.as_str())?;
            self.members.iter().find(|slot| slot.set((class.id, member)).is_ok());
            Some(member)
        })
    }
}

#[inline(always)]
fn follow(path: &Path, record: Object) -> Option<Word> {
    if path.shapes[0] != record.aux() {
        return None;
    }
    let mut holder = record;
    for depth in 0..usize::from(path.depth) {
        holder = holder.get(RECORD_SLOTS).tagged(layout::RECORD)?;
        if *path.shapes.get(depth + 1)? != holder.aux() {
            return None;
        }
    }
    Some(match path.place {
        Place::Inline(at) => holder.get(at.into()),
        Place::Spilled(element) => holder.get(1).object().get(1 + usize::from(element)),
        Place::Missing | Place::Member(_) => Word::NULL,
    })
}
