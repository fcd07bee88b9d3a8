//! The gate: one verdict on a whole closure. All that decides it is in this file.

mod refusal;

pub use refusal::{Refusal, advise_grants, shell_word};

use super::Ceiling;
use super::closure::{Closure, Link};
use super::holders::{Holders, Node, Walk};
use super::resolve::Resolved;
use crate::grants::{Capability, READ, WRITE, capabilities_of};
use crate::policy::Rules;
use sandpit_cart::Hash;
use sandpit_kernel::{Group, Kind};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const MAX_REFUSALS: usize = 200;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Objection {
    NotGranted(Kind),
    NotAllowed(Kind),
    NotGatekeeper(Kind, Hash),
    NotSealable(Kind),
    /// `$start` with no literal, or `$compile`.
    GuestCode(Kind),
    Provider(String, Obstacle),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    Sealed,
    Importer,
    Ceiling,
    Policy,
}

/// Every place in one package that met one objection.
#[derive(Default)]
struct Places {
    /// Positions in the walk, each with the first span in that file.
    spans: Vec<(usize, Range<u32>)>,
    needed: BTreeSet<Capability>,
}

pub struct Gate<'a> {
    pub resolved: &'a Resolved,
    pub closure: &'a Closure,
    pub ceiling: Option<&'a Ceiling>,
}

impl Gate<'_> {
    /// The mentions in a node that are claims on policy: those that its importers granted.
    pub fn claims<'s>(
        &'s self,
        holders: &'s Holders,
        node: Node,
    ) -> impl Iterator<Item = (Kind, &'s sandpit_compiler::Endowment)> {
        let mentions = self.closure[node.file].compiled.facts.endowments.iter();
        let mentions = mentions.filter_map(|mention| Some((Kind::from_name(&mention.name)?, mention)));
        mentions.filter(move |&(kind, _)| holders[node.holder].passed_down.holds(kind))
    }

    pub fn computes_starts(&self, holders: &Holders, node: Node) -> bool {
        !self.closure[node.file].compiled.facts.computed_starts.is_empty()
            && holders[node.holder].passed_down.holds(Kind::Start)
    }

    pub fn judge(&self, holders: &Holders, walk: &Walk, rules: &Rules) -> Vec<Refusal> {
        let mut objections: BTreeMap<(Objection, usize), Places> = BTreeMap::new();
        for (position, node) in walk.nodes().enumerate() {
            let file = &self.closure[node.file];
            let mut object = |objection, span: &Range<u32>, needed: Vec<Capability>| {
                let places = objections.entry((objection, file.package)).or_default();
                if places.spans.last().is_none_or(|(last, _)| *last != position) {
                    places.spans.push((position, span.clone()));
                }
                places.needed.extend(needed);
            };
            for (kind, mention) in self.claims(holders, node) {
                if let Some(objection) = self.objection_to(kind, file.hash, rules) {
                    object(objection, &mention.span, needed_for(kind, mention.member.as_deref()));
                }
            }
            if (rules.literal_starts || self.resolved.sealed) && self.computes_starts(holders, node) {
                object(Objection::GuestCode(Kind::Start), &file.compiled.facts.computed_starts[0], Vec::new());
            }
            for (link, import) in file.imports.iter().zip(&file.compiled.facts.imports) {
                let Link::Provider(name) = link else { continue };
                if let Some(obstacle) = self.obstacle_to_providers(holders[node.holder].native, rules) {
                    object(Objection::Provider(name.clone(), obstacle), &import.span, Vec::new());
                }
            }
        }
        let mut objections: Vec<_> = objections.into_iter().collect();
        objections.sort_by_key(|(_, places)| places.spans.first().map(|(position, span)| (*position, span.start)));
        let objections = objections.into_iter().take(MAX_REFUSALS);
        objections.map(|((objection, _), places)| self.refusal(walk, rules.role, &objection, &places)).collect()
    }

    fn obstacle_to_providers(&self, is_passed_down: bool, rules: &Rules) -> Option<Obstacle> {
        if self.resolved.sealed {
            Some(Obstacle::Sealed)
        } else if !is_passed_down {
            Some(Obstacle::Importer)
        } else if self.ceiling.is_some_and(|ceiling| !ceiling.native) {
            Some(Obstacle::Ceiling)
        } else if rules.deny_c {
            Some(Obstacle::Policy)
        } else {
            None
        }
    }

    fn objection_to(&self, kind: Kind, module: Hash, rules: &Rules) -> Option<Objection> {
        if self.resolved.sealed && (kind.group() == Group::Debugging || kind == Kind::Compile) {
            Some(Objection::NotSealable(kind))
        } else if self.ceiling.is_some_and(|ceiling| !ceiling.grants.holds(kind)) {
            Some(Objection::NotAllowed(kind))
        } else if kind == Kind::Compile && rules.literal_starts {
            Some(Objection::GuestCode(kind))
        } else if !rules.grants.holds(kind) {
            Some(Objection::NotGranted(kind))
        } else {
            let gatekeeper = rules.only_through.get(&kind).filter(|&&gatekeeper| gatekeeper != module);
            gatekeeper.map(|&gatekeeper| Objection::NotGatekeeper(kind, gatekeeper))
        }
    }
}

/// Which halves of `$fs` a mention of one of its members needs.
fn needed_for(kind: Kind, member: Option<&str>) -> Vec<Capability> {
    match member.filter(|_| kind == Kind::Fs) {
        Some("read" | "read_blob" | "list" | "glob") => vec![READ],
        Some("write" | "append" | "rename" | "remove" | "temp_file" | "temp_dir" | "folder") => vec![WRITE],
        _ => capabilities_of(kind),
    }
}
