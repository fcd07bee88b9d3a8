//! A home in a folder, which any number of consoles may share.

use super::{Access, Facts, Lock, Locking, Staging, Storage, Worth};
use sandpit_cart::Bytes;
use sandpit_disk::Staged;
use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

pub struct DiskStorage;

fn facts_of(metadata: Metadata) -> io::Result<Facts> {
    Ok(Facts { size: metadata.len(), written: metadata.modified()? })
}

impl Storage for DiskStorage {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn map(&self, path: &Path) -> io::Result<Bytes> {
        sandpit_floor::map(&File::open(path)?)
    }

    fn facts(&self, path: &Path) -> io::Result<Facts> {
        facts_of(path.symlink_metadata()?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(String, Facts)>> {
        // Another console may remove a file between its being listed and being looked at.
        let entries = fs::read_dir(folder)?.flatten();
        let known = entries.filter_map(|entry| {
            Some((entry.file_name().into_string().ok()?, entry.metadata().and_then(facts_of).ok()?))
        });
        Ok(known.collect())
    }

    fn replace(&self, path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
        Staged::beside(path, access)?.holding(bytes)?.place(path, Worth::Precious)
    }

    fn rewrite(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        sandpit_disk::rewrite(path, bytes)
    }

    fn create(&self, path: &Path, bytes: &[u8], access: Access) -> io::Result<bool> {
        Staged::beside(path, access)?.holding(bytes)?.place_first(path)
    }

    fn stage(&self, folder: &Path) -> io::Result<Box<dyn Staging>> {
        Ok(Box::new(StagedFile(Staged::within(folder, Access::Usual)?)))
    }

    fn set_date(&self, path: &Path, date: SystemTime) -> io::Result<()> {
        File::options().write(true).open(path)?.set_modified(date)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    /// The system frees a lock when its holder ends, however it ends.
    fn lock(&self, path: &Path, locking: Locking) -> io::Result<Lock> {
        let file = sandpit_disk::lock_file(path)?;
        match locking {
            // The page lets only one tab have a home.
            _ if sandpit_page::IN_BROWSER => {}
            Locking::Shared => file.lock_shared()?,
            Locking::Alone => file.lock()?,
            Locking::AloneIfFree => file.try_lock()?,
        }
        Ok(Box::new(file))
    }
}

struct StagedFile(Staged);

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for StagedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.file().seek(to)
    }
}

impl Staging for StagedFile {
    fn bytes(&self) -> io::Result<Bytes> {
        sandpit_floor::map(self.0.file())
    }

    #[cfg(not(target_family = "wasm"))]
    fn bytes_later(&self) -> io::Result<Box<dyn FnOnce() -> io::Result<Bytes>>> {
        let file = self.0.file().try_clone()?;
        Ok(Box::new(move || sandpit_floor::map(&file)))
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.0.file().metadata()?.len())
    }

    fn set_date(&mut self, date: SystemTime) -> io::Result<()> {
        self.0.file().set_modified(date)
    }

    fn place(self: Box<Self>, path: &Path, worth: Worth) -> io::Result<()> {
        self.0.place(path, worth)
    }
}
