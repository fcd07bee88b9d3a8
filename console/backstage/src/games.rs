//! What the launcher and the crash screen ask of the console: to start, bisect, test and export games.

use crate::{Backstage, ShopBuilder, ShopModules, Suspects, Test};
use sandpit_cart::Role;
use sandpit_launcher::{ExportForm, Games, Shipped, Tested, Tools};
use sandpit_lsp::Modules;
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Launch, Lineup, Progress, RunOptions, Session, Verdict};
use sandpit_shop::{ModChoice, Target};
use std::path::Path;
use std::sync::Arc;

impl Backstage {
    /// With its enabled mods.
    fn launch_installed(&self, name: &str, options: RunOptions) -> Launch {
        self.launch_of(Target::Play(name.into()), ModChoice { installed: true, ..ModChoice::default() }, options)
    }

    pub fn play(&self, name: &str, options: RunOptions) -> Result<Session, Vec<Diagnostic>> {
        ready(Session::start(self.launch_installed(name, options)))
    }
}

impl Games for Backstage {
    fn start(&self, name: &str) -> Result<Session, Vec<Diagnostic>> {
        self.play(name, RunOptions::default())
    }

    fn resume(&self, name: &str, state: &Path) -> Result<Session, Vec<Diagnostic>> {
        self.play(name, RunOptions { load_state: Some(state.into()), ..RunOptions::default() })
    }

    fn takes_save_back(&self, name: &str, state: &Path) -> bool {
        let mut launch = self.launch_installed(name, RunOptions::default());
        launch.saves_taken_back_by(state).is_ok_and(|owners| !owners.is_empty())
    }

    fn bisect(&self, replay: &Path, progress: Progress) -> Result<Verdict, Vec<Diagnostic>> {
        self.find_guilty(replay, &Suspects::default(), progress).map_err(|failure| failure.diagnostics)
    }

    fn launch(&self, lineup: Lineup) -> Launch {
        Backstage::launch(self, lineup, RunOptions::default())
    }
}

impl Tools for Backstage {
    fn start_own(&self, folder: &Path) -> Result<Session, Vec<Diagnostic>> {
        let builder = ShopBuilder::of_project(self.shop.clone(), folder);
        ready(Session::start(Backstage::launch(self, builder, RunOptions::default())))
    }

    fn test(&self, folder: &Path, game: Option<&Path>, tell: &mut dyn FnMut(Tested)) -> Result<(), Vec<Diagnostic>> {
        let tested = Test::of(folder, game).each(self, |title, verdict| tell(Tested { title: title.into(), verdict }));
        tested.map(drop).map_err(|failure| failure.diagnostics)
    }

    fn export(&self, folder: &Path, output: &Path, form: ExportForm, role: Role) -> Result<Shipped, Vec<Diagnostic>> {
        self.platform.export(&self.shop, folder, output, form, role).map_err(|failure| failure.diagnostics)
    }

    fn modules(&self) -> Arc<dyn Modules + Send + Sync> {
        Arc::new(ShopModules(self.shop.clone()))
    }
}

fn ready(started: Result<Session, Failure>) -> Result<Session, Vec<Diagnostic>> {
    let mut session = started.map_err(|failure| failure.diagnostics)?;
    session.wait_for_frames();
    Ok(session)
}
