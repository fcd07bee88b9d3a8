//! What a game prints. A line is said once, however often its moment is played.

use crate::{Host, Terminal};
use parking_lot::Mutex;
use sandpit_report::Diagnostic;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const MOST_LINES_REMEMBERED: usize = 100_000;

/// The host's terminal, which is silent while the machine goes over frames that have been played before.
pub(crate) struct Voice {
    host: Arc<dyn Host>,
    is_muted: AtomicBool,
    /// Only where a moment may be undone and done again.
    lines: Option<Mutex<Lines>>,
    /// What has been said in a frame that may be rolled back.
    held_back: Mutex<Vec<Line>>,
    is_holding_back: AtomicBool,
}

pub(crate) enum Line {
    Printed(String),
    Logged(String),
    Reported(Box<Diagnostic>),
}

/// Hashes of lines, with how often each was said.
#[derive(Default)]
struct Lines {
    of_this_moment: HashMap<u64, usize>,
    /// Said by an attempt at this moment that has been undone.
    said_already: HashMap<u64, usize>,
    can_be_undone: bool,
    will_be_undone: bool,
}

impl Voice {
    pub fn new(host: Arc<dyn Host>, is_muted: bool, may_repeat: bool) -> Self {
        let lines = may_repeat.then(Mutex::default);
        Self { host, is_muted: is_muted.into(), lines, held_back: Mutex::default(), is_holding_back: false.into() }
    }

    pub fn hold_back(&self) {
        self.is_holding_back.store(true, Ordering::Relaxed);
    }

    pub fn take_held_back(&self) -> Vec<Line> {
        self.is_holding_back.store(false, Ordering::Relaxed);
        std::mem::take(&mut self.held_back.lock())
    }

    pub fn say(&self, lines: Vec<Line>) {
        for line in lines {
            match line {
                Line::Printed(line) => self.host.print(&line),
                Line::Logged(line) => self.host.log(&line),
                Line::Reported(disruption) => self.host.report(*disruption),
            }
        }
    }

    pub fn report(&self, disruption: Diagnostic) {
        let line = || Line::Reported(Box::new(disruption.clone()));
        if !self.is_muted.load(Ordering::Relaxed) && !self.keep_if_holding_back(line) {
            self.host.report(disruption);
        }
    }

    /// Says whether it has.
    fn keep_if_holding_back(&self, line: impl FnOnce() -> Line) -> bool {
        let is_holding_back = self.is_holding_back.load(Ordering::Relaxed);
        if is_holding_back {
            self.held_back.lock().push(line());
        }
        is_holding_back
    }

    pub fn mute(&self, is_muted: bool) {
        self.is_muted.store(is_muted, Ordering::Relaxed);
    }

    pub fn begin_moment(&self, can_be_undone: bool) {
        if let Some(mut lines) = self.lines.as_ref().map(Mutex::lock) {
            lines.can_be_undone = can_be_undone;
            lines.will_be_undone = false;
        }
    }

    pub fn end_moment(&self) {
        self.lines.iter().for_each(|lines| *lines.lock() = Lines::default());
    }

    /// The moment will be done again, and is not to repeat what it has said.
    pub fn undo_moment(&self) {
        if let Some(mut lines) = self.lines.as_ref().map(Mutex::lock) {
            lines.said_already = std::mem::take(&mut lines.of_this_moment);
        }
    }

    fn should_say(&self, line: &str) -> bool {
        if self.is_muted.load(Ordering::Relaxed) {
            return false;
        }
        let Some(mut lines) = self.lines.as_ref().map(Mutex::lock) else { return true };
        if lines.will_be_undone {
            return false;
        }
        let hash = sandpit_format::fold(1, line.as_bytes());
        if lines.of_this_moment.len() < MOST_LINES_REMEMBERED {
            *lines.of_this_moment.entry(hash).or_default() += 1;
        }
        let Some(times @ 1..) = lines.said_already.get_mut(&hash) else { return true };
        *times -= 1;
        false
    }
}

impl Terminal for Voice {
    fn print(&self, line: &str) {
        if self.should_say(line) && !self.keep_if_holding_back(|| Line::Printed(line.into())) {
            self.host.print(line);
        }
    }

    fn log(&self, line: &str) {
        if self.should_say(line) && !self.keep_if_holding_back(|| Line::Logged(line.into())) {
            self.host.log(line);
        }
    }

    fn doubt(&self) {
        self.lines.iter().map(Mutex::lock).for_each(|mut lines| lines.will_be_undone = lines.can_be_undone);
    }
}
