//! A path as a program wrote it, made absolute, and followed through its links.

use std::io;
use std::path::{Path, PathBuf};

use sandpit_kernel::normalize;

use crate::failure::{Failure, Outcome};

const MAX_PATH_BYTES: usize = 4096;
/// Linux follows as many in one path.
const MAX_LINKS: u32 = 40;

/// The absolute form of a path that a program wrote.
pub(crate) fn absolute(written: &str) -> Outcome<PathBuf> {
    if written.len() > MAX_PATH_BYTES {
        return Err(Failure::new("range", format!("a path may have at most {MAX_PATH_BYTES} bytes")));
    }
    let path = std::path::absolute(written).map_err(|error| Failure::at(Path::new(written), error))?;
    Ok(normalize(&path))
}

/// Where an absolute path leads once its links are followed, even if its last parts do not exist yet.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let existing = path.ancestors().find_map(|ancestor| Some((ancestor, ancestor.canonicalize().ok()?)));
        let (existing, real) = existing.ok_or(io::ErrorKind::NotFound)?;
        let mut missing = path.strip_prefix(existing).map_err(io::Error::other)?.components();
        let Some(first) = missing.next() else { return Ok(normalize(&real)) };
        let rest: PathBuf = missing.collect();
        let ending = |start: PathBuf| start.components().chain(rest.components()).collect::<PathBuf>();
        match real.join(first).read_link() {
            Ok(dangling) => path = ending(real.join(dangling)),
            Err(_) => return Ok(normalize(&ending(real.join(first)))),
        }
    }
    Err(io::Error::other("too many levels of links"))
}
