//! The `sandpit` command line.

mod editing;
mod exported;
#[cfg(target_os = "linux")]
mod memory;
mod playing;
mod shop;
mod starting;
mod testing;

use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

/// A fantasy game console on which a stranger's mod is safe to run.
#[derive(Parser)]
#[command(
    version,
    after_help = "With no command, it opens the launcher.

Examples:
  sandpit play moth
  sandpit new my-game && sandpit run my-game
  sandpit install glass-cannon.cart"
)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Playing(Box<playing::Command>),
    #[command(flatten)]
    Shop(shop::Command),
    #[command(flatten)]
    Editing(editing::Command),
    #[command(flatten)]
    Testing(testing::Command),
    #[command(flatten)]
    Starting(starting::Command),
}

fn main() -> ExitCode {
    if let Ok(Some(cart)) = sandpit_floor::embedded() {
        return exported::play(cart);
    }
    match CommandLine::parse().command {
        None => playing::open_launcher(),
        Some(Command::Playing(command)) => command.run(),
        Some(Command::Shop(command)) => command.run(),
        Some(Command::Editing(command)) => command.run(CommandLine::command),
        Some(Command::Testing(command)) => command.run(),
        Some(Command::Starting(command)) => command.run(),
    }
}
