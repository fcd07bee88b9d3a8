//! The cart file and the plan that it carries.
//!
//! A [`Cart`] is read in place from [`Bytes`]; a [`CartWriter`] streams one out. A realization's [`Plan`] says all that
//! starting it needs to know, and a [`ModSet`] holds the mods that boot beside a game.

mod bytes;
mod hash;
mod layout;
mod mod_set;
mod plan;
mod reader;
mod writer;

pub use bytes::Bytes;
pub use hash::{Hash, Hasher};
pub use layout::{FORMAT_VERSION, Header, Key, MAGIC, Profile, Section};
pub use mod_set::{AssetName, EditedEntry, Edits, LeftOut, LoadedMod, ModSet, OpenedFile, OpenedFiles};
pub use plan::*;
pub use reader::{Cart, CartError, Entry};
pub use writer::CartWriter;

/// Differs between any two engines that would read a realization's bytes differently.
pub const ABI_STAMP: u64 = include!(concat!(env!("OUT_DIR"), "/abi_stamp.rs"));
