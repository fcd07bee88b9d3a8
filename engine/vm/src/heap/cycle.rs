//! Collects a large old generation in place, a little after each minor collection, so that no pause is long.
//!
//! A cycle clears [`flag::REACHED`] on every old object, sets it again on those that are live, and makes holes of the
//! rest. It needs no barrier of its own: to the generational one, a value without that flag looks young. So a minor
//! collection sees each one that has been stored in an old object or a root, and marks it.

use super::holes::Holes;
use super::{Heap, Object, Slot};
use crate::Vm;
use crate::word::Word;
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
        let all = object.layout().0;
        let slice = all.start.max(from)..all.end.min(from + SLICE);
        self.gray.extend((slice.end < all.end).then_some((object, slice.end)));
        for at in slice.clone() {
            if let Some(ahead) = (at + LOOKAHEAD < all.end).then(|| object.get(at + LOOKAHEAD).as_object()).flatten() {
                ahead.slot(0).prefetch();
            }
            if let Some(held) = object.get(at).as_object().filter(|held| !held.is(flag::REACHED)) {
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

    pub(super) fn begin_cycle(&mut self) {
        self.cycle.get_or_insert_default().phase = Phase::Clearing(0);
    }

    fn large_objects(&self) -> impl Iterator<Item = Object> {
        self.large.iter().map(|chunk| Object::at(chunk.start.0))
    }

    /// Gives the work done.
    fn sweep(&mut self, chunk: usize, holes: &mut Holes) -> usize {
        let (start, end) = (self.old.chunks[chunk].0.start, self.old.end_of(chunk));
        let (mut dead_from, mut last_hole, mut count) = (None, None, 0);
        let mut bury = |from: Slot, to: Slot| {
            if self.stress {
                from.fill(to.words_from(from), super::POISON);
            }
            holes.add(from, to, &mut last_hole);
        };
        for object in self.old.objects_in(chunk) {
            count += 1;
            if !object.is(flag::REACHED) {
                dead_from = dead_from.or(Some(object.slot(0)));
            } else if let Some(from) = dead_from.take() {
                bury(from, object.slot(0));
            }
        }
        match dead_from {
            Some(from) if from == start && chunk + 1 < self.old.chunks.len() => self.old.release(chunk),
            Some(from) => bury(from, end),
            None => {}
        }
        count * WORK_TO_PASS
    }
}

impl Vm {
    /// Goes on with the cycle, straight after a minor collection. Says whether that has ended it.
    pub(super) fn step_cycle(&mut self) -> bool {
        let Some(mut cycle) = self.heap.cycle.take() else { return false };
        let budget = if self.heap.stress {
            16 + self.heap.old_words() / 2
        } else {
            STEP * (self.heap.nursery.words / super::LARGEST_NURSERY).max(1)
        };
        let (mut work, mut is_over) = (0, false);
        while work < budget {
            let heap = &mut self.heap;
            match cycle.phase {
                Phase::Idle => break,
                Phase::Clearing(chunk) if chunk < heap.old.chunks.len() => {
                    let cleared = heap.old.objects_in(chunk).inspect(|object| object.clear_flag(flag::REACHED)).count();
                    (work, cycle.phase) = (work + cleared * WORK_TO_PASS, Phase::Clearing(chunk + 1));
                }
                Phase::Clearing(_) => {
                    heap.large_objects().for_each(|object| object.clear_flag(flag::REACHED));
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
                Phase::Sweeping(0) => (cycle.phase, is_over) = (Phase::Idle, true),
                Phase::Sweeping(left) => {
                    work += heap.sweep(left - 1, &mut cycle.holes);
                    cycle.phase = Phase::Sweeping(left - 1);
                }
            }
        }
        self.heap.cycle = Some(cycle);
        is_over
    }

    /// Frees the large objects that marking did not reach, and whatever points at others without keeping them alive.
    fn forget_unreached(&mut self) {
        let (heap, is_live) = (&mut self.heap, |object: &Object| object.is(flag::REACHED));
        heap.watched.retain(|(word, _): &(Word, u64)| is_live(&word.object()));
        heap.old_watched = heap.watched.len() as u32;
        self.text_cursors.iter_mut().for_each(|cursor| cursor.text = cursor.text.filter(is_live));
        heap.large.retain(|chunk| is_live(&Object::at(chunk.start.0)));
        heap.large_words = heap.large.iter().map(|chunk| chunk.words).sum();
    }
}
