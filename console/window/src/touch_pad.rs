//! The stick and the buttons that a page puts on a touch screen. They are the first player's.

use crate::console::Console;
use crate::look;
use sandpit_devices::input::{Action, Actions, Axis};

/// How far the stick must lean along an axis to press that way. This much gives eight even directions at full tilt.
const PRESS: f32 = 0.38;

impl Console {
    /// The game's prompts then name the buttons on the screen, and its picture is as large as fits.
    pub fn set_touched(&mut self, is_touched: bool) {
        self.stage.is_touched = is_touched;
        look::note_touched(&self.screens.context, is_touched);
        look::set_takes_drops(&self.screens.context, !is_touched);
        self.stage.game.iter_mut().for_each(|game| game.controls.latch.note_touch(is_touched));
    }

    /// The actions that the game and its mods add, each of which needs a button. `None` while no game has the screen.
    pub fn added_actions(&self) -> Option<Vec<&str>> {
        let game = self.stage.game.as_ref().filter(|_| self.screens.is_empty())?;
        Some(game.session.actions().iter().skip(Actions::BUILT_IN.len()).map(|(_, name)| name).collect())
    }

    pub fn press_touch_button(&mut self, name: &str, down: bool) {
        let named = self.stage.session().and_then(|it| Some(it.actions().iter().find(|(_, own)| *own == name)?.0));
        if let Some((action, latch)) = named.zip(self.latch()) {
            latch.set(0, action, down);
        }
    }

    pub fn tilt_touch_stick(&mut self, x: f32, y: f32) {
        let Some(latch) = self.latch() else { return };
        latch.set_axis(0, Axis::X, x);
        latch.set_axis(0, Axis::Y, y);
        for (action, tilt) in [(Action::UP, -y), (Action::DOWN, y), (Action::LEFT, -x), (Action::RIGHT, x)] {
            latch.set(0, action, tilt > PRESS);
        }
    }
}
