//! The `math` module in its three units of angle. It uses `libm`, never the platform's own, so that every machine agrees.

use sandpit_vm::{Cx, Result, Value};
use std::f64::consts::TAU;

/// A result, unless its function was outside its domain.
#[inline]
pub fn defined(result: f64) -> Option<f64> {
    (!result.is_nan()).then_some(result)
}

macro_rules! functions {
    ($($name:ident($($parameter:ident: $kind:ty),*) = $result:expr;)*) => {$(
        pub fn $name(_: &mut Cx, $($parameter: $kind),*) -> Result<Option<f64>> {
            Ok(defined($result))
        }
    )*};
}

/// The same for results that are seldom whole. A caller need not then wait for a test of whether this one is.
macro_rules! angle_functions {
    ($($name:ident($($parameter:ident: $kind:ty),*) = $result:expr;)*) => {$(
        pub fn $name<'v>(_: &mut Cx<'v>, $($parameter: $kind),*) -> Result<Option<Value<'v>>> {
            Ok(defined($result).map(Value::float))
        }
    )*};
}

functions! {
    sqrt(n: f64) = n.sqrt();
    power(base: f64, exponent: f64) = sandpit_format::layout::power(base, exponent).unwrap_or(f64::NAN);
    root(n: f64, degree: f64) = nth_root(n, degree);
    e(power: Option<f64>) = power.filter(|power| *power != 1.0).map_or(std::f64::consts::E, libm::exp);
    ln(n: f64) = logarithm(libm::log, n);
    log(n: f64) = logarithm(libm::log10, n);
    log2(n: f64) = logarithm(libm::log2, n);
    hypot(x: f64, y: f64, z: Option<f64>) = distance(x, y, z.unwrap_or(0.0));
    // The plain formula can miss `to` by a rounding, and a tween should end exactly there.
    lerp(from: f64, to: f64, t: f64) = if t == 1.0 { to } else { from + (to - from) * t };
}

fn logarithm(of: fn(f64) -> f64, n: f64) -> f64 {
    if n > 0.0 { of(n) } else { f64::NAN }
}

fn distance(x: f64, y: f64, z: f64) -> f64 {
    let squared = x * x + y * y + z * z;
    // `hypot` is many times slower, and only needed where the squares overflow or vanish.
    if squared.is_normal() { squared.sqrt() } else { libm::hypot(libm::hypot(x, y), z) }
}

fn nth_root(n: f64, degree: f64) -> f64 {
    if degree == 0.0 || (n < 0.0 && (degree % 2.0).abs() != 1.0) {
        return f64::NAN;
    }
    // One over the degree is inexact, which would make the cube root of 1000 a little under 10.
    let estimate = libm::pow(n.abs(), 1.0 / degree);
    let nearest = libm::round(estimate);
    (if libm::pow(nearest, degree) == n.abs() { nearest } else { estimate }).copysign(n)
}

/// The direction to a point, in radians. Adding zero turns a minus zero, which `atan2` could tell apart, into zero.
fn direction(y: f64, x: Option<f64>) -> f64 {
    libm::atan2(y + 0.0, x.unwrap_or(1.0) + 0.0)
}

pub mod radians {
    use super::*;

    angle_functions! {
        sine(angle: f64) = libm::sin(angle);
        cosine(angle: f64) = libm::cos(angle);
        tangent(angle: f64) = libm::tan(angle);
        arc_sine(n: f64) = libm::asin(n);
        arc_cosine(n: f64) = libm::acos(n);
        arc_tangent(y: f64, x: Option<f64>) = direction(y, x);
    }
}

/// The sine of an angle that lies `quarters` quarter turns beyond `angle`, in a unit of which `turn` make a circle.
/// Whole quarters are taken off before anything is rounded, so that right angles give exactly 0 and 1.
fn exact_sine(angle: f64, turn: f64, quarters: i32) -> f64 {
    let angle = if angle.abs() < turn { angle } else { angle % turn };
    let nearest = libm::round(angle / (turn / 4.0));
    let rest = (angle - nearest * (turn / 4.0)) * (TAU / turn);
    match (nearest as i32 + quarters) & 3 {
        0 => libm::sin(rest),
        1 => libm::cos(rest),
        2 => -libm::sin(rest),
        _ => -libm::cos(rest),
    }
}

fn exact_tangent(angle: f64, turn: f64) -> f64 {
    let cosine = exact_sine(angle, turn, 1);
    if cosine == 0.0 { f64::NAN } else { exact_sine(angle, turn, 0) / cosine }
}

macro_rules! unit {
    ($name:ident, $turn:literal) => {
        pub mod $name {
            use super::*;

            functions! {
                sine(angle: f64) = exact_sine(angle, $turn, 0);
                cosine(angle: f64) = exact_sine(angle, $turn, 1);
                tangent(angle: f64) = exact_tangent(angle, $turn);
                arc_sine(n: f64) = libm::asin(n) / TAU * $turn;
                arc_cosine(n: f64) = libm::acos(n) / TAU * $turn;
                arc_tangent(y: f64, x: Option<f64>) = direction(y, x) / TAU * $turn;
            }
        }
    };
}

unit!(degrees, 360.0);
unit!(cycles, 1.0);
