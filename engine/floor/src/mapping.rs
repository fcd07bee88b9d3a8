//! Maps files, so that a cart is used where it lies and only the pages that it touches are read.

#![allow(unsafe_code)]

use crate::FloorError;
use sandpit_cart::{Bytes, Cart, Profile};
use std::fs::File;
use std::io;

/// Maps a file that never changes: a store object, or the running executable.
pub fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: a mapping is sound while nobody writes the file. The console maps an object only once it is complete, and
    // replaces it only by renaming another over it; the system keeps writers away from a running executable.
    unsafe { memmap2::Mmap::map(file) }.map(Bytes::new)
}

/// The cart inside the running executable, if there is one.
pub fn embedded() -> io::Result<Option<Bytes>> {
    Ok(crate::appended(&map(&File::open(std::env::current_exe()?)?)?))
}

/// Opens what [`embedded`] gave. Its relative scopes start at the executable's folder.
pub fn open_embedded(bytes: Bytes, offered: Profile) -> Result<Cart, FloorError> {
    let mut folder = std::env::current_exe()?;
    folder.pop();
    Ok(crate::open(bytes, offered)?.with_scopes_from(&folder)?)
}
