//! The end of a run: its last files, and its exit status.

use crate::capture::{Wav, write_png};
use crate::{Launch, Session, crash, files, interrupt, stats};
use sandpit_machine::{Replay, State};
use sandpit_report::Diagnostic;
use std::path::Path;
use std::process::ExitCode;

impl Session {
    /// Writes the files that the options ask for and the last of the saves, and gives the exit status.
    pub fn finish(mut self) -> ExitCode {
        self.leave_party();
        self.keep_written_settings();
        let state = self.launch.options.save_state.clone().map(|path| self.write_state(&path));
        self.machine.close();
        self.tell();
        sandpit_report::eprint(self.machine.interruption().filter(|_| self.cut_off != Some(interrupt::BROKEN_PIPE)));
        let standing = self.standing().cloned();
        let Self { machine, launch: Launch { options, .. }, start_up, frame_times, wav, .. } = &mut self;
        let screenshot = options.screenshot.as_deref().map(|path| write_png(path, machine.size(), machine.pixels()));
        let record = options.record.as_deref().map(|path| write_replay(path, &machine.replay()));
        let stats = options.stats.as_deref().map(|path| {
            let stats = stats::describe(machine, *start_up, frame_times, standing.as_ref());
            files::write(path, format!("{stats:#}\n").as_bytes())
        });
        let written = [screenshot, record, stats, state, wav.take().map(Wav::finish)];
        let errors: Vec<_> = written.into_iter().flatten().filter_map(Result::err).collect();
        sandpit_report::eprint(&errors);
        match self.machine.state() {
            State::Crashed(_) => ExitCode::FAILURE,
            _ if !errors.is_empty() => 3.into(),
            _ => self.cut_off.or(self.status_together()).unwrap_or(0).into(),
        }
    }
}

fn write_replay(path: &Path, replay: &Replay) -> Result<(), Diagnostic> {
    let cut_short = replay.is_cut_short.then(|| "the run outlasted its replay, which holds only the start".to_owned());
    let remarks = crash::privacy(replay).into_iter().chain(cut_short);
    sandpit_report::eprint(&remarks.map(Diagnostic::warning).collect::<Vec<_>>());
    files::write(path, &replay.to_bytes())
}
