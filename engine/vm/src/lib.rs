//! The Mach VM: values, heap, collector, interpreter and the runtime of the native form.
//!
//! A [`World`] holds what all actors share: units and their code, the built-ins, the kernel. A [`Vm`] is one actor's
//! heap, top-level variables and stack.
//!
//! Rust reaches values through a [`Cx`]. The collector runs only between instructions, never while a `Cx` exists, so a
//! [`Value`] stays put for as long as its lifetime lets it be named. A [`Root`] keeps one for longer. Rust never calls
//! into pit and waits: a built-in asks for a call with [`Cx::tail_call`] or [`Cx::call_then`], and returns.
//!
//! ```text
//! let world = World::new(kernel, &[sandpit_library::BINDINGS, …]);
//! world.add_library(prelude)?;
//! let main = world.add_units(units)?[0];
//! let mut vm = Vm::new(world);
//! vm.start(|cx| Err(cx.run_unit(main)));
//! while vm.run(1_000_000) == Run::Paused {}
//! ```

mod bind;
mod cx;
pub mod debugging;
mod failure;
mod heap;
mod interpreter;
pub mod membrane;
mod meter;
mod native;
mod operators;
pub mod portable;
mod reachable;
mod threads;
mod trace;
mod value;
mod vm;
mod word;
mod world;

pub use bind::{Arguments, Binding, FromValue, IntoValue, Logical, Number, Outcome, Rest, Whole};
pub use cx::{Continuation, Cx};
pub use failure::{ErrorKind, Failure, Halt, Raised, Result};
pub use heap::{Root, Snapshot, SnapshotRoom};
pub use interpreter::Coroutine;
pub use native::{NativeForm, Pace, native_image_target};
pub use sandpit_format::declarations::BuiltinId;
pub use sandpit_format::layout::write_number;
pub use sandpit_kernel as kernel;
pub use sandpit_kernel::Handle;
pub use threads::spawn_aside;
pub use trace::Frame;
pub use value::{Array, Blob, Blobs, Class, Function, Map, Name, Opaque, Record, Shared, Text, Unpacked, Value, View};
pub use vm::{Run, Vm};
pub use world::{Import, Key, Shape, Spender, Succession, UnitId, UnitSource, World};

/// The most words on one actor's stack: 10,000 calls deep at 200 registers each, and far deeper for usual functions.
pub const MAX_STACK_WORDS: usize = 1 << 21;
/// The most elements in an array, and keys in a map or record.
pub const MAX_ELEMENTS: usize = 1 << 28;
/// The most bytes in a text or blob.
pub const MAX_BYTES: usize = 1 << 30;
