//! The terrains of a tileset: choosing one to paint, making one, and marking which tile has it where.

use super::MapEditor;
use super::canvas::colour_named;
use super::node::Node;
use super::terrain::{self, AROUND, Terrain};
use super::tile_box::Slots;
use crate::workshop::easel::controls::{self, Cut, LINE, button, button_if, list_row, strip, toggle};
use crate::workshop::easel::viewport::Sight;
use crate::workshop::editor::Desk;
use egui::{Color32, Mesh, Rect, Ui, Vec2, vec2};
use sandpit_window::look::{self, colour, icon};

const HOW: &str =
    "Drag over 3×3 tiles that make a patch, 4×4 with a pillar and a ledge, or 5×3 with inner corners. Then press New.";

#[derive(Default)]
pub struct TerrainPanel {
    /// Which of the tileset's sets, and which terrain of that, from 0.
    set: usize,
    colour: usize,
    pub is_painting: bool,
    is_marking: bool,
    /// The tileset and terrain that the brush has.
    taken: Option<(Node, usize, usize)>,
}

impl MapEditor {
    /// Gives the brush the terrain that is chosen, as it is now.
    pub(super) fn take_terrain(&mut self) {
        let TerrainPanel { set, colour, is_painting, .. } = self.terrains;
        let found = self.boxed_tileset().filter(|_| is_painting).and_then(|(tileset, first)| {
            let own = tileset.all("wangset").nth(set).filter(|it| colour < it.all("wangcolor").count().min(254))?;
            Some((tileset, first, own))
        });
        let Some((tileset, first, own)) = found else {
            self.brush.terrain = None;
            self.terrains.taken = None;
            return;
        };
        if self.terrains.taken.as_ref().is_none_or(|taken| (&taken.0, taken.1, taken.2) != (tileset, set, colour)) {
            let terrain = Terrain::new(tileset, first, own, colour as u8 + 1);
            let taken = (tileset.clone(), set, colour);
            self.brush.terrain = Some(terrain);
            self.terrains.taken = Some(taken);
        }
    }

    fn chosen_set(&self) -> Option<(usize, &Node)> {
        self.boxed_tileset()?.0.numbered("wangset").nth(self.terrains.set)
    }

    fn change_set(&mut self, change: impl FnOnce(&mut Node)) {
        if let Some((index, _)) = self.chosen_set()
            && let Some(tileset) = self.undo.work.tileset_mut(self.tile_box.tileset)
        {
            change(tileset.child_mut(index));
        }
    }

    pub(super) fn terrain_tab(&mut self, ui: &mut Ui, desk: &Desk) -> Result<(), String> {
        let mut room = ui.max_rect();
        let mut lower = room.cut_bottom((room.height() * 0.42).round());
        self.terrains.is_marking &= self.chosen_set().is_some();
        let Some((sight, slots)) = self.tile_box(ui, desk, room, !self.terrains.is_marking)? else { return Ok(()) };
        if self.terrains.is_marking {
            self.mark(&sight, &slots);
        }
        if self.terrains.is_marking || self.terrains.is_painting {
            self.paint_marks(&sight, &slots);
        }
        look::within(ui, "buttons", lower.cut_top(LINE - 2.0), |ui| strip(ui, |ui| self.terrain_buttons(ui)));
        look::scrolled(ui, "terrains", lower, |ui| self.terrain_list(ui));
        Ok(())
    }

    fn terrain_buttons(&mut self, ui: &mut Ui) {
        let block = self.chosen_tiles();
        let chosen = self.chosen_set().map(|it| it.0);
        if button(ui, "New", HOW)
            && let Some(tileset) = self.undo.work.tileset_mut(self.tile_box.tileset)
        {
            let is_block = block.iter().all(|row| row.len() == block[0].len());
            let index = terrain::add_set(tileset, if is_block { &block } else { &[] });
            let is_marking = !tileset.children[index].has("wangtile");
            let set = tileset.all("wangset").count() - 1;
            self.terrains = TerrainPanel { set, is_painting: true, is_marking, ..TerrainPanel::default() };
            self.easel.take_up_brush();
        }
        let help = "Click the sides and corners of tiles that have this terrain. The right button clears them";
        toggle(ui, &mut self.terrains.is_marking, "Mark", help, false);
        if button_if(ui, chosen.is_some(), icon::PLUS, "Add a terrain that this one leads over into") {
            self.terrains.colour = self.chosen_set().map_or(0, |it| it.1.all("wangcolor").count());
            self.change_set(|set| terrain::add_colour(set, "other"));
            self.terrains.is_marking = true;
        }
        if button_if(ui, chosen.is_some(), icon::BIN, "Delete this set of terrains. What is painted stays")
            && let (Some(index), Some(tileset)) = (chosen, self.undo.work.tileset_mut(self.tile_box.tileset))
        {
            tileset.children.remove(index);
        }
    }

    fn terrain_list(&mut self, ui: &mut Ui) {
        let Some(tileset) = self.boxed_tileset().map(|it| it.0.clone()).filter(|it| it.has("wangset")) else {
            return look::paragraph(ui, HOW, colour::MIST);
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        for (set, own) in tileset.all("wangset").enumerate() {
            for (number, (index, terrain)) in own.numbered("wangcolor").enumerate() {
                let is_chosen = (self.terrains.set, self.terrains.colour) == (set, number);
                if is_chosen && (self.terrains.is_painting || self.terrains.is_marking) {
                    strip(ui, |ui| self.chosen_terrain(ui, own, index));
                    continue;
                }
                let (row, mut room) = list_row(ui, false);
                ui.painter().rect_filled(room.cut_left(6.0).shrink2(vec2(0.0, 3.0)), 0, ink_of(terrain));
                controls::write(ui.painter(), room, terrain.word("name"), colour::PAPER);
                if row.clicked() {
                    self.terrains = TerrainPanel {
                        set,
                        colour: number,
                        is_painting: true,
                        is_marking: self.terrains.is_marking,
                        taken: None,
                    };
                    self.easel.take_up_brush();
                }
            }
        }
    }

    fn chosen_terrain(&mut self, ui: &mut Ui, set: &Node, index: usize) {
        let (_, swatch) = ui.allocate_space(vec2(9.0, 13.0));
        ui.painter().rect_filled(swatch, 0, ink_of(&set.children[index]));
        if let Some(name) =
            controls::field(ui, "Terrain's name", ui.available_width() - 42.0, set.children[index].word("name"))
        {
            self.change_set(|set| set.child_mut(index).set("name", name));
        }
        let (shown, next) = match set.word("type") {
            "corner" => ("Corners", "mixed"),
            "edge" => ("Sides", "corner"),
            _ => ("Both", "edge"),
        };
        if button(ui, shown, "Whether tiles must match at their sides, their corners or both") {
            self.change_set(|set| set.set("type", next));
        }
    }

    fn mark(&mut self, sight: &Sight, slots: &Slots) {
        let erases = sight.painter.ctx().input(|input| input.pointer.secondary_down());
        let colour = if erases { 0 } else { self.terrains.colour as u8 + 1 };
        for &place in &sight.touches {
            let slot = slots.slot_at(place);
            let first = self.boxed_tileset().map_or(1, |it| it.1.max(1));
            let third = ((place - slots.place(slot).min) / slots.place(slot).size() * 3.0).floor() - Vec2::splat(1.0);
            let Some(id) = slots.tile_at(slot).checked_sub(first).filter(|_| slots.place(slot).contains(place)) else {
                continue;
            };
            self.change_set(|set| {
                let mut marks = set
                    .find("wangtile", "tileid", id)
                    .map(|it| terrain::marks_of(&set.children[it]))
                    .unwrap_or_default();
                match AROUND.iter().position(|&way| way == [third.x as i32, third.y as i32]) {
                    Some(index) => marks[index] = colour,
                    // The middle of a tile with no marks makes it the one that stands alone.
                    None if marks == [0; 8] => set.set("tile", if erases { -1 } else { i64::from(id) }),
                    None => {}
                }
                terrain::set_marks(set, id, marks);
            });
        }
    }

    fn paint_marks(&self, sight: &Sight, slots: &Slots) {
        let (Some((_, set)), Some((_, first))) = (self.chosen_set(), self.boxed_tileset()) else { return };
        let (inks, mut mesh): (Vec<Color32>, _) = (set.all("wangcolor").map(ink_of).collect(), Mesh::default());
        let mut mark = |id: u32, [x, y]: [i32; 2], colour: u8| {
            let ink = usize::from(colour).checked_sub(1).and_then(|index| inks.get(index));
            if let (Some(slot), Some(ink)) = (slots.slot_of(first.saturating_add(id)), ink) {
                let tile = sight.rect(slots.place(slot));
                let middle = tile.center() + vec2(x as f32, y as f32) * tile.size() / 3.0;
                mesh.add_colored_rect(Rect::from_center_size(middle, tile.size() / 3.6), ink.gamma_multiply(0.75));
            }
        };
        for tile in set.all("wangtile") {
            AROUND
                .into_iter()
                .zip(terrain::marks_of(tile))
                .for_each(|(way, colour)| mark(tile.whole("tileid"), way, colour));
        }
        set.maybe_number("tile").filter(|&id| id >= 0.0).into_iter().for_each(|id| mark(id as u32, [0, 0], 1));
        sight.painter.add(mesh);
    }
}

fn ink_of(terrain: &Node) -> Color32 {
    colour_named(terrain.word("color")).unwrap_or(colour::SKY)
}
