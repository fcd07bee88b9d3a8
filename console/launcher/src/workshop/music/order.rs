//! The order in which the patterns play.

use super::Tracker;
use super::model::Cursor;
use crate::workshop::easel::controls::{self, button, button_if, list_row, strip};
use egui::{Align2, Ui};
use sandpit_import::tune::Pattern;
use sandpit_window::look::{self, Button, colour, icon};

impl Tracker {
    pub(super) fn order_list(&mut self, ui: &mut Ui) {
        let sheet = &mut self.sheet;
        strip(ui, |ui| {
            if button(ui, icon::PLUS, "Add an empty pattern after this one") {
                sheet.add_place(Some(Pattern::empty(sheet.pattern().rows.len(), sheet.tune().channels.len())));
            }
            if button(ui, icon::TWIN, "Add a copy of this pattern, to vary") {
                sheet.add_place(Some(Pattern { comment: String::new(), ..sheet.pattern().clone() }));
            }
            if button(ui, icon::REDO, "Play this same pattern again") {
                sheet.add_place(None);
            }
            if button_if(ui, sheet.tune().order.len() > 1, icon::BIN, "Take it out of the order") {
                sheet.remove_place();
            }
            let place = sheet.cursor.place;
            if Button::new(icon::RESTART)
                .on(sheet.tune().loop_to == place)
                .help("The song loops back to here")
                .show(ui)
                .clicked()
            {
                sheet.tune_mut().loop_to = place;
            }
        });
        strip(ui, |ui| {
            let place = sheet.cursor.place;
            let count = sheet.tune().order.len();
            if button_if(ui, place > 0, icon::RAISE, "Play it earlier") {
                sheet.move_place(place - 1);
            }
            if button_if(ui, place + 1 < count, icon::LOWER, "Play it later") {
                sheet.move_place(place + 1);
            }
            let pattern = sheet.tune().order[sheet.cursor.place];
            let patterns = sheet.tune().patterns.len();
            ui.add_space(16.0);
            if button_if(ui, pattern > 0, '◀', "Play the pattern before this one here") {
                sheet.choose_pattern(pattern - 1);
            }
            if button_if(ui, pattern + 1 < patterns, '▶', "Play the next pattern here") {
                sheet.choose_pattern(pattern + 1);
            }
        });
        let playing = self.playhead().map(|playhead| playhead.0);
        look::scrolled(ui, "places", ui.available_rect_before_wrap(), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, pattern) in self.sheet.tune().order.clone().into_iter().enumerate() {
                let is_chosen = place == self.sheet.cursor.place;
                let (row, room) = list_row(ui, is_chosen);
                if is_chosen && std::mem::replace(&mut self.revealed[0], place) != place {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    self.sheet.go(Cursor { place, ..self.sheet.cursor });
                    self.follows = false;
                }
                if ui.is_rect_visible(room) {
                    let ink = if playing == Some(place) { colour::LIME } else { colour::PAPER };
                    controls::write(ui.painter(), room, &format!("Pattern {pattern}"), ink);
                    let mark =
                        if place == self.sheet.tune().loop_to { icon::RESTART.to_string() } else { String::new() };
                    look::fitted(ui.painter(), room.right_center(), Align2::RIGHT_CENTER, &mark, 1, colour::FOAM, 10.0);
                }
            }
        });
    }
}
