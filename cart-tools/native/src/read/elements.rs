//! Elements of arrays, characters of texts, and `for…of`.

use super::Reader;
use super::comparing::TEXT_BYTES;
use super::tables::Use;
use super::views::Fallback;
use crate::ir::{Access, Class, Comparison, Flow, Op as Ir, Tag, Type, Value, Width, at};
use sandpit_format::layout::{self, FIRST_CAPACITY, Kind};
use sandpit_format::native::Helper;
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// A text's length in code points, which lies above the hash in the word after the header.
pub const TEXT_LENGTH: Access = Access::new(Class::Fixed, Width::Count, at(1) + 4);
const TEXT_BYTE: Access = Access { stride: 1, ..Access::new(Class::Fixed, Width::U8, at(2)) };

impl Reader<'_, '_> {
    pub(super) fn element(&mut self, array: Value, index: Value, proof: Value) -> Value {
        let buffer = self.load(Access::BUFFER, array);
        self.add(Ir::Load(Access::ELEMENT), &[buffer, index, proof])
    }

    fn set_element(&mut self, array: Value, index: Value, value: Value) {
        let buffer = self.load(Access::BUFFER, array);
        self.store_at(Access::ELEMENT, buffer, index, value);
    }

    /// Operand `c`, as a whole number. Where there is a fallback, only a small integer is taken.
    fn index(&mut self, fallback: &mut Fallback) -> Flow<Value> {
        let key = self.c();
        match fallback {
            _ if self.kind(key) == Type::Whole => Ok(key),
            Some(others) if !self.may_guess() || self.kind(key) != Type::Float && !self.has_seen(seen::FLOAT) => {
                let is_int = self.has_tag(key, Tag::INT);
                self.only_if(is_int, others)?;
                Ok(self.add(Ir::Assume(Type::Whole), &[key]))
            }
            _ if self.has_seen(seen::FLOAT) => self.check(Ir::ExpectIndex, key),
            _ => self.whole(key),
        }
    }

    /// Goes on where an index that is read is below the length, with the proof of that.
    fn readable(&mut self, index: Value, length: Value, fallback: &mut Fallback) -> Flow<Value> {
        let is_within = self.compare(Comparison::Below, index, length);
        if !self.has_seen(seen::ABSENT) {
            return self.require(is_within, fallback);
        }
        self.shortcut(|reader, inside| reader.only_where(is_within, false, inside).and_then(|()| reader.give_null()))?;
        Ok(self.proof())
    }

    fn indexed_element(&mut self, array: Value, fallback: &mut Fallback) -> Flow<Value> {
        let (index, length) = (self.index(fallback)?, self.load(Access::LENGTH, array));
        let proof = self.readable(index, length, fallback)?;
        Ok(self.element(array, index, proof))
    }

    pub(super) fn get_index(&mut self) -> Flow {
        let (subject, key) = (self.b(), self.c());
        self.through_view(subject, Tag::ARRAY, |reader, array, fallback| {
            let element = reader.indexed_element(array, fallback)?;
            reader.lend(element, fallback).and_then(|lent| reader.give(lent))
        })?;
        let get_element = |reader: &mut Self, fallback: &mut Fallback| {
            let array = reader.require_tag(subject, Tag::ARRAY, fallback)?;
            reader.indexed_element(array, fallback).and_then(|element| reader.give(element))
        };
        let is_array = self.kind(subject) == Type::Object(Tag::ARRAY) && self.may_guess();
        if is_array || self.meets_only_arrays() && !self.has_seen(seen::ABSENT) {
            return get_element(self, &mut None);
        } else if self.has_seen(seen::TEXT) && !self.has_seen(seen::OTHER | seen::FAILED) {
            return self.get_character(&mut None);
        }
        self.shortcut(|reader, others| get_element(reader, &mut Some(others)))?;
        if self.has_seen(seen::TEXT) {
            self.shortcut(|reader, others| reader.get_character(&mut Some(others)))?;
        }
        if self.has_seen(seen::OTHER) {
            self.use_record_as_table(subject, key, Use::Get)?;
            self.find_quickly(subject, key, 0)?;
        } else if self.may_guess() {
            let is_null = self.is_special(subject, layout::NULL);
            return self.guard(is_null).and_then(|_| self.give_null());
        }
        self.operate()
    }

    /// The byte of a text at an index that is proven to be within it.
    pub(super) fn text_byte(&mut self, text: Value, index: Value, proof: Value) -> Value {
        let holder = self.add(Ir::TextHolder, &[text]);
        self.add(Ir::Load(TEXT_BYTE), &[holder, index, proof])
    }

    /// Goes on where operand `b` is a text with one byte to each character, with the text and its length.
    fn ascii_subject(&mut self, fallback: &mut Fallback) -> Flow<(Value, Value)> {
        let subject = self.b();
        let text = self.require_tag(subject, Tag::TEXT, fallback)?;
        let (length, bytes) = (self.load(TEXT_LENGTH, text), self.load(TEXT_BYTES, text));
        let is_ascii = self.compare(Comparison::Equal, length, bytes);
        self.require(is_ascii, fallback).map(|_| (text, length))
    }

    fn get_character(&mut self, fallback: &mut Fallback) -> Flow {
        let (text, length) = self.ascii_subject(fallback)?;
        let index = self.index(fallback)?;
        let proof = self.readable(index, length, fallback)?;
        let code = self.text_byte(text, index, proof);
        let character = self.add(Ir::Character, &[code]);
        self.give(character)
    }

    /// Goes on where operand `c` is an index at which the array can be written, with the index and the proof of that.
    fn writable(&mut self, array: Value, fallback: &mut Fallback) -> Flow<(Value, Value)> {
        let index = self.index(fallback)?;
        let is_stone = self.load(Access::STONE, array);
        let is_writable = self.add(Ir::Not, &[is_stone]);
        self.require(is_writable, fallback)?;
        let length = self.load(Access::LENGTH, array);
        let is_within = self.compare(Comparison::Below, index, length);
        Ok((index, self.require(is_within, fallback)?))
    }

    pub(super) fn set_index(&mut self) -> Flow {
        let (subject, key, value) = (self.b(), self.c(), self.get(self.instruction().a));
        self.through_view(subject, Tag::ARRAY, |reader, array, fallback| {
            let (index, proof) = reader.writable(array, fallback)?;
            let usual = reader.element(array, index, proof);
            reader.hand_to_game(usual, value, fallback).map(|value| reader.set_element(array, index, value))
        })?;
        let set = |reader: &mut Self, fallback: &mut Fallback| {
            let array = reader.require_tag(subject, Tag::ARRAY, fallback)?;
            let (index, _) = reader.writable(array, fallback)?;
            reader.storable(value).map(|value| reader.set_element(array, index, value))
        };
        if !self.has_seen(seen::OTHER | seen::FAILED) {
            return set(self, &mut None);
        }
        self.shortcut(|reader, others| set(reader, &mut Some(others)))?;
        if self.has_seen(seen::OTHER) {
            self.use_record_as_table(subject, key, Use::Set(value))?;
        }
        self.operate()
    }

    pub(super) fn push(&mut self) -> Flow {
        let (subject, value) = (self.b(), self.c());
        if self.has_seen(seen::FAILED) || (self.has_seen(seen::OTHER) && self.kind(subject) != Type::Object(Tag::ARRAY))
        {
            return self.operate();
        }
        let (array, value) = (self.object(subject, Tag::ARRAY)?, self.storable(value)?);
        self.require_writable(array)?;
        let (length, buffer) = (self.load(Access::LENGTH, array), self.load(Access::BUFFER, array));
        let (capacity, longer) = (self.aux(buffer), self.plus(length, 1));
        let has_room = self.compare(Comparison::Below, length, capacity);
        self.when(has_room, |reader| {
            reader.store_at(Access::ELEMENT, buffer, length, value);
            reader.store(Access::LENGTH, array, longer);
            Ok(())
        })?;
        let is_empty = self.compare_to(Comparison::Equal, length, 0);
        self.when(is_empty, |reader| {
            let mut elements = [reader.raw(0u8); FIRST_CAPACITY];
            elements[0] = value;
            let buffer = reader.add(Ir::New(layout::header(Kind::Buffer, FIRST_CAPACITY as u32, 0)), &elements);
            reader.store(Access::BUFFER, array, buffer);
            reader.store(Access::LENGTH, array, longer);
            Ok(())
        })?;
        self.go_cold();
        self.set(self.instruction().b, array);
        self.operate()
    }

    pub(super) fn pop(&mut self) -> Flow {
        let subject = self.b();
        let attempt = |reader: &mut Self, fallback: &mut Fallback| {
            let array = reader.require_tag(subject, Tag::ARRAY, fallback)?;
            reader.require_writable(array)?;
            let length = reader.load(Access::LENGTH, array);
            let last = reader.plus(length, -1);
            let has_any = reader.compare(Comparison::Below, last, length);
            let proof = reader.require(has_any, fallback)?;
            // The collector scans the whole buffer, so the word is cleared.
            let (element, cleared) = (reader.element(array, last, proof), reader.raw(0u8));
            reader.set_element(array, last, cleared);
            reader.store(Access::LENGTH, array, last);
            reader.give(element)
        };
        if !self.has_seen(seen::OTHER | seen::FAILED) {
            return attempt(self, &mut None);
        } else if self.may_guess() {
            self.shortcut(|reader, others| attempt(reader, &mut Some(others)))?;
        }
        self.operate()
    }

    /// The two registers after a loop's subject, as they are when the instruction begins.
    pub(super) fn cursor(&mut self) -> [Value; 2] {
        let it = self.instruction();
        [1, 2].map(|at| if it.op() == Op::First { self.graph.whole(0) } else { self.get(it.b + at) })
    }

    /// Sets a loop's registers for a pass.
    pub(super) fn take(&mut self, cursor: [Value; 2], key: Value, value: Value) {
        let it = self.instruction();
        for (register, value) in [(it.b + 1, cursor[0]), (it.b + 2, cursor[1]), (it.c, key), (it.a, value)] {
            self.set(register, value);
        }
    }

    pub(super) fn each(&mut self) -> Flow {
        let subject = self.b();
        self.through_view(subject, Tag::ARRAY, |reader, array, fallback| {
            reader.each_element(array, |reader, element| reader.lend(element, fallback))
        })?;
        if self.has_seen(seen::TEXT) && self.may_be(subject, Tag::TEXT) {
            let is_closed = !self.has_seen(seen::OTHER | seen::FAILED);
            self.shortcut(|reader, others| reader.each_character(&mut (!is_closed).then_some(others)))?;
        }
        let is_closed = !self.has_seen(seen::OTHER | seen::TEXT)
            || self.meets_only_arrays()
            || self.kind(subject) == Type::Object(Tag::ARRAY);
        self.shortcut(|reader, others| {
            let array = reader.require_tag(subject, Tag::ARRAY, &mut (!is_closed).then_some(others))?;
            reader.each_element(array, |_, element| Ok(element))
        })?;
        self.each_entry(subject)?;
        let state = [&[subject][..], &self.cursor(), &[subject; 2]].concat();
        let (state, start) = (self.all_storable(&state)?, self.claim_stack(state.len()));
        let answer = self.attempt(Helper::Advance, &[], &state);
        // A pass over a text moves the VM's place in it, so doing that again would cost more.
        self.commit();
        let (yes, frame) = (self.graph.logical(true), self.graph.constant(Ir::Frame));
        let more = self.add(Ir::Same, &[answer, yes]);
        self.go_round(more, true, |reader| {
            let mut answered = |word, width| reader.load(Access::new(Class::Untracked, width, at(start + word)), frame);
            let cursor = [answered(1, Width::I32), answered(2, Width::I32)];
            let (key, value) = (answered(3, Width::Word), answered(4, Width::Word));
            reader.take(cursor, key, value);
            Ok(())
        })
    }

    fn each_element(&mut self, array: Value, pass: impl FnOnce(&mut Self, Value) -> Flow<Value>) -> Flow {
        let length = self.load(Access::LENGTH, array);
        // The buffer is loaded on both ways, so that a loop which does not change it can keep it.
        self.load(Access::BUFFER, array);
        self.each_index(length, |reader, index, proof| {
            let element = reader.element(array, index, proof);
            pass(reader, element)
        })
    }

    fn each_character(&mut self, fallback: &mut Fallback) -> Flow {
        let (text, length) = self.ascii_subject(fallback)?;
        self.each_index(length, |reader, index, proof| {
            let code = reader.text_byte(text, index, proof);
            Ok(reader.add(Ir::Character, &[code]))
        })
    }

    /// `read` is given an index and the proof that it is below the length.
    fn each_index(&mut self, length: Value, read: impl FnOnce(&mut Self, Value, Value) -> Flow<Value>) -> Flow {
        let [index, _] = self.cursor();
        let index = self.whole(index)?;
        let more = self.compare(Comparison::Below, index, length);
        self.go_round(more, false, |reader| {
            let proof = reader.proof();
            let value = read(reader, index, proof)?;
            let next = reader.plus(index, 1);
            let cursor = [reader.narrow(next)?, reader.graph.whole(0)];
            reader.take(cursor, index, value);
            Ok(())
        })
    }

    /// Ends a `First` or a `Next`, with `take` setting the loop's registers where there is more.
    pub(super) fn go_round(&mut self, more: Value, has_moved_on: bool, take: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.instruction().op() == Op::Next {
            return self.jump_when(more, true, !has_moved_on, take);
        }
        self.jump_when(more, false, false, |_| Ok(()))?;
        take(self)
    }
}
