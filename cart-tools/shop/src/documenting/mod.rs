//! A package's manual, written from its sources. Nothing is run, and no policy is asked.

mod blocks;
mod contents;

use crate::build::{Draft, Reach, Realization, Source, Summary};
use crate::failure::Result;
use crate::jobs::Authoring;
use crate::manifest::Manifest;
use crate::mods::Party;
use sandpit_cart::Cart;
use sandpit_infer::Manual;
use std::path::Path;

/// All that `sandpit doc` tells.
pub struct Documentation {
    manifest: Manifest,
    summary: Summary,
    assets: Option<Cart>,
    manual: Manual,
    is_library: bool,
    allows_inside: bool,
}

impl Documentation {
    pub fn markdown(&self) -> String {
        blocks::markdown(&contents::of(self))
    }

    pub fn html(&self) -> String {
        blocks::html(&self.manifest.title, &contents::of(self))
    }
}

impl Authoring<'_> {
    /// `package` is an installed or bundled name, or a path.
    pub fn document(&self, package: &str) -> Result<Documentation> {
        let source = self.shop.builds().named(&self.shop.library_or_empty(), package, Reach::Anywhere)?;
        let mut draft = Draft::new(self.shop, &source)?;
        let party = Party::of_draft(self.shop, &mut draft)?;
        Ok(Documentation {
            summary: draft.summary()?,
            manual: self.manual_of(&draft.resolved)?,
            is_library: draft.closure.entry.is_none() && party.manifest.modifies.is_none(),
            allows_inside: party.allows_inside(self.shop),
            manifest: party.manifest,
            assets: party.assets,
        })
    }

    /// The manual of a game that is running, and whether it allows `$inside`. Its folder or its installed package must be
    /// at hand.
    pub fn manual(&self, game: &Cart) -> Option<(Manual, bool)> {
        let party = Party::of(self.shop, &Realization::new(game.header().root, game.clone())).ok()?;
        let game = &party.identity;
        let installed = self.shop.find(&self.shop.library_or_empty(), &game.name).map(|found| found.source);
        let source = match game.origin.strip_prefix("path:") {
            Some(folder) => self.shop.source_at(Path::new(folder), Reach::Offline).ok().or(installed),
            None => installed,
        };
        Some((self.manual_at(&source?).ok()?, party.allows_inside(self.shop)))
    }

    pub(crate) fn manual_at(&self, source: &Source) -> Result<Manual> {
        self.manual_of(&self.shop.resolve(source)?)
    }
}
