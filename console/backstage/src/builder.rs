//! Gives a session its builds from the shop, and watches their sources.

use crate::watch::Watch;
use sandpit_powers::{failure, lineup};
use sandpit_session::{Builder, Built, Failure, Wanted};
use sandpit_shop::{Editable, ModChoice, Shop, Target};
use std::path::{Path, PathBuf};

/// Whether the player's own work is built so that it can be reloaded in place and debugged.
#[derive(Clone, Copy, PartialEq)]
pub enum Editing {
    Never,
    /// A program that has no frames gets no window, and so is never reloaded.
    IfAGame,
    Always,
    /// Somebody else's game too.
    Everything,
}

pub struct ShopBuilder {
    shop: Shop,
    target: Target,
    choice: ModChoice,
    watch: Watch,
    /// The game's folder or program, if it is the player's own work.
    own: Option<PathBuf>,
    editing: Editing,
}

impl ShopBuilder {
    pub fn new(shop: Shop, target: Target, choice: ModChoice) -> Self {
        let watch = Watch::new(shop.home());
        let own = if let Target::Run(path) = &target { Some(path.clone()) } else { None };
        Self { shop, target, choice, watch, own, editing: Editing::Never }
    }

    pub fn editing(self, editing: Editing) -> Self {
        Self { editing, ..self }
    }

    fn prepare(&mut self, choice: ModChoice) -> sandpit_shop::Result<sandpit_shop::Lineup> {
        let prepare = |editable| self.shop.builds().prepare(&self.target, &ModChoice { editable, ..choice.clone() });
        match (self.editing, &self.own) {
            (Editing::Never, _) => prepare(Editable::Nothing),
            (Editing::Everything, _) => prepare(Editable::Everything),
            (_, None) => prepare(Editable::ModsInDevelopment),
            (Editing::Always, _) => prepare(Editable::Everything),
            (Editing::IfAGame, _) => {
                let usual = prepare(Editable::Nothing)?;
                if !usual.game.cart.plan().is_ok_and(|plan| plan.claims("$frame")) {
                    return Ok(usual);
                }
                self.editing = Editing::Always;
                self.prepare(choice)
            }
        }
    }

    /// For a game made in the library. It may be a stranger's code remixed, so it gets only what a cart does.
    pub fn of_project(shop: Shop, folder: &Path) -> Self {
        let target = Target::Play(folder.to_string_lossy().into());
        Self { own: Some(folder.into()), ..Self::new(shop, target, ModChoice::default()).editing(Editing::Always) }
    }
}

impl Builder for ShopBuilder {
    fn build(&mut self, wanted: &Wanted) -> Result<Built, Failure> {
        let choice = match wanted {
            Wanted::Recorded(names) if self.choice.installed => {
                let extra: Vec<_> =
                    self.choice.extra.iter().filter_map(|path| self.shop.packages().about(path).ok()).collect();
                let installed = names.iter().filter(|&name| extra.iter().all(|about| about.name != *name));
                ModChoice { only: Some(installed.cloned().collect()), ..self.choice.clone() }
            }
            Wanted::Chosen | Wanted::Recorded(_) => self.choice.clone(),
            Wanted::None => ModChoice::default(),
        };
        let prepared = self.prepare(choice).map_err(failure)?;
        // Only an author's own game is reloaded: `play` watches just the mods that it was given.
        let is_authored = self.own.is_some();
        let folders = prepared.folders.iter().filter(|folder| is_authored || !prepared.game.folders.contains(folder));
        self.watch.add(folders);
        Ok(Built { lineup: lineup(&prepared.game, prepared.mods)?, warnings: prepared.warnings })
    }

    fn switch_editable(&mut self) -> bool {
        let has_own_work = self.own.is_some() || !self.choice.extra.is_empty();
        if has_own_work {
            self.editing = if self.editing == Editing::Never { Editing::Always } else { Editing::Never };
        }
        has_own_work
    }

    fn add_mod(&mut self, folder: &Path) {
        if !self.choice.extra.iter().any(|known| known == folder) {
            self.choice.extra.push(folder.into());
            self.watch.add([&folder.into()]);
        }
    }

    fn own_game(&self) -> Option<&Path> {
        self.own.as_deref()
    }

    fn own_mods(&self) -> &[PathBuf] {
        &self.choice.extra
    }

    fn places(&self) -> Vec<PathBuf> {
        let game = match &self.target {
            Target::Run(path) => Some(path.clone()),
            Target::Play(text) => Some(text.into()),
            Target::Start(_) | Target::Exported { .. } => None,
        };
        game.into_iter().chain(self.choice.extra.iter().cloned()).collect()
    }

    fn can_switch(&self, name: &str) -> bool {
        let is_installed = || self.shop.packages().list().is_ok_and(|all| all.iter().any(|it| it.about.name == name));
        !matches!(self.target, Target::Exported { .. } | Target::Start(_)) && is_installed()
    }

    fn switch(&mut self, name: &str, on: bool) -> Result<(), Failure> {
        self.choice.installed |= on;
        let mods = self.shop.mods();
        if on { mods.enable(name).map(drop) } else { mods.disable(name) }.map_err(failure)
    }

    fn is_stale(&mut self) -> bool {
        self.watch.is_stale()
    }
}
