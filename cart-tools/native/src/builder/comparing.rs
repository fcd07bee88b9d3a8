//! Tests, and the jumps and logicals that they end in.

use super::emit::{TRUSTED, at};
use super::tables::Others;
use super::{Builder, Ended, Flow};
use crate::state::Fact;
use crate::value::{Range, Tag, Val, Whole};
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use sandpit_format::layout::{self, flag};
use sandpit_format::native::Symbol;
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// The outcome of a test on one path.
#[derive(Clone, Copy)]
pub enum Verdict {
    Known(bool),
    /// 0 or 1.
    Computed(Value),
    /// A comparison of whole numbers, which also tells each branch something of their ranges.
    Ordered(IntCC, Whole, Whole),
}

impl Verdict {
    /// Settles a comparison of whole numbers by their ranges, where they are enough.
    pub fn of_wholes(condition: IntCC, left: Whole, right: Whole) -> Verdict {
        let gap = left.range.combine(right.range, |a, b| a - b);
        let can_hold = |condition| match condition {
            IntCC::Equal => gap.low <= 0 && gap.high >= 0,
            IntCC::NotEqual => gap != Range::new(0, 0),
            IntCC::SignedLessThan => gap.low < 0,
            IntCC::SignedLessThanOrEqual => gap.low <= 0,
            IntCC::SignedGreaterThan => gap.high > 0,
            _ => gap.high >= 0,
        };
        match (can_hold(condition), can_hold(condition.complement())) {
            (true, true) => Verdict::Ordered(condition, left, right),
            (holds, _) => Verdict::Known(holds),
        }
    }
}

impl Builder<'_, '_> {
    fn condition(&mut self, verdict: Verdict) -> Result<Value, bool> {
        match verdict {
            Verdict::Known(holds) => Err(holds),
            Verdict::Computed(condition) => Ok(condition),
            Verdict::Ordered(condition, left, right) => Ok(self.ins().icmp(condition, left.value, right.value)),
        }
    }

    /// Notes, on a path where the verdict is `holds`, what follows from that.
    pub(super) fn assume(&mut self, verdict: Verdict, holds: bool) {
        match verdict {
            Verdict::Known(_) => {}
            Verdict::Computed(condition) => self.state.learn(condition, Fact::Is, Val::logical(holds)),
            Verdict::Ordered(condition, left, right) => {
                let condition = if holds { condition } else { condition.complement() };
                let limit = if right.range.low == right.range.high {
                    Val::number(right.range.low as f64)
                } else {
                    Val::Int(right.value)
                };
                match condition {
                    IntCC::SignedLessThan => self.state.learn(left.value, Fact::IsBelow, limit),
                    IntCC::SignedLessThanOrEqual => self.state.learn(left.value, Fact::IsAtMost, limit),
                    _ => {}
                }
                for (condition, it, other) in
                    [(condition, left, right.range), (condition.swap_args(), right, left.range)]
                {
                    let bound = match condition {
                        IntCC::Equal => other,
                        IntCC::SignedLessThan => Range::new(Range::EXACT.low, other.high - 1),
                        IntCC::SignedLessThanOrEqual => Range::new(Range::EXACT.low, other.high),
                        IntCC::SignedGreaterThan => Range::new(other.low + 1, Range::EXACT.high),
                        IntCC::SignedGreaterThanOrEqual => Range::new(other.low, Range::EXACT.high),
                        _ => it.range,
                    };
                    if it.range.intersection(bound) != it.range {
                        self.state.bound(it.value, it.range.intersection(bound));
                    }
                }
            }
        }
    }

    /// Ends a test: with its jump, or with a logical.
    pub(super) fn decide(&mut self, verdict: Verdict) -> Flow {
        let it = self.instruction();
        if it.op().jumps() {
            return self.jump_when(verdict, it.a == 1, |_| Ok(()));
        }
        let is_inverted = matches!(it.op(), Op::Not | Op::NotEqual);
        let logical = match self.condition(verdict) {
            Err(holds) => Val::logical(holds != is_inverted),
            Ok(condition) if is_inverted => Val::Logical(self.is(condition, 0)),
            Ok(condition) => Val::Logical(condition),
        };
        self.give(logical)
    }

    /// Takes the instruction's jump where the verdict is `sense`, after `on_jumping`, and goes on where it is not. A
    /// way that has never been taken becomes a guard.
    pub(super) fn jump_when(
        &mut self,
        verdict: Verdict,
        sense: bool,
        on_jumping: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (target, next) = (self.instruction().d, self.here().pc + 1);
        let jump = |builder: &mut Self| {
            builder.assume(verdict, sense);
            on_jumping(builder)?;
            builder.go_to(target);
            Err(Ended)
        };
        let condition = match self.condition(verdict) {
            Ok(condition) => condition,
            Err(holds) => return if holds == sense { jump(self) } else { Ok(()) },
        };
        // The way out of a loop may not have been taken yet, but it will be.
        let may_fall = self.is_worth_walking(next) || target < next;
        let is_repeatable = self.instruction().op() != Op::First;
        if is_repeatable && !(self.is_worth_walking(target) && may_fall) {
            let expected = sense != may_fall;
            if expected {
                self.guard(condition)
            } else {
                self.guard_not(condition)
            }
            if !may_fall {
                return jump(self);
            }
        } else {
            let mut other = self.split(condition);
            if !sense {
                std::mem::swap(&mut self.state.block, &mut other.block);
                self.enter(self.state.block);
            }
            _ = jump(self);
            self.resume(other);
        }
        self.assume(verdict, !sense);
        Ok(())
    }

    /// Ends the test on the path where `condition` holds, and goes on where it does not.
    fn decide_if(&mut self, condition: Value, verdict: impl FnOnce(&mut Self) -> Flow<Verdict>) {
        let other = self.split(condition);
        self.arm(|builder| verdict(builder).and_then(|verdict| builder.decide(verdict)));
        self.resume(other);
    }

    pub(super) fn truth(&mut self) -> Flow {
        let val = self.b();
        let verdict = match val {
            Val::Word(_) if !self.has_seen(seen::OTHER) => Verdict::Computed(self.logical(val)?),
            Val::Word(word) => {
                let is_container = self.compare_tag(word, IntCC::UnsignedGreaterThan, Tag::TEXT);
                self.decide_if(is_container, |_| Ok(Verdict::Known(true)));
                let is_special = self.compare_tag(word, IntCC::Equal, Tag::SPECIAL);
                self.decide_if(is_special, |builder| Ok(Verdict::Computed(builder.is(word, layout::TRUE))));
                let is_text = self.compare_tag(word, IntCC::Equal, Tag::TEXT);
                self.decide_if(is_text, |builder| {
                    let text = builder.untag(word);
                    Ok(builder.truth_of(Val::Ref(Tag::TEXT, text)))
                });
                let float = self.number_in(word);
                self.truth_of(Val::Float(float))
            }
            Val::Int(_) => Verdict::of_wholes(IntCC::NotEqual, self.whole(val)?, self.whole(Val::number(0.0))?),
            Val::Static(_) if self.known_tag(val) == Some(Tag::TEXT) => {
                let text = self.address(val, Tag::TEXT)?;
                self.truth_of(Val::Ref(Tag::TEXT, text))
            }
            _ => self.truth_of(val),
        };
        self.decide(verdict)
    }

    fn truth_of(&mut self, val: Val) -> Verdict {
        match val {
            Val::Bits(bits) => {
                Verdict::Known(val.constant_number().map_or(bits == layout::TRUE, |number| number != 0.0))
            }
            Val::Logical(logical) => Verdict::Computed(logical),
            Val::Float(float) => {
                let zero = self.ins().f64const(0.0);
                Verdict::Computed(self.ins().fcmp(FloatCC::NotEqual, float, zero))
            }
            Val::Ref(Tag::TEXT, text) => {
                let bytes = self.aux(text);
                Verdict::Computed(self.ins().icmp_imm_u(IntCC::NotEqual, bytes, 0))
            }
            _ => Verdict::Known(true),
        }
    }

    fn compare_numbers(&mut self, condition: IntCC, left: Val, right: Val) -> Flow<Verdict> {
        if self.expects_whole(left) && self.expects_whole(right) {
            return Ok(Verdict::of_wholes(condition, self.whole(left)?, self.whole(right)?));
        }
        let condition = match condition {
            IntCC::Equal => FloatCC::Equal,
            IntCC::SignedLessThan => FloatCC::LessThan,
            IntCC::SignedLessThanOrEqual => FloatCC::LessThanOrEqual,
            IntCC::SignedGreaterThan => FloatCC::GreaterThan,
            _ => FloatCC::GreaterThanOrEqual,
        };
        let (left, right) = (self.float(left)?, self.float(right)?);
        Ok(Verdict::Computed(self.ins().fcmp(condition, left, right)))
    }

    /// Leaves the test to the VM, whose answer for `!=` is already the opposite.
    fn compare_anything(&mut self, left: Val, right: Val) -> Flow<Verdict> {
        let answer = self.attempt_operator(left, right)?;
        let holds = if self.instruction().op() == Op::NotEqual { layout::FALSE } else { layout::TRUE };
        Ok(Verdict::Computed(self.is(answer, holds)))
    }

    pub(super) fn order(&mut self, condition: IntCC) -> Flow {
        let (left, right) = (self.b(), self.c());
        let are_numbers = self.expects_number(left) && self.expects_number(right);
        if self.has_seen(seen::TEXT) {
            self.decide_for_tiny_texts(condition, left, right)?;
        }
        let verdict =
            if are_numbers { self.compare_numbers(condition, left, right) } else { self.compare_anything(left, right) };
        verdict.and_then(|verdict| self.decide(verdict))
    }

    /// Ends the test where both operands are tiny texts, and goes on where they are not.
    fn decide_for_tiny_texts(&mut self, condition: IntCC, left: Val, right: Val) -> Flow {
        if !(self.may_be(left, Tag::TEXT) && self.may_be(right, Tag::TEXT)) {
            return Ok(());
        }
        self.shortcut(|builder, others| {
            let (left, right) = (builder.tiny_text(left, others)?, builder.tiny_text(right, others)?);
            let holds = builder.ins().icmp(condition.unsigned(), left, right);
            builder.decide(Verdict::Computed(holds))
        })
    }

    /// Goes on for a tiny text, with a number that is equal and ordered as the text is.
    fn tiny_text(&mut self, val: Val, others: &mut Others) -> Flow<Value> {
        if let Val::Static(symbol) = val
            && let Symbol::Text(text) = &self.symbols[symbol.0 as usize]
            && (1..=layout::TINY_TEXT).contains(&text.len())
        {
            let bytes = (0..).zip(text.bytes()).map(|(at, byte)| u64::from(byte) << (56 - 8 * at));
            let number = bytes.sum::<u64>() | text.len() as u64;
            return Ok(self.bits(number));
        }
        // A text that has been appended to is never so short.
        let text = self.only_tagged(val, Tag::TEXT, others)?;
        let length = self.ins().uload32(TRUSTED, text, 0);
        let less_one = self.ins().iadd_imm_s(length, -1);
        let is_tiny = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, less_one, layout::TINY_TEXT as i64);
        others.push(self.split(is_tiny));
        let bytes = self.load(I64, text, at(2));
        let bytes = self.ins().bswap(bytes);
        Ok(self.ins().bor(bytes, length))
    }

    pub(super) fn equality(&mut self) -> Flow {
        let (left, right) = (self.b(), self.c());
        // Whichever is better known goes on the right.
        let is_known = |val: Val| val.is_number() || self.known_tag(val).is_some();
        let (left, right) = if is_known(left) && !is_known(right) { (right, left) } else { (left, right) };
        let verdict = match self.known_tag(right) {
            _ if self.expects_number(left) && self.expects_number(right) => {
                self.compare_numbers(IntCC::Equal, left, right)?
            }
            Some(tag) if !self.may_be(left, tag) => Verdict::Known(false),
            None if right.is_number() && self.known_tag(left).is_some() => Verdict::Known(false),
            None if right.is_number() => self.equals_number(left, right)?,
            Some(Tag::TEXT) => self.equals_text(left, right)?,
            Some(Tag::OTHER) | None => self.equals_anything(left, right)?,
            Some(_) => self.is_identical(left, right)?,
        };
        self.decide(verdict)
    }

    fn is_identical(&mut self, left: Val, right: Val) -> Flow<Verdict> {
        Ok(match (left, right) {
            // Nothing else can be an object that does not exist yet.
            (Val::Virtual(_), _) | (_, Val::Virtual(_)) | (Val::Bits(_), Val::Bits(_)) => Verdict::Known(left == right),
            (Val::Logical(_), Val::NULL) | (Val::NULL, Val::Logical(_)) => Verdict::Known(false),
            (Val::Ref(_, left), Val::Ref(_, right)) => Verdict::Computed(self.ins().icmp(IntCC::Equal, left, right)),
            _ => {
                let (left, right) = (self.word(left)?, self.word(right)?);
                Verdict::Computed(self.ins().icmp(IntCC::Equal, left, right))
            }
        })
    }

    fn equals_number(&mut self, any: Val, number: Val) -> Flow<Verdict> {
        let (word, float) = (self.word(any)?, self.float(number)?);
        let is_other = self.compare_tag(word, IntCC::UnsignedGreaterThan, Tag::INT);
        self.decide_if(is_other, |_| Ok(Verdict::Known(false)));
        let other = self.number_in(word);
        Ok(Verdict::Computed(self.ins().fcmp(FloatCC::Equal, other, float)))
    }

    fn equals_text(&mut self, any: Val, text: Val) -> Flow<Verdict> {
        if let (Val::Static(_), Val::Static(_), Some(Tag::TEXT)) = (any, text, self.known_tag(any)) {
            return Ok(Verdict::Known(any == text));
        }
        let (left, right) = (self.word(any)?, self.word(text)?);
        let is_same = self.ins().icmp(IntCC::Equal, left, right);
        self.decide_if(is_same, |_| Ok(Verdict::Known(true)));
        if self.known_tag(any).is_none() && self.has_seen(seen::OTHER) {
            let is_other = self.compare_tag(left, IntCC::NotEqual, Tag::TEXT);
            self.decide_if(is_other, |_| Ok(Verdict::Known(false)));
            self.assume_tag(left, Tag::TEXT);
        }
        let address = self.address(Val::Word(left), Tag::TEXT)?;
        let other = if let Val::Ref(_, other) = text { other } else { self.untag(right) };
        // No two static texts are equal.
        let mut are_static = self.flag(address, flag::STATIC);
        if !matches!(text, Val::Static(_)) {
            let other_is_static = self.flag(other, flag::STATIC);
            are_static = self.ins().band(are_static, other_is_static);
        }
        self.decide_if(are_static, |_| Ok(Verdict::Known(false)));
        self.chill();
        let (bytes, other_bytes) = (self.aux(address), self.aux(other));
        let lengths_differ = self.ins().icmp(IntCC::NotEqual, bytes, other_bytes);
        self.decide_if(lengths_differ, |_| Ok(Verdict::Known(false)));
        self.chill();
        self.decide_for_tiny_texts(IntCC::Equal, Val::Ref(Tag::TEXT, address), text)?;
        self.compare_anything(any, text)
    }

    fn equals_anything(&mut self, left: Val, right: Val) -> Flow<Verdict> {
        if self.has_seen(seen::TEXT) && !self.has_seen(seen::OTHER) {
            let text = self.address(right, Tag::TEXT)?;
            return self.equals_text(left, Val::Ref(Tag::TEXT, text));
        }
        let (word, other) = (self.word(left)?, self.word(right)?);
        let identity = |builder: &mut Self| Ok(Verdict::Computed(builder.ins().icmp(IntCC::Equal, word, other)));
        for tag in [Tag::RECORD, Tag::SPECIAL, Tag::ARRAY] {
            let has_identity = self.compare_tag(word, IntCC::Equal, tag);
            self.decide_if(has_identity, identity);
        }
        let (is_int, other_is_int) =
            (self.compare_tag(word, IntCC::Equal, Tag::INT), self.compare_tag(other, IntCC::Equal, Tag::INT));
        let are_ints = self.ins().band(is_int, other_is_int);
        self.decide_if(are_ints, identity);
        self.compare_anything(left, right)
    }
}
