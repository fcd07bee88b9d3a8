//! Wrappers that give a game what its hook never would.

use super::Finder;
use super::usage::within;
use crate::flow::{Body, Hook, Object, Site, Unit};
use crate::types::Kinds;
use sandpit_compiler::resolve::VariableId;
use sandpit_report::Diagnostic;
use sandpit_syntax::{Function, Kind, NodeId, Span};

impl<'a> Finder<'a> {
    pub(super) fn wrapper(&mut self, call: Site, wrapper: NodeId) {
        let flow = self.flow;
        let name = flow.first_text(call).filter(|_| self.can_afford(flow.hooks.len()));
        let Some(hook) = flow.hooks.iter().find(|hook| Some(hook.name) == name && !hook.is_event) else { return };
        let Some(Object::Function(body)) = flow.only_object(self.type_of(call, wrapper)) else { return };
        let Body { file, function: Some(function), .. } = flow.body_of(body) else { return };
        let unit = &flow.units[file as usize];
        let answer = flow.peek(hook.answer);
        let expected = answer.kinds.without(Kinds::NULL | Kinds::UNKNOWN);
        let Function { parameters, body: code, span, .. } = unit.tree[function];
        let site = Site { file, node: code };
        let next = unit.tree[parameters].first().and_then(|&first| unit.resolution.variable_of(first));
        if !self.is_own(site) || self.mistakes_next(site, next) || expected == Kinds::NONE || !hook.is_heeded {
            return;
        }
        let gives = |gives: &str| {
            let wanted = expected.describe();
            Diagnostic::warning(format!("this wrapper {gives}, and the game needs {wanted} from `{}`", hook.name))
        };
        let is_block = matches!(unit.tree[code].kind, Kind::Block(_));
        let returned = if is_block { returned_by(unit, code) } else { vec![code] };
        let is_assignment =
            |node: NodeId| matches!(unit.tree[node].kind, Kind::Assign { .. } | Kind::BinaryAssign { .. });
        let gives_nothing = match is_block {
            true => outcome(unit, code, next) != Outcome::Answers,
            false => {
                self.type_of(site, code).kinds == Kinds::NULL
                    && unit.tree[code].kind != Kind::Null
                    && !mentions(unit, code, next)
            }
        };
        if gives_nothing && !answer.may_be(Kinds::NULL) && expected != Kinds::LOGICAL {
            let head = Span { end: unit.tree[code].span.start, ..span };
            let slip = gives("can end without calling `next` or returning anything");
            self.blame_wrapper(
                hook,
                slip.help("end it with `return next()`, or return a value").at(self.place(site, head)),
            );
        }
        for node in returned.into_iter().filter(|_| !answer.is_unknown() && !expected.meets(Kinds::LOGICAL)) {
            let given = self.type_of(site, node).not_null();
            let fitting = if expected.meets(Kinds::TEXT) { expected | Kinds::TEXT } else { expected };
            if given.kinds != Kinds::NONE && !given.may_be(fitting | Kinds::UNKNOWN) && !is_colour(unit, node, expected)
            {
                let help = is_assignment(node)
                    .then(|| "an arrow gives the value of its assignment: put that in braces".to_owned());
                let slip = gives(&format!("returns {}", flow.describe_kind(given))).maybe_help(help);
                self.blame_wrapper(hook, slip.at(self.place(site, unit.tree[node].span)));
            }
        }
    }

    /// Reports a wrapper that takes its first parameter for the hook's first argument, and says whether it did.
    fn mistakes_next(&mut self, body: Site, next: Option<VariableId>) -> bool {
        let unit = self.unit(body);
        let Some(next) = next.filter(|&next| !unit.resolution[next].assigned) else { return false };
        let is_misused = |site: &Site| match self.parent(*site).map(|parent| self.kind(parent)) {
            Some(Kind::Member { .. }) => true,
            Some(Kind::Binary { .. } | Kind::BinaryAssign { .. }) => self.usage(*site).refuses_null(),
            _ => false,
        };
        let uses = within(unit, body.node).filter(|&node| unit.resolution.variable_of(node) == Some(next));
        let Some(misuse) = uses.map(|node| Site { node, ..body }).find(is_misused) else { return false };
        let name = &unit.tree[unit.resolution[next].name];
        let help = match name {
            "next" => "call it for the hook's result: `next()`".to_owned(),
            _ => format!("the hook's arguments come after it: `(next, {name}) => …`"),
        };
        let slip = Diagnostic::warning(format!("`{name}` is a wrapper's first parameter, and so the function `next`"));
        self.report(misuse, slip.help(help));
        true
    }

    fn blame_wrapper(&mut self, hook: &Hook, slip: Diagnostic) {
        let declared = hook.declared.map(|site| self.place_of(site));
        self.found
            .push(declared.into_iter().fold(slip, |slip, place| slip.related("the hook is declared here", place)));
    }
}

/// A colour is a number or a text, and either will do for the other.
fn is_colour(unit: &Unit, node: NodeId, expected: Kinds) -> bool {
    let is_hex = |node| {
        let origin = sandpit_compiler::origin(&unit.tree, &unit.resolution, node);
        matches!(unit.tree[origin].kind, Kind::Text(text) if unit.tree[text].starts_with('#'))
    };
    expected.meets(Kinds::NUMBER) && within(unit, node).any(is_hex)
}

/// The expressions that a body's own `return`s give.
fn returned_by(unit: &Unit, body: NodeId) -> Vec<NodeId> {
    let mut pending = vec![body];
    let mut returned = Vec::new();
    while let Some(node) = pending.pop() {
        match unit.tree[node].kind {
            Kind::Return(value) => returned.extend(value),
            Kind::Function(_) | Kind::DeclareFunction(_) => {}
            _ => unit.tree.each_child(node, |child| pending.push(child)),
        }
    }
    returned
}

fn mentions(unit: &Unit, node: NodeId, next: Option<VariableId>) -> bool {
    next.is_some() && within(unit, node).any(|node| unit.resolution.variable_of(node) == next)
}

/// What a statement does on the worst way through it, for a wrapper that has not yet called `next`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    /// It returns a value, disrupts, or may call `next`.
    Answers,
    GoesOn,
    ReturnsNothing,
}

fn outcome(unit: &Unit, statement: NodeId, next: Option<VariableId>) -> Outcome {
    match unit.tree[statement].kind {
        Kind::Block(statements) => {
            let mut outcomes = unit.tree[statements].iter().map(|&statement| outcome(unit, statement, next));
            outcomes.find(|&outcome| outcome != Outcome::GoesOn).unwrap_or(Outcome::GoesOn)
        }
        Kind::If { test, then, otherwise } if !mentions(unit, test, next) => {
            outcome(unit, then, next).max(otherwise.map_or(Outcome::GoesOn, |otherwise| outcome(unit, otherwise, next)))
        }
        Kind::Return(None) => Outcome::ReturnsNothing,
        Kind::Disrupt(_) => Outcome::Answers,
        _ if mentions(unit, statement, next) || !returned_by(unit, statement).is_empty() => Outcome::Answers,
        _ => Outcome::GoesOn,
    }
}
