//! Maps, and the records that have become dictionaries. A small integer or a short text is found inline.

use super::comparing::Verdict;
use super::emit::{TRUSTED, at};
use super::{Builder, Flow};
use crate::state::State;
use crate::value::{Range, Tag, Val};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use sandpit_format::layout::{HOLE, Kind, SHORT_TEXT, dictionary_shape, map};
use sandpit_format::native::Symbol;
use sandpit_format::opcode::{Op, Operand};

/// What to do with a key.
#[derive(Clone, Copy)]
pub enum Access {
    Get,
    Has,
    /// Only a key that is there already is set inline.
    Set(Val),
}

/// The paths on which a shortcut has turned out not to apply.
pub type Others = Vec<State>;

impl Builder<'_, '_> {
    pub(super) fn load_object(&mut self, holder: Value, word: usize) -> Value {
        let word = self.load(I64, holder, at(word));
        self.untag(word)
    }

    /// Runs a shortcut, which ends the instruction where it can, and goes on where it could not.
    pub(super) fn shortcut(&mut self, attempt: impl FnOnce(&mut Self, &mut Others) -> Flow) -> Flow {
        let mut others = Vec::new();
        self.arm(|builder| attempt(builder, &mut others));
        self.merge(others)
    }

    /// Goes on where a value has this tag, with its address.
    pub(super) fn only_tagged(&mut self, val: Val, tag: Tag, others: &mut Others) -> Flow<Value> {
        if let Val::Word(word) = self.state.resolve(val) {
            let matches = self.compare_tag(word, IntCC::Equal, tag);
            others.push(self.split(matches));
            self.assume_tag(word, tag);
        }
        self.address(val, tag)
    }

    /// Goes on where a record is a dictionary with no parent, with its map.
    fn only_dictionary(&mut self, record: Value, others: &mut Others) -> Value {
        let shape = self.aux(record);
        others.extend(self.split_among(shape, &[dictionary_shape(false)], false));
        self.load_object(record, 1)
    }

    pub(super) fn access_dictionary(&mut self, subject: Val, key: Val, access: Access) -> Flow {
        if !self.may_be(key, Tag::TEXT) || !self.may_be(subject, Tag::RECORD) || !self.may_guess() {
            return Ok(());
        }
        self.shortcut(|builder, others| {
            let record = builder.only_tagged(subject, Tag::RECORD, others)?;
            let mut shaped = Vec::new();
            let map = builder.only_dictionary(record, &mut shaped);
            let dictionary = builder.suspend();
            builder.merge(shaped)?;
            builder.arm(|builder| builder.access_shaped(record, key, access, others));
            builder.resume(dictionary);
            if let Access::Set(_) = access {
                builder.require_writable(record);
            }
            let hash = builder.hash_of_text(key, others)?;
            builder.probe(map, (key, hash), access, 0, others)
        })
    }

    /// A method of a map, which costs this much.
    pub(super) fn access_map(&mut self, map: Val, key: Val, access: Access, cost: i64) -> Flow {
        if !matches!(key, Val::Word(_)) && !key.is_whole() && self.known_tag(key) != Some(Tag::TEXT) {
            return Ok(());
        }
        self.shortcut(|builder, others| {
            let (map, word) = (builder.address(map, Tag::OTHER)?, builder.word(key)?);
            let mut hashes = Vec::new();
            if builder.known_tag(key).is_none() {
                let is_int = builder.compare_tag(word, IntCC::Equal, Tag::INT);
                let is_sure = matches!(key, Val::Int(value) if builder.range(value).is_within(Range::SMALL));
                let other = (!is_sure).then(|| builder.split(is_int));
                builder.gather(&mut hashes, |builder| Ok(Val::Word(builder.hash_of_int(word))));
                match other {
                    Some(other) if matches!(key, Val::Word(_)) => builder.resume(other),
                    other => others.extend(other),
                }
            }
            if builder.is_alive {
                builder.gather(&mut hashes, |builder| builder.hash_of_text(key, others).map(Val::Word));
            }
            let hash = builder.join(hashes).and_then(|hash| builder.word(hash))?;
            builder.probe(map, (key, hash), access, cost, others)
        })
    }

    fn hash_of_int(&mut self, word: Value) -> Value {
        let seed = self.address_of(Symbol::EmptyBuffer);
        let seed = self.ins().ushr_imm_u(seed, i64::from(map::SEED_SHIFT));
        let seeded = self.ins().bxor(word, seed);
        let seeded = self.ins().ireduce(I32, seeded);
        let hash = self.ins().imul_imm_u(seeded, i64::from(map::GOLDEN));
        self.ins().uextend(I64, hash)
    }

    /// Goes on for a text that has been hashed already, and is too short to be charged for.
    fn hash_of_text(&mut self, key: Val, others: &mut Others) -> Flow<Value> {
        let text = self.only_tagged(key, Tag::TEXT, others)?;
        let (bytes, hash) = (self.aux(text), self.ins().uload32(TRUSTED, text, at(1)));
        let is_short = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, bytes, SHORT_TEXT as i64);
        others.extend([self.split(is_short), self.split(hash)]);
        Ok(hash)
    }

    fn probe(&mut self, map: Value, (key, hash): (Val, Value), access: Access, cost: i64, others: &mut Others) -> Flow {
        let (key, count) = (self.word(key)?, self.aux(map));
        others.push(self.split(count));
        let index = self.load_object(map, map::INDEX);
        let bytes = self.ins().uload32(TRUSTED, index, 0);
        let scaled = self.ins().imul(hash, bytes);
        let bucket = self.ins().ushr_imm_u(scaled, 34);
        let (first, search) = (self.ins().ishl_imm_u(bucket, 2), self.new_block());
        self.jump(search, &[first]);
        self.enter(search);
        let offset = self.parameter(search, I64);
        let address = self.ins().iadd(index, offset);
        let number = self.ins().uload32(TRUSTED, address, at(2));
        let vacant = self.split(number);

        // Entries are numbered from one, so this is the address of the entry's last word.
        let (entries, distance) =
            (self.load_object(map, map::ENTRIES), self.ins().imul_imm_u(number, i64::from(at(3))));
        let end = self.ins().iadd(entries, distance);
        let stored = self.load(I64, end, -at(2));
        let is_same = self.ins().icmp(IntCC::Equal, stored, key);
        let differs = self.split(is_same);
        let hit = self.state.block;
        self.arm(|builder| {
            let result = match access {
                Access::Get => builder.load_value(end, -at(1)),
                Access::Has => Val::logical(true),
                Access::Set(value) => {
                    builder.write(entries, (end, -at(1)), value)?;
                    builder.commit();
                    Val::NULL
                }
            };
            builder.finish_access(result, cost)
        });

        self.resume(differs);
        self.chill();
        let found = self.ins().uload32(TRUSTED, end, 0);
        let is_other = self.ins().icmp(IntCC::NotEqual, found, hash);
        let alike = self.split(is_other);
        let (next, mask) = (self.ins().iadd_imm_s(offset, 4), self.ins().iadd_imm_s(bytes, -1));
        let next = self.ins().band(next, mask);
        self.jump(search, &[next]);
        self.resume(alike);
        self.jump_if_spelt_alike([key, stored], hit, others);

        if let Access::Set(_) = access {
            others.push(vacant);
            return Ok(());
        }
        self.resume(vacant);
        self.finish_access(if let Access::Has = access { Val::logical(false) } else { Val::NULL }, cost)
    }

    /// Ends this path, at `target` if two words are the same text of at most eight bytes.
    fn jump_if_spelt_alike(&mut self, words: [Value; 2], target: Block, others: &mut Others) {
        let [left, right] = words.map(|word| {
            let is_text = self.compare_tag(word, IntCC::Equal, Tag::TEXT);
            others.push(self.split(is_text));
            self.untag(word)
        });
        let [length, other_length] = [left, right].map(|text| self.aux(text));
        let less_one = self.ins().iadd_imm_s(length, -1);
        let is_short = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, less_one, 8);
        let is_as_long = self.ins().icmp(IntCC::Equal, length, other_length);
        others.extend([self.split(is_short), self.split(is_as_long)]);
        let [bytes, other_bytes] = [left, right].map(|text| self.load(I64, text, at(2)));
        let is_same = self.ins().icmp(IntCC::Equal, bytes, other_bytes);
        others.push(self.split(is_same));
        self.jump(target, &[]);
        self.is_alive = false;
    }

    pub(super) fn finish_access(&mut self, result: Val, cost: i64) -> Flow {
        self.charge(cost);
        if self.instruction().op().operands()[0] == Operand::Out { self.give(result) } else { Ok(()) }
    }

    /// A pass of a `for…of` over a map or dictionary, where the next entry is just the one that the cursor expects.
    pub(super) fn each_entry(&mut self) -> Flow {
        let (it, subject) = (self.instruction(), self.b());
        let Val::Word(word) = subject else { return Ok(()) };
        self.shortcut(|builder, others| {
            let (is_record, mut maps) = (builder.compare_tag(word, IntCC::Equal, Tag::RECORD), Vec::new());
            let (object, other) = (builder.untag(word), builder.split(is_record));
            builder.gather(&mut maps, |builder| Ok(Val::Word(builder.only_dictionary(object, others))));
            builder.resume(other);
            let is_other = builder.compare_tag(word, IntCC::Equal, Tag::OTHER);
            others.push(builder.split(is_other));
            let kind = builder.load(I8, object, 5);
            others.extend(builder.split_among(kind, &[Kind::Map as u32], false));
            builder.gather(&mut maps, |_| Ok(Val::Word(object)));
            let map = builder.join(maps).and_then(|map| builder.word(map))?;

            let cursor = [1, 2].map(|at| if it.op() == Op::First { Val::number(0.0) } else { builder.get(it.b + at) });
            let (entry, serial) = (builder.whole(cursor[0])?.value, builder.whole(cursor[1])?.value);
            let made = builder.load(I64, map, at(map::MADE));
            let is_over = builder.ins().icmp(IntCC::Equal, serial, made);
            let going = builder.split(is_over);
            builder.arm(|builder| builder.go_round(Verdict::Known(false), |_| Ok(())));
            builder.resume(going);
            builder.take_entry(map, entry, serial, others)
        })
    }

    fn take_entry(&mut self, map: Value, entry: Value, serial: Value, others: &mut Others) -> Flow {
        let (it, used) = (self.instruction(), self.load(I64, map, at(map::USED)));
        let is_within = self.ins().icmp(IntCC::UnsignedLessThan, entry, used);
        others.push(self.split(is_within));
        let (entries, offset) = (self.load_object(map, map::ENTRIES), self.ins().imul_imm_u(entry, i64::from(at(3))));
        let start = self.ins().iadd(entries, offset);
        let (key, found) = (self.load(I64, start, at(1)), self.ins().uload32(TRUSTED, start, at(3) + 4));
        let is_expected = self.ins().icmp(IntCC::Equal, found, serial);
        let is_present = self.ins().icmp_imm_u(IntCC::NotEqual, key, HOLE as i64);
        others.extend([self.split(is_expected), self.split(is_present)]);
        self.go_round(Verdict::Known(true), |builder| {
            let [entry, serial] = [entry, serial].map(|number| {
                let next = builder.ins().iadd_imm_s(number, 1);
                builder.bounded(next, Range::new(0, Range::SMALL.high), false)
            });
            let value = builder.load_value(start, at(2));
            for (register, val) in [(it.b + 1, entry), (it.b + 2, serial), (it.c, Val::Word(key)), (it.a, value)] {
                builder.set(register, val);
            }
            Ok(())
        })
    }
}
