//! Values in the type that each use needs, and the comparisons that are made where they are used.

use super::Lowering;
use super::emit::{TRUSTED, hot};
use crate::ir::{Comparison, Op, Range, Sort, Tag, Type, Value, at};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use sandpit_format::layout::{self, ADDRESS_MASK};

pub fn machine_type(kind: Type) -> clif::Type {
    match kind {
        Type::Float => F64,
        Type::Logical => I8,
        _ => I64,
    }
}

impl Lowering<'_> {
    /// A value in its own type.
    pub(super) fn plain(&mut self, value: Value) -> clif::Value {
        let (vm, frame, node) = (self.vm, self.frame, &self.graph[value]);
        match (node.op, &node.arguments[..]) {
            (Op::Special(bits) | Op::Raw(bits), _) => self.bits(bits),
            (Op::Logical(logical), _) => self.ins().iconst(I8, i64::from(logical)),
            (Op::Whole(number), _) => self.ins().iconst(I64, number),
            (Op::Float(bits), _) => self.ins().f64const(f64::from_bits(bits)),
            (Op::Symbol(symbol), _) => {
                let bits = self.symbol_value(symbol.0);
                if matches!(node.kind, Type::Object(_)) { self.untag(bits) } else { bits }
            }
            (Op::Slot(slot), _) => self.load(I64, frame, at(slot as usize) - at(1)),
            (Op::Vm, _) => vm,
            (Op::Frame, _) => frame,
            // They move only when a module first runs, and native code then leaves.
            (Op::Globals, _) => self.load(I64, vm, hot!(globals)),
            (Op::Compare(comparison), &[left, right]) => self.compare(comparison, left, right),
            (Op::CompareFloats(comparison), &[left, right]) => self.compare_floats(comparison, left, right),
            (Op::Same, &[left, right]) => {
                let kind = self.graph[left].kind.join(self.graph[right].kind);
                let kind = if kind.is_number() { Type::Word } else { kind };
                let (left, right) = (self.as_type(left, kind), self.as_type(right, kind));
                self.ins().icmp(IntCC::Equal, left, right)
            }
            (Op::Is(sort), &[value]) => self.is_of_sort(value, sort),
            (Op::Among(set), &[whole]) => {
                let tests: Vec<_> =
                    self.graph.sets[set.index()].iter().map(|member| self.equals(whole, *member)).collect();
                tests
                    .into_iter()
                    .reduce(|one, other| self.ins().bor(one, other))
                    .unwrap_or_else(|| self.ins().iconst(I8, 0))
            }
            (Op::Not, &[logical]) => {
                let logical = self.plain(logical);
                self.is(logical, 0)
            }
            _ => *self.values.plain.get(&value).expect("a value is made before it is used"),
        }
    }

    /// A value in a type that holds its own.
    pub(super) fn as_type(&mut self, value: Value, kind: Type) -> clif::Value {
        match (self.graph[value].kind, kind) {
            (_, Type::Word) => self.word(value),
            (Type::Whole, Type::Float) => match self.graph.as_number(value) {
                Some(constant) => self.ins().f64const(constant),
                None => {
                    let whole = self.plain(value);
                    self.ins().fcvt_from_sint(F64, whole)
                }
            },
            _ => self.plain(value),
        }
    }

    /// Boxes a value.
    pub(super) fn word(&mut self, value: Value) -> clif::Value {
        if let Some(bits) = self.constant_word(value) {
            return self.bits(bits);
        } else if let Op::Symbol(symbol) = self.graph[value].op {
            return self.symbol_value(symbol.0);
        }
        let plain = self.plain(value);
        match self.graph[value].kind {
            Type::Whole if self.graph[value].range.is_within(Range::SMALL) => self.box_small(plain),
            Type::Whole => {
                let fits = self.fits_small(plain);
                self.either(
                    fits,
                    |it| it.box_small(plain),
                    |it| {
                        let float = it.ins().fcvt_from_sint(F64, plain);
                        it.ins().bitcast(I64, MemFlagsData::new(), float)
                    },
                )
            }
            Type::Float => self.ins().bitcast(I64, MemFlagsData::new(), plain),
            Type::Logical => {
                let extended = self.ins().uextend(I64, plain);
                self.ins().bor_imm_u(extended, layout::FALSE as i64)
            }
            Type::Object(tag) => self.ins().bor_imm_u(plain, tag.bits() as i64),
            Type::Word | Type::Raw | Type::Nothing => plain,
        }
    }

    pub(super) fn constant_word(&self, value: Value) -> Option<u64> {
        Some(match self.graph[value].op {
            Op::Special(bits) | Op::Raw(bits) | Op::Float(bits) => bits,
            Op::Logical(logical) => layout::FALSE + u64::from(logical),
            Op::Whole(number) => {
                i32::try_from(number).map_or((number as f64).to_bits(), |int| layout::INT | u64::from(int as u32))
            }
            _ => return None,
        })
    }

    /// Boxes a value for a store. A double is stored as it is, which saves moving it to an integer register.
    pub(super) fn storable(&mut self, value: Value) -> clif::Value {
        let is_computed_float = self.graph[value].kind == Type::Float && !self.graph[value].op.floats();
        if is_computed_float { self.plain(value) } else { self.word(value) }
    }

    fn box_small(&mut self, whole: clif::Value) -> clif::Value {
        let low = self.ins().ireduce(I32, whole);
        let low = self.ins().uextend(I64, low);
        self.ins().bor_imm_u(low, layout::INT as i64)
    }

    pub(super) fn fits_small(&mut self, whole: clif::Value) -> clif::Value {
        let low = self.ins().ireduce(I32, whole);
        let extended = self.ins().sextend(I64, low);
        self.ins().icmp(IntCC::Equal, extended, whole)
    }

    /// The address of an object, or raw bits as they are.
    pub(super) fn address(&mut self, value: Value) -> clif::Value {
        if matches!(self.graph[value].kind, Type::Object(_) | Type::Raw) {
            return self.plain(value);
        }
        let word = self.word(value);
        self.untag(word)
    }

    pub(super) fn untag(&mut self, word: clif::Value) -> clif::Value {
        self.ins().band_imm_u(word, ADDRESS_MASK as i64)
    }

    /// Where a word was loaded from, if that is still sure to hold it.
    fn origin(&self, word: Value) -> Option<(clif::Value, i32)> {
        if let Op::Slot(slot) = self.graph[word].op {
            return Some((self.frame, at(slot as usize) - at(1)));
        }
        let &(address, offset, era) = self.values.origins.get(&word)?;
        (era == self.values.era).then_some((address, offset))
    }

    pub(super) fn is_of_sort(&mut self, value: Value, sort: Sort) -> clif::Value {
        match sort {
            Sort::Tagged(tag) => self.compare_tag(value, IntCC::Equal, tag),
            Sort::Number => self.compare_tag(value, IntCC::UnsignedLessThan, Tag::SPECIAL),
            Sort::Immediate => self.compare_tag(value, IntCC::UnsignedLessThan, Tag::TEXT),
            Sort::Compound => self.compare_tag(value, IntCC::UnsignedGreaterThanOrEqual, Tag::ARRAY),
        }
    }

    /// Compares a value's top 16 bits with a tag.
    pub(super) fn compare_tag(&mut self, value: Value, condition: IntCC, tag: Tag) -> clif::Value {
        // Doubles lie below every tag, and a small integer's upper half is its tag and nothing else.
        if let Some((address, offset)) = self.origin(value).filter(|_| condition != IntCC::Equal || tag == Tag::INT) {
            let high = self.load(I32, address, offset + 4);
            return self.ins().icmp_imm_u(condition, high, (tag.bits() >> 32) as i64);
        }
        let word = self.word(value);
        self.compare_word_tag(word, condition, tag)
    }

    /// Goes on where a value is an object with this tag, with its address. One rotation serves for both.
    pub(super) fn object_in(&mut self, value: Value, tag: Tag, otherwise: clif::Block) -> clif::Value {
        let word = self.word(value);
        let rotated = self.ins().rotl_imm_u(word, 16);
        let top = self.ins().ireduce(I16, rotated);
        let matches = self.is(top, tag.0.into());
        self.leave_unless(matches, otherwise);
        self.ins().ushr_imm_u(rotated, 16)
    }

    pub(super) fn compare_word_tag(&mut self, word: clif::Value, condition: IntCC, tag: Tag) -> clif::Value {
        let rotated = self.ins().rotl_imm_u(word, 16);
        let top = self.ins().ireduce(I16, rotated);
        self.ins().icmp_imm_u(condition, top, i64::from(tag.0))
    }

    /// Unboxes a value that is known to be of this type.
    pub(super) fn assume(&mut self, value: Value, kind: Type) -> clif::Value {
        match kind {
            _ if self.graph[value].kind == kind => self.plain(value),
            Type::Whole => self.int_in(value),
            Type::Float => self.number_in(value, None),
            _ => {
                let word = self.word(value);
                let rotated = self.ins().rotl_imm_u(word, 16);
                self.ins().ushr_imm_u(rotated, 16)
            }
        }
    }

    pub(super) fn int_in(&mut self, value: Value) -> clif::Value {
        if let Some((address, offset)) = self.origin(value) {
            return self.ins().sload32(TRUSTED, address, offset);
        }
        let word = self.word(value);
        let low = self.ins().ireduce(I32, word);
        self.ins().sextend(I64, low)
    }

    pub(super) fn float_in(&mut self, value: Value) -> clif::Value {
        if let Some((address, offset)) = self.origin(value) {
            return self.load(F64, address, offset);
        }
        let word = self.word(value);
        self.ins().bitcast(F64, MemFlagsData::new(), word)
    }

    /// Either kind of number as a double. If it may be no number at all, there is somewhere to go.
    pub(super) fn number_in(&mut self, value: Value, otherwise: Option<clif::Block>) -> clif::Value {
        let is_float = self.compare_tag(value, IntCC::UnsignedLessThan, Tag::INT);
        self.either(
            is_float,
            |it| it.float_in(value),
            |it| {
                if let Some(exit) = otherwise {
                    let is_int = it.compare_tag(value, IntCC::Equal, Tag::INT);
                    it.leave_unless(is_int, exit);
                }
                let int = it.int_in(value);
                it.ins().fcvt_from_sint(F64, int)
            },
        )
    }

    fn equals(&mut self, whole: Value, constant: i64) -> clif::Value {
        let half = self.values.halves.get(&whole).copied().filter(|_| u32::try_from(constant).is_ok());
        let whole = half.unwrap_or_else(|| self.plain(whole));
        self.is(whole, constant as u64)
    }

    fn compare(&mut self, comparison: Comparison, left: Value, right: Value) -> clif::Value {
        let condition = match comparison {
            Comparison::Equal => IntCC::Equal,
            Comparison::Less => IntCC::SignedLessThan,
            Comparison::LessOrEqual => IntCC::SignedLessThanOrEqual,
            Comparison::Below => IntCC::UnsignedLessThan,
        };
        let condition = if self.graph[left].kind == Type::Raw { condition.unsigned() } else { condition };
        let (left, right) = (self.plain(left), self.plain(right));
        self.ins().icmp(condition, left, right)
    }

    fn compare_floats(&mut self, comparison: Comparison, left: Value, right: Value) -> clif::Value {
        let condition = match comparison {
            Comparison::Equal if left == right => FloatCC::Ordered,
            Comparison::Equal => FloatCC::Equal,
            Comparison::Less | Comparison::Below => FloatCC::LessThan,
            Comparison::LessOrEqual => FloatCC::LessThanOrEqual,
        };
        let (left, right) = (self.as_type(left, Type::Float), self.as_type(right, Type::Float));
        self.ins().fcmp(condition, left, right)
    }

    pub(super) fn branch_on(&mut self, test: Value, yes: clif::Block, no: clif::Block) {
        match (self.graph[test].op, &self.graph[test].arguments[..]) {
            (Op::Not, &[negated]) => self.branch_on(negated, no, yes),
            (Op::Among(set), &[whole]) if let [others @ .., last] = &self.graph.sets[set.index()][..] => {
                for member in others {
                    let matches = self.equals(whole, *member);
                    self.leave_if(matches, yes);
                }
                let matches = self.equals(whole, *last);
                self.branch(matches, yes, no);
            }
            _ => {
                let condition = self.plain(test);
                self.branch(condition, yes, no);
            }
        }
    }

    /// Goes on where `test` is `wanted`.
    pub(super) fn go_on_if(&mut self, test: Value, wanted: bool, otherwise: clif::Block) {
        let next = self.new_block();
        if wanted {
            self.branch_on(test, next, otherwise)
        } else {
            self.branch_on(test, otherwise, next)
        }
        self.enter(next);
    }
}
