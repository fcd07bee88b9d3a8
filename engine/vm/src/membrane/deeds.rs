//! Deeds: the crossings by which a mod changes what the game, or an earlier mod, goes on to do.
//!
//! In play only the odd ones are noted, which costs the shortcuts one comparison. A trial watches them all, and can
//! leave some undone to see what comes of that.

use super::oddity::{Oddity, clipped, is_awkward, quoted};
use super::realm::{Life, WhyGone};
use crate::interpreter::Ip;
use crate::world::Routine;
use crate::{Cx, Frame, Result, Value, Vm};
use rustc_hash::FxHashSet;
use sandpit_format::profile::seen;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Crossing {
    /// What a hook's wrapper returned.
    Result,
    /// What it passed to `next`.
    Arguments,
    Write,
    /// A call of a function of the game's.
    Call,
    /// A change to one of the game's canvases or tile maps. To undo it is to unload the mod there.
    Change,
    /// What a function of the mod's returned to whoever holds it. There is nothing to put in its place, so it cannot be
    /// undone.
    Answer,
}

/// One instruction of a mod, and one way in which it crosses. Its surprising crossings are a site apart from its others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub realm: u32,
    pub crossing: Crossing,
    function: u32,
    instruction: u32,
    surprise: Surprise,
}

/// What the other side may not expect of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Surprise {
    None,
    /// It is a hook's result and more than a number, and `next` was not called to show what the game would have had.
    Unmeasured,
    Odd,
}

/// How much a deed says against its mod, before any trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Suspicion {
    None,
    /// It gave null, zero or a negative number; or stored more than a number where the game had nothing to go by.
    Awkward,
    /// It gave what the game never had there, or its call failed half way.
    Odd,
}

#[derive(Clone, Debug)]
pub struct Deed {
    pub site: Site,
    /// The realm that it was done to.
    pub against: u32,
    pub suspicion: Suspicion,
    pub frame: Option<Frame>,
    /// What the mod did, as in "set `power` to null where the game had 1".
    pub account: String,
    /// A text that it handed over, which the game's complaint may quote.
    pub text: Option<String>,
    /// What crossed, in words, unless it was a number or a logical.
    pub value: Option<String>,
    /// What sort of value that was, as a failure would put it, if the other side had none of that sort there.
    pub strange_sort: Option<&'static str>,
}

/// What a trial asks of the membrane. Play has the default.
#[derive(Clone, Default)]
pub struct Scrutiny {
    /// Notes every deed, and so takes no shortcuts.
    pub watches: bool,
    /// Only while it watches.
    pub undone: Arc<BTreeSet<Site>>,
    /// Enters no native code, so that each instruction notes that it has run.
    pub interprets: bool,
    /// When a mod is found to be over its memory depends on the collector. Where the first play has settled that, it
    /// gets this many more times its limit.
    pub spare_memory: u64,
}

#[derive(Clone, Default)]
pub(super) struct Witness {
    pub scrutiny: Scrutiny,
    /// The first at each site, since they were last taken.
    deeds: Vec<Deed>,
    noted: FxHashSet<(Site, Suspicion)>,
}

/// An instruction at which something failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailedAt {
    function: u32,
    instruction: u32,
}

/// A deed that is about to be done.
pub(super) struct Act<'v> {
    pub crossing: Crossing,
    pub doer: u32,
    pub against: u32,
    /// What crosses, and what the other side had in its place.
    pub given: Value<'v>,
    pub usual: Value<'v>,
    /// The instruction, if the mod's frame has gone.
    pub at: Option<(&'static Routine, Ip)>,
}

fn is_plain(value: Value) -> bool {
    value.as_number().is_some() || value.as_logical().is_some()
}

impl Vm {
    #[inline(always)]
    pub(crate) fn is_watching(&self) -> bool {
        self.membranes.realms.as_ref().is_some_and(|realms| realms.witness.scrutiny.watches)
    }

    #[inline(always)]
    pub(crate) fn must_interpret(&self) -> bool {
        self.membranes.realms.as_ref().is_some_and(|realms| realms.witness.scrutiny.interprets)
    }

    /// It holds until the next call, or until the VM is restored.
    pub fn scrutinize(&mut self, scrutiny: &Scrutiny) {
        if let Some(realms) = &mut self.membranes.realms {
            realms.witness.scrutiny = scrutiny.clone();
        }
    }

    /// The deeds that have been noted since this was last asked, in order.
    pub fn take_deeds(&mut self) -> Vec<Deed> {
        let Some(realms) = &mut self.membranes.realms else { return Vec::new() };
        realms.witness.noted.clear();
        std::mem::take(&mut realms.witness.deeds)
    }

    /// Where the last failure struck, outside the engine's own code.
    pub fn failed_at(&self) -> Option<FailedAt> {
        let &(routine, ip) = self.unwound.iter().find(|(routine, _)| !routine.unit.is_engine())?;
        Some(FailedAt { function: routine.id(), instruction: routine.code.get()?.pc(ip) })
    }

    /// Whether the interpreter has ever got past this instruction. If not, it fails on whatever it is given.
    pub fn has_passed(&self, at: FailedAt) -> bool {
        let Some(code) = self.world.routine(at.function).and_then(|routine| routine.code.get()) else { return false };
        let cells = code.instructions();
        let has_run = |pc: u32| cells.get(pc as usize).is_some_and(|cell| cell.seen() & seen::RAN != 0);
        match cells.get(at.instruction as usize) {
            Some(cell) if cell.op == sandpit_format::opcode::Op::Disrupt => false,
            Some(cell) if cell.op.jumps() => {
                has_run(at.instruction + 1) || has_run(code.pc(code.ip(at.instruction).target().0))
            }
            _ => has_run(at.instruction + 1),
        }
    }

    /// The innermost instruction in progress that is not the engine's.
    pub(crate) fn own_instruction(&self) -> Option<(&'static Routine, Ip)> {
        self.calls().find(|(routine, _)| !routine.unit.is_engine())
    }
}

impl<'v> Cx<'v> {
    /// Notes a deed if it is odd or watched, and says whether it is to be left undone. `tell` words it, given the words
    /// for the value that crosses.
    #[inline]
    pub(super) fn is_undone(&mut self, act: Act<'v>, tell: impl FnOnce(&str) -> String) -> bool {
        let oddity = Oddity::of(act.usual, act.given);
        if oddity.is_none() && !self.is_watching() {
            return false;
        }
        let suspicion = match oddity {
            Some(_) => Suspicion::Odd,
            None if is_awkward(act.given) => Suspicion::Awkward,
            None if act.crossing == Crossing::Write && act.usual.is_null() && !is_plain(act.given) => {
                Suspicion::Awkward
            }
            None => Suspicion::None,
        };
        let owner = if act.against == 0 { "the game" } else { "the other mod" };
        let value_words = || oddity.map_or_else(|| quoted(act.given), |oddity| oddity.describe(act.given, owner));
        let is_unmeasured = act.crossing == Crossing::Result && act.usual.is_null() && !is_plain(act.given);
        let surprise = match oddity {
            Some(_) => Surprise::Odd,
            None if is_unmeasured && !act.given.is_null() => Surprise::Unmeasured,
            None => Surprise::None,
        };
        let site = self.note(&act, surprise, suspicion, || tell(&value_words()));
        self.vm().realms().witness.scrutiny.undone.contains(&site)
    }

    /// Notes a deed that has turned out badly, whatever crossed.
    #[cold]
    pub(super) fn note_mishap(&mut self, act: Act<'v>, account: &str) {
        self.note(&act, Surprise::None, Suspicion::Odd, || account.to_owned());
    }

    fn note(
        &mut self,
        act: &Act<'v>,
        surprise: Surprise,
        suspicion: Suspicion,
        account: impl FnOnce() -> String,
    ) -> Site {
        let at = act.at.or_else(|| self.own_instruction());
        let function = at.map_or(0, |(routine, _)| routine.id());
        let instruction = at.and_then(|(routine, ip)| Some(routine.code.get()?.pc(ip))).unwrap_or(0);
        let site = Site { realm: act.doer, crossing: act.crossing, function, instruction, surprise };
        let witness = &mut self.vm().realms().witness;
        if witness.noted.insert((site, suspicion)) {
            let frame = at.and_then(|(routine, ip)| crate::trace::frames(routine, ip).next());
            let text = act.given.as_text().map(|_| clipped(act.given).to_owned());
            let value = (!is_plain(act.given)).then(|| quoted(act.given));
            let sort = act.given.description();
            let is_strange = surprise != Surprise::None && sort != act.usual.description() && !act.given.is_null();
            let strange_sort = is_strange.then_some(sort);
            let (against, account) = (act.against, account());
            witness.deeds.push(Deed { site, against, suspicion, frame, account, text, value, strange_sort });
        }
        site
    }

    /// For a write to an opaque value that has crossed a boundary, while deeds are watched.
    #[cold]
    pub(crate) fn witness_change(&mut self, changed: Value<'v>) -> Result<()> {
        let doer = self.realm();
        let act = Act { crossing: Crossing::Change, doer, against: 0, given: changed, usual: changed, at: None };
        if doer != 0 && self.is_undone(act, |changed| format!("changed {changed} of the game's")) {
            self.vm().end_realm(doer, Life::Over, |_| WhyGone::Dismissed);
            return Err(self.evacuate());
        }
        Ok(())
    }
}
