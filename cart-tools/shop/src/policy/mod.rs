//! `policy.toml`: what each role may be given. It is read when something is built, and never when it starts.

mod edit;

pub use edit::Grantee;
pub(crate) use edit::{Draft, parse_grants};

use crate::Shop;
use crate::disk::{self, Access};
use crate::document::Document;
use crate::failure::{Context, Result};
use crate::grants::{Grants, Written, capabilities_of, endowment_named};
use crate::jobs::Permissions;
use crate::manifest::is_package_name;
use sandpit_cart::{Clearance, Form, Hash, Identity, Limits, Role, Terms};
use sandpit_kernel::Kind;
use serde::{Deserialize, Deserializer, de};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use toml::Spanned;

const FILE: &str = "policy.toml";
const DEFAULT: &str = include_str!("default.toml");
const MIB: u64 = 1 << 20;
/// A step is about a nanosecond.
const STEPS_A_SECOND: u64 = 1_000_000_000;

pub(crate) struct Policy {
    roles: Roles,
    /// Relative scopes start here.
    folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Roles {
    #[serde(default)]
    developer: PolicyEntry,
    #[serde(default)]
    cart: PolicyEntry,
    #[serde(default, rename = "mod")]
    mods: PolicyEntry,
    #[serde(default)]
    guest: PolicyEntry,
}

/// A role's table, or one of its named entries.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyEntry {
    origin: Option<Spanned<String>>,
    #[serde(default)]
    grant: Vec<Spanned<Written>>,
    #[serde(default)]
    deny: Vec<Spanned<Written>>,
    deny_c: Option<bool>,
    literal_starts: Option<bool>,
    #[serde(default)]
    only_through: BTreeMap<Endowment, Hash>,
    form: Option<Form>,
    #[serde(default)]
    accept_images: Vec<AcceptedImage>,
    max_steps: Option<Steps>,
    max_memory: Option<Memory>,
    clearance: Option<Clearance>,
    #[serde(default)]
    named: BTreeMap<Spanned<String>, PolicyEntry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a table such as { hash = "blake2:…", target = "…" }"#)]
struct AcceptedImage {
    hash: Hash,
    target: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Endowment(Kind);

impl<'de> Deserialize<'de> for Endowment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        endowment_named(&String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Steps(Option<u64>);

impl TryFrom<toml::Value> for Steps {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value {
            toml::Value::Integer(steps @ 1..) => Ok(Self(Some(steps as u64))),
            toml::Value::Float(steps @ 1.0..) if steps.fract() == 0.0 => Ok(Self(Some(steps as u64))),
            toml::Value::String(text) if text == "unlimited" => Ok(Self(None)),
            _ => Err("`max_steps` is a whole number above 0, or \"unlimited\""),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Memory(u64);

impl TryFrom<toml::Value> for Memory {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let in_units = |text: &str| {
            let mut units = [("KiB", 1 << 10), ("MiB", MIB), ("GiB", MIB << 10)].into_iter();
            units.find_map(|(unit, bytes)| text.strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(bytes))
        };
        let bytes = value.as_integer().and_then(|bytes| bytes.try_into().ok()).or_else(|| in_units(value.as_str()?));
        bytes
            .filter(|&bytes| bytes > 0)
            .map(Self)
            .ok_or("`max_memory` is a number of bytes, or a text such as \"256 MiB\"")
    }
}

/// What policy says to one package in one role.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub role: Role,
    pub grants: Grants,
    /// Endowments that only the module with this hash may mention.
    pub only_through: BTreeMap<Kind, Hash>,
    pub deny_c: bool,
    pub literal_starts: bool,
    pub terms: Terms,
}

/// All of policy that one build depends on.
#[derive(Clone, Debug)]
pub(crate) struct Verdicts {
    pub own: Rules,
    pub guest: Rules,
}

impl Verdicts {
    /// For finding out what a package asks for: it is refused nothing, and its guests get what they do by default.
    pub fn permissive() -> Self {
        let policy = Policy::parse(FILE, DEFAULT.as_bytes(), Path::new("")).expect("the default policy is valid");
        policy.verdicts(Role::Developer, &Identity::default())
    }

    /// Differs whenever a change to the policy could change this build.
    pub fn digest(&self) -> Hash {
        Hash::of(format!("{self:?}").as_bytes())
    }
}

impl Policy {
    fn parse(file: &str, bytes: &[u8], folder: &Path) -> Result<Self> {
        let document = Document::new(file, bytes)?;
        let policy = Self { roles: document.parse()?, folder: folder.to_owned() };
        for role in Role::ALL {
            let table = policy.role(role);
            if let Some(origin) = &table.origin {
                return Err(document.error(origin.span(), "only a named entry has an `origin`").into());
            }
            for (name, entry) in &table.named {
                if !is_package_name(name.get_ref()) {
                    return Err(document
                        .error(name.span(), "a package's name is lower-case letters, digits and hyphens")
                        .into());
                }
                if let Some(inner) = entry.named.keys().next() {
                    return Err(document.error(inner.span(), "a named entry has no named entries of its own").into());
                }
            }
            for entry in table.named.values().chain([table]) {
                if let Some(native) =
                    entry.grant.iter().chain(&entry.deny).find(|item| *item.get_ref() == Written::Native)
                {
                    let error = document.error(native.span(), "in the policy, `deny_c` decides about native providers");
                    return Err(error.help("write `deny_c = false` to accept them").into());
                }
                if let Some(scoped) = entry.deny.iter().find(|item| item.get_ref().scope().is_some()) {
                    return Err(document.error(scoped.span(), "`deny` takes no scope").into());
                }
            }
        }
        Ok(policy)
    }

    fn role(&self, role: Role) -> &PolicyEntry {
        match role {
            Role::Developer => &self.roles.developer,
            Role::Cart => &self.roles.cart,
            Role::Mod => &self.roles.mods,
            Role::Guest => &self.roles.guest,
        }
    }

    /// An entry that names no origin is for any package of its name.
    fn named(&self, role: Role, identity: &Identity) -> Option<&PolicyEntry> {
        let entry = self.role(role).named.get(identity.name.as_str())?;
        entry.origin.as_ref().is_none_or(|origin| *origin.get_ref() == identity.origin).then_some(entry)
    }

    /// Every item of every `grant`.
    pub fn granted(&self) -> impl Iterator<Item = &Written> {
        let entries = Role::ALL.into_iter().flat_map(|role| self.role(role).named.values().chain([self.role(role)]));
        entries.flat_map(|entry| &entry.grant).map(Spanned::get_ref)
    }

    pub fn named_grants(&self, role: Role, identity: &Identity) -> Vec<String> {
        let Some(entry) = self.named(role, identity) else { return Vec::new() };
        let native = (entry.deny_c == Some(false)).then_some(&Written::Native);
        entry.grant.iter().map(Spanned::get_ref).chain(native).map(Written::to_string).collect()
    }

    pub fn verdicts(&self, role: Role, identity: &Identity) -> Verdicts {
        Verdicts { own: self.rules(role, identity), guest: self.rules(Role::Guest, identity) }
    }

    /// A named entry adds to its role's grant, and overrides its other keys.
    fn rules(&self, role: Role, identity: &Identity) -> Rules {
        let entries: Vec<&PolicyEntry> = [self.role(role)].into_iter().chain(self.named(role, identity)).collect();
        let granted = || entries.iter().flat_map(|entry| &entry.grant).map(Spanned::get_ref);
        let everything = granted().any(|item| *item == Written::Everything);
        let mut grants = Grants::of(granted(), &self.folder);
        let mut only_through = BTreeMap::new();
        let mut denied = Vec::new();
        for entry in &entries {
            for capability in entry.grant.iter().flat_map(|item| item.get_ref().capabilities()) {
                only_through.retain(|&kind, _| !capabilities_of(kind).contains(&capability));
                denied.retain(|&other| other != capability);
            }
            only_through.extend(entry.only_through.iter().map(|(endowment, &module)| (endowment.0, module)));
            denied.extend(entry.deny.iter().flat_map(|item| item.get_ref().capabilities()));
        }
        only_through.keys().for_each(|&kind| grants.add_unless_held(kind));
        grants.remove(&denied);

        let (max_steps, max_memory) = match role {
            Role::Developer => (None, 4096 * MIB),
            Role::Cart => (Some(10 * STEPS_A_SECOND), 1024 * MIB),
            Role::Mod | Role::Guest => (Some(STEPS_A_SECOND / 4), 128 * MIB),
        };
        let last_word = || entries.iter().rev();
        let limits = Limits {
            max_steps: last_word().find_map(|entry| entry.max_steps).map_or(max_steps, |steps| steps.0),
            max_memory: last_word().find_map(|entry| entry.max_memory).map_or(max_memory, |memory| memory.0),
        };
        let implied_clearance = if everything { Clearance::Private } else { Clearance::Public };
        Rules {
            role,
            grants,
            only_through,
            deny_c: last_word().find_map(|entry| entry.deny_c).unwrap_or(!everything),
            literal_starts: last_word().find_map(|entry| entry.literal_starts).unwrap_or(false),
            terms: Terms {
                limits,
                form: last_word().find_map(|entry| entry.form).unwrap_or(Form::Native),
                clearance: last_word().find_map(|entry| entry.clearance).unwrap_or(implied_clearance),
            },
        }
    }
}

impl Shop {
    pub(crate) fn policy_path(&self) -> PathBuf {
        self.home.join(FILE)
    }

    /// The policy as the player wrote it. If there is none it is the default, which is written if it can be.
    pub(crate) fn policy_text(&self) -> Result<String> {
        let path = self.policy_path();
        let is_missing = disk::if_present(self.storage.facts(&path)).cannot("read", &path)?.is_none();
        if is_missing && self.storage.create(&path, DEFAULT.as_bytes(), Access::Usual).is_err() {
            return Ok(DEFAULT.to_owned());
        }
        let bytes = self.storage.read(&path).cannot("read", &path)?;
        Ok(Document::new(&path.display().to_string(), &bytes)?.text.to_owned())
    }

    pub(crate) fn parse_policy(&self, text: &str) -> Result<Policy> {
        Policy::parse(&self.policy_path().display().to_string(), text.as_bytes(), &self.home)
    }

    pub(crate) fn policy(&self) -> Result<Policy> {
        self.parse_policy(&self.policy_text()?)
    }
}

impl Permissions<'_> {
    pub fn path(&self) -> PathBuf {
        self.shop.policy_path()
    }

    /// Whether the policy accepts a native image that this machine's generator did not make.
    pub fn accepts_image(&self, role: Role, identity: &Identity, hash: Hash, target: &str) -> Result<bool> {
        let policy = self.shop.policy()?;
        let entries = [policy.role(role)].into_iter().chain(policy.named(role, identity));
        Ok(entries.flat_map(|entry| &entry.accept_images).any(|image| image.hash == hash && image.target == target))
    }
}
