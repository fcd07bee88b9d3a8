//! `sandpit test`: runs each `test_*` function of a package's `tests/*.cm`, and says how they went.

use sandpit_backstage::{Test, say};
use sandpit_report::Diagnostic;
use sandpit_session::Failure;
use std::process::ExitCode;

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

impl Command {
    pub fn run(self) -> ExitCode {
        let Self::Test(test) = self;
        run(&test).unwrap_or_else(Failure::report)
    }
}

fn run(test: &Test) -> Result<ExitCode, Failure> {
    let mut tally = Tally::default();
    let package = test.each(&crate::playing::backstage()?, |title, verdict| tally.note(title, verdict))?;
    if tally.passed + tally.failed == 0 {
        let none = match &test.only {
            Some(word) => {
                return Err(Failure::usage(Diagnostic::error(format!("no test has `{word}` in its name"))));
            }
            None => Diagnostic::warning(format!("{package} has no tests")),
        };
        sandpit_report::eprint(
            [&none.help("end a file such as tests/rules.cm with `return {test_something() { … }}`")],
        );
    }
    say(&format!("{} passed, {} failed", tally.passed, tally.failed));
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
