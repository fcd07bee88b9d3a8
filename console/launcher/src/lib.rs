//! The screens that need the shop: the library, browsing, installing, updates, mods and their permissions, bisecting, and the workshop.

mod bisect;
mod browse;
mod cartridge;
mod detail;
mod install;
mod library;
mod links;
mod mods;
#[cfg(feature = "online")]
mod online;
mod permissions;
mod picker;
mod projects;
mod tools;
mod updates;
mod workshop;

use sandpit_report::Diagnostic;
use sandpit_session::{Launch, Lineup, Progress, Session, Verdict};
use sandpit_shop::{Installed, Request, Shop};
use sandpit_window::{Screen, ShopScreens, Stage};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
pub use tools::{ExportForm, Shipped, Tested, Tools};

/// What the launcher asks of the rest of the console.
pub trait Games: Tools + Send + Sync {
    /// Builds an installed game with its mods, and starts it.
    fn start(&self, name: &str) -> Result<Session, Vec<Diagnostic>>;

    /// The same, going on from a state.
    fn resume(&self, name: &str, state: &Path) -> Result<Session, Vec<Diagnostic>>;

    /// Whether that would take the save back.
    fn takes_save_back(&self, name: &str, state: &Path) -> bool;

    fn bisect(&self, replay: &Path, progress: Progress) -> Result<Verdict, Vec<Diagnostic>>;

    /// For a game that is built already, such as a host's.
    fn launch(&self, lineup: Lineup) -> Launch {
        Launch::new(lineup, Default::default())
    }
}

/// Plays a session, with the shop behind its menus.
#[cfg(not(target_family = "wasm"))]
pub fn show(session: Session, shop: Shop, games: impl Games + 'static) -> Result<Session, sandpit_window::NoWindow> {
    sandpit_window::show_hosted(session, Some(Rc::new(Launcher::new(shop, games))))
}

/// Opens the library.
#[cfg(not(target_family = "wasm"))]
pub fn open(shop: Shop, games: impl Games + 'static) -> Result<(), sandpit_window::NoWindow> {
    sandpit_window::show_library(Rc::new(Launcher::new(shop, games)))
}

#[derive(Clone)]
pub struct Launcher {
    shop: Shop,
    games: Arc<dyn Games>,
    bench: workshop::Bench,
    /// The folder that the author has chosen to ship to.
    destination: Rc<RefCell<Option<PathBuf>>>,
    #[cfg(feature = "online")]
    last_invitation: Rc<RefCell<String>>,
}

impl Launcher {
    pub fn new(shop: Shop, games: impl Games + 'static) -> Self {
        Self {
            shop,
            games: Arc::new(games),
            bench: Default::default(),
            destination: Default::default(),
            #[cfg(feature = "online")]
            last_invitation: Default::default(),
        }
    }
}

impl ShopScreens for Launcher {
    fn library(&self) -> Box<dyn Screen> {
        self.bench.take();
        Box::new(library::Library::new(self.clone()))
    }

    fn install(&self, source: &Path) -> Box<dyn Screen> {
        if let Some(offer) = workshop::Workshop::offer_import(self, source) {
            return Box::new(offer);
        }
        Box::new(install::Install::new(&self.shop, Request::Text(source.to_string_lossy().into())))
    }

    fn mods(&self, session: &Session) -> Box<dyn Screen> {
        Box::new(mods::ModList::new(&self.shop, game_name(session), session.title()))
    }

    fn workshop(&self, session: &Session) -> Box<dyn Screen> {
        if let Some(own) = session.own_game() {
            self.bench.borrow_mut().get_or_insert_with(|| workshop::Project::new(self, own, false));
        }
        Box::new(workshop::Workshop::new(self))
    }

    fn bisect(&self, replay: &Path) -> Box<dyn Screen> {
        Box::new(bisect::Bisect::new(self, replay))
    }

    #[cfg(feature = "online")]
    fn invite(&self) -> Option<Box<dyn Screen>> {
        Some(Box::new(online::Invite::new(&self.shop)))
    }
}

fn game_name(session: &Session) -> &str {
    &session.plan().root().identity.name
}

/// Tells the player of the shop's failure, if this is one.
fn checked<T>(stage: &mut Stage, result: sandpit_shop::Result<T>) -> Option<T> {
    result.map_err(|failure| stage.notices.fail_all(failure.diagnostics)).ok()
}

fn installed(shop: &Shop, stage: &mut Stage) -> Vec<Installed> {
    stage.notices.fail_all(shop.library_damage().into_iter().collect());
    checked(stage, shop.packages().list()).unwrap_or_default()
}

fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "1 mod", "2 mods".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
