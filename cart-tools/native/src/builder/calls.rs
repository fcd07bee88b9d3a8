//! Calls: inlined, from native code to native code, and of built-ins.

use super::emit::{at, hot};
use super::tables::Access;
use super::{Builder, Ended, Flow, Frame, key};
use crate::state::{Effect, Fact};
use crate::subject::Subject;
use crate::value::{Tag, Val};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use sandpit_format::declarations::{BuiltinId, Declaration, Form};
use sandpit_format::layout::{self, BUILTIN_BIT, Kind, class_id, view};
use sandpit_format::native::{Callable, Ending, FunctionId, Helper, Symbol, excuse, routine};
use sandpit_format::profile::{Place, seen};
use std::rc::Rc;

/// A function this short costs less inlined than called, so it is inlined whatever has been already.
const TINY: usize = 12;
const INLINABLE: usize = 90;
/// With a loop in it, a function gains little unless that brings in its callback too.
const INLINABLE_LOOP: usize = 30;
const INLINABLE_RECURSION: usize = 24;
/// Instructions in a region after which only tiny functions are inlined.
const INLINING_BUDGET: usize = 900;
const MAX_DEPTH: usize = 8;
/// A callee that is not known may be short of this many arguments without leaving native code.
const SPARE_ARGUMENTS: usize = 2;

const CALLABLE_KINDS: i64 = 1 << Kind::Closure as u8 | 1 << Kind::Builtin as u8 | 1 << Kind::View as u8;

/// What a built-in may change that native code could have loaded. Only those that plainly cannot are spared.
fn effect_of(builtin: &Declaration) -> Option<Effect> {
    let (owner, member) = (builtin.owners().next().unwrap_or_default(), builtin.member());
    let only_reads = match owner {
        "" => !matches!(member, "insert" | "remove" | "stone" | "send" | "caretaker"),
        "generator" | "$random" => member != "shuffle",
        "engine" => matches!(member, "array" | "object" | "index_of" | "sort" | "replace" | "pieces" | "pattern"),
        _ => {
            owner.starts_with("math")
                || matches!(owner, "map" | "blob" | "json" | "image" | "$screen" | "$input" | "$audio")
        }
    };
    (!only_reads).then_some(Effect::Containers)
}

impl<'p> Builder<'_, 'p> {
    pub(super) fn give_back(&mut self) -> Flow {
        let (result, offset) = (self.b(), self.here().offset);
        let Some(caller) = self.frames.len().checked_sub(2) else {
            let word = self.word(result)?;
            self.store_fuel();
            self.ins().return_(&[word]);
            return Err(Ended);
        };
        let mut path = self.suspend();
        let caller = &mut self.frames[caller];
        path.slots.truncate(offset + 1 - layout::FRAME_LINK);
        path.slots[1 + caller.offset + usize::from(caller.subject.code[caller.pc as usize].a)] = result;
        caller.forward.entry(caller.pc + 1).or_default().push(path);
        Err(Ended)
    }

    fn known_function(&self, callee: Val) -> Option<u32> {
        match self.state.resolve(callee) {
            Val::Static(symbol) => match self.symbols[symbol.0 as usize] {
                Symbol::Closure(function) => Some(function),
                Symbol::Builtin(builtin) => Some(builtin | BUILTIN_BIT),
                _ => None,
            },
            Val::Ref(Tag::FUNCTION, address) => match self.state.known(address, Fact::Function)? {
                Val::Bits(function) => Some(function as u32),
                _ => None,
            },
            other => self.state.object(other).filter(|(_, it)| it.tag == Tag::FUNCTION).map(|(_, it)| it.header as u32),
        }
    }

    pub(super) fn is_known_builtin(&self, callee: Val) -> Option<bool> {
        self.known_function(callee).map(|function| function & BUILTIN_BIT != 0)
    }

    pub(super) fn call_static(&mut self, function: FunctionId) -> Flow {
        let closure = Val::Static(self.symbol(Symbol::Closure(function)));
        self.call_function(function, closure, Val::NULL)
    }

    /// What to call in place of a hook, for as long as no mod wraps it.
    fn unwrapped(&mut self, callee: Val) -> Flow<Val> {
        if !self.has_seen(seen::HOOK) || self.known_tag(callee) == Some(Tag::FUNCTION) {
            return Ok(callee);
        }
        let word = self.word(callee)?;
        let through_hook = |it: &mut Self, hook| {
            let (chain, original) = (it.load(I64, hook, at(view::DETAIL)), it.load(I64, hook, at(view::TARGET)));
            let chain = it.untag(chain);
            let wrappers = it.aux(chain);
            let is_unwrapped = it.is(wrappers, 0);
            it.either(is_unwrapped, |_| original, |_| word)
        };
        let through_object = |it: &mut Self| {
            let object = it.untag(word);
            let sort = it.ins().load(I16, MemFlagsData::new().with_notrap(), object, 5);
            let is_hook = it.is(sort, u16::from_le_bytes([Kind::View as u8, view::HOOK]).into());
            it.either(is_hook, |it| through_hook(it, object), |_| word)
        };
        // This lasts as long as what is known of the lengths of arrays, since the chain is one.
        Ok(self.recall(word, Fact::Length, |it| {
            let is_object = it.compare_tag(word, IntCC::Equal, Tag::OTHER);
            Val::Word(it.either(is_object, through_object, |_| word))
        }))
    }

    pub(super) fn call(&mut self, callee: Val, this: Val) -> Flow {
        let callee = self.unwrapped(callee)?;
        match self.known_function(callee) {
            Some(builtin) if builtin & BUILTIN_BIT != 0 && matches!(callee, Val::Static(_)) => {
                return self.call_declared(BuiltinId(builtin & !BUILTIN_BIT), None);
            }
            Some(function) if function & BUILTIN_BIT == 0 => return self.call_function(function, callee, this),
            _ => {}
        }
        let callees = self.subject().site(self.here().pc).callees.clone();
        let functions: Vec<u32> = callees.iter().copied().filter(|callee| callee & BUILTIN_BIT == 0).collect();
        let is_closed = !self.has_seen(seen::MANY_CALLEES | seen::FAILED)
            && functions.len() == callees.len()
            && !callees.is_empty();
        if is_closed {
            let closure = self.address(callee, Tag::FUNCTION)?;
            return self.call_among(closure, this, &functions, true);
        }
        self.when_tagged(callee, Tag::FUNCTION, |builder, callee| {
            builder.arm(|builder| {
                let closure = builder.address(callee, Tag::FUNCTION)?;
                if !builder.has_seen(seen::MANY_CALLEES) {
                    builder.call_among(closure, this, &functions, false)?;
                }
                let function = builder.aux(closure);
                let is_closure = builder.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, function, 0);
                let other = builder.split(is_closure);
                builder.arm(|builder| builder.call_unknown(closure, this));
                builder.resume(other);
                builder.call_other(callee, this)
            });
        })?;
        self.chill();
        // The interpreter has the quick way into a mod.
        if self.has_seen(seen::WRAPPED) { self.hand_over() } else { self.call_other(callee, this) }
    }

    /// Goes on only where the closure is none of these functions.
    fn call_among(&mut self, closure: Value, this: Val, functions: &[u32], is_closed: bool) -> Flow {
        let number = self.aux(closure);
        for (index, &function) in functions.iter().enumerate() {
            let other = self.split_among(number, &[function], is_closed && index + 1 == functions.len());
            self.state.learn(closure, Fact::Function, Val::Bits(function.into()));
            self.arm(|builder| builder.call_function(function, Val::Ref(Tag::FUNCTION, closure), this));
            self.resume(other.ok_or(Ended)?);
        }
        Ok(())
    }

    fn call_other(&mut self, callee: Val, this: Val) -> Flow {
        let (callee, arguments) = (self.word(callee)?, self.arguments(&[vec![this], self.listed()].concat())?);
        let result = self.help(Symbol::Helper(Helper::CallOther), &[callee, arguments], Some(Effect::Containers));
        self.give(result)
    }

    fn call_function(&mut self, function: FunctionId, closure: Val, this: Val) -> Flow {
        let Some(outline) = self.program.outline(function) else { return self.hand_over() };
        let mut arguments = self.listed();
        arguments.resize(outline.parameters as usize, Val::NULL);
        let frame = [vec![closure, this], arguments].concat();
        let chain = key((self.here().chain, self.here().pc, function));
        if let Some(callee) = self.plans.subject(self.program, function) {
            let is_worthwhile = self.is_worth_inlining(&callee, &frame[2..]);
            if *self.plans.inlined.entry(chain).or_insert(is_worthwhile) {
                return self.inline(callee, chain, frame);
            }
        }
        let start = self.claim_stack(outline.registers as usize);
        self.put_on_stack(start - 1, &frame)?;
        self.require_machine_stack();
        self.state.owed += i64::from(outline.instructions);
        let routine = self.address_of(Symbol::Routine(function));
        self.call_native(routine, start)
    }

    fn is_worth_inlining(&self, callee: &Subject, arguments: &[Val]) -> bool {
        let (size, recursion) =
            (callee.size(), self.frames.iter().filter(|frame| frame.subject.id == callee.id).count());
        let has_callback = arguments.iter().any(|argument| self.known_function(*argument).is_some());
        let most = match () {
            () if self.frames.len() > MAX_DEPTH || !callee.has_run(0) || callee.code.len() > 8 * INLINABLE => 0,
            () if recursion > 0 && !callee.profiled.is_library => {
                if recursion <= 2 && callee.loops.is_empty() {
                    INLINABLE_RECURSION
                } else {
                    0
                }
            }
            () if self.walked > INLINING_BUDGET => TINY,
            () if callee.loops.is_empty() || has_callback => INLINABLE,
            () => INLINABLE_LOOP,
        };
        size <= most && most > 0
    }

    fn inline(&mut self, callee: Rc<Subject<'p>>, chain: u64, frame: Vec<Val>) -> Flow {
        let (outline, caller, pc) = (callee.profiled.outline, self.subject(), self.here().pc);
        let offset = self.claim_stack(outline.registers as usize);
        for register in
            (0..caller.profiled.outline.registers).filter(|register| !caller.outlives(pc, *register as usize))
        {
            self.set(register, Val::Dead);
        }
        self.state.slots.push(Val::Dead);
        self.state.slots.extend(frame);
        self.state.slots.resize(1 + offset + outline.registers as usize, Val::Dead);
        self.charge(outline.instructions);
        self.frames.push(Frame::new(callee, offset, 0, chain));
        self.walk(0, outline.instructions - 1, false);
        self.frames.pop();
        Err(Ended)
    }

    fn require_machine_stack(&mut self) {
        let (pointer, floor) = (self.ins().get_stack_pointer(I64), self.load(I64, self.vm, hot!(machine_stack_floor)));
        let is_deep = self.ins().icmp(IntCC::UnsignedLessThan, pointer, floor);
        self.leave_for(is_deep, excuse::ROUTINE);
    }

    /// Calls whatever code the routine has now, with the frame that has been laid out.
    fn call_native(&mut self, routine: Value, start: usize) -> Flow {
        let result = self.finish_with(Ending::Called, Some(Effect::Everything), |builder| {
            let (code, frame) = (builder.load(I64, routine, routine::NATIVE), builder.stack_address(start));
            builder.call_code(code, frame)
        });
        self.give(result)
    }

    fn call_unknown(&mut self, closure: Value, this: Val) -> Flow {
        let frame =
            [vec![Val::Ref(Tag::FUNCTION, closure), this], self.listed(), vec![Val::NULL; SPARE_ARGUMENTS]].concat();
        let (start, routine) = (self.claim_stack(frame.len()), self.load(I64, closure, at(1)));
        self.put_on_stack(start - 1, &frame)?;
        let [parameters, registers, cost] = [routine::PARAMETERS, routine::REGISTERS, routine::COST].map(|field| {
            let number = self.load(I32, routine, field);
            self.ins().uextend(I64, number)
        });
        let is_short = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, parameters, frame.len() as i64 - 2);
        self.leave_for(is_short, excuse::ROUTINE);
        let (address, bytes) = (self.stack_address(start), self.ins().ishl_imm_u(registers, 3));
        let (end, limit) = (self.ins().iadd(address, bytes), self.load(I64, self.vm, hot!(stack_end)));
        let overflows = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.leave_for(overflows, excuse::ROUTINE);
        self.require_machine_stack();
        let fuel = self.state.fuel;
        self.state.fuel = self.ins().isub(fuel, cost);
        self.call_native(routine, start)
    }

    pub(super) fn call_method(&mut self) -> Flow {
        let (it, site) = (self.instruction(), self.subject().site(self.here().pc).clone());
        let members: Vec<(u32, BuiltinId)> = site
            .paths
            .iter()
            .filter_map(|path| match path.place {
                Place::Member(builtin) => Some((path.shapes[0], BuiltinId(builtin))),
                _ => None,
            })
            .collect();
        if !members.is_empty() {
            let is_closed = members.len() == site.paths.len() && !self.has_seen(seen::OTHER | seen::FAILED);
            let receiver = self.b();
            if is_closed {
                self.address(receiver, Tag::OTHER)?;
            }
            self.when_tagged(receiver, Tag::OTHER, |builder, receiver| {
                builder.arm(|it| it.call_member(receiver, &members, is_closed))
            })?;
        }
        let callee = self.read_field(it.k, |builder| {
            let (receiver, name) = (builder.b(), builder.constant(builder.instruction().k));
            builder.attempt_operator(receiver, name).map(Val::Word)
        })?;
        // A call of something else must say which field it was, and only the interpreter's does.
        if let (Val::Word(word), true) = (callee, self.has_seen(seen::HOOK | seen::MANY_CALLEES)) {
            let is_object = self.compare_tag(word, IntCC::UnsignedGreaterThanOrEqual, Tag::FUNCTION);
            self.guard(is_object);
            let object = self.untag(word);
            let (kind, bits) = (self.load(I8, object, 5), self.ins().iconst(I32, CALLABLE_KINDS));
            let shifted = self.ins().ushr(bits, kind);
            let is_callable = self.ins().band_imm_u(shifted, 1);
            self.guard(is_callable);
        } else if self.known_tag(callee) != Some(Tag::FUNCTION) {
            self.address(callee, Tag::FUNCTION)?;
        }
        self.call(self.state.resolve(callee), self.get(it.b))
    }

    fn call_member(&mut self, receiver: Val, members: &[(u32, BuiltinId)], is_closed: bool) -> Flow {
        let object = self.address(receiver, Tag::OTHER)?;
        for (index, &(class, member)) in members.iter().enumerate() {
            let kinds = [(class_id("map"), Kind::Map), (class_id("blob"), Kind::Blob)];
            let kind = kinds.into_iter().find(|(id, _)| *id == class).map_or(Kind::Opaque, |(_, kind)| kind);
            let is_known = self.state.known(object, Fact::Function) == Some(Val::Bits(class.into()));
            let mut other = None;
            if !is_known {
                let found = if kind == Kind::Opaque { self.opaque_class(object) } else { self.load(I8, object, 5) };
                let wanted = if kind == Kind::Opaque { class } else { kind as u32 };
                other = self.split_among(found, &[wanted], is_closed && index + 1 == members.len());
                self.state.learn(object, Fact::Function, Val::Bits(class.into()));
            }
            self.arm(|builder| builder.call_declared(member, Some(receiver)));
            self.resume(other.ok_or(Ended)?);
        }
        self.hand_over()
    }

    /// An object's header less its flags, which for an opaque value is its class and nothing else is.
    fn opaque_class(&mut self, object: Value) -> Value {
        let header = self.load(I64, object, 0);
        let unflagged = self.ins().band_imm_u(header, !(0xff << 32));
        self.ins().bxor_imm_u(unflagged, layout::header(Kind::Opaque, 0, 0) as i64)
    }

    pub(super) fn call_builtin(&mut self) -> Flow {
        let (builtin, function) = (BuiltinId(self.instruction().k), self.subject().id);
        let endowment = builtin.declaration().and_then(Declaration::endowment);
        let handle = endowment.map(|name| Val::Static(self.symbol(Symbol::Handle(function, name.to_owned()))));
        self.call_declared(builtin, handle)
    }

    fn call_declared(&mut self, builtin: BuiltinId, receiver: Option<Val>) -> Flow {
        let is_direct = self.instruction().op() == sandpit_format::opcode::Op::CallBuiltin;
        let is_plain = |it: &&Declaration| is_direct || (it.member() != "*" && it.form != Form::Property);
        let Some(declaration) = builtin.declaration().filter(is_plain) else { return self.hand_over() };
        let cost = match self.program.callable(builtin) {
            Callable::Function(function) => return self.call_static(function),
            Callable::Binding(cost) => cost,
            Callable::Interpreted => return self.hand_over(),
        };
        if let Some(result) = if is_direct { self.intrinsic(builtin)? } else { None } {
            return self.give(result);
        }
        match (declaration.name, receiver, &self.listed()[..]) {
            ("map.get", Some(map), &[key]) => {
                self.access_map(map, key, Access::Get, cost)?;
                self.find_quickly(map, self.listed()[0], cost)?;
            }
            ("map.has", Some(map), &[key]) => self.access_map(map, key, Access::Has, cost)?,
            ("map.set", Some(map), &[key, value]) => self.access_map(map, key, Access::Set(value), cost)?,
            _ => {}
        }
        let arguments = self.arguments(&[Vec::from_iter(receiver), self.listed()].concat())?;
        if declaration.name.starts_with("math") && self.may_guess() {
            // These change nothing and charge nothing more, so one that disrupts can simply be done again.
            self.failure();
            let result = self.call_symbol(Symbol::Binding(builtin.0), &[arguments]);
            let is_hole = self.is(result, layout::HOLE);
            self.guard_not(is_hole);
            self.charge(cost);
            return self.give(Val::Word(result));
        }
        self.charge(cost);
        let result = self.help(Symbol::Binding(builtin.0), &[arguments], effect_of(declaration));
        self.give(result)
    }
}
