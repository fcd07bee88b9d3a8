//! Walks the statements and expressions of one body.

use super::{Body, BodyId, Exposure, Flow, Object, Origin, Site, Unit};
use crate::types::{Kinds, Type};
use sandpit_syntax::{BinaryOp, Function, FunctionForm, FunctionId, Handler, Kind, List, LogicalOp, NodeId, UnaryOp};
use smallvec::SmallVec;

impl<'a> Flow<'a> {
    #[inline]
    pub(super) fn unit(&self) -> &'a Unit<'a> {
        &self.units[self.file as usize]
    }

    #[inline]
    pub(super) fn site(&self, node: NodeId) -> Site {
        Site { file: self.file, node }
    }

    pub(super) fn walk(&mut self, id: BodyId) {
        let Body { file, function, result, .. } = self.body_of(id);
        let outer_body = std::mem::replace(&mut self.body, id);
        let outer_file = std::mem::replace(&mut self.file, file);
        self.bodies[id.0 as usize].walks += 1;
        self.depth += 1;
        let tree = &self.unit().tree;
        match function.map(|function| tree[function]) {
            None => drop(self.block(tree.root)),
            Some(Function { parameters, body, handler, .. }) => {
                for &parameter in &tree[parameters] {
                    self.declarator(parameter);
                }
                if !matches!(tree[body].kind, Kind::Block(_)) {
                    let value = self.expression(body);
                    self.write(result, value);
                } else if self.guarded(body, handler) {
                    self.write(result, Type::NULL);
                }
            }
        }
        self.depth -= 1;
        self.body = outer_body;
        self.file = outer_file;
    }

    fn declarator(&mut self, declarator: NodeId) {
        if let Kind::Declarator { target, value } = self.unit().tree[declarator].kind {
            let value = self.expression(value);
            self.assign(target, value);
        }
    }

    /// A function as a value.
    fn function(&mut self, function: FunctionId) -> Type {
        if let Some(body) = self.files[self.file as usize].bodies[function.index()] {
            return self.body_of(body).itself;
        }
        let Function { form, name, .. } = self.unit().tree[function];
        let this = if form == FunctionForm::Arrow { self.body_of(self.body).this } else { self.new_cell() };
        let body = self.new_body(self.file, Some(function), this);
        let itself = self.new_object(Object::Function(body));
        self.bodies[body.0 as usize].itself = itself;
        self.files[self.file as usize].bodies[function.index()] = Some(body);
        name.into_iter().for_each(|name| self.assign(name, itself));
        itself
    }

    /// Like the next two, this says whether the code after it can be reached.
    fn block(&mut self, statements: List) -> bool {
        let tree = &self.unit().tree;
        for &statement in &tree[statements] {
            if let Kind::DeclareFunction(function) = tree[statement].kind {
                self.function(function);
            }
        }
        let mut goes_on = true;
        for &statement in &tree[statements] {
            goes_on &= self.statement(statement);
        }
        goes_on
    }

    fn guarded(&mut self, body: NodeId, handler: Option<Handler>) -> bool {
        let goes_on = self.statement(body);
        let Some(Handler { binding, body }) = handler else { return goes_on };
        binding.into_iter().for_each(|binding| self.assign(binding, Type::UNKNOWN));
        self.statement(body) || goes_on
    }

    fn statement(&mut self, node: NodeId) -> bool {
        let tree = &self.unit().tree;
        self.depth += 1;
        let mut goes_on = true;
        match tree[node].kind {
            Kind::Expression(expression) => drop(self.expression(expression)),
            Kind::Declare(declarators) => tree[declarators].iter().for_each(|&it| self.declarator(it)),
            Kind::DeclareFunction(function) => drop(self.function(function)),
            Kind::Block(statements) => goes_on = self.block(statements),
            Kind::Sequence(expressions) => drop(self.expressions(expressions)),
            Kind::If { test, then, otherwise } => {
                self.expression(test);
                goes_on = self.statement(then) | otherwise.is_none_or(|otherwise| self.statement(otherwise));
            }
            Kind::Loop { test, step, body } => {
                test.map(|test| self.expression(test));
                self.statement(body);
                step.map(|step| self.statement(step));
            }
            Kind::DoWhile { body, test } => {
                self.statement(body);
                self.expression(test);
            }
            Kind::For { init, repeat } => {
                self.statement(init);
                self.statement(repeat);
            }
            Kind::ForOf { each, body } => {
                self.each(each);
                self.statement(body);
            }
            Kind::Return(value) => {
                let value = value.map_or(Type::NULL, |value| self.expression(value));
                self.write(self.body_of(self.body).result, value);
                goes_on = false;
            }
            Kind::Disrupt(value) => {
                let value = value.map_or(Type::NULL, |value| self.expression(value));
                self.expose(value, Exposure::Lost);
                goes_on = false;
            }
            Kind::Try { body, handler } => goes_on = self.guarded(body, Some(handler)),
            _ => {}
        }
        self.depth -= 1;
        goes_on
    }

    fn each(&mut self, each: NodeId) {
        let Kind::Each { value, key, subject } = self.unit().tree[each].kind else { return };
        let subject = self.expression(subject);
        let values = self.each_value(subject);
        self.assign(value, values);
        if let Some(key) = key {
            let keys = self.keys(subject);
            self.assign(key, keys);
        }
    }

    fn expressions(&mut self, list: List) -> SmallVec<[Type; 6]> {
        self.unit().tree[list].iter().map(|&node| self.expression(node)).collect()
    }

    #[inline]
    fn expression(&mut self, node: NodeId) -> Type {
        self.steps += 1;
        let unit = self.unit();
        let found = match unit.tree[node].kind {
            Kind::Number(_) => Type::NUMBER,
            Kind::Name(symbol) => match unit.resolution.variable_of(node) {
                Some(variable) => self.read(self.variable(self.file, variable)),
                None => self.global(symbol, node),
            },
            _ if self.has_given_up() => Type::UNKNOWN,
            kind => {
                self.depth += 1;
                let found = self.compound(node, kind);
                self.depth -= 1;
                found
            }
        };
        self.note(node, found)
    }

    #[inline]
    fn note(&mut self, node: NodeId, found: Type) -> Type {
        self.files[self.file as usize].types[node.index()] = found;
        found
    }

    fn compound(&mut self, node: NodeId, kind: Kind) -> Type {
        match kind {
            Kind::Null => Type::NULL,
            Kind::Logical(_) => Type::LOGICAL,
            Kind::Text(_) => Type::SPELT_TEXT,
            Kind::Template(parts) => {
                self.expressions(parts).into_iter().for_each(|part| self.expose(part, Exposure::Seen));
                Type::MADE_TEXT
            }
            Kind::Array(elements) => self.array(node, elements),
            Kind::Record(fields) => self.record_literal(node, fields),
            Kind::Function(function) => self.function(function),
            Kind::Endowment(symbol) => self.global(symbol, node),
            Kind::This => self.read(self.body_of(self.body).this),
            Kind::Parenthesized(inner) => self.expression(inner),
            Kind::Member { object, name } => {
                let object = self.expression(object);
                let name = self.name(self.file, name);
                self.field(object, name, self.site(node))
            }
            Kind::Index { object, key } => {
                let object = self.expression(object);
                match self.unit().tree[key].kind {
                    Kind::Text(name) => {
                        let name = self.name(self.file, name);
                        self.field(object, name, self.site(node))
                    }
                    _ => {
                        let key = self.expression(key);
                        self.index(object, key)
                    }
                }
            }
            Kind::End { array } => {
                let array = self.expression(array);
                self.elements(array)
            }
            Kind::Call { callee, arguments } => self.call_expression(node, callee, arguments),
            Kind::Unary { op, operand } => {
                self.expression(operand);
                if op == UnaryOp::Not { Type::LOGICAL } else { Type::NUMBER }
            }
            Kind::Delete(field) => {
                self.expression(field);
                Type::UNKNOWN
            }
            Kind::Binary { op, left, right } => operate(op, self.expression(left), self.expression(right)),
            Kind::ShortCircuit { op, left, right } => self.short_circuit(op, left, right),
            Kind::Conditional { test, then, otherwise } => {
                self.expression(test);
                let then = self.expression(then);
                let otherwise = self.expression(otherwise);
                self.sets.union(then, otherwise)
            }
            Kind::Assign { target, value } => {
                let value = self.expression(value);
                self.assign(target, value);
                value
            }
            Kind::LogicalAssign { op, target, value } => {
                let value = self.short_circuit(op, target, value);
                self.store(target, value, true);
                value
            }
            Kind::BinaryAssign { op, target, value } => {
                let value = operate(op, self.expression(target), self.expression(value));
                self.store(target, value, false);
                value
            }
            Kind::Step { target, .. } => {
                self.expression(target);
                Type::NUMBER
            }
            _ => Type::UNKNOWN,
        }
    }

    fn short_circuit(&mut self, op: LogicalOp, left: NodeId, right: NodeId) -> Type {
        let (left, right) = (self.expression(left), self.expression(right));
        let kept = match op {
            // Only a plain value can be false.
            LogicalOp::And => {
                Type::of(left.kinds.without(Kinds::RECORD | Kinds::ARRAY | Kinds::FUNCTION | Kinds::OPAQUE))
            }
            LogicalOp::Or | LogicalOp::Coalesce => left.not_null(),
        };
        self.sets.union(kept, right)
    }

    fn array(&mut self, node: NodeId, elements: List) -> Type {
        let earlier = self.type_at(self.site(node));
        let array = if earlier.has_objects() { earlier } else { self.new_array() };
        self.note(node, array);
        for &element in &self.unit().tree[elements] {
            let element = self.expression(element);
            self.push(array, element);
        }
        array
    }

    fn record_literal(&mut self, node: NodeId, fields: List) -> Type {
        let tree = &self.unit().tree;
        let earlier = self.type_at(self.site(node));
        let record = if earlier.has_objects() { earlier } else { self.new_record(Origin::Code(self.site(node))) };
        self.note(node, record);
        for &field in &tree[fields] {
            let Kind::Field { key, value } = tree[field].kind else { continue };
            let value = self.expression(value);
            self.store_at(record, key, value, Some(Origin::Code(self.site(field))));
        }
        record
    }

    fn store_at(&mut self, object: Type, key: NodeId, value: Type, origin: Option<Origin>) {
        if let Kind::Text(name) = self.unit().tree[key].kind {
            let name = self.name(self.file, name);
            return self.set_field(object, name, value, origin);
        }
        let key = self.expression(key);
        self.set_index(object, key, value);
    }

    /// Gives a value to a name, a field or a pattern of them.
    pub(super) fn assign(&mut self, target: NodeId, value: Type) {
        let tree = &self.unit().tree;
        let target = tree.bare(target);
        self.depth += 1;
        match tree[target].kind {
            Kind::Array(parts) => {
                let element = self.elements(value);
                tree[parts].iter().for_each(|&part| self.assign(part, element));
            }
            Kind::Record(fields) => {
                // A parameter's pattern is given each caller's argument in turn.
                let all = self.sets.union(self.type_at(self.site(target)), value);
                self.note(target, all);
                for &field in &tree[fields] {
                    if let Kind::Field { key, value: part } = tree[field].kind
                        && let Kind::Text(name) = tree[key].kind
                    {
                        let name = self.name(self.file, name);
                        let found = self.field(value, name, self.site(field));
                        self.assign(part, found);
                    }
                }
            }
            Kind::Member { object, .. } | Kind::Index { object, .. } | Kind::End { array: object } => {
                self.expression(object);
                self.store(target, value, true);
            }
            _ => self.store(target, value, true),
        }
        self.depth -= 1;
    }

    /// The target's object has been walked already.
    fn store(&mut self, target: NodeId, value: Type, creates: bool) {
        let unit = self.unit();
        let origin = creates.then_some(Origin::Code(self.site(target)));
        match unit.tree[target].kind {
            Kind::Member { object, name } => {
                let name = self.name(self.file, name);
                self.set_field(self.type_at(self.site(object)), name, value, origin);
            }
            // After `+=`, the key has been walked too, and walking it again would double the work at each level.
            Kind::Index { object, key } if !creates && !matches!(unit.tree[key].kind, Kind::Text(_)) => {
                self.set_index(self.type_at(self.site(object)), self.type_at(self.site(key)), value);
            }
            Kind::Index { object, key } => self.store_at(self.type_at(self.site(object)), key, value, origin),
            Kind::End { array } => self.push(self.type_at(self.site(array)), value),
            _ => {
                if let Some(variable) = unit.resolution.variable_of(target) {
                    self.write(self.variable(self.file, variable), value);
                }
            }
        }
    }

    fn call_expression(&mut self, node: NodeId, callee: NodeId, arguments: List) -> Type {
        let unit = self.unit();
        if let Some(module) = sandpit_compiler::imported_name(&unit.tree, &unit.resolution, node) {
            return self.import(&unit.tree[module]);
        }
        let function = self.expression(callee);
        let this = match unit.tree[unit.tree.bare(callee)].kind {
            Kind::Member { object, .. } | Kind::Index { object, .. } => self.type_at(self.site(object)),
            _ => Type::NOTHING,
        };
        let arguments = self.expressions(arguments);
        self.call(function, this, &arguments, self.site(node))
    }
}

fn operate(op: BinaryOp, left: Type, right: Type) -> Type {
    use BinaryOp::{Add, Equal, Greater, GreaterEqual, In, Less, LessEqual, NotEqual};
    let both = |kinds: Kinds| left.may_be(kinds | Kinds::UNKNOWN) && right.may_be(kinds | Kinds::UNKNOWN);
    match op {
        Add if left.is_unknown() && right.is_unknown() => Type::UNKNOWN,
        Add => {
            let number = if both(Kinds::NUMBER) { Kinds::NUMBER } else { Kinds::NONE };
            Type::of(number | if both(Kinds::TEXT) { Kinds::MADE_TEXT } else { Kinds::NONE })
        }
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | In => Type::LOGICAL,
        _ => Type::NUMBER,
    }
}
