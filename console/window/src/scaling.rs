//! How large the window, the game's picture and the menus are. Everything here is in the display's own pixels.

use egui::{Pos2, Rect, Vec2, vec2};
use serde::{Deserialize, Serialize};

/// The menus are laid out for at least this many points, and the author's tools for this many.
const MENU_ROOM: Vec2 = vec2(426.0, 240.0);
const TOOL_ROOM: Vec2 = vec2(600.0, 338.0);
/// Its shorter side, in the pixels of a display of density 1.
const LARGEST_PHONE: f32 = 450.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scaling {
    /// Every pixel of the game is the same whole number of pixels wide.
    #[default]
    Integer,
    /// As large as fits.
    Fit,
}

impl Scaling {
    /// Where a picture goes, in the middle of `room`. One that does not fit is shrunk either way.
    pub fn place(self, picture: Vec2, room: Rect) -> Rect {
        let fit = (room.size() / picture).min_elem();
        let scale = if self == Scaling::Integer && fit >= 1.0 { fit.floor() } else { fit };
        let size = (picture * scale).round();
        Rect::from_min_size((room.center() - size / 2.0).floor(), size)
    }
}

/// The pixel of a picture that is under the pointer. Beside the picture, it is out of range too.
pub(crate) fn pixel_under(pointer: Pos2, picture: Vec2, placed: Rect) -> (i32, i32) {
    let pixel = ((pointer - placed.min) * picture / placed.size()).floor();
    (pixel.x as i32, pixel.y as i32)
}

/// A whole multiple of the picture: about 1280x720 at the display's density, if the monitor has room around that.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn first_window_size(picture: Vec2, monitor: Vec2, density: f32) -> Vec2 {
    let wanted = (vec2(1280.0, 720.0) * density).min(monitor * 0.9);
    picture * (wanted / picture).min_elem().floor().max(1.0)
}

/// Pixels to a point. It is whole, so that the pixel font stays sharp. Menus grow with the window, to be read from a
/// sofa; the workshop and what is drawn over a running game stop growing, to show more.
pub(crate) fn interface_scale(window: Vec2, density: f32, tools: bool) -> f32 {
    let scale = if tools {
        (window / TOOL_ROOM).min_elem().min((density * 2.0).round())
    } else {
        (window / MENU_ROOM).min_elem()
    };
    // On a phone a pixel is too small to see, and rounding down would leave the letters so too.
    let is_phone = sandpit_page::IN_BROWSER && density >= 2.0 && window.min_elem() / density < LARGEST_PHONE;
    if is_phone && !tools { scale.round() } else { scale.floor() }.max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use egui::pos2;

    const PICTURE: Vec2 = vec2(320.0, 180.0);

    fn placed(scaling: Scaling, width: f32, height: f32) -> [f32; 4] {
        let placed = scaling.place(PICTURE, Rect::from_min_size(Pos2::ZERO, vec2(width, height)));
        [placed.left(), placed.top(), placed.width(), placed.height()]
    }

    #[test]
    fn the_picture_keeps_its_shape_in_the_middle() {
        assert_eq!(placed(Scaling::Integer, 801.0, 600.0), [80.0, 120.0, 640.0, 360.0]);
        assert_eq!(placed(Scaling::Fit, 800.0, 600.0), [0.0, 75.0, 800.0, 450.0]);
        assert_eq!(placed(Scaling::Integer, 160.0, 100.0), [0.0, 5.0, 160.0, 90.0]);
    }

    #[test]
    fn the_pointer_finds_its_pixel() {
        let placed = Rect::from_min_size(pos2(80.0, 120.0), PICTURE * 2.0);
        assert_eq!(pixel_under(pos2(83.0, 479.0), PICTURE, placed), (1, 179));
        assert_eq!(pixel_under(pos2(79.0, 120.0), PICTURE, placed), (-1, 0));
    }

    #[test]
    fn a_dense_display_gets_a_window_that_looks_the_same() {
        assert_eq!(first_window_size(PICTURE, vec2(1920.0, 1080.0), 1.0), vec2(1280.0, 720.0));
        assert_eq!(first_window_size(PICTURE, vec2(3840.0, 2160.0), 2.0), vec2(2560.0, 1440.0));
        assert_eq!(first_window_size(PICTURE, vec2(1366.0, 768.0), 1.0), vec2(960.0, 540.0));
        assert_eq!(interface_scale(vec2(2560.0, 1440.0), 2.0, true), 4.0);
        assert_eq!(interface_scale(vec2(2560.0, 1440.0), 1.0, true), 2.0);
    }
}
