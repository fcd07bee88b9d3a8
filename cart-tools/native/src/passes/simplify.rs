//! Removes what is known already: a value that was worked out or loaded before, a check that has been made, a branch
//! that can go only one way, and a parameter that is always given the same.

use super::scoped::Scoped;
use crate::ir::{
    Access, BlockId, Class, ControlFlow, Effect, End, Folded, Graph, Op, SetId, Sort, Tag, Type, Value, Values,
};
use sandpit_format::native::Ending;

/// Past this many, copying what is known of memory at each branch costs more than it saves.
const MOST_REMEMBERED: usize = 96;

/// One word of memory.
#[derive(Clone, Copy, PartialEq)]
struct Location {
    access: Access,
    object: Value,
    index: Value,
}

/// What some words are known to hold.
type Memory = Vec<(Location, Value)>;

struct Simplifier<'g, 'f> {
    graph: &'g mut Graph,
    flow: &'f ControlFlow,
    /// By operation and arguments, less any state.
    computed: Scoped<'f, (Op, Values), Value>,
    /// For a logical: what it is, and the proof of that.
    verdicts: Scoped<'f, Value, (bool, Value)>,
    /// For a whole number: a set that it is in, and the proof of that.
    memberships: Scoped<'f, Value, (SetId, Value)>,
    /// For a value: the same, better known.
    refinements: Scoped<'f, Value, Value>,
    /// At the end of each block that has been reached.
    memories: Vec<Option<Memory>>,
    block: BlockId,
    memory: Memory,
}

pub fn run(graph: &mut Graph) {
    let flow = ControlFlow::of(graph);
    remove_steady_parameters(graph, &flow);
    let mut simplifier = Simplifier {
        memories: vec![None; graph.blocks.len()],
        graph,
        flow: &flow,
        computed: Scoped::new(&flow),
        verdicts: Scoped::new(&flow),
        memberships: Scoped::new(&flow),
        refinements: Scoped::new(&flow),
        block: Graph::ENTRY,
        memory: Memory::new(),
    };
    flow.order.iter().for_each(|block| simplifier.visit(*block));
}

/// The one value that a parameter is given other than itself, if there is just one.
fn only_argument(graph: &Graph, parameter: Value, given: impl Iterator<Item = Value> + Clone) -> Option<Value> {
    let only = |meaning: &dyn Fn(Value) -> Value| {
        let mut others = given.clone().filter(|value| graph.origin(*value) != parameter).map(meaning);
        others.next().filter(|first| others.all(|other| other == *first))
    };
    let is_boxed = graph[parameter].kind == Type::Word;
    only(&|value| graph.current(value)).or_else(|| only(&|value| graph.origin(value)).filter(|_| is_boxed))
}

fn remove_steady_parameters(graph: &mut Graph, flow: &ControlFlow) {
    // Each that goes may show another to be steady.
    while flow.order.iter().filter(|block| remove_steady(graph, **block, flow.sources(**block))).count() > 0 {}
}

/// Says whether there were any.
fn remove_steady(graph: &mut Graph, block: BlockId, sources: &[BlockId]) -> bool {
    let mut removed = Vec::new();
    for at in 0..graph[block].parameters.len() {
        let parameter = graph[block].parameters[at];
        let given = sources.iter().map(|source| graph[*source].end.values()[at]);
        if let Some(only) = only_argument(graph, parameter, given) {
            graph.replace(parameter, only);
            removed.push(parameter);
        }
    }
    if !removed.is_empty() {
        graph.retain_parameters(block, sources, |parameter| !removed.contains(&parameter));
    }
    !removed.is_empty()
}

impl Simplifier<'_, '_> {
    fn visit(&mut self, block: BlockId) {
        self.block = block;
        if block != Graph::ENTRY && !self.arrive() {
            return;
        }
        let body = std::mem::take(&mut self.graph[block].body);
        if let [source] = *self.flow.sources(block)
            && let End::Branch(test, [yes, _]) = self.graph[source].end
        {
            let proof = self.graph.append(block, Op::Here, &[]);
            self.learn(test, block == yes, proof);
        }
        if body.into_iter().all(|node| self.simplify(node)) {
            self.simplify_end();
        }
        self.memories[block.index()] = Some(std::mem::take(&mut self.memory));
    }

    /// Takes up what all the ways here know. Says whether there are any.
    fn arrive(&mut self) -> bool {
        let block = self.block;
        let leads_here = |source: &BlockId| self.graph[*source].end.targets().contains(&block);
        let is_reached = |source: &BlockId| self.memories[source.index()].is_some();
        let sources: Vec<BlockId> =
            self.flow.sources(block).iter().copied().filter(is_reached).filter(leads_here).collect();
        let mut memories = sources.iter().filter_map(|source| self.memories[source.index()].as_ref());
        let Some(mut memory) = memories.next().cloned() else { return false };
        memories.for_each(|other| memory.retain(|known| other.contains(known)));
        if let Some(it) = self.flow.loop_at(block) {
            let effects = it.effects(self.graph);
            memory.retain(|(location, _)| !effects.iter().any(|effect| effect.spoils(location.access.class)));
        } else {
            remove_steady(self.graph, block, &sources);
            self.graph[block].is_cold |= sources.iter().all(|source| self.graph[*source].is_cold);
        }
        self.memory = memory;
        true
    }

    fn best(&self, value: Value) -> Value {
        let mut value = self.graph.current(value);
        while let Some(better) = self.refinements.get(self.block, &value) {
            value = better;
        }
        value
    }

    /// Says no if the block has ended at this node.
    fn simplify(&mut self, node: Value) -> bool {
        let (op, reason) = (self.graph[node].op, self.graph[node].reason);
        let arguments: Values = self.graph[node].arguments.iter().map(|argument| self.best(*argument)).collect();
        self.graph[node].arguments.clone_from(&arguments);
        let folded = match self.recall(op, &arguments) {
            Folded::Kept => self.graph.fold(self.block, op, &arguments, reason),
            known => known,
        };
        match folded {
            Folded::To(simpler) => self.graph.replace(node, simpler),
            Folded::Fails => {
                self.graph[self.block].end = End::Leave(arguments[1], Ending::Guard, reason);
                return false;
            }
            Folded::Kept => {
                let range = self.graph.range_of(op, &arguments, |argument| self.graph[argument].range);
                self.graph[node].range = range.intersection(self.graph[node].range);
                self.graph[self.block].body.push(node);
                self.note(node, op, &arguments);
            }
        }
        true
    }

    fn location(&self, access: Access, arguments: &[Value]) -> Location {
        Location { access, object: self.graph.origin(arguments[0]), index: self.graph.origin(arguments[1]) }
    }

    fn recall(&mut self, op: Op, arguments: &[Value]) -> Folded {
        let known = match op {
            Op::Guard(wanted) => match self.verdict(arguments[0]) {
                Some((holds, _)) if holds != wanted => return Folded::Fails,
                verdict => verdict.map(|(_, proof)| proof),
            },
            Op::Is(Sort::Number | Sort::Immediate) if self.is_known_number(arguments[0]) => {
                Some(self.graph.logical(true))
            }
            Op::Load(access) if access.class == Class::Fixed => {
                self.computed.get(self.block, &(op, arguments[..2].into()))
            }
            Op::Load(access) => {
                let wanted = self.location(access, arguments);
                self.memory.iter().find(|(location, _)| *location == wanted).map(|(_, value)| *value)
            }
            _ if op.is_check() => self.computed.get(self.block, &(op, arguments[..1].into())),
            _ if op.is_pure() => self.computed.get(self.block, &(op, arguments.into())),
            _ => None,
        };
        known.map_or(Folded::Kept, Folded::To)
    }

    fn is_known_number(&self, value: Value) -> bool {
        self.computed.get(self.block, &(Op::Expect(Type::Float), [value][..].into())).is_some()
    }

    /// What a logical is known to be here, and the proof of that.
    fn verdict(&self, test: Value) -> Option<(bool, Value)> {
        let by_sets = || {
            let Op::Among(wanted) = self.graph[test].op else { return None };
            let wanted = &self.graph.sets[wanted.index()];
            self.memberships.all(self.block, &self.graph[test].arguments[0]).find_map(|(known, proof)| {
                let known = &self.graph.sets[known.index()];
                let common = known.iter().filter(|member| wanted.contains(member)).count();
                (common == 0 || common == known.len()).then_some((common > 0, proof))
            })
        };
        self.verdicts.get(self.block, &test).or_else(by_sets)
    }

    fn learn(&mut self, test: Value, holds: bool, proof: Value) {
        self.verdicts.insert(self.block, test, (holds, proof));
        if let (Op::Among(set), true) = (self.graph[test].op, holds) {
            self.memberships.insert(self.block, self.graph[test].arguments[0], (set, proof));
        }
    }

    /// Takes note of a node that stays.
    fn note(&mut self, node: Value, op: Op, arguments: &[Value]) {
        if op.refines() {
            self.refinements.insert(self.block, arguments[0], node);
        }
        match op {
            Op::Guard(holds) => self.learn(arguments[0], holds, node),
            Op::Load(access) if access.class == Class::Fixed => {
                self.computed.insert(self.block, (op, arguments[..2].into()), node);
            }
            Op::Load(access) => self.remember(self.location(access, arguments), node),
            Op::Store(access) => self.note_store(self.location(access, arguments), arguments[2]),
            Op::Call(call) => self.memory.retain(|(location, _)| !call.effect.spoils(location.access.class)),
            Op::New(header) => self.note_new(node, header, arguments),
            _ if op.is_check() => self.computed.insert(self.block, (op, arguments[..1].into()), node),
            _ if op.is_pure() => self.computed.insert(self.block, (op, arguments.into()), node),
            _ => {}
        }
    }

    fn remember(&mut self, location: Location, value: Value) {
        if Effect::Nothing.spoils(location.access.class) {
            return;
        } else if self.memory.len() == MOST_REMEMBERED {
            self.memory.remove(0);
        }
        self.memory.push((location, value));
    }

    fn note_store(&mut self, written: Location, value: Value) {
        let graph = &*self.graph;
        let is_new = |object: Value| matches!(graph[object].op, Op::New(_));
        let is_apart = |other: &Location| {
            let (one_base, one_offset) = graph.as_offset(written.index);
            let (other_base, other_offset) = graph.as_offset(other.index);
            let constants = graph.as_whole(written.index).zip(graph.as_whole(other.index));
            let indices_differ =
                constants.map_or(one_base == other_base && one_offset != other_offset, |(a, b)| a != b);
            (written.access.class == Class::Element && indices_differ)
                || (other.object != written.object && is_new(other.object) && is_new(written.object))
        };
        let effect = Effect::Writes(written.access.class);
        self.memory.retain(|(other, _)| !effect.spoils(other.access.class) || is_apart(other));
        self.remember(written, value);
    }

    fn note_new(&mut self, object: Value, header: u64, words: &[Value]) {
        let (low_half, no) = (self.graph.whole((header as u32).into()), self.graph.logical(false));
        let known: &[(Access, Value)] = match self.graph[object].kind {
            Type::Object(Tag::RECORD) => &[(Access::SHAPE, low_half), (Access::STONE, no)],
            Type::Object(Tag::ARRAY) => &[(Access::LENGTH, low_half), (Access::STONE, no), (Access::BUFFER, words[0])],
            _ => &[],
        };
        let index = self.graph.whole(0);
        for &(access, value) in known {
            self.remember(Location { access, object, index }, value);
        }
    }

    fn simplify_end(&mut self) {
        let mut end = std::mem::take(&mut self.graph[self.block].end);
        end.values_mut().iter_mut().for_each(|value| *value = self.best(*value));
        if let End::Branch(test, [yes, no]) = end {
            let (test, [yes, no]) = match self.graph.arguments_of(test, Op::Not) {
                Some(negated) => (negated[0], [no, yes]),
                None => (test, [yes, no]),
            };
            let constant = if let Op::Logical(holds) = self.graph[test].op { Some(holds) } else { None };
            end = match constant.or(self.verdict(test).map(|(holds, _)| holds)) {
                Some(holds) => End::Jump(if holds { yes } else { no }, Vec::new()),
                None => End::Branch(test, [yes, no]),
            };
        }
        self.graph[self.block].end = end;
    }
}
