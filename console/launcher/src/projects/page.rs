//! The page of one of the author's own games in the library.

use super::{Elsewhere, Own};
use crate::Launcher;
use crate::cartridge::Cover;
use crate::workshop::Workshop;
use crate::workshop::folder::{move_file, unused};
use egui::{Ui, vec2};
use sandpit_report::Diagnostic;
use sandpit_shop::Shop;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::{Confirm, Message};
use sandpit_window::{Screen, Stage};

pub struct ProjectPage {
    launcher: Launcher,
    own: Own,
    cover: Cover,
}

impl ProjectPage {
    pub fn new(launcher: &Launcher, own: Own) -> Self {
        Self { launcher: launcher.clone(), cover: Cover::of_folder(&own.folder, &own.title), own }
    }

    fn choices(&self, ui: &mut Ui, stage: &mut Stage) {
        let Own { folder, title, .. } = &self.own;
        if Row::new("Work on it").icon(icon::HAMMER).chosen(ui) {
            Workshop::open_game(&self.launcher, stage, folder);
        }
        if Row::new("Play").icon(icon::PLAY).chosen(ui) {
            match self.launcher.games.start_own(folder) {
                Ok(session) => stage.play(session),
                Err(reports) => stage.open(Message { title: format!("{title} cannot start"), reports }),
            }
        }
        if !sandpit_page::IN_BROWSER && Row::new("Copy its path").icon(icon::FOLDER).chosen(ui) {
            ui.ctx().copy_text(folder.to_string_lossy().into());
            stage.notices.say("Copied");
        }
        if Row::new("Remove").icon(icon::CROSS).chosen(ui) {
            let shop = self.launcher.shop.clone();
            let own = self.own.clone();
            let explanation = match own.is_at_home(&shop) {
                true => "Its folder moves to trash/ in the console's home.",
                false => "It leaves the library. Its folder stays where it is.",
            };
            stage.open(Confirm::new(format!("Remove {title}?"), explanation, "Remove", move |stage| {
                if stage.checked(remove(&shop, &own)).is_some() {
                    stage.back();
                }
            }));
        }
    }
}

fn remove(shop: &Shop, own: &Own) -> Result<(), Diagnostic> {
    if !own.is_at_home(shop) {
        return Elsewhere::set(shop, &own.folder, false);
    }
    let trash = shop.home().join("trash");
    let name = own.folder.file_name().unwrap_or_default().display();
    move_file(&own.folder, &unused(|number| trash.join(format!("{name}.{number}"))))
}

impl Screen for ProjectPage {
    fn title(&self) -> String {
        self.own.title.clone()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let (left, right) = look::columns(look::wide_page(ui, &self.own.title, "Your own game"), 130.0);
        look::scrolled(ui, "choices", left, |ui| self.choices(ui, stage));
        look::within(ui, "about", right, |ui| {
            look::card(ui, colour::SLATE, |ui| {
                let width = ui.available_width().min((right.height() - 44.0) * 16.0 / 9.0).clamp(16.0, 320.0).round();
                let (_, place) = ui.allocate_space(vec2(width, (width * 9.0 / 16.0).round()));
                self.cover.paint(ui, &self.launcher.shop, place);
                look::brief(ui, &self.own.folder.to_string_lossy(), colour::HAZE, 3);
            });
        });
    }
}
