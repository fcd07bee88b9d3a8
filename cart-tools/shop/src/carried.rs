//! The mods that an export carries inside it. Each is a whole cart, which the player's console builds under its own policy.

use crate::Shop;
use crate::build::{Reach, Source};
use crate::export::Export;
use crate::failure::{Context, Failure, Result, fail};
use crate::jobs::{Builds, Publishing};
use crate::lineup::{ModChoice, Target};
use crate::storage::MemoryStorage;
use sandpit_cart::{Bytes, Cart, Hash, Key, Profile, Section};
use sandpit_report::Diagnostic;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

/// Among an export's sources, the package number of its mods.
const CARRIED: u32 = u32::MAX - 1;

pub(crate) fn key_of(name: &str) -> Key<'_> {
    Key { package: CARRIED, name, kind: 0 }
}

impl Publishing<'_> {
    /// Has an export carry the mods in these folders, carts or zips, which must all load together.
    pub fn carry(&self, export: &mut Export, mods: &[PathBuf]) -> Result<()> {
        if mods.is_empty() {
            return Ok(());
        } else if export.cart.profile() == Profile::Sealed {
            return Err(Failure::usage(Diagnostic::error("a sealed game takes no mods, so it cannot carry any")));
        }
        for path in mods {
            let about = self.shop.packages().about(path)?;
            if about.game.is_none() {
                fail!("{} is not a mod", path.display(); "a mod's pit.toml has a [mod] table that names its game");
            }
            let cart = match self.shop.source_at(path, Reach::Confined)?.cart() {
                Some(held) => self.shop.store.get(held).ok_or("it is missing from the store").cannot("copy", path)?,
                None => self.pack_in_memory(path)?.0.into(),
            };
            if export.mods.insert(about.name.clone(), cart).is_some() {
                return Err(Failure::usage(Diagnostic::error(format!("--mod names two mods called {}", about.name))));
            }
        }
        self.try_out(export)
    }

    /// Lines the export up as a new player's console will, under the default policy.
    fn try_out(&self, export: &Export) -> Result<()> {
        let cart = export.write_cart(Cursor::new(Vec::new())).cannot("export", &export.cart.plan()?.title)?;
        let target = Target::Exported { cart: cart.into_inner().into(), mods: PathBuf::new() };
        let choice = ModChoice { installed: true, only: Some(Vec::new()), ..ModChoice::default() };
        let players =
            Shop::kept_in(Arc::new(MemoryStorage::default()), self.shop.home.clone(), self.shop.stock.clone());
        let left_out = players.builds().prepare(&target, &choice)?.mods.left_out;
        let errors = left_out.iter().map(|why| Diagnostic::error(format!("a mod would not load in the export: {why}")));
        let errors = errors.map(|error| error.note("a carried mod gets only what the default policy gives every mod"));
        Failure::unless_clean(Failure::BAD_INPUT, errors.collect()).map(drop)
    }
}

impl Builds<'_> {
    /// Each by its name.
    pub(crate) fn carried_by(&self, export: &Cart) -> Vec<(String, Result<Source>)> {
        let carried = export.entries_of(Section::Sources, CARRIED);
        carried
            .map(|entry| (entry.key.name.to_owned(), self.take_in(entry.key.name, entry.hash, &entry.bytes)))
            .collect()
    }

    fn take_in(&self, name: &str, hash: Hash, cart: &Bytes) -> Result<Source> {
        let packages = self.shop.packages();
        packages.held(hash, None).or_else(|_| packages.admit_bytes(cart, name, hash)).map(|held| held.source())
    }
}
