//! Counting loops, whose bounds checks are made once, before the loop.
//!
//! A counter only goes up, and the loop goes round only while it is below a limit that does not change. An index that is
//! the counter plus something unchanging is then within an unchanging length on every pass if it is on the first and the
//! last. Only checks that every pass makes are moved, with any that those imply, so a program that stays in bounds never fails the moved one.

use super::{Builder, Flow, key};
use crate::state::Fact;
use crate::value::{Val, Whole};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

/// A whole number as the sum of others: `moving + steady + constant`.
#[derive(Clone, Copy, PartialEq)]
pub struct Sum {
    moving: Value,
    steady: Option<Value>,
    constant: i64,
}

/// A bounds check that has been left out of a loop's body.
pub struct Promise {
    site: u64,
    index: Val,
    sum: Sum,
    length: Value,
}

impl Builder<'_, '_> {
    fn sum_of(&self, value: Value) -> Sum {
        self.sums.get(&value).copied().unwrap_or(Sum { moving: value, steady: None, constant: 0 })
    }

    /// Whether a value was there before the innermost loop began.
    fn is_steady(&self, value: Value) -> bool {
        self.open_loops.last().and_then(|open| open.first_value).is_some_and(|first| value.as_u32() < first)
    }

    /// Notes that `total` is `left + right` or, if `negated`, `left - right`.
    pub(super) fn note_sum(&mut self, total: Value, left: Whole, right: Whole, negated: bool) {
        for (base, other, sign) in [(left, right, if negated { -1 } else { 1 }), (right, left, i64::from(!negated))] {
            let sum = self.sum_of(base.value);
            let is_constant = other.range.low == other.range.high;
            if let (true, Ok(offset @ -0xf_ffff..=0xf_ffff)) =
                (is_constant && sign != 0, i32::try_from(i128::from(sign) * other.range.low))
            {
                self.offsets.insert(total, (base.value, offset));
            }
            let sum = match sum.steady {
                _ if sign == 0 || self.is_steady(base.value) => continue,
                _ if is_constant => Sum { constant: sum.constant + sign * other.range.low as i64, ..sum },
                None if sign == 1 && self.is_steady(other.value) => Sum { steady: Some(other.value), ..sum },
                _ => continue,
            };
            self.sums.insert(total, sum);
            return;
        }
    }

    /// Says whether the loop will see to it that this index is below this length.
    pub(super) fn promise_within(&mut self, index: Val, length: Value) -> bool {
        let Val::Int(value) = index else { return false };
        let (sum, site) = (self.sum_of(value), key((self.here().chain, self.here().pc)));
        let is_steady = self.is_steady(length) && sum.steady.is_none_or(|steady| self.is_steady(steady));
        let Some(open) = self.open_loops.last_mut() else { return false };
        let can_promise =
            is_steady && open.counters.contains(&sum.moving) && !self.plans.loops[&open.plan].checked.contains(&site);
        open.promises.extend(can_promise.then_some(Promise { site, index, sum, length }));
        can_promise
    }

    /// The greatest that a counter can be on a later pass, given what comes round to it; `None` if it is no counter.
    pub(super) fn greatest(&self, counter: Value, next: Val) -> Option<(Val, i64)> {
        let Val::Int(next) = self.state.resolve(next) else { return None };
        Some(self.sum_of(next)).filter(|sum| sum.moving == counter && sum.steady.is_none() && sum.constant > 0)?;
        let bound = |fact, less| Some((self.state.known(next, fact)?, less));
        let (limit, less) = bound(Fact::IsBelow, 1).or(bound(Fact::IsAtMost, 0))?;
        (!matches!(limit, Val::Int(value) if !self.is_steady(value))).then_some((limit, less))
    }

    /// At the loop's edge, sorts the promises into checks to make before the loop. `next` is what comes round to a
    /// counter. A promise that cannot be kept is not made in the next walk.
    pub(super) fn review_promises(&mut self, next: impl Fn(Value) -> Option<Val>) -> Vec<Check> {
        let mut checks: Vec<Check> = Vec::new();
        let (plan, promises) =
            self.open_loops.last_mut().map(|it| (it.plan, std::mem::take(&mut it.promises))).unwrap_or_default();
        let is_always_made = |promise: &Promise| self.state.holds(promise.length, Fact::Exceeds(promise.index));
        let (always, sometimes): (Vec<_>, Vec<_>) = promises.into_iter().partition(is_always_made);
        let mut broken = Vec::new();
        for Promise { site, sum, length, .. } in always {
            let greatest = next(sum.moving).and_then(|next| self.greatest(sum.moving, next));
            match (checks.iter_mut().find(|check| check.concerns(sum, length)), greatest) {
                (Some(Check { constants: (least, most), .. }), _) => {
                    (*least, *most) = (sum.constant.min(*least), sum.constant.max(*most))
                }
                (None, Some(greatest)) => {
                    let constants = (sum.constant, sum.constant);
                    checks.push(Check { counter: sum.moving, steady: sum.steady, constants, length, greatest });
                }
                (None, None) => broken.push(site),
            }
        }
        for Promise { site, sum, length, .. } in sometimes {
            let implies = |check: &Check| {
                check.concerns(sum, length) && (check.constants.0..=check.constants.1).contains(&sum.constant)
            };
            broken.extend((!checks.iter().any(implies)).then_some(site));
        }
        for site in broken {
            self.plans.changed |= self.plan(plan).checked.insert(site);
        }
        checks
    }

    /// Before the loop. `first` is the counter's value on entry.
    pub(super) fn make_check(&mut self, check: &Check, first: Value) -> Flow {
        let (limit, less) = check.greatest;
        let limit = self.whole(limit)?.value;
        let last = self.ins().iadd_imm_s(limit, -less);
        let last = self.ins().smax(first, last);
        for (counter, constant) in [(first, check.constants.0), (last, check.constants.1)] {
            let index = check.steady.map_or(counter, |steady| self.ins().iadd(counter, steady));
            let index = self.ins().iadd_imm_s(index, constant);
            let is_within = self.ins().icmp(IntCC::UnsignedLessThan, index, check.length);
            self.guard(is_within);
        }
        Ok(())
    }
}

/// What has to hold before a loop for some of its promises to be kept.
pub struct Check {
    pub counter: Value,
    steady: Option<Value>,
    /// The least and the greatest.
    constants: (i64, i64),
    length: Value,
    /// The counter's limit, and what to take from that.
    greatest: (Val, i64),
}

impl Check {
    fn concerns(&self, sum: Sum, length: Value) -> bool {
        (self.counter, self.steady, self.length) == (sum.moving, sum.steady, length)
    }
}
