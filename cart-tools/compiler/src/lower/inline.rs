//! Replaces calls of small known functions by their bodies, and lowers `return` to suit.
//!
//! Each instruction's position names the inlined call that it belongs to, so call stacks are the same either way.

use super::{Home, Known, Lowering, NULL, Operand};
use crate::mcode::{FIRST_PINNED, Label, Register};
use crate::resolve::VariableId;
use sandpit_format::opcode::{Instruction, Op};
use sandpit_format::pool;
use sandpit_syntax::{Kind, NodeId, Span};
use smallvec::SmallVec;

/// The most nodes in a function that is inlined in a loop, where the call would be made again and again.
const LARGEST_IN_LOOP: u32 = 64;
const LARGEST_ELSEWHERE: u32 = 28;
/// In bytes. Few nodes can still be long ones, which would be read again at each call.
const LONGEST_SOURCE: usize = 4096;
/// The most nodes that one call may grow into, counting the calls inside it.
const BUDGET: u32 = 160;

#[derive(Default)]
pub struct Inlining {
    /// What positions call the innermost inlined call; 0 outside any.
    pub number: u16,
    /// The functions being inlined, by their indices in the pool.
    open: Vec<u32>,
    spent: u32,
    /// Where a `return` leaves its value, and where it jumps.
    exit: Option<(Register, Label)>,
}

impl Lowering<'_, '_> {
    pub(super) fn is_inlinable(&self, index: u32) -> bool {
        let source = self.planned[index as usize - 1].source;
        let facts = self.resolution.function(source);
        let largest = match self.loop_depth {
            0 if self.is_top_level => 0,
            0 => LARGEST_ELSEWHERE,
            _ => LARGEST_IN_LOOP,
        };
        let is_function =
            |id: VariableId| self.homes[id.index()] == Home::Value(Operand::Known(Known::Function(index)));
        self.optimize
            && !self.options.editable
            && facts.is_plain
            && facts.size <= largest
            && self.tree[source].span.range().len() <= LONGEST_SOURCE
            && facts.itself.is_none_or(is_function)
            && self.inlining.spent + facts.size < BUDGET
            && !self.inlining.open.contains(&index)
            && self.assembler.room_for_inlinings() > 0
    }

    /// The expression that a function does nothing but return.
    pub(super) fn sole_expression(&self, index: u32) -> Option<NodeId> {
        let tree = self.tree;
        let body = tree[self.planned[index as usize - 1].source].body;
        let Kind::Block(statements) = tree[body].kind else { return Some(body) };
        match tree[statements] {
            [only] if let Kind::Return(value) = tree[only].kind => value,
            _ => None,
        }
    }

    /// The function that `callee` names, if that is known.
    pub(super) fn known_function(&self, callee: NodeId) -> Option<u32> {
        let home = self.homes[self.resolution.variable_of(callee)?.index()];
        let Home::Value(Operand::Known(Known::Function(index))) = home else { return None };
        Some(index)
    }

    /// Tests a call of a known function. One that only returns a comparison becomes that comparison's jump.
    pub(super) fn test_call(
        &mut self,
        index: u32,
        arguments: &[Operand],
        call: NodeId,
        sense: bool,
        target: Label,
    ) -> Option<bool> {
        if let Some(expression) = self.sole_expression(index).filter(|_| self.is_inlinable(index)) {
            return self.inside(index, arguments, call, |lowering| lowering.test(expression, sense, target));
        }
        let temporary = self.allocate();
        let result = self.call_function(index, arguments, call, temporary);
        self.test_value(result, sense, target)
    }

    pub(super) fn call_function(&mut self, k: u32, arguments: &[Operand], call: NodeId, a: Register) -> Operand {
        if self.is_inlinable(k) {
            return self.inline(k, arguments, call, a);
        }
        let d = self.register_list(arguments);
        self.emit_at(Instruction { a, k, d, ..Instruction::new(Op::CallFunction) }, call, []);
        a.into()
    }

    fn inline(&mut self, index: u32, arguments: &[Operand], call: NodeId, destination: Register) -> Operand {
        let expression = self.sole_expression(index);
        let mark = self.next_register();
        self.inside(index, arguments, call, |lowering| match expression.map(|it| lowering.value(it, destination)) {
            Some(value @ Operand::Register(register)) if (mark..FIRST_PINNED).contains(&register) => {
                lowering.put(destination, value);
                destination.into()
            }
            Some(value) => value,
            None => {
                let done = lowering.label();
                let outer = lowering.inlining.exit.replace((destination, done));
                lowering.function_body(lowering.tree[lowering.planned[index as usize - 1].source].body);
                lowering.put(destination, NULL);
                lowering.place(done);
                lowering.inlining.exit = outer;
                destination.into()
            }
        })
    }

    /// Binds a function's parameters, and runs `lower` as if in its frame.
    fn inside<T>(&mut self, index: u32, arguments: &[Operand], call: NodeId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let planned = &self.planned[index as usize - 1];
        let parameters = self.tree[planned.source].parameters;
        let facts = self.resolution.function(planned.source);
        let name = planned.name.unwrap_or_else(|| self.symbols.intern(""));
        let record = pool::Inlining {
            name: self.name(name),
            call: self.position(self.tree[call].span, Span::default(), Span::default()),
        };
        let outer_number = self.inlining.number;
        let here = self.here;
        let mark = self.next_register();
        self.inlining.number = self.assembler.inlining(record);
        self.inlining.open.push(index);
        self.inlining.spent += facts.size + 1;
        // A function may be inlined into itself, whose own variables are wanted again afterwards.
        let homes = SmallVec::<[Home; 8]>::from_slice(&self.homes[facts.variables.clone()]);
        for (position, &parameter) in self.tree[parameters].iter().enumerate() {
            self.inlined_parameter(parameter, arguments.get(position).copied().unwrap_or(NULL));
        }
        let result = lower(self);
        self.homes[facts.variables.clone()].copy_from_slice(&homes);
        self.inlining.open.pop();
        if self.inlining.open.is_empty() {
            self.inlining.spent = 0;
        }
        self.inlining.number = outer_number;
        self.here = here;
        self.release(mark);
        result
    }

    fn inlined_parameter(&mut self, parameter: NodeId, argument: Operand) {
        match self.resolution.variable_of(parameter) {
            // The callee cannot reach its caller's registers, so an argument that it leaves alone can stay where it is.
            Some(id) if !self.resolution[id].assigned => self.settle(id, Home::Value(argument)),
            _ => {
                let slot = self.allocate();
                self.parameter(parameter, argument, slot);
            }
        }
    }

    pub(super) fn return_value(&mut self, node: NodeId) {
        let mark = self.next_register();
        match (self.tree[self.tree.bare(node)].kind, self.inlining.exit) {
            (Kind::Conditional { test, then, otherwise }, _) => {
                self.choose(test, then, Some(otherwise), Self::return_value)
            }
            (_, exit) => {
                let value = match exit {
                    Some((destination, _)) => self.value(node, destination),
                    None => self.operand(node),
                };
                self.return_operand(value);
            }
        }
        self.release(mark);
    }

    pub(super) fn return_operand(&mut self, value: Operand) {
        let Some((destination, done)) = self.inlining.exit else { return self.finish_with(value) };
        self.put(destination, value);
        self.jump(done);
    }
}
