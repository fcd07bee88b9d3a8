//! The page for scaling, full screen, the CRT look, the volume and the language.

use crate::look::{self, Row, colour};
use crate::preferences::FULL_VOLUME;
use crate::scaling::Scaling;
use crate::stage::{Screen, Stage};

pub struct DisplayPage;

impl Screen for DisplayPage {
    fn title(&self) -> String {
        "Picture and sound".into()
    }

    fn show(&mut self, ui: &mut egui::Ui, stage: &mut Stage) {
        look::page(ui, &self.title(), "For every game", |ui| {
            let (name, note, other) = match stage.preferences.scaling {
                Scaling::Integer => {
                    ("Whole pixels", "Every pixel is the same size; there may be a border", Scaling::Fit)
                }
                Scaling::Fit => ("Fit the window", "As large as the window allows", Scaling::Integer),
            };
            if Row::new("Scaling").value(name).note(note, colour::MIST).stepper(ui) != 0 {
                stage.prefer(|preferences| preferences.scaling = other);
            }
            if Row::new("Full screen").switch(ui, stage.preferences.full_screen) {
                stage.prefer(|preferences| preferences.full_screen ^= true);
            }
            let crt = Row::new("CRT").note("Scan lines and glow, as on an old television", colour::MIST);
            if !sandpit_page::IN_BROWSER && crt.switch(ui, stage.preferences.crt) {
                stage.prefer(|preferences| preferences.crt ^= true);
            }
            let volume = stage.preferences.volume;
            let row = Row::new("Volume").value(format!("{volume}%"));
            if let Some(volume) = row.slider(ui, volume.into(), [0.0, FULL_VOLUME.into()], 5.0) {
                stage.prefer(|preferences| preferences.volume = volume as u8);
            }
            let language = match (&stage.speaking.chosen, &stage.speaking.phrasebook.name) {
                (None, _) => "As the system's".into(),
                (Some(language), Some(name)) if language.as_str() == language.base() => name.clone(),
                (Some(language), _) => language.to_string(),
            };
            match Row::new("Language").value(language).stepper(ui) {
                0 => {}
                steps => stage.step_language(steps),
            }
            if Row::new("Credits").chosen(ui) {
                stage.open(Credits);
            }
        });
    }
}

struct Credits;

impl Screen for Credits {
    fn title(&self) -> String {
        "Credits".into()
    }

    fn show(&mut self, ui: &mut egui::Ui, stage: &mut Stage) {
        let credits = |ui: &mut egui::Ui| look::paragraph(ui, sandpit_raster::FONT_CREDITS.trim_end(), colour::MIST);
        if look::dialog(ui, &self.title(), colour::SAND, &["Close"], credits).is_some() {
            stage.back();
        }
    }
}
