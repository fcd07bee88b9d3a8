//! The pictures that are not tiles of a grid: a level's background, and those of entities.

use super::{Reader, document};
use crate::Result;
use crate::maps::{self, Object};
use sandpit_raster::map::{Grid, Layer, LayerKind, Stamp, StampRole, TILE_NUMBER, Tileset};
use std::collections::HashMap;

/// They are numbered far above the tiles of layers, so that adding one changes no number that a game knows.
const FIRST_PICTURE: u32 = TILE_NUMBER / 2;

/// Each part of an image that is used is a tileset of one tile.
#[derive(Default)]
pub struct Pictures {
    pub tilesets: Vec<Tileset>,
    numbers: HashMap<(String, [u32; 4]), u32>,
}

impl Pictures {
    /// `area` is left, top, width and height.
    fn number(&mut self, whole: &Tileset, area: [f64; 4]) -> u32 {
        let area @ [left, top, tile_width, tile_height] = area.map(|measure| libm::round(measure) as u32);
        *self.numbers.entry((whole.image.clone(), area)).or_insert_with(|| {
            let first_tile = FIRST_PICTURE + self.tilesets.len() as u32;
            self.tilesets.push(Tileset { first_tile, corner: [left, top], tile_width, tile_height, ..whole.clone() });
            first_tile
        })
    }
}

/// An entity's box in its layer.
pub struct Place {
    pub corner: [f64; 2],
    pub size: [f64; 2],
    pub pivot: [f64; 2],
}

/// Along one axis: a stretch of a picture, and the stretch of a box that it is drawn on. Each is a start and a length.
#[derive(Clone, Copy)]
struct Strip {
    from: [f64; 2],
    to: [f64; 2],
}

/// A picture's stretch over and over, until a box's is full.
fn repeated(from: [f64; 2], to: [f64; 2]) -> impl Iterator<Item = Strip> + Clone {
    let copies = if from[1] >= 1.0 { (to[1] / from[1]).ceil() as u32 } else { 0 };
    (0..copies).map(move |copy| {
        let start = f64::from(copy) * from[1];
        let length = from[1].min(to[1] - start);
        Strip { from: [from[0], length], to: [to[0] + start, length] }
    })
}

/// How a picture of size `own` fills an entity along one axis, in each of LDtk's modes.
fn strips(definition: &document::EntityDefinition, own: [f64; 2], place: &Place, axis: usize) -> Vec<Strip> {
    /// More than any level needs, and few enough that their square is soon refused.
    const MAX_STRIPS: usize = 4096;
    let side = own[axis];
    let room = place.size[axis];
    let ratios = [0, 1].map(|axis| place.size[axis] / own[axis]);
    let scaled =
        |scale: f64| Strip { from: [0.0, side], to: [(room - side * scale) * place.pivot[axis], side * scale] };
    let cropped = |scale: f64| {
        let kept = side.min(room / scale);
        Strip {
            from: [(side - kept) * place.pivot[axis], kept],
            to: [(room - kept * scale) * place.pivot[axis], kept * scale],
        }
    };
    match (definition.tile_render_mode.as_str(), &definition.nine_slice_borders[..]) {
        ("FitInside", _) => vec![scaled(ratios[0].min(ratios[1]))],
        ("FullSizeUncropped", _) => vec![scaled(1.0)],
        ("Cover", _) => vec![cropped(ratios[0].max(ratios[1]))],
        ("FullSizeCropped" | "Crop", _) => vec![cropped(1.0)],
        ("Repeat", _) => repeated([0.0, side], [0.0, room]).take(MAX_STRIPS).collect(),
        ("NineSlice", &[up, right, down, left]) => {
            let [first, last] = [[left, right], [up, down]][axis];
            let ends = [
                Strip { from: [0.0, first], to: [0.0, first] },
                Strip { from: [side - last, last], to: [room - last, last] },
            ];
            repeated([first, side - first - last], [first, room - first - last]).take(MAX_STRIPS).chain(ends).collect()
        }
        _ => vec![Strip { from: [0.0, side], to: [0.0, room] }],
    }
}

fn stamp(tile: u32, corner: [f64; 2], size: [f64; 2], opacity: f32, role: StampRole) -> Stamp {
    let size = [0, 1].map(|axis| (libm::round(corner[axis] + size[axis]) - libm::round(corner[axis])) as f32);
    Stamp { tile, corner: corner.map(|at| libm::round(at) as i32), size, angle: 0.0, opacity, role }
}

impl Reader<'_, '_> {
    /// An image that the level can do without.
    fn optional_image(&mut self, reference: &str, what: &str) -> Option<Tileset> {
        let found = self.builder.whole_image(self.builder.job.path, reference);
        found.map_err(|cause| self.builder.job.warn(format!("{what} is not drawn: {cause}"))).ok()
    }

    pub(super) fn backdrop(&mut self, level: &document::Level, name: &str) -> Result<Option<Layer>> {
        let Some((reference, backdrop)) = level.bg_rel_path.as_ref().zip(level.backdrop.as_ref()) else {
            return Ok(None);
        };
        let Some(whole) = self.optional_image(reference, "a level's background") else { return Ok(None) };
        let mut layer = Layer { kind: LayerKind::Backdrop, name: name.into(), ..maps::plain_layer() };
        if level.bg_pos.as_deref() == Some("Repeat") {
            let own = [whole.tile_width, whole.tile_height];
            let room = [level.px_wid, level.px_hei];
            let pivot = [level.bg_pivot_x, level.bg_pivot_y];
            layer.offset = [0, 1].map(|axis| ((f64::from(room[axis]) - f64::from(own[axis])) * pivot[axis]) as i32);
            layer.mask = Some(room);
            layer.grid = Grid::Repeating([true; 2]);
            [layer.cell_width, layer.cell_height] = own;
            [layer.columns, layer.rows] = [1, 1];
            let tile = self.pictures.number(&whole, [0, 0, own[0], own[1]].map(f64::from));
            self.builder.allot(&mut layer)?.fill(tile);
        } else {
            let area = backdrop.crop_rect.map(Option::unwrap_or_default);
            let corner = backdrop.top_left_px.map(Option::unwrap_or_default);
            let size = [0, 1].map(|axis| area[2 + axis] * backdrop.scale[axis].unwrap_or(1.0));
            let tile = self.pictures.number(&whole, area);
            self.builder.allot(&mut layer)?;
            self.builder.stamp(&mut layer, stamp(tile, corner, size, 1.0, StampRole::Fringe))?;
        }
        Ok(Some(layer))
    }

    pub(super) fn picture_entity(
        &mut self,
        object: &mut Object,
        tile: &document::TileArea,
        definition: &document::EntityDefinition,
        place: Place,
        layer: &mut Layer,
    ) -> Result<()> {
        // The icons that are built into LDtk only mark things for the designer.
        let Some(reference) = self.tilesets.get(&tile.tileset_uid).and_then(|it| it.rel_path.clone()) else {
            return Ok(());
        };
        let Some(whole) = self.optional_image(&reference, "an entity's picture") else { return Ok(()) };
        let area @ [left, top, width, height] = tile.src_rect.unwrap_or([tile.x, tile.y, tile.w, tile.h]);
        object.set("image", whole.image.as_str());
        object.set("from", area.to_vec());
        self.builder.spend(reference.len())?;
        let [columns, rows] = [0, 1].map(|axis| strips(definition, [width, height], &place, axis));
        self.builder.spend(columns.len() + rows.len())?;
        for (across, down) in rows.iter().flat_map(|down| columns.iter().map(move |across| (across, down))) {
            let tile =
                self.pictures.number(&whole, [left + across.from[0], top + down.from[0], across.from[1], down.from[1]]);
            let corner = [place.corner[0] + across.to[0], place.corner[1] + down.to[0]];
            let opacity = definition.tile_opacity.unwrap_or(1.0);
            self.builder.spend(whole.image.len())?;
            self.builder.stamp(layer, stamp(tile, corner, [across.to[1], down.to[1]], opacity, StampRole::Actor))?;
        }
        Ok(())
    }
}
