//! The shop: store, mounts, resolver, gate, packing and mod sets.
//!
//! A [`Shop`] is one home, and hands out its [jobs]. Nothing here prints or prompts; what goes wrong comes back as a
//! [`Failure`].

mod actions;
mod authoring;
mod build;
mod carried;
mod catalog;
mod change;
mod check;
mod disk;
mod document;
mod documenting;
mod dropped;
mod export;
mod failure;
mod gathering;
mod grants;
mod inference;
mod inside;
mod install;
pub mod jobs;
mod keys;
mod library;
mod lineup;
mod manifest;
mod mods;
mod mounts;
mod packages;
mod plain_words;
mod policy;
mod portable;
mod publish;
mod remix;
mod saves;
mod sets;
mod settings;
mod solve;
mod stock;
pub mod storage;
mod store;
mod ties;

pub use authoring::{FoundModule, check_manifest, read_source, source_files};
pub use build::{Realization, Refusal, Summary, UnitSummary, Work, shell_word};
pub use catalog::{Query, Situation, Standing, Ware, search};
pub use check::Checked;
pub use disk::rewrite;
pub use documenting::Documentation;
pub use export::Export;
pub use failure::{Failure, Result};
pub use gathering::{Entrant, Lacking, Spread, Visit};
pub use inside::Reached;
pub use install::{Answer, Consent, HeldBack, Move, Offer, Request, Step};
pub use library::{About, Installed};
pub use lineup::{Editable, Explanation, Lineup, ModChoice, Target};
pub use mods::{AssetChange, Fault, Remedy};
pub use mounts::{Listing, MountEntry, Question, Supplier};
pub use plain_words::{PLAIN_WORDS, plain_words};
pub use policy::Grantee;
pub use publish::{Inspection, Packed, Published};
pub use remix::Terms;
pub use sandpit_infer::{Manual, Topic};
pub use saves::{Generation, SavedData};
pub use sets::Arrangement;
pub use stock::Stock;
pub use store::{Collected, StoreDamage, StoreSize};
pub use ties::Ties;

use failure::Context;
use sandpit_cart::{Bytes, Cart};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use storage::{DiskStorage, Lock, Locking, Storage};
use store::Store;

/// How far a download or copy has come.
pub struct Progress<'a> {
    pub label: &'a str,
    pub received: u64,
    pub size: Option<u64>,
    pub finished: bool,
}

/// One console's home. It holds no state of its own, so any number may share a home.
#[derive(Clone)]
pub struct Shop {
    home: PathBuf,
    storage: Arc<dyn Storage>,
    store: Store,
    stock: Stock,
    optimize: bool,
    /// Whether its builds can be reloaded in place and debugged.
    editable: bool,
    /// The game that this console was exported with. It is in no library.
    exported: Option<Bytes>,
    progress: Arc<dyn Fn(&Progress) + Send + Sync>,
}

/// `SANDPIT_OPTIMIZE=editable` has every build made so, for testing.
fn is_all_editable() -> bool {
    std::env::var_os("SANDPIT_OPTIMIZE").is_some_and(|setting| setting == "editable")
}

impl Shop {
    /// Touches no file. `SANDPIT_OPTIMIZE=0` turns the compiler's optimizer off.
    pub fn new(home: &Path, stock: Stock) -> Result<Self> {
        Ok(Self::kept_in(Arc::new(DiskStorage), std::path::absolute(home).cannot("find", home)?, stock))
    }

    /// A shop whose home is this path in any storage.
    pub fn kept_in(storage: Arc<dyn Storage>, home: PathBuf, stock: Stock) -> Self {
        let optimize = sandpit_compiler::optimizer_is_wanted();
        let store = Store::new(storage.clone(), home.join("store"));
        Self {
            home,
            storage,
            store,
            stock,
            optimize,
            editable: is_all_editable(),
            exported: None,
            progress: Arc::new(|_| {}),
        }
    }

    pub fn with_progress(self, progress: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(progress), ..self }
    }

    pub fn with_exported(self, exported: Option<Bytes>) -> Self {
        Self { exported, ..self }
    }

    /// The game that this console was exported with, if this is its name.
    pub fn exported_as(&self, name: &str) -> Option<Target> {
        let cart = self.exported.clone()?;
        let is_named = Cart::open(cart.clone()).ok()?.plan().ok()?.root().identity.name == name;
        is_named.then(|| Target::Exported { cart, mods: PathBuf::new() })
    }

    /// The same shop, whose builds are editable or not.
    fn building_editable(&self, editable: bool) -> Self {
        Self { editable: editable || is_all_editable(), ..self.clone() }
    }

    fn compiler_options<'a>(&self, path: &str, shadowed: &'a [&'a str]) -> sandpit_compiler::Options<'a> {
        let usual = sandpit_compiler::Options::for_file(path);
        sandpit_compiler::Options { optimize: self.optimize, editable: self.editable, shadowed, ..usual }
    }

    /// What those options add to the key of anything that is compiled.
    fn compiler_key(&self) -> [u8; 1] {
        [u8::from(self.optimize) | u8::from(self.editable) << 1]
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Held while the policy, the library or the mounts are read in order to be written.
    fn lock_home(&self) -> Result<Lock> {
        let path = self.home.join(".lock");
        self.storage.lock(&path, Locking::Alone).cannot("write", path)
    }

    /// A file of the home.
    fn read_if_present(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        disk::if_present(self.storage.read(path)).cannot("read", path)
    }
}
