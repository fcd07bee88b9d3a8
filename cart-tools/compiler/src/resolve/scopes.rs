//! Scopes, captures, and the question of whether a variable can be reached before it is set.
//!
//! A hoisted function is not made until the first statement of its block that needs it, directly or through other
//! hoisted functions. A variable is *early* if a function that mentions it is needed no later than its declaration.
//! Only early variables are checked when read; the rest can be copied, folded and kept in registers.

use super::{FunctionFacts, Preparation, Resolution, Sites, Variable, VariableId};
use crate::builtins::{self, Owner};
use crate::problems::Problems;
use sandpit_report::{Diagnostic, Severity, did_you_mean, habit_of_name};
use sandpit_syntax::{FunctionId, KEYWORDS, Kind, NodeId, Role, Span, Symbol, Tree};

/// The most captures in a file. One mention can add one to every function around it, so they could outgrow the source.
const MAX_CAPTURES: usize = 1_000_000;

pub struct Resolver<'a, 'p> {
    pub tree: &'a Tree<'a>,
    pub problems: &'a mut Problems<'p>,
    pub resolution: Resolution,
    pub sites: Sites,
    /// Runs in step with the variables.
    pub progress: Vec<Progress>,
    /// By symbol, the innermost variable of that name.
    visible: Vec<Option<VariableId>>,
    /// The variables of the open scopes.
    declared: Vec<VariableId>,
    pub scopes: Vec<Scope>,
    pub functions: Vec<OpenFunction>,
    /// Counts the nodes that have been visited, which makes it a clock.
    pub visited: u32,
    captures: usize,
    pub context: Context,
}

/// What surrounds the node being visited, within its function.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub in_loop: bool,
    pub guarded: bool,
    /// The scope of the `for` whose step this is.
    pub stepping: Option<usize>,
}

pub struct OpenFunction {
    pub id: FunctionId,
    pub facts: FunctionFacts,
    pub opened_at: u32,
}

pub struct Scope {
    span: Span,
    first_declared: usize,
    pub statement: Option<NodeId>,
    /// The function that this statement declares, if nothing in it can run until its name is mentioned.
    pub dormant: Option<VariableId>,
    /// Pairs of a dormant function and a variable of this scope that it mentions.
    needs: Vec<(VariableId, VariableId)>,
}

#[derive(Default)]
pub struct Progress {
    hidden: Option<VariableId>,
    scope: usize,
    /// How many functions lie around it.
    depth: usize,
    pub is_set: bool,
    /// The statement that declares it.
    pub set_by: Option<NodeId>,
    /// The first statement of its block that mentions it.
    needed_by: Option<NodeId>,
    last_captured_at: u32,
    visit: Visit,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Begun,
    Done,
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub fn new(tree: &'a Tree<'a>, problems: &'a mut Problems<'p>) -> Self {
        let resolution = Resolution {
            meanings: vec![None; tree.nodes().len()],
            functions: vec![FunctionFacts::default(); tree.function_count()],
            ..Resolution::default()
        };
        Self {
            tree,
            problems,
            resolution,
            sites: Sites::default(),
            progress: Vec::new(),
            visible: vec![None; tree.symbols.count()],
            declared: Vec::new(),
            scopes: Vec::new(),
            functions: Vec::new(),
            visited: 0,
            captures: 0,
            context: Context::default(),
        }
    }

    pub fn variable(&mut self, id: VariableId) -> &mut Variable {
        &mut self.resolution.variables[id.index()]
    }

    pub fn open_scope(&mut self, span: Span) {
        let first_declared = self.declared.len();
        self.scopes.push(Scope { span, first_declared, statement: None, dormant: None, needs: Vec::new() });
    }

    /// The variables of the innermost scope.
    pub fn scope_variables(&self) -> Vec<VariableId> {
        self.declared[self.scopes.last().map_or(0, |scope| scope.first_declared)..].to_vec()
    }

    /// `first` is the scope's first statement, if it has statements.
    pub fn close_scope(&mut self, first: Option<NodeId>) {
        let Some(scope) = self.scopes.pop() else { return };
        let hoists = self.schedule(scope.first_declared, scope.needs);
        let is_root = self.scopes.is_empty();
        let Resolution { variables, preparations, .. } = &mut self.resolution;
        for &id in self.declared[scope.first_declared..].iter().rev() {
            self.visible[variables[id.index()].name.index()] = self.progress[id.index()].hidden;
        }
        for id in self.declared.drain(scope.first_declared..) {
            let preparation = match &variables[id.index()] {
                Variable { role: Role::Function, .. } if is_root => Preparation::Hoist(id),
                Variable { early: true, .. } => Preparation::Reserve(id),
                _ => continue,
            };
            if let Some(first) = first {
                preparations.entry(first).or_default().push(preparation);
            }
        }
        for (statement, function) in hoists.into_iter().filter(|_| !is_root) {
            preparations.entry(statement).or_default().push(Preparation::Hoist(function));
        }
    }

    /// Follows what the statements of a scope need through its dormant functions, and marks the early variables. Gives
    /// each hoisted function with the statement before which it must be made, callees first.
    fn schedule(
        &mut self,
        first_declared: usize,
        mut needs: Vec<(VariableId, VariableId)>,
    ) -> Vec<(NodeId, VariableId)> {
        let has_needs = !needs.is_empty();
        let mut roots: Vec<_> = (self.declared[first_declared..].iter())
            .filter(|&&id| has_needs || self.resolution[id].role == Role::Function)
            .filter_map(|&id| Some((self.progress[id.index()].needed_by?, id)))
            .collect();
        roots.sort_unstable();
        needs.sort_unstable();
        let needs_of = |function| needs.partition_point(|&(from, _)| from < function);
        let mut hoists = Vec::new();
        let mut path = Vec::new();
        for (statement, root) in roots {
            if self.progress[root.index()].visit == Visit::NotYet {
                self.progress[root.index()].visit = Visit::Begun;
                path.push((root, needs_of(root)));
            }
            while let Some((function, next)) = path.pop() {
                let Some(&(_, needed)) = needs.get(next).filter(|&&(from, _)| from == function) else {
                    self.progress[function.index()].visit = Visit::Done;
                    hoists.extend((self.resolution[function].role == Role::Function).then_some((statement, function)));
                    continue;
                };
                path.push((function, next + 1));
                let variable = &mut self.resolution.variables[needed.index()];
                let progress = &mut self.progress[needed.index()];
                variable.early |= match variable.role {
                    // Two functions that mention each other: one has to be captured before it is made.
                    Role::Function => !variable.is_root && progress.visit == Visit::Begun,
                    _ => Some(statement) <= progress.set_by,
                };
                if progress.visit == Visit::NotYet {
                    progress.visit = Visit::Begun;
                    path.push((needed, needs_of(needed)));
                }
            }
        }
        hoists
    }

    fn add_variable(&mut self, name: Symbol, role: Role, binding: Option<NodeId>, progress: Progress) -> VariableId {
        self.resolution.variables.push(Variable {
            name,
            role,
            binding,
            value: None,
            scope: binding.map_or(Span::default(), |_| self.scopes[progress.scope].span),
            is_root: binding.is_some() && progress.scope == 0,
            assigned: false,
            mutated: false,
            assigned_midway: false,
            captured: false,
            early: false,
            used: false,
            escapes: false,
        });
        self.progress.push(progress);
        VariableId::from_index(self.progress.len() - 1)
    }

    /// Makes the names of a binding or pattern visible in the innermost scope.
    pub fn declare(&mut self, target: NodeId, set_by: Option<NodeId>) {
        let tree = self.tree;
        self.visited += 1;
        let Kind::Binding { name, role } = tree[target].kind else {
            return tree.each_child(target, |part| self.declare(part, set_by));
        };
        let scope = self.scopes.len() - 1;
        let hidden = self.visible[name.index()];
        let earlier = hidden.filter(|hidden| self.progress[hidden.index()].scope == scope);
        if let Some(earlier) = earlier.and_then(|earlier| self.resolution[earlier].binding)
            && self.problems.has_room(Severity::Error)
        {
            let error = Diagnostic::error(format!("`{}` is declared twice in one block", &tree[name]))
                .related("the first is here", self.problems.place(tree[earlier].span));
            self.problems.add(tree[target].span, error);
        }
        let is_set = set_by.is_none() || role == Role::Function;
        let progress = Progress { hidden, scope, depth: self.functions.len(), is_set, set_by, ..Progress::default() };
        let id = self.add_variable(name, role, Some(target), progress);
        self.visible[name.index()] = Some(id);
        self.declared.push(id);
        self.resolution.meanings[target.index()] = Some(id);
    }

    /// Resolves a name that is read or assigned. None stands for a built-in, or for an error already reported.
    pub fn mention(&mut self, node: NodeId, name: Symbol) -> Option<VariableId> {
        let Some(id) = self.visible[name.index()] else {
            if builtins::global(&self.tree[name]).is_none() {
                self.unknown_name(node, name);
            }
            return None;
        };
        let progress = &mut self.progress[id.index()];
        let scope = &mut self.scopes[progress.scope];
        let is_captured = progress.depth < self.functions.len();
        if !is_captured && !progress.is_set {
            // `def text = text(n)` can only mean the built-in.
            let may_be_builtin = progress.hidden.is_none() && scope.statement == progress.set_by;
            if !may_be_builtin || builtins::global(&self.tree[name]).is_none() {
                self.too_early(node, id);
            }
            return None;
        }
        self.resolution.meanings[node.index()] = Some(id);
        if is_captured && self.functions[progress.depth].facts.itself == Some(id) {
            let depth = progress.depth + 1;
            self.capture(id, depth);
            return Some(id);
        }
        let variable = &mut self.resolution.variables[id.index()];
        match scope.dormant {
            Some(function) if scope.needs.last() == Some(&(function, id)) => {}
            Some(function) => scope.needs.push((function, id)),
            None => {
                progress.needed_by = progress.needed_by.or(scope.statement);
                variable.early |= !progress.is_set;
            }
        }
        variable.captured |= is_captured;
        if is_captured && !variable.is_root {
            let depth = progress.depth;
            self.capture(id, depth);
        }
        Some(id)
    }

    /// Adds a variable to the captures of the open functions from `depth` inward.
    fn capture(&mut self, id: VariableId, depth: usize) {
        let last = std::mem::replace(&mut self.progress[id.index()].last_captured_at, self.visited);
        for function in self.functions[depth..].iter_mut().rev().take_while(|function| function.opened_at > last) {
            self.captures += 1;
            if self.captures <= MAX_CAPTURES {
                function.facts.captures.push(id);
            } else if self.captures == MAX_CAPTURES + 1 {
                let error =
                    Diagnostic::error(format!("a file's functions may capture at most {MAX_CAPTURES} variables"));
                self.problems.add(self.tree[function.id].span, error.help("split it into modules"));
            }
        }
    }

    /// Resolves `this`. Outside every function but arrows it means nothing, and is null.
    pub fn mention_this(&mut self, node: NodeId) {
        let is_arrow = |function: &OpenFunction| self.tree[function.id].form == sandpit_syntax::FunctionForm::Arrow;
        let Some(owner) = self.functions.iter().rposition(|function| !is_arrow(function)) else { return };
        let id = (self.functions[owner].facts.this)
            .unwrap_or_else(|| self.add_variable(Symbol::default(), Role::Parameter, None, Progress::default()));
        self.functions[owner].facts.this = Some(id);
        self.functions[owner].facts.is_plain = false;
        self.resolution.meanings[node.index()] = Some(id);
        self.capture(id, owner + 1);
    }

    /// Notes that the name `target` is assigned; `midway` is where that ends, if it is inside a larger expression.
    pub fn assign(&mut self, target: NodeId, name: Symbol, midway: Option<u32>) {
        let span = self.tree[target].span;
        let written = &self.tree[name];
        let Some(id) = self.mention(target, name) else {
            if builtins::global(written).is_some() {
                let error = Diagnostic::error(format!("the built-in `{written}` cannot be assigned"));
                self.problems.add(span, error.help("declare a name of your own with `var`"));
            }
            return;
        };
        let is_step = self.context.stepping == Some(self.progress[id.index()].scope);
        let variable = self.variable(id);
        variable.assigned = true;
        variable.mutated |= !is_step;
        variable.assigned_midway |= midway.is_some();
        if let (Role::Def | Role::Function, Some(binding)) = (variable.role, variable.binding)
            && self.problems.has_room(Severity::Error)
        {
            let error = Diagnostic::error(format!("`{written}` is a `def`, and cannot be assigned"))
                .help("declare it with `var`")
                .related("it is declared here", self.problems.place(self.tree[binding].span));
            self.problems.add(span, error);
        }
        self.resolution.midway_assignments.extend(midway.map(|end| (id, end)));
    }

    /// Whether the variable holds the function that is being read, or one around it.
    pub fn is_recursion(&self, id: VariableId) -> bool {
        let Progress { scope, depth, .. } = self.progress[id.index()];
        self.scopes[scope].dormant == Some(id)
            || self.functions.get(depth).is_some_and(|it| it.facts.itself == Some(id))
    }

    #[cold]
    fn too_early(&mut self, node: NodeId, id: VariableId) {
        let variable = self.variable(id);
        variable.used = true;
        if let (name, Some(binding)) = (variable.name, variable.binding)
            && self.problems.has_room(Severity::Error)
        {
            let error = Diagnostic::error(format!("`{}` is used before it is declared", &self.tree[name]))
                .related("it is declared here", self.problems.place(self.tree[binding].span));
            self.problems.add(self.tree[node].span, error);
        }
    }

    #[cold]
    fn unknown_name(&mut self, node: NodeId, name: Symbol) {
        if !self.problems.has_room(Severity::Error) {
            return;
        }
        let name = &self.tree[name];
        let in_scope = self.declared.iter().rev().map(|&id| &self.tree[self.resolution[id].name]);
        let everywhere: Vec<&str> = builtins::global_names().chain(KEYWORDS.iter().copied()).collect();
        let module = || Owner::modules().any(|module| module.name() == name);
        let endowment = format!("${name}");
        let (before, after) = self.tree.file.text.split_at(self.tree[node].span.start as usize);
        let after = after.get(name.len()..).unwrap_or_default().trim_start();
        let is_assigned = after.starts_with('=') && !after.starts_with("==");
        let word = if before.ends_with("-- ") { "--" } else { name };
        let help = (habit_of_name(word).filter(|_| !is_assigned).map(str::to_owned))
            .or_else(|| module().then(|| format!("import it first: `def {name} = use(\"{name}\")`")))
            .or_else(|| Owner::endowment(&endowment).map(|_| format!("did you mean `{endowment}`?")))
            .or_else(|| did_you_mean(name, in_scope.chain(everywhere)))
            .or_else(|| is_assigned.then(|| format!("declare it first: `var {name} = …`")));
        self.problems.add(self.tree[node].span, Diagnostic::error(format!("unknown name `{name}`")).maybe_help(help));
    }
}
