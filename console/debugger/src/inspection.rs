//! What can be seen, and changed, while the program is stopped.

use crate::control::Meddling;
use crate::expression::{Purpose, Scope};
use crate::files::{self, File};
use crate::prompt::WATCH;
use crate::{Debugger, Shown};
use sandpit_machine::Machine;
use sandpit_report::{Diagnostic, Place};
use sandpit_vm::{UnitId, Vm};
use std::collections::HashMap;
use std::ops::Range;

const IN_THE_PAST: Purpose = Purpose::Look("the past cannot be changed; go on to the present first");

#[derive(Clone, Debug)]
pub struct StackFrame {
    pub name: String,
    pub package: String,
    pub file: File,
    pub place: Place,
    pub(crate) unit: UnitId,
}

/// The variables that a call can name.
#[derive(Default)]
pub struct Scopes {
    pub locals: Vec<Shown>,
    /// Its file's, bar the functions, with those that can change first.
    pub top_level: Vec<Shown>,
}

pub(crate) fn not_stopped() -> Diagnostic {
    Diagnostic::error("the program is not stopped")
}

impl Debugger {
    fn on_stopped_actor<T>(&self, machine: &mut Machine, work: impl FnOnce(&mut Vm) -> T) -> Option<T> {
        self.stop().map(|_| work(machine.vm()))
    }

    /// That of the call with this place on the stack, counted from the innermost.
    pub(crate) fn scope_of(&self, machine: &mut Machine, call: usize) -> Option<Scope> {
        self.on_stopped_actor(machine, |vm| vm.paused_calls().get(call).map(Scope::of_call))?
    }

    pub fn depth(&self, machine: &mut Machine) -> usize {
        self.on_stopped_actor(machine, |vm| vm.paused_calls().len()).unwrap_or(0)
    }

    /// These of the calls in progress, counted from the innermost. There are none between two turns.
    pub fn stack(&self, machine: &mut Machine, range: Range<usize>) -> Vec<StackFrame> {
        let calls = self.on_stopped_actor(machine, |vm| vm.paused_calls()).unwrap_or_default();
        let files: HashMap<UnitId, File> = files::loaded(machine).collect();
        let describe = |call: sandpit_vm::debugging::Call| {
            let unit = call.spot.unit;
            let place = machine.vm().place(&call.frame)?;
            let file = files::first_version(machine, unit).and_then(|first| files.get(&first)).cloned();
            let name = match call.frame.function {
                None => "(top level)".into(),
                Some(name) if name.is_empty() => "(function)".into(),
                Some(name) => name,
            };
            let package = machine.world().source(unit)?.package.clone();
            Some(StackFrame { name, package, file: file.unwrap_or(File::Packed(place.file.clone())), place, unit })
        };
        calls.into_iter().skip(range.start).take(range.len()).filter_map(describe).collect()
    }

    pub fn scopes(&self, machine: &mut Machine, call: usize) -> Scopes {
        let Some(scope) = self.scope_of(machine, call) else { return Scopes::default() };
        let world = machine.vm().world().clone();
        let read = |vm: &mut Vm| {
            vm.enter(|cx| {
                let mut show = |variable: &sandpit_format::pool::notes::Variable, is_wanted: fn(&Shown) -> bool| {
                    let value = cx.read_variable(scope.unit, scope.call.as_ref(), variable)?;
                    let is_hidden = scope.find(&world, &variable.name).is_none_or(|found| found != variable);
                    let expression = (!is_hidden).then(|| variable.name.clone());
                    Some(Shown::of(cx, variable.name.clone(), expression, value)).filter(is_wanted)
                };
                let locals = scope.locals(&world).into_iter().filter_map(|it| show(it, |_| true)).collect();
                let mut top_level = Vec::from_iter(world.notes(scope.unit).into_iter().flat_map(|it| &it.top_level));
                top_level.sort_by_key(|variable| !variable.can_be_assigned);
                let top_level =
                    top_level.into_iter().filter_map(|it| show(it, |shown| shown.kind != "a function")).collect();
                Scopes { locals, top_level }
            })
        };
        self.on_stopped_actor(machine, |vm| vm.unmetered(read)).unwrap_or_default()
    }

    /// For something that has been shown since the program last stopped.
    pub fn parts(&self, machine: &mut Machine, whole: &Shown, range: Range<usize>) -> Vec<Shown> {
        self.on_stopped_actor(machine, |vm| whole.parts_in(vm, range)).unwrap_or_default()
    }

    /// Evaluates an expression that only looks, in a call.
    pub fn watch(&mut self, machine: &mut Machine, call: usize, source: &str) -> Result<Shown, Diagnostic> {
        self.evaluate(machine, call, source, WATCH)
    }

    /// Evaluates anything in a call.
    pub fn enter(&mut self, machine: &mut Machine, call: usize, source: &str) -> Result<Shown, Diagnostic> {
        self.serial += 1;
        self.evaluate(machine, call, source, if machine.is_visiting() { IN_THE_PAST } else { Purpose::Anything })
    }

    fn evaluate(
        &mut self,
        machine: &mut Machine,
        call: usize,
        source: &str,
        purpose: Purpose,
    ) -> Result<Shown, Diagnostic> {
        if self.is_in_motion_in_the_past() {
            return Err(not_stopped());
        }
        let Some(scope) = self.scope_of(machine, call) else {
            let shown = self.prompt.evaluate(machine, None, source, purpose);
            return shown.map(|shown| if self.stop().is_some() { shown } else { Shown { parts: 0, ..shown } });
        };
        let child = machine.child();
        let scope = if child.is_some() { scope } else { self.prompt.widen(machine, scope, source) };
        let vm = machine.vm();
        let (kept, has_meddled) = self.prompt.expressions.evaluate(vm, &scope, source, purpose)?;
        let shown = Shown::of_kept(vm, source, kept);
        if has_meddled && purpose == Purpose::Anything {
            self.meddlings.push(Meddling { child, when: vm.tracer().now, scope, source: source.into() });
            machine.note_meddling();
        }
        Ok(shown)
    }
}
