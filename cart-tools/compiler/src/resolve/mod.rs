//! Finds the variable that each name means, and what has to be known of it before it can be given a home.

mod scopes;
mod walk;

use crate::problems::Problems;
use crate::{Opening, named_functions};
use foldhash::HashMap;
use sandpit_syntax::{FunctionId, NodeId, Role, Span, Symbol, Tree};
use std::num::NonZeroU32;
use std::ops::{Index, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariableId(NonZeroU32);

impl VariableId {
    fn from_index(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Symbol,
    pub role: Role,
    /// Where it is declared. A function's `this` is a variable too, so that arrows can capture it, and has none.
    pub binding: Option<NodeId>,
    /// The expression that it starts with, or its function declaration.
    pub value: Option<NodeId>,
    /// The part of the source that sees it.
    pub scope: Span,
    /// Whether it is declared in the file's outermost block.
    pub is_root: bool,
    pub assigned: bool,
    /// Whether an assignment could be seen by a closure. The step of a `for` cannot be: it sets the next pass's binding.
    pub(crate) mutated: bool,
    /// Whether it is assigned in the middle of an expression.
    pub(crate) assigned_midway: bool,
    /// Whether an inner function mentions it.
    pub(crate) captured: bool,
    /// Whether such a function may be made, or for a root variable run, before the variable is set.
    pub(crate) early: bool,
    pub(crate) used: bool,
    /// Whether it is read for any other reason than to call it.
    pub(crate) escapes: bool,
}

impl Variable {
    pub(crate) fn needs_cell(&self) -> bool {
        self.captured && (self.early || self.mutated)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FunctionFacts {
    /// The variables of outer functions that it or its inner functions mention, bar root ones.
    pub captures: Vec<VariableId>,
    pub this: Option<VariableId>,
    /// The variable that always holds this very function.
    pub itself: Option<VariableId>,
    /// The indices of the variables declared in it.
    pub variables: Range<usize>,
    /// How many nodes it has.
    pub size: u32,
    /// Whether it has no inner function, handler or `this`, and so can do without a frame.
    pub is_plain: bool,
}

/// Something to be done just before a statement.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Preparation {
    /// Make room for a variable that is captured before it is set.
    Reserve(VariableId),
    /// Make a hoisted function. It is put off until it is first needed, by when most of what it captures is set.
    Hoist(VariableId),
}

#[derive(Default)]
pub struct Resolution {
    pub variables: Vec<Variable>,
    /// By node, for names, bindings and `this`.
    meanings: Vec<Option<VariableId>>,
    functions: Vec<FunctionFacts>,
    preparations: HashMap<NodeId, Vec<Preparation>>,
    /// Where each assignment in the middle of an expression ends; sorted.
    midway_assignments: Vec<(VariableId, u32)>,
    /// The functions that mods wrap, each with its name as they write it.
    pub(crate) hooks: HashMap<FunctionId, String>,
    /// The file's name, if mods view it.
    pub(crate) viewed_as: Option<String>,
}

impl Resolution {
    /// The variable that a name or a binding stands for; none for a built-in or an unknown name.
    #[inline]
    pub fn variable_of(&self, node: NodeId) -> Option<VariableId> {
        self.meanings[node.index()]
    }

    pub(crate) fn function(&self, function: FunctionId) -> &FunctionFacts {
        &self.functions[function.index()]
    }

    pub(crate) fn preparations(&self, statement: NodeId) -> &[Preparation] {
        self.preparations.get(&statement).map_or(&[], Vec::as_slice)
    }

    /// The variables that mods can assign.
    pub(crate) fn viewed_vars(&self) -> impl Iterator<Item = VariableId> {
        let all = (0..self.variables.len()).map(VariableId::from_index);
        all.filter(|&id| self.viewed_as.is_some() && self[id].is_root && self[id].role == Role::Var)
    }

    /// Whether an expression that lies in `span` assigns the variable.
    pub(crate) fn is_assigned_in(&self, variable: VariableId, span: Span) -> bool {
        let first = self.midway_assignments.partition_point(|&it| it <= (variable, span.start));
        self.midway_assignments.get(first).is_some_and(|&it| it <= (variable, span.end))
    }
}

impl Index<VariableId> for Resolution {
    type Output = Variable;

    #[inline]
    fn index(&self, variable: VariableId) -> &Variable {
        &self.variables[variable.index()]
    }
}

/// The places that `check` looks at once every name is resolved.
#[derive(Default)]
pub(crate) struct Sites {
    pub fields: Vec<FieldSite>,
    pub assigned_fields: Vec<FieldSite>,
    /// Each `$name`, with the member or call that it is the head of.
    pub endowments: Vec<(NodeId, Option<NodeId>)>,
    /// The argument of each `use`.
    pub uses: Vec<NodeId>,
    /// Calls of built-ins whose result is taken as true or false.
    pub tested_calls: Vec<NodeId>,
    /// The `return`s of the top level.
    pub returns: Vec<NodeId>,
}

/// A field that is read or assigned by name, with a dot or by unpacking.
pub(crate) struct FieldSite {
    pub object: NodeId,
    pub name: Symbol,
    pub span: Span,
    pub called: bool,
    pub guarded: bool,
}

pub(crate) fn resolve(tree: &Tree, opening: &Opening, problems: &mut Problems) -> (Resolution, Sites) {
    let mut resolver = scopes::Resolver::new(tree, problems);
    resolver.resolution.viewed_as = opening.is_viewed.then(|| opening.file.clone());
    if !opening.hooks.is_empty() {
        let hooked = named_functions(tree).into_iter().filter(|named| opening.hooks.contains(&named.name));
        resolver.resolution.hooks = hooked.map(|it| (it.function, format!("{}:{}", opening.file, it.name))).collect();
    }
    resolver.block(&tree[tree.root], Span::new(0, tree.file.text.len()));
    resolver.resolution.midway_assignments.sort_unstable();
    (resolver.resolution, resolver.sites)
}
