//! Going into native code, and coming out of it with the interpreter's frames made good.
#![allow(unsafe_code)]

use super::link::Loaded;
use super::nested::Moorings;
use super::{Region, program};
use crate::heap::Slot;
use crate::interpreter::{Ip, TANK};
use crate::membrane::quick;
use crate::word::Word;
use crate::world::Routine;
use crate::{Halt, Raised, Vm};
use sandpit_format::native::{FUEL_MARGIN, exit_reason, site_word};
use sandpit_format::opcode::Operand;
use sandpit_format::profile::seen;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;

/// How much of the thread's own stack native calls may take before they leave and start afresh.
const MACHINE_STACK_BYTES: usize = 192 << 10;
const REMEMBERED_SLOTS: usize = 448;
/// Failures at one exit after which the region is compiled again.
const PATIENCE: u32 = 32;
/// Going in and out costs about this many steps in the interpreter, so a shorter visit is a loss.
const WORTHWHILE_STEPS: i64 = 120;
/// About what is gained by running from one `yield` to the next natively.
const SPARED_STEPS: i32 = 20;

type MachineCode = extern "C" fn(&mut Vm, Slot) -> Word;

/// Stands in for the code of a function that has none.
pub(crate) extern "C" fn not_native(vm: &mut Vm, frame: Slot) -> Word {
    vm.interpret_call(frame, |vm| {
        frame.set_return_cell(vm.ip);
        (vm.ip, vm.frame) = (frame.routine().entry.get(), frame);
    })
}

impl Vm {
    /// Runs the region whose cell is in hand, or counts the visit and interprets it.
    #[inline(never)]
    pub(crate) fn visit_region(&mut self) {
        let Some(code) = self.frame.routine().code.get() else { return };
        let region: &'static Region = &code.regions[self.ip.x() as usize];
        if let (None, Some(natives)) = (region.loaded(), self.world.natives.get()) {
            region.count(self, natives, &self.world);
        }
        // A trial notes each of a mod's deeds, which only the interpreter does.
        let is_forbidden = self.must_interpret() || (self.realm() != 0 && self.is_watching());
        let fuel = self.native_fuel();
        match region.loaded() {
            Some(loaded) if fuel > 0 && !is_forbidden && self.is_nested() => self.run_native(loaded, fuel),
            Some(loaded) if fuel > 0 && !is_forbidden => self.run_outermost(loaded, fuel),
            _ => self.ip = code.ip(region.first_instruction()),
        }
    }

    #[inline(always)]
    pub(super) fn native_fuel(&self) -> i64 {
        self.tank(self.meter.limit - self.now() - FUEL_MARGIN)
    }

    /// Until native code leaves, there are no frames that a built-in could walk.
    #[inline(always)]
    pub(super) fn hide_frames(&mut self) {
        (self.ip, self.frame) = (Ip::resume(), self.first_frame());
    }

    /// Whether the built-in that asks was called by native code.
    pub fn is_called_natively(&self) -> bool {
        self.ip == Ip::resume()
    }

    /// The instruction at which native code has called out, if it is running.
    pub(crate) fn native_site(&self) -> Option<(&'static Routine, Ip)> {
        let routine = self.world.routine(Some((self.hot.site >> 32) as u32).filter(|function| *function != 0)?)?;
        Some((routine, routine.code.get()?.ip(self.hot.site as u32)))
    }

    #[inline(never)]
    fn run_outermost(&mut self, loaded: &'static Loaded, fuel: i64) {
        let mut remembered = [const { MaybeUninit::<Slot>::uninit() }; REMEMBERED_SLOTS];
        let room = Slot(remembered.as_mut_ptr() as usize);
        (self.hot.remembered, self.hot.remembered_end) = (room.0, room.plus(REMEMBERED_SLOTS).0);
        self.hot.machine_stack_floor = room.0.saturating_sub(MACHINE_STACK_BYTES);
        self.run_native(loaded, fuel);
        if self.hot.remembered != room.0 {
            self.take_remembered();
        }
    }

    /// Moves the slots that native code's write barrier has noted to the heap's own list.
    pub(super) fn take_remembered(&mut self) {
        let room = Slot(self.hot.remembered_end).minus(REMEMBERED_SLOTS);
        self.remember_noted(room.words(Slot(self.hot.remembered).words_from(room)));
        self.hot.remembered = room.0;
    }

    #[inline(always)]
    fn run_native(&mut self, loaded: &'static Loaded, fuel: i64) {
        let (frame, started, outer_site) = (self.frame, self.now(), self.hot.site);
        // The engine's code notes no site, so it goes by its caller's.
        if loaded.is_engine {
            self.inherit_site();
        }
        self.set_fuel(fuel);
        self.hide_frames();
        self.open_accounts();
        let result = loaded.run(self, frame);
        self.refuel_for_interpreter();
        let last_site = std::mem::replace(&mut self.hot.site, outer_site);
        if result == Word::HOLE {
            return self.come_back(loaded, started);
        }
        let (link, outer) = Ip::caller(frame);
        if link.is_membranes() {
            Self::note_native_return(frame, outer, last_site);
        }
        outer.register(link.a).set(result);
        (self.ip, self.frame) = (link.next(), outer);
    }

    #[inline(always)]
    fn refuel_for_interpreter(&mut self) {
        let is_collection_due = std::mem::take(&mut self.hot.is_collection_due);
        self.set_fuel(if is_collection_due { -1 } else { self.hot.fuel.min(TANK) });
    }

    /// Runs code for a native caller. If it leaves, the interpreter does the rest, and the caller need not leave too.
    #[inline(always)]
    pub(super) fn run_for_native(&mut self, loaded: &'static Loaded, frame: Slot) -> Word {
        let (moorings, started) = (self.moorings(), self.now());
        let result = loaded.run(self, frame);
        if result == Word::HOLE {
            return self.finish_for_native(loaded, frame, moorings, started);
        }
        loaded.credit_whole_run();
        result
    }

    #[inline(never)]
    fn finish_for_native(&mut self, loaded: &'static Loaded, frame: Slot, moorings: Moorings, started: i64) -> Word {
        let frame = self.moved_frame(frame);
        self.interpret_since(moorings, frame, |vm| {
            frame.set_return_cell(vm.ip);
            vm.refuel_for_interpreter();
            vm.come_back(loaded, started);
        })
    }

    #[inline(never)]
    fn inherit_site(&mut self) {
        let site =
            self.own_instruction().and_then(|(routine, ip)| Some(site_word(routine.id(), routine.code.get()?.pc(ip))));
        self.hot.site = site.unwrap_or(0);
    }

    fn note_native_return(frame: Slot, continuation: Slot, site: u64) {
        let routine = frame.routine();
        if let Some(code) = routine.code.get().filter(|_| (site >> 32) as u32 == routine.id()) {
            quick::note_return(continuation, code.ip(site as u32));
        }
    }

    #[inline(never)]
    fn come_back(&mut self, entered: &'static Loaded, started: i64) {
        if !self.is_nested() {
            self.end_nesting();
        }
        let Some(left) = self.left.take() else {
            let raised = self.cx().halt(Halt::Other("native code does not fit this program".into()));
            return self.conclude(Err(raised));
        };
        (self.ip, self.frame) = (left.ip, left.frame);
        let exit_reason = std::mem::replace(&mut self.hot.exit_reason, exit_reason::NONE);
        let failure = left.failure.filter(|_| exit_reason == exit_reason::NONE && self.hot.fuel >= 0);
        let is_stuck = failure.is_some_and(|(loaded, _)| loaded.is_final.load(Relaxed));
        let is_at_call = left.failure.is_none() && left.result.is_none() && left.ip.makes_calls() && self.hot.fuel >= 0;
        if is_stuck || is_at_call || left.result == Some(Word::HOLE) {
            entered.weigh(self.now() - started);
        }
        match (exit_reason, failure) {
            (_, Some((loaded, exit))) => self.note_failure(loaded, exit),
            (exit_reason::NONE | exit_reason::ROUTINE, _) => {}
            (exit_reason::DEPTH, _) => self.surface_all_the_way(),
            (words, _) => self.reserve_stack(words as usize),
        }
        if left.result == Some(Word::HOLE) {
            self.conclude(Err(Raised(())));
        } else if let Some(result) = left.result {
            if self.ip.op.operands()[0] == Operand::Out {
                self.frame.register(self.ip.a).set(result);
            }
            self.ip = self.ip.next();
        }
    }

    fn note_failure(&mut self, loaded: &'static Loaded, exit: usize) {
        let failures = loaded.failures[exit].fetch_add(1, Relaxed).wrapping_add(1);
        if failures != PATIENCE || !loaded.is_current() || loaded.is_failing.swap(true, Relaxed) {
            return;
        }
        // If the interpreter has learned nothing from the failures, the guess was not the profile's but the generator's.
        if program::profile_hash(loaded.routines.iter().copied()) == loaded.profile {
            for &(function, pc) in &loaded.artifact.exits[exit].guards {
                let code = loaded.routine(function).and_then(|routine| routine.code.get());
                code.inspect(|code| code.ip(pc).add_seen(seen::FAILED));
            }
        }
        if let Some(natives) = self.world.natives.get() {
            natives.request(&self.world, loaded.region);
        }
    }
}

impl Loaded {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Slot) -> Word {
        // SAFETY: the generator made this code for this region's frames, and linking has checked what it assumes.
        unsafe { std::mem::transmute::<*mut (), MachineCode>(self.entry())(vm, frame) }
    }

    /// Makes up for some of what handing over has lost. Code that is in credit is not written to, as threads share it.
    #[inline(always)]
    fn credit_whole_run(&self) {
        let worth = self.worth.load(Relaxed);
        if worth < 0 {
            self.worth.store(worth + SPARED_STEPS, Relaxed);
        }
    }

    /// Retires code that keeps handing over to the interpreter (to yield, say) before it has paid its way.
    fn weigh(&self, steps: i64) {
        let gain = (steps - WORTHWHILE_STEPS).min(10_000) as i32;
        let worth = (self.worth.load(Relaxed) + gain).min(1_000_000);
        self.worth.store(worth.max(-1_000_000), Relaxed);
        if worth < -50_000 && self.is_current() {
            self.region.retire();
        }
    }
}
