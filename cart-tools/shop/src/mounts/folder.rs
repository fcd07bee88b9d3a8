//! A folder on this machine.

use super::files::{MAX_FILES, is_clutter};
use super::{Files, Stat, Tree, TreePath};
use crate::disk;
use crate::failure::{Context, Result};
use sandpit_disk::Resolve;
use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

pub struct Folder {
    /// With every link resolved.
    root: PathBuf,
    /// Whether a symbolic link that leads out of the folder is refused.
    confined: bool,
}

impl Folder {
    pub fn open(path: &Path, confined: bool) -> Result<Files> {
        let shown: PathBuf = path.components().skip_while(|part| *part == std::path::Component::CurDir).collect();
        let root = Path::new(".").join(path).resolved().cannot("open", path)?;
        Ok(Files::new(Self { root: root.clone(), confined }, shown.join("").display().to_string()).lying_in(&root))
    }

    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        let path = self.root.join(path);
        if self.confined { self.confine(path.resolved()?, &path) } else { Ok(path) }
    }

    fn confine(&self, resolved: PathBuf, written: &Path) -> io::Result<PathBuf> {
        if self.confined && !resolved.starts_with(&self.root) {
            let link = written.strip_prefix(&self.root).unwrap_or(written).display();
            return Err(io::Error::other(format!("{link} leads out of the package through a symbolic link")));
        }
        Ok(resolved)
    }
}

/// A number that changes when the file does. A file written a moment ago has none, because a second write within
/// the same tick of the file system's clock would leave its date as it is.
pub fn revision_of(metadata: &Metadata) -> Option<u128> {
    let written = metadata.modified().ok()?;
    // Copying and unpacking tools put a file's date back, but they cannot do that to the date of its last change.
    #[cfg(unix)]
    let written = {
        use std::os::unix::fs::MetadataExt;
        written
            .max(UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?))
    };
    let date = written.duration_since(UNIX_EPOCH).ok()?;
    let tick = if date.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    (written.elapsed().ok()? > tick).then(|| date.as_nanos() << 48 ^ u128::from(metadata.len()))
}

impl Tree for Folder {
    fn stat(&self, path: &TreePath) -> io::Result<Option<Stat>> {
        match disk::if_present(self.locate(path.as_str()).and_then(fs::metadata))? {
            Some(file) if file.is_file() => {
                Ok(Some(Stat { size: file.len(), hash: None, revision: revision_of(&file) }))
            }
            Some(other) if !other.is_dir() => Err(io::Error::other("it is not an ordinary file")),
            _ => Ok(None),
        }
    }

    fn stream(&self, path: &TreePath, take: &mut dyn FnMut(&mut dyn BufRead) -> io::Result<()>) -> io::Result<()> {
        take(&mut BufReader::with_capacity(disk::BUFFER_BYTES, File::open(self.locate(path.as_str())?)?))
    }

    fn read(&self, path: &TreePath, _: u64) -> io::Result<sandpit_cart::Bytes> {
        Ok(fs::read(self.locate(path.as_str())?)?.into())
    }

    fn list(&self, folder: &TreePath, depth: usize) -> io::Result<Vec<String>> {
        let Some(top) = disk::if_present(self.locate(folder.as_str()))? else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        let mut seen = 0;
        let mut links = HashSet::new();
        let is_whole_package = folder.as_str().is_empty();
        let mut folders = vec![(top, String::new(), 1)];
        while let Some((folder, prefix, level)) = folders.pop() {
            for entry in disk::if_present(fs::read_dir(&folder))?.into_iter().flatten() {
                let entry = entry?;
                seen += 1;
                if seen > MAX_FILES {
                    return Err(io::Error::other(format!("it holds more than {MAX_FILES} files")));
                }
                let Some(name) = entry.file_name().into_string().ok().filter(|name| !is_clutter(name)) else {
                    continue;
                };
                let kind = entry.file_type()?;
                let path = entry.path();
                if !(kind.is_dir() || kind.is_symlink() && path.is_dir()) {
                    files.push(format!("{prefix}{name}"));
                } else if level < depth {
                    if kind.is_symlink() {
                        let target = match self.confine(path.resolved()?, &path) {
                            // Listed as a file, a link that leads out is refused only if the package uses it.
                            Err(_) if is_whole_package => {
                                files.push(format!("{prefix}{name}"));
                                continue;
                            }
                            target => target?,
                        };
                        let link = folder.resolved()?.join(&name);
                        // A link to a folder above itself, or one met again, would be followed for ever.
                        if link.starts_with(target) || !links.insert(link) {
                            continue;
                        }
                    }
                    folders.push((path, format!("{prefix}{name}/"), level + 1));
                }
            }
        }
        Ok(files)
    }
}
