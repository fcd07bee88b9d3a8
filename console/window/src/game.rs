//! A session as the window plays it: forwards, frozen, a frame at a time, or backwards.

use crate::controls::{self, Controls, Remaps};
use crate::preferences::Preferences;
use crate::reel::Reel;
use egui::{Vec2, vec2};
use sandpit_mixer::SoundFrame;
use sandpit_session::{Session, State};

pub struct Game {
    pub session: Session,
    /// Stopped with no menu over it, to be looked at and stepped.
    pub frozen: bool,
    /// The player has changed the mods in a way that cannot be applied live.
    pub needs_restart: bool,
    pub(crate) stepping: bool,
    pub(crate) rewinding: bool,
    /// It has asked for the pause menu, and stands still until that opens.
    pub(crate) wants_pause: bool,
    pub(crate) controls: Controls,
    pub(crate) reel: Reel,
}

impl Game {
    pub(crate) fn new(session: Session, preferences: &Preferences) -> Self {
        let (controls, reel) = Default::default();
        let mut game = Self {
            session,
            frozen: false,
            needs_restart: false,
            stepping: false,
            rewinding: false,
            wants_pause: false,
            controls,
            reel,
        };
        game.rebind(preferences);
        game
    }

    /// A player who leaves without saying what to do about a save's missing mods is asked again next time.
    pub(crate) fn into_session(mut self) -> Session {
        if self.session.bereft().is_none() {
            self.session.leave_a_way_to_continue();
        }
        if !self.session.is_unattended() {
            self.session.leave_save_as_found();
        }
        self.session
    }

    /// The name of its package.
    pub fn name(&self) -> &str {
        &self.session.plan().root().identity.name
    }

    pub fn size(&self) -> Vec2 {
        let (width, height) = self.session.size();
        vec2(width as f32, height as f32)
    }

    /// Freezes the game, after one more frame.
    pub fn step(&mut self) {
        self.frozen = true;
        self.stepping = true;
    }

    pub(crate) fn rebind(&mut self, preferences: &Preferences) {
        let actions = self.session.actions();
        let unchanged = Remaps::new();
        let remaps = preferences.controls.get(self.name()).unwrap_or(&unchanged);
        self.controls.bindings = controls::bindings(actions, remaps);
        self.controls.latch.set_remaps(controls::changed(actions, &self.controls.bindings));
    }

    /// A reload takes in every change, restarting the game by itself if it must.
    pub(crate) fn reload_if_saved(&mut self) -> bool {
        let reloaded = self.session.reload_if_saved();
        self.needs_restart &= !reloaded || !self.session.build_errors().is_empty();
        reloaded
    }

    /// Others are playing it too, so no menu pauses it.
    pub(crate) fn is_online(&self) -> bool {
        self.session.standing().is_some()
    }

    /// Whether ticks would change it.
    pub(crate) fn moves(&self) -> bool {
        let is_held = self.frozen && !self.stepping && self.session.allows_rewind() && self.session.busy().is_none();
        !self.session.is_held()
            && (self.rewinding || matches!(self.session.state(), State::Running) && !is_held && !self.wants_pause)
    }

    /// Gives the tick's sound. One that only catches up need not be `drawn`.
    pub(crate) fn tick(&mut self, drawn: bool) -> Option<&SoundFrame> {
        if self.session.busy().is_some() {
            // What the player presses meanwhile is kept for the next frame.
            self.session.frame(&Default::default());
            return None;
        } else if self.rewinding {
            if self.session.rewind() {
                self.reel.record(self.session.size(), self.session.pixels());
            }
            return None;
        }
        let input = self.controls.latch.take();
        if std::mem::take(&mut self.stepping) || drawn {
            self.session.frame(&input);
        } else {
            self.session.tick(&input);
        }
        self.wants_pause = self.session.wants_pause();
        self.reel.record(self.session.size(), self.session.pixels());
        self.session.has_new_frame().then(|| self.session.samples())
    }
}
