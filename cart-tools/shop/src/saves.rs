//! The folders of saves, one to an identity: listing them, moving one to another identity, and going back to a backup.
//!
//! A folder holds generations, `N.save` and `N.kept`, of which the highest is the save. Nothing here loses one.

use crate::build::Reach;
use crate::disk;
use crate::failure::{Context, Result, fail};
use crate::jobs::Saves;
use crate::storage::{Access, Lock, Locking, Storage};
use sandpit_cart::Identity;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, Debug)]
pub struct SavedData {
    /// The folder's name: a package's, and digits that stand for its origin.
    pub id: String,
    pub package: String,
    /// Whether the installed or bundled package of that name is the one that uses it.
    pub in_use: bool,
    /// Newest first: the save, then its backups.
    pub generations: Vec<Generation>,
}

#[derive(Clone, Debug)]
pub struct Generation {
    pub number: u64,
    pub path: PathBuf,
    pub size: u64,
    pub written: SystemTime,
}

fn generations(storage: &dyn Storage, folder: &Path) -> Vec<Generation> {
    let found = storage.list(folder).into_iter().flatten().filter_map(|(name, facts)| {
        let number = name.strip_suffix(".save").or(name.strip_suffix(".kept"))?.parse().ok()?;
        Some(Generation { number, path: folder.join(name), size: facts.size, written: facts.written })
    });
    let mut found: Vec<Generation> = found.collect();
    found.sort_by_key(|generation| std::cmp::Reverse(generation.number));
    found.dedup_by_key(|generation| generation.number);
    found
}

/// A game that is running holds this lock.
fn lock(storage: &dyn Storage, folder: &Path) -> Result<Lock> {
    let path = folder.join("lock");
    match storage.lock(&path, Locking::AloneIfFree) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            fail!("another console is using the saves in {}", folder.display(); "close it, and try again")
        }
        locked => locked.cannot("write", path),
    }
}

/// Makes a copy of a generation the newest in a locked folder.
fn make_newest(storage: &dyn Storage, generation: &Generation, folder: &Path) -> Result<()> {
    let mut next = 1;
    if let Some(newest) = generations(storage, folder).first() {
        // The next game to run tidies old `.save` files away, and leaves `.kept` ones alone.
        storage.rename(&newest.path, &newest.path.with_extension("kept")).cannot("keep", &newest.path)?;
        next = newest.number.saturating_add(1);
    }
    let source = [generation.path.clone(), generation.path.with_extension("kept")]
        .into_iter()
        .find(|path| storage.facts(path).is_ok());
    let bytes = storage.read(&source.unwrap_or_default()).cannot("read", &generation.path)?;
    let path = folder.join(format!("{next}.save"));
    storage.replace(&path, &bytes, Access::Usual).cannot("write", path)
}

impl Saves<'_> {
    fn saves_folder(&self, id: &str) -> PathBuf {
        self.shop.home.join("saves").join(id)
    }

    fn saves_where(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<SavedData>> {
        let folder = self.saves_folder("");
        let library = self.shop.library()?;
        let storage = &*self.shop.storage;
        let entries = disk::if_present(storage.list(&folder)).cannot("read", &folder)?.into_iter().flatten();
        let saves = entries.filter_map(|(id, _)| {
            let package = Some(id.rsplit_once('-')?.0.to_owned()).filter(|package| wanted(package))?;
            let in_use = self.shop.find(&library, &package).is_some_and(|found| found.about.identity().slug() == id);
            Some(SavedData { generations: generations(storage, &folder.join(&id)), id, package, in_use })
        });
        let mut saves: Vec<SavedData> = saves.filter(|saved| !saved.generations.is_empty()).collect();
        saves.sort_by(|one, other| one.id.cmp(&other.id));
        Ok(saves)
    }

    pub fn list(&self) -> Result<Vec<SavedData>> {
        self.saves_where(|_| true)
    }

    /// The saves that a package is offered on being installed: those of the one it replaces, or else the latest
    /// of its name.
    pub(crate) fn earlier_saves(&self, identity: &Identity, replaced: Option<Identity>) -> Option<String> {
        let saves = self.saves_where(|package| package == identity.name).ok()?;
        let replaced = replaced.map(|identity| identity.slug());
        let has_own = saves.iter().any(|saved| saved.id == identity.slug());
        let best =
            saves.into_iter().max_by_key(|saved| (Some(&saved.id) == replaced.as_ref(), saved.generations[0].written));
        best.filter(|_| !has_own).map(|saved| saved.id)
    }

    /// The saves with this id or the start of it; or, by a package's name, the only ones that `fits` leaves.
    pub fn saved(&self, text: &str, fits: impl Fn(&SavedData) -> bool) -> Result<SavedData> {
        let mut saves = self.list()?;
        saves.retain(|saved| saved.package == text || saved.id.starts_with(text) && text.len() > saved.package.len());
        if saves.len() > 1 {
            saves.retain(fits);
        }
        match &saves[..] {
            [only] => Ok(only.clone()),
            _ => {
                fail!("`{text}` does not name exactly one set of saves"; "`sandpit saves` lists them, each with its id")
            }
        }
    }

    /// The identity of an installed or bundled package, or of the one at a path.
    pub fn identity_of(&self, text: &str) -> Result<Identity> {
        match self.shop.installed(text) {
            Err(_) if Path::new(text).exists() => {
                let (package, origin) =
                    self.shop.root_package(&self.shop.source_at(Path::new(text), Reach::Anywhere)?)?;
                Ok(Identity { name: package.manifest.name, origin })
            }
            found => Ok(found?.about.identity()),
        }
    }

    /// Any saves that `to` has already become its backups.
    pub fn move_saves(&self, from: &str, to: &Identity) -> Result<()> {
        if from == to.slug() {
            fail!("those saves belong to {} already", to.name);
        }
        let (from, to) = (self.saves_folder(from), self.saves_folder(&to.slug()));
        let storage = &*self.shop.storage;
        let _locks = (lock(storage, &from)?, lock(storage, &to)?);
        let moving = generations(storage, &from);
        moving.iter().rev().try_for_each(|generation| make_newest(storage, generation, &to))?;
        // Only once every copy is safe does an original go, along with its twin if it was both kept and saved.
        let originals = moving
            .iter()
            .rev()
            .flat_map(|generation| ["kept", "save"].map(|kind| generation.path.with_extension(kind)));
        originals
            .into_iter()
            .try_for_each(|path| disk::if_present(storage.remove(&path)).map(drop).cannot("remove", path))
    }

    /// Makes a backup the save. What was the save becomes a backup.
    pub fn restore_saves(&self, saved: &SavedData, number: u64) -> Result<()> {
        let folder = self.saves_folder(&saved.id);
        let storage = &*self.shop.storage;
        let _lock = lock(storage, &folder)?;
        match generations(storage, &folder).iter().find(|generation| generation.number == number) {
            Some(backup) => make_newest(storage, backup, &folder),
            None => fail!("{} has no backup {number}", saved.id; "`sandpit saves backups {}` lists them", saved.id),
        }
    }
}
