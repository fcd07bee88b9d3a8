//! Plays the sealed cart inside its own executable.

use clap::Parser;
use sandpit_cart::Profile;
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Launch, Lineup, RunOptions, Session};
use std::process::ExitCode;

/// A game made with Sandpit.
#[derive(Parser)]
#[command(version)]
struct CommandLine {
    #[command(flatten)]
    options: RunOptions,
}

fn main() -> ExitCode {
    sandpit_session::terminal::join_parents();
    match start(CommandLine::parse().options) {
        Ok(session) => session.run(sandpit_window::show),
        Err(failure) => failure.report(),
    }
}

fn start(options: RunOptions) -> Result<Session, Failure> {
    let unreadable = |cause: &dyn std::fmt::Display| Diagnostic::error(format!("cannot start this game: {cause}"));
    let Some(bytes) = sandpit_floor::embedded().map_err(|cause| unreadable(&cause))? else {
        let help = "make a game of it with `sandpit export DIR --sealed -o FILE`";
        return Err(Diagnostic::error("there is no game inside this executable").help(help).into());
    };
    let game = sandpit_floor::open_embedded(bytes, Profile::Sealed).map_err(|cause| unreadable(&cause))?;
    Session::start(Launch::new(Lineup::new(game, Default::default())?, options))
}
