//! Counts the lines that an actor runs, and halts it at the one that is wanted.
//!
//! The same moment always runs the same lines, so a moment and a count name a point in the play that can be found again.

use super::Cue;
use super::writes::Ledger;
use crate::interpreter::Ip;
use crate::{Frame, Vm};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// A moment may handle any number of disruptions, and only its last ones can have been fatal.
const MOST_FAILURES: usize = 4096;

/// A point in an actor's play: just before it begins this line of this moment. Lines count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct When {
    pub moment: u64,
    pub line: u64,
}

/// Why an actor has halted. There may be several reasons at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stopped {
    pub at_breakpoint: bool,
    pub after_step: bool,
    pub by_alarm: bool,
    pub by_pause: bool,
    pub after_write: bool,
    pub by_program: bool,
}

#[derive(Clone, Default)]
pub struct Tracer {
    pub now: When,
    /// False in a moment that began before anybody was counting.
    pub is_counted: bool,
    /// The line before this one, passing over those of deeper calls.
    pub previous: Option<When>,
    /// The latest line of all, and of a turn's outermost call.
    pub last_line: Option<When>,
    pub last_outermost: Option<When>,
    /// The lines that have disrupted in this moment, with where that was.
    pub failures: Vec<(When, Frame)>,
    pub alarm: Option<When>,
    pub ignores_breakpoints: bool,
    /// The program has asked to be halted at its next line.
    pub is_asked_to_halt: bool,
    pub stopped: Option<Stopped>,
    pub(super) ledger: Option<Ledger>,
    pub(super) has_written: bool,
    pub(super) is_resting: bool,
    /// The line that each call in progress has come to, with the depth of its frame, outermost first.
    begun: Vec<(usize, When)>,
    /// The deepest frame at which a step ends, and the round in which it was begun.
    step: Option<(usize, u64)>,
    /// The cell at which it has halted, whose line is counted already.
    passed: Option<Ip>,
}

impl Tracer {
    /// The line that the innermost call which is no deeper than this has come to.
    pub fn line_of_call(&self, depth: usize) -> Option<When> {
        self.begun.iter().rfind(|(begun_at, _)| *begun_at <= depth).map(|(_, when)| *when)
    }

    /// Takes over the step that another was taking, in the same play at another time.
    pub fn take_step_of(&mut self, other: &Tracer) {
        self.step = other.step;
    }

    fn begin_line(&mut self, depth: usize) {
        self.now.line += 1;
        self.last_line = Some(self.now);
        self.previous = self.line_of_call(depth).or(self.last_outermost);
        while self.begun.pop_if(|(begun_at, _)| *begun_at >= depth).is_some() {}
        if self.begun.is_empty() {
            self.last_outermost = Some(self.now);
        }
        self.begun.push((depth, self.now));
    }
}

pub(super) fn cue(vm: &mut Vm, cue: Cue) {
    if vm.world.watch.is_deaf.load(Relaxed) {
        return;
    }
    match cue {
        Cue::Moment(moment) => {
            let tracer = vm.tracer();
            (tracer.now, tracer.is_counted, tracer.is_resting) = (When { moment, line: 0 }, true, false);
            tracer.passed = None;
            tracer.failures.clear();
        }
        Cue::Turn => {
            let tracer = vm.tracer();
            tracer.begun.clear();
            // A step out of the last turn ends at the first line of this one.
            tracer.step.iter_mut().for_each(|(deepest, _)| *deepest = usize::MAX);
        }
        Cue::Rest => vm.tracer().is_resting = true,
        Cue::Failure if vm.tracer().is_resting => {}
        Cue::Failure => {
            let (depth, frame) = (vm.depth(), vm.call_stack().next());
            let tracer = vm.tracer();
            if tracer.failures.len() == MOST_FAILURES {
                tracer.failures.drain(..MOST_FAILURES / 2);
            }
            tracer.failures.extend(tracer.line_of_call(depth).zip(frame));
        }
    }
}

impl Vm {
    pub fn tracer(&mut self) -> &mut Tracer {
        if self.host_index::<Tracer>().is_none() {
            self.set_host(Tracer::default());
        }
        self.try_host().expect("it has just been given one")
    }

    /// For an actor that is between moments.
    pub fn trace_afresh(&mut self) {
        *self.tracer() = Tracer { is_resting: true, ..Tracer::default() };
    }

    /// Halts at the next line whose frame is no deeper than this, unless [`crate::World::end_steps`] comes first.
    pub fn step_to_depth(&mut self, deepest: Option<usize>) {
        let round = self.world.watch.round.load(Relaxed);
        self.tracer().step = deepest.map(|deepest| (deepest, round));
    }

    /// How far up the stack the frame in hand is.
    pub(super) fn depth(&self) -> usize {
        self.frame.words_from(self.stack.start)
    }

    #[inline(never)]
    pub(crate) fn spring_trap(&mut self, is_line: bool, is_breakpoint: bool, may_write: bool) {
        if self.world.watch.is_deaf.load(Relaxed) || self.tracer().is_resting {
            self.step();
        } else if is_line && (self.world.is_halted() || self.halts_at_line(is_breakpoint)) {
            self.cx().end_slice();
        } else if may_write {
            self.step_noting_writes();
        } else {
            self.step();
        }
    }

    fn halts_at_line(&mut self, is_breakpoint: bool) -> bool {
        let (watch, ip, depth) = (&self.shared().watch, self.ip, self.depth());
        let tracer = self.tracer();
        tracer.stopped = None;
        if tracer.passed.take() == Some(ip) {
            return false;
        }
        let next = When { line: tracer.now.line + 1, ..tracer.now };
        let stopped = Stopped {
            at_breakpoint: is_breakpoint && !tracer.ignores_breakpoints,
            after_step: tracer
                .step
                .is_some_and(|(deepest, from)| depth <= deepest && from == watch.round.load(Relaxed)),
            by_alarm: tracer.alarm.is_some_and(|alarm| alarm <= next),
            by_pause: watch.wants_pause.load(Relaxed),
            after_write: tracer.has_written,
            by_program: tracer.is_asked_to_halt,
        };
        if stopped == Stopped::default() {
            tracer.begin_line(depth);
            return false;
        }
        // If another actor has halted first, this one comes to the line again afterwards.
        if !watch.is_halted.swap(true, SeqCst) {
            tracer.begin_line(depth);
            (tracer.stopped, tracer.passed, tracer.has_written) = (Some(stopped), Some(ip), false);
            tracer.is_asked_to_halt = false;
        }
        true
    }
}

impl crate::Cx<'_> {
    /// Halts this actor at its next line, as a breakpoint would. It says no if no debugger is watching.
    pub fn ask_to_halt(&mut self) -> bool {
        let is_watched = self.world.is_watched();
        if is_watched && !self.world.watch.is_deaf.load(Relaxed) {
            let tracer = self.vm().tracer();
            tracer.is_asked_to_halt = !tracer.ignores_breakpoints && !tracer.is_resting;
        }
        is_watched
    }
}

impl crate::World {
    /// Ends whatever step any actor is taking.
    pub fn end_steps(&self) {
        self.watch.round.fetch_add(1, SeqCst);
    }
}
