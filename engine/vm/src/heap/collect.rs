//! The collector: Cheney's algorithm, over the nursery or over everything.

use super::cycle::{Cycle, Phase};
use super::{
    COLLECTIONS_IN_LONG_TURN, Chunk, LARGEST_NURSERY, LARGEST_NURSERY_IN_LONG_TURN, Object, POISON, Slot, Space,
    address_hash,
};
use crate::Vm;
use crate::membrane::Spans;
use crate::word::Word;
use sandpit_format::layout::{self, flag};

/// Copying this many words takes a millisecond or two, and is quicker in all than marking and sweeping them.
const QUICKLY_COPIED_WORDS: usize = 384 * 1024;

struct Collector<const MAJOR: bool> {
    to: Space,
    cycle: Option<Box<Cycle>>,
    /// What a copy gets.
    flags: u64,
    /// Objects that are yet to be scanned, and do not lie at the end of the space: large ones, and those put in holes.
    gray: Vec<Object>,
    /// What was allocated at a mod's call, and those of the objects there that have survived.
    on_loan: Spans,
    made_on_loan: Vec<(Word, u64)>,
    minor_collections: u32,
    major_collections: u32,
}

impl<const MAJOR: bool> Collector<MAJOR> {
    /// Objects with any of these flags stay where they are.
    const STAYS: u64 = if MAJOR { flag::STATIC | flag::LARGE } else { flag::OLD };

    #[inline(always)]
    fn visit(&mut self, slot: Slot) {
        let word = slot.get();
        let Some(object) = word.as_object() else { return };
        if let Some(moved) = object.forwarded() {
            slot.set(word.moved_to(moved));
        } else if !object.is(Self::STAYS) {
            slot.set(word.moved_to(self.copy(object)));
        } else if MAJOR && !object.is(flag::STATIC | flag::MARKED) {
            object.set_flag(flag::MARKED);
            self.gray.push(object);
        } else if !MAJOR
            && !object.is(flag::REACHED)
            && let Some(cycle) = &mut self.cycle
        {
            cycle.shade(object);
        }
    }

    #[inline(always)]
    fn copy(&mut self, object: Object) -> Object {
        let (header, size) = (object.header(), object.size());
        let keeps_hash = header & (flag::HASHED | flag::HASH_KEPT) == flag::HASHED;
        let words = size + usize::from(keeps_hash);
        let hole = self.cycle.as_mut().filter(|_| !MAJOR).and_then(|cycle| cycle.holes.take(words));
        let copy = hole.inspect(|copy| self.gray.push(*copy)).unwrap_or_else(|| self.to.allocate(words));
        copy.slot(0).copy_few_from(object.slot(0), size);
        copy.set_header(header & !flag::REMEMBERED | self.flags);
        if keeps_hash {
            copy.init(size, Word(address_hash(object, self.minor_collections, self.major_collections)));
            copy.set_flag(flag::HASH_KEPT);
        }
        object.init(0, copy.word_with(layout::OTHER));
        if !self.on_loan.is_empty() {
            self.note_if_on_loan(object, copy);
        }
        copy
    }

    #[inline(never)]
    fn note_if_on_loan(&mut self, object: Object, copy: Object) {
        let note = self.on_loan.tag_for(object.address()).map(|tag| (copy.word_with(copy.kind().tag()), tag));
        self.made_on_loan.extend(note);
    }

    #[inline(always)]
    fn scan(&mut self, object: Object) {
        object.layout().0.for_each(|at| self.visit(object.slot(at)));
    }

    fn visit_run(&mut self, start: Slot, count: usize) {
        (0..count).for_each(|at| self.visit(start.plus(at)));
    }

    /// Scans what has been copied from `(chunk, at)` on, until nothing new turns up.
    fn drain(&mut self, mut chunk: usize, mut at: Option<Slot>) {
        loop {
            if let Some((memory, _)) = self.to.chunks.get(chunk) {
                let mut next = at.unwrap_or(memory.start);
                while next < self.to.end_of(chunk) {
                    let object = Object::at(next.0);
                    next = object.slot(object.size());
                    self.scan(object);
                }
                at = Some(next);
            }
            if chunk + 1 < self.to.chunks.len() {
                (chunk, at) = (chunk + 1, None);
            } else if self.gray.is_empty() {
                return;
            } else {
                while let Some(object) = self.gray.pop() {
                    self.scan(object);
                }
            }
        }
    }

    /// Where an object is now, if it has survived.
    fn survivor(word: Word) -> Option<Word> {
        let Some(object) = word.as_object() else { return Some(word) };
        // Only on a large object is `MARKED` the collector's own.
        let is_marked = || object.is(flag::LARGE) && object.is(flag::MARKED);
        let stayed =
            || (if MAJOR { object.is(flag::STATIC) || is_marked() } else { object.is(flag::OLD) }).then_some(word);
        object.forwarded().map(|moved| word.moved_to(moved)).or_else(stayed)
    }
}

impl Vm {
    /// Collects the nursery, and the rest if it is due. Says whether what is left fits the memory limit.
    pub(crate) fn collect_as_needed(&mut self) -> bool {
        let heap = &self.heap;
        let (held, used) = (heap.old_words() + heap.filled_words, heap.used_words() + heap.filled_words);
        let exceeds = |bytes: u64| held as u64 * size_of::<Word>() as u64 > bytes;
        let (is_due, is_idle) = (used > heap.major_at_words, heap.phase() == Phase::Idle);
        let is_stressed = heap.stress && heap.minor_collections.is_multiple_of(4) && is_idle;
        // Only copying finds out just how much is live, and whose it is.
        let must_copy = exceeds(heap.limit_bytes.saturating_add(heap.limit_bytes / 8))
            || is_due && exceeds(self.least_memory_limit())
            || !is_idle && used / 2 > heap.major_at_words + QUICKLY_COPIED_WORDS;
        let is_small = match heap.stress {
            true => heap.minor_collections.is_multiple_of(8),
            false => !heap.has_outgrown_copying && heap.copying_work() < 6 * QUICKLY_COPIED_WORDS,
        };
        if must_copy || is_idle && is_small && (is_due || is_stressed) {
            let live = self.collect();
            return self.judge_memory(live);
        }
        self.run_collector::<false>();
        if is_idle && (is_due || is_stressed) {
            self.heap.begin_cycle();
        }
        if self.heap.phase() != Phase::Idle && self.step_cycle() {
            self.plan_next_major();
        }
        true
    }

    pub(super) fn collect_nursery(&mut self) {
        self.run_collector::<false>();
    }

    /// For an old generation that has just been collected.
    fn plan_next_major(&mut self) {
        let words = |bytes: u64| usize::try_from(bytes / size_of::<Word>() as u64).unwrap_or(usize::MAX);
        let (limit, between_censuses) = (words(self.heap.limit_bytes), words(self.bytes_between_censuses()));
        let (live, heap) = (self.heap.used_words(), &mut self.heap);
        // Large objects are never copied, so it costs little to free them soon, while their pages can be used again.
        let grown = (live * 5 / 2 - heap.large_words + 8 * heap.nursery.words).min(limit.max(live + limit / 8));
        heap.major_at_words = grown.min(live.saturating_add(between_censuses.max(live / 2)));
        heap.has_outgrown_copying = heap.copying_work() > QUICKLY_COPIED_WORDS;
    }

    /// Collects everything, and gives the bytes that are live.
    pub fn collect(&mut self) -> u64 {
        let emptied = self.run_collector::<true>();
        let heap = &mut self.heap;
        heap.old.recycle(emptied);
        heap.large.retain(|chunk| {
            let object = Object::at(chunk.start.0);
            let live = object.is(flag::MARKED);
            object.set_header(object.header() & !(flag::MARKED | flag::REMEMBERED) | flag::REACHED);
            live
        });
        heap.large_words = heap.large.iter().map(|chunk| chunk.words).sum();
        heap.major_collections = heap.major_collections.wrapping_add(1);
        self.plan_next_major();
        self.heap_bytes()
    }

    /// Gives the space that a major collection has emptied.
    fn run_collector<const MAJOR: bool>(&mut self) -> Space {
        if self.heap.stress {
            self.verify_heap();
        }
        let (stack_words, old_words) = (self.trim_stack(), self.heap.used_words());
        let on_loan = self.take_loan_spans();
        let heap = &mut self.heap;
        let mut from = std::mem::take(&mut heap.old);
        let mut collector = Collector::<MAJOR> {
            to: if MAJOR { Space::with_spare(std::mem::take(&mut from.spare)) } else { std::mem::take(&mut from) },
            flags: heap.cycle.as_ref().filter(|_| !MAJOR).map_or(flag::OLD | flag::REACHED, |it| it.promoted_flags()),
            cycle: heap.cycle.take(),
            gray: Vec::new(),
            on_loan,
            made_on_loan: Vec::new(),
            minor_collections: heap.minor_collections,
            major_collections: heap.major_collections,
        };
        let first_chunk = collector.to.chunks.len().saturating_sub(1);
        let first_copy = (!collector.to.chunks.is_empty()).then_some(collector.to.top);

        collector.visit_run(self.stack.start, stack_words);
        collector.visit_run(self.globals.start, self.globals.words);
        collector.visit_run(Slot(heap.roots.as_mut_ptr() as usize), heap.roots.len());
        collector.visit(Slot(&raw mut self.result as usize));
        for slot in heap.remembered.drain(..).filter(|_| !MAJOR) {
            if slot.0 & 1 == 0 {
                collector.visit(slot);
            } else {
                let holder = Object::at(slot.0 - 1);
                holder.clear_flag(flag::REMEMBERED);
                collector.scan(holder);
            }
        }
        collector.drain(first_chunk, first_copy);
        let checked = heap.watched.split_off(if MAJOR { 0 } else { heap.watched.len().min(heap.old_watched as usize) });
        heap.watched
            .extend(checked.into_iter().filter_map(|(word, tag)| Some((Collector::<MAJOR>::survivor(word)?, tag))));
        heap.watched.append(&mut collector.made_on_loan);
        heap.old_watched = heap.watched.len() as u32;
        for cursor in &mut self.text_cursors {
            let survivor = |text: Object| Collector::<MAJOR>::survivor(text.word_with(layout::TEXT));
            cursor.text = cursor.text.and_then(survivor).map(Word::object);
        }
        collector.cycle.iter_mut().for_each(|cycle| cycle.holes.close());
        heap.old = collector.to;
        // A whole collection has moved everything, so the holes that a cycle knew of are gone.
        heap.cycle = collector.cycle.filter(|_| !MAJOR);
        self.renew_nursery(self.heap.used_words().saturating_sub(old_words));
        from
    }

    /// Starts the nursery afresh. It grows for an actor that fills it more than once in a turn, or very often.
    fn renew_nursery(&mut self, survivors: usize) {
        self.heap.allocated_words += self.nursery_words() as u64;
        let affordable =
            usize::try_from(self.least_memory_limit() / 256).unwrap_or(usize::MAX).min(LARGEST_NURSERY_IN_LONG_TURN);
        let heap = &mut self.heap;
        if !heap.filled.is_empty() {
            // The chunk that overflowed is the one that the cache has, and the largest.
            if let Some(first) =
                heap.filled.first_mut().filter(|first| first.words >= heap.nursery.words && !heap.stress)
            {
                std::mem::swap(first, &mut heap.nursery);
            }
            heap.collections_this_turn = heap.collections_this_turn.saturating_add(1);
        }
        if heap.stress {
            // A value that was missed now points at what no header can be, and the verifier will say so.
            heap.nursery.start.fill(self.hot.top.saturating_sub(heap.nursery.start.0) / 8, POISON);
        } else if heap.collections_this_turn > 1 && heap.nursery.words < LARGEST_NURSERY
            || heap.minor_collections % 256 == 255 && heap.nursery.words < 1024
        {
            heap.nursery = Chunk::new((heap.nursery.words * 8).min(LARGEST_NURSERY));
        } else if heap.collections_this_turn < COLLECTIONS_IN_LONG_TURN {
            if heap.nursery.words > LARGEST_NURSERY {
                heap.nursery = Chunk::new(LARGEST_NURSERY);
            }
        } else if survivors > heap.nursery.words / 32 && 2 * heap.nursery.words <= affordable {
            heap.nursery = Chunk::new(2 * heap.nursery.words);
        }
        heap.filled.clear();
        heap.filled_words = 0;
        heap.minor_collections = heap.minor_collections.wrapping_add(1);
        heap.wants_collection = false;
        self.empty_nursery();
    }
}
