//! The format of a save file: magic, version, a hash of the rest, and the rest in postcard.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::Path;

use sandpit_cart::{Hash, Identity};
use sandpit_devices::save::{SAVE_LIMIT, Save};
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 8] = b"SANDSAVE";
/// Version 1 has no [`SaveFile::mods`].
const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SaveFile {
    /// Who wrote it. A folder that the player has moved may by now be another's.
    pub identity: Identity,
    /// The versions of the game and its mods at the time.
    pub edition: String,
    pub save: Save,
    /// Every mod that has been loaded when it or a save that it came from was written. Only a game's has any.
    pub mods: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is damaged")]
    Damaged,
    #[error("a newer console wrote it")]
    Newer,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl SaveFile {
    pub fn read(path: &Path) -> Result<SaveFile, Unreadable> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(2 * SAVE_LIMIT as u64).read_to_end(&mut bytes)?;
        let (version, rest) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(Unreadable::Damaged)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(Unreadable::Newer);
        }
        let whole = rest.split_first_chunk().filter(|(hash, body)| Hash::of(body).0 == **hash);
        let read = |(_, body)| match version {
            VERSION => postcard::from_bytes(body).ok(),
            _ => {
                let (identity, edition, save) = postcard::from_bytes(body).ok()?;
                let file = SaveFile { identity, edition, save, mods: BTreeSet::new() };
                Some(SaveFile { mods: file.companions().map(String::from).collect(), ..file })
            }
        };
        whole.and_then(read).ok_or(Unreadable::Damaged)
    }

    /// The other packages of its edition.
    pub(crate) fn companions(&self) -> impl Iterator<Item = &str> {
        let names = self.edition.split(", ").filter_map(|package| Some(package.split_once(' ')?.0));
        names.filter(|&name| name != self.identity.name)
    }

    /// The mods that were loaded when it was written.
    pub fn last_played_with(&self) -> Vec<String> {
        self.companions().filter(|&name| self.mods.contains(name)).map(String::from).collect()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("a save has nothing that postcard cannot write");
        [MAGIC, &VERSION.to_le_bytes()[..], &Hash::of(&body).0, &body].concat()
    }
}
