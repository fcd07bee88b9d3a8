//! Who gets each key: the console itself, its menus or the game.

use crate::captures::Captures;
use crate::console::Console;
use crate::controls::Control;
use crate::game::Game;
use crate::look;
use crate::stage::Stage;
use egui::{ImeEvent, Rect};
use sandpit_session::Session;
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Keystroke<'a> {
    /// The key's position, as the W3C and manifests name it.
    pub code: &'a str,
    pub down: bool,
    pub repeat: bool,
    /// What it types.
    pub text: Option<&'a str>,
}

impl Console {
    /// True if the menus should hear of the key too.
    pub fn key(&mut self, Keystroke { code, down, repeat, text }: Keystroke) -> bool {
        look::note_pad_in_use(&self.screens.context, false);
        let pressed = down && !repeat;
        if pressed {
            self.game_had_last_press = self.game_has_keyboard();
            self.crashed_at = None;
        }
        if pressed && code != "Escape" && !is_function_key(code) && self.hear(Control::key(code)) {
            return false;
        }
        match code {
            "F5" | "F6" | "F7" if self.stage.session().is_some_and(|it| !it.allows_rewind()) => {
                self.stage.notices.say("This game cannot be frozen or rewound");
            }
            "F6" if down => self.stage.game.iter_mut().for_each(Game::step),
            "F7" => self.rewind(down),
            "Escape" if pressed && self.long_way_back().is_some() => {
                self.stage.session().into_iter().for_each(Session::skip_way_back);
            }
            "Escape" if pressed && (self.screens.is_empty() || self.hold_up(Instant::now()).is_some()) => {
                self.ask_for_pause();
            }
            "Escape" => return !repeat,
            "F1" | "F10" | "F12" if self.screens.hold_workshop() => return true,
            _ if is_function_key(code) && pressed => self.function_key(code),
            _ if is_function_key(code) => {}
            _ if !self.game_has_keyboard() => return !(repeat && self.game_had_last_press),
            _ => self.game_key(code, down, repeat, text),
        }
        self.screens.follow(&mut self.stage);
        !down
    }

    fn game_key(&mut self, code: &str, down: bool, repeat: bool, text: Option<&str>) {
        let Some(game) = &mut self.stage.game else { return };
        // A key that was still down when a menu closed only repeats, and so presses nothing.
        if !repeat {
            game.controls.set(&Control::key(code), None, down);
        }
        game.controls.latch.type_text(text.filter(|_| down).unwrap_or_default());
    }

    fn function_key(&mut self, code: &str) {
        let Stage { game, home, notices, beside, .. } = &mut self.stage;
        match (code, game) {
            ("F2", _) if beside.is_some() => self.stage.resume(),
            ("F2", _) if !self.screens.hold_workshop() => self.stage.open_workshop(),
            ("F3", _) => self.overlay.toggle(),
            ("F4", _) => notices.slow_mod.clone().into_iter().for_each(|name| self.stage.switch_mod_off(&name)),
            ("F5", Some(game)) => game.frozen = !game.frozen,
            ("F8", Some(game)) => Captures::screenshot(home, game, notices),
            ("F9", Some(game)) => self.captures.gif(home, game, notices),
            ("F11", _) => self.toggle_full_screen(),
            _ => {}
        }
    }

    /// An input method is on only while the game reads what is typed, since it would swallow the keys that play.
    pub(crate) fn input_method(&self, pixels_per_point: f32) -> Option<egui::output::IMEOutput> {
        let game = self.stage.game.as_ref().filter(|_| self.game_has_keyboard() && self.picture_place.is_positive())?;
        let [x, y] = game.session.caret()?;
        let zoom = self.picture_place.size() / game.size();
        let top = self.picture_place.clamp(self.picture_place.min + egui::vec2(x as f32, y as f32) * zoom);
        let line = egui::vec2(1.0, sandpit_raster::Font::console().line_height.into());
        let rect = Rect::from_min_size(top, line * zoom) / pixels_per_point;
        let purpose = egui::IMEPurpose::Normal;
        Some(egui::output::IMEOutput { purpose, rect, cursor_rect: rect, should_interrupt_composition: false })
    }

    /// Hands the game what an input method is composing or has typed. True if that is for the menus instead.
    pub fn hear_input_method(&mut self, event: &ImeEvent) -> bool {
        let Some(latch) = self.latch() else { return true };
        match event {
            ImeEvent::Preedit { text, .. } => latch.compose(text),
            ImeEvent::Commit(text) => {
                latch.compose("");
                latch.type_text(text);
            }
            _ => latch.compose(""),
        }
        false
    }
}

fn is_function_key(code: &str) -> bool {
    code.strip_prefix('F').is_some_and(|number| matches!(number.parse(), Ok(1..=12)))
}
