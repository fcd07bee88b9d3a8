//! Counting steps.
//!
//! Running code only subtracts from the fuel and tests its sign. Everything else that can interrupt a program (the
//! limit, the end of a slice, a wish to collect) works by putting less in the tank.

use crate::{Cx, Halt, Result, Vm};

/// Marks on the clock of steps ever used.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Meter {
    pub limit: i64,
    /// Where the fuel runs out.
    issued: i64,
    pub pause_at: i64,
}

/// Far enough off to be no limit, and near enough that sums cannot overflow.
pub(crate) const NEVER: i64 = 1 << 61;

impl Meter {
    pub const fn new() -> Meter {
        Meter { issued: 0, limit: NEVER, pause_at: 0 }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn now(&self) -> i64 {
        self.meter.issued - self.hot.fuel
    }

    /// A mark on the clock, this many steps from now.
    #[inline(always)]
    pub(crate) fn after(&self, steps: u64) -> i64 {
        self.now() + steps.min(NEVER as u64) as i64
    }

    #[inline(always)]
    pub(crate) fn set_fuel(&mut self, fuel: i64) {
        self.meter.issued = self.now() + fuel;
        self.hot.fuel = fuel;
    }

    pub(crate) fn request_attention(&mut self) {
        self.set_fuel(-1);
    }

    /// All the steps that this actor has ever used. The count is the same in both execution forms.
    #[inline]
    pub fn steps_used(&self) -> u64 {
        self.now() as u64
    }

    #[inline]
    pub fn steps_left(&self) -> u64 {
        (self.meter.limit - self.now()).max(0) as u64
    }

    /// Lets the actor use this many more steps before it halts; `u64::MAX` is no limit.
    #[inline]
    pub fn set_steps_left(&mut self, steps: u64) {
        self.set_limit(self.after(steps));
    }

    #[inline(always)]
    pub(crate) fn set_limit(&mut self, mark: i64) {
        self.meter.limit = mark;
        if self.meter.issued > self.meter.limit {
            std::hint::cold_path();
            self.set_fuel(self.meter.limit - self.now());
        }
    }
}

impl Cx<'_> {
    /// Makes the present [`Vm::run`] return at the next call or loop edge.
    pub fn end_slice(&mut self) {
        self.vm().meter.pause_at = self.now();
        self.vm().request_attention();
    }

    /// Charges for work, best before doing it. A step is about a nanosecond.
    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        self.vm().hot.fuel -= (steps as u64).min(1 << 48) as i64;
        if self.hot.fuel < 0 && self.now() > self.meter.limit {
            return Err(self.halt(Halt::Steps));
        }
        Ok(())
    }
}
