//! What `$inside` can name in one file of a game: its functions, however deep, and its top-level variables.

use foldhash::HashSet;
use sandpit_syntax::{FunctionId, Kind, NodeId, Role, Tree};
use std::collections::BTreeSet;
use std::rc::Rc;

/// A function with a longer name than this cannot be hooked, which keeps the names no larger than the file.
const LONGEST_NAME: usize = 256;

/// What some mod has named in one file. The rest of it is compiled as ever.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opening {
    /// The file, as `use` names it.
    pub file: String,
    pub hooks: BTreeSet<String>,
    pub is_viewed: bool,
}

#[derive(Clone, Debug)]
pub struct NamedFunction {
    /// Dots lead to it through the functions, variables and fields that it is written in.
    pub name: String,
    pub function: FunctionId,
    /// The node that gives it the last part of its name.
    pub named_at: NodeId,
    is_declared: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct TopLevelName<'t> {
    pub name: &'t str,
    pub binding: NodeId,
    pub is_var: bool,
}

/// A node that is still to be searched for functions.
struct Pending {
    node: NodeId,
    /// The name of what it is written in.
    within: Rc<str>,
    /// What names it, if it is the whole value of a variable or a field.
    named_at: Option<NodeId>,
}

/// Every function that has a name, in the order of the source. Several may share one, as those in an array do.
pub fn named_functions(tree: &Tree) -> Vec<NamedFunction> {
    let mut functions = Vec::new();
    let at_top = |&node| Pending { node, within: "".into(), named_at: None };
    let mut pending: Vec<Pending> = tree[tree.root].iter().map(at_top).collect();
    while let Some(Pending { node, mut within, named_at }) = pending.pop() {
        match tree[node].kind {
            Kind::Parenthesized(inner) => {
                pending.push(Pending { node: inner, within, named_at });
                continue;
            }
            Kind::Declarator { target, value }
            | Kind::Assign { target, value }
            | Kind::LogicalAssign { target, value, .. }
            | Kind::Field { key: target, value }
                if let Some(name) = written_name(tree, target) =>
            {
                let within = joined(&within, &name);
                pending.extend(within.map(|within| Pending { node: value, within, named_at: Some(target) }));
                continue;
            }
            Kind::Function(function) | Kind::DeclareFunction(function) => {
                let own_name = tree[function].name.filter(|_| named_at.is_none());
                if let Some(name) = own_name.and_then(|name| written_name(tree, name)) {
                    let Some(longer) = joined(&within, &name) else { continue };
                    within = longer;
                }
                if let Some(named_at) = named_at.or(own_name) {
                    let is_declared = matches!(tree[named_at].kind, Kind::Binding { .. });
                    functions.push(NamedFunction { name: within.to_string(), function, named_at, is_declared });
                }
            }
            _ => {}
        }
        tree.each_child(node, |node| pending.push(Pending { node, within: within.clone(), named_at: None }));
    }
    // A method often just calls the function that it is named after, and a wrapper must not run twice for that.
    let declared: HashSet<String> = functions.iter().filter(|it| it.is_declared).map(|it| it.name.clone()).collect();
    functions.retain(|function| function.is_declared || !declared.contains(&function.name));
    functions.sort_by_key(|function| tree[function.function].span.start);
    functions
}

/// The name that a binding, a key or the left side of an assignment gives, as in `Foe.hurt`.
fn written_name(tree: &Tree, mut node: NodeId) -> Option<String> {
    let mut parts = Vec::new();
    while let Kind::Member { object, name } = tree[node].kind {
        parts.push(&tree[name]);
        node = object;
    }
    match tree[node].kind {
        Kind::Binding { name, .. } | Kind::Name(name) | Kind::Text(name) => parts.push(&tree[name]),
        Kind::This if !parts.is_empty() => {}
        _ => return None,
    }
    parts.reverse();
    Some(parts.join(".")).filter(|name| !name.is_empty())
}

fn joined(within: &str, name: &str) -> Option<Rc<str>> {
    if within.len() + name.len() >= LONGEST_NAME {
        return None;
    }
    Some(if within.is_empty() { name.into() } else { format!("{within}.{name}").into() })
}

/// The names that a file declares in its outermost block, in order.
pub fn top_level_names<'t>(tree: &'t Tree) -> Vec<TopLevelName<'t>> {
    let mut names = Vec::new();
    let mut pending: Vec<NodeId> = tree[tree.root].to_vec();
    while let Some(node) = pending.pop() {
        match tree[node].kind {
            Kind::Binding { name, role } => {
                names.push(TopLevelName { name: &tree[name], binding: node, is_var: role == Role::Var });
            }
            Kind::DeclareFunction(function) => pending.extend(tree[function].name),
            Kind::Declare(parts) | Kind::Array(parts) | Kind::Record(parts) => pending.extend(&tree[parts]),
            Kind::Declarator { target: part, .. } | Kind::Field { value: part, .. } => pending.push(part),
            _ => {}
        }
    }
    names.sort_by_key(|name| name.binding);
    names
}
