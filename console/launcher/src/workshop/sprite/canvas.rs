//! The middle of the sprite editor, where the painting is done.

use super::picture::{self, pixel_at, pixels_in, place_of, places_of};
use super::png_file::pixel_of;
use super::{SpriteEditor, aseprite};
use crate::workshop::easel::clip::{Clip, Turn};
use crate::workshop::easel::controls::{self, Keys, checkerboard};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell};
use crate::workshop::easel::viewport::Sight;
use crate::workshop::easel::{Copied, add_line};
use crate::workshop::editor::Desk;
use crate::workshop::game_assets;
use egui::{Color32, Event, Key, Mesh, Rect, StrokeKind, Ui, Vec2};
use sandpit_window::look::colour;

/// From this many points to a pixel, there are lines between the pixels.
const GRID_ZOOM: f32 = 6.0;

/// Pixels, as the clipboard holds them.
#[derive(Clone)]
struct Pixels(Copied);

impl SpriteEditor {
    pub(super) fn canvas(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk,
        keys: &Keys,
        [room, status]: [Rect; 2],
        turn: Option<Turn>,
    ) {
        let sight = self.easel.viewport.show(ui, "Canvas", room, places_of(self.undo.work.area()));
        let hovered = sight.hovered().map(pixel_at);
        let pointed = hovered.and_then(|pixel| self.undo.work.frame_at(pixel));
        let is_idle = self.easel.tools.reach().is_none();
        if let Some(frame) = pointed.filter(|&frame| is_idle && !sight.touches.is_empty() && frame != self.frame) {
            self.frame = frame;
            self.anchor = frame;
        }
        if keys.plain(Key::C) {
            self.toggle_close_up(pointed);
        }
        self.brush.frame = self.undo.work.area_of(pointed.filter(|_| is_idle).unwrap_or(self.frame));
        let hindrance = self.undo.work.hindrance(self.layer);
        if hindrance.is_none() {
            self.edit(keys, &sight, turn);
        }
        self.paint(desk, &sight);
        let seen = pixels_in(sight.seen());
        self.easel.paint_guides(&sight, seen, &self.brush, hovered.filter(|_| hindrance.is_none()), place_of);
        let frame = pointed.map(|frame| format!("frame {frame}   ")).unwrap_or_default();
        let hovered = hovered.filter(|&pixel| self.undo.work.area().contains(pixel));
        let whereabouts = frame + &self.easel.whereabouts(hovered);
        controls::status(ui, status, hindrance.unwrap_or(self.easel.advice()), &whereabouts);
    }

    /// Fills the view with one frame of a sheet, or with all of them again.
    pub(super) fn toggle_close_up(&mut self, frame: Option<usize>) {
        self.timeline.is_close_up ^= true;
        frame.into_iter().for_each(|frame| (self.frame, self.anchor) = (frame, frame));
        match self.timeline.is_close_up {
            true => self.easel.viewport.fit(places_of(self.undo.work.area_of(self.frame))),
            false => self.easel.viewport.fit_all(),
        }
    }

    fn edit(&mut self, keys: &Keys, sight: &Sight, turn: Option<Turn>) {
        let settled = self.undo.settled();
        let is_there = self.frame < settled.frames.len() && self.layer < settled.layers.len();
        let before_stroke = if is_there { settled.canvas(self.frame, self.layer) } else { Grid::default() };
        let sprite = &mut self.undo.work;
        let mut canvas = sprite.canvas(self.frame, self.layer);
        let whole = sprite.area_of(self.frame);
        let before = canvas.clone();
        if let Some(turn) = turn {
            self.easel.tools.turn(&mut canvas, whole, turn, |pixel| pixel);
        }
        let eraser = super::Brush::new(0);
        self.easel.selection_keys(keys, &mut canvas, &eraser, whole, Pixels);
        if let Some(Pixels(copied)) = keys.paste().or_else(|| keys.take(from_another_program)) {
            self.easel.paste(&mut canvas, copied, whole, pixels_in(sight.seen()));
        }
        let was_at_work = self.easel.tools.reach().is_some();
        match self.easel.work(sight, &mut canvas, &self.brush, pixel_at) {
            Some(area) if area.size() == [1, 1] => {
                self.brush.colour = picture::colour_at(&sprite.coats(self.frame), area.min);
                self.brush.stamp = None;
            }
            Some(area) => self.brush.stamp = Some(Clip::of(&canvas, &area.into()).cells),
            None => {}
        }
        if self.easel.tools.reach().is_none() && (was_at_work || canvas != before) {
            aseprite::conform(sprite, &sprite.layers[self.layer], &mut canvas, &before_stroke);
        }
        sprite.set_canvas(self.frame, self.layer, canvas);
    }

    fn paint(&mut self, desk: &mut Desk, sight: &Sight) {
        let sprite = &self.undo.work;
        let painter = &sight.painter;
        let [whole, frame] = [sprite.area(), sprite.area_of(self.frame)].map(|area| sight.rect(places_of(area)));
        checkerboard(painter, whole);
        let under = self.under.get_or_insert_with(|| {
            let (name, _) = desk.path.strip_prefix("overlay/")?.rsplit_once('.')?;
            let (image, _) = game_assets::image(desk.stage.session()?.cart(), name)?;
            Some(crate::cartridge::texture(painter.ctx(), &image, Vec2::INFINITY))
        });
        if let Some(under) = under {
            game_assets::paint(painter, under, Rect::from_min_size(whole.min, under.resolution_vec2() * sight.zoom));
        }
        if self.shows_onion_skin {
            // Within a tag the animation comes round, so its last frame is before its first.
            let all = [0, sprite.frames.len() - 1];
            let [first, last] = self
                .tag()
                .map_or(all, |tag| [sprite.tags[tag].tag.from, sprite.tags[tag].tag.to].map(|it| it as usize));
            let previous = if self.frame == first { last } else { self.frame - 1 };
            let next = if self.frame == last { first } else { self.frame + 1 };
            for (other, tint) in [(next, colour::SKY), (previous, colour::ROSE)] {
                if other != self.frame {
                    let coats = sprite.coats(other);
                    let area = sprite.area_of(other);
                    picture::paint(painter, &mut self.textures, &coats, area, frame, tint.gamma_multiply(0.35));
                }
            }
        }
        picture::paint(painter, &mut self.textures, &sprite.coats(self.frame), sprite.area(), whole, Color32::WHITE);

        if sight.zoom >= GRID_ZOOM {
            paint_lines(sight, sprite.area(), [1, 1], Color32::from_black_alpha(36));
        }
        if let Some(cell) = sprite.cell() {
            paint_lines(sight, sprite.area(), cell, colour::HAZE.gamma_multiply(0.6));
            painter.rect_stroke(frame, 0, (sight.hair(), colour::FOAM), StrokeKind::Outside);
        } else {
            painter.rect_stroke(whole, 0, (1.0, colour::STONE), StrokeKind::Outside);
        }
        let mirror = sight.rect(places_of(self.brush.frame));
        let stroke = (sight.hair(), colour::ROSE);
        if self.brush.mirrors[0] {
            painter.vline(mirror.center().x, mirror.y_range(), stroke);
        }
        if self.brush.mirrors[1] {
            painter.hline(mirror.x_range(), mirror.center().y, stroke);
        }
    }
}

/// Lines so far apart, unless they would crowd the picture out.
fn paint_lines(sight: &Sight, area: Area, pitch: Cell, ink: Color32) {
    let seen = pixels_in(sight.seen()).within(area);
    let mut mesh = Mesh::default();
    for axis in (0..2).filter(|&axis| pitch[axis] as f32 * sight.zoom >= GRID_ZOOM) {
        for at in (seen.min[axis]..=seen.max[axis]).filter(|at| at % pitch[axis] == 0) {
            let mut ends = [seen.min, seen.max];
            ends.iter_mut().for_each(|end| end[axis] = at);
            add_line(&mut mesh, ends.map(|end| sight.point(place_of(end))), sight.hair(), ink);
        }
    }
    sight.painter.add(mesh);
}

fn from_another_program(event: &Event) -> Option<Pixels> {
    let Event::PasteImage(image) = event else { return None };
    let [width, height] = image.resolution().map(|side| side as u32);
    sandpit_import_art::check_size(width, height, 1).ok()?;
    let pixels: Vec<u32> = image.pixels().iter().map(|pixel| pixel_of(pixel.to_srgba_unmultiplied())).collect();
    let clip = Grid::of_cells([width as i32, height as i32], &pixels).into();
    Some(Pixels(Copied { clip, corner: [0, 0], from: Area::default() }))
}
