//! Lowers tests as jumps, and the operators that choose between values.

use super::emit::UNUSED;
use super::expressions::binary_opcode;
use super::{Lowering, NULL, Operand, fold};
use crate::mcode::{Constant, Label, Register};
use sandpit_format::opcode::{Instruction, Op};
use sandpit_syntax::{BinaryOp, Kind, LogicalOp, NodeId, UnaryOp};

/// How far down an expression is searched to see that it gives a logical; and how far in a function that it calls.
const DEEPEST_LOGICAL: u32 = 24;
const DEEPEST_IN_CALLEE: u32 = 4;

impl Lowering<'_, '_> {
    /// Jumps if the truth of `node` is `sense`.
    pub(super) fn jump_if(&mut self, node: NodeId, sense: bool, target: Label) {
        if self.test(node, sense, target) == Some(sense) {
            self.jump(target);
        }
    }

    /// Like [`Self::jump_if`], but if the truth is known now it writes no jump, and gives that.
    pub(super) fn test(&mut self, node: NodeId, sense: bool, target: Label) -> Option<bool> {
        let mark = self.next_register();
        let known = match self.tree[node].kind {
            Kind::Parenthesized(inner) => self.test(inner, sense, target),
            Kind::Unary { op: UnaryOp::Not, operand } => self.test(operand, !sense, target).map(|truth| !truth),
            Kind::ShortCircuit { op: op @ (LogicalOp::And | LogicalOp::Or), left, right } => {
                self.test_both([left, right], op == LogicalOp::Or, sense, target)
            }
            Kind::Binary { op, left, right } if let Some((jump, holds)) = comparison(op) => {
                let (b, c) = (self.held(left, node), self.operand(right));
                let known = self.fold(binary_opcode(op), b, c).and_then(|folded| self.truth(folded.into()));
                if known.is_none() {
                    let jump = self.instruction(jump, (sense == holds).into(), b, c);
                    self.emit_at(Instruction { d: target.0, ..jump }, node, [left, right]);
                }
                known
            }
            Kind::Call { callee, arguments } if let Some(function) = self.known_function(callee) => {
                let arguments = self.operands(&self.tree[arguments], node);
                self.test_call(function, &arguments, node, sense, target)
            }
            _ => {
                let value = self.operand(node);
                self.test_value(value, sense, target)
            }
        };
        self.release(mark);
        known
    }

    pub(super) fn test_value(&mut self, value: Operand, sense: bool, target: Label) -> Option<bool> {
        let known = self.truth(value);
        if known.is_none() {
            let jump = self.instruction(Op::JumpIf, sense.into(), value, UNUSED);
            self.emit(Instruction { d: target.0, ..jump });
        }
        known
    }

    /// Tests `&&` or `||`. `decisive` is the truth of the left side that makes the right one needless.
    fn test_both(&mut self, [left, right]: [NodeId; 2], decisive: bool, sense: bool, target: Label) -> Option<bool> {
        let skip = self.label();
        match self.test(left, decisive, if sense == decisive { target } else { skip }) {
            Some(truth) if truth == decisive => Some(truth),
            Some(_) => self.test(right, sense, target),
            None => {
                self.jump_if(right, sense, target);
                self.place(skip);
                None
            }
        }
    }

    /// Lowers one of two arms by a test, or only the one that can run if that is known.
    pub(super) fn choose(
        &mut self,
        test: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
        mut arm: impl FnMut(&mut Self, NodeId),
    ) {
        let other = self.label();
        match self.test(test, false, other) {
            Some(true) => arm(self, then),
            Some(false) => otherwise.into_iter().for_each(|otherwise| arm(self, otherwise)),
            None => self.both_arms(other, then, otherwise, arm),
        }
    }

    fn both_arms(
        &mut self,
        other: Label,
        then: NodeId,
        otherwise: Option<NodeId>,
        mut arm: impl FnMut(&mut Self, NodeId),
    ) {
        arm(self, then);
        let Some(otherwise) = otherwise else { return self.place(other) };
        let done = self.label();
        self.jump(done);
        self.place(other);
        arm(self, otherwise);
        self.place(done);
    }

    pub(super) fn conditional(
        &mut self,
        test: NodeId,
        [then, otherwise]: [NodeId; 2],
        destination: Register,
    ) -> Operand {
        let other = self.label();
        if let Some(truth) = self.test(test, false, other) {
            return self.value(if truth { then } else { otherwise }, destination);
        }
        self.both_arms(other, then, Some(otherwise), |lowering, arm| lowering.value_into(arm, destination));
        destination.into()
    }

    pub(super) fn short_circuit(
        &mut self,
        op: LogicalOp,
        left: NodeId,
        right: NodeId,
        destination: Register,
    ) -> Operand {
        if self.optimize && op != LogicalOp::Coalesce && self.is_logical(left, DEEPEST_LOGICAL) {
            return self.logical_or_value(left, op == LogicalOp::Or, right, destination);
        }
        let scratch = self.scratch(destination);
        let first = self.value(left, scratch);
        if let Some(truth) = self.truth(first) {
            let is_settled = if op == LogicalOp::Coalesce { first != NULL } else { truth == (op == LogicalOp::Or) };
            return if is_settled { first } else { self.value(right, destination) };
        }
        let done = self.label();
        if scratch == destination || first == destination.into() {
            self.put(destination, first);
            self.jump_if_settled(op, destination, true, done);
        } else {
            let register = self.in_register(first);
            let unsettled = self.label();
            self.jump_if_settled(op, register, false, unsettled);
            self.put(destination, first);
            self.jump(done);
            self.place(unsettled);
        }
        self.value_into(right, destination);
        self.place(done);
        destination.into()
    }

    /// Whether a node surely gives true or false.
    fn is_logical(&self, node: NodeId, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        match self.tree[self.tree.bare(node)].kind {
            Kind::Unary { op: UnaryOp::Not, .. } => true,
            Kind::Binary { op, .. } => comparison(op).is_some(),
            Kind::ShortCircuit { left, right, .. } => self.is_logical(right, depth) && self.is_logical(left, depth),
            Kind::Call { callee, .. } => {
                let small = self.known_function(callee).filter(|&function| self.is_inlinable(function));
                let result = small.and_then(|function| self.sole_expression(function));
                result.is_some_and(|result| self.is_logical(result, depth.min(DEEPEST_IN_CALLEE)))
            }
            _ => false,
        }
    }

    /// `&&` or `||` whose left side is a logical. Only its truth is needed, so its comparisons become jumps.
    fn logical_or_value(&mut self, left: NodeId, decisive: bool, right: NodeId, destination: Register) -> Operand {
        let decided = self.label();
        let done = self.label();
        let settled = Constant::Logical(decisive).into();
        if let Some(truth) = self.test(left, decisive, decided) {
            return if truth == decisive { settled } else { self.value(right, destination) };
        }
        self.value_into(right, destination);
        self.jump(done);
        self.place(decided);
        self.put(destination, settled);
        self.place(done);
        destination.into()
    }

    /// Jumps if a left operand is the operator's result or, with `sense` false, if it is not.
    pub(super) fn jump_if_settled(&mut self, op: LogicalOp, left: Register, sense: bool, target: Label) {
        let jump = match op {
            LogicalOp::Coalesce => self.instruction(Op::JumpIfEqual, (!sense).into(), left, NULL),
            _ => self.instruction(Op::JumpIf, (sense == (op == LogicalOp::Or)).into(), left, UNUSED),
        };
        self.emit(Instruction { d: target.0, ..jump });
    }

    fn truth(&self, value: Operand) -> Option<bool> {
        let Operand::Known(known) = value else { return None };
        self.optimize.then(|| fold::is_true(known, &self.symbols))
    }
}

/// The jump that makes a comparison, and whether it tests for the comparison or for its opposite.
fn comparison(op: BinaryOp) -> Option<(Op, bool)> {
    Some(match op {
        BinaryOp::Equal => (Op::JumpIfEqual, true),
        BinaryOp::NotEqual => (Op::JumpIfEqual, false),
        BinaryOp::Less => (Op::JumpIfLess, true),
        BinaryOp::LessEqual => (Op::JumpIfLessEqual, true),
        BinaryOp::Greater => (Op::JumpIfGreater, true),
        BinaryOp::GreaterEqual => (Op::JumpIfGreaterEqual, true),
        _ => return None,
    })
}
