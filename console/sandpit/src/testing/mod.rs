//! `sandpit test`: runs each `test_*` function of a package's `tests/*.cm`, and says how they went.

mod screens;
mod suite;

use sandpit_cart::Role;
use sandpit_report::{Diagnostic, harmless_line};
use sandpit_session::{Failure, Form};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use suite::Suite;

const SEED: u64 = 1;
const FRAMES_AFTER: u64 = 60;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run each test_* function of the record that a tests/*.cm returns; a text result or a disruption fails it
    #[command(after_help = "Examples:
  sandpit test
  sandpit test my-game --only armor
  sandpit test my-game --update
  sandpit test my-mod --game my-game")]
    Test(Test),
}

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
    only: Option<String>,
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

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    fn note(&mut self, title: &str, verdict: Result<(), Diagnostic>) {
        say(&format!("{} {title}", if verdict.is_ok() { "ok    " } else { "FAILED" }));
        match verdict {
            Ok(()) => self.passed += 1,
            Err(report) => {
                self.failed += 1;
                sandpit_report::eprint([&report]);
            }
        }
    }
}

/// The exit status still tells how the tests went if nobody reads to the end.
fn say(line: &str) {
    _ = writeln!(std::io::stdout(), "{}", harmless_line(line));
}

impl Command {
    pub fn run(self) -> ExitCode {
        let Self::Test(test) = self;
        test.run().unwrap_or_else(Failure::report)
    }
}

impl Test {
    /// With the command's defaults.
    pub fn of(path: &Path, game: Option<&Path>) -> Self {
        let (path, game) = (path.into(), game.map(Into::into));
        Self { path, game, role: None, only: None, update: false, seed: SEED, frames: FRAMES_AFTER, form: None }
    }

    /// Runs the tests, telling of each as it ends, and gives the package's name.
    pub fn each(&self, mut tell: impl FnMut(&str, Result<(), Diagnostic>)) -> Result<String, Failure> {
        let suite = Suite::build(self)?;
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

    fn run(&self) -> Result<ExitCode, Failure> {
        let mut tally = Tally::default();
        let package = self.each(|title, verdict| tally.note(title, verdict))?;
        if tally.passed + tally.failed == 0 {
            let none = match &self.only {
                Some(word) => {
                    return Err(Failure::usage(Diagnostic::error(format!("no test has `{word}` in its name"))));
                }
                None => Diagnostic::warning(format!("{package} has no tests")),
            };
            sandpit_report::eprint([
                &none.help("end a file such as tests/rules.cm with `return {test_something() { … }}`")
            ]);
        }
        say(&format!("{} passed, {} failed", tally.passed, tally.failed));
        Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
