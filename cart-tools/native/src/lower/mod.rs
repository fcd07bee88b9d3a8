//! Says a graph in Cranelift's terms. It decides nothing but which instructions stand for each node.

mod arithmetic;
mod calls;
mod checks;
mod emit;
mod exits;
mod fuel;
mod gate;
mod memory;
mod order;
mod tables;
mod texts;
mod unused;
mod values;

pub use gate::gate;

use crate::ir::{BlockId, ControlFlow, End, Graph, Op, Type, Value};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_codegen::isa::TargetIsa;
use emit::hot;
use exits::Exits;
use fuel::{Debts, Fuel};
use rustc_hash::FxHashMap;
use sandpit_format::native::{Exit, Symbol};

pub struct Lowered {
    pub function: clif::Function,
    pub exits: Vec<Exit>,
    pub symbols: Vec<Symbol>,
}

struct Lowering<'l> {
    graph: &'l Graph,
    flow: &'l ControlFlow,
    cursor: FuncCursor<'l>,
    vm: clif::Value,
    frame: clif::Value,
    /// The graph's, and then those that only lowering needs.
    symbols: Vec<Symbol>,
    blocks: Vec<Option<clif::Block>>,
    values: Values,
    fuel: Fuel,
    debts: Debts,
    exits: Exits,
    /// For each block, the fuel that it starts with if it has only one way in, and the era.
    inherited: Vec<Option<(clif::Value, u32)>>,
}

/// What each node has been lowered to.
#[derive(Default)]
struct Values {
    plain: FxHashMap<Value, clif::Value>,
    /// The same in 32 bits, for one that was loaded as such.
    halves: FxHashMap<Value, clif::Value>,
    /// Where a word was loaded from, and in which era. Within one era it can be loaded again in another width, which
    /// is the quickest way to unbox it.
    origins: FxHashMap<Value, (clif::Value, i32, u32)>,
    /// Changes whenever memory may have.
    era: u32,
    last_era: u32,
}

pub fn lower(graph: &Graph, isa: &dyn TargetIsa) -> Lowered {
    let flow = ControlFlow::of(graph);
    let mut function = clif::Function::new();
    function.signature = emit::signature(isa.default_call_conv(), 2);
    let exits = Exits::new(&mut function);
    let entry = function.dfg.make_block();
    function.layout.append_block(entry);
    let [vm, frame] = [(); 2].map(|()| function.dfg.append_block_param(entry, I64));
    let mut cursor = FuncCursor::new(&mut function).at_bottom(entry);
    let fuel = cursor.ins().load(I64, emit::TRUSTED, vm, hot!(fuel));
    let mut lowering = Lowering {
        graph,
        flow: &flow,
        cursor,
        vm,
        frame,
        symbols: graph.symbols.clone(),
        blocks: vec![None; graph.blocks.len()],
        values: Values::default(),
        fuel: Fuel { left: fuel, owed: 0 },
        debts: Debts::of(graph, &flow),
        exits,
        inherited: vec![None; graph.blocks.len()],
    };
    lowering.blocks[0] = Some(entry);
    flow.order.iter().for_each(|block| lowering.lower_block(*block));
    let exits = lowering.finish_exits();
    let symbols = lowering.symbols;
    order::keep_loops_together(&mut function, isa.name() == "x64");
    unused::remove_unused(&mut function);
    Lowered { function, exits, symbols }
}

impl Lowering<'_> {
    /// Where several ways meet, the fuel is the last parameter.
    fn block(&mut self, block: BlockId) -> clif::Block {
        if let Some(known) = self.blocks[block.index()] {
            return known;
        }
        let made = self.make_block(self.graph[block].is_cold);
        for &parameter in &self.graph[block].parameters {
            let value = self.parameter(made, values::machine_type(self.graph[parameter].kind));
            self.values.plain.insert(parameter, value);
        }
        if self.is_merge(block) {
            self.parameter(made, I64);
        }
        *self.blocks[block.index()].insert(made)
    }

    fn is_merge(&self, block: BlockId) -> bool {
        self.flow.sources(block).len() > 1
    }

    fn lower_block(&mut self, block: BlockId) {
        let lowered = self.block(block);
        self.cursor.goto_bottom(lowered);
        if let Some((fuel, era)) = self.inherited[block.index()] {
            let passed = self.cursor.func.dfg.block_params(lowered).last().filter(|_| self.is_merge(block));
            self.fuel = Fuel { left: passed.copied().unwrap_or(fuel), owed: self.debts.on_entry(block) };
            self.values.era = era;
        }
        if self.flow.loop_at(block).is_some() {
            self.new_era();
            self.settle_fuel();
        }
        let mut body = &self.graph[block].body[..];
        while let Some(&node) = body.first() {
            let is_new = |node: &&Value| matches!(self.graph[**node].op, Op::New(_));
            let (objects, rest) = body.split_at(body.iter().take_while(is_new).take(memory::MOST_AT_ONCE).count());
            if objects.is_empty() {
                self.lower_node(block, node);
                body = &body[1..];
            } else {
                self.allocate(objects);
                body = rest;
            }
        }
        self.lower_end(block);
    }

    fn lower_end(&mut self, block: BlockId) {
        match &self.graph[block].end {
            End::Jump(target, arguments) => {
                let kinds = self.graph[*target].parameters.iter().map(|parameter| self.graph[*parameter].kind);
                let mut passed: Vec<_> =
                    arguments.iter().zip(kinds).map(|(value, kind)| self.as_type(*value, kind)).collect();
                passed.extend(self.is_merge(*target).then(|| self.fuel_owing(self.debts.on_entry(*target))));
                let target = self.block(*target);
                self.jump(target, &passed);
            }
            End::Branch(test, targets) => {
                let [yes, no] = targets.map(|target| self.block(target));
                self.branch_on(*test, yes, no);
            }
            End::Return(value) => {
                let word = self.word(*value);
                self.store_fuel();
                self.ins().return_(&[word]);
            }
            End::Leave(state, ending, reason) => {
                let exit = self.exit_for(*state, *ending, *reason);
                self.jump(exit, &[]);
            }
            End::Open => _ = self.ins().trap(clif::TrapCode::unwrap_user(1)),
        }
        for target in self.graph[block].end.targets() {
            let is_same_era = self.inherited[target.index()].is_none_or(|(_, era)| era == self.values.era);
            let era = if is_same_era { self.values.era } else { self.unused_era() };
            self.inherited[target.index()] = Some((self.fuel.left, era));
        }
    }

    fn lower_node(&mut self, block: BlockId, node: Value) {
        let (op, arguments) = (self.graph[node].op, &self.graph[node].arguments[..]);
        let value = match (op, arguments) {
            (Op::Integer(integer), &[left, right]) => self.integer(node, integer, left, right),
            (Op::Real(real), &[left, right]) => self.real(real, left, right),
            (Op::ToFloat, &[whole]) => self.as_type(whole, Type::Float),
            (Op::Select, &[test, yes, no]) => {
                let kind = self.graph[node].kind;
                let (yes, no, test) = (self.as_type(yes, kind), self.as_type(no, kind), self.plain(test));
                self.ins().select(test, yes, no)
            }
            (Op::Header { shift, mask }, &[object]) => self.header_bits(node, object, shift, mask),
            (Op::Character, &[code]) => self.character(code),
            (Op::Spelling, &[text]) => self.spelling(text),
            (Op::TextHolder, &[text]) => self.text_holder(text),
            (Op::SameText, &[left, right]) => self.same_text(left, right),
            (Op::Assume(kind), &[value]) => self.assume(value, kind),
            (Op::Account, &[accounts, realm]) => self.account(accounts, realm),
            (Op::Clock, _) => self.clock(),
            (Op::Dice, _) => self.throw_dice(),
            (Op::Load(access), &[object, index, _]) => self.load_node(node, access, object, index),
            (Op::FindEntry, &[map, key]) => self.find_entry(map, key),
            (Op::FindPlace, &[record, key]) => self.find_place(record, key),
            (Op::FindField, &[record, key]) => self.find_field(record, key),
            (Op::HolderOf, &[record, place]) => self.holder_of(record, place),
            (Op::Call(call), _) => self.call(call, arguments, self.graph[block].is_cold),
            (Op::Guard(wanted), &[test, state]) => {
                let exit = self.failure(node, state);
                return self.go_on_if(test, wanted, exit);
            }
            (_, &[value, state]) if op.is_check() => self.check(node, value, state),
            _ => return self.lower_statement(block, node),
        };
        self.values.plain.insert(node, value);
    }

    /// A comparison is not lowered here, but wherever it is used, so that it stays next to its branch.
    fn lower_statement(&mut self, block: BlockId, node: Value) {
        match (self.graph[node].op, &self.graph[node].arguments[..]) {
            (Op::State(_), _) => self.capture(node),
            (Op::Charge(steps), _) => self.fuel.owed += steps,
            (Op::Spend, &[steps]) => {
                let (left, steps) = (self.fuel.left, self.plain(steps));
                self.fuel.left = self.ins().isub(left, steps);
            }
            (Op::Settle, &[account, clock]) => self.settle_account(account, clock),
            (Op::Enter, &[state]) => self.enter_region(state),
            (Op::Poll, &[state]) => self.poll(block, state),
            (Op::Store(access), &[object, index, value]) => self.store_node(access, object, index, value),
            (Op::Returned(ending), &[result, state]) => self.returned(ending, result, state),
            _ => {}
        }
    }

    fn unused_era(&mut self) -> u32 {
        self.values.last_era += 1;
        self.values.last_era
    }

    fn new_era(&mut self) {
        self.values.era = self.unused_era();
    }
}
