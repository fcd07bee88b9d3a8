//! Follows grants down the dependencies. A package under one grant is a holder, and becomes one instance.

use super::closure::{Closure, Edge, FileId};
use super::names::Via;
use super::resolve::Resolved;
use crate::failure::{Result, fail};
use crate::grants::{Grants, Written, resolve_scope};
use sandpit_kernel::Kind;
use sandpit_report::Diagnostic;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// Each distinct grant multiplies a package, so a small tree of dependencies could otherwise ask for a vast program.
const MAX_HOLDERS: usize = 10_000;
/// In units of about 100 ns. A game of 200 modules takes 20,000, and as much again for each guest that uses them all.
const MAX_WORK: usize = 20_000_000;
const MAX_ERRORS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HolderId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Holder {
    pub package: usize,
    /// What every importer above it granted, whatever policy says. Only a mention of one of these is a claim.
    pub passed_down: Grants,
    /// Whether every importer above it granted `"native"`.
    pub native: bool,
    pub held: Grants,
    pub guest: bool,
}

/// One file under one grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub holder: HolderId,
    pub file: FileId,
}

/// Everything that some roots lead to, nearest first.
pub struct Walk(Vec<Reached>);

struct Reached {
    node: Node,
    /// The position of the node that led to it. A root has none.
    from: Option<usize>,
}

impl Walk {
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.0.iter().map(|reached| reached.node)
    }

    pub fn node(&self, position: usize) -> Node {
        self.0[position].node
    }

    /// The shortest way from a root to the node at `position`.
    pub fn chain(&self, position: usize) -> Vec<FileId> {
        let upward = std::iter::successors(Some(position), |&at| self.0[at].from);
        let mut chain: Vec<FileId> = upward.map(|at| self.node(at).file).collect();
        chain.reverse();
        chain
    }
}

pub struct Holders<'a> {
    resolved: &'a Resolved,
    closure: &'a Closure,
    all: Vec<Rc<Holder>>,
    ids: HashMap<Rc<Holder>, HolderId>,
    dependencies: HashMap<(HolderId, &'a str), HolderId>,
    work: usize,
}

impl std::ops::Index<HolderId> for Holders<'_> {
    type Output = Holder;

    fn index(&self, id: HolderId) -> &Holder {
        &self.all[id.0]
    }
}

impl<'a> Holders<'a> {
    pub fn new(resolved: &'a Resolved, closure: &'a Closure) -> Self {
        Self { resolved, closure, all: Vec::new(), ids: HashMap::new(), dependencies: HashMap::new(), work: 0 }
    }

    pub fn intern(&mut self, holder: Holder) -> Result<HolderId> {
        if let Some(&id) = self.ids.get(&holder) {
            return Ok(id);
        }
        if self.all.len() == MAX_HOLDERS {
            fail!(
                "the grants in {} make more than {MAX_HOLDERS} instances of its dependencies",
                self.resolved.identity.name
            );
        }
        // Each of its dependencies' grants will be compared with each of its scopes.
        let dependencies = self.resolved.packages[holder.package].manifest.dependencies.values();
        let written: usize = dependencies
            .flat_map(|dependency| &dependency.grant)
            .map(|grant| 1 + grant.scope().map_or(0, str::len) / 16)
            .sum();
        let scopes = holder.held.spelled().iter().map(|held| 1 + held.len() / 64).sum::<usize>();
        self.charge(written * (1 + scopes / 4))?;
        let id = HolderId(self.all.len());
        let holder = Rc::new(holder);
        self.all.push(holder.clone());
        self.ids.insert(holder, id);
        Ok(id)
    }

    fn charge(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            fail!(
                "{} is too tangled to build: it has too many instances of its dependencies, or too many guests",
                self.resolved.identity.name
            );
        }
        Ok(())
    }

    /// Where an import or a literal start leads from `from`.
    pub fn cross(&mut self, from: HolderId, edge: &'a Edge) -> Result<Node> {
        let importer = self.all[from.0].clone();
        let pure = |package| Holder {
            package,
            passed_down: Grants::default(),
            native: false,
            held: Grants::default(),
            guest: importer.guest,
        };
        let holder = match &edge.via {
            Via::Own => from,
            Via::Standard => self.intern(pure(self.resolved.standard()))?,
            Via::Dependency(alias) => match self.dependencies.get(&(from, alias.as_str())) {
                Some(&known) => known,
                None => {
                    let package = &self.resolved.packages[importer.package];
                    let written = &package.manifest.dependencies[alias].grant;
                    self.charge(50)?;
                    let granted = Grants::of_manifest(written, &package.scope_base);
                    let holder = self.intern(Holder {
                        passed_down: granted.unscoped().cut_to(&importer.passed_down),
                        native: importer.native && written.contains(&Written::Native),
                        held: granted.cut_to(&importer.held),
                        ..pure(package.dependencies[alias])
                    })?;
                    self.dependencies.insert((from, alias), holder);
                    holder
                }
            },
        };
        Ok(Node { holder, file: edge.file })
    }

    /// The programs that a node starts by name. It starts none unless `$start` was passed down to it.
    pub fn starts(&self, node: Node) -> impl Iterator<Item = (&'a String, &'a Edge)> + use<'a> {
        let can_start = self[node.holder].passed_down.holds(Kind::Start);
        self.closure[node.file].starts.iter().filter(move |_| can_start)
    }

    pub fn walk(&mut self, holder: HolderId, roots: &[FileId]) -> Result<Walk> {
        let mut walk = Walk(roots.iter().map(|&file| Reached { node: Node { holder, file }, from: None }).collect());
        let mut seen: HashSet<Node> = walk.nodes().collect();
        let mut next = 0;
        while let Some(&Reached { node, .. }) = walk.0.get(next) {
            let file = &self.closure[node.file];
            self.charge(1 + file.bytes.len() / 64 + file.imports.len() + file.starts.len())?;
            for edge in file.imported().chain(self.starts(node).map(|(_, edge)| edge)) {
                let reached = self.cross(node.holder, edge)?;
                if seen.insert(reached) {
                    walk.0.push(Reached { node: reached, from: Some(next) });
                }
            }
            next += 1;
        }
        Ok(walk)
    }

    /// An error for each scope that a manifest names and its package lacks.
    pub fn lacking_scopes(&self, walk: &Walk) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let mut errors = Vec::new();
        for holder in walk.nodes().filter(|node| seen.insert(node.holder)).map(|node| &self[node.holder]) {
            let package = &self.resolved.packages[holder.package];
            for (alias, dependency) in &package.manifest.dependencies {
                for written in &dependency.grant {
                    let Some(scope) = written.scope().map(|scope| resolve_scope(&package.scope_base, scope)) else {
                        continue;
                    };
                    let capability = written.capabilities()[0];
                    if holder.held.reaches(capability, &scope) || errors.len() == MAX_ERRORS {
                        continue;
                    }
                    let name = &package.manifest.name;
                    let own: Vec<_> =
                        holder.held.spelled().into_iter().filter(|held| held.starts_with(capability)).collect();
                    let own =
                        if own.is_empty() { format!("no {capability}") } else { format!("only {}", own.join(", ")) };
                    let error =
                        Diagnostic::error(format!("{name} grants `{written}` to {alias}, but lacks that scope itself"));
                    errors.push(
                        error
                            .at(dependency.place.clone())
                            .note(format!("the scope is {scope}, and {name} holds {own}")),
                    );
                }
            }
        }
        errors
    }
}
