//! A graph as text. Values and blocks are numbered in the order in which they appear, so that the text of a graph does
//! not depend on what a pass has made and thrown away.

use super::{BlockId, ControlFlow, End, Graph, Op, Tag, Type, Value};
use rustc_hash::FxHashMap;
use sandpit_format::layout;
use std::fmt::{self, Write};

impl fmt::Debug for Tag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = ["int", "special", "text", "array", "record", "function", "other"];
        out.write_str(names.get(usize::from(self.0.wrapping_sub(Tag::INT.0))).unwrap_or(&"float"))
    }
}

struct Names<'g> {
    graph: &'g Graph,
    values: FxHashMap<Value, usize>,
    blocks: FxHashMap<BlockId, usize>,
}

impl Names<'_> {
    fn value(&self, value: Value) -> String {
        let value = self.graph.current(value);
        match self.graph[value].op {
            Op::Special(bits) => if bits == layout::NULL { "null" } else { "hole" }.to_owned(),
            Op::Logical(logical) => logical.to_string(),
            Op::Whole(number) => number.to_string(),
            Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Symbol(symbol) => format!("{:?}", self.graph.symbols[symbol.index()]),
            op if op.floats() => format!("{op:?}"),
            _ => self.values.get(&value).map_or("?".to_owned(), |number| format!("v{number}")),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|value| self.value(*value)).collect::<Vec<_>>().join(", ")
    }

    fn operation(&self, op: Op) -> String {
        match op {
            Op::Load(access) => format!("Load({:?}+{})", access.class, access.offset),
            Op::Store(access) => format!("Store({:?}+{})", access.class, access.offset),
            Op::Among(set) => format!("Among{:?}", self.graph.sets[set.index()]),
            Op::Call(call) => format!("Call({:?})", call.effect),
            Op::New(header) => format!("New({:?})", super::tag_of_header(header)),
            Op::State(state) => {
                let frames = self.graph.states[state.index()].frames.iter().map(|frame| frame.instruction);
                format!("State{:?}", frames.collect::<Vec<_>>())
            }
            op => format!("{op:?}"),
        }
    }

    fn end(&self, end: &End) -> String {
        let block = |block: &BlockId| format!("b{}", self.blocks[block]);
        match end {
            End::Open => "open".to_owned(),
            End::Jump(target, arguments) => format!("jump {}({})", block(target), self.list(arguments)),
            End::Branch(test, [yes, no]) => format!("branch {}, {}, {}", self.value(*test), block(yes), block(no)),
            End::Return(value) => format!("return {}", self.value(*value)),
            End::Leave(state, ending, _) => format!("leave {ending:?} {}", self.value(*state)),
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let flow = ControlFlow::of(self);
        let values = flow.order.iter().flat_map(|block| self[*block].parameters.iter().chain(&self[*block].body));
        let names = Names {
            graph: self,
            values: values.copied().zip(0..).collect(),
            blocks: flow.order.iter().copied().zip(0..).collect(),
        };
        for (number, &block) in flow.order.iter().enumerate() {
            let typed = |value: &Value| format!("{}: {:?}", names.value(*value), self[*value].kind);
            let parameters: Vec<String> = self[block].parameters.iter().map(typed).collect();
            write!(out, "b{number}({})", parameters.join(", "))?;
            out.write_str(if flow.loop_at(block).is_some() { " loop" } else { "" })?;
            out.write_str(if self[block].is_cold { " cold\n" } else { "\n" })?;
            for &node in &self[block].body {
                let is_named =
                    self[node].kind != Type::Nothing || !self[node].op.is_required() || self[node].op.is_check();
                let mut line = if is_named { format!("{} = ", names.value(node)) } else { String::new() };
                write!(line, "{} {}", names.operation(self[node].op), names.list(&self[node].arguments))?;
                writeln!(out, "  {}", line.trim_end())?;
            }
            writeln!(out, "  {}", names.end(&self[block].end))?;
        }
        Ok(())
    }
}
