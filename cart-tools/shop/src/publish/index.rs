//! Publishes a folder of carts as an index, with their covers and a web page.

use super::page;
use crate::build::{Draft, Summary};
use crate::disk::{self, Worth};
use crate::failure::{Context, Result, fail};
use crate::jobs::Publishing;
use crate::mounts::has_extension;
use crate::mounts::{Folder, INDEX_FILE, Index, Listing, Listings, Location, PAGE_FILE};
use crate::packages::{Held, MAX_LISTED_COVER_BYTES};
use sandpit_cart::Hash;
use sandpit_report::Diagnostic;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub struct Published {
    pub listings: Vec<Arc<Listing>>,
    pub warnings: Vec<Diagnostic>,
}

impl Publishing<'_> {
    /// Writes an index of the carts beneath `folder`: there, or with copies of the carts in `out`.
    pub fn publish(&self, folder: &Path, out: Option<&Path>) -> Result<Published> {
        let _hold = self.shop.store.hold()?;
        let site = out.unwrap_or(folder);
        let mut published = Published { listings: Vec::new(), warnings: Vec::new() };
        let mut found = self.listings_in(folder)?.into_values().peekable();
        while let Some(mut listing) = found.next() {
            if found.peek().is_some_and(|newer| newer.package == listing.package) {
                listing.changelog.clear();
            }
            if out.is_some() {
                let file = format!("carts/{}-{}.cart", listing.package, listing.version);
                let bytes = self.shop.store.get(listing.hash).ok_or("it has left the store").cannot("copy", &file)?;
                disk::replace(&site.join(&file), &bytes, Worth::Rebuildable)?;
                listing.file = Some(file);
            }
            listing.cover =
                write_cover(&self.shop.packages().held(listing.hash, None)?, site, &mut published.warnings)?;
            published.listings.push(Arc::new(listing));
        }
        let index = Index { format: Index::FORMAT, packages: published.listings.clone() };
        let path = site.join(INDEX_FILE);
        disk::replace(&path, &serde_json::to_vec_pretty(&index).cannot("write", &path)?, Worth::Rebuildable)?;

        let path = site.join(PAGE_FILE);
        if disk::read_if_present(&path)?.is_none_or(|old| page::is_ours(&old)) {
            disk::replace(&path, page::page(&Listings::new(index.packages)).as_bytes(), Worth::Rebuildable)?;
        } else {
            let warning = Diagnostic::warning(format!("{} is your own page, so it is left as it is", path.display()));
            published.warnings.push(warning.help("remove it to have a page of the index written there"));
        }
        Ok(published)
    }

    /// By name, and then the oldest first.
    fn listings_in(&self, folder: &Path) -> Result<BTreeMap<(String, semver::Version), Listing>> {
        let mut listings: BTreeMap<_, Listing> = BTreeMap::new();
        let files = Folder::open(folder, false)?.list_all("", usize::MAX)?;
        for file in files.into_iter().filter(|path| has_extension(path, "cart")) {
            let held = self.shop.packages().take_in(&Location::Cart(folder.join(&file)))?;
            let Summary { claims, native_providers, .. } = Draft::new(self.shop, &held.source())?.summary()?;
            let listing =
                Listing { file: Some(file.clone()), claims: Some(claims), native_providers, ..held.listing() };
            let Listing { package, version, hash, .. } = listing.clone();
            let first = listings.entry((package.clone(), version.clone())).or_insert(listing);
            if first.hash != hash {
                fail!(
                    "{file} and {} are different carts of {package} {version}", first.file.as_deref().unwrap_or_default();
                    "remove one, or give it another version"
                );
            }
        }
        if listings.is_empty() {
            fail!("there is no cart in {}", folder.display(); "`sandpit pack` writes one");
        }
        Ok(listings)
    }
}

/// Versions that have the same cover share its file. Returns its path from the index.
fn write_cover(held: &Held, site: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Option<String>> {
    let Some(cover) = held.cover() else { return Ok(None) };
    if cover.len() as u64 > MAX_LISTED_COVER_BYTES || !cover.starts_with(b"\x89PNG") {
        let name = &held.manifest.name;
        let version = &held.manifest.version;
        let most = MAX_LISTED_COVER_BYTES >> 20;
        let why = format!("the cover of {name} {version} is left out: it is not a PNG of up to {most} MiB");
        warnings.push(Diagnostic::warning(why));
        return Ok(None);
    }
    let file = format!("covers/{}.png", &Hash::of(&cover).hex()[..32]);
    if disk::read_if_present(&site.join(&file))?.is_none_or(|old| old != *cover) {
        disk::replace(&site.join(&file), &cover, Worth::Rebuildable)?;
    }
    Ok(Some(file))
}
