//! The old generation's memory: chunks that are filled in order, so that the collector can walk them.

use super::{Chunk, Object, Slot};

/// A full-sized chunk, in words. Chunks start far smaller, so that a small actor stays small.
const FULL: usize = 32 * 1024;

#[derive(Debug, Default)]
pub(super) struct Space {
    /// Each chunk, and the end of the objects in it. The last one's end is `top`.
    pub chunks: Vec<(Chunk, Slot)>,
    pub top: Slot,
    end: Slot,
    /// The size of all chunks but the last.
    filled_words: usize,
    /// Full-sized chunks that the last collection emptied. Fresh pages cost more than copying into them does.
    pub spare: Vec<Chunk>,
}

impl Space {
    pub fn with_spare(spare: Vec<Chunk>) -> Space {
        Space { spare, ..Space::default() }
    }

    #[inline(always)]
    pub fn allocate(&mut self, words: usize) -> Object {
        if self.top.plus(words) > self.end {
            self.extend(words);
        }
        let object = Object::at(self.top.0);
        self.top = self.top.plus(words);
        object
    }

    #[cold]
    fn extend(&mut self, words: usize) {
        let size = self.words().clamp(32, FULL).max(words);
        let chunk = self.spare.pop().unwrap_or_else(|| Chunk::new(size));
        self.push(chunk, 0);
    }

    /// Adds a chunk whose first `used` words are objects.
    pub fn push(&mut self, chunk: Chunk, used: usize) {
        if let Some((last, end)) = self.chunks.last_mut() {
            *end = self.top;
            self.filled_words += self.top.words_from(last.start);
        }
        (self.top, self.end) = (chunk.start.plus(used), chunk.end());
        self.chunks.push((chunk, self.top));
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.filled_words + self.chunks.last().map_or(0, |(last, _)| self.top.words_from(last.start))
    }

    /// The end of the objects in one chunk.
    #[inline(always)]
    pub fn end_of(&self, chunk: usize) -> Slot {
        if chunk + 1 == self.chunks.len() { self.top } else { self.chunks[chunk].1 }
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.chunks.iter().enumerate().flat_map(move |(index, (chunk, _))| {
            let within = move |slot: Slot| (slot < self.end_of(index)).then_some(Object::at(slot.0));
            std::iter::successors(within(chunk.start), move |object| within(object.slot(object.size())))
        })
    }

    /// Takes over the chunks of a space that has been emptied, keeping enough for the next collection.
    pub fn recycle(&mut self, emptied: Space) {
        self.spare.extend(emptied.chunks.into_iter().map(|(chunk, _)| chunk).filter(|chunk| chunk.words == FULL));
        self.spare.truncate(2 * self.words() / FULL + 8);
    }
}
