//! Loops. Each register that the body writes becomes a parameter of the head, and the passes find out the rest.

use super::Reader;
use crate::ir::{BlockId, End, Flow, Op, Range, Tag, Type, Value};
use sandpit_format::opcode;

/// Longer loops gain too little from a second copy.
const MAX_PEELED: usize = 160;
const MOST_LOOPS_AROUND_COPIES: usize = 3;

impl Reader<'_, '_> {
    pub(super) fn walk_loop(&mut self, head: u32, last: u32) {
        self.note_loop();
        self.open_loops += 1;
        let name = self.here().name_with(0);
        if !self.plans.peeled.contains(&name) || self.walk_pass(head, last).is_ok() {
            let walked = self.size.walked;
            let renews_objects = self.walk_round(head, last).unwrap_or(false);
            if renews_objects && self.size.walked - walked <= MAX_PEELED {
                self.plans.peeled.insert(name);
            }
        }
        self.open_loops -= 1;
        self.is_alive = false;
    }

    /// If the instruction in hand starts a `for…of` that meets both arrays and views of them, where that loop ends.
    pub(super) fn end_of_mixed_loop(&mut self) -> Option<u32> {
        let (it, pc) = (self.instruction(), self.here().pc);
        if it.op() != opcode::Op::First || !self.expects_views() || !self.meets_only_arrays() {
            return None;
        }
        let subject = self.get(it.b);
        let is_mixed = self.is_unknown(subject) && self.expects_plain_subjects();
        // Each copy takes in the loops inside it again.
        self.here().subject.loop_at(pc + 1).filter(|_| is_mixed && self.open_loops < MOST_LOOPS_AROUND_COPIES)
    }

    /// Reads such a loop once for each. In one loop the two would meet, and each element's view would have to be made.
    pub(super) fn walk_for_each_sort(&mut self, first: u32, last: u32) {
        let register = self.instruction().b;
        let (subject, mut arrays) = (self.get(register), Vec::new());
        if let Ok(view) = self.only_tagged(subject, Tag::OTHER, &mut arrays) {
            self.walk_with(register, view, first, last);
        }
        self.here_mut().pc = first;
        if let Ok(array) = self.merge(arrays).and_then(|()| self.object(subject, Tag::ARRAY)) {
            self.walk_with(register, array, first, last);
        }
    }

    fn walk_with(&mut self, register: u16, value: Value, first: u32, last: u32) {
        self.set(register, value);
        self.walk(first, last, false);
    }

    /// Says whether a new object comes round in place of an old one. It can stay unallocated only if the loop is
    /// entered with such an object too, which takes a first pass outside the loop.
    fn walk_round(&mut self, head: u32, last: u32) -> Flow<bool> {
        let mut entry = self.suspend();
        self.forget_dead(&mut entry);
        self.resume(entry);
        let subject = self.subject();
        let written =
            subject.written_in(head, last).into_iter().filter(|register| subject.is_live(head, *register as usize));
        let carried: Vec<u32> = written.collect();
        let first = self.carry(&carried)?;

        let state = self.capture(false);
        self.add(Op::Landing, &[state]);
        let block = self.graph.new_block(self.is_cold());
        self.graph[self.path.block].end = End::Jump(block, first.clone());
        self.path.block = block;
        self.commit();
        for &register in &carried {
            let parameter = self.graph.add_parameter(block, Type::Word, Range::ANY);
            self.set(register, parameter);
        }
        let state = self.checkpoint();
        self.add(Op::Poll, &[state]);

        self.walk_pass(head, last)?;
        let next = self.carry(&carried)?;
        let renews = first.iter().zip(&next).any(|(old, new)| self.is_unknown(*old) && self.is_new(*new, block));
        self.graph[self.path.block].end = End::Jump(block, next);
        Ok(renews)
    }

    fn carry(&mut self, registers: &[u32]) -> Flow<Vec<Value>> {
        self.size.handed_on += registers.len();
        let values: Vec<Value> = registers.iter().map(|register| self.get(*register)).collect();
        self.all_storable(&values)
    }

    /// Whether a value is an object that was made since the head, on every path.
    fn is_new(&self, value: Value, head: BlockId) -> bool {
        let blocks = &self.graph.blocks[head.index() + 1..];
        let (mut pending, mut seen) = (vec![value], Vec::new());
        while let Some(value) = pending.pop().map(|value| self.graph.origin(value)) {
            if matches!(self.graph[value].op, Op::New(_)) || seen.contains(&value) {
                continue;
            }
            seen.push(value);
            let place = |(index, block): (usize, &crate::ir::Block)| {
                Some((index, block.parameters.iter().position(|it| *it == value)?))
            };
            let Some((index, at)) = blocks.iter().enumerate().find_map(place) else { return false };
            let merge = BlockId(head.0 + 1 + index as u32);
            pending.extend(
                blocks.iter().filter(|block| block.end.targets() == [merge]).map(|block| block.end.values()[at]),
            );
        }
        true
    }

    /// Walks all that can follow an instruction of the function in hand. A loop is entered only at its head, so the rest
    /// of a pass of each loop around it is read on its own, and then the loop.
    pub(super) fn walk_on_from(&mut self, pc: u32) {
        let (subject, mut next) = (self.subject(), pc + 1);
        for &(head, last) in subject.loops.iter().rev().filter(|(head, last)| (*head..=*last).contains(&pc)) {
            self.walk(next, last, false);
            if self.end_pass(head, last).is_ok() {
                self.walk_loop(head, last);
            }
            next = last + 1;
        }
        self.walk(next, subject.code.len() as u32 - 1, false);
    }

    fn walk_pass(&mut self, head: u32, last: u32) -> Flow {
        self.walk(head, last, true);
        self.end_pass(head, last)
    }

    /// Goes on with the paths that have come back to the head.
    fn end_pass(&mut self, head: u32, last: u32) -> Flow {
        if self.is_alive {
            self.here_mut().pc = last;
            self.go_to(last + 1);
        }
        self.here_mut().pc = head;
        let paths = self.here_mut().backward.remove(&head).unwrap_or_default();
        self.meet(paths)
    }
}
