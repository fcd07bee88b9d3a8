//! Tilesets, and the tiles of a layer, which LDtk may pile up, shift off the grid and fade one by one.

use super::{Reader, document};
use crate::Result;
use crate::maps::{self, Properties};
use sandpit_raster::Rect;
use sandpit_raster::map::{FLIP_X, FLIP_Y, Layer, STAMPED, Stamp, StampRole, Tileset};
use std::collections::BTreeMap;

/// A stamp that reaches over more cells than this is taken to cover them all.
const MAX_COVERED_CELLS: i64 = 64;

/// How a layer lays out its tiles.
pub struct Style {
    pub scale: f64,
    /// The point of a cell that a tile of another size is aligned to, as shares of both.
    pub pivot: [f64; 2],
}

/// Which cells a stamp reaches into. A later tile there must be a stamp too, or it would be drawn beneath.
struct Cover {
    cells: Vec<bool>,
    is_whole: bool,
}

impl Cover {
    fn add(&mut self, layer: &Layer, corner: [i64; 2], side: i64) {
        let [left, top] = corner.map(|at| at.div_euclid(layer.cell_width.into()));
        let [right, bottom] = corner.map(|at| (at + side - 1).div_euclid(layer.cell_width.into()) + 1);
        let area = Rect { left, top, right, bottom };
        self.is_whole |= area.width().saturating_mul(area.height()) > MAX_COVERED_CELLS;
        for row in (top..bottom).take_while(|_| !self.is_whole) {
            (left..right).filter_map(|column| layer.cell_index(column, row)).for_each(|at| self.cells[at] = true);
        }
    }
}

impl Reader<'_, '_> {
    /// Each storey of the piles becomes a layer, and they all share one name. The last has the stamps.
    pub(super) fn stack(
        &mut self,
        source: &document::Layer,
        tileset: &Tileset,
        style: &Style,
        blank: &Layer,
    ) -> Result<Vec<Layer>> {
        let mut storeys = vec![self.storey(blank, tileset)?];
        let mut stamped = Layer::default();
        let mut heights = vec![0u8; blank.cell_count()];
        let is_regular = style.scale == 1.0 && tileset.tile_width == blank.cell_width;
        let mut cover = Cover { cells: vec![false; blank.cell_count()], is_whole: !is_regular };
        let [grid, side] = [blank.cell_width, tileset.tile_width].map(i64::from);
        let placed = source.grid_tiles.iter().map(|tile| (tile, true));
        for (tile, is_by_hand) in source.auto_layer_tiles.iter().map(|tile| (tile, false)).chain(placed) {
            let px = tile.px.map(i64::from);
            let mut cell = number_at(tileset, tile.src) | [0, FLIP_X, FLIP_Y, FLIP_X | FLIP_Y][tile.flips as usize % 4];
            let corner = [(0, FLIP_X), (1, FLIP_Y)].map(|(axis, flip)| {
                // LDtk's rules move a tile by the pivot but do not hold it there, and a flip mirrors it about that point.
                let held = if is_by_hand { style.pivot[axis] * side as f64 } else { 0.0 };
                let point = px[axis] as f64 + style.pivot[axis] * grid as f64;
                libm::round(if cell & flip == 0 { point - held } else { point + held + (grid - side) as f64 }) as i32
            });
            let corner = corner.map(i64::from);
            let opacity = tile.opacity.unwrap_or(1.0);
            let at = blank.cell_index(px[0].div_euclid(grid), px[1].div_euclid(grid));
            let is_square = corner == px && px.iter().all(|at| at % grid == 0) && opacity == 1.0;
            let is_stamp = !is_square || cover.is_whole || at.is_none_or(|at| cover.cells[at]);
            let mut role = StampRole::Fringe;
            if let Some(at) = at {
                let storey = usize::from(heights[at]);
                heights[at] = heights[at].saturating_add(1);
                if storey == storeys.len() {
                    storeys.push(self.storey(blank, tileset)?);
                }
                cell |= if is_stamp { STAMPED } else { 0 };
                self.builder.cells_of(&storeys[storey])[at] = cell;
                role = StampRole::Cell(storeys[storey].first_cell + at as u32);
            }
            if is_stamp {
                cover.add(blank, corner, side);
                // Each edge is rounded by itself, so that scaled tiles still meet.
                let scaled = |axis: usize, at: i64| {
                    let moved = libm::round((at + i64::from(blank.offset[axis])) as f64 * style.scale);
                    moved - f64::from(storeys[0].offset[axis])
                };
                let size = [0, 1].map(|axis| (scaled(axis, corner[axis] + side) - scaled(axis, corner[axis])) as f32);
                let corner = [0, 1].map(|axis| scaled(axis, corner[axis]) as i32);
                self.builder.stamp(&mut stamped, Stamp { tile: cell, corner, size, angle: 0.0, opacity, role })?;
            }
        }
        if let Some(top) = storeys.last_mut() {
            top.stamps = stamped.stamps;
        }
        Ok(storeys)
    }

    fn storey(&mut self, blank: &Layer, tileset: &Tileset) -> Result<Layer> {
        let mut layer = blank.clone();
        layer.overhang = maps::overhang(std::slice::from_ref(tileset), [layer.cell_width; 2]);
        // A tile that a game sets hangs from the top of its cell, as in LDtk, where otherwise it would stand on the bottom.
        layer.offset[1] = layer.offset[1].saturating_add(tileset.tile_height.wrapping_sub(layer.cell_height) as i32);
        self.builder.spend(layer.name.len())?;
        self.builder.allot(&mut layer).map(drop).map(|()| layer)
    }

    /// The measures of a tileset, or none for one that has no image.
    pub(super) fn tileset(&mut self, uid: i64) -> Result<Option<Tileset>> {
        if let Some(source) = self.tilesets.get(&uid).filter(|_| !self.used.contains_key(&uid)).cloned()
            && let Some(image) = &source.rel_path
        {
            let document::Tileset { tile_grid_size: side, spacing, padding, .. } = *source;
            maps::check_tile_size(side, side)?;
            let whole = self.builder.whole_image(self.builder.job.path, image)?;
            let fitting = |px: u32| px.saturating_sub(padding.saturating_mul(2)).div_ceil(side.saturating_add(spacing));
            let first_tile = self.builder.next_tile();
            let columns = fitting(whole.tile_width);
            let tileset = Tileset {
                first_tile,
                count: columns.saturating_mul(fitting(whole.tile_height)),
                columns,
                tile_width: side,
                tile_height: side,
                corner: [padding; 2],
                spacing,
                properties: self.tile_properties(&source, first_tile)?,
                ..whole
            };
            self.used.insert(uid, self.builder.file.tilesets.len());
            self.builder.add_tileset(tileset)?;
        }
        let measures =
            |it: &Tileset| Tileset { image: String::new(), animations: Vec::new(), properties: Vec::new(), ..*it };
        Ok(self.used.get(&uid).map(|&index| measures(&self.builder.file.tilesets[index])))
    }

    fn tile_properties(&mut self, source: &document::Tileset, first_tile: u32) -> Result<Vec<(u32, String)>> {
        let mut described: BTreeMap<u32, Properties> = BTreeMap::new();
        for tag in &source.enum_tags {
            self.builder.spend(tag.enum_value_id.len().saturating_mul(tag.tile_ids.len()))?;
            for &tile in &tag.tile_ids {
                described.entry(tile).or_default().insert(tag.enum_value_id.clone(), true.into());
            }
        }
        for custom in &source.custom_data {
            described.entry(custom.tile_id).or_default().insert("data".into(), custom.data.clone().into());
        }
        described.iter().map(|(&tile, it)| Ok((first_tile.saturating_add(tile), self.builder.json(it)?))).collect()
    }
}

/// The tile whose top left corner is at this pixel of the tileset's image, or 0 if the image has since shrunk.
fn number_at(tileset: &Tileset, pixel: [u32; 2]) -> u32 {
    let pitch = tileset.tile_width.saturating_add(tileset.spacing);
    let [column, row] = pixel.map(|px| px.saturating_sub(tileset.corner[0]) / pitch);
    let index = row.saturating_mul(tileset.columns).saturating_add(column);
    if column < tileset.columns && index < tileset.count { tileset.first_tile + index } else { 0 }
}
