//! Grants as people write them, and the arithmetic by which they only ever narrow.

use sandpit_cart::{Grant, Scope};
use sandpit_kernel::Kind;
use sandpit_report::did_you_mean;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

/// An endowment, or one of the two halves of `$fs`.
pub type Capability = &'static str;

const MAX_SCOPE_BYTES: usize = 4096;

pub const READ: Capability = "$fs:read";
pub const WRITE: Capability = "$fs:write";

pub fn capabilities_of(kind: Kind) -> Vec<Capability> {
    if kind == Kind::Fs { vec![READ, WRITE] } else { vec![kind.name()] }
}

pub fn endowment_named(name: &str) -> Result<Kind, String> {
    let name = format!("${}", name.strip_prefix('$').unwrap_or(name));
    Kind::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| {
        let nearest = did_you_mean(&name, Kind::ALL.iter().map(|kind| kind.name()));
        format!("there is no endowment `{name}`{}", nearest.map(|help| format!("; {help}")).unwrap_or_default())
    })
}

/// One item of a `grant` list.
#[derive(Clone, Debug, PartialEq)]
pub enum Written {
    Everything,
    Native,
    Endowment { kind: Kind, half: Option<Capability>, scope: Option<String> },
}

impl Written {
    pub fn capabilities(&self) -> Vec<Capability> {
        match self {
            Self::Everything => Kind::ALL.iter().copied().flat_map(capabilities_of).collect(),
            Self::Native => Vec::new(),
            Self::Endowment { kind, half, .. } => half.map_or_else(|| capabilities_of(*kind), |half| vec![half]),
        }
    }

    pub fn scope(&self) -> Option<&str> {
        if let Self::Endowment { scope, .. } = self { scope.as_deref() } else { None }
    }

    /// Whether taking this away takes all of `other` too.
    pub fn covers(&self, other: &Self) -> bool {
        let own = self.capabilities();
        let wider = self.scope().is_none() && other.capabilities().iter().all(|capability| own.contains(capability));
        self == other || wider && *other != Self::Native
    }
}

impl FromStr for Written {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        fn split(text: &str) -> (&str, Option<&str>) {
            text.split_once(':').map_or((text, None), |(first, rest)| (first, Some(rest)))
        }
        match text {
            "*" => return Ok(Self::Everything),
            "native" => return Ok(Self::Native),
            "" => return Err("a grant is empty; in a shell, put it in single quotes to keep its `$`".to_owned()),
            _ => {}
        }
        let (name, rest) = split(text);
        let kind = endowment_named(name)?;
        let (half, scope) = match rest.map(split) {
            Some(("read", scope)) if kind == Kind::Fs => (Some(READ), scope),
            Some(("write", scope)) if kind == Kind::Fs => (Some(WRITE), scope),
            Some(_) if kind == Kind::Fs => {
                return Err(format!("`{text}` is not a grant: after `$fs:` comes `read` or `write`, then a scope"));
            }
            Some(_) if !kind.takes_scope() => {
                return Err(format!("`{}` takes no scope; only `$fs:read`, `$fs:write` and `$device` do", kind.name()));
            }
            _ => (None, rest),
        };
        if scope.is_some_and(|scope| !(1..=MAX_SCOPE_BYTES).contains(&scope.len())) {
            return Err(format!("a scope is a path of 1 to {MAX_SCOPE_BYTES} bytes"));
        }
        Ok(Self::Endowment { kind, half, scope: scope.map(str::to_owned) })
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Everything => "*",
            Self::Native => "native",
            Self::Endowment { kind, half, .. } => half.unwrap_or(kind.name()),
        })?;
        self.scope().map_or(Ok(()), |scope| write!(f, ":{scope}"))
    }
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// `path` from `base`, with `.` and `..` worked out on the text alone. Links are the kernel's to judge, at the call.
pub fn resolve_scope(base: &Path, path: &str) -> String {
    let mut resolved = PathBuf::new();
    for component in base.join(path).components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved.to_string_lossy().into_owned()
}

/// What somebody holds: capabilities, each anywhere (`None`) or within some scopes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grants(BTreeMap<Capability, Option<Vec<Scope>>>);

impl Grants {
    pub fn everything() -> Self {
        Self::of([&Written::Everything], Path::new(""))
    }

    /// `base` is the folder of the file that wrote the list.
    pub fn of<'a>(list: impl IntoIterator<Item = &'a Written>, base: &Path) -> Self {
        let mut grants: BTreeMap<_, Vec<Scope>> = BTreeMap::new();
        for written in list {
            let path = written.scope().map(|path| resolve_scope(base, path)).unwrap_or_default();
            for capability in written.capabilities() {
                grants.entry(capability).or_default().push(Scope(vec![path.clone()]));
            }
        }
        // A scope is kept beside a grant of everywhere, since only a scope opens the console's home.
        let named = |scopes: Vec<Scope>| scopes.iter().any(|scope| !scope.is_everywhere()).then_some(scopes);
        Self(grants.into_iter().map(|(capability, scopes)| (capability, named(scopes))).collect())
    }

    /// What a manifest asks for. Its scopes count as granted only as far as they lie within one of the policy's.
    pub fn of_manifest<'a>(list: impl IntoIterator<Item = &'a Written>, base: &Path) -> Self {
        let mut grants = Self::of(list, base);
        // A chain that starts with the empty path is one that a package has chosen, and policy has not named.
        for Scope(chain) in grants.0.values_mut().flatten().flatten() {
            chain.insert(0, String::new());
        }
        grants
    }

    pub fn holds(&self, kind: Kind) -> bool {
        capabilities_of(kind).iter().any(|capability| self.0.contains_key(capability))
    }

    /// Whether the whole of `path` may be reached with `capability`.
    pub fn reaches(&self, capability: Capability, path: &str) -> bool {
        let within = |scopes: &Vec<Scope>| scopes.iter().any(|scope| Path::new(path).starts_with(scope.path()));
        self.0.get(capability).is_some_and(|scopes| scopes.as_ref().is_none_or(within))
    }

    pub fn add_unless_held(&mut self, kind: Kind) {
        if !self.holds(kind) {
            self.0.extend(capabilities_of(kind).into_iter().map(|capability| (capability, None)));
        }
    }

    pub fn remove(&mut self, capabilities: &[Capability]) {
        self.0.retain(|capability, _| !capabilities.contains(capability));
    }

    /// What is both in these grants and in `ceiling`.
    pub fn cut_to(&self, ceiling: &Self) -> Self {
        let common = self.0.iter().filter_map(|(&capability, own)| {
            let scopes = match (own, ceiling.0.get(capability)?) {
                (scopes, None) | (None, scopes) => scopes.clone(),
                (Some(own), Some(outer)) => {
                    Some(own.iter().flat_map(|own| outer.iter().filter_map(|outer| overlap(own, outer))).collect())
                }
            };
            let scopes = scopes.map(without_repeats);
            (scopes != Some(Vec::new())).then_some((capability, scopes))
        });
        Self(common.collect())
    }

    /// The same capabilities, anywhere.
    pub fn unscoped(&self) -> Self {
        Self(self.0.keys().map(|&capability| (capability, None)).collect())
    }

    /// The grants of some endowments, as a plan has them.
    pub fn for_plan(&self, kinds: impl IntoIterator<Item = Kind>) -> Vec<Grant> {
        let held = kinds.into_iter().flat_map(capabilities_of).filter_map(|name| self.0.get_key_value(name));
        held.map(|(&capability, scopes)| Grant { capability: capability.to_owned(), scopes: scopes.clone() }).collect()
    }

    /// Each capability and scope, written out.
    pub fn spelled(&self) -> Vec<String> {
        let spell = |(&capability, scopes): (&Capability, &Option<Vec<Scope>>)| match scopes {
            None => vec![capability.to_owned()],
            Some(scopes) => scopes.iter().map(|scope| scope.spelled(capability)).collect(),
        };
        self.0.iter().flat_map(spell).collect()
    }
}

/// The deeper of two scopes, if one lies in the other. Its chain has every link of both.
fn overlap(first: &Scope, second: &Scope) -> Option<Scope> {
    let nested =
        Path::new(first.path()).starts_with(second.path()) || Path::new(second.path()).starts_with(first.path());
    nested.then(|| {
        let mut chain = [&first.0[..], &second.0[..]].concat();
        chain.sort_by_key(String::len);
        chain.dedup();
        let is_named_by_policy = |Scope(chain): &Scope| !chain[0].is_empty();
        if is_named_by_policy(first) || is_named_by_policy(second) {
            chain.retain(|path| !path.is_empty());
        }
        Scope(chain)
    })
}

/// One scope for each path, so that their number cannot multiply down a tree of dependencies.
fn without_repeats(mut scopes: Vec<Scope>) -> Vec<Scope> {
    scopes.sort_by(|a, b| (a.path(), a.0.len()).cmp(&(b.path(), b.0.len())));
    scopes.dedup_by(|a, b| a.path() == b.path());
    scopes
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn grant_list() -> impl Strategy<Value = Vec<Written>> {
        let written = "\\*|net|env|fs|fs:(read|write)(:/(a|ab|b)(/(a|b|\\.\\.)){0,2})?";
        prop::collection::vec(written.prop_map(|text| text.parse().unwrap()), 0..4)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn a_dependency_reaches_exactly_what_every_importer_above_it_does(
            chain in prop::collection::vec(grant_list(), 1..6),
            path in "(/(a|ab|b)){1,4}",
        ) {
            let lists: Vec<Grants> = chain.iter().map(|list| Grants::of(list, Path::new("/"))).collect();
            let held = lists.iter().fold(Grants::everything(), |importer, list| list.cut_to(&importer));
            for capability in [READ, WRITE, "$net", "$env"] {
                prop_assert_eq!(held.reaches(capability, &path), lists.iter().all(|list| list.reaches(capability, &path)));
            }
        }
    }
}
