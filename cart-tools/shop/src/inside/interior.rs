//! A game as `$inside` sees it: its files by the names that `use` gives them, and what it holds.

use super::{Authority, FILES, read_note};
use crate::Shop;
use crate::build::{Closure, Draft, FileId, Resolved};
use crate::failure::Result;
use sandpit_cart::{Bytes, Cart, Key, PackageId, Plan, Section};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedFile {
    pub name: String,
    pub package: PackageId,
    pub path: String,
    /// The modules that the compiler would have bound, had the package not hidden them.
    pub shadowed: Vec<String>,
    /// Whether only the game's children run it, where no mod is.
    pub is_elsewhere: bool,
}

#[derive(Debug)]
pub struct File {
    pub listed: ListedFile,
    source: Bytes,
}

#[derive(Debug)]
pub struct Interior {
    pub files: BTreeMap<String, File>,
    pub authority: Authority,
    pub home: PathBuf,
}

impl ListedFile {
    pub fn all_in(resolved: &Resolved, closure: &Closure) -> Vec<Self> {
        let mut with_mods: HashSet<FileId> = closure.entry.into_iter().collect();
        let mut pending = Vec::from_iter(closure.entry);
        while let Some(file) = pending.pop() {
            pending.extend(closure[file].imported().map(|edge| edge.file).filter(|&next| with_mods.insert(next)));
        }
        let listed = closure.files.iter().enumerate().filter_map(|(at, file)| {
            let imported = file.compiled.facts.imports.iter().map(|import| import.name.clone());
            Some(Self {
                name: resolved.name_in_root(file.package, &file.path)?,
                package: PackageId(file.package as u32),
                path: file.path.clone(),
                shadowed: imported.filter(|name| sandpit_compiler::bound_modules().any(|it| it == name)).collect(),
                is_elsewhere: !with_mods.contains(&FileId(at)),
            })
        });
        listed.collect()
    }
}

impl File {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.source).unwrap_or_default()
    }
}

impl Interior {
    pub fn of_realization(shop: &Shop, cart: &Cart) -> Result<Self> {
        let source = |file: &ListedFile| Some(cart.get(Section::Sources, Key::file(file.package.0, &file.path))?.bytes);
        Ok(Self::new(shop, read_note(cart, FILES).unwrap_or_default(), source, Authority::of_game(cart.plan()?)))
    }

    /// `plan` is what the draft would be if it were played.
    pub fn of_draft(shop: &Shop, draft: &Draft, plan: &Plan) -> Self {
        let Draft { resolved, closure, .. } = draft;
        let sources: BTreeMap<_, _> = closure.files.iter().map(|it| ((it.package, &it.path), &it.bytes)).collect();
        let source = |file: &ListedFile| sources.get(&(file.package.0 as usize, &file.path)).map(|&it| it.clone());
        Self::new(shop, ListedFile::all_in(resolved, closure), source, Authority::of_game(plan))
    }

    fn new(
        shop: &Shop,
        mut listing: Vec<ListedFile>,
        source: impl Fn(&ListedFile) -> Option<Bytes>,
        authority: Authority,
    ) -> Self {
        // Of two files with one name, the later is kept: one that runs beside the mods, and the game's own.
        listing.sort_by_key(|file| std::cmp::Reverse((file.is_elsewhere, file.package)));
        let files = listing
            .into_iter()
            .filter_map(|listed| Some((listed.name.clone(), File { source: source(&listed)?, listed })));
        let mut interior = Self { files: BTreeMap::new(), authority, home: shop.home.clone() };
        interior.files.extend(files);
        interior
    }
}
