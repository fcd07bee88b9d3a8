//! Calls to the VM, for whatever is not done inline.

use super::Reader;
use crate::ir::{Access, Call, Class, Effect, Flow, Op as Ir, Tag, Type, Value, Width};
use sandpit_format::layout::FRAME_LINK;
use sandpit_format::native::{Ending, Helper, Hot, Symbol, site_word};
use sandpit_format::opcode::Op;
use std::mem::offset_of;

/// A call of something in the VM, before it is made.
pub struct Request<'v> {
    pub address: Value,
    pub in_registers: &'v [Value],
    /// These go where a callee's frame would start, and the callee is given that address last.
    pub on_stack: &'v [Value],
    pub effect: Effect,
}

impl Reader<'_, '_> {
    /// Where a callee's frame would start, in words from the region's. Claims that many words from there.
    pub(super) fn claim_stack(&mut self, words: usize) -> usize {
        let start = self.here().offset + self.here().registers() + FRAME_LINK;
        self.graph.extent = self.graph.extent.max((start + words) as u32);
        start
    }

    /// A count and then the values, as the VM takes a built-in's arguments.
    pub(super) fn counted(&mut self, values: &[Value]) -> Flow<Vec<Value>> {
        let count = self.graph.constant(Ir::Raw(values.len() as u64));
        Ok([vec![count], self.all_storable(values)?].concat())
    }

    pub(super) fn raw(&mut self, bits: impl Into<u64>) -> Value {
        self.graph.constant(Ir::Raw(bits.into()))
    }

    pub(super) fn helper(&mut self, helper: Helper) -> Value {
        self.symbol(Symbol::Helper(helper))
    }

    /// Makes a call, and nothing more.
    pub(super) fn request(&mut self, request: Request, uses_fuel: bool) -> Value {
        let Request { address, in_registers, on_stack, effect } = request;
        let call = Call {
            in_registers: in_registers.len() as u8,
            stack_start: self.claim_stack(on_stack.len()) as u32,
            stack_pointer: (!on_stack.is_empty()).then_some(0),
            effect,
            uses_fuel,
            goes_deeper: effect == Effect::Anything,
        };
        self.add(Ir::Call(call), &[&[address], in_registers, on_stack].concat())
    }

    /// Tells the VM which instruction is running, since there are no frames to say so.
    pub(super) fn note_site(&mut self) {
        if let Some(frame) = self.frames.iter().rev().find(|frame| !frame.subject.profiled.is_engine) {
            let site = self.raw(site_word(frame.subject.id, frame.pc));
            let (vm, index) = (self.graph.constant(Ir::Vm), self.graph.whole(0));
            self.add(
                Ir::Store(Access::new(Class::Untracked, Width::Raw, offset_of!(Hot, site) as i32)),
                &[vm, index, site],
            );
        }
    }

    /// Follows a call that ends the instruction. It leaves if that did not end well, or has used up the fuel.
    pub(super) fn finish_call(&mut self, result: Value, ending: Ending) -> Value {
        self.commit();
        let state = self.capture(true);
        self.add(Ir::Returned(ending), &[result, state]);
        result
    }

    pub(super) fn help(&mut self, request: Request) -> Value {
        let ending = if request.effect == Effect::Anything { Ending::Called } else { Ending::Helped };
        if matches!(request.effect, Effect::Containers | Effect::Anything) {
            self.note_site();
        }
        let result = self.request(request, true);
        self.finish_call(result, ending)
    }

    /// Calls a helper that changes nothing, and leaves the whole instruction to the interpreter if it declines.
    pub(super) fn attempt(&mut self, helper: Helper, in_registers: &[Value], on_stack: &[Value]) -> Value {
        // A later check of this instruction has the interpreter do it again, which must not be charged for twice.
        self.checkpoint();
        let address = self.helper(helper);
        let result = self.request(Request { address, in_registers, on_stack, effect: Effect::Nothing }, true);
        let state = self.capture(false);
        self.add(Ir::Returned(Ending::Declined), &[result, state]);
        result
    }

    /// As [`Self::attempt`], for the instruction in hand on these operands.
    pub(super) fn attempt_operator(&mut self, left: Value, right: Value) -> Flow<Value> {
        let arguments = [self.raw(self.instruction().code), self.storable(left)?, self.storable(right)?];
        Ok(self.attempt(Helper::Attempt, &arguments, &[]))
    }

    /// Has the VM carry out the instruction in hand, on any operands.
    pub(super) fn operate(&mut self) -> Flow {
        let result = self.operator_result()?;
        self.give(result)
    }

    pub(super) fn operator_result(&mut self) -> Flow<Value> {
        let (it, b) = (self.instruction(), self.b());
        let code = self.raw(it.code);
        let (c, a) = match it.op() {
            Op::GetField => (self.constant(it.d), code),
            Op::SetField => (self.constant(it.d), self.c()),
            Op::SetIndex => (self.c(), self.get(it.a)),
            Op::Negate | Op::BitNot | Op::Pop => (code, code),
            _ => (self.c(), code),
        };
        // A view may stand for any container.
        let effect = match it.op() {
            Op::Push if self.kind(b) == Type::Object(Tag::ARRAY) => Effect::Growth,
            Op::SetField | Op::SetIndex | Op::Push | Op::Pop | Op::Delete => Effect::Containers,
            _ => Effect::Nothing,
        };
        let (address, in_registers) = (self.helper(Helper::Operate), self.all_storable(&[code, b, c, a])?);
        Ok(self.help(Request { address, in_registers: &in_registers, on_stack: &[], effect }))
    }

    /// As [`Self::operator_result`], for two numbers. With those it cannot fail, and takes no steps.
    pub(super) fn calculate(&mut self, left: Value, right: Value) -> Flow<Value> {
        for operand in [left, right] {
            let is_number = self.add(Ir::Is(crate::ir::Sort::Number), &[operand]);
            self.guard(is_number)?;
        }
        let (address, code) = (self.helper(Helper::Operate), self.raw(self.instruction().code));
        let in_registers = self.all_storable(&[code, left, right, code])?;
        Ok(self
            .request(Request { address, in_registers: &in_registers, on_stack: &[], effect: Effect::Nothing }, false))
    }

    pub(super) fn template(&mut self) -> Flow<Value> {
        let (address, parts) = (self.helper(Helper::Template), self.listed());
        let on_stack = self.counted(&parts)?;
        let text = self.help(Request { address, in_registers: &[], on_stack: &on_stack, effect: Effect::Nothing });
        Ok(self.add(Ir::Assume(Type::Object(Tag::TEXT)), &[text]))
    }
}
