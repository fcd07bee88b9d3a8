//! The pure built-ins and standard modules that are written in Rust. Those that call back are in `engine/image/`.
//!
//! Each keeps three rules. It reads containers through [`sandpit_vm::Cx::plain`], so that it works on views. It charges
//! steps for work that grows with its input, and reserves memory before building anything large outside the heap. And it
//! never recurses on the depth of a value.

mod arguments;
mod arrays;
mod blobs;
mod calls;
mod coroutines;
pub mod json;
mod kinds;
mod maps;
mod math;
mod noise;
mod numbers;
mod numerals;
mod output;
mod patterns;
pub mod random;
mod records;
mod searching;
mod showing;
mod sorting;
mod texts;

pub use output::{Output, Terminal};
pub use showing::shown;

use random::Generator;
use sandpit_vm::{Binding, Blob, Coroutine, Function, Logical, Map, Number, Rest, Text, Value, Whole, bind};

/// The global built-ins.
pub const CORE: &[Binding] = sandpit_format::core_calls!(bind);
/// The standard modules.
pub const MODULES: &[Binding] = sandpit_format::module_calls!(bind);
/// The opaque values that these make.
pub static SPECIES: [sandpit_vm::portable::Species; 2] = [random::SPECIES, patterns::SPECIES];
