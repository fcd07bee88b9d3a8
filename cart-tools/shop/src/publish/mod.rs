//! Carts for other people: packing one, looking inside one, and publishing a folder of them as an index.

mod index;
mod page;

pub use index::Published;

use crate::build::{Draft, Importer, Package, Reach, Source, Summary, asset_folders, importable_paths};
use crate::disk::{Access, Staged, Worth};
use crate::failure::{Context, Failure, Result, fail};
use crate::jobs::Publishing;
use crate::keys;
use crate::mounts::Location;
use crate::packages::{add_sources, packed_paths, verified};
use sandpit_cart::{ABI_STAMP, Cart, CartWriter, Hash, Key, Profile, Section};
use sandpit_report::Diagnostic;
use serde::Serialize;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{Cursor, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// Packing tries to import files up to this size, which are the ones that people edit by hand. It only streams
/// larger ones.
const TRIED_BYTES: u64 = 512 << 10;

pub struct Packed {
    /// The cart's root hash, which is what is signed.
    pub hash: Hash,
    pub size: u64,
    pub summary: Summary,
    pub warnings: Vec<Diagnostic>,
    /// Where the signing key is, if it has just been made.
    pub new_key: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub summary: Summary,
    pub publisher: Option<String>,
    /// Of the whole file, as stores and indexes name it.
    pub hash: Hash,
    pub root: Hash,
    pub size: u64,
    pub format_version: u32,
    pub profile: &'static str,
    pub abi_stamp: String,
    pub abi_matches: bool,
    /// Bytes in each section that has any.
    pub sections: BTreeMap<&'static str, u64>,
    pub files: Vec<InspectedFile>,
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
pub struct InspectedFile {
    pub package: String,
    pub path: String,
    pub size: u64,
    pub hash: Hash,
}

impl Publishing<'_> {
    /// A package's own folder, for the commands that ship it.
    pub(crate) fn draft_to_ship(&self, folder: &Path, reach: Reach, sealed: bool) -> Result<Draft> {
        let source @ Source::Loose(_) = self.shop.source_at(folder, reach)? else {
            fail!("{} is not a package's folder", folder.display())
        };
        let mut draft = Draft::new(self.shop, &source)?;
        if sealed && draft.resolved.root().manifest.modifies.is_some() {
            return Err(Failure::usage(Diagnostic::error("only a game can be sealed, and this is a mod")));
        }
        draft.resolved.sealed |= sealed;
        Ok(draft)
    }

    /// Writes one signed cart of a game, mod or library, with its dependencies. It asks no policy: the player's will.
    pub fn pack(&self, folder: &Path, out: &Path, sealed: bool) -> Result<Packed> {
        if folder.is_file() {
            fail!("{} is a file, and `pack` takes a package's folder", folder.display());
        }
        let staged = Staged::beside(out, Access::Usual).cannot("write", out)?;
        let packed = self.pack_into(folder, staged.writer(), out, sealed)?;
        staged.place(out, Worth::Rebuildable).cannot("write", out)?;
        Ok(packed)
    }

    /// The cart that [`Self::pack`] would write.
    pub fn pack_in_memory(&self, folder: &Path) -> Result<(Vec<u8>, Packed)> {
        let mut cart = Cursor::new(Vec::new());
        let packed = self.pack_into(folder, &mut cart, folder, false)?;
        Ok((cart.into_inner(), packed))
    }

    /// `out` is what a failure to write names.
    fn pack_into(&self, folder: &Path, cart: impl Write + Seek, out: &Path, sealed: bool) -> Result<Packed> {
        let draft = self.draft_to_ship(folder, Reach::Anywhere, sealed)?;
        let summary = draft.summary()?;
        draft.check_pixels()?;
        let mut errors = Vec::new();
        let borrowed = Cell::default();
        for package in &draft.resolved.packages {
            let paths = importable_paths(&package.files, asset_folders(package))?;
            let importer = Importer::new(&package.files, &paths, &borrowed);
            for path in paths.iter().filter(|path| importer.source_of(path).is_none()) {
                if package.files.require(path)?.size <= TRIED_BYTES {
                    errors.extend(importer.import(path, &package.files.read(path, TRIED_BYTES)?).err());
                }
            }
        }
        Failure::unless_clean(Failure::BAD_INPUT, errors)?;

        let mut writer = CartWriter::new(cart, Profile::Package).cannot("write", out)?;
        add_sources(&mut writer, &draft.resolved)?;
        draft.add_pools(&mut writer).cannot("write", out)?;
        writer
            .add(Section::Manifest, Key::default(), &serde_json::to_vec(&summary).cannot("write", out)?[..])
            .cannot("write", out)?;
        let (key, is_new) = self.shop.keys().signing_key()?;
        let mut hash = Hash::default();
        let sign = |root| {
            hash = root;
            key.sign(root)
        };
        let mut cart = writer.finish_signed(key.publisher(), sign).cannot("write", out)?;
        let size = cart.seek(SeekFrom::End(0)).cannot("write", out)?;

        let mut warnings = draft.warnings();
        warnings.extend(summary.discrepancies().into_iter().map(Diagnostic::warning));
        let sealed_game = summary.game.as_ref().and_then(|game| self.shop.mods().must_be_moddable(game).err());
        warnings.extend(sealed_game.map(|sealed| Diagnostic::warning(sealed.summary())));
        for package in &draft.resolved.packages[..draft.resolved.standard()] {
            warnings.extend(packed_paths(package)?.iter().filter_map(|path| shipped_from_outside(package, path)));
        }
        Ok(Packed { hash, size, summary, warnings, new_key: is_new.then(|| self.shop.keys().path()) })
    }

    /// Checks every byte of a cart and its signature, and returns its publisher. Nothing is kept.
    pub fn verify(&self, path: &Path) -> Result<String> {
        let _hold = self.shop.store.hold()?;
        let copy = self.shop.packages().copy_cart(path)?;
        let cart = verified(self.shop.store.staged_bytes(&copy)?, &path.display().to_string(), true)?;
        Ok(keys::claimed_signer(cart.header()).unwrap_or_default())
    }

    /// Looks inside a cart file, or a realization named by its hash. A file's claims are worked out from its sources,
    /// since its own manifest is only its author's word.
    pub fn inspect(&self, cart: &str) -> Result<Inspection> {
        let recorded = |cart: &Cart| serde_json::from_slice::<Summary>(&cart.only(Section::Manifest).ok()?).ok();
        if let Ok(hash) = cart.parse() {
            let cart = self.shop.builds().realization(hash)?.cart;
            let names = cart.plan()?.packages.iter().map(|package| package.identity.name.clone()).collect::<Vec<_>>();
            return Ok(inspection(hash, &cart, recorded(&cart).unwrap_or_default(), &names, Vec::new()));
        }
        let held = self.shop.packages().take_in(&Location::Cart(cart.into()))?;
        let draft = Draft::new(self.shop, &held.source())?;
        let summary = draft.summary()?;
        let mut remarks = summary.discrepancies();
        if recorded(&held.cart).is_none_or(|recorded| {
            (&recorded.claims, &recorded.native_providers) != (&summary.claims, &summary.native_providers)
        }) {
            remarks.push(
                "the cart's own manifest gives other claims than its sources make; these are the real ones".to_owned(),
            );
        }
        let names: Vec<String> =
            crate::packages::Graph::of(&held.cart)?.packages.into_iter().map(|package| package.name).collect();
        Ok(inspection(held.hash, &held.cart, summary, &names, remarks))
    }
}

/// An author may link a shared file on purpose, but a folder from someone else may link a secret.
pub(crate) fn shipped_from_outside(package: &Package, path: &str) -> Option<Diagnostic> {
    let real = package.files.outward_link(path)?;
    let link = package.files.label(path);
    let warning =
        Diagnostic::warning(format!("{link} leads out of the package, so {} is shipped with it", real.display()));
    Some(warning.help("if that file is not for other people, remove the link and do this again before sharing"))
}

fn inspection(hash: Hash, cart: &Cart, summary: Summary, packages: &[String], remarks: Vec<String>) -> Inspection {
    let header = cart.header();
    let size_of = |section| cart.entries(section).map(|entry| entry.bytes.len() as u64).sum();
    let files = cart.entries(Section::Sources).map(|entry| InspectedFile {
        package: packages.get(entry.key.package as usize).cloned().unwrap_or_default(),
        path: entry.key.name.to_owned(),
        size: entry.bytes.len() as u64,
        hash: entry.hash,
    });
    Inspection {
        summary,
        publisher: keys::claimed_signer(header),
        hash,
        root: header.root,
        size: header.length,
        format_version: header.format_version,
        profile: cart.profile().name(),
        abi_stamp: format!("{:016x}", header.abi_stamp),
        abi_matches: header.abi_stamp == ABI_STAMP,
        sections: Section::ALL
            .into_iter()
            .map(|section| (section.name(), size_of(section)))
            .filter(|&(_, size)| size > 0)
            .collect(),
        files: files.collect(),
        remarks,
    }
}
