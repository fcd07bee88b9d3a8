//! What one build of a package leaves for the next, so that only what changed is compiled, hashed or imported again.

use crate::Shop;
use crate::failure::Result;
use crate::mounts::Files;
use sandpit_cart::Hash;
use sandpit_compiler::Facts;
use sandpit_report::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::rc::Rc;

/// A lone program up to this long is compiled sooner than a memo is written.
const TRIFLING_BYTES: usize = 16 << 10;

/// How much a build had to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub compiled: usize,
    pub imported: usize,
    /// False if the realization was already in the store.
    pub linked: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Compilation {
    /// Empty if there were errors.
    #[serde(with = "serde_bytes")]
    pub pool: Vec<u8>,
    pub facts: Facts,
    /// Their files are named from the package's root.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default, Serialize, Deserialize)]
struct Learned {
    compilations: HashMap<Hash, Rc<Compilation>>,
    /// By the file's address: its revision, and what it hashed to then.
    hashes: HashMap<String, (u128, Hash)>,
    asset_pack: Option<Hash>,
}

pub struct Memo {
    key: Hash,
    last: Learned,
    /// Only what this build used, so that the memo does not grow with every edit.
    next: Learned,
    changed: bool,
    pub work: Work,
}

impl Memo {
    pub fn open(shop: &Shop, key: Hash) -> Self {
        let last: Learned =
            shop.store.memo(key).and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        let next = Learned { asset_pack: last.asset_pack, ..Learned::default() };
        Self { key, last, next, changed: false, work: Work::default() }
    }

    pub fn compilation(&mut self, key: Hash, compile: impl FnOnce() -> Compilation) -> Rc<Compilation> {
        let recall = || {
            self.last.compilations.remove(&key).unwrap_or_else(|| {
                self.changed = true;
                self.work.compiled += 1;
                Rc::new(compile())
            })
        };
        self.next.compilations.entry(key).or_insert_with(recall).clone()
    }

    /// A file's hash, without reading it if it has not been written since the last build.
    pub fn hash(&mut self, files: &Files, path: &str, max_bytes: u64) -> Result<Hash> {
        let stat = files.require_within(path, max_bytes)?;
        let Some(revision) = stat.revision else { return stat.hash.map_or_else(|| files.hash(path), Ok) };
        let address = format!("{}/{path}", files.address());
        let remembered = self.last.hashes.get(&address).filter(|(then, _)| *then == revision).map(|&(_, hash)| hash);
        self.changed |= remembered.is_none();
        let hash = remembered.map_or_else(|| files.hash(path), Ok)?;
        self.next.hashes.insert(address, (revision, hash));
        Ok(hash)
    }

    pub fn last_asset_pack(&self) -> Option<Hash> {
        self.last.asset_pack
    }

    pub fn note_asset_pack(&mut self, pack: Hash) {
        self.changed |= self.next.asset_pack.replace(pack) != Some(pack);
    }

    pub fn save(&self, shop: &Shop) {
        let Learned { compilations, hashes, asset_pack } = &self.next;
        let is_trifling = compilations.len() <= 1
            && compilations.values().all(|compilation| compilation.pool.len() < TRIFLING_BYTES)
            && hashes.is_empty()
            && asset_pack.is_none();
        if self.changed && !is_trifling {
            // A memo that cannot be written costs the next build time, and nothing else.
            let _ = postcard::to_stdvec(&self.next).map(|memo| shop.store.set_memo(self.key, memo));
        }
    }
}
