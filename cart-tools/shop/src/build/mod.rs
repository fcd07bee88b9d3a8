//! The build: resolve, compile, gather the closure, pass the gate, and write a realization to the store.
//!
//! A [`Draft`] is all of that which policy has no say in. Its key, which leaves policy out, finds an earlier
//! realization; only when there is none is the policy read and the draft linked.

mod assets;
mod closure;
mod gate;
mod holders;
mod link;
mod lock;
mod memo;
mod names;
mod pixels;
mod resolve;
mod source;

pub(crate) use assets::{EDIT_FOLDERS, EDITS, asset_folders, import};
pub(crate) use closure::{MAIN, MAX_SOURCE_BYTES};
pub(crate) use gate::Ceiling;
pub use gate::{Refusal, shell_word};
pub(crate) use link::Linked;
pub use link::{Summary, UnitSummary};
pub use memo::Work;
pub(crate) use names::Meaning;
pub(crate) use resolve::{MAX_PACKAGES, Resolved};
pub(crate) use source::{BUNDLED, Loose, Reach, Roots, Source, has_extension, is_source};

use crate::disk::{BUFFER_BYTES, Worth};
use crate::failure::{Context, Failure, Result, fail};
use crate::policy::{Policy, Verdicts};
use crate::store::{Note, Product, Row};
use crate::{Shop, manifest};
use assets::AssetFiles;
use closure::{Closure, Link};
use memo::Memo;
use sandpit_cart::{Cart, CartWriter, Hash, Hasher, Identity, Key, Plan, Profile, Role, Section};
use sandpit_report::Diagnostic;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, BufWriter, Seek, Write};
use std::path::PathBuf;

const MAX_LIBRARY_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Realization {
    pub hash: Hash,
    /// With its assets joined.
    pub cart: Cart,
    /// About its manifest. The compiler's warnings are for `check` and `pack`.
    pub warnings: Vec<Diagnostic>,
    /// The folders that it was built from.
    pub folders: Vec<PathBuf>,
    pub work: Work,
    /// Why it is in memory alone, where the store could not take it.
    pub unkept: Option<Failure>,
}

/// Which earlier realization will do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reuse {
    /// Old builds keep their verdict.
    Any,
    SamePolicy,
    Never,
}

pub(crate) struct Draft {
    pub resolved: Resolved,
    pub closure: Closure,
    pub warnings: Vec<Diagnostic>,
    assets: AssetFiles,
    /// The hash of each imported provider's library, by package and name.
    libraries: BTreeMap<(usize, String), Hash>,
    /// For each package, the hash of all that the build read of it.
    contents: Vec<Hash>,
    memo: Memo,
}

/// Gives each place in a diagnostic another name for its file.
fn relabelled(mut diagnostic: Diagnostic, label: impl Fn(&str) -> String) -> Diagnostic {
    let places = diagnostic
        .place
        .as_deref_mut()
        .into_iter()
        .chain(diagnostic.related.iter_mut().map(|related| &mut related.place));
    places.for_each(|place| place.file = label(&place.file));
    diagnostic
}

/// A mod needs none of its parts, so one that is named in the wrong case would be passed over without a word.
fn miscased_names(package: &resolve::Package) -> Result<Vec<Diagnostic>> {
    let paths = if package.manifest.modifies.is_some() { package.files.list_all("", 2)? } else { Vec::new() };
    let mut names: Vec<&str> = paths.iter().filter_map(|path| path.split('/').next()).collect();
    names.dedup();
    let miscased = |name: &str| {
        let meant =
            assets::asset_folders(package).chain([MAIN]).find(|it| it.eq_ignore_ascii_case(name) && *it != name)?;
        Some(
            Diagnostic::warning(format!("{} is not part of the mod", package.files.label(name)))
                .help(format!("name it {meant}")),
        )
    };
    Ok(names.into_iter().filter_map(miscased).collect())
}

impl Draft {
    pub fn new(shop: &Shop, source: &Source) -> Result<Self> {
        let mut resolved = shop.resolve(source)?;
        let miscased = miscased_names(resolved.root())?;
        resolved.packages[0].manifest.warnings.extend(miscased);
        let key = Hasher::default().part(shop.stock.toolchain().0).part(resolved.identity.slug());
        let mut memo = Memo::open(shop, key.part(format!("{:?}", resolved.roots)).finish());
        let closure = Closure::gather(shop, &resolved, &mut memo)?;
        let mut diagnostics = resolved.root().manifest.warnings.clone();
        for file in closure.needed() {
            let files = &resolved.packages[file.package].files;
            // Nobody here can act on a warning about a package that is not in a folder.
            let shown = file.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || files.folder().is_some());
            diagnostics.extend(shown.map(|diagnostic| relabelled(diagnostic.clone(), |path| files.label(path))));
        }
        let warnings = Failure::unless_clean(Failure::BAD_INPUT, diagnostics).inspect_err(|_| memo.save(shop))?;

        let uses_assets = closure
            .files
            .iter()
            .flat_map(|file| &file.compiled.facts.endowments)
            .any(|mention| mention.name == "$assets");
        let assets = AssetFiles::gather(&resolved, &mut memo, uses_assets)?;
        let mut libraries = BTreeMap::new();
        let mut read: Vec<BTreeMap<&str, Hash>> =
            (0..).take(resolved.packages.len()).map(|at| assets.of_package(at).collect()).collect();
        for file in &closure.files {
            let package = &resolved.packages[file.package];
            read[file.package].insert(&file.path, file.hash);
            for link in &file.imports {
                let Link::Provider(name) = link else { continue };
                let path = package.manifest.library_here(name).unwrap_or_default();
                let library = memo.hash(&package.files, path)?;
                read[file.package].insert(path, library);
                libraries.insert((file.package, name.clone()), library);
            }
        }
        let contents = resolved.packages.iter().zip(read).map(|(package, read)| {
            let manifest = Hasher::default().part(package.manifest_text.as_deref().unwrap_or_default());
            read.into_iter().fold(manifest, |contents, (path, hash)| contents.part(path).part(hash.0)).finish()
        });
        Ok(Self { contents: contents.collect(), resolved, closure, warnings, assets, libraries, memo })
    }

    /// Of everything that the realization depends on, bar policy and the tools.
    fn fingerprint(&self) -> Hash {
        let root = &self.resolved.root().manifest;
        let start =
            Hasher::default().part(format!("{:?} {}", self.resolved.roots, self.resolved.sealed)).part(&root.title);
        let packages = self.resolved.packages.iter().zip(&self.contents);
        let key = packages.fold(start, |key, (package, contents)| {
            let edges = format!("{:?}", package.dependencies);
            key.part(contents.0).part(edges).part(package.scope_base.as_os_str().as_encoded_bytes())
        });
        key.finish()
    }

    /// Imports the assets. The store must be held.
    pub fn asset_pack(&mut self, shop: &Shop) -> Result<Option<Product>> {
        self.assets.pack(shop, &self.resolved, &mut self.memo)
    }

    pub fn check_pixels(&self) -> Result<()> {
        self.assets.check_pixels(&self.resolved)
    }

    /// Saves what the next build can use.
    pub fn remember(&self, shop: &Shop) {
        self.memo.save(shop);
    }

    /// What it asks for, whatever any policy would say.
    pub fn summary(&self) -> Result<Summary> {
        let linked = self.link(&Verdicts::permissive(), None)?;
        linked.verdict().map(|()| linked.summary)
    }

    pub fn add_pools<W: Write + Seek>(&self, writer: &mut CartWriter<W>) -> io::Result<()> {
        let compiled = self.closure.files.iter().filter(|file| !file.compiled.pool.is_empty());
        compiled.into_iter().try_for_each(|file| {
            writer.add(Section::Pools, Key::file(file.package as u32, &file.path), &file.compiled.pool[..]).map(drop)
        })
    }

    fn write(&self, shop: &Shop, plan: &Plan, summary: &Summary, out: impl Write + Seek) -> io::Result<()> {
        let mut writer = CartWriter::new(out, if summary.sealed { Profile::Sealed } else { Profile::Console })?;
        if let Some(image) = shop.stock.image().filter(|_| summary.game.is_none()) {
            writer.add_hashed(Section::Image, Key::default(), &image.bytes, image.hash)?;
        }
        writer.add_plan(plan)?;
        writer.add(Section::Manifest, Key::default(), &serde_json::to_vec(summary)?[..])?;
        self.add_pools(&mut writer)?;
        let linked: HashSet<(u32, &str)> = plan.units.iter().map(|unit| (unit.package.0, unit.path.as_str())).collect();
        for file in self.closure.files.iter().filter(|file| linked.contains(&(file.package as u32, &file.path))) {
            writer.add_hashed(Section::Sources, Key::file(file.package as u32, &file.path), &file.bytes, file.hash)?;
        }
        if let Some(text) = &self.resolved.root().manifest_text {
            writer.add(Section::Sources, Key::file(0, manifest::FILE), &text[..])?;
        }
        writer.finish().map(drop)
    }

    /// Makes a realization of a linked draft, and puts it in the store if that can be written.
    fn realize(&mut self, shop: &Shop, Linked { mut plan, summary, .. }: Linked) -> Result<Realization> {
        let assets = self.asset_pack(shop)?;
        plan.detached_assets = assets.as_ref().map(|pack| pack.hash);
        // A library can be loaded only from a file.
        for provider in plan.providers.iter().filter(|provider| shop.store.get(provider.library).is_none()) {
            let package = &self.resolved.packages[provider.package.0 as usize];
            let path = package.manifest.library_here(&provider.name).unwrap_or_default();
            if shop.store.put(&package.files.read(path, MAX_LIBRARY_BYTES)?, Worth::Rebuildable)? != provider.library {
                fail!("{} changed while it was being built", package.files.label(path); "build again");
            }
        }
        self.memo.work.linked = true;
        let mut spool = shop.store.spool();
        self.write(shop, &plan, &summary, BufWriter::with_capacity(BUFFER_BYTES, &mut spool))
            .cannot("link", &summary.package)?;
        let Product { hash, mut cart, mut unkept } = shop.store.keep(spool)?;
        if let Some(pack) = assets {
            (cart, unkept) = (cart.with_assets(pack.cart), pack.unkept.or(unkept));
        }
        Ok(Realization { unkept, work: self.memo.work, ..Realization::new(hash, cart) })
    }
}

impl Linked {
    /// The grants that would overcome its refusals.
    pub fn missing(&self) -> Vec<String> {
        let grants: BTreeSet<&String> = self.refusals.iter().flat_map(|refusal| &refusal.grants).collect();
        grants.into_iter().cloned().collect()
    }

    /// A refusal comes first, since granting what it asks for often supplies a lacking scope as well.
    pub fn verdict(&self) -> Result<()> {
        Failure::unless_clean(
            Failure::REFUSED,
            self.refusals.iter().map(|refusal| refusal.diagnostic.clone()).collect(),
        )?;
        Failure::unless_clean(Failure::BAD_INPUT, self.errors.clone()).map(drop)
    }
}

/// Runs builds that share one reading of the policy.
pub(crate) struct Builder<'a> {
    pub shop: &'a Shop,
    policy: OnceCell<Result<Policy>>,
}

impl<'a> Builder<'a> {
    pub fn new(shop: &'a Shop) -> Self {
        Self { shop, policy: OnceCell::new() }
    }

    /// Builds under a policy that is not yet on disk.
    pub fn under(shop: &'a Shop, policy: Policy) -> Self {
        Self { shop, policy: OnceCell::from(Ok(policy)) }
    }

    pub fn verdicts(&self, role: Role, identity: &Identity) -> Result<Verdicts> {
        Ok(self.policy.get_or_init(|| self.shop.policy()).as_ref().map_err(Clone::clone)?.verdicts(role, identity))
    }

    pub fn build(&self, source: &Source, role: Role, reuse: Reuse, ceiling: Option<&Ceiling>) -> Result<Realization> {
        // What cannot have changed is known by its hash, so playing it again reads none of its files.
        let (identity, contents) = match source {
            Source::Held { identity, cart } => (identity.clone(), *cart),
            Source::Bundled(name) => {
                (Identity { name: name.clone(), origin: BUNDLED.to_owned() }, self.shop.stock.root())
            }
            Source::Loose(_) => return self.build_draft(Draft::new(self.shop, source)?, role, reuse, ceiling),
        };
        let key = self.key(role, &identity, contents, ceiling);
        if let Some(earlier) = self.earlier(key, role, &identity, reuse)? {
            return Ok(earlier);
        }
        if let Source::Held { cart, .. } = source {
            self.shop.mend(*cart);
        }
        self.finish(&mut Draft::new(self.shop, source)?, key, role, ceiling)
    }

    pub fn build_draft(
        &self,
        mut draft: Draft,
        role: Role,
        reuse: Reuse,
        ceiling: Option<&Ceiling>,
    ) -> Result<Realization> {
        let key = self.key(role, &draft.resolved.identity, draft.fingerprint(), ceiling);
        let realization = match self.earlier(key, role, &draft.resolved.identity, reuse)? {
            Some(earlier) => {
                draft.remember(self.shop);
                earlier
            }
            None => self.finish(&mut draft, key, role, ceiling)?,
        };
        let folders = draft.resolved.packages.iter().filter_map(|package| package.files.folder()).collect();
        Ok(Realization {
            warnings: draft.resolved.root().manifest.warnings.clone(),
            folders,
            work: draft.memo.work,
            ..realization
        })
    }

    fn key(&self, role: Role, identity: &Identity, contents: Hash, ceiling: Option<&Ceiling>) -> Hash {
        let tools = Hasher::default().part(self.shop.stock.toolchain().0).part([u8::from(self.shop.optimize)]);
        let allow = ceiling.map(|ceiling| format!("{ceiling:?}")).unwrap_or_default();
        tools.part(role.name()).part(&identity.name).part(&identity.origin).part(contents.0).part(allow).finish()
    }

    fn earlier(&self, key: Hash, role: Role, identity: &Identity, reuse: Reuse) -> Result<Option<Realization>> {
        let wanted = match reuse {
            Reuse::Any => None,
            Reuse::SamePolicy => Some(Note::Policy(self.verdicts(role, identity)?.digest())),
            Reuse::Never => return Ok(None),
        };
        let will_do = |row: &Row| wanted.is_none_or(|note| note == row.note);
        let open = |row: Row| self.shop.realization(row.object).ok();
        if let Some(own) = self.shop.store.row(key).filter(will_do).and_then(open) {
            return Ok(Some(own));
        }
        let Some(row) = self.shop.borrow_derivation(key, will_do)? else { return Ok(None) };
        self.shop.store.set_row(key, row.object, row.note).map(|()| open(row))
    }

    fn finish(&self, draft: &mut Draft, key: Hash, role: Role, ceiling: Option<&Ceiling>) -> Result<Realization> {
        let shop = self.shop;
        let verdicts = self.verdicts(role, &draft.resolved.identity)?;
        let linked = draft.link(&verdicts, ceiling)?;
        if let Err(mut refusal) = linked.verdict() {
            refusal.diagnostics.extend(shop.store.drop_row(key).err().into_iter().flat_map(|it| it.diagnostics));
            return Err(refusal);
        }
        // A store that cannot be held cannot be written either.
        let hold = shop.store.hold();
        let built = draft.realize(shop, linked)?;
        let unkept =
            built.unkept.or_else(|| shop.store.set_row(key, built.hash, Note::Policy(verdicts.digest())).err());
        draft.remember(shop);
        drop(hold);
        shop.collect_if_due();
        Ok(Realization { unkept, ..built })
    }
}

impl Shop {
    /// Opens a realization that is in the store. It reads no policy.
    pub fn realization(&self, hash: Hash) -> Result<Realization> {
        let missing = |object| {
            Diagnostic::error(format!("{object} is not in the store"))
                .help("`sandpit build` prints the hash of what it builds")
        };
        let mut cart = self.store.cart(hash).ok_or_else(|| missing(hash))?;
        sandpit_floor::check(&cart, Profile::Console).cannot("start", hash.to_string())?;
        let plan = cart.plan()?;
        if let Some(provider) = plan.providers.iter().find(|provider| self.store.get(provider.library).is_none()) {
            return Err(missing(provider.library).into());
        }
        if let Some(pack) = plan.detached_assets {
            cart = cart.with_assets(self.store.cart(pack).ok_or_else(|| missing(pack))?);
        }
        Ok(Realization::new(hash, cart))
    }
}

impl Realization {
    pub(crate) fn new(hash: Hash, cart: Cart) -> Self {
        Self { hash, cart, warnings: Vec::new(), folders: Vec::new(), work: Work::default(), unkept: None }
    }

    pub(crate) fn manifest(&self) -> Result<manifest::Manifest> {
        let root = self.cart.plan()?.root();
        Ok(match self.cart.get(Section::Sources, Key::file(0, manifest::FILE)) {
            Some(entry) => manifest::Manifest::parse(manifest::FILE, &entry.bytes)?,
            None => manifest::Manifest::implied(&root.identity.name),
        })
    }
}
