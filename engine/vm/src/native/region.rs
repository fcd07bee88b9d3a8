//! Regions: how hot each function and loop is, and what code it has.
#![allow(unsafe_code)]

use super::link::Loaded;
use super::{Natives, Pace};
use crate::interpreter::{Code, Ip};
use crate::world::Routine;
use crate::{Vm, World};
use sandpit_format::native::RegionId;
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
const TRIVIAL: u32 = 8;

pub(crate) struct Region {
    routine: &'static Routine,
    /// The first and last instruction; `None` for the whole function.
    span: Option<(u32, u32)>,
    /// Threads race to count, which at worst loses a few.
    count: AtomicU32,
    version: AtomicU32,
    is_retired: AtomicBool,
    /// For a function, the region that last called it while it was hot.
    caller: AtomicPtr<Region>,
    loaded: AtomicPtr<Loaded>,
}

impl Region {
    pub fn new(routine: &'static Routine, span: Option<(u32, u32)>) -> Region {
        let (count, version, is_retired, caller, loaded) = Default::default();
        Region { routine, span, count, version, is_retired, caller, loaded }
    }

    pub fn id(&self) -> RegionId {
        RegionId { function: self.routine.id(), loop_head: self.span.map(|(head, _)| head) }
    }

    #[inline(always)]
    pub fn first_instruction(&self) -> u32 {
        self.span.map_or(0, |(head, _)| head)
    }

    fn length(&self) -> u32 {
        self.span.map_or(self.routine.outline.instructions, |(first, last)| last + 1 - first)
    }

    fn holds(&self, pc: u32) -> bool {
        self.span.is_none_or(|(first, last)| (first..=last).contains(&pc))
    }

    /// Whether this is a file's top level.
    pub(super) fn runs_once(&self) -> bool {
        self.span.is_none() && self.routine.index == 0
    }

    #[inline(always)]
    pub(super) fn loaded(&self) -> Option<&'static Loaded> {
        // SAFETY: the world keeps all loaded code, boxed, for as long as it keeps this region.
        unsafe { self.loaded.load(Acquire).as_ref() }
    }

    pub(super) fn set_loaded(&self, loaded: Option<&Loaded>) {
        self.loaded.store(loaded.map_or(std::ptr::null_mut(), |it| std::ptr::from_ref(it).cast_mut()), Release);
        if self.span.is_none() {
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
        match (self.routine.code.get(), self.span) {
            (Some(code), Some((first, last))) => code.bypass_loop(first, last),
            (Some(code), None) => self.routine.entry.set(code.ip(0)),
            (None, _) => {}
        }
    }

    /// Has the interpreter run a function itself, if that takes less time than going into native code would.
    pub(super) fn bypass_if_trivial(&self) {
        let Some(code) = self.routine.code.get().filter(|code| code.regions.len() == 1) else { return };
        if self.length() <= TRIVIAL && !code.instructions().iter().any(|cell| cell.makes_calls()) {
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
            let is_fresh =
                outer.version.load(Relaxed) == 0 && outer.loaded().is_none() && !outer.is_retired.load(Relaxed);
            is_fresh && outer.count.load(Relaxed) >= WARM && outer.length() <= ABSORBING && self.loaded().is_none()
        };
        std::iter::successors(Some(self), |inner| inner.outer().filter(absorbs)).take(12).last().unwrap_or(self)
    }

    fn outer(&self) -> Option<&'static Region> {
        let code = self.routine.code.get()?;
        match self.span {
            Some((first, _)) => code.regions.iter().rev().find(|it| it.holds(first) && !std::ptr::eq(*it, self)),
            None if self.routine.unit.library || (code.regions.len() == 1 && self.length() <= INLINABLE) => {
                // SAFETY: a region lives as long as its world, and only regions of that world call it.
                unsafe { self.caller.load(Relaxed).as_ref() }
                    .filter(|caller| !std::ptr::eq(caller.routine, self.routine))
            }
            None => None,
        }
    }

    /// Counts one entry or pass in the interpreter.
    #[inline]
    pub(super) fn count(&'static self, vm: &Vm, natives: &Natives, world: &Arc<World>) {
        let count = self.count.load(Relaxed).saturating_add(1);
        self.count.store(count, Relaxed);
        if self.span.is_none() && count % 8 == 2 {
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
