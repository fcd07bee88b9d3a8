//! What this binary is when `export` has put a game inside it: that game, with the mods that lie beside it.

use crate::playing::{self, ModOptions};
use clap::Parser;
use sandpit_cart::Bytes;
use sandpit_session::RunOptions;
use sandpit_shop::Target;
use std::process::ExitCode;

/// A game made with Sandpit. It loads the mods in the folder `mods` beside it.
#[derive(Parser)]
#[command(version)]
struct CommandLine {
    #[command(flatten)]
    mods: ModOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub fn play(cart: Bytes) -> ExitCode {
    sandpit_session::terminal::join_parents();
    let CommandLine { mods, options } = CommandLine::parse();
    let beside = sandpit_floor::export_folder().unwrap_or_default().join("mods");
    playing::play(Target::Exported { cart, mods: beside }, mods, options)
}
