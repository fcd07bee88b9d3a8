//! The player for browsers: the one game that its page was exported with, and no compiler. `ci/web` builds it.

// Only to name what the page calls.
#![allow(unsafe_code)]

use sandpit_browser::Contents;
use sandpit_cart::Profile;
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Launch, Lineup, RunOptions, Session};
use sandpit_window::Console;
use std::path::Path;

#[unsafe(no_mangle)]
extern "C" fn start() {
    sandpit_browser::run(Player);
}

struct Player;

fn play(options: RunOptions) -> Result<Session, Failure> {
    let cart = sandpit_browser::exported_cart().ok_or_else(|| Diagnostic::error("there is no game in this page"))?;
    let game = sandpit_floor::open(cart, Profile::Console);
    let game = game.map_err(|cause| Diagnostic::error(format!("cannot start this game: {cause}")))?;
    let lineup = Lineup::new(game, Default::default())?;
    sandpit_browser::take_over_from_earlier_page(lineup.plan())?;
    Session::start(Launch::new(lineup, options))
}

impl Contents for Player {
    fn open(&self) -> Result<Console, Vec<Diagnostic>> {
        let session = play(RunOptions::default()).map_err(|failure| failure.diagnostics)?;
        Ok(Console::new(sandpit_session::home(), Some(session), None))
    }

    fn replay(&self, file: &Path) -> Result<Session, Vec<Diagnostic>> {
        play(RunOptions { replay: Some(file.into()), ..RunOptions::default() }).map_err(|failure| failure.diagnostics)
    }
}
