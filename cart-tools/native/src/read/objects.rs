//! Making objects, and the variables that are not registers: top-level ones, captures and cells.

use super::Reader;
use crate::ir::{Access, Class, Flow, Op as Ir, Tag, Type, Value};
use sandpit_format::layout::{self, CAPTURES, HOLE, Kind, RECORD_SLOTS};
use sandpit_format::native::{FunctionId, Symbol};
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// The interpreter makes any larger literal.
const MAX_WORDS: usize = 128;

impl Reader<'_, '_> {
    pub(super) fn new_object(&mut self, header: u64, words: &[Value]) -> Flow<Value> {
        if words.len() > MAX_WORDS {
            return self.hand_over();
        }
        let words = self.all_storable(words)?;
        Ok(self.add(Ir::New(header), &words))
    }

    pub(super) fn new_record(&mut self) -> Flow<Value> {
        let (it, header, null) = (self.instruction(), self.site().header, self.graph.null());
        let mut words = vec![null];
        if it.op() == Op::NewChild {
            let parent = self.get(it.b);
            if self.kind(parent) != Type::Object(Tag::RECORD) && self.has_seen(seen::OTHER) {
                return self.hand_over();
            }
            words.push(self.object(parent, Tag::RECORD)?);
        }
        if header == 0 {
            return self.hand_over();
        }
        words.extend(self.pool().fields(it.d).iter().map(|[_, register]| self.get(register)));
        words.resize(RECORD_SLOTS - 1 + (header >> 48) as usize, null);
        self.new_object(header, &words)
    }

    pub(super) fn new_array(&mut self) -> Flow<Value> {
        let elements = self.listed();
        self.array_of(&elements)
    }

    pub(super) fn array_of(&mut self, elements: &[Value]) -> Flow<Value> {
        let header = |kind| layout::header(kind, elements.len() as u32, 0);
        let buffer = match elements {
            [] => self.symbol(Symbol::EmptyBuffer),
            _ => self.new_object(header(Kind::Buffer), elements)?,
        };
        self.new_object(header(Kind::Array), &[buffer])
    }

    pub(super) fn new_closure(&mut self, function: FunctionId) -> Flow<Value> {
        let captures = self.listed();
        let words = [vec![self.symbol(Symbol::Routine(function))], captures].concat();
        self.new_object(layout::header(Kind::Closure, function, words.len() as u16 - 1), &words)
    }

    pub(super) fn new_cell(&mut self) -> Flow<Value> {
        let is_empty = self.instruction().op() == Op::NewEmptyCell;
        let contents = if is_empty { self.graph.constant(Ir::Special(HOLE)) } else { self.b() };
        self.new_object(layout::header(Kind::Cell, 0, 0), &[contents])
    }

    /// The running function.
    pub(super) fn closure(&mut self) -> Value {
        self.path.slots[self.here().offset].unwrap_or_else(|| self.graph.null())
    }

    pub(super) fn captured(&mut self) -> Value {
        let closure = self.closure();
        self.fixed_word(closure, CAPTURES + self.instruction().k as usize, self.here().proof)
    }

    fn global(&mut self) -> (Access, Value) {
        let index = self.here().subject.profiled.first_global + self.instruction().k;
        (Access::word(Class::Global(index), index as usize), self.graph.constant(Ir::Globals))
    }

    pub(super) fn get_global(&mut self) -> Flow<Value> {
        let (access, globals) = self.global();
        let value = self.load_proven(access, globals, self.here().proof);
        self.require_set(value)
    }

    pub(super) fn set_global(&mut self) -> Flow {
        let ((access, globals), value) = (self.global(), self.b());
        let value = self.storable(value)?;
        self.store(access, globals, value);
        Ok(())
    }

    fn require_set(&mut self, value: Value) -> Flow<Value> {
        let is_hole = self.is_special(value, HOLE);
        self.guard_not(is_hole).map(|_| value)
    }

    /// The instruction's cell, and the proof that it is one. The compiler puts nothing else there, but a pool is not trusted.
    fn cell(&mut self) -> Flow<(Value, Value)> {
        let is_in_register = matches!(self.instruction().op(), Op::GetCell | Op::SetCell);
        let word = if is_in_register { self.b() } else { self.captured() };
        let cell = self.object(word, Tag::OTHER)?;
        let is_cell = self.is_kind(cell, &[Kind::Cell]);
        Ok((cell, self.guard(is_cell)?))
    }

    pub(super) fn get_cell(&mut self) -> Flow<Value> {
        let (cell, proof) = self.cell()?;
        let contents = self.load_proven(Access::CELL, cell, proof);
        self.require_set(contents)
    }

    pub(super) fn set_cell(&mut self) -> Flow {
        let (cell, _) = self.cell()?;
        let value = if self.instruction().op() == Op::SetCell { self.c() } else { self.b() };
        let value = self.storable(value)?;
        self.store(Access::CELL, cell, value);
        Ok(())
    }
}
