//! Rescue: no mod takes the game down.
//!
//! A mod that passes a limit has its frame undone, and the frame is played again without it. When the game or a mod
//! disrupts, an [`inquiry`] holds [`trial`]s of the play that led there, from which [`deduction`] finds the deed and
//! the mod that are to blame, if any is. The game then goes back to just before that deed, and unloads the mod there.
//! All that the replay keeps of this is the unloading.

mod deduction;
mod inquiry;
mod ledger;
mod trial;

pub(crate) use inquiry::Inquiry;
pub(crate) use ledger::Ledger;

use crate::going_back::Landing;
use crate::mods::Admission;
use crate::moments::Mode;
use crate::replay::{Change, Moment, MomentKind, TakenBack};
use crate::{Checkpoint, Fault, Machine, Notice, NoticeKind, play_time};
use deduction::Case;
use inquiry::Complaint;
use sandpit_devices::input::Input;
use sandpit_report::Diagnostic;
use sandpit_vm::membrane::FailedAt;
use std::sync::Arc;

/// Something that has gone wrong in a moment.
pub(crate) enum Trouble {
    /// The game has disrupted or passed a limit, or the mod in the realm `victim` has disrupted.
    Failure {
        fault: Fault,
        at: Option<FailedAt>,
        victim: Option<u32>,
    },
    Limit(Overrun),
}

/// A mod has passed a limit.
pub(crate) struct Overrun {
    pub realm: u32,
    pub cause: Diagnostic,
    /// How much of the heap it had, if that has been measured.
    pub memory: u64,
}

/// A mod that is to be unloaded on the way to a landing.
pub(crate) struct Removal {
    name: String,
    realm: u32,
    /// The moment that it goes before.
    moment: u64,
    is_never_loaded: bool,
    cause: Diagnostic,
    /// Present if it passed a limit.
    memory: Option<u64>,
}

/// The fault that is being dealt with, as the player last saw it.
pub(crate) struct Rescued {
    fault: Fault,
    moment: u64,
    pub frames: u64,
    pub picture: Vec<u8>,
    first_notice: usize,
    began: f64,
}

impl Trouble {
    fn victim(&self) -> Option<u32> {
        match self {
            Trouble::Failure { victim, .. } => *victim,
            Trouble::Limit(overrun) => Some(overrun.realm),
        }
    }

    fn complaint(&self) -> Option<Complaint> {
        let Trouble::Failure { fault, at, victim } = self else { return None };
        Some(Complaint { fault: fault.clone(), failed_at: *at, victim: *victim, unfinished: None, first_notice: 0 })
    }
}

/// The game's failure, or else the last. A mod that brings on another failure by its own is found from that one.
fn gravest(troubles: &[Trouble]) -> Option<Complaint> {
    troubles.iter().rev().min_by_key(|trouble| trouble.victim().is_some()).and_then(Trouble::complaint)
}

impl Removal {
    fn new(admission: &Admission, moment: u64, cause: Diagnostic) -> Removal {
        let name = admission.stamp.name.clone();
        let realm = admission.realm;
        Removal { name, realm, moment, is_never_loaded: moment == admission.moment, cause, memory: None }
    }

    /// Works this into the changes of the moment of this number.
    pub fn apply(&self, number: u64, changes: &mut Vec<Change>) {
        if number > self.moment {
            changes.retain(|change| !matches!(change, Change::Fail { name, .. } if *name == self.name));
        } else if number == self.moment {
            let fail = Change::Fail {
                name: self.name.clone(),
                cause: Box::new(self.cause.clone()),
                is_limit: self.memory.is_some(),
            };
            let load = changes.iter_mut().rfind(|change| matches!(change, Change::Load(name) if *name == self.name));
            match load.filter(|_| self.is_never_loaded) {
                Some(load) => *load = fail,
                None => changes.push(fail),
            }
        }
    }
}

impl Machine {
    pub(crate) fn can_rescue(&self) -> bool {
        let is_playing = matches!(self.recording.mode, Mode::Live | Mode::Resume { .. });
        let has_history = self.history.earliest_moment().is_some() && !self.now.actors.is_interrupted();
        // A debugger wants the fault itself.
        self.options.rescues && is_playing && self.now.roster.has_had_mods() && has_history && !self.is_watched()
    }

    /// For a moment that has ended with some. Says whether the machine has gone to work on them.
    pub(crate) fn deal_with_troubles(&mut self, first_notice: usize) -> bool {
        if !self.can_rescue() {
            return false;
        }
        let troubles = std::mem::take(&mut self.troubles);
        if troubles.iter().any(|trouble| matches!(trouble, Trouble::Limit(_))) {
            return self.undo_moment(troubles, first_notice);
        }
        let complaint = gravest(&troubles);
        complaint.is_some_and(|complaint| self.open_inquiry(Complaint { first_notice, ..complaint }, None).is_ok())
    }

    fn undo_moment(&mut self, troubles: Vec<Trouble>, first_notice: usize) -> bool {
        let moment = self.now.course.moments - 1;
        let mut removals = Vec::new();
        for trouble in troubles {
            let Trouble::Limit(Overrun { realm, cause, memory }) = trouble else { continue };
            let Some(admission) = self.programs.admissions.get(&realm) else { continue };
            removals.push(Removal { memory: Some(memory), ..Removal::new(admission, moment, cause) });
        }
        let checkpoint = self.history.before(moment).cloned();
        let Some((checkpoint, first)) = checkpoint.zip(removals.first()).filter(|_| self.hold()) else { return false };
        let fault =
            Fault { unloaded: Some(first.name.clone()), ..Fault::of(&first.cause, true, self.now.course.frames) };
        let rescued = Some(self.rescued_from(fault, moment, first_notice));
        self.take_back(checkpoint, Landing { moments: moment, removals, rescued });
        true
    }

    /// For a frame whose own work has taken suspiciously long, and is still going on.
    pub(crate) fn look_into_stall(&mut self) {
        let Some(underway) = self.underway.take() else { return };
        let report = self.now.vm.describe_pause("this turn did not end");
        let complaint = Complaint {
            fault: Fault::of(&report, true, self.now.course.frames),
            failed_at: None,
            victim: None,
            first_notice: underway.first_notice,
            unfinished: Some(underway),
        };
        if let Err(complaint) = self.open_inquiry(complaint, None) {
            complaint.unfinished.into_iter().for_each(|underway| self.take_up(underway));
        }
    }

    fn rescued_from(&self, fault: Fault, moment: u64, first_notice: usize) -> Rescued {
        let frames = self.now.course.frames;
        let picture = self.now.pixels().to_vec();
        Rescued { fault, moment, frames, picture, first_notice, began: self.outlet.now() }
    }

    /// Leaves the play that led to a fault, keeping it in the replay for `mod bisect`.
    fn take_back(&mut self, checkpoint: Arc<Checkpoint>, landing: Landing) {
        if let Some(Rescued { fault, first_notice, .. }) = &landing.rescued {
            self.outlet.notices.truncate(*first_notice);
            let replay = &mut self.recording.replay;
            let is_worse = |earlier: &TakenBack| earlier.fault.unloaded.is_some() && fault.unloaded.is_none();
            if let Some(recorder) = &mut self.recording.recorder
                && replay.additions.taken_back.as_ref().is_none_or(is_worse)
            {
                let fault = fault.clone();
                let realms = replay.realms.clone();
                replay.additions.taken_back = Some(TakenBack { fault, realms, tape: recorder.tape() });
            }
        }
        self.begin_landing(checkpoint, landing);
    }

    /// Tells the player, once the game has landed. `next` is the input that the moment after had.
    pub(crate) fn end_rescue(&mut self, rescued: Rescued, removals: &[Removal], next: Option<(Input, MomentKind)>) {
        self.history.stats.rescues.add(self.outlet.now() - rescued.began);
        let is_same_moment = self.now.course.moments == rescued.moment;
        let frames_back = rescued.frames.saturating_sub(self.now.course.frames);
        let is_only_undone = is_same_moment && removals.iter().all(|removal| removal.memory.is_some());
        for Removal { name, realm, memory, .. } in removals {
            memory.iter().for_each(|&memory| self.now.vm.estimate_realm_memory(*realm, memory));
            let told = self.now.course.faults.iter().rfind(|(fault, _)| fault.unloaded.as_ref() == Some(name));
            let Some((_, report)) = told.cloned() else { continue };
            let notice = match frames_back {
                _ if is_only_undone => Notice::new(Some(name.clone()), report),
                0 => Notice { about: Some(name.clone()), report, kind: NoticeKind::Rescue { frames_back } },
                _ => {
                    let time = play_time(frames_back);
                    let frame = self.now.course.frames;
                    let report = report.note(format!("the game went back by {time}, and plays on after frame {frame}"));
                    Notice { about: Some(name.clone()), report, kind: NoticeKind::Rescue { frames_back } }
                }
            };
            self.outlet.notices.push(notice);
        }
        let voice = &self.outlet.surroundings.voice;
        if is_same_moment {
            voice.undo_moment()
        } else {
            voice.end_moment()
        }
        if is_only_undone || self.now.course.moments == 0 {
            let (input, kind) = next.unwrap_or_default();
            self.begin_moment(Moment { input, kind, ..Moment::default() });
        }
    }
}
