//! The gate: one verdict on a whole closure, and for each thing refused, where it was asked for and what would
//! grant it.

use super::Ceiling;
use super::closure::{Closure, Link};
use super::holders::{Holders, Node, Walk};
use super::resolve::Resolved;
use crate::grants::{Capability, READ, WRITE, Written, capabilities_of};
use crate::policy::Rules;
use sandpit_cart::{Hash, Identity, Role};
use sandpit_kernel::{Group, Kind};
use sandpit_report::Diagnostic;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::path::Path;

/// A refusal shows its first place in full, and names this many others.
const MAX_OTHER_PLACES: usize = 8;
const MAX_REFUSALS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    /// An endowment, or `native`.
    pub endowment: String,
    pub package: String,
    /// From the package's root.
    pub file: String,
    pub line: u32,
    /// The files that lead from the program to this one.
    pub chain: Vec<String>,
    /// What the player can grant to overcome it; empty if no grant would.
    pub grants: Vec<String>,
    #[serde(skip)]
    pub diagnostic: Diagnostic,
}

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
                let obstacles = [
                    (Obstacle::Sealed, self.resolved.sealed),
                    (Obstacle::Importer, !holders[node.holder].native),
                    (Obstacle::Ceiling, self.ceiling.is_some_and(|ceiling| !ceiling.native)),
                    (Obstacle::Policy, rules.deny_c),
                ];
                if let Some((obstacle, _)) = obstacles.into_iter().find(|&(_, stands)| stands) {
                    object(Objection::Provider(name.clone(), obstacle), &import.span, Vec::new());
                }
            }
        }
        let mut objections: Vec<_> = objections.into_iter().collect();
        objections.sort_by_key(|(_, places)| (places.spans[0].0, places.spans[0].1.start));
        let objections = objections.into_iter().take(MAX_REFUSALS);
        objections.map(|((objection, _), places)| self.refusal(walk, rules.role, objection, &places)).collect()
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

    /// The least that would do. Where the manifest's advice names scopes for what is needed, those are enough.
    fn least_grants(&self, kind: Kind, needed: &BTreeSet<Capability>) -> Vec<String> {
        let advice = self.resolved.root().manifest.capabilities.iter().flatten();
        let fitting = |written: &&Written| written.scope().is_some() && needed.contains(written.capabilities()[0]);
        let mut grants: Vec<String> = advice.filter(fitting).map(Written::to_string).collect();
        if grants.is_empty() {
            grants = needed.iter().map(|&capability| capability.to_owned()).collect();
        }
        if grants == [READ, WRITE] { vec![kind.name().to_owned()] } else { grants }
    }

    fn refusal(&self, walk: &Walk, role: Role, objection: Objection, places: &Places) -> Refusal {
        let file_at = |position: usize| &self.closure[walk.0[position].0.file];
        let (position, span) = &places.spans[0];
        let (file, identity) = (file_at(*position), &self.resolved.identity);
        let package = &self.resolved.packages[file.package];
        let (name, game) = (&package.manifest.name, self.ceiling.map_or("", |ceiling| &ceiling.game));
        let own_entry = format!("[{role}.named.{}]", identity.name);
        let (endowment, why, grants, help) = match &objection {
            Objection::NotGranted(kind) => {
                let why = format!("asks for {}, which the policy does not grant to the {role} role", kind.name());
                (kind.name(), why, self.least_grants(*kind, &places.needed), None)
            }
            Objection::NotAllowed(kind) => {
                let (why, help) = self.ceiling.map(|ceiling| ceiling.objection_to(*kind)).unwrap_or_default();
                (kind.name(), format!("asks for {}, {why}", kind.name()), Vec::new(), Some(help))
            }
            Objection::NotGatekeeper(kind, gatekeeper) => {
                let help = format!("`only_through` names the module {gatekeeper}, and this one is {}", file.hash);
                (
                    kind.name(),
                    format!("asks for {}, which the policy grants only through another module", kind.name()),
                    Vec::new(),
                    Some(help),
                )
            }
            Objection::NotSealable(kind) => {
                (kind.name(), format!("asks for {}, which a sealed cart cannot have", kind.name()), Vec::new(), None)
            }
            Objection::GuestCode(Kind::Compile) => {
                let help = format!("write `literal_starts = false` under {own_entry} in the policy");
                (
                    "$compile",
                    "asks for $compile, and the policy has `literal_starts`".to_owned(),
                    Vec::new(),
                    Some(help),
                )
            }
            Objection::GuestCode(_) => {
                let (rule, other_way) = match self.resolved.sealed {
                    true => ("a sealed cart has literal starts only", "do not seal it".to_owned()),
                    false => (
                        "the policy has `literal_starts`",
                        format!("write `literal_starts = false` under {own_entry} in the policy"),
                    ),
                };
                let help = format!("call it directly, as in $start(on_event, \"worker\"), or {other_way}");
                ("$start", format!("uses $start without a literal name, and {rule}"), Vec::new(), Some(help))
            }
            Objection::Provider(provider, obstacle) => {
                let (why, help) = match obstacle {
                    Obstacle::Sealed => ("a sealed cart cannot have".to_owned(), None),
                    Obstacle::Importer => (
                        "it was not granted".to_owned(),
                        Some("a dependency needs \"native\" in its grant at every step".to_owned()),
                    ),
                    Obstacle::Ceiling => (format!("{game} does not allow its mods"), None),
                    Obstacle::Policy => (format!("`deny_c` forbids in the {role} role"), None),
                };
                let grants = (*obstacle == Obstacle::Policy).then(|| Written::Native.to_string()).into_iter().collect();
                ("native", format!("imports the native provider `{provider}`, which {why}"), grants, help)
            }
        };
        let place = file.place(span);
        let chain: Vec<String> =
            walk.chain(*position).into_iter().map(|file| self.closure.name(self.resolved, file)).collect();
        let mut diagnostic = Diagnostic::error(format!("{name} {why}")).at(place.clone()).maybe_help(help);
        diagnostic = super::relabelled(diagnostic, |path| package.files.label(path))
            .note(format!("import chain: {}", chain.join(" -> ")));
        // A file has a place in the walk for each instance of its package.
        let mut seen = HashSet::from([&file.path]);
        let others = places.spans.iter().filter(|(at, _)| seen.insert(&file_at(*at).path)).take(MAX_OTHER_PLACES);
        let others =
            Vec::from_iter(others.map(|(at, span)| package.files.label(&file_at(*at).place(span).to_string())));
        if !others.is_empty() {
            diagnostic = diagnostic.note(format!("also at {}", others.join(", ")));
        }
        diagnostic = advise_grants(diagnostic, role, identity, &grants);
        Refusal {
            endowment: endowment.to_owned(),
            package: name.clone(),
            file: file.path.clone(),
            line: place.line,
            chain,
            grants,
            diagnostic,
        }
    }
}

/// Adds to a refusal what these grants would allow, and the command that gives them.
pub fn advise_grants(mut diagnostic: Diagnostic, role: Role, identity: &Identity, grants: &[String]) -> Diagnostic {
    for words in grants.iter().filter_map(|grant| sandpit_kernel::plain_words(grant)) {
        diagnostic = diagnostic.note(format!("this would let it {words}"));
    }
    let mut scopes = grants.iter().filter_map(|grant| Some(grant.parse::<Written>().ok()?.scope()?.to_owned()));
    if scopes.any(|scope| Path::new(&scope).is_relative()) {
        diagnostic = diagnostic.note("in the policy, a relative scope starts at the console's home");
    }
    if !grants.is_empty() {
        let list = grants.iter().map(|grant| shell_word(grant)).collect::<Vec<_>>().join(" ");
        diagnostic = diagnostic.help(match role {
            Role::Developer => format!("to allow it: sandpit policy grant {role} {list}"),
            _ => format!(
                "to allow it: sandpit policy grant {role} --name {} {list} --origin {}",
                identity.name,
                shell_word(&identity.origin)
            ),
        });
    }
    diagnostic
}

/// Which halves of `$fs` a mention of one of its members needs.
fn needed_for(kind: Kind, member: Option<&str>) -> Vec<Capability> {
    match member.filter(|_| kind == Kind::Fs) {
        Some("read" | "read_blob" | "list" | "glob") => vec![READ],
        Some("write" | "append" | "rename" | "remove" | "temp_file" | "temp_dir" | "folder") => vec![WRITE],
        _ => capabilities_of(kind),
    }
}

/// Quoted, if need be, so that a shell takes it as one word and expands nothing in it.
pub fn shell_word(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte));
    let text = sandpit_report::harmless_line(text);
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
