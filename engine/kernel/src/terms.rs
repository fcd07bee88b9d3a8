//! What a handle allows, and how that is narrowed.

use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::Arc;

use crate::{Cause, Clearance, Kind, Refusal, Rights};

const BYTES_OF_AN_ENTRY: usize = 256;

/// Whose code a handle was minted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Trust {
    /// Any package outside the developer role.
    #[default]
    Stranger,
    /// A dependency in the developer role.
    Dependency,
    /// The root package of the developer role.
    Developer,
}

/// The package instance that a handle was minted for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Holder {
    pub package: String,
    /// The number by which whoever minted the handle knows this instance.
    pub instance: u32,
    pub trust: Trust,
    /// Whether it was granted `$exec`, without which it may not steer what other programs load.
    pub holds_exec: bool,
}

/// A folder, or one file, with the wider scopes that it was cut from. Each must be opened beneath the one before, or
/// naming a link as a narrower scope would lead out of the wider one. One that was cut from a grant of everywhere starts
/// with the empty path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope(Vec<PathBuf>);

impl Scope {
    /// A granted scope at an absolute path, or everywhere for the empty one.
    pub fn new(path: &Path) -> Scope {
        Scope(vec![normalize(path)])
    }

    /// The part of this scope at the absolute `path`, if it lies inside.
    pub fn cut(&self, path: &Path) -> Option<Scope> {
        let path = normalize(path);
        let rest = path.strip_prefix(self.path()).ok()?;
        let deeper = (!rest.as_os_str().is_empty()).then(|| path.clone());
        Some(Scope(self.0.iter().cloned().chain(deeper).collect()))
    }

    pub fn path(&self) -> &Path {
        &self.0[self.0.len() - 1]
    }

    /// Every scope on the way here, the widest first and this one last.
    pub fn chain(&self) -> &[PathBuf] {
        if self.granted().is_some() { &self.0 } else { &self.0[1..] }
    }

    /// The scope that policy named. There is none if policy granted everywhere, and a package chose the place.
    pub fn granted(&self) -> Option<&Path> {
        Some(self.0[0].as_path()).filter(|widest| !widest.as_os_str().is_empty())
    }
}

/// Removes `.` and `..` by name alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            // Windows spells a canonical path as `\\?\C:\…`, which is the same place as `C:\…`.
            Component::Prefix(prefix) if let Prefix::VerbatimDisk(drive) = prefix.kind() => {
                normal.push(format!("{}:", char::from(drive)));
            }
            other => normal.push(other),
        }
    }
    normal
}

/// Some rights, within a scope or (with none) everywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allowance {
    pub rights: Rights,
    pub scope: Option<Scope>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terms {
    pub kind: Kind,
    pub holder: Arc<Holder>,
    pub clearance: Clearance,
    /// Empty for an endowment that was mentioned but not granted.
    pub allowances: Vec<Allowance>,
}

/// How a derived handle is weaker. The default gives one that is just as strong.
#[derive(Clone, Debug, Default)]
pub struct Narrowing {
    pub only: Option<Rights>,
    /// An absolute path.
    pub scope: Option<PathBuf>,
    pub seconds: Option<f64>,
    /// Whether the caller means to revoke the result. Otherwise equal narrowings share one entry.
    pub revocable: bool,
    /// Whose share of the table the entry takes: 0 for the game, and a number of its own for each mod.
    pub payer: u32,
}

impl Terms {
    /// Every right, everywhere.
    pub fn granted(kind: Kind, holder: Arc<Holder>, clearance: Clearance) -> Terms {
        Terms { kind, holder, clearance, allowances: vec![Allowance { rights: Rights::ALL, scope: None }] }
    }

    /// No right at all. The handle exists so that a refusal can name its package.
    pub fn withheld(kind: Kind, holder: Arc<Holder>) -> Terms {
        Terms { kind, holder, clearance: Clearance::Public, allowances: Vec::new() }
    }

    pub fn rights(&self) -> Rights {
        let held = self.allowances.iter().fold(Rights::NONE, |all, allowance| all | allowance.rights);
        if held == Rights::NONE { held } else { held | Rights::USE }
    }

    pub(crate) fn refuse(&self, right: Rights, cause: Cause) -> Box<Refusal> {
        Box::new(Refusal { endowment: self.kind, right, package: Some(self.holder.package.clone()), cause })
    }

    fn scopes(&self, right: Rights) -> impl Iterator<Item = &Option<Scope>> {
        let allowing = self.allowances.iter().filter(move |allowance| (allowance.rights | Rights::USE).contains(right));
        allowing.map(|allowance| &allowance.scope)
    }

    fn admitting(&self, right: Rights, path: &Path) -> impl Iterator<Item = &Option<Scope>> {
        self.scopes(right).filter(move |scope| scope.as_ref().is_none_or(|scope| path.starts_with(scope.path())))
    }

    pub(crate) fn scope_of(&self, right: Rights, path: &Path) -> Result<Option<Scope>, Box<Refusal>> {
        // The widest scope is the one that lets the most links be followed.
        let length = |scope: &&Option<Scope>| scope.as_ref().map(|scope| scope.path().as_os_str().len());
        let widest = self.admitting(right, path).min_by_key(length);
        widest.cloned().ok_or_else(|| self.refuse(right, out_of_scope(path, self.scopes(right))))
    }

    pub(crate) fn granted_over(&self, right: Rights, path: &Path) -> Vec<PathBuf> {
        self.admitting(right, path).flatten().filter_map(Scope::granted).map(Path::to_owned).collect()
    }

    pub(crate) fn narrowed(&self, narrowing: &Narrowing) -> Result<Terms, Box<Refusal>> {
        let mut terms = self.clone();
        if let Some(only) = narrowing.only {
            let lacks = |&right: &Rights| only.contains(right) && !self.rights().contains(right);
            let named = self.kind.named_rights().iter().map(|&(_, right)| right);
            if let Some(lacking) = [Rights::USE].into_iter().chain(named).find(lacks) {
                return Err(self.refuse(lacking, Cause::NotGranted));
            }
            terms.allowances.retain_mut(|allowance| {
                allowance.rights = allowance.rights & only;
                allowance.rights != Rights::NONE
            });
        }
        if let Some(path) = &narrowing.scope {
            let everywhere = Scope::new(Path::new(""));
            let cut = |Allowance { rights, scope }: &Allowance| {
                let scope = scope.as_ref().unwrap_or(&everywhere).cut(path)?;
                Some(Allowance { rights: *rights, scope: Some(scope) })
            };
            let inside: Vec<_> = terms.allowances.iter().filter_map(cut).collect();
            if inside.is_empty() {
                let cause = out_of_scope(&normalize(path), terms.allowances.iter().map(|allowance| &allowance.scope));
                return Err(self.refuse(narrowing.only.unwrap_or(Rights::USE), cause));
            }
            terms.allowances = inside;
        }
        Ok(terms)
    }

    /// Roughly how many ordinary entries' worth of memory these terms take.
    pub(crate) fn weight(&self) -> usize {
        let paths = self.allowances.iter().filter_map(|allowance| allowance.scope.as_ref()).flat_map(Scope::chain);
        1 + paths.map(|path| path.as_os_str().len() + size_of::<PathBuf>()).sum::<usize>() / BYTES_OF_AN_ENTRY
    }
}

fn out_of_scope<'a>(path: &Path, scopes: impl Iterator<Item = &'a Option<Scope>>) -> Cause {
    let scopes: Vec<_> = scopes.flatten().map(|scope| scope.path().to_owned()).collect();
    if scopes.is_empty() { Cause::NotGranted } else { Cause::OutOfScope { path: path.to_owned(), scopes } }
}
