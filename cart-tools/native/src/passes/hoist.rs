//! Moves what is the same on every pass of a loop to before the loop: values, loads and checks.
//!
//! A check that every pass makes would fail anyway. One that only some make is a guess, which is blamed on the loop.

use crate::ir::{BlockId, Class, ControlFlow, Effect, End, Graph, Loop, Op, Reason, Value};
use rustc_hash::FxHashSet;
use sandpit_format::layout::HOLE;

struct Hoister<'h> {
    graph: &'h mut Graph,
    flow: &'h ControlFlow,
    this: &'h Loop,
    effects: Vec<Effect>,
    /// The values that are made in the loop.
    inside: FxHashSet<Value>,
    /// The values whose sort the loop branches on. They are of more than one, so no guess about them would hold.
    tested: FxHashSet<Value>,
    state: Value,
}

pub fn run(graph: &mut Graph) {
    let flow = ControlFlow::of(graph);
    for this in &flow.loops {
        let Some(state) = this.entry_state(graph) else { continue };
        let blocks = || this.blocks.iter().map(|block| &graph[*block]);
        let inside = blocks().flat_map(|block| block.parameters.iter().chain(&block.body)).copied().collect();
        let tested = blocks().flat_map(|block| tested_by(graph, &block.end)).collect();
        let effects = this.effects(graph);
        let mut hoister = Hoister { graph, flow: &flow, this, effects, inside, tested, state };
        this.blocks.iter().for_each(|block| hoister.visit(*block));
    }
}

fn tested_by(graph: &Graph, end: &End) -> Vec<Value> {
    let End::Branch(test, _) = *end else { return Vec::new() };
    let is_of_sort = matches!(graph[test].op, Op::Same | Op::Is(_) | Op::Among(_));
    graph[test].arguments.iter().filter(|_| is_of_sort).map(|value| graph.origin(*value)).collect()
}

impl Hoister<'_> {
    fn visit(&mut self, block: BlockId) {
        if self.graph[block].is_cold && !self.graph[self.this.head].is_cold {
            return;
        }
        let is_always_run = self.flow.dominates(block, self.this.latch);
        for node in std::mem::take(&mut self.graph[block].body) {
            self.graph.update(node);
            let home = if self.prepare_to_move(node, is_always_run) { self.this.landing } else { block };
            self.graph[home].body.push(node);
            if home != block {
                self.inside.remove(&node);
            }
        }
    }

    /// Says whether the node can go before the loop.
    fn prepare_to_move(&mut self, node: Value, is_always_run: bool) -> bool {
        let (op, arguments) = (self.graph[node].op, &self.graph[node].arguments);
        let operands = if op.is_check() { &arguments[..1] } else { &arguments[..] };
        if operands.iter().any(|operand| self.inside.contains(operand)) {
            return false;
        }
        match op {
            Op::Load(access) => !self.is_spoiled(access.class),
            _ if op.is_check() => {
                let reason = if is_always_run { Some(self.graph[node].reason) } else { self.reason_to_guess(node) };
                if let Some(reason) = reason {
                    self.graph[node].reason = reason;
                    self.graph[node].arguments[1] = self.state;
                }
                reason.is_some()
            }
            _ => op.is_pure(),
        }
    }

    fn is_spoiled(&self, class: Class) -> bool {
        self.effects.iter().any(|effect| effect.spoils(class))
    }

    /// Only what a value is gets guessed at, and never how large: the condition around a check may be about just that.
    fn reason_to_guess(&self, check: Value) -> Option<Reason> {
        let graph = &*self.graph;
        let checked = graph[check].arguments[0];
        let subject = match (graph[check].op, graph[checked].op) {
            (Op::Expect(_), _) => checked,
            (Op::Guard(_), Op::Among(_) | Op::Load(_)) => graph[checked].arguments[0],
            (Op::Guard(_), Op::Same) if graph[graph[checked].arguments[1]].op == Op::Special(HOLE) => checked,
            (Op::Guard(true), Op::Same) if graph.as_symbol(graph[checked].arguments[1]).is_some() => {
                graph[checked].arguments[0]
            }
            _ => return None,
        };
        let is_promising = self.this.is_innermost && !self.tested.contains(&graph.origin(subject));
        graph.state_of(self.state)?.guesser.filter(|_| is_promising && graph[check].reason != Reason::Routine)
    }
}
