//! Drawing the visible part of a map's layer.

use crate::geometry::{Point, whole};
use crate::image::frame_at;
use crate::lanes::LANES;
use crate::map::{FLIP_DIAGONAL, FLIP_X, FLIP_Y, Layer, MapFile, TILE_NUMBER};
use crate::target::SPAN_WORK;
use crate::{Color, Finish, Picture, Placement, Rect, Target};
use fearless_simd::{Simd, dispatch};

/// How many tiles' looks are remembered while a layer is drawn.
const RECENT: usize = 64;
/// Finding a tile's look, and passing one frame of its animation, are about as much work as filling this many pixels.
const LOOK_WORK: u64 = 64;
const FRAME_WORK: u64 = 8;

/// A layer with all that is needed to draw it.
pub struct TileLayer<'a> {
    pub file: &'a MapFile,
    pub layer: &'a Layer,
    pub cells: &'a [u32],
    /// The image of each of the file's tilesets.
    pub pictures: &'a [Picture<'a>],
    /// The time that animated tiles show.
    pub milliseconds: u64,
}

/// What a tile shows at present.
#[derive(Clone, Copy)]
struct Look<'a> {
    number: u32,
    picture: Option<Picture<'a>>,
    offset: [i32; 2],
    /// Whether it can be copied in whole groups of pixels, with no shading.
    is_simple: bool,
}

impl Look<'_> {
    /// No tile has this number.
    const NONE: Self = Look { number: u32::MAX, picture: None, offset: [0; 2], is_simple: false };
}

impl Target<'_> {
    pub fn tiles(&mut self, tiles: &TileLayer, x: f64, y: f64, tint: Color) {
        let (layer, camera) = (tiles.layer, self.pen.camera());
        let followed = |camera: i64, share: f32| whole(camera as f64 * f64::from(share));
        let left = whole(x) + i64::from(layer.offset[0]) - followed(camera.x, layer.parallax[0]);
        let top = whole(y) + i64::from(layer.offset[1]) - followed(camera.y, layer.parallax[1]);
        let (cell_width, cell_height) = (i64::from(layer.cell_width), i64::from(layer.cell_height));
        let overhang = i64::from(layer.overhang);
        let clip = self.clip.moved(-left, -top);
        let seen = layer.extent().within(Rect {
            left: (clip.left - overhang).div_euclid(cell_width),
            top: (clip.top - overhang).div_euclid(cell_height),
            right: (clip.right - 1 + overhang).div_euclid(cell_width) + 1,
            bottom: (clip.bottom - 1 + overhang).div_euclid(cell_height) + 1,
        });
        self.work += (seen.width() * seen.height()) as u64 * SPAN_WORK;

        let finish = Finish { tint: tint.tinted(Color(layer.tint)), silhouette: None };
        if !seen.is_empty() {
            let origin = Point { x: left, y: top };
            dispatch!(self.rows.level, simd => self.cells(simd, tiles, seen, origin, &finish));
        }
    }

    /// The whole walk is compiled for each instruction set, so that a plain tile costs no call.
    #[inline(always)]
    fn cells<S: Simd>(&mut self, simd: S, tiles: &TileLayer, seen: Rect, origin: Point, finish: &Finish) {
        let (layer, clip, is_plain) = (tiles.layer, self.clip, self.shading(finish).is_plain());
        let (cell_width, cell_height) = (i64::from(layer.cell_width), i64::from(layer.cell_height));
        let mut recent = [Look::NONE; RECENT];
        for row in seen.rows() {
            let start = layer.cell_index(seen.left, row).unwrap_or_default();
            for (column, &cell) in (seen.left..).zip(&tiles.cells[start..][..seen.width() as usize]) {
                let number = cell & TILE_NUMBER;
                let look = &mut recent[number as usize % RECENT];
                if self.work > self.most_work {
                    return;
                } else if look.number != number {
                    *look = self.look(tiles, number, is_plain);
                }
                let Some(picture) = &look.picture else { continue };
                // A tile stands on the bottom left corner of its cell.
                let x = origin.x + column * cell_width + i64::from(look.offset[0]);
                let bottom = origin.y + (row + 1) * cell_height + i64::from(look.offset[1]);
                let (right, y) = (x + i64::from(picture.width), bottom - i64::from(picture.height));
                let is_inside = x >= clip.left && y >= clip.top && right <= clip.right && bottom <= clip.bottom;
                if look.is_simple && cell == number && is_inside {
                    self.work += (u64::from(picture.width) + SPAN_WORK / 2) * u64::from(picture.height);
                    self.rows.copy_whole(simd, picture, self.index(x, y));
                } else {
                    self.tile(picture, x, bottom, cell, finish);
                }
            }
        }
    }

    #[inline(never)]
    fn look<'t>(&mut self, tiles: &TileLayer<'t>, number: u32, is_plain: bool) -> Look<'t> {
        let file = tiles.file;
        let Some(index) = file.tileset_of(number) else { return Look { number, ..Look::NONE } };
        let frames = file.tilesets[index].frames(number);
        self.work += LOOK_WORK + frames.len() as u64 * FRAME_WORK;
        let frame = frame_at(frames.iter().copied(), tiles.milliseconds);
        let (tile, index) = frame.and_then(|tile| Some((tile, file.tileset_of(tile)?))).unwrap_or((number, index));
        let tileset = &file.tilesets[index];
        let picture = tiles.pictures[index].part(tileset.source(tile));
        let is_simple = is_plain && picture.is_cutout && picture.width.is_multiple_of(LANES as u32);
        Look { number, picture: Some(picture), offset: tileset.offset, is_simple }
    }

    #[inline(never)]
    fn tile(&mut self, picture: &Picture, x: i64, bottom: i64, cell: u32, finish: &Finish) {
        let (flip_x, flip_y) = (cell & FLIP_X != 0, cell & FLIP_Y != 0);
        if cell & FLIP_DIAGONAL == 0 {
            let at = Point { x, y: bottom - i64::from(picture.height) };
            return self.sprite_at(picture, at, &Placement { flip_x, flip_y, ..Placement::UPRIGHT }, finish);
        }
        // Flipping along the diagonal is flipping upside down and turning a quarter, which also trades the other flips.
        let (angle, anchor) = (std::f64::consts::FRAC_PI_2, Some([1.0, 1.0]));
        let turned = Placement { flip_x: flip_y, flip_y: !flip_x, angle, anchor, ..Placement::UPRIGHT };
        self.sprite_at(picture, Point { x, y: bottom }, &turned, finish);
    }
}
