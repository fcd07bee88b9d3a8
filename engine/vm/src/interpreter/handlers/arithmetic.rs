//! Arithmetic on small integers, and on numbers of any kind. `B` and `C` say which operand is a constant.

use super::{Ip, Slot, Vm, Word, delegate, get, give, give_or_slow, slow, source};
use crate::Value;
use crate::operators::{remainder, whole_remainder};
use sandpit_format::layout::{power, to_bits32};
use sandpit_format::profile::seen;

pub(crate) trait Operator {
    /// `None` if the result is no small integer.
    fn ints(left: i32, right: i32) -> Option<i32>;
    fn numbers(left: f64, right: f64) -> Option<Word>;
    /// Whether a result that is a double has to be noted in the profile.
    const NARROWS: bool;
}

macro_rules! operators {
    ($($name:ident($left:ident, $right:ident) $narrows:literal: $ints:expr, $numbers:expr;)*) => {$(
        pub(crate) struct $name;

        #[allow(unused_variables)]
        impl Operator for $name {
            #[inline(always)]
            fn ints($left: i32, $right: i32) -> Option<i32> {
                $ints
            }

            #[inline(always)]
            fn numbers($left: f64, $right: f64) -> Option<Word> {
                $numbers
            }

            const NARROWS: bool = $narrows;
        }
    )*};
}

#[inline(always)]
fn bits<O: Operator>(left: f64, right: f64) -> Option<Word> {
    (left.abs() < 9e18 && right.abs() < 9e18).then(|| O::ints(to_bits32(left), to_bits32(right)).map(Word::int))?
}

operators! {
    Add(a, b) false: a.checked_add(b), Some(Word::float(a + b));
    Subtract(a, b) false: a.checked_sub(b), Some(Word::float(a - b));
    Multiply(a, b) false: a.checked_mul(b), Some(Word::float(a * b));
    Divide(a, b) false: None, (b != 0.0).then(|| Word::float(a / b));
    WholeRemainder(a, b) true: (b > 0).then(|| a % b), whole_remainder(a, b);
    Remainder(a, b) false: None, (b != 0.0).then(|| remainder(a, b));
    Power(a, b) false: (b == 2).then(|| a.checked_mul(a))?, power(a, b).map(Word::float);
    BitAnd(a, b) false: Some(a & b), bits::<Self>(a, b);
    BitOr(a, b) false: Some(a | b), bits::<Self>(a, b);
    BitXor(a, b) false: Some(a ^ b), bits::<Self>(a, b);
    ShiftLeft(a, b) false: Some(a.wrapping_shl(b as u32)), bits::<Self>(a, b);
    ShiftRight(a, b) false: Some(a.wrapping_shr(b as u32)), bits::<Self>(a, b);
    ShiftRightUnsigned(a, b) true: i32::try_from((a as u32).wrapping_shr(b as u32)).ok(),
        (a.abs() < 9e18 && b.abs() < 9e18).then(|| Value::from((to_bits32(a) as u32).wrapping_shr(to_bits32(b) as u32)).word());
}

/// A constant is known to be a small integer, or this handler would not have been chosen.
#[inline(always)]
pub(super) fn int_operands<const B: bool, const C: bool>(ip: Ip, frame: Slot) -> Option<(i32, i32)> {
    let int = |constant, register| if constant { Some(ip.x() as i32) } else { get(frame, register).as_int() };
    Some((int(B, ip.b)?, int(C, ip.c)?))
}

pub(crate) fn ints<O: Operator, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let result = int_operands::<B, C>(ip, frame).and_then(|(left, right)| O::ints(left, right));
    give_or_slow(ip, frame, vm, result.map(Word::int))
}

/// For small integers whose result has been something else.
pub(crate) fn widening<O: Operator, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some((left, right)) = int_operands::<B, C>(ip, frame) else { return slow(ip, frame, vm) };
    give_or_slow(ip, frame, vm, O::ints(left, right).map(Word::int).or_else(|| O::numbers(left.into(), right.into())))
}

pub(crate) fn numbers<O: Operator, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let number =
        |constant, register| if constant { Some(f64::from_bits(ip.y())) } else { get(frame, register).as_number() };
    let (Some(left), Some(right)) = (number(B, ip.b), number(C, ip.c)) else { return slow(ip, frame, vm) };
    let result =
        O::numbers(left, right).filter(|result| !O::NARROWS || !result.is_float() || ip.seen() & seen::WIDE != 0);
    give_or_slow(ip, frame, vm, result)
}

/// For a small integer and any number, which is a double that is the cell's constant if `K`.
pub(crate) fn mixed<O: Operator, const INT_FIRST: bool, const K: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (int, other) = if INT_FIRST { (ip.b, ip.c) } else { (ip.c, ip.b) };
    let other = if K { Some(f64::from_bits(ip.y())) } else { get(frame, other).as_number() };
    let (Some(int), Some(other)) = (get(frame, int).as_int().map(f64::from), other) else { return slow(ip, frame, vm) };
    give_or_slow(ip, frame, vm, if INT_FIRST { O::numbers(int, other) } else { O::numbers(other, int) })
}

pub(crate) fn join<const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (left, right) = (source::<B>(ip, frame, ip.b), source::<C>(ip, frame, ip.c));
    if Value::of(left).as_text().and(Value::of(right).as_text()).is_none() {
        return slow(ip, frame, vm);
    }
    delegate(ip, frame, vm, |cx| cx.join(left, right))
}

pub(crate) fn negate<const INT: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let operand = get(frame, ip.b);
    let result = match INT {
        true => operand.as_int().and_then(i32::checked_neg).map(Word::int),
        false => operand.as_number().map(|number| Word::float(-number)),
    };
    give_or_slow(ip, frame, vm, result)
}

pub(crate) fn bit_not(ip: Ip, frame: Slot, vm: &mut Vm) {
    give_or_slow(ip, frame, vm, get(frame, ip.b).as_int().map(|int| Word::int(!int)))
}

pub(crate) fn not<const LOGICAL: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let operand = get(frame, ip.b);
    if LOGICAL && Value::of(operand).as_logical().is_none() {
        return slow(ip, frame, vm);
    }
    give(ip, frame, vm, Word::logical(!operand.is_truthy()))
}

impl<'v> crate::Cx<'v> {
    /// Joins two words that are texts.
    #[inline(never)]
    pub(crate) fn join(&mut self, left: Word, right: Word) -> crate::Result<Value<'v>> {
        crate::Text(Value::of(left)).join(self, crate::Text(Value::of(right))).map(Value::from)
    }
}
