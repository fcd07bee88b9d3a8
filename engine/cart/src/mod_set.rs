//! The mods that boot beside a game, as the shop resolved them.

use crate::{AssetKind, Bytes, Cart, Hash, PackageId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct ModSet {
    /// In load order.
    pub mods: Vec<LoadedMod>,
    /// The final bytes of each asset that some mod replaced, overlaid or patched. Look here before the owner's cart.
    pub changed: BTreeMap<AssetName, Bytes>,
    /// Enabled mods that cannot load: one entry for each root cause.
    pub left_out: Vec<LeftOut>,
    /// Clashes between mods that do load, as sentences for the player.
    pub clashes: Vec<String>,
    /// Present if anything is `changed`.
    pub edits: Option<Arc<dyn Edits>>,
    pub opened: OpenedFiles,
}

/// The files of a game that its mods name with `$inside`, by package and path.
pub type OpenedFiles = BTreeMap<(PackageId, String), OpenedFile>;

#[derive(Clone, Debug)]
pub struct OpenedFile {
    /// It takes the place of the game's own.
    pub pool: Bytes,
    /// The functions that can be wrapped.
    pub hooks: BTreeSet<String>,
    pub is_viewed: bool,
}

impl ModSet {
    /// Whether these mods can run in a game that began with `opened`.
    pub fn fits(&self, opened: &OpenedFiles) -> bool {
        self.opened.iter().all(|(file, wanted)| {
            opened.get(file).is_some_and(|it| it.hooks.is_superset(&wanted.hooks) && it.is_viewed >= wanted.is_viewed)
        })
    }
}

/// What the mods did to assets, for a console that has to find a fault in that and do without it.
pub trait Edits: std::fmt::Debug + Send + Sync {
    /// What [`ModSet::changed`] would be without the mods of these names.
    fn without(&self, mods: &[&str]) -> BTreeMap<AssetName, Bytes>;

    /// Each thing that one mod changed.
    fn by(&self, name: &str) -> Vec<EditedEntry>;
}

/// One entry of a data file that a mod added, changed or removed, or any other asset that it changed.
#[derive(Clone, Debug, Default)]
pub struct EditedEntry {
    /// The mod's own file, and its line and that line's text if they are known.
    pub file: String,
    pub line: Option<(u32, String)>,
    /// As in "gave `hornet` in `foes` no `radius`, which every other entry has".
    pub account: String,
    /// Whether it has another form than the game's own entries.
    pub is_odd: bool,
    /// The keys and texts in it that the game's own entries do not have, and the fields that these are in.
    pub words: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct LoadedMod {
    pub name: String,
    /// Its realization. The assets that it adds are those of its root package.
    pub cart: Cart,
    /// The name of that realization in the store.
    pub hash: Hash,
    /// Positions of earlier mods without which this one is unloaded.
    pub requires: Vec<usize>,
    /// Positions of earlier mods that it uses when they are present.
    pub optional: Vec<usize>,
    /// Named by `--mod` rather than installed.
    pub in_development: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AssetName {
    /// The package name of the game or mod that owns the asset.
    pub owner: String,
    pub name: String,
    pub kind: AssetKind,
}

#[derive(Clone, Debug)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
    /// The mods that are left out only because they require this one.
    pub dependents: Vec<String>,
}

impl std::fmt::Display for LeftOut {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the mod {} is left out", self.name)?;
        if !self.dependents.is_empty() {
            write!(f, ", and with it {}", self.dependents.join(", "))?;
        }
        write!(f, ": {}", self.reason)
    }
}
