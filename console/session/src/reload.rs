//! Brings a running game up to date with its sources and its set of mods.

use crate::{Failure, Session, Wanted};
use sandpit_machine::{Beginning, Busy, State};
use sandpit_report::Diagnostic;
use std::path::Path;
use std::time::{Duration, Instant};

/// How long the way back is replayed before the window gets a turn. An author may be painting meanwhile.
const SPRINT: Duration = Duration::from_millis(10);
/// A turn that has taken this long is taken for one that the edit is meant to end.
const ENDLESS_TURN: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    Live,
    /// Nothing has changed yet; a restart will bring it all in.
    NeedsRestart,
}

impl Session {
    /// Builds again after the mods, their order or their grants have changed, and applies that live where it is safe.
    pub fn sync_mods(&mut self) -> Result<Applied, Vec<Diagnostic>> {
        self.must_be_alone().map_err(|error| vec![error])?;
        self.wanted = Wanted::Chosen;
        let built = self.launch.builder.build(&self.wanted).map_err(|failure| failure.diagnostics)?;
        let settings = crate::settings::chosen(self.launch.keeping_home(), &built.lineup, &[]).unwrap_or_default();
        let is_live = self.machine.swap(&built.lineup, settings, true);
        self.tell();
        Ok(if is_live { Applied::Live } else { Applied::NeedsRestart })
    }

    /// Loads the mod in `folder` as `--mod` would have.
    pub fn add_mod(&mut self, folder: &Path) -> Result<Applied, Vec<Diagnostic>> {
        self.launch.builder.add_mod(folder);
        self.sync_mods()
    }

    /// Reloads whatever has been saved, and says whether anything changed. Call it every frame, even while paused.
    pub fn reload_if_saved(&mut self) -> bool {
        let is_stale =
            self.launch.options.replay.is_none() && self.gathering.is_none() && self.launch.builder.is_stale();
        if is_stale {
            self.build_errors = self.reload().map_or_else(|failure| failure.diagnostics, |()| Vec::new());
            sandpit_report::eprint(&self.build_errors);
        }
        self.catch_up() | self.attend() | is_stale
    }

    /// Why the last reload failed. The game plays on meanwhile.
    pub fn build_errors(&self) -> &[Diagnostic] {
        &self.build_errors
    }

    /// How far the way back after a reload has come, from 0 to 1, while it is being replayed.
    pub fn way_back(&self) -> Option<f32> {
        let is_on_it = self.way_back.is_some() && matches!(self.machine.state(), State::Running) && !self.is_held();
        is_on_it.then(|| self.machine.frames() as f32 / self.way_back_frames.max(1) as f32)
    }

    /// Plays on from wherever the way back has come to.
    pub fn skip_way_back(&mut self) {
        if self.way_back().is_some() {
            self.machine.skip_resuming();
        }
    }

    /// Mods, assets and the bodies of functions swap in place. For anything else the game starts again, and its input is replayed.
    fn reload(&mut self) -> Result<(), Failure> {
        let built = self.launch.builder.build(&self.wanted)?;
        if built.lineup.is_same_as(self.machine.lineup()) {
            return Ok(());
        }
        if matches!(self.busy(), Some(Busy::Turn(time)) if time > ENDLESS_TURN) {
            self.break_off();
        }
        sandpit_report::eprint(&built.warnings);
        let settings = crate::settings::chosen(self.launch.keeping_home(), &built.lineup, &[])?;
        if self.way_back.is_some() || !self.machine.swap(&built.lineup, settings, false) {
            if self.way_back.is_none() {
                self.way_back_frames = self.machine.frames();
            }
            let way_back = self.way_back.take().unwrap_or_else(|| self.machine.replay());
            let rebooted = self.reboot(built.lineup, Beginning::Resume(&way_back));
            self.way_back = Some(way_back);
            rebooted?;
        } else {
            self.forget_crash();
        }
        self.tell();
        Ok(())
    }

    /// A crash on the way back keeps the way, so that the next save gets the author all the way there.
    fn catch_up(&mut self) -> bool {
        let is_running = |session: &Self| matches!(session.machine.state(), State::Running);
        if self.way_back.is_none() || !is_running(self) || self.is_held() {
            return false;
        }
        let began = Instant::now();
        let is_behind = |session: &Self| session.machine.is_replaying() || session.busy().is_some();
        while is_behind(self) && is_running(self) && began.elapsed() < SPRINT {
            self.machine.replay_moment();
        }
        if !is_behind(self) {
            self.way_back = None;
        }
        self.tell();
        true
    }
}
