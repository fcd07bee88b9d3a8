//! The screen that starts a game from a template, or opens one from a folder.

use super::{Elsewhere, Own, free_folder};
use crate::Launcher;
use crate::cartridge::{paint_cover, read_png, texture};
use crate::picker::Picker;
use crate::workshop::Workshop;
use egui::{TextureHandle, Ui, Vec2, vec2};
use sandpit_report::Diagnostic;
use sandpit_starter::{Start, TEMPLATES, Template};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::TextPrompt;
use sandpit_window::{Screen, Stage};

pub struct NewGame {
    launcher: Launcher,
    /// The template that last had the focus, and its picture.
    shown: usize,
    picture: Option<TextureHandle>,
}

impl NewGame {
    pub fn new(launcher: &Launcher) -> Self {
        Self { launcher: launcher.clone(), shown: 0, picture: None }
    }

    fn choices(&mut self, ui: &mut Ui, stage: &mut Stage) {
        for (index, template) in TEMPLATES.iter().enumerate() {
            let response = Row::new(crate::capitalized(template.name)).icon(icon::CART).show(ui);
            if look::is_lit(&response) && self.shown != index {
                self.shown = index;
                self.picture = None;
            }
            if response.clicked() {
                self.ask_for_name(stage, template);
            }
        }
        ui.add_space(6.0);
        if Row::new("Open a folder").icon(icon::FOLDER).chosen(ui) {
            let launcher = self.launcher.clone();
            stage.open(Picker::of_folders("Open a game", move |folder, stage| {
                let opened = open_folder(&launcher, stage, folder);
                stage.checked(opened);
            }));
        }
        ui.add_space(4.0);
        look::paragraph(ui, "Or choose Remix on any game's page in the library.", colour::MIST);
    }

    fn ask_for_name(&self, stage: &mut Stage, template: &'static Template) {
        let launcher = self.launcher.clone();
        stage.open(TextPrompt::new("Name your game", "", move |title, stage| {
            let (_, folder) = free_folder(&launcher.shop, title).map_err(|report| report.message)?;
            sandpit_starter::write(&folder, Start::Game(template), Some(title.trim()))
                .map_err(|report| report.message)?;
            Workshop::open_game(&launcher, stage, &folder);
            Ok(())
        }));
    }
}

fn open_folder(launcher: &Launcher, stage: &mut Stage, typed: &str) -> Result<(), Diagnostic> {
    let folder = std::path::absolute(typed).ok().filter(|folder| folder.is_dir());
    match folder.and_then(|folder| Own::read(&launcher.shop, folder)) {
        None => Err(Diagnostic::error(format!("{typed} is not a game's folder: it has no pit.toml"))),
        Some(own) if own.is_mod => {
            Err(Diagnostic::error(format!("{} is a mod: start its game, and press F2", own.title)))
        }
        Some(own) => {
            Workshop::open_game(launcher, stage, &own.folder);
            if own.is_at_home(&launcher.shop) { Ok(()) } else { Elsewhere::set(&launcher.shop, &own.folder, true) }
        }
    }
}

impl Screen for NewGame {
    fn title(&self) -> String {
        "New game".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let (left, right) = look::columns(look::wide_page(ui, "New game", "Start from one that already plays"), 130.0);
        look::scrolled(ui, "choices", left, |ui| self.choices(ui, stage));
        let template = &TEMPLATES[self.shown];
        if self.picture.is_none() {
            self.picture = read_png(template.picture).ok().map(|image| texture(ui.ctx(), &image, Vec2::INFINITY));
        }
        look::within(ui, "about", right, |ui| {
            look::card(ui, colour::SLATE, |ui| {
                let width = ui.available_width().min((right.height() - 44.0) * 16.0 / 9.0).clamp(16.0, 320.0).round();
                let (_, place) = ui.allocate_space(vec2(width, (width * 9.0 / 16.0).round()));
                paint_cover(ui, self.picture.as_ref(), template.name, template.name, place);
                look::brief(ui, template.description, colour::PAPER, 3);
            });
        });
    }
}
