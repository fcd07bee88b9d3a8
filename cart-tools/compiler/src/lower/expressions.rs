//! Lowers expressions for their values.
//!
//! A destination may be the register of a variable that the expression reads, so it is written only by the last
//! instruction; whatever has to write sooner asks for [`Lowering::scratch`].

use super::emit::UNUSED;
use super::functions::Identity;
use super::{Known, Lowering, NULL, Operand, fold};
use crate::builtins::{self, Builtin, Global, Owner};
use crate::mcode::{Constant, FIRST_PINNED, Register};
use sandpit_format::declarations::Form;
use sandpit_format::opcode::{Instruction, Op};
use sandpit_format::pool::MAX_FIELDS;
use sandpit_syntax::{BinaryOp, Kind, List, NodeId, Span, Symbol, UnaryOp};
use smallvec::SmallVec;

/// How many members of an array or template are gathered in registers at once.
const BATCH: usize = 64;

pub(super) type Operands = SmallVec<[Operand; 8]>;

impl Lowering<'_, '_> {
    /// Evaluates a node, using `destination` if the result needs a register of its own.
    #[inline]
    pub(super) fn value(&mut self, node: NodeId, destination: Register) -> Operand {
        match self.tree[node].kind {
            Kind::Number(number) => Constant::Number(number).into(),
            Kind::Text(text) => Constant::Text(text).into(),
            Kind::Name(name) => match self.resolution.variable_of(node) {
                Some(id) => self.read(id, destination, node),
                None => self.global(name),
            },
            _ => {
                let mark = self.next_register();
                let mut value = self.compound(node, destination);
                if matches!(value, Operand::Register(register) if (mark..FIRST_PINNED).contains(&register)) {
                    self.put(destination, value);
                    value = destination.into();
                }
                self.release(mark);
                value
            }
        }
    }

    pub(super) fn value_into(&mut self, node: NodeId, destination: Register) {
        let value = match self.resolution.variable_of(node) {
            Some(id) => self.fetch(id, destination, node, false),
            None => self.value(node, destination),
        };
        self.put(destination, value);
    }

    /// Evaluates a node, keeping a new register for it if it needs one.
    pub(super) fn operand(&mut self, node: NodeId) -> Operand {
        let temporary = self.allocate();
        let value = self.value(node, temporary);
        if value != temporary.into() {
            self.release(temporary);
        }
        value
    }

    /// Like [`Self::operand`], for a value that has to last until the rest of `parent` has been evaluated.
    pub(super) fn held(&mut self, node: NodeId, parent: NodeId) -> Operand {
        let value = self.operand(node);
        self.hold(value, node, parent)
    }

    /// Like [`Self::held`], but borrows `destination` if it can, so that a long chain needs only one register.
    pub(super) fn held_in(&mut self, node: NodeId, parent: NodeId, destination: Register) -> Operand {
        let value = if self.holder(destination).is_some() { self.operand(node) } else { self.value(node, destination) };
        self.hold(value, node, parent)
    }

    /// Copies a variable's value if what comes after `node` in `parent` assigns it, as in `a + (a = 1)`.
    #[inline]
    pub(super) fn hold(&mut self, value: Operand, node: NodeId, parent: NodeId) -> Operand {
        if let Operand::Register(register) = value
            && let Some(id) = self.holder(register).filter(|&id| self.resolution[id].assigned_midway)
            && self
                .resolution
                .is_assigned_in(id, Span { start: self.tree[node].span.end, end: self.tree[parent].span.end })
        {
            let copy = self.allocate();
            self.put(copy, value);
            return copy.into();
        }
        value
    }

    pub(super) fn operands(&mut self, nodes: &[NodeId], parent: NodeId) -> Operands {
        nodes.iter().map(|&node| self.held(node, parent)).collect()
    }

    fn global(&mut self, name: Symbol) -> Operand {
        match builtins::global(&self.symbols[name]) {
            Some(Global::Builtin(builtin)) => known_builtin(builtin),
            Some(Global::Module(module)) => Operand::Known(Known::Owner(module)),
            Some(Global::Use) | None => NULL,
        }
    }

    fn compound(&mut self, node: NodeId, destination: Register) -> Operand {
        match self.tree[node].kind {
            Kind::Logical(logical) => Constant::Logical(logical).into(),
            Kind::This => self.resolution.variable_of(node).map_or(NULL, |id| self.read(id, destination, node)),
            Kind::Endowment(name) => self.endowment(name, node, destination),
            Kind::Parenthesized(inner) => self.value(inner, destination),
            Kind::Template(parts) => self.template(parts, node, destination),
            Kind::Pattern { source, flags } => self.pattern(source, flags, node, destination),
            Kind::Array(elements) => self.array(elements, node, destination),
            Kind::Record(fields) => self.record(fields, None, node, destination),
            Kind::Function(function) => self.function_value(function, None, Identity::Visible, destination),
            Kind::Member { object, name } => {
                let value = self.held_in(object, node, destination);
                self.member(value, name, destination, [node, object])
            }
            Kind::Index { object, key } => self.operation(Op::GetIndex, [object, key], node, destination),
            Kind::End { array } => self.operation(Op::Pop, [array], node, destination),
            Kind::Call { callee, arguments } => self.call(node, callee, arguments, destination),
            Kind::Unary { op, operand } => self.operation(unary_opcode(op), [operand], node, destination),
            Kind::Binary { op, left, right } => self.operation(binary_opcode(op), [left, right], node, destination),
            Kind::ShortCircuit { op, left, right } => self.short_circuit(op, left, right, destination),
            Kind::Conditional { test, then, otherwise } => self.conditional(test, [then, otherwise], destination),
            Kind::Assign { .. } | Kind::BinaryAssign { .. } | Kind::LogicalAssign { .. } | Kind::Step { .. } => {
                self.assignment(node, true)
            }
            Kind::Delete(field) => self.delete(field),
            _ => NULL,
        }
    }

    /// An instruction of one or two operands.
    fn operation<const N: usize>(
        &mut self,
        op: Op,
        operands: [NodeId; N],
        node: NodeId,
        destination: Register,
    ) -> Operand {
        let b = self.held_in(operands[0], node, destination);
        let c = operands.get(1).map_or(UNUSED.into(), |&second| self.operand(second));
        self.operate(op, [b, c], destination, node, operands)
    }

    /// Folds an operation on values that have been evaluated, or else writes it.
    pub(super) fn operate<const N: usize>(
        &mut self,
        op: Op,
        [b, c]: [Operand; 2],
        destination: Register,
        node: NodeId,
        operands: [NodeId; N],
    ) -> Operand {
        if let Some(folded) = self.fold(op, b, c) {
            return folded.into();
        }
        let instruction = self.instruction(op, destination, b, c);
        self.emit_at(instruction, node, operands);
        destination.into()
    }

    fn endowment(&mut self, name: Symbol, node: NodeId, destination: Register) -> Operand {
        let Some(owner) = Owner::endowment(&self.symbols[name]) else { return NULL };
        match owner.itself().filter(|itself| itself.declaration.form == Form::Property) {
            Some(value) => self.call_builtin(value.id, &[], node, destination),
            None => Operand::Known(Known::Owner(owner)),
        }
    }

    /// Reads a field. The nodes are those of the whole read and of the object.
    pub(super) fn member(
        &mut self,
        object: Operand,
        name: Symbol,
        destination: Register,
        [node, of]: [NodeId; 2],
    ) -> Operand {
        if let Operand::Known(Known::Owner(owner)) = object
            && let Some(member) = owner.member(&self.symbols[name])
        {
            let is_any = member.declaration.member() == "*";
            match member.declaration.form {
                Form::Property => {
                    let name = is_any.then_some(Constant::Text(name).into());
                    return self.call_builtin(member.id, name.as_slice(), node, destination);
                }
                Form::Function | Form::Constant(_) if !is_any => return known_builtin(member),
                _ => {}
            }
        }
        let get = Instruction { d: self.name(name), ..self.instruction(Op::GetField, destination, object, UNUSED) };
        self.emit_at(get, node, [of]);
        destination.into()
    }

    fn template(&mut self, parts: List, node: NodeId, destination: Register) -> Operand {
        let joined = self.scratch(destination);
        let mut batch = Operands::new();
        let mark = self.next_register();
        for &part in &self.tree[parts] {
            if batch.len() == BATCH {
                self.gather(Op::Template, &batch, node, joined);
                self.release(mark);
                batch = Operands::from_slice(&[joined.into()]);
            }
            let value = self.held(part, node);
            match (batch.last().and_then(|&last| self.fold(Op::Template, last, value)), batch.last_mut()) {
                (Some(folded), Some(last)) => *last = folded.into(),
                _ if fold::text(value).is_some_and(|text| self.symbols[text].is_empty()) => {}
                _ => batch.push(value),
            }
        }
        match batch[..] {
            [only] if fold::text(only).is_some() => only,
            _ => self.gather(Op::Template, &batch, node, destination),
        }
    }

    /// Writes an instruction that makes one value of a list.
    fn gather(&mut self, op: Op, members: &[Operand], node: NodeId, a: Register) -> Operand {
        let d = self.register_list(members);
        self.emit_at(Instruction { a, d, ..Instruction::new(op) }, node, []);
        a.into()
    }

    fn array(&mut self, elements: List, node: NodeId, destination: Register) -> Operand {
        let elements = &self.tree[elements];
        let (first, rest) = elements.split_at(elements.len().min(BATCH));
        let array = if rest.is_empty() { destination } else { self.scratch(destination) };
        let mark = self.next_register();
        let members = self.operands(first, node);
        self.gather(Op::NewArray, &members, node, array);
        for &element in rest {
            self.release(mark);
            let value = self.operand(element);
            let push = self.instruction(Op::Push, UNUSED, array, value);
            self.emit_at(push, element, []);
        }
        array.into()
    }

    /// A record literal or, with a parent, `meme` of one.
    pub(super) fn record(
        &mut self,
        fields: List,
        parent: Option<(Operand, NodeId)>,
        node: NodeId,
        destination: Register,
    ) -> Operand {
        let tree = self.tree;
        let parts = |&field: &NodeId| match tree[field].kind {
            Kind::Field { key, value } => (field, key, value),
            _ => (field, field, field),
        };
        let mut names = SmallVec::<[Symbol; 8]>::new();
        for (_, key, _) in tree[fields].iter().map(parts).take(MAX_FIELDS) {
            match tree[key].kind {
                Kind::Text(name) if !names.contains(&name) => names.push(name),
                _ => break,
            }
        }
        let (first, rest) = tree[fields].split_at(names.len());
        let record = if rest.is_empty() { destination } else { self.scratch(destination) };
        let mark = self.next_register();
        let mut members = SmallVec::<[(Symbol, Operand); 8]>::new();
        for (name, (_, _, source)) in names.into_iter().zip(first.iter().map(parts)) {
            let value = self.named_operand(source, Some(name));
            members.push((name, self.hold(value, source, node)));
        }
        let make = match parent {
            Some((parent, _)) => self.instruction(Op::NewChild, record, parent, UNUSED),
            None => Instruction { a: record, ..Instruction::new(Op::NewRecord) },
        };
        let make = Instruction { d: self.field_list(&members), ..make };
        match parent {
            Some((_, parent)) => self.emit_at(make, node, [parent]),
            None => self.emit_at(make, node, []),
        }
        for (field, key, source) in rest.iter().map(parts) {
            self.release(mark);
            let key_value = self.held(key, field);
            let value = self.named_operand(source, fold::text(key_value));
            self.set_field(record.into(), key_value, value, [field, field, key]);
        }
        record.into()
    }

    /// Like [`Self::operand`], but a function with no name takes this one, for call stacks.
    pub(super) fn named_operand(&mut self, node: NodeId, name: Option<Symbol>) -> Operand {
        let Kind::Function(function) = self.tree[node].kind else { return self.operand(node) };
        let temporary = self.allocate();
        self.function_value(function, name, Identity::Visible, temporary)
    }
}

fn known_builtin(builtin: Builtin) -> Operand {
    match builtin.declaration.form {
        Form::Constant(number) => Constant::Number(number).into(),
        _ => Operand::Known(Known::Builtin(builtin.id)),
    }
}

fn unary_opcode(op: UnaryOp) -> Op {
    match op {
        UnaryOp::Negate => Op::Negate,
        UnaryOp::Not => Op::Not,
        UnaryOp::BitNot => Op::BitNot,
    }
}

pub(super) fn binary_opcode(op: BinaryOp) -> Op {
    match op {
        BinaryOp::Add => Op::Add,
        BinaryOp::Subtract => Op::Subtract,
        BinaryOp::Multiply => Op::Multiply,
        BinaryOp::Divide => Op::Divide,
        BinaryOp::Remainder => Op::Remainder,
        BinaryOp::Power => Op::Power,
        BinaryOp::Equal => Op::Equal,
        BinaryOp::NotEqual => Op::NotEqual,
        BinaryOp::Less => Op::Less,
        BinaryOp::LessEqual => Op::LessEqual,
        BinaryOp::Greater => Op::Greater,
        BinaryOp::GreaterEqual => Op::GreaterEqual,
        BinaryOp::In => Op::Has,
        BinaryOp::BitAnd => Op::BitAnd,
        BinaryOp::BitOr => Op::BitOr,
        BinaryOp::BitXor => Op::BitXor,
        BinaryOp::ShiftLeft => Op::ShiftLeft,
        BinaryOp::ShiftRight => Op::ShiftRight,
        BinaryOp::ShiftRightUnsigned => Op::ShiftRightUnsigned,
    }
}
