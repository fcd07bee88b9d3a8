//! Imports a realization's assets into a cart of their own, which outlives every edit to the code.

use super::memo::Memo;
use super::resolve::{Package, Resolved};
use crate::Shop;
use crate::disk::BUFFER_BYTES;
use crate::failure::{Context, Failure, Result, fail};
use crate::mounts::{Files, TreePath};
use crate::store::{Note, Product, Row};
use sandpit_cart::{AssetKind, Cart, CartWriter, Hash, Hasher, Key, Profile, Section};
use sandpit_report::Diagnostic;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::io::BufWriter;

/// In the pack, a mod's edits count as the assets of this package, under names such as `replace/hero`.
pub const EDITS: u32 = u32::MAX;
/// Under the same names, this package has the path of each edit's file, for messages.
pub const EDIT_PATHS: u32 = EDITS - 1;
const ASSET_FOLDER: &str = "assets";
/// In the order in which a mod's edits take effect.
pub const EDIT_FOLDERS: [&str; 3] = ["replace", "overlay", "patch"];
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// Assets may always come to this much once imported, and beyond that to `MAX_GROWTH` times the size of their files.
const FREE_BYTES: u64 = 256 << 20;
const MAX_GROWTH: u64 = 64;
/// A map reads a tileset each time that it names one, so a few files could otherwise be read without end.
const MAX_BORROWED_BYTES: u64 = 4 << 30;
const MAX_ERRORS: usize = 20;

/// The files that assets are imported from, by package and path.
pub struct AssetFiles(BTreeMap<(u32, String), Hash>);

/// What importing one file read and gave. While all that it read is unchanged, so is what it gave.
#[derive(Serialize, Deserialize)]
struct Receipt {
    read: Vec<(String, Option<Hash>)>,
    kinds: Vec<AssetKind>,
}

/// The folders of a package that hold assets.
pub fn asset_folders(package: &Package) -> impl Iterator<Item = &'static str> {
    [ASSET_FOLDER].into_iter().chain(EDIT_FOLDERS.into_iter().filter(|_| package.manifest.modifies.is_some()))
}

fn asset_key(package: u32, path: &str, kind: AssetKind) -> Key<'_> {
    let name = path.rsplit_once('.').map_or(path, |(name, _)| name);
    match name.split_once('/') {
        Some((ASSET_FOLDER, name)) => Key { package, name, kind: kind as u32 },
        _ => Key { package: EDITS, name, kind: kind as u32 },
    }
}

/// The assets in one file, and the neighbours that importing it asked for.
pub type Imported = (Vec<(AssetKind, Vec<u8>)>, Vec<String>);

/// `path` is from the package's root. `borrowed` counts the bytes of neighbours that the whole build has read.
pub fn import(files: &Files, path: &str, bytes: &[u8], borrowed: &Cell<u64>) -> Result<Imported, Diagnostic> {
    let (folder, within) = path.split_once('/').unwrap_or_default();
    let asked = RefCell::new(Vec::new());
    let neighbour = |path: &str| {
        let path = format!("{folder}/{}", TreePath::new(path).ok()?.as_str());
        asked.borrow_mut().push(path.clone());
        borrowed.set(borrowed.get().saturating_add(files.stat(&path).ok()??.size));
        (borrowed.get() <= MAX_BORROWED_BYTES).then_some(())?;
        Some(files.read(&path, MAX_FILE_BYTES).ok()?.to_vec())
    };
    let imported = match folder {
        "patch" if super::has_extension(path, "json") || super::has_extension(path, "toml") => {
            sandpit_import::data::parse(within, bytes)
                .map(|patch| vec![(AssetKind::Data, sandpit_import::data::encode(&patch))])
        }
        "patch" => Err(Diagnostic::error("a patch is a .json or .toml file").in_file(within)),
        _ => sandpit_import::import(within, bytes, &neighbour),
    };
    if borrowed.get() > MAX_BORROWED_BYTES && !asked.borrow().is_empty() {
        let error = format!("the maps read more than {} GiB of other files between them", MAX_BORROWED_BYTES >> 30);
        return Err(Diagnostic::error(error).in_file(files.label(path)));
    }
    let imported =
        imported.map_err(|error| super::relabelled(error, |file| files.label(&format!("{folder}/{file}"))))?;
    if folder == "overlay" && imported.iter().any(|(kind, _)| *kind != AssetKind::Image) {
        return Err(Diagnostic::error("only an image can be an overlay").in_file(files.label(path)));
    }
    Ok((imported, asked.into_inner()))
}

impl AssetFiles {
    pub fn gather(resolved: &Resolved, memo: &mut Memo, uses_assets: bool) -> Result<Self> {
        let mut hashes = BTreeMap::new();
        for (position, package) in (0..).zip(&resolved.packages) {
            // The folder that a lone program happens to lie in may have assets that are nothing to do with it.
            let is_wanted = package.manifest_text.is_some() || position == 0 && uses_assets;
            for folder in
                asset_folders(package).filter(|&folder| is_wanted && (position == 0 || folder == ASSET_FOLDER))
            {
                for path in package.files.list(folder)?.into_iter().filter(|path| sandpit_import::is_importable(path)) {
                    let hash = memo.hash(&package.files, &path, MAX_FILE_BYTES)?;
                    hashes.insert((position, path), hash);
                }
            }
        }
        Ok(Self(hashes))
    }

    pub fn of_package(&self, package: u32) -> impl Iterator<Item = (&str, Hash)> {
        let files = self.0.range((package, String::new())..(package + 1, String::new()));
        files.map(|((_, path), &hash)| (path.as_str(), hash))
    }

    pub fn check_pixels(&self, resolved: &Resolved) -> Result<()> {
        super::pixels::check(resolved, self.0.keys())
    }

    /// The cart that holds them all, imported; `None` if there are none.
    pub fn pack(&self, shop: &Shop, resolved: &Resolved, memo: &mut Memo) -> Result<Option<Product>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let start = Hasher::default().part("assets").part(shop.stock.toolchain().0);
        let key = self
            .0
            .iter()
            .fold(start, |key, ((package, path), hash)| key.part(package.to_le_bytes()).part(path).part(hash.0));
        let key = key.finish();
        let open = |Row { object: hash, .. }| Some(Product { hash, cart: shop.store.cart(hash)?, unkept: None });
        let pack = match shop.store.row(key).and_then(open) {
            Some(pack) => pack,
            None => {
                self.check_pixels(resolved)?;
                let pack = self.write_pack(shop, resolved, memo)?;
                let unkept = pack.unkept.or_else(|| shop.store.set_row(key, pack.hash, Note::None).err());
                Product { unkept, ..pack }
            }
        };
        memo.note_asset_pack(pack.hash);
        Ok(Some(pack))
    }

    fn still_good(&self, last: &Cart, package: u32, path: &str) -> Option<Receipt> {
        let receipt: Receipt =
            postcard::from_bytes(&last.get(Section::Manifest, Key::file(package, path))?.bytes).ok()?;
        receipt.read.iter().all(|(path, hash)| self.0.get(&(package, path.clone())) == hash.as_ref()).then_some(receipt)
    }

    fn write_pack(&self, shop: &Shop, resolved: &Resolved, memo: &mut Memo) -> Result<Product> {
        let last = memo.last_asset_pack().and_then(|pack| shop.store.cart(pack));
        let mut spool = shop.store.spool();
        let to_store = |result: std::io::Result<()>| result.cannot("write in", shop.home());
        let out = BufWriter::with_capacity(BUFFER_BYTES, &mut spool);
        let mut writer = CartWriter::new(out, Profile::Console).cannot("write in", shop.home())?;
        let (mut errors, mut origins, mut total) = (Vec::new(), HashMap::new(), 0);
        let (mut most, borrowed) = (FREE_BYTES, Cell::default());
        for (&(package, ref path), &hash) in &self.0 {
            let files = &resolved.packages[package as usize].files;
            most += files.require(path)?.size * MAX_GROWTH;
            let kept = last.as_ref().and_then(|last| {
                let receipt = self.still_good(last, package, path)?;
                let entries =
                    receipt.kinds.iter().map(|&kind| last.get(Section::Assets, asset_key(package, path, kind)));
                let outputs: Option<Vec<_>> =
                    entries.map(|entry| entry.map(|entry| (entry.bytes, entry.hash))).collect();
                Some((receipt, outputs?))
            });
            let (receipt, outputs) = match kept {
                Some(kept) => kept,
                None => {
                    let bytes = files.read(path, MAX_FILE_BYTES)?;
                    if files.folder().is_some() && Hash::of(&bytes) != hash {
                        fail!("{} changed while it was being built", files.label(path); "build again");
                    }
                    memo.work.imported += 1;
                    let (assets, mut read) = import(files, path, &bytes, &borrowed).unwrap_or_else(|error| {
                        errors.push(error);
                        Imported::default()
                    });
                    read.push(path.clone());
                    let read =
                        read.into_iter().map(|path| (path.clone(), self.0.get(&(package, path)).copied())).collect();
                    let receipt = Receipt { read, kinds: assets.iter().map(|(kind, _)| *kind).collect() };
                    (
                        receipt,
                        assets
                            .into_iter()
                            .map(|(_, bytes)| (Hash::of(&bytes), bytes))
                            .map(|(hash, bytes)| (sandpit_cart::Bytes::new(bytes), hash))
                            .collect(),
                    )
                }
            };
            for (&kind, (bytes, hash)) in receipt.kinds.iter().zip(outputs) {
                let key = asset_key(package, path, kind);
                total += bytes.len() as u64;
                if total > most {
                    fail!(
                        "importing {} takes the assets past {} MiB, which is too much for files of their size",
                        files.label(path),
                        most >> 20
                    );
                } else if let Some(other) = origins.insert((key.package, key.name, key.kind), path) {
                    let clash =
                        format!("this file and {} are both the {} `{}`", files.label(other), kind.name(), key.name);
                    errors
                        .push(Diagnostic::error(clash).in_file(files.label(path)).help("rename or remove one of them"));
                } else {
                    to_store(writer.add_hashed(Section::Assets, key, &bytes, hash))?;
                    if key.package == EDITS {
                        let key = Key { package: EDIT_PATHS, ..key };
                        to_store(writer.add(Section::Assets, key, path.as_bytes()).map(drop))?;
                    }
                }
            }
            let receipt = postcard::to_stdvec(&receipt).cannot("write in", shop.home())?;
            to_store(writer.add(Section::Manifest, Key::file(package, path), &receipt[..]).map(drop))?;
            if errors.len() >= MAX_ERRORS {
                break;
            }
        }
        Failure::unless_clean(Failure::BAD_INPUT, errors)?;
        to_store(writer.finish().map(drop))?;
        shop.store.keep(spool)
    }
}
