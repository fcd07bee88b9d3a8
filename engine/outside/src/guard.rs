//! Keeps strangers out of the console's home. All of it is barred, unless a scope was granted there.

use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};

use crate::paths::real_path;

/// Packages that have no folder of their own keep their files beneath this one.
const OPEN_TO_PACKAGES: &str = "files";
/// Not even a scope in the home opens these, since a package can suggest its own scope. One that ends in `*` stands
/// for every name that begins so.
const RESERVED: &[&str] = &[
    ".*",
    "captures*",
    "crashes*",
    "drafts*",
    "keys*",
    "languages",
    "library*",
    "mounts*",
    "online.toml",
    "policy*",
    "projects.json",
    "runtimes",
    "saves*",
    "screens",
    "settings*",
    "states",
    "store*",
    "trash",
    "window.toml*",
    "workshop*",
];

/// What a request does something to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Whatever the path leads to.
    Target,
    /// The name itself, with all beneath it. So a folder that holds what is barred is barred too.
    EntryAndContents,
}

/// The home as one request finds it. A folder can have many names, so whatever exists is known by its identity. Names
/// still count for what does not exist yet, and are in lower case, because some file systems ignore case.
pub(crate) struct Guard {
    /// As it is named, and with its links followed.
    homes: [PathBuf; 2],
    home: Option<FileId>,
    /// Where the console's own files really are, if the player has made them links, as into a folder of dotfiles.
    linked: Vec<PathBuf>,
    /// The console's own files and folders at the top of the home.
    reserved: Vec<FileId>,
    /// The home, what it links to, and each folder above those.
    holders: Vec<FileId>,
    has_scope_there: bool,
}

fn identity(path: &Path) -> Option<FileId> {
    get_file_id(path).ok()
}

fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

fn both_forms(path: &Path) -> [PathBuf; 2] {
    [folded(path), folded(&real_path(path).unwrap_or_else(|_| path.to_owned()))]
}

fn is_reserved(name: &Path) -> bool {
    let name = name.to_string_lossy();
    RESERVED.iter().any(|reserved| match reserved.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        // Windows takes a name with a dot, a space or a stream after it for the same one.
        None => name.strip_prefix(reserved).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ' ', ':'])),
    })
}

impl Guard {
    pub fn new(home: &Path, granted: &[PathBuf]) -> Guard {
        let entries = home.read_dir().into_iter().flatten().flatten();
        let own: Vec<_> = entries.filter(|entry| is_reserved(&folded(entry.file_name().as_ref()))).collect();
        let links = own.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let linked: Vec<PathBuf> = links.filter_map(|link| real_path(&link.path()).ok()).collect();
        let real_home = real_path(home).ok();
        let mut guard = Guard {
            homes: both_forms(home),
            home: identity(home),
            reserved: own.iter().filter_map(|entry| identity(&entry.path())).collect(),
            holders: linked.iter().chain(&real_home).flat_map(|kept| kept.ancestors()).filter_map(identity).collect(),
            linked: linked.iter().map(|target| folded(target)).collect(),
            has_scope_there: false,
        };
        let scopes = granted.iter().flat_map(|scope| real_path(scope).into_iter().chain([scope.clone()]));
        guard.has_scope_there = scopes.into_iter().any(|scope| guard.within(&scope).is_some());
        guard
    }

    /// The rest of a path from the home on, in lower case.
    fn within(&self, path: &Path) -> Option<PathBuf> {
        let named = self.homes.iter().find_map(|home| folded(path).strip_prefix(home).ok().map(Path::to_owned));
        named.or_else(|| {
            let home = self.home?;
            let alias = path.ancestors().find(|folder| identity(folder) == Some(home))?;
            path.strip_prefix(alias).ok().map(folded)
        })
    }

    pub fn bars(&self, path: &Path, extent: Extent) -> bool {
        let takes_contents = extent == Extent::EntryAndContents;
        // Removing or renaming a link does nothing to what it leads to.
        let is_only_a_link = takes_contents && path.is_symlink();
        let reached = if is_only_a_link { path.parent().unwrap_or(path) } else { path };
        if self.is_barred_by_name(path) || self.is_in_reserved(reached) {
            return true;
        }
        takes_contents && (self.is_holder_by_name(path) || !is_only_a_link && self.is_holder(path))
    }

    fn is_barred_by_name(&self, path: &Path) -> bool {
        let is_barred = |top: &Path| is_reserved(top) || !self.has_scope_there && top != OPEN_TO_PACKAGES;
        let in_home = self.within(path).unwrap_or_default();
        in_home.iter().next().is_some_and(|top| is_barred(top.as_ref()))
            || self.linked.iter().any(|target| folded(path).starts_with(target))
    }

    fn is_in_reserved(&self, path: &Path) -> bool {
        path.ancestors().filter_map(identity).any(|ancestor| self.reserved.contains(&ancestor))
    }

    fn is_holder_by_name(&self, path: &Path) -> bool {
        self.homes.iter().chain(&self.linked).any(|kept| kept.starts_with(folded(path)))
    }

    fn is_holder(&self, path: &Path) -> bool {
        identity(path).is_some_and(|folder| self.holders.contains(&folder))
    }
}
