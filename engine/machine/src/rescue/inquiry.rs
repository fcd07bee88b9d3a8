//! Holds the trials that the reasoning asks for, a moment at a time, and acts on its verdict.

use super::deduction::{Case, Guilt, Proof, Reach, Reasoning, Suspect, Verdict};
use super::trial::{Ending, Finding, Glimpse, Running, Trial};
use super::{Removal, Rescued, gravest};
use crate::going_back::Landing;
use crate::mods::Admission;
use crate::moments::{Mode, Outcome, Task, Underway};
use crate::{Checkpoint, Fault, Machine, Notice};
use sandpit_cart::{AssetKind, EditedEntry, PackageId};
use sandpit_mixer::SoundFrame;
use sandpit_report::{Diagnostic, Place};
use sandpit_vm::SnapshotRoom;
use sandpit_vm::membrane::FailedAt;
use std::collections::BTreeMap;

/// An inquiry is given up after this many seconds, plus so many times what the whole play took to compute.
const MOST_SECONDS: f64 = 20.0;
const MOST_REPLAYS: f64 = 12.0;
/// A stall that follows a frame of this length has grown, and is not just the loading of a level.
const SLOWING_SECONDS: f64 = 0.1;

pub(crate) struct Inquiry {
    case: Case,
    findings: Vec<(Trial, Finding)>,
    running: Option<Running>,
    /// How the play went, by moment.
    remembered: BTreeMap<u64, Glimpse>,
    moments_played: u64,
    give_up_at: f64,
    /// What to come back to, if nobody is to blame or nothing is to be done about it.
    present: Checkpoint,
    samples: Box<SoundFrame>,
    mode: Mode,
    /// The failures so far, of which a trial knows only the earlier ones.
    faults: Vec<(Fault, Diagnostic)>,
    unfinished: Option<Underway>,
    notices: usize,
    pub rescued: Rescued,
}

impl Inquiry {
    /// Nobody knows how many trials it will take, so this only creeps towards the end.
    pub fn progress(&self) -> f32 {
        1.0 - (-(self.moments_played as f32) / (2.0 * self.case.moment as f32 + 1000.0)).exp()
    }
}

/// What is to be looked into.
pub(super) struct Complaint {
    pub fault: Fault,
    pub failed_at: Option<FailedAt>,
    pub victim: Option<u32>,
    /// The moment that is still under way, if that is the complaint.
    pub unfinished: Option<Underway>,
    pub first_notice: usize,
}

impl Machine {
    /// Opens an inquiry, or gives the complaint back if there is nobody to suspect. With `only`, that mod is the one suspect.
    pub(super) fn open_inquiry(&mut self, complaint: Complaint, only: Option<&str>) -> Result<(), Box<Complaint>> {
        let victims = complaint.victim.map(|victim| self.with_requirements(victim)).unwrap_or_default();
        let is_suspect = |admission: &&std::sync::Arc<Admission>| {
            let name = &admission.stamp.name;
            let has_come = admission.realm <= self.now.roster.last_realm && !self.now.roster.left_out.contains(name);
            has_come && Some(admission.realm) != complaint.victim && only.is_none_or(|only| only == name)
        };
        let admissions: Vec<_> = self.programs.admissions.values().filter(is_suspect).cloned().collect();
        let suspects: Vec<_> = admissions.iter().map(|admission| self.suspect(admission)).collect();
        let Some(earliest) = self.history.earliest_moment().filter(|_| !suspects.is_empty() && self.hold()) else {
            return Err(Box::new(complaint));
        };
        let Complaint { fault, failed_at, victim, mut unfinished, first_notice } = complaint;
        unfinished.iter_mut().for_each(|underway| self.record_unfinished(underway));
        let reach = match victim.and_then(|victim| self.programs.admissions.get(&victim)) {
            _ if self.recording.mode == Mode::Trial => Reach::Whole,
            Some(victim) => {
                Reach::Mod { has_users: admissions.iter().any(|it| it.dependencies.contains(&victim.stamp.name)) }
            }
            None if unfinished.is_some() => {
                Reach::Stall { was_slowing: self.history.duration_of(self.now.course.moments - 1) > SLOWING_SECONDS }
            }
            None => Reach::Whole,
        };
        let moment = self.now.course.moments - u64::from(unfinished.is_none());
        let ledger = self.history.ledger.clone();
        self.task = Some(Task::Inquiring(Box::new(Inquiry {
            rescued: self.rescued_from(fault.clone(), moment, first_notice),
            case: Case { fault, moment, failed_at, victims, reach, suspects, ledger, earliest },
            findings: Vec::new(),
            running: None,
            remembered: BTreeMap::new(),
            moments_played: 0,
            give_up_at: self.outlet.surroundings.host.processor_time()
                + MOST_SECONDS
                + MOST_REPLAYS * self.costs.seconds_played(),
            samples: self.now.samples.clone(),
            present: self.copy_held(SnapshotRoom::default()),
            mode: self.recording.mode,
            faults: self.now.course.faults.clone(),
            unfinished,
            notices: self.outlet.notices.len(),
        })));
        Ok(())
    }

    /// A mod's realm, and then those of all that it requires.
    fn with_requirements(&self, realm: u32) -> Vec<u32> {
        let mut realms = vec![realm];
        let mut done = 0;
        while let Some(admission) = realms.get(done).and_then(|realm| self.programs.admissions.get(realm)) {
            let required = admission.requires.iter().filter_map(|name| Some(self.now.roster.members.get(name)?.realm));
            realms.extend(required.filter(|realm| !realms.contains(realm)).collect::<Vec<_>>());
            done += 1;
        }
        realms
    }

    fn suspect(&mut self, admission: &Admission) -> Suspect {
        let name = &admission.stamp.name;
        let edits = self.programs.lineup.mods.edits.as_ref().filter(|_| admission.moment == 0);
        let mut entries = edits.map(|edits| edits.by(name)).unwrap_or_default();
        let has_pictures = admission.loaded.cart.assets(PackageId::ROOT).any(|(_, kind)| kind != AssetKind::Data);
        let can_draw = admission.loaded.entry().is_some() || has_pictures || entries.iter().any(|it| it.line.is_none());
        entries.extend(self.now.devices().loaded_by_game_from(name).into_iter().map(|(asset, kind)| EditedEntry {
            file: format!("{name}/assets/{asset}"),
            account: format!("added the {} `{asset}`", kind.name()),
            words: vec![asset],
            ..EditedEntry::default()
        }));
        let has_users = self.programs.admissions.values().any(|other| other.dependencies.contains(name));
        Suspect { realm: admission.realm, loaded_at: admission.moment, entries, can_draw, has_users }
    }

    /// Takes in the moment that has just ended, if one has, and begins the next or ends the inquiry.
    pub(crate) fn inquire(&mut self, mut inquiry: Box<Inquiry>, outcome: Option<Outcome>) {
        self.outlet.notices.truncate(inquiry.notices);
        inquiry.moments_played += 1;
        let Inquiry { case, findings, running, remembered, give_up_at, .. } = &mut *inquiry;
        if let Some(mut trial) = running.take() {
            let goes_on = outcome.is_none_or(|outcome| self.observe_trial(&mut trial, case, outcome, remembered));
            if goes_on && self.continue_trial(&mut trial, case) {
                *running = Some(trial);
            } else {
                self.underway = None;
                findings.push((trial.trial, trial.finding));
            }
        } else {
            let is_out_of_time = self.outlet.surroundings.host.processor_time() > *give_up_at;
            match (Reasoning { case, findings }).verdict() {
                Ok(Some(verdict)) => return self.act_on(*inquiry, verdict),
                Err(trial) if !is_out_of_time => match self.begin_trial((*trial).clone()) {
                    Some(begun) => *running = Some(begun),
                    None => findings.push((*trial, Finding { ending: Ending::Derailed, ..Finding::default() })),
                },
                Ok(None) | Err(_) => return self.give_up(*inquiry),
            }
        }
        if self.now.actors.is_interrupted() {
            return self.give_up(*inquiry);
        }
        self.task = Some(Task::Inquiring(inquiry));
    }

    /// Comes back to the fault, and lets it stand.
    pub(crate) fn give_up(&mut self, inquiry: Inquiry) {
        self.put_back(&inquiry.present);
        self.now.samples = inquiry.samples;
        self.outlet.notices.truncate(inquiry.notices);
        self.troubles.clear();
        self.set_mode(inquiry.mode);
        self.now.actors.carry_on(&mut self.now.vm, []);
        match inquiry.unfinished {
            Some(underway) => self.take_up(underway),
            None => self.settle_after_moment(),
        }
    }

    fn act_on(&mut self, inquiry: Inquiry, verdict: Verdict) {
        let removal = |guilt: &Guilt| {
            let admission = self.programs.admissions.get(&guilt.realm)?;
            let is_its_own = |(fault, _): &&(Fault, _)| fault.unloaded.as_ref() == Some(&admission.stamp.name);
            let own_failure = inquiry.faults.iter().rfind(is_its_own).map(|(fault, _)| fault);
            Some(Removal::new(admission, guilt.moment, self.charge_sheet(guilt, &inquiry.case, own_failure)))
        };
        let removals: Vec<_> = verdict.guilty.iter().filter_map(removal).collect();
        let first = removals.iter().map(|removal| removal.moment).fold(verdict.kept, u64::min);
        match self.history.before(first).cloned().filter(|_| inquiry.mode != Mode::Trial) {
            Some(checkpoint) => {
                self.put_back(&inquiry.present);
                self.take_back(checkpoint, Landing { moments: verdict.kept, removals, rescued: Some(inquiry.rescued) });
            }
            None => {
                self.give_up(inquiry);
                self.outlet.notices.extend(removals.into_iter().map(|it| Notice::new(Some(it.name), it.cause)));
            }
        }
    }

    /// What a mod did and where, and what came of it.
    fn charge_sheet(&self, guilt: &Guilt, case: &Case, own_failure: Option<&Fault>) -> Diagnostic {
        let (account, place) = match &guilt.proof {
            Proof::Deed(deed) => (&deed.account, deed.frame.as_ref().and_then(|frame| self.now.vm.place(frame))),
            Proof::Entry(entry) => (&entry.account, Some(place_of(entry))),
        };
        let harm = match &case.fault.unloaded {
            Some(_) => "made another mod fail",
            None if matches!(case.reach, Reach::Stall { .. }) => "sent the game into a loop",
            None => "crashed the game",
        };
        let mut cause = Diagnostic::error(format!("it {account}, and that {harm}"));
        cause.place = place.map(Box::new);
        if let Some(Fault { message, place: Some(place), .. }) = own_failure {
            cause = cause.related(format!("it had failed: {message}"), place.clone());
        }
        match &case.fault.place {
            Some(place) => cause.related(case.fault.message.clone(), place.clone()),
            None => cause.note(format!("the fault was: {}", case.fault.message)),
        }
    }

    /// For a trial that has just met a fault: what this mod did to bring that about, if a second look bears that out.
    pub fn evidence_against(&mut self, name: &str) -> Option<Diagnostic> {
        let troubles = std::mem::take(&mut self.troubles);
        let complaint = gravest(&troubles);
        let notices = self.outlet.notices.len();
        if complaint.is_some_and(|complaint| self.open_inquiry(complaint, Some(name)).is_ok()) {
            self.finish_work();
        }
        self.troubles = troubles;
        self.outlet.notices.drain(notices..).next().map(|notice| notice.report)
    }
}

fn place_of(entry: &EditedEntry) -> Place {
    let Some((line, text)) = &entry.line else { return Place::file(&entry.file) };
    let indent = text.len() - text.trim_start().len();
    Place { line: *line, ..Place::new(&entry.file, text, indent..text.len()) }
}
