//! The releases that there are of each package, from the store, the mounts and the indexes that packages came from.
//!
//! A host is asked only when what is here will not do. An installed package only ever gets releases of its own origin.

use super::Provenance;
use super::provenance::Pin;
use super::request::{Asked, take_in};
use crate::Shop;
use crate::build::Source;
use crate::failure::{Failure, Result, fail};
use crate::library::{About, Library, LibraryEntry, Shelved};
use crate::mounts::{Listing, Supplier, Suppliers};
use crate::packages::Held;
use crate::ties::{Ties, fits};
use sandpit_cart::Hash;
use sandpit_page::{IN_BROWSER, INBOX};
use sandpit_report::Diagnostic;
use semver::VersionReq;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

pub(super) type Release = crate::solve::Release<Whence>;

#[derive(Clone)]
pub(super) enum Whence {
    /// Installed or bundled.
    Present(Rc<Shelved>),
    /// In the store: just taken in, or kept from before. With its files as its author left them, if it was no cart.
    Stored(Rc<Shelved>, Provenance, Option<Source>),
    Listed(Arc<Listing>, Supplier),
}

impl Release {
    fn of(about: &About, ties: Option<Ties>, whence: Whence) -> Self {
        Self { name: about.name.clone(), version: about.semver(), game: about.game.clone(), ties, barred: None, whence }
    }

    pub(super) fn stored(held: Held, provenance: Provenance, original: Option<Source>) -> Self {
        let found = Rc::new(held.shelved());
        Self::of(&found.about, Some(Ties::of(&held.manifest)), Whence::Stored(found.clone(), provenance, original))
    }

    pub(super) fn listed(listing: &Arc<Listing>, supplier: &Supplier) -> Self {
        Self {
            name: listing.package.clone(),
            version: listing.version.clone(),
            game: listing.game.clone(),
            ties: listing.ties.clone(),
            barred: None,
            whence: Whence::Listed(listing.clone(), supplier.clone()),
        }
    }

    fn is_of(&self, package: &About) -> bool {
        self.name == package.name && self.origin() == Some(&package.origin)
    }

    pub(super) fn is_present(&self) -> bool {
        matches!(self.whence, Whence::Present(_))
    }

    pub(super) fn cart(&self) -> Option<Hash> {
        match &self.whence {
            Whence::Present(found) | Whence::Stored(found, ..) => found.source.cart(),
            Whence::Listed(listing, _) => Some(listing.hash),
        }
    }

    pub(super) fn origin(&self) -> Option<&str> {
        match &self.whence {
            Whence::Present(found) | Whence::Stored(found, ..) => Some(&found.about.origin),
            Whence::Listed(listing, _) => listing.origin(),
        }
    }
}

pub(super) struct Supply<'a> {
    pub shop: &'a Shop,
    pub library: &'a Library,
    pub suppliers: Suppliers<'a>,
    pub asked: Vec<Asked>,
    /// By name, what an installed package's source has now.
    sources: RefCell<HashMap<String, Result<Vec<Release>>>>,
}

impl<'a> Supply<'a> {
    pub fn new(shop: &'a Shop, library: &'a Library) -> Self {
        Self { shop, library, suppliers: Suppliers::new(shop), asked: Vec::new(), sources: RefCell::default() }
    }

    pub fn ask_for(&mut self, asked: Asked) -> Result<()> {
        let name = &asked.releases[0].name;
        if self.asked.iter().any(|other| other.releases[0].name == *name) {
            return Err(Failure::usage(Diagnostic::error(format!("two packages called {name} are named"))));
        }
        self.asked.push(asked);
        Ok(())
    }

    pub fn present(&self, found: Shelved) -> Release {
        let ties = self.shop.manifest_of(&found).map(|manifest| Ties::of(&manifest));
        let found = Rc::new(found);
        Release::of(&found.about, ties, Whence::Present(found.clone()))
    }

    pub fn kept(&self, entry: &LibraryEntry) -> Vec<Release> {
        let held = |cart| self.shop.packages().held(cart, Some(entry.about.origin.clone())).ok();
        let kept = entry.kept.iter().filter_map(|kept| held(kept.cart));
        kept.map(|held| Release::stored(held, entry.provenance(), None)).collect()
    }

    fn listed_by(&self, supplier: &Supplier, name: &str) -> Result<Vec<Release>> {
        Ok(self.suppliers.versions(supplier, name)?.iter().map(|listing| Release::listed(listing, supplier)).collect())
    }

    /// What an installed package's source has now, of the same origin.
    pub fn at_source(&self, entry: &LibraryEntry) -> Result<Vec<Release>> {
        let mut sources = self.sources.borrow_mut();
        sources.entry(entry.about.name.clone()).or_insert_with(|| self.read_source(entry)).clone()
    }

    fn read_source(&self, entry: &LibraryEntry) -> Result<Vec<Release>> {
        let About { name, origin, .. } = &entry.about;
        let found = match entry.provenance() {
            Provenance::Place(_) if IN_BROWSER && entry.source.starts_with(INBOX) => return Ok(Vec::new()),
            Provenance::Place(place) => vec![take_in(self.shop, &place)?],
            Provenance::Index(location) => self.listed_by(&Supplier::at(&location), name)?,
            Provenance::Mounts => self.in_mounts(&entry.about)?,
        };
        let (own, strangers): (Vec<_>, Vec<_>) = found.into_iter().partition(|release| release.is_of(&entry.about));
        let newest_own = own.iter().map(|release| &release.version).max();
        let stranger = strangers.iter().find(|stranger| Some(&stranger.version) > newest_own);
        match (stranger, entry.provenance()) {
            // A set brings mods that none of the player's indexes need have.
            _ if entry.from_set || newest_own > Some(&entry.about.semver()) => Ok(own),
            (Some(stranger), _) => fail!(
                "{name} is not updated: its source now has {} from {}, not {name} from {origin}",
                stranger.name, stranger.origin().unwrap_or("no publisher");
                "if you trust that: sandpit install {} --replace", crate::shell_word(&entry.source)
            ),
            _ if !own.is_empty() => Ok(own),
            (None, Provenance::Index(location)) => fail!("the index at {location} no longer has {name}"),
            (None, _) => Err(self.suppliers.lack_of(name, &VersionReq::STAR)?.into()),
        }
    }

    /// What the first mount that has a package of this origin has of its name, or if none has, what they all have.
    /// The origin keeps one mount from outbidding another, so one that is down can be passed over.
    fn in_mounts(&self, about: &About) -> Result<Vec<Release>> {
        let mut strangers = Ok(Vec::new());
        for supplier in self.suppliers.mounts()? {
            match self.listed_by(supplier, &about.name) {
                Ok(listed) if listed.iter().any(|release| release.is_of(about)) => return Ok(listed),
                listed => strangers = strangers.and_then(|earlier| Ok([earlier, listed?].concat())),
            }
        }
        strangers
    }

    pub fn is_outdated(&self, entry: &LibraryEntry) -> bool {
        let is_wanted = |release: &Release| release.version > entry.about.semver() && takes(entry, release);
        !matches!(entry.provenance(), Provenance::Place(_))
            && self.at_source(entry).is_ok_and(|releases| releases.iter().any(is_wanted))
    }

    /// The newer releases at its source, the newest first. A host that serves an old version, perhaps one with a known
    /// fault, does not get to roll a player back.
    pub fn updates_of(&self, entry: &LibraryEntry) -> Vec<Release> {
        let mut releases = self.at_source(entry).unwrap_or_default();
        releases.retain(|release| release.version >= entry.about.semver());
        sorted_for(entry, releases)
    }

    /// What is present, then its newer releases, then its older ones. `asker`'s index may have some too.
    pub fn with_other_versions(&self, present: Release, asker: Option<&Release>) -> Vec<Release> {
        let Some(entry) = self.library.packages.get(&present.name) else { return vec![present] };
        let near = asker.and_then(|asker| self.index_of(asker)).map(|index| self.listed_by(&index, &present.name));
        let mut others = self.kept(entry);
        others.extend([self.at_source(entry)].into_iter().chain(near).flatten().flatten());
        others.retain(|release| release.origin() == present.origin() && release.version != present.version);
        [vec![present], sorted_for(entry, others)].concat()
    }

    /// The index that a release came from, unless that is among the mounts.
    pub fn index_of(&self, release: &Release) -> Option<Supplier> {
        let provenance = match &release.whence {
            Whence::Listed(_, supplier) => return Some(supplier.clone()),
            Whence::Stored(_, provenance, _) => provenance.clone(),
            Whence::Present(_) => self.library.packages.get(&release.name)?.provenance(),
        };
        if let Provenance::Index(location) = provenance { Some(Supplier::at(&location)) } else { None }
    }

    /// The releases of a mod that is not installed: from the index of the mod that requires it, or else the first mount
    /// that has the name. With `everywhere`, those of the later mounts follow.
    pub fn of_requirement(&self, name: &str, asker: Option<&Release>, everywhere: bool) -> Result<Vec<Release>> {
        let near = asker.and_then(|asker| self.index_of(asker));
        let mounts = self.suppliers.mounts()?.iter().filter(|&mount| near.as_ref() != Some(mount));
        let mut releases: Vec<Release> = Vec::new();
        for supplier in near.iter().chain(mounts) {
            let mut listed = match self.listed_by(supplier, name) {
                // A later mount does not get to answer because an earlier one is down.
                Err(failure) if releases.is_empty() => return Err(failure),
                listed => listed.unwrap_or_default(),
            };
            listed.sort_by_key(|release| !release.version.pre.is_empty());
            releases.extend(listed);
            if !everywhere && !releases.is_empty() {
                break;
            }
        }
        Ok(releases)
    }

    /// The games of this name in the index that a mod is being installed from.
    pub fn of_game(&self, name: &str, asker: &Release) -> Result<Vec<Release>> {
        let Whence::Listed(_, supplier) = &asker.whence else { return Ok(Vec::new()) };
        let mut games = self.suppliers.versions(supplier, name)?;
        games.retain(|listing| listing.game.is_none() && !listing.library && listing.version.pre.is_empty());
        Ok(games.iter().map(|listing| Release::listed(listing, supplier)).collect())
    }
}

/// Whether an installed package's pin allows a release. With no pin, only a prerelease goes on to a prerelease.
fn takes(entry: &LibraryEntry, release: &Release) -> bool {
    match entry.pin() {
        Some(pin) => fits(&pin, &release.version),
        None => is_finished_enough(entry, release),
    }
}

fn is_finished_enough(entry: &LibraryEntry, release: &Release) -> bool {
    let is_listed = matches!(release.whence, Whence::Listed(..));
    !is_listed || release.version.pre.is_empty() || !entry.about.semver().pre.is_empty()
}

/// The newest first, with those outside the pin barred.
fn sorted_for(entry: &LibraryEntry, mut releases: Vec<Release>) -> Vec<Release> {
    releases.retain(|release| {
        release.cart() != Some(entry.cart) && (takes(entry, release) || is_finished_enough(entry, release))
    });
    releases.sort_by(|one, other| other.version.cmp(&one.version));
    releases.dedup_by_key(|release| release.version.clone());
    if let Some(pin) = entry.pin() {
        for release in releases.iter_mut().filter(|release| !fits(&pin, &release.version)) {
            release.barred = Some(format!("{} is pinned at {}", release.name, Pin(&pin)));
        }
    }
    releases
}
