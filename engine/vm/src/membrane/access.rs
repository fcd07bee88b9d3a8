//! What the operators do to a view: the same to its target, with each value passed through.

use super::caretaker::revoked;
use super::deeds::{Act, Crossing};
use super::oddity::{clipped, quoted};
use super::{MAX_VIEW_DEPTH, Role, original};
use crate::failure::Culprit;
use crate::value::Cursor;
use crate::{Cx, ErrorKind, Key, Raised, Result, Unpacked, Value, View};

/// A map's or blob's method has no fast path through a view: it is looked up, bound and wrapped for each call.
const METHOD_STEPS: usize = 150;
const ELEMENT_STEPS: usize = 12;

impl<'v> View<'v> {
    /// The target, for reading. One that only shapes a call is a function like any other, and has nothing inside.
    #[inline]
    fn open(self, cx: &mut Cx<'v>) -> Result<Value<'v>> {
        match self.role().is_function() {
            _ if self.is_revoked() => Err(revoked(cx)),
            true => Ok(original(self.into())),
            false => Ok(self.target()),
        }
    }

    #[inline]
    fn open_to_write(self, cx: &mut Cx<'v>) -> Result<Value<'v>> {
        if self.role() == Role::ReadOnly { Err(read_only(cx, self.into())) } else { self.open(cx) }
    }

    /// Whether a mod's write through this view is to be left undone. `usual` finds what the value takes the place of.
    #[inline]
    fn is_write_undone(
        self,
        cx: &mut Cx<'v>,
        given: Value<'v>,
        usual: impl FnOnce(Value<'v>) -> Option<Value<'v>>,
        tell: impl FnOnce(&str) -> String,
    ) -> bool {
        if !self.is_foreign() {
            return false;
        }
        let usual = usual(original(self.into())).unwrap_or(Value::NULL);
        let act = Act { crossing: Crossing::Write, doer: cx.realm(), against: self.owner(), given, usual, at: None };
        cx.is_undone(act, tell)
    }

    /// Stores `value` in the target. If that makes the target grow, the growth is the holder's memory.
    #[inline]
    fn store(
        self,
        cx: &mut Cx<'v>,
        value: Value<'v>,
        write: impl FnOnce(&mut Cx<'v>, Value<'v>, Value<'v>) -> Result<()>,
    ) -> Result<()> {
        let target = self.open_to_write(cx)?;
        let value = self.inward(cx, value)?;
        let before = cx.allocated_bytes();
        write(cx, target, value)?;
        if self.is_foreign() && cx.allocated_bytes() != before {
            cx.note_grown(original(target));
        }
        Ok(())
    }
}

#[cold]
pub(super) fn read_only<'v>(cx: &mut Cx<'v>, subject: Value<'v>) -> Raised {
    let message = format!("cannot change {} through a read-only view", subject.description());
    cx.blame(ErrorKind::Stone, message, Culprit::Operand(0, "read-only"))
}

/// `view[key]` and `view.key`.
pub(crate) fn get<'v>(cx: &mut Cx<'v>, view: View<'v>, key: Value<'v>) -> Result<Value<'v>> {
    let target = view.open(cx)?;
    cx.charge(if target.class().is_some() { METHOD_STEPS } else { 0 })?;
    let value = cx.nested(|cx| match key.as_text() {
        Some(name) => cx.get_field(target, name),
        None => cx.get(target, key),
    })?;
    view.requested_member(cx, value)
}

pub(crate) fn set<'v>(cx: &mut Cx<'v>, view: View<'v>, key: Value<'v>, value: Value<'v>) -> Result<()> {
    view.require_var(cx, key)?;
    if view.is_write_undone(
        cx,
        value,
        |target| member_of(target, key),
        |value| format!("set {} to {value}", named(key)),
    ) {
        return Ok(());
    }
    let key = if key.as_text().is_some() { view.inward(cx, key)? } else { key };
    view.store(cx, value, |cx, target, value| match key.as_text().filter(|_| key.as_shared().is_some()) {
        Some(_) if original(target).as_record().is_some() => cx.set_field(target, Key(key.word()), value),
        _ => cx.set(target, key, value),
    })
}

/// A record's field or an array's element, found at no charge.
fn member_of<'v>(target: Value<'v>, key: Value<'v>) -> Option<Value<'v>> {
    match target.unpack() {
        Unpacked::Record(record) => Some(record.get(key.as_text()?)),
        Unpacked::Array(array) => array.get(key.as_whole()? as usize),
        _ => None,
    }
}

fn last_of(array: Value<'_>) -> Option<Value<'_>> {
    array.as_array()?.iter().next_back()
}

fn named(key: Value) -> String {
    if key.as_text().is_some() { format!("`{}`", clipped(key)) } else { format!("element {}", quoted(key)) }
}

pub(crate) fn has<'v>(cx: &mut Cx<'v>, view: View<'v>, key: Value<'v>) -> Result<bool> {
    let target = view.open(cx)?;
    cx.nested(|cx| cx.has(target, key))
}

pub(crate) fn delete<'v>(cx: &mut Cx<'v>, view: View<'v>, key: Value<'v>) -> Result<()> {
    view.require_deletable(cx)?;
    let target = view.open_to_write(cx)?;
    if view.is_write_undone(cx, Value::NULL, |target| member_of(target, key), |_| format!("deleted {}", named(key))) {
        return Ok(());
    }
    cx.delete(target, key)
}

pub(crate) fn push<'v>(cx: &mut Cx<'v>, view: View<'v>, value: Value<'v>) -> Result<()> {
    if view.is_write_undone(cx, value, last_of, |value| format!("pushed {value}")) {
        return Ok(());
    }
    view.store(cx, value, |cx, target, value| cx.push(target, value))
}

pub(crate) fn pop<'v>(cx: &mut Cx<'v>, view: View<'v>) -> Result<Value<'v>> {
    let target = view.open_to_write(cx)?;
    let is_undone = view.is_write_undone(cx, Value::NULL, |_| None, |_| "took an element out of an array".into());
    let value = if is_undone { last_of(target).into() } else { cx.pop(target)? };
    view.outward(cx, value)
}

/// The next key and value of a `for…of`.
pub(crate) fn next<'v>(cx: &mut Cx<'v>, view: View<'v>, cursor: &mut Cursor) -> Result<Option<(Value<'v>, Value<'v>)>> {
    let target = view.open(cx)?;
    // The interpreter has a shortcut for the game's own arrays, and for nothing else.
    cx.charge(if view.is_foreign() && target.as_array().is_some() { 0 } else { ELEMENT_STEPS })?;
    let Some((key, value)) = cx.next(target, cursor)? else { return Ok(None) };
    Ok(Some((view.outward(cx, key)?, view.member(cx, value)?)))
}

pub fn length<'v>(cx: &mut Cx<'v>, view: View<'v>) -> Result<usize> {
    let target = view.open(cx)?;
    Ok(match target.unpack() {
        Unpacked::View(below) => length(cx, below)?,
        Unpacked::Array(array) => array.len(),
        Unpacked::Record(record) => record.len(),
        Unpacked::Map(map) => map.len(),
        Unpacked::Blob(blob) => blob.len(),
        _ => return Err(cx.wrong_argument("length", 0, "a text, array, record, map or blob", target)),
    })
}

/// What `subject[key] = value` yields, or with a null key `subject[] = value`. Through a view, that is what was stored.
pub fn assigned<'v>(cx: &mut Cx<'v>, subject: Value<'v>, key: Value<'v>, value: Value<'v>) -> Result<Value<'v>> {
    match subject.as_view().filter(|_| value.as_handle().is_none()) {
        Some(view) if key.is_null() => length(cx, view).and_then(|length| get(cx, view, (length as f64 - 1.0).into())),
        Some(view) => get(cx, view, key),
        None => Ok(value),
    }
}

impl<'v> Cx<'v> {
    /// For a built-in that only reads: the value itself or, for a view of data, a copy one level deep whose members have
    /// passed through the view.
    #[inline]
    pub fn plain(&mut self, value: Value<'v>) -> Result<Value<'v>> {
        value.as_view().map_or(Ok(value), |view| self.plain_view(view))
    }

    #[inline(never)]
    fn plain_view(&mut self, view: View<'v>) -> Result<Value<'v>> {
        let target = view.open(self)?;
        let source = self.plain(target)?;
        let Some(copy) = self.shell(source)? else { return Ok(view.into()) };
        self.fill_in(source, copy, |cx, member| view.member(cx, member))?;
        Ok(copy)
    }

    /// Runs one level of a read that may meet more views on its way up a line of parents.
    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Cx<'v>) -> Result<T>) -> Result<T> {
        if usize::from(self.membranes.nesting) > 2 * MAX_VIEW_DEPTH {
            return Err(self.raise(ErrorKind::Range, "this record inherits through too many views"));
        }
        self.vm().membranes.nesting += 1;
        let result = read(self);
        self.vm().membranes.nesting -= 1;
        result
    }
}
