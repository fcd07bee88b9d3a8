//! A trial plays the way to a fault again with something left out, and then on for a while, to see if it still comes.

use super::deduction::DRAWN_BY_A_MOD;
use super::{Case, Ledger, Removal, Trouble};
use crate::Machine;
use crate::moments::{Mode, Outcome};
use crate::replay::{Moment, MomentKind, Player};
use sandpit_devices::input::Input;
use sandpit_report::Diagnostic;
use sandpit_screen::Sketch;
use sandpit_vm::membrane::{Scrutiny, Site};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A moment counts as never ending when it takes this many seconds more than so many times what it took before.
const STALL_SECONDS: f64 = 0.3;
const STALL_FACTOR: f64 = 8.0;
/// Where a trial looks at the play and does not draw all of it, as long after the fault, it draws one frame in so many.
const FRAMES_PER_LOOK: u64 = 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trial {
    /// The moment from which anything is different, or is looked at.
    pub from: u64,
    /// Notes every deed from there on.
    pub watches: bool,
    pub undone: Arc<BTreeSet<Site>>,
    /// The realms of the mods that are never loaded.
    pub left_out: BTreeSet<u32>,
    /// The realm of a mod that is unloaded as the trial begins.
    pub unloaded: Option<u32>,
    /// Gives the game other random numbers.
    pub shakes_dice: bool,
    pub looks: Looks,
    /// For how many frames it goes on after the fault's, with the player's buttons as they were.
    pub grace: u64,
    /// Whether every mod is unloaded for those frames, but for the one that failed and those that it requires.
    pub is_grace_alone: bool,
    /// Draws only the moments in which an odd deed was seen, and from this one on.
    pub drawn_from: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Looks {
    #[default]
    Never,
    /// Notes how the play went, for later trials to compare.
    ToRemember,
    /// Finds for how long the play agrees, with this share of the picture allowed to differ.
    ToCompare { tolerance: f32, stops_at_difference: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Ending {
    /// The play got past the fault, which did not come later either.
    #[default]
    Cured,
    /// The same fault struck in this moment.
    Recurred(u64),
    /// Something else ended the play before the fault's moment was over, so it shows nothing.
    Derailed,
}

#[derive(Default)]
pub(super) struct Finding {
    pub ending: Ending,
    /// Whether the instruction that failed has ever been seen not to.
    pub has_passed: bool,
    /// After this many moments the play was last as it had been.
    pub agreed: u64,
    /// Whether the moment before the fault's was as it had been, for a trial that did not draw all the way.
    pub has_ended_alike: bool,
    pub deeds: Ledger,
}

/// What the player could tell of the play after a moment.
#[derive(Clone, Copy)]
pub(super) struct Glimpse {
    dice: u64,
    sketch: Sketch,
}

pub(super) struct Running {
    pub trial: Trial,
    pub finding: Finding,
    player: Player,
    removals: Vec<Removal>,
    input: Input,
    has_diverged: bool,
}

impl Machine {
    /// `None` if history does not go back so far.
    pub(super) fn begin_trial(&mut self, trial: Trial) -> Option<Running> {
        let checkpoint = self.history.before(trial.from)?.clone();
        let player = self.recording.recorder.as_mut()?.play_from(&checkpoint.spot);
        self.put_back(&checkpoint);
        self.set_mode(Mode::Review);
        let left_out = trial.left_out.iter().filter_map(|realm| self.programs.admissions.get(realm));
        let unloaded = trial.unloaded.and_then(|realm| self.programs.admissions.get(&realm));
        let removals = (left_out.map(|it| (it, it.moment)).chain(unloaded.map(|it| (it, trial.from))))
            .map(|(admission, moment)| Removal::new(admission, moment, Diagnostic::error("it is on trial")))
            .collect();
        let finding = Finding { agreed: trial.from, ..Finding::default() };
        Some(Running { trial, finding, player, removals, input: Input::default(), has_diverged: false })
    }

    /// Begins a trial's next moment, unless it has had its last.
    pub(super) fn continue_trial(&mut self, running: &mut Running, case: &Case) -> bool {
        let number = self.now.course.moments;
        let trial = &running.trial;
        let mut moment = match number <= case.moment {
            true => running.player.next().unwrap_or_default(),
            false if number > case.moment + trial.grace || !self.now.has_frames() => return false,
            false => {
                let is_drawn = number < case.moment + 2 * FRAMES_PER_LOOK || number.is_multiple_of(FRAMES_PER_LOOK);
                let kind = if is_drawn { MomentKind::Frame } else { MomentKind::Tick };
                Moment { input: running.input.held_on(), kind, ..Moment::default() }
            }
        };
        running.input.clone_from(&moment.input);
        let is_looked_at = trial.looks != Looks::Never && number.is_multiple_of(FRAMES_PER_LOOK);
        if moment.kind == MomentKind::Frame
            && number < trial.drawn_from
            && !is_looked_at
            && !case.ledger.has_deed_in(number)
        {
            moment.kind = MomentKind::Tick;
        }
        running.removals.iter().for_each(|removal| removal.apply(number, &mut moment.changes));
        if trial.shakes_dice && number == trial.from {
            self.now.vm.enter(sandpit_devices::shake_dice);
        }
        if trial.is_grace_alone && number == case.moment + 1 {
            let others = self.now.roster.loaded().filter(|member| !case.victims.contains(&member.realm));
            others
                .map(|member| member.stamp.name.clone())
                .collect::<Vec<_>>()
                .iter()
                .for_each(|name| self.dismiss(name));
        }
        let is_altered = number >= trial.from;
        let scrutiny = Scrutiny {
            watches: is_altered && (trial.watches && number <= case.moment || !trial.undone.is_empty()),
            undone: if is_altered { trial.undone.clone() } else { Arc::default() },
            interprets: number >= case.moment && case.failed_at.is_some_and(|at| !self.now.vm.has_passed(at)),
            ..Scrutiny::default()
        };
        self.begin_trial_moment(moment, scrutiny);
        // How long the fault's own moment took says nothing, if it ended at a limit.
        let took = if number == case.moment && case.fault.is_limit { 0.0 } else { self.history.duration_of(number) };
        let is_first = number == 0;
        let longest = STALL_SECONDS * if is_first { STALL_FACTOR } else { 1.0 } + STALL_FACTOR * took;
        self.underway.iter_mut().for_each(|underway| underway.longest = Some(longest));
        true
    }

    /// Takes in the moment of a trial that has just ended, and says whether the trial goes on.
    pub(super) fn observe_trial(
        &mut self,
        running: &mut Running,
        case: &Case,
        outcome: Outcome,
        remembered: &mut BTreeMap<u64, Glimpse>,
    ) -> bool {
        let has_stalled = matches!(outcome, Outcome::Stalled);
        let number = self.now.course.moments - u64::from(!has_stalled);
        let deeds = self.now.vm.take_deeds();
        if (running.trial.from..=case.moment).contains(&number) {
            running.finding.deeds.add(number, deeds);
        }
        running.finding.has_passed = case.failed_at.is_some_and(|at| self.now.vm.has_passed(at));

        let is_the_fault = |trouble: &Trouble| matches!(trouble, Trouble::Failure { fault, .. } if case.is(fault));
        let has_victim_gone = case
            .victims
            .first()
            .is_some_and(|&victim| victim <= self.now.roster.last_realm && self.now.vm.rank(victim).is_none());
        if self.troubles.iter().any(is_the_fault) || has_stalled && case.fault.is_limit {
            running.finding.ending = Ending::Recurred(number);
        } else if has_victim_gone && number <= case.moment {
            running.finding.ending = Ending::Derailed;
        } else if has_stalled || !self.now.is_running() {
            // Another fault from here on is another mod's, or the game's own, and will be looked into when it comes.
            let is_past = number > case.moment || number == case.moment && !has_stalled;
            running.finding.ending = if is_past { Ending::Cured } else { Ending::Derailed };
        } else {
            return !(running.trial.from..case.moment).contains(&number) || self.compare(running, number, remembered);
        }
        false
    }

    /// Says whether the trial goes on.
    fn compare(&mut self, running: &mut Running, number: u64, remembered: &mut BTreeMap<u64, Glimpse>) -> bool {
        let is_blind = running.trial.looks == Looks::Never;
        let is_last_look = is_blind && running.trial.drawn_from > 0 && remembered.keys().next_back() == Some(&number);
        if is_blind && !is_last_look || running.has_diverged {
            return true;
        }
        let dice = self.now.vm.enter(sandpit_devices::position_of_dice);
        let glimpse = Glimpse { dice, sketch: self.now.screen().sketch() };
        if is_last_look {
            let then = &remembered[&number];
            running.finding.has_ended_alike =
                then.dice == dice && then.sketch.difference(&glimpse.sketch) <= DRAWN_BY_A_MOD;
            return true;
        }
        let Looks::ToCompare { tolerance, stops_at_difference } = running.trial.looks else {
            remembered.insert(number, glimpse);
            return true;
        };
        // Pictures that have differed can agree again, as after a title that lists the mods. Random numbers do not.
        match remembered.get(&number).filter(|then| then.dice == dice) {
            Some(then) if then.sketch.difference(&glimpse.sketch) <= tolerance => running.finding.agreed = number + 1,
            Some(_) => {}
            None => running.has_diverged = true,
        }
        if running.has_diverged && stops_at_difference {
            running.finding.ending = Ending::Derailed;
        }
        running.finding.ending != Ending::Derailed
    }
}
