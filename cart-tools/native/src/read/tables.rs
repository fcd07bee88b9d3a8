//! Maps, and records that are used as tables. A small integer, a short text or a record is found inline.

use super::Reader;
use super::helpers::Request;
use super::paths::Others;
use crate::ir::{Access, Class, Comparison, Effect, Flow, Integer, Op as Ir, Tag, Value, Width, at};
use sandpit_format::layout::{HOLE, Kind, dictionary_shape, map, places};
use sandpit_format::native::Helper;
use sandpit_format::opcode::Op;

/// What to do with a key.
#[derive(Clone, Copy)]
pub enum Use {
    Get,
    Has,
    /// Only a key that is there already is set inline.
    Set(Value),
}

const fn untracked(width: Width, offset: i32) -> Access {
    Access::new(Class::Untracked, width, offset)
}

pub const ANY_FIELD: Access = Access::word(Class::AnyField, 0);
const ENTRIES: Access = untracked(Width::Object, at(map::ENTRIES));
/// A key, a value, and a serial number above the key's hash.
const ENTRY_WORDS: i64 = 3;
/// Where the first entry has its serial number.
const SERIAL: i32 = at(3) + 4;

impl Reader<'_, '_> {
    /// Goes on where a search has not been left to the VM, with what it found.
    fn settled(&mut self, search: Ir, subject: Value, key: Value, others: &mut Others) -> Flow<Value> {
        let found = self.add(search, &[subject, key]);
        let is_unsettled = self.compare_to(Comparison::Less, found, 0);
        self.only_where(is_unsettled, false, others).map(|()| found)
    }

    /// The object that holds a place of the VM's cache, and the word there.
    fn locate(&mut self, record: Value, place: Value) -> [Value; 2] {
        let mask = self.graph.whole((places::SPILLED - 1).into());
        [self.add(Ir::HolderOf, &[record, place]), self.integer(Integer::And, place, mask)]
    }

    /// Goes on where the VM's cache settles `record[key]`, with the value.
    pub(super) fn cached_field(&mut self, record: Value, key: Value, others: &mut Others) -> Flow<Value> {
        let place = self.settled(Ir::FindPlace, record, key, others)?;
        let ([holder, word], proof) = (self.locate(record, place), self.proof());
        let (value, null) = (self.add(Ir::Load(ANY_FIELD), &[holder, word, proof]), self.graph.null());
        let is_missing = self.compare_to(Comparison::Equal, place, places::MISSING.into());
        Ok(self.add(Ir::Select, &[is_missing, null, value]))
    }

    /// The same for a field that is likely to be a parent's.
    pub(super) fn cached_inherited_field(&mut self, record: Value, key: Value, others: &mut Others) -> Flow<Value> {
        let value = self.add(Ir::FindField, &[record, key]);
        let is_unsettled = self.is_special(value, HOLE);
        self.only_where(is_unsettled, false, others).map(|()| value)
    }

    pub(super) fn use_shaped(&mut self, record: Value, key: Value, purpose: Use, others: &mut Others) -> Flow {
        if let Use::Get = purpose {
            return self.cached_field(record, key, others).and_then(|value| self.give(value));
        }
        let place = self.settled(Ir::FindPlace, record, key, others)?;
        let is_missing = self.compare_to(Comparison::Equal, place, places::MISSING.into());
        let is_present = self.add(Ir::Not, &[is_missing]);
        if let Use::Set(value) = purpose {
            self.only_if(is_present, others)?;
            let ([holder, word], value) = (self.locate(record, place), self.storable(value)?);
            self.store_at(ANY_FIELD, holder, word, value);
        }
        self.give(is_present)
    }

    /// Goes on where a record is a dictionary with no parent, with its map.
    fn only_dictionary(&mut self, record: Value, others: &mut Others) -> Flow<Value> {
        let shape = self.load(Access::SHAPE, record);
        let is_dictionary = self.is_among(shape, &[dictionary_shape(false).into()]);
        let proof = self.require(is_dictionary, &mut Some(others))?;
        Ok(self.load_proven(Access::SPILL, record, proof))
    }

    /// Ends the instruction where a record and a text settle it, and goes on where they do not.
    pub(super) fn use_record_as_table(&mut self, subject: Value, key: Value, purpose: Use) -> Flow {
        if !self.may_be(key, Tag::TEXT) || !self.may_be(subject, Tag::RECORD) || !self.may_guess() {
            return Ok(());
        }
        self.shortcut(|reader, others| {
            let record = reader.only_tagged(subject, Tag::RECORD, others)?;
            let key = reader.only_tagged(key, Tag::TEXT, others)?;
            if let Use::Set(_) = purpose {
                reader.require_writable(record)?;
            }
            reader.shortcut(|reader, shaped| {
                let map = reader.only_dictionary(record, shaped)?;
                reader.use_entry(map, key, purpose, 0, others)
            })?;
            reader.use_shaped(record, key, purpose, others)
        })
    }

    /// As [`Self::use_record_as_table`], for a method of a map, which costs this much.
    pub(super) fn use_map(&mut self, map: Value, key: Value, purpose: Use, cost: i64) -> Flow {
        if self.may_be(key, Tag::TEXT) || self.may_be(key, Tag::RECORD) || self.kind(key).is_number() {
            let key = self.storable(key)?;
            self.shortcut(|reader, others| reader.use_entry(map, key, purpose, cost, others))?;
        }
        Ok(())
    }

    fn use_entry(&mut self, map: Value, key: Value, purpose: Use, cost: i64, others: &mut Others) -> Flow {
        let word = self.settled(Ir::FindEntry, map, key, others)?;
        let is_missing = self.compare_to(Comparison::Equal, word, 0);
        let is_present = self.add(Ir::Not, &[is_missing]);
        let result = match purpose {
            Use::Has => is_present,
            Use::Get => {
                self.when(is_missing, |reader| {
                    reader.charge(cost);
                    reader.give_null()
                })?;
                let (entries, proof) = (self.load(ENTRIES, map), self.proof());
                self.add(Ir::Load(untracked(Width::Word, 0)), &[entries, word, proof])
            }
            Use::Set(value) => {
                self.only_if(is_present, others)?;
                let (value, entries) = (self.storable(value)?, self.load(ENTRIES, map));
                self.store_at(untracked(Width::Word, 0), entries, word, value);
                self.graph.null()
            }
        };
        self.charge(cost);
        self.give(result)
    }

    /// Ends the instruction where the VM can simply look a key up in a map or record, and goes on where it cannot.
    pub(super) fn find_quickly(&mut self, container: Value, key: Value, cost: i64) -> Flow {
        let is_method = self.raw(self.instruction().op() == Op::CallMethod);
        let (address, in_registers) = (self.helper(Helper::Find), [container, self.storable(key)?, is_method]);
        let found = self
            .request(Request { address, in_registers: &in_registers, on_stack: &[], effect: Effect::Nothing }, false);
        let is_unsettled = self.is_special(found, HOLE);
        self.shortcut(|reader, others| {
            reader.only_where(is_unsettled, false, others)?;
            reader.charge(cost);
            reader.give(found)
        })?;
        self.go_cold();
        Ok(())
    }

    /// A pass of a `for…of` over a map or dictionary, where the next entry is the one that the cursor points at.
    pub(super) fn each_entry(&mut self, subject: Value) -> Flow {
        self.shortcut(|reader, others| {
            let (mut maps, mut not_records) = (Vec::new(), Vec::new());
            reader.gather(&mut maps, |reader| {
                let record = reader.only_tagged(subject, Tag::RECORD, &mut not_records)?;
                reader.only_dictionary(record, others)
            });
            if reader.merge(not_records).is_ok() {
                reader.gather(&mut maps, |reader| {
                    let object = reader.only_tagged(subject, Tag::OTHER, others)?;
                    let is_map = reader.is_kind(object, &[Kind::Map]);
                    reader.only_if(is_map, others).map(|()| object)
                });
            }
            let (map, [entry, serial]) = (reader.join(maps)?, reader.cursor());
            let (entry, serial) = (reader.whole(entry)?, reader.whole(serial)?);
            let made = reader.load(untracked(Width::U32, at(map::MADE)), map);
            let (is_over, no) = (reader.compare(Comparison::Equal, serial, made), reader.graph.logical(false));
            reader.when(is_over, |reader| reader.go_round(no, false, |_| Ok(())))?;
            reader.take_entry(map, [entry, serial], others)
        })
    }

    /// Goes on where an entry is the first whose serial number, `found`, is not below the cursor's. Removed entries
    /// leave gaps in those numbers once the buffer has been rebuilt.
    fn follows_gap(&mut self, entries: Value, entry: Value, [found, serial]: [Value; 2], others: &mut Others) -> Flow {
        let (is_later, zero) = (self.compare(Comparison::Less, serial, found), self.graph.whole(0));
        self.only_if(is_later, others)?;
        let has_previous = self.compare(Comparison::Less, zero, entry);
        let proof = self.require(has_previous, &mut Some(others))?;
        let size = self.graph.whole(ENTRY_WORDS);
        let first = self.integer(Integer::Multiply, entry, size);
        let previous =
            self.add(Ir::Load(untracked(Width::U32, SERIAL - at(ENTRY_WORDS as usize))), &[entries, first, proof]);
        let was_passed = self.compare(Comparison::Less, previous, serial);
        self.only_if(was_passed, others)
    }

    fn take_entry(&mut self, map: Value, [entry, serial]: [Value; 2], others: &mut Others) -> Flow {
        let used = self.load(untracked(Width::Count, at(map::USED)), map);
        let is_within = self.compare(Comparison::Below, entry, used);
        let proof = self.require(is_within, &mut Some(others))?;
        let (entries, size) = (self.load(ENTRIES, map), self.graph.whole(ENTRY_WORDS));
        let first = self.integer(Integer::Multiply, entry, size);
        let mut part = |width, offset| self.add(Ir::Load(untracked(width, offset)), &[entries, first, proof]);
        let [key, value, found] = [part(Width::Word, at(1)), part(Width::Word, at(2)), part(Width::U32, SERIAL)];
        let (mut unmoved, is_expected) = (Vec::new(), self.compare(Comparison::Equal, found, serial));
        let mut gaps = Vec::new();
        self.gather(&mut unmoved, |reader| reader.only_if(is_expected, &mut gaps).map(|()| found));
        if self.merge(gaps).is_ok() {
            self.gather(&mut unmoved, |reader| {
                reader.follows_gap(entries, entry, [found, serial], others).map(|()| found)
            });
        }
        self.join(unmoved)?;
        let is_removed = self.is_special(key, HOLE);
        self.only_where(is_removed, false, others)?;
        let [entry, serial] = [self.plus(entry, 1), self.plus(found, 1)];
        let (cursor, yes) = ([self.narrow(entry)?, self.narrow(serial)?], self.graph.logical(true));
        self.go_round(yes, false, |reader| {
            reader.take(cursor, key, value);
            Ok(())
        })
    }
}
