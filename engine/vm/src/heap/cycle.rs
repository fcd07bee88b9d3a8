//! Collects a large old generation in place, a little after each minor collection, so that no pause is long.
//!
//! A cycle clears [`flag::REACHED`] on every old object, sets it again on those that are live, and makes holes of the
//! rest. It needs no barrier of its own: to the generational one, a value without that flag looks young. So a minor
//! collection sees each one that has been stored in an old object or a root, and marks it.

use super::holes::Holes;
use super::{Heap, Object, Slot};
use crate::Vm;
use sandpit_format::layout::flag;

/// The work of one step, in units of about a nanosecond. It outruns a whole nursery being promoted each time.
const STEP: usize = 300_000;
const WORK_TO_MARK: usize = 12;
const WORK_TO_PASS: usize = 3;
/// A long buffer is scanned this many words at a time.
const SLICE: usize = 256;
/// How many words ahead a scan asks for the object that it will need.
const LOOKAHEAD: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Idle,
    /// With the next chunk to do.
    Clearing(usize),
    Marking,
    /// With how many chunks are left to do. It goes from the last to the first, since it takes some out.
    Sweeping(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cycle {
    pub phase: Phase,
    /// Objects that are reached, and the word from which each is still to be scanned.
    gray: Vec<(Object, usize)>,
    pub holes: Holes,
    /// The size of the small objects that sweeping has found to be live.
    live_words: usize,
}

impl Cycle {
    /// Marks an old object as live, if marking is under way.
    #[inline(always)]
    pub fn shade(&mut self, object: Object) {
        if self.phase == Phase::Marking {
            object.set_flag(flag::REACHED);
            self.gray.push((object, 0));
        }
    }

    /// The flags of an object that is promoted now.
    pub fn promoted_flags(&self) -> u64 {
        if matches!(self.phase, Phase::Clearing(_)) { flag::OLD } else { flag::OLD | flag::REACHED }
    }

    /// Gives the work done, or `None` if there was none left.
    #[inline(always)]
    fn mark_next(&mut self) -> Option<usize> {
        let (object, from) = self.gray.pop()?;
        let all = object.value_words();
        let slice = all.start.max(from)..all.end.min(from + SLICE);
        if slice.end < all.end {
            self.gray.push((object, slice.end));
        }
        for at in slice.clone() {
            if at + LOOKAHEAD < all.end
                && let Some(ahead) = object.get(at + LOOKAHEAD).as_object()
            {
                ahead.slot(0).prefetch();
            }
            if let Some(held) = object.get(at).as_object()
                && !held.is(flag::REACHED)
            {
                self.shade(held);
            }
        }
        Some(WORK_TO_MARK + slice.len())
    }
}

impl Heap {
    pub(super) fn phase(&self) -> Phase {
        self.cycle.as_ref().map_or(Phase::Idle, |cycle| cycle.phase)
    }

    /// Any cycle that was under way is given up.
    pub(super) fn begin_cycle(&mut self) {
        let cycle = self.cycle.get_or_insert_default();
        cycle.phase = Phase::Clearing(0);
        cycle.gray.clear();
    }

    /// Gives the work done.
    fn clear(&self, chunk: usize) -> usize {
        let cleared = self.old.objects_in(chunk).inspect(|object| object.clear_flag(flag::REACHED)).count();
        cleared * WORK_TO_PASS
    }

    /// Gives the work done.
    fn sweep(&mut self, chunk: usize, cycle: &mut Cycle) -> usize {
        let start = self.old.chunks[chunk].0.start;
        let end = self.old.end_of(chunk);
        let mut last_hole = None;
        let mut dead_words = 0;
        let mut bury = |from: Slot, to: Slot| {
            if self.stress {
                from.fill(to.words_from(from), super::POISON);
            }
            dead_words += to.words_from(from);
            cycle.holes.add(from, to, &mut last_hole);
        };
        let mut dead_from = None;
        let mut passed = 0;
        for object in self.old.objects_in(chunk) {
            passed += 1;
            if !object.is(flag::REACHED) {
                dead_from.get_or_insert(object.slot(0));
            } else if let Some(from) = dead_from.take() {
                bury(from, object.slot(0));
            }
        }
        let is_last = chunk + 1 == self.old.chunks.len();
        if dead_from == Some(start) && !is_last {
            self.old.release(chunk);
        } else {
            dead_from.inspect(|from| bury(*from, end));
            cycle.live_words += end.words_from(start) - dead_words;
        }
        passed * WORK_TO_PASS
    }
}

impl Vm {
    /// Runs a whole cycle, and gives the words that are live.
    pub(super) fn collect_in_place(&mut self) -> usize {
        self.collect_nursery();
        self.heap.begin_cycle();
        while !self.advance_cycle(usize::MAX) {
            self.collect_nursery();
        }
        self.heap.cycle.as_ref().map_or(0, |cycle| cycle.live_words) + self.heap.large.words()
    }

    /// Goes on with the cycle, straight after a minor collection. Says whether that has ended it.
    pub(super) fn step_cycle(&mut self) -> bool {
        let heap = &self.heap;
        let nurseries = (heap.nursery.words / super::USUAL_NURSERY).max(1);
        self.advance_cycle(if heap.stress { 16 + heap.old_words() / 2 } else { STEP * nurseries })
    }

    fn advance_cycle(&mut self, budget: usize) -> bool {
        let Some(mut cycle) = self.heap.cycle.take() else { return true };
        let mut work = 0;
        while work < budget {
            let heap = &mut self.heap;
            match cycle.phase {
                Phase::Idle => break,
                Phase::Clearing(chunk) if chunk < heap.old.chunks.len() => {
                    work += heap.clear(chunk);
                    cycle.phase = Phase::Clearing(chunk + 1);
                }
                Phase::Clearing(_) => {
                    heap.large.objects().for_each(|object| object.clear_flag(flag::REACHED));
                    // The next minor collection marks the roots.
                    cycle.phase = Phase::Marking;
                    break;
                }
                Phase::Marking => match cycle.mark_next() {
                    Some(done) => work += done,
                    None => {
                        self.forget_unreached();
                        // The holes that are left look dead, so sweeping finds them again.
                        *cycle = Cycle { phase: Phase::Sweeping(self.heap.old.chunks.len()), ..Cycle::default() };
                    }
                },
                Phase::Sweeping(0) => cycle.phase = Phase::Idle,
                Phase::Sweeping(left) => {
                    work += heap.sweep(left - 1, &mut cycle);
                    cycle.phase = Phase::Sweeping(left - 1);
                }
            }
        }
        self.heap.cycle.insert(cycle).phase == Phase::Idle
    }

    /// Frees the large objects that marking did not reach, and whatever points at others without keeping them alive.
    fn forget_unreached(&mut self) {
        let heap = &mut self.heap;
        heap.watched.retain(|(word, _)| word.object().is(flag::REACHED));
        heap.old_watched = heap.watched.len() as u32;
        for cursor in &mut self.text_cursors {
            cursor.text = cursor.text.filter(|text| text.is(flag::REACHED));
        }
        heap.large.free_unreached();
    }
}
