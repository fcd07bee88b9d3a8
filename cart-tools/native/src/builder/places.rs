//! Fields whose names or shapes are not known until they are met, by way of the VM's cache of places.

use super::emit::at;
use super::tables::{Access, Others};
use super::{Builder, Flow};
use crate::state::Effect;
use crate::value::{Tag, Val};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use sandpit_format::layout::{NULL, places};
use sandpit_format::native::Symbol;

impl Builder<'_, '_> {
    /// Goes on where the cache says that a record has this field of its own or has it nowhere, with the place.
    fn cached_place(&mut self, record: Value, key: Val, others: &mut Others) -> Flow<Value> {
        let key = self.only_tagged(key, Tag::TEXT, others)?;
        let (number, shape) = (self.ins().load(I16, MemFlagsData::trusted(), key, 6), self.aux(record));
        let (number, shape) = (self.ins().uextend(I64, number), self.ins().uextend(I64, shape));
        let number = self.ins().ishl_imm_u(number, 32);
        let tag = self.ins().bor(number, shape);
        let hash = self.ins().imul_imm_s(tag, places::GOLDEN as i64);
        let index = self.ins().ushr_imm_u(hash, i64::from(64 - places::BITS));
        let (offset, cache) = (self.ins().ishl_imm_u(index, 3), self.address_of(Symbol::Places));
        let address = self.ins().iadd(cache, offset);
        let entry = self.load(I64, address, 0);
        let found = self.ins().ushr_imm_u(entry, 16);
        let is_known = self.ins().icmp(IntCC::Equal, found, tag);
        others.push(self.split(is_known));
        let place = self.ins().band_imm_u(entry, 0xffff);
        let is_settled = self.ins().icmp_imm_u(IntCC::NotEqual, place, i64::from(places::INHERITED));
        others.push(self.split(is_settled));
        Ok(place)
    }

    /// The object that holds a place, and the address of the word. It takes no branch, which would seldom be foreseen.
    fn address_of_place(&mut self, record: Value, place: Value) -> (Value, Value) {
        let (is_spilled, buffer) =
            (self.ins().band_imm_u(place, i64::from(places::SPILLED)), self.load_object(record, 1));
        let holder = self.ins().select(is_spilled, buffer, record);
        let word = self.ins().band_imm_u(place, i64::from(places::SPILLED - 1));
        let offset = self.ins().imul_imm_u(word, i64::from(at(1)));
        (holder, self.ins().iadd(holder, offset))
    }

    /// Goes on where the cache settles `record[key]`, with the value.
    pub(super) fn cached_field(&mut self, record: Value, key: Val, others: &mut Others) -> Flow<Val> {
        let place = self.cached_place(record, key, others)?;
        let (_, address) = self.address_of_place(record, place);
        let (value, null) = (self.load(I64, address, 0), self.bits(NULL));
        Ok(Val::Word(self.ins().select(place, value, null)))
    }

    /// Ends the instruction where the cache settles it.
    pub(super) fn access_shaped(&mut self, record: Value, key: Val, access: Access, others: &mut Others) -> Flow {
        let result = match access {
            Access::Get => self.cached_field(record, key, others)?,
            Access::Has => {
                let place = self.cached_place(record, key, others)?;
                Val::Logical(self.ins().icmp_imm_u(IntCC::NotEqual, place, i64::from(places::MISSING)))
            }
            Access::Set(value) => {
                self.require_writable(record);
                let place = self.cached_place(record, key, others)?;
                others.push(self.split(place));
                let (holder, address) = self.address_of_place(record, place);
                self.write(holder, (address, 0), value)?;
                self.affect(Effect::Containers);
                Val::NULL
            }
        };
        self.finish_access(result, 0)
    }
}
