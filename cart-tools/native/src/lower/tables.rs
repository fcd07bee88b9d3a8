//! Searches of a map's index, and of the VM's cache of where shapes keep their fields.

use super::Lowering;
use super::emit::TRUSTED;
use crate::ir::{Range, Tag, Type, Value, at};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use sandpit_format::layout::{HOLE, NULL, RECORD_SLOTS, SHORT_TEXT, flag, map, places};
use sandpit_format::native::Symbol;
use sandpit_format::profile::MAX_PATH;

impl Lowering<'_> {
    fn load_object(&mut self, holder: clif::Value, word: usize) -> clif::Value {
        let word = self.load(I64, holder, at(word));
        self.untag(word)
    }

    /// A key's part of a tag in the cache.
    fn tag_of_key(&mut self, key: Value) -> clif::Value {
        if let Some(text) = self.graph.as_text(key) {
            return self.address_of(Symbol::KeyTag(text.to_owned()));
        }
        let key = self.address(key);
        let number = self.ins().uload16(I64, TRUSTED, key, 6);
        self.ins().imul_imm_s(number, places::KEY_FACTOR as i64)
    }

    /// Whether the cache knows where a record keeps a field, and the place if it does.
    fn cached_place(&mut self, record: clif::Value, key: Value) -> (clif::Value, clif::Value) {
        let (key, shape) = (self.tag_of_key(key), self.ins().uload32(TRUSTED, record, 0));
        let shape = self.ins().ishl_imm_u(shape, i64::from(places::SHAPE_SHIFT));
        let tag = self.ins().bxor(shape, key);
        let offset = self.ins().ushr_imm_u(tag, i64::from(places::INDEX_SHIFT - 3));
        let offset = self.ins().band_imm_u(offset, i64::from(at((1 << places::BITS) - 1)));
        let cache = self.address_of(Symbol::Places);
        let address = self.ins().iadd(cache, offset);
        let entry = self.load(I64, address, 0);
        let place = self.ins().bxor(tag, entry);
        (self.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, place, i64::from(u16::MAX)), place)
    }

    pub(super) fn find_place(&mut self, record: Value, key: Value) -> clif::Value {
        let record = self.address(record);
        let (is_known, place) = self.cached_place(record, key);
        let is_own = self.ins().icmp_imm_u(IntCC::NotEqual, place, i64::from(places::INHERITED));
        let unsettled = self.ins().iconst(I64, -1);
        let if_known = self.ins().select(is_own, place, unsettled);
        self.ins().select(is_known, if_known, unsettled)
    }

    pub(super) fn find_field(&mut self, record: Value, key: Value) -> clif::Value {
        let (search, done) = (self.new_block(), self.new_block());
        let [unsettled, missing] = [HOLE, NULL].map(|answer| self.answering(done, I64, answer as i64));
        self.cursor.func.layout.set_cold(unsettled);
        // A longer line of parents is charged for.
        let start = [self.address(record), self.bits(MAX_PATH as u64)];
        self.jump(search, &start);

        self.enter(search);
        let [record, records_left] = [(); 2].map(|()| self.parameter(search, I64));
        let (is_known, place) = self.cached_place(record, key);
        self.leave_unless(is_known, unsettled);
        let upward = self.aside(false, |it| {
            let records_left = it.ins().iadd_imm_s(records_left, -1);
            it.leave_unless(records_left, unsettled);
            let parent = it.load(I64, record, at(RECORD_SLOTS));
            let is_record = it.compare_word_tag(parent, IntCC::Equal, Tag::RECORD);
            it.leave_unless(is_record, unsettled);
            let parent = it.untag(parent);
            it.jump(search, &[parent, records_left]);
        });
        let is_inherited = self.is(place, places::INHERITED.into());
        self.leave_if(is_inherited, upward);
        let is_missing = self.is(place, places::MISSING.into());
        self.leave_if(is_missing, missing);
        let holder = self.holder_at(record, place);
        let word = self.ins().band_imm_u(place, i64::from(places::SPILLED - 1));
        let offset = self.ins().ishl_imm_u(word, 3);
        let address = self.ins().iadd(holder, offset);
        let value = self.load(I64, address, 0);
        self.jump(done, &[value]);
        self.enter(done);
        self.parameter(done, I64)
    }

    pub(super) fn holder_of(&mut self, record: Value, place: Value) -> clif::Value {
        let (record, place) = (self.address(record), self.plain(place));
        self.holder_at(record, place)
    }

    /// It takes no branch, which would seldom be foreseen.
    fn holder_at(&mut self, record: clif::Value, place: clif::Value) -> clif::Value {
        let is_spilled = self.ins().band_imm_u(place, i64::from(places::SPILLED));
        let buffer = self.load_object(record, 1);
        self.ins().select(is_spilled, buffer, record)
    }

    fn hash_of_int(&mut self, word: clif::Value) -> clif::Value {
        let seed = self.address_of(Symbol::EmptyBuffer);
        let seed = self.ins().ushr_imm_u(seed, i64::from(map::SEED_SHIFT));
        let seeded = self.ins().bxor(word, seed);
        let seeded = self.ins().ireduce(I32, seeded);
        let hash = self.ins().imul_imm_u(seeded, i64::from(map::GOLDEN));
        self.ins().uextend(I64, hash)
    }

    /// Goes on for a text that has been hashed already, and is too short to be charged for.
    fn hash_of_text(&mut self, text: clif::Value, unsettled: clif::Block) -> clif::Value {
        let (bytes, hash) = (self.load(I32, text, 0), self.ins().uload32(TRUSTED, text, at(1)));
        let is_short = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, bytes, SHORT_TEXT as i64);
        self.leave_unless(is_short, unsettled);
        self.leave_unless(hash, unsettled);
        hash
    }

    /// Goes on for a record that has moved since it was first a key, and so keeps its identity after its slots.
    fn hash_of_record(&mut self, record: clif::Value, unsettled: clif::Block) -> clif::Value {
        let is_kept = self.flag(record, flag::HASH_KEPT);
        self.leave_unless(is_kept, unsettled);
        let slots = self.ins().uload8(I64, TRUSTED, record, 6);
        let offset = self.ins().ishl_imm_u(slots, 3);
        let address = self.ins().iadd(record, offset);
        let identity = self.load(I64, address, at(RECORD_SLOTS));
        let product = self.ins().imul_imm_s(identity, map::WIDE_GOLDEN as i64);
        self.ins().ushr_imm_u(product, 32)
    }

    fn hash(&mut self, key: Value, word: clif::Value, unsettled: clif::Block) -> clif::Value {
        let node = &self.graph[key];
        if node.kind == Type::Object(Tag::TEXT) {
            let text = self.plain(key);
            return self.hash_of_text(text, unsettled);
        } else if node.kind == Type::Object(Tag::RECORD) {
            let record = self.plain(key);
            return self.hash_of_record(record, unsettled);
        } else if node.kind == Type::Whole && node.range.is_within(Range::SMALL) {
            return self.hash_of_int(word);
        }
        let (is_int, hashed) = (self.compare_word_tag(word, IntCC::Equal, Tag::INT), self.new_block());
        let of_int = self.aside(false, |it| {
            let hash = it.hash_of_int(word);
            it.jump(hashed, &[hash]);
        });
        self.leave_if(is_int, of_int);
        let of_record = self.aside(false, |it| {
            let is_record = it.compare_word_tag(word, IntCC::Equal, Tag::RECORD);
            it.leave_unless(is_record, unsettled);
            let record = it.untag(word);
            let hash = it.hash_of_record(record, unsettled);
            it.jump(hashed, &[hash]);
        });
        let is_text = self.compare_word_tag(word, IntCC::Equal, Tag::TEXT);
        self.leave_unless(is_text, of_record);
        let text = self.untag(word);
        let hash = self.hash_of_text(text, unsettled);
        self.jump(hashed, &[hash]);
        self.enter(hashed);
        self.parameter(hashed, I64)
    }

    pub(super) fn find_entry(&mut self, map: Value, key: Value) -> clif::Value {
        let (map, word, done) = (self.address(map), self.word(key), self.new_block());
        let [unsettled, missing] = [-1, 0].map(|answer| self.answering(done, I64, answer));
        self.cursor.func.layout.set_cold(unsettled);
        let hash = self.hash(key, word, unsettled);
        let count = self.load(I32, map, 0);
        self.leave_unless(count, missing);
        let (index, entries) = (self.load_object(map, map::INDEX), self.load_object(map, map::ENTRIES));
        let bytes = self.ins().uload32(TRUSTED, index, 0);
        let scaled = self.ins().imul(hash, bytes);
        let bucket = self.ins().ushr_imm_u(scaled, 34);
        let (first, search) = (self.ins().ishl_imm_u(bucket, 2), self.new_block());
        self.jump(search, &[first]);

        self.enter(search);
        let offset = self.parameter(search, I64);
        let address = self.ins().iadd(index, offset);
        let number = self.ins().uload32(TRUSTED, address, at(2));
        self.leave_unless(number, missing);
        // Entries are numbered from one, so this is the entry's last word.
        let last_word = self.ins().imul_imm_u(number, 3);
        let distance = self.ins().ishl_imm_u(last_word, 3);
        let end = self.ins().iadd(entries, distance);
        let hit = self.aside(false, |it| {
            let value_word = it.ins().iadd_imm_s(last_word, -1);
            it.jump(done, &[value_word]);
        });
        let onward = self.aside(false, |it| {
            let (next, mask) = (it.ins().iadd_imm_s(offset, 4), it.ins().iadd_imm_s(bytes, -1));
            let next = it.ins().band(next, mask);
            it.jump(search, &[next]);
        });
        let stored = self.load(I64, end, -at(2));
        let is_same = self.ins().icmp(IntCC::Equal, stored, word);
        self.leave_if(is_same, hit);
        let found = self.ins().uload32(TRUSTED, end, 0);
        let is_alike = self.ins().icmp(IntCC::Equal, found, hash);
        self.leave_unless(is_alike, onward);
        if !matches!(self.graph[key].kind, Type::Word | Type::Object(Tag::TEXT)) {
            self.jump(unsettled, &[]);
        } else {
            let [left, right] = [word, stored].map(|word| {
                let is_text = self.compare_word_tag(word, IntCC::Equal, Tag::TEXT);
                self.leave_unless(is_text, unsettled);
                self.untag(word)
            });
            self.compare_short_texts(left, right, hit, onward);
        }
        self.enter(done);
        self.parameter(done, I64)
    }
}
