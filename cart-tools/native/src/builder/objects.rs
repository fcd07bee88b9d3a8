//! Making objects, which at first exist only in the abstract state; allocating those that escape; the write barrier.

use super::emit::{at, hot};
use super::{Builder, Flow};
use crate::state::{Fact, Virtual};
use crate::value::{ObjectId, Tag, Val};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use sandpit_format::layout::{self, Kind, RECORD_SLOTS, flag};
use sandpit_format::native::{Symbol, excuse};
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// The interpreter makes any larger literal.
const MAX_WORDS: usize = 128;
/// Past this many unallocated words, new objects are allocated at once, so that one allocation always fits the nursery.
const MAX_VIRTUAL_WORDS: usize = 512;

impl Builder<'_, '_> {
    fn new_object(&mut self, kind: Kind, header: u64, words: Vec<Val>) -> Flow<Val> {
        if words.len() > MAX_WORDS {
            return self.hand_over();
        }
        let id = ObjectId(self.fresh_id());
        self.state.objects.insert(id, Virtual { header, tag: Tag::of(kind.tag()), words });
        if self.reachable(id).iter().map(|id| 1 + self.state.objects[id].words.len()).sum::<usize>() > MAX_VIRTUAL_WORDS
        {
            self.allocate(id)?;
        }
        Ok(Val::Virtual(id))
    }

    /// Sets the word after the header, or a later one, of an unallocated object.
    pub(super) fn set_word(&mut self, id: ObjectId, at: usize, val: Val) {
        self.state.objects.entry(id).and_modify(|object| object.words[at] = val);
    }

    pub(super) fn new_record(&mut self) -> Flow {
        let (it, header) = (self.instruction(), self.subject().site(self.here().pc).header);
        let mut words = vec![Val::NULL];
        if it.op() == Op::NewChild {
            let parent = self.get(it.b);
            if self.known_tag(parent) != Some(Tag::RECORD) && self.has_seen(seen::OTHER) {
                return self.hand_over();
            } else if self.state.object(parent).is_none_or(|(_, object)| object.tag != Tag::RECORD) {
                self.address(parent, Tag::RECORD)?;
            }
            words.push(self.get(it.b));
        }
        if header == 0 {
            return self.hand_over();
        }
        words.extend(self.pool().fields(it.d).iter().map(|[_, register]| self.get(register)));
        words.resize(RECORD_SLOTS - 1 + (header >> 48) as usize, Val::NULL);
        self.new_object(Kind::Record, header, words).and_then(|record| self.give(record))
    }

    pub(super) fn new_array(&mut self) -> Flow {
        let elements = self.listed();
        let header = |kind| layout::header(kind, elements.len() as u32, 0);
        let buffer = match elements.len() {
            0 => Val::Static(self.symbol(Symbol::EmptyBuffer)),
            _ => self.new_object(Kind::Buffer, header(Kind::Buffer), elements.clone())?,
        };
        self.new_object(Kind::Array, header(Kind::Array), vec![buffer]).and_then(|array| self.give(array))
    }

    pub(super) fn new_closure(&mut self) -> Flow {
        let (function, captures) = (self.subject().profiled.first_function + self.instruction().k, self.listed());
        let header = layout::header(Kind::Closure, function, captures.len() as u16);
        let words = [Val::Static(self.symbol(Symbol::Routine(function)))].into_iter().chain(captures).collect();
        self.new_object(Kind::Closure, header, words).and_then(|closure| self.give(closure))
    }

    pub(super) fn new_cell(&mut self) -> Flow {
        let contents = if self.instruction().op() == Op::NewCell { self.b() } else { Val::Bits(layout::HOLE) };
        self.new_object(Kind::Cell, layout::header(Kind::Cell, 0, 0), vec![contents]).and_then(|cell| self.give(cell))
    }

    /// An unallocated object and those that it holds.
    fn reachable(&self, id: ObjectId) -> Vec<ObjectId> {
        let (mut found, mut next) = (vec![id], 0);
        while let Some(object) = found.get(next).map(|id| &self.state.objects[id]) {
            for (inner, _) in object.words.iter().filter_map(|word| self.state.object(*word)) {
                if !found.contains(&inner) {
                    found.push(inner);
                }
            }
            next += 1;
        }
        found
    }

    /// Allocates an object after all, with those that it holds, in one bump of the nursery. Gives its address.
    pub(super) fn allocate(&mut self, id: ObjectId) -> Flow<Value> {
        let objects: Vec<_> = self.reachable(id).into_iter().map(|id| (id, self.state.objects[&id].clone())).collect();
        // Boxing can guard, and an exit must not find objects half made.
        let mut boxed = Vec::new();
        for word in objects.iter().flat_map(|(_, object)| &object.words) {
            boxed.push(if self.state.object(*word).is_some() { None } else { Some(self.storable(*word)?) });
        }
        let top = self.load(I64, self.vm, hot!(top));
        let end = self.ins().iadd_imm_s(top, i64::from(at(objects.len() + boxed.len())));
        let limit = self.load(I64, self.vm, hot!(end));
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.leave_for(is_full, excuse::NURSERY);
        self.store(end, self.vm, hot!(top));

        let mut offset = 0;
        for (id, object) in &objects {
            let address = if offset == 0 { top } else { self.ins().iadd_imm_s(top, i64::from(at(offset))) };
            self.state.allocated.insert(*id, Val::Ref(object.tag, address));
            self.state.objects.remove(id);
            offset += 1 + object.words.len();
        }
        let (mut boxed, mut offset) = (boxed.into_iter(), 0);
        for (id, object) in &objects {
            let header = self.bits(object.header);
            self.store(header, top, at(offset));
            for (word, ready) in object.words.iter().zip(&mut boxed) {
                let word = ready.map_or_else(|| self.word(*word), Ok)?;
                offset += 1;
                self.store(word, top, at(offset));
            }
            offset += 1;
            self.know_as_new(*id, object);
        }
        Ok(top)
    }

    fn know_as_new(&mut self, id: ObjectId, object: &Virtual) {
        let Val::Ref(tag, address) = self.state.resolve(Val::Virtual(id)) else { return };
        let aux = u64::from(object.header as u32);
        self.state.assert(address, Fact::IsYoung);
        self.state.assert(address, Fact::IsWritable);
        match tag {
            Tag::RECORD => self.state.learn(address, Fact::Shape, Val::Bits(aux)),
            Tag::FUNCTION => self.state.learn(address, Fact::Function, Val::Bits(aux)),
            Tag::ARRAY => self.state.learn(address, Fact::Length, Val::number(aux as f64)),
            _ => {}
        }
    }

    pub(super) fn require_writable(&mut self, container: Value) {
        self.written.insert(container);
        if !self.state.holds(container, Fact::IsWritable) {
            let is_stone = self.flag(container, flag::STONE);
            self.guard_not(is_stone);
            self.state.assert(container, Fact::IsWritable);
        }
    }

    /// Stores a value at `base + offset`, in the object `holder`. The caller notes the effect. Nothing is changed if a
    /// guard fails, so this comes first among an instruction's writes.
    pub(super) fn write(&mut self, holder: Value, (base, offset): (Value, i32), val: Val) -> Flow {
        let stored = self.storable(val)?;
        let val = self.state.resolve(val);
        let may_be_young = match val {
            Val::Word(word) => !self.state.holds(word, Fact::AsFloat),
            other => matches!(other, Val::Ref(..)),
        };
        if may_be_young && !self.state.holds(holder, Fact::IsYoung) {
            self.barrier(holder, (base, offset), val, stored);
        }
        self.store(stored, base, offset);
        Ok(())
    }

    fn barrier(&mut self, holder: Value, (base, offset): (Value, i32), val: Val, word: Value) {
        // The exit has to be made out here, where every later guard can use it too.
        self.failure();
        let done = self.new_block();
        let (value, is_new) = match val {
            Val::Ref(_, address) => (address, self.state.holds(address, Fact::IsYoung)),
            _ => {
                let is_object = self.compare_tag(word, IntCC::UnsignedGreaterThanOrEqual, Tag::TEXT);
                self.leave_unless(is_object, done);
                (self.untag(word), false)
            }
        };
        let holder_is_old = self.flag(holder, flag::OLD);
        self.leave_unless(holder_is_old, done);
        if !is_new {
            let is_reached = self.flag(value, flag::REACHED);
            self.leave_if(is_reached, done);
        }
        let (next, vm) = (self.load(I64, self.vm, hot!(remembered)), self.vm);
        let end = self.load(I64, vm, hot!(remembered_end));
        let is_full = self.ins().icmp(IntCC::Equal, next, end);
        self.leave_for(is_full, excuse::ROUTINE);
        let slot = self.ins().iadd_imm_s(base, i64::from(offset));
        self.store(slot, next, 0);
        let next = self.ins().iadd_imm_s(next, 8);
        self.store(next, vm, hot!(remembered));
        self.jump(done, &[]);
        self.enter(done);
    }

    /// Gives what is known of `subject`, loading it the first time.
    pub(super) fn recall(&mut self, subject: Value, fact: Fact, load: impl FnOnce(&mut Self) -> Val) -> Val {
        let val = self.state.known(subject, fact).unwrap_or_else(|| {
            let val = load(self);
            self.state.learn(subject, fact, val);
            val
        });
        self.state.resolve(val)
    }

    /// One of an object's words that never changes.
    pub(super) fn fixed_word(&mut self, object: Value, word: usize) -> Val {
        self.recall(object, Fact::Fixed(word as u32), |builder| builder.load_value(object, at(word)))
    }
}
