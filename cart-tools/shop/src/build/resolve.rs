//! Finds a package's dependencies, and theirs, from the manifests alone.

use super::lock::Lock;
use super::source::{BUNDLED, Loose, Reach, Roots, Source};
use crate::Shop;
use crate::failure::{Failure, Result, fail};
use crate::manifest::{self, Dependency, Locator, Manifest};
use crate::mounts::{CartTree, Files, Folder};
use crate::packages::Graph;
use sandpit_cart::{Bytes, Hash, Identity};
use sandpit_disk::Resolve;
use sandpit_report::Diagnostic;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

pub const MAX_PACKAGES: usize = 2_000;
/// Over all the manifests of one build, which could otherwise each be as large as one may be.
const MAX_DEPENDENCIES: usize = 50_000;
const MAX_MANIFEST_BYTES: usize = 16 << 20;

pub struct Package {
    pub files: Files,
    pub manifest: Manifest,
    /// `pit.toml` as written. A lone program has none.
    pub manifest_text: Option<Bytes>,
    /// Each alias's position in [`Resolved::packages`].
    pub dependencies: BTreeMap<String, usize>,
    /// Where the manifest's relative scopes start.
    pub scope_base: PathBuf,
    /// The cart that it lies in, and its position there.
    packed: Option<(Rc<OpenCart>, usize)>,
}

pub struct Resolved {
    /// The root comes first, and the standard modules last.
    pub packages: Vec<Package>,
    pub identity: Identity,
    pub roots: Roots,
    pub sealed: bool,
}

impl Resolved {
    pub fn root(&self) -> &Package {
        &self.packages[0]
    }

    pub fn standard(&self) -> usize {
        self.packages.len() - 1
    }
}

struct OpenCart {
    graph: Graph,
    files: Vec<Files>,
}

/// A package that has been found and not yet read.
#[derive(Clone)]
struct Found {
    files: Files,
    packed: Option<(Rc<OpenCart>, usize)>,
}

impl Package {
    fn new(files: Files, manifest: Manifest) -> Self {
        Self {
            files,
            manifest,
            manifest_text: None,
            dependencies: BTreeMap::new(),
            scope_base: PathBuf::new(),
            packed: None,
        }
    }

    fn read(Found { files, packed }: Found) -> Result<Self> {
        let text = files.read(manifest::FILE, manifest::MAX_BYTES)?;
        let manifest = Manifest::parse(&files.label(manifest::FILE), &text)?;
        Ok(Self { manifest_text: Some(text), packed, ..Self::new(files, manifest) })
    }
}

impl Shop {
    /// Where relative scopes start for a package that has no folder to start them from.
    pub(crate) fn scope_base(&self, identity: &Identity) -> PathBuf {
        let installed_from = identity.origin.strip_prefix("path:").map(PathBuf::from).filter(|path| path.is_dir());
        installed_from.unwrap_or_else(|| self.home.join("files").join(identity.slug()))
    }

    fn open_packed(&self, hash: Hash) -> Result<Found> {
        let Some(cart) = self.store.cart(hash) else {
            fail!(
                "the package {hash} is missing from the store, or damaged";
                "run `sandpit store repair`, or install it again"
            );
        };
        let graph = Graph::of(&cart)?;
        let files = (0..)
            .zip(&graph.packages)
            .map(|(at, package)| Files::new(CartTree::new(cart.clone(), at), format!("{}/", package.name)));
        let cart = Rc::new(OpenCart { files: files.collect(), graph });
        Ok(Found { files: cart.files[0].clone(), packed: Some((cart, 0)) })
    }

    /// The root package alone, with its origin.
    pub(crate) fn root_package(&self, source: &Source) -> Result<(Package, String)> {
        Ok(match source {
            Source::Held { identity, cart } => (Package::read(self.open_packed(*cart)?)?, identity.origin.clone()),
            Source::Bundled(name) => {
                let Some(files) = self.stock.bundled(name) else { fail!("{name} is not bundled with this console") };
                (Package::read(Found { files, packed: None })?, BUNDLED.to_owned())
            }
            Source::Loose(Loose { files, origin, .. }) if files.stat(manifest::FILE)?.is_some() => {
                (Package::read(Found { files: files.clone(), packed: None })?, origin.clone())
            }
            Source::Loose(Loose { files, origin, roots, .. }) => {
                let program =
                    if let Roots::File(file) = roots { file.rsplit_once('.').map(|(stem, _)| stem) } else { None };
                (Package::new(files.clone(), Manifest::implied(program.unwrap_or("main"))), origin.clone())
            }
        })
    }

    pub(crate) fn resolve(&self, source: &Source) -> Result<Resolved> {
        let (root, origin) = self.root_package(source)?;
        let (reach, roots, depth) = match source {
            Source::Loose(loose) => (loose.reach, loose.roots.clone(), loose.depth),
            _ => (Reach::Confined, Roots::Main, 0),
        };
        let identity = Identity { name: root.manifest.name.clone(), origin };
        let sealed = root.manifest.sealed || root.packed.as_ref().is_some_and(|(cart, _)| cart.graph.sealed);
        let mut finder = Finder {
            shop: self,
            reach,
            lock: Lock::new(self, root.files.clone(), reach, depth),
            carts: HashMap::new(),
        };
        let mut known = HashMap::from([(root.files.address(), 0)]);
        let mut packages = vec![root];
        let mut next = 0;
        let mut tally = Tally::default();
        tally.add(&packages[0], &identity)?;
        while let Some(importer) = packages.get(next) {
            let wanted = importer.manifest.dependencies.iter();
            let found = wanted.map(|(alias, wanted)| Ok((alias.clone(), finder.find(importer, alias, wanted)?)));
            for (alias, found) in found.collect::<Result<Vec<_>>>()? {
                let position = *known.entry(found.files.address()).or_insert(packages.len());
                if position == MAX_PACKAGES {
                    fail!("{} depends on more than {MAX_PACKAGES} packages", identity.name);
                } else if position == packages.len() {
                    packages.push(Package::read(found)?);
                    tally.add(&packages[position], &identity)?;
                }
                packages[next].dependencies.insert(alias, position);
            }
            packages[next].scope_base = packages[next].files.folder().unwrap_or_else(|| self.scope_base(&identity));
            next += 1;
        }
        finder.lock.save()?;
        packages.push(Package::new(self.stock.standard_modules(), Manifest::implied("std")));
        Ok(Resolved { packages, identity, roots, sealed })
    }
}

/// What the manifests that have been read come to.
#[derive(Default)]
struct Tally {
    dependencies: usize,
    bytes: usize,
}

impl Tally {
    fn add(&mut self, package: &Package, Identity { name, .. }: &Identity) -> Result<()> {
        self.dependencies += package.manifest.dependencies.len();
        self.bytes += package.manifest_text.as_ref().map_or(0, |text| text.len());
        if self.dependencies > MAX_DEPENDENCIES {
            fail!("the manifests in {name} name more than {MAX_DEPENDENCIES} dependencies between them");
        } else if self.bytes > MAX_MANIFEST_BYTES {
            fail!("the manifests in {name} come to more than {} MiB", MAX_MANIFEST_BYTES >> 20);
        }
        Ok(())
    }
}

struct Finder<'a> {
    shop: &'a Shop,
    reach: Reach,
    lock: Lock<'a>,
    carts: HashMap<Hash, Found>,
}

impl Finder<'_> {
    fn find(&mut self, importer: &Package, alias: &str, wanted: &Dependency) -> Result<Found> {
        let error = |message: String| Diagnostic::error(message).at(wanted.place.clone());
        if let Some((cart, position)) = &importer.packed {
            let Some(&position) = cart.graph.packages[*position].dependencies.get(alias) else {
                return Err(error(format!("the cart does not include the dependency `{alias}`")).into());
            };
            return Ok(Found { files: cart.files[position].clone(), packed: Some((cart.clone(), position)) });
        }
        let Locator::Path(path) = &wanted.locator else {
            let hash = self
                .lock
                .pin(&wanted.locator, importer.files.folder())
                .map_err(|failure| at_line(failure, alias, wanted))?;
            return Ok(match self.carts.entry(hash) {
                Entry::Occupied(open) => open.get().clone(),
                Entry::Vacant(closed) => closed.insert(self.shop.open_packed(hash)?).clone(),
            });
        };
        let files = match importer.files.folder().filter(|_| self.reach != Reach::Confined) {
            Some(folder) => folder
                .join(path)
                .resolved()
                .ok()
                .map(|folder| Folder::open(&nearest_name(folder), false))
                .transpose()?,
            None => Some(importer.files.beside(path).ok_or_else(|| {
                let error = error(format!("the dependency `{alias}` lies outside the package, at {path}"));
                error.help("move it inside, or `sandpit pack` both; only the developer role (`--as developer`) reads outside it")
            })?),
        };
        match files {
            Some(files) if files.stat(manifest::FILE)?.is_some() => Ok(Found { files, packed: None }),
            _ => Err(error(format!("the dependency `{alias}` is not there: {path} has no {}", manifest::FILE)).into()),
        }
    }
}

/// A folder as messages should name it: from the working folder, if it lies there.
fn nearest_name(folder: PathBuf) -> PathBuf {
    let near = std::env::current_dir().ok().and_then(|here| Some(folder.strip_prefix(here).ok()?.to_owned()));
    near.unwrap_or(folder)
}

/// Points a failure that has no place of its own at the manifest's line.
fn at_line(mut failure: Failure, alias: &str, wanted: &Dependency) -> Failure {
    for diagnostic in failure.diagnostics.iter_mut().filter(|diagnostic| diagnostic.place.is_none()) {
        diagnostic.message = format!("cannot get the dependency `{alias}`: {}", diagnostic.message).into();
        diagnostic.place = Some(Box::new(wanted.place.clone()));
    }
    failure
}
