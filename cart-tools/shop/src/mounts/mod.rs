//! Mounts: the places that packages come from.
//!
//! A [`Tree`] is files by path: a folder, a cart, a zip or a git repository. A [`Mount`] answers the shop's questions:
//! another shop or store does so from its index and catalog, and any tree by being a [`shelf::Shelf`] of packages.

#[cfg(feature = "archive")]
mod archive;
mod cart;
mod files;
mod folder;
#[cfg(feature = "git")]
mod git;
mod index;
mod listings;
mod location;
mod shelf;
mod suppliers;
mod table;
#[cfg(feature = "web")]
mod web;

pub(crate) use cart::CartTree;
pub(crate) use files::{Files, Stat, Tree, TreePath, has_extension};
pub(crate) use folder::{Folder, revision_of};
pub(crate) use index::{INDEX_FILE, Index, PAGE_FILE};
pub use listings::Listing;
pub(crate) use listings::Listings;
pub(crate) use location::{Location, checkout, open_archive, read_archive};
pub use suppliers::Supplier;
pub(crate) use suppliers::{Suppliers, index_folder, some_versions};
pub use table::{MountEntry, Question};

use crate::disk::BUFFER_BYTES;
use crate::failure::{Context, Result, fail};
use crate::store::Row;
use sandpit_cart::Hash;
use std::io::{Read, Seek};
use std::time::{Duration, Instant};

/// The largest cart, archive or download that is taken in.
pub(crate) const MAX_PACKAGE_BYTES: u64 = 4 << 30;

/// A zip in a file or in memory.
pub(crate) trait Seekable: Read + Seek + Send + 'static {}

impl<T: Read + Seek + Send + 'static> Seekable for T {}

/// Bytes on their way from a mount.
pub(crate) struct Download<'a> {
    pub label: String,
    pub size: Option<u64>,
    pub reader: Box<dyn Read + 'a>,
}

impl Download<'_> {
    /// All of something small, from a host that may send too much or trickle.
    pub fn read_within(mut self, max_bytes: u64, patience: Duration) -> Result<Vec<u8>> {
        let start = Instant::now();
        let mut bytes = Vec::with_capacity(self.size.unwrap_or(0).min(max_bytes) as usize);
        let mut piece = vec![0; BUFFER_BYTES];
        loop {
            if self.size.unwrap_or(0).max(bytes.len() as u64) > max_bytes {
                fail!("{} is larger than {} MiB", self.label, max_bytes >> 20);
            } else if start.elapsed() > patience {
                fail!("{} has not arrived in {} seconds", self.label, patience.as_secs());
            }
            match self.reader.read(&mut piece).cannot("read", &self.label)? {
                0 => return Ok(bytes),
                length => bytes.extend_from_slice(&piece[..length]),
            }
        }
    }
}

pub(crate) trait Mount {
    /// Content. The shop hashes it again, so any mount may supply it.
    fn content(&self, hash: Hash) -> Result<Option<Download<'static>>>;

    /// Which hash each name and version stands for. Nothing can check that, so it takes the player's permission.
    fn listings(&self) -> Result<&Listings>;

    /// What a derivation key was built into. The answer is booted, so it takes the player's permission too.
    fn derivation(&self, _key: Hash) -> Result<Option<Row>> {
        Ok(None)
    }
}
