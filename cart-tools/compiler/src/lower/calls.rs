//! Lowers calls, binding each to its function or built-in where that is known.

use super::emit::UNUSED;
use super::expressions::Operands;
use super::functions::Identity;
use super::{Known, Lowering, NULL, Operand, fold};
use crate::builtins::Owner;
use crate::check::literal_start;
use crate::mcode::{Constant, Register};
use sandpit_format::declarations::{BuiltinId, Form};
use sandpit_format::opcode::{Instruction, Op};
use sandpit_format::pool::MAX_FIELDS;
use sandpit_syntax::{Kind, List, NodeId, Symbol};

const LITERAL_START: BuiltinId = BuiltinId::named("engine.start").expect("it is declared");
const PATTERN: BuiltinId = BuiltinId::named("engine.pattern").expect("it is declared");

/// Built-ins that only call a function given as their second argument, and never keep or compare it.
const CALL_BACK: &[&str] = &["array", "object", "filter", "find", "reduce", "arrfor", "every", "some", "sort"];

impl Lowering<'_, '_> {
    pub(super) fn call(&mut self, node: NodeId, callee: NodeId, arguments: List, destination: Register) -> Operand {
        let tree = self.tree;
        let callee = tree.bare(callee);
        let arguments = &tree[arguments];
        let function = match tree[callee].kind {
            Kind::Member { object, name } => return self.call_method(node, object, name, arguments, destination),
            Kind::Index { object, key } => {
                return self.call_element(node, callee, [object, key], arguments, destination);
            }
            Kind::Name(name) if self.resolution.variable_of(callee).is_none() && &self.symbols[name] == "use" => {
                return self.import(node, arguments, destination);
            }
            _ => self.held(callee, node),
        };
        if let Operand::Known(Known::Builtin(id)) = function {
            return self.call_declared(id, node, arguments, destination);
        }
        let mut values = self.operands(arguments, node);
        match function {
            Operand::Known(Known::Function(index)) => self.call_function(index, &values, node, destination),
            _ if literal_start(tree, node).is_some() => {
                values.insert(0, function);
                self.call_builtin(LITERAL_START, &values, node, destination)
            }
            Operand::Known(Known::Owner(owner)) if let Some(itself) = owner.itself() => {
                self.call_builtin(itself.id, &values, node, destination)
            }
            _ => {
                let call = self.instruction(Op::Call, destination, function, UNUSED);
                self.emit_call(call, &values, node, callee)
            }
        }
    }

    /// `subject` is the node of operand `b`.
    fn emit_call(&mut self, call: Instruction, arguments: &[Operand], node: NodeId, subject: NodeId) -> Operand {
        let d = self.register_list(arguments);
        self.emit_at(Instruction { d, ..call }, node, [subject]);
        call.a.into()
    }

    pub(super) fn call_builtin(&mut self, id: BuiltinId, arguments: &[Operand], node: NodeId, a: Register) -> Operand {
        let d = self.register_list(arguments);
        self.emit_at(Instruction { a, k: id.0, d, ..Instruction::new(Op::CallBuiltin) }, node, []);
        a.into()
    }

    fn call_method(
        &mut self,
        node: NodeId,
        object: NodeId,
        name: Symbol,
        arguments: &[NodeId],
        destination: Register,
    ) -> Operand {
        let receiver = self.held_in(object, node, destination);
        let mut values = self.operands(arguments, node);
        if let Operand::Known(Known::Owner(owner)) = receiver
            && let Some(member) = owner.member(&self.symbols[name])
            && matches!(member.declaration.form, Form::Function | Form::Method)
        {
            if member.declaration.member() == "*" {
                values.insert(0, Constant::Text(name).into());
            }
            return self.call_builtin(member.id, &values, node, destination);
        }
        let call =
            Instruction { k: self.name(name), ..self.instruction(Op::CallMethod, destination, receiver, UNUSED) };
        self.emit_call(call, &values, node, object)
    }

    fn call_element(
        &mut self,
        node: NodeId,
        callee: NodeId,
        parts: [NodeId; 2],
        arguments: &[NodeId],
        destination: Register,
    ) -> Operand {
        let receiver = self.held_in(parts[0], node, destination);
        let function = self.allocate();
        let key = self.value(parts[1], function);
        self.operate(Op::GetIndex, [receiver, key], function, callee, parts);
        let values = self.operands(arguments, node);
        let call = self.instruction(Op::CallWith, destination, function, receiver);
        self.emit_call(call, &values, node, callee)
    }

    /// Calls a built-in function, unless there is a cheaper way to the same result.
    fn call_declared(&mut self, id: BuiltinId, node: NodeId, arguments: &[NodeId], destination: Register) -> Operand {
        let tree = self.tree;
        let name = id.declaration().filter(|_| self.optimize).map_or("", |declaration| declaration.name);
        if name == "meme"
            && let Some(fields) = self.child_fields(arguments)
        {
            let parent = self.held(arguments[0], node);
            return self.record(fields, Some((parent, arguments[0])), node, destination);
        }
        let mut values = Operands::new();
        for (index, &argument) in arguments.iter().enumerate() {
            values.push(match tree[argument].kind {
                Kind::Function(function) if index == 1 && CALL_BACK.contains(&name) => {
                    let temporary = self.allocate();
                    self.function_value(function, None, Identity::Hidden, temporary)
                }
                _ => self.held(argument, node),
            });
        }
        fold::builtin(name, &values).map_or_else(|| self.call_builtin(id, &values, node, destination), Operand::from)
    }

    /// The fields in `meme(parent, {…})`, if one instruction can make the child with all of them.
    fn child_fields(&self, arguments: &[NodeId]) -> Option<List> {
        let tree = self.tree;
        let fields = match arguments {
            [_] => return Some(List::default()),
            &[_, literal] if let Kind::Record(fields) = tree[literal].kind => fields,
            _ => return None,
        };
        let key = |field: NodeId| match tree[field].kind {
            Kind::Field { key, .. } if let Kind::Text(name) = tree[key].kind => Some(name),
            _ => None,
        };
        let is_new = |(index, &field): (usize, &NodeId)| {
            key(field).is_some() && tree[fields][..index].iter().all(|&earlier| key(earlier) != key(field))
        };
        (tree[fields].len() <= MAX_FIELDS && tree[fields].iter().enumerate().all(is_new)).then_some(fields)
    }

    fn import(&mut self, node: NodeId, arguments: &[NodeId], a: Register) -> Operand {
        let Some(Kind::Text(name)) = arguments.first().map(|&literal| self.tree[literal].kind) else { return NULL };
        let name = &self.symbols[name];
        if let Some(module) = Owner::module(name, self.options) {
            return Operand::Known(Known::Owner(module));
        }
        self.emit_at(Instruction { a, k: self.imports[name], ..Instruction::new(Op::Import) }, node, []);
        a.into()
    }

    pub(super) fn pattern(&mut self, source: Symbol, flags: Symbol, node: NodeId, destination: Register) -> Operand {
        let mut flags: Vec<char> = self.symbols[flags].chars().collect();
        flags.sort_unstable();
        flags.dedup();
        let with_flags = || format!("(?{}){}", String::from_iter(&flags), &self.symbols[source]);
        let source = if flags.is_empty() { source } else { self.symbols.intern(with_flags()) };
        self.call_builtin(PATTERN, &[Constant::Text(source).into()], node, destination)
    }
}
