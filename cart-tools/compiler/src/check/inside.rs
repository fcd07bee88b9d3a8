//! Gathers what a mod names with `$inside`, for the shop to check against its game.

use super::{Checker, origin};
use crate::resolve::{FieldSite, Sites};
use crate::{Reach, Wish};
use sandpit_report::Diagnostic;
use sandpit_syntax::{Kind, NodeId, Span};

/// A direct call of one of `$inside`'s methods.
struct Call<'t> {
    /// The `$inside` itself.
    endowment: NodeId,
    method: &'t str,
    literal: NodeId,
    text: &'t str,
    wrapper: Option<NodeId>,
}

impl<'a> Checker<'a, '_> {
    fn inside_call(&self, node: NodeId) -> Option<Call<'a>> {
        let tree = self.tree;
        let Kind::Call { callee, arguments } = tree[node].kind else { return None };
        let Kind::Member { object: endowment, name } = tree[callee].kind else { return None };
        let (&literal, rest) = tree[arguments].split_first()?;
        match (tree[endowment].kind, tree[literal].kind) {
            (Kind::Endowment(owner), Kind::Text(text)) if &tree[owner] == "$inside" => Some(Call {
                endowment,
                method: &tree[name],
                literal,
                text: &tree[text],
                wrapper: rest.first().copied(),
            }),
            _ => None,
        }
    }

    pub(super) fn inside(&mut self, sites: &Sites) {
        let tree = self.tree;
        let mentions = sites.endowments.iter().map(|&(node, _)| node);
        let mentions: Vec<NodeId> = mentions.filter(|&node| tree.source(tree[node].span) == "$inside").collect();
        if mentions.is_empty() {
            return;
        }
        let calls: Vec<Call> = tree.nodes().filter_map(|(node, _)| self.inside_call(node)).collect();
        let called: foldhash::HashSet<NodeId> = calls.iter().map(|call| call.endowment).collect();
        for mention in mentions.into_iter().filter(|mention| !called.contains(mention)) {
            let error = Diagnostic::error("`$inside` can only be called directly, with a text literal as the name");
            let help = "write `$inside.hook(\"file:function\", wrapper)` or `$inside.view(\"file\")`: \
                what a mod names is checked against the game before either runs";
            self.problems.add(tree[mention].span, error.help(help));
        }
        calls.iter().for_each(|call| self.named(call));
        sites.fields.iter().for_each(|site| self.viewed(site, Wish::Read));
        sites.assigned_fields.iter().for_each(|site| self.viewed(site, Wish::Assign));
    }

    fn named(&mut self, call: &Call) {
        let span = self.tree[call.literal].span;
        match (call.method, call.text.rsplit_once(':')) {
            ("view", _) => self.reach(call.text, "", Wish::View, span),
            ("hook", Some((file, function))) => {
                let replaces = call.wrapper.is_some_and(|wrapper| self.ignores_next(wrapper));
                self.reach(file, function, if replaces { Wish::Replace } else { Wish::Wrap }, span);
            }
            ("hook", None) => {
                let error = Diagnostic::error("`$inside.hook` takes a file, a colon and a function");
                let help = "as in \"rules/foes:strike\"; the hooks that a game has opened itself are `$game.hook`'s";
                self.problems.add(span, error.help(help));
            }
            _ => {}
        }
    }

    /// Whether a wrapper is a function that surely never calls `next`.
    fn ignores_next(&self, wrapper: NodeId) -> bool {
        let tree = self.tree;
        let (Kind::Function(function) | Kind::DeclareFunction(function)) =
            tree[origin(tree, self.resolution, wrapper)].kind
        else {
            return false;
        };
        let Some(&next) = tree[tree[function].parameters].first() else { return true };
        self.resolution.variable_of(next).is_some_and(|next| !self.resolution[next].used)
    }

    /// A name under a test or a handler may be expected to be missing, and so is left until the game runs.
    fn viewed(&mut self, site: &FieldSite, wish: Wish) {
        let call = self.inside_call(origin(self.tree, self.resolution, site.object));
        if let Some(call) = call.filter(|call| call.method == "view" && !site.guarded) {
            self.reach(call.text, &self.tree[site.name], wish, site.span);
        }
    }

    fn reach(&mut self, file: &str, name: &str, wish: Wish, span: Span) {
        // A literal is copied for each name that is read through it, so one that no file could have is cut short.
        let file = &file[..file.floor_char_boundary(1024)];
        self.facts.reaches.push(Reach { file: file.to_owned(), name: name.to_owned(), wish, span: span.into() });
    }
}
