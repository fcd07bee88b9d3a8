//! The lines of inquiry into what a mod's code did.

use super::{DRAWN_BY_A_MOD, Guilt, Proof, Reach, Reasoning, Step};
use super::{LONG_GRACE, LONGEST_GRACE, MINUTE, MOST_LAYERS, MOST_TRIED_ALONE, SECOND, SHORT_GRACE};
use crate::rescue::ledger::{Lead, Ledger};
use crate::rescue::trial::{Finding, Looks, Trial};
use sandpit_vm::membrane::{Crossing, Deed, Suspicion};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Whether undoing some leads from a moment on cures the fault, with the finding that shows so.
type Test<'t, 'a> = &'t dyn Fn(&[&Lead], u64) -> Step<Option<&'a Finding>>;

impl<'a> Reasoning<'a> {
    /// The leads against suspects that can be undone, and that go on to this moment at least.
    fn leads<'l>(&self, ledger: &'l Ledger, since: u64, wanted: impl Fn(&Deed) -> bool) -> Vec<&'l Lead> {
        let mut leads = ledger.latest_first();
        leads.retain(|Lead { deed, .. }| deed.site.crossing != Crossing::Answer && wanted(deed));
        leads.retain(|lead| lead.last() >= since && self.case.suspect(lead.deed.site.realm).is_some());
        leads
    }

    /// A mod's own failure is put down to another's ordinary deed only if that was done to it.
    fn is_near_enough(&self, deed: &Deed) -> bool {
        match self.case.reach {
            Reach::Stall { was_slowing } => was_slowing || deed.suspicion > Suspicion::None,
            Reach::Mod { .. } => {
                let is_in_a_hook = matches!(deed.site.crossing, Crossing::Result | Crossing::Arguments);
                self.case.victims.first() == Some(&deed.against) || is_in_a_hook && deed.value.is_some()
            }
            Reach::Whole => true,
        }
    }

    /// Deeds that handed over the very sort of value that the complaint is of. Leaving out any other may only turn the
    /// play aside, or trip up the mod that is to blame.
    pub(super) fn described_deeds(&self, known: &Ledger) -> Step<Vec<Guilt>> {
        let since = self.case.ago(SECOND);
        let is_described = |deed: &Deed| deed.strange_sort.is_some_and(|sort| self.case.has_met(sort));
        let leads = self.leads(known, since, |deed| is_described(deed) && self.is_near_enough(deed));
        self.narrow(leads, since, &|leads, from| {
            Ok(self.cure(undoing(leads, from, SHORT_GRACE))?.filter(|finding| finding.has_passed))
        })
    }

    pub(super) fn odd_deeds(&self, known: &Ledger, since: u64) -> Step<Vec<Guilt>> {
        let test = |leads: &[&Lead], from| {
            let Some(finding) = self.cure(undoing(leads, from, SHORT_GRACE))? else { return Ok(None) };
            if finding.has_passed || self.case.fault.is_limit || from >= self.case.ago(SECOND) {
                return Ok(Some(finding));
            }
            self.cure_unseen(leads, from)
        };
        self.peel(known, since, SHORT_GRACE, &|deed| deed.suspicion == Suspicion::Odd, &test)
    }

    /// Narrows the wanted leads down, and again with any that come to light when those are undone.
    fn peel(
        &self,
        known: &Ledger,
        since: u64,
        grace: u64,
        wanted: &dyn Fn(&Deed) -> bool,
        test: Test<'_, 'a>,
    ) -> Step<Vec<Guilt>> {
        let mut known = known.clone();
        for _ in 0..MOST_LAYERS {
            let mut leads = self.leads(&known, since, wanted);
            leads.sort_by_key(|lead| std::cmp::Reverse(self.is_telling(&lead.deed)));
            let guilty = self.narrow(leads.clone(), since, test)?;
            let Some(from) = first_moment(&leads, since).filter(|_| guilty.is_empty()) else { return Ok(guilty) };
            let more = known.merged(&self.hold(undoing(&leads, from, grace))?.deeds);
            if self.leads(&more, since, wanted).len() == leads.len() {
                break;
            }
            known = more;
        }
        Ok(Vec::new())
    }

    /// A mod may not get on without what it is denied, so one that acted in the fault's own moment is also unloaded.
    pub(super) fn deeds_of_the_moment(&self, recent: &Ledger) -> Step<Vec<Guilt>> {
        let from = self.case.moment;
        let mut tried = BTreeSet::new();
        for lead in self.leads(recent, from, |_| self.case.reach == Reach::Whole) {
            let realm = lead.deed.site.realm;
            let is_new = lead.moments == [from];
            if !is_new || !tried.insert(realm) {
                continue;
            }
            let cure = self.cure(Trial { from, unloaded: Some(realm), grace: LONGEST_GRACE, ..Trial::default() })?;
            if cure.is_some_and(|finding| finding.has_passed) {
                return Ok(vec![Guilt { realm, moment: from, proof: Proof::Deed(lead.deed.clone()) }]);
            }
        }
        Ok(Vec::new())
    }

    /// A library that only passed on what a client gave it is not to blame.
    pub(super) fn first_cause(&self, guilt: Guilt) -> Step<Guilt> {
        let has_users = self.case.suspect(guilt.realm).is_some_and(|suspect| suspect.has_users);
        let Proof::Deed(Deed { value: passed_on @ Some(_), .. }) = &guilt.proof else { return Ok(guilt) };
        for from in [guilt.moment, self.case.earliest].into_iter().filter(|_| has_users) {
            let seen = self.hold(Trial { from, watches: true, ..Trial::default() })?;
            for Lead { deed, .. } in seen.deeds.latest_first() {
                let is_its_source = deed.against == guilt.realm && deed.value == *passed_on;
                let Some(client) = self.case.suspect(deed.site.realm).filter(|_| is_its_source) else { continue };
                if self.cure(self.comparing_without(&[client])?)?.is_some() {
                    return Ok(Guilt {
                        realm: client.realm,
                        moment: client.loaded_at,
                        proof: Proof::Deed(deed.clone()),
                    });
                }
            }
        }
        Ok(guilt)
    }

    pub(super) fn recent_deeds(&self, recent: &Ledger) -> Step<Vec<Guilt>> {
        self.peel(recent, self.case.ago(SECOND), LONG_GRACE, &|deed| self.is_near_enough(deed), &|leads, from| {
            let finding = self.cure(undoing(leads, from, LONG_GRACE))?;
            let finding = finding.filter(|finding| self.is_borne_out(leads, finding));
            let is_everyday = |lead: &&Lead| lead.deed.suspicion == Suspicion::None && lead.deed.value.is_none();
            match finding.is_some() && leads.iter().all(is_everyday) && !self.case.fault.is_limit {
                true => self.cure(undoing(leads, from, LONGEST_GRACE)),
                false => Ok(finding),
            }
        })
    }

    fn is_telling(&self, deed: &Deed) -> bool {
        deed.suspicion > Suspicion::None || deed.text.as_ref().is_some_and(|text| self.case.quotes(text))
    }

    /// A line that fails whenever it is reached is the game's own bug, whoever led the play there.
    fn is_borne_out(&self, leads: &[&Lead], finding: &Finding) -> bool {
        let is_quoted = |lead: &&Lead| {
            let seen = [Some(*lead), finding.deeds.like(&lead.deed)];
            seen.into_iter()
                .flatten()
                .filter_map(|lead| lead.deed.text.as_ref())
                .any(|text| self.case.quotes(text) || self.case.quotes("a text"))
        };
        // A call with a zero in it is too common to mean anything.
        let is_awkward =
            |lead: &&Lead| lead.deed.suspicion > Suspicion::None && lead.deed.site.crossing != Crossing::Call;
        finding.has_passed || self.case.fault.is_limit || leads.iter().any(is_quoted) || leads.iter().all(is_awkward)
    }

    /// The finding, if undoing these deeds cures the fault and changes nothing else that the player could see.
    fn cure_unseen(&self, leads: &[&Lead], from: u64) -> Step<Option<&'a Finding>> {
        self.remember_from(from)?;
        let looks = Looks::ToCompare { tolerance: DRAWN_BY_A_MOD, stops_at_difference: true };
        let finding = self.cure(Trial { looks, ..undoing(leads, from, LONG_GRACE) })?;
        Ok(finding.filter(|finding| self.has_agreed(finding)))
    }

    /// Ordinary deeds of long ago, whose harm has lain unseen until now.
    pub(super) fn hidden_deeds(&self) -> Step<Vec<Guilt>> {
        let case = self.case;
        if !matches!(case.reach, Reach::Whole | Reach::Mod { has_users: true }) || !self.needs_any_mod()? {
            return Ok(Vec::new());
        }
        let mut until = case.ago(SECOND);
        for since in [case.ago(10 * SECOND), case.ago(MINUTE), case.earliest] {
            if since == until {
                continue;
            }
            let seen = self.hold(Trial { from: since, watches: true, looks: Looks::ToRemember, ..Trial::default() })?;
            let mut leads = self.leads(&seen.deeds, since, |deed| self.is_near_enough(deed));
            leads.retain(|lead| lead.moments[0] < until);
            leads.sort_by_key(|lead| (!self.is_telling(&lead.deed), lead.moments.len().ilog2()));
            for lead in leads {
                // What the game had no measure for may well have changed the play, so it need not agree.
                let is_novel = lead.deed.suspicion == Suspicion::Awkward
                    && lead.deed.site.crossing == Crossing::Write
                    && lead.deed.text.is_some();
                let test = |leads: &[&Lead], from| {
                    if is_novel && from >= case.ago(10 * SECOND) {
                        return self.cure(undoing(leads, from, LONGEST_GRACE));
                    }
                    Ok(self.cure_unseen(leads, from)?.filter(|finding| self.is_borne_out(leads, finding)))
                };
                if let Some(guilty) = self.latest_cure(&[lead], since, &test)? {
                    return Ok(guilty);
                }
            }
            until = since;
        }
        Ok(Vec::new())
    }

    /// Finds the fewest of these leads whose undoing passes `test`, and the latest moment from which it does.
    fn narrow(&self, leads: Vec<&Lead>, since: u64, test: Test<'_, 'a>) -> Step<Vec<Guilt>> {
        let passes = |leads: &[&Lead]| {
            Ok::<_, Box<Trial>>(
                first_moment(leads, since).map(|from| test(leads, from)).transpose()?.flatten().is_some(),
            )
        };
        let Some(&likeliest) = leads.first() else { return Ok(Vec::new()) };
        let mut needed = vec![likeliest];
        if test(&needed, likeliest.last())?.is_none() {
            // Undoing them all can fail where one alone would do, since a mod trips over what it is denied.
            let do_all_cure = passes(&leads)?;
            let mut alone = None;
            let is_cheap = since >= self.case.ago(SECOND) && !matches!(self.case.reach, Reach::Stall { .. });
            for &lead in leads.iter().take(if do_all_cure || is_cheap { MOST_TRIED_ALONE } else { 0 }) {
                if alone.is_none() && passes(&[lead])? {
                    alone = Some(lead);
                }
            }
            needed = match alone {
                Some(lead) => vec![lead],
                None if do_all_cure => leads,
                None => return Ok(Vec::new()),
            };
            for at in (0..needed.len()).rev() {
                let fewer = [&needed[..at], &needed[at + 1..]].concat();
                if passes(&fewer)? {
                    needed = fewer;
                }
            }
        }
        Ok(self.latest_cure(&needed, since, test)?.unwrap_or_default())
    }

    /// Tries undoing these leads from ever earlier, and then closes in on the latest moment that passes `test`.
    fn latest_cure(&self, leads: &[&Lead], since: u64, test: Test<'_, 'a>) -> Step<Option<Vec<Guilt>>> {
        let moments: BTreeSet<u64> = leads.iter().flat_map(|lead| lead.since(since)).copied().collect();
        let moments: Vec<u64> = moments.into_iter().rev().collect();
        let mut too_late = 0;
        let mut early_enough = 0;
        let mut finding = loop {
            match test(leads, moments[early_enough])? {
                Some(finding) => break finding,
                None if early_enough + 1 == moments.len() => return Ok(None),
                None => (too_late, early_enough) = (early_enough, (4 * early_enough + 1).min(moments.len() - 1)),
            }
        };
        while early_enough - too_late > 1 {
            let between = too_late.midpoint(early_enough);
            match test(leads, moments[between])? {
                Some(found) => (finding, early_enough) = (found, between),
                None => too_late = between,
            }
        }
        let mut guilty: Vec<Guilt> = Vec::new();
        for lead in leads {
            let realm = lead.deed.site.realm;
            let moment = lead.since(moments[early_enough]).first().copied().unwrap_or(self.case.moment);
            let deed = &finding.deeds.like(&lead.deed).unwrap_or(lead).deed;
            match guilty.iter_mut().find(|guilt| guilt.realm == realm) {
                Some(guilt) => guilt.moment = guilt.moment.min(moment),
                None => guilty.push(Guilt { realm, moment, proof: Proof::Deed(deed.clone()) }),
            }
        }
        Ok(Some(guilty))
    }

    /// A function that a mod has handed over stays where it was put, so the mod has to go from before it was loaded.
    pub(super) fn last_answer(&self, recent: &Ledger, least: Suspicion) -> Step<Vec<Guilt>> {
        let is_answer = |lead: &&Lead| lead.deed.site.crossing == Crossing::Answer && self.is_near_enough(&lead.deed);
        let leads = recent.latest_first().into_iter().filter(|lead| lead.deed.suspicion >= least);
        // An ordinary answer counts only if nothing has crossed since.
        let mut leads =
            leads.take_while(|lead| lead.last() == self.case.moment).take(if least == Suspicion::Odd { 8 } else { 1 });
        let Some(lead) = leads.find(is_answer) else { return Ok(Vec::new()) };
        let Some(suspect) = self.case.suspect(lead.deed.site.realm) else { return Ok(Vec::new()) };
        let cure = self.cure(self.comparing_without(&[suspect])?)?;
        let guilt = Guilt { realm: suspect.realm, moment: suspect.loaded_at, proof: Proof::Deed(lead.deed.clone()) };
        Ok(cure.map(|_| guilt).into_iter().collect())
    }
}

fn first_moment(leads: &[&Lead], since: u64) -> Option<u64> {
    leads.iter().filter_map(|lead| lead.since(since).first().copied()).min()
}

fn undoing(leads: &[&Lead], from: u64, grace: u64) -> Trial {
    Trial { from, undone: Arc::new(leads.iter().map(|lead| lead.deed.site).collect()), grace, ..Trial::default() }
}
