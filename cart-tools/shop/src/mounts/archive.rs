//! A zip file, read in place and never unpacked.

use super::files::{MAX_FILES, MAX_PATH_BYTES, is_clutter};
use super::{Files, MAX_PACKAGE_BYTES, Seekable, Stat, Tree, TreePath};
use crate::disk;
use crate::failure::{Context, Result, fail};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};
use zip::read::Config;
use zip::unstable::read::ZipIterable;
use zip::{CompressionMethod, ZipArchive};

/// An archive may always unpack to this much, and beyond that to `MAX_RATIO` times its own size.
const FREE_BYTES: u64 = 64 << 20;
const MAX_RATIO: u64 = 100;
const MAX_LINKS_IN_A_PATH: usize = 8;

pub struct Archive {
    zip: Mutex<ZipArchive<BufReader<Box<dyn Seekable>>>>,
    /// Each file's position in the archive and the size that it claims.
    files: BTreeMap<String, (usize, u64)>,
    /// Where each symbolic link points.
    links: BTreeMap<String, String>,
}

impl Archive {
    /// Refuses the whole archive if any entry leads out of it or would unpack to too much.
    pub fn open(file: impl Seekable, label: &str) -> Result<Files> {
        let mut file: Box<dyn Seekable> = Box::new(file);
        let packed = file.seek(SeekFrom::End(0)).cannot("read", label)?;
        if packed > MAX_PACKAGE_BYTES {
            fail!("{label} is larger than {} GiB", MAX_PACKAGE_BYTES >> 30);
        }
        check_directory(&mut file, packed, label)?;
        let mut zip = ZipArchive::new(BufReader::new(file)).cannot("read the zip", label)?;
        if zip.has_duplicate_names() {
            fail!("{label} holds two files of one name");
        }
        let most = packed.saturating_mul(MAX_RATIO).clamp(FREE_BYTES, MAX_PACKAGE_BYTES);
        let mut files = BTreeMap::new();
        let mut unpacked = 0_u64;
        let mut links = BTreeMap::new();
        for position in 0..zip.len() {
            let entry = zip.by_index_data(position).cannot("read the zip", label)?;
            // Windows PowerShell writes backslashes, and `tar` keeps the `./` that it was given.
            let name = entry.name().cannot("read the zip", label)?.replace('\\', "/");
            let name = name.trim_start_matches("./");
            let climbs = name.starts_with('/') || name.split('/').any(|part| part == "..");
            if !climbs && (name.is_empty() || name.ends_with('/') || is_clutter(name)) {
                continue;
            }
            if let Err(why) = TreePath::new(name) {
                fail!("{label} is refused: its path {name:?} {why}");
            }
            if entry.encrypted() {
                fail!("{label} is locked with a password"; "unzip it, and install the folder");
            }
            unpacked = unpacked.saturating_add(entry.size());
            if unpacked > most {
                fail!("{label} is refused: its {packed} bytes would unpack to more than {} MiB", most >> 20);
            }
            if files.insert(name.to_owned(), (position, entry.size())).is_some() {
                fail!("{label} holds two files called {name:?}");
            }
            if entry.is_symlink() {
                let link = zip.by_index(position).cannot("read the zip", label)?.take(MAX_PATH_BYTES as u64);
                links.insert(name.to_owned(), io::read_to_string(link).unwrap_or_default());
            }
        }
        Ok(Files::new(Self { zip: Mutex::new(zip), files, links }, format!("{label}/")))
    }

    /// Follows the links on the way to a path. One that leaves the archive is an error only for whoever uses it.
    fn resolve(&self, path: &TreePath) -> io::Result<TreePath> {
        let mut resolved = path.clone();
        for _ in 0..=MAX_LINKS_IN_A_PATH {
            let text = resolved.as_str();
            let mut ends = text.match_indices('/').map(|(slash, _)| slash).chain([text.len()]);
            let Some((link, target)) = ends.find_map(|end| self.links.get_key_value(&text[..end])) else {
                return Ok(resolved);
            };
            let folder = link.rsplit_once('/').and_then(|(folder, _)| TreePath::new(folder).ok()).unwrap_or_default();
            let outward = || io::Error::other(format!("{link} leads out of the package through a symbolic link"));
            resolved = folder.follow(&format!("{target}{}", &text[link.len()..])).ok_or_else(outward)?;
        }
        Err(io::Error::other("its symbolic links go round in a circle"))
    }

    /// Each file beneath a folder, from that folder and in full.
    fn beneath(&self, folder: &TreePath) -> impl Iterator<Item = (&str, &String)> {
        let prefix = folder.prefix();
        self.files.range(prefix.clone()..).map_while(move |(path, _)| Some((path.strip_prefix(&prefix)?, path)))
    }

    /// The folder that a path stands for, if it is a link to one.
    fn linked_folder(&self, path: &str) -> Option<TreePath> {
        let (link, _) = self.links.get_key_value(path)?;
        self.resolve(&TreePath::new(link).ok()?).ok().filter(|target| self.beneath(target).next().is_some())
    }
}

/// Goes through the directory without keeping it, since `ZipArchive` makes room for as many entries as a zip claims.
fn check_directory(file: impl Read + Seek, packed: u64, label: &str) -> Result<()> {
    let mut directory = ZipIterable::try_new(BufReader::new(file), Config::default()).cannot("read the zip", label)?;
    if directory.len() > MAX_FILES {
        fail!("{label} holds more than {MAX_FILES} files");
    }
    let mut claimed = 0_u64;
    for entry in directory.files().cannot("read the zip", label)? {
        claimed = claimed.saturating_add(entry.cannot("read the zip", label)?.compressed_size());
    }
    // A long run that unpacks to nothing would be read again for each file that shared it.
    if claimed > packed {
        fail!("{label} is refused: its files overlap, or their sizes are false");
    }
    Ok(())
}

impl Tree for Archive {
    fn stat(&self, path: &TreePath) -> io::Result<Option<Stat>> {
        Ok(self.files.get(self.resolve(path)?.as_str()).map(|&(_, size)| Stat { size, hash: None, revision: None }))
    }

    fn stream(&self, path: &TreePath, take: &mut dyn FnMut(&mut dyn BufRead) -> io::Result<()>) -> io::Result<()> {
        let &(position, size) = self.files.get(self.resolve(path)?.as_str()).ok_or(io::ErrorKind::NotFound)?;
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let method = zip.by_index_data(position)?.compression();
        if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method) {
            return Err(io::Error::other("it is packed in another way than Deflate; unzip it, and install the folder"));
        }
        // Leaving room for one byte more shows a false size, and lets an honest entry reach its checksum.
        let mut entry = zip.by_index(position)?.take(size + 1);
        take(&mut BufReader::with_capacity(disk::BUFFER_BYTES.min(size as usize + 1), &mut entry))?;
        if entry.limit() == 1 {
            Ok(())
        } else {
            Err(io::Error::other(format!("it does not have the {size} bytes that the zip claims")))
        }
    }

    fn list(&self, folder: &TreePath, _: usize) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        for (name, path) in self.beneath(&self.resolve(folder)?) {
            match self.linked_folder(path) {
                // A link to a folder above itself would be followed for ever.
                Some(target) if path.starts_with(&target.prefix()) => {}
                Some(target) => paths.extend(self.beneath(&target).map(|(rest, _)| format!("{name}/{rest}"))),
                None => paths.push(name.to_owned()),
            }
            if paths.len() > MAX_FILES {
                return Err(io::Error::other(format!("it holds more than {MAX_FILES} files")));
            }
        }
        Ok(paths)
    }
}
