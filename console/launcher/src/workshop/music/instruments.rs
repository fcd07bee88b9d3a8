//! A song's instruments, which are made in the sound designer or taken from the project's sounds.

use super::grid::ink_of_instrument;
use super::{Tab, Tracker};
use crate::workshop::easel::controls::{self, button, button_if, gap, list_row, strip};
use crate::workshop::editor::{Desk, extension};
use crate::workshop::folder::Folder;
use crate::workshop::sound::{designer::Designer, patch::Patch, presets::INSTRUMENTS};
use egui::Ui;
use sandpit_import::tune::Instrument;
use sandpit_window::look::{self, colour, icon};

/// A longer file of TOML is data.
const LONGEST_PATCH: usize = 16 << 10;

#[derive(Default)]
pub struct Instruments {
    designer: Designer,
    /// The project's sounds, while one is being chosen.
    offered: Option<Vec<Instrument>>,
    /// Whether a change is still to be heard.
    is_changed: bool,
}

fn sounds_of(desk: &Desk) -> Vec<Instrument> {
    let instrument = |path: String| {
        let patch =
            Patch::of_file(&sandpit_session::files::read(&desk.folder.join(&path), LONGEST_PATCH).ok()?).ok()?;
        let name = sandpit_import::asset_name(sandpit_import_art::file_name(&path));
        Instrument::new(&name, &patch.as_table()).ok().filter(|instrument| instrument.table.contains("wave"))
    };
    let files = Folder::read(desk.folder).files.into_iter();
    files.filter(|path| extension(path) == "toml").filter_map(instrument).collect()
}

impl Tracker {
    fn try_instrument(&mut self) {
        self.player.borrow_mut().tap(&self.chosen_instrument(), self.lowest_key() as u8);
    }

    fn take_up(&mut self, instrument: Instrument) {
        self.sheet.instrument = self.sheet.add_instrument(instrument).unwrap_or(self.sheet.instrument);
        self.instruments.offered = None;
        self.tab = Tab::Instrument;
        self.try_instrument();
    }

    pub(super) fn instrument_list(&mut self, ui: &mut Ui, desk: &Desk) {
        strip(ui, |ui| {
            let has_any = !self.sheet.tune().instruments.is_empty();
            if button(ui, icon::PLUS, "Add an instrument") {
                Instrument::new("new", INSTRUMENTS[0].1).into_iter().for_each(|new| self.take_up(new));
            }
            if button_if(ui, has_any, icon::TWIN, "Add a copy of this instrument") {
                self.take_up(self.chosen_instrument());
            }
            if button(ui, icon::FOLDER, "Make an instrument of one of the project's sounds") {
                self.instruments.offered = Some(sounds_of(desk));
                self.tab = Tab::Instrument;
            }
            if button_if(ui, has_any, icon::BIN, "Delete this instrument. Its notes stay") {
                self.sheet.remove_instrument();
            }
        });
        look::scrolled(ui, "list", ui.available_rect_before_wrap(), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for index in 0..self.sheet.tune().instruments.len() {
                let is_chosen = index == self.sheet.instrument;
                let (row, room) = list_row(ui, is_chosen);
                let name = format!("{index:X} {}", self.sheet.tune().instruments[index].name);
                controls::write(ui.painter(), room, &name, ink_of_instrument(index));
                if is_chosen && std::mem::replace(&mut self.revealed[1], index) != index {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    self.sheet.instrument = index;
                    self.instruments.offered = None;
                    self.try_instrument();
                }
                if row.double_clicked() {
                    self.tab = Tab::Instrument;
                }
            }
        });
    }

    pub(super) fn instrument_tab(&mut self, ui: &mut Ui) {
        if let Some(offered) = self.instruments.offered.clone() {
            let invitation = if offered.is_empty() {
                "The project has no sounds yet."
            } else {
                "Make an instrument of which sound?"
            };
            look::paragraph(ui, invitation, colour::MIST);
            for instrument in offered {
                let (row, room) = list_row(ui, false);
                controls::write(ui.painter(), room, &instrument.name, colour::PAPER);
                if row.clicked() {
                    self.take_up(instrument);
                }
            }
            return;
        }
        let before = self.chosen_instrument();
        let Ok(mut patch) = Patch::of_table(&before.table) else {
            return look::paragraph(ui, "This song has no instruments yet. + adds one.", colour::MIST);
        };
        strip(ui, |ui| {
            controls::field(ui, "Instrument's name", 70.0, &before.name)
                .into_iter()
                .for_each(|name| self.sheet.rename_instrument(&name));
            gap(ui);
            self.instruments.designer.wave_buttons(ui, &mut patch);
        });
        self.instruments.designer.show(ui, &mut patch);
        if patch.tone != before.tone {
            let index = self.sheet.instrument;
            let instrument = &mut self.sheet.tune_mut().instruments[index];
            instrument.table = patch.text();
            instrument.tone = patch.tone;
            self.instruments.is_changed = true;
        }
        if !controls::is_held(ui) && std::mem::take(&mut self.instruments.is_changed) && self.cue.is_none() {
            self.try_instrument();
        }
    }
}
