//! Breaking off a moment that will not end, and taking it up again.

use super::{Task, Underway};
use crate::rescue::Trouble;
use crate::{Machine, State};
use sandpit_actors::Journal;

impl Machine {
    /// Puts the moment that is under way on the tape as far as it has come, so that it can be played again.
    pub(crate) fn record_unfinished(&mut self, underway: &mut Underway) {
        let mut moment = underway.moment.clone();
        if let Journal::Record(readings) = self.now.actors.journal(&mut self.now.vm) {
            moment.readings = readings.clone();
        }
        if let Some(recorder) = &mut self.recording.recorder {
            underway.recorded_at = Some(recorder.spot());
            recorder.record(moment);
        }
    }

    /// Takes it off again, and goes on with it.
    pub(crate) fn take_up(&mut self, mut underway: Underway) {
        if let Some((recorder, spot)) = self.recording.recorder.as_mut().zip(underway.recorded_at.take()) {
            recorder.cut(&spot);
        }
        self.stopwatch.resume(self.processor_time());
        underway.is_games_own_delay = true;
        self.underway = Some(underway);
    }

    /// Stops what the machine is busy with. A turn becomes a crash that names its line, and from which the game can
    /// [go on](Machine::carry_on). A search for the mod to blame is given up.
    pub fn break_off(&mut self) {
        match self.task.take() {
            Some(Task::Inquiring(inquiry)) => self.give_up(*inquiry),
            task => self.task = task,
        }
        while matches!(self.task, Some(Task::CatchingUp(_))) {
            self.work_until(Some(self.outlet.now()));
        }
        let Some(mut underway) = self.underway.take_if(|_| self.now.is_running()) else { return };
        let report = self.now.vm.describe_pause("this turn did not end, and was stopped");
        self.record_unfinished(&mut underway);
        self.stop_with(report.help("is there a loop that never ends?"), true, true);
        self.troubles.retain(|trouble| matches!(trouble, Trouble::Limit(_)));
        self.underway = Some(underway);
    }

    /// Lets a turn that was broken off go on, and says whether there was one.
    pub fn carry_on(&mut self) -> bool {
        let Some(underway) = self.underway.take_if(|_| self.task.is_none() && !self.now.is_running()) else {
            return false;
        };
        self.now.course.state = State::Running;
        self.now.course.faults.pop();
        self.take_up(underway);
        true
    }

    /// Makes sure that the game is at some one moment, and not in the middle of it unless it has stopped there.
    pub fn come_to_rest(&mut self) {
        self.release();
        self.stop_rewinding();
        if self.busy().is_some() {
            self.now.vm.world().deafen(true);
            self.now.vm.world().let_go();
            self.work();
            self.break_off();
            self.now.vm.world().deafen(self.recording.mode.is_muted());
        }
    }
}
