//! A package's files, wherever they lie, reached only through a path that cannot lead out of them.

use crate::failure::{Context, Result, fail};
use crate::manifest;
use sandpit_cart::{Bytes, Hash, Hasher};
use sandpit_disk::Resolve;
use std::collections::HashSet;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const MAX_FILES: usize = 200_000;
pub const MAX_PATH_BYTES: usize = 1024;

/// A relative path with `/` between plain names. The default is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreePath(String);

impl TreePath {
    pub fn new(path: &str) -> Result<Self, &'static str> {
        if path.starts_with('/') || path.split('/').any(|name| name == "..") {
            Err("leads out of the package")
        } else if path.split('/').any(|name| matches!(name, "" | ".")) {
            Err("has an empty or `.` part")
        } else if path.contains(|letter: char| letter.is_control() || matches!(letter, '\\' | ':')) {
            Err("holds `\\`, `:` or a control character")
        } else if path.len() > MAX_PATH_BYTES {
            Err("is over 1,024 bytes long")
        } else {
            Ok(Self(path.to_owned()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What every path beneath this one starts with.
    pub fn prefix(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!("{}/", self.0) }
    }

    pub fn join(&self, path: &Self) -> Self {
        if path.0.is_empty() { self.clone() } else { Self(self.prefix() + &path.0) }
    }

    /// Follows a path that may have `.` and `..` in it. `None` if it leaves the tree.
    pub fn follow(&self, path: &str) -> Option<Self> {
        let mut names: Vec<&str> = self.0.split_terminator('/').collect();
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            if name == ".." { names.pop().map(drop)? } else { names.push(name) }
        }
        let followed = if names.is_empty() { Some(Self::default()) } else { Self::new(&names.join("/")).ok() };
        followed.filter(|_| !path.starts_with('/'))
    }
}

/// What editors, version control and file managers leave lying about. It is no part of any package.
pub fn is_clutter(path: &str) -> bool {
    let named = |name: &str| ["__MACOSX", "Thumbs.db", "desktop.ini", "Icon\r"].contains(&name);
    path.split('/').any(|name| name.starts_with('.') || name.ends_with('~') || named(name))
}

#[derive(Clone, Copy)]
pub struct Stat {
    pub size: u64,
    /// Known without reading, in a cart.
    pub hash: Option<Hash>,
    /// Differs once the file has been written again, if the tree can promise that.
    pub revision: Option<u128>,
}

pub trait Tree: Send + Sync {
    fn stat(&self, path: &TreePath) -> io::Result<Option<Stat>>;

    fn stream(&self, path: &TreePath, take: &mut dyn FnMut(&mut dyn BufRead) -> io::Result<()>) -> io::Result<()>;

    /// The files up to `depth` levels beneath a folder, from that folder. It may list deeper ones too.
    fn list(&self, folder: &TreePath, depth: usize) -> io::Result<Vec<String>>;

    fn read(&self, path: &TreePath, size: u64) -> io::Result<Bytes> {
        let mut bytes = Vec::with_capacity(size as usize);
        self.stream(path, &mut |reader| {
            io::Read::read_to_end(&mut io::Read::take(reader, size + 1), &mut bytes).map(drop)
        })?;
        Ok(bytes.into())
    }
}

/// The part of a tree that is one package.
#[derive(Clone)]
pub struct Files {
    tree: Arc<dyn Tree>,
    root: TreePath,
    /// What messages put before a path of the tree.
    label: String,
    /// Where the tree lies, if it is a folder.
    folder: Option<PathBuf>,
}

impl Files {
    pub fn new(tree: impl Tree + 'static, label: impl Into<String>) -> Self {
        Self { tree: Arc::new(tree), root: TreePath::default(), label: label.into(), folder: None }
    }

    pub fn lying_in(self, folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..self }
    }

    pub fn within(&self, folder: &TreePath) -> Self {
        Self { root: self.root.join(folder), ..self.clone() }
    }

    /// Another folder of the same tree.
    pub fn beside(&self, path: &str) -> Option<Self> {
        Some(Self { root: self.root.follow(path)?, ..self.clone() })
    }

    pub fn folder(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(self.root.as_str()).components().collect())
    }

    /// Equal for two `Files` that are the same package.
    pub fn address(&self) -> String {
        match self.folder() {
            Some(folder) => folder.display().to_string(),
            None => format!("{:p}/{}", Arc::as_ptr(&self.tree).cast::<()>(), self.root.as_str()),
        }
    }

    /// A file as messages name it.
    pub fn label(&self, path: &str) -> String {
        format!("{}{}{path}", self.label, self.root.prefix())
    }

    fn locate(&self, path: &str) -> Result<TreePath> {
        match TreePath::new(path) {
            Ok(path) => Ok(self.root.join(&path)),
            Err(why) => fail!("the path {:?} {why}", self.label(path)),
        }
    }

    pub fn stat(&self, path: &str) -> Result<Option<Stat>> {
        self.tree.stat(&self.locate(path)?).cannot("read", self.label(path))
    }

    /// Like [`Self::stat`], for a file that must be there.
    pub fn require(&self, path: &str) -> Result<Stat> {
        self.stat(path)?.ok_or("there is no such file").cannot("read", self.label(path))
    }

    /// Whether a file is there and is this package's. A package in a subfolder keeps its files to itself, or a
    /// dependency kept there could be imported as the importer's own code, with the importer's authority.
    pub fn owns(&self, path: &str) -> Result<bool> {
        if TreePath::new(path).is_err() || is_clutter(path) || self.stat(path)?.is_none() {
            return Ok(false);
        }
        for (slash, _) in path.match_indices('/') {
            if self.stat(&format!("{}/{}", &path[..slash], manifest::FILE))?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Like [`Self::require`], for a file that must not be too large either.
    pub fn require_within(&self, path: &str, max_bytes: u64) -> Result<Stat> {
        let stat @ Stat { size, .. } = self.require(path)?;
        if size > max_bytes {
            fail!("{} is too large: it has {size} bytes, and the limit is {} MiB", self.label(path), max_bytes >> 20);
        }
        Ok(stat)
    }

    /// Where a file really is, if a symbolic link leads from it out of the package's folder.
    pub fn outward_link(&self, path: &str) -> Option<PathBuf> {
        let folder = self.folder()?;
        folder.join(path).resolved().ok().filter(|real| !real.starts_with(&folder))
    }

    pub fn read(&self, path: &str, max_bytes: u64) -> Result<Bytes> {
        let size = self.require_within(path, max_bytes)?.size;
        self.tree.read(&self.locate(path)?, size).cannot("read", self.label(path))
    }

    pub fn read_if_present(&self, path: &str, max_bytes: u64) -> Result<Option<Bytes>> {
        self.stat(path)?.map(|_| self.read(path, max_bytes)).transpose()
    }

    pub fn stream(&self, path: &str, mut take: impl FnMut(&mut dyn BufRead) -> io::Result<()>) -> Result<()> {
        self.require(path)?;
        self.tree.stream(&self.locate(path)?, &mut take).cannot("copy", self.label(path))
    }

    pub fn hash(&self, path: &str) -> Result<Hash> {
        let mut hasher = Hasher::default();
        self.stream(path, |reader| io::copy(reader, &mut hasher).map(drop))?;
        Ok(hasher.finish())
    }

    /// Every file up to `depth` levels beneath `folder` ("" for the root), sorted, from the package's root.
    pub fn list_all(&self, folder: &str, depth: usize) -> Result<Vec<String>> {
        let (within, prefix) = match folder {
            "" => (self.root.clone(), String::new()),
            _ => (self.locate(folder)?, format!("{folder}/")),
        };
        let listed = self.tree.list(&within, depth).cannot("list", self.label(folder))?.into_iter();
        let wanted =
            |path: &String| !is_clutter(path) && TreePath::new(path).is_ok() && path.split('/').count() <= depth;
        let mut paths: Vec<String> = listed.filter(wanted).map(|path| prefix.clone() + &path).collect();
        paths.sort();
        Ok(paths)
    }

    /// The files beneath `folder` that this package [owns](Self::owns).
    pub fn list(&self, folder: &str) -> Result<Vec<String>> {
        let mut paths = self.list_all(folder, usize::MAX)?;
        let nested = paths.iter().filter_map(|path| path.strip_suffix(manifest::FILE)?.strip_suffix('/'));
        let nested: HashSet<String> = nested.map(str::to_owned).collect();
        paths.retain(|path| !path.match_indices('/').any(|(slash, _)| nested.contains(&path[..slash])));
        Ok(paths)
    }

    /// The cart that a tree holds in place of a package, as when a cart is zipped to be sent.
    pub fn lone_cart(&self) -> Result<Option<String>> {
        let mut paths = self.list_all("", 3)?;
        if paths.iter().any(|path| path.rsplit('/').next() == Some(manifest::FILE)) {
            return Ok(None);
        }
        paths.retain(|path| has_extension(path, "cart"));
        if paths.len() > 1 {
            fail!(
                "{} holds several carts: {}", self.label(""), paths.join(", ");
                "add it with `sandpit mount add`, then install one by name"
            );
        }
        Ok(paths.pop())
    }

    /// The package at the top of this tree, or inside the one folder that zips and code hosts wrap it in.
    pub fn unwrapped(&self) -> Result<Self> {
        let paths = self.list_all("", 3)?;
        let mut roots: Vec<&str> = paths.iter().filter_map(|path| path.strip_suffix(manifest::FILE)).collect();
        roots.retain(|root| root.is_empty() || root.ends_with('/'));
        let shallowest = roots.iter().map(|root| root.matches('/').count()).min();
        roots.retain(|root| Some(root.matches('/').count()) == shallowest);
        let label = self.label("");
        match (roots.first().and_then(|root| self.beside(root)), roots.len()) {
            (Some(files), 1) => Ok(files),
            (None, _) => fail!("there is no {} in {label}", manifest::FILE),
            _ => {
                fail!(
                    "{label} holds several packages: {}", roots.join(", ");
                    "add it with `sandpit mount add`, then install one by name"
                )
            }
        }
    }
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}
