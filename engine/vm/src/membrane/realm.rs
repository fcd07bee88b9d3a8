//! Realms: whose code is running, how many steps each has left, and what happens when a mod's has to go.

use super::deeds::{FailedAt, Witness};
use super::handover::Handovers;
use super::loans::Loans;
use super::output::Printed;
use crate::word::Word;
use crate::{Cx, Frame, Halt, Handle, Raised, Spender, UnitId, Vm};
use rustc_hash::FxHashMap;
use sandpit_format::boundary::account;
use sandpit_report::{Diagnostic, Place};
use std::ops::Range;

type Undo = fn(&mut Vm);

/// One actor's membranes. It is part of every snapshot, and of every idle actor.
#[derive(Clone, Default)]
pub(crate) struct Membranes {
    pub(super) current: u32,
    /// How many views the read in hand has gone through.
    pub(super) nesting: u8,
    /// The game or mod that this actor works for, outside its realms.
    spender: Spender,
    /// Only a game with mods has any.
    pub(super) realms: Option<Box<Realms>>,
}

#[derive(Clone, Default)]
pub(super) struct Realms {
    /// The game is the first. A number is never used twice.
    pub all: Vec<Realm>,
    /// The mods' units, in order, each run with its realm.
    pub units: Vec<(Range<u32>, u32)>,
    /// How many calls between realms are under way.
    pub depth: u32,
    /// What to undo, and the depth of the call at whose end to do it.
    pub undo: Vec<(u32, Undo)>,
    /// Whether the halt that is unwinding is the game's own.
    pub is_fatal: bool,
    /// The least memory that any mod that is still there is allowed.
    pub least_memory: u64,
    pub departures: Vec<Departure>,
    pub handovers: Handovers,
    pub loans: Loans,
    pub witness: Witness,
}

#[derive(Clone, Debug, Default)]
#[repr(C, align(256))]
pub(super) struct Realm {
    /// It is up to date except while the realm runs, when the meter has it.
    pub steps_left: i64,
    pub life: Life,
    pub rank: u32,
    /// The steps that it pays each time that it hands over the processor.
    toll: i64,
    /// What it had spent before this frame.
    pub steps_spent: i64,
    pub terms: RealmTerms,
    pub dependents: Vec<u32>,
    pub printed: Printed,
    /// Its memory when that was last measured.
    pub memory: u64,
    /// It has passed its limit of memory or time, and halts as soon as its code runs.
    pub doom: Option<Halt>,
    /// The handles that it was given in place of those that others exposed.
    pub lent: FxHashMap<Handle, Handle>,
}

const _: () =
    assert!(size_of::<Realm>() == account::BYTES && std::mem::offset_of!(Realm, life) == account::LIFE as usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Life {
    Live = account::LIVE,
    /// It has asked to stop. What it is doing may finish, but nothing more is called.
    Stopping,
    #[default]
    Over,
}

#[derive(Clone, Debug, Default)]
pub struct RealmTerms {
    pub units: Range<u32>,
    /// For each frame.
    pub max_steps: Option<u64>,
    pub max_memory: u64,
    /// The realms that it cannot outlive.
    pub requires: Vec<u32>,
    /// Whether to warn when it writes to something that it has handed over.
    pub is_in_development: bool,
    pub spender: Spender,
}

/// A mod whose code will not be called again. Its host should now take away all else that it has.
#[derive(Clone, Debug)]
pub struct Departure {
    pub realm: u32,
    pub why: WhyGone,
    /// The mods that go with it because they require it.
    pub dependents: Vec<u32>,
}

#[derive(Clone, Debug)]
pub enum WhyGone {
    /// It disrupted or, if there is a halt, passed a limit.
    Failed(Box<Diagnostic>, Option<Halt>, Option<FailedAt>),
    Stopped(Option<Place>),
    /// Its host ended it.
    Dismissed,
}

impl Realms {
    /// Whether anything is to be undone when the innermost call between realms ends.
    #[inline(always)]
    pub fn has_undo(&self) -> bool {
        self.undo.last().is_some_and(|(at, _)| *at >= self.depth)
    }
}

impl RealmTerms {
    fn budget(&self) -> i64 {
        self.max_steps.unwrap_or(u64::MAX).min(crate::meter::NEVER as u64) as i64
    }
}

impl Vm {
    /// Whose code is running: 0 for the game's, or for any other actor's own.
    #[inline(always)]
    pub fn realm(&self) -> u32 {
        self.membranes.current
    }

    pub(crate) fn spender(&self) -> Spender {
        match self.realm() {
            0 => self.membranes.spender,
            realm => self.find_realm(realm).map_or(Spender::GAME, |realm| realm.terms.spender),
        }
    }

    /// For a child, which works for whoever started it.
    pub fn set_spender(&mut self, spender: Spender) {
        self.membranes.spender = spender;
    }

    /// Whether any mod has ever been loaded here.
    #[inline(always)]
    pub(crate) fn has_mods(&self) -> bool {
        self.membranes.realms.is_some()
    }

    #[inline(always)]
    pub(super) fn realms(&mut self) -> &mut Realms {
        self.membranes.realms.get_or_insert_with(|| {
            let game = Realm { life: Life::Live, ..Realm::default() };
            Box::new(Realms { all: vec![game], least_memory: u64::MAX, ..Realms::default() })
        })
    }

    #[inline(always)]
    pub(super) fn find_realm(&self, realm: u32) -> Option<&Realm> {
        self.membranes.realms.as_ref()?.all.get(realm as usize)
    }

    /// For a realm that has been opened, as that of any view or running code has.
    #[inline(always)]
    pub(super) fn realm_mut(&mut self, realm: u32) -> &mut Realm {
        &mut self.realms().all[realm as usize]
    }

    #[inline(always)]
    pub(super) fn life(&self, realm: u32) -> Life {
        self.find_realm(realm).map_or(if realm == 0 { Life::Live } else { Life::Over }, |realm| realm.life)
    }

    /// Whether `first` comes before `second` in load order.
    #[inline(always)]
    pub(super) fn precedes(&self, first: u32, second: u32) -> bool {
        let rank = |realm| self.find_realm(realm).map(|realm| realm.rank);
        second != 0 && (first == 0 || rank(first) < rank(second))
    }

    /// A mod's place in the load order, unless it has gone.
    pub fn rank(&self, realm: u32) -> Option<u32> {
        self.find_realm(realm).filter(|realm| realm.life == Life::Live).map(|realm| realm.rank)
    }

    /// Ranks start at 1.
    pub fn set_rank(&mut self, realm: u32, rank: u32) {
        self.realm_mut(realm).rank = rank;
    }

    /// Makes a realm, with a number above 0 that none has had, for units that come after those of all the others.
    pub fn open_realm(&mut self, realm: u32, rank: u32, terms: RealmTerms) {
        let realms = self.realms();
        realms.all.resize_with(realms.all.len().max(realm as usize + 1), Realm::default);
        realms.least_memory = realms.least_memory.min(terms.max_memory);
        realms.units.extend((!terms.units.is_empty()).then(|| (terms.units.clone(), realm)));
        terms.requires.iter().for_each(|&required| realms.all[required as usize].dependents.push(realm));
        realms.all[realm as usize] = Realm {
            life: Life::Live,
            toll: account::TOLL,
            rank,
            steps_left: terms.budget(),
            terms,
            ..Realm::default()
        };
    }

    /// The realm whose code a unit is, if it is a mod's.
    pub fn realm_of(&self, unit: UnitId) -> Option<u32> {
        let units = &self.membranes.realms.as_ref()?.units;
        let unit = self.world.origin(unit);
        let (range, realm) = units.get(units.partition_point(|(range, _)| range.end <= unit.0))?;
        range.contains(&unit.0).then_some(*realm)
    }

    /// Does some work as `realm`, in the middle of whatever is going on, and leaves every realm the steps that it had.
    pub(crate) fn as_realm<T>(&mut self, realm: u32, work: impl FnOnce(&mut Vm) -> T) -> T {
        let all = self.membranes.realms.iter().flat_map(|realms| &realms.all);
        let steps: Vec<i64> = all.map(|realm| realm.steps_left).collect();
        let current = std::mem::replace(&mut self.membranes.current, realm);
        let outcome = work(self);
        self.membranes.current = current;
        if let Some(realms) = &mut self.membranes.realms {
            realms.is_fatal = false;
            realms.all.iter_mut().zip(steps).for_each(|(realm, steps)| realm.steps_left = steps);
        }
        outcome
    }

    /// Gives each mod its steps for a new frame.
    pub fn refill_realms(&mut self) {
        let mods = self.membranes.realms.iter_mut().flat_map(|realms| &mut realms.all[1..]);
        for realm in mods.filter(|realm| realm.doom.is_none()) {
            realm.steps_spent += realm.terms.budget() - realm.steps_left;
            realm.steps_left = realm.terms.budget();
            realm.printed.forgive();
        }
    }

    /// All the steps that a mod has been charged.
    pub fn realm_steps(&self, realm: u32) -> u64 {
        let this_frame = |realm: &Realm| if realm.doom.is_some() { 0 } else { realm.terms.budget() - realm.steps_left };
        self.find_realm(realm).map_or(0, |realm| (realm.steps_spent + this_frame(realm)).max(0) as u64)
    }

    /// Goes one call deeper, into `realm`.
    #[inline(always)]
    pub(super) fn descend(&mut self, realm: u32) {
        self.switch_to(realm, 1, |_, _| true);
    }

    /// Comes back from one call, to `realm`.
    #[inline(always)]
    pub(super) fn ascend(&mut self, realm: u32) {
        self.switch_to(realm, -1, |_, _| true);
    }

    /// Hands the processor, and the meter, to another realm that is this many `calls` deeper, if that `is_ready`.
    #[inline(always)]
    pub(super) fn switch_to(&mut self, realm: u32, calls: i32, is_ready: fn(&Realms, Life) -> bool) -> Option<()> {
        let now = self.now();
        let current = &mut self.membranes.current;
        let realms = self.membranes.realms.as_deref_mut()?;
        if !is_ready(realms, realms.all.get(realm as usize)?.life) {
            return None;
        }
        // The steps are put away first, since the two realms may be one.
        let from = realms.all.get_mut(*current as usize)?;
        from.steps_left = self.meter.limit - now - from.toll;
        let left = realms.all.get(realm as usize)?.steps_left;
        *current = realm;
        realms.depth = realms.depth.wrapping_add_signed(calls);
        self.set_limit(now + left);
        Some(())
    }

    /// Ends a mod, and all that require it, without calling any of their code again.
    pub fn dismiss_realm(&mut self, realm: u32) {
        self.end_realm(realm, Life::Over, |_| WhyGone::Dismissed);
    }

    pub(super) fn end_realm(&mut self, realm: u32, life: Life, why: impl FnOnce(&mut Vm) -> WhyGone) {
        if realm == 0 || self.life(realm) == Life::Over {
            return;
        }
        if std::mem::replace(&mut self.realm_mut(realm).life, life) == Life::Stopping {
            return;
        }
        let (mut dependents, mut suspects) = (Vec::new(), self.realm_mut(realm).dependents.clone());
        while let Some(suspect) = suspects.pop() {
            let dependent = self.realm_mut(suspect);
            if std::mem::replace(&mut dependent.life, Life::Over) == Life::Live {
                suspects.extend(&dependent.dependents);
                dependents.push(suspect);
            }
        }
        dependents.sort_unstable();
        let departure = Departure { realm, why: why(self), dependents };
        self.realms().departures.push(departure);
    }

    #[inline]
    pub fn has_departures(&self) -> bool {
        self.membranes.realms.as_ref().is_some_and(|realms| !realms.departures.is_empty())
    }

    /// Whether one of those that have gone had passed a limit.
    pub fn has_overrun(&self) -> bool {
        let mut departures = self.membranes.realms.iter().flat_map(|realms| &realms.departures);
        departures.any(|gone| matches!(gone.why, WhyGone::Failed(_, Some(_), _)))
    }

    /// The mods among those that have gone whose turn has not ended well.
    pub fn failed_realms(&self) -> impl Iterator<Item = u32> {
        let departures = self.membranes.realms.iter().flat_map(|realms| &realms.departures);
        departures.filter(|gone| matches!(gone.why, WhyGone::Failed(..))).map(|gone| gone.realm)
    }

    /// The mods that have gone since this was last asked, which it does between turns. Their lent handles end, and
    /// their variables are forgotten.
    pub fn take_departures(&mut self) -> Vec<Departure> {
        let departures = std::mem::take(&mut self.realms().departures);
        for &gone in departures.iter().flat_map(|departure| departure.dependents.iter().chain([&departure.realm])) {
            let realm = self.realm_mut(gone);
            realm.life = Life::Over;
            let (units, lent) = (realm.terms.units.clone(), std::mem::take(&mut realm.lent));
            units.for_each(|unit| self.cx().forget_unit(UnitId(unit)));
            lent.into_values().for_each(|handle| self.world.kernel.revoke(handle));
        }
        let realms = self.realms();
        let staying = realms.all[1..].iter().filter(|realm| realm.life != Life::Over);
        realms.least_memory = staying.map(|realm| realm.terms.max_memory).min().unwrap_or(u64::MAX);
        self.result = Word::NULL;
        departures
    }

    /// The innermost call in progress that is this realm's own.
    pub fn frame_in(&self, realm: u32) -> Option<Frame> {
        self.call_stack().find(|frame| self.realm_of(frame.unit).unwrap_or(0) == realm)
    }

    /// Has a mod fail for this reason when control is next in its code, or at once if it is there now.
    pub fn doom_realm(&mut self, realm: u32, reason: Halt) {
        let doomed = self.realm_mut(realm);
        if doomed.doom.is_none() {
            doomed.steps_spent += doomed.terms.budget() - doomed.steps_left;
            doomed.doom = Some(reason);
        }
        doomed.steps_left = -1;
        if realm == self.realm() {
            self.set_limit(self.now() - 1);
        }
    }

    pub fn doom_of(&self, realm: u32) -> Option<&Halt> {
        self.find_realm(realm)?.doom.as_ref()
    }

    /// The innermost call in progress that is not the engine's.
    pub fn here(&self) -> Option<Place> {
        self.call_stack().next().and_then(|frame: Frame| self.place(&frame))
    }
}

impl Cx<'_> {
    /// The running mod has asked to stop. For the game, or any other actor, this does nothing.
    pub fn stop_realm(&mut self) {
        let realm = self.realm();
        self.vm().end_realm(realm, Life::Stopping, |vm| WhyGone::Stopped(vm.here()));
    }

    /// Has `undo` run when the running mod's call ends, however it ends. It says no if no mod is running, or if this
    /// call has that arranged already.
    #[inline]
    pub fn on_leave(&mut self, undo: Undo) -> bool {
        if self.realm() == 0 {
            return false;
        }
        let Realms { depth, undo: arranged, .. } = self.vm().realms();
        let mut ours = arranged.iter().rev().take_while(|(at, _)| at == depth);
        let is_new = !ours.any(|(_, known)| std::ptr::fn_addr_eq(*known, undo));
        arranged.extend(is_new.then_some((*depth, undo)));
        is_new
    }

    /// Unwinds the code of a mod that went while it was waiting for a call to return.
    #[cold]
    pub(super) fn evacuate(&mut self) -> Raised {
        self.halt(Halt::Other("was unloaded".into()))
    }
}
