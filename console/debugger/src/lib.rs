//! The debugger: breakpoints, steps forwards and back, variables, and the line that last wrote a value.
//!
//! A [`Debugger`] oversees a session. It never blocks: each time that it is attended to, it does a little of what it
//! has been asked, so a window stays alive while the past is searched. The workshop and [`dap`] are its two faces.

mod breakpoints;
mod control;
pub mod dap;
mod expression;
mod files;
mod inspection;
mod journey;
mod prompt;
mod showing;

pub use breakpoints::Breakpoint;
pub use control::{Debugger, Event, Motion, Reason, Stop};
pub use files::File;
pub use inspection::{Scopes, StackFrame};
pub use prompt::Prompt;
pub use showing::Shown;
