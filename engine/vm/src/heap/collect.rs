//! The collector: Cheney's algorithm, over the nursery or over everything.

use super::cycle::Cycle;
use super::{Object, Remembered, Slot, Space, address_hash};
use crate::Vm;
use crate::membrane::Spans;
use crate::word::Word;
use sandpit_format::layout::{self, flag};

struct Collector<const MAJOR: bool> {
    to: Space,
    cycle: Option<Box<Cycle>>,
    /// What an object that survives gets.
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
    const STAYS: u64 = flag::LARGE | if MAJOR { flag::STATIC } else { flag::OLD };

    #[inline(always)]
    fn visit(&mut self, slot: Slot) {
        let word = slot.get();
        let Some(object) = word.as_object() else { return };
        if let Some(moved) = object.forwarded() {
            slot.set(word.moved_to(moved));
        } else if !object.is(Self::STAYS) {
            slot.set(word.moved_to(self.copy(object)));
        } else if !object.is(flag::REACHED) {
            self.reach(object);
        }
    }

    /// For an object that stays where it is.
    #[inline(always)]
    fn reach(&mut self, object: Object) {
        if MAJOR || !object.is(flag::OLD) {
            object.set_flag(self.flags);
            self.gray.push(object);
        } else if let Some(cycle) = &mut self.cycle {
            cycle.shade(object);
        }
    }

    #[inline(always)]
    fn copy(&mut self, object: Object) -> Object {
        let header = object.header();
        let size = object.size();
        let needs_room_for_hash = header & (flag::HASHED | flag::HASH_KEPT) == flag::HASHED;
        let copy = self.make_room(size + usize::from(needs_room_for_hash));
        copy.slot(0).copy_few_from(object.slot(0), size);
        copy.set_header(header & !flag::REMEMBERED | self.flags);
        if needs_room_for_hash {
            copy.init(size, Word(address_hash(object, self.minor_collections, self.major_collections)));
            copy.set_flag(flag::HASH_KEPT);
        }
        object.forward_to(copy);
        if !self.on_loan.is_empty() {
            self.note_if_on_loan(object, copy);
        }
        copy
    }

    /// In a hole if there is one to be had, and otherwise at the end of the space.
    #[inline(always)]
    fn make_room(&mut self, words: usize) -> Object {
        if !MAJOR
            && let Some(cycle) = &mut self.cycle
            && let Some(hole) = cycle.holes.take(words)
        {
            self.gray.push(hole);
            return hole;
        }
        self.to.allocate(words)
    }

    #[inline(never)]
    fn note_if_on_loan(&mut self, object: Object, copy: Object) {
        let note = self.on_loan.tag_for(object.address()).map(|tag| (copy.word_with(copy.kind().tag()), tag));
        self.made_on_loan.extend(note);
    }

    #[inline(always)]
    fn scan(&mut self, object: Object) {
        for at in object.value_words() {
            self.visit(object.slot(at));
        }
    }

    fn visit_run(&mut self, start: Slot, count: usize) {
        for at in 0..count {
            self.visit(start.plus(at));
        }
    }

    fn visit_remembered(&mut self, remembered: &[Remembered]) {
        for entry in remembered {
            match entry.whole_object() {
                Some(holder) => {
                    holder.clear_flag(flag::REMEMBERED);
                    self.scan(holder);
                }
                None => self.visit(entry.slot()),
            }
        }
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
        if let Some(moved) = object.forwarded() {
            return Some(word.moved_to(moved));
        }
        let has_stayed = if MAJOR { object.is(Self::STAYS) && object.is(flag::REACHED) } else { object.is(flag::OLD) };
        has_stayed.then_some(word)
    }
}

impl Vm {
    pub(super) fn collect_nursery(&mut self) {
        self.run_collector::<false>();
    }

    /// Collects everything by copying, which leaves no holes, and gives the bytes that are live.
    pub fn collect(&mut self) -> u64 {
        let emptied = self.run_collector::<true>();
        self.heap.old.recycle(emptied);
        self.heap.major_collections = self.heap.major_collections.wrapping_add(1);
        self.plan_next_major();
        self.heap_bytes()
    }

    /// Gives the space that a major collection has emptied.
    fn run_collector<const MAJOR: bool>(&mut self) -> Space {
        if self.heap.stress {
            self.verify_heap();
        }
        let stack_words = self.trim_stack();
        let old_words = self.heap.used_words() - self.heap.large.words();
        let on_loan = self.take_loan_spans();
        let heap = &mut self.heap;
        if MAJOR {
            heap.large.objects().for_each(|object| object.clear_flag(flag::REACHED | flag::REMEMBERED));
        }
        // A whole collection moves everything, so the holes that a cycle knew of will be gone.
        let cycle = heap.cycle.take().filter(|_| !MAJOR);
        let mut from = std::mem::take(&mut heap.old);
        let mut collector = Collector::<MAJOR> {
            to: if MAJOR { Space::with_spare(std::mem::take(&mut from.spare)) } else { std::mem::take(&mut from) },
            flags: cycle.as_ref().map_or(flag::OLD | flag::REACHED, |cycle| cycle.promoted_flags()),
            cycle,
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
        collector.visit_run(Slot::of_mut(&mut heap.roots), heap.roots.len());
        collector.visit(Slot::of_mut(std::slice::from_mut(&mut self.result)));
        if !MAJOR {
            collector.visit_remembered(&heap.remembered);
        }
        heap.remembered.clear();
        collector.drain(first_chunk, first_copy);

        self.follow_weak_references::<MAJOR>(&collector.made_on_loan);
        let heap = &mut self.heap;
        if MAJOR {
            heap.large.free_unreached();
        } else {
            heap.large.free_young();
        }
        heap.old = collector.to;
        heap.cycle = collector.cycle;
        if let Some(cycle) = &mut heap.cycle {
            cycle.holes.close();
        }
        let survivors = (heap.used_words() - heap.large.words()).saturating_sub(old_words);
        self.renew_nursery(survivors);
        from
    }

    /// Brings up to date, or drops, whatever points at an object without keeping it alive.
    fn follow_weak_references<const MAJOR: bool>(&mut self, made_on_loan: &[(Word, u64)]) {
        let heap = &mut self.heap;
        let unmoved = if MAJOR { 0 } else { heap.watched.len().min(heap.old_watched as usize) };
        for (word, tag) in heap.watched.split_off(unmoved) {
            if let Some(word) = Collector::<MAJOR>::survivor(word) {
                heap.watched.push((word, tag));
            }
        }
        heap.watched.extend(made_on_loan);
        heap.old_watched = heap.watched.len() as u32;
        for cursor in &mut self.text_cursors {
            let survivor = |text: Object| Collector::<MAJOR>::survivor(text.word_with(layout::TEXT));
            cursor.text = cursor.text.and_then(survivor).map(Word::object);
        }
    }
}
