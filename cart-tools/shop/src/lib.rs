//! The shop: store, mounts, resolver, gate, packing and mod sets.
//!
//! Everything is a method of [`Shop`]. Nothing here prints or prompts; what goes wrong comes back as a [`Failure`].

mod authoring;
mod build;
mod change;
mod check;
mod disk;
mod document;
mod export;
mod failure;
mod grants;
mod install;
mod keys;
mod library;
mod lineup;
mod manifest;
mod mods;
mod mounts;
mod packages;
mod policy;
mod portable;
mod publish;
mod saves;
mod stock;
mod store;

pub use authoring::{FoundModule, read_source, source_files};
pub use build::{Realization, Refusal, Summary, UnitSummary, Work, shell_word};
pub use check::Checked;
pub use disk::rewrite;
pub use export::{Export, Runtime};
pub use failure::{Failure, Result};
pub use install::{Consent, Offer};
pub use library::{About, Installed};
pub use lineup::{Explanation, Lineup, ModChoice, Target};
pub use mods::AssetChange;
pub use mounts::{Listing, MountEntry, Question};
pub use policy::Grantee;
pub use publish::{Inspection, Packed};
pub use saves::{Generation, SavedData};
pub use stock::Stock;
pub use store::{Collected, StoreDamage, StoreSize};

use disk::Worth;
use failure::Context;
use sandpit_cart::{Bytes, Hash};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use store::{Note, Store};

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
    store: Store,
    stock: Stock,
    optimize: bool,
    progress: Arc<dyn Fn(&Progress) + Send + Sync>,
}

impl Shop {
    /// Touches no file. `SANDPIT_OPTIMIZE=0` turns the compiler's optimizer off.
    pub fn new(home: &Path, stock: Stock) -> Result<Self> {
        let home = std::path::absolute(home).cannot("find", home)?;
        let optimize = sandpit_compiler::optimizer_is_wanted();
        Ok(Self { store: Store::new(home.join("store")), home, stock, optimize, progress: Arc::new(|_| {}) })
    }

    pub fn with_progress(self, progress: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(progress), ..self }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Held while the policy, the library or the mounts are read in order to be written.
    fn lock_home(&self) -> Result<File> {
        let path = self.home.join(".lock");
        let file = disk::lock_file(&path)?;
        file.lock().cannot("lock", path).map(|()| file)
    }

    /// What [`Self::keep_derived`] kept under this key. Only this machine's own store is asked.
    pub fn derived(&self, key: Hash) -> Option<Bytes> {
        self.store.get(self.store.row(key)?.object)
    }

    pub fn keep_derived(&self, key: Hash, bytes: &[u8]) -> Result<Hash> {
        let _hold = self.store.hold()?;
        let object = self.store.put(bytes, Worth::Rebuildable)?;
        self.store.set_row(key, object, Note::None).map(|()| object)
    }

    pub fn object_path(&self, object: Hash) -> PathBuf {
        self.store.path(object)
    }
}
