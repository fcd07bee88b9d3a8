//! The sprite painter, which edits a PNG.

use super::easel::{Easel, Grid};
use super::editor::{Desk, Editor};
use super::game_assets::{self, png};
use crate::cartridge::{read_png, texture};
use egui::{Color32, Rect, Sense, TextureHandle, Ui, Vec2, vec2};
use image::RgbaImage;
use sandpit_raster::{Color, PALETTE};
use sandpit_window::look::{self, colour};

const SWATCH: f32 = 13.0;
const SWATCHES_ACROSS: usize = 4;

pub struct SpritePainter {
    grid: Grid,
    easel: Easel,
    texture: Option<TextureHandle>,
    /// For an overlay, the game's image. It is looked for once.
    under: Option<Option<TextureHandle>>,
}

impl Default for SpritePainter {
    fn default() -> Self {
        let easel = Easel::with_ink(u32::from_ne_bytes(colour::PAPER.to_array()));
        Self { grid: Grid::default(), easel, texture: None, under: None }
    }
}

impl SpritePainter {
    fn image(&self) -> RgbaImage {
        let bytes = bytemuck::cast_slice(&self.grid.cells).to_vec();
        RgbaImage::from_raw(self.grid.width as u32, self.grid.height() as u32, bytes).unwrap_or_default()
    }

    fn palette(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let own =
            desk.stage.session().map(|session| session.plan().screen.palette.clone()).filter(|own| !own.is_empty());
        let palette = own.unwrap_or_else(|| PALETTE.map(Color::channels).into());
        let rows = palette.len().div_ceil(SWATCHES_ACROSS);
        let (id, rect) = ui.allocate_space(vec2(SWATCHES_ACROSS as f32, rows as f32) * SWATCH);
        ui.painter().rect_filled(rect, 0, Color32::BLACK);
        for (index, channels) in palette.into_iter().enumerate() {
            let place = vec2((index / rows) as f32, (index % rows) as f32) * SWATCH;
            let swatch = Rect::from_min_size(rect.min + place, Vec2::splat(SWATCH));
            if self.easel.ink == u32::from_ne_bytes(channels) {
                ui.painter().rect_filled(swatch, 0, colour::PAPER);
            }
            ui.painter().rect_filled(swatch.shrink(1.0), 0, Color32::from_rgb(channels[0], channels[1], channels[2]));
            if ui.interact(swatch, id.with(index), Sense::CLICK).clicked() {
                self.easel.ink = u32::from_ne_bytes(channels);
            }
        }
        let [red, green, blue, _] = self.easel.ink.to_ne_bytes();
        ui.painter().rect_filled(
            ui.available_rect_before_wrap().with_max_y(rect.bottom() + 12.0).shrink(1.0),
            0,
            Color32::from_rgb(red, green, blue),
        );
        ui.add_space(12.0);
        look::brief(ui, &format!("#{red:02x}{green:02x}{blue:02x}"), colour::MIST, 1);
    }
}

impl Editor for SpritePainter {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        let image = read_png(bytes)?;
        self.grid = Grid { width: image.width() as usize, cells: bytemuck::pod_collect_to_vec(&image) };
        self.texture = None;
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        png(&self.image())
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        ui.horizontal(|ui| self.easel.tool_buttons(ui));
        let rest = ui.available_rect_before_wrap();
        let side = rest.right() - SWATCH * SWATCHES_ACROSS as f32;
        let room = rest.with_max_x(side - 4.0);
        look::scrolled(ui, "palette", rest.with_min_x(side), |ui| self.palette(ui, desk));

        let painted = self.easel.work(ui, room, &mut self.grid, vec2(1.0, 1.0));
        if painted.changed || self.texture.is_none() {
            self.texture = Some(texture(ui.ctx(), &self.image(), Vec2::INFINITY));
        }
        let under = self.under.get_or_insert_with(|| {
            let (name, _) = desk.path.strip_prefix("overlay/")?.rsplit_once('.')?;
            Some(texture(ui.ctx(), &game_assets::image(desk.stage.session()?.cart(), name)?.0, Vec2::INFINITY))
        });
        let (painter, zoom) = (ui.painter().with_clip_rect(room), painted.place.width() / self.grid.width as f32);
        checkerboard(&painter, painted.place);
        for layer in under.iter().chain(&self.texture) {
            game_assets::paint(&painter, layer, Rect::from_min_size(painted.place.min, layer.resolution_vec2() * zoom));
        }
        self.easel.paint_guides(ui, room, painted.place, &self.grid);
        painted.finished
    }
}

/// What shows through where the image is clear.
fn checkerboard(painter: &egui::Painter, place: Rect) {
    const SQUARE: f32 = 8.0;
    let seen = place.intersect(painter.clip_rect());
    let painter = painter.with_clip_rect(seen);
    painter.rect_filled(seen, 0, colour::DUSK);
    for row in 0..(seen.height() / SQUARE).ceil() as u16 {
        for column in (row % 2..(seen.width() / SQUARE).ceil() as u16).step_by(2) {
            let corner = seen.min + vec2(column.into(), row.into()) * SQUARE;
            painter.rect_filled(Rect::from_min_size(corner, Vec2::splat(SQUARE)), 0, colour::SLATE);
        }
    }
}
