//! A child that a debugger has taken out of the pool, and that can play its [diary](super::diary) again by itself.
//!
//! In its past, what it sends is dropped and what it reads comes from the diary. The other actors stay held.

use std::collections::VecDeque;
use std::sync::Arc;

use sandpit_report::Diagnostic;
use sandpit_vm::debugging::Tracer;
use sandpit_vm::{Run, Vm};

use super::diary::{Diary, Stretch};
use super::{Child, SavedChild, state_of};
use crate::hosted::Hosted;
use crate::journal::Journal;
use crate::pool::LONG_SLICE;
use crate::system::System;

pub struct Detainee {
    child: Box<Child>,
    system: Arc<System>,
    /// Its diary's, which cannot lie in the VM that they are put back into.
    stretches: VecDeque<Stretch>,
    number: u64,
    place: Place,
    visit: Option<Visit>,
}

#[derive(Clone, Copy)]
struct Place {
    /// The one that is under way, or else the next.
    turn: u64,
    is_in_it: bool,
}

struct Visit {
    present: SavedChild,
    place: Place,
    journal: Journal,
    /// A turn that is played again makes its handles again.
    kernel: sandpit_kernel::Saved,
    /// The turn that is being looked at. A step back seldom leaves it, so its start is kept once it has been reached.
    wanted: u64,
    bookmark: Option<(u64, SavedChild)>,
}

impl Hosted {
    /// Singles out the child that has halted or failed, until the actors are next held or carry on. They must be held.
    pub fn single_out_child(&mut self) {
        let system = self.worker.system.clone();
        let Some(diaries) = system.diaries.get().filter(|_| self.detainee.is_none()) else { return };
        let has_halted = |child: &Child| child.vm.host_ref::<Tracer>().is_some_and(|tracer| tracer.stopped.is_some());
        let mut ready = system.pool.take_ready();
        let halted = ready.iter().position(|child| has_halted(child));
        let found = halted.or_else(|| ready.iter_mut().position(|child| child.has_unseen_failure()));
        self.detainee = found.map(|at| {
            let mut child = ready.remove(at);
            let is_in_it = child.is_resuming();
            let diary = state_of(&mut child.vm).diary.get_or_insert_with(|| diaries.open(is_in_it));
            let stretches = std::mem::take(&mut diary.stretches);
            let number = diary.number;
            let place = Place { turn: diary.turns - u64::from(is_in_it), is_in_it };
            Box::new(Detainee { child, system: system.clone(), stretches, number, place, visit: None })
        });
        system.pool.put_ready(ready);
    }

    pub fn detainee(&self) -> Option<&Detainee> {
        self.detainee.as_deref()
    }

    pub fn detainee_mut(&mut self) -> Option<&mut Detainee> {
        self.detainee.as_deref_mut()
    }

    /// It comes first, so that a step of its own is over before another child's breakpoint is met.
    pub(crate) fn put_detainee_back(&mut self) {
        let Some(mut detainee) = self.detainee.take() else { return };
        detainee.come_home();
        detainee.diary().stretches = std::mem::take(&mut detainee.stretches);
        let pool = &self.worker.system.pool;
        pool.put_ready(std::iter::once(detainee.child).chain(pool.take_ready()).collect());
    }
}

impl Detainee {
    pub fn vm(&mut self) -> &mut Vm {
        &mut self.child.vm
    }

    fn diary(&mut self) -> &mut Diary {
        state_of(&mut self.child.vm).diary.as_mut().expect("it was given one when it was singled out")
    }

    /// Tells it from every other child, for as long as its turns are counted as they are now.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What has ended it, the first time that this is asked.
    pub fn take_failure(&mut self) -> Option<Diagnostic> {
        self.diary().failure.take()
    }

    /// The number of the turn that is under way, or else of the next.
    pub fn turn(&self) -> u64 {
        self.place.turn
    }

    pub fn is_in_a_turn(&self) -> bool {
        self.place.is_in_it
    }

    pub fn is_visiting(&self) -> bool {
        self.visit.is_some()
    }

    /// The first turn of the stretch that has this one in it, unless that is forgotten.
    pub fn start_of_stretch(&self, turn: u64) -> Option<u64> {
        stretch_of(&self.stretches, turn).map(|stretch| stretch.first_turn)
    }

    /// Goes back to the start of a turn, or to some earlier one from which [`Detainee::review`] comes to it.
    pub fn visit(&mut self, turn: u64) -> bool {
        let Some(first_turn) = self.start_of_stretch(turn) else { return false };
        let mut visit = self.visit.take().unwrap_or_else(|| self.leave_the_present());
        let start = stretch_of(&self.stretches, turn).map(|stretch| (first_turn, &stretch.start));
        let bookmark = visit.bookmark.as_ref().filter(|(at, _)| (first_turn..=turn).contains(at));
        let (from, saved) = bookmark.map(|(at, saved)| (*at, saved)).or(start).expect("its stretch has been found");
        go_back(&mut self.child, saved, &visit.kernel);
        self.diary().journal = Journal::Play(VecDeque::new());
        self.place = Place { turn: from, is_in_it: false };
        visit.wanted = turn;
        self.visit = Some(visit);
        true
    }

    fn leave_the_present(&mut self) -> Visit {
        let journal = std::mem::take(&mut self.diary().journal);
        let last = self.stretches.back_mut().and_then(|stretch| stretch.turns.last_mut());
        if let (Journal::Record(readings), Some(last)) = (&journal, last) {
            last.readings = readings.clone();
        }
        // Unlike a copy of the past, this one keeps its requests.
        let present = SavedChild { resident: self.child.resident().clone(), ..self.child.save(&self.system) };
        let kernel = self.child.vm.world().kernel.save();
        Visit { present, place: self.place, journal, kernel, wanted: 0, bookmark: None }
    }

    /// Plays on in the past for a slice, to the end of one turn at most. `None` if the diary has no more.
    pub fn review(&mut self) -> Option<Run> {
        let visit = self.visit.as_mut()?;
        let turn = self.place.turn;
        if !self.place.is_in_it {
            let stretch = stretch_of(&self.stretches, turn)?;
            let entry = stretch.turns.get((turn - stretch.first_turn) as usize)?;
            if turn == visit.wanted && visit.bookmark.as_ref().is_none_or(|(at, _)| *at != turn) {
                visit.bookmark = Some((turn, self.child.save(&self.system)));
            }
            self.child.next = entry.cause.clone();
            let readings = entry.readings.clone();
            self.diary().journal = Journal::Play(readings.into());
            // What the other children had then is not known.
            let limits = self.child.resident().account.limits;
            self.child.vm.set_memory_limit(limits.max_memory);
            self.child.count_lines_of(turn);
            self.child.begin_turn(limits.max_steps);
        }
        let outcome = self.child.vm.run(LONG_SLICE);
        self.place = Place { turn: turn + u64::from(outcome != Run::Paused), is_in_it: outcome == Run::Paused };
        if outcome != Run::Paused {
            let state = state_of(&mut self.child.vm);
            state.unsend(|_| true);
            state.first.unsent_bytes = 0;
        }
        Some(outcome)
    }

    /// Ends a visit.
    pub fn come_home(&mut self) {
        let Some(Visit { present, place, journal, kernel, .. }) = self.visit.take() else { return };
        go_back(&mut self.child, &present, &kernel);
        self.diary().journal = journal;
        self.place = place;
    }
}

fn stretch_of(stretches: &VecDeque<Stretch>, turn: u64) -> Option<&Stretch> {
    stretches.iter().rfind(|stretch| stretch.first_turn <= turn)
}

fn go_back(child: &mut Child, saved: &SavedChild, kernel: &sandpit_kernel::Saved) {
    let is_restored = saved.put_into(child);
    assert!(is_restored, "no other VM has had this child's memory");
    child.vm.world().kernel.restore(kernel);
}
