//! Save states as a player has them: in files that the command line names, in slots, and left behind on quitting.

use crate::{Failure, Launch, Session, Wanted, desktop, files};
use sandpit_cart::Identity;
use sandpit_machine::{Beginning, Lineup, Machine, STATE_LIMIT, SaveState, Start, State};
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// From 1 to [`Slot::COUNT`].
    Numbered(u8),
    /// Where the player last left the game.
    Continue,
}

impl Slot {
    pub const COUNT: u8 = 4;

    pub fn path(self, home: &Path, game: &Identity) -> PathBuf {
        let name = match self {
            Slot::Numbered(number) => format!("{number}.state"),
            Slot::Continue => "continue.state".into(),
        };
        home.join("states").join(game.slug()).join(name)
    }
}

pub fn read_state(path: &Path) -> Result<SaveState, Diagnostic> {
    SaveState::from_bytes(&files::read(path, STATE_LIMIT)?).map_err(files::cannot_read(path))
}

/// Says which file an error of loading is about.
pub(crate) fn cannot_load(path: &Path, mut failure: Failure) -> Failure {
    for report in failure.diagnostics.iter_mut().filter(|_| failure.status == 3) {
        report.message = format!("cannot load {}: {}", path.display(), report.message).into();
    }
    failure
}

/// What a player is told before a state replaces these saves.
pub(crate) fn taking_back(owners: &[String]) -> String {
    match owners {
        [owner] => format!("{owner}'s save has changed since this state was made, and goes back with it"),
        _ => format!("the saves of {} have changed since this state was made, and go back with it", owners.join(", ")),
    }
}

impl Launch {
    /// A state gets the mods that it was made with, if they can be had.
    pub(crate) fn build_for_state(&mut self, state: &SaveState) -> Result<(Lineup, Wanted), Failure> {
        let (lineup, wanted) = self.build_with_mods_of(state)?;
        // A window builds an author's game in another way than a headless run does, and a state fits only its own.
        if !state.builds.differences(&lineup).is_empty() && self.builder.switch_editable() {
            match self.build_with_mods_of(state) {
                Ok(other) if state.builds.differences(&other.0).is_empty() => return Ok(other),
                _ => _ = self.builder.switch_editable(),
            }
        }
        Ok((lineup, wanted))
    }

    fn build_with_mods_of(&mut self, state: &SaveState) -> Result<(Lineup, Wanted), Failure> {
        let chosen = self.builder.build(&Wanted::Chosen)?;
        if state.builds.differences(&chosen.lineup).is_empty() {
            sandpit_report::eprint(&chosen.warnings);
            return Ok((chosen.lineup, Wanted::Chosen));
        }
        let then = Wanted::Recorded(state.builds.names_of_mods());
        match self.builder.build(&then).ok().filter(|built| state.builds.differences(&built.lineup).is_empty()) {
            Some(built) => {
                let message = "the mods have changed since this state was made, so it plays with those that it had";
                sandpit_report::eprint(built.warnings.iter().chain([&Diagnostic::warning(message)]));
                Ok((built.lineup, then))
            }
            None => Ok((chosen.lineup, Wanted::Chosen)),
        }
    }

    /// The game and the mods whose stored saves a state would take back. It changes none of them.
    pub fn saves_taken_back_by(&mut self, path: &Path) -> Result<Vec<String>, Failure> {
        let state = read_state(path)?;
        let (lineup, _) = self.build_for_state(&state)?;
        let machine = Machine::new(lineup, Beginning::State(Start::default(), &state), desktop::setup(self)?);
        Ok(machine?.saves_taken_back_by(&state))
    }
}

impl Session {
    /// Whether the player has slots: the author allows it, and this is the player's own game.
    pub fn has_slots(&self) -> bool {
        self.machine.allows_states() && self.launch.keeps_saves() && self.launch.options.replay.is_none()
    }

    pub fn slot_path(&self, slot: Slot) -> PathBuf {
        slot.path(self.home(), &self.plan().root().identity)
    }

    pub fn save_to_slot(&mut self, slot: Slot) -> Result<(), Diagnostic> {
        let path = self.slot_path(slot);
        self.hold_party();
        let state = self.machine.save_state().map_err(files::cannot_write(&path))?;
        files::keep_private(&path, &state.to_bytes())
    }

    /// For a player who leaves. A game that has ended by itself has nothing to go on from, and a crash changes nothing.
    pub fn leave_a_way_to_continue(&mut self) {
        if !self.has_slots() || self.is_unattended() || self.way_back.is_some() {
            return;
        }
        self.hold_party();
        match self.machine.state() {
            State::Running if self.busy().is_none() && self.machine.frames() > 0 => {
                let failure = self.save_to_slot(Slot::Continue).err();
                sandpit_report::eprint(&failure.map(|error| Diagnostic::warning(error.message)));
            }
            State::Ended => _ = std::fs::remove_file(self.slot_path(Slot::Continue)),
            _ => {}
        }
    }

    /// For a host that keeps states itself.
    pub fn save_state(&mut self) -> Result<SaveState, Diagnostic> {
        Ok(self.machine.save_state()?)
    }

    /// For `--save-state`.
    pub(crate) fn write_state(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let state = self.machine.save_state().map_err(files::cannot_write(path))?;
        if let Some(source) = &state.private {
            let message =
                format!("the state may hold private data that came in through {source}: take care in sharing it");
            sandpit_report::eprint([&Diagnostic::warning(message)]);
        }
        files::write(path, &state.to_bytes())
    }

    pub fn saves_taken_back_by(&mut self, state: &SaveState) -> Vec<String> {
        self.machine.saves_taken_back_by(state)
    }

    /// Goes on from a state. If that cannot be, the game plays on as it is.
    pub fn load_state(&mut self, state: &SaveState) -> Result<(), Vec<Diagnostic>> {
        let load = |session: &mut Self| {
            let (lineup, wanted) = match state.builds.differences(session.machine.lineup()).is_empty() {
                true => (session.machine.lineup().clone(), session.wanted.clone()),
                false => session
                    .must_be_alone()
                    .map_err(Failure::from)
                    .and_then(|()| session.launch.build_for_state(state))?,
            };
            if state.private.is_some() && session.is_gathered() {
                return Err(Diagnostic::error("this state may hold private data, so it cannot be shared").into());
            }
            session.change_for_all()?;
            session.keep_written_settings();
            session.forget_assignments_outside(&lineup);
            let start = session.launch.fresh_start(&lineup)?;
            let mut rehearsal = desktop::silent(session.home());
            rehearsal.extensions.extend(session.launch.extensions.iter().cloned());
            Machine::new(lineup.clone(), Beginning::State(start.clone(), state), rehearsal)?;
            session.wanted = wanted;
            session.way_back = None;
            session.script = None;
            session.reboot(lineup, Beginning::State(start, state))
        };
        load(self).map_err(|failure: Failure| failure.diagnostics)
    }
}
