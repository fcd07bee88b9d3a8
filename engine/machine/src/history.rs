//! The checkpoints that a machine keeps by itself, and when it takes them.
//!
//! Any moment between two of them is reached by playing the tape. So they only make going back quicker, and can be
//! thinned out with age to stay within a fixed memory.

use crate::moments::Mode;
use crate::rescue::Ledger;
use crate::{Checkpoint, HistoryStats, Machine};
use sandpit_vm::SnapshotRoom;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const MOST_CHECKPOINTS: usize = 64;
const MOST_BYTES: usize = 256 << 20;
/// A larger game cannot be copied in the time between two frames.
const LARGEST_GAME: u64 = 96 << 20;
/// A smaller one is copied at once. Any other waits until its frame has been shown.
const QUICKLY_COPIED: u64 = 4 << 20;
/// The memory for the next is made ready a little after each frame, over this many.
const FRAMES_TO_MAKE_ROOM: usize = 48;
const MOMENTS_APART: u64 = 60;
/// Slow frames are not worth playing again, so they have their checkpoints closer together.
const MOST_STEPS_APART: u64 = 100_000_000;
/// What a frame is taken to cost beyond its steps.
const STEPS_PER_MOMENT: u64 = 10_000;
/// Rewind goes back this many frames, so checkpoints this young are all worth as much.
pub(crate) const REWIND_REACH: u64 = 600;
/// How long a checkpoint waits for children to finish their slices, before it is put off.
const PATIENCE_SECONDS: f64 = 0.008;
/// A moment that took this long is remembered, so that a trial does not take it for one that never ends.
const SLOW_MOMENT_SECONDS: f64 = 0.02;
const MOST_SLOW_MOMENTS: usize = 4096;

#[derive(Default)]
pub(crate) struct History {
    /// Oldest first. None has a change that is not on the tape.
    checkpoints: Vec<Arc<Checkpoint>>,
    room: SnapshotRoom,
    /// The moments and steps at the last checkpoint, or the last attempt at one.
    last_taken: (u64, u64),
    /// The checkpoints that playing the tape does not lead to, since the game was changed by hand just before them.
    seams: BTreeSet<u64>,
    /// It has been changed in the middle of the moment that is under way.
    pub is_seam_due: bool,
    /// The moments before this one were played by other code than there is now.
    pub grafted_at: u64,
    /// The odd deeds of mods.
    pub ledger: Ledger,
    slow_moments: BTreeMap<u64, f64>,
    /// The furthest frame that has been played, since before which rewind does not reach for good.
    pub furthest_frame: u64,
    pub stats: HistoryStats,
}

impl History {
    /// The latest checkpoint from which this moment can be played.
    pub fn before(&self, moment: u64) -> Option<&Arc<Checkpoint>> {
        self.checkpoints.iter().rfind(|checkpoint| checkpoint.moments() <= moment)
    }

    /// The earliest from which the tape plays as it was played.
    pub fn earliest_faithful_moment(&self) -> Option<u64> {
        self.checkpoints.iter().map(|checkpoint| checkpoint.moments()).find(|&moment| moment >= self.grafted_at)
    }

    pub fn is_seam(&self, moment: u64) -> bool {
        self.seams.contains(&moment)
    }

    pub fn earliest_moment(&self) -> Option<u64> {
        self.checkpoints.first().map(|checkpoint| checkpoint.moments())
    }

    /// Forgets all that came after this many moments.
    pub fn cut(&mut self, moments: u64) {
        self.checkpoints.retain(|checkpoint| checkpoint.moments() <= moments);
        self.seams.split_off(&(moments + 1));
        self.grafted_at = self.grafted_at.min(moments);
        self.ledger.cut(moments);
        self.last_taken = (moments, 0);
    }

    /// The same for a game in step, which goes back too often to count the time to its next checkpoint anew.
    pub fn roll_back(&mut self, moments: u64) {
        let (last_moments, last_steps) = self.last_taken;
        self.cut(moments);
        self.last_taken = (self.checkpoints.last().map_or(last_moments, |last| last.moments()), last_steps);
    }

    pub fn note_duration(&mut self, moment: u64, seconds: f64) {
        if seconds > SLOW_MOMENT_SECONDS {
            self.slow_moments.insert(moment, seconds);
        }
        if self.slow_moments.len() > MOST_SLOW_MOMENTS {
            let quickest = self.slow_moments.values().copied().fold(f64::INFINITY, f64::min);
            self.slow_moments.retain(|_, seconds| *seconds > 2.0 * quickest);
        }
    }

    /// The seconds that a moment took, or 0 if it was quick.
    pub fn duration_of(&self, moment: u64) -> f64 {
        self.slow_moments.get(&moment).copied().unwrap_or(0.0)
    }

    pub fn bytes(&self) -> usize {
        self.checkpoints.iter().map(|checkpoint| checkpoint.bytes()).sum()
    }

    /// Makes room for one more of this size. The last stays, and the first, since a mod may have to be left out from
    /// the start.
    fn thin_out(&mut self, now: u64, bytes: usize) {
        while self.checkpoints.len() >= MOST_CHECKPOINTS || self.bytes() + bytes > MOST_BYTES {
            let moment = |at: usize| self.checkpoints[at].moments();
            let worth = |at: usize| {
                if self.is_seam(moment(at)) {
                    return f64::INFINITY;
                }
                let age = now - moment(at);
                let gap_left = (moment(at + 1) - moment(at - 1)) as f64;
                if age <= REWIND_REACH + MOMENTS_APART { gap_left } else { gap_left / age as f64 }
            };
            let least = (1..self.checkpoints.len().saturating_sub(1))
                .min_by(|&one, &other| worth(one).total_cmp(&worth(other)));
            let Some(least) = least else { return };
            if let Some(dropped) = Arc::into_inner(self.checkpoints.remove(least)) {
                self.room = dropped.into_room();
            }
        }
    }
}

impl Machine {
    fn wants_history(&self) -> bool {
        let has_mods = self.now.roster.has_had_mods();
        let may_go_back = (self.options.rewinds && self.now.has_frames()) || (self.options.rescues && has_mods);
        let has_use = (may_go_back && self.recording.mode != Mode::Replay) || self.is_watched();
        has_use && self.recording.recorder.is_some() && self.detention.is_none()
    }

    fn bytes_to_copy(&mut self) -> u64 {
        self.now.vm.heap_bytes() + self.now.actors.bytes_to_save(&mut self.now.vm)
    }

    /// How many times over the next checkpoint is due.
    fn overdue(&mut self) -> u64 {
        let (last_moments, last_steps) = self.history.last_taken;
        let moments = self.now.course.moments.saturating_sub(last_moments);
        let steps = self.now.vm.steps_used().saturating_sub(last_steps) + moments * STEPS_PER_MOMENT;
        // Rewind cannot start from the checkpoint before the first turns, so one must follow them without delay.
        let has_none_of_use =
            self.history.checkpoints.last().is_none_or(|last| last.moments() == 0 && self.options.rewinds);
        if has_none_of_use && moments <= 1 {
            return 2;
        }
        let times = (moments / MOMENTS_APART).max(if moments > 0 { steps / MOST_STEPS_APART } else { 0 });
        // With no pause between frames, copying must stay a small part of all the work.
        if times == 0 || self.options.patience.is_none() && steps < 2 * self.bytes_to_copy() { 0 } else { times }
    }

    /// Takes a checkpoint if one is due, between two moments. `is_resting` says that nobody is waiting for the next.
    pub(crate) fn keep_history(&mut self, is_resting: bool) {
        if !self.wants_history() || !self.now.is_running() || !self.recording.changes.is_empty() {
            return;
        }
        let overdue = self.overdue();
        let has_rests = self.options.patience.is_some();
        if overdue == 0 && is_resting != has_rests {
            return;
        }
        let bytes = self.bytes_to_copy();
        if bytes > LARGEST_GAME {
            return;
        } else if overdue == 0 {
            let wanted = self.now.vm.heap_bytes() as usize;
            return self.history.room.grow_towards(wanted, wanted / FRAMES_TO_MAKE_ROOM);
        }
        let is_quick = bytes <= QUICKLY_COPIED && self.now.actors.actors() == 1;
        if is_resting || is_quick || overdue > 1 || !has_rests {
            let began = self.outlet.now();
            self.add_checkpoint(bytes as usize);
            if !is_resting && has_rests && self.now.course.frames > 0 {
                self.costs.note_wait(self.outlet.now() - began);
            }
        }
    }

    pub(crate) fn add_checkpoint(&mut self, bytes: usize) {
        let moments = self.now.course.moments;
        if self.history.checkpoints.last().is_some_and(|last| last.moments() == moments) {
            return;
        }
        let room = std::mem::take(&mut self.history.room);
        let checkpoint = self.take_checkpoint(room, Some(PATIENCE_SECONDS));
        // One that was put off is tried again a few frames later.
        let counted_from = if checkpoint.is_some() { moments } else { moments.saturating_sub(MOMENTS_APART - 5) };
        self.history.last_taken = (counted_from, self.now.vm.steps_used());
        self.history.checkpoints.extend(checkpoint.map(Arc::new));
        self.history.thin_out(moments, bytes);
    }

    /// Takes a checkpoint that is not thinned out, if one is due and this is between two moments.
    pub(crate) fn close_seam(&mut self) {
        if !self.history.is_seam_due || self.underway.is_some() || !self.recording.changes.is_empty() {
            return;
        }
        self.history.is_seam_due = false;
        let moments = self.now.course.moments;
        let bytes = self.bytes_to_copy();
        let has_history = self.history.earliest_moment().is_some() || self.is_watched();
        if !has_history || self.recording.recorder.is_none() || bytes > LARGEST_GAME || !self.now.is_running() {
            return;
        }
        if self.hold() {
            self.history.checkpoints.pop_if(|last| last.moments() == moments);
            let checkpoint = self.copy_held(SnapshotRoom::default());
            self.history.checkpoints.push(checkpoint.into());
            self.history.seams.insert(moments);
            self.history.thin_out(moments, bytes as usize);
        }
        if self.detention.is_none() {
            self.now.actors.carry_on(&mut self.now.vm, []);
        }
    }

    /// Tells the machine that its last frame has been shown, and the next is not due yet. A large game is copied then.
    pub fn rest(&mut self) {
        if self.busy().is_none() && self.task.is_none() && !self.is_detained() {
            let began = self.outlet.now();
            self.keep_history(true);
            self.costs.note_rest(self.outlet.now() - began);
        }
    }

    /// Lets go of the oldest part of a tape that has grown too long, and of the checkpoints that need it.
    pub(crate) fn shorten_history(&mut self) {
        let Some(recorder) = self.recording.recorder.as_mut().filter(|recorder| recorder.is_too_long()) else { return };
        self.history.checkpoints.retain(|checkpoint| recorder.is_recent(&checkpoint.spot));
        let oldest = self.history.checkpoints.first().map_or_else(|| recorder.spot(), |first| first.spot.clone());
        recorder.forget_before(&oldest);
    }
}
