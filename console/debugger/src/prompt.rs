//! Evaluates expressions in a game that is between two frames, whether or not a debugger is watching it.

use crate::Shown;
use crate::expression::{Expressions, Purpose, Scope};
use crate::files::{self, File};
use sandpit_machine::Machine;
use sandpit_report::Diagnostic;
use sandpit_vm::{UnitId, World};

pub(crate) const WATCH: Purpose = Purpose::Look("a watch cannot assign; use the prompt for that");

#[derive(Default)]
pub struct Prompt {
    pub(crate) expressions: Expressions,
    /// The world that those were compiled for, which a restart replaces.
    world: std::sync::Weak<World>,
}

impl Prompt {
    pub(crate) fn follow(&mut self, machine: &mut Machine) {
        let world = std::sync::Arc::downgrade(machine.vm().world());
        if !self.world.ptr_eq(&world) {
            *self = Prompt { world, ..Prompt::default() };
        }
    }

    /// Names are those of the top level of `file`, or else of the first other file that has them all.
    pub fn enter(&mut self, machine: &mut Machine, file: Option<&File>, source: &str) -> Result<String, Diagnostic> {
        if machine.busy().is_none() {
            machine.come_to_rest();
        }
        self.evaluate(machine, file, source, Purpose::Anything).map(|shown| forget(machine, shown).value)
    }

    /// The same for an expression that only looks.
    pub fn watch(&mut self, machine: &mut Machine, file: Option<&File>, source: &str) -> Result<Shown, Diagnostic> {
        self.evaluate(machine, file, source, WATCH).map(|shown| forget(machine, shown))
    }

    pub(crate) fn evaluate(
        &mut self,
        machine: &mut Machine,
        file: Option<&File>,
        source: &str,
        purpose: Purpose,
    ) -> Result<Shown, Diagnostic> {
        if machine.is_in_step() {
            return Err(Diagnostic::error("the other players' consoles would not hear of it"));
        } else if machine.busy().is_some() && !machine.is_detained() {
            return Err(Diagnostic::error("the game is in the middle of a frame"));
        }
        let scope = self.scope_for(machine, file, source)?;
        let outcome = self.expressions.evaluate(machine.vm(), &scope, source, purpose);
        let shown = outcome.clone().map(|(kept, _)| Shown::of_kept(machine.vm(), source, kept));
        // One that has failed may have changed something first.
        if purpose == Purpose::Anything && !matches!(outcome, Ok((_, false))) {
            machine.note_meddling();
        }
        shown
    }

    /// A call's scope, or else some other file's top level, if only that has the names.
    pub(crate) fn widen(&mut self, machine: &mut Machine, scope: Scope, source: &str) -> Scope {
        if self.expressions.compile(machine.world(), &scope, source).is_ok() {
            return scope;
        }
        self.scope_for(machine, None, source).unwrap_or(scope)
    }

    pub(crate) fn scope_for(
        &mut self,
        machine: &mut Machine,
        file: Option<&File>,
        source: &str,
    ) -> Result<Scope, Diagnostic> {
        self.follow(machine);
        let world = machine.world();
        let mut first_error = None;
        for scope in candidates(machine, file).into_iter().map(|unit| Scope::top_level(world.latest(unit))) {
            let is_first = first_error.is_none();
            let declares_a_name = || words(source).any(|word| scope.find(world, word).is_some());
            if world.notes(scope.unit).is_some() && (is_first || declares_a_name()) {
                match self.expressions.compile(world, &scope, source) {
                    Ok(_) => return Ok(scope),
                    Err(error) => _ = first_error.get_or_insert(error),
                }
            }
        }
        Err(first_error.unwrap_or_else(|| Diagnostic::error("this game was not built to be looked into")))
    }
}

fn words(source: &str) -> impl Iterator<Item = &str> {
    source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// That file, then each package's program, and then the rest.
fn candidates(machine: &Machine, file: Option<&File>) -> Vec<UnitId> {
    let programs = machine.loaded_plans().filter_map(|(plan, units)| Some(UnitId(units.start + plan.entry?.0)));
    let programs: Vec<_> = programs.collect();
    let mut units: Vec<_> = files::loaded(machine).collect();
    units.sort_by_key(|(unit, own)| (Some(own) != file, !programs.contains(unit)));
    units.into_iter().map(|(unit, _)| unit).collect()
}

fn forget(machine: &mut Machine, shown: Shown) -> Shown {
    machine.vm().forget_kept();
    Shown { kept: None, parts: 0, ..shown }
}
