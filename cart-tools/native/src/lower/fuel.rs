//! Counting steps. The fuel stays in a register, and a charge is only noted as owed until something has to see it.

use super::Lowering;
use super::emit::hot;
use crate::ir::{BlockId, ControlFlow, Graph, Op, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use sandpit_format::boundary::account;
use sandpit_format::native::{Ending, LIMIT_AT, exit_reason};

#[derive(Clone, Copy)]
pub struct Fuel {
    pub left: clif::Value,
    /// Steps that are not yet taken from it.
    pub owed: i64,
}

/// What is owed at the start of each block. At a loop's head that is the cost of a pass, which leaves the way round
/// nothing to do but jump.
pub struct Debts(Vec<i64>);

impl Debts {
    pub fn of(graph: &Graph, flow: &ControlFlow) -> Debts {
        let mut on_entry = vec![0; graph.blocks.len()];
        let mut on_exit = vec![0; graph.blocks.len()];
        for &block in &flow.order {
            let inherited = flow.sources(block).iter().map(|source| on_exit[source.index()]).min();
            on_entry[block.index()] = inherited.filter(|_| flow.loop_at(block).is_none()).unwrap_or(0);
            on_exit[block.index()] =
                graph[block].body.iter().fold(on_entry[block.index()], |owed, node| match graph[*node].op {
                    Op::Charge(steps) => owed + steps,
                    Op::Poll => 0,
                    Op::Call(call) if call.uses_fuel => 0,
                    _ => owed,
                });
        }
        flow.loops.iter().for_each(|it| on_entry[it.head.index()] = on_exit[it.latch.index()]);
        Debts(on_entry)
    }

    pub fn on_entry(&self, block: BlockId) -> i64 {
        self.0[block.index()]
    }
}

impl Lowering<'_> {
    /// The fuel, changed so that just this much is owed.
    pub(super) fn fuel_owing(&mut self, owed: i64) -> clif::Value {
        let Fuel { left, owed: before } = self.fuel;
        self.fuel = Fuel { left: if owed == before { left } else { self.ins().iadd_imm_s(left, owed - before) }, owed };
        self.fuel.left
    }

    pub(super) fn settle_fuel(&mut self) -> clif::Value {
        self.fuel_owing(0)
    }

    /// Puts the fuel back in the VM, for code that is not this region's.
    pub(super) fn store_fuel(&mut self) {
        let fuel = self.settle_fuel();
        self.store(fuel, self.vm, hot!(fuel));
    }

    pub(super) fn load_fuel(&mut self) {
        self.fuel.left = self.load(I64, self.vm, hot!(fuel));
    }

    pub(super) fn leave_if_dry(&mut self, exit: clif::Block) {
        let fuel = self.settle_fuel();
        let is_dry = self.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.leave_if(is_dry, exit);
    }

    /// At the start of the region or of a pass. The VM can see for itself why it has left, so it is given no reason.
    pub(super) fn poll(&mut self, block: BlockId, state: Value) {
        let exit = self.shared_exit(state, Ending::Guard).block;
        self.leave_if_dry(exit);
        let blocks = self.flow.loop_at(block).map_or(&self.flow.order, |it| &it.blocks);
        if blocks.iter().flat_map(|block| &self.graph[*block].body).any(|node| self.burdens_collector(*node)) {
            let is_due = self.load(I8, self.vm, hot!(is_collection_due));
            self.leave_if(is_due, exit);
        }
    }

    pub(super) fn clock(&mut self) -> clif::Value {
        let Fuel { left, owed } = self.fuel;
        self.ins().iadd_imm_s(left, -owed)
    }

    pub(super) fn account(&mut self, accounts: Value, realm: Value) -> clif::Value {
        let (accounts, realm) = (self.plain(accounts), self.plain(realm));
        let offset = self.ins().imul_imm_u(realm, account::BYTES as i64);
        self.ins().iadd(accounts, offset)
    }

    pub(super) fn settle_account(&mut self, account: Value, since: Value) {
        let (account, since, now) = (self.plain(account), self.plain(since), self.clock());
        let spent = self.ins().isub(since, now);
        let (left, with_toll) =
            (self.load(I64, account, account::STEPS_LEFT), self.ins().iadd_imm_s(spent, account::TOLL));
        let left = self.ins().isub(left, with_toll);
        self.store(left, account, account::STEPS_LEFT);
        let limit = self.load(I64, self.vm, LIMIT_AT as i32);
        let limit = self.ins().iadd(limit, spent);
        self.store(limit, self.vm, LIMIT_AT as i32);
    }

    pub(super) fn enter_region(&mut self, state: Value) {
        let (frame, words) = (self.frame, self.graph.extent.max(exit_reason::FEWEST_WORDS));
        let (end, limit) =
            (self.ins().iadd_imm_s(frame, 8 * i64::from(words)), self.load(I64, self.vm, hot!(stack_end)));
        let (overflows, exit) =
            (self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit), self.explained_exit(state, words));
        self.leave_if(overflows, exit);
        let mut nodes = self.flow.order.iter().flat_map(|block| &self.graph[*block].body);
        if nodes.any(|node| matches!(self.graph[*node].op, Op::Call(call) if call.goes_deeper)) {
            let (pointer, floor) =
                (self.ins().get_stack_pointer(I64), self.load(I64, self.vm, hot!(machine_stack_floor)));
            let (is_deep, exit) = (
                self.ins().icmp(IntCC::UnsignedLessThan, pointer, floor),
                self.explained_exit(state, exit_reason::DEPTH),
            );
            self.leave_if(is_deep, exit);
        }
    }
}
