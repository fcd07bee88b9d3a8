//! Undo by keeping whole copies of a work, which share all that an edit left alone.

use super::grid::Grid;
use std::collections::{HashSet, VecDeque};

const MOST_STEPS: usize = 1000;
const MOST_BYTES: usize = 256 << 20;

pub trait Work: Clone + PartialEq {
    /// These take nearly all of its memory.
    fn grids(&self) -> impl Iterator<Item = &Grid>;
}

#[derive(Default)]
pub struct Undo<T> {
    /// What the editor changes. It differs from the present step while an edit is under way.
    pub work: T,
    /// Each with the bytes that it added.
    steps: VecDeque<(T, usize)>,
    present: usize,
}

impl<T: Work> Undo<T> {
    /// The work as it was before the edit that is under way.
    pub fn settled(&self) -> &T {
        self.steps.get(self.present).map_or(&self.work, |step| &step.0)
    }

    /// Makes a step of whatever has changed. True if anything has.
    pub fn settle(&mut self) -> bool {
        if self.steps.get(self.present).is_some_and(|step| step.0 == self.work) {
            return false;
        }
        self.steps.truncate(self.present + 1);
        let before = self.steps.back().into_iter().flat_map(|step| step.0.grids());
        let mut known: HashSet<_> = before.flat_map(Grid::storage).collect();
        let added = self.work.grids().flat_map(Grid::storage).filter(|&chunk| known.insert(chunk));
        let bytes = added.map(|(_, bytes)| bytes).sum();
        self.steps.push_back((self.work.clone(), bytes));
        let is_heavy = |steps: &VecDeque<(T, usize)>| steps.iter().map(|step| step.1).sum::<usize>() > MOST_BYTES;
        while self.steps.len() > MOST_STEPS || self.steps.len() > 2 && is_heavy(&self.steps) {
            self.steps.pop_front();
        }
        self.present = self.steps.len() - 1;
        true
    }

    pub fn can_travel(&self, steps: isize) -> bool {
        self.present.checked_add_signed(steps).is_some_and(|index| index < self.steps.len())
    }

    pub fn travel(&mut self, steps: isize) {
        if self.can_travel(steps) {
            self.present = self.present.wrapping_add_signed(steps);
            self.work = self.settled().clone();
        }
    }

    /// Changes the past too, so that undo does not take the change back.
    pub fn amend(&mut self, mut change: impl FnMut(&mut T)) {
        self.steps.iter_mut().for_each(|step| change(&mut step.0));
        change(&mut self.work);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Work for Grid {
        fn grids(&self) -> impl Iterator<Item = &Grid> {
            std::iter::once(self)
        }
    }

    #[test]
    fn small_edits_are_all_kept_and_large_ones_until_they_fill_their_memory() {
        let mut undo = Undo { work: Grid::new([2048; 2]), ..Undo::default() };
        for colour in 1..=20 {
            undo.work.fill(&undo.work.area().into(), colour);
            assert!(undo.settle() && !undo.settle());
        }
        assert!(undo.can_travel(-15) && !undo.can_travel(-16));
        for x in 0..200 {
            undo.work.set([x, 0], 0);
            undo.settle();
        }
        undo.travel(-201);
        assert_eq!(undo.work.get([0, 0]), 19);
    }
}
