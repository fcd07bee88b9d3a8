//! The gate: a stub that calls a helper and leaves every register as it was. A call that is seldom made goes through
//! it, so that the loop around the call can keep its values in registers.

use super::emit::{TRUSTED, hot, signature};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, InstBuilder};
use cranelift_codegen::isa::{CallConv, TargetIsa};

/// After the VM. They fill the registers in which the gate gets its own, but for the helper's address.
pub const ARGUMENTS: usize = 4;

/// It takes the VM, the arguments and the helper, and leaves the result in the VM's `answer`.
pub fn gate(isa: &dyn TargetIsa) -> Function {
    let mut function = Function::new();
    function.signature = signature(CallConv::PreserveAll, ARGUMENTS + 2);
    let of_helper = function.import_signature(signature(isa.default_call_conv(), ARGUMENTS + 1));
    let block = function.dfg.make_block();
    function.layout.append_block(block);
    let [passed @ .., helper] = [(); ARGUMENTS + 2].map(|()| function.dfg.append_block_param(block, I64));
    let mut cursor = FuncCursor::new(&mut function).at_bottom(block);
    let call = cursor.ins().call_indirect(of_helper, helper, &passed);
    let answer = cursor.func.dfg.first_result(call);
    cursor.ins().store(TRUSTED, answer, passed[0], hot!(answer));
    cursor.ins().return_(&[]);
    function
}
