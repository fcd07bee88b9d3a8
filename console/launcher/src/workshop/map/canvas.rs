//! The middle of the map editor, where the layers are drawn and painted.

use super::geometry::Geometry;
use super::{MapEditor, brush, scenery};
use crate::workshop::easel::clip::{Clip, Turn};
use crate::workshop::easel::controls::{self, Keys};
use crate::workshop::easel::region::{Area, sum};
use crate::workshop::easel::tools::Tool;
use crate::workshop::easel::viewport::Sight;
use crate::workshop::easel::{Copied, add_line};
use crate::workshop::editor::Desk;
use crate::workshop::game_assets;
use egui::{Color32, Mesh, Rect, Shape, Ui};
use sandpit_raster::map::{Grid as Lattice, TILE_NUMBER};
use sandpit_window::look::colour;

/// From this many points to a cell, there are lines between the cells.
const GRID_PITCH: f32 = 6.0;

/// Tiles, as the clipboard holds them.
#[derive(Clone)]
struct Tiles(Copied);

/// Tiled writes a colour's alpha first, if at all.
pub fn colour_named(text: &str) -> Option<Color32> {
    let digits = text.trim_start_matches('#');
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(Color32::from_rgba_unmultiplied(red, green, blue, if digits.len() > 6 { alpha } else { u8::MAX }))
}

impl MapEditor {
    pub(super) fn canvas(
        &mut self,
        ui: &mut Ui,
        desk: &Desk,
        keys: &Keys,
        [room, status]: [Rect; 2],
        turn: Option<Turn>,
    ) {
        let whole = Area::sized([0, 0], self.undo.work.area.size());
        let ground = Geometry::of(&self.undo.work, [0.0; 2]).corners(whole);
        let sight = self.easel.viewport.show(ui, "Canvas", room, Rect::from_points(&ground));
        let layer = self.chosen_layer();
        let geometry = Geometry::of(&self.undo.work, layer.as_ref().map_or([0.0; 2], |layer| layer.offset));
        let hindrance = match &layer {
            Some(layer) if layer.is_locked => Some("This layer is locked"),
            Some(layer) if !layer.is_visible => Some("This layer is hidden"),
            Some(layer) if matches!(layer.node.tag.as_str(), "layer" | "objectgroup") => None,
            _ => Some("Choose a layer of tiles or objects"),
        };
        let grid = layer.as_ref().and_then(|layer| Some(layer.node.tiles.as_ref()?.grid.clone()));
        let path = layer.map(|layer| layer.path).unwrap_or_default();
        let hovered = sight.hovered().map(|place| geometry.cell_at(place));
        let tile = hovered.zip(grid.as_ref()).map_or(0, |(cell, grid)| grid.get(cell) & TILE_NUMBER);
        match grid {
            _ if hindrance.is_some() => {}
            Some(mut grid) => {
                self.edit(keys, &sight, &geometry, &mut grid, turn);
                self.undo.work.set_grid(&path, grid);
            }
            None => self.edit_objects(keys, &sight, &geometry, &path, turn),
        }

        let backdrop = colour_named(self.undo.work.root.word("backgroundcolor")).unwrap_or(colour::DUSK);
        let ground = ground.map(|place| sight.point(place));
        sight.painter.add(Shape::convex_polygon(ground.into(), backdrop, (sight.hair(), colour::STONE)));
        self.paint_layers(desk, &sight, &path);
        let seen = geometry.cells_in(sight.seen());
        if !self.hides_grid {
            paint_grid(&sight, &geometry, seen.within(whole));
        }
        let is_on_objects = self.is_on_objects();
        if !is_on_objects && hindrance.is_none() {
            let is_ready = self.easel.tools.tool == Tool::Pencil && self.easel.tools.reach().is_none();
            if let Some(cell) = hovered.filter(|_| is_ready && self.brush.is_stamping()) {
                scenery::paint_near(
                    &sight,
                    &self.shelf,
                    &geometry,
                    &self.brush.stamp,
                    cell,
                    Color32::from_white_alpha(190),
                );
            }
            self.easel.paint_guides(&sight, seen, &self.brush, hovered, |cell| geometry.corner(cell));
        }
        let advice = if is_on_objects { self.objects.advice() } else { self.easel.advice() };
        let advice = self.shelf.troubles.values().next().map(String::as_str).or(hindrance).unwrap_or(advice);
        let hovered = hovered.filter(|&cell| whole.contains(cell)).map(|cell| sum(cell, self.undo.work.area.min));
        let tile = if tile == 0 { String::new() } else { format!("tile {tile}   ") };
        controls::status(ui, status, advice, &(tile + &self.easel.whereabouts(hovered)));
    }

    fn edit(&mut self, keys: &Keys, sight: &Sight, geometry: &Geometry, grid: &mut super::Grid, turn: Option<Turn>) {
        let whole = grid.area();
        match turn {
            Some(turn)
                if self.easel.tools.selection().is_some()
                    && (self.easel.tools.tool.selects() || self.easel.tools.tool == Tool::Move) =>
            {
                self.easel.tools.turn(grid, whole, turn, |tile| brush::turned(tile, turn));
            }
            Some(turn) => {
                self.brush.stamp = Clip::from(self.brush.stamp.clone()).turned(turn).cells;
                self.brush.stamp.map(|tile| brush::turned(tile, turn));
            }
            None => {}
        }
        self.easel.selection_keys(keys, grid, &self.brush, whole, Tiles);
        if let Some(Tiles(copied)) = keys.paste() {
            self.easel.paste(grid, copied, whole, geometry.cells_in(sight.seen()));
        }
        if let Some(area) = self.easel.work(sight, grid, &self.brush, |place| geometry.cell_at(place)) {
            self.brush.stamp = Clip::of(grid, &area.into()).cells;
            self.terrains.is_painting = false;
            self.reveal_tile(grid.get(area.min));
        }
    }

    fn paint_layers(&mut self, desk: &Desk, sight: &Sight, chosen: &[usize]) {
        let map = &self.undo.work;
        for layer in map.layers().into_iter().filter(|layer| layer.is_visible) {
            let is_chosen = layer.path == chosen;
            let dimming = if self.dims_others && !is_chosen { 0.3 } else { 1.0 };
            let tint = colour_named(layer.node.word("tintcolor"))
                .unwrap_or(Color32::WHITE)
                .gamma_multiply(layer.opacity * dimming);
            let geometry = Geometry::of(map, layer.offset);
            if let Some(tiles) = &layer.node.tiles {
                self.scenery.paint(sight, &self.shelf, &geometry, &tiles.grid, tint);
            } else if let Some(picture) =
                self.shelf.picture_of(sight.painter.ctx(), &desk.folder.join(desk.path), layer.node)
            {
                let place = Rect::from_min_size(layer.offset.into(), picture.image.source_size());
                let mut painter = sight.painter.clone();
                painter.set_opacity(layer.opacity * dimming);
                game_assets::paint(&painter, &picture.texture, sight.rect(place));
            }
            self.objects.paint(sight, &self.shelf, &geometry, layer.node, tint, is_chosen);
        }
    }
}

fn paint_grid(sight: &Sight, geometry: &Geometry, Area { min, max }: Area) {
    if geometry.tile().min_elem() * sight.zoom < GRID_PITCH || matches!(geometry.lattice, Lattice::Staggered { .. }) {
        return;
    }
    let columns = (min[0]..=max[0]).map(|x| [[x, min[1]], [x, max[1]]]);
    let mut mesh = Mesh::default();
    for ends in columns.chain((min[1]..=max[1]).map(|y| [[min[0], y], [max[0], y]])) {
        add_line(
            &mut mesh,
            ends.map(|end| sight.point(geometry.corner(end))),
            sight.hair(),
            colour::HAZE.gamma_multiply(0.22),
        );
    }
    sight.painter.add(mesh);
}
