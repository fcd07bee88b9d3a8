//! The workshop's door, in a running game: make a mod, or take up a mod or the game itself.

use super::project::Project;
use crate::picker::Picker;
use crate::{Launcher, game_name, mods, projects};
use egui::Ui;
use sandpit_report::Diagnostic;
use sandpit_shop::Shop;
use sandpit_starter::Start;
use sandpit_window::Stage;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::TextPrompt;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Welcome {
    game: String,
    /// Where the game is, if it is the author's.
    own: Option<PathBuf>,
    takes_mods: bool,
    mods: Vec<PathBuf>,
}

impl Welcome {
    pub fn read(shop: &Shop, stage: &mut Stage) -> Self {
        let Some(session) = stage.session() else { return Self::default() };
        let game = game_name(session).to_owned();
        // One whose manifest is broken is listed all the same, or there would be no way to mend it.
        let made =
            projects::list(shop).into_iter().filter(|it| it.is_mod && it.game.as_ref().is_none_or(|it| *it == game));
        let loaded = session.own_mods().iter().filter_map(|folder| std::path::absolute(folder).ok());
        let mut mods: Vec<_> = made.map(|it| it.folder).chain(loaded).collect();
        mods.sort();
        mods.dedup();
        Self { own: session.own_game().map(Into::into), takes_mods: session.can_mod(), game, mods }
    }

    pub fn show(&self, ui: &mut Ui, stage: &mut Stage, launcher: &Launcher) {
        look::page(ui, "Workshop", &self.game, |ui| {
            if let Some(own) = &self.own {
                if Row::new("Work on the game").icon(icon::HAMMER).chosen(ui) {
                    launcher.bench.replace(Some(Project::new(launcher, own, false)));
                }
                stage.way_out_row(ui);
                ui.add_space(6.0);
            }
            if self.takes_mods {
                self.mod_rows(ui, stage, launcher);
            }
        });
    }

    fn mod_rows(&self, ui: &mut Ui, stage: &mut Stage, launcher: &Launcher) {
        let note = "Code, sprites, maps and sounds, beside the running game";
        if Row::new("Make a new mod").icon(icon::PLUS).note(note, colour::MIST).chosen(ui) {
            let launcher = launcher.clone();
            let game = self.game.clone();
            stage.open(TextPrompt::new("Name your mod", "", move |title, stage| {
                let folder =
                    create(&launcher.shop, &game, title.trim()).map_err(|report| report.message.to_string())?;
                take_up(&launcher, stage, &folder);
                Ok(())
            }));
        }
        if Row::new("Open a mod's folder").icon(icon::FOLDER).chosen(ui) {
            let launcher = launcher.clone();
            let game = self.game.clone();
            stage.open(Picker::of_folders("Open a mod", move |folder, stage| {
                match launcher.shop.packages().about(Path::new(folder)) {
                    Ok(about) if about.game.as_ref() == Some(&game) => take_up(&launcher, stage, Path::new(folder)),
                    Ok(about) => {
                        stage.notices.fail(Diagnostic::error(format!("{} is not a mod for {game}", about.name)))
                    }
                    Err(failure) => stage.notices.fail_all(failure.diagnostics),
                }
            }));
        }
        if !self.mods.is_empty() {
            look::caption(ui, "Yours");
        }
        for folder in &self.mods {
            let row =
                Row::new(folder.file_name().unwrap_or_default().to_string_lossy()).id(ui.make_persistent_id(folder));
            if row.icon(icon::MOD).chosen(ui) {
                take_up(launcher, stage, folder);
            }
        }
    }
}

fn take_up(launcher: &Launcher, stage: &mut Stage, folder: &Path) {
    let project = Project::new(launcher, folder, true);
    let is_it = |loaded: &PathBuf| std::path::absolute(loaded).is_ok_and(|loaded| loaded == project.folder);
    let unloaded = stage.session().filter(|session| !session.own_mods().iter().any(is_it));
    if let Some(applied) = unloaded.map(|session| session.add_mod(&project.folder)) {
        mods::settle(stage, applied);
    }
    launcher.bench.replace(Some(project));
}

/// A name as a package or a file may have it: `Glass Cannon!` becomes `glass-cannon`.
pub fn plain_name(title: &str) -> Result<String, Diagnostic> {
    match sandpit_cart::Identity::name_for(title) {
        name if name.is_empty() => Err(Diagnostic::error("Use at least one of the letters a to z, or a digit.")),
        name => Ok(name),
    }
}

fn create(shop: &Shop, game: &str, title: &str) -> Result<PathBuf, Diagnostic> {
    let (name, folder) = projects::free_folder(shop, title)?;
    if name == game {
        return Err(projects::taken(&name));
    }
    sandpit_starter::write(&folder, Start::ModOf(game), Some(title)).map(|_| folder)
}
