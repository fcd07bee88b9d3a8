//! What a package says of itself, and a game's screen.

use super::{LABEL_WIDTH, ManifestForm, items, label, number, set, text};
use egui::Ui;
use sandpit_cart::Screen;
use sandpit_window::look::{self, Button, Row, colour};
use toml_edit::{Item, Value};

const SIZES: [[u32; 2]; 5] = [[128, 128], [240, 136], [320, 180], [480, 270], [640, 360]];

impl ManifestForm {
    pub(super) fn about(&mut self, ui: &mut Ui) {
        let names = |typed: &str| Some(items(typed).collect::<Value>()).filter(|_| items(typed).next().is_some());
        self.row(ui, "Title", &["title"], "", text);
        self.row(ui, "Description", &["description"], "A sentence for the library", text);
        self.row(ui, "Authors", &["authors"], "Names, with commas between", names);
        self.row(ui, "Version", &["version"], "0.0.0", text);
        self.row(ui, "Licence", &["license"], "Such as MIT or CC-BY-4.0. Remix shows it", text);
        self.row(ui, "Home page", &["homepage"], "https://", text);
        self.row(ui, "Package name", &["package"], "Saves and mods go by it", text);
        if self.get(&["mod"]).is_some() {
            self.row(ui, "A mod of", &["mod", "game"], "", text);
            return self.row(ui, "For its API", &["mod", "api"], "Such as ^1.0", text);
        }
        look::caption(ui, "Screen");
        self.screen(ui);
        look::caption(ui, "Players");
        self.switch(ui, "May freeze and rewind it", &["console", "rewind"], true, false);
        self.switch(ui, "May mod and remix it", &["sealed"], false, true);
    }

    fn screen(&mut self, ui: &mut Ui) {
        let usual = Screen::default();
        let sides = [("width", usual.width), ("height", usual.height)];
        let size = sides.map(|(side, usual)| self.spelt(&["screen", side]).parse().unwrap_or(usual));
        ui.horizontal(|ui| {
            label(ui, "Pixels", LABEL_WIDTH);
            for ((side, _), pixels) in sides.into_iter().zip(size) {
                if let Some(typed) = self.field(ui, &["screen", side], pixels.to_string(), side, 44.0) {
                    self.change(|manifest| set(manifest, &["screen", side], number(&typed)));
                }
            }
        });
        ui.horizontal(|ui| {
            label(ui, "", LABEL_WIDTH);
            for preset @ [width, height] in SIZES {
                if Button::new(format!("{width}×{height}")).on(preset == size).show(ui).clicked() {
                    self.change(|manifest| {
                        set(manifest, &["screen", "width"], Some(i64::from(width).into()));
                        set(manifest, &["screen", "height"], Some(i64::from(height).into()));
                    });
                }
            }
        });
        if size != [usual.width, usual.height] {
            look::paragraph(ui, "Code reads the size as $screen.width and $screen.height.", colour::HAZE);
        }
    }

    /// The key is left out while it has its `usual` value. The switch may show its opposite.
    fn switch(&mut self, ui: &mut Ui, name: &str, keys: &[&str], usual: bool, is_opposite: bool) {
        let value = self.get(keys).and_then(Item::as_bool).unwrap_or(usual);
        if Row::new(name).switch(ui, value != is_opposite) {
            self.change(|manifest| set(manifest, keys, (value == usual).then_some((!usual).into())));
        }
    }
}
