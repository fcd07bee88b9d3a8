//! The top-level names of one file of the game, as `$inside.view` shows them.
//!
//! They are the fields of a record, which the file's own code reads and writes. Mods get it under a view that lets only
//! its `var`s be assigned. That view's detail is an array, which holds a record of their names once the file has begun.

use super::Role;
use super::oddity::clipped;
use crate::{Array, Cx, ErrorKind, Record, Result, Text, Value, View};

/// The names of a file that has not begun to run.
pub fn new_variables<'v>(cx: &mut Cx<'v>) -> View<'v> {
    let (record, vars) = (Record::new(cx), Array::new(cx));
    View::new(cx, Role::Variables, 0, record.into(), vars.into())
}

/// The record in which a file that is beginning keeps its names. A second instance of the file gets none.
pub fn claim_variables<'v>(cx: &mut Cx<'v>, variables: View<'v>, vars: Record<'v>) -> Result<Option<Value<'v>>> {
    let Some(claims) = variables.detail().as_array().filter(|claims| claims.is_empty()) else { return Ok(None) };
    claims.push(cx, vars)?;
    Ok(Some(variables.target()))
}

/// Those names, as a mod holds them.
pub fn lend_variables<'v>(cx: &mut Cx<'v>, variables: View<'v>) -> View<'v> {
    View::new(cx, Role::Foreign, 0, variables.into(), Value::NULL)
}

/// A file's names, as the game holds them.
#[derive(Clone, Copy)]
pub(crate) struct Variables<'v>(View<'v>);

impl<'v> Variables<'v> {
    #[inline(always)]
    pub fn of(value: Value<'v>) -> Option<Self> {
        value.as_view().filter(|view| view.is(Role::Variables)).map(Variables)
    }

    pub fn record(self) -> Record<'v> {
        Record(self.0.target())
    }

    /// `None` until the file has begun to run.
    pub fn is_var(self, name: Text<'v>) -> Option<bool> {
        let vars = self.0.detail().as_array()?.get(0)?.as_record()?;
        Some(vars.get_own(name).is_some())
    }
}

/// Whether this is a file's names, as the game or a mod holds them.
#[inline]
pub(super) fn are_variables(value: Value) -> bool {
    Variables::of(value).or_else(|| Variables::of(value.as_view()?.target())).is_some()
}

impl<'v> View<'v> {
    /// Disrupts if this view is a file's names, and `key` is not one of its `var`s.
    #[inline]
    pub(super) fn require_var(self, cx: &mut Cx<'v>, key: Value<'v>) -> Result<()> {
        let (Some(variables), Some(name)) = (Variables::of(self.into()), key.as_text()) else { return Ok(()) };
        let why = match variables.is_var(name) {
            Some(true) => return Ok(()),
            Some(false) => "it is not a `var` at the top of that file",
            None => "the game has not run that file yet",
        };
        Err(cx.raise(ErrorKind::Stone, format!("cannot assign `{}`: {why}", clipped(key))))
    }

    pub(super) fn require_deletable(self, cx: &mut Cx<'v>) -> Result<()> {
        if self.is(Role::Variables) {
            Err(cx.raise(ErrorKind::Stone, "a file's names cannot be deleted"))
        } else {
            Ok(())
        }
    }
}
