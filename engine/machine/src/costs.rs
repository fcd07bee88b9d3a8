//! What the game and each mod cost.

use crate::mods::Member;
use crate::replay::Change;
use crate::stopwatch::Laggard;
use crate::{HistoryStats, Machine, ModCost, Notice, NoticeKind, Stats};
use sandpit_report::Diagnostic;
use sandpit_vm::Halt;
use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

const FRAME_TIMES_KEPT: usize = 240;
/// Costs are counted this often, and are means since the count before last.
const FRAMES_PER_COUNT: u64 = 30;

#[derive(Default)]
pub(crate) struct Costs {
    frame_times: VecDeque<Duration>,
    last_steps: u64,
    total_time: Duration,
    marks: [Totals; 2],
    /// How many frames have been played, whether or not they have been taken back.
    frames_timed: u64,
    /// The seconds for which a checkpoint has kept the next frame waiting.
    kept_waiting: f64,
    /// By realm.
    named_as_slow: BTreeSet<u32>,
}

impl Costs {
    /// For a checkpoint that a frame has had to wait for.
    pub fn note_wait(&mut self, seconds: f64) {
        self.kept_waiting += seconds;
    }

    /// The same for one between frames, which the next waits for only if it outlasts the pause.
    pub fn note_rest(&mut self, seconds: f64) {
        let pause = 1.0 / 60.0 - self.frame_times.back().map_or(0.0, Duration::as_secs_f64);
        self.note_wait((seconds - pause.max(0.0)).max(0.0));
    }

    pub fn seconds_played(&self) -> f64 {
        self.total_time.as_secs_f64()
    }
}

/// Totals at some frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    frames: u64,
    steps: u64,
    time: Duration,
}

impl Machine {
    fn totals(&self) -> Totals {
        Totals { frames: self.now.course.frames, steps: self.now.vm.steps_used(), time: self.costs.total_time }
    }

    /// Leaves what loading cost out of the means.
    pub(crate) fn begin_counting(&mut self) {
        self.costs.marks = [self.totals(); 2];
        self.stopwatch.forget_lateness();
        self.now
            .roster
            .members
            .values_mut()
            .for_each(|member| member.marks = [self.now.vm.realm_steps(member.realm); 2]);
    }

    /// For a frame that the player has seen, and that began at this time and step.
    pub(crate) fn end_timing(&mut self, began: f64, first_step: u64) {
        self.count_costs();
        let costs = &mut self.costs;
        let seconds = self.outlet.now() - began + std::mem::take(&mut costs.kept_waiting);
        let time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        if costs.frame_times.len() == FRAME_TIMES_KEPT {
            costs.frame_times.pop_front();
        }
        costs.frame_times.push_back(time);
        costs.last_steps = self.now.vm.steps_used().saturating_sub(first_step);
        costs.total_time += time;
        costs.frames_timed += 1;
        if self.recording.is_live() && self.now.roster.has_had_mods() && !self.outlet.surroundings.gc_stress {
            self.stopwatch.laggard().into_iter().for_each(|laggard| self.name_laggard(laggard));
        }
    }

    fn name_laggard(&mut self, Laggard { realm, own_seconds, frame_seconds }: Laggard) {
        let Some(member) = self.now.roster.loaded().find(|member| member.realm == realm) else { return };
        if !self.costs.named_as_slow.insert(realm) {
            return;
        }
        let name = member.stamp.name.clone();
        let milliseconds = own_seconds * 1000.0;
        let rate = 1.0 / frame_seconds;
        let message = format!(
            "the mod {name} is slowing the game to {rate:.0} frames a second: it takes {milliseconds:.0} ms of each"
        );
        let place = self.stopwatch.last_seen.get(&realm).and_then(|frame| self.now.vm.place(frame));
        let report = Diagnostic { place: place.map(Box::new), ..Diagnostic::warning(message) };
        self.outlet.notices.push(Notice { about: Some(name), report, kind: NoticeKind::Slow });
    }

    /// Also holds each mod to its memory, with its children, mail and timers counted in.
    fn count_costs(&mut self) {
        if !self.now.course.frames.is_multiple_of(FRAMES_PER_COUNT) {
            return;
        }
        let holds_to_memory = !self.memory_is_judged_elsewhere();
        self.costs.marks = [self.costs.marks[1], self.totals()];
        let mut evicted = Vec::new();
        for (name, member) in &mut self.now.roster.members {
            member.marks = [member.marks[1], self.now.vm.realm_steps(member.realm)];
            let heap_bytes = self.now.vm.realm_memory(member.realm);
            let limit = member.loaded.plan().terms.limits.max_memory;
            if holds_to_memory
                && member.is_loaded()
                && (member.is_overdue || self.now.actors.memory(&mut self.now.vm, member.realm, heap_bytes) > limit)
            {
                self.now.vm.doom_realm(member.realm, Halt::Memory);
                if member.is_overdue {
                    evicted.push(name.clone());
                }
                member.is_overdue = true;
            }
        }
        evicted.into_iter().for_each(|name| self.make_change(Change::Evict(name)));
    }

    /// How many frames have been played, counting those that were taken back, and how long the last took.
    pub fn last_frame_time(&self) -> (u64, Duration) {
        (self.costs.frames_timed, self.costs.frame_times.back().copied().unwrap_or_default())
    }

    pub fn stats(&self) -> Stats {
        Stats {
            frames: self.frames(),
            history: HistoryStats { bytes: self.history.bytes(), ..self.history.stats.clone() },
            frame_times: self.costs.frame_times.iter().copied().collect(),
            steps: self.costs.last_steps,
            total_steps: self.now.vm.steps_used(),
            heap_bytes: self.now.vm.heap_bytes() as usize,
            actors: self.now.actors.actors(),
        }
    }

    pub(crate) fn cost(&self, member: &Member) -> ModCost {
        let then = self.costs.marks[0];
        let now = self.totals();
        let total_steps = self.now.vm.realm_steps(member.realm);
        let frames = now.frames.saturating_sub(then.frames).max(1);
        let steps = total_steps.saturating_sub(member.marks[0]);
        let share = (steps as f64 / now.steps.saturating_sub(then.steps).max(1) as f64).min(1.0);
        ModCost {
            steps: steps / frames,
            total_steps,
            time: (now.time - then.time).mul_f64(share / frames as f64),
            memory: 0,
        }
    }
}
