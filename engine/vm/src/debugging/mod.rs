//! What a debugger needs of the VM: halting at a line, looking at a paused call, and finding what wrote a value.
//!
//! Nothing tests for a debugger as code runs. One that watches puts a trap in place of the handler of each cell that
//! begins a line, and keeps native code from being entered. The rest of the VM reaches this module only through
//! [`Hooks`], so a binary that never calls [`World::watch`] does not contain it.

mod calls;
mod tracer;
mod writes;

pub use calls::{Call, Kept};
pub use tracer::{Stopped, Tracer, When};
pub use writes::{Census, Holder, Member, Origin, Route, Sought};

use crate::interpreter::{Handler, Ip, trap, usual_handler};
use crate::world::Routine;
use crate::{UnitId, Vm, World};
use parking_lot::RwLock;
use rustc_hash::FxHashSet;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// An instruction of a function of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub unit: UnitId,
    pub function: u32,
    pub instruction: u32,
}

/// What a debugger is told of an actor's time and failures. Each turn of a child is a moment of its own.
#[derive(Clone, Copy, Debug)]
pub enum Cue {
    /// The turns of the moment with this number begin.
    Moment(u64),
    Turn,
    /// They are over.
    Rest,
    /// Nothing has been unwound yet.
    Failure,
}

pub(crate) struct Hooks {
    /// Gives one cell of a function, or all of them, the handler that it should have.
    pub arm: fn(&World, &'static Routine, Option<Ip>),
    cue: fn(&mut Vm, Cue),
}

#[derive(Default)]
pub(crate) struct Watch {
    hooks: OnceLock<Hooks>,
    is_on: AtomicBool,
    /// Some actor has halted, and every other waits at its next line.
    is_halted: AtomicBool,
    /// While the console goes over old ground by itself.
    is_deaf: AtomicBool,
    /// The next line of any actor halts.
    wants_pause: AtomicBool,
    /// A step counts only in the round in which it was begun.
    round: AtomicU64,
    traps: RwLock<Traps>,
}

#[derive(Default)]
struct Traps {
    breakpoints: FxHashSet<Spot>,
    sought: Option<Sought>,
}

impl Watch {
    #[inline]
    pub fn hooks(&self) -> Option<&Hooks> {
        self.hooks.get().filter(|_| self.is_on.load(Relaxed))
    }
}

impl World {
    /// Starts or stops watching every line of the units that have notes.
    pub fn watch(&self, is_on: bool) {
        self.watch.hooks.get_or_init(|| Hooks { arm, cue: tracer::cue });
        self.watch.is_on.store(is_on, SeqCst);
        self.watch.wants_pause.store(false, Relaxed);
        self.let_go();
        if is_on {
            self.drop_native_code(|_| true);
        }
        self.change_traps(|traps| *traps = Traps::default());
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.watch.is_on.load(Relaxed)
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.watch.is_halted.load(Relaxed)
    }

    /// Has every actor wait at its next line. It says no if no debugger would hear of that.
    pub fn halt(&self) -> bool {
        let is_heard = self.is_watched() && !self.watch.is_deaf.load(Relaxed);
        self.watch.is_halted.fetch_or(is_heard, SeqCst);
        is_heard
    }

    /// Ends a halt.
    pub fn let_go(&self) {
        self.watch.is_halted.store(false, SeqCst);
    }

    /// While it is deaf, nothing halts and no line is counted. Gives what it was before.
    pub fn deafen(&self, is_deaf: bool) -> bool {
        self.watch.is_deaf.swap(is_deaf, SeqCst)
    }

    /// Whether to halt whichever actor next comes to a line.
    pub fn want_pause(&self, is_wanted: bool) {
        self.watch.wants_pause.store(is_wanted, SeqCst);
    }

    /// Each must be the start of a line.
    pub fn set_breakpoints(&self, spots: impl IntoIterator<Item = Spot>) {
        self.change_traps(|traps| traps.breakpoints = spots.into_iter().collect());
    }

    /// Traps whatever may write this too.
    pub fn seek_writes(&self, sought: Option<Sought>) {
        if self.watch.traps.read().sought != sought {
            self.change_traps(|traps| traps.sought = sought);
        }
    }

    fn change_traps(&self, change: impl FnOnce(&mut Traps)) {
        change(&mut self.watch.traps.write());
        self.translated().for_each(|(routine, _)| arm(self, routine, None));
    }
}

impl Vm {
    #[inline]
    pub fn cue(&mut self, cue: Cue) {
        if let Some(hooks) = self.shared().watch.hooks() {
            (hooks.cue)(self, cue);
        }
    }
}

fn arm(world: &World, routine: &'static Routine, only: Option<Ip>) {
    let Some(code) = routine.code.get() else { return };
    let (traps, is_on) = (world.watch.traps.read(), world.is_watched());
    let notes = routine.unit.notes().filter(|_| is_on).map(|notes| &notes.functions[routine.index as usize]);
    let is_line = |instruction| notes.is_some_and(|notes| notes.line_at(instruction).is_some());
    let all = 0..code.instructions().len() as u32;
    for instruction in only.map_or(all, |ip| code.pc(ip)..code.pc(ip) + 1) {
        let (ip, spot) = (code.ip(instruction), Spot { unit: routine.unit.id, function: routine.index, instruction });
        let may_write = traps.sought.as_ref().is_some_and(|sought| sought.may_be_written_at(routine, instruction, ip));
        let handler: Handler = match (is_line(instruction), traps.breakpoints.contains(&spot), may_write) {
            (true, true, true) => trap::<true, true, true>,
            (true, true, false) => trap::<true, true, false>,
            (true, false, true) => trap::<true, false, true>,
            (true, false, false) => trap::<true, false, false>,
            (false, _, true) => trap::<false, false, true>,
            (false, _, false) => usual_handler(ip, is_line(instruction + 1)),
        };
        ip.set_handler(handler);
    }
}
