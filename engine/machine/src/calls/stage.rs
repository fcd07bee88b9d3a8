//! The host slot through which the machine and the first actor reach each other.

use crate::Notice;
use sandpit_report::Diagnostic;
use sandpit_vm::{Cx, ErrorKind, Record, Result, Root, Text, Value};
use std::collections::{BTreeMap, BTreeSet};

/// How many warnings a mod can raise in one run.
const MAX_WARNINGS: usize = 20;

#[derive(Clone, Default)]
pub(crate) struct Stage {
    /// The record that `first.ce` made.
    pub record: Option<Root>,
    pub has_frames: bool,
    /// The game (0) and each loaded mod, by realm.
    pub seats: BTreeMap<u32, Seat>,
    pub realms: BTreeMap<String, u32>,
    pub notices: Vec<Notice>,
}

#[derive(Clone)]
pub(crate) struct Seat {
    pub name: String,
    /// The view that others get of what it has exposed, or null.
    pub exposed: Root,
    /// The mods that its manifest requires, or can use.
    pub dependencies: Vec<String>,
    pub warnings: BTreeSet<Box<str>>,
}

impl Stage {
    pub fn of<'c>(cx: &'c mut Cx, asker: &str) -> Result<&'c mut Stage> {
        if cx.try_host::<Stage>().is_none() {
            return Err(cx.raise(ErrorKind::Capability, format!("only the first actor can use {asker}")));
        }
        // Policy can grant these to anyone, but each acts for the one side of the boundary.
        let is_for_mods = matches!(asker, "$game" | "$inside");
        let is_mod = cx.realm() != 0;
        if is_for_mods && !is_mod {
            let raised = cx.raise(ErrorKind::Capability, format!("only a mod can use {asker}"));
            return Err(cx.with_help(raised, "give its pit.toml a [mod] table; --mod then loads it beside its game"));
        } else if is_mod && !is_for_mods {
            return Err(cx.raise(ErrorKind::Capability, format!("only the game can use {asker}")));
        }
        cx.host()
    }

    /// A member of the first actor's record.
    pub fn part<'v>(cx: &mut Cx<'v>, name: &str) -> Value<'v> {
        let root = cx.try_host::<Stage>().and_then(|stage| stage.record);
        root.and_then(|root| cx.rooted(root).as_record()).map_or(Value::NULL, |stage| stage.get(name))
    }

    /// Passes on a warning about a mod, unless it has been given before.
    pub fn warn(&mut self, realm: u32, report: Diagnostic) {
        let Some(seat) = self.seats.get_mut(&realm).filter(|seat| seat.warnings.len() < MAX_WARNINGS) else { return };
        let place = report.place.as_ref().map(ToString::to_string).unwrap_or_default();
        if seat.warnings.insert(format!("{place} {}", report.message).into()) {
            self.notices.push(Notice::new(Some(seat.name.clone()), report));
        }
    }
}

pub(super) fn take<'v>(cx: &mut Cx<'v>, stage: Record<'v>) -> Result<()> {
    let root = cx.root(stage);
    cx.host::<Stage>()?.record = Some(root);
    Ok(())
}

pub(super) fn get<'v>(cx: &mut Cx<'v>, asker: Text<'v>) -> Result<Option<Value<'v>>> {
    let root = Stage::of(cx, asker.as_str())?.record;
    Ok(root.map(|root| cx.rooted(root)))
}

pub(super) fn begin_frames(cx: &mut Cx) -> Result<()> {
    cx.host::<Stage>()?.has_frames = true;
    sandpit_actors::count_ticks(cx)
}

pub(super) fn warn<'v>(cx: &mut Cx<'v>, message: Text<'v>) -> Result<()> {
    warn_here(cx, message.as_str())
}

pub(super) fn warn_here(cx: &mut Cx, message: &str) -> Result<()> {
    let realm = cx.realm();
    if cx.host::<Stage>()?.seats.get(&realm).is_some_and(|seat| seat.warnings.len() < MAX_WARNINGS) {
        // Finding the place reads the source, which a mod could ask for in a loop.
        cx.charge(50_000)?;
        let message = &message[..message.floor_char_boundary(2000)];
        let report = Diagnostic { place: cx.here().map(Box::new), ..Diagnostic::warning(message) };
        cx.host::<Stage>()?.warn(realm, report);
    }
    Ok(())
}
