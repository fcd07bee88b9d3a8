//! A folder as a zip, which is how files leave a browser and come back.

use sandpit_report::Diagnostic;
use sandpit_session::files::{self, cannot_read, cannot_write};
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// A page holds all its files in memory.
const MOST_BYTES: u64 = 1 << 30;
const MOST_FILES: usize = 100_000;

/// Hidden files are left out. `comment` says what kind of zip it is.
pub fn pack(folder: &Path, comment: &str, output: &Path) -> Result<(), Diagnostic> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.set_comment(comment).map_err(cannot_write(output))?;
    add_folder(&mut zip, folder, "").map_err(cannot_read(folder))?;
    files::write(output, zip.finish().map_err(cannot_write(output))?.get_ref())
}

fn add_folder(zip: &mut ZipWriter<Cursor<Vec<u8>>>, folder: &Path, prefix: &str) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        } else if entry.file_type()?.is_dir() {
            add_folder(zip, &entry.path(), &format!("{prefix}{name}/"))?;
        } else {
            zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default())?;
            zip.write_all(&fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// Unpacks a zip into an empty folder, if `accept` has nothing against its comment.
pub(crate) fn unpack(
    file: &Path,
    folder: &Path,
    accept: impl Fn(&str) -> Result<(), String>,
) -> Result<(), Diagnostic> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot load {}: {cause}", file.file_name().unwrap_or_default().display()))
    };
    let mut zip =
        ZipArchive::new(File::open(file).map_err(|it| unreadable(&it))?).map_err(|_| unreadable(&"it is not a zip"))?;
    accept(&String::from_utf8_lossy(zip.comment())).map_err(|why| unreadable(&why))?;
    if zip.len() > MOST_FILES {
        return Err(unreadable(&format!("it has more than {MOST_FILES} files")));
    }
    sandpit_disk::if_present(fs::remove_dir_all(folder))
        .and_then(|_| fs::create_dir_all(folder))
        .map_err(cannot_write(folder))?;
    let mut room = MOST_BYTES;
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(|it| unreadable(&it))?;
        let Some(name) = entry.enclosed_name().filter(|_| entry.is_file()) else { continue };
        let path = folder.join(name);
        let size = entry.size();
        room = room
            .checked_sub(size)
            .ok_or_else(|| unreadable(&format!("it holds more than {} MiB", MOST_BYTES >> 20)))?;
        // Only reading past its end has an entry's checksum looked at.
        let mut bytes = Vec::new();
        if entry.take(size + 1).read_to_end(&mut bytes).map_err(|it| unreadable(&it))? as u64 != size {
            return Err(unreadable(&"it is damaged"));
        }
        fs::create_dir_all(sandpit_disk::folder_of(&path))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(cannot_write(&path))?;
    }
    Ok(())
}
