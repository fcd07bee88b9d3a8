//! Named sets of mods, to keep, come back to and share.

use crate::{checked, count, install, picker};
use egui::{Ui, vec2};
use sandpit_shop::Shop;
use sandpit_window::look::{self, Button, Row, colour, icon};
use sandpit_window::menus::{Confirm, TextPrompt};
use sandpit_window::{Screen, Stage};

pub struct Profiles {
    shop: Shop,
    game: String,
    names: Vec<String>,
}

impl Profiles {
    pub fn new(shop: &Shop, game: &str) -> Self {
        Self { shop: shop.clone(), game: game.into(), names: Vec::new() }
    }

    /// Asks where to write a profile's file, and suggests a name that no file has. A browser asks that itself.
    fn share(&self, name: &str, stage: &mut Stage) {
        let stem = format!("{}-{}", self.game, sandpit_cart::Identity::name_for(name));
        let stems = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let folder = picker::usual_folder();
        let free = stems.map(|stem| folder.join(stem + ".modset")).find(|path| !path.exists()).unwrap_or_default();
        let shop = self.shop.clone();
        let game = self.game.clone();
        let name = name.to_owned();
        let write = move |path: &str, stage: &mut Stage| {
            let path = std::path::Path::new(path.trim());
            if path.exists() {
                return Err("There is a file of that name already.".into());
            }
            let mods = shop.sets().export(&game, &name, path).map_err(|failure| failure.summary())?;
            stage.notices.say(format!("Wrote {} to {}", count(mods.len(), "mod"), path.display()));
            Ok(())
        };
        if !sandpit_page::IN_BROWSER {
            stage.open(TextPrompt::new("Write the set to", &free.to_string_lossy(), write));
        } else if let Err(why) = write(&free.to_string_lossy(), stage) {
            stage.notices.fail(sandpit_report::Diagnostic::error(why));
        }
    }

    fn line(&self, ui: &mut Ui, stage: &mut Stage, name: &str) {
        let (_, line) = ui.allocate_space(vec2(ui.available_width(), Row::HEIGHT));
        let row = Row::new(name).icon(icon::FOLDER).value("Use");
        if look::within(ui, name, line.with_max_x(line.right() - 104.0), |ui| row.chosen(ui))
            && checked(stage, self.shop.mods().use_profile(&self.game, name)).is_some()
        {
            super::apply(stage);
            stage.back();
        }
        let share = line.with_min_x(line.right() - 102.0).with_max_x(line.right() - 52.0);
        if Button::new("Share").show_at(ui, share, ui.make_persistent_id((name, "share"))).clicked() {
            self.share(name, stage);
        }
        if Button::new("Forget")
            .show_at(ui, line.with_min_x(line.right() - 50.0), ui.make_persistent_id((name, 0)))
            .clicked()
        {
            let shop = self.shop.clone();
            let game = self.game.clone();
            let name = name.to_owned();
            stage.open(Confirm::new(format!("Forget {name}?"), "Its mods stay installed.", "Forget", move |stage| {
                checked(stage, shop.mods().remove_profile(&game, &name));
            }));
        }
    }
}

impl Screen for Profiles {
    fn title(&self) -> String {
        "Profiles".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.names = checked(stage, self.shop.mods().profiles(&self.game)).unwrap_or_default();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        look::page(ui, "Profiles", &self.game, |ui| {
            look::paragraph(
                ui,
                "A profile remembers which mods are on, and their order. Share writes one file, with the mods and their settings, for a friend to drop on this window.",
                colour::MIST,
            );
            self.names.iter().for_each(|name| self.line(ui, stage, name));
            if Row::new("Keep the mods as they are now").icon(icon::PLUS).chosen(ui) {
                let shop = self.shop.clone();
                let game = self.game.clone();
                stage.open(TextPrompt::new("Name the profile", "", move |name, _| {
                    shop.mods().save_profile(&game, name.trim()).map_err(|failure| failure.summary())
                }));
            }
            if Row::new("Use a friend's set").icon(icon::CART).chosen(ui) {
                stage.open(install::picker(&self.shop));
            }
        });
    }
}
