//! What an editor needs to know about pit: as plain functions of text, and as a language server.
//!
//! Offsets and ranges are in bytes. Only [`serve`] speaks the protocol.

mod completion;
mod document;
mod game;
mod highlight;
mod inspect;
mod manual;
mod members;
mod modules;
mod references;
mod server;

pub use completion::{Completion, Offer};
pub use document::Document;
pub use highlight::{Style, highlight};
pub use inspect::{Definition, Outline};
pub use modules::{Alone, Module, Modules, Opened, Unsaved};
pub use references::{Edit, InFile, Reference, Renaming, apply};
pub use sandpit_infer::Program;
pub use server::serve;
