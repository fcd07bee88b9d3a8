//! Stops the program and lets it go on, in the present and in the past.

use crate::breakpoints::Breakpoints;
use crate::expression::{Purpose, Scope};
use crate::journey::{Journey, Quest};
use crate::{Breakpoint, File, Prompt};
use sandpit_machine::{Machine, Reviewed, State};
use sandpit_report::Diagnostic;
use sandpit_session::Overseer;
use sandpit_vm::Vm;
use sandpit_vm::debugging::{Sought, Stopped, Tracer, When};
use std::time::{Duration, Instant};

/// How long the debugger works before whoever shows it gets a turn.
pub(crate) const PATIENCE: Duration = Duration::from_millis(25);
/// A program that comes to no line for this long is paused between two turns.
const PAUSE_DELAY: Duration = Duration::from_millis(150);
const CONDITION: Purpose = Purpose::Look("a condition cannot assign; compare with ==");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// As far as a breakpoint.
    Run,
    /// By a line, passing over calls.
    Over,
    Into,
    Out,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Entry,
    Breakpoint,
    Step,
    Pause,
    Failure,
    Write,
    /// A replay has ended, or there is no more past.
    Edge,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub reason: Reason,
    pub is_in_a_child: bool,
    /// A sentence for the user.
    pub remark: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Stopped(Stop),
    /// Something other than the debugger has let the program go on, such as a reload.
    WentOn,
    BreakpointsPlaced,
}

#[derive(Default)]
pub(crate) enum Activity {
    #[default]
    Running,
    Stopped(Stop),
    Travelling(Box<Journey>),
}

/// What was left, to visit the past.
pub(crate) struct Present {
    pub at: When,
    pub tracer: Tracer,
}

/// Something that was evaluated in the middle of a moment, and must be again whenever that is played.
pub(crate) struct Meddling {
    /// `None` for the first actor.
    pub child: Option<u64>,
    pub when: When,
    pub scope: Scope,
    pub source: String,
}

#[derive(Default)]
pub struct Debugger {
    pub stops_at_entry: bool,
    pub ignores_failures: bool,
    /// Stops once, when the replay that is being played has run out.
    pub stops_at_end_of_replay: bool,
    pub(crate) breakpoints: Breakpoints,
    pub(crate) prompt: Prompt,
    pub(crate) activity: Activity,
    pub(crate) present: Option<Present>,
    pub(crate) meddlings: Vec<Meddling>,
    /// The line that has failed, which stops the program each time that it is come to, with the child that it is in.
    pub(crate) failure: Option<(Option<u64>, When, Stop)>,
    /// An expression whose writes stop the program.
    pub(crate) guarded: Option<String>,
    /// What it was last found to name.
    pub(crate) guarded_part: Option<Sought>,
    faults_seen: usize,
    pause_asked_at: Option<Instant>,
    /// It grows whenever what there is to see may have changed.
    pub(crate) serial: u64,
    events: Vec<Event>,
}

impl Stop {
    pub(crate) fn new(reason: Reason) -> Stop {
        Stop { reason, is_in_a_child: false, remark: None }
    }

    pub(crate) fn saying(self, remark: impl Into<String>) -> Stop {
        Stop { remark: Some(remark.into()), ..self }
    }
}

impl Debugger {
    /// Starts to watch a machine that is running already. One that has crashed is taken to the line that failed.
    pub fn attach(&mut self, machine: &mut Machine) {
        let has_crashed = matches!(machine.state(), State::Crashed(_));
        if !machine.is_in_a_moment() {
            machine.come_to_rest();
        }
        self.watch_machine(machine);
        if machine.is_in_a_moment() {
            *machine.vm().tracer() = Tracer::default();
        }
        self.faults_seen = machine.faults().len().saturating_sub(has_crashed.into());
        machine.note_meddling();
    }

    fn watch_machine(&mut self, machine: &mut Machine) {
        self.activity = Activity::Running;
        self.present = None;
        self.failure = None;
        self.faults_seen = 0;
        self.meddlings.clear();
        self.prompt.follow(machine);
        machine.watch(true);
        machine.vm().trace_afresh();
        self.breakpoints.forget_places();
        self.place_breakpoints(machine);
        self.serial += 1;
    }

    /// Lets the program go on from the present, at its full speed.
    pub fn detach(&mut self, machine: &mut Machine) {
        machine.release();
        machine.vm().forget_kept();
        machine.vm().close_ledger();
        machine.watch(false);
    }

    pub fn set_breakpoints(&mut self, file: File, breakpoints: Vec<Breakpoint>) {
        self.breakpoints.set(file, breakpoints);
    }

    pub fn place_breakpoints(&mut self, machine: &Machine) {
        if self.breakpoints.follow(machine) {
            self.events.push(Event::BreakpointsPlaced);
        }
    }

    /// The line at which a breakpoint stops, which is the first from its own on that has any code.
    pub fn line_of_breakpoint(&self, file: &File, line: u32) -> Option<u32> {
        self.breakpoints.line_of(file, line)
    }

    /// Has each write of what an expression names stop the program. Running backwards goes to the last.
    pub fn guard(&mut self, expression: Option<String>) {
        self.guarded_part.take_if(|_| self.guarded != expression);
        self.guarded = expression;
    }

    pub fn stop(&self) -> Option<&Stop> {
        if let Activity::Stopped(stop) = &self.activity { Some(stop) } else { None }
    }

    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn is_in_the_past(&self) -> bool {
        self.present.is_some()
    }

    pub(crate) fn is_in_motion_in_the_past(&self) -> bool {
        self.is_in_the_past() && self.stop().is_none()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Stops at the next line of any actor. A search of the past is given up.
    pub fn pause(&mut self, machine: &mut Machine) {
        match std::mem::take(&mut self.activity) {
            Activity::Running => {
                machine.world().want_pause(true);
                self.pause_asked_at = Some(Instant::now());
            }
            Activity::Travelling(journey) => self.cancel(machine, journey),
            stopped => self.activity = stopped,
        }
    }

    /// Goes forwards from a stop.
    pub fn go(&mut self, machine: &mut Machine, motion: Motion) {
        if self.stop().is_none() {
            return;
        }
        self.place_breakpoints(machine);
        self.set_guard(machine);
        machine.world().end_steps();
        let vm = machine.vm();
        let depth = vm.paused_calls().first().map_or(usize::MAX, |call| call.depth);
        vm.step_to_depth(match motion {
            Motion::Run => None,
            Motion::Over => Some(depth),
            Motion::Into => Some(usize::MAX),
            Motion::Out => Some(depth - 1),
        });
        vm.forget_kept();
        vm.tracer().stopped = None;
        self.activity = Activity::Running;
        self.serial += 1;
        if self.present.is_none() {
            machine.release();
        }
    }

    pub(crate) fn stop_with(&mut self, machine: &mut Machine, stop: Stop) {
        let stop = Stop { is_in_a_child: machine.child().is_some(), ..stop };
        machine.world().want_pause(false);
        machine.world().end_steps();
        self.pause_asked_at = None;
        self.stops_at_entry = false;
        self.events.push(Event::Stopped(stop.clone()));
        self.activity = Activity::Stopped(stop);
        self.serial += 1;
    }

    /// What to make of an actor's halt. A breakpoint whose condition does not hold is no stop.
    pub(crate) fn judge(&mut self, vm: &mut Vm, stopped: Stopped) -> Option<Stop> {
        let at_breakpoint = stopped.at_breakpoint.then(|| self.try_breakpoint(vm)).flatten();
        let written = || {
            Stop::new(Reason::Write)
                .saying(format!("`{}` has just been written", self.guarded.as_deref().unwrap_or_default()))
        };
        (stopped.by_pause && self.stops_at_entry)
            .then(|| Stop::new(Reason::Entry))
            .or(at_breakpoint)
            .or_else(|| stopped.by_program.then(|| Stop::new(Reason::Breakpoint).saying("it has called $pause")))
            .or_else(|| stopped.after_write.then(written))
            .or_else(|| stopped.after_step.then(|| Stop::new(Reason::Step)))
            .or_else(|| stopped.by_pause.then(|| Stop::new(Reason::Pause)))
    }

    fn try_breakpoint(&mut self, vm: &mut Vm) -> Option<Stop> {
        let call = vm.paused_calls().into_iter().next()?;
        let breakpoint = self.breakpoints.at(call.spot)?;
        let stop = Stop::new(Reason::Breakpoint);
        if breakpoint.condition.is_empty() {
            return Some(stop);
        }
        let scope = Scope::of_call(&call);
        let condition = &breakpoint.condition;
        let expressions = &mut self.prompt.expressions;
        let mut fits = |scope: &Scope| expressions.compile(vm.world(), scope, condition).is_ok();
        // On a line such as `for (def foe of foes) hit(foe)`, it is meant for the statement that has its names.
        if !fits(&scope) && breakpoint.spots.iter().any(|&(spot, offset)| fits(&Scope::at(spot, offset))) {
            return None;
        }
        let outcome = expressions.evaluate(vm, &scope, condition, CONDITION);
        let holds = outcome.map(|(kept, _)| vm.enter(|cx| cx.kept(kept).is_truthy()));
        vm.forget_kept();
        match holds {
            Ok(holds) => holds.then_some(stop),
            Err(Diagnostic { message, .. }) => Some(stop.saying(format!("the condition has failed: {message}"))),
        }
    }

    /// Says whether there may be more to do at once.
    fn look_at_present(&mut self, machine: &mut Machine) -> bool {
        if machine.world().is_halted() {
            machine.detain();
            self.hear_halt(machine);
            return true;
        } else if matches!(machine.state(), State::Crashed(crash) if crash.can_go_on) && machine.carry_on() {
            // It was broken off in a loop, which is what there is to look at.
            self.pause(machine);
            machine.work();
            return true;
        } else if machine.busy().is_some() {
            return false;
        }
        let now = When { moment: machine.moment(), line: 0 };
        // Rewind may have taken these back.
        self.meddlings.retain(|meddling| meddling.child.is_some() || meddling.when < now);
        self.failure.take_if(|(child, when, _)| child.is_some() || *when >= now);
        let is_new = std::mem::replace(&mut self.faults_seen, machine.faults().len()) < machine.faults().len();
        if let Some((fault, _)) = machine.faults().last().filter(|_| is_new && !self.ignores_failures) {
            let quest = Quest::Failure(fault.clone());
            machine.detain();
            self.set_out(machine, quest, Stop::new(Reason::Failure));
        } else if !machine.is_replaying() && std::mem::take(&mut self.stops_at_end_of_replay) {
            let stop = Stop::new(Reason::Edge).saying("the replay ends with this line");
            machine.detain();
            self.set_out(machine, Quest::LastLine { at_any_depth: true, stop: stop.clone() }, stop);
        } else if self.pause_asked_at.is_some_and(|asked| asked.elapsed() >= PAUSE_DELAY) {
            machine.detain();
            self.stop_with(machine, Stop::new(Reason::Pause).saying("it is between two turns"));
        }
        self.is_holding()
    }

    fn hear_halt(&mut self, machine: &mut Machine) {
        let failure = machine.vm().tracer().stopped.is_none().then(|| machine.single_out_child()).flatten();
        if let Some(fault) = failure.filter(|_| !self.ignores_failures) {
            return self.set_out(machine, Quest::Failure(fault), Stop::new(Reason::Failure));
        }
        let vm = machine.vm();
        match vm.tracer().stopped.and_then(|stopped| self.judge(vm, stopped)) {
            Some(stop) => self.stop_with(machine, stop),
            None => {
                vm.tracer().stopped = None;
                machine.release();
                machine.work();
            }
        }
    }

    /// Plays the past on a little, towards the present.
    fn run_in_the_past(&mut self, machine: &mut Machine, present: When) {
        if !machine.is_in_a_moment() {
            if (When { moment: machine.moment(), line: 0 }) >= present {
                return self.arrive_home(machine);
            }
            machine.cross_seam();
        }
        let failure = self.failure.clone().filter(|(child, ..)| *child == machine.child());
        let failure = failure.map(|(_, when, stop)| (when, stop));
        self.set_alarm(machine, failure.iter().map(|(when, _)| *when).chain([present]));
        match machine.review(PATIENCE) {
            Reviewed::SoFar => {}
            Reviewed::ToTheEnd => self.arrive_home(machine),
            Reviewed::Halted => {
                self.meddle_again(machine);
                let Tracer { now, stopped, .. } = *machine.vm().tracer();
                let stop = failure.filter(|(when, _)| *when == now).map(|(_, stop)| stop);
                let stop = stop.or_else(|| self.judge(machine.vm(), stopped?));
                match stop {
                    Some(stop) => self.stop_here(machine, stop),
                    None if now >= present => self.arrive_home(machine),
                    None => {}
                }
            }
        }
    }

    /// For a program that is running.
    fn arrive_home(&mut self, machine: &mut Machine) {
        self.come_home(machine);
        self.set_guard(machine);
        machine.vm().tracer().stopped = None;
        machine.release();
    }

    /// Stops at the line that a visit has come to, which may be the present's.
    pub(crate) fn stop_here(&mut self, machine: &mut Machine, stop: Stop) {
        if self.present.as_ref().is_some_and(|present| machine.vm().tracer().now >= present.at) {
            self.come_home(machine);
        }
        self.stop_with(machine, stop);
    }

    pub(crate) fn come_home(&mut self, machine: &mut Machine) {
        let Some(Present { mut tracer, .. }) = self.present.take() else { return };
        tracer.take_step_of(machine.vm().tracer());
        machine.come_home();
        *machine.vm().tracer() = tracer;
    }

    /// Halts at the next of these that is still to come, and wherever there was meddling.
    pub(crate) fn set_alarm(&self, machine: &mut Machine, wanted: impl IntoIterator<Item = When>) {
        let now = if machine.is_in_a_moment() {
            machine.vm().tracer().now
        } else {
            When { moment: machine.moment(), line: 0 }
        };
        let child = machine.child();
        let meddlings = self.meddlings.iter().filter(|meddling| meddling.child == child);
        let all = wanted.into_iter().chain(meddlings.map(|meddling| meddling.when));
        machine.vm().tracer().alarm = all.filter(|when| *when > now).min();
    }

    pub(crate) fn meddle_again(&mut self, machine: &mut Machine) {
        let child = machine.child();
        let vm = machine.vm();
        let expressions = &mut self.prompt.expressions;
        let now = vm.tracer().now;
        for Meddling { scope, source, .. } in self.meddlings.iter().filter(|it| it.child == child && it.when == now) {
            _ = expressions.evaluate(vm, scope, source, Purpose::Anything);
        }
    }
}

impl Overseer for Debugger {
    fn meet(&mut self, machine: &mut Machine) {
        self.events.extend(self.is_holding().then_some(Event::WentOn));
        self.watch_machine(machine);
        machine.world().want_pause(self.stops_at_entry);
    }

    fn attend(&mut self, machine: &mut Machine) -> bool {
        let serial = self.serial;
        let began = Instant::now();
        if self.is_holding() && !machine.is_detained() {
            self.activity = Activity::Running;
            self.present = None;
            machine.world().seek_writes(None);
            machine.vm().trace_afresh();
            self.events.push(Event::WentOn);
            self.serial += 1;
        }
        self.place_breakpoints(machine);
        loop {
            match (std::mem::take(&mut self.activity), self.present.as_ref().map(|present| present.at)) {
                (Activity::Travelling(journey), _) => self.travel(machine, journey),
                (Activity::Running, Some(present)) => self.run_in_the_past(machine, present),
                (Activity::Running, None) if self.look_at_present(machine) => {}
                (Activity::Running, None) => break,
                (stopped, _) => break self.activity = stopped,
            }
            if began.elapsed() >= PATIENCE {
                break;
            }
        }
        self.serial != serial || self.is_at_work()
    }

    fn is_holding(&self) -> bool {
        self.present.is_some() || !matches!(self.activity, Activity::Running)
    }

    fn is_at_work(&self) -> bool {
        self.is_holding() && self.stop().is_none()
    }
}
