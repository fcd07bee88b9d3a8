//! Keeps each loop's blocks together.
//!
//! Cranelift lays a branch's second target before its first, and its register allocator judges how hot a block is by
//! whether it lies between a loop's first block and its last. So the way that stays in the loop has to be the second.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData, Value};
use cranelift_codegen::loop_analysis::LoopAnalysis;

/// `has_unordered` says whether the target can branch on the opposite of every comparison of doubles.
pub fn keep_loops_together(function: &mut Function, has_unordered: bool) {
    let (graph, mut loops) = (ControlFlowGraph::with_function(function), LoopAnalysis::new());
    loops.compute(function, &graph, &DominatorTree::with_function(function, &graph));
    let ends: Vec<_> = function.layout.blocks().filter_map(|block| function.layout.last_inst(block)).collect();
    for branch in ends {
        let InstructionData::Brif { opcode, arg, blocks: [first, second] } = function.dfg.insts[branch] else {
            continue;
        };
        let here = function.layout.inst_block(branch);
        let Some(innermost) = here.and_then(|here| loops.innermost_loop(here)) else { continue };
        if [first, second].map(|way| loops.is_in_loop(way.block(&function.dfg.value_lists), innermost)) == [true, false]
            && let Some(arg) = opposite(function, branch, arg, has_unordered)
        {
            function.dfg.insts[branch] = InstructionData::Brif { opcode, arg, blocks: [second, first] };
        }
    }
}

fn opposite(function: &mut Function, branch: Inst, condition: Value, has_unordered: bool) -> Option<Value> {
    let test = function.dfg.value_def(condition).inst().map(|inst| function.dfg.insts[inst]);
    let mut cursor = FuncCursor::new(function).at_inst(branch);
    match test {
        Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => {
            Some(cursor.ins().icmp(cond.complement(), a, b))
        }
        Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) => {
            has_unordered.then(|| cursor.ins().fcmp(cond.complement(), a, b))
        }
        _ => Some(cursor.ins().icmp_imm_u(IntCC::Equal, condition, 0)),
    }
}
