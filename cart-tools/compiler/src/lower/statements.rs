//! Lowers statements. Loops are tested at the bottom, so a pass costs one jump.

use super::emit::UNUSED;
use super::expressions::binary_opcode;
use super::{Home, Loop, Lowering, NULL};
use crate::mcode::{self, Constant, Label, Step};
use crate::resolve::Preparation;
use sandpit_format::opcode::{CONSTANT_B, Instruction, Op};
use sandpit_syntax::{Handler, Kind, NodeId};

impl Lowering<'_, '_> {
    /// Lowers the statements of a scope, whose registers the caller gives back.
    pub(super) fn statements(&mut self, statements: &[NodeId]) {
        for &statement in statements {
            self.here = self.tree[statement].span;
            for &preparation in self.resolution.preparations(statement) {
                match preparation {
                    Preparation::Reserve(id) => self.reserve(id),
                    Preparation::Hoist(id) => self.hoist(id),
                }
            }
            self.statement(statement);
        }
    }

    fn scope(&mut self, statements: &[NodeId]) {
        let mark = self.next_register();
        let here = self.here;
        self.statements(statements);
        self.release(mark);
        self.here = here;
    }

    pub(super) fn statement(&mut self, node: NodeId) {
        let tree = self.tree;
        self.note_statement(node);
        match tree[node].kind {
            Kind::Expression(expression) => self.effect(expression),
            Kind::Sequence(expressions) => tree[expressions].iter().for_each(|&expression| self.effect(expression)),
            Kind::Declare(declarators) => tree[declarators].iter().for_each(|&declarator| self.declarator(declarator)),
            Kind::Block(statements) => self.scope(&tree[statements]),
            Kind::If { test, then, otherwise: None }
                if let Some(target) = self.loop_jump(then).filter(|_| !self.options.editable) =>
            {
                self.jump_if(test, true, target);
            }
            Kind::If { test, then, otherwise } => {
                self.choose(test, then, otherwise, |lowering, arm| lowering.scope(&[arm]))
            }
            Kind::Loop { .. } => self.repeat(node, None),
            Kind::For { init, repeat } => {
                let mark = self.next_register();
                self.statements(&[init]);
                self.here = tree[node].span;
                self.repeat(repeat, Some(init));
                self.release(mark);
            }
            Kind::DoWhile { body, test } => self.repeating(|lowering| {
                let exit = lowering.label();
                let head = lowering.label_here();
                lowering.loop_body(body, exit);
                lowering.note_line(test);
                lowering.jump_if(test, true, head);
                lowering.place(exit);
            }),
            Kind::ForOf { each, body } => self.for_of(each, body),
            Kind::Break | Kind::Continue if let Some(target) = self.loop_jump(node) => self.jump(target),
            Kind::Return(Some(value)) => self.return_value(value),
            Kind::Return(None) => self.return_operand(NULL),
            Kind::Disrupt(value) => {
                let mark = self.next_register();
                let value = value.map_or(NULL, |value| self.operand(value));
                let instruction = self.instruction(Op::Disrupt, UNUSED, value, UNUSED);
                self.emit_at(instruction, node, []);
                self.release(mark);
            }
            Kind::Try { body, handler } => self.guarded(body, handler),
            _ => {}
        }
    }

    /// Where a statement goes, if it is nothing but a `break` or a `continue`.
    fn loop_jump(&self, statement: NodeId) -> Option<Label> {
        match self.tree[statement].kind {
            Kind::Break => Some(self.loops.last()?.exit),
            Kind::Continue => Some(self.loops.last()?.next_pass),
            Kind::Block(statements) if let [only] = self.tree[statements] => self.loop_jump(only),
            _ => None,
        }
    }

    fn declarator(&mut self, node: NodeId) {
        let Kind::Declarator { target, value: source } = self.tree[node].kind else { return };
        let slot = self.allocate();
        let value = match (self.resolution.variable_of(target), self.tree[source].kind) {
            (Some(id), Kind::Function(function)) => self.function_for(id, function, slot),
            _ => self.value(source, slot),
        };
        self.bind(target, value, slot, source);
        self.release_unclaimed(slot);
    }

    /// Lowers a loop's body, and places the label that `continue` jumps to.
    fn loop_body(&mut self, body: NodeId, exit: Label) {
        let next_pass = self.label();
        self.loops.push(Loop { next_pass, exit });
        self.note_new_pass();
        self.scope(&[body]);
        self.loops.pop();
        self.place(next_pass);
    }

    fn repeat(&mut self, node: NodeId, init: Option<NodeId>) {
        let Kind::Loop { test, step, body } = self.tree[node].kind else { return };
        self.repeating(|lowering| {
            let exit = lowering.label();
            if let Some(test) = test.filter(|&test| !lowering.holds_at_first(test)) {
                lowering.jump_if(test, false, exit);
            }
            let head = lowering.label_here();
            lowering.loop_body(body, exit);
            step.or(test).into_iter().for_each(|header| lowering.note_line(header));
            init.into_iter().for_each(|init| lowering.renew_cells(init));
            step.into_iter().for_each(|step| lowering.statement(step));
            match test {
                Some(test) => lowering.jump_if(test, true, head),
                None => lowering.jump(head),
            }
            lowering.place(exit);
        });
    }

    /// Whether a test such as `i < 10` holds because the last instruction set `i` to a constant.
    fn holds_at_first(&mut self, test: NodeId) -> bool {
        let simple = |node: NodeId| match (self.tree[node].kind, self.resolution.variable_of(node)) {
            (Kind::Number(number), _) => Some(Constant::Number(number).into()),
            (_, Some(id)) if let Home::Value(value) = self.homes[id.index()] => Some(value),
            _ => None,
        };
        if let Kind::Binary { op, left, right } = self.tree[test].kind
            && let Some(&Step::Do(last, _)) = self.function.steps.last()
            && (last.op(), last.constant) == (Op::Move, CONSTANT_B)
            && simple(left) == Some(last.a.into())
            && let Some(limit) = simple(right)
        {
            let first = self.assembler.constants[last.k as usize];
            return self.fold(binary_opcode(op), first.into(), limit) == Some(Constant::Logical(true));
        }
        false
    }

    /// Gives the next pass of a `for` its own cells, so that closures made in this pass keep theirs.
    fn renew_cells(&mut self, node: NodeId) {
        match (self.tree[node].kind, self.resolution.variable_of(node)) {
            (Kind::Binding { .. }, Some(id)) => {
                if let Home::Cell(cell) = self.homes[id.index()] {
                    let copy = self.allocate();
                    let value = self.read(id, copy, node);
                    self.new_cell(cell, value);
                    self.release(copy);
                }
            }
            (Kind::Declarator { target, .. }, _) => self.renew_cells(target),
            (Kind::Sequence(_), _) => {}
            _ => self.tree.each_child(node, |part| self.renew_cells(part)),
        }
    }

    fn for_of(&mut self, each: NodeId, body: NodeId) {
        let Kind::Each { value, key, subject } = self.tree[each].kind else { return };
        let cursor = self.allocate();
        self.value_into(subject, cursor);
        let [_, _, a, c] = [(); 4].map(|()| self.allocate());
        self.repeating(|lowering| {
            let exit = lowering.label();
            let pass = |op, target: Label| Instruction { a, b: cursor, c, d: target.0, ..Instruction::new(op) };
            lowering.emit_at(pass(Op::First, exit), each, [subject]);
            let head = lowering.label_here();
            lowering.bind(value, a.into(), a, value);
            key.into_iter().for_each(|key| lowering.bind(key, c.into(), c, key));
            lowering.loop_body(body, exit);
            lowering.note_line(each);
            lowering.emit_at(pass(Op::Next, head), each, [subject]);
            lowering.place(exit);
        });
        self.release(cursor);
    }

    pub(super) fn guarded(&mut self, body: NodeId, handler: Handler) {
        let start = self.label_here();
        let target = self.label();
        // Any instruction of the body may go to the handler, even the first.
        self.pins.leave_for(target, self.function.steps.len() - 1);
        self.statement(body);
        let end = self.label_here();
        let done = self.label();
        self.jump(done);
        self.place(target);
        let register = self.allocate();
        self.function.handlers.push(mcode::Handler { start, end, target, register });
        handler.binding.into_iter().for_each(|binding| self.bind(binding, register.into(), register, binding));
        self.statement(handler.body);
        self.release(register);
        self.place(done);
    }
}
