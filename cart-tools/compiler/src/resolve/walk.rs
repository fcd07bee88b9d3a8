//! Walks the tree in the order in which it runs, opening scopes and noting how each name is used.

use super::scopes::{Context, OpenFunction, Resolver};
use super::{FieldSite, FunctionFacts, VariableId};
use sandpit_report::Diagnostic;
use sandpit_syntax::{FunctionId, Handler, Kind, List, LogicalOp, NodeId, Role, Span, UnaryOp};

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Value,
    Called,
    Tested,
    Dropped,
}

impl Resolver<'_, '_> {
    pub fn block(&mut self, statements: &[NodeId], span: Span) {
        self.open_scope(span);
        self.statements(statements);
        self.close_scope(statements.first().copied());
    }

    /// Declares what the statements declare, and then visits them.
    fn statements(&mut self, statements: &[NodeId]) {
        let tree = self.tree;
        for &statement in statements {
            match tree[statement].kind {
                Kind::Declare(declarators) => {
                    for &declarator in &tree[declarators] {
                        if let Kind::Declarator { target, value } = tree[declarator].kind {
                            self.declare_with_value(target, value, Some(statement));
                        }
                    }
                }
                Kind::DeclareFunction(function) => {
                    if let Some(name) = tree[function].name {
                        self.declare_with_value(name, statement, Some(statement));
                    }
                }
                _ => {}
            }
        }
        let scope = self.scopes.len() - 1;
        for &statement in statements {
            self.scopes[scope].statement = Some(statement);
            self.scopes[scope].dormant = self.dormant_function(statement);
            self.statement(statement);
        }
    }

    fn declare_with_value(&mut self, target: NodeId, value: NodeId, set_by: Option<NodeId>) {
        self.declare(target, set_by);
        if let Some(id) = self.resolution.variable_of(target) {
            self.variable(id).value = Some(self.tree.bare(value));
        }
    }

    /// A root `def` of a function counts too: it captures nothing, so only the time of its first call matters.
    fn dormant_function(&self, statement: NodeId) -> Option<VariableId> {
        let tree = self.tree;
        let name = match tree[statement].kind {
            Kind::DeclareFunction(function) => tree[function].name?,
            Kind::Declare(declarators) if self.scopes.len() == 1 => match tree[declarators] {
                [only] => match tree[only].kind {
                    Kind::Declarator { target, value } if matches!(tree[value].kind, Kind::Function(_)) => target,
                    _ => return None,
                },
                _ => return None,
            },
            _ => return None,
        };
        self.resolution.variable_of(name)
    }

    /// The body of an `if` or a loop is a scope, with or without braces.
    fn body(&mut self, body: NodeId) {
        match self.tree[body].kind {
            Kind::Declare(_) | Kind::DeclareFunction(_) => self.block(&[body], self.tree[body].span),
            _ => self.statement(body),
        }
    }

    fn within(&mut self, context: Context, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        visit(self);
        self.context = outer;
    }

    fn loop_body(&mut self, body: NodeId) {
        self.within(Context { in_loop: true, ..self.context }, |resolver| resolver.body(body));
    }

    fn statement(&mut self, node: NodeId) {
        let tree = self.tree;
        let span = tree[node].span;
        self.visited += 1;
        match tree[node].kind {
            Kind::Expression(expression) => self.expression(expression, Usage::Dropped),
            Kind::Sequence(expressions) => self.expressions(expressions, Usage::Dropped),
            Kind::Block(statements) => self.block(&tree[statements], span),
            Kind::Declare(declarators) => tree[declarators].iter().for_each(|&it| self.declarator(it)),
            Kind::DeclareFunction(function) => {
                let variable = tree[function].name.and_then(|name| self.resolution.variable_of(name));
                self.declared_function(function, variable);
            }
            Kind::If { test, then, otherwise } => {
                self.expression(test, Usage::Tested);
                self.body(then);
                otherwise.into_iter().for_each(|otherwise| self.body(otherwise));
            }
            Kind::Loop { test, body, .. } => {
                test.into_iter().for_each(|test| self.expression(test, Usage::Tested));
                self.loop_body(body);
            }
            Kind::DoWhile { body, test } => {
                self.loop_body(body);
                self.expression(test, Usage::Tested);
            }
            Kind::For { init, repeat } => self.for_loop(init, repeat, span),
            Kind::ForOf { each, body } => self.for_of(each, body, span),
            Kind::Break | Kind::Continue if !self.context.in_loop => {
                self.problems.add(span, Diagnostic::error(format!("`{}` is outside any loop", tree.source(span))));
            }
            Kind::Return(value) | Kind::Disrupt(value) => {
                if self.functions.is_empty() && matches!(tree[node].kind, Kind::Return(_)) {
                    self.sites.returns.push(node);
                }
                value.into_iter().for_each(|value| self.expression(value, Usage::Value));
            }
            Kind::Try { body, handler } => self.guarded(body, handler),
            _ => {}
        }
    }

    fn declarator(&mut self, node: NodeId) {
        let tree = self.tree;
        let Kind::Declarator { target, value } = tree[node].kind else { return };
        match (tree[target].kind, tree[value].kind) {
            (Kind::Binding { role: Role::Def, .. }, Kind::Function(function)) if tree[function].name.is_none() => {
                self.declared_function(function, self.resolution.variable_of(target));
            }
            _ => self.expression(value, Usage::Value),
        }
        if let Kind::Record(fields) = tree[target].kind {
            for &field in &tree[fields] {
                if let Kind::Field { key, .. } = tree[field].kind
                    && let Kind::Text(name) = tree[key].kind
                {
                    let span = tree[key].span;
                    let guarded = self.context.guarded;
                    self.sites.fields.push(FieldSite { object: value, name, span, called: false, guarded });
                }
            }
        }
        self.mark_set(target);
    }

    fn mark_set(&mut self, target: NodeId) {
        match self.resolution.variable_of(target) {
            Some(id) => self.progress[id.index()].is_set = true,
            None => self.tree.each_child(target, |part| self.mark_set(part)),
        }
    }

    fn for_loop(&mut self, init: NodeId, repeat: NodeId, span: Span) {
        let Kind::Loop { test, step, body } = self.tree[repeat].kind else { return };
        self.open_scope(span);
        self.statements(&[init]);
        test.into_iter().for_each(|test| self.expression(test, Usage::Tested));
        let stepping = Some(self.scopes.len() - 1);
        self.within(Context { stepping, ..self.context }, |resolver| {
            step.into_iter().for_each(|it| resolver.statement(it))
        });
        for id in self.scope_variables() {
            // A closure made in the header sees the step, as one made in the body does not.
            let variable = self.variable(id);
            variable.mutated |= variable.captured && variable.assigned;
        }
        self.loop_body(body);
        self.close_scope(Some(init));
    }

    fn for_of(&mut self, each: NodeId, body: NodeId, span: Span) {
        let Kind::Each { value, key, subject } = self.tree[each].kind else { return };
        self.expression(subject, Usage::Value);
        self.open_scope(span);
        [Some(value), key].into_iter().flatten().for_each(|target| self.declare(target, None));
        if let (Some(id), Some(_)) = (self.resolution.variable_of(value), key) {
            // There is no other way to ask for the key alone.
            self.variable(id).used = true;
        }
        self.loop_body(body);
        self.close_scope(None);
    }

    fn guarded(&mut self, body: NodeId, handler: Handler) {
        self.needs_frame();
        self.within(Context { guarded: true, ..self.context }, |resolver| resolver.statement(body));
        self.open_scope(self.tree[handler.body].span);
        handler.binding.into_iter().for_each(|binding| self.declare(binding, None));
        self.statement(handler.body);
        self.close_scope(None);
    }

    fn needs_frame(&mut self) {
        if let Some(function) = self.functions.last_mut() {
            function.facts.is_plain = false;
        }
    }

    /// The variable of a function that mods wrap holds a hook, through which even its own calls of itself must go.
    fn declared_function(&mut self, id: FunctionId, variable: Option<VariableId>) {
        self.function(id, variable.filter(|_| !self.resolution.hooks.contains_key(&id)));
    }

    /// `holder` is the variable that can hold nothing but this function.
    fn function(&mut self, id: FunctionId, holder: Option<VariableId>) {
        let tree = self.tree;
        let function = tree[id];
        self.needs_frame();
        self.visited += 1;
        let first_variable = self.progress.len();
        let itself = holder.filter(|&holder| !self.resolution[holder].is_root);
        let facts = FunctionFacts { itself, is_plain: true, ..FunctionFacts::default() };
        self.functions.push(OpenFunction { id, facts, opened_at: self.visited });
        self.open_scope(function.span);
        for &parameter in &tree[function.parameters] {
            match tree[parameter].kind {
                Kind::Declarator { target, value } => {
                    self.expression(value, Usage::Value);
                    self.declare(target, None);
                }
                _ => self.declare(parameter, None),
            }
        }
        let context = Context { guarded: self.context.guarded, ..Context::default() };
        self.within(context, |resolver| match (function.handler, tree[function.body].kind) {
            (Some(handler), _) => resolver.guarded(function.body, handler),
            (None, Kind::Block(_)) => resolver.statement(function.body),
            (None, _) => resolver.expression(function.body, Usage::Value),
        });
        self.close_scope(None);
        if let Some(OpenFunction { facts, opened_at, .. }) = self.functions.pop() {
            let size = self.visited - opened_at;
            let variables = first_variable..self.progress.len();
            self.resolution.functions[id.index()] = FunctionFacts { size, variables, ..facts };
        }
    }

    /// A function expression's name is seen only inside it.
    fn function_expression(&mut self, node: NodeId, id: FunctionId) {
        let Some(name) = self.tree[id].name else { return self.function(id, None) };
        self.open_scope(self.tree[node].span);
        self.declare_with_value(name, node, None);
        let holder = self.resolution.variable_of(name);
        holder.into_iter().for_each(|holder| self.variable(holder).used = true);
        self.function(id, holder);
        self.close_scope(None);
    }

    fn expressions(&mut self, list: List, usage: Usage) {
        let tree = self.tree;
        tree[list].iter().for_each(|&node| self.expression(node, usage));
    }

    fn expression(&mut self, node: NodeId, usage: Usage) {
        let tree = self.tree;
        self.visited += 1;
        match tree[node].kind {
            Kind::Number(_) | Kind::Text(_) => {}
            Kind::Name(name) => match self.mention(node, name) {
                Some(id) => {
                    let is_use = self.resolution[id].used || !self.is_recursion(id);
                    let variable = self.variable(id);
                    variable.used = is_use;
                    variable.escapes |= usage != Usage::Called;
                }
                None if &tree[name] == "use" => self.misused_use(node),
                None => {}
            },
            Kind::This => self.mention_this(node),
            Kind::Endowment(_) => self.sites.endowments.push((node, None)),
            Kind::Function(function) => self.function_expression(node, function),
            Kind::Parenthesized(inner) => self.expression(inner, usage),
            Kind::Member { object, name } => {
                self.head(object, node, Usage::Value);
                let called = usage == Usage::Called;
                let guarded = self.context.guarded || usage == Usage::Tested;
                self.sites.fields.push(FieldSite { object, name, span: tree.name_span(node), called, guarded });
            }
            Kind::Call { callee, arguments } => self.call(node, callee, arguments, usage),
            Kind::Unary { op: UnaryOp::Not, operand } => self.expression(operand, Usage::Tested),
            Kind::Binary { left, right, .. } | Kind::Index { object: left, key: right } => {
                self.expression(left, Usage::Value);
                self.expression(right, Usage::Value);
            }
            Kind::ShortCircuit { op, left, right } => {
                self.expression(left, if op == LogicalOp::Coalesce { Usage::Value } else { Usage::Tested });
                self.expression(right, if usage == Usage::Tested { usage } else { Usage::Value });
            }
            Kind::Conditional { test, then, otherwise } => {
                self.expression(test, Usage::Tested);
                self.expression(then, Usage::Value);
                self.expression(otherwise, Usage::Value);
            }
            Kind::Assign { target, value }
            | Kind::BinaryAssign { target, value, .. }
            | Kind::LogicalAssign { target, value, .. } => {
                self.target(target, node, usage);
                self.expression(value, Usage::Value);
            }
            Kind::Step { target, .. } | Kind::Delete(target) => self.target(target, node, usage),
            _ => tree.each_child(node, |child| self.expression(child, Usage::Value)),
        }
    }

    /// Visits the object of a member or the callee of a call.
    fn head(&mut self, head: NodeId, parent: NodeId, usage: Usage) {
        match self.tree[head].kind {
            Kind::Endowment(_) => self.sites.endowments.push((head, Some(parent))),
            _ => self.expression(head, usage),
        }
    }

    fn target(&mut self, target: NodeId, assignment: NodeId, usage: Usage) {
        self.visited += 1;
        let tree = self.tree;
        match tree[target].kind {
            Kind::Array(parts) | Kind::Record(parts) => {
                tree[parts].iter().for_each(|&part| self.target(part, assignment, usage));
            }
            Kind::Field { value: inner, .. } | Kind::Parenthesized(inner) => self.target(inner, assignment, usage),
            Kind::Name(name) => {
                let is_midway = usage != Usage::Dropped;
                self.assign(target, name, is_midway.then_some(self.tree[assignment].span.end));
                if let Some(id) = self.resolution.variable_of(target) {
                    self.variable(id).used |= is_midway;
                }
            }
            Kind::Member { object, name } => {
                self.head(object, target, Usage::Value);
                let span = tree.name_span(target);
                let guarded = self.context.guarded;
                self.sites.assigned_fields.push(FieldSite { object, name, span, called: false, guarded });
            }
            _ => self.expression(target, Usage::Value),
        }
    }

    fn call(&mut self, node: NodeId, callee: NodeId, arguments: List, usage: Usage) {
        let tree = self.tree;
        match (tree[callee].kind, &tree[arguments]) {
            (Kind::Name(name), &[only]) if &tree[name] == "use" && matches!(tree[only].kind, Kind::Text(_)) => {
                match self.mention(callee, name) {
                    Some(id) => self.variable(id).used = true,
                    None => self.sites.uses.push(only),
                }
            }
            _ => self.head(callee, node, Usage::Called),
        }
        if usage == Usage::Tested && self.resolution.variable_of(callee).is_none() {
            self.sites.tested_calls.push(node);
        }
        self.expressions(arguments, Usage::Value);
    }

    #[cold]
    fn misused_use(&mut self, node: NodeId) {
        let error = Diagnostic::error("`use` takes one text literal, and can only be called")
            .help("write `use(\"name\")`: what a program imports must be known before it runs");
        self.problems.add(self.tree[node].span, error);
    }
}
