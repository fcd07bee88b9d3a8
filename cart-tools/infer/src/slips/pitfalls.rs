//! Code that would do one thing in another language, and silently does another in pit.

use super::usage::within;
use super::{Finder, listed};
use crate::flow::{Body, Object, Origin, Site};
use crate::types::Kinds;
use sandpit_report::Diagnostic;
use sandpit_syntax::{FunctionForm, Kind, NodeId, UnaryOp};

impl<'a> Finder<'a> {
    pub(super) fn index(&mut self, site: Site) {
        let tree = &self.unit(site).tree;
        let Kind::Index { object, key } = self.kind(site) else { return };
        let Kind::Unary { op: UnaryOp::Negate, operand } = tree[key].kind else { return self.fields_read_at(site) };
        let is_sequence = self.type_of(site, object).may_be(Kinds::ARRAY | Kinds::TEXT);
        if matches!(tree[operand].kind, Kind::Number(back) if back > 0.0) && is_sequence {
            let name = if let Kind::Name(name) = tree[object].kind { &tree[name] } else { "a" };
            let help = format!("write `{name}[length({name}) - {}]`", tree.source(tree[operand].span));
            self.report(
                site,
                Diagnostic::warning("an index does not count from the end: a negative one finds nothing").help(help),
            );
        }
    }

    /// `Parent.method()` in the method that overrides it runs on the parent, and not on `this`.
    pub(super) fn call_on_parent(&mut self, call: Site, callee: NodeId) {
        let flow = self.flow;
        let unit = self.unit(call);
        let Kind::Member { object, name } = unit.tree[callee].kind else { return };
        let Some(Object::Record(parent)) = flow.only_object(self.type_of(call, object)) else { return };
        if !flow.record(parent).is_inherited || unit.tree[object].kind == Kind::This {
            return;
        }
        let is_method = |&(site, _): &(Site, NodeId)| matches!(self.kind(site), Kind::Function(it) if unit.tree[it].form != FunctionForm::Arrow);
        let around = self.ancestors(call).find(is_method).and_then(|(method, _)| self.parent(method));
        let overrides = match around.map(|holder| self.kind(holder)) {
            Some(Kind::Field { key, .. }) => unit.tree[key].kind == Kind::Text(name),
            Some(Kind::Assign { target, .. }) => {
                matches!(unit.tree[target].kind, Kind::Member { name: own, .. } if own == name)
            }
            _ => false,
        };
        let Some(Object::Function(body)) = flow.only_object(self.type_of(call, callee)).filter(|_| overrides) else {
            return;
        };
        let Body { file, function: Some(function), .. } = flow.body_of(body) else { return };
        let home = &flow.units[file as usize];
        let is_itself = file == call.file && home.tree[function].span.touches(unit.tree[call.node].span.start as usize);
        if !is_itself && within(home, home.tree[function].body).any(|node| home.tree[node].kind == Kind::This) {
            let [method, parent] = [callee, object].map(|node| unit.tree.source(unit.tree[node].span));
            let slip =
                Diagnostic::warning(format!("this runs `{}` on `{parent}` itself, not on `this`", &unit.tree[name]));
            self.report(Site { node: callee, ..call }, slip.help(format!("write `call({method}, this, …)`")));
        }
    }

    /// A save holds a tree of plain copies.
    pub(super) fn saved(&mut self, data: Site) {
        let flow = self.flow;
        let unit = self.unit(data);
        let mut seen = Vec::new();
        let mut pending = vec![data.node];
        while let Some(node) = pending.pop().filter(|_| self.can_afford(seen.len())) {
            let site = Site { node, ..data };
            match unit.tree[node].kind {
                Kind::Array(parts) | Kind::Record(parts) => pending.extend(unit.tree[parts].iter().rev()),
                Kind::Field { value, .. } => pending.push(value),
                _ if !flow.type_at(site).may_be(Kinds::RECORD | Kinds::ARRAY) => {}
                _ => {
                    let variable = unit.resolution.variable_of(node);
                    if variable.is_some() && seen.contains(&variable) {
                        let slip = Diagnostic::warning("this is saved twice, and comes back as two copies");
                        self.report(site, slip.help("save it once, and its index or name in the other place"));
                    }
                    seen.push(variable);
                    self.saved_without_parent(site);
                }
            }
        }
    }

    fn saved_without_parent(&mut self, site: Site) {
        let flow = self.flow;
        let Some(Object::Record(record)) = flow.only_object(flow.type_at(site)) else { return };
        let (lineage, _) = flow.lineage(flow.type_at(site));
        let (parents, own): (Vec<_>, Vec<_>) =
            lineage.into_iter().partition(|&it| it != record && flow.record(it).is_inherited);
        let is_own = |name| own.iter().any(|&it| flow.find_slot(it, name).is_some_and(|slot| slot.written.is_some()));
        // It is lost only to a program that reads it back, and that does not give what it loads a parent again.
        let lost = parents.iter().flat_map(|&parent| flow.slots_of(parent)).filter(|slot| {
            matches!(slot.written, Some(Origin::Code(_)))
                && flow.read_blindly.contains(&slot.name)
                && !is_own(slot.name)
        });
        let lost: Vec<&str> = lost.map(|slot| flow.spelling(slot.name)).collect();
        if !lost.is_empty() && !flow.revives {
            let slip =
                Diagnostic::warning(format!("a save keeps only a record's own fields, so this loses {}", listed(lost)));
            self.report(site, slip.help("save `splat(record)`, or load it with `meme(parent, saved)`"));
        }
    }
}
