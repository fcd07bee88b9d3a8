//! Removes the nodes and parameters that nothing needs, and the jumps that folded branches have left behind.

use crate::ir::{BlockId, ControlFlow, End, Graph, Op, Value};
use sandpit_format::layout::HOLE;

pub fn run(graph: &mut Graph) {
    join_blocks(graph);
    let flow = ControlFlow::of(graph);
    for &block in &flow.order {
        graph[block].body.clone().into_iter().for_each(|node| graph.update(node));
        graph.update_end(block);
        remove_needless_hole_checks(graph, block);
    }
    let is_needed = find_needed(graph, &flow);
    for &block in &flow.order {
        graph[block].body.retain(|node| is_needed[node.index()]);
        graph.retain_parameters(block, flow.sources(block), |parameter| is_needed[parameter.index()]);
    }
}

/// A block that only one jump leads to becomes part of the block that jumps.
fn join_blocks(graph: &mut Graph) {
    let flow = ControlFlow::of(graph);
    for &block in flow.order.iter().rev() {
        let End::Jump(next, arguments) = graph[block].end.clone() else { continue };
        if flow.sources(next).len() == 1 && graph[next].parameters.is_empty() && arguments.is_empty() {
            let next = std::mem::take(&mut graph[next]);
            graph[block].body.extend(next.body);
            graph[block].end = next.end;
            graph[block].is_cold |= next.is_cold && block != Graph::ENTRY;
        }
    }
}

/// A variable must be set, but a check of its type that leaves by the same state sees to that too.
fn remove_needless_hole_checks(graph: &mut Graph, block: BlockId) {
    let mut body = std::mem::take(&mut graph[block].body);
    let mut typed: Vec<&[Value]> = Vec::new();
    body.reverse();
    body.retain(|&node| {
        let arguments = &graph[node].arguments[..];
        match graph[node].op {
            Op::Expect(_) => typed.push(arguments),
            Op::State(_) => typed.clear(),
            Op::Guard(false) => match graph.arguments_of(arguments[0], Op::Same) {
                Some(&[value, hole]) if graph[hole].op == Op::Special(HOLE) => {
                    return !typed.contains(&&[value, arguments[1]][..]);
                }
                _ => {}
            },
            _ => {}
        }
        true
    });
    body.reverse();
    graph[block].body = body;
}

fn find_needed(graph: &Graph, flow: &ControlFlow) -> Vec<bool> {
    let homes = flow.homes(graph);
    let mut pending = Vec::new();
    for &block in &flow.order {
        pending.extend(graph[block].body.iter().filter(|node| graph[**node].op.is_required()));
        if !matches!(graph[block].end, End::Jump(..)) {
            pending.extend(graph[block].end.values());
        }
    }
    let mut is_needed = vec![false; graph.value_count()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_needed[Value::index(value)], true) {
            continue;
        }
        pending.extend(&graph[value].arguments);
        if let (Op::Parameter, Some(block)) = (graph[value].op, homes[value.index()]) {
            let at = graph[block].parameters.iter().position(|parameter| *parameter == value).unwrap_or_default();
            pending.extend(flow.sources(block).iter().map(|source| graph[*source].end.values()[at]));
        }
    }
    is_needed
}
