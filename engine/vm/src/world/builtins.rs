//! The declarations joined to their implementations, and the standard modules that are made of them.

use super::{Key, Routine, Shape, World};
use crate::bind::BuiltinBody;
use crate::cx::within_world;
use crate::word::Word;
use crate::{Arguments, Binding, BuiltinId, Class, Cx, ErrorKind, Function, Opaque, Outcome, Value};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use sandpit_format::declarations::{self, Declaration, Form};
use sandpit_format::intrinsic::Intrinsic;
use sandpit_format::layout::{self, BUILTIN_BIT, Kind, RECORD_SLOTS};
use std::sync::{LazyLock, OnceLock};

/// Each method and property, by class and member.
static MEMBERS: LazyLock<FxHashMap<(u32, &str), BuiltinId>> = LazyLock::new(|| {
    let members =
        declarations::all().filter(|(_, it)| matches!(it.form, Form::Method | Form::Property) || it.member() == "*");
    members.flat_map(|(id, it)| it.owners().map(move |owner| ((layout::class_id(owner), it.member()), id))).collect()
});

/// What every endowment's handle has, such as `id`.
const HANDLE: u32 = layout::class_id("handle");
/// `log` has any member at all, so it cannot be a record.
static LOG: Class = Class::new("log", "the log");

pub(super) struct Builtins {
    bindings: Vec<&'static [Binding]>,
    all: Box<[OnceLock<Box<Builtin>>]>,
    modules: Mutex<Vec<(String, Word)>>,
}

pub(crate) struct Builtin {
    pub entry: BuiltinBody,
    pub cost: i64,
    pub id: BuiltinId,
    pub declaration: &'static Declaration,
    pub intrinsic: Option<Intrinsic>,
    /// Whether it takes its member's name after the receiver.
    pub wildcard: bool,
    /// Whether it is a method in Rust that takes its receiver and arguments and nothing else.
    pub is_plain_method: bool,
    /// Its body, if that is in pit. `entry` then only asks the kernel.
    pub routine: Option<&'static Routine>,
    /// The built-in as a static object.
    pub value: Word,
}

impl Builtin {
    /// What a member gets before its arguments: its receiver and its name, or a hole for either that it does not take.
    pub fn leading(&self, receiver: Word, name: Word) -> [Word; 2] {
        let receiver = if self.declaration.form == Form::Function { Word::HOLE } else { receiver };
        [receiver, if self.wildcard { name } else { Word::HOLE }]
    }

    pub fn is_property(&self) -> bool {
        self.declaration.form == Form::Property
    }
}

impl Builtins {
    pub fn new(bindings: &[&'static [Binding]]) -> Builtins {
        let all = declarations::all().map(|_| OnceLock::new()).collect();
        Builtins { bindings: bindings.to_vec(), all, modules: Mutex::default() }
    }
}

extern "C" fn absent<'v>(cx: &mut Cx<'v>, _: Arguments<'v>) -> Outcome<'v> {
    Outcome::of(Err(cx.raise(ErrorKind::Capability, "this build of the console does not have that call")))
}

impl World {
    #[inline]
    pub(crate) fn builtin(&self, id: BuiltinId) -> Option<&'static Builtin> {
        let slot = self.builtins.all.get(id.0 as usize)?;
        let builtin = match slot.get() {
            Some(builtin) => builtin,
            None => {
                let declaration = id.declaration()?;
                slot.get_or_init(|| Box::new(self.link(id, declaration)))
            }
        };
        Some(within_world(&**builtin))
    }

    fn link(&self, id: BuiltinId, declaration: &'static Declaration) -> Builtin {
        let routine = declaration.pit_function.and_then(|name| self.library_routine(name));
        let binding = self.builtins.bindings.iter().copied().flatten().find(|binding| binding.name == declaration.name);
        let binding = binding.filter(|_| declaration.pit_function.is_some() == routine.is_some());
        let intrinsic = Intrinsic::of(id);
        Builtin {
            entry: binding.map_or(absent, |binding| binding.entry),
            cost: if intrinsic.is_some() { 0 } else { declaration.cost.into() },
            id,
            declaration,
            intrinsic,
            wildcard: declaration.member() == "*",
            is_plain_method: declaration.form == Form::Method && declaration.member() != "*" && routine.is_none(),
            routine,
            value: self.static_object(3, |object| {
                object.set_header(layout::header(Kind::Builtin, BUILTIN_BIT | id.0, 0));
                object.fill(1..3, Word::HOLE);
                object.word_with(layout::FUNCTION)
            }),
        }
    }

    /// A class's method or property. The empty name is what calling the value does.
    pub(crate) fn member(&self, class: &Class, name: &str) -> Option<&'static Builtin> {
        let find = |class, name| MEMBERS.get(&(class, name)).copied();
        let own = || find(class.id, name).filter(|_| name != "*");
        let of_handles = || class.is_handle().then(|| find(HANDLE, name))?;
        // A setting may be called `kind`.
        let any = || find(class.id, "*").filter(|_| !name.is_empty());
        self.builtin(own().or_else(any).or_else(of_handles)?)
    }

    pub(crate) fn member_names(class: &Class) -> impl Iterator<Item = &'static str> {
        declarations::all().filter(|(_, it)| it.owners().any(|owner| owner == class.name)).map(|(_, it)| it.member())
    }

    /// The stone record of a module's functions and constants.
    pub(crate) fn module(&self, name: &str) -> Word {
        let mut modules = self.builtins.modules.lock();
        if let Some((_, module)) = modules.iter().find(|(known, _)| known == name) {
            return *module;
        }
        let module = if name == LOG.name {
            self.static_object(Opaque::WORDS, |object| Opaque::build(object, &LOG, [0, 0], Word::NULL))
        } else {
            self.make_module(name).unwrap_or(Word::NULL)
        };
        modules.push((name.to_owned(), module));
        module
    }

    pub(crate) fn name_of_module(&self, module: Word) -> Option<String> {
        self.builtins.modules.lock().iter().find(|(_, known)| *known == module).map(|(name, _)| name.clone())
    }

    fn make_module(&self, name: &str) -> Option<Word> {
        let members = declarations::all().filter(|(_, it)| it.owners().any(|owner| owner == name));
        let (keys, values): (Vec<Key>, Vec<Word>) = members
            .filter_map(|(id, it)| match it.form {
                Form::Function => Some((Key::new(it.member()), self.builtin(id)?.value)),
                Form::Constant(number) => Some((Key::new(it.member()), Word::number(number))),
                Form::Method | Form::Property => None,
            })
            .unzip();
        let shape = Shape::of_literal(&keys, false, None)?;
        Some(self.static_object(RECORD_SLOTS + shape.capacity(), |object| {
            object.set_header(shape.header());
            object.init(1, Word::NULL);
            values.iter().enumerate().for_each(|(at, value)| object.init(RECORD_SLOTS + at, *value));
            object.word_with(layout::RECORD)
        }))
    }
}

impl<'v> Cx<'v> {
    /// A declared function as a value.
    pub fn builtin(&self, id: BuiltinId) -> Option<Function<'v>> {
        let builtin = self.world.builtin(id).filter(|builtin| builtin.declaration.form == Form::Function)?;
        Some(Function(Value::of(builtin.value)))
    }

    /// A function that calls the built-in `id` with `first` before its own arguments: a closure written in Rust. A
    /// method of an endowment is only ever bound by reading it from its handle.
    pub fn bound(&mut self, id: BuiltinId, first: Value<'v>) -> Option<Function<'v>> {
        let builtin = self.world.builtin(id).filter(|builtin| builtin.declaration.endowment().is_none())?;
        Some(self.bind(builtin, first.word(), Word::HOLE))
    }

    /// A member as a value that can be called later.
    pub(crate) fn bind_member(&mut self, builtin: &Builtin, receiver: Value<'v>, name: Value<'v>) -> Function<'v> {
        let [receiver, name] = builtin.leading(receiver.word(), name.word());
        self.bind(builtin, receiver, name)
    }

    fn bind(&mut self, builtin: &Builtin, first: Word, second: Word) -> Function<'v> {
        let object = self.vm().allocate(layout::header(Kind::Builtin, BUILTIN_BIT | builtin.id.0, 0), 3);
        object.init(1, first);
        object.init(2, second);
        Function(Value::of(object.word_with(layout::FUNCTION)))
    }
}
