//! Exits: each hands the values of a state to the VM, with a description of how they make the interpreter's frames.

use super::Lowering;
use super::emit::hot;
use super::fuel::Fuel;
use crate::ir::{Op, Reason, Type, Value, at};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlot, StackSlotData, StackSlotKind};
use rustc_hash::FxHashMap;
use sandpit_format::layout::HOLE;
use sandpit_format::native::{Ending, Exit, Helper, Source, Symbol, exit_reason};

#[derive(Clone, Copy)]
pub struct Way {
    pub index: usize,
    pub block: clif::Block,
}

pub struct Exits {
    made: Vec<Exit>,
    /// For each state, the fuel there, and the exit that its checks share once one has needed it.
    states: FxHashMap<Value, (Fuel, Option<Way>)>,
    /// Where the values are handed over.
    buffer: StackSlot,
    /// Every exit ends here.
    leaving: clif::Block,
}

impl Exits {
    pub fn new(function: &mut clif::Function) -> Exits {
        Exits {
            made: Vec::new(),
            states: FxHashMap::default(),
            buffer: function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3)),
            leaving: function.dfg.make_block(),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn capture(&mut self, state: Value) {
        self.exits.states.insert(state, (self.fuel, None));
    }

    /// Where a check goes if it fails.
    pub(super) fn failure(&mut self, check: Value, state: Value) -> clif::Block {
        self.exit_for(state, Ending::Guard, self.graph[check].reason)
    }

    pub(super) fn exit_for(&mut self, state: Value, ending: Ending, reason: Reason) -> clif::Block {
        let way = self.shared_exit(state, ending);
        match reason {
            Reason::Routine if ending == Ending::Guard => return self.explained_exit(state, exit_reason::ROUTINE),
            Reason::Routine => {}
            Reason::Guess(function, instruction) => {
                let guards = &mut self.exits.made[way.index].guards;
                guards.extend((!guards.contains(&(function, instruction))).then_some((function, instruction)));
            }
        }
        way.block
    }

    pub(super) fn explained_exit(&mut self, state: Value, why: u32) -> clif::Block {
        let exit = self.shared_exit(state, Ending::Guard).block;
        self.aside(true, |it| {
            let why = it.ins().iconst(I32, i64::from(why));
            it.store(why, it.vm, hot!(exit_reason));
            it.jump(exit, &[]);
        })
    }

    pub(super) fn shared_exit(&mut self, state: Value, ending: Ending) -> Way {
        let (fuel, made) = self.exits.states[&state];
        let way = made.unwrap_or_else(|| self.make_exit(state, ending, fuel.left, fuel.owed));
        self.exits.states.insert(state, (fuel, Some(way)));
        way
    }

    pub(super) fn returned(&mut self, ending: Ending, result: Value, state: Value) {
        let result = self.word(result);
        let (exit, is_hole) = (self.make_exit(state, ending, result, 0).block, self.is(result, HOLE));
        self.leave_if(is_hole, exit);
        if ending != Ending::Declined {
            self.leave_if_dry(exit);
        }
    }

    /// `first` is the fuel or the call's result, as the ending says.
    fn make_exit(&mut self, state: Value, ending: Ending, first: clif::Value, owed: i64) -> Way {
        let (graph, index) = (self.graph, self.exits.made.len());
        let description = graph.state_of(state).expect("an exit is by a state");
        let mut handed = Vec::new();
        let mut sources = graph[state].arguments.iter().map(|value| self.source(*value, &mut handed));
        let slots = description.slots.iter().copied().zip(sources.by_ref()).collect();
        let objects =
            description.objects.iter().map(|&(header, words)| (header, sources.by_ref().take(words).collect()));
        let objects = objects.collect();
        self.exits.made.push(Exit {
            ending,
            frames: description.frames.clone(),
            slots,
            objects,
            owed,
            guards: Vec::new(),
        });

        let buffer = self.exits.buffer;
        let size = &mut self.cursor.func.sized_stack_slots[buffer].size;
        *size = (*size).max(at(1 + handed.len()) as u32);
        // Other checks will come here later, with other things in memory.
        let era = std::mem::replace(&mut self.values.era, u32::MAX);
        let block = self.aside(true, |it| {
            it.ins().stack_store(I64, first, buffer, 0);
            for (index, value) in handed.into_iter().enumerate() {
                let value = it.plain(value);
                it.ins().stack_store(I64, value, buffer, at(1 + index));
            }
            let number = it.bits(index as u64);
            it.jump(it.exits.leaving, &[number]);
        });
        self.values.era = era;
        Way { index, block }
    }

    /// Adds the value to those that are handed over, unless it is a constant or is there already.
    fn source(&self, value: Value, handed: &mut Vec<Value>) -> Source {
        match (self.constant_word(value), self.graph[value].op) {
            (Some(bits), _) => return Source::Bits(bits),
            (_, Op::Symbol(symbol)) => return Source::Symbol(symbol.0),
            (_, Op::Unallocated(object)) => return Source::Object(object),
            _ => {}
        }
        let index = handed.iter().position(|known| *known == value).unwrap_or_else(|| {
            handed.push(value);
            handed.len() - 1
        });
        let index = 1 + index as u32;
        match self.graph[value].kind {
            Type::Whole => Source::Whole(index),
            Type::Logical => Source::Logical(index),
            Type::Object(tag) => Source::Address(index, tag.0),
            Type::Word | Type::Float | Type::Raw | Type::Nothing => Source::Word(index),
        }
    }

    pub(super) fn finish_exits(&mut self) -> Vec<Exit> {
        let Exits { leaving, buffer, .. } = self.exits;
        self.cursor.func.layout.append_block(leaving);
        self.cursor.func.layout.set_cold(leaving);
        self.enter(leaving);
        let (exit, region) = (self.parameter(leaving, I64), self.address_of(Symbol::Region));
        let (values, leave) = (self.ins().stack_addr(I64, buffer, 0), self.address_of(Symbol::Helper(Helper::Leave)));
        let hole = self.call_directly(leave, &[self.frame, region, exit, values]);
        self.ins().return_(&[hole]);
        std::mem::take(&mut self.exits.made)
    }
}
