//! One moment, from its beginning to its end: the order of its turns, and the slices that they run in.

use super::Mode;
use crate::Machine;
use crate::replay::{Moment, MomentKind, Spot};
use crate::stopwatch::TOO_SLOW;
use crate::turns::{open, perform};
use sandpit_actors::{Event, Journal, LONG_SLICE, Reading, Turn};
use sandpit_vm::debugging::Cue;
use sandpit_vm::membrane::Scrutiny;
use sandpit_vm::{Halt, UnitId};
use std::collections::VecDeque;
use std::ops::ControlFlow;

/// What a turn is taken to cost beyond its steps.
const STEPS_PER_TURN: u64 = 500;
/// After this many seconds of a frame's own work, the machine looks whether a mod has sent the game into a loop.
const SUSPICIOUS_SECONDS: f64 = 0.5;
/// Where the tape says when a mod passed its memory, the collector must not find that sooner.
const SPARE_MEMORY: u64 = 2;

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
    pub is_games_own_delay: bool,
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
        let began = self.outlet.now();
        let first_step = self.now.vm.steps_used();
        let first_notice = self.outlet.notices.len();
        self.troubles.clear();
        self.now.vm.scrutinize(&scrutiny);
        self.open_journal(moment.readings.clone());
        for change in std::mem::take(&mut moment.changes) {
            self.make_change(change);
        }
        moment.changes = std::mem::take(&mut self.recording.changes);
        self.now.vm.refill_realms();
        let agenda = match moment.kind {
            _ if self.now.course.moments == 0 && self.recording.replay.state.is_none() => self.first_turns(),
            MomentKind::Turn => (0..moment.events.len()).map(Chore::Arrival).collect(),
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
            is_games_own_delay: false,
            recorded_at: None,
        });
    }

    fn first_turns(&self) -> VecDeque<Chore> {
        let mut mods: Vec<_> = self.now.roster.loaded().collect();
        mods.sort_by_key(|member| self.now.vm.rank(member.realm));
        let mods = mods.into_iter().filter_map(|member| Some(Chore::Mod(member.realm, member.loaded.entry()?)));
        [Chore::FirstActor].into_iter().chain(self.programs.game.entry().map(Chore::Game)).chain(mods).collect()
    }

    /// Latches the input, and gives the frame's turns in their order.
    fn begin_frame(&mut self, moment: &mut Moment) -> VecDeque<Chore> {
        let now = &mut self.now;
        now.set_frames(now.course.frames + 1);
        now.devices().begin_tick(&moment.input);
        now.screen().begin_frame();
        let timers = now.actors.tick(&mut now.vm);
        if !self.recording.mode.is_sealed_off() {
            moment.events = now.actors.arrivals(&mut now.vm);
        }
        let mut agenda = VecDeque::with_capacity(moment.events.len() + timers.len() + 2);
        agenda.extend((0..moment.events.len()).map(Chore::Arrival));
        agenda.extend(timers.into_iter().map(Chore::Timer));
        agenda.push_back(Chore::Update);
        if moment.kind == MomentKind::Frame {
            agenda.push_back(Chore::Draw);
        }
        agenda
    }

    /// Asking for it may take a call of the system, which a game with no mods is spared.
    pub(super) fn processor_time(&self) -> f64 {
        let host = &self.outlet.surroundings.host;
        if self.now.roster.has_had_mods() { host.processor_time() } else { host.now() }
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
            let has_mods = self.now.roster.has_had_mods();
            let realm = *realm;
            let before = self.now.vm.steps_used();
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
            // It has gone with a mod that it requires.
            Chore::Mod(realm, _) if self.now.vm.rank(*realm).is_none() => return None,
            Chore::Mod(realm, _) => *realm,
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
    fn look_up(&mut self, payer: u32, is_in_turn: bool) -> ControlFlow<()> {
        self.stopwatch.look(self.processor_time(), payer);
        // The tape says which mods were too slow when it was recorded.
        let is_timed = matches!(self.recording.mode, Mode::Live | Mode::Trial | Mode::Resume { .. }) && !self.follows();
        if payer == 0 || !is_timed || self.outlet.surroundings.gc_stress || self.is_watched() {
            return ControlFlow::Continue(());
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
        if is_stuck && self.can_rescue() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn has_stalled(&self, underway: &Underway) -> bool {
        match underway.longest {
            Some(longest) => self.stopwatch.seconds > longest,
            None => {
                let is_suspicious =
                    self.stopwatch.games_seconds() > SUSPICIOUS_SECONDS && !self.stopwatch.has_overrun();
                is_suspicious
                    && !underway.is_games_own_delay
                    && self.stepping.is_none()
                    && self.now.course.moments > 0
                    && self.can_rescue()
            }
        }
    }

    fn end_moment(&mut self, underway: Underway) -> Outcome {
        let Underway { mut moment, turn, began, first_step, first_notice, .. } = underway;
        let is_frame = moment.kind != MomentKind::Turn && self.now.has_frames();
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
