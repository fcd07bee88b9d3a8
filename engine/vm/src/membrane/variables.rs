//! The top-level names of one file of the game, as `$inside.view` shows them.
//!
//! They are the fields of a record, which the file's own code reads and writes. Mods get it under a view that lets only
//! its `var`s be assigned. That view's detail is an array, which holds a record of their names once the file has begun.

use super::Role;
use super::oddity::clipped;
use crate::{Array, Cx, ErrorKind, Record, Result, Value, View};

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

/// Whether this is a file's names, as the game or a mod holds them.
pub(super) fn are_variables(value: Value) -> bool {
    let is_bare = |value: Value| value.as_view().is_some_and(|view| view.is(Role::Variables));
    is_bare(value) || value.as_view().is_some_and(|view| is_bare(view.target()))
}

impl<'v> View<'v> {
    /// Disrupts if this view is a file's names, and `key` is not one of its `var`s.
    #[inline]
    pub(super) fn require_var(self, cx: &mut Cx<'v>, key: Value<'v>) -> Result<()> {
        let Some(name) = key.as_text().filter(|_| self.is(Role::Variables)) else { return Ok(()) };
        let vars = self.detail().as_array().and_then(|claims| claims.get(0)?.as_record());
        let why = match vars {
            Some(vars) if vars.get_own(name).is_some() => return Ok(()),
            Some(_) => "it is not a `var` at the top of that file",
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
