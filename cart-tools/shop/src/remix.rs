//! Copies a game's source into a folder, as the start of another game.

use crate::build::{BUNDLED, MAX_FILE_BYTES, Package, Resolved};
use crate::disk::{self, Worth};
use crate::document::Document;
use crate::failure::{Context, Result, fail};
use crate::jobs::Authoring;
use crate::manifest;
use std::io::Read;
use std::path::Path;
use toml_edit::{DocumentMut, InlineTable, Item, Value, value};

/// As much of a licence's text as is shown.
const LICENCE_BYTES: u64 = 64 << 10;
const BUNDLED_LICENCE: &str = env!("CARGO_PKG_LICENSE");

/// What somebody who would remix a game should read first.
pub struct Terms {
    pub title: String,
    pub authors: Vec<String>,
    /// As its manifest names it.
    pub licence: Option<String>,
    /// From its `LICENSE` or `COPYING`.
    pub licence_text: Option<String>,
}

fn editable_manifest(package: &Package) -> Result<DocumentMut> {
    let label = package.files.label(manifest::FILE);
    let bytes = package.manifest_text.as_deref().unwrap_or_default();
    Document::new(&label, bytes)?.text.parse::<DocumentMut>().cannot("read", &label)
}

fn terms_of(resolved: &Resolved) -> Result<Terms> {
    let root = resolved.root();
    let named = editable_manifest(root)?.get("license").and_then(Item::as_str).map(str::to_owned);
    let is_licence = |path: &String| {
        ["LICENSE", "LICENCE", "COPYING"].iter().any(|start| path.to_ascii_uppercase().starts_with(start))
    };
    let mut text = Vec::new();
    for path in root.files.list_all("", 1)?.into_iter().filter(is_licence) {
        let room = LICENCE_BYTES.saturating_sub(text.len() as u64);
        root.files.stream(&path, |reader| reader.take(room).read_to_end(&mut text).map(drop))?;
    }
    let text = String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').replace("\r\n", "\n");
    Ok(Terms {
        title: root.manifest.title.clone(),
        authors: root.manifest.authors.clone(),
        licence: named.or_else(|| (resolved.identity.origin == BUNDLED).then(|| BUNDLED_LICENCE.into())),
        licence_text: Some(text).filter(|text| !text.trim().is_empty()),
    })
}

/// Where each package goes, from the new game's folder. Two dependencies may have one name.
fn folders_of(packages: &[Package]) -> Vec<String> {
    let folder = |(position, package): (usize, &Package)| {
        let name = &package.manifest.name;
        match position {
            0 => String::new(),
            _ if packages[1..position].iter().all(|other| other.manifest.name != *name) => format!("libraries/{name}"),
            _ => format!("libraries/{name}.{position}"),
        }
    };
    packages.iter().enumerate().map(folder).collect()
}

/// Points every dependency at its copy, so that the remix needs no host, and reaches nothing outside its folder.
fn manifest_with_copies(package: &Package, is_root: bool, folders: &[String]) -> Result<DocumentMut> {
    let mut manifest = editable_manifest(package)?;
    for (alias, &position) in &package.dependencies {
        let written = &mut manifest["dependencies"][alias];
        let mut local = InlineTable::new();
        local.insert("path", format!("{}{}", if is_root { "" } else { "../../" }, folders[position]).into());
        local.extend(written.get("grant").and_then(Item::as_value).map(|grant| ("grant", grant.clone())));
        *written = Item::Value(Value::InlineTable(local));
    }
    Ok(manifest)
}

fn credits(terms: &Terms, version: &semver::Version) -> String {
    let authors = if terms.authors.is_empty() { String::new() } else { format!(", by {}", terms.authors.join(", ")) };
    let licence = terms.licence.as_ref().map(|licence| format!("Its licence is {licence}.\n")).unwrap_or_default();
    format!("This is a remix of {} {version}{authors}.\n{licence}", terms.title)
}

impl Authoring<'_> {
    fn open_to_remix(&self, game: &str) -> Result<Resolved> {
        let resolved = self.shop.resolve(&self.shop.installed(game)?.source)?;
        if resolved.sealed {
            fail!("{} is sealed, so it cannot be remixed", resolved.root().manifest.title);
        }
        Ok(resolved)
    }

    /// Fails if the game is sealed.
    pub fn remix_terms(&self, game: &str) -> Result<Terms> {
        terms_of(&self.open_to_remix(game)?)
    }

    /// Copies an installed game and its dependencies into `folder`, which must not exist, as the package `name`.
    pub fn remix(&self, game: &str, folder: &Path, name: &str, title: &str) -> Result<()> {
        let resolved = self.open_to_remix(game)?;
        std::fs::create_dir_all(disk::folder_of(folder)).cannot("make", folder)?;
        std::fs::create_dir(folder).cannot("make", folder)?;
        // Half a game would stand in the way of the next try.
        copy(&resolved, folder, name, title).inspect_err(|_| _ = std::fs::remove_dir_all(folder))
    }
}

fn copy(resolved: &Resolved, folder: &Path, name: &str, title: &str) -> Result<()> {
    let packages = &resolved.packages[..resolved.standard()];
    let folders = folders_of(packages);
    let terms = terms_of(resolved)?;
    // The manifest comes last, so that a copy which is cut short is not taken for a game.
    for (position, package) in packages.iter().enumerate().rev() {
        let write = |path: &str, bytes: &[u8]| {
            let file = folder.join(&folders[position]).join(path);
            std::fs::create_dir_all(disk::folder_of(&file)).cannot("write", &file)?;
            disk::replace(&file, bytes, Worth::Rebuildable)
        };
        for path in package.files.list("")?.iter().filter(|path| ![manifest::FILE, "pit.lock"].contains(&path.as_str()))
        {
            write(path, &package.files.read(path, MAX_FILE_BYTES)?)?;
        }
        let mut manifest = manifest_with_copies(package, position == 0, &folders)?;
        if position == 0 {
            let original = &package.manifest;
            write(&format!("CREDITS-{}.txt", original.name), credits(&terms, &original.version).as_bytes())?;
            (manifest["package"], manifest["title"]) = (value(name), value(title));
            terms.licence.iter().for_each(|licence| manifest["license"] = value(licence));
            // These are the original's, and so is the index of its mods.
            manifest.retain(|key, _| !["authors", "homepage"].contains(&key));
            manifest.get_mut("mods").and_then(Item::as_table_like_mut).map(|mods| mods.remove("index"));
        }
        write(manifest::FILE, manifest.to_string().as_bytes())?;
    }
    Ok(())
}
