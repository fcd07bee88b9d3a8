//! Calls of functions: inlined, from native code to native code, and by way of the interpreter.

use super::coroutines::YIELD;
use super::helpers::Request;
use super::subject::Subject;
use super::{Frame, Reader};
use crate::ir::{Access, Call, Class, Comparison, Effect, End, Ended, Flow, Op as Ir, Tag, Type, Value, Width};
use sandpit_format::declarations::BuiltinId;
use sandpit_format::layout::{BUILTIN_BIT, FRAME_LINK, Kind};
use sandpit_format::native::{Ending, FunctionId, Helper, Symbol, routine};
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// A function this short costs less inlined than called, so it is inlined whatever has been already.
const TINY: usize = 12;
const INLINABLE: usize = 90;
/// With a loop in it, a function gains little unless that brings in its callback too.
const INLINABLE_LOOP: usize = 30;
const INLINABLE_RECURSION: usize = 24;
/// Nodes in a region after which only tiny functions are inlined: in a loop, and elsewhere. What is in no loop of the
/// region's may well be seldom run, and all of it has to be compiled before any of it can be.
const BUDGET_IN_LOOP: usize = 4000;
const BUDGET: usize = 700;
/// Past this many times the budget, not even those are.
const OVERDRAFT: usize = 3;
const MAX_DEPTH: usize = 8;
/// A recursion is found if it goes through no more functions than this, by way of the first few callees of each.
const RECURSION_SOUGHT: usize = 4;
const MOST_CALLEES_FOLLOWED: usize = 8;
/// A callee that is not known is called directly if it is short of no more arguments than this, and has no more registers.
const SPARE_ARGUMENTS: usize = 2;
const USUAL_REGISTERS: usize = 64;

/// All of a call but its callee.
#[derive(Clone)]
pub struct Invocation {
    pub this: Value,
    pub arguments: Vec<Value>,
    /// Steps to charge beside the callee's own, once nothing more can fail.
    pub cost: i64,
}

impl<'p> Reader<'_, 'p> {
    pub(super) fn give_back(&mut self) -> Flow {
        let result = self.b();
        let Some(caller) = self.frames.len().checked_sub(2) else {
            let result = self.storable(result)?;
            // The membrane asks at which instruction a mod gave its answer.
            if self.here().subject.profiled.is_mods {
                self.note_site();
            }
            self.finish_coroutine();
            return self.end(End::Return(result));
        };
        let result = if self.here().route.through() == Default::default() { result } else { self.come_back(result)? };
        let mut path = self.suspend();
        let caller = &mut self.frames[caller];
        path.slots.truncate(1 + caller.offset + caller.registers());
        path.slots[1 + caller.offset + usize::from(caller.subject.code[caller.pc as usize].a)] = Some(result);
        caller.forward.entry(caller.pc + 1).or_default().push(path);
        Err(Ended)
    }

    pub(super) fn known_function(&self, callee: Value) -> Option<u32> {
        let header = self.graph.known_header(callee).filter(|_| self.kind(callee) == Type::Object(Tag::FUNCTION));
        header.map(|header| header as u32)
    }

    fn invocation(&mut self, this: Value) -> Invocation {
        Invocation { this, arguments: self.listed(), cost: 0 }
    }

    pub(super) fn call_static(&mut self, function: FunctionId) -> Flow {
        let (closure, null) = (self.symbol(Symbol::Closure(function)), self.graph.null());
        let invocation = self.invocation(null);
        self.call_function(function, closure, self.here().proof, &invocation)
    }

    pub(super) fn call_value(&mut self) -> Flow {
        let it = self.instruction();
        let this = if it.op() == Op::CallWith { self.get(it.c) } else { self.graph.null() };
        let (callee, invocation) = (self.get(it.b), self.invocation(this));
        self.call(callee, &invocation)
    }

    pub(super) fn call_method(&mut self) -> Flow {
        self.call_members()?;
        let mut callee = self.read_field(self.instruction().k, |reader| {
            let (receiver, name) = (reader.b(), reader.constant(reader.instruction().k));
            reader.attempt_operator(receiver, name)
        })?;
        // A call of something else must say which field it was, and only the interpreter's does.
        if self.has_seen(seen::HOOK | seen::MANY_CALLEES) {
            let mut arms = Vec::new();
            let mut others = Vec::new();
            self.gather(&mut arms, |reader| reader.only_tagged(callee, Tag::FUNCTION, &mut others).map(|_| callee));
            if self.merge(others).is_ok() {
                self.gather(&mut arms, |reader| {
                    let object = reader.object(callee, Tag::OTHER)?;
                    let is_view = reader.is_kind(object, &[Kind::View]);
                    reader.guard(is_view).map(|_| callee)
                });
            }
            self.join(arms)?;
        } else if self.only_callees().is_none() {
            callee = self.object(callee, Tag::FUNCTION)?;
        }
        let receiver = self.b();
        let invocation = self.invocation(receiver);
        self.note_receiver(receiver);
        let flow = self.call(callee, &invocation);
        self.here_mut().receiver = None;
        flow
    }

    pub(super) fn call(&mut self, callee: Value, invocation: &Invocation) -> Flow {
        self.call_through_membrane(callee, invocation)?;
        let callee = self.unwrapped(callee)?;
        match self.known_function(callee) {
            Some(function) if function & BUILTIN_BIT == 0 => {
                return self.call_function(function, callee, self.here().proof, invocation);
            }
            Some(builtin) if invocation.cost == 0 => {
                return self.call_declared(BuiltinId(builtin & !BUILTIN_BIT), None);
            }
            _ => {}
        }
        if let Some(functions) = self.only_callees() {
            return self.call_among(callee, &functions, true, invocation);
        }
        let callees = self.site().callees.clone();
        let mut functions: Vec<u32> = callees.iter().copied().filter(|callee| callee & BUILTIN_BIT == 0).collect();
        // With too many callees, those that came first are no likelier than the rest.
        functions.retain(|_| !self.has_seen(seen::MANY_CALLEES) || callees.len() < sandpit_format::profile::MAX_WAYS);
        self.shortcut(|reader, others| {
            let closure = reader.only_tagged(callee, Tag::FUNCTION, others)?;
            reader.call_among(closure, &functions, false, invocation)?;
            reader.call_unknown(closure, invocation, others)
        })?;
        if !self.has_seen(seen::VIEW) && functions.len() == callees.len() {
            self.go_cold();
        }
        let on_stack = self.counted(&[&[invocation.this], &invocation.arguments[..]].concat())?;
        let (address, in_registers) = (self.helper(Helper::Call), [self.storable(callee)?]);
        self.charge(invocation.cost);
        let result =
            self.help(Request { address, in_registers: &in_registers, on_stack: &on_stack, effect: Effect::Anything });
        self.give(result)
    }

    /// The functions that have been called here, if nothing else has.
    fn only_callees(&self) -> Option<Vec<FunctionId>> {
        let callees = &self.site().callees;
        let are_functions = !callees.is_empty() && callees.iter().all(|callee| callee & BUILTIN_BIT == 0);
        (are_functions && !self.has_seen(seen::MANY_CALLEES | seen::FAILED)).then(|| callees.clone())
    }

    /// Goes on only where the callee is none of these functions.
    fn call_among(&mut self, callee: Value, functions: &[u32], is_closed: bool, invocation: &Invocation) -> Flow {
        // Most functions and methods have just one closure, so there is no need to look inside that.
        let are_static = self.is_unknown(callee) && !self.site().has_met_fresh_closure && self.may_guess();
        let callee = if are_static { callee } else { self.object(callee, Tag::FUNCTION)? };
        for (index, &function) in functions.iter().enumerate() {
            let (closure, matches) = if are_static {
                let closure = self.symbol(Symbol::Closure(function));
                (closure, self.add(Ir::Same, &[callee, closure]))
            } else {
                let number = self.aux(callee);
                (callee, self.is_among(number, &[function.into()]))
            };
            let is_last = is_closed && index + 1 == functions.len();
            self.shortcut(|reader, others| {
                let proof = reader.require(matches, &mut (!is_last).then_some(others))?;
                reader.call_function(function, closure, proof, invocation)
            })?;
        }
        Ok(())
    }

    fn call_function(&mut self, function: FunctionId, closure: Value, proof: Value, invocation: &Invocation) -> Flow {
        let Some(outline) = self.program.outline(function) else { return self.hand_over() };
        let mut frame = [&[closure, invocation.this], &invocation.arguments[..]].concat();
        frame.resize(2 + outline.parameters as usize, self.graph.null());
        let cost = invocation.cost + i64::from(outline.instructions);
        let (callee, chain) = (self.plans.subject(self.program, function), self.here().name_with(function));
        if let Some(callee) = &callee {
            let is_worthwhile = self.is_worth_inlining(callee, &frame[2..]);
            if *self.plans.inlined.entry(chain).or_insert(is_worthwhile) {
                self.charge(cost);
                self.leave_caller();
                return self.inline(Frame::new(callee.clone(), 0, chain, proof), &frame);
            }
        }
        let frame = self.all_storable(&frame)?;
        self.claim_stack(outline.registers as usize);
        self.charge(cost);
        if callee.is_none_or(|callee| callee.profiled.is_engine) {
            self.note_site();
        }
        let routine = self.symbol(Symbol::Routine(function));
        self.call_native(routine, &frame)
    }

    pub(super) fn is_worth_inlining(&mut self, callee: &Subject, arguments: &[Value]) -> bool {
        let recursion = self.frames.iter().filter(|frame| frame.subject.id == callee.id).count();
        if recursion > 0 && !callee.profiled.is_engine {
            let is_unrolled = recursion <= 2 && recursion == self.frames.len() && callee.loops.is_empty();
            return is_unrolled && self.budgets_spent() == 0 && self.fits(callee, INLINABLE_RECURSION);
        }
        let has_callback = arguments.iter().any(|argument| self.known_function(*argument).is_some());
        let yields = self.resumed.is_some() && self.leads_to(callee, YIELD, RECURSION_SOUGHT);
        // Inlining the first few calls of a recursion spares none of the rest, and can make a region vast.
        self.is_small_enough(callee, has_callback || yields) && !self.leads_to(callee, callee.id, RECURSION_SOUGHT)
    }

    /// `gains_much` says that more than the call would be spared.
    pub(super) fn is_small_enough(&self, callee: &Subject, gains_much: bool) -> bool {
        let most = if gains_much {
            INLINABLE
        } else if self.budgets_spent() > 0 {
            TINY
        } else if callee.loops.is_empty() {
            INLINABLE
        } else {
            INLINABLE_LOOP
        };
        self.fits(callee, most)
    }

    /// Whether the region has room for a function, of whose instructions no more than `most` may have run.
    fn fits(&self, callee: &Subject, most: usize) -> bool {
        let has_room = self.budgets_spent() < OVERDRAFT && self.frames.len() <= MAX_DEPTH;
        has_room && callee.has_run(0) && callee.code.len() <= 8 * INLINABLE && callee.size() <= most
    }

    fn budgets_spent(&self) -> usize {
        self.graph.value_count() / if self.open_loops > 0 { BUDGET_IN_LOOP } else { BUDGET }
    }

    /// Whether `caller` has called `function`, which may be a built-in, by way of fewer than `depth` others. The engine's own call whatever they
    /// are given, so they lead nowhere.
    fn leads_to(&mut self, caller: &Subject, function: u32, depth: usize) -> bool {
        if depth == 0 || caller.profiled.is_engine {
            return false;
        }
        let question = (caller.id, function, depth);
        if let Some(&known) = self.plans.leads_to.get(&question) {
            return known;
        }
        let callees = caller.callees();
        let leads = callees.contains(&function)
            || callees.into_iter().filter(|callee| callee & BUILTIN_BIT == 0).take(MOST_CALLEES_FOLLOWED).any(
                |callee| {
                    let callee = (depth > 1).then(|| self.plans.subject(self.program, callee)).flatten();
                    callee.is_some_and(|callee| self.leads_to(&callee, function, depth - 1))
                },
            );
        *self.plans.leads_to.entry(question).or_insert(leads)
    }

    /// Forgets the registers that the call in hand is the last to need.
    pub(super) fn leave_caller(&mut self) {
        let (caller, pc, first) = (self.subject(), self.here().pc, self.slot(0u32));
        let registers = self.path.slots[first..].iter_mut().enumerate();
        registers.for_each(|(register, value)| *value = value.filter(|_| caller.outlives(pc, register)));
    }

    /// Puts the callee's frame on top of the stack. `values` are the closure, `this` and the arguments.
    pub(super) fn inline(&mut self, callee: Frame<'p>, values: &[Value]) -> Flow {
        let (outline, offset) = (callee.subject.profiled.outline, self.path.slots.len() + FRAME_LINK - 1);
        let given =
            values.iter().copied().chain(std::iter::repeat(self.graph.null())).take(2 + outline.parameters as usize);
        self.path.slots.push(None);
        self.path.slots.extend(given.map(Some));
        self.path.slots.resize(1 + offset + outline.registers as usize, None);
        self.graph.extent = self.graph.extent.max(offset as u32 + outline.registers);
        self.frames.push(Frame { offset, ..callee });
        self.walk(0, outline.instructions - 1, false);
        self.frames.pop();
        Err(Ended)
    }

    /// Calls whatever code the routine has now.
    fn call_native(&mut self, routine: Value, frame: &[Value]) -> Flow {
        let code = self.load(Access::new(Class::Untracked, Width::Raw, routine::NATIVE), routine);
        let call = Call {
            in_registers: 0,
            stack_start: self.claim_stack(frame.len() - 1) as u32 - 1,
            stack_pointer: Some(1),
            effect: Effect::Anything,
            uses_fuel: true,
            goes_deeper: true,
        };
        let result = self.add(Ir::Call(call), &[&[code], frame].concat());
        let result = self.finish_call(result, Ending::Called);
        self.give(result)
    }

    fn call_unknown(&mut self, closure: Value, invocation: &Invocation, others: &mut super::paths::Others) -> Flow {
        let (number, spare) = (self.aux(closure), [self.graph.null(); SPARE_ARGUMENTS]);
        let is_closure = self.compare_to(Comparison::Less, number, BUILTIN_BIT.into());
        let proof = self.require(is_closure, &mut Some(others))?;
        let frame = self.all_storable(&[&[closure, invocation.this], &invocation.arguments[..], &spare].concat())?;
        let routine = self.load_proven(Access::new(Class::Fixed, Width::Raw, crate::ir::at(1)), closure, proof);
        for (field, most) in [(routine::PARAMETERS, frame.len() - 2), (routine::REGISTERS, USUAL_REGISTERS)] {
            let count = self.load(Access::new(Class::Fixed, Width::U32, field), routine);
            let fits = self.compare_to(Comparison::LessOrEqual, count, most as i64);
            self.only_if(fits, others)?;
        }
        self.claim_stack(USUAL_REGISTERS);
        let cost = self.load(Access::new(Class::Fixed, Width::U32, routine::COST), routine);
        self.charge(invocation.cost);
        self.add(Ir::Spend, &[cost]);
        self.note_site();
        self.call_native(routine, &frame)
    }
}
