//! How many frames a tick plays: one, but for keeping level with the other players and with the clock.
//!
//! If consoles could only wait for each other, every hiccup of any of them would be lost to all for good. So one that
//! has lost time makes it up, unless it is ahead of somebody already.

use std::time::Duration;

const FRAMES_PER_SECOND: f32 = 60.0;
/// A console that is this many frames ahead of another lets one tick in so many pass.
const TOO_FAR_AHEAD: f32 = 3.0;
const TICKS_BETWEEN_WAITS: u32 = 4;
/// One that is less far ahead than this, and has lost time, plays two frames at one tick in so many.
const LEVEL: f32 = 1.0;
const TICKS_BETWEEN_HURRIES: u32 = 15;
/// Time that is lost beyond these frames stays lost.
const MOST_OWED: f32 = 120.0;
/// How much of a lead is believed at once, since packets come unevenly.
const TRUST: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Leveller {
    ticks: u32,
    lead: f32,
    /// `None` until the first frame.
    last_tick: Option<Duration>,
    owed: f32,
    /// The least of late. Ticks may come in bursts, which is no loss.
    surely_owed: f32,
}

impl Leveller {
    /// `lead` is how many frames this console seems to be ahead of the hindmost.
    pub fn frames_due(&mut self, now: Duration, lead: f32) -> usize {
        self.surely_owed = self.surely_owed.min(self.owed);
        let passed = now.saturating_sub(self.last_tick.replace(now).unwrap_or(now));
        self.owed = (self.owed + passed.as_secs_f32() * FRAMES_PER_SECOND).min(MOST_OWED);
        self.lead += (lead - self.lead) * TRUST;
        self.ticks = self.ticks.wrapping_add(1);

        let may_hurry = self.ticks.is_multiple_of(TICKS_BETWEEN_HURRIES);
        let has_lost_time = may_hurry && std::mem::replace(&mut self.surely_owed, MOST_OWED) >= 1.0;
        if self.lead >= TOO_FAR_AHEAD && self.ticks.is_multiple_of(TICKS_BETWEEN_WAITS) {
            self.lead -= 1.0;
            0
        } else if has_lost_time && self.lead < LEVEL {
            2
        } else {
            1
        }
    }

    pub fn count_frame(&mut self) {
        self.owed = (self.owed - 1.0).max(-MOST_OWED);
    }
}
