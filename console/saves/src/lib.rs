//! Keeps saves on disk, so that none is ever lost: not to a crash, a full disk, an update or a second console.

mod backups;
mod file;
mod folder;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use backups::{Backup, backups, restore};
pub use file::{SaveFile, Unreadable};
pub use folder::newest;
use sandpit_cart::Identity;
use sandpit_devices::save::{Changes, Save, SaveStore};

/// How long a change may wait, so that a game that saves in every frame does not write in every frame.
const WRITE_INTERVAL: Duration = Duration::from_millis(400);

/// The saves of one running game and its mods. Changes are written by a thread, and once more on dropping this.
pub struct DiskSaves {
    folder: PathBuf,
    identities: BTreeMap<String, Identity>,
    shared: Arc<Shared>,
    /// Dropping this ends the thread, which starts with the first change.
    thread: Option<Sender<()>>,
}

/// The game takes only the first lock, which is never held while a disk is waited for.
#[derive(Default)]
struct Shared {
    memory: Mutex<Memory>,
    disk: Mutex<Disk>,
}

#[derive(Default)]
struct Memory {
    edition: String,
    game: String,
    /// Each as it was loaded, but for its changes and the mods that it has been written with.
    files: BTreeMap<String, SaveFile>,
    unwritten: BTreeSet<String>,
    notices: Vec<String>,
}

#[derive(Default)]
struct Disk {
    writers: BTreeMap<String, folder::Writer>,
    /// The owners whose last write failed, of which the player has been told.
    failing: BTreeSet<String>,
}

impl DiskSaves {
    /// `folder` holds a folder for each identity. Nothing is touched until a save is loaded.
    pub fn new(folder: PathBuf) -> DiskSaves {
        DiskSaves { folder, identities: BTreeMap::new(), shared: Arc::default(), thread: None }
    }

    /// Names the game and then the mods that run with it, each with its version. Call it again when they change.
    pub fn set_packages<'a>(&mut self, packages: impl IntoIterator<Item = (&'a Identity, &'a str)>) {
        self.flush();
        let mut edition = BTreeSet::new();
        for (identity, version) in packages {
            if edition.is_empty() {
                lock(&self.shared.memory).game.clone_from(&identity.name);
            }
            edition.insert(format!("{} {version}", identity.name));
            if self.identities.insert(identity.name.clone(), identity.clone()).is_some_and(|old| old != *identity) {
                lock(&self.shared.disk).writers.remove(&identity.name);
                lock(&self.shared.memory).files.remove(&identity.name);
            }
        }
        lock(&self.shared.memory).edition = Vec::from_iter(edition).join(", ");
    }

    /// The mods that a loaded save had when it was last stored before this run, and all that it has ever had.
    pub fn played_with(&self, owner: &str) -> (Vec<String>, Vec<String>) {
        let memory = lock(&self.shared.memory);
        let mods = |file: &SaveFile| (file.last_played_with(), file.mods.iter().cloned().collect());
        memory.files.get(owner).map(mods).unwrap_or_default()
    }

    /// Writes what is unwritten now. Call it before taking the last notices.
    pub fn flush(&self) {
        self.shared.flush();
    }
}

impl SaveStore for DiskSaves {
    fn load(&mut self, owner: &str) -> Save {
        if let Some(file) = lock(&self.shared.memory).files.get(owner) {
            return file.save.clone();
        }
        let Some(identity) = self.identities.get(owner) else { return Save::default() };
        let opened = folder::open(&self.folder.join(identity.slug()));
        if let Some(writer) = opened.writer {
            let mut disk = lock(&self.shared.disk);
            disk.failing.extend((!writer.has_lock()).then(|| owner.into()));
            disk.writers.insert(owner.into(), writer);
        }
        let (edition, save, mods) = opened.file.map(|file| (file.edition, file.save, file.mods)).unwrap_or_default();
        let mut memory = lock(&self.shared.memory);
        memory.notices.extend(opened.troubles.iter().map(|trouble| format!("{owner} {trouble}")));
        memory.files.insert(owner.into(), SaveFile { identity: identity.clone(), edition, save: save.clone(), mods });
        save
    }

    fn commit(&mut self, owner: &str, changes: &Changes) {
        let mut memory = lock(&self.shared.memory);
        let Some(file) = memory.files.get_mut(owner) else { return };
        file.save.apply(changes);
        memory.unwritten.insert(owner.into());
        self.thread.get_or_insert_with(|| {
            let (alive, dropped) = mpsc::channel();
            let shared = self.shared.clone();
            // Where there are no threads, as in a browser, the console calls `flush`.
            _ = std::thread::Builder::new().spawn(move || {
                while dropped.recv_timeout(WRITE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    shared.flush();
                }
            });
            alive
        });
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut lock(&self.shared.memory).notices)
    }
}

impl Drop for DiskSaves {
    fn drop(&mut self) {
        self.flush();
        lock(&self.shared.disk).writers.clear();
    }
}

impl Shared {
    fn flush(&self) {
        let Disk { writers, failing } = &mut *lock(&self.disk);
        for (owner, writer) in writers {
            let mut memory = lock(&self.memory);
            let Memory { edition, game, files, unwritten, .. } = &mut *memory;
            let Some(held) = unwritten.take(owner).and_then(|owner| files.get_mut(&owner)) else { continue };
            let mut file = SaveFile { edition: edition.clone(), ..held.clone() };
            if owner == game {
                held.mods.extend(file.companions().map(String::from));
            } else {
                held.mods.clear();
            }
            file.mods.clone_from(&held.mods);
            drop(memory);
            let outcome = writer.write(&file, false);
            let mut memory = lock(&self.memory);
            match outcome {
                Ok(()) if failing.remove(owner) => memory.notices.push(format!("{owner} is being saved again")),
                Ok(()) => {}
                Err(error) => {
                    memory.unwritten.insert(owner.clone());
                    if failing.insert(owner.clone()) {
                        memory.notices.push(format!("{owner} could not be saved: {error}; its earlier save is kept"));
                    }
                }
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
