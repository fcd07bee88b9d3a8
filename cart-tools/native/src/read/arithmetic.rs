//! Arithmetic.
//!
//! Whole numbers are worked on in 64 bits for as long as their ranges show that doubles would give the same. So a chain
//! of sums needs one check for overflow at most, and `seed * 16807 % 2147483647` never becomes a double.

use super::Reader;
use crate::ir::{Comparison, Flow, Integer, Op as Ir, Range, Real, Type, Value};
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

impl Reader<'_, '_> {
    pub(super) fn arithmetic(&mut self) -> Flow {
        let (op, left) = (self.instruction().op(), self.b());
        let right = if matches!(op, Op::Negate | Op::BitNot) { left } else { self.c() };
        if !(self.expects_number(left) && self.expects_number(right)) {
            return self.operate();
        }
        let may_divide_by_zero =
            self.has_seen(seen::ABSENT | seen::FAILED) && self.graph.as_whole(right).is_none_or(|it| it <= 0);
        let are_whole = self.expects_whole(left) && self.expects_whole(right);
        let result = match op {
            Op::Add => self.sum_or_product(Integer::Add, Real::Add, left, right)?,
            Op::Subtract => self.sum_or_product(Integer::Subtract, Real::Subtract, left, right)?,
            Op::Multiply => self.sum_or_product(Integer::Multiply, Real::Multiply, left, right)?,
            Op::Negate => {
                let zero = self.graph.whole(0);
                self.sum_or_product(Integer::Subtract, Real::Negate, zero, left)?
            }
            Op::Power if self.graph.as_whole(right) == Some(2) && !self.has_seen(seen::ABSENT) => self.square(left)?,
            Op::Power => self.calculate(left, right)?,
            Op::Divide => self.quotient(left, right)?,
            Op::Remainder if may_divide_by_zero => self.calculate(left, right)?,
            Op::Remainder => self.remainder(left, right)?,
            _ if !(self.may_guess() || are_whole) => return self.operate(),
            _ => self.bitwise(op, left, right)?,
        };
        self.give(result)
    }

    fn square(&mut self, base: Value) -> Flow<Value> {
        let square = self.sum_or_product(Integer::Multiply, Real::Multiply, base, base)?;
        if self.kind(square) == Type::Float {
            let is_number = self.add(Ir::CompareFloats(Comparison::Equal), &[square, square]);
            self.guard(is_number)?;
        }
        Ok(square)
    }

    fn sum_or_product(&mut self, integer: Integer, real: Real, left: Value, right: Value) -> Flow<Value> {
        if self.expects_whole(left) && self.expects_whole(right) {
            let (mut a, mut b) = (self.whole(left)?, self.whole(right)?);
            let is_wide = self.has_seen(seen::WIDE | seen::FAILED) || self.is_wide(a) || self.is_wide(b);
            let is_exact = |reader: &Self, a: Value, b: Value| {
                integer.range(reader.graph[a].range, reader.graph[b].range).is_within(Range::EXACT)
            };
            if is_exact(self, a, b) || !is_wide {
                if !is_exact(self, a, b) {
                    (a, b) = (self.narrow(a)?, self.narrow(b)?);
                }
                let result = self.integer(integer, a, b);
                return if is_exact(self, a, b) { Ok(self.mark_wide(result, is_wide)) } else { self.narrow(result) };
            }
        }
        let (a, b) = self.float_operands(left, right)?;
        Ok(if real == Real::Negate { self.real(real, b, b) } else { self.real(real, a, b) })
    }

    /// Two doubles. One that has only ever been held as a small integer is taken to be one, which spares it a detour.
    pub(super) fn float_operands(&mut self, left: Value, right: Value) -> Flow<(Value, Value)> {
        let mut as_float = |value: Value, has_been_float: u8| {
            let is_small = self.is_unknown(value) && !self.has_seen(has_been_float | seen::FAILED);
            let number = if is_small { self.whole(value)? } else { value };
            self.float(number)
        };
        Ok((as_float(left, seen::FLOAT)?, as_float(right, seen::SECOND_FLOAT)?))
    }

    fn quotient(&mut self, left: Value, right: Value) -> Flow<Value> {
        let (dividend, divisor) = self.float_operands(left, right)?;
        if self.graph.as_number(divisor).is_none_or(|constant| constant == 0.0) {
            let zero = self.graph.float(0.0);
            let is_zero = self.add(Ir::CompareFloats(Comparison::Equal), &[divisor, zero]);
            if self.has_seen(seen::ABSENT | seen::FAILED) {
                self.when(is_zero, Self::give_null)?;
            } else {
                self.guard_not(is_zero)?;
            }
        }
        Ok(self.real(Real::Divide, dividend, divisor))
    }

    pub(super) fn give_null(&mut self) -> Flow {
        let null = self.graph.null();
        self.give(null)
    }

    fn remainder(&mut self, left: Value, right: Value) -> Flow<Value> {
        let is_fractional = self.has_seen(seen::WIDE) && self.graph.as_whole(right).is_none_or(|it| it <= 1 << 31);
        let (dividend, divisor) = if self.expects_whole(left) && self.expects_whole(right) {
            (self.whole(left)?, self.whole(right)?)
        } else if is_fractional || !self.may_guess() {
            return self.float_remainder(left, right);
        } else {
            (self.large_whole(left)?, self.large_whole(right)?)
        };
        let divisor = if self.graph[divisor].range.is_within(Range::EXACT) { divisor } else { self.narrow(divisor)? };
        let divisor = self.check(Ir::AtLeast(1), divisor)?;
        let dividend = if self.may_guess() { self.check(Ir::AtLeast(0), dividend)? } else { dividend };
        let rest = self.integer(Integer::Remainder, dividend, divisor);
        Ok(self.mark_wide(rest, true))
    }

    /// A number that must be whole, though it may be far too large for its range to mean that it is exact.
    fn large_whole(&mut self, value: Value) -> Flow<Value> {
        let float = self.float(value)?;
        let whole = self.check(Ir::Truncate, float)?;
        let back = self.add(Ir::ToFloat, &[whole]);
        let is_exact = self.add(Ir::CompareFloats(Comparison::Equal), &[back, float]);
        self.guard(is_exact).map(|_| whole)
    }

    /// Most remainders of doubles wrap a position that has only just passed the edge, or has not.
    fn float_remainder(&mut self, left: Value, right: Value) -> Flow<Value> {
        let (dividend, divisor, zero) = (self.float(left)?, self.float(right)?, self.graph.float(0.0));
        self.shortcut(|reader, others| {
            let is_positive = reader.add(Ir::CompareFloats(Comparison::LessOrEqual), &[zero, dividend]);
            reader.only_if(is_positive, others)?;
            let is_below = reader.add(Ir::CompareFloats(Comparison::Less), &[dividend, divisor]);
            reader.when(is_below, |reader| reader.give(dividend))?;
            let once = reader.real(Real::Subtract, dividend, divisor);
            let wraps_once = reader.add(Ir::CompareFloats(Comparison::Less), &[once, divisor]);
            reader.only_if(wraps_once, others)?;
            reader.give(once)
        })?;
        let is_zero = self.add(Ir::CompareFloats(Comparison::Equal), &[divisor, zero]);
        self.guard_not(is_zero)?;
        let rest = self.calculate(left, right)?;
        Ok(self.add(Ir::Assume(Type::Float), &[rest]))
    }

    fn bitwise(&mut self, op: Op, left: Value, right: Value) -> Flow<Value> {
        let (left, right) = (self.bits(left)?, self.bits(right)?);
        let (integer, right) = match op {
            Op::BitAnd => (Integer::And, right),
            Op::BitOr => (Integer::Or, right),
            Op::BitXor => (Integer::Xor, right),
            Op::ShiftLeft => (Integer::ShiftLeft, right),
            Op::ShiftRight => (Integer::ShiftRight, right),
            Op::ShiftRightUnsigned => (Integer::ShiftRightUnsigned, right),
            _ => (Integer::Xor, self.graph.whole(-1)),
        };
        let result = self.integer(integer, left, right);
        Ok(self.mark_wide(result, self.has_seen(seen::WIDE)))
    }

    /// A whole number whose low 32 bits are what a bit operator sees.
    pub(super) fn bits(&mut self, value: Value) -> Flow<Value> {
        if self.expects_whole(value) {
            return self.whole(value);
        }
        let float = self.float(value)?;
        self.check(Ir::Truncate, float)
    }
}
