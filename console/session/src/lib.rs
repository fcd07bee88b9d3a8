//! Runs a machine for a user: options, home folder, and everything that needs no window.

mod bisect;
mod builder;
mod capture;
mod crash;
mod desktop;
mod ending;
mod errands;
pub mod files;
mod home;
pub mod interrupt;
pub mod language;
mod launch;
mod mods;
mod options;
mod outside;
mod overseer;
mod pictures;
mod printer;
mod rehearsal;
mod reload;
mod saves;
mod script;
mod session;
mod settings;
mod states;
mod stats;
pub mod terminal;
mod time_travel;
mod together;
mod transcript;

pub use bisect::{Progress, Verdict, bisect};
pub use builder::{Builder, Built, Failure, Wanted};
pub use capture::{Gif, read_png, write_png};
pub use files::read_replay;
pub use home::home;
pub use launch::Launch;
pub use options::{Assignment, Form, RunOptions};
pub use overseer::Overseer;
pub use pictures::{LONGEST_SIDE, decode_png};
pub use rehearsal::rehearse;
pub use reload::Applied;
pub use sandpit_machine::together::{Order, Standing, Tally};
pub use sandpit_machine::{
    Busy, Crash, Errand, Extension, Fault, Hosted, Lineup, Machine, ModCost, ModState, ModStatus, Notice, NoticeKind,
    Openings, Replay, SaveState, State, Stats, Stop, play_time,
};
pub use sandpit_saves::{Backup, backups};
pub use saves::Bereft;
pub use script::perform;
pub use session::Session;
pub use settings::SettingStatus;
pub use states::{Slot, read_state};
pub use together::{Company, REFUSED};
pub use transcript::{Listener, Said, Transcript};
