//! What lies behind a menu: the game under a veil, or dunes at night.

use super::colour;
use super::focus::manner;
use egui::{Color32, ColorImage, Id, Mesh, Pos2, Rect, TextureHandle, TextureOptions, Ui, pos2, vec2};
use image::RgbaImage;

pub fn console_icon() -> RgbaImage {
    sandpit_session::decode_png(include_bytes!("../../../../assets/icon.png")).unwrap_or_default()
}

/// Paints the console's icon, 32 points square.
pub fn logo(ui: &Ui, corner: Pos2) {
    let id = Id::unique("logo");
    let texture = ui.data(|data| data.get_temp::<TextureHandle>(id)).unwrap_or_else(|| {
        let icon = console_icon();
        let image = ColorImage::from_rgba_unmultiplied([icon.width() as usize, icon.height() as usize], &icon);
        let texture = ui.ctx().load_texture("logo", image, TextureOptions::NEAREST);
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    });
    egui::Image::from_texture(&texture).paint_at(ui, Rect::from_min_size(corner, vec2(32.0, 32.0)));
}

pub fn backdrop(ui: &Ui) {
    let screen = ui.max_rect();
    if manner(ui.ctx()).over_game {
        ui.painter().rect_filled(screen, 0, colour::NIGHT.gamma_multiply(0.9));
        return;
    }
    let mut scene = Mesh::default();
    scene.add_colored_rect(screen, colour::NIGHT);
    sky(&mut scene, screen);
    dune(&mut scene, screen, [62.0, 9.0, 0.011, 1.0], colour::SLATE, colour::STONE);
    dune(&mut scene, screen, [46.0, 8.0, 0.015, 3.9], colour::SOIL, colour::CLAY);
    dune(&mut scene, screen, [29.0, 5.0, 0.009, 0.4], colour::CLAY, colour::DUNE);
    ui.painter().add(scene);
}

/// Stars, and a glow that thickens in stripes towards the horizon.
fn sky(scene: &mut Mesh, screen: Rect) {
    let glow = screen.bottom() - 110.0;
    scene.add_colored_rect(screen.with_min_y(glow), colour::DUSK);
    for stripe in 1..6u8 {
        let top = glow - f32::from(stripe) * 7.0;
        let height = f32::from(6 - stripe);
        scene.add_colored_rect(Rect::from_x_y_ranges(screen.x_range(), top..=top + height), colour::DUSK);
    }
    // Steps of irrational size scatter points evenly, with no pattern that the eye can find.
    for star in 0..48u8 {
        let [x, y] = [0.754_877_7, 0.569_840_3].map(|step: f32| (f32::from(star).powf(1.3) * step).fract());
        let at = pos2(screen.width() * x, glow * y).round();
        scene.add_colored_rect(
            Rect::from_min_size(at, vec2(1.0, 1.0)),
            if star % 5 == 0 { colour::STONE } else { colour::SLATE },
        );
    }
}

fn dune(scene: &mut Mesh, screen: Rect, [height, swell, frequency, phase]: [f32; 4], fill: Color32, crest: Color32) {
    let top_at = |x: f32| {
        let angle = x * frequency + phase;
        (screen.bottom() - height - swell * (angle.sin() + 0.35 * (angle * 2.3).sin())).round()
    };
    let mut left = 0.0;
    while left < screen.right() {
        let top = top_at(left);
        let run = (1..64u8).map(f32::from).find(|&run| top_at(left + run) != top).unwrap_or(64.0);
        let column = Rect::from_min_max(pos2(left, top), pos2(left + run, screen.bottom()));
        scene.add_colored_rect(column, fill);
        scene.add_colored_rect(column.with_max_y(top + 1.0), crest);
        left += run;
    }
}
