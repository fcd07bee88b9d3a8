//! Going back, and what a game does when a moment will not end.

use crate::Session;
use sandpit_machine::Busy;

impl Session {
    /// What the game has put down so that its window can be drawn. The next frame goes on with that.
    pub fn busy(&self) -> Option<Busy> {
        self.machine.busy().filter(|_| !self.is_held())
    }

    /// Turns a turn that has not ended into a crash that names its line, or gives up a search for a guilty mod.
    pub fn break_off(&mut self) {
        self.machine.break_off();
        self.tell();
    }

    /// Lets a turn that was broken off go on.
    pub fn carry_on(&mut self) {
        if self.machine.carry_on() {
            self.forget_crash();
        }
    }

    /// Says that the last frame has been shown, and that there is time until the next.
    pub fn rest(&mut self) {
        self.machine.rest();
    }

    /// Whether its author lets players rewind and freeze it, and nobody else is playing.
    pub fn allows_rewind(&self) -> bool {
        !self.plan().forbids_rewind && self.gathering.is_none()
    }

    /// The play so far.
    pub fn replay(&mut self) -> crate::Replay {
        self.hold_party();
        self.machine.replay()
    }

    /// Whether a replay is at the controls.
    pub fn is_replay(&self) -> bool {
        self.launch.options.replay.is_some()
    }

    pub fn frames_to_rewind(&self) -> u64 {
        if self.way_back.is_some() { 0 } else { self.machine.frames_to_rewind() }
    }

    /// Goes one frame back, unless there is none to go back to. The next frame plays on from there.
    pub fn rewind(&mut self) -> bool {
        let has_gone = self.way_back.is_none() && !self.is_held() && self.machine.rewind();
        if has_gone {
            self.forget_crash();
        }
        has_gone
    }

    /// Takes back this many frames at once, or as many as rewind can.
    pub fn go_back(&mut self, frames: u64) {
        if self.way_back.is_none() && self.machine.go_back(frames) {
            self.forget_crash();
        }
    }
}
