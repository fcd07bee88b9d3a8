//! Removes loads whose results are never used. Cranelift keeps them, and the walk makes many: it loads each value whole,
//! and then again in the width that it turns out to need.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Inst, Value};

pub fn remove_unused(function: &mut Function) {
    let mut pending: Vec<Inst> =
        function.layout.blocks().flat_map(|block| function.layout.block_insts(block)).collect();
    let mut uses: SecondaryMap<Value, u32> = SecondaryMap::new();
    pending.iter().flat_map(|inst| function.dfg.inst_values(*inst)).for_each(|value| uses[value] += 1);
    while let Some(inst) = pending.pop() {
        let (opcode, results) = (function.dfg.insts[inst].opcode(), function.dfg.inst_results(inst));
        let is_unused = !results.is_empty() && results.iter().all(|result| uses[*result] == 0);
        if is_unused && !opcode.is_call() && function.layout.inst_block(inst).is_some() {
            function.layout.remove_inst(inst);
            for value in function.dfg.inst_values(inst) {
                uses[value] -= 1;
                pending.extend(function.dfg.value_def(value).inst().filter(|_| uses[value] == 0));
            }
        }
    }
}
