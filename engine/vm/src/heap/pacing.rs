//! When to collect, in which way, and how large the nursery should be.

use super::cycle::Phase;
use super::{Chunk, Heap, POISON};
use crate::Vm;
use crate::word::Word;

pub(super) const SMALLEST_NURSERY: usize = 48;
/// Half a typical second-level cache.
pub(super) const USUAL_NURSERY: usize = 64 * 1024;
/// For an actor whose turns each fit in this much, and not in the usual one.
const ROOMY_NURSERY: usize = 2 * USUAL_NURSERY;
/// A turn that goes on and on is no frame, so it can afford longer pauses. Where much survives each of its collections,
/// it gets up to this much, in which more has time to die.
const LARGEST_NURSERY: usize = 16 * USUAL_NURSERY;
const COLLECTIONS_IN_LONG_TURN: u8 = 16;
/// Once young large objects would fill this many nurseries, those that are dead are worth freeing.
const YOUNG_LARGE_NURSERIES: usize = 4;
/// Copying this many words takes a millisecond or two, and is quicker in all than marking and sweeping them.
const QUICKLY_COPIED_WORDS: usize = 384 * 1024;

fn in_words(bytes: u64) -> usize {
    usize::try_from(bytes / size_of::<Word>() as u64).unwrap_or(usize::MAX)
}

impl Heap {
    /// The old generation, with all that a collection might add to it from chunks that have filled up.
    fn held_words(&self) -> usize {
        self.old_words() + self.filled_words
    }

    fn is_well_past_limit(&self) -> bool {
        self.held_words() > in_words(self.limit_bytes.saturating_add(self.limit_bytes / 8))
    }

    /// What a major collection would cost if all were live, in words copied. A large object is at most read.
    fn copying_work(&self) -> usize {
        self.used_words() - self.large.words() + self.filled_words + self.large.words() / 16
    }

    fn is_quickly_copied(&self) -> bool {
        if self.stress {
            return self.minor_collections.is_multiple_of(8);
        }
        !self.has_outgrown_copying && self.copying_work() < 6 * QUICKLY_COPIED_WORDS
    }

    pub(super) fn has_too_many_large_objects(&self) -> bool {
        self.large.young_words() > YOUNG_LARGE_NURSERIES * self.nursery.words.min(USUAL_NURSERY)
            || self.is_well_past_limit()
    }

    /// The least nursery that a whole turn is likely to fit in, if there is one.
    fn nursery_for_a_turn(&self) -> Option<usize> {
        let needed = self.words_per_turn as usize * 8 / 7;
        [USUAL_NURSERY, ROOMY_NURSERY].into_iter().find(|words| needed <= *words)
    }

    /// How large the nursery should be after a collection that this many words have survived.
    fn next_nursery_words(&self, survivors: usize, affordable: usize) -> usize {
        let words = self.nursery.words;
        if words < USUAL_NURSERY {
            let fills_often = self.minor_collections % 256 == 255 && words < 1024;
            let grows = self.collections_this_turn > 1 || fills_often;
            if grows { (8 * words).min(USUAL_NURSERY) } else { words }
        } else if self.collections_this_turn < COLLECTIONS_IN_LONG_TURN {
            self.nursery_for_a_turn().unwrap_or(USUAL_NURSERY)
        } else if survivors > words / 32 && 2 * words <= affordable {
            2 * words
        } else {
            words
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn begin_turn(&mut self) {
        self.heap.collections_this_turn = 0;
        if self.heap.nursery.words >= USUAL_NURSERY {
            self.make_room_for_turn();
        }
    }

    /// What a turn makes for its own use is dead by its end. So a collection costs far less now than half way through.
    #[inline(never)]
    fn make_room_for_turn(&mut self) {
        let filled = self.nursery_words();
        let heap = &mut self.heap;
        let allocated = heap.allocated_words + filled as u64;
        let last_turn = allocated.saturating_sub(std::mem::replace(&mut heap.allocated_before_turn, allocated));
        let fading = heap.words_per_turn - heap.words_per_turn / 8;
        heap.words_per_turn = fading.max(last_turn.min(2 * ROOMY_NURSERY as u64) as u32);

        let wanted = heap.nursery_for_a_turn();
        let will_overflow = wanted.is_some() && filled + heap.words_per_turn as usize > heap.nursery.words;
        let is_wrong_size = heap.nursery.words != wanted.unwrap_or(USUAL_NURSERY) && !heap.stress;
        heap.wants_collection |= will_overflow || is_wrong_size;
    }

    /// Native code needs more than the nursery has left. It is hot, so it gets a nursery that lasts.
    pub(crate) fn note_hot_allocation(&mut self) {
        self.heap.collections_this_turn = self.heap.collections_this_turn.max(2);
    }

    /// Collects the nursery, and the rest if it is due. Says whether what is left fits the memory limit.
    pub(crate) fn collect_as_needed(&mut self) -> bool {
        let heap = &self.heap;
        let used = heap.used_words() - heap.large.young_words() + heap.filled_words;
        let is_due = used > heap.major_at_words;
        let is_idle = heap.phase() == Phase::Idle;
        let is_stressed = heap.stress && heap.minor_collections.is_multiple_of(4);
        let wants_major = is_idle && (is_due || is_stressed);

        // Only a whole collection finds out just how much is live, and whose it is.
        let may_break_limit =
            heap.is_well_past_limit() || is_due && heap.held_words() > in_words(self.least_memory_limit());
        let has_outrun_cycle = !is_idle && used / 2 > heap.major_at_words + QUICKLY_COPIED_WORDS;
        if may_break_limit || has_outrun_cycle || wants_major && heap.is_quickly_copied() {
            let live = self.collect_and_count();
            return self.judge_memory(live);
        }
        self.collect_nursery();
        if wants_major {
            self.heap.begin_cycle();
        }
        if self.heap.phase() != Phase::Idle && self.step_cycle() {
            self.plan_next_major();
        }
        true
    }

    /// Collects everything, and gives the bytes that are live. A copy takes as much again, so a large heap is copied only
    /// if it is mostly holes, or if its holes are all that keeps it past its limit.
    pub(crate) fn collect_and_count(&mut self) -> u64 {
        if self.heap.is_quickly_copied() {
            return self.collect();
        }
        let live_words = self.collect_in_place();
        self.plan_next_major();
        let wasted_words = self.heap.old_words() - live_words;
        let live = self.heap_bytes() - (wasted_words * size_of::<Word>()) as u64;
        let has_needless_excess = self.heap.is_well_past_limit() && live <= self.heap.limit_bytes;
        if wasted_words > 2 * live_words || has_needless_excess { self.collect() } else { live }
    }

    /// For an old generation that has just been collected.
    pub(super) fn plan_next_major(&mut self) {
        let between_censuses = in_words(self.bytes_between_censuses());
        let heap = &mut self.heap;
        let live = heap.used_words();
        let limit = in_words(heap.limit_bytes);
        // Large objects are never copied, so it costs little to free them soon, while their pages can be used again.
        let by_growth = live * 5 / 2 - heap.large.words() + 8 * heap.nursery.words;
        let by_limit = limit.max(live + limit / 8);
        // A census of a heap that is far larger than any mod may be takes long, so it comes less often.
        let beyond_mods = live.saturating_sub(between_censuses.saturating_mul(4));
        let by_mods = live.saturating_add(between_censuses.max(beyond_mods / 2));
        heap.major_at_words = by_growth.min(by_limit).min(by_mods);
        heap.has_outgrown_copying = heap.copying_work() > QUICKLY_COPIED_WORDS;
    }

    /// Starts the nursery afresh, after a collection that this many words have survived.
    pub(super) fn renew_nursery(&mut self, survivors: usize) {
        let filled = self.nursery_words();
        let affordable = in_words(self.least_memory_limit() / 32).min(LARGEST_NURSERY);
        let heap = &mut self.heap;
        heap.allocated_words += filled as u64;
        if let Some(overflowed) = heap.filled.first_mut() {
            // The chunk that overflowed is the one that the cache has, and the largest.
            if overflowed.words >= heap.nursery.words && !heap.stress {
                std::mem::swap(overflowed, &mut heap.nursery);
            }
            heap.collections_this_turn = heap.collections_this_turn.saturating_add(1);
        }
        let words = heap.next_nursery_words(survivors, affordable);
        if heap.stress {
            // A value that was missed now points at what no header can be, and the verifier will say so.
            heap.nursery.start.fill(filled, POISON);
        } else if words != heap.nursery.words {
            heap.nursery = Chunk::new(words);
        }
        heap.filled.clear();
        heap.filled_words = 0;
        heap.minor_collections = heap.minor_collections.wrapping_add(1);
        heap.wants_collection = false;
        self.empty_nursery();
    }
}
