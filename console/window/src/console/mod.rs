//! The console without its window: it takes keys, buttons and time, and gives what to draw.

mod pads;

use crate::captures::Captures;
use crate::controls::{Control, MenuPad};
use crate::fingers::Fingers;
use crate::game::Game;
use crate::menus::{CrashScreen, MissingMods, Overlay, Parting, PauseMenu, Rescue, show_hold_up, show_way_back};
use crate::scaling;
use crate::screens::Screens;
use crate::speaking::Speaking;
use crate::stage::{Listening, Move, ShopScreens, Stage};
use crate::ticker::{TICK, Ticker};
use egui::{Pos2, Rect, Vec2};
use sandpit_devices::input::{Action, InputLatch, SEATS};
use sandpit_session::{Busy, NoticeKind, Overseer, Session, State};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How often a console at rest looks for a saved file or a new pad.
const IDLE: Duration = Duration::from_millis(100);

/// The crash screen waits until nothing has been pressed for this long, or a player who is still pressing buttons would answer it unread.
const MOMENT_TO_NOTICE: Duration = Duration::from_millis(600);

/// A game that is busy for this long says so, and Escape then stops it. Until then Escape waits for its frame to end.
const HOLD_UP: Duration = Duration::from_millis(700);

/// The way back after a reload shows how far it has come, once it has taken this long.
const LONG_WAY_BACK: Duration = Duration::from_millis(300);

pub struct Console {
    pub stage: Stage,
    pub(crate) screens: Screens,
    ticker: Ticker,
    pub(crate) overlay: Overlay,
    pub(crate) captures: Captures,
    menu_pad: MenuPad,
    /// For each seat with a pad, whether it holds Select, which turns other buttons into the console's.
    pads: [Option<bool>; SEATS],
    pad_names: [String; SEATS],
    /// Where the picture was last drawn, in the window's pixels.
    pub(crate) picture_place: Rect,
    pub(crate) fingers: Fingers,
    /// Or when a key or button was last pressed since.
    pub(crate) crashed_at: Option<Instant>,
    busy_since: Option<Instant>,
    wants_pause: bool,
    replaying_since: Option<Instant>,
    was_held: bool,
    /// Its repeats are not for a screen that has taken the keyboard since.
    pub(crate) game_had_last_press: bool,
}

impl Console {
    /// Shows the session, or with none the host's library.
    pub fn new(home: PathBuf, session: Option<Session>, host: Option<Rc<dyn ShopScreens>>) -> Self {
        let mut stage = Stage::new(home, host);
        let asked = session.as_ref().and_then(Session::asked_language);
        stage.speaking = Speaking::at_start(&stage.home, asked, &mut stage.notices);
        stage.from_library = session.is_none();
        match session {
            Some(session) => stage.play(session),
            None => stage.leave(),
        }
        // A sealed game does without egui's fonts, to be small.
        let mut screens = Screens::new(stage.host.is_some());
        screens.follow(&mut stage);
        Self {
            stage,
            screens,
            ticker: Ticker::default(),
            overlay: Overlay::default(),
            captures: Captures::default(),
            menu_pad: MenuPad::default(),
            pads: [None; SEATS],
            pad_names: Default::default(),
            picture_place: Rect::NOTHING,
            fingers: Fingers::default(),
            crashed_at: None,
            busy_since: None,
            wants_pause: false,
            replaying_since: None,
            was_held: false,
            game_had_last_press: false,
        }
    }

    pub fn title(&self) -> String {
        let game = self.stage.game.as_ref().map(|game| game.session.title().to_owned());
        let screen = self.screens.title().map(|title| self.stage.speaking.phrasebook.translate(&title).into_owned());
        let parts: Vec<_> = [screen, game, Some("Sandpit".into())].into_iter().flatten().collect();
        sandpit_report::harmless_line(&parts.join(" - ")).into()
    }

    pub fn is_closed(&self) -> bool {
        self.screens.closed
    }

    pub fn into_session(self) -> Option<Session> {
        self.stage.game.map(Game::into_session)
    }

    /// Runs the ticks that are due. True if there is something new to draw.
    pub fn advance(&mut self, now: Instant) -> bool {
        let mut changed = self.stage.game.as_mut().is_some_and(Game::reload_if_saved);
        if changed {
            self.stage.rebind();
        }
        let is_bereft = |session: &mut Session| session.bereft().is_some() && !session.is_unattended();
        if !self.screens.pause_the_game() && self.stage.session().is_some_and(is_bereft) {
            self.stage.open(MissingMods);
            changed |= self.screens.follow(&mut self.stage);
        }
        self.introduce_pads();
        changed |= self.run_ticks(now);
        let is_asked_for = self.stage.game.as_mut().is_some_and(|game| std::mem::take(&mut game.wants_pause));
        self.wants_pause |= is_asked_for && self.screens.is_empty();
        self.hear_notices();
        self.follow_author(now);
        self.pause_if_wanted(now);
        if sandpit_session::interrupt::is_asked() {
            self.stage.quit();
        }
        if let Some(key) = self.menu_pad.repeat(now).filter(|_| !self.screens.is_empty()) {
            self.screens.press(key);
        }
        if let Some(game) = &mut self.stage.game {
            match game.session.state() {
                State::Running => self.crashed_at = None,
                _ if game.session.is_unattended() => self.stage.quit(),
                _ if !self.screens.is_empty() || !self.stage.moves.is_empty() => {}
                State::Ended if let Some(parting) = game.session.standing().and_then(|it| it.parting.clone()) => {
                    self.stage.notices.withdraw(&parting.message);
                    self.stage.open(Parting(parting));
                }
                State::Ended => self.stage.leave(),
                State::Crashed(crash)
                    if !crash.can_go_on && now < *self.crashed_at.get_or_insert(now) + MOMENT_TO_NOTICE => {}
                State::Crashed(_) => self.stage.open(CrashScreen::default()),
            }
        }
        changed | self.screens.follow(&mut self.stage) | self.screens.has_input() | self.stage.notices.has_unseen()
    }

    /// Notes a reload that is replaying, and brings the workshop back when its debugger has stopped the game.
    fn follow_author(&mut self, now: Instant) {
        let Some(session) = self.stage.session() else { return };
        self.replaying_since = session.way_back().map(|_| self.replaying_since.unwrap_or(now));
        let is_held = session.overseer().is_some_and(|overseer| overseer.is_holding() && !overseer.is_remote());
        if is_held && !self.was_held && self.screens.is_empty() {
            self.stage.open_workshop();
        }
        self.was_held = is_held;
    }

    pub(crate) fn long_way_back(&self) -> Option<f32> {
        let share = self.stage.game.as_ref()?.session.way_back();
        share.filter(|_| self.replaying_since.is_some_and(|since| since.elapsed() >= LONG_WAY_BACK))
    }

    fn hear_notices(&mut self) {
        let Some(session) = self.stage.session() else { return };
        // An author's typing is not interrupted, and nor is a run that nobody would resume, or that others are playing.
        let pauses = !session.is_unattended() && !self.screens.hold_workshop() && session.standing().is_none();
        let mut rescues = Vec::new();
        let mut most_back = 0;
        for notice in session.take_notices() {
            match notice.kind {
                NoticeKind::Rescue { frames_back } if pauses => {
                    most_back = most_back.max(frames_back);
                    rescues.push(notice);
                }
                NoticeKind::Slow => self.stage.notices.name_slow_mod(notice.about, &notice.report),
                _ => self.stage.notices.warn(&notice.report),
            }
        }
        if !rescues.is_empty() {
            self.wants_pause = false;
            self.stage.open(Rescue::new(rescues, most_back));
        }
    }

    pub fn ask_for_pause(&mut self) {
        self.wants_pause = true;
        self.pause_if_wanted(Instant::now());
    }

    fn pause_if_wanted(&mut self, now: Instant) {
        let is_busy = self.stage.session().is_some_and(|session| session.busy().is_some());
        self.busy_since = is_busy.then(|| self.busy_since.unwrap_or(now));
        if !is_busy && std::mem::take(&mut self.wants_pause) {
            self.stage.open(PauseMenu::default());
        } else if self.hold_up(now).is_some() && std::mem::take(&mut self.wants_pause) {
            self.stage.session().into_iter().for_each(Session::break_off);
        }
    }

    pub(crate) fn hold_up(&self, now: Instant) -> Option<Busy> {
        self.stage.game.as_ref()?.session.busy().filter(|_| self.busy_since.is_some_and(|since| now >= since + HOLD_UP))
    }

    /// The picture has been shown.
    pub fn rest(&mut self) {
        if self.is_ticking() {
            self.stage.session().into_iter().for_each(Session::rest);
        }
    }

    fn run_ticks(&mut self, now: Instant) -> bool {
        let ticking = self.is_ticking();
        let Stage { game, sound, preferences, .. } = &mut self.stage;
        let mut game = game.as_mut().filter(|_| ticking);
        if !ticking && !sound.is_auditioning() {
            self.ticker.stop();
            return false;
        }
        if self.screens.pause_the_game() {
            game.iter_mut().for_each(|game| game.controls.release_all());
        }
        let ticks = self.ticker.take_ticks(now);
        for tick in 1..=ticks {
            // The end of a long frame is the only chance to pause a game whose frames are all long.
            let was_busy = game.as_ref().is_some_and(|game| game.session.busy().is_some());
            let samples = game.as_mut().filter(|game| game.moves()).and_then(|game| game.tick(tick == ticks));
            sound.play(samples, preferences.volume);
            if was_busy || game.as_ref().is_some_and(|game| game.session.busy().is_some() || game.session.has_notices())
            {
                break;
            }
        }
        ticking && ticks > 0
    }

    /// Whether the game is being drawn sixty times a second.
    pub fn is_ticking(&self) -> bool {
        self.stage
            .game
            .as_ref()
            .is_some_and(|game| game.moves() && (game.is_online() || !self.screens.pause_the_game()))
    }

    /// When [`Console::advance`] next has anything to do.
    pub fn next_advance(&self, now: Instant) -> Instant {
        let session = self.stage.game.as_ref().map(|game| &game.session);
        if session.is_some_and(|it| it.way_back().is_some() || it.overseer().is_some_and(Overseer::is_at_work)) {
            return now;
        }
        let rest = if self.pads.iter().any(Option::is_some) { TICK } else { IDLE };
        self.ticker.next_tick().unwrap_or(now + rest)
    }

    pub fn context(&self) -> &egui::Context {
        &self.screens.context
    }

    /// Whether a menu or the workshop is open.
    pub fn has_screens(&self) -> bool {
        !self.screens.is_empty()
    }

    /// Sizes the menus for a window of this many pixels, and gives the pixels to a point.
    pub fn fit_interface(&self, window: Vec2, density: f32) -> f32 {
        let scale = scaling::interface_scale(window, density, self.screens.is_empty() || self.screens.hold_workshop());
        self.screens.context.options_mut(|options| options.zoom_factor = scale / density);
        scale
    }

    pub fn is_full_screen(&self) -> bool {
        self.stage.preferences.full_screen
    }

    /// Lays out the menus and whatever else is drawn over the game.
    pub fn compose(&mut self, input: egui::RawInput) -> egui::FullOutput {
        self.captures.poll(&self.screens.context, &mut self.stage.notices);
        let had_keyboard = self.game_has_keyboard();
        let hold_up = self.hold_up(Instant::now());
        let way_back = self.long_way_back();
        let mut output = self.screens.compose(input, &mut self.stage, |context, stage, bare| {
            if let Some(game) = stage.game.as_mut().filter(|_| bare || stage.beside.is_some()) {
                self.overlay.show(context, game, bare);
            }
            hold_up.into_iter().for_each(|busy| show_hold_up(context, busy));
            way_back.into_iter().for_each(|share| show_way_back(context, share));
            if stage.notices.show(context) {
                stage.notices.slow_mod.clone().into_iter().for_each(|name| stage.switch_mod_off(&name));
            }
        });
        if had_keyboard != self.game_has_keyboard() {
            self.let_go();
        }
        output.platform_output.ime = self.input_method(output.pixels_per_point).or(output.platform_output.ime);
        output
    }

    /// While a screen reader listens, [`Console::compose`] describes the menus to it.
    pub fn set_screen_reader(&self, is_listening: bool) {
        if is_listening { self.screens.context.enable_accesskit() } else { self.screens.context.disable_accesskit() }
    }

    pub fn game_has_keyboard(&self) -> bool {
        self.screens.is_empty() || self.stage.beside.is_some_and(|beside| beside.has_keyboard)
    }

    /// The game's input, while it has the keyboard and mouse.
    pub fn latch(&mut self) -> Option<&mut InputLatch> {
        let has_keyboard = self.game_has_keyboard();
        self.stage.game.as_mut().filter(|_| has_keyboard).map(|game| &mut game.controls.latch)
    }

    /// Lets go of all that the game holds, for when it will not hear of the releases.
    pub(crate) fn let_go(&mut self) {
        if let Some(game) = &mut self.stage.game {
            game.controls.release_all();
        }
    }

    pub fn lose_focus(&mut self) {
        self.let_go();
        self.rewind(false);
    }

    pub fn toggle_full_screen(&mut self) {
        self.stage.prefer(|preferences| preferences.full_screen = !preferences.full_screen);
    }

    pub(crate) fn rewind(&mut self, rewinding: bool) {
        self.stage.game.iter_mut().for_each(|game| game.rewinding = rewinding && game.session.allows_rewind());
    }

    /// True if the controls screen was waiting for this.
    pub(crate) fn hear(&mut self, control: Control) -> bool {
        let listening = matches!(self.stage.listening, Listening::Yes);
        if listening {
            self.stage.listening = Listening::Heard(control);
            self.screens.context.request_repaint();
        }
        listening
    }

    pub fn point(&mut self, pointer: Pos2) {
        if let Some(game) = self.stage.game.as_mut().filter(|_| self.picture_place.is_positive()) {
            let (x, y) = scaling::pixel_under(pointer, game.size(), self.picture_place);
            game.controls.latch.move_mouse(x, y);
        }
    }

    pub fn click(&mut self, button: Action, down: bool) {
        self.latch().into_iter().for_each(|latch| latch.set(0, button, down));
    }

    pub fn drop_file(&mut self, path: &Path) {
        match &self.stage.host {
            Some(host) => self.stage.moves.push(Move::Open(host.install(path))),
            None => self.stage.notices.say("This game stands alone, and installs nothing"),
        }
    }
}
