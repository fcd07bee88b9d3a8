//! Tests, and the jumps and logicals that they end in.

use super::Reader;
use crate::ir::{Access, Class, Comparison, Ended, Flow, Op as Ir, Sort, Tag, Type, Value, Width};
use sandpit_format::layout::{self, SHORT_TEXT, TINY_TEXT};
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// A text's length in bytes.
pub const TEXT_BYTES: Access = Access::new(Class::Fixed, Width::Count, 0);

impl Reader<'_, '_> {
    /// Ends a test: with its jump, or with a logical.
    fn decide(&mut self, verdict: Value) -> Flow {
        let it = self.instruction();
        if it.op().jumps() {
            return self.jump_when(verdict, it.a == 1, true, |_| Ok(()));
        }
        let logical = if matches!(it.op(), Op::Not | Op::NotEqual) { self.add(Ir::Not, &[verdict]) } else { verdict };
        self.give(logical)
    }

    fn decide_as(&mut self, holds: bool) -> Flow {
        let verdict = self.graph.logical(holds);
        self.decide(verdict)
    }

    fn decide_by(&mut self, op: Ir, left: Value, right: Value) -> Flow {
        let verdict = self.add(op, &[left, right]);
        self.decide(verdict)
    }

    /// Takes the instruction's jump where the verdict is `sense`, after `on_jumping`, and goes on where it is not. A
    /// way that has never been taken becomes a guard, if the instruction can still be done again.
    pub(super) fn jump_when(
        &mut self,
        verdict: Value,
        sense: bool,
        is_repeatable: bool,
        on_jumping: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (target, next) = (self.instruction().d, self.here().pc + 1);
        let jump = |reader: &mut Self| {
            on_jumping(reader)?;
            reader.go_to(target);
            Err(Ended)
        };
        // The way out of a loop may not have been taken yet, but it will be.
        let may_fall = self.is_worth_walking(next) || target < next;
        if is_repeatable
            && !(self.is_worth_walking(target) && may_fall)
            && !matches!(self.graph[verdict].op, Ir::Logical(_))
        {
            self.check(Ir::Guard(sense != may_fall), verdict)?;
            return if may_fall { Ok(()) } else { jump(self) };
        }
        self.shortcut(|reader, others| reader.only_where(verdict, sense, others).and_then(|()| jump(reader)))
    }

    pub(super) fn truth(&mut self) -> Flow {
        let mut value = self.b();
        if self.is_unknown(value) && !self.has_seen(seen::OTHER) {
            value = self.check(Ir::Expect(Type::Logical), value)?;
        } else if self.is_unknown(value) {
            let is_compound = self.add(Ir::Is(Sort::Compound), &[value]);
            self.when(is_compound, |reader| reader.decide_as(true))?;
            let (is_special, yes) = (self.has_tag(value, Tag::SPECIAL), self.graph.logical(true));
            self.when(is_special, |reader| reader.decide_by(Ir::Same, value, yes))?;
            self.shortcut(|reader, others| {
                reader.only_tagged(value, Tag::TEXT, others).and_then(|it| reader.truth_of(it))
            })?;
            value = self.add(Ir::Assume(Type::Float), &[value]);
        }
        self.truth_of(value)
    }

    fn truth_of(&mut self, value: Value) -> Flow {
        let is_zero = match self.kind(value) {
            Type::Logical => return self.decide(value),
            Type::Whole => self.compare_to(Comparison::Equal, value, 0),
            Type::Float => {
                let zero = self.graph.float(0.0);
                self.add(Ir::CompareFloats(Comparison::Equal), &[value, zero])
            }
            Type::Object(Tag::TEXT) => {
                let bytes = self.load(TEXT_BYTES, value);
                self.compare_to(Comparison::Equal, bytes, 0)
            }
            kind => return self.decide_as(matches!(kind, Type::Object(_))),
        };
        let verdict = self.add(Ir::Not, &[is_zero]);
        self.decide(verdict)
    }

    fn compare_numbers(&mut self, comparison: Comparison, is_reversed: bool) -> Flow {
        let (b, c) = (self.b(), self.c());
        let (op, (b, c)) = if self.expects_whole(b) && self.expects_whole(c) {
            (Ir::Compare(comparison), (self.whole(b)?, self.whole(c)?))
        } else {
            (Ir::CompareFloats(comparison), self.float_operands(b, c)?)
        };
        if is_reversed { self.decide_by(op, c, b) } else { self.decide_by(op, b, c) }
    }

    /// Leaves the test to the VM, whose answer for `!=` is already the opposite.
    fn compare_anything(&mut self) -> Flow {
        let (left, right) = (self.b(), self.c());
        let answer = self.attempt_operator(left, right)?;
        let holds = self.graph.logical(self.instruction().op() != Op::NotEqual);
        self.decide_by(Ir::Same, answer, holds)
    }

    pub(super) fn order(&mut self, comparison: Comparison, is_reversed: bool) -> Flow {
        let (left, right) = if is_reversed { (self.c(), self.b()) } else { (self.b(), self.c()) };
        if self.expects_number(left) && self.expects_number(right) {
            return self.compare_numbers(comparison, is_reversed);
        }
        self.shortcut(|reader, others| {
            let mut spellings = [left, right];
            for value in &mut spellings {
                let text = reader.only_tagged(*value, Tag::TEXT, others)?;
                *value = reader.add(Ir::Spelling, &[text]);
                let is_longer = reader.is_no_spelling(*value);
                reader.only_where(is_longer, false, others)?;
            }
            reader.decide_by(Ir::Compare(comparison), spellings[0], spellings[1])
        })?;
        self.compare_anything()
    }

    fn is_no_spelling(&mut self, spelling: Value) -> Value {
        let none = self.graph.constant(Ir::Raw(0));
        self.compare(Comparison::Equal, spelling, none)
    }

    pub(super) fn equality(&mut self) -> Flow {
        let (left, right) = (self.b(), self.c());
        if self.expects_number(left) && self.expects_number(right) {
            return self.compare_numbers(Comparison::Equal, false);
        }
        // Whichever is better known goes on the right.
        let knowledge = |value| usize::from(!self.is_unknown(value)) + usize::from(self.graph.as_text(value).is_some());
        let (left, right) = if knowledge(left) > knowledge(right) { (right, left) } else { (left, right) };
        match self.kind(right) {
            Type::Whole | Type::Float => self.equals_number(left, right),
            Type::Object(Tag::TEXT) => self.equals_text(left, right),
            Type::Object(Tag::OTHER) => self.equals_anything(left, right),
            Type::Word if self.is_unknown(right) => self.equals_anything(left, right),
            _ => self.decide_by(Ir::Same, left, right),
        }
    }

    fn equals_number(&mut self, any: Value, number: Value) -> Flow {
        let is_number = self.add(Ir::Is(Sort::Number), &[any]);
        self.when(is_number, |reader| {
            let (other, number) = (reader.add(Ir::Assume(Type::Float), &[any]), reader.float(number)?);
            reader.decide_by(Ir::CompareFloats(Comparison::Equal), other, number)
        })?;
        self.decide_as(false)
    }

    fn equals_text(&mut self, any: Value, text: Value) -> Flow {
        if !self.has_seen(seen::OTHER | seen::FAILED) && self.is_unknown(any) {
            let other = self.object(any, Tag::TEXT)?;
            return self.are_equal_texts(other, text);
        }
        self.shortcut(|reader, others| {
            let other = reader.only_tagged(any, Tag::TEXT, others)?;
            reader.are_equal_texts(other, text)
        })?;
        self.decide_as(false)
    }

    fn are_equal_texts(&mut self, left: Value, right: Value) -> Flow {
        let is_character = |value: Value| self.graph[value].op == Ir::Character;
        let length =
            self.graph.as_text(right).map(str::len).or((is_character(left) || is_character(right)).then_some(1));
        match length {
            Some(1..=TINY_TEXT) => {
                let [left, right] = [left, right].map(|text| self.add(Ir::Spelling, &[text]));
                self.decide_by(Ir::Compare(Comparison::Equal), left, right)
            }
            Some(0..SHORT_TEXT) => self.decide_by(Ir::SameText, left, right),
            _ => {
                let bytes = self.load(TEXT_BYTES, right);
                let is_short = self.compare_to(Comparison::Less, bytes, SHORT_TEXT as i64);
                self.when(is_short, |reader| reader.decide_by(Ir::SameText, left, right))?;
                self.go_cold();
                self.compare_anything()
            }
        }
    }

    fn equals_anything(&mut self, left: Value, right: Value) -> Flow {
        if self.has_seen(seen::TEXT) && !self.has_seen(seen::OTHER | seen::FAILED) {
            let text = self.object(right, Tag::TEXT)?;
            return self.equals_text(left, text);
        }
        self.are_same_views(left, right, Self::decide)?;
        for tag in [Tag::RECORD, Tag::SPECIAL, Tag::ARRAY] {
            let has_identity = self.has_tag(left, tag);
            self.when(has_identity, |reader| reader.decide_by(Ir::Same, left, right))?;
        }
        self.shortcut(|reader, others| {
            for value in [left, right] {
                let is_int = reader.has_tag(value, Tag::INT);
                reader.only_if(is_int, others)?;
            }
            let [left, right] = [left, right].map(|value| reader.add(Ir::Assume(Type::Whole), &[value]));
            reader.decide_by(Ir::Compare(Comparison::Equal), left, right)
        })?;
        if self.has_seen(seen::TEXT) {
            self.shortcut(|reader, others| {
                let (left, right) =
                    (reader.only_tagged(left, Tag::TEXT, others)?, reader.only_tagged(right, Tag::TEXT, others)?);
                reader.are_equal_texts(left, right)
            })?;
        }
        let is_null = self.is_special(right, layout::NULL);
        self.when(is_null, |reader| reader.decide_as(false))?;
        self.compare_anything()
    }
}
