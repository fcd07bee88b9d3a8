//! The list of a map's layers, and its buttons.

use super::MapEditor;
use crate::workshop::easel::controls::{self, Keys, button, button_if, lamp, list_row, strip};
use egui::{Key, Ui};
use sandpit_window::look::{self, colour, icon};

impl MapEditor {
    pub(super) fn layer_list(&mut self, ui: &mut Ui, keys: &Keys) -> Result<(), String> {
        let outcome = strip(ui, |ui| self.layer_buttons(ui));
        let map = self.undo.work.clone();
        let layers = map.layers();
        let chosen = self.chosen_layer().map(|layer| layer.path);
        let step = isize::from(keys.plain(Key::PageUp)) - isize::from(keys.plain(Key::PageDown));
        let next = layers
            .iter()
            .position(|layer| Some(&layer.path) == chosen.as_ref())
            .and_then(|it| it.checked_add_signed(step));
        if let Some(layer) = next.filter(|_| step != 0).and_then(|next| layers.get(next)) {
            self.choose_layer(&layer.path);
        }
        look::scrolled(ui, "list", ui.available_rect_before_wrap(), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for layer in layers.iter().rev() {
                let (row, mut room) = list_row(ui, Some(&layer.path) == chosen.as_ref());
                let switches = [
                    ("visible", true, icon::EYE, "Shown, and drawn by the game"),
                    ("locked", false, icon::KEY, "Locked"),
                ];
                for (key, usually, icon, help) in switches {
                    let is_on = layer.node.flag(key, usually);
                    if lamp(ui, &row, &mut room, icon, is_on, help) {
                        self.undo.work.root_mut().at_mut(&layer.path).set(key, !is_on);
                    }
                }
                room.min.x += 4.0 * (layer.path.len() - 1).min(6) as f32;
                let icon = match layer.node.tag.as_str() {
                    "layer" => icon::GRID,
                    "objectgroup" => icon::PIN,
                    "group" => icon::FOLDER,
                    _ => icon::IMAGE,
                };
                controls::write(ui.painter(), room, &format!("{icon} {}", layer.node.word("name")), colour::PAPER);
                if row.clicked() {
                    self.choose_layer(&layer.path);
                }
                if row.double_clicked() {
                    self.tab = super::Tab::Details;
                }
            }
        });
        outcome
    }

    fn layer_buttons(&mut self, ui: &mut Ui) -> Result<(), String> {
        let mut path = self.chosen_layer().map(|layer| layer.path).unwrap_or_default();
        let tiles = button(ui, format!("{}{}", icon::PLUS, icon::GRID), "Add a layer of tiles");
        let objects = button(ui, format!("{}{}", icon::PLUS, icon::PIN), "Add a layer of objects");
        let [copy, raise, lower, remove] = [
            (icon::TWIN, "Copy the layer"),
            (icon::RAISE, "Bring it forward"),
            (icon::LOWER, "Send it back"),
            (icon::BIN, "Delete the layer"),
        ]
        .map(|(icon, help)| button_if(ui, !path.is_empty(), icon, help));
        let map = &mut self.undo.work;
        if tiles || objects {
            path = map.add_layer(&path, if tiles { "layer" } else { "objectgroup" })?;
        } else if copy {
            path = map.copy_layer(&path)?;
        } else if raise || lower {
            map.move_layer(&mut path, raise);
        } else if remove {
            map.remove_layer(&path);
        } else {
            return Ok(());
        }
        self.choose_layer(&path);
        Ok(())
    }
}
