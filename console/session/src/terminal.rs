//! The terminal that a program has on Windows. Elsewhere it has its parent's or none, and there is nothing to do.

#[cfg(windows)]
mod windows;

#[cfg(not(windows))]
pub use elsewhere::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(not(windows))]
mod elsewhere {
    pub fn join_parents() {}

    pub fn close_if_own() {}

    pub(crate) fn outlast_closing() {}

    pub(crate) fn show_if_unheard(_: &[sandpit_report::Diagnostic]) {}
}
