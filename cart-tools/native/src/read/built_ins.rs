//! Calls of declared functions and methods. What one may change is in its declaration.

use super::Reader;
use super::calls::Invocation;
use super::helpers::Request;
use super::tables::Use;
use crate::ir::{Access, Class, Comparison, Effect, Flow, Integer, Op as Ir, Tag, Type, Value, Width, at};
use sandpit_format::declarations::{self, BuiltinId, Declaration, Form};
use sandpit_format::layout::{ELEMENTS_PER_STEP, HOLE, Kind, class_id};
use sandpit_format::native::{Callable, Helper, Symbol};
use sandpit_format::opcode::Op;
use sandpit_format::profile::{Place, seen};

/// The longest `array(n)` that is made as a literal is.
const MOST_FILLED: i64 = 32;
/// A longer array may use up the steps as it is copied, which only its binding can tell.
const MOST_COPIED: i64 = 256;

impl Reader<'_, '_> {
    /// Ends a `CallMethod` where its receiver is of a class that the profile has, and goes on where it is not.
    pub(super) fn call_members(&mut self) -> Flow {
        let member = |path: &sandpit_format::profile::Path| match path.place {
            Place::Member(builtin) => Some((path.shapes[0], BuiltinId(builtin))),
            _ => None,
        };
        let members: Vec<(u32, BuiltinId)> = self.site().paths.iter().filter_map(member).collect();
        let is_closed = members.len() == self.site().paths.len() && !self.has_seen(seen::OTHER | seen::FAILED);
        let receiver = self.b();
        for (index, &(class, member)) in members.iter().enumerate() {
            let is_last = is_closed && index + 1 == members.len();
            self.shortcut(|reader, others| {
                let fallback = &mut (!is_last).then_some(others);
                let object = reader.require_tag(receiver, Tag::OTHER, fallback)?;
                let kinds = [(class_id("map"), Kind::Map), (class_id("blob"), Kind::Blob)];
                let kind = kinds.into_iter().find(|(id, _)| *id == class).map_or(Kind::Opaque, |(_, kind)| kind);
                let is_of_kind = reader.is_kind(object, &[kind]);
                let proof = reader.require(is_of_kind, fallback)?;
                if kind == Kind::Opaque {
                    let found = reader.aux(object);
                    let is_of_class = reader.is_among(found, &[class.into()]);
                    reader.require(is_of_class, fallback)?;
                }
                reader.call_declared(member, Some((object, proof)))
            })?;
        }
        Ok(())
    }

    pub(super) fn call_builtin(&mut self) -> Flow {
        let (builtin, function) = (BuiltinId(self.instruction().k), self.subject().id);
        let endowment = builtin.declaration().and_then(Declaration::endowment);
        let handle = endowment.map(|name| (self.symbol(Symbol::Handle(function, name.to_owned())), self.here().proof));
        self.call_declared(builtin, handle)
    }

    /// A receiver comes with the proof that it is of the member's class.
    pub(super) fn call_declared(&mut self, builtin: BuiltinId, receiver: Option<(Value, Value)>) -> Flow {
        let is_direct = self.instruction().op() == Op::CallBuiltin;
        let is_plain = |it: &&Declaration| is_direct || (it.member() != "*" && it.form != Form::Property);
        let Some(declaration) = builtin.declaration().filter(is_plain) else { return self.hand_over() };
        let cost = match self.program.callable(builtin) {
            Callable::Function(function) => return self.call_static(function),
            Callable::Binding(cost) => cost,
            Callable::Interpreted => return self.hand_over(),
        };
        if is_direct {
            self.intrinsic(builtin)?;
        }
        let arguments = self.listed();
        match (declaration.name, receiver, &arguments[..]) {
            ("map.get", Some((map, _)), &[key]) => {
                self.use_map(map, key, Use::Get, cost)?;
                self.find_quickly(map, key, cost)?;
            }
            ("map.has", Some((map, _)), &[key]) => self.use_map(map, key, Use::Has, cost)?,
            ("map.set", Some((map, _)), &[key, value]) => self.use_map(map, key, Use::Set(value), cost)?,
            ("call", None, &[callee, this, ref rest @ ..]) if is_direct && self.may_guess() => {
                let closure = self.object(callee, Tag::FUNCTION)?;
                return self
                    .call(closure, &Invocation { this, arguments: rest.to_vec(), cost: cost + rest.len() as i64 });
            }
            ("engine.array", None, &[count, ref rest @ ..])
                if let Some(count @ 0..=MOST_FILLED) = self.graph.as_whole(count) =>
            {
                let element = rest.first().copied().unwrap_or_else(|| self.graph.null());
                let array = self.array_of(&vec![element; count as usize])?;
                self.charge(cost + count / ELEMENTS_PER_STEP as i64);
                return self.give(array);
            }
            ("engine.array", None, &[source, how, to]) if [how, to] == [self.graph.null(); 2] => {
                self.copy_array(source, cost)?
            }
            ("coroutine.resume", Some((coroutine, _)), [] | [_]) => {
                return self.resume_coroutine(coroutine, &arguments, cost);
            }
            ("coroutine.done", Some(coroutine), []) => return self.is_coroutine_done(coroutine, cost),
            ("coroutine.yield", ..) => return self.suspend_coroutine(&arguments, cost),
            (name, None, _) if is_direct && name.starts_with("math|") => {
                self.formula(declaration.member(), &arguments, cost)?;
            }
            (name, Some(blob), _)
                if self.may_guess()
                    && let Some(member) = name.strip_prefix("blob.") =>
            {
                self.access_blob(member, blob, &arguments, cost)?;
            }
            _ => {}
        }
        let all: Vec<Value> = receiver.map(|(receiver, _)| receiver).into_iter().chain(arguments).collect();
        let on_stack = self.counted(&all)?;
        self.call_binding(builtin, declaration.effect, &on_stack, cost).and_then(|result| self.give(result))
    }

    /// Ends the instruction where `array(source)` is a copy of a short array, and goes on where it is not.
    fn copy_array(&mut self, source: Value, cost: i64) -> Flow {
        self.shortcut(|reader, others| {
            let array = reader.only_tagged(source, Tag::ARRAY, others)?;
            let length = reader.load(Access::LENGTH, array);
            let is_short = reader.compare_to(Comparison::Less, length, MOST_COPIED);
            reader.only_if(is_short, others)?;
            let (address, per_step) = (reader.helper(Helper::Copy), reader.graph.whole(ELEMENTS_PER_STEP as i64));
            let request = Request { address, in_registers: &[array], on_stack: &[], effect: Effect::Nothing };
            let steps = reader.integer(Integer::FlooredQuotient, length, per_step);
            reader.charge(cost);
            reader.add(Ir::Spend, &[steps]);
            let copy = reader.help(request);
            let copy = reader.add(Ir::Assume(Type::Object(Tag::ARRAY)), &[copy]);
            reader.give(copy)
        })
    }

    fn call_binding(
        &mut self,
        builtin: BuiltinId,
        effect: declarations::Effect,
        on_stack: &[Value],
        cost: i64,
    ) -> Flow<Value> {
        let binding = self.symbol(Symbol::Binding(builtin.0));
        let direct = |effect| Request { address: binding, in_registers: &[], on_stack, effect };
        if effect == declarations::Effect::None && self.may_guess() {
            // One that disrupts can simply be done again.
            self.checkpoint();
            let result = self.request(direct(Effect::Nothing), false);
            let is_hole = self.is_special(result, HOLE);
            self.guard_not(is_hole)?;
            self.charge(cost);
            return Ok(result);
        }
        self.charge(cost);
        let request = match effect {
            declarations::Effect::None => direct(Effect::Nothing),
            declarations::Effect::Elsewhere => direct(Effect::Elsewhere),
            declarations::Effect::Containers => direct(Effect::Containers),
            declarations::Effect::Anything => Request {
                address: self.helper(Helper::Invoke),
                in_registers: &[binding],
                on_stack,
                effect: Effect::Anything,
            },
        };
        Ok(self.help(request))
    }

    /// Ends the instruction if it reads or writes one little-endian number.
    fn access_blob(&mut self, member: &str, (blob, proof): (Value, Value), arguments: &[Value], cost: i64) -> Flow {
        let Some((verb, number)) = member.split_once('_') else { return Ok(()) };
        let (width, size) = match number {
            "u8" => (Width::U8, 1),
            "i8" => (Width::I8, 1),
            "u16" => (Width::U16, 2),
            "i16" => (Width::I16, 2),
            "u32" => (Width::U32, 4),
            "i32" => (Width::I32, 4),
            "f32" => (Width::F32, 4),
            "f64" => (Width::F64, 8),
            _ => return Ok(()),
        };
        let (offset, written) = match (verb, arguments) {
            ("read", &[offset]) => (offset, None),
            ("write", &[offset, value]) => (offset, Some(value)),
            _ => return Ok(()),
        };
        self.arm(|reader| {
            let offset =
                if reader.kind(offset) == Type::Whole { offset } else { reader.check(Ir::ExpectIndex, offset)? };
            let (storage, length) = reader.blob_extent(blob, proof);
            let (starts, zero) = (reader.plus(length, 1 - size), reader.graph.whole(0));
            let starts = if size == 1 { length } else { reader.integer(Integer::Max, starts, zero) };
            let is_within = reader.compare(Comparison::Below, offset, starts);
            let proof = reader.guard(is_within)?;
            let access = Access { stride: 1, ..Access::new(Class::Untracked, width, at(2)) };
            let result = match written {
                Some(value) => {
                    reader.require_writable(blob)?;
                    let value = reader.number_to_write(value, width)?;
                    reader.store_at(access, storage, offset, value);
                    reader.graph.null()
                }
                None => reader.add(Ir::Load(access), &[storage, offset, proof]),
            };
            reader.charge(cost);
            reader.mark_wide(result, width == Width::U32);
            reader.give(result)
        });
        Err(crate::ir::Ended)
    }

    /// The object that holds a blob's bytes, and how many are in use.
    pub(super) fn blob_extent(&mut self, blob: Value, proof: Value) -> (Value, Value) {
        let storage = self.load_proven(Access::new(Class::BlobExtent, Width::Object, at(1)), blob, proof);
        (storage, self.load(Access::new(Class::BlobExtent, Width::Count, at(1)), storage))
    }

    fn number_to_write(&mut self, value: Value, width: Width) -> Flow<Value> {
        match (width, self.kind(value)) {
            (Width::F32 | Width::F64, _) => self.float(value),
            (_, Type::Whole) => Ok(value),
            (Width::U32, _) | (_, Type::Float) => self.float(value).and_then(|float| self.check(Ir::Truncate, float)),
            _ => self.check(Ir::ExpectIndex, value),
        }
    }
}
