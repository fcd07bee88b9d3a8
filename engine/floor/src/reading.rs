//! A browser maps nothing, so there a cart is read whole.

use sandpit_cart::Bytes;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

/// It leaves the file where it was, as a mapping would.
pub fn map(mut file: &File) -> io::Result<Bytes> {
    let position = file.stream_position()?;
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    file.seek(SeekFrom::Start(position))?;
    Ok(bytes.into())
}

pub fn export_folder() -> io::Result<PathBuf> {
    Ok("/export".into())
}
