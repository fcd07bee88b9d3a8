//! Regions: how hot each function and loop is, and what code it has.
#![allow(unsafe_code)]

use super::link::Loaded;
use super::{Natives, Pace};
use crate::interpreter::{Code, Ip};
use crate::world::Routine;
use crate::{Vm, World};
use sandpit_format::native::{Pause, RegionId, Start};
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

/// Entries or passes after which a region is worth compiling, and its profile worth trusting.
const HOT: u32 = 400;
/// A region that has been entered this often will be again, so it is compiled in place of a hot one inside it.
const WARM: u32 = 3;
/// Longer functions are not inlined, and longer regions are too slow to compile in place of one inside them.
const INLINABLE: u32 = 60;
const ABSORBING: u32 = 600;
/// Going into native code takes as long as interpreting this many instructions, and coming out to call `next` this many more.
const TRIVIAL: u32 = 8;
const CALL_OF_NEXT: u32 = 24;

pub(crate) struct Region {
    routine: &'static Routine,
    extent: Extent,
    /// Threads race to count, which at worst loses a few.
    count: AtomicU32,
    version: AtomicU32,
    is_retired: AtomicBool,
    /// For a function, the region that last called it while it was hot.
    caller: AtomicPtr<Region>,
    loaded: AtomicPtr<Loaded>,
}

enum Extent {
    Function,
    Loop { first: u32, last: u32 },
    Resumption(Box<Pause>),
}

impl Region {
    pub fn function(routine: &'static Routine) -> Region {
        Region::new(routine, Extent::Function)
    }

    pub fn of_loop(routine: &'static Routine, first: u32, last: u32) -> Region {
        Region::new(routine, Extent::Loop { first, last })
    }

    pub(super) fn resumption(outermost: &'static Routine, pause: Pause) -> Region {
        Region::new(outermost, Extent::Resumption(Box::new(pause)))
    }

    fn new(routine: &'static Routine, extent: Extent) -> Region {
        let (count, version, is_retired, caller, loaded) = Default::default();
        Region { routine, extent, count, version, is_retired, caller, loaded }
    }

    pub fn id(&self) -> RegionId {
        let start = match &self.extent {
            Extent::Function => Start::Call,
            Extent::Loop { first, .. } => Start::Loop(*first),
            Extent::Resumption(pause) => Start::Resumption(**pause),
        };
        RegionId { function: self.routine.id(), start }
    }

    fn is_function(&self) -> bool {
        matches!(self.extent, Extent::Function)
    }

    #[inline(always)]
    pub fn first_instruction(&self) -> u32 {
        if let Extent::Loop { first, .. } = self.extent { first } else { 0 }
    }

    fn length(&self) -> u32 {
        match self.extent {
            Extent::Loop { first, last } => last + 1 - first,
            _ => self.routine.outline.instructions,
        }
    }

    fn holds(&self, pc: u32) -> bool {
        pc.wrapping_sub(self.first_instruction()) < self.length()
    }

    /// Whether this is a file's top level.
    pub(super) fn runs_once(&self) -> bool {
        self.is_function() && self.routine.index == 0
    }

    #[inline(always)]
    pub(super) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn loaded(&self) -> Option<&'static Loaded> {
        // SAFETY: the world keeps all loaded code, boxed, for as long as it keeps this region.
        unsafe { self.loaded.load(Acquire).as_ref() }
    }

    pub(super) fn set_loaded(&self, loaded: Option<&Loaded>) {
        self.loaded.store(loaded.map_or(std::ptr::null_mut(), |it| std::ptr::from_ref(it).cast_mut()), Release);
        if self.is_function() {
            self.routine.native.store(loaded.map_or(super::not_native as *mut (), Loaded::entry), Release);
        }
        self.count.store(0, Relaxed);
    }

    /// Has it start again from being interpreted, through no fault of its code.
    pub(super) fn unload(&self) {
        self.set_loaded(None);
        self.version.store(0, Relaxed);
    }

    pub(super) fn next_version(&self) -> u32 {
        self.version.fetch_add(1, Relaxed)
    }

    /// Leaves this region to the interpreter for good, and takes its cell out of the way.
    pub(super) fn retire(&self) {
        self.is_retired.store(true, Relaxed);
        self.set_loaded(None);
        match (self.routine.code.get(), &self.extent) {
            (Some(code), &Extent::Loop { first, last }) => code.bypass_loop(first, last),
            (Some(code), Extent::Function) => self.routine.entry.set(code.ip(0)),
            _ => {}
        }
    }

    /// Has the interpreter run a function itself, if that takes less time than going into native code would.
    pub(super) fn bypass_if_trivial(&self) {
        let Some(code) = self.routine.code.get().filter(|code| code.regions.len() == 1) else { return };
        let calls = || code.instructions().iter().filter(|cell| cell.makes_calls());
        let crossings = calls().filter(|cell| cell.op == Op::Call && cell.seen() & seen::NEXT != 0).count() as u32;
        let inlines_nothing = calls().count() == crossings as usize;
        if self.is_function() && inlines_nothing && self.length() <= TRIVIAL + crossings * CALL_OF_NEXT {
            self.routine.entry.set(code.ip(0));
        }
    }

    pub(super) fn is_worth_compiling_ahead(&self) -> bool {
        self.count.load(Relaxed) >= HOT / 8
    }

    /// Code that keeps failing comes first, and then whatever keeps the interpreter busiest.
    pub(super) fn urgency(&self) -> u64 {
        if self.loaded().is_some() { u64::MAX } else { u64::from(self.count.load(Relaxed)) * u64::from(self.length()) }
    }

    /// Makes this region prove again that it is hot. Says whether it still wants compiling, because its code fails.
    pub(super) fn cool(&self) -> bool {
        self.count.fetch_min(HOT / 2, Relaxed);
        self.loaded().is_some_and(Loaded::is_failing)
    }

    /// The region to compile for this one's sake: the outermost one around it that keeps being entered.
    pub(super) fn widest(&'static self) -> &'static Region {
        let absorbs = |outer: &&Region| {
            let is_fresh = outer.version.load(Relaxed) == 0 && outer.loaded().is_none() && !outer.is_retired();
            is_fresh && outer.count.load(Relaxed) >= WARM && outer.length() <= ABSORBING && self.loaded().is_none()
        };
        std::iter::successors(Some(self), |inner| inner.outer().filter(absorbs)).take(12).last().unwrap_or(self)
    }

    fn outer(&self) -> Option<&'static Region> {
        let code = self.routine.code.get()?;
        match self.extent {
            Extent::Loop { first, .. } => {
                code.regions.iter().rev().find(|it| it.holds(first) && !std::ptr::eq(*it, self))
            }
            Extent::Function
                if self.routine.unit.library || (code.regions.len() == 1 && self.length() <= INLINABLE) =>
            {
                // SAFETY: a region lives as long as its world, and only regions of that world call it.
                unsafe { self.caller.load(Relaxed).as_ref() }
                    .filter(|caller| !std::ptr::eq(caller.routine, self.routine))
            }
            _ => None,
        }
    }

    /// Counts one entry or pass in the interpreter.
    #[inline]
    pub(super) fn count(&'static self, vm: &Vm, natives: &Natives, world: &Arc<World>) {
        let count = self.count.load(Relaxed).saturating_add(1);
        self.count.store(count, Relaxed);
        if self.is_function() && count % 8 == 2 {
            let (link, frame) = Ip::caller(vm.frame);
            let caller =
                link.routine(frame).and_then(|routine| routine.code.get()).and_then(|code| code.region_at(link));
            self.caller.store(caller.map_or(std::ptr::null_mut(), |it| std::ptr::from_ref(it).cast_mut()), Relaxed);
        }
        let is_due = match natives.pace {
            Pace::Background | Pace::Waiting => count.is_multiple_of(HOT),
            Pace::Counting => false,
            Pace::Eager | Pace::Failing => count == if self.runs_once() { 1 } else { 2 },
        };
        if is_due {
            natives.request(world, if natives.pace == Pace::Waiting { self.widest() } else { self });
        }
    }
}

impl Code {
    /// The innermost region around a cell.
    fn region_at(&self, ip: Ip) -> Option<&Region> {
        self.regions.iter().rev().find(|region| region.holds(self.pc(ip)))
    }
}
