//! The game's save as its player deals with it: the mods that it misses, and its backups.

use crate::{Failure, Session, Wanted};
use sandpit_machine::Notice;
use sandpit_report::Diagnostic;
use sandpit_saves::Backup;
use std::path::PathBuf;

/// A save that was last played with mods that are not loaded now.
pub struct Bereft {
    pub mods: Vec<String>,
    /// Whether they are all installed.
    pub can_switch_on: bool,
    /// The newest backup that was never played with them.
    pub copy: Option<Backup>,
    /// The number of the save as it was found.
    found: u64,
}

impl Session {
    fn saves_folder(&self) -> PathBuf {
        self.home().join("saves").join(self.plan().root().identity.slug())
    }

    /// Newest first, from the save itself on. A replay, a trial or a fresh run has none.
    pub fn backups(&self) -> Vec<Backup> {
        let is_real = self.launch.keeps_saves() && self.launch.options.replay.is_none() && !self.is_gathered();
        if is_real { sandpit_saves::backups(&self.saves_folder()) } else { Vec::new() }
    }

    /// For a machine that has just started. A window asks what to do, and so needs no notice.
    pub(crate) fn look_for_missing_mods(&mut self) {
        let mods = self.machine.missing_mods().lately;
        let backups = if mods.is_empty() { Vec::new() } else { self.backups() };
        let found = backups.iter().find(|backup| mods.iter().all(|name| backup.last_played_with.contains(name)));
        self.bereft = found.map(|found| Bereft {
            can_switch_on: mods.iter().all(|name| self.launch.builder.can_switch(name)),
            copy: backups.iter().find(|backup| backup.is_from_before(&mods)).cloned(),
            found: found.number,
            mods,
        });
        let Some(Bereft { mods, can_switch_on, copy, found }) = &self.bereft else { return };
        let game = &self.plan().root().identity.name;
        let names = mods.join(", ");
        let (verb, them) = if let [_] = mods[..] { ("is", "it") } else { ("are", "them") };
        let report =
            Diagnostic::warning(format!("{game}'s save was last played with {names}, which {verb} not loaded"));
        let mut report = report.note(format!("a copy of that save is kept, as backup {found}"));
        if *can_switch_on {
            report = report.note(format!("to switch {them} on, run `sandpit mod enable {}`", mods.join(" ")));
        }
        if let Some(Backup { number, .. }) = copy {
            report =
                report.note(format!("to use the save from before {them}, run `sandpit saves restore {game} {number}`"));
        }
        self.machine.flush();
        sandpit_report::eprint([&report]);
    }

    /// Writes the saves and the settings that the game has changed, for a console that has no thread to do that.
    pub fn keep_changes(&mut self) {
        self.keep_written_settings();
        self.machine.flush_saves();
    }

    /// Present until the player has chosen what to do about it.
    pub fn bereft(&self) -> Option<&Bereft> {
        self.bereft.as_ref()
    }

    pub fn go_on_without_mods(&mut self) {
        if self.bereft.take().is_some() {
            self.machine.accept_missing_mods();
        }
    }

    /// Closes the game, and undoes whatever its first turn did to a save that misses mods.
    pub fn leave_save_as_found(&mut self) {
        if let Some(Bereft { found, .. }) = self.bereft.take() {
            let failure = self.put_back(found).err();
            self.notices.extend(failure.map(|report| Notice::new(None, report)));
        }
    }

    /// Starts again, with the mods that the save misses.
    pub fn switch_missing_mods_on(&mut self) -> Result<(), Vec<Diagnostic>> {
        let mods = self.bereft.as_ref().map(|bereft| bereft.mods.clone()).unwrap_or_default();
        let switched = mods.iter().try_for_each(|name| self.launch.builder.switch(name, true));
        let built = switched.and_then(|()| self.launch.builder.build(&Wanted::Chosen));
        built.map_err(|failure: Failure| failure.diagnostics)?;
        self.leave_save_as_found();
        self.restart(true)
    }

    /// Starts again from a backup. What was the save becomes one.
    pub fn restore_backup(&mut self, number: u64) -> Result<(), Vec<Diagnostic>> {
        // The game lets go of its saves here, so it must be sure that it can start again.
        self.launch.builder.build(&self.wanted).map_err(|failure| failure.diagnostics)?;
        let restored = self.put_back(number);
        self.restart(!matches!(self.wanted, Wanted::None))?;
        restored.map_err(|error| vec![error])
    }

    fn put_back(&mut self, number: u64) -> Result<(), Diagnostic> {
        self.machine.close();
        let cannot = |cause| Diagnostic::error(format!("cannot go back to backup {number}: {cause}"));
        sandpit_saves::restore(&self.saves_folder(), number).map_err(cannot)
    }
}
