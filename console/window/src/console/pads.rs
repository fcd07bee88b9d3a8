//! Whom a pad's buttons are for: the console, a menu or the game.

use super::Console;
use crate::controls::Control;
use crate::look;
use sandpit_peripherals::{PadButton, PadEvent};
use std::time::Instant;

impl Console {
    pub fn pad(&mut self, event: PadEvent, now: Instant) {
        match event {
            PadEvent::Connected { seat, name } => {
                self.pads[seat] = Some(false);
                self.stage.notices.say(format!("Player {}: {name}", seat + 1));
                self.pad_names[seat] = name;
            }
            PadEvent::Disconnected { seat } => {
                self.pads[seat] = None;
                self.stage.notices.say(format!("Player {}'s pad is unplugged", seat + 1));
            }
            PadEvent::Button { seat, button, down } => self.pad_button(seat, button, down, now),
            PadEvent::Axis { seat, axis, value } => {
                self.stage.game.iter_mut().for_each(|game| game.controls.latch.set_axis(seat, axis, value));
            }
        }
    }

    /// A game may start long after the pads were plugged in.
    pub(super) fn introduce_pads(&mut self) {
        let Some(game) = &mut self.stage.game else { return };
        if self.stage.is_touched {
            game.controls.latch.note_touch(true);
        }
        for (seat, name) in self.pad_names.iter().enumerate() {
            game.controls.latch.set_has_pad(seat, self.pads[seat].is_some());
            if self.pads[seat].is_some() {
                game.controls.latch.name_pad(seat, name);
            }
        }
    }

    fn pad_button(&mut self, seat: usize, button: PadButton, down: bool, now: Instant) {
        look::note_pad_in_use(&self.screens.context, true);
        self.crashed_at.take_if(|_| down);
        if button == PadButton::Select {
            self.pads[seat] = Some(down);
        }
        let with_select = self.pads[seat] == Some(true);
        if down && (button == PadButton::Home || button == PadButton::Start && with_select) {
            if self.screens.is_empty() {
                self.ask_for_pause();
            } else if self.stage.beside.is_some() {
                self.stage.back();
            } else {
                self.screens.press(egui::Key::Escape);
            }
        } else if down && button == PadButton::LeftBumper && with_select {
            self.rewind(true);
        } else if !(down && self.hear(Control::pad(button))) {
            if button == PadButton::LeftBumper {
                self.rewind(false);
            }
            let in_menu = self.screens.pause_the_game();
            if let Some(key) = (in_menu || !down).then(|| self.menu_pad.button(button, down, now)).flatten() {
                self.screens.press(key);
            } else if let Some(game) = self.stage.game.as_mut().filter(|_| !in_menu) {
                game.controls.set(&Control::pad(button), Some(seat), down);
            }
        }
        self.screens.follow(&mut self.stage);
    }
}
