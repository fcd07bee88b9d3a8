//! The map editor, for Tiled's maps in XML and JSON and their tilesets.
//!
//! `node`, `xml`, `json`, `cells`, `model`, `properties`, `objects`, `terrain` and `brush` know no egui.

mod brush;
mod canvas;
mod cells;
mod geometry;
mod inspector;
mod json;
mod layer_list;
mod model;
mod node;
mod object_tools;
mod objects;
mod properties;
mod scenery;
mod shelf;
mod terrain;
mod terrain_panel;
#[cfg(test)]
mod tests;
mod tile_box;
mod xml;

use super::easel::controls::{self, Cut, Keys, LINE, gap, strip, toggle};
use super::easel::grid::Grid;
use super::easel::undo::Undo;
use super::easel::{Easel, clip::Turn};
use super::editor::{Desk, Editor, Encoder, OwnHistory};
use egui::{CursorIcon, Key, Rect, Sense, Ui};
use model::{Map, Path, Placed, write_tree};
use sandpit_window::look::{self, icon};

const NARROWEST_PANEL: f32 = 126.0;
const PANEL_SHARE: f32 = 0.32;

/// A map in JSON, with tiles from an image of this size. Its path is from the map's folder.
pub fn new_file(size: [u32; 2], tile: u32, image: &str, image_size: [u32; 2]) -> Vec<u8> {
    let mut map = Map::new(size.map(|side| side as i32), [tile; 2]);
    map.add_tileset(1, image, image_size);
    write_tree(&map.root)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Tiles,
    Terrain,
    Details,
}

#[derive(Default)]
pub struct MapEditor {
    undo: Undo<Map>,
    easel: Easel,
    brush: brush::Brush,
    /// Stamps that have been put by, for the keys 1 to 9.
    stamps: [Option<Grid>; 9],
    /// Among [`Map::layers`]. At first it is the foremost tile layer.
    layer: Option<usize>,
    hides_grid: bool,
    dims_others: bool,
    tab: Tab,
    /// How much wider than usual the side panel has been dragged.
    widening: f32,
    tile_box: tile_box::TileBox,
    terrains: terrain_panel::TerrainPanel,
    objects: object_tools::ObjectTools,
    shelf: shelf::Shelf,
    scenery: scenery::Scenery,
}

impl MapEditor {
    fn chosen_layer(&self) -> Option<Placed<'_>> {
        let mut layers = self.undo.work.layers();
        let foremost = layers.iter().rposition(|layer| layer.node.tiles.is_some());
        let last = layers.len().checked_sub(1)?;
        Some(layers.swap_remove(self.layer.or(foremost).unwrap_or(last).min(last)))
    }

    fn choose_layer(&mut self, path: &Path) {
        self.layer = self.undo.work.layers().iter().position(|layer| layer.path == *path);
        self.objects.let_go();
    }

    fn is_on_objects(&self) -> bool {
        self.chosen_layer().is_some_and(|layer| layer.node.tag == "objectgroup")
    }

    fn options(&mut self, ui: &mut Ui, keys: &Keys) -> Option<Turn> {
        if self.is_on_objects() {
            toggle(
                ui,
                &mut self.objects.is_free,
                "Free",
                "Place objects by the pixel, not by the cell (F)",
                keys.plain(Key::F),
            );
        } else {
            toggle(ui, &mut self.easel.tools.fills_shapes, icon::SOLID, "Fill shapes (F)", keys.plain(Key::F));
            toggle(
                ui,
                &mut self.brush.is_random,
                icon::DICE,
                "Scatter the stamp's tiles at random (D)",
                keys.plain(Key::D),
            );
        }
        gap(ui);
        let turn = Easel::turn_buttons(ui, keys);
        gap(ui);
        let mut shows_grid = !self.hides_grid;
        toggle(ui, &mut shows_grid, icon::GRID, "Lines between the cells (C)", keys.plain(Key::C));
        self.hides_grid = !shows_grid;
        toggle(ui, &mut self.dims_others, icon::LAYERS, "Dim the other layers (H)", keys.plain(Key::H));
        self.easel.zoom_buttons(ui, keys);
        let digits =
            [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];
        for (kept, key) in self.stamps.iter_mut().zip(digits) {
            if keys.command(key) {
                *kept = Some(self.brush.stamp.clone());
            } else if let Some(stamp) = kept.as_ref().filter(|_| keys.plain(key)) {
                self.brush.stamp = stamp.clone();
                self.terrains.is_painting = false;
            }
        }
        turn
    }

    fn side_panel(&mut self, ui: &mut Ui, desk: &Desk, keys: &Keys) -> Result<(), String> {
        let mut room = ui.max_rect();
        let rows = self.undo.work.layers().len().min((room.height() / 56.0) as usize);
        let listed =
            look::within(ui, "layers", room.cut_top(LINE + 12.0 * rows as f32), |ui| self.layer_list(ui, keys));
        let tabs = [
            (Tab::Tiles, "Tiles", "Choose a stamp, and give tiles properties"),
            (Tab::Terrain, "Auto", "Terrains, which choose their own tiles"),
            (Tab::Details, "Details", "The properties of the objects, the layer and the map"),
        ];
        look::within(ui, "tabs", room.cut_top(LINE - 2.0), |ui| {
            strip(ui, |ui| controls::tabs(ui, &mut self.tab, &tabs))
        });
        listed.and(match self.tab {
            Tab::Tiles => look::within(ui, "tiles", room, |ui| self.tiles_tab(ui, desk)),
            Tab::Terrain => look::within(ui, "terrain", room, |ui| self.terrain_tab(ui, desk)),
            Tab::Details => look::scrolled(ui, "details", room, |ui| self.details_tab(ui)),
        })
    }

    fn cut_side_panel(&mut self, ui: &Ui, room: &mut Rect) -> Rect {
        let usual = room.width() * PANEL_SHARE;
        let width = (usual + self.widening).min(room.width() - NARROWEST_PANEL).max(NARROWEST_PANEL);
        self.widening = if self.widening == 0.0 { 0.0 } else { width - usual };
        let side = room.cut_right(width.round());
        let edge = Rect::from_x_y_ranges(room.right()..=side.left(), side.y_range());
        let edge = ui.interact(edge, ui.make_persistent_id("edge"), Sense::DRAG);
        self.widening -= edge.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).drag_delta().x;
        side
    }
}

impl Editor for MapEditor {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.undo.work = Map { outside: self.undo.work.outside.clone(), ..Map::read(bytes)? };
        self.undo.settle();
        self.easel.tools.let_go();
        self.objects.let_go();
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        write_tree(&self.undo.settled().root)
    }

    fn own_history(&mut self) -> Option<&mut dyn OwnHistory> {
        Some(self)
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let keys = Keys::new(ui, desk);
        if self.shelf.refresh(ui.ctx(), &mut self.undo, &desk.folder.join(desk.path)) {
            self.scenery = Default::default();
        }
        let mut room = ui.available_rect_before_wrap();
        let status = room.cut_bottom(10.0);
        let side = self.cut_side_panel(ui, &mut room);
        let turn = look::within(ui, "options", room.cut_top(LINE - 2.0), |ui| strip(ui, |ui| self.options(ui, &keys)));
        look::within(ui, "tools", room.cut_left(15.0), |ui| match self.is_on_objects() {
            true => self.objects.tool_buttons(ui, &keys),
            false => self.easel.tool_buttons(ui, &keys),
        });
        if let Err(cause) = look::within(ui, "side", side, |ui| self.side_panel(ui, desk, &keys)) {
            desk.stage.notices.say(crate::capitalized(&cause));
        }
        self.take_terrain();
        self.canvas(ui, desk, &keys, [room, status], turn);
        self.scenery.textures.sweep();

        // An edit to a tileset outside the map leaves the map's own file alone.
        let before = self.undo.settled().root.clone();
        if !controls::is_held(ui) {
            self.undo.settle();
        }
        self.shelf.write_tilesets(self.undo.settled(), desk);
        before != self.undo.settled().root
    }
}

impl OwnHistory for MapEditor {
    fn can_travel(&self, steps: isize) -> bool {
        self.undo.can_travel(steps)
    }

    fn travel(&mut self, steps: isize) {
        self.undo.travel(steps);
        self.easel.tools.let_go();
        self.objects.let_go();
    }

    fn encoder(&self) -> Encoder {
        let root = self.undo.settled().root.clone();
        Box::new(move || write_tree(&root))
    }
}
