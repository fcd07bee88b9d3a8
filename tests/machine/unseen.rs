//! Machines in this process, with no threads and nowhere to print.

use sandpit_machine::{Beginning, Host, Lineup, Machine, SaveState, Setup, Start, Terminal};
use sandpit_report::Diagnostic;
use std::sync::Arc;

struct Nowhere;

impl Terminal for Nowhere {
    fn print(&self, _: &str) {}

    fn log(&self, _: &str) {}
}

impl Host for Nowhere {
    fn now(&self) -> f64 {
        static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
        START.elapsed().as_secs_f64()
    }

    fn date(&self) -> f64 {
        0.0
    }

    fn cores(&self) -> usize {
        1
    }

    fn spawn(&self, _: Box<dyn FnOnce() + Send>) -> bool {
        false
    }

    fn report(&self, _: Diagnostic) {}
}

pub fn from_state(lineup: &Lineup, state: &SaveState) -> Result<Machine, Diagnostic> {
    let setup = Setup { max_steps: Some(1_000_000), ..Setup::new(Arc::new(Nowhere)) };
    let mut machine = Machine::new(lineup.clone(), Beginning::State(Start::default(), state), setup)?;
    machine.start();
    Ok(machine)
}
