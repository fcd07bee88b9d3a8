//! One identity's folder of saves.
//!
//! No file is ever written over. Each write makes the next generation, `N.save`, and the newest that can be read is
//! the save. The one before it and the one that the session began with stay as backups. `N.kept` is a generation set
//! aside because the game or its mods changed, and `0.kept` the empty save that a game had before any mod. Only files that could be
//! read are ever deleted.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sandpit_disk::{Worth, lock_file, replace};

use crate::file::{SaveFile, Unreadable};

/// How many of the saves that were set aside are kept, besides the last from before each mod.
const MOST_KEPT: usize = 20;
pub const GENERATIONS: &[&str] = &["save", "kept"];

/// The newest save in a folder that can be read, if there is one.
pub fn newest(folder: &Path) -> Option<SaveFile> {
    Search::of(folder).ok()?.found.map(|(_, file)| file)
}

#[derive(Default)]
struct Search {
    found: Option<(PathBuf, SaveFile)>,
    /// The files that are newer than it.
    passed_over: Vec<(PathBuf, Unreadable)>,
    last_generation: u64,
}

impl Search {
    fn of(folder: &Path) -> io::Result<Search> {
        let files = generations(folder, GENERATIONS)?;
        let last_generation = files.first().map_or(0, |&(generation, _)| generation);
        let mut search = Search { found: None, passed_over: Vec::new(), last_generation };
        for (_, path) in files {
            match SaveFile::read(&path) {
                Ok(file) => return Ok(Search { found: Some((path, file)), ..search }),
                Err(why) => search.passed_over.push((path, why)),
            }
        }
        Ok(search)
    }
}

/// Newest first.
pub fn generations(folder: &Path, extensions: &[&str]) -> io::Result<Vec<(u64, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.split_once('.'));
        let number = name.filter(|(_, extension)| extensions.contains(extension)).and_then(|(n, _)| n.parse().ok());
        files.extend(number.filter(|&number| number < u64::MAX / 2).map(|number| (number, path)));
    }
    files.sort_by(|one, other| other.cmp(one));
    Ok(files)
}

/// What there was to find in a folder.
pub struct Opened {
    pub file: Option<SaveFile>,
    /// Absent when the folder must not be written.
    pub writer: Option<Writer>,
    pub troubles: Vec<String>,
}

pub fn open(folder: &Path) -> Opened {
    let lock = lock(folder);
    let mut troubles = Vec::new();
    let search = match Search::of(folder) {
        Ok(search) => search,
        Err(error) if lock.is_err() && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Search::default()
        }
        Err(error) => {
            troubles.push(format!("will not be saved this time: cannot read {}: {error}", folder.display()));
            return Opened { file: None, writer: None, troubles };
        }
    };
    let instead = if search.found.is_some() { "an earlier one is used" } else { "it starts afresh" };
    for (path, why) in &search.passed_over {
        troubles
            .push(format!("has a save that cannot be read, so {instead}: {} ({why}) is left as it is", path.display()));
    }
    // Writing now would bury a save that is sound, and that only this console, or only today, cannot read.
    let is_sound = search.passed_over.iter().any(|(_, why)| !matches!(why, Unreadable::Damaged));
    let lock = match lock {
        Ok(_) if is_sound => Err("its newest save cannot be read".to_owned()),
        Ok(lock) => Ok(Some(lock)),
        Err(error) if is_sound || error.kind() == ErrorKind::WouldBlock => Err(error.to_string()),
        Err(error) => {
            troubles.push(format!("cannot be saved for now: {error}"));
            Ok(None)
        }
    };
    let writer = lock.map_err(|cause| troubles.push(format!("will not be saved this time: {cause}"))).ok();
    let writer = writer.map(|lock| Writer {
        folder: folder.into(),
        lock,
        generation: search.last_generation,
        current: search.found.as_ref().map(|(path, file)| (path.clone(), file.edition.clone())),
        written: Vec::new(),
    });
    if let Some(((_, file), writer)) = search.found.as_ref().zip(writer.as_ref().filter(|writer| writer.has_lock())) {
        // The next write tries again, and says what is wrong.
        _ = writer.keep_an_empty_copy(file);
    }
    Opened { file: search.found.map(|(_, file)| file), writer, troubles }
}

fn lock(folder: &Path) -> io::Result<File> {
    let unwritable = |error| io::Error::other(format!("cannot write in {}: {error}", folder.display()));
    let file = lock_file(&folder.join("lock")).map_err(unwritable)?;
    match file.try_lock() {
        // The page lets only one tab have a home.
        _ if sandpit_page::IN_BROWSER => Ok(file),
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(io::Error::new(ErrorKind::WouldBlock, "another console is using its save"))
        }
        Err(TryLockError::Error(error)) => Err(unwritable(error)),
    }
}

pub struct Writer {
    folder: PathBuf,
    /// The system releases it however the process ends. There is none while the folder cannot be written.
    lock: Option<File>,
    generation: u64,
    /// The file that is the save now, and its edition.
    current: Option<(PathBuf, String)>,
    /// This session's files, oldest first.
    written: Vec<PathBuf>,
}

impl Writer {
    pub fn has_lock(&self) -> bool {
        self.lock.is_some()
    }

    fn keep_an_empty_copy(&self, file: &SaveFile) -> io::Result<()> {
        let path = self.folder.join("0.kept");
        if file.mods.is_empty() || path.exists() {
            return Ok(());
        }
        let (edition, save, mods) = Default::default();
        replace(&path, &SaveFile { identity: file.identity.clone(), edition, save, mods }.bytes(), Worth::Precious)
    }

    fn discard_old_kept(&self, newest: &SaveFile) -> io::Result<()> {
        let kept = generations(&self.folder, &["kept"])?;
        if kept.len() <= MOST_KEPT {
            return Ok(());
        }
        let mut uncovered = newest.mods.clone();
        for (place, (number, path)) in kept.iter().enumerate() {
            let Ok(file) = SaveFile::read(path) else { continue };
            let before = uncovered.len();
            uncovered.retain(|name| file.mods.contains(name));
            if place >= MOST_KEPT && uncovered.len() == before && *number > 0 {
                discard(path);
            }
        }
        Ok(())
    }

    /// What was the save is set aside if `is_a_break`, or if the game or its mods have changed.
    pub fn write(&mut self, file: &SaveFile, is_a_break: bool) -> io::Result<()> {
        if !self.has_lock() {
            let lock = lock(&self.folder)?;
            // A save that has appeared since the game loaded is one that the game has never seen.
            if generations(&self.folder, GENERATIONS)?.first().map_or(0, |&(last, _)| last) != self.generation {
                return Err(io::Error::other("another console has saved since"));
            }
            self.lock = Some(lock);
        }
        self.keep_an_empty_copy(file)?;
        if let Some((path, _)) = self.current.as_ref().filter(|(_, edition)| is_a_break || *edition != file.edition) {
            replace(&path.with_extension("kept"), &fs::read(path)?, Worth::Precious)?;
            self.discard_old_kept(file)?;
        }
        let path = self.folder.join(format!("{}.save", self.generation + 1));
        replace(&path, &file.bytes(), Worth::Precious)?;
        self.generation += 1;
        let before = self.current.replace((path.clone(), file.edition.clone())).map(|(before, _)| before);
        if self.written.is_empty() {
            let earlier = generations(&self.folder, &["save"])?.into_iter().map(|(_, earlier)| earlier);
            earlier.filter(|old| *old != path && Some(old) != before.as_ref()).for_each(|old| discard(&old));
        }
        self.written.push(path);
        if self.written.len() > 2 {
            // One that cannot be removed now is removed by the next session.
            let _ = fs::remove_file(self.written.remove(0));
        }
        Ok(())
    }
}

fn discard(path: &Path) {
    if SaveFile::read(path).is_ok() {
        let _ = fs::remove_file(path);
    }
}
