//! Carts that a build writes. One that the disk will not take stays in memory, so that the game can still be played.

use super::Store;
use crate::disk::{self, Staged, Worth};
use crate::failure::{Context, Failure, Result, cannot};
use sandpit_cart::{Bytes, Cart, Hash};
use std::io::{self, Cursor, Seek, SeekFrom, Write};

pub(crate) enum Spool {
    Disk(Staged),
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
        self.stage().map_or_else(|why| Spool::Memory(Cursor::default(), why), Spool::Disk)
    }

    pub fn keep(&self, spool: Spool) -> Result<Product> {
        let (bytes, staged) = match spool {
            Spool::Disk(staged) => (self.staged_bytes(&staged)?, Ok(staged)),
            Spool::Memory(cursor, why) => (Bytes::from(cursor.into_inner()), Err(why)),
        };
        let hash = Hash::of(&bytes);
        let unkept = staged.and_then(|staged| self.place(staged, hash, Worth::Rebuildable)).err();
        Ok(Product { hash, cart: Cart::open(bytes).cannot("read", self.path(hash))?, unkept })
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Memory(cursor, _) => cursor.write(bytes),
            Self::Disk(staged) => match staged.file().write(bytes) {
                Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                    let mut cursor = Cursor::new(std::fs::read(staged.path())?);
                    cursor.set_position(staged.file().stream_position()?);
                    *self = Self::Memory(cursor, cannot("write in", disk::folder_of(staged.path()), error));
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
            Self::Disk(staged) => staged.file().seek(to),
        }
    }
}
