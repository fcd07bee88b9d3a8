//! Globals, endowments, and what calls of built-ins do with their arguments.

use super::{Exposure, Flow, Name, Object, Origin, Site};
use crate::library::{self, Gives};
use crate::types::{Kinds, Type};
use sandpit_compiler::builtins::{self, Builtin, Global, Owner};
use sandpit_format::declarations::{BuiltinId, Form};
use sandpit_syntax::{Kind, NodeId, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Made {
    Array,
    Record,
    Map,
}

/// A value that is the same throughout the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Declared {
    Builtin(BuiltinId),
    Owner(&'static str),
    Instance(&'static str),
}

impl<'a> Flow<'a> {
    fn declared(&mut self, key: Declared, object: Object) -> Type {
        if let Some(&known) = self.declared.get(&key) {
            return known;
        }
        let made = self.new_object(object);
        self.declared.insert(key, made);
        made
    }

    fn made(&mut self, site: Site, what: Made) -> Type {
        if let Some(&known) = self.made.get(&(site, what)) {
            return known;
        }
        let made = match what {
            Made::Array => self.new_array(),
            Made::Record => self.new_record(Origin::Code(site)),
            Made::Map => {
                let keys = self.new_cell();
                let values = self.new_cell();
                self.new_object(Object::Map { keys, values })
            }
        };
        self.made.insert((site, what), made);
        made
    }

    fn array_of(&mut self, elements: Type, site: Site) -> Type {
        let array = self.made(site, Made::Array);
        self.push(array, elements);
        array
    }

    pub(super) fn owner(&mut self, owner: Owner) -> Type {
        self.declared(Declared::Owner(owner.name()), Object::Owner(owner))
    }

    /// A name that no variable has.
    pub(super) fn global(&mut self, symbol: Symbol, node: NodeId) -> Type {
        let known = self.files[self.file as usize].globals[symbol.index()];
        if known != Type::NOTHING {
            return known;
        }
        let name = &self.unit().tree[symbol];
        let found = match (builtins::global(name), Owner::endowment(name)) {
            (Some(Global::Builtin(builtin)), _) => self.builtin(builtin, self.site(node)),
            (Some(Global::Module(owner)), _) | (_, Some(owner)) => match owner.itself() {
                Some(itself) if itself.declaration.form == Form::Property => self.builtin(itself, self.site(node)),
                _ => self.owner(owner),
            },
            _ => Type::UNKNOWN,
        };
        self.files[self.file as usize].globals[symbol.index()] = found;
        found
    }

    /// What mentioning a built-in gives: the function itself, or the value of a property.
    fn builtin(&mut self, builtin: Builtin, site: Site) -> Type {
        match builtin.declaration.form {
            Form::Function | Form::Method => self.declared(Declared::Builtin(builtin.id), Object::Builtin(builtin)),
            Form::Property | Form::Constant(_) => self.call_builtin(builtin, Type::NOTHING, &[], site),
        }
    }

    pub(super) fn member_of_owner(&mut self, owner: Owner, name: Name, site: Site) -> Type {
        match owner.member(self.spelling(name)) {
            Some(member) => self.builtin(member, site),
            None if owner.shows(self.spelling(name)) => Type::UNKNOWN,
            None => Type::NOTHING,
        }
    }

    pub(super) fn member_of_class(&mut self, class: &str, name: Name, site: Site) -> Type {
        library::class_member(class, self.spelling(name)).map_or(Type::NOTHING, |member| self.builtin(member, site))
    }

    pub(super) fn call_builtin(&mut self, builtin: Builtin, this: Type, arguments: &[Type], site: Site) -> Type {
        let first = arguments.first().copied().unwrap_or_default();
        let gives = library::manner(builtin).gives;
        if !matches!(gives, Gives::Ruled | Gives::First | Gives::Element) {
            self.hand_over(builtin, arguments);
        }
        match gives {
            Gives::Unknown => Type::UNKNOWN,
            Gives::Plain(kinds) => Type::of(kinds),
            Gives::Instance(class) => self.declared(Declared::Instance(class), Object::Instance(class)),
            Gives::ArrayOf(kinds) => self.array_of(Type::of(kinds), site),
            Gives::Record(fields) => {
                let record = self.made(site, Made::Record);
                for &(name, kinds) in fields {
                    let name = self.intern(name);
                    self.set_field(record, name, Type::of(kinds), Some(Origin::Console));
                }
                record
            }
            Gives::First => {
                arguments.iter().skip(1).for_each(|&options| self.expose(options, Exposure::Seen));
                first
            }
            Gives::Element => self.elements(first),
            Gives::Ruled => match library::owner_of(builtin.declaration) {
                "" => self.core(builtin.declaration.name, arguments, site),
                "map" => self.map(builtin.declaration.member(), this, arguments, site),
                _ => self.device(builtin.declaration.name, arguments, site),
            },
        }
    }

    /// A built-in may read all of its arguments. It may call those that are functions, or keep them for later.
    fn hand_over(&mut self, builtin: Builtin, arguments: &[Type]) {
        let name = builtin.declaration.name;
        if !arguments.iter().any(|argument| argument.has_objects()) || name.starts_with("is") || name == "length" {
            return;
        }
        let keeps =
            ["sequence", "parallel", "race", "fallback", "caretaker"].contains(&name) || name.starts_with("coroutine.");
        for &argument in arguments {
            let is_lost = keeps || argument.may_be(Kinds::FUNCTION);
            self.expose(argument, if is_lost { Exposure::Lost } else { Exposure::Seen });
        }
    }

    /// Calls back with each element of an array and its index.
    fn call_with_elements(&mut self, callback: Type, items: Type, site: Site) -> Type {
        let element = self.elements(items);
        self.call(callback, Type::NOTHING, &[element, Type::NUMBER], site)
    }

    fn core(&mut self, name: &str, arguments: &[Type], site: Site) -> Type {
        let [first, second, third] = [0, 1, 2].map(|at| arguments.get(at).copied().unwrap_or_default());
        let callback = if second.may_be(Kinds::FUNCTION) { second } else { Type::NOTHING };
        match name {
            "array" => self.array_from(first, second, site),
            "object" | "splat" | "meme" => self.record_from(name, first, second, site),
            "proto" => self
                .for_each(first, |flow, object| match object {
                    Object::Record(record) => flow.record(record).bases.map_or(Type::NULL, |bases| flow.read(bases)),
                    _ => Type::NOTHING,
                })
                .or(first.unknown_part().kinds),
            "filter" | "sort" | "reverse" => {
                self.call_with_elements(callback, first, site);
                let element = self.elements(first);
                if second.may_be(Kinds::TEXT) {
                    self.index(element, second);
                }
                let copy = self.array_of(element, site);
                if name == "reverse" && first.may_be(Kinds::TEXT) { copy.or(Kinds::MADE_TEXT) } else { copy }
            }
            "find" | "first" | "arrfor" | "every" | "some" => {
                self.call_with_elements(if name == "find" { callback } else { second }, first, site);
                match name {
                    "find" => Type::NUMBER.or(Kinds::NULL),
                    "first" => self.elements(first).or(Kinds::NULL),
                    "arrfor" => Type::NULL,
                    _ => Type::LOGICAL,
                }
            }
            "reduce" => {
                // The total is kept among the elements of an array that the program never sees.
                let element = self.elements(first);
                let totals = self.array_of(if arguments.len() > 2 { third } else { element }, site);
                let total = self.elements(totals);
                let combined = self.call(second, Type::NOTHING, &[total, element], site);
                self.push(totals, combined);
                total
            }
            "insert" | "resize" => {
                self.push(first, third);
                if name == "resize" { first } else { Type::NULL }
            }
            "replace" => {
                self.call(third, Type::NOTHING, &[Type::MADE_TEXT, Type::NUMBER], site);
                Type::MADE_TEXT
            }
            "apply" => {
                let element = self.elements(second);
                self.call(first, third, &[element; 8], site)
            }
            "call" => self.call(first, second, arguments.get(2..).unwrap_or_default(), site),
            _ => Type::UNKNOWN,
        }
    }

    fn array_from(&mut self, source: Type, how: Type, site: Site) -> Type {
        let mut elements = source.unknown_part();
        let is_mapped = how.may_be(Kinds::FUNCTION);
        if is_mapped {
            let index = if source.may_be(Kinds::NUMBER) { Kinds::NUMBER } else { Kinds::NONE };
            let element = self.elements(source).or(index);
            elements = self.call(how, Type::NOTHING, &[element, Type::NUMBER], site);
        }
        if !is_mapped || how.kinds != Kinds::FUNCTION {
            let mut parts = [self.elements(source), Type::NOTHING, Type::NOTHING, Type::NOTHING];
            if source.may_be(Kinds::RECORD | Kinds::OPAQUE) {
                parts[1] = self.keys(source);
            }
            if source.may_be(Kinds::NUMBER | Kinds::UNKNOWN) {
                parts[2] = how;
            }
            if source.may_be(Kinds::ARRAY | Kinds::UNKNOWN) {
                parts[3] = self.elements(how);
            }
            elements = parts.into_iter().fold(elements, |all, part| self.sets.union(all, part));
        }
        self.array_of(elements, site)
    }

    fn record_from(&mut self, name: &str, source: Type, how: Type, site: Site) -> Type {
        let record = self.made(site, Made::Record);
        self.add_bases(record, source);
        if name == "meme" {
            self.revives |= how.is_unknown();
            self.for_each(source, |flow, parent| {
                if let Object::Record(parent) = parent {
                    flow.record_mut(parent).is_inherited = true;
                }
                Type::NOTHING
            });
        }
        if source.may_be(Kinds::ARRAY) {
            let keys = self.elements(source);
            let made = self.call(how, Type::NOTHING, &[keys, Type::NUMBER], site);
            let value = if how.may_be(Kinds::FUNCTION) { made } else { how.or(Kinds::LOGICAL) };
            self.set_index(record, keys, value);
        } else {
            self.add_bases(record, how);
        }
        record
    }

    fn map(&mut self, member: &str, this: Type, arguments: &[Type], site: Site) -> Type {
        if member == "make" {
            return self.made(site, Made::Map);
        }
        let found = self.for_each(this, |flow, object| {
            let Object::Map { keys, values } = object else { return Type::NOTHING };
            if let ("set", &[key, value]) = (member, arguments) {
                flow.write(keys, key);
                flow.write(values, value);
            }
            flow.read(if member == "keys" { keys } else { values })
        });
        match member {
            "keys" | "values" => self.array_of(found, site),
            "has" => Type::LOGICAL,
            "get" => found,
            _ => found.or(Kinds::UNKNOWN),
        }
    }

    /// The text that a call is given first, if that is plain to see.
    pub fn first_text(&self, Site { file, node }: Site) -> Option<&'a str> {
        let unit = &self.units[file as usize];
        let Kind::Call { arguments, .. } = unit.tree[node].kind else { return None };
        let first = sandpit_compiler::origin(&unit.tree, &unit.resolution, *unit.tree[arguments].first()?);
        if let Kind::Text(text) = unit.tree[first].kind { Some(&unit.tree[text]) } else { None }
    }

    fn device(&mut self, name: &str, arguments: &[Type], site: Site) -> Type {
        let [first, second] = [0, 1].map(|at| arguments.get(at).copied().unwrap_or_default());
        let has_game = self.program.game.is_some();
        match (name, self.first_text(site)) {
            ("$assets.data", Some(asset)) => self.data(self.unit().source.package, asset),
            ("$frame", _) => {
                for part in ["update", "draw"] {
                    let part = self.intern(part);
                    let callee = self.field(first, part, site);
                    self.call(callee, first, &[], site);
                }
                Type::NULL
            }
            ("$mods.hook" | "$mods.event", Some(hook)) => {
                let id = self.hook_named(hook, name == "$mods.event");
                let hook = &mut self.hooks[id.0 as usize];
                hook.declared = hook.declared.or(Some(site));
                let original = hook.original;
                let itself = hook.itself;
                self.write(original, second);
                itself
            }
            ("$mods.hook", None) => {
                self.has_nameless_hooks = true;
                second
            }
            ("$mods.guard", _) => self.sets.union(first, second),
            ("$mods.expose", _) => {
                self.write(self.api, first);
                Type::NULL
            }
            ("$game.expose", _) => {
                self.write(self.mod_api, first);
                self.expose(first, Exposure::Lost);
                Type::NULL
            }
            ("$inside.hook", Some(function)) if has_game => {
                self.wrap_inside(function, second, site);
                Type::UNKNOWN
            }
            ("$inside.view", Some(file)) if has_game => {
                let view = self.made(site, Made::Record);
                self.view_inside(file, view)
            }
            ("$game.api", _) if has_game => self.read(self.api),
            ("$game.hook" | "$game.on", Some(hook)) if has_game => {
                let id = self.hook_named(hook, name == "$game.on");
                self.write(self.hooks[id.0 as usize].wrappers, second);
                Type::UNKNOWN
            }
            _ => {
                self.has_nameless_hooks |= name == "$mods.event";
                self.expose(second, Exposure::Lost);
                Type::UNKNOWN
            }
        }
    }
}
