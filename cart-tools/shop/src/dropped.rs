//! The mods that a player has dropped into the folder beside an exported game.

use crate::build::{Reach, Source};
use crate::failure::Result;
use crate::jobs::Builds;
use crate::manifest;
use crate::mounts::Folder;
use crate::mounts::has_extension;
use sandpit_report::Diagnostic;
use semver::Version;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) struct Dropped {
    /// Its file's name, if its manifest cannot be read.
    pub name: String,
    pub source: Result<Source>,
    version: Option<Version>,
    game: Option<String>,
    path: PathBuf,
}

impl Dropped {
    fn describe(&self) -> String {
        let version = self.version.as_ref().map_or("a damaged copy".to_owned(), Version::to_string);
        format!("{version} in {}", self.path.display())
    }
}

impl Builds<'_> {
    /// The newest version of each mod in a folder, and a warning for each other copy. If a game is named, the mods of
    /// other games are passed over.
    pub(crate) fn mods_beside(&self, folder: &Path, game: Option<&str>) -> Result<(Vec<Dropped>, Vec<Diagnostic>)> {
        let mut copies: BTreeMap<String, Vec<Dropped>> = BTreeMap::new();
        for dropped in packages_in(folder)?.into_iter().map(|path| self.dropped(path)) {
            if game.zip(dropped.game.as_ref()).is_some_and(|(wanted, its)| wanted != its) {
                continue;
            }
            copies.entry(dropped.name.clone()).or_default().push(dropped);
        }
        let mut chosen = Vec::new();
        let mut warnings = Vec::new();
        for (name, mut copies) in copies {
            copies.sort_by(|one, other| other.version.cmp(&one.version));
            let newest = copies.remove(0);
            warnings.extend(copies.iter().map(|older| {
                let choice = format!("loading {}, and not {}", newest.describe(), older.describe());
                Diagnostic::warning(format!("the mod {name} is there twice: {choice}")).help("remove one of them")
            }));
            chosen.push(newest);
        }
        Ok((chosen, warnings))
    }

    fn dropped(&self, path: PathBuf) -> Dropped {
        let source = self.shop.source_at(&path, Reach::Confined);
        let Some((package, _)) = source.as_ref().ok().and_then(|source| self.shop.root_package(source).ok()) else {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            return Dropped { name, source, version: None, game: None, path };
        };
        let manifest::Manifest { name, version, modifies, .. } = package.manifest;
        Dropped { name, source, version: Some(version), game: modifies.map(|table| table.game), path }
    }
}

/// The carts, zips and package folders in a folder. Unzipping often leaves a package one folder deeper.
fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let paths = Folder::open(folder, false)?.list_all("", 3)?;
    let is_package = |folder: &str| paths.binary_search(&format!("{folder}/{}", manifest::FILE)).is_ok();
    let packages = paths.iter().filter_map(|path| match path.rsplit_once('/') {
        Some((package, manifest::FILE)) if !package.split_once('/').is_some_and(|(top, _)| is_package(top)) => {
            Some(package)
        }
        None if has_extension(path, "cart") || has_extension(path, "zip") => Some(path.as_str()),
        _ => None,
    });
    Ok(packages.map(|path| folder.join(path)).collect())
}
