//! A running console: the first actor, frames, mods, replays, and going back in time.
//!
//! A [`Machine`] has no window, thread, clock or file of its own. It gets them from a [`Host`], or does without.
//!
//! ```text
//! let mut machine = Machine::new(Lineup::new(cart, mods)?, Beginning::Fresh(start), Setup::new(host))?;
//! machine.start();
//! while let State::Running = machine.state() {
//!     if machine.has_frames() { machine.frame(&input, true) } else { machine.wait() }
//!     show(machine.pixels(), machine.samples(), machine.take_notices());
//! }
//! ```

mod calls;
mod changes;
mod checkpoint;
mod clock;
mod compiling;
mod costs;
mod detention;
mod exports;
mod going_back;
mod grafting;
mod history;
mod lineup;
mod loading;
mod machine;
mod mods;
mod moments;
mod present;
mod replay;
mod rescue;
mod rewind;
mod setup;
mod states;
mod status;
mod stepping;
mod stopwatch;
mod surroundings;
mod swap;
pub mod together;
mod turns;
mod voice;

pub use checkpoint::Checkpoint;
pub use compiling::Rejection;
pub use detention::Reviewed;
pub use exports::{Errand, Stop};
pub use lineup::Lineup;
pub use machine::Machine;
pub use replay::{REPLAY_LIMIT, Replay, ReplayError, Stamp, Start};
pub use sandpit_actors::{Hosted, Interrupter};
pub use sandpit_library::Terminal;
pub use setup::{Beginning, Extension, Host, MissingMods, Saves, Settings, Setup};
pub use states::{Build, Builds, STATE_LIMIT, SaveState, StateError};
pub use status::{
    Busy, Crash, Fault, HistoryStats, ModCost, ModState, ModStatus, Notice, NoticeKind, Openings, State, Stats, Timing,
    play_time,
};
pub use stepping::{Foothold, InStep, Stepped};
