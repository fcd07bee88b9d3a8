//! `$inside`: checks what a mod names against its game, and opens just that.
//!
//! A mod's realization does not depend on its game. It carries a [`Visit`], which is put to the game's [`Interior`]
//! whenever the two meet. The game's realization stays as it is too: the files that are named get other pools.

mod authority;
mod interior;
mod opening;
mod visit;

pub(crate) use authority::Authority;
pub(crate) use interior::{Interior, ListedFile};
pub use opening::Reached;
pub(crate) use opening::{clashes, open, reached};
pub(crate) use visit::{Claimant, Named, Visit};

use sandpit_cart::{Cart, CartWriter, Key, Section};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, Seek, Write};

/// Where a game's realization lists its files, and where a mod's keeps its visit.
pub(crate) const FILES: &str = "interior";
pub(crate) const VISIT: &str = "visit";

pub(crate) fn write_note<W: Write + Seek>(
    cart: &mut CartWriter<W>,
    name: &str,
    note: &impl Serialize,
) -> io::Result<()> {
    let bytes = postcard::to_stdvec(note).map_err(io::Error::other)?;
    cart.add(Section::Manifest, Key::file(0, name), &bytes[..]).map(drop)
}

fn read_note<T: DeserializeOwned>(cart: &Cart, name: &str) -> Option<T> {
    postcard::from_bytes(&cart.get(Section::Manifest, Key::file(0, name))?.bytes).ok()
}
