//! Maps files, so that a cart is used where it lies and only the pages that it touches are read.

#![allow(unsafe_code)]

use crate::{BUNDLE_CART, BUNDLE_PROGRAMS};
use sandpit_cart::Bytes;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Maps a file that never changes: a store object, or the running executable.
pub fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: a mapping is sound while nobody writes the file. The console maps an object only once it is complete, and
    // replaces it only by renaming another over it; the system keeps writers away from a running executable.
    unsafe { memmap2::Mmap::map(file) }.map(Bytes::new)
}

/// The cart inside the running executable or its application bundle, if there is one.
pub fn embedded() -> io::Result<Option<Bytes>> {
    // This keeps the linker from leaving the mark out.
    std::hint::black_box(&crate::STAMP_MARK);
    let executable = std::env::current_exe()?;
    match bundle_of(&executable) {
        Some(bundle) => map(&File::open(bundle.join(BUNDLE_CART))?).map(Some),
        None => Ok(crate::appended(&map(&File::open(executable)?)?)),
    }
}

fn bundle_of(executable: &Path) -> Option<&Path> {
    let programs = executable.parent().filter(|folder| folder.ends_with(BUNDLE_PROGRAMS))?;
    programs.parent()?.parent().filter(|bundle| bundle.join(BUNDLE_CART).is_file())
}

/// The folder in which a player sees the running export: its executable's, or its bundle's.
pub fn export_folder() -> io::Result<PathBuf> {
    let executable = std::env::current_exe()?;
    let mut folder = bundle_of(&executable).unwrap_or(&executable).to_owned();
    folder.pop();
    Ok(folder)
}
