//! The shape of a graph: the order of its blocks, which dominate which, and its loops.

use super::{BlockId, Effect, Graph, Op, Value};

pub struct ControlFlow {
    /// The blocks that can be reached. Each comes after all that lead to it, other than round a loop.
    pub order: Vec<BlockId>,
    /// Inner ones come before those that hold them.
    pub loops: Vec<Loop>,
    /// The rest are by block. Sources are in order, so that the way round a loop is the last.
    sources: Vec<Vec<BlockId>>,
    position: Vec<usize>,
    /// The numbers that a walk over the tree of dominators gives to a block and those under it.
    dominated: Vec<std::ops::Range<usize>>,
}

pub struct Loop {
    pub head: BlockId,
    /// The block before the head, and the one that goes round to it.
    pub landing: BlockId,
    pub latch: BlockId,
    /// In order.
    pub blocks: Vec<BlockId>,
    pub is_innermost: bool,
}

impl ControlFlow {
    pub fn of(graph: &Graph) -> ControlFlow {
        let count = graph.blocks.len();
        let order = reverse_postorder(graph);
        let mut position = vec![usize::MAX; count];
        let mut sources = vec![Vec::new(); count];
        for (index, &block) in order.iter().enumerate() {
            position[block.index()] = index;
            graph[block].end.targets().iter().for_each(|target| sources[target.index()].push(block));
        }
        let mut flow = ControlFlow { order, loops: Vec::new(), sources, position, dominated: vec![0..0; count] };
        flow.find_dominators();
        flow.find_loops();
        flow
    }

    pub fn sources(&self, block: BlockId) -> &[BlockId] {
        &self.sources[block.index()]
    }

    /// Whether every way to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.dominated[dominator.index()].contains(&self.dominated[block.index()].start)
    }

    pub fn loop_at(&self, head: BlockId) -> Option<&Loop> {
        let comes_round = self.sources(head).last().is_some_and(|source| !self.precedes(*source, head));
        if comes_round { self.loops.iter().find(|it| it.head == head) } else { None }
    }

    pub fn precedes(&self, first: BlockId, second: BlockId) -> bool {
        self.position[first.index()] < self.position[second.index()]
    }

    /// The block of each value that is in one.
    pub fn homes(&self, graph: &Graph) -> Vec<Option<BlockId>> {
        let mut homes = vec![None; graph.value_count()];
        for &block in &self.order {
            for value in graph[block].parameters.iter().chain(&graph[block].body) {
                homes[value.index()] = Some(block);
            }
        }
        homes
    }

    /// Loops are entered only at their heads, so one pass that ignores the ways round them is enough.
    fn find_dominators(&mut self) {
        let mut parents = vec![Graph::ENTRY; self.position.len()];
        for &block in &self.order[1..] {
            let earlier = self.sources(block).iter().copied().filter(|source| self.precedes(*source, block));
            let common = earlier.reduce(|mut one, mut other| {
                while one != other {
                    if self.precedes(one, other) { other = parents[other.index()] } else { one = parents[one.index()] }
                }
                one
            });
            parents[block.index()] = common.unwrap_or(Graph::ENTRY);
        }
        let mut sizes = vec![1; parents.len()];
        for block in self.order[1..].iter().rev() {
            sizes[parents[block.index()].index()] += sizes[block.index()];
        }
        let mut next_free = vec![1; parents.len()];
        self.dominated[0] = 0..sizes[0];
        for block in &self.order[1..] {
            let start = next_free[parents[block.index()].index()];
            next_free[parents[block.index()].index()] += sizes[block.index()];
            next_free[block.index()] = start + 1;
            self.dominated[block.index()] = start..start + sizes[block.index()];
        }
    }

    fn find_loops(&mut self) {
        let mut member_of = vec![None; self.position.len()];
        for &head in self.order.iter().rev() {
            let &[landing, latch] = self.sources(head) else { continue };
            if self.precedes(latch, head) {
                continue;
            }
            let (mut blocks, mut pending) = (Vec::new(), vec![latch]);
            let mut is_innermost = true;
            while let Some(block) = pending.pop() {
                let earlier = member_of[block.index()].replace(head);
                if earlier != Some(head) {
                    is_innermost &= earlier.is_none();
                    blocks.push(block);
                    pending.extend(self.sources(block).iter().filter(|_| block != head));
                }
            }
            blocks.sort_unstable_by_key(|block| self.position[block.index()]);
            self.loops.push(Loop { head, landing, latch, blocks, is_innermost });
        }
    }
}

impl Loop {
    /// All that a pass may change.
    pub fn effects(&self, graph: &Graph) -> Vec<Effect> {
        let mut effects = vec![Effect::Nothing];
        for node in self.blocks.iter().flat_map(|block| &graph[*block].body) {
            let effect = graph[*node].op.effect();
            if !effects.contains(&effect) {
                effects.push(effect);
            }
        }
        effects
    }

    /// The state on the way in.
    pub fn entry_state(&self, graph: &Graph) -> Option<Value> {
        graph[self.landing].body.iter().rev().find_map(|node| Some(graph.arguments_of(*node, Op::Landing)?[0]))
    }
}

fn reverse_postorder(graph: &Graph) -> Vec<BlockId> {
    let mut is_seen = vec![false; graph.blocks.len()];
    let (mut finished, mut path) = (Vec::new(), vec![(Graph::ENTRY, 0)]);
    while let Some((block, visited)) = path.pop() {
        match graph[block].end.targets().iter().rev().nth(visited) {
            Some(&target) => {
                path.push((block, visited + 1));
                if !std::mem::replace(&mut is_seen[target.index()], true) {
                    path.push((target, 0));
                }
            }
            None => finished.push(block),
        }
    }
    finished.reverse();
    finished
}
