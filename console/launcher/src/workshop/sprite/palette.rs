//! The sprite editor's palette, and the mixer under it.

use super::SpriteEditor;
use super::model::MOST_COLOURS;
use super::png_file::{hex_of, pixel_of};
use crate::workshop::easel::controls::{self, button, button_if, checkerboard, toggle};
use crate::workshop::easel::textures::colour_of;
use crate::workshop::editor::Desk;
use egui::{Color32, Mesh, Pos2, Rect, Sense, StrokeKind, Ui, Vec2, vec2};
use sandpit_raster::{Color, PALETTE};
use sandpit_window::look::{colour, icon};

const SWATCH: f32 = 12.0;
const SWATCHES_ACROSS: usize = 8;
const WIDTH: f32 = SWATCH * SWATCHES_ACROSS as f32;

#[derive(Default)]
pub struct PalettePanel {
    /// The swatch that was last chosen.
    chosen: Option<usize>,
    /// Whether the mixer changes that swatch, and the picture with it.
    edits_swatch: bool,
    /// Hue, saturation, value and alpha. They are kept beside the colour because a grey forgets its hue.
    mixed: Option<(u32, [f32; 4])>,
}

fn pixel_from([h, s, v, alpha]: [f32; 4]) -> u32 {
    let sextant = |offset: f32| (offset + h * 6.0) % 6.0;
    let channel = |offset: f32| v - v * s * sextant(offset).min(4.0 - sextant(offset)).clamp(0.0, 1.0);
    // It is never quite clear, which would lose its colour.
    pixel_of([channel(5.0), channel(3.0), channel(1.0), alpha.max(1.0 / 255.0)].map(|it| (it * 255.0).round() as u8))
}

fn parts_of(pixel: u32) -> [f32; 4] {
    let [red, green, blue, alpha] = pixel.to_le_bytes().map(|channel| f32::from(channel) / 255.0);
    let (h, s, v) = egui::ecolor::hsv_from_rgb([red, green, blue]);
    [h, s, v, if pixel == 0 { 1.0 } else { alpha }]
}

/// Every colour in a text, such as a palette's `.hex` file.
fn colours_in(text: &str) -> Vec<u32> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter_map(|word| Color::parse(&format!("#{word}"))).map(|colour| pixel_of(colour.channels())).collect()
}

/// A field of colours to point in. `part` says which part of the colour each axis sets.
fn gradient(ui: &mut Ui, height: f32, parts: &mut [f32; 4], across: usize, up: Option<usize>, shown: [f32; 4]) {
    const STEPS: u32 = 12;
    let (id, rect) = ui.allocate_space(vec2(WIDTH, height));
    let set = |parts: &mut [f32; 4], share: Vec2| {
        parts[across] = share.x.clamp(0.0, 1.0);
        up.into_iter().for_each(|up| parts[up] = 1.0 - share.y.clamp(0.0, 1.0));
    };
    let response = ui.interact(rect, id, Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.is_pointer_button_down_on()) {
        set(parts, (pointer - rect.min) / rect.size());
    }
    let mut mesh = Mesh::default();
    for index in 0..(STEPS + 1).pow(2) {
        let column = index % (STEPS + 1);
        let row = index / (STEPS + 1);
        let mut there = shown;
        let share = vec2(column as f32, row as f32) / STEPS as f32;
        set(&mut there, share);
        mesh.colored_vertex(rect.lerp_inside(share), colour_of(pixel_from(there)));
        if column > 0 && row > 0 {
            mesh.add_triangle(index, index - 1, index - STEPS - 1);
            mesh.add_triangle(index - 1, index - STEPS - 1, index - STEPS - 2);
        }
    }
    checkerboard(ui.painter(), rect);
    ui.painter().add(mesh);
    let mark: Pos2 = rect.lerp_inside(vec2(parts[across], up.map_or(0.5, |up| 1.0 - parts[up]))).round();
    let mark =
        Rect::from_center_size(rect.shrink(2.0).clamp(mark), vec2(2.0, if up.is_some() { 2.0 } else { height - 2.0 }));
    ui.painter().rect_stroke(mark, 0, (1.0, Color32::BLACK), StrokeKind::Outside);
    ui.painter().rect_filled(mark, 0, Color32::WHITE);
}

impl SpriteEditor {
    pub(super) fn palette_panel(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let games =
            desk.stage.session().map(|session| session.plan().screen.palette.clone()).filter(|it| !it.is_empty());
        let games: Vec<u32> = games.unwrap_or(PALETTE.map(Color::channels).into()).into_iter().map(pixel_of).collect();
        let own = &self.undo.work.palette;
        let before = if own.is_empty() { games.clone() } else { own.clone() };
        let mut palette = before.clone();
        if self.palette.chosen.and_then(|index| palette.get(index)) != Some(&self.brush.colour) {
            self.palette.chosen = palette.iter().position(|&colour| colour == self.brush.colour);
        }
        self.swatches(ui, &mut palette);
        controls::strip(ui, |ui| self.palette_buttons(ui, &mut palette, &games));
        let mixed = self.mixer(ui, &mut palette);
        if let (Some(new), Some(index)) = (mixed, self.palette.chosen.filter(|_| self.palette.edits_swatch)) {
            // It starts again from before the drag, so that passing through another's colour does not take that along.
            self.undo.work = self.undo.settled().clone();
            let old = self.undo.work.palette.get(index).or(games.get(index)).copied();
            old.into_iter().for_each(|old| self.undo.work.recolour(old, new));
            palette[index] = new;
        }
        if palette != before {
            self.undo.work.palette = palette;
        }
    }

    fn swatches(&mut self, ui: &mut Ui, palette: &mut [u32]) {
        let rows = palette.len().div_ceil(SWATCHES_ACROSS);
        let (id, rect) = ui.allocate_space(vec2(WIDTH, rows as f32 * SWATCH));
        let place = |index: usize| {
            let corner = rect.min + vec2((index % SWATCHES_ACROSS) as f32, (index / SWATCHES_ACROSS) as f32) * SWATCH;
            Rect::from_min_size(corner, Vec2::splat(SWATCH))
        };
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        let pointed = ui.input(|input| input.pointer.interact_pos());
        let pointed = pointed.and_then(|at| (0..palette.len()).find(|&index| place(index).contains(at)));
        if let Some(index) = pointed.filter(|_| response.is_pointer_button_down_on()) {
            match self.palette.chosen {
                Some(from) if response.dragged() && !self.undo.work.is_indexed() => palette.swap(from, index),
                _ => self.easel.take_up_brush(),
            }
            self.palette.chosen = Some(index);
            self.brush.colour = palette[index];
            self.brush.stamp = None;
        }
        checkerboard(ui.painter(), rect);
        for (index, &pixel) in palette.iter().enumerate() {
            ui.painter().rect_filled(place(index), 0, colour_of(pixel));
        }
        if let Some(index) = self.palette.chosen.filter(|_| self.brush.stamp.is_none()) {
            ui.painter().rect_stroke(place(index), 0, (2.0, Color32::BLACK), StrokeKind::Inside);
            ui.painter().rect_stroke(place(index), 0, (1.0, colour::PAPER), StrokeKind::Inside);
        }
        if let Some(index) = pointed {
            response.on_hover_text_at_pointer(format!("{index}  {}", hex_of(palette[index])));
        }
    }

    fn palette_buttons(&mut self, ui: &mut Ui, palette: &mut Vec<u32>, games: &[u32]) {
        let chosen = self.palette.chosen;
        let is_free = !self.undo.work.is_indexed();
        if button_if(ui, chosen.is_none() && palette.len() < MOST_COLOURS, icon::PLUS, "Add the mixed colour") {
            palette.push(self.brush.colour);
        }
        if button_if(
            ui,
            is_free && chosen.is_some() && palette.len() > 1,
            icon::BIN,
            "Take this colour out of the palette",
        ) {
            self.palette.chosen.take().into_iter().for_each(|index| _ = palette.remove(index));
        }
        let help = "Let the mixer change this swatch, and every pixel of its colour";
        toggle(ui, &mut self.palette.edits_swatch, icon::PENCIL, help, false);
        if is_free && button(ui, icon::IMAGE, "Make the palette the picture's colours") {
            *palette = Some(self.undo.work.colours_used()).filter(|used| !used.is_empty()).unwrap_or(palette.clone());
        }
        if is_free && button(ui, icon::CART, "Make the palette the game's") {
            *palette = games.into();
        }
        self.palette.chosen.take_if(|index| *index >= palette.len());
    }

    /// Gives the colour when it has been changed.
    fn mixer(&mut self, ui: &mut Ui, palette: &mut Vec<u32>) -> Option<u32> {
        let old = self.brush.colour;
        let before = self.palette.mixed.filter(|mixed| mixed.0 == old).map_or(parts_of(old), |mixed| mixed.1);
        let (mut parts, [hue, saturation, value, _]) = (before, before);
        gradient(ui, 40.0, &mut parts, 1, Some(2), [hue, 0.0, 0.0, 1.0]);
        gradient(ui, 7.0, &mut parts, 0, None, [0.0, 1.0, 1.0, 1.0]);
        gradient(ui, 7.0, &mut parts, 3, None, [hue, saturation, value, 0.0]);
        let mut new = if parts == before { old } else { pixel_from(parts) };
        self.palette.mixed = Some((new, parts));
        controls::strip(ui, |ui| {
            let (_, sample) = ui.allocate_space(vec2(28.0, 13.0));
            checkerboard(ui.painter(), sample);
            ui.painter().rect_filled(sample, 0, colour_of(old));
            match colours_in(&controls::field(ui, "Colour", WIDTH - 29.0, &hex_of(old)).unwrap_or_default())[..] {
                [] => {}
                [one] => new = one,
                ref many if self.undo.work.is_indexed() => palette.extend(many),
                ref many => *palette = many.into(),
            }
        });
        palette.truncate(MOST_COLOURS);
        self.palette.chosen.take_if(|index| *index >= palette.len());
        if new == old {
            return None;
        }
        self.brush.colour = new;
        self.brush.stamp = None;
        Some(new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mixer_gives_back_each_colour_and_reads_a_list_of_them() {
        PALETTE.iter().for_each(|colour| assert_eq!(pixel_from(parts_of(colour.0)), colour.0));
        assert_eq!(colours_in("#ff0000, 00ff0080\r\nnonsense"), [0xff00_00ff, 0x8000_ff00]);
    }
}
