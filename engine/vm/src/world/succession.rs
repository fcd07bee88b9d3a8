//! Reloading a file in place. Its new unit shares the old one's variables, and each old function leads to a new one.
//!
//! No heap is touched: a call of an old closure is passed on as it begins. So the closures in other actors and in
//! checkpoints run the new code too, and the cost does not depend on how many there are.

use super::{Routine, UnitId, UnitSource, World};
use crate::Vm;
use crate::heap::Object;
use crate::word::Word;
use sandpit_format::layout::{self, CAPTURES, Kind};
use sandpit_format::pool::Fault;
use std::sync::Arc;

/// Which function of an edited file takes the place of which, by their indices in the two pools.
#[derive(Clone, Debug)]
pub struct Succession {
    pub old: u32,
    pub new: u32,
    /// For each capture of the new one, which of the old one's it is.
    pub captures: Vec<u32>,
}

pub(crate) struct Successor {
    pub routine: &'static Routine,
    captures: Vec<u32>,
}

impl Successor {
    /// What it captures in place of this closure.
    pub fn captures_of(&self, closure: Object) -> impl Iterator<Item = Word> {
        self.captures.iter().map(move |&capture| closure.get(CAPTURES + capture as usize))
    }
}

impl World {
    /// Has `source` take the place of a unit. A function that nothing succeeds stays as it is.
    pub fn supersede(&self, old: UnitId, source: UnitSource, successions: &[Succession]) -> Result<(), Fault> {
        let misfit = Fault { function: 0, instruction: 0, cause: "it cannot take the place of the old code" };
        let new = self.add_annex(old, source)?;
        let (old, new) = self.unit(old).zip(self.unit(new)).ok_or(misfit)?;
        // A caller lays out the old function's frame, and captures are used unchecked.
        let pair = |succession: &Succession| {
            let before = old.routines().get(succession.old as usize)?;
            let after = new.routines().get(succession.new as usize)?;
            let fits = before.parameters == after.parameters
                && succession.captures.len() == after.outline.captures as usize
                && succession.captures.iter().all(|&capture| capture < before.outline.captures);
            fits.then(|| (before, Successor { routine: after, captures: succession.captures.clone() }))
        };
        let pairs: Vec<_> = successions.iter().map(pair).collect::<Option<_>>().ok_or(misfit)?;
        old.successor.set(new.id).map_err(|_| misfit)?;
        for (before, successor) in &pairs {
            if before.outline.captures == 0 {
                successor.routine.elder.get_or_init(|| before.identity());
            }
        }
        for (before, successor) in pairs {
            *before.successor.write() = Some(Arc::new(successor));
            before.entry.supersede();
        }
        self.drop_native_code(|routine| routine.unit.id == old.id);
        Ok(())
    }

    /// The unit that runs in place of this one, which is usually itself.
    pub fn latest(&self, mut id: UnitId) -> UnitId {
        while let Some(&next) = self.unit(id).and_then(|unit| unit.successor.get()) {
            id = next;
        }
        id
    }
}

impl Routine {
    /// The one whose static closure is this function's value, so that it still equals itself after a reload.
    pub fn identity(&'static self) -> &'static Routine {
        self.elder.get().copied().unwrap_or(self)
    }

    /// The last in its line. The way there is remembered, so a call costs the same after any number of reloads.
    pub fn successor(&self) -> Option<Arc<Successor>> {
        let mut successor = self.successor.read().clone()?;
        loop {
            let Some(next) = successor.routine.successor.read().clone() else { return Some(successor) };
            let captures = next.captures.iter().map(|&capture| successor.captures[capture as usize]).collect();
            successor = Arc::new(Successor { routine: next.routine, captures });
            *self.successor.write() = Some(successor.clone());
        }
    }
}

impl Vm {
    /// Turns the frame of a function that has just been entered into its successor's.
    #[inline(never)]
    pub(crate) fn pass_to_successor(&mut self) {
        let old = self.frame.callee().object();
        let successor = Routine::of(old).successor().expect("its entry leads here only once it has one");
        let (routine, count) = (successor.routine, successor.captures.len());
        if let Err(raised) = self.ensure_stack(routine.registers as usize) {
            return self.conclude(Err(raised));
        }
        let closure = if count == 0 {
            routine.closure()
        } else {
            let new = self.allocate(layout::header(Kind::Closure, routine.id(), count as u16), CAPTURES + count);
            new.init(1, Word::raw(routine));
            successor.captures_of(old).enumerate().for_each(|(at, word)| new.init(CAPTURES + at, word));
            new.word_with(layout::FUNCTION)
        };
        self.frame.set_callee(closure);
        self.ip = routine.entry.get();
    }
}
