//! The side of the sprite editor: the preview, and under it the palette, the layers or the sizes.

use super::model::LayerKind;
use super::{SpriteEditor, picture};
use crate::workshop::easel::controls::{self, Cut, button, button_if, checkerboard, label, lamp, list_row, strip};
use crate::workshop::editor::Desk;
use egui::{Rect, Sense, Ui, vec2};
use sandpit_raster::MAX_SIDE;
use sandpit_window::look::{self, colour, icon};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Palette,
    Layers,
    Size,
}

#[derive(Default)]
pub struct Panel {
    tab: Tab,
    /// Whether the preview shows the frame nine times, to see its seams.
    repeats: bool,
}

impl SpriteEditor {
    pub(super) fn side_panel(&mut self, ui: &mut Ui, desk: &mut Desk) -> Result<(), String> {
        let mut room = ui.max_rect();
        self.preview(ui, room.cut_top((room.height() - 168.0).clamp(34.0, 100.0).round()));
        let tabs = [
            (Tab::Palette, "Ink", "The palette"),
            (Tab::Layers, "Layers", "Layers"),
            (Tab::Size, "Size", "The picture's size, and its frames'"),
        ];
        look::within(ui, "tabs", room.cut_top(15.0), |ui| {
            strip(ui, |ui| controls::tabs(ui, &mut self.panel.tab, &tabs))
        });
        look::scrolled(ui, "tab", room, |ui| {
            match self.panel.tab {
                Tab::Palette => self.palette_panel(ui, desk),
                Tab::Layers => self.layers(ui),
                Tab::Size => return self.sizes(ui, desk),
            }
            Ok(())
        })
    }

    fn preview(&mut self, ui: &Ui, room: Rect) {
        let response = ui.interact(room, ui.make_persistent_id("preview"), Sense::CLICK);
        self.panel.repeats ^= response.on_hover_text("Click to repeat it as a tile").clicked();
        let frame = self.previewed_frame(ui);
        let painter = ui.painter().with_clip_rect(room);
        let sprite = &self.undo.work;
        checkerboard(&painter, room);
        let inside = if self.panel.repeats { room.scale_from_center(0.5) } else { room.shrink(2.0) };
        let middle = picture::paint_frame(&painter, &mut self.textures, sprite, frame, inside);
        let reach = if self.panel.repeats { 2 } else { 0 };
        for [x, y] in
            crate::workshop::easel::region::Area::between([-reach; 2], [reach; 2]).cells().filter(|&it| it != [0, 0])
        {
            let place = middle.translate(vec2(x as f32, y as f32) * middle.size());
            picture::paint(
                &painter,
                &mut self.textures,
                &sprite.coats(frame),
                sprite.area_of(frame),
                place,
                egui::Color32::WHITE,
            );
        }
    }

    fn layers(&mut self, ui: &mut Ui) {
        let sprite = &mut self.undo.work;
        if !sprite.has_layers() {
            return look::paragraph(
                ui,
                "A PNG has one layer. For more, make a new animation and paste this into it.",
                colour::MIST,
            );
        }
        strip(ui, |ui| {
            if button(ui, icon::PLUS, "Add a layer") {
                sprite.add_layer(self.layer);
                self.layer += 1;
            }
            if button_if(ui, sprite.can_raise(self.layer), icon::RAISE, "Raise it") {
                sprite.raise(self.layer);
                self.layer += 1;
            }
            if button_if(ui, self.layer > 0 && sprite.can_raise(self.layer - 1), icon::LOWER, "Lower it") {
                self.layer -= 1;
                sprite.raise(self.layer);
            }
            if button_if(ui, sprite.can_remove_layer(self.layer), icon::BIN, "Delete it") {
                sprite.remove_layer(self.layer);
                self.layer = self.layer.saturating_sub(1);
            }
        });
        let layer = &mut sprite.layers[self.layer];
        if let Some(name) = controls::field(ui, "Layer's name", f32::INFINITY, &layer.name) {
            layer.name = name;
        }
        strip(ui, |ui| {
            label(ui, "Opacity", 0.0);
            layer.opacity =
                controls::number(ui, "Opacity", layer.opacity.into(), 0..=255).map_or(layer.opacity, |it| it as u8);
        });
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, layer) in sprite.layers.iter_mut().enumerate().rev() {
            let (row, mut room) = list_row(ui, index == self.layer);
            layer.is_visible ^= lamp(ui, &row, &mut room, icon::EYE, layer.is_visible, "Shown, and seen by the game");
            layer.is_locked ^= lamp(ui, &row, &mut room, icon::KEY, layer.is_locked, "Locked");
            room.min.x += 4.0 * f32::from(layer.depth.min(6));
            let ink = if layer.kind == LayerKind::Pixels { colour::PAPER } else { colour::DUNE };
            controls::write(ui.painter(), room, &layer.name, ink);
            if row.clicked() {
                self.layer = index;
            }
        }
    }

    fn sizes(&mut self, ui: &mut Ui, desk: &Desk) -> Result<(), String> {
        let sprite = &mut self.undo.work;
        label(ui, "The picture", 0.0);
        if let Some(size) = strip(ui, |ui| controls::size(ui, "Pixels", sprite.size, MAX_SIDE as usize)) {
            sprite.resize(size)?;
            self.easel.viewport.fit_all();
        }
        if let Some(cell) = sprite.cell() {
            label(ui, "Each frame", 0.0);
            if let Some(cell) = strip(ui, |ui| controls::size(ui, "Frame", cell, MAX_SIDE as usize)) {
                sprite.set_cell(Some(cell));
            }
            if button(ui, "Make it one picture", "Forget its frames and tags. The pixels stay") {
                sprite.tags.clear();
                sprite.set_cell(None);
            }
        }
        let name = sandpit_import::asset_name(desk.path.split_once('/').map_or(desk.path, |(_, name)| name));
        let code = match sprite.cell() {
            Some(_) if super::sheet_file::is_needed(sprite) => format!("$assets.sheet({name:?})"),
            Some([width, height]) => format!("$assets.image({name:?}).grid({width}, {height})"),
            None => format!("$assets.image({name:?})"),
        };
        look::caption(ui, "In a game");
        look::paragraph(ui, &code, colour::FOAM);
        if button(ui, "Copy", "Copy this, to paste into code") {
            ui.ctx().copy_text(code);
        }
        Ok(())
    }
}
