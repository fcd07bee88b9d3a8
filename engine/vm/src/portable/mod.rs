//! A heap as bytes that any process, form or platform can load.
//!
//! The bytes are a run of [`Piece`]s. They say what values are, and nothing of where or how they lie. An object is made
//! from earlier ones only, and whatever can change in it is filled in later, so there can be no cycle but those that
//! programs can make too. Reading trusts nothing: each object is built by the VM's own constructors, and frames are
//! checked against verified code.

mod custody;
mod frames;
mod liveness;
mod reader;
mod writer;

pub use custody::{Custody, Species};

use crate::{Handle, UnitId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Why a heap cannot be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unportable {
    /// A paused turn is at a place that cannot be described. It will have moved on after a slice or two.
    NotNow,
    /// As in "a native function".
    Holds(&'static str),
}

/// What is wrong with bytes that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged(pub &'static str);

/// Fails unless something holds.
pub fn require(holds: bool, otherwise: &'static str) -> Result<(), Damaged> {
    if holds { Ok(()) } else { Err(Damaged(otherwise)) }
}

/// What the writer and the reader must agree on, each in the terms of its own world.
#[derive(Default)]
pub struct Passport {
    /// A unit is known by its place here.
    units: Vec<UnitId>,
    numbers: FxHashMap<UnitId, u32>,
    /// The code of mods that have gone. None of it will run again, so a stand-in does for its functions.
    gone: Vec<Range<u32>>,
    species: Vec<&'static Species>,
    /// For reading: today's handle for each that the writer had.
    handles: FxHashMap<Handle, Handle>,
}

impl Passport {
    pub fn new(species: impl IntoIterator<Item = &'static Species>) -> Passport {
        Passport { species: species.into_iter().collect(), ..Passport::default() }
    }

    pub fn add_units(&mut self, units: Range<u32>) {
        for unit in units.map(UnitId) {
            self.numbers.insert(unit, self.units.len() as u32);
            self.units.push(unit);
        }
    }

    pub fn add_gone_units(&mut self, units: Range<u32>) {
        self.gone.push(units);
    }

    pub fn number_of(&self, unit: UnitId) -> Result<u32, Unportable> {
        self.numbers.get(&unit).copied().ok_or(Unportable::Holds("code that is no part of its build"))
    }

    pub fn unit(&self, number: u32) -> Result<UnitId, Damaged> {
        self.units.get(number as usize).copied().ok_or(Damaged("it names code that is not there"))
    }

    fn is_gone(&self, unit: UnitId) -> bool {
        self.gone.iter().any(|gone| gone.contains(&unit.0))
    }

    pub fn add_handle(&mut self, then: Handle, today: Handle) {
        self.handles.insert(then, today);
    }

    /// Bits alone are never a handle: one that has not been added has ended.
    pub fn handle(&self, then: Handle) -> Handle {
        self.handles.get(&then).copied().unwrap_or(then.ended())
    }
}

/// A value, or the lack of one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Ref {
    Null,
    False,
    True,
    /// A variable that has no value yet.
    Unset,
    Whole(i32),
    Number(f64),
    /// Objects are numbered as they are made.
    Object(u32),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Function {
    unit: u32,
    index: u32,
}

/// Where a piece has a count, that many [`Ref`]s follow it.
#[derive(Debug, Serialize, Deserialize)]
enum Piece<'a> {
    Text(&'a str),
    Blob {
        bytes: &'a [u8],
        is_stone: bool,
    },
    Array {
        length: u32,
    },
    Map,
    /// The keys that some records have, in order, and how many fields those have room for. Layouts have numbers of their own.
    Layout {
        room: u16,
        is_child: bool,
        count: u32,
    },
    /// One with no layout is a dictionary.
    Record {
        layout: Option<u32>,
        parent: Ref,
        has_envelope: bool,
    },
    Cell,
    /// The one value of a function that captures nothing.
    Function(Function),
    Closure {
        function: Function,
        count: u32,
    },
    Builtin {
        id: u32,
        receiver: Ref,
        member: Ref,
    },
    Module(&'a str),
    Handle(u64),
    Opaque {
        class: &'a str,
        words: [u64; 2],
        inner: Ref,
        is_read_only: bool,
    },
    Coroutine,
    View {
        view: crate::membrane::ViewTerms,
        target: Ref,
        detail: Ref,
        count: u32,
    },
    /// A map or dictionary has each key before its value, and a record its envelope last.
    Fill {
        object: u32,
        is_stone: bool,
        count: u32,
    },
    /// A coroutine that has not begun. One with neither this piece nor any frames is done.
    Fresh {
        coroutine: u32,
        body: Ref,
    },
    /// One frame of the next [`Piece::Suspended`] or [`Piece::Paused`], outermost first.
    Frame(frames::Frame),
    Suspended {
        coroutine: u32,
    },
    Paused,
    /// A unit's result, and then its top-level variables.
    Variables {
        unit: u32,
        count: u32,
    },
    Roots {
        first_free: i32,
        count: u32,
    },
    Lent {
        realm: u32,
        original: u64,
        lent: u64,
    },
    End {
        mark: u8,
    },
}
