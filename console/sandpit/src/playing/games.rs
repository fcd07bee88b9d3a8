//! What the launcher and the crash screen ask of the console: to start, bisect, test and export games.

use super::{Bisect, ModOptions, ShopBuilder};
use crate::editing::ShopModules;
use crate::shop::Export;
use crate::testing::Test;
use sandpit_cart::Role;
use sandpit_launcher::{ExportForm, Games, Shipped, Tested, Tools};
use sandpit_lsp::Modules;
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Launch, Lineup, Progress, RunOptions, Session, Verdict};
use sandpit_shop::{Shop, Target};
use std::path::Path;
use std::sync::Arc;

pub struct Library(pub Shop);

impl Library {
    fn play(&self, name: &str, options: RunOptions) -> Result<Session, Vec<Diagnostic>> {
        ready(super::start(&self.0, Target::Play(name.into()), ModOptions::default(), options))
    }
}

impl Games for Library {
    fn start(&self, name: &str) -> Result<Session, Vec<Diagnostic>> {
        self.play(name, RunOptions::default())
    }

    fn resume(&self, name: &str, state: &Path) -> Result<Session, Vec<Diagnostic>> {
        self.play(name, RunOptions { load_state: Some(state.into()), ..RunOptions::default() })
    }

    fn takes_save_back(&self, name: &str, state: &Path) -> bool {
        let mut launch =
            super::launch_of(&self.0, Target::Play(name.into()), ModOptions::default(), RunOptions::default());
        launch.saves_taken_back_by(state).is_ok_and(|owners| !owners.is_empty())
    }

    fn bisect(&self, replay: &Path, progress: Progress) -> Result<Verdict, Vec<Diagnostic>> {
        Bisect::of(replay).verdict(&self.0, progress).map_err(|failure| failure.diagnostics)
    }

    fn launch(&self, lineup: Lineup) -> Launch {
        super::launch(&self.0, lineup, RunOptions::default())
    }
}

impl Tools for Library {
    fn start_own(&self, folder: &Path) -> Result<Session, Vec<Diagnostic>> {
        let builder = ShopBuilder::of_project(self.0.clone(), folder);
        ready(Session::start(super::launch(&self.0, builder, RunOptions::default())))
    }

    fn test(&self, folder: &Path, game: Option<&Path>, tell: &mut dyn FnMut(Tested)) -> Result<(), Vec<Diagnostic>> {
        let tested = Test::of(folder, game).each(|title, verdict| tell(Tested { title: title.into(), verdict }));
        tested.map(drop).map_err(|failure| failure.diagnostics)
    }

    fn export(&self, folder: &Path, output: &Path, form: ExportForm, role: Role) -> Result<Shipped, Vec<Diagnostic>> {
        let mut shipped = Shipped::default();
        let written = Export::of(folder, output, form, role).write(&self.0, |export| {
            shipped = Shipped { warnings: export.warnings.clone(), new_key: export.new_key.clone() };
        });
        written.map(|_| shipped).map_err(|failure| failure.diagnostics)
    }

    fn modules(&self) -> Arc<dyn Modules + Send + Sync> {
        Arc::new(ShopModules(self.0.clone()))
    }
}

fn ready(started: Result<Session, Failure>) -> Result<Session, Vec<Diagnostic>> {
    let mut session = started.map_err(|failure| failure.diagnostics)?;
    session.wait_for_frames();
    Ok(session)
}
