//! Puts the gate's objections into words: where each thing was asked for, and what would grant it.

use super::{Gate, Objection, Obstacle, Places};
use crate::build::holders::Walk;
use crate::build::relabelled;
use crate::grants::{Capability, READ, WRITE, Written};
use sandpit_cart::{Hash, Identity, Role};
use sandpit_kernel::Kind;
use sandpit_report::Diagnostic;
use serde::Serialize;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

/// A refusal shows its first place in full, and names this many others.
const MAX_OTHER_PLACES: usize = 8;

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

struct Wording {
    endowment: &'static str,
    /// The clause that follows the package's name.
    why: String,
    grants: Vec<String>,
    help: Option<String>,
}

impl Wording {
    fn asks_for(kind: Kind, obstacle: &str) -> Self {
        let endowment = kind.name();
        Self { endowment, why: format!("asks for {endowment}, {obstacle}"), grants: Vec::new(), help: None }
    }

    fn help(self, help: String) -> Self {
        Self { help: Some(help), ..self }
    }
}

impl Gate<'_> {
    pub(super) fn refusal(&self, walk: &Walk, role: Role, objection: &Objection, places: &Places) -> Refusal {
        let file_at = |position: usize| &self.closure[walk.node(position).file];
        let (position, span) = &places.spans[0];
        let file = file_at(*position);
        let package = &self.resolved.packages[file.package];
        let name = &package.manifest.name;
        let Wording { endowment, why, grants, help } = self.wording(objection, role, file.hash, &places.needed);
        let place = file.place(span);
        let chain: Vec<String> =
            walk.chain(*position).into_iter().map(|file| self.closure.name(self.resolved, file)).collect();
        let mut diagnostic = Diagnostic::error(format!("{name} {why}")).at(place.clone()).maybe_help(help);
        diagnostic = relabelled(diagnostic, |path| package.files.label(path))
            .note(format!("import chain: {}", chain.join(" -> ")));
        // A file has a place in the walk for each instance of its package.
        let mut seen = HashSet::from([&file.path]);
        let others = places.spans.iter().filter(|(at, _)| seen.insert(&file_at(*at).path)).take(MAX_OTHER_PLACES);
        let others: Vec<_> =
            others.map(|(at, span)| package.files.label(&file_at(*at).place(span).to_string())).collect();
        if !others.is_empty() {
            diagnostic = diagnostic.note(format!("also at {}", others.join(", ")));
        }
        Refusal {
            endowment: endowment.to_owned(),
            package: name.clone(),
            file: file.path.clone(),
            line: place.line,
            chain,
            diagnostic: advise_grants(diagnostic, role, &self.resolved.identity, &grants),
            grants,
        }
    }

    fn wording(&self, objection: &Objection, role: Role, module: Hash, needed: &BTreeSet<Capability>) -> Wording {
        let own_entry = format!("[{role}.named.{}]", self.resolved.identity.name);
        let allow_guests = format!("write `literal_starts = false` under {own_entry} in the policy");
        match *objection {
            Objection::NotGranted(kind) => Wording {
                grants: self.least_grants(kind, needed),
                ..Wording::asks_for(kind, &format!("which the policy does not grant to the {role} role"))
            },
            Objection::NotAllowed(kind) => {
                let (why, help) = self.ceiling.map(|ceiling| ceiling.objection_to(kind)).unwrap_or_default();
                Wording::asks_for(kind, &why).help(help)
            }
            Objection::NotGatekeeper(kind, gatekeeper) => {
                Wording::asks_for(kind, "which the policy grants only through another module")
                    .help(format!("`only_through` names the module {gatekeeper}, and this one is {module}"))
            }
            Objection::NotSealable(kind) => Wording::asks_for(kind, "which a sealed cart cannot have"),
            Objection::GuestCode(Kind::Compile) => {
                Wording::asks_for(Kind::Compile, "and the policy has `literal_starts`").help(allow_guests)
            }
            Objection::GuestCode(kind) => {
                let (rule, other_way) = match self.resolved.sealed {
                    true => ("a sealed cart has literal starts only", "do not seal it"),
                    false => ("the policy has `literal_starts`", allow_guests.as_str()),
                };
                Wording {
                    endowment: kind.name(),
                    why: format!("uses $start without a literal name, and {rule}"),
                    grants: Vec::new(),
                    help: Some(format!("call it directly, as in $start(on_event, \"worker\"), or {other_way}")),
                }
            }
            Objection::Provider(ref provider, obstacle) => self.wording_for_provider(provider, obstacle, role),
        }
    }

    fn wording_for_provider(&self, provider: &str, obstacle: Obstacle, role: Role) -> Wording {
        let refused = |why: &str| Wording {
            endowment: "native",
            why: format!("imports the native provider `{provider}`, which {why}"),
            grants: Vec::new(),
            help: None,
        };
        match obstacle {
            Obstacle::Sealed => refused("a sealed cart cannot have"),
            Obstacle::Importer => refused("it was not granted")
                .help("a dependency needs \"native\" in its grant at every step".to_owned()),
            Obstacle::Ceiling => {
                let game = self.ceiling.map_or("", |ceiling| &ceiling.game);
                refused(&format!("{game} does not allow its mods"))
            }
            Obstacle::Policy => Wording {
                grants: vec![Written::Native.to_string()],
                ..refused(&format!("`deny_c` forbids in the {role} role"))
            },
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
}

/// Adds to a refusal what these grants would allow, and the command that gives them.
pub fn advise_grants(mut diagnostic: Diagnostic, role: Role, identity: &Identity, grants: &[String]) -> Diagnostic {
    for words in grants.iter().filter_map(|grant| crate::plain_words(grant)) {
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

/// Quoted, if need be, so that a shell takes it as one word and expands nothing in it.
pub fn shell_word(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte));
    let text = sandpit_report::harmless_line(text);
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
