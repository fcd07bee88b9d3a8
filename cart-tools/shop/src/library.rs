//! The player's library: which games and mods are installed, which mods are on, and in what order.

use crate::Shop;
use crate::build::{BUNDLED, Draft, Reach, Source};
use crate::failure::{Context, Failure, Result, fail};
use crate::jobs::Packages;
use crate::manifest::Manifest;
use crate::packages::cover_in;
use crate::policy::Grantee;
use crate::storage::Access;
use sandpit_cart::{Bytes, Hash, Identity, Role};
use sandpit_kernel::Kind;
use sandpit_report::{Diagnostic, Severity, did_you_mean};
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const FILE: &str = "library.json";
const FORMAT: u32 = 1;

/// What a package's manifest says of it, and whose it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    pub name: String,
    pub title: String,
    pub version: String,
    pub description: String,
    #[serde(default)]
    pub authors: Vec<String>,
    pub origin: String,
    /// The game that it is a mod of.
    pub game: Option<String>,
    pub requires: Vec<String>,
    /// What its author says that it needs.
    pub capabilities: Vec<String>,
    /// The index that a game suggests for its mods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

impl About {
    pub(crate) fn new(manifest: &Manifest, origin: String) -> Self {
        Self {
            name: manifest.name.clone(),
            title: manifest.title.clone(),
            version: manifest.version.to_string(),
            description: manifest.description.clone(),
            authors: manifest.authors.clone(),
            index: manifest.mods.index.clone(),
            origin,
            game: manifest.modifies.as_ref().map(|table| table.game.clone()),
            requires: manifest.modifies.iter().flat_map(|table| table.requires.keys().cloned()).collect(),
            capabilities: manifest.capabilities.iter().flatten().map(ToString::to_string).collect(),
            folder: None,
        }
    }

    pub fn semver(&self) -> Version {
        self.version.parse().unwrap_or(Version::new(0, 0, 0))
    }

    /// Whether its origin is only where it was found.
    pub(crate) fn is_unsigned(&self) -> bool {
        self.origin != BUNDLED && !self.origin.starts_with("key:")
    }

    /// The role in which a player's console builds it.
    pub fn role(&self) -> Role {
        if self.game.is_some() { Role::Mod } else { Role::Cart }
    }

    pub(crate) fn grantee(&self) -> Grantee {
        Grantee::package(self.role(), &self.identity())
    }

    pub fn identity(&self) -> Identity {
        Identity { name: self.name.clone(), origin: self.origin.clone() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Installed {
    #[serde(flatten)]
    pub about: About,
    /// Always true of a game.
    pub enabled: bool,
    pub bundled: bool,
    pub claims: Vec<String>,
    /// What the policy grants it by name, beyond its role.
    pub grants: Vec<String>,
    /// Its claims that the policy does not grant now.
    pub withheld: Vec<String>,
    /// The version or range that updates stay within.
    pub pin: Option<String>,
    /// The other versions that can be gone back to, the last used first.
    pub kept: Vec<String>,
}

/// The settings of one package that the player has changed.
pub(crate) type Values = BTreeMap<String, serde_json::Value>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LibraryEntry {
    pub about: About,
    pub cart: Hash,
    /// What `update` installs again. After an index's name for it comes its pin, if it has one.
    pub source: String,
    pub claims: Vec<String>,
    /// The pin of a package that is not from an index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place_pin: Option<VersionReq>,
    /// Versions that were installed before, the last first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Kept>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_set: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub version: String,
    pub cart: Hash,
}

/// One game's choice of mods.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub enabled: BTreeSet<String>,
    pub order: Vec<String>,
    /// By mod, the settings that importing a set wrote over.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, Values>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Library {
    pub format: u32,
    pub packages: BTreeMap<String, LibraryEntry>,
    /// Mods, installed or bundled.
    pub enabled: BTreeSet<String>,
    /// By game, the order that the player asked for.
    pub order: BTreeMap<String, Vec<String>>,
    /// By game, then by name.
    pub profiles: BTreeMap<String, BTreeMap<String, Profile>>,
    /// Packages that are gone, and whose grants may still be in the policy because a console was killed just then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leaving: Vec<About>,
}

/// An installed or bundled package.
#[derive(Clone)]
pub(crate) struct Shelved {
    pub about: About,
    pub source: Source,
}

impl LibraryEntry {
    /// Whether nothing but a set's word says where it came from.
    pub fn is_unproven(&self) -> bool {
        self.from_set && self.about.is_unsigned()
    }

    pub fn shelved(&self) -> Shelved {
        Shelved { about: self.about.clone(), source: Source::Held { identity: self.about.identity(), cart: self.cart } }
    }
}

impl Shop {
    pub(crate) fn library(&self) -> Result<Library> {
        let path = self.home.join(FILE);
        let Some(bytes) = self.read_if_present(&path)? else {
            return Ok(Library { format: FORMAT, ..Library::default() });
        };
        let library: Library = serde_json::from_slice(&bytes).map_err(|error| {
            let error =
                Diagnostic::error(format!("the library cannot be read: {error}")).in_file(path.display().to_string());
            error.help("mend it, or move it away and install your games and mods again; saves are not affected")
        })?;
        if library.format != FORMAT {
            fail!("{} has format {}, and this console reads format {FORMAT}", path.display(), library.format);
        }
        Ok(library)
    }

    /// For what only plays or looks: a library that cannot be read counts as empty, so bundled games and folders still
    /// play. Nothing that writes the library or drops objects may use this.
    pub(crate) fn library_or_empty(&self) -> Library {
        self.library().unwrap_or_default()
    }

    /// A warning, if what is installed is being left out because the library cannot be read.
    pub fn library_damage(&self) -> Option<Diagnostic> {
        let error = self.library().err()?.diagnostics.into_iter().next()?;
        Some(
            Diagnostic { severity: Severity::Warning, ..error }.note("until then, only bundled games and folders play"),
        )
    }

    /// The home must be locked.
    pub(crate) fn save_library(&self, library: &Library) -> Result<()> {
        let path = self.home.join(FILE);
        let bytes = serde_json::to_vec_pretty(library).cannot("write", &path)?;
        self.storage.replace(&path, &bytes, Access::Usual).cannot("write", path)
    }

    pub(crate) fn edit_library(&self, edit: impl FnOnce(&mut Library) -> Result<()>) -> Result<()> {
        let _lock = self.lock_home()?;
        let mut library = self.library()?;
        edit(&mut library)?;
        self.save_library(&library)
    }

    fn bundled(&self, name: &str) -> Option<Shelved> {
        let source = Source::Bundled(name.to_owned());
        let (package, origin) = self.root_package(&source).ok()?;
        Some(Shelved { about: About::new(&package.manifest, origin), source })
    }

    /// An installed package stands in front of a bundled one of its name.
    pub(crate) fn find(&self, library: &Library, name: &str) -> Option<Shelved> {
        library.packages.get(name).map(LibraryEntry::shelved).or_else(|| self.bundled(name))
    }

    fn names<'a>(&'a self, library: &'a Library) -> BTreeSet<&'a str> {
        library.packages.keys().map(String::as_str).chain(self.stock.bundled_names()).collect()
    }

    pub(crate) fn require(&self, library: &Library, name: &str) -> Result<Shelved> {
        self.find(library, name).ok_or_else(|| {
            if let Err(unreadable) = self.library() {
                return unreadable;
            }
            let error = Diagnostic::error(format!("{name} is not installed")).help("`sandpit list` shows what is");
            Failure::from(error.maybe_help(did_you_mean(name, self.names(library))))
        })
    }

    pub(crate) fn installed(&self, name: &str) -> Result<Shelved> {
        self.require(&self.library_or_empty(), name)
    }

    /// `None` if its cart is missing or damaged.
    pub(crate) fn manifest_of(&self, package: &Shelved) -> Option<Manifest> {
        Some(self.root_package(&package.source).ok()?.0.manifest)
    }

    /// Everything installed or bundled, by name.
    pub(crate) fn shelved(&self, library: &Library) -> Vec<Shelved> {
        self.names(library).into_iter().filter_map(|name| self.find(library, name)).collect()
    }
}

impl Packages<'_> {
    /// Games and mods, bundled ones too, by name.
    pub fn list(&self) -> Result<Vec<Installed>> {
        // A broken policy is for whatever builds next to report; the player can still see what they have.
        let library = self.shop.library_or_empty();
        let policy = self.shop.policy().ok();
        let describe = |Shelved { about, source }| {
            let entry = library.packages.get(&about.name);
            let kept = entry.iter().flat_map(|entry| &entry.kept).filter(|kept| self.shop.store.has(kept.cart));
            let claims = match entry {
                Some(entry) => entry.claims.clone(),
                None => Draft::new(self.shop, &source)
                    .and_then(|draft| draft.summary())
                    .map(|summary| summary.claims)
                    .unwrap_or_default(),
            };
            let role = about.role();
            let identity = about.identity();
            let held = policy.as_ref().map(|policy| policy.verdicts(role, &identity).own.grants).unwrap_or_default();
            Installed {
                enabled: about.game.is_none() || library.enabled.contains(&about.name),
                bundled: about.origin == BUNDLED,
                grants: policy.as_ref().map(|policy| policy.named_grants(role, &identity)).unwrap_or_default(),
                withheld: claims
                    .iter()
                    .filter(|claim| Kind::from_name(claim).is_some_and(|kind| !held.holds(kind)))
                    .cloned()
                    .collect(),
                pin: entry.and_then(LibraryEntry::pin_in_words),
                kept: kept.map(|kept| kept.version.clone()).collect(),
                claims,
                about,
            }
        };
        Ok(self.shop.shelved(&library).into_iter().map(describe).collect())
    }

    /// The `cover.png` of an installed or bundled package.
    pub fn cover(&self, name: &str) -> Option<Bytes> {
        cover_in(&self.shop.root_package(&self.shop.installed(name).ok()?.source).ok()?.0.files)
    }

    /// Reads the manifest of the package at a path, and builds nothing.
    pub fn about(&self, path: &Path) -> Result<About> {
        let (package, origin) = self.shop.root_package(&self.shop.source_at(path, Reach::Anywhere)?)?;
        Ok(About { folder: package.files.folder(), ..About::new(&package.manifest, origin) })
    }
}
