//! Commands for starting a new game or mod.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use sandpit_report::{Diagnostic, harmless_line};
use sandpit_starter::{Start, TEMPLATES};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a small game or mod that already runs, with a test
    #[command(
        after_help = "Examples:\n  sandpit new my-game\n  sandpit new my-game --template platformer\n  sandpit new my-mod --mod moth"
    )]
    New {
        /// A new or empty folder. The package is named after it
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Make a mod of this game, given by its name or its folder
        #[arg(long = "mod", value_name = "GAME")]
        game: Option<String>,
        /// The kind of game to start from
        #[arg(long, value_name = "NAME", conflicts_with = "game", default_value = TEMPLATES[0].name,
            value_parser = PossibleValuesParser::new(TEMPLATES.iter().map(|it| it.name)))]
        template: String,
    },
}

impl Command {
    pub fn run(self) -> ExitCode {
        let Command::New { folder, game, template } = self;
        match start(&folder, game.as_deref(), &template) {
            Ok(()) => ExitCode::SUCCESS,
            Err(errors) => {
                sandpit_report::eprint(&errors);
                ExitCode::from(3)
            }
        }
    }
}

fn start(folder: &Path, game: Option<&str>, template: &str) -> Result<(), Vec<Diagnostic>> {
    let game_folder = game.filter(|game| Path::new(game).join("pit.toml").is_file());
    let about = game_folder.map(|path| crate::shop::open()?.packages().about(Path::new(path))).transpose();
    let about = about.map_err(|failure| failure.diagnostics)?;
    let game_name = about.as_ref().map(|about| about.name.as_str()).or(game);
    if let Some(game) = game {
        crate::shop::open().and_then(|shop| shop.mods().must_be_moddable(game)).map_err(|it| it.diagnostics)?;
    }
    let template = TEMPLATES.iter().find(|it| it.name == template).unwrap_or(&TEMPLATES[0]);
    let start = game_name.map_or(Start::Game(template), Start::ModOf);
    let name = sandpit_starter::write(folder, start, None).map_err(|error| vec![error])?;

    let folder = typed(&folder.to_string_lossy());
    let (run, test) = match (game_folder.map(typed), game_name) {
        (Some(game), _) => (format!("run {game} --mod {folder}"), format!("test {folder} --game {game}")),
        (None, Some(game)) => (format!("play {game} --mod {folder}"), format!("test {folder}")),
        (None, None) => (format!("run {folder}"), format!("test {folder}")),
    };
    eprintln!("Made {name}. Its code starts in main.ce.\n  Try it:  sandpit {run}\n  Test it: sandpit {test}");
    Ok(())
}

/// A path as it would be typed in a command.
fn typed(path: &str) -> String {
    let path = harmless_line(path);
    if path.contains(' ') { format!("\"{path}\"") } else { path.into() }
}
