//! Infers the types of a whole program, with no annotations, to find its slips and to serve an editor.
//!
//! A type is the set of places where a value may have been made: this record literal, that function, some number.
//! `flow` follows those through variables, fields, calls and hooks until nothing changes. It takes no notice of the
//! order of statements, so a type holds all that could ever be there. What it cannot follow is *unknown*. `slips` then
//! looks for what cannot be right for any of the values, `query` and `mentions` answer an editor, and `manual` describes
//! what the program offers to others.

mod flow;
mod library;
mod manual;
mod mentions;
mod program;
mod query;
mod slips;
mod types;

pub use manual::{FileManual, Manual, RecordManual, Sort, Topic};
pub use mentions::{Mention, Mentions, Spelling};
pub use program::{Data, Package, Patch, Program, Source};
pub use query::{Home, Member};

use flow::{Flow, Unit};
use sandpit_report::Diagnostic;

/// What is known of a program.
pub struct Inference<'a> {
    flow: Flow<'a>,
}

impl Inference<'_> {
    /// Warnings about the files of the program's first package.
    pub fn slips(&self) -> Vec<Diagnostic> {
        slips::find(&self.flow)
    }
}

/// Infers a program's types and lends them to `ask`. Sources may have syntax errors.
pub fn infer<T: Send>(program: &Program, ask: impl FnOnce(&Inference) -> T + Send) -> T {
    const STACK_BYTES_PER_LEVEL: usize = 16 << 10;
    let units: Vec<Unit> = program.sources.iter().map(Unit::parse).collect();
    let tallest = units.iter().map(|unit| unit.tree.height()).max().unwrap_or_default();
    let stack = (tallest + flow::DEEPEST_CALL) as usize * STACK_BYTES_PER_LEVEL;
    let work = move || ask(&Inference { flow: Flow::solve(program, &units) });
    if cfg!(target_family = "wasm") {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, work);
        let thread = thread.expect("the system has room for one more thread");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
