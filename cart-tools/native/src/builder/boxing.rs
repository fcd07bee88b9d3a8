//! Getting a value into the form that an instruction needs, with whatever guard that takes.

use super::emit::TRUSTED;
use super::{Builder, Flow};
use crate::state::Fact;
use crate::value::{Form, Range, Tag, Val, Whole};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use sandpit_format::layout::{self, ADDRESS_MASK};
use sandpit_format::native::Symbol;
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// Adding this to a double of less than 2⁵¹ leaves the nearest whole number in its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

impl Builder<'_, '_> {
    /// The tag that a value is known to have, if it is no number.
    pub(super) fn known_tag(&self, val: Val) -> Option<Tag> {
        match self.state.resolve(val) {
            Val::Bits(bits) if bits >= layout::NULL => Some(Tag::SPECIAL),
            Val::Logical(_) => Some(Tag::SPECIAL),
            Val::Ref(tag, _) => Some(tag),
            Val::Virtual(id) => Some(self.state.objects[&id].tag),
            Val::Static(symbol) => match self.symbols[symbol.0 as usize] {
                Symbol::Text(_) => Some(Tag::TEXT),
                Symbol::Closure(_) | Symbol::Builtin(_) => Some(Tag::FUNCTION),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a value could have this tag, for all that is known.
    pub(super) fn may_be(&self, val: Val, tag: Tag) -> bool {
        self.known_tag(val).map_or(!self.state.resolve(val).is_number(), |known| known == tag)
    }

    /// Notes that a word was taken to have this form, unless that was on one arm of a site that meets all sorts.
    fn wish(&mut self, word: Value, form: Form) {
        let is_mixed = matches!(self.instruction().op(), Op::GetIndex | Op::SetIndex | Op::First | Op::Next)
            && self.has_seen(seen::OTHER);
        if !is_mixed && (form == Form::Int || !self.wishes.contains_key(&word)) {
            self.wishes.insert(word, form);
        }
    }

    /// Where a word was loaded from, if that is still sure to hold it.
    fn origin(&self, word: Value) -> Option<(Value, i32)> {
        self.origins
            .get(&word)
            .filter(|(.., era)| *era == self.state.era)
            .map(|&(address, offset, _)| (address, offset))
    }

    /// Part of a word, read again from there.
    fn reloaded(&mut self, word: Value, kind: Type, offset: i32) -> Option<Value> {
        self.origin(word).map(|(address, start)| self.load(kind, address, start + offset))
    }

    /// Compares a word's top 16 bits with a tag.
    pub(super) fn compare_tag(&mut self, word: Value, condition: IntCC, tag: Tag) -> Value {
        if let Some(high) = self.reloaded(word, I32, 4) {
            // Doubles lie below every tag, and a small integer's upper half is its tag and nothing else.
            match condition {
                IntCC::Equal if tag == Tag::INT => return self.is(high, tag.bits() >> 32),
                IntCC::UnsignedLessThan | IntCC::UnsignedGreaterThanOrEqual => {
                    return self.ins().icmp_imm_u(condition, high, (tag.bits() >> 32) as i64);
                }
                _ => {}
            }
        }
        let top = self.rotated_tag(word);
        self.ins().icmp_imm_u(condition, top, i64::from(tag.0))
    }

    fn rotated_tag(&mut self, word: Value) -> Value {
        let rotated = self.ins().rotl_imm_u(word, 16);
        self.ins().ireduce(I16, rotated)
    }

    /// Whether a word has the tag of some kind of object. It shares its work with [`Self::assume_tag`].
    fn has_tag(&mut self, word: Value, tag: Tag) -> Value {
        let top = self.rotated_tag(word);
        self.is(top, tag.0.into())
    }

    /// Takes a word to be an object's, and gives its address.
    pub(super) fn assume_tag(&mut self, word: Value, tag: Tag) -> Value {
        let rotated = self.ins().rotl_imm_u(word, 16);
        let address = self.ins().ushr_imm_u(rotated, 16);
        self.state.learn(word, Fact::Is, Val::Ref(tag, address));
        address
    }

    pub(super) fn untag(&mut self, word: Value) -> Value {
        self.ins().band_imm_u(word, ADDRESS_MASK as i64)
    }

    /// The address of an object that must have this tag.
    pub(super) fn address(&mut self, val: Val, tag: Tag) -> Flow<Value> {
        match self.state.resolve(val) {
            _ if !self.may_be(val, tag) => self.fail(),
            Val::Ref(_, address) => Ok(address),
            Val::Virtual(id) => self.allocate(id),
            val => {
                let word = self.word(val)?;
                if self.known_tag(val).is_none() {
                    let matches = self.has_tag(word, tag);
                    self.guard(matches);
                    self.wish(word, Form::Ref(tag));
                }
                Ok(self.assume_tag(word, tag))
            }
        }
    }

    /// Runs `arm` on the path where a value has this tag, and goes on where it has not.
    pub(super) fn when_tagged(&mut self, val: Val, tag: Tag, arm: impl FnOnce(&mut Self, Val)) -> Flow {
        if self.known_tag(val) == Some(tag) {
            arm(self, self.state.resolve(val));
            return Err(super::Ended);
        }
        if self.may_be(val, tag) {
            let word = self.word(val)?;
            let matches = self.has_tag(word, tag);
            let other = self.split(matches);
            let address = self.assume_tag(word, tag);
            arm(self, Val::Ref(tag, address));
            self.resume(other);
        }
        Ok(())
    }

    pub(super) fn range(&self, value: Value) -> Range {
        self.state.range(value).or(self.ranges.get(&value).copied()).unwrap_or(Range::SMALL)
    }

    /// The range of a value that is known to be a whole number.
    pub(super) fn bounds(&self, val: Val) -> Option<Range> {
        match self.state.resolve(val) {
            Val::Int(value) => Some(self.range(value)),
            other => other.constant_whole().map(|constant| Range::new(constant.into(), constant.into())),
        }
    }

    /// Records a new whole number's bounds.
    pub(super) fn bounded(&mut self, value: Value, range: Range, is_wide: bool) -> Val {
        if range.low == range.high {
            return Val::number(range.low as f64);
        }
        self.ranges.insert(value, range);
        if is_wide {
            self.wide.insert(value);
        }
        Val::Int(value)
    }

    /// A value that is a whole number, and that the interpreter would hold as a small integer if it is a word.
    pub(super) fn whole(&mut self, val: Val) -> Flow<Whole> {
        let val = self.state.resolve(val);
        let value = match (val, val.constant_whole()) {
            (_, Some(constant)) => {
                let (value, range) = (self.ins().iconst(I64, constant), Range::new(constant.into(), constant.into()));
                return Ok(Whole { value, range, is_wide: !range.is_within(Range::SMALL) });
            }
            (Val::Int(value), _) => value,
            (Val::Float(float), _) => self.exactly_whole(float),
            (Val::Word(word), _) => {
                let is_int = self.compare_tag(word, IntCC::Equal, Tag::INT);
                self.guard(is_int);
                let value = self.int_in(word);
                self.wish(word, Form::Int);
                self.state.learn(word, Fact::Is, Val::Int(value));
                value
            }
            _ => return self.fail(),
        };
        let range = self.range(value);
        Ok(Whole { value, range, is_wide: self.wide.contains(&value) && !range.is_within(Range::SMALL) })
    }

    /// As [`Self::whole`], for a word that may hold its whole number as a double.
    pub(super) fn loosely_whole(&mut self, val: Val) -> Flow<Whole> {
        let Val::Word(word) = self.state.resolve(val) else { return self.whole(val) };
        let (is_int, _) = (self.compare_tag(word, IntCC::Equal, Tag::INT), self.failure());
        // Anything but a number is a NaN when taken as a double, and fails the test of exactness.
        let from_double = |builder: &mut Self| {
            let float = builder.float_in(word);
            builder.exactly_whole(float)
        };
        let value = self.either(is_int, |builder| builder.int_in(word), from_double);
        self.state.learn(word, Fact::Is, Val::Int(value));
        Ok(Whole { value, range: Range::SMALL, is_wide: false })
    }

    fn int_in(&mut self, word: Value) -> Value {
        if let Some((address, offset)) = self.origin(word) {
            return self.ins().sload32(TRUSTED, address, offset);
        }
        let low = self.ins().ireduce(I32, word);
        self.ins().sextend(I64, low)
    }

    fn float_in(&mut self, word: Value) -> Value {
        self.reloaded(word, F64, 0).unwrap_or_else(|| self.ins().bitcast(F64, MemFlagsData::new(), word))
    }

    fn exactly_whole(&mut self, float: Value) -> Value {
        let value = self.nearest_small(float);
        let back = self.ins().fcvt_from_sint(F64, value);
        let differs = self.ins().fcmp(FloatCC::OrderedNotEqual, back, float);
        self.guard_not(differs);
        value
    }

    /// The whole number nearest a double, which must be a small integer. One guard covers NaN and the range.
    pub(super) fn nearest_small(&mut self, float: Value) -> Value {
        let rounder = self.ins().f64const(ROUNDER);
        let sum = self.ins().fadd(float, rounder);
        let bits = self.ins().bitcast(I64, MemFlagsData::new(), sum);
        let value = self.ins().iadd_imm_s(bits, -(ROUNDER.to_bits() as i64));
        let fits = self.fits_small(value);
        self.guard(fits);
        value
    }

    pub(super) fn fits_small(&mut self, value: Value) -> Value {
        let low = self.ins().ireduce(I32, value);
        let extended = self.ins().sextend(I64, low);
        self.ins().icmp(IntCC::Equal, extended, value)
    }

    /// Guards that a whole number is a small integer.
    pub(super) fn narrow(&mut self, whole: Whole) -> Whole {
        if !whole.range.is_within(Range::SMALL) {
            let fits = self.fits_small(whole.value);
            self.guard(fits);
            self.state.bound(whole.value, whole.range.intersection(Range::SMALL));
        }
        Whole { range: whole.range.intersection(Range::SMALL), is_wide: false, ..whole }
    }

    /// A value that must be a number, as a double.
    pub(super) fn float(&mut self, val: Val) -> Flow<Value> {
        let val = self.state.resolve(val);
        match (val, val.constant_number()) {
            (_, Some(constant)) => Ok(self.ins().f64const(constant)),
            (Val::Float(float), _) => Ok(float),
            (Val::Int(value), _) => Ok(self.ins().fcvt_from_sint(F64, value)),
            (Val::Word(word), _) => {
                if let Some(Val::Float(float)) = self.state.known(word, Fact::AsFloat) {
                    return Ok(float);
                }
                let (is_float, exit) = (self.compare_tag(word, IntCC::UnsignedLessThan, Tag::INT), self.failure());
                let from_int = |builder: &mut Self| {
                    let is_int = builder.compare_tag(word, IntCC::Equal, Tag::INT);
                    builder.leave_unless(is_int, exit);
                    let int = builder.int_in(word);
                    builder.ins().fcvt_from_sint(F64, int)
                };
                let float = self.either(is_float, |builder| builder.float_in(word), from_int);
                self.wish(word, Form::Float);
                self.state.learn(word, Fact::AsFloat, Val::Float(float));
                Ok(float)
            }
            _ => self.fail(),
        }
    }

    /// A word that is sure to be a number, as a double.
    pub(super) fn number_in(&mut self, word: Value) -> Value {
        let is_float = self.compare_tag(word, IntCC::UnsignedLessThan, Tag::INT);
        self.either(
            is_float,
            |builder| builder.float_in(word),
            |builder| {
                let int = builder.int_in(word);
                builder.ins().fcvt_from_sint(F64, int)
            },
        )
    }

    /// A value that must be true or false, as 0 or 1.
    pub(super) fn logical(&mut self, val: Val) -> Flow<Value> {
        match self.state.resolve(val) {
            Val::Bits(bits) if bits | 1 == layout::TRUE => Ok(self.ins().iconst(I8, (bits & 1) as i64)),
            Val::Logical(logical) => Ok(logical),
            Val::Word(word) => {
                let offset = self.ins().iadd_imm_s(word, (layout::FALSE as i64).wrapping_neg());
                let is_logical = self.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, offset, 1);
                self.guard(is_logical);
                let logical = self.ins().ireduce(I8, offset);
                self.wish(word, Form::Logical);
                self.state.learn(word, Fact::Is, Val::Logical(logical));
                Ok(logical)
            }
            _ => self.fail(),
        }
    }

    /// Boxes a value. This may guard, so it comes before anything that the instruction changes.
    pub(super) fn word(&mut self, val: Val) -> Flow<Value> {
        Ok(match self.state.resolve(val) {
            Val::Dead => self.bits(layout::NULL),
            Val::Bits(bits) => self.bits(bits),
            Val::Static(symbol) => self.symbol_value(symbol),
            Val::Word(word) => word,
            Val::Float(float) => self.ins().bitcast(I64, MemFlagsData::new(), float),
            Val::Logical(logical) => {
                let extended = self.ins().uextend(I64, logical);
                self.ins().bor_imm_u(extended, layout::FALSE as i64)
            }
            Val::Ref(tag, address) => self.ins().bor_imm_u(address, tag.bits() as i64),
            Val::Virtual(id) => {
                self.allocate(id)?;
                self.word(val)?
            }
            Val::Int(_) => {
                let whole = self.whole(val)?;
                self.box_whole(whole)
            }
        })
    }

    fn box_whole(&mut self, whole: Whole) -> Value {
        let as_int = |builder: &mut Self| {
            let low = builder.ins().ireduce(I32, whole.value);
            let low = builder.ins().uextend(I64, low);
            builder.ins().bor_imm_u(low, layout::INT as i64)
        };
        if whole.range.is_within(Range::SMALL) || (!whole.is_wide && self.may_guess()) {
            self.narrow(whole);
            return as_int(self);
        }
        let fits = self.fits_small(whole.value);
        self.either(fits, as_int, |builder| {
            let float = builder.ins().fcvt_from_sint(F64, whole.value);
            builder.ins().bitcast(I64, MemFlagsData::new(), float)
        })
    }

    /// The narrowest form that a value has with no guard.
    pub(super) fn form(&self, val: Val) -> Form {
        match self.state.resolve(val) {
            val if val.is_whole() => Form::Int,
            val if val.is_number() => Form::Float,
            Val::Logical(_) | Val::Bits(layout::TRUE | layout::FALSE) => Form::Logical,
            Val::Ref(..) | Val::Virtual(_) => self.known_tag(val).map_or(Form::Word, Form::Ref),
            _ => Form::Word,
        }
    }

    pub(super) fn in_form(&mut self, val: Val, form: Form) -> Flow<Value> {
        match form {
            Form::Int => Ok(self.whole(val)?.value),
            Form::Float => self.float(val),
            Form::Logical => self.logical(val),
            Form::Ref(tag) => self.address(val, tag),
            Form::Word => self.word(val),
        }
    }

    /// Boxes a value for a store. A double is stored as it is, which saves moving it to an integer register.
    pub(super) fn storable(&mut self, val: Val) -> Flow<Value> {
        if let Val::Float(float) = self.state.resolve(val) { Ok(float) } else { self.word(val) }
    }
}
