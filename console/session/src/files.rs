//! Reads and writes the files that a run names, with errors that say which file and why.

use sandpit_disk::{Access, Staged, Worth};
use sandpit_machine::{REPLAY_LIMIT, Replay};
use sandpit_report::Diagnostic;
use std::fmt::Display;
use std::fs::File;
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
use std::io::{BufWriter, Read};
use std::path::Path;

pub fn cannot_write<E: Display>(path: &Path) -> impl Fn(E) -> Diagnostic {
    move |cause| Diagnostic::error(format!("cannot write {}: {cause}", path.display()))
}

pub fn cannot_read<E: Display>(path: &Path) -> impl Fn(E) -> Diagnostic {
    move |cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display()))
}

/// Refuses a file of more than `limit` bytes without reading the rest of it.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)).map_err(cannot_read(path))?;
    if bytes.len() > limit {
        return Err(cannot_read(path)(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

pub fn create(path: &Path) -> Result<BufWriter<File>, Diagnostic> {
    File::create(path).map(BufWriter::new).map_err(cannot_write(path))
}

/// Writes a run's result whole or not at all. What cannot be replaced is written through: a link, a pipe, a device such as
/// `/dev/stdout`, or a file that is mounted or whose folder is read-only.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    match path.symlink_metadata() {
        Err(_) => sandpit_disk::replace(path, bytes, Worth::Rebuildable),
        Ok(found) if !found.is_file() => std::fs::write(path, bytes),
        Ok(_) => sandpit_disk::rewrite(path, bytes).or_else(|error| match error.kind() {
            PermissionDenied | ReadOnlyFilesystem | ResourceBusy => std::fs::write(path, bytes),
            _ => Err(error),
        }),
    }
    .map_err(cannot_write(path))
}

/// Writes a file that must last whole or not at all, making its folder first. A link stays a link.
pub fn keep(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    sandpit_disk::rewrite(path, bytes).map_err(cannot_write(path))
}

/// Writes a new file that other users cannot read.
pub fn keep_private(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let staged = Staged::beside(path, Access::Secret).and_then(|staged| staged.holding(bytes));
    staged.and_then(|staged| staged.place(path, Worth::Precious)).map_err(cannot_write(path))
}

/// Finds out before a run, and not after it, that its result would have nowhere to go.
pub fn check_folder(path: &Path) -> Result<(), Diagnostic> {
    match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if path.is_dir() => Err(cannot_write(path)("it is a folder")),
        Some(folder) if !folder.is_dir() => Err(cannot_write(path)(format!("there is no folder {}", folder.display()))),
        _ => Ok(()),
    }
}

pub fn read_replay(path: &Path) -> Result<Replay, Diagnostic> {
    Replay::from_bytes(&read(path, REPLAY_LIMIT)?).map_err(cannot_read(path))
}
