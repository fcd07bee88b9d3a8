//! The checks that give a value.

use super::Lowering;
use super::emit::hot;
use crate::ir::{Op, Sort, Tag, Type, Value};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use sandpit_format::layout;

/// Adding this to a double of less than 2⁵¹ leaves the nearest whole number in its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// Doubles below this convert to 64-bit integers without saturating.
const CONVERTIBLE: f64 = 9e18;

impl Lowering<'_> {
    pub(super) fn check(&mut self, node: Value, value: Value, state: Value) -> clif::Value {
        let exit = self.failure(node, state);
        match (self.graph[node].op, self.graph[value].kind) {
            (Op::AtLeast(low), _) => {
                let whole = self.plain(value);
                let holds = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, whole, low);
                self.leave_unless(holds, exit);
                whole
            }
            (Op::Truncate, _) => {
                let float = self.as_type(value, Type::Float);
                let (size, limit) = (self.ins().fabs(float), self.ins().f64const(CONVERTIBLE));
                let converts = self.ins().fcmp(FloatCC::LessThan, size, limit);
                self.leave_unless(converts, exit);
                self.ins().fcvt_to_sint_sat(I64, float)
            }
            (Op::Rounded, _) => {
                let float = self.as_type(value, Type::Float);
                self.nearest_small(float, exit)
            }
            (Op::ExpectIndex, _) => {
                let is_int = self.is_of_sort(value, Sort::Tagged(Tag::INT));
                // Anything but a number is a NaN when taken as a double, and fails the test of exactness.
                self.either(
                    is_int,
                    |it| it.int_in(value),
                    |it| {
                        let float = it.float_in(value);
                        it.exactly_whole(float, exit)
                    },
                )
            }
            (Op::Expect(Type::Whole), Type::Whole) => {
                let whole = self.plain(value);
                let fits = self.fits_small(whole);
                self.leave_unless(fits, exit);
                whole
            }
            (Op::Expect(Type::Whole), Type::Float) => {
                let float = self.plain(value);
                self.exactly_whole(float, exit)
            }
            _ => self.unbox(value, self.graph[node].kind, exit),
        }
    }

    fn unbox(&mut self, value: Value, kind: Type, exit: clif::Block) -> clif::Value {
        match kind {
            Type::Float => self.number_in(value, Some(exit)),
            Type::Logical => {
                let word = self.word(value);
                let offset = self.ins().iadd_imm_s(word, (layout::FALSE as i64).wrapping_neg());
                let is_logical = self.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, offset, 1);
                self.leave_unless(is_logical, exit);
                self.ins().ireduce(I8, offset)
            }
            Type::Object(tag) => self.object_in(value, tag, exit),
            _ => {
                let is_int = self.is_of_sort(value, Sort::Tagged(Tag::INT));
                self.leave_unless(is_int, exit);
                self.int_in(value)
            }
        }
    }

    fn exactly_whole(&mut self, float: clif::Value, exit: clif::Block) -> clif::Value {
        let whole = self.nearest_small(float, exit);
        let back = self.ins().fcvt_from_sint(F64, whole);
        let differs = self.ins().fcmp(FloatCC::OrderedNotEqual, back, float);
        self.leave_if(differs, exit);
        whole
    }

    /// The whole number nearest a double, which must be a small integer. One test covers NaN and the range.
    fn nearest_small(&mut self, float: clif::Value, exit: clif::Block) -> clif::Value {
        let rounder = self.ins().f64const(ROUNDER);
        let sum = self.ins().fadd(float, rounder);
        let bits = self.ins().bitcast(I64, MemFlagsData::new(), sum);
        let whole = self.ins().iadd_imm_s(bits, -(ROUNDER.to_bits() as i64));
        let fits = self.fits_small(whole);
        self.leave_unless(fits, exit);
        whole
    }

    pub(super) fn throw_dice(&mut self) -> clif::Value {
        let dice = self.load(I32, self.vm, hot!(dice));
        let dice = self.ins().imul_imm_u(dice, 1_664_525);
        let dice = self.ins().iadd_imm_u(dice, 1_013_904_223);
        self.store(dice, self.vm, hot!(dice));
        self.ins().icmp_imm_u(IntCC::UnsignedLessThan, dice, i64::from(u32::MAX / 20))
    }
}
