//! The file of a set of mods: a heading with the hash of the next line, a line of JSON, and then the carts end to end.

use crate::failure::{Context, Result, fail};
use crate::library::Values;
use sandpit_cart::Hash;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;

const HEADING: &str = "sandpit-mod-set";
const FORMAT: u32 = 1;
const MAX_HEADING_BYTES: u64 = 128;
const MAX_CONTENTS_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub name: String,
    pub game: String,
    /// The version that the set was made with.
    pub game_version: Option<String>,
    /// In load order.
    pub mods: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub origin: String,
    /// A mod that comes with the console has none.
    pub cart: Option<Enclosed>,
    /// Those that are not at their defaults.
    pub settings: Values,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Enclosed {
    pub hash: Hash,
    pub size: u64,
}

/// A set is told by its first bytes, since it may have any name.
pub fn is_set(path: &Path) -> bool {
    let mut start = [0; HEADING.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == HEADING.as_bytes()
}

impl Contents {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let line = serde_json::to_string(self)? + "\n";
        write!(out, "{HEADING} {FORMAT} {}\n{line}", Hash::of(line.as_bytes()))
    }

    /// Leaves the reader at the first cart.
    pub fn read(reader: &mut impl BufRead, label: &str) -> Result<Self> {
        let mut line = |most| {
            let mut line = Vec::new();
            reader.take(most).read_until(b'\n', &mut line).cannot("read", label).map(|_| line)
        };
        let heading = line(MAX_HEADING_BYTES)?;
        let heading = String::from_utf8_lossy(&heading);
        let [HEADING, format, hash] = heading.split_whitespace().collect::<Vec<_>>()[..] else {
            fail!("{label} is not a set of mods"; "`sandpit mod profile export` writes one");
        };
        if format.parse() != Ok(FORMAT) {
            fail!("{label} has format {format}, and this console reads format {FORMAT}");
        }
        let contents = line(MAX_CONTENTS_BYTES)?;
        if hash.parse() != Ok(Hash::of(&contents)) {
            fail!("{label} is damaged: its list of mods is not as it was written"; "get a fresh copy of it");
        }
        serde_json::from_slice(&contents).cannot("read", label)
    }
}
