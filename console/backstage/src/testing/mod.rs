//! Runs each `test_*` function of a package's `tests/*.cm`.

mod screens;
mod suite;

use crate::Backstage;
use sandpit_cart::Role;
use sandpit_report::{Diagnostic, harmless_line};
use sandpit_session::{Failure, Form};
use std::io::Write;
use std::path::{Path, PathBuf};
use suite::Suite;

const SEED: u64 = 1;
const FRAMES_AFTER: u64 = 60;

#[derive(clap::Args)]
pub struct Test {
    /// The package's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Build in this role, in place of cart or mod
    #[arg(long = "as", value_name = "ROLE")]
    role: Option<Role>,
    /// The game to test a mod in, in place of the installed one
    #[arg(long, value_name = "PATH")]
    game: Option<PathBuf>,
    /// Run only the tests that have this in their name or their file's
    #[arg(long, value_name = "WORD")]
    pub only: Option<String>,
    /// Write each picture of test.screen that is missing or differs, in place of failing
    #[arg(long)]
    update: bool,
    /// Seed $random
    #[arg(long, value_name = "N", default_value_t = SEED)]
    seed: u64,
    /// How many frames a running game goes on for after each test, so that its timers and hooks can fail it
    #[arg(long, value_name = "N", default_value_t = FRAMES_AFTER)]
    frames: u64,
    /// Interpret the tests (mach) or compile their hot code (native); policy chooses otherwise
    #[arg(long, value_enum)]
    form: Option<Form>,
}

/// The exit status still tells how the tests went if nobody reads to the end.
pub fn say(line: &str) {
    _ = writeln!(std::io::stdout(), "{}", harmless_line(line));
}

impl Test {
    /// With the command's defaults.
    pub fn of(path: &Path, game: Option<&Path>) -> Self {
        let path = path.into();
        let game = game.map(Into::into);
        Self { path, game, role: None, only: None, update: false, seed: SEED, frames: FRAMES_AFTER, form: None }
    }

    /// Runs the tests, telling of each as it ends, and gives the package's name.
    pub fn each(
        &self,
        backstage: &Backstage,
        mut tell: impl FnMut(&str, Result<(), Diagnostic>),
    ) -> Result<String, Failure> {
        let suite = Suite::build(self, backstage)?;
        for file in &suite.files {
            let names = suite.names(file).unwrap_or_else(|report| {
                tell(file, Err(*report));
                Vec::new()
            });
            for name in names {
                let title = format!("{file}: {name}");
                if self.only.as_ref().is_none_or(|word| title.contains(word)) {
                    tell(&title, suite.run(file, &name).map_err(|report| *report));
                }
            }
        }
        Ok(suite.package)
    }
}
