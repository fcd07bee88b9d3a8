//! Gives each parameter the narrowest type that holds all that it is given.
//!
//! A loop is often entered with a word of which nothing is known, and goes round with a number. Then the word is
//! checked on the way in, for whatever the loop takes it to be.

use crate::ir::{BlockId, ControlFlow, Graph, Op, Range, Reason, Type, Value};
use rustc_hash::FxHashMap;

/// One of the values that a parameter is given.
#[derive(Clone, Copy)]
struct Input {
    source: BlockId,
    /// Its place among the jump's arguments.
    at: usize,
    value: Value,
    /// The same as a double, if the way here has made one of it.
    as_float: Option<Value>,
    guess: Option<Guess>,
}

#[derive(Clone, Copy)]
struct Guess {
    kind: Type,
    state: Value,
    reason: Reason,
}

/// `None` for a parameter that nothing is known to reach yet.
type Types = FxHashMap<Value, Option<(Type, Range)>>;

pub fn run(graph: &mut Graph) {
    let flow = ControlFlow::of(graph);
    let parameters = gather(graph, &flow);
    let types = solve(graph, &parameters);
    for (parameter, _) in &parameters {
        if let Some((kind, range)) = types[parameter] {
            graph[*parameter].kind = kind;
            graph[*parameter].range = range;
        }
    }
    for (parameter, inputs) in &parameters {
        inputs.iter().for_each(|input| convert(graph, *input, graph[*parameter].kind));
    }
}

/// Each parameter that is a word, with its inputs.
fn gather(graph: &Graph, flow: &ControlFlow) -> Vec<(Value, Vec<Input>)> {
    let mut checks: FxHashMap<Value, Vec<(BlockId, Type, Value)>> = FxHashMap::default();
    for &block in &flow.order {
        for &node in &graph[block].body {
            if matches!(graph[node].op, Op::Expect(_) | Op::ExpectIndex) {
                let check = (block, graph[node].kind, node);
                checks.entry(graph.current(graph[node].arguments[0])).or_default().push(check);
            }
        }
    }
    let checks_of = |value: Value| checks.get(&value).into_iter().flatten().copied();
    let mut parameters = Vec::new();
    for &block in &flow.order {
        let boxed = graph[block].parameters.iter().enumerate().filter(|(_, it)| graph[**it].kind == Type::Word);
        for (at, &parameter) in boxed {
            let guess_on_entry = |source: BlockId| {
                let it = flow.loop_at(block).filter(|it| it.landing == source)?;
                let inside = checks_of(parameter).filter(|(block, ..)| it.blocks.contains(block));
                let kind = inside.map(|(_, kind, _)| kind).reduce(Type::join)?;
                let state = it.entry_state(graph)?;
                Some(Guess { kind, state, reason: graph.state_of(state)?.guesser? })
            };
            let input = |&source: &BlockId| {
                let value = graph.current(graph[source].end.values()[at]);
                let is_at_hand = |(block, kind, _): &(_, _, _)| *kind == Type::Float && flow.dominates(*block, source);
                let as_float = checks_of(value).find(is_at_hand).map(|(.., float)| float);
                let guess = guess_on_entry(source).filter(|_| !matches!(graph[value].op, Op::Special(_)));
                Input { source, at, value, as_float, guess }
            };
            parameters.push((parameter, flow.sources(block).iter().map(input).collect()));
        }
    }
    parameters
}

/// Types only ever widen, so this ends.
fn solve(graph: &Graph, parameters: &[(Value, Vec<Input>)]) -> Types {
    let mut types: Types = parameters.iter().map(|(parameter, _)| (*parameter, None)).collect();
    let mut is_settled = false;
    while !is_settled {
        is_settled = true;
        for (parameter, inputs) in parameters {
            let found = inputs.iter().filter_map(|input| contribution(graph, &types, input)).chain(types[parameter]);
            let joined = found.reduce(|(one, range), (other, more)| (one.join(other), range.union(more)));
            is_settled &= types.insert(*parameter, joined) == Some(joined);
        }
    }
    types
}

fn contribution(graph: &Graph, types: &Types, input: &Input) -> Option<(Type, Range)> {
    let own = (graph[input.value].kind, graph[input.value].range);
    let (kind, range) = types.get(&input.value).copied().unwrap_or(Some(own))?;
    Some(match (kind, input.guess) {
        (Type::Word, Some(guess)) => (guess.kind, Range::SMALL),
        (Type::Word, None) if input.as_float.is_some() => (Type::Float, Range::ANY),
        _ => (kind, range),
    })
}

/// Has an input that is still a word arrive in its parameter's type.
fn convert(graph: &mut Graph, input: Input, kind: Type) {
    if kind == Type::Word || graph[input.value].kind != Type::Word {
        return;
    }
    let converted = match (input.guess, input.as_float) {
        (Some(guess), _) => {
            let check = graph.append(input.source, Op::Expect(kind), &[input.value, guess.state]);
            graph[check].reason = guess.reason;
            check
        }
        (None, as_float) => as_float.unwrap_or(input.value),
    };
    graph[input.source].end.values_mut()[input.at] = converted;
}
