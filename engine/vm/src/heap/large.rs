//! Large objects. Each has a chunk to itself and never moves, but is young until it has survived a collection.

use super::reserved::OldChunk;
use super::{Chunk, Object};
use sandpit_format::layout::flag;

#[derive(Debug, Default)]
pub(super) struct LargeObjects {
    /// The young ones come last.
    chunks: Vec<OldChunk>,
    words: usize,
    young_words: usize,
}

impl LargeObjects {
    pub fn of_old(chunks: Vec<OldChunk>) -> LargeObjects {
        LargeObjects { words: chunks.iter().map(|chunk| chunk.words).sum(), young_words: 0, chunks }
    }

    /// All but its header is zeros.
    pub fn allocate(&mut self, header: u64, words: usize) -> Object {
        let chunk = Chunk::zeroed(words);
        let object = chunk.first_object();
        object.set_header(header | flag::LARGE);
        self.chunks.push(OldChunk::new(chunk));
        self.words += words;
        self.young_words += words;
        object
    }

    pub fn chunks(&self) -> &[OldChunk] {
        &self.chunks
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.chunks.iter().map(|chunk| chunk.first_object())
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.words
    }

    pub fn young_words(&self) -> usize {
        self.young_words
    }

    /// Frees those that a minor collection has not made old.
    pub fn free_young(&mut self) {
        let mut first_young = self.chunks.len();
        while self.young_words > 0 {
            first_young -= 1;
            self.young_words -= self.chunks[first_young].words;
        }
        for dead in self.chunks.extract_if(first_young.., |chunk| !chunk.first_object().is(flag::OLD)) {
            self.words -= dead.words;
        }
    }

    pub fn free_unreached(&mut self) {
        let mut chunks = std::mem::take(&mut self.chunks);
        chunks.retain(|chunk| chunk.first_object().is(flag::REACHED));
        *self = LargeObjects::of_old(chunks);
    }
}
