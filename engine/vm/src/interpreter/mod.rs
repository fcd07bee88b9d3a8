//! The interpreter.
//!
//! On its first call a function is translated into [`cell`]s, one for each instruction, each holding the address of
//! its handler. Every cell starts on the one slow handler, which carries out any instruction on any operands
//! ([`step`]), notes what it saw, and installs the fast handler that suits ([`select`]). A fast handler deals with
//! its one case and hands anything else back. So the meaning of an instruction is written once, and the profile for
//! the native generator comes free.
//!
//! All actors share the cells, on any thread. Each field that changes is one atomic word, and any value that it has
//! ever held is still correct to act on.

mod cell;
mod control;
mod coroutine;
mod frame;
mod handlers;
mod select;
mod site;
mod stack;
mod step;
mod translate;

pub use coroutine::Coroutine;

pub(crate) use cell::{CONTINUATION_WORDS, Ending, FirstCell, Handler, Ip};
pub(crate) use coroutine::{RESUMED, Stage, Suspended};
pub(crate) use handlers::trap;
pub(crate) use select::usual_handler;
pub(crate) use translate::Code;

use crate::{Halt, Run, Vm};

/// Steps between one look at the limits, the slice and the collector and the next, unless something asks sooner.
/// Each look returns from the handlers, so this also bounds the thread's stack where a tail call was not made a jump.
pub(crate) const TANK: i64 = 4000;

impl Vm {
    /// Goes on with the call that was started, for about `slice` steps at most.
    #[inline]
    pub fn run(&mut self, slice: u64) -> Run {
        self.meter.pause_at = self.after(slice.max(1));
        let is_busy = self.heap.wants_collection || self.heap.stress;
        self.set_fuel(if is_busy { -1 } else { TANK.min(self.meter.limit.min(self.meter.pause_at) - self.now()) });
        while self.state == Run::Paused {
            if self.hot.fuel >= 0 {
                self.ip.handler()(self.ip, self.frame, self);
            } else if !self.attend() {
                break;
            }
        }
        self.state
    }

    /// Does whatever the fuel ran out for. Says whether the slice goes on.
    #[inline(never)]
    fn attend(&mut self) -> bool {
        if self.is_collection_due() && !self.collect_as_needed() {
            self.stop(Halt::Memory);
        } else if self.now() > self.meter.limit {
            self.stop(Halt::Steps);
        } else if self.now() >= self.meter.pause_at {
            return false;
        } else {
            self.refuel();
        }
        true
    }

    fn is_collection_due(&self) -> bool {
        self.heap.wants_collection || (self.heap.stress && self.nursery_words() > 0)
    }

    /// Whether [`Self::attend`] would do more than refuel.
    pub(crate) fn needs_attention(&self) -> bool {
        self.is_collection_due() || self.now() > self.meter.limit || self.now() >= self.meter.pause_at
    }

    pub(crate) fn refuel(&mut self) {
        self.set_fuel(self.tank(TANK).min(self.meter.limit - self.now()));
    }

    /// The fuel to take on, at most `wanted`. Under stress it is as little as keeps the total time linear.
    #[inline]
    pub(crate) fn tank(&self, wanted: i64) -> i64 {
        let wanted = if self.heap.stress { (self.heap_bytes() as i64 / 64).min(wanted) } else { wanted };
        wanted.min(self.meter.pause_at - self.now())
    }

    #[cold]
    fn stop(&mut self, halt: Halt) {
        let raised = self.cx().halt(halt);
        self.conclude(Err(raised));
    }
}
