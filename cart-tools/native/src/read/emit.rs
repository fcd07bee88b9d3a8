//! Small things said in the IR's terms, and getting a value into the type that an instruction needs.

use super::Reader;
use crate::ir::{Access, Class, Comparison, Flow, Integer, Op, Range, Real, Sort, Tag, Type, Value};
use sandpit_format::layout::Kind;
use sandpit_format::profile::seen;

impl Reader<'_, '_> {
    pub(super) fn add(&mut self, op: Op, arguments: &[Value]) -> Value {
        self.graph.add(self.path.block, op, arguments)
    }

    pub(super) fn kind(&self, value: Value) -> Type {
        self.graph[value].kind
    }

    pub(super) fn integer(&mut self, integer: Integer, left: Value, right: Value) -> Value {
        self.add(Op::Integer(integer), &[left, right])
    }

    pub(super) fn plus(&mut self, whole: Value, constant: i64) -> Value {
        let constant = self.graph.whole(constant);
        self.integer(Integer::Add, whole, constant)
    }

    pub(super) fn real(&mut self, real: Real, left: Value, right: Value) -> Value {
        self.add(Op::Real(real), &[left, right])
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: Value, right: Value) -> Value {
        self.add(Op::Compare(comparison), &[left, right])
    }

    pub(super) fn compare_to(&mut self, comparison: Comparison, left: Value, right: i64) -> Value {
        let right = self.graph.whole(right);
        self.compare(comparison, left, right)
    }

    pub(super) fn is_among(&mut self, whole: Value, members: &[i64]) -> Value {
        let set = self.graph.set(members);
        self.add(Op::Among(set), &[whole])
    }

    pub(super) fn has_tag(&mut self, value: Value, tag: Tag) -> Value {
        self.add(Op::Is(Sort::Tagged(tag)), &[value])
    }

    pub(super) fn is_special(&mut self, value: Value, bits: u64) -> Value {
        let special = self.graph.constant(Op::Special(bits));
        self.add(Op::Same, &[value, special])
    }

    /// The low half of a header, for an object in which it never changes.
    pub(super) fn aux(&mut self, object: Value) -> Value {
        self.add(Op::Header { shift: 0, mask: u32::MAX }, &[object])
    }

    pub(super) fn is_kind(&mut self, object: Value, kinds: &[Kind]) -> Value {
        let kind = self.add(Op::Header { shift: 40, mask: 0xff }, &[object]);
        self.is_among(kind, &kinds.iter().map(|kind| *kind as i64).collect::<Vec<_>>())
    }

    /// The proof that this path has come as far as it has.
    pub(super) fn proof(&mut self) -> Value {
        self.add(Op::Here, &[])
    }

    /// Loads what every object of its type has.
    pub(super) fn load(&mut self, access: Access, object: Value) -> Value {
        let anywhere = self.graph.constant(Op::Anywhere);
        self.load_proven(access, object, anywhere)
    }

    pub(super) fn load_proven(&mut self, access: Access, object: Value, proof: Value) -> Value {
        let index = self.graph.whole(0);
        self.add(Op::Load(access), &[object, index, proof])
    }

    /// One of an object's words that never changes.
    pub(super) fn fixed_word(&mut self, object: Value, word: usize, proof: Value) -> Value {
        self.load_proven(Access::word(Class::Fixed, word), object, proof)
    }

    /// The value must have been through [`Self::storable`], since no check may come between an instruction's stores.
    pub(super) fn store_at(&mut self, access: Access, object: Value, index: Value, value: Value) {
        self.add(Op::Store(access), &[object, index, value]);
        self.commit();
    }

    pub(super) fn store(&mut self, access: Access, object: Value, value: Value) {
        let index = self.graph.whole(0);
        self.store_at(access, object, index, value);
    }

    pub(super) fn require_writable(&mut self, container: Value) -> Flow {
        let is_stone = self.load(Access::STONE, container);
        self.guard_not(is_stone).map(drop)
    }

    /// Whether a value could have this tag, for all that is known.
    pub(super) fn may_be(&self, value: Value, tag: Tag) -> bool {
        self.is_unknown(value) || self.kind(value) == Type::Object(tag)
    }

    pub(super) fn is_unknown(&self, value: Value) -> bool {
        self.kind(value) == Type::Word && !matches!(self.graph[value].op, Op::Special(_))
    }

    /// Whether an operand is, or by the profile will be, a whole number.
    pub(super) fn expects_whole(&self, value: Value) -> bool {
        self.kind(value) == Type::Whole
            || (self.is_unknown(value) && !self.has_seen(seen::ANY_FLOAT | seen::TEXT | seen::OTHER))
    }

    pub(super) fn expects_number(&self, value: Value) -> bool {
        self.kind(value).is_number() || (self.is_unknown(value) && !self.has_seen(seen::TEXT | seen::OTHER))
    }

    pub(super) fn object(&mut self, value: Value, tag: Tag) -> Flow<Value> {
        self.check(Op::Expect(Type::Object(tag)), value)
    }

    pub(super) fn whole(&mut self, value: Value) -> Flow<Value> {
        if self.kind(value) == Type::Whole { Ok(value) } else { self.narrow(value) }
    }

    /// A whole number that must be a small integer.
    pub(super) fn narrow(&mut self, value: Value) -> Flow<Value> {
        self.check(Op::Expect(Type::Whole), value)
    }

    pub(super) fn float(&mut self, value: Value) -> Flow<Value> {
        self.check(Op::Expect(Type::Float), value)
    }

    /// A double, by way of a whole number if the profile says that it is one.
    pub(super) fn expected_float(&mut self, value: Value) -> Flow<Value> {
        let value = if self.expects_whole(value) { self.whole(value)? } else { value };
        self.float(value)
    }

    pub(super) fn is_wide(&self, value: Value) -> bool {
        let is_small = self.graph[value].range.is_within(Range::SMALL);
        self.kind(value) == Type::Whole && !is_small && (self.wide.contains(&value) || self.graph[value].op.floats())
    }

    pub(super) fn mark_wide(&mut self, value: Value, is_wide: bool) -> Value {
        self.wide.extend(is_wide.then_some(value));
        value
    }

    /// A value that is about to be boxed. Guessing that a whole number is small spares that a branch.
    pub(super) fn storable(&mut self, value: Value) -> Flow<Value> {
        let is_likely_small = self.kind(value) == Type::Whole && !self.is_wide(value) && self.may_guess();
        if is_likely_small { self.narrow(value) } else { Ok(value) }
    }

    pub(super) fn all_storable(&mut self, values: &[Value]) -> Flow<Vec<Value>> {
        values.iter().map(|value| self.storable(*value)).collect()
    }
}
