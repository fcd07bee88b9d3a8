//! Keeps strangers out of the console's home. All of it is barred, unless a scope was granted there.

use std::path::{Path, PathBuf};

use crate::place::real_path;

/// Packages that have no folder of their own keep their files beneath this one.
const OPEN_TO_PACKAGES: &str = "files";
/// How the names begin that not even a scope in the home opens, since a package can suggest its own scope.
const RESERVED: &[&str] = &[
    ".",
    "captures",
    "crashes",
    "drafts",
    "keys",
    "library",
    "mounts",
    "policy",
    "saves",
    "settings",
    "store",
    "window.toml",
    "workshop",
];

/// The home as one request finds it. Its paths are in lower case, because some file systems ignore case.
pub(crate) struct Guard {
    /// As it is named, and with its links followed.
    homes: [PathBuf; 2],
    /// Where the console's own files really are, if the player has made them links, as into a folder of dotfiles.
    linked: Vec<PathBuf>,
    has_scope_there: bool,
}

fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

fn both_forms(path: &Path) -> [PathBuf; 2] {
    [folded(path), folded(&real_path(path).unwrap_or_else(|_| path.to_owned()))]
}

fn is_reserved(name: &Path) -> bool {
    RESERVED.iter().any(|start| name.to_string_lossy().starts_with(start))
}

impl Guard {
    pub fn new(home: &Path, granted: &[PathBuf]) -> Guard {
        let links = home.read_dir().into_iter().flatten().flatten().filter(|entry| {
            entry.file_type().is_ok_and(|kind| kind.is_symlink()) && is_reserved(&folded(entry.file_name().as_ref()))
        });
        let linked = links.filter_map(|link| Some(folded(&real_path(&link.path()).ok()?))).collect();
        let mut guard = Guard { homes: both_forms(home), linked, has_scope_there: false };
        guard.has_scope_there = granted.iter().flat_map(|it| both_forms(it)).any(|path| guard.within(&path).is_some());
        guard
    }

    fn within<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.homes.iter().find_map(|home| path.strip_prefix(home).ok())
    }

    /// Whether `path` is barred, or (if its `contents` count) is a folder that holds what is.
    pub fn bars(&self, path: &Path, contents: bool) -> bool {
        let path = folded(path);
        let is_barred = |name: &Path| is_reserved(name) || !self.has_scope_there && name != OPEN_TO_PACKAGES;
        self.within(&path).and_then(|rest| rest.iter().next()).is_some_and(|name| is_barred(name.as_ref()))
            || self.linked.iter().any(|target| path.starts_with(target))
            || contents && self.homes.iter().chain(&self.linked).any(|kept| kept.starts_with(&path))
    }
}
