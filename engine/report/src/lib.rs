//! Errors as data, and the one renderer that shows them.
//!
//! A [`Diagnostic`] carries its own excerpt, so it can be stored, sent to another thread or printed as JSON
//! long after the file it is about has changed.

mod advice;
mod diagnostic;
mod habits;
mod misreading;
mod place;
mod render;
mod suggest;
mod terminal;

pub use advice::without_commands;
pub use diagnostic::{Diagnostic, Related, Severity};
pub use habits::{habit_of_field, habit_of_name};
pub use misreading::misread;
pub use place::{Place, SourceFile};
pub use render::{eprint, render};
pub use suggest::{did_you_mean, suggest};
pub use terminal::{harmless, harmless_line};
