//! The menu that Escape opens.

use super::Confirm;
use super::backups::BackupsPage;
use super::controls::ControlsPage;
use super::display::DisplayPage;
use super::online::OnlinePage;
use super::settings::SettingsPage;
use super::states::StatesPage;
use crate::look::{self, Row, colour, icon};
use crate::stage::{Move, Screen, Stage};
use egui::{Color32, Ui};
use sandpit_devices::input::MenuEntry;
use sandpit_page::IN_BROWSER;
use sandpit_session::{ModState, ModStatus};

const KEYS: [(&str, &str); 8] = [
    ("F2", "Workshop"),
    ("F3", "Frame times"),
    ("F5", "Freeze"),
    ("F6", "Step a frame"),
    ("F7", "Hold to rewind"),
    ("F8", "Screenshot"),
    ("F9", "Save a GIF"),
    ("F11", "Full screen"),
];

/// The rest are counted, and the Mods page has them all.
const MOST_MODS_LISTED: usize = 6;
const WAYS_OUT_HEIGHT: f32 = 2.0 * Row::HEIGHT + 2.0;

#[derive(Default)]
pub(crate) struct PauseMenu {
    game: String,
    mods: Vec<ModStatus>,
    has_settings: bool,
    has_backups: bool,
    has_slots: bool,
    allows_rewind: bool,
    is_online: bool,
    can_invite: bool,
    is_guest: bool,
    entries: Vec<MenuEntry>,
}

impl Screen for PauseMenu {
    fn title(&self) -> String {
        "Paused".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        if let Some(session) = stage.session() {
            *self = Self {
                game: session.title().into(),
                mods: session.mods(),
                has_settings: !session.settings().is_empty() && !session.is_guest(),
                is_online: session.standing().is_some(),
                can_invite: session.can_be_hosted(),
                is_guest: session.is_guest(),
                has_backups: session.backups().len() > 1,
                has_slots: session.has_slots(),
                allows_rewind: session.allows_rewind(),
                entries: session.menu().to_vec(),
            };
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let body = look::wide_page(ui, &self.game, if self.is_online { "The game goes on" } else { "Paused" });
        let (left, right) = look::columns(body, 130.0);
        // The ways out stay in sight, however many entries the game and its mods add.
        let (choices, ways_out) = left.split_top_bottom_at_y(left.bottom() - WAYS_OUT_HEIGHT);
        look::scrolled(ui, "choices", choices.with_max_y(choices.bottom() - 4.0), |ui| self.choices(ui, stage));
        look::within(ui, "ways out", ways_out, |ui| look::after_the_rest(ui, |ui| ways_out_rows(ui, stage)));
        look::scrolled(ui, "about", right, |ui| {
            let takes_mods = stage.mod_host().is_some();
            if takes_mods || !self.mods.is_empty() {
                look::card(ui, colour::SLATE, |ui| self.mod_list(ui));
                ui.add_space(4.0);
            }
            let works = |&(key, _): &(&str, &str)| match key {
                "F2" => takes_mods,
                "F5" | "F6" | "F7" => self.allows_rewind,
                _ => true,
            };
            if !stage.is_touched {
                look::card(ui, colour::SLATE, |ui| key_list(ui, &Vec::from_iter(KEYS.into_iter().filter(works))));
            }
        });
    }
}

impl PauseMenu {
    fn choices(&self, ui: &mut Ui, stage: &mut Stage) {
        let takes_mods = stage.mod_host().is_some();
        if Row::new("Resume").icon(icon::PLAY).chosen(ui) {
            stage.resume();
        }
        if let Some(name) = stage.notices.slow_mod.clone().filter(|_| !self.is_guest)
            && Row::new(format!("Switch {name} off")).icon(icon::WARNING).chosen(ui)
        {
            stage.switch_mod_off(&name);
            stage.resume();
        }
        for entry in &self.entries {
            // A mod's entry bears the mod's mark, so that it cannot pass for the game's or the console's.
            let mark = if entry.owner.is_some() { icon::MOD } else { icon::CART };
            let row = Row::new(&entry.label).id(ui.make_persistent_id(("entry", entry.id()))).icon(mark);
            if row.chosen(ui) {
                stage.game.iter_mut().for_each(|game| game.controls.latch.choose(&entry.id()));
                stage.resume();
            }
        }
        if takes_mods && Row::new("Mods").icon(icon::MOD).chosen(ui) {
            stage.open_hosted(|host, session| host.mods(session));
        }
        if self.has_settings && Row::new("Settings").icon(icon::SLIDERS).chosen(ui) {
            stage.open(SettingsPage);
        }
        if Row::new("Controls").icon(icon::PAD).chosen(ui) {
            stage.open(ControlsPage::default());
        }
        if Row::new("Picture and sound").icon(icon::SCREEN).chosen(ui) {
            stage.open(DisplayPage);
        }
        if self.is_online && Row::new("Online").icon(icon::GLOBE).chosen(ui) {
            stage.open(OnlinePage::default());
        }
        if let Some(invite) = stage.host.as_ref().filter(|_| self.can_invite).and_then(|host| host.invite())
            && Row::new("Invite").icon(icon::GLOBE).chosen(ui)
        {
            stage.moves.push(Move::Open(invite));
        }
        if stage.workshop_host().is_some() && Row::new("Workshop").icon(icon::HAMMER).chosen(ui) {
            stage.open_workshop();
        }
        if self.has_backups && Row::new("Earlier saves").icon(icon::FOLDER).chosen(ui) {
            stage.open(BackupsPage::default());
        }
        if self.has_slots && Row::new("States").icon(icon::FILE).chosen(ui) {
            stage.open(StatesPage::default());
        }
        if IN_BROWSER && Row::new("Your files").icon(icon::FOLDER).chosen(ui) {
            stage.open_storage_page();
        }
    }

    fn mod_list(&self, ui: &mut Ui) {
        look::caption(ui, "Mods");
        if self.mods.is_empty() {
            look::paragraph(
                ui,
                look::invite_drop(
                    ui,
                    "None is on. Drop one on this window, or make your own in the workshop.",
                    "None is on. You can make your own in the workshop.",
                ),
                colour::MIST,
            );
        }
        for status in self.mods.iter().take(MOST_MODS_LISTED) {
            let (summary, tone) = mod_summary(status);
            ui.columns(2, |columns| {
                look::brief(&mut columns[0], &format!("{} {}", status.name, status.version), colour::PAPER, 1);
                look::brief(&mut columns[1], &summary, tone, 1);
            });
        }
        if self.mods.len() > MOST_MODS_LISTED {
            look::paragraph(ui, &format!("and {} more", self.mods.len() - MOST_MODS_LISTED), colour::MIST);
        }
    }
}

fn ways_out_rows(ui: &mut Ui, stage: &mut Stage) {
    let is_guest = stage.session().is_some_and(|session| session.is_guest());
    if !is_guest && Row::new("Restart").icon(icon::RESTART).chosen(ui) {
        let restart = |stage: &mut Stage| stage.start_over(|session| session.restart(true));
        // A page is often played with thumbs, which slip.
        if IN_BROWSER {
            stage.open(Confirm::new(
                "Restart the game?".into(),
                "What it has not saved will be lost.",
                "Restart",
                restart,
            ));
        } else {
            restart(stage);
        }
    }
    stage.way_out_row(ui);
}

/// What a mod costs or why it is not running, and the colour to say that in.
pub fn mod_summary(status: &ModStatus) -> (String, Color32) {
    match &status.state {
        ModState::Loaded => {
            let microseconds = status.cost.time.as_nanos().div_ceil(1000);
            (format!("{microseconds} µs, {}", look::byte_count(status.cost.memory)), colour::FOAM)
        }
        ModState::Off => ("Off".into(), colour::HAZE),
        ModState::Failed(report) => (report.message.to_string(), colour::EMBER),
    }
}

fn key_list(ui: &mut Ui, keys: &[(&str, &str)]) {
    look::caption(ui, "Keys");
    ui.columns(2, |columns| {
        for (column, keys) in columns.iter_mut().zip(keys.chunks(keys.len().div_ceil(2))) {
            for (key, meaning) in keys {
                let (_, rect) = column.allocate_space(egui::vec2(column.available_width(), 11.0));
                for (indent, text, colour) in [(0.0, key, colour::SAND), (22.0, meaning, colour::MIST)] {
                    let at = rect.min + egui::vec2(indent, 0.0);
                    look::fitted(column.painter(), at, egui::Align2::LEFT_TOP, text, 1, colour, rect.width() - indent);
                }
            }
        }
    });
}
