//! Where a home is kept. The store, library, policy, mounts, keys and saves are reached only through a [`Storage`], so
//! the shop also works where there is no disk. An author's folders and the files that a command is given are not in it.

mod disk;
mod memory;

pub use disk::DiskStorage;
pub use memory::MemoryStorage;
pub use sandpit_disk::{Access, Worth};

use sandpit_cart::Bytes;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub size: u64,
    pub written: SystemTime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Locking {
    /// Waits for whoever has it alone.
    Shared,
    /// Waits for everyone.
    Alone,
    /// Fails with [`io::ErrorKind::WouldBlock`] rather than wait.
    AloneIfFree,
}

/// A lock, which is let go when this is dropped.
pub type Lock = Box<dyn Send + Sync>;

/// Files by path. Each write is whole or does not happen, and makes the folders that it needs. A file that is not
/// there is [`io::ErrorKind::NotFound`].
pub trait Storage: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A file that is never written again, which may be shared rather than copied.
    fn map(&self, path: &Path) -> io::Result<Bytes>;

    fn facts(&self, path: &Path) -> io::Result<Facts>;

    /// The names in a folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<(String, Facts)>>;

    /// Puts a precious file in the place of whatever has this name.
    fn replace(&self, path: &Path, bytes: &[u8], access: Access) -> io::Result<()>;

    /// Replaces the contents of a file that a person looks after, and nothing else about it.
    fn rewrite(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Writes a file unless there is one already, and says whether it did.
    fn create(&self, path: &Path, bytes: &[u8], access: Access) -> io::Result<bool>;

    /// Starts a file that will be placed in this folder.
    fn stage(&self, folder: &Path) -> io::Result<Box<dyn Staging>>;

    fn set_date(&self, path: &Path, date: SystemTime) -> io::Result<()>;

    /// Takes the place of whatever has the new name.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Makes the file if need be.
    fn lock(&self, path: &Path, locking: Locking) -> io::Result<Lock>;
}

/// A file that nobody sees until it is placed. Dropping it removes it.
pub trait Staging: Write + Seek + Send + Sync {
    /// All that has been written. Nothing may be written while these bytes are in use.
    fn bytes(&self) -> io::Result<Bytes>;

    /// The same bytes, to be had once the file has been placed, or has failed to be. Some systems cannot rename a file
    /// while it is mapped.
    fn bytes_later(&self) -> io::Result<Box<dyn FnOnce() -> io::Result<Bytes>>> {
        let bytes = self.bytes();
        Ok(Box::new(|| bytes))
    }

    fn size(&self) -> io::Result<u64>;

    fn set_date(&mut self, date: SystemTime) -> io::Result<()>;

    fn place(self: Box<Self>, path: &Path, worth: Worth) -> io::Result<()>;
}
