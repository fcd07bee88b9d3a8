//! Measuring, verifying, repairing and collecting the store.

use super::{DAY, Note, Row, Store, age, references};
use crate::disk;
use crate::failure::{Context, Result, fail};
use crate::jobs::Upkeep;
use crate::storage::{Facts, Locking, Worth};
use sandpit_cart::{Bytes, Hash};
use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// A build that has not been used for this long is forgotten.
const EXPIRY: Duration = DAY.saturating_mul(30);

pub struct StoreSize {
    pub objects: usize,
    pub bytes: u64,
    pub rows: usize,
}

#[derive(Default)]
pub struct Collected {
    pub objects: usize,
    pub bytes: u64,
}

#[derive(Default)]
pub struct StoreDamage {
    /// Objects that do not hash to their names.
    pub objects: Vec<Hash>,
    /// Rows that cannot be read, or whose object is gone or damaged.
    pub rows: usize,
    /// Installed packages whose cart is gone or damaged, each with where it was installed from.
    pub packages: Vec<(String, String)>,
}

struct StoredFile<'a> {
    store: &'a Store,
    path: PathBuf,
    /// `None` for a file that was never finished.
    name: Option<Hash>,
    facts: Facts,
}

impl StoredFile<'_> {
    fn row(&self) -> Option<Row> {
        self.name.and(self.store.read_row(&self.path, self.facts))
    }

    fn remove(&self) -> Result<()> {
        self.store.remove(&self.path)
    }
}

impl Store {
    fn files(&self, part: &str) -> Result<Vec<StoredFile<'_>>> {
        let folder = self.folder.join(part);
        let entries = disk::if_present(self.storage.list(&folder)).cannot("read", &folder)?;
        let files = entries.into_iter().flatten().filter_map(|(name, facts)| {
            let hash = format!("blake2:{name}").parse().ok();
            let ours = hash.is_some() || name.starts_with(disk::UNFINISHED);
            ours.then(|| StoredFile { store: self, path: folder.join(name), name: hash, facts })
        });
        Ok(files.collect())
    }
}

impl Upkeep<'_> {
    /// What [`Self::keep_derived`] kept under this key. Only this machine's own store is asked.
    pub fn derived(&self, key: Hash) -> Option<Bytes> {
        self.shop.store.get(self.shop.store.row(key)?.object)
    }

    pub fn keep_derived(&self, key: Hash, bytes: &[u8]) -> Result<Hash> {
        let _hold = self.shop.store.hold()?;
        let object = self.shop.store.put(bytes, Worth::Rebuildable)?;
        self.shop.store.set_row(key, object, Note::None).map(|()| object)
    }

    pub fn object_path(&self, object: Hash) -> PathBuf {
        self.shop.store.path(object)
    }

    pub fn size(&self) -> Result<StoreSize> {
        let objects = self.shop.store.files("objects")?;
        let bytes = objects.iter().map(|file| file.facts.size).sum();
        Ok(StoreSize { objects: objects.len(), bytes, rows: self.shop.store.files("catalog")?.len() })
    }

    /// Hashes every object. Repairing removes what is damaged, so that it is built again, and asks the mounts for the
    /// carts of installed packages.
    pub fn verify(&self, repair: bool) -> Result<StoreDamage> {
        let mut damage = StoreDamage::default();
        let mut sound = HashSet::new();
        // Rows are listed first: another console writes them last, so each one's objects are then seen too.
        let rows = self.shop.store.files("catalog")?;
        let installed = self.shop.library()?.packages;
        for file in self.shop.store.files("objects")? {
            let Some(object) = file.name else { continue };
            if self.shop.store.get(object).is_some_and(|bytes| Hash::of(&bytes) == object) {
                sound.insert(object);
            } else {
                damage.objects.push(object);
                repair.then(|| file.remove()).transpose()?;
            }
        }
        let is_whole = |object| {
            let needed = || self.shop.store.cart(object).map(|cart| references(&cart)).unwrap_or_default();
            sound.contains(&object) && needed().iter().all(|object| sound.contains(object))
        };
        for file in
            rows.iter().filter(|file| file.name.is_some() && !file.row().is_some_and(|row| is_whole(row.object)))
        {
            damage.rows += 1;
            repair.then(|| file.remove()).transpose()?;
        }
        for (name, entry) in installed.into_iter().filter(|(_, entry)| !sound.contains(&entry.cart)) {
            if !(repair && self.shop.installer().fetch_again(&entry)) {
                damage.packages.push((name, entry.source));
            }
        }
        Ok(damage)
    }

    /// Evicts the objects that nothing refers to. With `everything`, every build and earlier version is forgotten first.
    pub fn collect(&self, everything: bool) -> Result<Collected> {
        match self.collect_older(if everything { None } else { Some(EXPIRY) }, Duration::ZERO)? {
            Some(collected) => Ok(collected),
            None => fail!("another console is writing to the store"; "try again when it has finished"),
        }
    }

    /// Forgets every build, and keeps all that could not be made again.
    pub fn forget_builds(&self) -> Result<()> {
        self.collect_older(Some(Duration::ZERO), Duration::ZERO).map(drop)
    }

    /// Collects at most once a day. What was built lately stays, so that a hash that `build` printed still starts.
    pub(crate) fn collect_if_due(&self) {
        if self.shop.storage.facts(&self.shop.store.lock_path()).is_ok_and(|facts| age(facts) > DAY) {
            // The build has succeeded, and `store collect` reports whatever stands in the way of this.
            let _ = self.collect_older(Some(EXPIRY), EXPIRY);
        }
    }

    fn collect_older(&self, row_expiry: Option<Duration>, object_grace: Duration) -> Result<Option<Collected>> {
        let path = self.shop.store.lock_path();
        let _lock = match self.shop.storage.lock(&path, Locking::AloneIfFree) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(None),
            locked => locked.cannot("write", &path)?,
        };
        self.shop.storage.set_date(&path, SystemTime::now()).cannot("write", &path)?;
        let mut live = HashSet::new();
        for entry in self.shop.library()?.packages.values() {
            live.insert(entry.cart);
            live.extend(entry.kept.iter().filter(|_| row_expiry.is_some()).map(|kept| kept.cart));
        }
        let is_recent = |file: &StoredFile| row_expiry.is_some_and(|expiry| age(file.facts) < expiry);
        for file in self.shop.store.files("catalog")? {
            match file.row().filter(|row| is_recent(&file) || row.note == Note::Locked && row_expiry.is_some()) {
                Some(row) => {
                    live.extend(self.shop.store.cart(row.object).iter().flat_map(references).chain([row.object]))
                }
                None => file.remove()?,
            }
        }
        self.shop.store.files("memos")?.iter().filter(|file| !is_recent(file)).try_for_each(StoredFile::remove)?;
        let mut collected = Collected::default();
        for file in self.shop.store.files("objects")? {
            let kept = file.name.is_some_and(|object| live.contains(&object) || age(file.facts) < object_grace);
            // Windows will not remove an object that a running game has mapped; it goes next time.
            if !kept && file.remove().is_ok() {
                collected.objects += 1;
                collected.bytes += file.facts.size;
            }
        }
        Ok(Some(collected))
    }
}
