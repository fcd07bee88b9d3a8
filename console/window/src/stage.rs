//! What screens are, and what they can see and do: the game, the notices, and the way from one screen to the next.

use crate::controls::Control;
use crate::game::Game;
use crate::look::{Row, icon};
use crate::menus::OnlinePage;
use crate::notices::Notices;
use crate::preferences::Preferences;
use crate::sound::Sound;
use crate::speaking::Speaking;
use egui::{Rect, Ui};
use sandpit_report::Diagnostic;
use sandpit_session::Session;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A page of the console. Screens are stacked over the game, and only the top one shows.
pub trait Screen {
    /// For the window's title bar.
    fn title(&self) -> String;

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage);

    /// Called whenever this screen comes to the top, to read what may have changed.
    fn refresh(&mut self, _stage: &mut Stage) {}

    /// Escape, or a pad's east button.
    fn escape(&mut self, stage: &mut Stage) {
        stage.back();
    }

    /// The game plays on beside the workshop. Under any other screen it is paused.
    fn is_workshop(&self) -> bool {
        false
    }
}

/// The screens that need the shop. A stand-alone game has no host, and its menus leave them out.
pub trait ShopScreens {
    fn library(&self) -> Box<dyn Screen>;
    fn install(&self, source: &Path) -> Box<dyn Screen>;
    fn mods(&self, session: &Session) -> Box<dyn Screen>;
    fn workshop(&self, session: &Session) -> Box<dyn Screen>;
    fn bisect(&self, replay: &Path) -> Box<dyn Screen>;

    /// A console that was built without online play has none.
    fn invite(&self) -> Option<Box<dyn Screen>> {
        None
    }
}

pub(crate) enum Move {
    Open(Box<dyn Screen>),
    Back,
    Resume,
    Leave,
    Quit,
}

/// What the workshop leaves to the game.
#[derive(Clone, Copy)]
pub struct Beside {
    /// Where the picture goes, in points. The workshop paints nothing there.
    pub room: Rect,
    pub has_keyboard: bool,
}

pub(crate) enum Listening {
    No,
    /// The next key or button goes to the controls screen, whatever it usually does.
    Yes,
    Heard(Control),
}

pub struct Stage {
    pub game: Option<Game>,
    pub notices: Notices,
    pub sound: Sound,
    /// Set by the workshop each time that it is shown.
    pub beside: Option<Beside>,
    /// In a browser, the screen for what is kept there.
    pub storage_page: Option<Rc<dyn Fn() -> Box<dyn Screen>>>,
    pub(crate) home: PathBuf,
    pub(crate) preferences: Preferences,
    pub(crate) speaking: Speaking,
    pub(crate) host: Option<Rc<dyn ShopScreens>>,
    /// Whether leaving a game leads to the library, or out of the console.
    pub(crate) from_library: bool,
    /// The player has a stick and buttons on the screen.
    pub(crate) is_touched: bool,
    pub(crate) listening: Listening,
    pub(crate) moves: Vec<Move>,
}

impl Stage {
    pub(crate) fn new(home: PathBuf, host: Option<Rc<dyn ShopScreens>>) -> Self {
        let mut notices = Notices::default();
        let preferences = Preferences::load(&home).unwrap_or_else(|report| {
            notices.fail(report);
            Preferences::default()
        });
        Self {
            game: None,
            notices,
            sound: Sound::default(),
            beside: None,
            storage_page: None,
            home,
            preferences,
            speaking: Speaking::default(),
            host,
            from_library: false,
            is_touched: false,
            listening: Listening::No,
            moves: Vec::new(),
        }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn has_library(&self) -> bool {
        self.from_library
    }

    pub fn session(&mut self) -> Option<&mut Session> {
        self.game.as_mut().map(|game| &mut game.session)
    }

    pub fn open(&mut self, screen: impl Screen + 'static) {
        self.moves.push(Move::Open(Box::new(screen)));
    }

    pub fn open_storage_page(&mut self) {
        self.moves.extend(self.storage_page.as_ref().map(|page| Move::Open(page())));
    }

    pub fn back(&mut self) {
        self.moves.push(Move::Back);
    }

    /// Closes every screen.
    pub fn resume(&mut self) {
        self.moves.push(Move::Resume);
    }

    pub fn quit(&mut self) {
        self.moves.push(Move::Quit);
    }

    pub fn play(&mut self, session: Session) {
        self.game = Some(Game::new(session, &self.preferences));
        self.notices.slow_mod = None;
        self.return_to_game();
    }

    /// Ends the game, if there is one, and writes its saves.
    pub fn put_game_away(&mut self) {
        if let Some(game) = self.game.take() {
            game.into_session().finish();
        }
    }

    /// Closes every screen, and shows a host the invitation.
    pub fn return_to_game(&mut self) {
        self.resume();
        if self.session().and_then(|session| session.standing()).is_some_and(|it| !it.invitation.is_empty()) {
            self.open(OnlinePage::default());
        }
    }

    /// Starts the game again, or says why not. True if it did.
    pub fn restart(&mut self, with_mods: bool) -> bool {
        self.restart_by(|session| session.restart(with_mods))
    }

    /// The same by other means, which also closes every screen if it works.
    pub(crate) fn start_over(&mut self, restart: impl FnOnce(&mut Session) -> Result<(), Vec<Diagnostic>>) {
        if self.restart_by(restart) {
            self.resume();
        }
    }

    pub(crate) fn restart_by(&mut self, restart: impl FnOnce(&mut Session) -> Result<(), Vec<Diagnostic>>) -> bool {
        let Some(game) = &mut self.game else { return false };
        let restarted = restart(&mut game.session);
        game.frozen = false;
        self.notices.slow_mod = None;
        game.needs_restart &= restarted.is_err();
        self.rebind();
        restarted.map_err(|reports| self.notices.fail_all(reports)).is_ok()
    }

    pub(crate) fn switch_mod_off(&mut self, name: &str) {
        self.notices.slow_mod.take_if(|slow| slow == name);
        match self.session().map(|session| session.switch_mod_off(name)) {
            Some(Err(reports)) => self.notices.fail_all(reports),
            _ => self.notices.say(format!("{name} is switched off")),
        }
    }

    /// Reads the game's actions and the player's choices again, as a new mod or a remapping requires.
    pub fn rebind(&mut self) {
        if let Some(game) = &mut self.game {
            game.rebind(&self.preferences);
        }
    }

    /// Tells the player of a failure, if this is one.
    pub fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|report| self.notices.fail(report)).ok()
    }

    /// Goes to the library, or out of a console that was started with a game.
    pub fn leave(&mut self) {
        self.moves.push(Move::Leave);
    }

    /// The row of a menu that leads out of the game.
    pub fn way_out_row(&mut self, ui: &mut Ui) {
        let (label, icon) = if self.from_library { ("Library", icon::CART) } else { ("Quit", icon::POWER) };
        // A page is left by closing it.
        if (self.from_library || !sandpit_page::IN_BROWSER) && Row::new(label).icon(icon).chosen(ui) {
            self.leave();
        }
    }

    /// The host, if there is one and the game takes mods.
    pub(crate) fn mod_host(&self) -> Option<(&dyn ShopScreens, &Session)> {
        let session = &self.game.as_ref()?.session;
        Some((self.host.as_deref().filter(|_| session.can_mod())?, session))
    }

    pub(crate) fn open_hosted(&mut self, screen: impl FnOnce(&dyn ShopScreens, &Session) -> Box<dyn Screen>) {
        let screen = self.mod_host().map(|(host, session)| screen(host, session));
        self.moves.extend(screen.map(Move::Open));
    }

    /// The game runs beside the workshop, so no menu is left under it.
    pub(crate) fn open_workshop(&mut self) {
        let workshop = self.workshop_host().map(|(host, session)| host.workshop(session));
        self.moves.extend(workshop.into_iter().flat_map(|workshop| [Move::Resume, Move::Open(workshop)]));
    }

    /// The host, if there is one and the game takes mods or is the player's own.
    pub(crate) fn workshop_host(&self) -> Option<(&dyn ShopScreens, &Session)> {
        let session = &self.game.as_ref()?.session;
        let is_own = session.own_game().is_some() && session.standing().is_none();
        Some((self.host.as_deref().filter(|_| session.can_mod() || is_own)?, session))
    }

    pub(crate) fn prefer(&mut self, change: impl FnOnce(&mut Preferences)) {
        change(&mut self.preferences);
        let saved = self.preferences.save();
        self.checked(saved);
    }
}
