//! Whole-console tests: the formatter, the language server, editor files, and the compiler against itself.

mod debugging;
mod differential;
mod editors;
mod fmt;
mod generator;
mod manuals;
mod modded;
mod playthrough;
mod slips;
