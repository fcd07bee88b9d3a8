//! A game's page in the library.

use crate::browse::Browse;
use crate::cartridge::Cover;
use crate::mods::{Faults, ModList};
use crate::permissions::Permissions;
use crate::updates::Versions;
use crate::{Launcher, install, installed};
use egui::{Ui, vec2};
use sandpit_report::Diagnostic;
use sandpit_session::{Session, Slot};
use sandpit_shop::{About, Installed};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::{Message, ask_about_save};
use sandpit_window::{Screen, Stage};
use std::path::PathBuf;

pub struct Detail {
    launcher: Launcher,
    game: Installed,
    cover: Cover,
    mods: String,
    faults: Faults,
    /// When Play was chosen. A build may take a while, so the page first gets to say that it has begun.
    starting: Option<f64>,
    /// The state that the player left on quitting, if there is one.
    left_at: Option<PathBuf>,
}

impl Detail {
    pub fn new(launcher: Launcher, game: Installed) -> Self {
        let cover = Cover::new(&game.about.name, &game.about.title);
        Self { launcher, game, cover, mods: String::new(), faults: Faults::default(), starting: None, left_at: None }
    }

    fn choices(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let (shop, About { name, title, .. }) = (&self.launcher.shop, &self.game.about);
        if let Some(state) = &self.left_at
            && Row::new("Continue").icon(icon::PLAY).chosen(ui)
        {
            self.go_on_from(state.clone(), stage);
        }
        if Row::new("Play").icon(icon::PLAY).value(if self.starting.is_some() { "Starting…" } else { "" }).chosen(ui)
        {
            self.starting = Some(ui.ctx().time());
        }
        let faults = self.faults.of_game(name).unwrap_or_default();
        if Row::new("Mods").icon(icon::MOD).value(&self.mods).note(faults, colour::FLAME).chosen(ui) {
            stage.open(ModList::new(shop, name, title));
        }
        if Row::new("Permissions").icon(icon::KEY).chosen(ui) {
            stage.open(Permissions::new(shop, name));
        }
        if Row::new("Browse for mods").icon(icon::SEARCH).chosen(ui) {
            stage.open(Browse::new(shop, Some(name)));
        }
        if Row::new("Remix").icon(icon::HAMMER).chosen(ui) {
            crate::projects::Remix::offer(&self.launcher, stage, name);
        }
        #[cfg(feature = "online")]
        if Row::new("Invite").icon(icon::GLOBE).chosen(ui) {
            self.start(stage);
            if stage.session().is_some() {
                stage.open(crate::online::Invite::new(shop));
            }
        }
        Versions::row(ui, stage, shop, &self.game);
        if !self.game.bundled && Row::new("Remove").icon(icon::CROSS).chosen(ui) {
            stage.open(install::removal(shop, &self.game.about));
        }
    }

    fn start(&self, stage: &mut Stage) {
        play(stage, &self.game.about.title, self.launcher.games.start(&self.game.about.name));
    }

    fn go_on_from(&self, state: PathBuf, stage: &mut Stage) {
        let (games, About { name, title, .. }) = (self.launcher.games.clone(), self.game.about.clone());
        let takes_save_back = games.takes_save_back(&name, &state);
        let resume = move |stage: &mut Stage| play(stage, &title, games.resume(&name, &state));
        if takes_save_back { stage.open(ask_about_save(resume)) } else { resume(stage) }
    }
}

fn play(stage: &mut Stage, title: &str, started: Result<Session, Vec<Diagnostic>>) {
    match started {
        Ok(session) => stage.play(session),
        Err(reports) => stage.open(Message { title: format!("{title} cannot start"), reports }),
    }
}

impl Screen for Detail {
    fn title(&self) -> String {
        self.game.about.title.clone()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let all = installed(&self.launcher.shop, stage);
        let name = self.game.about.name.clone();
        let mods: Vec<_> = all.iter().filter(|it| it.about.game.as_ref() == Some(&name)).map(|it| it.enabled).collect();
        self.mods = match mods.len() {
            0 => "None".into(),
            total => format!("{} of {total} on", mods.iter().filter(|&&enabled| enabled).count()),
        };
        self.left_at = Some(Slot::Continue.path(stage.home(), &self.game.about.identity())).filter(|it| it.exists());
        self.faults.look_at(&self.launcher.shop, vec![name.clone()]);
        match all.into_iter().find(|it| it.about.name == name) {
            Some(game) => self.game = game,
            None => stage.back(),
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.faults.poll(ui.ctx());
        let about = &self.game.about;
        let body = look::wide_page(ui, &about.title, &format!("Version {}", about.version));
        let (left, right) = look::columns(body, 130.0);
        look::within(ui, "about", right, |ui| {
            look::card(ui, colour::SLATE, |ui| {
                let width = ui.available_width().min((right.height() - 72.0) * 16.0 / 9.0).clamp(16.0, 320.0);
                let (_, line) = ui.allocate_space(vec2(ui.available_width(), (width * 9.0 / 16.0).round() + 4.0));
                let place = egui::Rect::from_center_size(line.center(), vec2(width.round(), line.height() - 4.0));
                self.cover.paint(ui, &self.launcher.shop, place);
                if !about.description.is_empty() {
                    look::brief(ui, &about.description, colour::PAPER, 3);
                }
                look::brief(ui, &install::origin(&about.origin), colour::HAZE, 1);
            });
        });
        look::scrolled(ui, "choices", left, |ui| self.choices(ui, stage));
        if self.starting.take_if(|chosen| *chosen < ui.ctx().time()).is_some() {
            self.start(stage);
        } else if self.starting.is_some() {
            ui.ctx().request_repaint();
        }
    }
}
