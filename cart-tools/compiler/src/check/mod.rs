//! Gathers a file's facts, and reports what is wrong with its imports, endowments and patterns.

mod inside;
mod patterns;
mod warnings;

use crate::builtins::{self, Global, Owner};
use crate::problems::Problems;
use crate::resolve::{FieldSite, Resolution, Sites};
use crate::{Endowment, Facts, FieldMention, Import, Mention, Options};
use foldhash::HashMap;
use sandpit_format::declarations::Form;
use sandpit_report::{Diagnostic, Severity, did_you_mean};
use sandpit_syntax::{Kind, NodeId, Span, Symbol, Tree};

/// Looking for a suggestion is slow, so it stops after this many fields that a module or endowment lacks.
const MOST_MISSING_FIELDS: usize = 1000;

struct Checker<'a, 'p> {
    tree: &'a Tree<'a>,
    resolution: &'a Resolution,
    options: &'a Options<'a>,
    problems: &'a mut Problems<'p>,
    facts: Facts,
    /// Indices into the facts' imports.
    imports: HashMap<Symbol, usize>,
    missing_fields: usize,
    /// Whether each `\p{…}` that has been met names a class.
    classes: HashMap<String, bool>,
}

pub fn check(tree: &Tree, resolution: &Resolution, sites: &Sites, options: &Options, problems: &mut Problems) -> Facts {
    let (facts, imports, missing_fields, classes) = Default::default();
    let mut checker = Checker { tree, resolution, options, problems, facts, imports, missing_fields, classes };
    sites.uses.iter().for_each(|&literal| checker.import(literal));
    sites.endowments.iter().for_each(|&(node, parent)| checker.endowment(node, parent));
    sites.fields.iter().for_each(|site| checker.field(site));
    sites.tested_calls.iter().for_each(|&call| checker.tested_call(call));
    for (id, node) in tree.nodes() {
        match node.kind {
            Kind::Pattern { source, flags } => checker.pattern(source, flags, node.span),
            Kind::Expression(expression) => checker.dropped_value(expression),
            Kind::Call { .. } => checker.comparator(id),
            Kind::Binary { .. } | Kind::BinaryAssign { .. } => checker.mixed_sum(id),
            _ => {}
        }
    }
    checker.inside(sites);
    checker.unused_variables();
    if options.kind == crate::Kind::Module {
        checker.exports(&sites.returns);
    }
    checker.facts
}

/// The program that a call of `$start` names, if it does so with a literal.
pub fn literal_start(tree: &Tree, call: NodeId) -> Option<(NodeId, Symbol)> {
    let Kind::Call { callee, arguments } = tree[call].kind else { return None };
    let (Kind::Endowment(_), &[_, program]) = (tree[callee].kind, &tree[arguments]) else { return None };
    let Kind::Text(literal) = tree[program].kind else { return None };
    (tree.source(tree[callee].span) == "$start").then_some((program, literal))
}

/// The name that a call imports, if it is a call of `use`.
pub fn imported_name(tree: &Tree, resolution: &Resolution, call: NodeId) -> Option<Symbol> {
    let Kind::Call { callee, arguments } = tree[call].kind else { return None };
    let (Kind::Name(name), &[only]) = (tree[callee].kind, &tree[arguments]) else { return None };
    let Kind::Text(literal) = tree[only].kind else { return None };
    (resolution.variable_of(callee).is_none() && &tree[name] == "use").then_some(literal)
}

/// The expression that gives a node its value: for a name that is never assigned, the one it was declared with.
pub fn origin(tree: &Tree, resolution: &Resolution, node: NodeId) -> NodeId {
    let node = tree.bare(node);
    let variable = resolution.variable_of(node).map(|id| &resolution[id]);
    variable.filter(|variable| !variable.assigned).and_then(|variable| variable.value).unwrap_or(node)
}

impl Checker<'_, '_> {
    fn mention(&self, node: NodeId, name: Symbol) -> Mention {
        Mention { name: self.tree[name].to_owned(), span: self.tree[node].span.into() }
    }

    fn import(&mut self, literal: NodeId) {
        let Kind::Text(symbol) = self.tree[literal].kind else { return };
        if Owner::module(&self.tree[symbol], self.options).is_none() && !self.imports.contains_key(&symbol) {
            let Mention { name, span } = self.mention(literal, symbol);
            self.imports.insert(symbol, self.facts.imports.len());
            self.facts.imports.push(Import { name, span, fields: Vec::new() });
        }
    }

    fn endowment(&mut self, node: NodeId, parent: Option<NodeId>) {
        let tree = self.tree;
        let span = self.tree[node].span;
        let name = tree.source(span);
        if Owner::endowment(name).is_none() {
            if self.problems.has_room(Severity::Error) {
                let help = did_you_mean(name, Owner::endowments().map(Owner::name));
                self.problems.add(span, Diagnostic::error(format!("unknown endowment `{name}`")).maybe_help(help));
            }
            return;
        }
        if name == "$start" {
            match parent.and_then(|call| literal_start(tree, call)) {
                Some((program, literal)) => self.facts.starts.push(self.mention(program, literal)),
                None => self.facts.computed_starts.push(span.into()),
            }
        }
        let member = parent.and_then(|parent| match tree[parent].kind {
            Kind::Member { name, .. } => Some(tree[name].to_owned()),
            _ => None,
        });
        self.facts.endowments.push(Endowment { name: name.to_owned(), member, span: span.into() });
    }

    fn field(&mut self, site: &FieldSite) {
        let tree = self.tree;
        let object = origin(tree, self.resolution, site.object);
        let name = &tree[site.name];
        let mention = || FieldMention {
            name: name.to_owned(),
            span: site.span.into(),
            called: site.called,
            guarded: site.guarded,
        };
        let owner = match tree[object].kind {
            Kind::Endowment(endowment) => Owner::endowment(&tree[endowment]),
            Kind::Call { .. } => imported_name(tree, self.resolution, object).and_then(|module| {
                if let Some(&import) = self.imports.get(&module) {
                    self.facts.imports[import].fields.push(mention());
                }
                Owner::module(&tree[module], self.options)
            }),
            Kind::Array(_) | Kind::Text(_) | Kind::Template(_) => return self.field_of_sequence(site),
            _ => None,
        };
        self.facts.starts_game |= name == "start" && owner.is_some_and(|owner| owner.name() == "test");
        let is_handle = |owner: &Owner| owner.itself().is_none_or(|itself| itself.declaration.form != Form::Property);
        if let Some(owner) =
            owner.filter(|owner| owner.member(name).is_none() && !owner.shows(name) && is_handle(owner))
            && self.missing_fields < MOST_MISSING_FIELDS
        {
            self.missing_fields += 1;
            let members = owner.members().map(|member| member.declaration.member());
            self.problems.add(site.span, mention().missing_from(owner.name(), members));
        }
    }

    /// The name of the global built-in that a node calls.
    fn called_builtin(&self, node: NodeId) -> Option<&'static str> {
        let Kind::Call { callee, .. } = self.tree[node].kind else { return None };
        let (Kind::Name(name), None) = (self.tree[callee].kind, self.resolution.variable_of(callee)) else {
            return None;
        };
        let Global::Builtin(builtin) = builtins::global(&self.tree[name])? else { return None };
        Some(builtin.declaration.name)
    }

    fn exports(&mut self, returns: &[NodeId]) {
        let tree = self.tree;
        let last = tree[tree.root].last().map(|&last| tree[last]);
        let may_not_end = last.is_some_and(|last| matches!(last.kind, Kind::Disrupt(_) | Kind::Loop { .. }));
        if returns.is_empty() && !may_not_end && !self.options.image {
            let last = last.map_or(Span::default(), |last| last.span);
            let error = Diagnostic::error("a module ends by returning one value");
            self.problems.add(last, error.help("add a last line such as `return {name, other}`"));
        }
        let &[only] = returns else { return };
        let Kind::Return(Some(value)) = tree[only].kind else { return };
        let Kind::Record(fields) = tree[tree.bare(value)].kind else { return };
        let export = |&field: &NodeId| {
            let Kind::Field { key, .. } = tree[field].kind else { return None };
            let Kind::Text(name) = tree[key].kind else { return None };
            Some(self.mention(key, name))
        };
        self.facts.exports = tree[fields].iter().map(export).collect();
    }
}
