//! Carts that a build writes. One that the disk will not take stays in memory, so that the game can still be played.

use super::{Staged, Store};
use crate::disk::Worth;
use crate::failure::{Context, Failure, Result, cannot};
use sandpit_cart::{Cart, Hash};
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::PathBuf;

pub(crate) enum Spool {
    /// With the folder that it is meant for.
    Disk(Staged, PathBuf),
    /// With why it is not on the disk.
    Memory(Cursor<Vec<u8>>, Failure),
}

/// A cart that has been built, in the store if that could be done.
pub(crate) struct Product {
    pub hash: Hash,
    pub cart: Cart,
    /// Why it is not in the store.
    pub unkept: Option<Failure>,
}

impl Store {
    pub fn spool(&self) -> Spool {
        match self.stage() {
            Ok(staged) => Spool::Disk(staged, self.folder.join("objects")),
            Err(why) => Spool::Memory(Cursor::default(), why),
        }
    }

    pub fn keep(&self, spool: Spool) -> Result<Product> {
        let product = |hash, bytes, unkept| -> Result<Product> {
            Ok(Product { hash, cart: Cart::open(bytes).cannot("read", self.path(hash))?, unkept })
        };
        match spool {
            Spool::Memory(cursor, why) => product(Hash::of(cursor.get_ref()), cursor.into_inner().into(), Some(why)),
            Spool::Disk(staged, folder) => {
                let hash = Hash::of(&self.staged_bytes(&staged)?);
                let own_bytes = staged.bytes_later().cannot("read in", &folder)?;
                let unkept = self.place(staged, hash, Worth::Rebuildable).err();
                // A mapping of the file as it was opened for writing would keep Windows from giving it to other readers.
                let placed = self.storage.map(&self.path(hash)).ok().filter(|_| unkept.is_none());
                product(hash, placed.map_or_else(own_bytes, Ok).cannot("read in", &folder)?, unkept)
            }
        }
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Memory(cursor, _) => cursor.write(bytes),
            Self::Disk(staged, folder) => match staged.write(bytes) {
                Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                    let mut cursor = Cursor::new(staged.bytes()?.to_vec());
                    cursor.set_position(staged.stream_position()?);
                    *self = Self::Memory(cursor, cannot("write in", folder, error));
                    self.write(bytes)
                }
                written => written,
            },
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Spool {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Memory(cursor, _) => cursor.seek(to),
            Self::Disk(staged, _) => staged.seek(to),
        }
    }
}
