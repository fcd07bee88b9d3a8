//! Simplifies one node by looking only at its arguments. The reader and every pass share these rules.

use super::{BlockId, Class, Comparison, Graph, Integer, Op, Range, Real, Reason, Sort, Tag, Type, Value};
use sandpit_format::layout::{self, BUILTIN_BIT, Kind};
use sandpit_format::native::Symbol;

pub enum Folded {
    Kept,
    To(Value),
    /// It is a check that can never hold.
    Fails,
}

/// Beyond this, a double's quotient may have been rounded up to a whole number.
const EXACT_DIVIDENDS: i128 = 1 << 50;

impl Graph {
    /// Any nodes that the simpler form needs are added to `block`.
    pub fn fold(&mut self, block: BlockId, op: Op, arguments: &[Value], reason: Reason) -> Folded {
        if let (true, &[value, state]) = (op.is_check(), arguments) {
            return self.fold_check(block, op, value, state, reason);
        }
        let simpler = match (op, arguments) {
            (Op::Integer(integer), &[left, right]) => self.fold_integer(block, integer, left, right),
            (Op::Real(real), &[left, right]) => self.fold_real(block, real, left, right),
            (Op::ToFloat, &[whole]) => self.as_number(whole).map(|number| self.float(number)),
            (Op::Compare(comparison), &[left, right]) => self.fold_comparison(block, comparison, left, right),
            (Op::CompareFloats(comparison), &[left, right]) => {
                let wholes = self.as_wholes(left, right);
                wholes.map(|wholes| self.add(block, Op::Compare(comparison), &wholes))
            }
            (Op::Same, &[left, right]) => self.are_same(left, right).map(|holds| self.logical(holds)),
            (Op::Is(sort), &[value]) => self.is_of_sort(value, sort).map(|holds| self.logical(holds)),
            (Op::Among(set), &[value]) => {
                self.as_whole(value).map(|number| self.logical(self.sets[set.index()].contains(&number)))
            }
            (Op::Not, &[logical]) => match self[logical].op {
                Op::Logical(holds) => Some(self.logical(!holds)),
                Op::Not => Some(self[logical].arguments[0]),
                _ => None,
            },
            (Op::Select, &[test, yes, no]) => match self[test].op {
                Op::Logical(holds) if self[yes].kind == self[no].kind => Some(if holds { yes } else { no }),
                _ => None,
            },
            (Op::Header { shift, mask }, &[object]) => {
                self.known_header(object).map(|header| self.whole(((header >> shift) as u32 & mask).into()))
            }
            (Op::Spelling, &[text]) => self.as_text(text).map(spelling).map(|bits| self.constant(Op::Raw(bits))),
            (Op::SameText, &[left, right]) => {
                self.as_text(left).zip(self.as_text(right)).map(|(a, b)| a == b).map(|holds| self.logical(holds))
            }
            (Op::Assume(Type::Float), &[value]) if self[value].kind == Type::Whole => {
                Some(self.add(block, Op::ToFloat, &[value]))
            }
            (Op::Assume(kind), &[value]) if kind != Type::Whole && self[value].kind == kind => Some(value),
            (Op::Load(access), &[object, ..]) if access.class == Class::Fixed => self.fold_fixed_load(access, object),
            _ => None,
        };
        simpler.map_or(Folded::Kept, Folded::To)
    }

    /// The parts of a header that never change, for an object that this region has made or names.
    pub fn known_header(&self, object: Value) -> Option<u64> {
        match (self[object].op, self.as_symbol(object)) {
            (Op::New(header), _) => Some(header),
            (_, Some(Symbol::Closure(function))) => Some(layout::header(Kind::Closure, *function, 0)),
            (_, Some(Symbol::Builtin(builtin))) => Some(layout::header(Kind::Builtin, builtin | BUILTIN_BIT, 0)),
            (_, Some(Symbol::EmptyBuffer)) => Some(layout::header(Kind::Buffer, 0, 0)),
            _ => None,
        }
    }

    fn fold_fixed_load(&mut self, access: super::Access, object: Value) -> Option<Value> {
        let (Op::New(_), super::Width::Word) = (self[object].op, access.width) else { return None };
        let word = self[object].arguments.get((access.offset as usize / 8).checked_sub(1)?)?;
        Some(self.current(*word))
    }

    fn fold_check(&mut self, block: BlockId, op: Op, value: Value, state: Value, reason: Reason) -> Folded {
        let instead = |graph: &mut Graph, op, value| match graph.fold_check(block, op, value, state, reason) {
            Folded::Kept => {
                let check = graph.append(block, op, &[value, state]);
                graph[check].reason = reason;
                Folded::To(check)
            }
            folded => folded,
        };
        let (kind, range) = (self[value].kind, self[value].range);
        match op {
            Op::Guard(wanted) => match self[value].op {
                Op::Logical(holds) if holds == wanted => Folded::To(self.append(block, Op::Here, &[])),
                Op::Logical(_) => Folded::Fails,
                Op::Not => instead(self, Op::Guard(!wanted), self[value].arguments[0]),
                _ => Folded::Kept,
            },
            Op::AtLeast(low) if range.low >= low.into() => Folded::To(value),
            Op::AtLeast(low) if range.high < low.into() => Folded::Fails,
            Op::AtLeast(_) => Folded::Kept,
            Op::Truncate => self.as_whole_value(value).map_or(Folded::Kept, Folded::To),
            Op::Rounded => match self.as_whole_value(value).or_else(|| self.floored_quotient(block, value)) {
                Some(whole) => instead(self, Op::Expect(Type::Whole), whole),
                None => Folded::Kept,
            },
            _ if matches!(self[value].op, Op::Special(_)) => Folded::Fails,
            _ if kind == Type::Word => Folded::Kept,
            Op::ExpectIndex => instead(self, Op::Expect(Type::Whole), value),
            Op::Expect(Type::Whole) => match kind {
                Type::Whole if range.is_within(Range::SMALL) => Folded::To(value),
                Type::Float if let Some(whole) = self.as_whole_value(value) => instead(self, op, whole),
                Type::Whole | Type::Float if self.as_number(value).is_none() => Folded::Kept,
                _ => Folded::Fails,
            },
            Op::Expect(Type::Float) if kind == Type::Whole => Folded::To(self.add(block, Op::ToFloat, &[value])),
            _ if op == Op::Expect(kind) => Folded::To(value),
            _ => Folded::Fails,
        }
    }

    /// The whole number that a double is known to be.
    fn as_whole_value(&mut self, float: Value) -> Option<Value> {
        let whole = match self[float].op {
            Op::ToFloat => self[float].arguments[0],
            Op::Float(bits) => self.number(f64::from_bits(bits)),
            _ => float,
        };
        (self[whole].kind == Type::Whole).then_some(whole)
    }

    fn as_wholes(&mut self, left: Value, right: Value) -> Option<[Value; 2]> {
        Some([self.as_whole_value(left)?, self.as_whole_value(right)?])
    }

    /// `floor(dividend / divisor)` with no doubles.
    fn floored_quotient(&mut self, block: BlockId, floor: Value) -> Option<Value> {
        let quotient = self.arguments_of(floor, Op::Real(Real::Floor))?[0];
        let &[dividend, divisor] = self.arguments_of(quotient, Op::Real(Real::Divide))? else { return None };
        let [dividend, divisor] = self.as_wholes(dividend, divisor)?;
        let is_exact = self.as_whole(divisor)? > 0 && self[dividend].range.magnitude() < EXACT_DIVIDENDS;
        is_exact.then(|| self.add(block, Op::Integer(Integer::FlooredQuotient), &[dividend, divisor]))
    }

    fn fold_integer(&mut self, block: BlockId, integer: Integer, left: Value, right: Value) -> Option<Value> {
        let range = integer.range(self[left].range, self[right].range);
        if range.low == range.high && range.is_within(Range::EXACT) {
            return Some(self.whole(range.low as i64));
        }
        let commutes = matches!(integer, Integer::Add | Integer::Multiply | Integer::And | Integer::Or | Integer::Xor);
        let is_small = self[left].range.is_within(Range::SMALL);
        match (integer, self.as_whole(left), self.as_whole(right)) {
            (_, Some(_), None) if commutes => Some(self.add(block, Op::Integer(integer), &[right, left])),
            (Integer::Add, _, Some(0)) | (Integer::Multiply | Integer::FlooredQuotient, _, Some(1)) => Some(left),
            (Integer::Or | Integer::ShiftRight, _, Some(0)) if is_small => Some(left),
            (Integer::Subtract, None, Some(constant)) => {
                let opposite = self.whole(-constant);
                Some(self.add(block, Op::Integer(Integer::Add), &[left, opposite]))
            }
            (Integer::Remainder, Some(dividend), Some(divisor @ 1..)) => Some(self.whole(dividend % divisor)),
            (Integer::ShiftLeft, Some(bits), Some(count)) => {
                Some(self.whole((bits as i32).wrapping_shl(count as u32).into()))
            }
            _ => None,
        }
    }

    /// A site that has met fractions elsewhere may still have whole numbers here.
    fn fold_real(&mut self, block: BlockId, real: Real, left: Value, right: Value) -> Option<Value> {
        let [whole_left, whole_right] = self.as_wholes(left, right)?;
        let integer = match real {
            Real::Add => Integer::Add,
            Real::Subtract => Integer::Subtract,
            Real::Multiply => Integer::Multiply,
            Real::Abs => Integer::Abs,
            Real::Floor | Real::Ceiling | Real::Round | Real::Trunc => return Some(left),
            Real::Divide | Real::Negate | Real::Sqrt => return None,
        };
        if !integer.range(self[whole_left].range, self[whole_right].range).is_within(Range::EXACT) {
            return None;
        }
        let whole = self.add(block, Op::Integer(integer), &[whole_left, whole_right]);
        Some(self.add(block, Op::ToFloat, &[whole]))
    }

    fn fold_comparison(&mut self, block: BlockId, comparison: Comparison, left: Value, right: Value) -> Option<Value> {
        if self[left].kind == Type::Whole && self[right].kind == Type::Whole {
            return comparison.settle(self[left].range, self[right].range).map(|holds| self.logical(holds));
        }
        let (Op::Raw(left), Op::Raw(right)) = (self[left].op, self[right].op) else {
            return self.compare_characters(block, comparison, left, right);
        };
        let ranges = [left, right].map(|bits| Range::new(bits.into(), bits.into()));
        comparison.settle(ranges[0], ranges[1]).map(|holds| self.logical(holds))
    }

    /// Spellings of single characters compare as their codes do.
    fn compare_characters(
        &mut self,
        block: BlockId,
        comparison: Comparison,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let code_of = |graph: &mut Graph, spelling: Value| match graph[spelling].op {
            Op::Raw(bits) if bits as u8 == 1 => Some(graph.whole((bits >> 56) as i64)),
            // What is no tiny text comes before them all, and equals none.
            Op::Raw(0) => Some(graph.whole(-1)),
            Op::Spelling => Some(graph.arguments_of(graph[spelling].arguments[0], Op::Character)?[0]),
            _ => None,
        };
        let codes = [code_of(self, left)?, code_of(self, right)?];
        Some(self.add(block, Op::Compare(comparison), &codes))
    }

    fn are_same(&self, left: Value, right: Value) -> Option<bool> {
        let is_special = |value: Value| matches!(self[value].op, Op::Special(_));
        let is_known = |value: Value| is_special(value) || self[value].kind != Type::Word;
        let is_never_a_hole = |value: Value| match self[value].op {
            Op::Load(access) => matches!(access.class, Class::Field(_) | Class::Element),
            _ => false,
        };
        let (left_kind, right_kind) = (self[left].kind, self[right].kind);
        if left == right && left_kind != Type::Float {
            Some(true)
        } else if self[right].op == Op::Special(layout::HOLE) && is_never_a_hole(left) {
            Some(false)
        } else if !is_known(left) || !is_known(right) || (left_kind.is_number() && right_kind.is_number()) {
            None
        } else {
            let are_constants = self[left].op.floats() && self[right].op.floats();
            (left_kind != right_kind || are_constants).then_some(false)
        }
    }

    fn is_of_sort(&self, value: Value, sort: Sort) -> Option<bool> {
        let tag = match self[value].kind {
            Type::Object(tag) => tag,
            Type::Logical => Tag::SPECIAL,
            Type::Word if matches!(self[value].op, Op::Special(_)) => Tag::SPECIAL,
            Type::Whole if self[value].range.is_within(Range::SMALL) => Tag::INT,
            Type::Whole if sort == Sort::Tagged(Tag::INT) => return None,
            Type::Whole | Type::Float => return Some(matches!(sort, Sort::Number | Sort::Immediate)),
            Type::Word | Type::Raw | Type::Nothing => return None,
        };
        Some(match sort {
            Sort::Tagged(wanted) => tag == wanted,
            Sort::Number => tag == Tag::INT,
            Sort::Immediate => tag.0 < Tag::TEXT.0,
            Sort::Compound => tag.0 > Tag::TEXT.0,
        })
    }
}

/// As [`Op::Spelling`].
fn spelling(text: &str) -> u64 {
    if !(1..=layout::TINY_TEXT).contains(&text.len()) {
        return 0;
    }
    let bytes = (0..).zip(text.bytes()).map(|(at, byte)| u64::from(byte) << (56 - 8 * at));
    bytes.sum::<u64>() | text.len() as u64
}
