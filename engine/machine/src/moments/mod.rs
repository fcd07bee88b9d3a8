//! How time passes: the start, frames and waits, each a moment that a replay can hold.
//!
//! A moment is a list of turns, and can be put down between any two slices of one. So a host that must stay alive
//! gives the machine some patience, and calls again while it is [`busy`](Machine::busy).

mod breaking;
mod underway;

pub(crate) use underway::{Outcome, Underway};

use crate::going_back::CatchUp;
use crate::replay::{Moment, MomentKind};
use crate::rescue::{Inquiry, Rescued};
use crate::rewind::Scrub;
use crate::turns::open;
use crate::{Busy, Machine, State};
use sandpit_devices::input::Input;
use std::time::Duration;

/// Where a machine's moments come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Live,
    Replay,
    Trial,
    /// A game that was not alone needs its children and requests back, so those really happen again.
    Resume {
        is_alone: bool,
    },
    /// Its own tape is played again to be looked at, and the result will be thrown away.
    Review,
    /// Its own tape is played again on the way to a moment that it goes on from.
    CatchUp,
}

impl Mode {
    /// Whether nothing has an effect outside the machine, and all that comes in comes from a tape.
    pub fn is_sealed_off(self) -> bool {
        !matches!(self, Mode::Live | Mode::Resume { is_alone: false })
    }

    /// Whether the user has seen these moments already.
    pub fn is_muted(self) -> bool {
        matches!(self, Mode::Resume { .. } | Mode::Review | Mode::CatchUp)
    }
}

/// Something that takes more than one moment, and in whose course the game is at no particular time.
pub(crate) enum Task {
    Rewinding(Scrub),
    Inquiring(Box<Inquiry>),
    CatchingUp(Box<CatchUp>),
}

impl Task {
    pub fn rescued(&self) -> Option<&Rescued> {
        match self {
            Task::Rewinding(_) => None,
            Task::Inquiring(inquiry) => Some(&inquiry.rescued),
            Task::CatchingUp(way) => way.rescued(),
        }
    }
}

impl Machine {
    /// Runs the game's first turn, and then each mod's.
    pub fn start(&mut self) {
        if self.recording.replay.state.is_some() {
            self.resume_from_state();
        }
        let may_rescue = self.options.rescues && self.recording.mode != Mode::Replay;
        let may_go_back = self.now.roster.has_had_mods() || self.options.rewinds;
        if (may_rescue && may_go_back) || self.is_watched() {
            self.add_checkpoint(0);
        }
        let mut moment = self.recording.player.next().unwrap_or_default();
        self.drop_outdated_failures(&mut moment);
        self.pass(Moment { kind: MomentKind::Turn, ..moment });
    }

    /// Runs one frame, and draws it if asked. While there is a replay to follow, that decides instead. A machine that is
    /// busy goes on with that, and leaves the input.
    pub fn frame(&mut self, input: &Input, drawn: bool) {
        if self.busy().is_some() {
            return self.work();
        }
        self.stop_rewinding();
        if self.is_replaying() {
            return self.replay_moment();
        } else if !self.now.has_frames() {
            return self.poll();
        }
        let input = if self.recording.mode == Mode::Replay { Input::default() } else { input.clone() };
        self.pass(Moment {
            input,
            kind: if drawn { MomentKind::Frame } else { MomentKind::Tick },
            ..Moment::default()
        });
    }

    pub fn is_replaying(&self) -> bool {
        !self.recording.player.is_over()
    }

    pub fn replay_moment(&mut self) {
        if self.busy().is_some() {
            return self.work();
        }
        let Some(mut moment) = self.recording.player.next() else { return self.go_live_if_resumed() };
        self.drop_outdated_failures(&mut moment);
        if !self.recording.mode.is_sealed_off() {
            self.wait();
            self.now.actors.settle(if moment.events.is_empty() { 0.0 } else { 1.0 / 60.0 });
        }
        if self.recording.mode.is_sealed_off() || moment.kind != MomentKind::Turn {
            self.pass(moment);
        }
        self.go_live_if_resumed();
    }

    /// Plays a replay's next moment, or past its end a frame with the buttons as they last were.
    pub fn play_on(&mut self) {
        let input = self.now.devices().last_input().held_on();
        if self.is_replaying() { self.replay_moment() } else { self.frame(&input, true) }
    }

    /// Gives up the rest of the way back after a reload, and goes on live from here.
    pub fn skip_resuming(&mut self) {
        if matches!(self.recording.mode, Mode::Resume { .. }) {
            self.recording.player = Default::default();
            self.go_live_if_resumed();
        }
    }

    fn go_live_if_resumed(&mut self) {
        let has_arrived = !self.is_replaying() && self.busy().is_none() && self.now.is_running();
        if matches!(self.recording.mode, Mode::Resume { .. }) && has_arrived {
            self.set_mode(Mode::Live);
            self.write_whole_saves();
        }
    }

    pub(crate) fn set_mode(&mut self, mode: Mode) {
        self.recording.mode = mode;
        self.outlet.surroundings.voice.mute(mode.is_muted());
        self.now.vm.world().deafen(mode.is_muted());
    }

    /// Handles events as they come, until the program asks for frames, has a notice to give, is busy, or ends.
    pub fn wait(&mut self) {
        if self.stepping.is_some() {
            return self.wait_in_step();
        }
        self.work();
        while self.now.is_running() && !self.now.has_frames() && self.outlet.notices.is_empty() && self.busy().is_none()
        {
            let is_sealed_off = self.recording.mode.is_sealed_off();
            if is_sealed_off && self.is_replaying() {
                self.replay_moment();
                continue;
            }
            let event = if is_sealed_off { None } else { self.now.actors.wait(&mut self.now.vm) };
            match event {
                Some(event) if self.recording.recorder.is_none() => self.turn(|cx| open(cx, &event)),
                Some(event) => self.pass(Moment { events: vec![event], ..Moment::default() }),
                None => self.now.course.state = State::Ended,
            }
        }
    }

    /// As [`Machine::wait`], for a host that must not block: handles only the events that have come.
    pub fn poll(&mut self) {
        if self.recording.mode.is_sealed_off() || self.busy().is_some() {
            return self.replay_moment();
        }
        let events = self.now.actors.poll(&mut self.now.vm);
        if !events.is_empty() {
            self.pass(Moment { events, ..Moment::default() });
        }
    }

    /// As [`Machine::wait`], for a host that has other things to see to after so long.
    pub fn wait_at_most(&mut self, limit: Duration) {
        if self.busy().is_some() || self.recording.mode.is_sealed_off() && self.is_replaying() {
            return self.replay_moment();
        }
        let events = match self.recording.mode.is_sealed_off() {
            true => None,
            false => self.now.actors.wait_at_most(&mut self.now.vm, limit.as_secs_f64()),
        };
        match events {
            Some(events) if events.is_empty() => {}
            Some(events) => self.pass(Moment { events, ..Moment::default() }),
            None => self.now.course.state = State::Ended,
        }
    }

    /// Lets the other actors and requests finish what they are doing, for up to this long.
    pub fn wait_for_others(&mut self, at_most: Duration) {
        if self.task.is_none() && !self.now.vm.world().is_halted() {
            self.now.actors.settle(at_most.as_secs_f64());
        }
    }

    fn pass(&mut self, moment: Moment) {
        if self.now.is_running() && (moment.kind == MomentKind::Turn || self.now.has_frames()) {
            self.begin_moment(moment);
            self.work();
        }
    }

    /// What the machine has put down for want of patience, if anything.
    pub fn busy(&self) -> Option<Busy> {
        match (&self.task, &self.underway) {
            (Some(Task::Inquiring(inquiry)), _) => Some(Busy::Rescue(inquiry.progress())),
            (Some(Task::CatchingUp(_)), _) => Some(Busy::Rescue(1.0)),
            (None, Some(_)) if self.now.is_running() => {
                Some(Busy::Turn(Duration::from_secs_f64(self.stopwatch.seconds)))
            }
            _ => None,
        }
    }

    /// Goes on with whatever the machine is busy with, for as long as its host has patience.
    pub fn work(&mut self) {
        self.work_until(self.options.patience.map(|patience| self.outlet.now() + patience.as_secs_f64()));
    }

    pub(crate) fn finish_work(&mut self) {
        self.work_until(None);
    }

    fn work_until(&mut self, deadline: Option<f64>) {
        while self.busy().is_some() {
            let outcome = self.underway.is_some().then(|| self.go_on(deadline));
            match (outcome, self.task.take()) {
                (Some(Outcome::PutDown), task) => return self.task = task,
                (outcome, Some(Task::Inquiring(inquiry))) => self.inquire(inquiry, outcome),
                (_, Some(Task::CatchingUp(way))) => self.catch_up(way),
                (Some(Outcome::Stalled), None) => self.look_into_stall(),
                (Some(Outcome::Over { first_notice }), None) => self.after_moment(first_notice),
                (_, task) => self.task = task,
            }
            if deadline.is_some_and(|deadline| self.task.is_some() && self.outlet.now() >= deadline) {
                return;
            }
        }
    }

    pub(crate) fn after_moment(&mut self, first_notice: usize) {
        if !self.troubles.is_empty() {
            // In a step they wait for the leader.
            if self.is_in_a_step() || self.deal_with_troubles(first_notice) {
                return;
            }
        }
        self.settle_after_moment();
    }

    /// For a moment that stands.
    pub(crate) fn settle_after_moment(&mut self) {
        if self.now.course.moments == 1 {
            self.begin_counting();
        }
        self.history.furthest_frame = self.history.furthest_frame.max(self.now.course.frames);
        self.outlet.surroundings.voice.end_moment();
        self.shorten_history();
        self.close_seam();
        self.keep_history(false);
        self.go_live_if_resumed();
    }
}
