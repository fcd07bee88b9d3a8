//! Keeps new objects in registers until they escape, which many never do.
//!
//! Each path has its own idea of every object: its words, or where it was allocated after all. Loads and stores of an
//! object that is still only words are done here. A state lists those words, so that leaving can make the object.

mod liveness;
mod loops;
mod merges;

use crate::ir::{Access, BlockId, Class, ControlFlow, End, Folded, Graph, Op, Type, Value, Width};
use liveness::Liveness;
use rustc_hash::{FxHashMap, FxHashSet};
use sandpit_format::layout::{self, Kind};
use sandpit_format::native::Ending;
use std::collections::BTreeMap;

/// Each try finds more objects that cannot go round some loop unallocated. After this many, the graph is left alone.
const MOST_TRIES: usize = 6;
/// An object that would bring more words than this with it is allocated at once, which keeps states small.
const MOST_WORDS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
struct Object {
    header: u64,
    words: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
enum Fate {
    Unallocated(Object),
    Allocated(Value),
}

/// The objects on one path, each under a `New` node that stands for it and is in no block.
#[derive(Clone, Default)]
struct Path(BTreeMap<Value, Fate>);

struct Analysis<'a> {
    graph: Graph,
    flow: &'a ControlFlow,
    liveness: &'a mut Liveness,
    /// For each object, the values of the graph as it was that have turned out to be it.
    aliases: FxHashMap<Value, Vec<Value>>,
    /// At the end of each block that has been reached.
    paths: Vec<Option<Path>>,
    heads: FxHashMap<BlockId, Vec<loops::Carried>>,
    /// What has to be allocated before a loop, by [`loops::Carried::name`].
    escaping: &'a mut FxHashSet<u64>,
}

pub fn run(graph: &mut Graph) {
    let flow = ControlFlow::of(graph);
    let mut makes_objects = false;
    for &block in &flow.order {
        for node in graph[block].body.clone() {
            graph.update(node);
            makes_objects |= matches!(graph[node].op, Op::New(_));
        }
        graph.update_end(block);
    }
    if !makes_objects {
        return;
    }
    let mut liveness = Liveness::of(graph, &flow);
    let mut escaping = FxHashSet::default();
    for _ in 0..MOST_TRIES {
        let known = escaping.len();
        let mut analysis = Analysis {
            graph: graph.clone(),
            flow: &flow,
            liveness: &mut liveness,
            aliases: FxHashMap::default(),
            paths: vec![None; graph.blocks.len()],
            heads: FxHashMap::default(),
            escaping: &mut escaping,
        };
        flow.order.iter().for_each(|block| analysis.visit(*block));
        if analysis.escaping.len() == known {
            *graph = analysis.graph;
            return;
        }
    }
}

impl Object {
    /// Whether a store could change this word. Only such a word can close a cycle.
    fn is_changeable(&self, word: usize) -> bool {
        let is = |kind: Kind| (self.header >> 40) as u8 == kind as u8;
        let is_parent = word + 1 == layout::RECORD_SLOTS && layout::has_parent(self.header as u32);
        is(Kind::Buffer) || is(Kind::Cell) || (is(Kind::Record) && !is_parent)
    }
}

impl Path {
    fn object(&self, value: Value) -> Option<&Object> {
        if let Fate::Unallocated(object) = self.0.get(&value)? { Some(object) } else { None }
    }

    /// The value itself, unless it stands for an object that has been allocated.
    fn resolve(&self, value: Value) -> Value {
        if let Some(Fate::Allocated(real)) = self.0.get(&value) { *real } else { value }
    }

    /// These objects, and all that the unallocated ones among them hold.
    fn reachable(&self, roots: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let mut pending: Vec<Value> = roots.into_iter().collect();
        let mut found = Vec::new();
        while let Some(value) = pending.pop() {
            if self.0.contains_key(&value) && !found.contains(&value) {
                found.push(value);
                pending.extend(self.object(value).into_iter().flat_map(|object| &object.words));
            }
        }
        found
    }
}

impl Analysis<'_> {
    fn visit(&mut self, block: BlockId) {
        let leads_here = |source: &BlockId| self.graph[*source].end.targets().contains(&block);
        let is_reached = |source: &BlockId| self.paths[source.index()].is_some();
        let sources: Vec<BlockId> =
            self.flow.sources(block).iter().copied().filter(is_reached).filter(leads_here).collect();
        let mut path = match sources[..] {
            [] if block == Graph::ENTRY => Path::default(),
            [] => return,
            [landing] if self.flow.loop_at(block).is_some() => self.open_loop(block, landing),
            [source] if self.graph[block].parameters.is_empty() => {
                self.paths[source.index()].clone().unwrap_or_default()
            }
            _ => self.merge(block, &sources),
        };
        let body = std::mem::take(&mut self.graph[block].body);
        if body.into_iter().all(|node| self.step(block, &mut path, node)) {
            self.finish(block, &mut path);
        }
        self.paths[block.index()] = Some(path);
    }

    fn finish(&mut self, block: BlockId, path: &mut Path) {
        self.graph.update_end(block);
        match self.graph[block].end {
            End::Branch(test, [yes, no]) if let Op::Logical(holds) = self.graph[test].op => {
                self.graph[block].end = End::Jump(if holds { yes } else { no }, Vec::new());
            }
            End::Return(value) => self.graph[block].end = End::Return(self.allocated(block, path, value)),
            End::Jump(head, _) if self.heads.contains_key(&head) => self.close_loop(head, block, path),
            _ => {}
        }
    }

    fn replace(&mut self, path: &Path, node: Value, value: Value) {
        self.graph.replace(node, value);
        if path.0.contains_key(&value) {
            self.aliases.entry(value).or_default().push(node);
        }
    }

    /// The objects that are needed in a block under a name of their own, each with that name.
    fn live_objects(&mut self, block: BlockId, path: &Path) -> Vec<(Value, Value)> {
        let mut live_alias = |object: &Value| {
            let aliases = self.aliases.get(object)?;
            aliases.iter().find(|alias| self.liveness.is_live(self.flow, **alias, block)).map(|alias| (*object, *alias))
        };
        path.0.keys().filter_map(&mut live_alias).collect()
    }

    /// Says no if the block has ended at this node.
    fn step(&mut self, block: BlockId, path: &mut Path, node: Value) -> bool {
        self.graph.update(node);
        let (op, reason) = (self.graph[node].op, self.graph[node].reason);
        let mut arguments = self.graph[node].arguments.clone();
        let has_object = arguments.iter().any(|argument| path.object(*argument).is_some());
        let done = match op {
            Op::New(header) => Some(self.make_object(block, path, node, Object { header, words: arguments.to_vec() })),
            Op::State(_) if has_object => Some(self.describe_objects(block, path, node)),
            Op::Load(access) => self.load(path, access, &arguments),
            Op::Store(access) => self.store(path, access, &arguments).map(|()| node),
            Op::Same if has_object => Some(self.graph.logical(arguments[0] == arguments[1])),
            _ => None,
        };
        if let Some(value) = done {
            self.replace(path, node, value);
            return true;
        }
        let only_looks = matches!(op, Op::Expect(_) | Op::ExpectIndex | Op::Assume(_) | Op::Is(_) | Op::Header { .. });
        if !only_looks {
            arguments.iter_mut().for_each(|argument| *argument = self.allocated(block, path, *argument));
        }
        arguments.iter_mut().for_each(|argument| *argument = path.resolve(*argument));
        match self.graph.fold(block, op, &arguments, reason) {
            Folded::To(simpler) => self.replace(path, node, simpler),
            Folded::Fails => {
                self.graph[block].end = End::Leave(arguments[1], Ending::Guard, reason);
                return false;
            }
            Folded::Kept => {
                self.graph[node].arguments = arguments.iter().map(|it| self.allocated(block, path, *it)).collect();
                self.graph[block].body.push(node);
            }
        }
        true
    }

    fn make_object(&mut self, block: BlockId, path: &mut Path, node: Value, object: Object) -> Value {
        path.0.insert(node, Fate::Unallocated(object));
        let held = path.reachable([node]).into_iter().filter_map(|value| path.object(value));
        if held.map(|object| 1 + object.words.len()).sum::<usize>() > MOST_WORDS {
            self.allocated(block, path, node);
        }
        node
    }

    /// Which of an unallocated object's words an access means.
    fn word_at(&self, object: &Object, access: Access, index: Value) -> Option<usize> {
        let byte = i64::from(access.offset) + self.graph.as_whole(index)? * i64::from(access.stride);
        let word = usize::try_from(byte / 8 - 1).ok().filter(|word| *word < object.words.len())?;
        matches!(access.width, Width::Word | Width::Object).then_some(word)
    }

    fn load(&mut self, path: &Path, access: Access, arguments: &[Value]) -> Option<Value> {
        let object = path.object(arguments[0])?;
        match access.class {
            Class::Shape | Class::Length => Some(self.graph.whole((object.header as u32).into())),
            Class::Stone => Some(self.graph.logical(false)),
            _ => {
                let word = object.words[self.word_at(object, access, arguments[1])?];
                (access.width == Width::Word || self.graph[word].kind == access.width.result().0).then_some(word)
            }
        }
    }

    fn store(&mut self, path: &mut Path, access: Access, arguments: &[Value]) -> Option<()> {
        let Fate::Unallocated(object) = path.0.get_mut(&arguments[0])? else { return None };
        if matches!(access.class, Class::Shape | Class::Length) {
            let low_half = u32::try_from(self.graph.as_whole(arguments[2])?).ok()?;
            object.header = object.header >> 32 << 32 | u64::from(low_half);
        } else {
            let word = self.word_at(object, access, arguments[1])?;
            object.words[word] = arguments[2];
        }
        Some(())
    }

    /// A state like this one that has the words of each unallocated object.
    fn describe_objects(&mut self, block: BlockId, path: &Path, node: Value) -> Value {
        let Some(mut state) = self.graph.state_of(node).cloned() else { return node };
        let mut values = self.graph[node].arguments.to_vec();
        let (mut objects, mut next) = (Vec::new(), 0);
        while let Some(&value) = values.get(next) {
            values[next] = match path.object(value) {
                Some(object) => {
                    let index = objects.iter().position(|known| *known == value).unwrap_or_else(|| {
                        objects.push(value);
                        state.objects.push((object.header, object.words.len()));
                        values.extend(&object.words);
                        objects.len() - 1
                    });
                    self.graph.constant(Op::Unallocated(index as u32))
                }
                None => path.resolve(value),
            };
            next += 1;
        }
        self.graph.add_state(block, state, &values)
    }

    /// A value that really exists. An object is allocated now if it has not been, with all that it holds.
    fn allocated(&mut self, block: BlockId, path: &mut Path, value: Value) -> Value {
        let mut cycles = Vec::new();
        let real = self.allocate(block, path, value, &mut cycles);
        while let Some((holder, word, held)) = cycles.pop() {
            let held = self.allocate(block, path, held, &mut cycles);
            let (access, index) = (Access::word(Class::Untracked, 1 + word), self.graph.whole(0));
            self.graph.append(block, Op::Store(access), &[path.resolve(holder), index, held]);
        }
        real
    }

    /// A word that leads back to its holder is left null, and noted in `cycles`.
    fn allocate(
        &mut self,
        block: BlockId,
        path: &mut Path,
        value: Value,
        cycles: &mut Vec<(Value, usize, Value)>,
    ) -> Value {
        let Some(object) = path.object(value).cloned() else { return path.resolve(value) };
        let mut words = object.words.clone();
        for (at, word) in words.iter_mut().enumerate() {
            if object.is_changeable(at) && path.object(*word).is_some() && path.reachable([*word]).contains(&value) {
                cycles.push((value, at, *word));
                *word = self.graph.null();
            }
        }
        // Without those words it is in no cycle, so this ends.
        path.0.insert(value, Fate::Unallocated(Object { header: object.header, words: words.clone() }));
        words.iter_mut().for_each(|word| *word = self.allocate(block, path, *word, cycles));
        let real = self.graph.append(block, Op::New(object.header), &words);
        path.0.insert(value, Fate::Allocated(real));
        real
    }

    /// The type that a parameter needs, to hold one of an object's words.
    fn type_of_word(header: u64) -> Type {
        let is_array = (header >> 40) as u8 == Kind::Array as u8;
        if is_array { Access::BUFFER.width.result().0 } else { Type::Word }
    }
}
