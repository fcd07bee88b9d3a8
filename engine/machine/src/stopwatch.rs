//! Holds mods to the processor time that they take, which their steps only estimate.
//!
//! The time is sampled. Every so many steps the machine looks up, and gives the time since its last look to whoever
//! the running code is working for.

use sandpit_vm::Frame;
use std::collections::BTreeMap;

const STEPS_PER_LOOK: u64 = 500_000;
/// Once a frame has overrun, each further mod gets very little time.
const STEPS_PER_CLOSE_LOOK: u64 = 20_000;
/// The frame is undone when its mods have taken this many seconds. The rest of it may then take [`FORGIVEN`], and playing
/// it again twice that, which comes to under a second in all.
const OVERRUN: f64 = 0.55;
/// What the mods that have run by then may have taken and still stay; and what all the others may still take.
const FORGIVEN: f64 = 0.125;
/// A mod's first turn holds up no frame, and may have tables to build.
const FIRST_TURN: f64 = 3.0;

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// A mod is named when the game has fallen this many seconds behind because of it.
const NOTICEABLE_DELAY: f64 = 1.0;
/// One late frame counts for no more than this, so that a hitch is not taken for a slow game.
const MOST_DELAY_PER_FRAME: f64 = 0.2;

pub(crate) const TOO_SLOW: &str = "ran out of time: its steps held up one frame for too long";

#[derive(Default)]
pub(crate) struct Stopwatch {
    steps_to_next_look: u64,
    last_look: f64,
    /// The time of the moment in hand, and the part of it that each mod took.
    pub seconds: f64,
    by_mod: BTreeMap<u32, f64>,
    /// What each mod may still take of a frame that has overrun.
    ration: Option<f64>,
    /// Where each mod was last seen.
    pub last_seen: BTreeMap<u32, Frame>,
    lateness: Lateness,
}

/// The frames since the game was last on time.
#[derive(Default)]
struct Lateness {
    delay: f64,
    frames: u64,
    seconds: f64,
    by_mod: BTreeMap<u32, f64>,
    /// Time from the end of earlier frames, which the next look accounts for.
    unassigned: f64,
}

/// A mod that keeps the game under its frame rate.
pub(crate) struct Laggard {
    pub realm: u32,
    /// Its own time in a frame, and the whole frame's.
    pub own_seconds: f64,
    pub frame_seconds: f64,
}

impl Stopwatch {
    pub fn begin_moment(&mut self, now: f64) {
        self.last_look = now;
        self.seconds = 0.0;
        self.by_mod.clear();
        self.ration = None;
    }

    /// The host has done other things since the last look.
    pub fn resume(&mut self, now: f64) {
        self.last_look = now;
    }

    pub fn slice(&self) -> u64 {
        self.steps_to_next_look.max(1)
    }

    /// Says whether a look is due.
    pub fn count(&mut self, steps: u64) -> bool {
        self.steps_to_next_look = self.steps_to_next_look.saturating_sub(steps);
        self.steps_to_next_look == 0
    }

    fn lap(&mut self, now: f64) -> f64 {
        let lap = (now - std::mem::replace(&mut self.last_look, now)).max(0.0);
        self.seconds += lap;
        lap
    }

    pub fn look(&mut self, now: f64, payer: u32) {
        let lap = self.lap(now);
        let unassigned = std::mem::take(&mut self.lateness.unassigned);
        if payer != 0 {
            *self.by_mod.entry(payer).or_default() += lap;
            *self.lateness.by_mod.entry(payer).or_default() += lap + unassigned;
        }
        self.steps_to_next_look = if self.ration.is_some() { STEPS_PER_CLOSE_LOOK } else { STEPS_PER_LOOK };
    }

    /// What the game has taken of this moment for itself.
    pub fn games_seconds(&self) -> f64 {
        self.seconds - self.by_mod.values().sum::<f64>()
    }

    pub fn has_overrun(&self) -> bool {
        self.ration.is_some()
    }

    /// After a look in a frame: the mods that are over their time, out of the `count` that are loaded.
    pub fn over_in_frame(&mut self, count: impl FnOnce() -> usize) -> Vec<u32> {
        if let Some(ration) = self.ration {
            return self.by_mod.extract_if(.., |_, seconds| *seconds > ration).map(|(realm, _)| realm).collect();
        }
        let mut left: f64 = self.by_mod.values().sum();
        if left <= OVERRUN {
            return Vec::new();
        }
        let mut slowest_first: Vec<_> = std::mem::take(&mut self.by_mod).into_iter().collect();
        slowest_first.sort_by(|one, other| other.1.total_cmp(&one.1));
        let mut over = Vec::new();
        for (realm, seconds) in slowest_first {
            if left > FORGIVEN {
                over.push(realm);
                left -= seconds;
            }
        }
        self.ration = Some(FORGIVEN / count().saturating_sub(over.len()).max(1) as f64);
        self.steps_to_next_look = STEPS_PER_CLOSE_LOOK;
        over
    }

    /// The same, in the first turns.
    pub fn over_at_start(&self) -> Vec<u32> {
        self.by_mod.iter().filter(|(_, seconds)| **seconds > FIRST_TURN).map(|(&realm, _)| realm).collect()
    }

    pub fn end_moment(&mut self, now: f64) {
        self.lateness.unassigned += self.lap(now);
    }

    pub fn forget_lateness(&mut self) {
        self.lateness = Lateness::default();
    }

    /// After a frame: the mod to name, if the game has been late for a while and would not be without its mods.
    pub fn laggard(&mut self) -> Option<Laggard> {
        let lateness = &mut self.lateness;
        lateness.delay += (self.seconds - FRAME_SECONDS).min(MOST_DELAY_PER_FRAME);
        lateness.frames += 1;
        lateness.seconds += self.seconds;
        if (0.0..NOTICEABLE_DELAY).contains(&lateness.delay) {
            return None;
        }
        let Lateness { delay, frames, seconds, by_mod, .. } = std::mem::take(lateness);
        let of_mods: f64 = by_mod.values().sum();
        let (realm, own) = by_mod.into_iter().max_by(|one, other| one.1.total_cmp(&other.1))?;
        let is_to_blame = delay > 0.0 && of_mods > (seconds - frames as f64 * FRAME_SECONDS) / 2.0;
        is_to_blame.then(|| Laggard { realm, own_seconds: own / frames as f64, frame_seconds: seconds / frames as f64 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs one frame in which each of these mods would take so long, and gives its length and those that are over.
    fn frame(wanted: &[f64]) -> (f64, Vec<u32>) {
        let mut stopwatch = Stopwatch::default();
        let mut now = 0.0;
        let mut over = Vec::new();
        stopwatch.begin_moment(now);
        for (realm, &seconds) in (1..).zip(wanted) {
            let end = now + seconds;
            while now < end && !over.contains(&realm) {
                now += 0.0005;
                stopwatch.look(now, realm);
                over.extend(stopwatch.over_in_frame(|| wanted.len()));
            }
        }
        (now, over)
    }

    #[test]
    fn a_frame_and_its_repeat_take_under_a_second_however_many_mods_are_slow() {
        for wanted in [vec![100.0], vec![0.2; 50], vec![0.02; 50], [vec![0.002; 49], vec![100.0]].concat()] {
            let (first, over) = frame(&wanted);
            let again: f64 = (1..).zip(&wanted).filter(|(realm, _)| !over.contains(realm)).map(|(_, it)| it).sum();
            assert!(first + again < 1.0, "{first} + {again} for {wanted:?}");
        }
    }

    #[test]
    fn quick_mods_beside_a_slow_one_stay() {
        assert_eq!(frame(&[0.01, 100.0, 0.01]).1, [2]);
        assert!(frame(&[0.2, 0.2]).1.is_empty());
    }
}
