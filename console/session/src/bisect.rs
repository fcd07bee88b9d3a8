//! `mod bisect`: replays a fault under fewer and fewer mods, until none can be spared.

use crate::{Failure, desktop};
use sandpit_cart::LoadedMod;
use sandpit_machine::{Beginning, Extension, Fault, Lineup, Machine, Replay, Setup, State};
use sandpit_report::Diagnostic;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

/// Under other mods the fault may come later, but a replay that goes on for an hour after it is not played out.
const GRACE_FRAMES: u64 = 600;

pub struct Verdict {
    /// In load order. It is empty when the fault needs no mod.
    pub mods: Vec<String>,
    /// The fault, as it happens with just those.
    pub report: Diagnostic,
}

/// Is told how far a search has come, from 0 to 1, and may end it.
pub type Progress<'a> = &'a dyn Fn(f32) -> ControlFlow<()>;

/// Bisects over the mods of `whole`. `with_only` lines the game up with some of them, given by name.
pub fn bisect(
    replay: &Replay,
    whole: &Lineup,
    home: &Path,
    extensions: &[Arc<dyn Extension>],
    with_only: &dyn Fn(&[&str]) -> Result<Lineup, Failure>,
    progress: Progress,
) -> Result<Verdict, Failure> {
    let Some(fault) = &replay.fault else {
        let error = Diagnostic::error("nothing goes wrong in this replay, so there is nothing to bisect");
        return Err(error.help("a crash leaves a replay beside its report, and --record writes one too").into());
    };
    let mods = &whole.mods.mods;
    // Two guilty mods among many take about this many runs. Past it the bar only creeps.
    let expected = 4.0 * (mods.len() as f32 + 1.0).log2() + 2.0;
    let (runs, is_wanted) = (Cell::new(0), Cell::new(true));
    let tell = |part: f32| {
        let answer = progress(1.0 - (-2.5 * (runs.get() as f32 + part) / expected).exp());
        is_wanted.set(is_wanted.get() && answer.is_continue());
        answer
    };
    let attempt = |kept: &[usize]| {
        is_wanted.get().then_some(())?;
        let mut setup = desktop::silent(home);
        setup.extensions.extend_from_slice(extensions);
        // A set that cannot be lined up, such as a patch without the one before it, does not give the fault.
        let names: Vec<_> = kept.iter().map(|&at| mods[at].name.as_str()).collect();
        let report = with_only(&names).ok().and_then(|lineup| recur(replay, fault, lineup, setup, &tell));
        runs.set(runs.get() + 1);
        report
    };
    let all: Vec<_> = (0..mods.len()).collect();
    let found = attempt(&all).map(|report| shrink(all, report, |kept| without_orphans(kept, mods), attempt));
    if !is_wanted.get() {
        return Err(Diagnostic::error("the search was stopped").into());
    }
    let Some((kept, report)) = found else {
        let error = Diagnostic::error(format!("the replay no longer gives its fault: {}", fault.message));
        let cut = replay.is_cut_short.then(|| "the replay was cut short before the fault".into());
        return Err(replay.differences(whole).into_iter().chain(cut).fold(error, Diagnostic::note).into());
    };
    Ok(Verdict { mods: kept.into_iter().map(|at| mods[at].name.clone()).collect(), report })
}

/// The report of `fault`, if it happens again under `lineup`.
fn recur(replay: &Replay, fault: &Fault, lineup: Lineup, setup: Setup, tell: Progress) -> Option<Diagnostic> {
    let mut machine = Machine::new(lineup, Beginning::Trial(replay), setup).ok()?;
    machine.start();
    loop {
        if let Some((_, report)) = machine.faults().iter().find(|(again, _)| again.is_like(fault)) {
            return Some(report.clone());
        }
        let is_long_past = machine.frames() > fault.frame.saturating_add(GRACE_FRAMES);
        if is_long_past || !machine.is_replaying() || !matches!(machine.state(), State::Running) {
            return None;
        }
        tell((machine.frames() as f32 / fault.frame.max(1) as f32).min(1.0)).continue_value()?;
        machine.replay_moment();
    }
}

/// Drops each mod that requires one that is not kept. Requirements come first in load order, so one pass does it.
fn without_orphans(kept: Vec<usize>, mods: &[LoadedMod]) -> Vec<usize> {
    kept.into_iter().fold(Vec::new(), |mut whole, at| {
        if mods[at].requires.iter().all(|required| whole.binary_search(required).is_ok()) {
            whole.push(at);
        }
        whole
    })
}

/// Takes runs out of `kept`, of halving length, for as long as `attempt` still fails. What is held always fails, so a
/// mod that hides the fault cannot mislead it, and in the end no single mod can be spared.
fn shrink<R>(
    mut kept: Vec<usize>,
    mut evidence: R,
    settle: impl Fn(Vec<usize>) -> Vec<usize>,
    attempt: impl Fn(&[usize]) -> Option<R>,
) -> (Vec<usize>, R) {
    let mut innocent = std::collections::HashSet::new();
    let mut length = kept.len();
    while length > 0 {
        let before = kept.len();
        // From the end, so that mods go before those that they require.
        let mut end = kept.len();
        while end > 0 {
            let start = end.saturating_sub(length);
            let fewer = settle([&kept[..start], &kept[end..]].concat());
            match (!innocent.contains(&fewer)).then(|| attempt(&fewer)).flatten() {
                Some(found) => (kept, evidence) = (fewer, found),
                None => _ = innocent.insert(fewer),
            }
            end = start;
        }
        length = if length > 1 { length.div_ceil(2) } else { usize::from(kept.len() < before) };
    }
    (kept, evidence)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(count: usize, fails: impl Fn(&[usize]) -> bool) -> (Vec<usize>, usize) {
        let runs = Cell::new(0);
        let attempt = |kept: &[usize]| {
            runs.set(runs.get() + 1);
            fails(kept).then_some(())
        };
        (shrink((0..count).collect(), (), |kept| kept, attempt).0, runs.get())
    }

    #[test]
    fn any_pair_among_fifty_is_found_in_few_runs() {
        for second in 1..50 {
            for first in 0..second {
                let (found, runs) = search(50, |kept| kept.contains(&first) && kept.contains(&second));
                assert_eq!(found, [first, second]);
                assert!(runs <= 30, "{runs} runs for {found:?}");
            }
        }
    }

    #[test]
    fn a_fault_that_needs_no_mod_takes_one_run() {
        assert_eq!(search(50, |_| true), (vec![], 1));
    }

    #[test]
    fn a_mod_that_hides_the_fault_does_not_mislead() {
        let fails = |kept: &[usize]| kept.contains(&3) && (!kept.contains(&1) || kept.contains(&6));
        assert_eq!(search(8, fails).0, [3]);
    }
}
