//! Follows the ranges of whole numbers along each path, and removes the checks that those settle.
//!
//! A counter moves one way, and its loop goes round only while it is short of a limit that does not change. An index
//! that is the counter plus something unchanging is then within an unchanging length on every pass if it is on the
//! first and the last. So a bounds check that every pass makes is made twice before the loop instead.

use super::scoped::Scoped;
use crate::ir::{BlockId, Comparison, ControlFlow, End, Graph, Integer, Loop, Op, Range, Type, Value};
use rustc_hash::FxHashMap;

struct Counter {
    first: Value,
    /// What it is on the last pass: a value from before the loop, plus a constant.
    last: Option<(Value, i64)>,
    rises: bool,
}

/// The bounds checks of one loop against one length, whose indices are `counter + steady` and a constant.
struct Promise {
    counter: Value,
    steady: Option<Value>,
    length: Value,
    /// The least and the greatest of those constants.
    constants: (i64, i64),
}

pub fn run(graph: &mut Graph) {
    let flow = ControlFlow::of(graph);
    let homes = flow.homes(graph);
    let mut counters = FxHashMap::default();
    for this in &flow.loops {
        let is_steady = |value: Value| {
            homes.get(value.index()).copied().flatten().is_none_or(|home| flow.precedes(home, this.head))
        };
        let found = (0..graph[this.head].parameters.len()).filter_map(|at| counter(graph, &flow, this, at, &is_steady));
        let own: FxHashMap<Value, Counter> = found.collect();
        check_before_loop(graph, &flow, this, &own, &is_steady);
        counters.extend(own);
    }
    let mut ranges = Ranges { known: Scoped::new(&flow), lesser: Scoped::new(&flow), block: Graph::ENTRY };
    flow.order.iter().for_each(|block| ranges.visit(graph, &flow, *block, &counters));
}

/// The comparison of whole numbers that is the only way into a block, and whether it held.
fn entry_test(graph: &Graph, flow: &ControlFlow, block: BlockId) -> Option<(Value, bool)> {
    let [source] = *flow.sources(block) else { return None };
    let End::Branch(test, [yes, _]) = graph[source].end else { return None };
    Some((test, block == yes))
}

/// What a verdict says of two whole numbers: the first is less than the second by at least the third.
fn ordering(graph: &Graph, test: Value, holds: bool) -> Option<(Value, Value, i64)> {
    let (Op::Compare(comparison), &[left, right]) = (graph[test].op, &graph[test].arguments[..]) else { return None };
    match (comparison, holds) {
        _ if graph[left].kind != Type::Whole || graph[right].kind != Type::Whole => None,
        (Comparison::Less | Comparison::Below, true) => Some((left, right, 1)),
        (Comparison::LessOrEqual, true) => Some((left, right, 0)),
        (Comparison::Less, false) => Some((right, left, 0)),
        (Comparison::LessOrEqual, false) => Some((right, left, 1)),
        _ => None,
    }
}

fn counter(
    graph: &Graph,
    flow: &ControlFlow,
    this: &Loop,
    at: usize,
    is_steady: &impl Fn(Value) -> bool,
) -> Option<(Value, Counter)> {
    let parameter = graph[this.head].parameters[at];
    let next = graph.origin(graph[this.latch].end.values()[at]);
    let (base, step) = graph.as_offset(next);
    if graph[parameter].kind != Type::Whole || graph.origin(base) != parameter || step == 0 {
        return None;
    }
    let always_run = this.blocks[1..].iter().filter(|block| flow.dominates(**block, this.latch));
    let tests = always_run.filter_map(|block| entry_test(graph, flow, *block));
    let last = tests.filter_map(|(test, holds)| ordering(graph, test, holds)).find_map(|(lesser, greater, gap)| {
        let (own, limit, offset) = if step > 0 { (lesser, greater, -gap) } else { (greater, lesser, gap) };
        (graph.origin(own) == next && is_steady(limit)).then_some((limit, offset))
    });
    Some((parameter, Counter { first: graph[this.landing].end.values()[at], last, rises: step > 0 }))
}

/// An index as a counter, perhaps something steady, and a constant.
fn split_index(graph: &Graph, index: Value, is_steady: &impl Fn(Value) -> bool) -> Option<(Value, Option<Value>, i64)> {
    let index = graph.origin(index);
    let Some(&[left, right]) = graph.arguments_of(index, Op::Integer(Integer::Add)) else {
        return Some((index, None, 0));
    };
    let (moving, addend) = if is_steady(right) { (left, right) } else { (right, left) };
    let (counter, steady, constant) = split_index(graph, moving, is_steady).filter(|_| is_steady(addend))?;
    match (graph.as_whole(addend), steady) {
        (Some(more), _) => Some((counter, steady, constant + more)),
        (None, None) => Some((counter, Some(addend), constant)),
        (None, Some(_)) => None,
    }
}

fn check_before_loop(
    graph: &mut Graph,
    flow: &ControlFlow,
    this: &Loop,
    counters: &FxHashMap<Value, Counter>,
    is_steady: &impl Fn(Value) -> bool,
) {
    let Some(state) = this.entry_state(graph) else { return };
    let Some(reason) = graph.state_of(state).and_then(|state| state.guesser) else { return };
    let mut promises: Vec<Promise> = Vec::new();
    // A check that only some passes make goes too, if those that all of them make imply it.
    let (always, sometimes): (Vec<BlockId>, _) =
        this.blocks.iter().partition(|block| flow.dominates(**block, this.latch));
    for (block, is_always_run) in
        always.into_iter().map(|it| (it, true)).chain(sometimes.into_iter().map(|it| (it, false)))
    {
        for guard in graph[block].body.clone() {
            let test = graph.arguments_of(guard, Op::Guard(true)).map(|arguments| arguments[0]);
            let Some(&[index, length]) = test.and_then(|test| graph.arguments_of(test, Op::Compare(Comparison::Below)))
            else {
                continue;
            };
            let Some((counter, steady, constant)) = split_index(graph, index, is_steady) else { continue };
            if !is_steady(length) || counters.get(&counter).is_none_or(|counter| counter.last.is_none()) {
                continue;
            }
            match promises.iter_mut().find(|it| (it.counter, it.steady, it.length) == (counter, steady, length)) {
                Some(Promise { constants: (least, most), .. }) if is_always_run => {
                    *least = constant.min(*least);
                    *most = constant.max(*most);
                }
                Some(Promise { constants: (least, most), .. }) if (*least..=*most).contains(&constant) => {}
                None if is_always_run => {
                    promises.push(Promise { counter, steady, length, constants: (constant, constant) })
                }
                _ => continue,
            }
            pin(graph, guard);
        }
    }
    for promise in promises {
        for index in extremes(graph, this.landing, &promise, &counters[&promise.counter]) {
            let is_within = graph.append(this.landing, Op::Compare(Comparison::Below), &[index, promise.length]);
            let guard = graph.append(this.landing, Op::Guard(true), &[is_within, state]);
            graph[guard].reason = reason;
        }
    }
}

/// The least and the greatest index that a promise covers.
fn extremes(graph: &mut Graph, block: BlockId, promise: &Promise, counter: &Counter) -> [Value; 2] {
    let plus = |graph: &mut Graph, left, right| graph.add(block, Op::Integer(Integer::Add), &[left, right]);
    let (limit, offset) = counter.last.unwrap_or((counter.first, 0));
    let offset = graph.whole(offset);
    let last = plus(graph, limit, offset);
    // The first pass is made whatever the limit.
    let further = if counter.rises { Integer::Max } else { Integer::Min };
    let last = graph.add(block, Op::Integer(further), &[counter.first, last]);
    let (least, greatest) = if counter.rises { (counter.first, last) } else { (last, counter.first) };
    [(least, promise.constants.0), (greatest, promise.constants.1)].map(|(count, constant)| {
        let index = promise.steady.map_or(count, |steady| plus(graph, count, steady));
        let constant = graph.whole(constant);
        plus(graph, index, constant)
    })
}

/// Leaves only a guard's place, which is still the proof for what depends on it.
fn pin(graph: &mut Graph, guard: Value) {
    graph[guard].op = Op::Here;
    graph[guard].arguments.clear();
}

struct Ranges<'f> {
    known: Scoped<'f, Value, Range>,
    /// Pairs of which the first is less than the second.
    lesser: Scoped<'f, (Value, Value), ()>,
    block: BlockId,
}

impl Ranges<'_> {
    fn of(&self, graph: &Graph, value: Value) -> Range {
        self.known.get(self.block, &value).unwrap_or(graph[value].range)
    }

    fn visit(&mut self, graph: &mut Graph, flow: &ControlFlow, block: BlockId, counters: &FxHashMap<Value, Counter>) {
        self.block = block;
        if let Some((test, holds)) = entry_test(graph, flow, block) {
            self.learn(graph, test, holds);
        }
        for parameter in graph[block].parameters.clone() {
            let Some(counter) = counters.get(&parameter) else { continue };
            let (first, any) = (self.of(graph, counter.first), graph[parameter].range);
            let last = counter
                .last
                .map_or(any, |(limit, offset)| Integer::Add.range(self.of(graph, limit), Range::only(offset)));
            let reach = first.union(last);
            let range =
                if counter.rises { Range::new(first.low, reach.high) } else { Range::new(reach.low, first.high) };
            graph[parameter].range = range.intersection(any);
        }
        for node in graph[block].body.clone() {
            self.review(graph, node);
        }
    }

    fn review(&mut self, graph: &mut Graph, node: Value) {
        let (op, arguments) = (graph[node].op, graph[node].arguments.clone());
        if graph[node].kind == Type::Whole {
            let range = graph.range_of(op, &arguments, |argument| self.of(graph, argument));
            graph[node].range = range.intersection(graph[node].range);
        }
        let wanted = match op {
            Op::Guard(wanted) if self.settle(graph, arguments[0]) == Some(wanted) => return pin(graph, node),
            Op::Guard(holds) => return self.learn(graph, arguments[0], holds),
            Op::Expect(Type::Whole) if graph[arguments[0]].kind == Type::Whole => Range::SMALL,
            Op::AtLeast(low) => Range::new(low.into(), Range::ANY.high),
            _ => return,
        };
        if self.of(graph, arguments[0]).is_within(wanted) {
            graph[node].op = Op::Assume(Type::Whole);
            graph[node].arguments.truncate(1);
        }
    }

    fn settle(&self, graph: &Graph, test: Value) -> Option<bool> {
        let Op::Compare(comparison) = graph[test].op else { return None };
        let (left, right, _) = ordering(graph, test, true)?;
        let (left_range, pair) = (self.of(graph, left), (graph.origin(left), graph.origin(right)));
        let is_less = self.lesser.get(self.block, &pair).is_some();
        if is_less && (comparison != Comparison::Below || left_range.low >= 0) {
            return Some(true);
        }
        comparison.settle(left_range, self.of(graph, right))
    }

    fn learn(&mut self, graph: &Graph, test: Value, holds: bool) {
        let Some((lesser, greater, gap)) = ordering(graph, test, holds) else { return };
        let (below, above) = (self.of(graph, lesser), self.of(graph, greater));
        let is_index = graph[test].op == Op::Compare(Comparison::Below);
        let low = if is_index { below.low.max(0) } else { below.low };
        let narrowed = [
            (lesser, Range::new(low, below.high.min(above.high - i128::from(gap)))),
            (greater, Range::new(above.low.max(low + i128::from(gap)), above.high)),
        ];
        for (value, range) in narrowed {
            if range.low <= range.high && !graph[value].op.floats() {
                self.known.insert(self.block, value, range);
            }
        }
        if gap > 0 {
            self.lesser.insert(self.block, (graph.origin(lesser), graph.origin(greater)), ());
        }
    }
}
