//! Caches of what a shape and a key come to, for code that meets too many of either to keep them at its site.
//!
//! Shapes and keys are immortal, so an entry that has ever been true stays so, and all threads can share them.

use crate::{Key, Shape, Text};
use sandpit_format::layout::places::{self, BITS, INDEX_SHIFT, INHERITED, MISSING, SPILLED};
use sandpit_format::layout::{self, SHORT_TEXT};
use sandpit_format::profile::Place;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) struct Cache([AtomicU64; 1 << BITS]);

pub(crate) static PLACES: Cache = Cache::new();
/// Where the table of shapes has the one that adding the key leads to.
pub(super) static TRANSITIONS: Cache = Cache::new();

impl Cache {
    const fn new() -> Cache {
        Cache([const { AtomicU64::new(0) }; 1 << BITS])
    }

    /// What is known of a shape and a text, or else what `find` says. Only a numbered key is remembered.
    #[inline(always)]
    pub(super) fn recall(&self, shape: u32, key: Text, find: impl FnOnce() -> Option<u16>) -> Option<u16> {
        let number = key.0.object().extra() as u16;
        let tag = places::tag(number, shape);
        let slot = &self.0[(tag >> INDEX_SHIFT) as usize % self.0.len()];
        if let Ok(known) = u16::try_from(slot.load(Ordering::Acquire) ^ tag) {
            return Some(known);
        }
        let answer = find()?;
        if (1..=Key::LAST_NUMBER).contains(&number) {
            slot.store(tag | u64::from(answer), Ordering::Release);
        }
        Some(answer)
    }
}

// Native code charges nothing for a key that it finds here.
const _: () = assert!(Key::LONGEST_NUMBERED < SHORT_TEXT);

impl Shape {
    /// Where records of the shape with this number keep a field of their own.
    #[inline(always)]
    pub(crate) fn place_of(id: u32, name: Text) -> Option<Place> {
        match PLACES.recall(id, name, || Some(Shape::with_id(id)?.search_for(name)))? {
            MISSING | INHERITED => None,
            place if place & SPILLED == 0 => Some(Place::Inline(place)),
            place => Some(Place::Spilled(place - SPILLED - 1)),
        }
    }

    #[inline(never)]
    fn search_for(self, name: Text) -> u16 {
        match self.keys().iter().position(|key| crate::Name::is(name, key.text())).map(|field| self.place(field)) {
            Some(Place::Inline(word)) => word,
            Some(Place::Spilled(element)) => SPILLED + 1 + element,
            _ if layout::has_parent(self.id()) => INHERITED,
            _ => MISSING,
        }
    }
}
