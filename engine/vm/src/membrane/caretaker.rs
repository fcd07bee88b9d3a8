//! The membranes that a program draws for itself: a caretaker's, and the one that withholds writing.

use super::crossing::Sort;
use super::{MAX_VIEW_DEPTH, Role};
use crate::{Array, Cx, ErrorKind, Handle, IntoValue, Map, Raised, Result, Value, View};

/// A caretaker's membrane is an array of these, which revoking empties. Each is null until a handle crosses.
const HANDLES_OUT: usize = 0;
const HANDLES_IN: usize = 1;
const DERIVED: usize = 2;

pub fn new_membrane<'v>(cx: &mut Cx<'v>) -> Result<Array<'v>> {
    Array::filled(cx, 3, Value::NULL)
}

/// `value` as it is seen from outside `membrane`.
pub fn view<'v>(cx: &mut Cx<'v>, membrane: Array<'v>, value: Value<'v>) -> Result<Value<'v>> {
    pass(cx, Role::Inner, membrane.into(), value)
}

pub fn read_only<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
    pass(cx, Role::ReadOnly, Value::NULL, value)
}

pub fn revoke<'v>(cx: &mut Cx<'v>, membrane: Array<'v>) -> Result<()> {
    let derived = membrane.get(DERIVED).and_then(Value::as_array).into_iter().flat_map(Array::iter);
    derived.filter_map(Value::as_handle).for_each(|handle| cx.world.kernel.revoke(handle));
    while membrane.pop(cx)?.is_some() {}
    Ok(())
}

impl Role {
    /// The role of what goes the other way through the same membrane.
    pub(super) fn opposite(self) -> Role {
        match self {
            Role::ReadOnly => Role::Lent,
            Role::Lent => Role::ReadOnly,
            Role::Inner => Role::Outer,
            Role::Outer => Role::Inner,
            other => other,
        }
    }
}

impl<'v> View<'v> {
    #[inline(always)]
    pub(super) fn is_revoked(self) -> bool {
        (self.is(Role::Inner) || self.is(Role::Outer)) && self.detail().object().aux() == 0
    }
}

#[cold]
pub(super) fn revoked(cx: &mut Cx) -> Raised {
    cx.raise(ErrorKind::Revoked, "this view was revoked")
}

/// Passes a value through a membrane, to the side where it takes on `role`.
pub(super) fn pass<'v>(cx: &mut Cx<'v>, role: Role, membrane: Value<'v>, value: Value<'v>) -> Result<Value<'v>> {
    match (Sort::of(value), membrane.as_array()) {
        _ if role == Role::Variables => return Ok(value),
        (Sort::Inert, _) if role == Role::ReadOnly => {
            return Ok(value.as_opaque().map_or(value, |opaque| opaque.read_only(cx).into()));
        }
        (Sort::Inert, _) | (Sort::Handle(_), None) => return Ok(value),
        (_, Some(membrane)) if membrane.is_empty() => return Err(revoked(cx)),
        (Sort::Handle(handle), Some(membrane)) => return pass_handle(cx, role, membrane, handle, value),
        (Sort::Data | Sort::Code, _) => {}
    }
    let Some(view) = value.as_view() else { return Ok(View::new(cx, role, 0, value, membrane).into()) };
    let is_ours = view.detail().word() == membrane.word();
    if is_ours && (view.role() == role || view.role() == Role::ReadOnly) {
        // Nothing that has been made read-only becomes writable again, wherever it goes.
        Ok(value)
    } else if is_ours && view.role() == role.opposite() {
        Ok(view.target())
    } else if view.depth() < MAX_VIEW_DEPTH {
        Ok(View::new(cx, role, 0, value, membrane).into())
    } else {
        Err(cx.raise(ErrorKind::Range, format!("a value cannot lie under more than {MAX_VIEW_DEPTH} views")))
    }
}

/// A handle is derived once for each direction, and what was derived is the original again on its way back.
fn pass_handle<'v>(
    cx: &mut Cx<'v>,
    role: Role,
    membrane: Array<'v>,
    handle: Handle,
    value: Value<'v>,
) -> Result<Value<'v>> {
    if membrane.get(DERIVED).is_some_and(Value::is_null) {
        let parts: [Value; 3] = [Map::new(cx).into(), Map::new(cx).into(), Array::new(cx).into()];
        parts.into_iter().enumerate().try_for_each(|(at, part)| membrane.set(cx, at, part))?;
    }
    let ways = if role == Role::Inner { [HANDLES_OUT, HANDLES_IN] } else { [HANDLES_IN, HANDLES_OUT] };
    let [Some(forth), Some(back)] = ways.map(|way| membrane.get(way)?.as_map()) else { return Err(revoked(cx)) };
    if let Some(known) = forth.get(cx, value) {
        return Ok(known);
    }
    let derived = cx.derive(handle)?.into_value(cx)?;
    cx.push(membrane.get(DERIVED).into(), derived)?;
    forth.set(cx, value, derived)?;
    back.set(cx, derived, value)?;
    Ok(derived)
}
