//! What a child keeps while a debugger watches, so that its turns can be played again.
//!
//! A turn depends on nothing but the child's heap, its mail and its readings. So a child's past is its own, whatever
//! order the threads took: a copy of it now and then, and the mail and the readings of each turn since.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use sandpit_report::Diagnostic;
use sandpit_vm::debugging::{Cue, Tracer, When};

use super::{Child, Next, SavedChild, state_of};
use crate::directory::Address;
use crate::hosted::Hosted;
use crate::journal::{Journal, Reading};
use crate::system::System;

/// Of all the diaries together. Past it, a child keeps only the stretch that it is in.
const MOST_BYTES: u64 = 128 << 20;
/// A stretch is about this many steps long, or longer if the child takes long to copy.
const STRETCH_STEPS: u64 = 20_000_000;
/// What a byte counts as, among the steps of a stretch.
const STEPS_PER_BYTE: u64 = 8;

/// What the diaries of one console share.
pub(crate) struct Diaries {
    /// Only a debugger sets this, so a binary that has none does not contain it.
    pub note_turn: fn(&mut Child, &System, &Arc<Diaries>),
    bytes: AtomicU64,
    opened: AtomicU64,
}

pub(crate) struct Diary {
    /// No other diary has it.
    pub(super) number: u64,
    /// How many turns have begun.
    pub(super) turns: u64,
    pub(super) stretches: VecDeque<Stretch>,
    /// That of the latest turn.
    pub journal: Journal,
    pub journal_bytes: u64,
    /// What has ended the child, until the debugger has heard of it.
    pub(super) failure: Option<Diagnostic>,
}

pub(super) struct Stretch {
    pub start: SavedChild,
    pub first_turn: u64,
    pub turns: Vec<DiaryEntry>,
    first_step: u64,
    /// Of the turns.
    bytes: u64,
    diaries: Arc<Diaries>,
}

pub(super) struct DiaryEntry {
    pub cause: Next,
    pub readings: Vec<Reading>,
}

/// The diaries and the tracers of the children, which a checkpoint does not hold.
pub struct SetAside(HashMap<Address, (Option<Box<Diary>>, Option<Tracer>)>);

impl Diaries {
    /// A turn that is under way gets a number, though it cannot be played again.
    pub(super) fn open(&self, is_in_a_turn: bool) -> Box<Diary> {
        Box::new(Diary {
            number: self.opened.fetch_add(1, Relaxed),
            turns: is_in_a_turn.into(),
            stretches: VecDeque::new(),
            journal: Journal::Off,
            journal_bytes: 0,
            failure: None,
        })
    }
}

impl Stretch {
    fn is_long_enough(&self, steps_used: u64) -> bool {
        let steps = steps_used - self.first_step + self.bytes * STEPS_PER_BYTE;
        steps >= STRETCH_STEPS.max(self.start.bytes() as u64 * STEPS_PER_BYTE)
    }

    fn grow_by(&mut self, bytes: u64) {
        self.bytes += bytes;
        self.diaries.bytes.fetch_add(bytes, Relaxed);
    }
}

impl Drop for Stretch {
    fn drop(&mut self) {
        self.diaries.bytes.fetch_sub(self.start.bytes() as u64 + self.bytes, Relaxed);
    }
}

/// For a child that is about to begin a turn.
fn note_turn(child: &mut Child, system: &System, diaries: &Arc<Diaries>) {
    let mut diary = state_of(&mut child.vm).diary.take().unwrap_or_else(|| diaries.open(false));
    let last_journal = std::mem::replace(&mut diary.journal, Journal::Record(Vec::new()));
    if let (Journal::Record(readings), Some(stretch)) = (last_journal, diary.stretches.back_mut()) {
        stretch.grow_by(std::mem::take(&mut diary.journal_bytes));
        stretch.turns.last_mut().expect("a stretch begins with a turn").readings = readings;
    }
    let first_step = child.vm.steps_used();
    if diary.stretches.back().is_none_or(|stretch| stretch.is_long_enough(first_step)) {
        let start = child.save(system);
        let first_turn = diary.turns;
        diaries.bytes.fetch_add(start.bytes() as u64, Relaxed);
        let diaries = diaries.clone();
        diary.stretches.push_back(Stretch { start, first_turn, turns: Vec::new(), first_step, bytes: 0, diaries });
    }
    while diary.stretches.len() > 1 && diaries.bytes.load(Relaxed) > MOST_BYTES {
        diary.stretches.pop_front();
    }
    let stretch = diary.stretches.back_mut().expect("it has just been given one");
    stretch
        .grow_by(size_of::<DiaryEntry>() as u64 + if let Next::Mail(mail) = &child.next { mail.weight() } else { 0 });
    stretch.turns.push(DiaryEntry { cause: child.next.clone(), readings: Vec::new() });
    child.count_lines_of(diary.turns);
    diary.turns += 1;
    state_of(&mut child.vm).diary = Some(diary);
}

impl Child {
    pub(super) fn count_lines_of(&mut self, turn: u64) {
        // A world that is deaf takes no cue.
        self.stop_counting_lines();
        self.vm.cue(Cue::Moment(turn));
        self.vm.cue(Cue::Turn);
    }

    fn stop_counting_lines(&mut self) {
        if let Some(tracer) = self.vm.try_host::<Tracer>() {
            tracer.now = When::default();
            tracer.is_counted = false;
        }
    }
}

/// For all of these, the actors must be held.
impl Hosted {
    fn for_each_child(&mut self, mut visit: impl FnMut(&mut Child)) {
        let system = &self.worker.system;
        let mut ready = system.pool.take_ready();
        ready.iter_mut().for_each(|child| visit(child));
        system.pool.put_ready(ready);
        system.directory.for_each_idle(visit);
    }

    /// The children's past begins again with their next turns, for as long as the world is watched.
    pub fn begin_diaries(&mut self) {
        let diaries = || Arc::new(Diaries { note_turn, bytes: 0.into(), opened: 0.into() });
        self.worker.system.diaries.get_or_init(diaries);
        self.forget_diaries();
    }

    pub fn forget_diaries(&mut self) {
        self.for_each_child(|child| {
            state_of(&mut child.vm).diary = None;
            child.stop_counting_lines();
        });
    }

    pub fn set_diaries_aside(&mut self) -> SetAside {
        let mut aside = HashMap::new();
        self.for_each_child(|child| {
            let tracer = child.vm.take_host();
            let state = state_of(&mut child.vm);
            aside.insert(state.first.id.address, (state.diary.take(), tracer));
        });
        SetAside(aside)
    }

    /// The children must be as they were when these were set aside.
    pub fn give_diaries_back(&mut self, SetAside(mut aside): SetAside) {
        self.for_each_child(|child| {
            let state = state_of(&mut child.vm);
            let (diary, tracer) = aside.remove(&state.first.id.address).unwrap_or_default();
            state.diary = diary;
            tracer.into_iter().for_each(|tracer| child.vm.set_host(tracer));
        });
    }
}
