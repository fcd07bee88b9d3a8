//! What a build starts from.

use crate::failure::{Context, Result, fail};
use crate::manifest;
use crate::mounts::has_extension;
use crate::mounts::{Files, Folder, Location};
use crate::{Shop, disk};
use sandpit_cart::{Hash, Identity};
use sandpit_disk::Resolve;
use std::path::Path;

pub const BUNDLED: &str = "bundled";

#[derive(Clone)]
pub enum Source {
    /// A package's cart in the store.
    Held {
        identity: Identity,
        cart: Hash,
    },
    Bundled(String),
    Loose(Loose),
}

/// Files that may have changed since they were last built.
#[derive(Clone)]
pub struct Loose {
    pub files: Files,
    pub origin: String,
    pub reach: Reach,
    pub roots: Roots,
    /// How many git dependencies this one was reached through.
    pub depth: usize,
}

impl Loose {
    pub fn package(files: Files, origin: String, reach: Reach) -> Self {
        Self { files, origin, reach, roots: Roots::Main, depth: 0 }
    }
}

/// How far a manifest may lead the build.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The package's own tree, and what the mounts supply by locked hash.
    Confined,
    /// Any path, but only what is in the store already. An editor asks this way.
    Offline,
    /// Any path, and any host for what `pit.lock` does not pin.
    Anywhere,
    /// The same, with `pit.lock` written afresh.
    Relocking,
}

/// Where the closure starts.
#[derive(Clone, PartialEq, Debug)]
pub enum Roots {
    /// `main.ce`, or in a library every public module.
    Main,
    File(String),
    /// Every `tests/*.cm`, and a mod's `main.ce`.
    Tests,
}

pub fn is_source(path: &str) -> bool {
    has_extension(path, "ce") || has_extension(path, "cm")
}

pub fn tests_in(files: &Files) -> Result<Vec<String>> {
    Ok(files.list_all("tests", 1)?.into_iter().filter(|path| has_extension(path, "cm")).collect())
}

impl Source {
    /// Its cart in the store, if it has one.
    pub fn cart(&self) -> Option<Hash> {
        if let Self::Held { cart, .. } = self { Some(*cart) } else { None }
    }
}

impl Shop {
    /// A source file, a package's folder or its `pit.toml`, a cart or a zip.
    pub(crate) fn source_at(&self, path: &Path, reach: Reach) -> Result<Source> {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        // An editor may ask about a file that it has not saved yet.
        let is_folder = !(reach == Reach::Offline && is_source(name)) && path.metadata().cannot("open", path)?.is_dir();
        let (folder, roots) = if is_folder {
            (path.to_owned(), Roots::Main)
        } else if name == manifest::FILE {
            (disk::folder_of(path).to_owned(), Roots::Main)
        } else if is_source(name) {
            let own = disk::folder_of(path).resolved().cannot("open", path)?;
            let root = own.ancestors().find(|folder| folder.join(manifest::FILE).is_file()).unwrap_or(&own);
            let between: Vec<_> =
                own.strip_prefix(root).into_iter().flatten().map(|name| name.to_string_lossy()).collect();
            // Messages name files as the user does, if the path as typed passes through the root.
            let typed = path.ancestors().nth(between.len() + 1);
            let typed = typed.filter(|typed| Path::new(".").join(typed).resolved().is_ok_and(|found| found == root));
            let entry = between.iter().map(AsRef::as_ref).chain([name]).collect::<Vec<&str>>().join("/");
            (typed.unwrap_or(root).to_owned(), Roots::File(entry))
        } else {
            return Ok(self.packages().take_in(&Location::of_path(path)?)?.source());
        };
        let files = Folder::open(&folder, reach == Reach::Confined)?;
        let is_bare = roots == Roots::Main && files.stat(manifest::FILE)?.is_none() && files.stat("main.ce")?.is_none();
        if is_bare && tests_in(&files)?.is_empty() {
            fail!("{} is not a package: it has no {}", folder.display(), manifest::FILE; "`sandpit new` writes one");
        }
        let origin = format!("path:{}", files.folder().unwrap_or_default().display());
        Ok(Source::Loose(Loose { roots, ..Loose::package(files, origin, reach) }))
    }
}
