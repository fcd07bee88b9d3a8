//! The room that sweeping leaves between old objects, which promotion fills in order of address.
//!
//! A hole looks like a `Bytes` object, so that its chunk can still be walked. Its second word leads to the chunk's next.

use super::{Object, Slot};
use crate::word::Word;
use sandpit_format::layout::{self, Kind};

/// Less room than this is left for a later sweep to join to more.
const SMALLEST: usize = 4;
/// How many holes are given up as too small for an object, before it goes at the end of the space.
const TRIES: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Holes {
    /// What is left of the hole in hand, and the one after it or 0.
    top: Slot,
    end: Slot,
    next: Slot,
    /// The first hole of each other chunk.
    firsts: Vec<Slot>,
    /// The size of all but the one in hand.
    waiting_words: usize,
}

/// Makes some words that hold nothing into one object, which holds no value.
#[inline]
fn fill(start: Slot, end: Slot) {
    match end.words_from(start) {
        0 => {}
        1 => start.set(Word(layout::header(Kind::Buffer, 0, 0))),
        words => start.set(Word(layout::header(Kind::Bytes, 8 * (words as u32 - 2), 0))),
    }
}

impl Holes {
    pub fn words(&self) -> usize {
        self.waiting_words + self.end.words_from(self.top)
    }

    /// Adds a run of dead objects. `last` is the chunk's last hole so far, which is kept up to date.
    #[inline]
    pub fn add(&mut self, start: Slot, end: Slot, last: &mut Option<Slot>) {
        fill(start, end);
        if end.words_from(start) >= SMALLEST {
            start.plus(1).set(Word(0));
            match last.replace(start) {
                Some(earlier) => earlier.plus(1).set(Word(start.0 as u64)),
                None => self.firsts.push(start),
            }
            self.waiting_words += end.words_from(start);
        }
    }

    /// Room for an object. Until [`Self::close`], the space cannot be walked.
    #[inline(always)]
    pub fn take(&mut self, words: usize) -> Option<Object> {
        let mut tries = 0;
        while self.top.plus(words) > self.end {
            tries += 1;
            if tries > TRIES || self.waiting_words == 0 {
                return None;
            }
            self.open_next()?;
        }
        let object = Object::at(self.top.0);
        self.top = self.top.plus(words);
        Some(object)
    }

    #[inline(always)]
    fn open_next(&mut self) -> Option<()> {
        self.close();
        let hole = Object::at(if self.next.0 == 0 { self.firsts.pop()? } else { self.next }.0);
        let words = 2 + hole.aux() as usize / 8;
        self.top = hole.slot(0);
        self.end = hole.slot(words);
        self.next = Slot(hole.get(1).0 as usize);
        self.waiting_words -= words;
        self.next.prefetch();
        Some(())
    }

    #[inline]
    pub fn close(&mut self) {
        fill(self.top, self.end);
    }
}
