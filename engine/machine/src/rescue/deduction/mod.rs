//! Who is to blame for a fault, going by trials.
//!
//! That a fault goes away without some deed is not enough, since any change can turn the play down another road. There
//! must also be a sign that the fault came of that deed: the value was odd, the failing instruction works without it,
//! the game's complaint quotes it, or the play is otherwise the same.
//!
//! Nothing here runs anything. Whenever the reasoning needs a trial that has not been held, it stops with that trial as
//! its `Err`, and is begun again when the finding is in.

mod assets;
mod deeds;

use super::ledger::Ledger;
use super::trial::{Ending, Finding, Looks, Trial};
use crate::Fault;
use sandpit_cart::EditedEntry;
use sandpit_vm::membrane::{Deed, FailedAt, Suspicion};

const SECOND: u64 = 60;
const MINUTE: u64 = 60 * SECOND;
/// How long a fault must stay away, after an odd deed has been undone and after any other.
const SHORT_GRACE: u64 = 2 * SECOND;
const LONG_GRACE: u64 = 10 * SECOND;
/// An everyday number may only have brought forward what the game would have come to by itself.
const LONGEST_GRACE: u64 = 2 * MINUTE;
/// Undoing a deed can lay bare a like one of another mod's, so many times over.
const MOST_LAYERS: usize = 4;
/// How long before a fault the dice are shaken, to see whether it comes however they fall.
const SHAKEN_FOR: u64 = 5 * SECOND;
/// A mod may draw on this share of the picture, and the play still count as the same without it.
pub(super) const DRAWN_BY_A_MOD: f32 = 0.125;
/// So many leads are tried alone, before they are taken out of the whole set one by one.
const MOST_TRIED_ALONE: usize = 24;

pub(super) struct Case {
    pub fault: Fault,
    pub moment: u64,
    pub failed_at: Option<FailedAt>,
    /// If a mod failed and not the game: its realm, and then those of the mods that it requires.
    pub victims: Vec<u32>,
    pub reach: Reach,
    pub suspects: Vec<Suspect>,
    /// The odd deeds that were noted in play.
    pub ledger: Ledger,
    /// The first moment that can be played again.
    pub earliest: u64,
}

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// The frame is only slow so far, as it may have every right to be.
    Stall {
        was_slowing: bool,
    },
    /// A mod has failed, most likely by itself. If others use it, what they gave it is looked into too.
    Mod {
        has_users: bool,
    },
    Whole,
}

pub(super) struct Suspect {
    pub realm: u32,
    pub loaded_at: u64,
    /// What it changed of the game's assets, and those of its own that the game has loaded.
    pub entries: Vec<EditedEntry>,
    /// Whether it has code or pictures, and so can change how the play looks without changing the play.
    pub can_draw: bool,
    pub has_users: bool,
}

pub(super) struct Verdict {
    pub guilty: Vec<Guilt>,
    /// How many moments of the play can be kept.
    pub kept: u64,
}

pub(super) struct Guilt {
    pub realm: u32,
    /// The moment before which the mod has to go.
    pub moment: u64,
    pub proof: Proof,
}

pub(super) enum Proof {
    Deed(Deed),
    Entry(EditedEntry),
}

/// A conclusion, or the trial that it waits for.
type Step<T> = Result<T, Box<Trial>>;

impl Case {
    /// A loop can end at either limit, or be cut short before both.
    pub fn is(&self, fault: &Fault) -> bool {
        self.fault.is_like(fault) || self.fault.is_limit && fault.is_limit && fault.unloaded == self.fault.unloaded
    }

    fn suspect(&self, realm: u32) -> Option<&Suspect> {
        self.suspects.iter().find(|suspect| suspect.realm == realm)
    }

    fn quotes(&self, text: &str) -> bool {
        text.len() > 2 && self.fault.message.contains(text)
    }

    /// Whether the complaint is of this sort of value, and does not just ask for one.
    fn has_met(&self, sort: &str) -> bool {
        let message = &self.fault.message;
        message.split_once(", not ").map_or(&message[..], |(_, met)| met).contains(sort)
    }

    /// The moment that lies so long before the fault, or as near as can be played again.
    fn ago(&self, moments: u64) -> u64 {
        self.moment.saturating_sub(moments).max(self.earliest)
    }
}

pub(super) struct Reasoning<'a> {
    pub case: &'a Case,
    pub findings: &'a [(Trial, Finding)],
}

/// One line of inquiry. It gives no guilt if it leads nowhere.
type Line<'a> = &'a dyn Fn() -> Step<Vec<Guilt>>;

impl<'a> Reasoning<'a> {
    pub fn verdict(&self) -> Step<Option<Verdict>> {
        let case = self.case;
        let from = case.ago(SECOND);
        let looks = Looks::ToRemember;
        let last_second = self.hold(Trial { from, watches: true, looks, grace: SECOND, ..Trial::default() })?;
        if !matches!(last_second.ending, Ending::Recurred(_)) {
            return Ok(None);
        }
        let recent = &last_second.deeds;
        let known = case.ledger.merged(recent);
        // The strongest signs come first, and of like ones those that take the least playing.
        let lines: [Line; 11] = [
            &|| self.described_deeds(&known),
            &|| self.odd_deeds(&known, case.ago(SECOND)),
            &|| self.odd_deeds(&known, case.ago(MINUTE)),
            &|| self.last_answer(recent, Suspicion::Odd),
            &|| self.odd_entries(),
            &|| self.recent_deeds(recent),
            &|| self.last_answer(recent, Suspicion::None),
            &|| self.deeds_of_the_moment(recent),
            &|| match case.reach {
                Reach::Stall { .. } => Ok(Vec::new()),
                _ => self.odd_deeds(&known, case.earliest),
            },
            &|| self.hidden_deeds(),
            &|| self.any_entries(),
        ];
        for line in lines {
            let guilty: Vec<_> = line()?.into_iter().map(|guilt| self.first_cause(guilt)).collect::<Step<_>>()?;
            if !guilty.is_empty() {
                return Ok(Some(Verdict { kept: self.moments_to_keep(&guilty)?, guilty }));
            }
        }
        Ok(None)
    }

    /// Drawing is most of a frame, so a long trial first does without. That stands if the play is seen to be the same.
    fn hold(&self, trial: Trial) -> Step<&'a Finding> {
        let hasty = Trial { drawn_from: self.case.ago(SECOND), ..trial.clone() };
        let is_long = trial.from < self.case.ago(3 * SECOND) && !trial.shakes_dice && !trial.watches;
        let has_recurred = |finding: &Finding| finding.ending == Ending::Recurred(self.case.moment);
        if is_long && matches!(trial.looks, Looks::ToCompare { .. }) {
            let shows_the_same = |(held, finding): &(Trial, Finding)| {
                held.looks == Looks::ToRemember
                    && held.drawn_from > 0
                    && held.from <= trial.from
                    && has_recurred(finding)
            };
            return self.hold_as_it_is(if self.findings.iter().any(shows_the_same) { hasty } else { trial });
        } else if is_long {
            let finding = self.hold_as_it_is(hasty)?;
            if has_recurred(finding) || finding.has_ended_alike {
                return Ok(finding);
            }
        }
        self.hold_as_it_is(trial)
    }

    fn hold_as_it_is(&self, trial: Trial) -> Step<&'a Finding> {
        let held = self.findings.iter().find(|(held, _)| *held == trial);
        held.map(|(_, finding)| finding).ok_or_else(|| Box::new(trial))
    }

    /// The finding, if the fault stays away. A fault that only comes later may be a second guilty mod's.
    fn cure(&self, trial: Trial) -> Step<Option<&'a Finding>> {
        let mut finding = self.hold(trial.clone())?;
        if matches!(finding.ending, Ending::Recurred(moment) if moment > self.case.moment) {
            finding = self.hold(Trial { is_grace_alone: true, ..trial })?;
        }
        Ok(Some(finding).filter(|finding| finding.ending == Ending::Cured))
    }

    /// Makes sure that the play has been remembered from this moment on.
    fn remember_from(&self, from: u64) -> Step<()> {
        let is_known = self.findings.iter().any(|(held, finding)| {
            let is_true = held.drawn_from == 0 || finding.ending == Ending::Recurred(self.case.moment);
            held.looks == Looks::ToRemember && held.from <= from && is_true
        });
        if is_known {
            Ok(())
        } else {
            self.hold(Trial { from, looks: Looks::ToRemember, ..Trial::default() }).map(drop)
        }
    }

    fn has_agreed(&self, finding: &Finding) -> bool {
        finding.agreed + SECOND >= self.case.moment
    }

    /// False if the fault is known to come with none of the suspects loaded.
    fn needs_any_mod(&self) -> Step<bool> {
        let trial = self.leaving_out(&self.case.suspects.iter().collect::<Vec<_>>());
        Ok(trial.from < self.case.earliest || !matches!(self.hold(trial)?.ending, Ending::Recurred(_)))
    }

    fn leaving_out(&self, suspects: &[&Suspect]) -> Trial {
        let from = suspects.iter().map(|suspect| suspect.loaded_at).min().unwrap_or(self.case.moment);
        let left_out = suspects.iter().map(|suspect| suspect.realm).collect();
        Trial { from, left_out, grace: LONG_GRACE, ..Trial::default() }
    }

    /// The same, which also finds for how long the play agrees.
    fn comparing_without(&self, suspects: &[&Suspect]) -> Step<Trial> {
        let tolerance = if suspects.iter().any(|suspect| suspect.can_draw) { DRAWN_BY_A_MOD } else { 0.0 };
        let trial =
            Trial { looks: Looks::ToCompare { tolerance, stops_at_difference: false }, ..self.leaving_out(suspects) };
        self.remember_from(trial.from)?;
        Ok(trial)
    }

    /// A mod that goes from before it was loaded takes none of the play with it that would have been the same anyway.
    fn moments_to_keep(&self, guilty: &[Guilt]) -> Step<u64> {
        let from_load =
            |guilt: &Guilt| self.case.suspect(guilt.realm).filter(|suspect| suspect.loaded_at == guilt.moment);
        let in_place = guilty.iter().filter(|guilt| from_load(guilt).is_none()).map(|guilt| guilt.moment);
        let kept = in_place.fold(self.case.moment, u64::min);
        let left_out: Vec<_> = guilty.iter().filter_map(from_load).collect();
        if left_out.iter().all(|suspect| suspect.loaded_at >= kept) {
            return Ok(kept);
        }
        Ok(self.hold(self.comparing_without(&left_out)?)?.agreed.min(kept))
    }
}
