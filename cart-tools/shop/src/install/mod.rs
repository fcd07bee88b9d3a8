//! Installing, updating and removing. An [`Offer`] is made first, so that the player can look before anything changes.
//!
//! What the player asks for is turned into releases ([`request`]); others are found that it may need ([`supply`]); one
//! of each is chosen ([`plan`]); those are built and tried out together ([`assess`]); and the offer is then carried
//! out whole or not at all ([`commit`]).

mod assess;
mod commit;
mod offer;
mod plan;
mod provenance;
mod request;
mod supply;

pub(crate) use assess::{Assessor, Pick};
pub use offer::{Consent, HeldBack, Move, Offer, Step};
pub(crate) use provenance::Provenance;
pub use request::Request;

use crate::catalog::Ware;
use crate::change::Change;
use crate::failure::{Result, fail};
use crate::jobs::Installer;
use crate::library::{Library, LibraryEntry};
use crate::mounts::{Supplier, Suppliers};
use plan::Planner;
use request::Meant;
use sandpit_cart::Hash;
use sandpit_report::Diagnostic;
use std::collections::BTreeSet;
use std::sync::Arc;
use supply::Supply;

/// What comes of asking for something.
pub enum Answer {
    Offer(Box<Offer>),
    /// It is an index, and no package in it was named.
    Index(Supplier, Vec<Ware>),
    /// It cannot load, or not beside the mods that do.
    NoSolution(Diagnostic),
}

impl Installer<'_> {
    /// Fetches what is asked for and all that it needs, and works out what installing that would mean.
    /// With `alone`, nothing else is brought, and it does not matter whether it can load.
    pub fn offer(&self, requests: &[Request], alone: bool) -> Result<Answer> {
        let hold = Arc::new(self.shop.store.hold()?);
        let library = self.shop.library()?;
        let mut supply = Supply::new(self.shop, &library);
        for request in requests {
            match supply.understand(request)? {
                Meant::Package(asked) => supply.ask_for(asked)?,
                Meant::Index(supplier, wares) => return Ok(Answer::Index(supplier, wares)),
                Meant::Set(path) if requests.len() == 1 => {
                    return Ok(Answer::Offer(self.shop.sets().offer(&path)?.into()));
                }
                Meant::Set(path) => fail!("{} is a set of mods, and is installed by itself", path.display()),
            }
        }
        Ok(Planner::to_install(supply, alone)
            .offer(hold)?
            .map_or_else(Answer::NoSolution, |offer| Answer::Offer(offer.into())))
    }

    /// The newest versions of one package, or of all, that break nothing. With `may_ask` false, a version that needs
    /// more than the policy grants is held back too.
    pub fn updates(&self, only: Option<&str>, may_ask: bool) -> Result<Offer> {
        let hold = Arc::new(self.shop.store.hold()?);
        let library = self.shop.library()?;
        let names: BTreeSet<String> = match only {
            Some(name) => [self.shop.require(&library, name)?.about.name].into(),
            None => library.packages.keys().cloned().collect(),
        };
        Ok(Planner::to_update(Supply::new(self.shop, &library), names, may_ask).offer(hold)??)
    }

    /// The packages that an index has a newer version of, within their pins. It fetches no cart and reads no folder or
    /// repository that a package was installed from, so it is cheap enough to ask unbidden.
    pub fn outdated(&self) -> Result<Vec<String>> {
        let library = self.shop.library()?;
        let supply = Supply::new(self.shop, &library);
        let outdated = library.packages.iter().filter(|(_, entry)| supply.is_outdated(entry));
        Ok(outdated.map(|(name, _)| name.clone()).collect())
    }

    /// Holds a package at the version that it has, or lets it be updated again. Returns that version.
    pub fn pin(&self, name: &str, pinned: bool) -> Result<String> {
        let mut version = String::new();
        self.shop.edit_library(|library| {
            let entry = self.own_entry(library, name, "pinned")?;
            entry.set_pin(pinned.then(|| request::exactly(&entry.about.semver())));
            version = entry.about.version.clone();
            Ok(())
        })?;
        Ok(version)
    }

    /// Drops a package and its grants, and keeps its saves.
    pub fn remove(&self, name: &str) -> Result<()> {
        let mut change = Change::begin(self.shop)?;
        if change.library.packages.contains_key(name) || !change.sees_off(name) {
            let about = self.own_entry(&mut change.library, name, "removed")?.about.clone();
            change.take_out(&about);
        }
        change.commit()
    }

    fn own_entry<'l>(&self, library: &'l mut Library, name: &str, verb: &str) -> Result<&'l mut LibraryEntry> {
        self.shop.require(library, name)?;
        match library.packages.get_mut(name) {
            Some(entry) => Ok(entry),
            None => fail!(
                "{name} is bundled with the console, and cannot be {verb}";
                "a bundled mod is turned off with `sandpit mod disable`"
            ),
        }
    }

    /// Tries to get an installed package's cart back into the store, from a mount or from where it was installed.
    pub(crate) fn fetch_again(&self, entry: &LibraryEntry) -> bool {
        let Ok(_hold) = self.shop.store.hold() else { return false };
        let from_its_source = || match entry.provenance() {
            Provenance::Mounts => Ok(false),
            Provenance::Index(location) => {
                let index = Suppliers::new(self.shop).open(&Supplier::at(&location))?;
                self.shop.mounts().fetch_from(&*index, entry.cart)
            }
            Provenance::Place(place) => {
                request::take_in(self.shop, &place).map(|found| found.cart() == Some(entry.cart))
            }
        };
        matches!(self.shop.mounts().fetch(entry.cart), Ok(Ok(()))) || from_its_source().unwrap_or(false)
    }

    /// The same, if this cart is an installed package's, and has gone missing or been damaged.
    pub(crate) fn mend(&self, cart: Hash) {
        if self.shop.store.cart(cart).is_none()
            && let Ok(library) = self.shop.library()
            && let Some(entry) = library.packages.values().find(|entry| entry.cart == cart)
        {
            self.fetch_again(entry);
        }
    }
}
