//! A table whose entries hold only in the blocks that their own block dominates.

use crate::ir::{BlockId, ControlFlow};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::hash::Hash;

/// So that a lookup takes constant time, however many paths have learned the same thing.
const MOST_KEPT: usize = 16;

pub struct Scoped<'f, K, V> {
    flow: &'f ControlFlow,
    entries: FxHashMap<K, SmallVec<[(BlockId, V); 1]>>,
}

impl<'f, K: Hash + Eq, V: Copy> Scoped<'f, K, V> {
    pub fn new(flow: &'f ControlFlow) -> Self {
        Scoped { flow, entries: FxHashMap::default() }
    }

    pub fn insert(&mut self, block: BlockId, key: K, value: V) {
        let entries = self.entries.entry(key).or_default();
        if entries.len() == MOST_KEPT {
            // The earliest are the likeliest to dominate what is to come.
            entries.remove(MOST_KEPT / 2);
        }
        entries.push((block, value));
    }

    /// All that hold in a block, the newest first.
    pub fn all(&self, block: BlockId, key: &K) -> impl Iterator<Item = V> + use<'_, 'f, K, V> {
        let entries = self.entries.get(key).map_or(&[][..], |entries| entries);
        entries.iter().rev().filter(move |(home, _)| self.flow.dominates(*home, block)).map(|(_, value)| *value)
    }

    pub fn get(&self, block: BlockId, key: &K) -> Option<V> {
        self.all(block, key).next()
    }
}
