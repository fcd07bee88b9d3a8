//! The plan: what the gate decided and the linker found, as plain data. Starting follows it and never reads policy.

use crate::{Hash, Hasher};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Index;

macro_rules! index_into_plan {
    ($($id:ident => $field:ident: $item:ty),*) => {$(
        #[doc = concat!("A position in [`Plan::", stringify!($field), "`]; `plan[id]` looks it up.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl Index<$id> for Plan {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

index_into_plan!(
    PackageId => packages: Package,
    InstanceId => instances: Instance,
    UnitId => units: Unit,
    ProviderId => providers: Provider
);

impl PackageId {
    /// The game, mod or program itself.
    pub const ROOT: Self = Self(0);
}

impl InstanceId {
    /// The root package, holding what policy gave it.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub role: Role,
    pub title: String,
    pub packages: Vec<Package>,
    pub instances: Vec<Instance>,
    pub units: Vec<Unit>,
    /// The program that starts. A mod with no `main.ce` has none.
    pub entry: Option<UnitId>,
    pub providers: Vec<Provider>,
    /// Every endowment that the closure asked policy for, sorted, as in `$frame`.
    pub claims: Vec<String>,
    pub terms: Terms,
    pub screen: Screen,
    pub actions: Vec<Action>,
    pub settings: Vec<Setting>,
    /// Whether players may not rewind or freeze it.
    pub forbids_rewind: bool,
    /// The store object that holds the assets, when this cart does not. The shop joins the two on opening.
    pub detached_assets: Option<Hash>,
}

impl Plan {
    pub fn root(&self) -> &Package {
        &self[PackageId::ROOT]
    }

    pub fn claims(&self, endowment: &str) -> bool {
        self.claims.iter().any(|claim| claim == endowment)
    }

    /// Whether it claims any of the outside endowments.
    pub fn reaches_out(&self) -> bool {
        ["$fs", "$net", "$exec", "$env", "$device"].iter().any(|claim| self.claims(claim))
    }

    pub fn scopes_mut(&mut self) -> impl Iterator<Item = &mut Scope> {
        let grants = self.instances.iter_mut().flat_map(|instance| &mut instance.grants);
        grants.flat_map(|grant| grant.scopes.iter_mut().flatten())
    }
}

/// Who is asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Developer,
    Cart,
    Mod,
    #[default]
    Guest,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Developer, Self::Cart, Self::Mod, Self::Guest];

    pub fn name(self) -> &'static str {
        ["developer", "cart", "mod", "guest"][self as usize]
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl std::str::FromStr for Role {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|role| role.name() == text).ok_or("the roles are developer, cart, mod and guest")
    }
}

/// To whom saves and named grants belong.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    /// `key:HEX`, `git:ADDRESS`, `path:PATH` or `bundled`.
    pub origin: String,
}

impl Identity {
    /// A file name that is this identity's alone, such as `moth-1f0c…`.
    pub fn slug(&self) -> String {
        let digits = Hasher::default().part(&self.name).part(&self.origin).finish().hex();
        format!("{}-{}", self.name, &digits[..32])
    }

    /// A title in the letters that a name may have: `Glass Cannon!` becomes `glass-cannon`. It may come to nothing.
    pub fn name_for(title: &str) -> String {
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words).join("-").to_ascii_lowercase()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub identity: Identity,
    pub version: String,
    /// Of its files, wherever they came from.
    pub contents: Hash,
}

/// One package under one grant. Its `$names` are constants, and its modules run once per actor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub package: PackageId,
    /// What it holds, of what its units mention. Any other `$name` fails when it is used.
    pub grants: Vec<Grant>,
    /// The programs that its units start by a literal name, by that name.
    pub programs: BTreeMap<String, UnitId>,
    /// What a computed name picks among: the package's own `.ce` files without extension, each with its guest or with
    /// why the gate refused it. Empty unless the instance holds `$start` and uses it with a computed name.
    pub guests: BTreeMap<String, Result<Guest, String>>,
    /// Present if it holds `$compile`.
    pub compiling: Option<Compiling>,
}

/// How the programs that `$compile` builds are run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compiling {
    /// It has no units, and holds all that they may claim.
    pub guest: InstanceId,
    pub terms: Terms,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Grant {
    /// An endowment such as `$screen`. `$fs` is always spelled out as `$fs:read` and `$fs:write`.
    pub capability: String,
    /// `None` is anywhere. Only `$fs:read`, `$fs:write` and `$device` have any.
    pub scopes: Option<Vec<Scope>>,
}

/// A chain of absolute paths, each inside the one before: the first that was granted, then every narrowing of it.
/// The whole chain is kept so that a symbolic link named as a narrower scope cannot lead out of a wider one.
/// It starts with the empty path if policy granted everywhere, and a manifest chose the place.
/// An export may hold relative paths, which [`Cart::with_scopes_from`](crate::Cart::with_scopes_from) makes absolute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scope(pub Vec<String>);

impl Scope {
    /// The narrowest path.
    pub fn path(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Whether this stands for an unscoped grant, in a list that also has scopes.
    pub fn is_everywhere(&self) -> bool {
        self.path().is_empty()
    }

    /// As a policy would grant it.
    pub fn spelled(&self, capability: &str) -> String {
        if self.is_everywhere() { capability.to_owned() } else { format!("{capability}:{}", self.path()) }
    }
}

impl Grant {
    /// `$fs` for `$fs:read`.
    pub fn endowment(&self) -> &str {
        self.capability.split(':').next().unwrap_or_default()
    }
}

/// A program started by a computed name. Its unit belongs to an instance of its own, with the guest role's grant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guest {
    pub unit: UnitId,
    pub terms: Terms,
}

/// One source file in one instance. [`Cart::pool`](crate::Cart::pool) and [`Cart::source`](crate::Cart::source) fetch its bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub instance: InstanceId,
    pub package: PackageId,
    /// From the package's root, with `/` and the extension.
    pub path: String,
    /// What each of the pool's imports resolved to, in the pool's order.
    pub imports: Vec<Import>,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Import {
    Unit(UnitId),
    Provider(ProviderId),
}

/// A shared library that the gate accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    /// As in `use("native:name")`.
    pub name: String,
    pub package: PackageId,
    /// The store object to load.
    pub library: Hash,
}

/// The conditions under which a program runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub limits: Limits,
    pub form: Form,
    pub clearance: Clearance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Per turn, or for a mod per frame. `None` is unlimited. `SANDPIT_MAX_STEPS` is applied at start, not here.
    pub max_steps: Option<u64>,
    /// Live bytes.
    pub max_memory: u64,
}

impl Limits {
    /// The stricter of each.
    pub fn and(self, other: Limits) -> Limits {
        let max_steps = self.max_steps.into_iter().chain(other.max_steps).min();
        Limits { max_steps, max_memory: self.max_memory.min(other.max_memory) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Mach,
    Native,
}

/// Whether a heap that has taken in private data may still call `$net` and `$exec`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clearance {
    #[default]
    Public,
    Private,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    /// Up to 256 RGBA colours; empty for the console's own.
    pub palette: Vec<[u8; 4]>,
}

impl Default for Screen {
    fn default() -> Self {
        Self { width: 320, height: 180, palette: Vec::new() }
    }
}

/// One entry of the manifest's `[input]`. Controls are named as in `ShiftLeft` and `pad:east`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    /// What the menu calls it.
    pub title: Option<String>,
    /// Controls that press it beside those that it has already.
    pub added: Vec<String>,
    /// Each player's keys, and every pad's buttons, in place of those that it had.
    pub keys: Option<Vec<Vec<String>>>,
    pub buttons: Option<Vec<String>>,
}

/// One `[settings.NAME]` of the manifest. Its default has been checked against the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    /// What the menu calls it.
    pub title: String,
    pub kind: SettingKind,
    pub default: SettingValue,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Texts or numbers.
    pub choices: Vec<SettingValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SettingKind {
    Number,
    Integer,
    Logical,
    Text,
    Choice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SettingValue {
    Number(f64),
    Logical(bool),
    Text(String),
}

impl std::fmt::Display for SettingValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Logical(logical) => logical.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl Setting {
    /// Whether this setting can take `value`; if not, what it takes, as in "a whole number from 1 to 5".
    pub fn check(&self, value: &SettingValue) -> Result<(), String> {
        let in_range =
            |n: f64| n.is_finite() && self.min.is_none_or(|min| n >= min) && self.max.is_none_or(|max| n <= max);
        let fits = match (self.kind, value) {
            (SettingKind::Number, SettingValue::Number(n)) => in_range(*n),
            (SettingKind::Integer, SettingValue::Number(n)) => in_range(*n) && n.fract() == 0.0,
            (SettingKind::Logical, SettingValue::Logical(_)) | (SettingKind::Text, SettingValue::Text(_)) => true,
            (SettingKind::Choice, _) => self.choices.contains(value),
            _ => false,
        };
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) => format!(" from {min} to {max}"),
            (Some(min), None) => format!(" of at least {min}"),
            (None, Some(max)) => format!(" of at most {max}"),
            (None, None) => String::new(),
        };
        fits.then_some(()).ok_or_else(|| match self.kind {
            SettingKind::Number => format!("a number{range}"),
            SettingKind::Integer => format!("a whole number{range}"),
            SettingKind::Logical => "true or false".to_owned(),
            SettingKind::Text => "a text".to_owned(),
            SettingKind::Choice => {
                format!("one of {}", Vec::from_iter(self.choices.iter().map(ToString::to_string)).join(", "))
            }
        })
    }
}

/// Which call of `$assets` loads an asset. One name may have several kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum AssetKind {
    Image,
    Sound,
    Music,
    Map,
    Font,
    Data,
}

impl AssetKind {
    pub const ALL: [Self; 6] = [Self::Image, Self::Sound, Self::Music, Self::Map, Self::Font, Self::Data];

    pub fn name(self) -> &'static str {
        ["image", "sound", "music", "map", "font", "data"][self as usize]
    }
}
