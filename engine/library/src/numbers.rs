//! Rounding, comparing and dividing numbers.

use crate::arguments::Argument;
use sandpit_format::intrinsic::FRACTION_STEPS;
use sandpit_vm::{Cx, Rest, Result};

/// From here up, every double is a whole number.
pub const ALL_WHOLE: f64 = (1u64 << 52) as f64;

/// The step to which a number is rounded: a power of ten.
///
/// A number is rounded as the decimal that it prints as, so 1.005 goes up to 1.01 although the double lies just below
/// it. Scaling alone would lose that, so each guess is settled by turning its boundary back into a double.
#[derive(Clone, Copy)]
pub struct Decimals {
    scale: f64,
    is_fractional: bool,
}

impl Decimals {
    pub fn new(decimals: i64) -> Self {
        const EXACT: [f64; 7] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
        let power = decimals.unsigned_abs().min(f64::MAX_10_EXP as u64);
        let scale = EXACT.get(power as usize).copied().unwrap_or_else(|| libm::pow(10.0, power as f64));
        Self { scale, is_fractional: decimals >= 0 }
    }

    pub fn to_steps(self, n: f64) -> f64 {
        if self.is_fractional { n * self.scale } else { n / self.scale }
    }

    fn to_number(self, steps: f64) -> f64 {
        if self.is_fractional { steps / self.scale } else { steps * self.scale }
    }

    fn steps_below(self, n: f64) -> f64 {
        let nearest = libm::round(self.to_steps(n));
        if self.to_number(nearest) <= n { nearest } else { nearest - 1.0 }
    }

    pub fn nearest_steps(self, n: f64) -> f64 {
        let below = libm::floor(self.to_steps(n.abs()));
        (if self.to_number(below + 0.5) <= n.abs() { below + 1.0 } else { below }).copysign(n)
    }
}

#[inline(always)]
fn rounded(
    cx: &mut Cx,
    n: f64,
    decimals: Option<i64>,
    whole: fn(f64) -> f64,
    steps: fn(Decimals, f64) -> f64,
) -> Result<f64> {
    decimals.map_or_else(|| Ok(whole(n)), |decimals| to_decimals(cx, n, decimals, steps))
}

#[inline(never)]
fn to_decimals(cx: &mut Cx, n: f64, decimals: i64, steps: fn(Decimals, f64) -> f64) -> Result<f64> {
    cx.charge(FRACTION_STEPS)?;
    let step = Decimals::new(decimals);
    Ok(if step.to_steps(n).abs() < ALL_WHOLE { step.to_number(steps(step, n)) } else { n })
}

pub fn floor(cx: &mut Cx, n: f64, decimals: Option<i64>) -> Result<f64> {
    rounded(cx, n, decimals, f64::floor, Decimals::steps_below)
}

pub fn ceiling(cx: &mut Cx, n: f64, decimals: Option<i64>) -> Result<f64> {
    rounded(cx, n, decimals, f64::ceil, |step, n| -step.steps_below(-n))
}

pub fn round(cx: &mut Cx, n: f64, decimals: Option<i64>) -> Result<f64> {
    // MinGW's `round` takes the number just under a half up.
    rounded(cx, n, decimals, libm::round, Decimals::nearest_steps)
}

pub fn trunc(cx: &mut Cx, n: f64, decimals: Option<i64>) -> Result<f64> {
    rounded(cx, n, decimals, f64::trunc, |step, n| step.steps_below(n.abs()).copysign(n))
}

pub fn whole(_: &mut Cx, n: f64) -> Result<f64> {
    Ok(n.trunc())
}

pub fn fraction(_: &mut Cx, n: f64) -> Result<f64> {
    Ok(if n.is_infinite() { 0.0 } else { n.fract() })
}

pub fn abs(_: &mut Cx, n: f64) -> Result<f64> {
    Ok(n.abs())
}

pub fn sign(_: &mut Cx, n: f64) -> Result<i32> {
    Ok(i32::from(n > 0.0) - i32::from(n < 0.0))
}

fn extreme<'v>(
    cx: &mut Cx<'v>,
    call: &'static str,
    first: f64,
    others: Rest<'v>,
    beats: fn(&f64, &f64) -> bool,
) -> Result<f64> {
    cx.charge(others.len().saturating_sub(1))?;
    others.iter().zip(1..).try_fold(first, |best, (&other, index)| {
        let other = other.as_number().ok_or_else(|| Argument(call, index).wrong(cx, "numbers", other))?;
        Ok(if beats(&other, &best) { other } else { best })
    })
}

pub fn min<'v>(cx: &mut Cx<'v>, first: f64, others: Rest<'v>) -> Result<f64> {
    extreme(cx, "min", first, others, f64::lt)
}

pub fn max<'v>(cx: &mut Cx<'v>, first: f64, others: Rest<'v>) -> Result<f64> {
    extreme(cx, "max", first, others, f64::gt)
}

/// `low` wins if the two are crossed, as when a camera is wider than its level.
pub fn clamp(_: &mut Cx, n: f64, low: f64, high: f64) -> Result<f64> {
    let capped = if n > high { high } else { n };
    Ok(if capped < low { low } else { capped })
}

pub fn remainder(cx: &mut Cx, n: f64, divisor: f64) -> Result<Option<f64>> {
    let (whole, whole_divisor) = (n as i64, divisor as i64);
    // Integer division is many times quicker than `fmod`. Native code does it for all that a double holds exactly.
    let are_exact = n.abs().max(divisor.abs()) <= 2.0 * ALL_WHOLE;
    let are_whole = whole as f64 == n && whole_divisor as f64 == divisor && are_exact;
    Ok(if are_whole {
        whole.checked_rem(whole_divisor).map(|left| left as f64)
    } else {
        cx.charge(FRACTION_STEPS)?;
        (divisor != 0.0).then(|| n % divisor)
    })
}

pub fn modulo(cx: &mut Cx, n: f64, divisor: f64) -> Result<Option<f64>> {
    Ok(remainder(cx, n, divisor)?.map(|left| {
        let wrapped = if left != 0.0 && (left < 0.0) != (divisor < 0.0) { left + divisor } else { left };
        // A tiny remainder rounds to the divisor itself when it wraps, which is outside the range.
        if wrapped == divisor { 0.0 } else { wrapped }
    }))
}
