//! Shows a game's licence, and then copies its source as a game of the author's own.

use super::free_folder;
use crate::Launcher;
use crate::workshop::Workshop;
use egui::Ui;
use sandpit_shop::Terms;
use sandpit_window::look::{self, colour};
use sandpit_window::menus::{Message, TextPrompt};
use sandpit_window::{Screen, Stage};

pub struct Remix {
    launcher: Launcher,
    game: String,
    terms: Terms,
}

impl Remix {
    pub fn offer(launcher: &Launcher, stage: &mut Stage, game: &str) {
        match launcher.shop.authoring().remix_terms(game) {
            Ok(terms) => stage.open(Self { launcher: launcher.clone(), game: game.into(), terms }),
            Err(failure) => stage.open(Message { title: "It cannot be remixed".into(), reports: failure.diagnostics }),
        }
    }

    fn explain(&self, ui: &mut Ui) {
        let Terms { authors, licence, licence_text, .. } = &self.terms;
        look::paragraph(
            ui,
            "You get a copy of its code, art and sound, to change as a game of your own.",
            colour::PAPER,
        );
        if !authors.is_empty() {
            look::caption(ui, "Authors");
            look::paragraph(ui, &authors.join(", "), colour::PAPER);
        }
        look::caption(ui, "Licence");
        match (licence, licence_text) {
            (None, None) => {
                let advice = "It names none. Ask its authors before you share what you make of it.";
                look::paragraph(ui, advice, colour::FLAME);
            }
            (licence, _) => licence.iter().for_each(|licence| look::paragraph(ui, licence, colour::SAND)),
        }
        for paragraph in licence_text.iter().flat_map(|text| text.split("\n\n")).take(200) {
            look::paragraph(ui, &paragraph.split_whitespace().collect::<Vec<_>>().join(" "), colour::MIST);
        }
    }

    fn ask_for_name(&self, stage: &mut Stage) {
        let launcher = self.launcher.clone();
        let game = self.game.clone();
        stage.open(TextPrompt::new("Name your game", &format!("{} Remix", self.terms.title), move |title, stage| {
            let (name, folder) = free_folder(&launcher.shop, title).map_err(|report| report.message)?;
            if name == game {
                return Err(super::taken(&name).message.into());
            }
            launcher
                .shop
                .authoring()
                .remix(&game, &folder, &name, title.trim())
                .map_err(|failure| failure.summary())?;
            Workshop::open_game(&launcher, stage, &folder);
            Ok(())
        }));
    }
}

impl Screen for Remix {
    fn title(&self) -> String {
        format!("Remix {}", self.terms.title)
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        match look::dialog(ui, &self.title(), colour::SAND, &["Remix", "Back"], |ui| self.explain(ui)) {
            Some(0) => self.ask_for_name(stage),
            Some(_) => stage.back(),
            None => {}
        }
    }
}
