//! `mod bisect`: replays a fault under fewer and fewer mods, until none can be spared, and then asks of each
//! that is left what it did. One that only leads the play to the fault is not to blame for it.

use crate::{Failure, desktop};
use sandpit_cart::LoadedMod;
use sandpit_machine::{Beginning, Extension, Fault, Lineup, Machine, Replay, Setup, State};
use sandpit_report::Diagnostic;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

/// Under other mods the fault may come later, so the play goes on for this long after it, with the buttons as they were.
const GRACE_FRAMES: u64 = 600;

pub struct Verdict {
    /// Those that are to blame and those that they require, in load order. It is empty when no mod is.
    pub mods: Vec<String>,
    /// What they did.
    pub evidence: Vec<Diagnostic>,
    /// The replay does not reach the fault without these either, but they only change the course of play.
    pub bystanders: Vec<String>,
    /// If the fault needs the save and no mod: those that may have spoilt that in an earlier run.
    pub earlier_mods: Vec<String>,
    /// The fault, as it happens with just the mods that it needs.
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
    let replay = &replay.clone().as_it_failed();
    let Some(fault) = &replay.fault else {
        let error = Diagnostic::error("nothing goes wrong in this replay, so there is nothing to bisect");
        return Err(error.help("a crash leaves a replay beside its report, and --record writes one too").into());
    };
    if replay.state.is_some() {
        let error = Diagnostic::error("this replay begins with a state, which cannot be played with fewer mods");
        return Err(error.help("start the game from its beginning, and bisect the replay of that crash").into());
    }
    let mods = &whole.mods.mods;
    // Two guilty mods among many take about this many runs. Past it the bar only creeps.
    let expected = 4.0 * (mods.len() as f32 + 1.0).log2() + 2.0;
    let runs = Cell::new(0);
    let is_wanted = Cell::new(true);
    let tell = |part: f32| {
        let answer = progress(1.0 - (-2.5 * (runs.get() as f32 + part) / expected).exp());
        is_wanted.set(is_wanted.get() && answer.is_continue());
        answer
    };
    let play = |replay: &Replay, kept: &[usize], rescues: bool| {
        if !is_wanted.get() {
            return None;
        }
        let mut setup = Setup { rescues, ..desktop::silent(home) };
        setup.extensions.extend_from_slice(extensions);
        // A set that cannot be lined up, such as a patch without the one before it, does not give the fault.
        let names: Vec<_> = kept.iter().map(|&at| mods[at].name.as_str()).collect();
        let failed = with_only(&names).ok().and_then(|lineup| recur(replay, fault, lineup, setup, &tell));
        runs.set(runs.get() + 1);
        failed
    };
    let attempt = |kept: &[usize]| play(replay, kept, false).map(|(_, report)| report);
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
    let mut at_fault = (!kept.is_empty()).then(|| play(replay, &kept, true)).flatten().map(|(machine, _)| machine);
    let mut is_blamed = vec![false; mods.len()];
    let mut evidence = Vec::new();
    // From the last, so that a mod is seen before those that it requires.
    for &at in kept.iter().rev() {
        let name = &mods[at].name;
        let found = at_fault.as_mut().and_then(|machine| machine.evidence_against(name));
        is_blamed[at] |= found.is_some() || fault.unloaded.as_ref() == Some(name);
        evidence.extend(found.map(|it| Diagnostic {
            message: format!("{name}: {}", it.message).into(),
            // The fault itself follows.
            related: Default::default(),
            ..it
        }));
        if is_blamed[at] {
            mods[at].requires.iter().for_each(|&required| is_blamed[required] = true);
        }
    }
    evidence.reverse();
    let names = |blamed| kept.iter().filter(|&&at| is_blamed[at] == blamed).map(|&at| mods[at].name.clone()).collect();
    let mut earlier_mods = replay.missing_mods().to_vec();
    earlier_mods.extend(mods.iter().map(|loaded| loaded.name.clone()).filter(|_| replay.missing_mods().is_empty()));
    let mut afresh = replay.clone();
    afresh.saves.0.clear();
    if !kept.is_empty() || earlier_mods.is_empty() || play(&afresh, &kept, false).is_some() {
        earlier_mods.clear();
    }
    let report = match replay.has_events && !is_blamed.contains(&true) && !mods.is_empty() {
        true => report.note("messages come from the replay, so harm that a mod did through one cannot be seen"),
        false => report,
    };
    Ok(Verdict { mods: names(true), bystanders: names(false), evidence, earlier_mods, report })
}

/// The machine in which `fault` has happened again under `lineup`, if it does, and the report of that.
fn recur(
    replay: &Replay,
    fault: &Fault,
    lineup: Lineup,
    setup: Setup,
    tell: Progress,
) -> Option<(Machine, Diagnostic)> {
    let mut machine = Machine::new(lineup, Beginning::Trial(replay), setup).ok()?;
    machine.start();
    loop {
        if let Some((_, report)) = machine.faults().iter().find(|(again, _)| again.is_like(fault)).cloned() {
            return Some((machine, report));
        }
        let is_long_past = machine.frames() > fault.frame.saturating_add(GRACE_FRAMES);
        let has_more = machine.is_replaying() || machine.has_frames();
        if is_long_past || !has_more || !matches!(machine.state(), State::Running) {
            return None;
        }
        tell((machine.frames() as f32 / fault.frame.max(1) as f32).min(1.0)).continue_value()?;
        machine.play_on();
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
