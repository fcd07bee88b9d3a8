//! Gives a session its builds from the shop, and watches their sources.

use crate::watch::Watch;
use sandpit_powers::{failure, lineup};
use sandpit_session::{Builder, Built, Failure, Wanted};
use sandpit_shop::{Editable, ModChoice, Shop, Target};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

/// The compiler's limits on nesting are set for a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

type Prepared = sandpit_shop::Result<sandpit_shop::Lineup>;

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
    /// What the last build was asked for.
    last_choice: ModChoice,
    rebuild: Rebuild,
}

/// The build that follows a save. It has a thread of its own, so that the window goes on while a large picture is imported.
enum Rebuild {
    Needless,
    /// The caller's thread must do it.
    Due,
    /// It is void if another build has been made meanwhile, which may have had newer sources or other mods.
    Running {
        thread: JoinHandle<Prepared>,
        is_void: bool,
    },
    Done(Box<Prepared>),
}

impl ShopBuilder {
    pub fn new(shop: Shop, target: Target, choice: ModChoice) -> Self {
        let watch = Watch::new(shop.home());
        let own = if let Target::Run(path) = &target { Some(path.clone()) } else { None };
        Self {
            shop,
            target,
            last_choice: choice.clone(),
            choice,
            watch,
            own,
            editing: Editing::Never,
            rebuild: Rebuild::Needless,
        }
    }

    pub fn editing(self, editing: Editing) -> Self {
        Self { editing, ..self }
    }

    fn prepare(&mut self, choice: ModChoice) -> Prepared {
        let mut prepare = |editable| {
            self.last_choice = ModChoice { editable, ..choice.clone() };
            self.shop.builds().prepare(&self.target, &self.last_choice)
        };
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

    /// `None` if there is no thread to be had.
    fn start_rebuild(&self) -> Option<Rebuild> {
        let shop = self.shop.clone();
        let target = self.target.clone();
        let choice = self.last_choice.clone();
        let thread = std::thread::Builder::new().name("build".into()).stack_size(STACK_BYTES);
        let thread = thread.spawn(move || shop.builds().prepare(&target, &choice)).ok()?;
        Some(Rebuild::Running { thread, is_void: false })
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
        let prepared = match std::mem::replace(&mut self.rebuild, Rebuild::Needless) {
            Rebuild::Done(prepared) => *prepared,
            Rebuild::Running { thread, .. } => {
                self.rebuild = Rebuild::Running { thread, is_void: true };
                self.prepare(choice)
            }
            Rebuild::Needless | Rebuild::Due => self.prepare(choice),
        };
        let prepared = prepared.map_err(failure)?;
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
        !matches!(self.target, Target::Start(_)) && is_installed()
    }

    fn switch(&mut self, name: &str, on: bool) -> Result<(), Failure> {
        self.choice.installed |= on;
        let mods = self.shop.mods();
        if on { mods.enable(name).map(drop) } else { mods.disable(name) }.map_err(failure)
    }

    fn is_stale(&mut self) -> bool {
        self.rebuild = match std::mem::replace(&mut self.rebuild, Rebuild::Needless) {
            Rebuild::Running { thread, is_void } if thread.is_finished() => match thread.join() {
                Ok(prepared) if !is_void => Rebuild::Done(prepared.into()),
                _ => Rebuild::Due,
            },
            running @ Rebuild::Running { .. } => running,
            _ if self.watch.is_stale() => self.start_rebuild().unwrap_or(Rebuild::Due),
            _ => Rebuild::Needless,
        };
        matches!(self.rebuild, Rebuild::Due | Rebuild::Done(_))
    }
}
