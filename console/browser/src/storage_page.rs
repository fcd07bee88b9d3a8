//! The screen on which a player takes away what the browser keeps, and brings it back.

use crate::{Contents, archive};
use egui::Ui;
use sandpit_page::{Choice, DOWNLOADS};
use sandpit_report::Diagnostic;
use sandpit_session::files::{self, cannot_write};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::{Confirm, Message};
use sandpit_window::{Screen, Stage};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// How the comment of a home's zip starts. Whose home it is follows.
const FORMAT: &str = "Sandpit home 1 of ";
const CONSOLE: &str = "the console";
const UNPACKED: &str = "/unpacked";

/// A folder that the player has agreed to have as the home. The console must close before it can be.
pub(crate) type NewHome = Rc<Cell<Option<PathBuf>>>;

pub(crate) fn move_in(unpacked: &Path) -> Result<(), Diagnostic> {
    let home = sandpit_session::home();
    std::fs::remove_dir_all(&home).and_then(|()| std::fs::rename(unpacked, &home)).map_err(cannot_write(&home))
}

pub(crate) struct StoragePage {
    contents: Rc<dyn Contents>,
    new_home: NewHome,
    awaited: Option<Awaited>,
}

#[derive(Clone, Copy)]
enum Awaited {
    Home,
    Replay,
}

/// The site has one home, and each exported game its own.
fn owner(stage: &Stage) -> &str {
    stage.game.as_ref().filter(|_| !stage.has_library()).map_or(CONSOLE, |game| game.name())
}

fn download_home(stage: &mut Stage) {
    stage.session().into_iter().for_each(|session| session.keep_changes());
    let owner = owner(stage);
    let file = Path::new(DOWNLOADS).join(format!("{}-files.zip", if owner == CONSOLE { "sandpit" } else { owner }));
    let packed = archive::pack(stage.home(), &format!("{FORMAT}{owner}"), &file);
    stage.checked(packed);
}

fn download_replay(stage: &mut Stage) {
    let Some(game) = &mut stage.game else { return };
    let file = Path::new(DOWNLOADS).join(format!("{}.replay", game.name()));
    let written = files::write(&file, &game.session.replay().to_bytes());
    stage.checked(written);
}

impl StoragePage {
    pub fn new(contents: &Rc<dyn Contents>, new_home: &NewHome) -> Self {
        Self { contents: contents.clone(), new_home: new_home.clone(), awaited: None }
    }

    fn ask_for(&mut self, awaited: Awaited) {
        self.awaited = Some(awaited);
        sandpit_page::ask_for(Choice::File);
    }

    fn rows(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let explanation = "Saves, settings and all else are kept in this browser, and go if its data is cleared.";
        look::paragraph(ui, explanation, colour::MIST);
        ui.add_space(4.0);
        if Row::new("Download them all").icon(icon::LOWER).chosen(ui) {
            download_home(stage);
        }
        if Row::new("Load a download").icon(icon::RAISE).chosen(ui) {
            self.ask_for(Awaited::Home);
        }
        look::caption(ui, "Replays");
        if stage.game.is_some() && Row::new("Save this run").icon(icon::RECORD).chosen(ui) {
            download_replay(stage);
        }
        if Row::new("Play one").icon(icon::PLAY).chosen(ui) {
            self.ask_for(Awaited::Replay);
        }
    }

    fn offer_home(&self, stage: &mut Stage, file: &Path) -> Result<(), Vec<Diagnostic>> {
        let accept = |comment: &str| match comment.strip_prefix(FORMAT) {
            Some(whose) if whose == owner(stage) => Ok(()),
            Some(whose) => Err(format!("it holds the files of {whose}")),
            None => Err("it was not made by \"Download them all\", or by a later console".into()),
        };
        archive::unpack(file, Path::new(UNPACKED), accept).map_err(|report| vec![report])?;
        let explanation =
            "All that this browser keeps for it now is lost. Load only your own: it brings its permissions.";
        let new_home = self.new_home.clone();
        let agree = move |_: &mut Stage| new_home.set(Some(UNPACKED.into()));
        stage.open(Confirm::new("Replace your files?".into(), explanation, "Replace", agree));
        Ok(())
    }

    fn play_replay(&self, stage: &mut Stage, file: &Path) -> Result<(), Vec<Diagnostic>> {
        let session = self.contents.replay(file)?;
        stage.put_game_away();
        stage.play(session);
        Ok(())
    }
}

impl Screen for StoragePage {
    fn title(&self) -> String {
        "Your files".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        look::page(ui, &self.title(), "", |ui| self.rows(ui, stage));
        let taken = match self.awaited.zip(sandpit_page::chosen()) {
            Some((Awaited::Home, file)) => self.offer_home(stage, &file),
            Some((Awaited::Replay, file)) => self.play_replay(stage, &file),
            None => Ok(()),
        };
        if let Err(reports) = taken {
            stage.open(Message { title: "It cannot be loaded".into(), reports });
        }
    }
}
