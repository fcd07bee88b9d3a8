//! Draws a frame of a sprite, one chunk at a time.

use super::model::{Coat, Sprite};
use crate::workshop::easel::grid::Chunk;
use crate::workshop::easel::region::{Area, Cell};
use crate::workshop::easel::textures::{Textures, colour_of};
use egui::{Color32, ColorImage, Painter, Pos2, Rect, emath::RectTransform, pos2};
use sandpit_import_art::aseprite::blend::Mode;

pub fn place_of([x, y]: Cell) -> Pos2 {
    pos2(x as f32, y as f32)
}

pub fn places_of(area: Area) -> Rect {
    Rect::from_min_max(place_of(area.min), place_of(area.max))
}

pub fn pixel_at(place: Pos2) -> Cell {
    [place.x.floor() as i32, place.y.floor() as i32]
}

/// Every pixel that these places touch.
pub fn pixels_in(places: Rect) -> Area {
    Area::between(pixel_at(places.min), pixel_at(places.max))
}

fn laid_over(under: u32, over: u32, coat: &Coat) -> u32 {
    if over == 0 {
        return under;
    }
    let mode = Mode::numbered(coat.mode).unwrap_or(Mode::Normal);
    let hides = under == 0 || mode == Mode::Normal && over.to_le_bytes()[3] == u8::MAX;
    if hides && coat.opacity == u8::MAX {
        return over;
    }
    u32::from_le_bytes(mode.blend(under.to_le_bytes(), over.to_le_bytes(), coat.opacity))
}

/// The colour that shows at a pixel.
pub fn colour_at(coats: &[Coat], pixel: Cell) -> u32 {
    coats.iter().fold(0, |under, coat| laid_over(under, coat.pixels.get(pixel), coat))
}

fn flattened(size: Cell, layers: &[(&Chunk, &Coat)]) -> ColorImage {
    let mut pixels = vec![0; (size[0] * size[1]) as usize];
    for (chunk, coat) in layers {
        pixels.iter_mut().zip(chunk.iter()).for_each(|(under, &over)| *under = laid_over(*under, over, coat));
    }
    ColorImage::new(size.map(|side| side as usize), pixels.into_iter().map(colour_of).collect())
}

/// Stretches an area of the coats over a rectangle. Only what the painter can show is made into textures.
pub fn paint(painter: &Painter, textures: &mut Textures, coats: &[Coat], area: Area, rect: Rect, tint: Color32) {
    let (Some(first), shown) = (coats.first(), rect.intersect(painter.clip_rect())) else { return };
    let to_screen = RectTransform::from_to(places_of(area), rect);
    let seen = pixels_in(to_screen.inverse().transform_rect(shown)).within(area);
    for whole in first.pixels.chunks_in(if shown.is_positive() { seen } else { Area::default() }) {
        let layers: Vec<_> = coats.iter().filter_map(|coat| Some((coat.pixels.chunk(whole.min)?, coat))).collect();
        if layers.is_empty() {
            continue;
        }
        let manner = |coat: &Coat| u32::from(coat.mode) * 256 + u32::from(coat.opacity);
        let key: Vec<_> = layers.iter().map(|&(chunk, coat)| (chunk, manner(coat))).collect();
        let texture = textures.of(painter.ctx(), whole.min, &key, || flattened(whole.size(), &layers));
        let part = places_of(whole.within(area));
        let unit = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        let uv = RectTransform::from_to(places_of(whole), unit).transform_rect(part);
        painter.image(texture, to_screen.transform_rect(part), uv, tint);
    }
}

/// A frame in the middle of a room, as large as fits, with even pixels. Gives where it went.
pub fn paint_frame(painter: &Painter, textures: &mut Textures, sprite: &Sprite, frame: usize, room: Rect) -> Rect {
    let area = sprite.area_of(frame);
    let density = painter.pixels_per_point();
    let size = places_of(area).size();
    let scale = (room.size() * density / size).min_elem();
    let size = size * if scale >= 1.0 { scale.floor() } else { scale } / density;
    let rect = Rect::from_min_size((room.center() - size / 2.0).round(), size);
    paint(painter, textures, &sprite.coats(frame), area, rect, Color32::WHITE);
    rect
}
