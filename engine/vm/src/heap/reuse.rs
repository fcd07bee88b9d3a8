//! What a VM really holds and what it can give back, for a scheduler that keeps very many.

use crate::Vm;
use crate::word::Word;

/// The most words that a cleared VM keeps in any one place.
const KEPT_WORDS: usize = 512;

impl Vm {
    /// Forgets all that its program has done, so that another can run here with no allocating. The host's state stays.
    /// It says no, and must be dropped, if it has grown too much to be worth keeping.
    pub fn clear(&mut self) -> bool {
        let largest = self.heap.nursery.words.max(self.stack.words).max(self.heap.roots.capacity());
        if largest > KEPT_WORDS || self.state != crate::Run::Done || self.has_mods() {
            return false;
        }
        let heap = &mut self.heap;
        if heap.minor_collections > 0
            || !heap.filled.is_empty()
            || !heap.old.chunks.is_empty()
            || heap.large.words() > 0
        {
            let nursery = std::mem::replace(&mut heap.nursery, super::Chunk::EMPTY);
            *heap = super::Heap { nursery, stress: heap.stress, ..super::Heap::new() };
        }
        heap.roots.clear();
        heap.watched.clear();
        heap.free_root = -1;
        self.empty_nursery();
        self.stack.start.fill(self.stack.words, Word(0));
        self.globals.start.fill(self.globals.words, Word::HOLE);
        (self.meter, self.hot.fuel, self.result) = (crate::meter::Meter::new(), 0, Word::NULL);
        (self.mark, self.text_cursors) = Default::default();
        true
    }

    /// The memory that this VM has taken for its objects, stack and variables, whether or not it is using it now.
    #[inline]
    pub fn footprint(&self) -> u64 {
        let heap = &self.heap;
        let spare: usize = heap.old.spare.iter().map(|chunk| chunk.words).sum();
        let unused = heap.nursery.words - self.nursery_words() + spare + heap.remembered.capacity();
        self.heap_bytes() + (unused * size_of::<Word>()) as u64
    }

    /// Gives back the stack, unless a call is in progress. The next call takes a new one.
    pub fn rest(&mut self) {
        if self.state != crate::Run::Paused {
            (self.stack, self.outgoing) = (super::Chunk::EMPTY, Vec::new());
        }
    }

    /// Collects everything, and gives back the memory that only makes allocating quicker.
    pub fn shrink(&mut self) {
        self.collect();
        self.heap.old.spare = Vec::new();
        self.heap.remembered = Vec::new();
        self.heap.nursery = super::Chunk::EMPTY;
        self.empty_nursery();
    }
}
