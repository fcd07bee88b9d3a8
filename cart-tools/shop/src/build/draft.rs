//! A build as far as policy has no say in it: packages resolved, code compiled and assets found.

use super::assets::AssetFiles;
use super::closure::{Closure, Link};
use super::link::Linked;
use super::memo::Memo;
use super::{Realization, Resolved, Source, Summary, Work, borrowing, layout, relabelled};
use crate::disk::{BUFFER_BYTES, Worth};
use crate::failure::{Context, Failure, Result, fail};
use crate::inside::{self, ListedFile};
use crate::policy::Verdicts;
use crate::store::Product;
use crate::{Shop, manifest};
use sandpit_cart::{CartWriter, Hash, Hasher, Key, Profile, Section};
use sandpit_report::Diagnostic;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufWriter, Seek, Write};

const MAX_LIBRARY_BYTES: u64 = 1 << 30;

pub(crate) struct Draft {
    pub resolved: Resolved,
    pub closure: Closure,
    pub code_warnings: Vec<Diagnostic>,
    assets: AssetFiles,
    /// The hash of each imported provider's library, by package and name.
    pub(super) libraries: BTreeMap<(usize, String), Hash>,
    /// For each package, the hash of all that the build read of it.
    pub contents: Vec<Hash>,
    memo: Memo,
}

impl Draft {
    pub fn new(shop: &Shop, source: &Source) -> Result<Self> {
        Self::of(shop, shop.resolve(source)?)
    }

    pub fn of(shop: &Shop, mut resolved: Resolved) -> Result<Self> {
        let misplaced = layout::warnings(resolved.root())?;
        resolved.packages[0].manifest.warnings.extend(misplaced);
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
        let mut warnings = Failure::unless_clean(Failure::BAD_INPUT, diagnostics).inspect_err(|_| memo.save(shop))?;
        let mut code_warnings = warnings.split_off(resolved.root().manifest.warnings.len());
        code_warnings.extend(borrowing::warnings(&resolved, &closure));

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
                let library = memo.hash(&package.files, path, MAX_LIBRARY_BYTES)?;
                read[file.package].insert(path, library);
                libraries.insert((file.package, name.clone()), library);
            }
        }
        let contents = resolved.packages.iter().zip(read).map(|(package, read)| {
            let manifest = Hasher::default().part(package.manifest_text.as_deref().unwrap_or_default());
            read.into_iter().fold(manifest, |contents, (path, hash)| contents.part(path).part(hash.0)).finish()
        });
        Ok(Self { contents: contents.collect(), resolved, closure, code_warnings, assets, libraries, memo })
    }

    /// Of the manifest, and then all of the compiler's.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        [&self.resolved.root().manifest.warnings[..], &self.code_warnings].concat()
    }

    /// The sources and assets of one package that go into the realization.
    pub fn paths_of(&self, package: usize) -> impl Iterator<Item = &str> {
        let sources = self.closure.files.iter().filter(move |file| file.package == package);
        sources.map(|file| file.path.as_str()).chain(self.assets.of_package(package as u32).map(|(path, _)| path))
    }

    /// Of everything that the realization depends on, bar policy and the tools.
    pub(super) fn fingerprint(&self) -> Hash {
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

    pub(super) fn work(&self) -> Work {
        self.memo.work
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

    fn write(&self, shop: &Shop, linked: &Linked, out: impl Write + Seek) -> io::Result<()> {
        let Linked { plan, summary, visit, .. } = linked;
        let mut writer = CartWriter::new(out, if summary.sealed { Profile::Sealed } else { Profile::Console })?;
        if let Some(image) = shop.stock.image().filter(|_| summary.game.is_none()) {
            writer.add_hashed(Section::Image, Key::default(), &image.bytes, image.hash)?;
        }
        writer.add_plan(plan)?;
        writer.add(Section::Manifest, Key::default(), &serde_json::to_vec(summary)?[..])?;
        if summary.game.is_none() && !summary.sealed {
            inside::write_note(&mut writer, inside::FILES, &ListedFile::all_in(&self.resolved, &self.closure))?;
        } else if !visit.claimants.is_empty() {
            inside::write_note(&mut writer, inside::VISIT, visit)?;
        }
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
    pub(super) fn realize(&mut self, shop: &Shop, mut linked: Linked) -> Result<Realization> {
        let assets = self.asset_pack(shop)?;
        linked.plan.detached_assets = assets.as_ref().map(|pack| pack.hash);
        // A library can be loaded only from a file.
        for provider in linked.plan.providers.iter().filter(|provider| shop.store.get(provider.library).is_none()) {
            let package = &self.resolved.packages[provider.package.0 as usize];
            let path = package.manifest.library_here(&provider.name).unwrap_or_default();
            if shop.store.put(&package.files.read(path, MAX_LIBRARY_BYTES)?, Worth::Rebuildable)? != provider.library {
                fail!("{} changed while it was being built", package.files.label(path); "build again");
            }
        }
        self.memo.work.linked = true;
        let mut spool = shop.store.spool();
        self.write(shop, &linked, BufWriter::with_capacity(BUFFER_BYTES, &mut spool))
            .cannot("link", &linked.summary.package)?;
        let Product { hash, mut cart, mut unkept } = shop.store.keep(spool)?;
        if let Some(pack) = assets {
            cart = cart.with_assets(pack.cart);
            unkept = pack.unkept.or(unkept);
        }
        Ok(Realization { unkept, work: self.memo.work, ..Realization::new(hash, cart) })
    }
}
