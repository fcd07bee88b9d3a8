//! One turn of the game's actor, and all that comes of it.

use crate::calls::Stage;
use crate::rescue::Trouble;
use crate::{Crash, Fault, Machine, State};
use sandpit_actors::Event;
use sandpit_report::Diagnostic;
use sandpit_vm::{Cx, Failure, Result, Run, Value};

/// For so many moments, a crash may well come of the state that was kept.
const SOON_AFTER_A_GRAFT: u64 = 300;

/// Calls a function of the first actor's.
pub(crate) fn perform<'v>(cx: &mut Cx<'v>, part: &str, arguments: &[Value<'v>]) -> Result<Value<'v>> {
    let function = Stage::part(cx, part);
    Err(cx.tail_call(function, Value::NULL, arguments))
}

#[inline]
pub(crate) fn open<'v>(cx: &mut Cx<'v>, event: &Event) -> Result<Value<'v>> {
    match event.open(cx)? {
        Some(call) => cx.call_in(event.realm, call.function, call.arguments()),
        None => Ok(Value::NULL),
    }
}

impl Machine {
    /// Runs one whole turn, unless the game has ended. It is for those that need no watching.
    #[inline]
    pub(crate) fn turn(&mut self, begin: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>) {
        if self.now.is_running() {
            let outcome = self.now.actors.turn(&mut self.now.vm, begin);
            self.end_turn(outcome);
        }
    }

    #[inline]
    pub(crate) fn end_turn(&mut self, outcome: Run) {
        match outcome {
            Run::Done => {}
            Run::Failed => self.crash(),
            Run::Paused => self.note_interruption(),
        }
        if !self.now.roster.members.is_empty() {
            self.hear_from_mods();
        }
        if self.now.roster.has_saves {
            self.settle_saves(outcome);
        }
        if self.now.is_running() && (outcome == Run::Paused || self.now.actors.is_stopped(&mut self.now.vm, 0)) {
            self.now.course.state = State::Ended;
        }
    }

    fn settle_saves(&mut self, outcome: Run) {
        if outcome != Run::Done {
            self.now.devices().abort_turn(None);
        }
        for (owner, changes) in self.now.devices().commit_turn() {
            match self.stepping.as_mut().and_then(|stepping| stepping.saved.as_mut()) {
                Some(unconfirmed) => unconfirmed.push((owner, changes)),
                None if self.recording.mode.is_muted() => {}
                None => self.outlet.saves.commit(&owner, &changes),
            }
        }
    }

    #[cold]
    fn note_interruption(&mut self) {
        if self.now.actors.is_interrupted() {
            self.outlet.interruption = Some(self.now.vm.describe_pause("it was stopped in a turn that had not ended"));
        }
    }

    #[cold]
    fn crash(&mut self) {
        let (report, is_limit) = self.now.vm.enter(|cx| {
            // Showing what it disrupted with takes steps too.
            cx.set_steps_left(1_000_000);
            (cx.diagnose(), matches!(cx.failure(), Failure::Halt(_)))
        });
        let fault = self.stop_with(report, is_limit, false);
        self.troubles.push(Trouble::Failure { fault, at: self.now.vm.failed_at(), victim: None });
    }

    pub(crate) fn stop_with(&mut self, mut report: Diagnostic, is_limit: bool, can_go_on: bool) -> Fault {
        let fault = Fault::of(&report, is_limit, self.now.course.frames);
        self.now.course.faults.push((fault.clone(), report.clone()));
        let mods = self.programs.lineup.mods.mods.iter().map(|loaded| loaded.name.clone());
        let mods: Vec<_> = mods.filter(|name| !self.now.roster.left_out.contains(name)).collect();
        if !mods.is_empty() {
            report = report.note(format!("with these mods: {}", mods.join(", ")));
        }
        if self.moments_since_graft().is_some_and(|moments| moments < SOON_AFTER_A_GRAFT) {
            report = report.note("this is new code at work on what the old code made; a restart makes that anew");
        }
        let missing_mods = self.recording.replay.missing_mods().to_vec();
        if !missing_mods.is_empty() {
            let names = missing_mods.join(", ");
            report = report.note(format!("its save was played with these mods, which are not loaded now: {names}"));
        }
        let crash = Crash { report, fault: fault.clone(), mods, missing_mods, can_go_on };
        self.now.course.state = State::Crashed(Box::new(crash));
        fault
    }
}
