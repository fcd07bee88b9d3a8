//! Code that is legal and almost surely wrong. These are only warnings, because a program may rely on a disruption.

use super::{Checker, origin};
use crate::resolve::FieldSite;
use sandpit_report::{Diagnostic, Severity, habit_of_field};
use sandpit_syntax::{BinaryOp, Kind, NodeId, Role, UnaryOp};

#[derive(Clone, Copy, PartialEq)]
enum Certain {
    Text,
    Number,
}

impl Checker<'_, '_> {
    pub(super) fn unused_variables(&mut self) {
        for variable in self.resolution.variables.iter().filter(|it| !it.used && it.role != Role::Parameter) {
            let name = &self.tree[variable.name];
            let is_entry = self.options.image && variable.is_root;
            let is_callback = matches!(name.trim_start_matches('_'), "update" | "draw") && variable.is_root;
            if let Some(binding) = variable.binding.filter(|_| is_callback && !is_entry) {
                let help = format!("hand it to the console: `$frame({{{}: {name}}})`", name.trim_start_matches('_'));
                self.problems
                    .add(self.tree[binding].span, Diagnostic::warning(format!("nothing calls `{name}`")).help(help));
            } else if let Some(binding) = variable.binding
                && !(name.starts_with('_') || is_entry)
                && self.problems.has_room(Severity::Warning)
            {
                let how = if variable.assigned { "assigned but never used" } else { "never used" };
                let warning = Diagnostic::warning(format!("`{name}` is {how}")).minor();
                self.problems.add(self.tree[binding].span, warning.help("remove it, or start its name with `_`"));
            }
        }
    }

    pub(super) fn tested_call(&mut self, call: NodeId) {
        if let Some(name @ ("find" | "search")) = self.called_builtin(call) {
            let warning = Diagnostic::warning(format!("`{name}` gives a position, and position 0 counts as false"));
            self.problems.add(self.tree[call].span, warning.help(format!("write `{name}(…) != null`")));
        }
    }

    pub(super) fn dropped_value(&mut self, expression: NodeId) {
        let (message, help) = match self.tree[expression].kind {
            Kind::Binary { op: BinaryOp::Equal, .. } => ("this comparison is not used", "to assign, write `=`"),
            Kind::Unary { op: UnaryOp::Negate, .. } => {
                ("this value is not used", "to go on with the line before, end that one with the `-`")
            }
            Kind::Call { .. } if matches!(self.called_builtin(expression), Some("sort" | "reverse" | "filter")) => {
                ("this makes a copy, which is not used", "the array itself stays as it was: assign the result")
            }
            Kind::Call { callee, .. } if self.makes_requestor(callee) => {
                ("this makes a requestor, which is never started", "call it, with `()` or `((result, reason) => …)`")
            }
            _ => return,
        };
        self.problems.add(self.tree[expression].span, Diagnostic::warning(message).help(help));
    }

    fn makes_requestor(&self, callee: NodeId) -> bool {
        let Kind::Member { object, name } = self.tree[callee].kind else { return false };
        let Kind::Endowment(endowment) = self.tree[object].kind else { return false };
        matches!(&self.tree[endowment], "$fs" | "$net" | "$exec") && &self.tree[name] != "folder"
    }

    /// `sort` takes a key, where other languages take a function that compares two elements.
    pub(super) fn comparator(&mut self, call: NodeId) {
        let tree = self.tree;
        let Kind::Call { arguments, .. } = tree[call].kind else { return };
        let &[_, key] = &tree[arguments] else { return };
        let Kind::Function(function) = tree[key].kind else { return };
        if tree[tree[function].parameters].len() != 2 || self.called_builtin(call) != Some("sort") {
            return;
        }
        let body = tree[function].body;
        let result = match tree[body].kind {
            Kind::Block(statements) if let &[only] = &tree[statements] => tree[only].kind,
            _ => Kind::Return(Some(body)),
        };
        let Kind::Return(Some(result)) = result else { return };
        if let Kind::Binary { op: BinaryOp::Subtract | BinaryOp::Less | BinaryOp::Greater, left, right } =
            tree[result].kind
            && std::mem::discriminant(&tree[left].kind) == std::mem::discriminant(&tree[right].kind)
        {
            let warning = Diagnostic::warning("`sort` gives its function an element and its index, not two elements");
            self.problems.add(tree[key].span, warning.help("give the key to sort by: `ship => ship.x`, or `-ship.x`"));
        }
    }

    pub(super) fn field_of_sequence(&mut self, site: &FieldSite) {
        let name = &self.tree[site.name];
        if let Some(help) = habit_of_field(name) {
            self.problems
                .add(site.span, Diagnostic::warning(format!("arrays and texts have no field `{name}`")).help(help));
        }
    }

    pub(super) fn mixed_sum(&mut self, node: NodeId) {
        let (Kind::Binary { op: BinaryOp::Add, left, right }
        | Kind::BinaryAssign { op: BinaryOp::Add, target: left, value: right }) = self.tree[node].kind
        else {
            return;
        };
        if let Some(left) = self.certain(left)
            && self.certain(right).is_some_and(|right| right != left)
        {
            let warning = Diagnostic::warning("`+` does not join a text and a number, so this will disrupt");
            self.problems.add(self.tree[node].span, warning.help("use a template: `score ${n}`"));
        }
    }

    fn certain(&self, node: NodeId) -> Option<Certain> {
        use BinaryOp::{Multiply, Subtract};
        let node = origin(self.tree, self.resolution, node);
        match self.tree[node].kind {
            Kind::Text(_) | Kind::Template(_) => Some(Certain::Text),
            Kind::Number(_) | Kind::Binary { op: Subtract | Multiply, .. } => Some(Certain::Number),
            Kind::Call { .. } => match self.called_builtin(node)? {
                "length" | "floor" | "ceiling" | "round" | "abs" => Some(Certain::Number),
                "text" | "fixed" => Some(Certain::Text),
                _ => None,
            },
            _ => None,
        }
    }
}
