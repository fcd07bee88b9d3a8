//! The game's picture, and where it goes.

use crate::console::Console;
use crate::scaling::Scaling;
use egui::{Pos2, Rect, Vec2};
use sandpit_page::IN_BROWSER;

/// A page is as large as its site makes it, so there whole pixels give way if they would fill less than this of its side.
const LEAST_SHARE_OF_PAGE: f32 = 0.8;

pub struct Picture<'a> {
    pub size: (u32, u32),
    pub pixels: &'a [u8],
    /// In the window's pixels.
    pub place: Rect,
    pub crt: bool,
}

impl Console {
    pub fn picture(&mut self, window: Vec2) -> Option<Picture<'_>> {
        let game = self.stage.game.as_ref()?;
        let window = Rect::from_min_size(Pos2::ZERO, window);
        let chosen = self.stage.preferences.scaling.place(game.size(), window);
        let fitted = Scaling::Fit.place(game.size(), window);
        self.picture_place = match self.stage.beside {
            Some(beside) => {
                let room = beside.room * self.screens.context.pixels_per_point();
                Scaling::Fit.place(game.size(), room.intersect(window))
            }
            None if self.stage.is_touched || IN_BROWSER && chosen.width() < fitted.width() * LEAST_SHARE_OF_PAGE => {
                fitted
            }
            None => chosen,
        };
        let size = game.session.size();
        let pixels = game.session.pixels();
        Some(Picture { size, pixels, place: self.picture_place, crt: self.stage.preferences.crt })
    }
}
