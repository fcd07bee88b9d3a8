//! The calls that make views. The VM's membrane gives them their meaning.

use sandpit_vm::{Cx, Function, Handle, Result, Value, View, Whole, membrane};

pub(super) use membrane::{assigned, edit_chain, event, hook, new_membrane, revoke, tidy_chain, view};

pub(super) fn read_only<'v>(cx: &mut Cx<'v>, _: Handle, value: Value<'v>) -> Result<Value<'v>> {
    membrane::read_only(cx, value)
}

pub(super) fn guard<'v>(
    cx: &mut Cx<'v>,
    _: Handle,
    callback: Function<'v>,
    fallback: Function<'v>,
) -> Result<Value<'v>> {
    membrane::guard(cx, callback, fallback)
}

pub(super) fn link<'v>(cx: &mut Cx<'v>, callee: Function<'v>, realm: Option<Whole>) -> Result<View<'v>> {
    Ok(membrane::link(cx, realm.map_or(cx.realm(), |realm| realm as u32), callee))
}
