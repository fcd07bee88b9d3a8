//! The tiles to choose from, and the properties of those that are chosen.

use super::model::tile_mut;
use super::node::Node;
use super::scenery::{Batch, corners_of};
use super::shelf::{self, Sheet, Shelf};
use super::{MapEditor, inspector};
use crate::workshop::easel::controls::{self, Cut, LINE, button_if, label, list_row, strip};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell};
use crate::workshop::easel::viewport::{Sight, Viewport};
use crate::workshop::editor::{Desk, LARGEST_FILE};
use crate::workshop::folder::Folder;
use crate::workshop::game_assets;
use egui::{Color32, Pos2, Rect, StrokeKind, Ui, Vec2, vec2};
use sandpit_raster::map::TILE_NUMBER;
use sandpit_window::look::{self, colour, icon};
use serde_json::json;

/// How a collection of images is laid out.
const SLOT: f32 = 32.0;
const SLOTS_ACROSS: i32 = 4;
/// Properties are given to no more tiles than this at once.
const MOST_CHOSEN: usize = 1024;
const USUAL_MILLISECONDS: usize = 150;

#[derive(Default)]
pub struct TileBox {
    /// Which of the map's.
    pub tileset: usize,
    /// Opposite corners of the block that is chosen.
    corners: [Cell; 2],
    viewport: Viewport,
    /// The images to choose from, while a tileset is being added.
    offered: Option<Vec<String>>,
}

/// Where a tileset's tiles lie in the box.
pub struct Slots {
    sheets: Vec<Sheet>,
    first: Rect,
    pitch: Vec2,
    pub area: Area,
}

impl Slots {
    fn of(shelf: &Shelf, tileset: usize) -> Slots {
        let sheets: Vec<Sheet> = shelf.sheets.iter().filter(|sheet| sheet.tileset == tileset).cloned().collect();
        let (first, pitch, size) = match &sheets[..] {
            [sheet] if sheet.pitch != Vec2::ZERO => {
                (sheet.tile, sheet.pitch, [sheet.columns, sheet.count / sheet.columns].map(|it| it as i32))
            }
            _ => {
                let rows = (sheets.len() as i32 + SLOTS_ACROSS - 1) / SLOTS_ACROSS;
                (Rect::from_min_size(Pos2::ZERO, Vec2::splat(SLOT)), Vec2::splat(SLOT), [SLOTS_ACROSS, rows])
            }
        };
        Slots { sheets, first, pitch, area: Area::sized([0, 0], size.map(|side| side.max(1))) }
    }

    fn whole_sheet(&self) -> Option<&Sheet> {
        self.sheets.first().filter(|sheet| sheet.pitch != Vec2::ZERO)
    }

    /// Its number in the map, or 0.
    pub fn tile_at(&self, [x, y]: Cell) -> u32 {
        let index = (y * self.area.max[0] + x) as u32;
        match self.whole_sheet() {
            _ if !self.area.contains([x, y]) => 0,
            Some(sheet) => sheet.first + index,
            None => self.sheets.get(index as usize).map_or(0, |sheet| sheet.first),
        }
    }

    pub fn slot_of(&self, tile: u32) -> Option<Cell> {
        let index = match self.whole_sheet() {
            Some(sheet) => tile.checked_sub(sheet.first).filter(|&index| index < sheet.count)? as i32,
            None => self.sheets.binary_search_by_key(&tile, |sheet| sheet.first).ok()? as i32,
        };
        Some([index % self.area.max[0], index / self.area.max[0]])
    }

    pub fn place(&self, [x, y]: Cell) -> Rect {
        self.first.translate(vec2(x as f32, y as f32) * self.pitch)
    }

    pub fn slot_at(&self, place: Pos2) -> Cell {
        let slot = ((place - self.first.min) / self.pitch).floor();
        [(slot.x as i32).clamp(0, self.area.max[0] - 1), (slot.y as i32).clamp(0, self.area.max[1] - 1)]
    }

    fn paint(&self, sight: &Sight, whole: Rect) {
        controls::checkerboard(&sight.painter, sight.rect(whole));
        if let Some(Sheet { picture, .. }) = self.whole_sheet() {
            let place = Rect::from_min_size(Pos2::ZERO, picture.image.source_size());
            return game_assets::paint(&sight.painter, &picture.texture, sight.rect(place));
        }
        let mut batch = Batch::default();
        for (sheet, slot) in self.sheets.iter().zip(self.area.cells()) {
            let size = sheet.tile.size() * ((SLOT - 2.0) / sheet.tile.size().max_elem()).min(1.0);
            let place = sight.rect(Rect::from_center_size(self.place(slot).center(), size));
            batch.add(sheet, sheet.first, corners_of(place), Color32::WHITE);
        }
        batch.paint(&sight.painter);
    }
}

/// The path by which the file at `from` refers to the one at `to`.
fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').collect::<Vec<_>>());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(one, other)| one == other).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}

impl MapEditor {
    /// The tileset in the box, and its first tile's number in the map.
    pub(super) fn boxed_tileset(&self) -> Option<(&Node, u32)> {
        let (entry, tileset) = self.undo.work.tilesets().nth(self.tile_box.tileset)?;
        Some((tileset?, entry.whole("firstgid")))
    }

    /// The numbers in their tileset of the tiles that are chosen, row by row.
    pub(super) fn chosen_tiles(&self) -> Vec<Vec<u32>> {
        let slots = Slots::of(&self.shelf, self.tile_box.tileset);
        let first = self.boxed_tileset().map_or(1, |it| it.1.max(1));
        let block = Area::between(self.tile_box.corners[0], self.tile_box.corners[1]).within(slots.area);
        let rows =
            block.runs().map(|run| run.xs.filter_map(|x| slots.tile_at([x, run.y]).checked_sub(first)).collect());
        rows.take(MOST_CHOSEN / block.size()[0].max(1) as usize).collect()
    }

    pub(super) fn reveal_tile(&mut self, cell: u32) {
        let Some(sheet) = self.shelf.sheet_of(cell) else { return };
        if std::mem::replace(&mut self.tile_box.tileset, sheet.tileset) != sheet.tileset {
            self.tile_box.viewport.fit_all();
        }
        self.tile_box.corners =
            [Slots::of(&self.shelf, sheet.tileset).slot_of(cell & TILE_NUMBER).unwrap_or_default(); 2];
    }

    pub(super) fn tiles_tab(&mut self, ui: &mut Ui, desk: &Desk) -> Result<(), String> {
        let mut room = ui.max_rect();
        let details = room.cut_bottom((room.height() * 0.36).round());
        if let Some((sight, slots)) = self.tile_box(ui, desk, room, true)? {
            // A dot marks each tile that has a class or properties.
            let (tileset, first) = self.boxed_tileset().unzip();
            let described = tileset.into_iter().flat_map(|it| it.all("tile"));
            for tile in described.filter(|tile| tile.has("property") || !tile.word(tile.class_key()).is_empty()) {
                let Some(slot) = slots.slot_of(first.unwrap_or(0).saturating_add(tile.whole("id"))) else { continue };
                let dot = Rect::from_min_size(sight.rect(slots.place(slot)).min, Vec2::splat(sight.hair() * 2.0));
                sight.painter.rect_filled(dot, 0, inspector::colour_of_class(tile.word(tile.class_key())));
            }
            look::scrolled(ui, "tile", details, |ui| self.tile_details(ui));
        }
        Ok(())
    }

    /// The choice of tileset, and its tiles. Gives nothing while it offers images instead.
    pub(super) fn tile_box(
        &mut self,
        ui: &mut Ui,
        desk: &Desk,
        mut room: Rect,
        chooses: bool,
    ) -> Result<Option<(Sight, Slots)>, String> {
        look::within(ui, "tileset", room.cut_top(LINE - 2.0), |ui| strip(ui, |ui| self.tileset_buttons(ui, desk)));
        if self.tile_box.offered.is_some() {
            return look::scrolled(ui, "images", room, |ui| self.offer_images(ui, desk)).map(|()| None);
        }
        let slots = Slots::of(&self.shelf, self.tile_box.tileset);
        let whole = slots.place([0, 0]).union(slots.place(slots.area.max.map(|at| at - 1)));
        let sight = self.tile_box.viewport.show(ui, "Tileset", room, whole);
        slots.paint(&sight, whole);
        if let Some(slot) = sight.touches.last().map(|&place| slots.slot_at(place)).filter(|_| chooses) {
            let is_first = ui.input(|input| input.pointer.any_pressed() && !input.modifiers.shift);
            self.tile_box.corners =
                [if is_first { slots.slot_at(sight.touches[0]) } else { self.tile_box.corners[0] }, slot];
            let block = Area::between(self.tile_box.corners[0], slot);
            self.brush.stamp =
                Grid::of_cells(block.size(), &block.cells().map(|slot| slots.tile_at(slot)).collect::<Vec<_>>());
            self.terrains.is_painting = false;
            self.easel.take_up_brush();
        }
        if chooses {
            let block = sight.rect(slots.place(self.tile_box.corners[0]).union(slots.place(self.tile_box.corners[1])));
            sight.painter.rect_stroke(block, 0, (2.0, Color32::BLACK), StrokeKind::Outside);
            sight.painter.rect_stroke(block, 0, (1.0, colour::SAND), StrokeKind::Outside);
        }
        Ok(Some((sight, slots)))
    }

    fn tileset_buttons(&mut self, ui: &mut Ui, desk: &Desk) {
        let count = self.undo.work.tilesets().count();
        let back = button_if(ui, count > 1, '◀', "The tileset before");
        let forth = button_if(ui, count > 1, '▶', "The next tileset");
        if back || forth || self.tile_box.tileset >= count.max(1) {
            let tileset = (self.tile_box.tileset + if back { count - 1 } else { 1 }) % count.max(1);
            self.tile_box = TileBox { tileset, ..TileBox::default() };
        }
        let name = self.boxed_tileset().map_or("No tileset", |it| it.0.word("name"));
        label(ui, &format!(" {name}"), ui.available_width() - 16.0);
        let add = look::Button::new(icon::PLUS).on(self.tile_box.offered.is_some()).help("Add a tileset from an image");
        if add.show(ui).clicked() && self.tile_box.offered.take().is_none() {
            let top = desk.path.split_inclusive('/').next().filter(|top| top.ends_with('/')).unwrap_or_default();
            let is_usable = |path: &String| path.starts_with(top) && crate::workshop::editor::extension(path) == "png";
            self.tile_box.offered = Some(Folder::read(desk.folder).files.into_iter().filter(is_usable).collect());
        }
    }

    fn offer_images(&mut self, ui: &mut Ui, desk: &Desk) -> Result<(), String> {
        look::paragraph(ui, "Take tiles from which PNG?", colour::MIST);
        ui.spacing_mut().item_spacing.y = 0.0;
        for path in self.tile_box.offered.clone().unwrap_or_default() {
            let (row, room) = list_row(ui, false);
            controls::write(ui.painter(), room, path.split_once('/').map_or(&path, |it| it.1), colour::PAPER);
            if row.clicked() {
                let file = desk.folder.join(&path);
                let bytes =
                    sandpit_session::files::read(&file, LARGEST_FILE).map_err(|report| report.message.to_string())?;
                let size = shelf::decode(&file, &bytes)?.resolution().map(|side| side as u32);
                let map = &mut self.undo.work;
                let stated = map.tilesets().map(|(entry, it)| {
                    entry.whole("firstgid").saturating_add(it.map_or(1, |it| it.whole("tilecount")))
                });
                let end = stated.chain(self.shelf.sheets.iter().map(|sheet| sheet.first + sheet.count)).max();
                // The gap lets the sheet before it gain rows.
                let first = end.map_or(1, |end| (end.min(TILE_NUMBER) * 2).next_multiple_of(1000) + 1);
                self.tile_box = TileBox { tileset: map.tilesets().count(), ..TileBox::default() };
                map.add_tileset(first, &relative(desk.path, &path), size);
                self.brush.stamp = Grid::of_cells([1, 1], &[first]);
            }
        }
        Ok(())
    }

    fn tile_details(&mut self, ui: &mut Ui) {
        let ids = self.chosen_tiles().concat();
        let (Some((tileset, first)), Some(&id)) = (self.boxed_tileset(), ids.first()) else { return };
        let shown = tileset
            .find("tile", "id", id)
            .map_or_else(|| tileset.kin("tile", json!({})), |index| (*tileset.children[index]).clone());
        let title = if ids.len() == 1 { format!("Tile {}", first + id) } else { format!("{} tiles", ids.len()) };
        let length = shown.all("frame").next().map(|frame| frame.whole("duration") as usize);
        let mut is_toggled = false;
        let mut new_length = None;
        strip(ui, |ui| {
            label(ui, &title, 48.0);
            let animate = look::Button::new(icon::PLAY).on(length.is_some()).enabled(length.is_some() || ids.len() > 1);
            is_toggled = animate.help("Make the first of these tiles play through all of them").show(ui).clicked();
            if let Some(length) = length {
                new_length = controls::number(ui, "Milliseconds", length, 1..=9999);
                label(ui, "ms", 0.0);
            }
        });
        let change = inspector::class_and_properties(ui, &shown);
        if change.is_none() && !is_toggled && new_length.is_none() {
            return;
        }
        let Some(tileset) = self.undo.work.tileset_mut(self.tile_box.tileset) else { return };
        change.iter().for_each(|change| ids.iter().for_each(|&id| change(tile_mut(tileset, id))));
        let tile = tile_mut(tileset, id);
        if is_toggled && length.is_none() {
            ids.iter().for_each(|id| {
                _ = tile.adopt(tile.kin("frame", json!({"tileid": id, "duration": USUAL_MILLISECONDS})))
            });
        } else if is_toggled {
            tile.children.retain(|child| child.tag != "frame");
        } else if let Some(length) = new_length {
            let frames = tile.children.iter_mut().filter(|child| child.tag == "frame");
            frames.for_each(|frame| std::sync::Arc::make_mut(frame).set("duration", length));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_image_is_named_from_the_maps_folder() {
        assert_eq!(super::relative("assets/levels/one.tmj", "assets/art/tiles.png"), "../art/tiles.png");
        assert_eq!(super::relative("assets/one.tmj", "assets/tiles.png"), "tiles.png");
    }
}
