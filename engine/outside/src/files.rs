//! What each `$fs` request does, away from the actor that asked.

use std::io::{self, Write};
use std::path::Path;

use cap_std::fs::{File, OpenOptions};
use sandpit_actors::Datum;

use crate::failure::{Failure, Outcome, read_at_most, too_large};
use crate::glob::{Glob, MAX_NAMES, sorted_names};
use crate::place::{Admitted, Place, Purpose};

const MAX_FILE_BYTES: u64 = 512 << 20;

pub(crate) enum FileJob {
    Read { file: Admitted, as_blob: bool },
    Write { file: Admitted, bytes: Vec<u8>, append: bool },
    List(Admitted),
    Glob(Box<Glob>),
    Copy { from: Admitted, to: Admitted },
    Rename { from: Admitted, to: Admitted },
    Remove(Admitted),
    Temporary { within: Admitted, is_folder: bool },
}

const DONE: Datum = Datum::Logical(true);

impl FileJob {
    /// Whether its answer tells what is on the disk, and so marks the heap that gets it.
    pub fn reveals(&self) -> bool {
        matches!(self, FileJob::Read { .. } | FileJob::List(_) | FileJob::Glob(_))
    }

    /// `room` is how many bytes the asker's memory limit has left for the answer.
    pub fn run(self, home: &Path, room: u64) -> Outcome {
        match self {
            FileJob::Read { file, as_blob } => {
                let source = open(&file, OpenOptions::new().read(true), Purpose::Read, home)?;
                let limit = room.min(MAX_FILE_BYTES);
                let size = source.metadata().map_or(0, |found| found.len());
                let bytes = if size > limit { Err(too_large(limit)) } else { read_at_most(source, limit) };
                let bytes = bytes.map_err(|error| file.failed(error))?;
                if as_blob { Ok(Datum::Blob(bytes)) } else { text(bytes, &file.path) }
            }
            FileJob::Write { file, bytes, append } => {
                let mut options = OpenOptions::new();
                options.create(true).write(true).append(append).truncate(!append);
                let written = open(&file, &mut options, Purpose::Write, home)?.write_all(&bytes);
                written.map(|()| DONE).map_err(|error| file.failed(error))
            }
            FileJob::List(folder) => list(&folder.open(Purpose::Read, home)?).map_err(|error| folder.failed(error)),
            FileJob::Glob(glob) => glob.run(home),
            FileJob::Copy { from, to } => copy(&from, &to, home),
            FileJob::Rename { from, to } => {
                let old = from.open(Purpose::Unlink, home)?;
                // A link that is moved into the place of a scope would move that scope.
                if old.folder.symlink_metadata(&old.rest).map_err(|error| from.failed(error))?.is_symlink() {
                    return Err(Failure::at(&from.path, "a link cannot be renamed"));
                }
                let new = to.open(Purpose::Replace, home)?;
                old.folder.rename(&old.rest, &new.folder, &new.rest).map(|()| DONE).map_err(|error| to.failed(error))
            }
            FileJob::Remove(entry) => {
                let Place { folder, rest } = entry.open(Purpose::Unlink, home)?;
                let removed = folder.symlink_metadata(&rest).and_then(|found| match found.is_dir() {
                    true => folder.remove_dir(&rest),
                    false if found.is_file() || found.is_symlink() => folder.remove_file(&rest),
                    false => Err(not_a_file()),
                });
                removed.map(|()| DONE).map_err(|error| entry.failed(error))
            }
            FileJob::Temporary { within, is_folder } => {
                let place = within.open(Purpose::Read, home)?;
                temporary(&place, &within.path, is_folder).map_err(|error| within.failed(error))
            }
        }
    }
}

fn not_a_file() -> io::Error {
    io::Error::other("this is a folder, device, pipe or socket, not an ordinary file")
}

/// Opens an ordinary file. Opening a device can itself have an effect, so it looks first; and it looks again after.
fn open(file: &Admitted, options: &mut OpenOptions, purpose: Purpose, home: &Path) -> Outcome<File> {
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(options, libc::O_NONBLOCK | libc::O_NOCTTY);
    let Place { folder, rest } = file.open(purpose, home)?;
    let attempt = || {
        if folder.metadata(&rest).is_ok_and(|found| !found.is_file()) {
            return Err(not_a_file());
        }
        let opened = folder.open_with(&rest, options)?;
        if opened.metadata()?.is_file() { Ok(opened) } else { Err(not_a_file()) }
    };
    attempt().map_err(|error| file.failed(error))
}

fn text(bytes: Vec<u8>, path: &Path) -> Outcome {
    let mut text = String::from_utf8(bytes)
        .map_err(|error| Failure::at(path, format!("not UTF-8 text ({error}); $fs.read_blob reads any file")))?;
    // An editor's byte order mark is no part of what its user wrote.
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(Datum::Text(text))
}

fn list(place: &Place) -> io::Result<Datum> {
    let entries = place.folder.read_dir(&place.rest)?.take(MAX_NAMES + 1);
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    sorted_names(names.collect::<io::Result<_>>()?)
}

/// The target is cut to length only at the end, so that copying a file onto itself loses nothing.
fn copy(from: &Admitted, to: &Admitted, home: &Path) -> Outcome {
    let mut source = open(from, OpenOptions::new().read(true), Purpose::Read, home)?.into_std();
    let mut target = open(to, OpenOptions::new().create(true).write(true), Purpose::Write, home)?.into_std();
    let copied = io::copy(&mut source, &mut target).and_then(|length| target.set_len(length));
    copied.map(|()| DONE).map_err(|error| to.failed(error))
}

fn temporary(place: &Place, path: &Path, is_folder: bool) -> io::Result<Datum> {
    // Opening it shows that no link takes the temporary folder out of the scope.
    place.folder.open_dir(&place.rest)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix("sandpit-");
    let made = if is_folder { builder.tempdir_in(path)?.keep() } else { builder.tempfile_in(path)?.keep()?.1 };
    Ok(Datum::Text(made.to_string_lossy().into_owned()))
}
