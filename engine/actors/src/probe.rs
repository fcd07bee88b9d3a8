//! What the debugging endowments need from the scheduler.

use sandpit_vm::{Cx, Result, Run, Vm};

use crate::state::State;

/// Looks at a running actor from time to time.
pub struct Probe {
    pub steps_until_due: fn(&Vm) -> u64,
    pub look: fn(&mut Vm),
}

pub fn set_probe(cx: &mut Cx, probe: Option<&'static Probe>) -> Result<()> {
    cx.host::<State>()?.probe = probe;
    cx.end_slice();
    Ok(())
}

/// How many actors are alive, the first included and its mods not.
pub fn population(cx: &mut Cx) -> Result<usize> {
    Ok(1 + cx.host::<State>()?.system.directory.population())
}

/// Runs one slice, which a probe may cut short.
#[inline(always)]
pub(crate) fn run_slice(vm: &mut Vm, probe: Option<&Probe>, steps: u64) -> Run {
    match probe {
        Some(probe) => run_probed(vm, probe, steps),
        None => vm.run(steps),
    }
}

#[cold]
fn run_probed(vm: &mut Vm, probe: &Probe, steps: u64) -> Run {
    let outcome = vm.run((probe.steps_until_due)(vm).clamp(1, steps));
    if outcome == Run::Paused && (probe.steps_until_due)(vm) == 0 {
        (probe.look)(vm);
    }
    outcome
}
