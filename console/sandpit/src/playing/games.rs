//! What the launcher and the crash screen ask of the console: to start a game, and to bisect a crash.

use super::{Bisect, ModOptions};
use sandpit_launcher::Games;
use sandpit_report::Diagnostic;
use sandpit_session::{Progress, RunOptions, Session, Verdict};
use sandpit_shop::{Shop, Target};
use std::path::Path;

pub struct Library(pub Shop);

impl Games for Library {
    fn start(&self, name: &str) -> Result<Session, Vec<Diagnostic>> {
        let started = super::start(&self.0, Target::Play(name.into()), ModOptions::default(), RunOptions::default());
        let mut session = started.map_err(|failure| failure.diagnostics)?;
        session.wait_for_frames();
        Ok(session)
    }

    fn bisect(&self, replay: &Path, progress: Progress) -> Result<Verdict, Vec<Diagnostic>> {
        Bisect::of(replay).verdict(&self.0, progress).map_err(|failure| failure.diagnostics)
    }
}
