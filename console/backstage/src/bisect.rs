//! Finds the packages that a replay was recorded with, and which mods are to blame for its fault.

use crate::Backstage;
use sandpit_cart::Role;
use sandpit_powers::{failure, lineup};
use sandpit_session::{Failure, Progress, Replay, Verdict};
use sandpit_shop::{ModChoice, Realization, Target};
use std::path::{Path, PathBuf};

/// The packages to try in place of the recorded ones.
#[derive(Default, clap::Args)]
pub struct Suspects {
    /// The game to replay it on, in place of the one that was recorded
    #[arg(long, value_name = "NAME|CART|DIR")]
    game: Option<String>,
    /// A mod's folder, in place of the recorded mod of that name; repeatable
    #[arg(long = "mod", value_name = "PATH")]
    mods: Vec<PathBuf>,
}

impl Backstage {
    pub fn find_guilty(&self, replay: &Path, suspects: &Suspects, progress: Progress) -> Result<Verdict, Failure> {
        let shop = &self.shop;
        let replay = sandpit_session::read_replay(replay)?;
        let (game, mods) = suspects.find(self, &replay).map_err(failure)?;
        let line_up = |mods| Ok(lineup(&game, shop.builds().mod_set(&game, mods).map_err(failure)?)?);
        let with_only = |names: &[&str]| {
            let is_kept = |built: &&Realization| name(built).is_some_and(|name| names.contains(&name));
            line_up(mods.iter().filter(is_kept).cloned().collect())
        };
        let extensions = self.platform.bindings(shop, true);
        sandpit_session::bisect(&replay, &line_up(mods.clone())?, shop.home(), &extensions, &with_only, progress)
    }
}

impl Suspects {
    /// Each package comes from the command line, else from the store just as it was, else from what is installed.
    fn find(&self, backstage: &Backstage, replay: &Replay) -> sandpit_shop::Result<(Realization, Vec<Realization>)> {
        let shop = &backstage.shop;
        let play = |game: &str| {
            let target = shop.exported_as(game).unwrap_or_else(|| Target::Play(game.into()));
            shop.builds().prepare(&target, &ModChoice::default()).map(|built| built.game)
        };
        let game = match &self.game {
            Some(game) => play(game)?,
            None => shop.builds().realization(replay.game.realization).or_else(|_| play(&replay.game.name))?,
        };
        let given =
            self.mods.iter().map(|path| shop.builds().build(path, Role::Mod, false)).collect::<Result<Vec<_>, _>>()?;
        let mods = replay.mods.iter().map(|stamp| match given.iter().find(|built| name(built) == Some(&stamp.name)) {
            Some(built) => Ok(built.clone()),
            None => shop
                .builds()
                .realization(stamp.realization)
                .or_else(|_| shop.builds().installed_mod(&game, &stamp.name)),
        });
        let mods = mods.collect::<Result<_, _>>()?;
        Ok((game, mods))
    }
}

fn name(built: &Realization) -> Option<&str> {
    Some(&built.cart.plan().ok()?.root().identity.name)
}
