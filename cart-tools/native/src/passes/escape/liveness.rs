//! Whether a value is still needed at the start of a block. It is worked out only for those that are asked about.

use crate::ir::{BlockId, ControlFlow, Graph, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Liveness {
    homes: Vec<Option<BlockId>>,
    /// The other blocks in which each value is used.
    uses: FxHashMap<Value, Vec<BlockId>>,
    found: FxHashMap<Value, FxHashSet<BlockId>>,
}

impl Liveness {
    pub fn of(graph: &Graph, flow: &ControlFlow) -> Liveness {
        let homes = flow.homes(graph);
        let mut uses: FxHashMap<Value, Vec<BlockId>> = FxHashMap::default();
        for &block in &flow.order {
            let used =
                graph[block].body.iter().flat_map(|node| &graph[*node].arguments).chain(graph[block].end.values());
            for value in used.filter(|value| homes[value.index()].is_some_and(|home| home != block)) {
                uses.entry(*value).or_default().push(block);
            }
        }
        Liveness { homes, uses, found: FxHashMap::default() }
    }

    pub fn is_live(&mut self, flow: &ControlFlow, value: Value, block: BlockId) -> bool {
        let Some(uses) = self.uses.get(&value) else { return false };
        let live = self.found.entry(value).or_insert_with(|| {
            let mut live = FxHashSet::default();
            let mut pending = uses.clone();
            while let Some(block) = pending.pop() {
                if Some(block) != self.homes[value.index()] && live.insert(block) {
                    pending.extend(flow.sources(block));
                }
            }
            live
        });
        live.contains(&block)
    }
}
