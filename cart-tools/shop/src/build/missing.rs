//! What a package that is in the library still has to be granted.

use super::{Ceiling, Draft};
use crate::failure::Result;
use crate::jobs::Permissions;

impl Permissions<'_> {
    /// The least grants that would let an installed or bundled package through the gate.
    pub fn missing(&self, name: &str) -> Result<Vec<String>> {
        let found = self.shop.installed(name)?;
        let verdicts = self.shop.policy()?.verdicts(found.about.role(), &found.about.identity());
        let draft = Draft::new(self.shop, &found.source)?;
        let mut linked = draft.link(&verdicts, None)?;
        // What `$inside` needs beside itself depends on the game.
        if !linked.visit.claimants.is_empty()
            && let Some(game) =
                self.shop.mods().game_for(&self.shop.library_or_empty(), &draft.resolved.root().manifest)
        {
            linked = draft.link(&verdicts, Some(&Ceiling::of(self.shop, &game)))?;
        }
        Ok(linked.missing())
    }
}
