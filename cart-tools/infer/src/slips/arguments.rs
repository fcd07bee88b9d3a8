//! Calls with the wrong number of arguments, or with options that do not exist.

use super::usage::{Root, root_of, within};
use super::{Finder, count, listed};
use crate::flow::{Body, BodyId, Object, Origin, Site};
use crate::library;
use crate::types::Kinds;
use sandpit_compiler::builtins::Builtin;
use sandpit_compiler::resolve::VariableId;
use sandpit_report::{Diagnostic, did_you_mean};
use sandpit_syntax::{Function, Kind, NodeId, Role};

/// How many calls a parameter is followed through, to see whether it is needed.
const MOST_HOPS: u32 = 4;

impl<'a> Finder<'a> {
    /// The last name in a callee.
    fn called(&self, site: Site) -> &'a str {
        let tree = &self.unit(site).tree;
        let Kind::Call { callee, .. } = self.kind(site) else { return "" };
        match tree[callee].kind {
            Kind::Member { name, .. } | Kind::Name(name) | Kind::Endowment(name) => &tree[name],
            _ => "function",
        }
    }

    fn miscounted(&self, site: Site, takes: &str, given: usize, signature: Vec<&str>) -> Diagnostic {
        let name = self.called(site);
        let slip = Diagnostic::warning(format!("`{name}` {takes}, and is given {given}"));
        slip.help(format!("it is `{name}({})`", signature.join(", ")))
    }

    pub(super) fn arguments_of_builtin(&mut self, site: Site, builtin: Builtin, arguments: &[NodeId]) {
        let parameters = builtin.declaration.arguments();
        let least =
            parameters.iter().rposition(|parameter| !library::is_optional(parameter)).map_or(0, |last| last + 1);
        let takes_any = parameters.last().is_some_and(|last| last.kind == "Rest");
        let takes = match arguments.len() {
            given if given < least => format!("needs {}", count(least, "argument")),
            given if given > parameters.len() && !takes_any => format!("takes {}", count(parameters.len(), "argument")),
            _ => return,
        };
        let Kind::Call { callee, .. } = self.kind(site) else { return };
        if self.is_fixed(Site { node: callee, ..site }) || !library::owner_of(builtin.declaration).is_empty() {
            let signature = parameters.iter().map(|parameter| parameter.name).collect();
            self.report(site, self.miscounted(site, &takes, arguments.len(), signature));
        }
    }

    /// Whether an expression names one function for good. A callback, by contrast, may be given more than it takes.
    fn is_fixed(&self, site: Site) -> bool {
        let unit = self.unit(site);
        match self.kind(site) {
            Kind::Name(_) => {
                unit.resolution.variable_of(site.node).map(|id| &unit.resolution[id]).is_none_or(|variable| {
                    let is_chosen =
                        variable.value.is_some_and(|value| matches!(unit.tree[value].kind, Kind::Index { .. }));
                    !variable.assigned
                        && variable.role != Role::Parameter
                        && !is_chosen
                        && (variable.value.is_some() || variable.is_root)
                })
            }
            Kind::Member { object, .. } | Kind::Call { callee: object, .. } => {
                self.is_fixed(Site { node: object, ..site })
            }
            Kind::Endowment(_) | Kind::This => true,
            _ => false,
        }
    }

    pub(super) fn arguments_of_function(&mut self, site: Site, callee: NodeId, arguments: &[NodeId]) {
        let flow = self.flow;
        let given = arguments.len();
        let called = self.type_of(site, callee);
        let body = match flow.only_object(called) {
            Some(Object::Function(body)) => body,
            _ if called.may_be(Kinds::FUNCTION | Kinds::UNKNOWN | Kinds::OPAQUE)
                || called.not_null().kinds == Kinds::NONE =>
            {
                return;
            }
            _ => return self.not_a_function(site, callee),
        };
        let Body { file, function: Some(function), .. } = flow.body_of(body) else { return };
        let tree = &flow.units[file as usize].tree;
        let Function { parameters, body: code, span, .. } = tree[function];
        let parameters = &tree[parameters];
        let takes = if given > parameters.len() {
            let is_stub = matches!(tree[code].kind, Kind::Block(statements) if tree[statements].is_empty());
            let is_elsewhere = flow.units[file as usize].source.package != 0;
            if is_stub || !(is_elsewhere || self.is_fixed(Site { node: callee, ..site })) {
                return;
            }
            format!("takes {}", count(parameters.len(), "argument"))
        } else if flow.wrapped_inside.contains(&body) && !self.is_fixed(Site { node: callee, ..site }) {
            // A wrapper's `next` fills in the arguments that are left off.
            return;
        } else if given < parameters.len() && given < self.needs(body, MOST_HOPS) {
            format!("needs {}", count(self.needs(body, MOST_HOPS), "argument"))
        } else {
            return;
        };
        let signature = parameters.iter().map(|&parameter| tree.source(tree[parameter].span)).collect();
        let slip = self.miscounted(site, &takes, given, signature);
        let start = span.start as usize;
        self.report(site, slip.related("it is declared here", tree.file.place(start..start)));
    }

    fn not_a_function(&mut self, site: Site, callee: NodeId) {
        let root = root_of(self.unit(site), callee);
        let is_sure = root.is_some() && !self.flow.program.has_strangers && !self.depends_on(site, root);
        if is_sure && self.can_afford(0) {
            let kind = self.flow.describe_kind(self.type_of(site, callee).not_null());
            let slip = Diagnostic::warning(format!("`{}` is {kind}, and cannot be called", self.called(site)));
            self.report(Site { node: callee, ..site }, slip);
        }
    }

    /// How many arguments a function cannot do its work without.
    fn needs(&mut self, body: BodyId, hops: u32) -> usize {
        if let Some(&known) = self.needs.get(&body) {
            return known;
        }
        let Body { file, function: Some(function), .. } = self.flow.body_of(body) else { return 0 };
        let unit = &self.flow.units[file as usize];
        let Function { parameters, body: code, handler, .. } = unit.tree[function];
        if handler.is_some() || hops == 0 {
            return 0;
        }
        let needed = unit.tree[parameters].iter().rposition(|&parameter| {
            let variable = unit.resolution.variable_of(parameter).filter(|&id| !unit.resolution[id].assigned);
            variable.is_some_and(|variable| self.is_needed(Site { file, node: code }, variable, hops))
        });
        let needs = needed.map_or(0, |last| last + 1);
        self.needs.insert(body, needs);
        needs
    }

    /// Whether a body never tests a parameter, and cannot get through without a use of it that null would disrupt.
    fn is_needed(&mut self, body: Site, parameter: VariableId, hops: u32) -> bool {
        let unit = self.unit(body);
        let nodes: Vec<NodeId> = within(unit, body.node).collect();
        if !self.can_afford(nodes.len()) {
            return false;
        }
        let is_use = |&node: &NodeId| {
            root_of(unit, node) == Some(Root::Variable(parameter)) && matches!(unit.tree[node].kind, Kind::Name(_))
        };
        let uses: Vec<Site> = nodes.into_iter().filter(is_use).map(|node| Site { node, ..body }).collect();
        if uses.iter().any(|&site| self.usage(site).expects_null()) {
            return false;
        }
        uses.into_iter().any(|site| {
            self.is_unavoidable(site, body.node) && (self.usage(site).refuses_null() || self.is_passed_on(site, hops))
        })
    }

    fn is_passed_on(&mut self, site: Site, hops: u32) -> bool {
        let Some(Kind::Call { callee, arguments }) = self.parent(site).map(|call| self.kind(call)) else {
            return false;
        };
        let Some(Object::Function(body)) = self.flow.only_object(self.type_of(site, callee)) else { return false };
        let position = self.unit(site).tree[arguments].iter().position(|&argument| argument == site.node);
        position.is_some_and(|position| position + 1 == self.needs(body, hops - 1))
    }

    /// Whether a node is reached whenever the body around it does more than return at once.
    fn is_unavoidable(&self, site: Site, body: NodeId) -> bool {
        let unit = self.unit(site);
        let may_answer = |statement: NodeId| {
            let is_bare_guard = matches!(unit.tree[statement].kind, Kind::If { then, otherwise: None, .. } if unit.tree[then].kind == Kind::Return(None));
            let leaves = |node: NodeId| {
                !self.can_afford(0) || matches!(unit.tree[node].kind, Kind::Return(_) | Kind::Break | Kind::Continue)
            };
            !is_bare_guard && within(unit, statement).any(leaves)
        };
        self.ancestors(site).take_while(|&(_, child)| child != body).all(|(parent, child)| match self.kind(parent) {
            Kind::If { test, .. } | Kind::Conditional { test, .. } | Kind::ShortCircuit { left: test, .. } => {
                test == child
            }
            Kind::Block(statements) => {
                !unit.tree[statements].iter().take_while(|&&statement| statement != child).any(|&it| may_answer(it))
            }
            Kind::Function(_) | Kind::DeclareFunction(_) | Kind::Try { .. } | Kind::LogicalAssign { .. } => false,
            _ => true,
        })
    }

    pub(super) fn options(&mut self, site: Site, builtin: Builtin, arguments: &[NodeId]) {
        let flow = self.flow;
        let known = library::manner(builtin).options;
        if known.is_empty() || arguments.len() != builtin.declaration.arguments().len() {
            return;
        }
        let Some(&last) = arguments.last() else { return };
        let (records, _) = flow.lineage(self.type_of(site, last));
        // Of several records, a test that is not understood may keep some from this call.
        let is_certain = records.len() == 1;
        for slot in records.iter().flat_map(|&record| flow.slots_of(record)) {
            let (Some(Origin::Code(field)), name) = (slot.written, flow.spelling(slot.name)) else { continue };
            if known.contains(&name) || !self.is_own(field) || builtin.declaration.doc.contains(&format!("`{name}`")) {
                continue;
            }
            let near = did_you_mean(name, known).filter(|_| self.can_afford(known.len()));
            if (is_certain || near.is_some() && !slot.is_read) && !self.expects_failure(site) {
                let slip = Diagnostic::warning(format!("`{}` has no option `{name}`", self.called(site)));
                self.report(
                    field,
                    slip.help(near.unwrap_or_else(|| format!("there are {}", listed(known.iter().copied())))),
                );
            }
        }
    }
}
