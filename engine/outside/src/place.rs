//! Turns a path that the kernel admitted into an open folder and a path that cannot leave it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use sandpit_kernel::{Holder, Permit, Scope, Trust};

use crate::failure::{Failure, Outcome};
use crate::guard::{Extent, Guard};
use crate::paths::real_path;

/// A path that a handle's scope admits by name. Whether its links agree is known only when it is opened.
#[derive(Clone)]
pub(crate) struct Admitted {
    /// Absolute, with no `.` or `..`.
    pub path: PathBuf,
    scope: Option<Scope>,
    /// The places over `path` that policy named.
    granted: Vec<PathBuf>,
    capability: &'static str,
    holder: Arc<Holder>,
}

/// Where an admitted path is. Every use goes through `folder`, which nothing can lead out of.
pub(crate) struct Place {
    pub folder: Dir,
    pub rest: PathBuf,
}

/// What is about to be done at a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Read,
    /// Missing folders are made.
    Write,
    /// The entry itself goes, with all beneath it; a link is not followed.
    Unlink,
    /// As `Unlink`, but missing folders are made.
    Replace,
}

impl Admitted {
    pub fn new(permit: Permit, capability: &'static str, path: PathBuf) -> Outcome<Admitted> {
        let scope = permit.scope_of(&path)?;
        let granted = permit.granted_over(&path)?;
        Ok(Admitted { scope, granted, path, capability, holder: permit.holder()? })
    }

    pub fn open(&self, purpose: Purpose, home: &Path) -> Outcome<Place> {
        let follows = matches!(purpose, Purpose::Read | Purpose::Write);
        let real = match (self.path.parent(), self.path.file_name()) {
            (Some(parent), Some(name)) if !follows => real_path(parent).map(|parent| parent.join(name)),
            _ => real_path(&self.path),
        };
        let real = real.map_err(|error| self.failed(error))?;
        let extent = if follows { Extent::Target } else { Extent::EntryAndContents };
        if self.guard(home).is_some_and(|guard| guard.bars(&real, extent) || guard.bars(&self.path, extent)) {
            return Err(self.refused("belongs to the console, and this grant does not reach it"));
        }
        self.descend(&real, matches!(purpose, Purpose::Write | Purpose::Replace)).map_err(|error| self.failed(error))
    }

    /// Opens each scope beneath the one before. A path that is itself a scope is found from the scope above.
    fn descend(&self, real: &Path, make_folders: bool) -> io::Result<Place> {
        let chain = self.scope.as_ref().map_or(&[][..], Scope::chain);
        let chain = chain.strip_suffix(std::slice::from_ref(&self.path)).unwrap_or(chain);
        let (widest, target) = match chain.first() {
            Some(widest) => (widest.as_path(), self.path.as_path()),
            None => (real.parent().unwrap_or(real), real),
        };
        if make_folders {
            Dir::create_ambient_dir_all(widest, ambient_authority())?;
        }
        let mut folder = Dir::open_ambient_dir(widest, ambient_authority())?;
        let mut reached = widest;
        for narrower in chain.iter().skip(1) {
            if make_folders {
                make_missing(&folder, beneath(reached, narrower))?;
            }
            folder = folder.open_dir(beneath(reached, narrower))?;
            reached = narrower;
        }
        let rest = beneath(reached, target).to_owned();
        if make_folders && let Some(parent) = rest.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            make_missing(&folder, parent)?;
        }
        Ok(Place { folder, rest })
    }

    /// `None` for the developer's own code, which may reach the console's `home`.
    pub fn guard(&self, home: &Path) -> Option<Guard> {
        (self.holder.trust == Trust::Stranger).then(|| Guard::new(home, &self.granted))
    }

    pub fn failed(&self, error: io::Error) -> Failure {
        // cap-std reports an escape as a denial that did not come from the system.
        match &self.scope {
            Some(scope) if error.kind() == io::ErrorKind::PermissionDenied && error.raw_os_error().is_none() => {
                self.refused(&format!("goes through a link that leaves the scope {}", scope.path().display()))
            }
            _ => Failure::at(&self.path, error),
        }
    }

    fn refused(&self, why: &str) -> Failure {
        let path = self.path.display();
        Failure::capability(self.capability, &self.holder.package, format!("{path} {why}")).with("path", path)
    }
}

fn beneath<'p>(folder: &Path, path: &'p Path) -> &'p Path {
    path.strip_prefix(folder).ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Looking first lets a link that leaves the scope be reported as such, and not as a name that already exists.
fn make_missing(folder: &Dir, path: &Path) -> io::Result<()> {
    match folder.metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => folder.create_dir_all(path),
        found => found.map(drop),
    }
}
