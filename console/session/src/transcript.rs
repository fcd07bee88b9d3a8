//! The latest of what a program has printed and logged, for a window to show.

use parking_lot::Mutex;
use sandpit_report::Diagnostic;
use std::collections::VecDeque;
use std::sync::Arc;

const MOST_ENTRIES: usize = 1000;
const LONGEST_ENTRY: usize = 4000;

pub enum Said {
    Printed(String),
    Logged(String),
    /// A disruption that did not stop the game, such as another actor's.
    Reported(Diagnostic),
}

/// Any thread may call it. A line comes whole, with its line break.
pub type Listener = Arc<dyn Fn(Said) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<VecDeque<Said>>>);

impl Transcript {
    pub(crate) fn add(&self, said: Said) {
        let mut entries = self.0.lock();
        if entries.len() == MOST_ENTRIES {
            entries.pop_front();
        }
        entries.push_back(said);
    }

    pub(crate) fn add_text(&self, kind: fn(String) -> Said, text: &str) {
        let text = text.strip_suffix('\n').unwrap_or(text);
        let kept = &text[..text.floor_char_boundary(LONGEST_ENTRY)];
        self.add(kind(if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }));
    }

    /// What has been said since this was last asked, the oldest first.
    pub fn take(&self) -> VecDeque<Said> {
        std::mem::take(&mut self.0.lock())
    }
}
