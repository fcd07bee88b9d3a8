//! What a value becomes as it passes through a view, in either direction.

use super::{Role, original};
use crate::{Coroutine, Cx, ErrorKind, Handle, IntoValue, Result, Unpacked, Value, View};
use sandpit_format::layout;
use sandpit_kernel::Narrowing;

/// What a membrane has to do about a value.
#[derive(Clone, Copy)]
pub(super) enum Sort {
    /// It leads to nothing that a program could change or call: a number, a text, an image.
    Inert,
    Handle(Handle),
    /// A record, an array, a map or a blob.
    Data,
    /// A function or a coroutine.
    Code,
}

impl Sort {
    #[inline]
    pub fn of(value: Value) -> Sort {
        match original(value).unpack() {
            Unpacked::Record(_) | Unpacked::Array(_) | Unpacked::Map(_) | Unpacked::Blob(_) => Sort::Data,
            Unpacked::Function(_) => Sort::Code,
            Unpacked::Opaque(opaque) if Coroutine::of(opaque.into()).is_some() => Sort::Code,
            Unpacked::Opaque(opaque) => opaque.handle().map_or(Sort::Inert, Sort::Handle),
            _ => Sort::Inert,
        }
    }
}

impl<'v> View<'v> {
    /// A value from the target's side, as the view's holder gets it.
    #[inline]
    pub(super) fn outward(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
        match self.role() {
            Role::Foreign | Role::Exposed => cx.cross(self.owner(), cx.realm(), value),
            role => super::caretaker::pass(cx, role, self.detail(), value),
        }
    }

    /// A value from the holder's side, as the target gets it.
    #[inline]
    pub(super) fn inward(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
        match self.role() {
            Role::Foreign | Role::Exposed => cx.cross(cx.realm(), self.owner(), value),
            role => super::caretaker::pass(cx, role.opposite(), self.detail(), value),
        }
    }

    /// As [`Self::outward`], for one of the target's own members.
    #[inline]
    pub(super) fn member(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
        match value.as_handle().filter(|_| self.role() == Role::Exposed) {
            Some(handle) => cx.lend_handle(handle)?.into_value(cx),
            None => self.outward(cx, value),
        }
    }

    /// A member that the holder has asked for by name. A handle that cannot cross is then an error, and not just null.
    #[inline]
    pub(super) fn requested_member(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
        let crossed = self.member(cx, value)?;
        let Some(handle) = value.as_handle().filter(|_| crossed.is_null()) else { return Ok(crossed) };
        let message =
            format!("this {} was not given to mods: it is no direct member of what is exposed", handle.kind().name());
        Err(cx.raise(ErrorKind::Capability, message))
    }
}

impl<'v> Cx<'v> {
    /// A value of the realm `from`, as the realm `to` gets it.
    #[inline(always)]
    pub(super) fn cross(&mut self, from: u32, to: u32, value: Value<'v>) -> Result<Value<'v>> {
        if value.word().0 < layout::TEXT { Ok(value) } else { self.cross_object(from, to, value) }
    }

    #[inline]
    fn cross_object(&mut self, from: u32, to: u32, value: Value<'v>) -> Result<Value<'v>> {
        match self.cross_without_copying(from, to, value) {
            Some(crossed) => Ok(crossed),
            None => self.copy_across(from, to, value),
        }
    }

    /// `None` for data that is on its way to a realm that must not depend on its owner.
    #[inline]
    pub(super) fn cross_without_copying(&mut self, from: u32, to: u32, value: Value<'v>) -> Option<Value<'v>> {
        if let Some(view) = value.as_view().filter(|view| view.is_foreign()) {
            // A view means the same to every realm but its owner.
            let stays = || self.precedes(view.owner(), to) || matches!(Sort::of(value), Sort::Code);
            return if view.owner() == to { Some(view.target()) } else { stays().then_some(value) };
        }
        let is_upstream = self.precedes(to, from);
        Some(match Sort::of(value) {
            _ if from == to => value,
            Sort::Data if super::variables::are_variables(value) => Value::NULL,
            Sort::Data if is_upstream => return None,
            Sort::Data => View::new(self, Role::Foreign, from, value, Value::NULL).into(),
            Sort::Code => {
                let view = View::new(self, Role::Foreign, from, value, Value::NULL);
                self.note_function(view);
                view.into()
            }
            Sort::Handle(_) if !is_upstream => Value::NULL,
            Sort::Handle(_) => value,
            Sort::Inert => {
                self.note_shared(if is_upstream { from } else { 0 }, value);
                value
            }
        })
    }

    /// A handle for the running mod that is as strong as `handle`, and ends when the mod is unloaded.
    fn lend_handle(&mut self, handle: Handle) -> Result<Handle> {
        let realm = self.realm();
        if let Some(&lent) = self.vm().realm_mut(realm).lent.get(&handle) {
            return Ok(lent);
        }
        let lent = self.derive(handle)?;
        self.vm().realm_mut(realm).lent.insert(handle, lent);
        Ok(lent)
    }

    /// A handle that has ended already crosses as it is.
    pub(super) fn derive(&mut self, handle: Handle) -> Result<Handle> {
        self.charge(500)?;
        let narrowing = Narrowing { revocable: true, payer: self.realm(), ..Narrowing::default() };
        match self.world.kernel.attenuate(handle, &narrowing) {
            Err(refusal) if refusal.cause != sandpit_kernel::Cause::Ended => Err(self.refuse(&refusal)),
            derived => Ok(derived.unwrap_or(handle)),
        }
    }
}
