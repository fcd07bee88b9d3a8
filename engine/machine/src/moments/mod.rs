//! How time passes: the start, frames and waits, each a moment that a replay can hold.
//!
//! A moment is a list of turns, and can be put down between any two slices of one. So a host that must stay alive
//! gives the machine some patience, and calls again while it is [`busy`](Machine::busy).

mod breaking;

use crate::going_back::CatchUp;
use crate::replay::{Moment, Pace, Spot};
use crate::rescue::{Inquiry, Rescued};
use crate::rewind::Scrub;
use crate::stopwatch::TOO_SLOW;
use crate::turns::{open, perform};
use crate::{Busy, Machine, State};
use sandpit_actors::{Event, Journal, LONG_SLICE, Reading, Turn};
use sandpit_devices::input::Input;
use sandpit_vm::debugging::Cue;
use sandpit_vm::membrane::Scrutiny;
use sandpit_vm::{Halt, UnitId};
use std::collections::VecDeque;
use std::time::Duration;

/// What a turn is taken to cost beyond its steps.
const STEPS_PER_TURN: u64 = 500;
/// After this many seconds of a frame's own work, the machine looks whether a mod has sent the game into a loop.
const SUSPICIOUS_SECONDS: f64 = 0.5;
/// Where the tape says when a mod passed its memory, the collector must not find that sooner.
const SPARE_MEMORY: u64 = 2;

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

/// A moment that has begun.
pub(crate) struct Underway {
    pub moment: Moment,
    agenda: VecDeque<Chore>,
    /// The turn in progress, and the realm that it was begun for.
    turn: Option<(Turn, u32)>,
    /// The time and the steps when it began, less any time for which it was put down.
    began: f64,
    first_step: u64,
    /// The notices from this one on are about it.
    pub first_notice: usize,
    /// How many seconds it may take before it counts as never ending, if it is a trial's.
    pub longest: Option<f64>,
    /// It has been found to be slow through no mod's fault.
    pub is_excused: bool,
    /// Where on the tape it begins, while it has been put there unfinished.
    pub recorded_at: Option<Spot>,
}

enum Chore {
    FirstActor,
    Game(UnitId),
    Mod(u32, UnitId),
    /// The event at this place in the moment.
    Arrival(usize),
    Timer(Event),
    Update,
    Draw,
}

/// How going on with a moment has ended.
pub(crate) enum Outcome {
    Over {
        first_notice: usize,
    },
    /// The host's patience has run out.
    PutDown,
    /// It has taken so long that it may never end.
    Stalled,
}

impl Machine {
    /// Runs the game's first turn, and then each mod's.
    pub fn start(&mut self) {
        if self.recording.replay.state.is_some() {
            self.resume_from_state();
        }
        let may_rescue = self.options.rescues && self.recording.mode != Mode::Replay;
        if may_rescue && (self.now.roster.last_realm > 0 || self.options.rewinds) || self.is_watched() {
            self.add_checkpoint(0);
        }
        let mut moment = self.recording.player.next().unwrap_or_default();
        self.drop_outdated_failures(&mut moment);
        self.pass(Moment { pace: Pace::Turn, ..moment });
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
        self.pass(Moment { input, pace: if drawn { Pace::Frame } else { Pace::Tick }, ..Moment::default() });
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
        if self.recording.mode.is_sealed_off() || moment.pace != Pace::Turn {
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
            match (!is_sealed_off).then(|| self.now.actors.wait(&mut self.now.vm)).flatten() {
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
        let is_sealed_off = self.recording.mode.is_sealed_off();
        match (!is_sealed_off).then(|| self.now.actors.wait_at_most(&mut self.now.vm, limit.as_secs_f64())).flatten() {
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
        if self.now.is_running() && (moment.pace == Pace::Turn || self.now.has_frames()) {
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
        if self.troubles.is_empty() || !self.is_in_a_step() && !self.deal_with_troubles(first_notice) {
            self.settle_after_moment();
        }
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

    /// Readies the journal for a moment, which has these readings if it comes from a tape.
    pub(crate) fn open_journal(&mut self, readings: Vec<Reading>) {
        let journal = self.now.actors.journal(&mut self.now.vm);
        match journal {
            _ if self.recording.mode.is_sealed_off() => *journal = Journal::Play(readings.into()),
            // A mod that was loaded since the last moment may have taken readings already.
            Journal::Record(_) => {}
            _ if self.recording.recorder.is_some() => *journal = Journal::Record(Vec::new()),
            _ => *journal = Journal::Off,
        }
    }

    /// Whether a tape or the leader says when a mod has passed its memory.
    pub(crate) fn memory_is_judged_elsewhere(&self) -> bool {
        self.recording.mode.is_sealed_off() && self.recording.settles_memory() || self.follows()
    }

    pub(crate) fn begin_moment(&mut self, moment: Moment) {
        let is_settled = self.memory_is_judged_elsewhere();
        self.begin_moment_under(
            moment,
            Scrutiny { spare_memory: if is_settled { SPARE_MEMORY } else { 0 }, ..Scrutiny::default() },
        );
    }

    /// For a trial, whose tape is this run's own.
    pub(crate) fn begin_trial_moment(&mut self, moment: Moment, scrutiny: Scrutiny) {
        self.begin_moment_under(moment, Scrutiny { spare_memory: SPARE_MEMORY, ..scrutiny });
    }

    fn begin_moment_under(&mut self, mut moment: Moment, scrutiny: Scrutiny) {
        let (began, first_step, first_notice) =
            (self.outlet.now(), self.now.vm.steps_used(), self.outlet.notices.len());
        self.troubles.clear();
        self.now.vm.scrutinize(&scrutiny);
        self.open_journal(moment.readings.clone());
        std::mem::take(&mut moment.changes).into_iter().for_each(|change| self.make_change(change));
        moment.changes = std::mem::take(&mut self.recording.changes);
        self.now.vm.refill_realms();
        let agenda = match moment.pace {
            _ if self.now.course.moments == 0 && self.recording.replay.state.is_none() => self.first_turns(),
            Pace::Turn => (0..moment.events.len()).map(Chore::Arrival).collect(),
            _ if self.now.is_running() && self.now.has_frames() => self.begin_frame(&mut moment),
            _ => VecDeque::new(),
        };
        self.stopwatch.begin_moment(self.processor_time());
        self.outlet.surroundings.voice.begin_moment(self.can_rescue());
        self.now.vm.cue(Cue::Moment(self.now.course.moments));
        self.underway = Some(Underway {
            moment,
            agenda,
            turn: None,
            began,
            first_step,
            first_notice,
            longest: None,
            is_excused: false,
            recorded_at: None,
        });
    }

    fn first_turns(&self) -> VecDeque<Chore> {
        let mut mods: Vec<_> = self.now.roster.loaded().collect();
        mods.sort_by_key(|member| self.now.vm.rank(member.realm));
        let mods = mods.into_iter().filter_map(|member| Some(Chore::Mod(member.realm, member.loaded.entry()?)));
        [Chore::FirstActor].into_iter().chain(self.programs.game.entry().map(Chore::Game)).chain(mods).collect()
    }

    fn begin_frame(&mut self, moment: &mut Moment) -> VecDeque<Chore> {
        let now = &mut self.now;
        now.set_frames(now.course.frames + 1);
        now.devices().begin_tick(&moment.input);
        now.screen().begin_frame();
        let timers = now.actors.tick(&mut now.vm);
        if !self.recording.mode.is_sealed_off() {
            moment.events = now.actors.arrivals(&mut now.vm);
        }
        let events = (0..moment.events.len()).map(Chore::Arrival).chain(timers.into_iter().map(Chore::Timer));
        events.chain([Chore::Update]).chain((moment.pace == Pace::Frame).then_some(Chore::Draw)).collect()
    }

    /// Asking for it may take a call of the system, which a game with no mods is spared.
    fn processor_time(&self) -> f64 {
        let host = &self.outlet.surroundings.host;
        if self.now.roster.last_realm > 0 { host.processor_time() } else { host.now() }
    }

    /// Goes on with the moment that is under way.
    pub(crate) fn go_on(&mut self, deadline: Option<f64>) -> Outcome {
        let Some(mut underway) = self.underway.take() else { return Outcome::PutDown };
        if underway.turn.is_some() {
            self.stopwatch.resume(self.processor_time());
        }
        while self.now.is_running() {
            let Some((turn, realm)) = &mut underway.turn else {
                let Some(chore) = underway.agenda.pop_front() else { break };
                underway.turn = self.begin_chore(chore, &underway.moment);
                continue;
            };
            let has_mods = self.now.roster.last_realm > 0;
            let (realm, before) = (*realm, self.now.vm.steps_used());
            let slice = if has_mods { self.stopwatch.slice() } else { LONG_SLICE };
            let outcome = self.now.actors.run_slice(&mut self.now.vm, turn, slice);
            let is_look_due = self.stopwatch.count(self.now.vm.steps_used() - before + STEPS_PER_TURN);
            if let Some(outcome) = outcome {
                underway.turn = None;
                self.end_turn(outcome);
                self.see_off_if_stopped(realm);
            } else if self.now.vm.world().is_halted() {
                self.underway = Some(underway);
                return Outcome::PutDown;
            }
            if !is_look_due {
                continue;
            }
            let payer = if outcome.is_some() { realm } else { self.now.vm.payer() };
            if self.look_up(payer, outcome.is_none()).is_break() {
                break;
            }
            let has_stalled = self.has_stalled(&underway);
            if has_stalled || deadline.is_some_and(|deadline| self.outlet.now() >= deadline) {
                self.underway = Some(underway);
                return if has_stalled { Outcome::Stalled } else { Outcome::PutDown };
            }
        }
        self.end_moment(underway)
    }

    fn begin_chore(&mut self, chore: Chore, moment: &Moment) -> Option<(Turn, u32)> {
        let realm = match &chore {
            Chore::Mod(realm, _) => self.now.vm.rank(*realm).map(|_| *realm)?,
            Chore::Arrival(at) => moment.events[*at].realm,
            Chore::Timer(event) => event.realm,
            _ => 0,
        };
        let first_actor = self.programs.first_actor;
        self.now.vm.cue(Cue::Turn);
        let turn = self.now.actors.begin_turn(&mut self.now.vm, |cx| match &chore {
            Chore::FirstActor => Err(cx.run_unit(first_actor)),
            Chore::Game(entry) => cx.top_level(*entry).and_then(|program| perform(cx, "start", &[program])),
            Chore::Mod(realm, entry) => crate::mods::load(cx, *realm, *entry),
            Chore::Arrival(at) => open(cx, &moment.events[*at]),
            Chore::Timer(event) => open(cx, event),
            Chore::Update => perform(cx, "update", &[]),
            Chore::Draw => perform(cx, "draw", &[]),
        });
        Some((turn, realm))
    }

    /// Holds the mods to their time. It breaks if the rest of the moment is not worth running, since it will be undone.
    fn look_up(&mut self, payer: u32, is_in_turn: bool) -> std::ops::ControlFlow<()> {
        self.stopwatch.look(self.processor_time(), payer);
        // The tape says which mods were too slow when it was recorded.
        let is_timed = matches!(self.recording.mode, Mode::Live | Mode::Trial | Mode::Resume { .. }) && !self.follows();
        if payer == 0 || !is_timed || self.outlet.surroundings.gc_stress || self.is_watched() {
            return std::ops::ControlFlow::Continue(());
        }
        let vm = &mut self.now.vm;
        self.stopwatch.last_seen.extend(vm.frame_in(payer).map(|frame| (payer, frame)));
        // A mod's doom takes effect in its own code, to which a call of the game's may never return.
        let is_stuck = is_in_turn && vm.doom_of(payer).is_some() && vm.realm() != payer;
        let over = match self.now.course.moments {
            0 => self.stopwatch.over_at_start(),
            _ => self.stopwatch.over_in_frame(|| self.now.roster.loaded().count()),
        };
        for realm in over {
            vm.doom_realm(realm, Halt::Other(TOO_SLOW.into()));
        }
        if is_stuck && self.can_rescue() {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    }

    fn has_stalled(&self, underway: &Underway) -> bool {
        match underway.longest {
            Some(longest) => self.stopwatch.seconds > longest,
            None => {
                let is_suspicious =
                    self.stopwatch.games_seconds() > SUSPICIOUS_SECONDS && !self.stopwatch.has_overrun();
                is_suspicious
                    && !underway.is_excused
                    && self.stepping.is_none()
                    && self.now.course.moments > 0
                    && self.can_rescue()
            }
        }
    }

    fn end_moment(&mut self, underway: Underway) -> Outcome {
        let Underway { mut moment, turn, began, first_step, first_notice, .. } = underway;
        let is_frame = moment.pace != Pace::Turn && self.now.has_frames();
        self.now.vm.cue(Cue::Rest);
        self.note_doomed_mods();
        if turn.is_none() {
            self.tidy();
        }
        if is_frame {
            if let Some(stepping) = &mut self.stepping {
                stepping.unmixed.clone_from(self.now.devices().mixer());
            }
            *self.now.samples = self.now.devices().mix();
        }
        self.stopwatch.end_moment(self.processor_time());
        let number = self.now.course.moments;
        self.now.course.moments += 1;
        if self.recording.mode == Mode::Review {
            return Outcome::Over { first_notice };
        }
        self.history.ledger.add(number, self.now.vm.take_deeds());
        self.history.note_duration(number, self.stopwatch.seconds);
        self.recording.greatest_mark = self.recording.greatest_mark.join(self.now.vm.mark());
        if let Journal::Record(readings) = self.now.actors.journal(&mut self.now.vm) {
            moment.readings = std::mem::take(readings);
        }
        self.recording.replay.has_events |= !moment.events.is_empty();
        if let Some(recorder) = self.recording.recorder.as_mut().filter(|_| !self.now.actors.is_interrupted()) {
            recorder.record(moment);
        }
        if is_frame && self.recording.mode != Mode::CatchUp {
            self.end_timing(began, first_step);
        }
        Outcome::Over { first_notice }
    }
}
