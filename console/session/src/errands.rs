//! Calls into a module of the game or of a mod, which is how tests are run.

use crate::Session;
use sandpit_machine::{Errand, Stop};
use sandpit_report::Diagnostic;

impl Session {
    /// The names of the functions in the record that a module of the game or a mod returns.
    pub fn exports(&mut self, package: &str, path: &str) -> Result<Vec<String>, Diagnostic> {
        self.machine.exports(package, path)
    }

    /// Readies one of those to be run by [`Session::resume`].
    pub fn errand(&mut self, package: &str, path: &str, name: &str) -> Result<Errand, Diagnostic> {
        self.machine.errand(package, path, name)
    }

    pub fn resume(&mut self, errand: &Errand, answer: Option<String>) -> Result<Stop, Diagnostic> {
        self.machine.resume(errand, answer)
    }

    /// Starts a game that was built with its tests.
    pub fn start_main(&mut self) -> Result<(), Diagnostic> {
        self.machine.start_main()
    }
}
