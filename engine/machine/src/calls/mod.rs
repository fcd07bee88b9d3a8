//! The Rust side of `$frame`, `$mods`, `$game`, `$inside` and `caretaker`. The rest is pit, in the engine image's `mods.cm`.

mod inside;
mod realms;
mod stage;
mod views;

pub(crate) use stage::{Seat, Stage};

use sandpit_vm::{Array, Binding, Function, Handle, Logical, Record, Text, Value, Whole, bind};

pub(crate) const BINDINGS: &[Binding] = sandpit_format::mod_calls!(bind);
