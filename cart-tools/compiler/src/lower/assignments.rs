//! Lowers assignments, steps and deletions, and expressions whose value is not wanted.

use super::emit::UNUSED;
use super::expressions::binary_opcode;
use super::functions::Identity;
use super::{Home, Known, Lowering, NULL, Operand, fold};
use crate::mcode::{Constant, Register};
use crate::resolve::VariableId;
use sandpit_format::declarations::BuiltinId;
use sandpit_format::opcode::{Instruction, Op};
use sandpit_syntax::{Kind, LogicalOp, NodeId};

const ASSIGNED: BuiltinId = BuiltinId::named("engine.assigned").expect("it is declared");

/// How many values are swapped in registers. More go through an array.
const MOST_SWAPPED: usize = 16;

/// The left side of an assignment, with its parts evaluated.
#[derive(Clone, Copy)]
enum Target {
    Variable(VariableId),
    /// A field or an element, and the nodes of its object and key.
    Part {
        object: Operand,
        key: Operand,
        nodes: [NodeId; 2],
    },
    End {
        array: Operand,
        node: NodeId,
    },
}

impl Lowering<'_, '_> {
    pub(super) fn effect(&mut self, node: NodeId) {
        let mark = self.next_register();
        match self.tree[node].kind {
            Kind::Assign { .. } | Kind::BinaryAssign { .. } | Kind::LogicalAssign { .. } | Kind::Step { .. } => {
                self.assignment(node, false);
            }
            Kind::Parenthesized(inner) => self.effect(inner),
            Kind::Conditional { test, then, otherwise } => self.choose(test, then, Some(otherwise), Self::effect),
            Kind::ShortCircuit { op: op @ (LogicalOp::And | LogicalOp::Or), left, right } => {
                let done = self.label();
                self.jump_if(left, op == LogicalOp::Or, done);
                self.effect(right);
                self.place(done);
            }
            _ => drop(self.operand(node)),
        }
        self.release(mark);
    }

    fn target(&mut self, node: NodeId, assignment: NodeId) -> Option<Target> {
        Some(match self.tree[node].kind {
            Kind::Member { object, name } => Target::Part {
                object: self.held(object, assignment),
                key: Constant::Text(name).into(),
                nodes: [object, node],
            },
            Kind::Index { object, key } => Target::Part {
                object: self.held(object, assignment),
                key: self.held(key, assignment),
                nodes: [object, key],
            },
            Kind::End { array } => Target::End { array: self.held(array, assignment), node: array },
            _ => Target::Variable(self.resolution.variable_of(node)?),
        })
    }

    /// The register in which to compute the target's next value: its own, if it has one.
    fn register_for(&mut self, target: Target) -> Register {
        match target {
            Target::Variable(id) if let Home::Value(Operand::Register(register)) = self.homes[id.index()] => register,
            _ => self.allocate(),
        }
    }

    fn get(&mut self, target: Target, destination: Register, node: NodeId) -> Operand {
        match (target, self.tree[node].kind) {
            (Target::Variable(id), _) => self.read(id, destination, node),
            (Target::Part { object, nodes, .. }, Kind::Member { name, .. }) => {
                self.member(object, name, destination, [node, nodes[0]])
            }
            (Target::Part { object, key, nodes }, _) => {
                self.operate(Op::GetIndex, [object, key], destination, node, nodes)
            }
            (Target::End { .. }, _) => NULL,
        }
    }

    fn set(&mut self, target: Target, value: Operand, node: NodeId) {
        match target {
            Target::Variable(id) => self.write(id, value),
            Target::Part { object, key, nodes: [of, by] } => self.set_field(object, key, value, [node, of, by]),
            Target::End { array, node: of } => {
                let push = self.instruction(Op::Push, UNUSED, array, value);
                self.emit_at(push, node, [of]);
            }
        }
    }

    /// Writes a field or an element. The nodes are those of the whole write, the object and the key.
    pub(super) fn set_field(&mut self, object: Operand, key: Operand, value: Operand, [node, of, by]: [NodeId; 3]) {
        match (fold::text(key), self.tree[node].kind) {
            (Some(name), Kind::Member { .. } | Kind::Field { .. }) => {
                let set = Instruction { d: self.name(name), ..self.instruction(Op::SetField, UNUSED, object, value) };
                self.emit_at(set, node, [of]);
            }
            _ => {
                let value = self.in_register(value);
                let set = self.instruction(Op::SetIndex, value, object, key);
                self.emit_at(set, node, [of, by]);
            }
        }
    }

    /// The result may lie in a register that the caller has yet to give back.
    pub(super) fn assignment(&mut self, node: NodeId, is_wanted: bool) -> Operand {
        let kind = self.tree[node].kind;
        let (Kind::Assign { target: place, .. }
        | Kind::BinaryAssign { target: place, .. }
        | Kind::LogicalAssign { target: place, .. }
        | Kind::Step { target: place, .. }) = kind
        else {
            return NULL;
        };
        if let (Kind::Assign { value, .. }, Kind::Array(_) | Kind::Record(_)) = (kind, self.tree[place].kind) {
            return self.unpacking_assignment(place, value, is_wanted);
        }
        let Some(target) = self.target(place, node) else { return NULL };
        let register = self.register_for(target);
        let (value, result) = match kind {
            Kind::Assign { value, .. } => (self.assigned_value(target, value, register), None),
            Kind::BinaryAssign { op, value, .. } => {
                let old = self.get(target, register, place);
                let operands = [self.hold(old, place, value), self.operand(value)];
                (self.operate(binary_opcode(op), operands, register, node, [place, value]), None)
            }
            Kind::Step { op, prefix, .. } => {
                let before = (is_wanted && !prefix).then(|| self.allocate());
                let old = self.get(target, before.unwrap_or(register), place);
                before.into_iter().for_each(|before| self.put(before, old));
                (self.operate(binary_opcode(op), [old, Constant::Number(1.0).into()], register, node, [place]), before)
            }
            Kind::LogicalAssign { op, value, .. } => {
                let done = self.label();
                let old = self.get(target, register, place);
                self.put(register, old);
                self.jump_if_settled(op, register, true, done);
                self.value_into(value, register);
                self.set(target, register.into(), place);
                if is_wanted {
                    self.stored(target, register.into(), register, node);
                }
                self.place(done);
                return register.into();
            }
            _ => return NULL,
        };
        self.set(target, value, place);
        match kind {
            Kind::Assign { .. } if is_wanted => self.stored(target, value, register, node),
            _ => result.map_or(value, Operand::Register),
        }
    }

    /// The whole right side is evaluated first, and then the targets are set from left to right.
    fn unpacking_assignment(&mut self, pattern: NodeId, source: NodeId, is_wanted: bool) -> Operand {
        let tree = self.tree;
        let mut evaluate = |node| {
            let register = self.allocate();
            self.value_into(node, register);
            self.release(register + 1);
            Operand::Register(register)
        };
        match (tree[pattern].kind, tree[source].kind) {
            // A swap needs no array.
            (Kind::Array(targets), Kind::Array(sources))
                if !is_wanted && tree[targets].len() == tree[sources].len() && tree[sources].len() <= MOST_SWAPPED =>
            {
                let values: Vec<Operand> = tree[sources].iter().map(|&source| evaluate(source)).collect();
                for ((&target, &source), value) in tree[targets].iter().zip(&tree[sources]).zip(values) {
                    self.unpack_into(target, value, source);
                }
                NULL
            }
            _ => {
                let value = evaluate(source);
                self.unpack_into(pattern, value, source);
                value
            }
        }
    }

    /// `source` is the node that errors name.
    fn unpack_into(&mut self, place: NodeId, value: Operand, source: NodeId) {
        let tree = self.tree;
        let mark = self.next_register();
        let place = tree.bare(place);
        if let Kind::Array(parts) | Kind::Record(parts) = tree[place].kind {
            for (index, &part) in tree[parts].iter().enumerate() {
                let slot = self.allocate();
                if let Some((inner, value)) = self.part_of(value, (part, index), slot, source) {
                    self.unpack_into(inner, value, inner);
                }
                self.release(mark);
            }
        } else if let Some(target) = self.target(place, place) {
            self.set(target, value, place);
        }
        self.release(mark);
    }

    /// The value of an assignment that has been made. Through a view, a record is copied, and the value is then a view
    /// of the copy.
    fn stored(&mut self, target: Target, value: Operand, destination: Register, node: NodeId) -> Operand {
        let (object, key) = match (target, value) {
            (Target::Variable(_), _) | (_, Operand::Known(Known::Constant(_))) => return value,
            (Target::Part { object, key, .. }, _) => (object, key),
            (Target::End { array, .. }, _) => (array, NULL),
        };
        self.call_builtin(ASSIGNED, &[object, key, value], node, destination)
    }

    fn assigned_value(&mut self, target: Target, source: NodeId, register: Register) -> Operand {
        let Kind::Function(function) = self.tree[source].kind else { return self.value(source, register) };
        let name = match target {
            Target::Variable(id) => Some(self.resolution[id].name),
            Target::Part { key, .. } => fold::text(key),
            Target::End { .. } => None,
        };
        self.function_value(function, name, Identity::Visible, register)
    }

    pub(super) fn delete(&mut self, field: NodeId) -> Operand {
        if let Some(Target::Part { object, key, nodes }) = self.target(field, field) {
            let delete = self.instruction(Op::Delete, UNUSED, object, key);
            self.emit_at(delete, field, nodes);
        }
        Constant::Logical(true).into()
    }
}
