//! Calls of functions, modules and hooks.

use super::{Body, BodyId, CellId, DEEPEST_CALL, Exposure, Flow, Object, Site};
use crate::types::Type;
use sandpit_compiler::builtins::Owner;
use sandpit_syntax::{FunctionForm, Kind};
use smallvec::SmallVec;

/// More arguments than any function is given by code that is not followed.
const BLIND_ARGUMENTS: [Type; 16] = [Type::UNKNOWN; 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HookId(pub u32);

/// A hook or an event, where the game and its mods meet.
#[derive(Clone, Copy)]
pub struct Hook<'a> {
    pub name: &'a str,
    pub is_event: bool,
    /// Where the game declares it.
    pub declared: Option<Site>,
    /// For an event, which has no function of its own to tell of them: a call of it, and what it is given.
    pub first_call: Option<Site>,
    pub arguments: [CellId; 6],
    pub original: CellId,
    /// What the original gives.
    pub answer: CellId,
    pub wrappers: CellId,
    pub itself: Type,
    next: Type,
    /// Whether the game does anything with the result.
    pub is_heeded: bool,
}

impl<'a> Flow<'a> {
    pub(super) fn import(&mut self, name: &'a str) -> Type {
        if let Some(&source) = self.unit().source.imports.get(name) {
            let top = self.files[source].top;
            self.walk_first(top);
            return self.read(self.body_of(top).result);
        }
        let bound = Owner::modules().find(|module| module.name() == name);
        bound.map_or(Type::UNKNOWN, |module| self.owner(module))
    }

    pub(super) fn call(&mut self, callee: Type, this: Type, arguments: &[Type], site: Site) -> Type {
        // Built-ins and hooks can be made to call each other without end.
        let is_too_deep = self.depth > 2 * DEEPEST_CALL + self.unit().tree.height() || self.has_given_up();
        if callee.is_unknown() || is_too_deep {
            arguments.iter().chain([&this]).for_each(|&argument| self.expose(argument, Exposure::Lost));
        }
        if is_too_deep {
            return Type::UNKNOWN;
        }
        self.depth += 1;
        let result = self.for_each(callee, |flow, object| match object {
            Object::Function(body) => flow.call_function(body, this, arguments),
            Object::Builtin(builtin) => flow.call_builtin(builtin, this, arguments, site),
            Object::Owner(owner) => {
                owner.itself().map_or(Type::NOTHING, |itself| flow.call_builtin(itself, this, arguments, site))
            }
            Object::Hook(hook) => flow.call_hook(hook, this, arguments, site),
            Object::Next(hook) => flow.call_original(hook, this, arguments, site),
            _ => Type::NOTHING,
        });
        self.depth -= 1;
        result.or(callee.unknown_part().kinds)
    }

    fn pass(&mut self, body: BodyId, this: Type, arguments: &[Type]) {
        let Body { file, function: Some(function), this: receiver, .. } = self.body_of(body) else { return };
        let tree = &self.units[file as usize].tree;
        if tree[function].form != FunctionForm::Arrow {
            self.write(receiver, this);
        }
        let outer = std::mem::replace(&mut self.file, file);
        for (&parameter, &argument) in tree[tree[function].parameters].iter().zip(arguments) {
            match tree[parameter].kind {
                Kind::Declarator { target, .. } => self.assign(target, argument.not_null()),
                _ => self.assign(parameter, argument),
            }
        }
        self.file = outer;
    }

    fn call_function(&mut self, body: BodyId, this: Type, arguments: &[Type]) -> Type {
        self.pass(body, this, arguments);
        self.walk_first(body);
        self.read(self.body_of(body).result)
    }

    /// Lets a function be called with anything.
    pub(super) fn call_blindly(&mut self, body: BodyId) {
        self.pass(body, Type::UNKNOWN, &BLIND_ARGUMENTS);
        self.expose_cell(self.body_of(body).result, Exposure::Seen);
        if self.body_of(body).walks == 0 {
            self.schedule(body);
        }
    }

    pub(super) fn hook_named(&mut self, name: &'a str, is_event: bool) -> HookId {
        self.steps += self.hooks.len() / 8;
        let known = self.hooks.iter().position(|hook| hook.name == name && hook.is_event == is_event);
        let id = HookId(known.unwrap_or(self.hooks.len()) as u32);
        if known.is_none() {
            let [original, answer, wrappers] = [(); 3].map(|()| self.new_cell());
            let itself = self.new_object(Object::Hook(id));
            let next = self.new_object(Object::Next(id));
            let arguments = [(); 6].map(|()| self.new_cell());
            let hook = Hook {
                name,
                is_event,
                declared: None,
                first_call: None,
                arguments,
                original,
                answer,
                wrappers,
                itself,
                next,
                is_heeded: false,
            };
            self.hooks.push(hook);
        }
        id
    }

    fn call_hook(&mut self, id: HookId, this: Type, arguments: &[Type], site: Site) -> Type {
        let Hook { is_event, wrappers, next, .. } = self.hooks[id.0 as usize];
        let wrappers = self.read(wrappers);
        if is_event {
            let event = &mut self.hooks[id.0 as usize];
            event.first_call.get_or_insert(site);
            event.arguments.into_iter().zip(arguments).for_each(|(cell, &argument)| self.write(cell, argument));
            self.call(wrappers, this, arguments, site);
            return Type::NULL;
        }
        self.hooks[id.0 as usize].is_heeded |= !self.units[site.file as usize].tree.is_statement(site.node);
        let answer = self.call_original(id, this, arguments, site);
        let with_next: SmallVec<[Type; 6]> = [next].into_iter().chain(arguments.iter().copied()).collect();
        let wrapped = self.call(wrappers, this, &with_next, site);
        self.sets.union(answer, wrapped.not_null())
    }

    fn call_original(&mut self, id: HookId, this: Type, arguments: &[Type], site: Site) -> Type {
        let Hook { original, answer, .. } = self.hooks[id.0 as usize];
        let original = self.read(original);
        let given = self.call(original, this, arguments, site);
        self.write(answer, given);
        self.read(answer)
    }

    pub(super) fn lose_hook(&mut self, id: HookId) {
        let Hook { original, wrappers, answer, .. } = self.hooks[id.0 as usize];
        self.expose_cell(original, Exposure::Lost);
        self.expose_cell(wrappers, Exposure::Lost);
        self.write(answer, Type::UNKNOWN);
    }
}
