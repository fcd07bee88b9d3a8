//! Plays a program with nobody watching and nothing touched, so that an extension can learn how it runs.

use crate::session::read_script;
use crate::{Failure, desktop, files, interrupt, options};
use sandpit_machine::{Beginning, Extension, Lineup, Machine, Replay, ReplayError, Start, State};
use sandpit_report::Diagnostic;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// How long a program that has no frames may run.
const FRAMELESS_TIME: Duration = Duration::from_secs(2);
/// How long a game goes on after its script's last line, or with no script.
const IDLE_FRAMES: u64 = 600;
/// What a cart is allowed in a turn, since the author's own role may have no limit.
const MAX_STEPS: u64 = 10_000_000_000;

/// `guide` is a replay or an `--input` file. A crash only ends the rehearsal, with a warning if it is a game's.
pub fn rehearse(lineup: Lineup, extension: Arc<dyn Extension>, guide: Option<&Path>) -> Result<(), Failure> {
    let mut replay = None;
    let mut script = None;
    if let Some(path) = guide {
        match Replay::from_bytes(&files::read(path, sandpit_machine::REPLAY_LIMIT)?) {
            Err(ReplayError::NotAReplay) => script = Some(read_script(path, &lineup)?),
            read => replay = Some(read.map_err(files::cannot_read(path))?),
        }
    }
    // Only a trial is cut off from the outside. It starts no children either, so other programs do without.
    let is_game = lineup.plan().claims("$frame");
    let blank = Replay::default();
    let trial = replay.as_ref().or(lineup.plan().reaches_out().then_some(&blank));
    let beginning = trial.map_or(Beginning::Fresh(Start { seed: 1, ..Start::default() }), Beginning::Trial);
    let mut setup = desktop::silent(&crate::home());
    setup.extensions.push(extension);
    let allowed = lineup.plan().terms.limits.max_steps.map_or(MAX_STEPS, |steps| steps.min(MAX_STEPS));
    setup.max_steps = Some(options::max_steps().map_err(Failure::usage)?.unwrap_or(allowed));
    let mut machine = Machine::new(lineup, beginning, setup)?;

    // A game's first turn is limited by its steps alone, and its wait for `$frame` by the clock.
    if is_game {
        machine.start();
    }
    interrupt::within(FRAMELESS_TIME, machine.interrupter(), || {
        if !is_game {
            machine.start();
        }
        while matches!(machine.state(), State::Running) && !machine.has_frames() {
            machine.take_notices();
            machine.wait();
        }
    });
    let mut idle_frames = if replay.is_some() { 0 } else { IDLE_FRAMES };
    while matches!(machine.state(), State::Running) && (machine.is_replaying() || idle_frames > 0) {
        let frame = machine.frames() + 1;
        idle_frames -= u64::from(idle_frames > 0 && script.as_ref().is_none_or(|script| script.is_over(frame)));
        machine.frame(&script.as_mut().map(|script| script.input(frame)).unwrap_or_default(), true);
    }
    if let (true, State::Crashed(crash)) = (is_game, machine.state()) {
        let message = format!("the rehearsal stopped early, so less is compiled: {}", crash.report.message);
        let warning = Diagnostic { place: crash.report.place.clone(), ..Diagnostic::warning(message) };
        sandpit_report::eprint([&warning]);
    }
    Ok(())
}
