//! A copy of an actor's VM, between turns or between two slices of one.
//!
//! A snapshot reserves the chunks that it copied, and goes back into them. No address changes, so both ways are plain
//! copies that never look at an object, and a collection that was under way goes on from where it was.

use super::cycle::Cycle;
use super::reserved::{OldChunk, Reservation};
use super::{Heap, LargeObjects, Slot, Space};
use crate::interpreter::Ip;
use crate::membrane::Membranes;
use crate::meter::Meter;
use crate::value::TextCursor;
use crate::word::Word;
use crate::{Run, Vm, World};
use sandpit_kernel::Mark;
use std::sync::Arc;

/// All of a VM but the state of its host.
pub struct Snapshot {
    world: Arc<World>,
    /// The used part of each small chunk, then each large one, the top-level variables and the stack.
    words: Vec<Word>,
    /// With how many of its words are in use.
    small: Vec<(Reservation, usize)>,
    large: Vec<Reservation>,
    global_words: usize,
    /// Where a call that is paused stands: its instruction, and how far up the stack its frame is.
    paused: Option<(Ip, usize)>,
    collector: Progress,
    meter: Meter,
    fuel: i64,
    mark: Mark,
    text_cursors: [TextCursor; 2],
    membranes: Membranes,
}

/// What the collector knows beside the objects.
#[derive(Clone)]
struct Progress {
    roots: Vec<Word>,
    free_root: i32,
    watched: Vec<(Word, u64)>,
    cycle: Option<Box<Cycle>>,
    major_at_words: usize,
    allocated_words: u64,
    /// The hash of an old object depends on this.
    major_collections: u32,
    has_outgrown_copying: bool,
    limit_bytes: u64,
}

/// Memory for a snapshot to be written in. Fresh pages cost several times what copying into them does.
#[derive(Default)]
pub struct SnapshotRoom(Vec<Word>);

impl SnapshotRoom {
    /// Gets up to `step` more bytes ready, until there are `bytes`.
    pub fn grow_towards(&mut self, bytes: usize, step: usize) {
        let (wanted, ready) = (bytes / size_of::<Word>(), self.0.len());
        if self.0.capacity() < wanted {
            // The heap may have grown a little more by the time that it is copied.
            self.0.reserve_exact(wanted + wanted / 8 - ready);
        } else if ready < wanted {
            self.0.resize(wanted.min(ready + step / size_of::<Word>()), Word::NULL);
        }
    }
}

impl Snapshot {
    /// The size of the copy. The chunks that it reserves can be as large again.
    pub fn bytes(&self) -> usize {
        let notes = self.collector.roots.len() + 2 * self.collector.watched.len();
        size_of::<Snapshot>() + (self.words.capacity() + notes) * size_of::<Word>()
    }

    pub fn into_room(self) -> SnapshotRoom {
        SnapshotRoom(self.words)
    }
}

impl Heap {
    /// The old generation is seen to when the nursery fills, which it never does if a snapshot empties it in each turn.
    fn keep_up_with_old_generation(&mut self) {
        self.wants_collection |= self.used_words() > self.major_at_words || self.phase() != super::cycle::Phase::Idle;
    }

    fn progress(&self) -> Progress {
        Progress {
            roots: self.roots.clone(),
            free_root: self.free_root,
            watched: self.watched.clone(),
            cycle: self.cycle.clone(),
            major_at_words: self.major_at_words,
            allocated_words: self.allocated_words,
            major_collections: self.major_collections,
            has_outgrown_copying: self.has_outgrown_copying,
            limit_bytes: self.limit_bytes,
        }
    }

    fn take_up(&mut self, progress: Progress) {
        self.roots = progress.roots;
        self.free_root = progress.free_root;
        self.old_watched = progress.watched.len() as u32;
        self.watched = progress.watched;
        self.cycle = progress.cycle;
        self.major_at_words = progress.major_at_words;
        self.allocated_words = progress.allocated_words;
        self.allocated_before_turn = progress.allocated_words;
        self.major_collections = progress.major_collections;
        self.has_outgrown_copying = progress.has_outgrown_copying;
        self.limit_bytes = progress.limit_bytes;
    }
}

impl Vm {
    pub fn snapshot(&mut self, SnapshotRoom(mut words): SnapshotRoom) -> Snapshot {
        self.result = Word::NULL;
        // With the nursery empty, nothing is remembered and every object lies in a chunk that can be reserved.
        self.collect_nursery();
        self.heap.keep_up_with_old_generation();
        let stack_words = self.trim_stack();
        let heap = &self.heap;
        let needed = heap.old_words() + self.globals.words + stack_words;
        words.clear();
        words.shrink_to(2 * needed);
        words.reserve_exact(needed);

        let mut small = Vec::with_capacity(heap.old.chunks.len());
        for (index, (chunk, _)) in heap.old.chunks.iter().enumerate() {
            let used = heap.old.end_of(index).words_from(chunk.start);
            words.extend_from_slice(chunk.start.words(used));
            small.push((chunk.reserve(), used));
        }
        heap.large.chunks().iter().for_each(|chunk| words.extend_from_slice(chunk.start.words(chunk.words)));
        words.extend_from_slice(self.globals.all());
        words.extend_from_slice(self.stack.start.words(stack_words));
        Snapshot {
            world: self.world.clone(),
            words,
            small,
            large: heap.large.chunks().iter().map(OldChunk::reserve).collect(),
            global_words: self.globals.words,
            paused: (self.state == Run::Paused).then(|| (self.ip, self.frame.words_from(self.stack.start))),
            collector: heap.progress(),
            meter: self.meter.clone(),
            fuel: self.hot.fuel,
            mark: self.mark,
            text_cursors: self.text_cursors,
            membranes: self.membranes.clone(),
        }
    }

    /// Becomes what the snapshot is of. It says no, and is left empty, if that was in another world or some other VM
    /// still has the snapshot's memory.
    #[must_use]
    pub fn restore(&mut self, snapshot: &Snapshot) -> bool {
        self.empty();
        let small: Option<Vec<_>> = snapshot.small.iter().map(|(chunk, used)| Some((chunk.occupy()?, *used))).collect();
        let large: Option<Vec<_>> = snapshot.large.iter().map(Reservation::occupy).collect();
        let (Some(small), Some(large), true) = (small, large, Arc::ptr_eq(&self.world, &snapshot.world)) else {
            return false;
        };

        let mut unread = &snapshot.words[..];
        let mut copy_next = |to: Slot, count: usize| {
            let (next, rest) = unread.split_at(count);
            to.copy_from(Slot::of(next), count);
            unread = rest;
        };
        for (chunk, used) in small {
            copy_next(chunk.start, used);
            self.heap.old.push(chunk, used);
        }
        large.iter().for_each(|chunk| copy_next(chunk.start, chunk.words));
        self.heap.large = LargeObjects::of_old(large);
        self.ensure_globals(snapshot.global_words);
        copy_next(self.globals.start, snapshot.global_words);
        if let Some((ip, frame)) = snapshot.paused {
            self.put_back_call(unread, ip, frame);
        }

        self.heap.take_up(snapshot.collector.clone());
        self.heap.keep_up_with_old_generation();
        self.meter = snapshot.meter.clone();
        self.hot.fuel = snapshot.fuel;
        self.mark = snapshot.mark;
        self.text_cursors = snapshot.text_cursors;
        self.membranes = snapshot.membranes.clone();
        self.begin_loan_span();
        true
    }

    /// Lets go of every object, and of the chunks that they lay in.
    fn empty(&mut self) {
        self.abandon();
        self.trim_stack();
        self.globals.start.fill(self.globals.words, Word::HOLE);
        self.text_cursors = Default::default();
        self.membranes = Membranes::default();
        let nursery = std::mem::replace(&mut self.heap.nursery, super::Chunk::EMPTY);
        self.heap = Heap { nursery, old: Space::default(), stress: self.heap.stress, ..Heap::new() };
        self.empty_nursery();
    }
}
