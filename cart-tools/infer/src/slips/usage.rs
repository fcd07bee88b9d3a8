//! Questions about the syntax around a node: what is done with its value, and what has been tested before it.

use super::Finder;
use crate::flow::{Object, Origin, RecordId, Site, Unit};
use crate::library;
use crate::types::Type;
use foldhash::HashSet;
use sandpit_compiler::resolve::VariableId;
use sandpit_syntax::{BinaryOp, Kind, LogicalOp, NodeId, UnaryOp};
use serde_json::Value;

/// By node.
pub struct Parents(Vec<Option<NodeId>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Called,
    /// Null would disrupt.
    Needed,
    /// It is taken as true or false.
    Tested,
    /// Null is provided for.
    Defaulted,
    Assigned,
    Other,
}

impl Usage {
    pub fn refuses_null(self) -> bool {
        matches!(self, Self::Called | Self::Needed)
    }

    pub fn expects_null(self) -> bool {
        matches!(self, Self::Tested | Self::Defaulted)
    }
}

/// What the whole program does with each name of a field, whatever the record.
#[derive(Default)]
pub struct Mentions<'a> {
    /// The texts that a computed key could be.
    pub spelt: HashSet<&'a str>,
    pub written: HashSet<&'a str>,
    pub read: HashSet<&'a str>,
    /// Read where null is expected.
    pub optional: HashSet<&'a str>,
    /// Read from what may be data, where null is not expected.
    pub relied_on: HashSet<&'a str>,
}

/// What a chain such as `a.b[c].d` starts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Variable(VariableId),
    This,
}

pub fn root_of(unit: &Unit, mut node: NodeId) -> Option<Root> {
    loop {
        node = match unit.tree[node].kind {
            Kind::Member { object, .. } | Kind::Index { object, .. } | Kind::Parenthesized(object) => object,
            Kind::Call { callee, .. } => callee,
            Kind::This => return Some(Root::This),
            _ => return unit.resolution.variable_of(node).map(Root::Variable),
        };
    }
}

/// Every node from `top` down.
pub fn within<'u>(unit: &'u Unit, top: NodeId) -> impl Iterator<Item = NodeId> + 'u {
    let mut pending = vec![top];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        unit.tree.each_child(node, |child| pending.push(child));
        Some(node)
    })
}

impl<'a> Finder<'a> {
    pub(super) fn parent(&self, site: Site) -> Option<Site> {
        let tree = &self.unit(site).tree;
        let parents = self.parents[site.file as usize].get_or_init(|| {
            let mut parents = vec![None; tree.nodes().len()];
            tree.nodes().for_each(|(node, _)| tree.each_child(node, |child| parents[child.index()] = Some(node)));
            Parents(parents)
        });
        parents.0[site.node.index()].map(|node| Site { node, ..site })
    }

    /// Each node above one, with the child through which it is reached.
    pub(super) fn ancestors(&self, site: Site) -> impl Iterator<Item = (Site, NodeId)> {
        let first = self.parent(site).map(|parent| (parent, site.node));
        std::iter::successors(first, |&(site, _)| Some((self.parent(site)?, site.node)))
    }

    pub(super) fn usage(&self, site: Site) -> Usage {
        let tree = &self.unit(site).tree;
        let mut is_inner = false;
        for (parent, child) in self.ancestors(site) {
            return match self.kind(parent) {
                Kind::Parenthesized(_) => continue,
                // Any field of null is null, so what matters is what is done with that.
                Kind::Member { .. } => {
                    is_inner = true;
                    continue;
                }
                Kind::Index { object, .. } if object == child => {
                    is_inner = true;
                    continue;
                }
                Kind::ShortCircuit { right, .. } if right == child => continue,
                Kind::ShortCircuit { op: LogicalOp::And, .. } | Kind::Unary { op: UnaryOp::Not, .. } => Usage::Tested,
                Kind::ShortCircuit { .. } | Kind::Delete(_) => Usage::Defaulted,
                Kind::If { .. } | Kind::Loop { .. } | Kind::DoWhile { .. } => Usage::Tested,
                Kind::Conditional { test, .. } if test == child => Usage::Tested,
                Kind::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, left, right } => {
                    let has_null = [left, right].iter().any(|&side| tree[side].kind == Kind::Null);
                    if has_null { Usage::Defaulted } else { Usage::Other }
                }
                Kind::Binary { .. } | Kind::BinaryAssign { .. } | Kind::Unary { .. } | Kind::Step { .. } => {
                    Usage::Needed
                }
                Kind::Each { .. } | Kind::End { .. } => Usage::Needed,
                Kind::Assign { target, .. } | Kind::LogicalAssign { target, .. } if target == child => {
                    if is_inner {
                        Usage::Needed
                    } else {
                        Usage::Assigned
                    }
                }
                Kind::Array(_) | Kind::Field { .. } if self.is_unpacked_into(parent) => Usage::Assigned,
                Kind::Call { callee, .. } if callee == child => {
                    if is_inner {
                        Usage::Needed
                    } else {
                        Usage::Called
                    }
                }
                Kind::Call { callee, arguments } => {
                    let position = tree[arguments].iter().position(|&argument| argument == child);
                    self.usage_as_argument(Site { node: callee, ..site }, position.unwrap_or_default())
                }
                _ => Usage::Other,
            };
        }
        Usage::Other
    }

    fn is_unpacked_into(&self, pattern: Site) -> bool {
        let is_part = |&(parent, _): &(Site, NodeId)| matches!(self.kind(parent), Kind::Array(_) | Kind::Record(_));
        let outside = self.ancestors(pattern).find(|it| !is_part(it));
        outside
            .is_some_and(|(parent, child)| matches!(self.kind(parent), Kind::Assign { target, .. } if target == child))
    }

    fn usage_as_argument(&self, callee: Site, position: usize) -> Usage {
        let Some(Object::Builtin(builtin)) = self.flow.only_object(self.flow.type_at(callee)) else {
            return Usage::Other;
        };
        match builtin.declaration.arguments().get(position) {
            _ if builtin.declaration.name.starts_with("is") => Usage::Defaulted,
            Some(parameter) if library::refuses_null(parameter) => Usage::Needed,
            _ => Usage::Other,
        }
    }

    /// Whether a handler, or a test that expects a disruption, lies around a node.
    pub(super) fn expects_failure(&self, site: Site) -> bool {
        let tree = &self.unit(site).tree;
        self.ancestors(site).any(|(parent, child)| match self.kind(parent) {
            Kind::Try { body, .. } => body == child,
            Kind::Function(function) | Kind::DeclareFunction(function) => {
                tree[function].handler.is_some() && tree[function].body == child
            }
            Kind::Call { callee, .. } => matches!(
                self.flow.only_object(self.type_of(site, callee)),
                Some(Object::Builtin(builtin)) if builtin.declaration.name == "test.disrupts"
            ),
            _ => false,
        })
    }

    /// Whether the way to a node depends on a test of `root`, which may rule out the very values that are doubted.
    pub(super) fn depends_on(&self, site: Site, root: Option<Root>) -> bool {
        let unit = self.unit(site);
        let Some(root) = root else { return false };
        let mentions = |test: NodeId| {
            within(unit, test)
                .any(|node| !self.can_afford(0) || (is_leaf(unit, node) && root_of(unit, node) == Some(root)))
        };
        self.ancestors(site).any(|(parent, child)| match self.kind(parent) {
            Kind::If { test, .. } | Kind::Conditional { test, .. } | Kind::ShortCircuit { left: test, .. } => {
                test != child && mentions(test)
            }
            Kind::Loop { test: Some(test), .. } => test != child && mentions(test),
            Kind::Block(statements) => {
                let mut earlier = unit.tree[statements].iter().take_while(|&&statement| statement != child);
                earlier.any(|&statement| match unit.tree[statement].kind {
                    Kind::If { test, then, .. } => leaves(unit, then) && mentions(test),
                    _ => !self.can_afford(0),
                })
            }
            _ => false,
        })
    }

    pub(super) fn mentions(&self) -> &Mentions<'a> {
        self.mentions.get_or_init(|| {
            let flow = self.flow;
            let mut mentions = Mentions::default();
            for slot in &flow.slots {
                let name = flow.spelling(slot.name);
                mentions.read.extend(slot.is_read.then_some(name));
                mentions.written.extend(slot.written.map(|_| name));
                mentions.spelt.extend(slot.written.filter(|_| flow.record(slot.record).is_listed).map(|_| name));
            }
            mentions.read.extend(flow.read_blindly.iter().map(|&name| flow.spelling(name)));
            mentions.written.extend(flow.written_blindly.iter().map(|&name| flow.spelling(name)));
            (0..flow.units.len() as u32).for_each(|file| self.add_mentions(file, &mut mentions));
            let data = flow.program.packages.iter().flat_map(|package| package.data.values());
            let mut pending: Vec<&Value> = data.map(|data| &data.value).collect();
            while let Some(value) = pending.pop() {
                match value {
                    Value::String(text) => drop(mentions.spelt.insert(text)),
                    Value::Array(items) => pending.extend(items),
                    Value::Object(fields) => pending.extend(fields.values()),
                    _ => {}
                }
            }
            mentions
        })
    }

    fn may_be_data(&self, of: Type) -> bool {
        let is_data = |&record: &RecordId| matches!(self.flow.record(record).origin, Origin::Data(..));
        let (records, is_whole) = self.flow.lineage(of);
        if records.is_empty() { !is_whole } else { records.iter().any(is_data) }
    }

    fn add_mentions(&self, file: u32, mentions: &mut Mentions<'a>) {
        let tree = &self.flow.units[file as usize].tree;
        for (node, found) in tree.nodes() {
            let site = Site { file, node };
            match found.kind {
                Kind::Member { object, name } => match self.usage(site) {
                    Usage::Assigned => {}
                    usage if usage.expects_null() => drop(mentions.optional.insert(&tree[name])),
                    _ if self.may_be_data(self.type_of(site, object)) => drop(mentions.relied_on.insert(&tree[name])),
                    _ => {}
                },
                Kind::Text(text) => match self.parent(site).map(|parent| self.kind(parent)) {
                    Some(Kind::Field { key, value }) if key == node => {
                        let is_unpacked = matches!(tree[value].kind, Kind::Binding { .. });
                        mentions.relied_on.extend(is_unpacked.then_some(&tree[text]));
                    }
                    Some(Kind::Index { .. }) => {}
                    parent => {
                        mentions.spelt.insert(&tree[text]);
                        let is_sought = matches!(parent, Some(Kind::Binary { op: BinaryOp::In, .. }));
                        mentions.optional.extend(is_sought.then_some(&tree[text]));
                    }
                },
                _ => {}
            }
        }
    }
}

fn is_leaf(unit: &Unit, node: NodeId) -> bool {
    matches!(unit.tree[node].kind, Kind::Name(_) | Kind::This)
}

/// Whether a statement ends by going elsewhere.
fn leaves(unit: &Unit, statement: NodeId) -> bool {
    match unit.tree[statement].kind {
        Kind::Block(statements) => unit.tree[statements].last().is_some_and(|&last| leaves(unit, last)),
        kind => matches!(kind, Kind::Return(_) | Kind::Disrupt(_) | Kind::Break | Kind::Continue),
    }
}
