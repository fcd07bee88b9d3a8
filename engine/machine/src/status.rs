//! What a running console tells whoever shows it: its state, its mods, notices and costs.

use sandpit_report::{Diagnostic, Place};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Debug)]
pub enum State {
    Running,
    /// The game stopped itself, or has nothing left to wait for.
    Ended,
    Crashed(Box<Crash>),
}

/// A disruption that nobody handled, or a limit that the game passed.
#[derive(Clone, Debug)]
pub struct Crash {
    /// Cause, place, excerpt, package and call stack.
    pub report: Diagnostic,
    pub fault: Fault,
    /// The mods that the game started with, in load order.
    pub mods: Vec<String>,
    /// Those that its save has been played with, and that it started without.
    pub missing_mods: Vec<String>,
    /// Whether it was only [broken off](crate::Machine::break_off).
    pub can_go_on: bool,
}

/// Something that has outlasted the host's patience.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Busy {
    /// A moment that has run for this long.
    Turn(Duration),
    /// A fault is being looked into or undone. This is how far that has come, from 0 to 1.
    Rescue(f32),
}

/// So many frames, as "1 frame", "2.5 seconds" or "3 minutes 20 seconds".
pub fn play_time(frames: u64) -> String {
    let count = |number: u64, unit: &str| format!("{number} {unit}{}", if number == 1 { "" } else { "s" });
    match frames / 60 {
        0 => count(frames, "frame"),
        1..10 => format!("{:.1} seconds", frames as f64 / 60.0),
        seconds @ 10..120 => count(seconds, "second"),
        seconds => format!("{} {}", count(seconds / 60, "minute"), count(seconds % 60, "second")),
    }
}

/// Enough of a failure to tell whether it has happened again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// The mod that was unloaded for it; `None` when the game itself stopped.
    pub unloaded: Option<String>,
    pub message: String,
    pub place: Option<Place>,
    /// Whether it was a limit, which can strike on any line of a loop.
    pub is_limit: bool,
    /// 0 before the first frame.
    pub frame: u64,
}

impl Fault {
    pub(crate) fn of(report: &Diagnostic, is_limit: bool, frame: u64) -> Self {
        let message = report.message.to_string();
        let place = report.place.as_deref().cloned();
        Self { unloaded: None, message, place, is_limit, frame }
    }

    /// Messages hold values, which may differ, so the same line failing is taken for the same fault.
    pub fn is_like(&self, other: &Fault) -> bool {
        let line = |fault: &Fault| fault.place.as_ref().map(|place| (place.file.clone(), place.line));
        let is_alike = if self.is_limit { self.message == other.message } else { line(self) == line(other) };
        is_alike && self.unloaded == other.unloaded && self.is_limit == other.is_limit
    }
}

/// Something that the player should be told while the game plays on.
#[derive(Clone, Debug)]
pub struct Notice {
    /// The mod that it is about.
    pub about: Option<String>,
    pub report: Diagnostic,
    pub kind: NoticeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    Plain,
    /// The mod keeps the game under its frame rate.
    Slow,
    /// The mod was to blame for a fault, and so many frames have been taken back. The player should get a pause.
    Rescue {
        frames_back: u64,
    },
}

impl Notice {
    pub fn new(about: Option<String>, report: Diagnostic) -> Self {
        Self { about, report, kind: NoticeKind::Plain }
    }
}

#[derive(Clone, Debug)]
pub struct ModStatus {
    pub name: String,
    pub version: String,
    pub state: ModState,
    /// The grants that its code uses and still holds, such as `$screen` or `$fs:write:./overlay`.
    pub grants: Vec<String>,
    /// The game's hooks that it wraps.
    pub hooks: Vec<String>,
    pub cost: ModCost,
}

#[derive(Clone, Debug)]
pub enum ModState {
    Loaded,
    /// Switched off by the player, or stopped by itself.
    Off,
    /// It could not be built, failed while running, or needs a mod that did.
    Failed(Box<Diagnostic>),
}

/// What a mod costs. Steps and time are means per frame over about the last second.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ModCost {
    pub steps: u64,
    pub total_steps: u64,
    /// Its share, by steps, of the frame's time.
    pub time: Duration,
    /// Bytes that only it reaches, plus those that it has copied into the game.
    pub memory: usize,
}

/// What a game has opened to mods so far.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Openings {
    /// Each hook, with the mods that wrap it from innermost to outermost.
    pub hooks: Vec<(String, Vec<String>)>,
    /// The same for the functions that mods name with `$inside`.
    pub functions: Vec<(String, Vec<String>)>,
    pub events: Vec<String>,
    pub exposed: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub frames: u64,
    /// How long the last 240 frames took to update, draw and mix, oldest first.
    pub frame_times: Vec<Duration>,
    /// The steps of the last frame, the mods' included.
    pub steps: u64,
    pub total_steps: u64,
    pub heap_bytes: usize,
    pub actors: usize,
    pub history: HistoryStats,
}

/// What going back in time costs.
#[derive(Clone, Debug, Default)]
pub struct HistoryStats {
    pub checkpoints: Timing,
    pub restores: Timing,
    /// From a fault, or a mod's passing a limit, until the game could go on.
    pub rescues: Timing,
    /// Of the checkpoints that are kept now.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub count: u32,
    pub total: Duration,
    pub longest: Duration,
}

impl Timing {
    pub(crate) fn add(&mut self, seconds: f64) {
        let time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.count = self.count.saturating_add(1);
        self.total += time;
        self.longest = self.longest.max(time);
    }
}
