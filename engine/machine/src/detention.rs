//! What a debugger does with a machine: holds it still, and visits its past without giving up its present.
//!
//! ```text
//! detain → release                                              a stop
//! detain → visit → review → review → … → come_home → release    a look at the past
//! ```
//!
//! A visit plays the machine's own tape from a checkpoint. The other actors stay held, and nothing reaches outside.
//!
//! All of this is about the first actor, unless a child has been [singled out](Machine::single_out_child). A child's moments
//! are its turns, and its tape is its diary.

use crate::moments::{Mode, Outcome, Underway};
use crate::replay::Player;
use crate::{Checkpoint, Fault, Machine};
use sandpit_actors::{Detainee, Hosted, SetAside};
use sandpit_cart::Plan;
use sandpit_mixer::SoundFrame;
use sandpit_vm::{Run, SnapshotRoom, Vm, World};
use std::ops::Range;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Detention {
    visit: Option<Box<Visit>>,
}

struct Visit {
    present: Checkpoint,
    diaries: SetAside,
    samples: Box<SoundFrame>,
    mode: Mode,
    unfinished: Option<Underway>,
    notices: usize,
    player: Player,
    /// The moment that is being looked at. A step back seldom leaves it, so its start is kept once it has been reached.
    wanted: u64,
    bookmark: Option<(Checkpoint, Player)>,
}

/// Why a review has returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reviewed {
    /// The actor has halted.
    Halted,
    /// A moment is over, or the time that was allowed.
    SoFar,
    /// The tape or the program has ended.
    ToTheEnd,
}

impl Machine {
    pub fn vm(&mut self) -> &mut Vm {
        self.now.actors.detainee_mut().map_or(&mut self.now.vm, Detainee::vm)
    }

    /// Starts or stops counting lines and halting at them.
    pub fn watch(&mut self, is_on: bool) {
        self.now.vm.world().watch(is_on);
        self.while_held(Hosted::begin_diaries);
    }

    pub(crate) fn while_held(&mut self, work: impl FnOnce(&mut Hosted)) {
        if self.hold() {
            work(&mut self.now.actors);
        }
        if !self.is_detained() {
            self.now.actors.carry_on(&mut self.now.vm, []);
        }
    }

    pub fn world(&self) -> &World {
        self.now.vm.world()
    }

    pub fn is_watched(&self) -> bool {
        self.now.vm.world().is_watched()
    }

    /// Whether it is played together with other consoles, which would not hear of what a debugger did.
    pub fn is_in_step(&self) -> bool {
        self.stepping.is_some()
    }

    /// The plan of the game and of each mod that is loaded, with the units that it was loaded as.
    pub fn loaded_plans(&self) -> impl Iterator<Item = (&Plan, Range<u32>)> {
        self.loaded_programs().map(|loaded| (loaded.plan(), loaded.units.clone()))
    }

    /// The number of the moment that is under way, or else of the next.
    pub fn moment(&self) -> u64 {
        self.now.actors.detainee().map_or(self.now.course.moments, Detainee::turn)
    }

    pub fn is_in_a_moment(&self) -> bool {
        self.now.actors.detainee().map_or(self.underway.is_some(), Detainee::is_in_a_turn)
    }

    /// Says that the game has been changed by other means than its tape, so that going back does not lose that.
    pub fn note_meddling(&mut self) {
        if !self.is_visiting() && self.child().is_none() {
            self.history.is_seam_due = true;
            self.close_seam();
        }
    }

    /// Holds every actor where it is. Whatever brings the machine to rest ends this too.
    pub fn detain(&mut self) {
        if self.detention.is_none() {
            self.stop_rewinding();
            self.hold();
            self.detention = Some(Detention::default());
        }
    }

    pub fn is_detained(&self) -> bool {
        self.detention.is_some()
    }

    pub fn release(&mut self) {
        self.come_home();
        if self.detention.take().is_some() {
            self.now.vm.world().let_go();
            self.now.actors.carry_on(&mut self.now.vm, []);
        }
    }

    /// Turns to the child that has halted or failed, until the machine is released. Gives its failure, the first time.
    pub fn single_out_child(&mut self) -> Option<Fault> {
        if self.is_detained() && !self.is_visiting() {
            self.now.actors.single_out_child();
        }
        let report = self.now.actors.detainee_mut()?.take_failure()?;
        Some(Fault::of(&report, false, self.now.course.frames))
    }

    /// A number for the child that has been singled out. No other child has it.
    pub fn child(&self) -> Option<u64> {
        self.now.actors.detainee().map(Detainee::number)
    }

    pub fn is_visiting(&self) -> bool {
        self.detention.as_ref().is_some_and(|detention| detention.visit.is_some())
            || self.now.actors.detainee().is_some_and(Detainee::is_visiting)
    }

    /// Where the stretch of play begins that has this moment in it, unless that can no longer be played as it was.
    pub fn start_of_stretch(&self, moment: u64) -> Option<u64> {
        if let Some(child) = self.now.actors.detainee() {
            return child.start_of_stretch(moment);
        }
        let earliest = self.history.earliest_faithful_moment()?;
        self.history.before(moment).map(|checkpoint| checkpoint.moments()).filter(|&start| start >= earliest)
    }

    /// Goes back to the start of a moment, or to some earlier one from which [`Machine::review`] comes to it.
    pub fn visit(&mut self, moment: u64) -> bool {
        if let Some(child) = self.now.actors.detainee_mut() {
            return child.visit(moment);
        }
        let start = self.start_of_stretch(moment).and_then(|start| self.history.before(start)).cloned();
        let Some(start) = start.filter(|_| self.is_detained() && self.task.is_none()) else { return false };
        let earlier = self.detention.as_mut().and_then(|detention| detention.visit.take());
        let mut visit = earlier.unwrap_or_else(|| self.leave_the_present());
        visit.wanted = moment;
        match visit.bookmark.as_ref().filter(|(it, _)| (start.moments()..=moment).contains(&it.moments())) {
            Some((bookmark, player)) => {
                self.put_back(bookmark);
                visit.player = player.clone();
            }
            None => visit.player = self.play_from(&start),
        }
        self.set_mode(Mode::Review);
        self.now.vm.world().deafen(false);
        self.now.vm.world().let_go();
        self.detention = Some(Detention { visit: Some(visit) });
        true
    }

    fn play_from(&mut self, checkpoint: &Checkpoint) -> Player {
        self.put_back(checkpoint);
        self.recording.recorder.as_mut().map_or_else(Player::default, |it| it.play_from(&checkpoint.spot))
    }

    fn leave_the_present(&mut self) -> Box<Visit> {
        let mut unfinished = self.underway.take();
        unfinished.iter_mut().filter(|it| it.recorded_at.is_none()).for_each(|it| self.record_unfinished(it));
        Box::new(Visit {
            samples: self.now.samples.clone(),
            present: self.copy_held(SnapshotRoom::default()),
            diaries: self.now.actors.set_diaries_aside(),
            mode: self.recording.mode,
            unfinished,
            notices: self.outlet.notices.len(),
            player: Player::default(),
            wanted: 0,
            bookmark: None,
        })
    }

    /// Plays on in the past, to the end of one moment at most.
    pub fn review(&mut self, patience: Duration) -> Reviewed {
        if self.child().is_some() {
            return self.review_child(patience);
        }
        let Some(mut visit) = self.detention.as_mut().and_then(|it| it.visit.take()) else { return Reviewed::ToTheEnd };
        self.now.vm.world().let_go();
        if self.underway.is_none() && self.now.is_running() {
            let number = self.now.course.moments;
            if number == visit.wanted && visit.bookmark.as_ref().is_none_or(|(it, _)| it.moments() != number) {
                visit.bookmark = Some((self.copy_held(SnapshotRoom::default()), visit.player.clone()));
            }
            visit.player.next().into_iter().for_each(|moment| self.begin_moment(moment));
        }
        let deadline = self.outlet.now() + patience.as_secs_f64();
        let reviewed = match self.underway.is_some().then(|| self.go_on(Some(deadline))) {
            None => Reviewed::ToTheEnd,
            Some(Outcome::PutDown) if self.now.vm.world().is_halted() => Reviewed::Halted,
            Some(_) => Reviewed::SoFar,
        };
        self.outlet.notices.truncate(visit.notices);
        self.detention = Some(Detention { visit: Some(visit) });
        reviewed
    }

    fn review_child(&mut self, patience: Duration) -> Reviewed {
        let deadline = self.outlet.now() + patience.as_secs_f64();
        self.now.vm.world().let_go();
        self.outlet.surroundings.voice.mute(true);
        let reviewed = loop {
            match self.now.actors.detainee_mut().and_then(Detainee::review) {
                None => break Reviewed::ToTheEnd,
                Some(Run::Paused) if self.now.vm.world().is_halted() => break Reviewed::Halted,
                Some(Run::Paused) if self.outlet.now() < deadline => {}
                Some(_) => break Reviewed::SoFar,
            }
        };
        self.outlet.surroundings.voice.mute(self.recording.mode.is_muted());
        reviewed
    }

    /// Between two moments of a visit: takes in whatever the game was changed by hand there.
    pub fn cross_seam(&mut self) {
        if self.child().is_none() && self.underway.is_none() && self.history.is_seam(self.moment()) {
            self.visit(self.moment());
        }
    }

    /// Ends a visit. The machine is still detained.
    pub fn come_home(&mut self) {
        self.now.actors.detainee_mut().into_iter().for_each(Detainee::come_home);
        let Some(visit) = self.detention.as_mut().and_then(|detention| detention.visit.take()) else { return };
        let Visit { present, diaries, samples, mode, unfinished, player, bookmark, .. } = *visit;
        // They share the tape, which would have to be copied before it could grow.
        drop((player, bookmark));
        self.put_back(&present);
        self.now.actors.give_diaries_back(diaries);
        self.now.samples = samples;
        self.troubles.clear();
        self.set_mode(mode);
        match unfinished {
            Some(underway) if self.now.is_running() => self.take_up(underway),
            broken_off => self.underway = broken_off,
        }
    }
}
