//! A copy of a heap between turns, which is what rewind goes back to.

use super::{Chunk, Object, Slot, Space};
use crate::membrane::Membranes;
use crate::word::Word;
use crate::{Vm, World};
use std::sync::Arc;

/// An actor's objects, top-level variables and roots. It leaves out the flow mark, so restoring never clears that.
pub struct Snapshot {
    world: Arc<World>,
    small: Vec<Run>,
    large: Vec<Run>,
    globals: Vec<Word>,
    roots: Vec<Word>,
    free_root: i32,
    watched: Vec<(Word, u64)>,
    membranes: Membranes,
}

/// Objects that lay one after another, and where they lay.
struct Run {
    start: Slot,
    words: Vec<Word>,
}

impl Run {
    fn of(start: Slot, end: Slot) -> Run {
        Run { start, words: start.words(end.words_from(start)).to_vec() }
    }

    fn to_chunk(&self) -> Chunk {
        let chunk = Chunk::new(self.words.len());
        chunk.start.copy_from(Slot(self.words.as_ptr() as usize), self.words.len());
        chunk
    }
}

impl Snapshot {
    pub fn bytes(&self) -> usize {
        let objects: usize = self.small.iter().chain(&self.large).map(|run| run.words.len()).sum();
        (objects + self.globals.len() + self.roots.len()) * size_of::<Word>()
    }
}

impl Vm {
    /// Abandons any call in progress, and copies what is live.
    pub fn snapshot(&mut self) -> Snapshot {
        self.abandon();
        // This also gives each hashed object its hash to keep, so that none depends on its address.
        self.collect();
        let heap = &self.heap;
        let chunks = heap.old.chunks.iter().enumerate();
        Snapshot {
            world: self.world.clone(),
            small: chunks.map(|(index, (chunk, _))| Run::of(chunk.start, heap.old.end_of(index))).collect(),
            large: heap.large.iter().map(|chunk| Run::of(chunk.start, chunk.end())).collect(),
            globals: self.globals.start.words(self.globals.words).to_vec(),
            roots: heap.roots.clone(),
            free_root: heap.free_root,
            watched: heap.watched.clone(),
            membranes: self.membranes.clone(),
        }
    }

    /// Goes back to a snapshot. Says no, and does nothing, if it was taken in another world.
    pub fn restore(&mut self, snapshot: &Snapshot) -> bool {
        if !Arc::ptr_eq(&self.world, &snapshot.world) {
            return false;
        }
        self.abandon();
        self.heap.roots.clear();
        self.globals.start.fill(self.globals.words, Word::HOLE);
        self.collect();
        self.ensure_globals(snapshot.globals.len());

        let small: Vec<Chunk> = snapshot.small.iter().map(Run::to_chunk).collect();
        let large: Vec<Chunk> = snapshot.large.iter().map(Run::to_chunk).collect();
        let runs = snapshot.small.iter().chain(&snapshot.large);
        let mut moves: Vec<_> =
            runs.zip(small.iter().chain(&large)).map(|(run, to)| (run.start, to.start, to.words)).collect();
        moves.sort_unstable();
        // An address in none of the runs is a static object's.
        let relocate = |word: Word| {
            let Some(at) = word.as_object().map(|object| object.slot(0)) else { return word };
            let before = &moves[..moves.partition_point(|(from, ..)| *from <= at)];
            let found = before.last().filter(|(from, _, words)| at < from.plus(*words));
            found.map_or(word, |(from, to, _)| word.moved_to(Object::at(to.plus(at.words_from(*from)).0)))
        };

        let heap = &mut self.heap;
        heap.old = Space::default();
        for chunk in small {
            let used = chunk.words;
            heap.old.push(chunk, used);
        }
        heap.large_words = large.iter().map(|chunk| chunk.words).sum();
        heap.large = large;
        for object in heap.old.objects().chain(heap.large.iter().map(|chunk| Object::at(chunk.start.0))) {
            object.layout().0.for_each(|at| object.init(at, relocate(object.get(at))));
        }
        heap.major_at_words = heap.major_at_words.max(2 * heap.old_words());
        heap.roots = snapshot.roots.iter().copied().map(relocate).collect();
        heap.free_root = snapshot.free_root;
        heap.watched = snapshot.watched.iter().map(|&(word, tag)| (relocate(word), tag)).collect();
        heap.old_watched = heap.watched.len() as u32;
        for (at, word) in snapshot.globals.iter().enumerate() {
            self.globals.start.plus(at).set(relocate(*word));
        }
        self.membranes = snapshot.membranes.clone();
        true
    }
}
