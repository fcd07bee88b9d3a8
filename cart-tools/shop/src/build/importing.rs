//! Imports one file of a package, and lets it read the others in its folder of assets.

use super::assets::MAX_FILE_BYTES;
use super::relabelled;
use crate::mounts::Files;
use crate::mounts::has_extension;
use sandpit_cart::AssetKind;
use sandpit_import::{Folder, Imported, data};
use sandpit_report::Diagnostic;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

/// A map reads a tileset each time that it names one, so a few files could otherwise be read without end.
const MAX_BORROWED_BYTES: u64 = 4 << 30;
/// How a folder of assets knows a file at the top of the package.
const ABOVE: &str = "../";

pub struct Importer<'a> {
    files: &'a Files,
    /// `assets`, and a mod's folders of edits.
    folders: HashMap<String, Folder>,
    /// The bytes of neighbours that the whole build has read.
    borrowed: &'a Cell<u64>,
}

impl<'a> Importer<'a> {
    /// Here and below, paths are from the package's root.
    pub fn new(files: &'a Files, paths: &[impl AsRef<str>], borrowed: &'a Cell<u64>) -> Self {
        let (mut folders, mut above) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            match path.split_once('/') {
                Some((folder, within)) => folders.entry(folder).or_default().push(within),
                None => above.push(format!("{ABOVE}{path}")),
            }
        }
        let listed = |(name, paths): (&str, Vec<&str>)| {
            (name.to_owned(), Folder::new(paths.into_iter().chain(above.iter().map(String::as_str))))
        };
        Self { files, folders: folders.into_iter().map(listed).collect(), borrowed }
    }

    /// The file that an image was exported from, if that lies beside it.
    pub fn source_of(&self, path: &str) -> Option<String> {
        let (folder, within) = path.split_once('/')?;
        Some(format!("{folder}/{}", self.folders.get(folder)?.source_of(within)?))
    }

    /// What is in a file, and the others that importing it read.
    pub fn import(&self, path: &str, bytes: &[u8]) -> Result<(Imported, BTreeSet<String>), Diagnostic> {
        let Some((folder, within)) = path.split_once('/') else { return Ok(Default::default()) };
        let Self { files, borrowed, .. } = self;
        let from_root = |path: &str| path.strip_prefix(ABOVE).map_or_else(|| format!("{folder}/{path}"), str::to_owned);
        let read = RefCell::new(BTreeSet::new());
        let reader = |path: &str| {
            let path = from_root(path);
            read.borrow_mut().insert(path.clone());
            borrowed.set(borrowed.get().saturating_add(files.stat(&path).ok()??.size));
            if borrowed.get() > MAX_BORROWED_BYTES {
                return None;
            }
            Some(files.read(&path, MAX_FILE_BYTES).ok()?.to_vec())
        };
        let imported = match folder {
            "patch" if has_extension(path, "json") || has_extension(path, "toml") => data::parse(within, bytes)
                .map(|patch| Imported { assets: vec![(AssetKind::Data, data::encode(&patch))], ..Imported::default() }),
            "patch" if sandpit_import::import_alone(within, bytes).is_ok_and(|it| it.assets.is_empty()) => {
                let warning = Diagnostic::warning("this file is not part of the mod").in_file(within);
                Ok(Imported { warnings: vec![warning.help("a patch is a .json or .toml file")], ..Imported::default() })
            }
            "patch" => Err(Diagnostic::error("a patch is a .json or .toml file").in_file(within)),
            _ => sandpit_import::import(within, bytes, &self.folders[folder], &reader),
        };
        if borrowed.get() > MAX_BORROWED_BYTES && !read.borrow().is_empty() {
            let error = format!("the maps read more than {} GiB of other files between them", MAX_BORROWED_BYTES >> 30);
            return Err(Diagnostic::error(error).in_file(files.label(path)));
        }
        let mut imported = imported.map_err(|error| relabelled(error, |file| files.label(&from_root(file))))?;
        if folder == "overlay" && imported.assets.iter().any(|(kind, _)| *kind != AssetKind::Image) {
            return Err(Diagnostic::error("only an image can be an overlay").in_file(files.label(path)));
        }
        imported.warnings = imported.warnings.into_iter().map(|warning| relabelled(warning, from_root)).collect();
        imported.exports = imported.exports.iter().map(|path| from_root(path)).collect();
        Ok((imported, read.into_inner()))
    }
}
