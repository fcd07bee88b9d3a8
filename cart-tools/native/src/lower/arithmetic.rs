//! Arithmetic. The ranges of whole numbers choose the cheapest instruction that is right.

use super::Lowering;
use crate::ir::{Integer, Range, Real, Type, Value};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

impl Lowering<'_> {
    pub(super) fn integer(&mut self, node: Value, integer: Integer, left: Value, right: Value) -> clif::Value {
        let (a, b) = (self.plain(left), self.plain(right));
        match integer {
            Integer::Add => self.ins().iadd(a, b),
            Integer::Subtract => self.ins().isub(a, b),
            Integer::Multiply => self.ins().imul(a, b),
            Integer::Min => self.ins().smin(a, b),
            Integer::Max => self.ins().smax(a, b),
            Integer::Abs => self.ins().iabs(a),
            Integer::Remainder => self.remainder(left, right),
            Integer::Modulo if self.graph[left].range.low >= 0 => self.remainder(left, right),
            Integer::Modulo => {
                let rest = self.remainder(left, right);
                let sign = self.ins().sshr_imm_u(rest, 63);
                let wrap = self.ins().band(sign, b);
                self.ins().iadd(rest, wrap)
            }
            Integer::FlooredQuotient => self.floored_quotient(left, self.graph.as_whole(right).unwrap_or(1)),
            _ => self.bitwise(integer, a, b, self.graph[node].range),
        }
    }

    fn remainder(&mut self, left: Value, right: Value) -> clif::Value {
        let (dividend, divisor) = (self.plain(left), self.plain(right));
        let is_signed = self.graph[left].range.low < 0;
        if let Some(constant) = self.graph.as_whole(right).filter(|_| !is_signed) {
            if constant.count_ones() == 1 {
                return self.ins().band_imm_u(dividend, constant - 1);
            }
            let quotient = self.divide(dividend, self.graph[left].range, constant);
            let multiple = self.ins().imul(quotient, divisor);
            return self.ins().isub(dividend, multiple);
        }
        if !self.graph[left].range.union(self.graph[right].range).is_within(Range::SMALL) {
            return if is_signed { self.ins().srem(dividend, divisor) } else { self.ins().urem(dividend, divisor) };
        }
        let (dividend, divisor) = (self.ins().ireduce(I32, dividend), self.ins().ireduce(I32, divisor));
        let rest = if is_signed { self.ins().srem(dividend, divisor) } else { self.ins().urem(dividend, divisor) };
        if is_signed { self.ins().sextend(I64, rest) } else { self.ins().uextend(I64, rest) }
    }

    fn floored_quotient(&mut self, left: Value, divisor: i64) -> clif::Value {
        let (dividend, range) = (self.plain(left), self.graph[left].range);
        if divisor.count_ones() == 1 {
            return self.ins().sshr_imm_u(dividend, i64::from(divisor.trailing_zeros()));
        } else if range.low >= 0 {
            return self.divide(dividend, range, divisor);
        }
        // For a negative n, the floor of n / d is !(!n / d).
        let sign = self.ins().sshr_imm_u(dividend, 63);
        let positive = self.ins().bxor(dividend, sign);
        let quotient = self.divide(positive, range, divisor);
        self.ins().bxor(quotient, sign)
    }

    /// Multiplies by the reciprocal of a constant that is no power of two. The dividend is not negative, and the fewer
    /// bits it has, the fewer the reciprocal needs for its error to stay under one.
    fn divide(&mut self, dividend: clif::Value, range: Range, divisor: i64) -> clif::Value {
        let bits = |number: i128| i128::BITS - number.leading_zeros();
        let shift = (bits(range.magnitude()).min(63) + bits(divisor.into())).saturating_sub(64);
        let reciprocal = self.bits(((1u128 << (64 + shift)) / divisor as u128) as u64 + 1);
        let high = self.ins().umulhi(dividend, reciprocal);
        if shift == 0 { high } else { self.ins().ushr_imm_u(high, i64::from(shift)) }
    }

    fn bitwise(&mut self, integer: Integer, left: clif::Value, right: clif::Value, range: Range) -> clif::Value {
        let (a, b) = (self.ins().ireduce(I32, left), self.ins().ireduce(I32, right));
        let bits = match integer {
            Integer::And => self.ins().band(a, b),
            Integer::Or => self.ins().bor(a, b),
            Integer::Xor => self.ins().bxor(a, b),
            Integer::ShiftLeft => self.ins().ishl(a, b),
            Integer::ShiftRight => self.ins().sshr(a, b),
            _ => self.ins().ushr(a, b),
        };
        if range.low >= 0 { self.ins().uextend(I64, bits) } else { self.ins().sextend(I64, bits) }
    }

    pub(super) fn real(&mut self, real: Real, left: Value, right: Value) -> clif::Value {
        let (a, b) = (self.as_type(left, Type::Float), self.as_type(right, Type::Float));
        let is_power_of_two = |constant: &f64| constant.to_bits() << 12 == 0 && (1e-9..1e18).contains(&constant.abs());
        match real {
            Real::Add => self.ins().fadd(a, b),
            Real::Subtract => self.ins().fsub(a, b),
            Real::Multiply => self.ins().fmul(a, b),
            Real::Divide if let Some(constant) = self.graph.as_number(right).filter(is_power_of_two) => {
                let reciprocal = self.ins().f64const(1.0 / constant);
                self.ins().fmul(a, reciprocal)
            }
            Real::Divide => self.ins().fdiv(a, b),
            Real::Negate => self.ins().fneg(a),
            Real::Abs => self.ins().fabs(a),
            Real::Sqrt => self.ins().sqrt(a),
            Real::Floor => self.ins().floor(a),
            Real::Ceiling => self.ins().ceil(a),
            Real::Trunc => self.ins().trunc(a),
            Real::Round => {
                // The largest double below a half, so that only a true half is carried over.
                let half = self.ins().f64const(0.5f64.next_down());
                let nudge = self.ins().fcopysign(half, a);
                let nudged = self.ins().fadd(a, nudge);
                self.ins().trunc(nudged)
            }
        }
    }
}
