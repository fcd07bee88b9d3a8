//! Readings: what a call learns from outside the heap at once, such as the time. A replay must hold each one.

use std::collections::VecDeque;

use sandpit_kernel::{Kind, Mark};
use sandpit_vm::{Cx, Result, Value};
use serde::{Deserialize, Serialize};

use crate::datum::Datum;
use crate::parcel::Parcel;
use crate::state::State;

/// About 100,000 readings in one frame. A loop that spins on the clock takes more, and a replay leaves the rest out.
const MAX_JOURNAL_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    /// The game (0) or mod that took it.
    pub realm: u32,
    endowment: u8,
    parcel: Parcel,
    failed: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Journal {
    #[default]
    Off,
    Record(Vec<Reading>),
    /// Nothing has an effect outside the heap: readings come from here, and events from the replay.
    Play(VecDeque<Reading>),
}

impl Journal {
    pub fn is_playing(&self) -> bool {
        matches!(self, Journal::Play(_))
    }
}

/// Gives what `take` gives, or disrupts with its failure, and marks the heap with `mark`. In a replay `take` is not
/// called; and if the replay has no such reading, as when it is run with fewer mods, the result is `None`.
pub fn reading<'v>(
    cx: &mut Cx<'v>,
    endowment: Kind,
    mark: Mark,
    take: impl FnOnce() -> std::result::Result<Datum, Datum>,
) -> Result<Option<Value<'v>>> {
    cx.add_mark(mark);
    if !matches!(endowment, Kind::Clock | Kind::Cores | Kind::Args) {
        cx.host::<State>()?.note_outside_use();
    }
    let realm = cx.realm();
    let endowment = endowment as u8;
    let reading = match cx.host::<State>()?.journal() {
        Some((Journal::Play(readings), _)) => {
            let found = readings.iter().position(|reading| (reading.realm, reading.endowment) == (realm, endowment));
            let passed = found.unwrap_or(readings.len());
            let reading = found.and_then(|at| readings.remove(at));
            cx.charge(passed)?;
            let Some(reading) = reading else { return Ok(None) };
            reading
        }
        journal => {
            let outcome = take();
            let is_recording = matches!(journal, Some((Journal::Record(_), _)));
            if let (Ok(Datum::Number(number)), false) = (&outcome, is_recording) {
                return Ok(Some((*number).into()));
            }
            let reading =
                Reading { realm, endowment, failed: outcome.is_err(), parcel: outcome.unwrap_or_else(|it| it).into() };
            if let Some((Journal::Record(readings), journal_bytes)) = journal {
                let earlier = if readings.is_empty() { 0 } else { *journal_bytes };
                *journal_bytes = earlier + size_of::<Reading>() as u64 + reading.parcel.weight();
                readings.extend((*journal_bytes <= MAX_JOURNAL_BYTES).then(|| reading.clone()));
            }
            reading
        }
    };
    let value = reading.parcel.unpack(cx)?;
    if reading.failed { Err(cx.disrupt(value)) } else { Ok(Some(value)) }
}
