//! Calls, of the VM's helpers and of other regions.

use super::emit::{hot, signature};
use super::{Lowering, gate};
use crate::ir::{Call, Value, at};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_codegen::isa::CallConv;
use sandpit_format::native::Symbol;

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: Call, arguments: &[Value], is_cold: bool) -> clif::Value {
        let (in_registers, on_stack) = arguments[1..].split_at(call.in_registers.into());
        for (index, value) in on_stack.iter().enumerate() {
            let stored = self.storable(*value);
            self.store(stored, self.frame, at(call.stack_start as usize + index));
        }
        let mut passed: Vec<_> = in_registers.iter().map(|value| self.word(*value)).collect();
        if let Some(words) = call.stack_pointer {
            let (frame, offset) = (self.frame, at(call.stack_start as usize + usize::from(words)));
            passed.push(self.ins().iadd_imm_s(frame, i64::from(offset)));
        }
        if call.uses_fuel {
            self.store_fuel();
        }
        let address = self.plain(arguments[0]);
        let result = if is_cold { self.call_by_gate(address, &passed) } else { self.call_directly(address, &passed) };
        if call.uses_fuel {
            self.load_fuel();
        }
        self.new_era();
        result
    }

    /// The VM goes before `arguments`.
    pub(super) fn call_directly(&mut self, address: clif::Value, arguments: &[clif::Value]) -> clif::Value {
        let call = self.call_as(self.cursor.func.signature.call_conv, address, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn call_by_gate(&mut self, address: clif::Value, arguments: &[clif::Value]) -> clif::Value {
        let mut passed = arguments.to_vec();
        passed.resize(gate::ARGUMENTS, self.vm);
        passed.push(address);
        let gate = self.address_of(Symbol::Gate);
        self.call_as(CallConv::PreserveAll, gate, &passed);
        self.load(I64, self.vm, hot!(answer))
    }

    fn call_as(&mut self, convention: CallConv, address: clif::Value, arguments: &[clif::Value]) -> clif::Inst {
        let signature = self.cursor.func.import_signature(signature(convention, 1 + arguments.len()));
        let arguments = [&[self.vm], arguments].concat();
        self.ins().call_indirect(signature, address, &arguments)
    }
}
