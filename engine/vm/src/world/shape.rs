//! Shapes: which keys a record has, in order, and where their values lie.
//!
//! Like keys, shapes are immutable and immortal, and a console adds only its [`super::rations`] of them. A shape's number is a hash of its
//! contents, so native code from an earlier run can test for it as it stands. Its lowest bit says whether there is a
//! parent. Whether a record is stone is a flag beside the number, in the same word.
#![allow(unsafe_code)]

use super::places::TRANSITIONS;
use super::rations::{Ration, Share};
use crate::Key;
use parking_lot::Mutex;
use sandpit_format::layout::{self, Kind, RECORD_SLOTS};
use sandpit_format::pool::MAX_FIELDS;
use sandpit_format::profile::Place;
use std::sync::atomic::{AtomicPtr, Ordering};

const BUCKETS: usize = 1 << 16;
/// Past this many shapes, new records are dictionaries.
const ALL_SHAPES: Ration = Ration { game: 24 << 10, each_mod: 3 << 10, all_mods: 24 << 10 };
/// Adding fields one by one can make any number of shapes, so it has to leave room for the literals.
const GROWN_SHAPES: Ration = Ration { game: 16 << 10, each_mod: 2 << 10, all_mods: 16 << 10 };
/// Numbers below this are no shape's: 0 marks an empty cache, and 2 and 3 a dictionary.
const FIRST_ID: u32 = 4;

/// The newest shape of each bucket, by number. Reading takes no lock.
static TABLE: [AtomicPtr<Layout>; BUCKETS] = [const { AtomicPtr::new(std::ptr::null_mut()) }; BUCKETS];
static ADDING: Mutex<()> = Mutex::new(());

#[derive(Debug)]
struct Layout {
    id: u32,
    /// Inline slots, the parent's included.
    capacity: u16,
    keys: Box<[Key]>,
    /// The one before it in its bucket.
    older: Option<Shape>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape(&'static Layout);

impl Share<'_> {
    fn take_shape(self, ration: Ration) -> bool {
        self.rations.shapes.take(self.spender, ration)
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Shape) -> bool {
        self.id() == other.id()
    }
}

impl Shape {
    /// An empty literal is about to be filled in, so it gets room for this many fields.
    pub(crate) const SPARE_SLOTS: usize = 6;

    /// The shape of a record literal, for keys that Rust spells out, which are few. `None` if one stands twice.
    pub fn of(keys: &[&str]) -> Option<Shape> {
        Self::of_literal(&keys.iter().map(|key| Key::new(key)).collect::<Vec<_>>(), false, None)
    }

    /// Also `None` if `share` is used up.
    pub(crate) fn of_literal(keys: &[Key], child: bool, share: Option<Share>) -> Option<Shape> {
        if keys.len() > MAX_FIELDS || keys.iter().enumerate().any(|(at, key)| keys[..at].contains(key)) {
            return None;
        }
        Self::of_parts(Self::capacity_for(keys.len(), child), child, keys, share)
    }

    pub(crate) fn of_parts(capacity: u16, child: bool, keys: &[Key], share: Option<Share>) -> Option<Shape> {
        let id = keys.iter().fold(Self::root_id(capacity, child), |id, key| Self::next_id(id, key.as_str()));
        Self::intern(id, capacity, keys, None, || share.is_none_or(|share| share.take_shape(ALL_SHAPES)))
    }

    fn capacity_for(fields: usize, child: bool) -> u16 {
        (if fields == 0 { Self::SPARE_SLOTS } else { fields.min(MAX_FIELDS) }) as u16 + u16::from(child)
    }

    pub(crate) fn root(fields: usize, child: bool) -> Shape {
        let capacity = Self::capacity_for(fields, child);
        Self::intern(Self::root_id(capacity, child), capacity, &[], None, || true).expect("nothing limits these")
    }

    /// This shape with one more key, which it must not have.
    pub(crate) fn with<'w>(self, key: Key, share: impl Fn() -> Share<'w>) -> Option<Shape> {
        let find = || {
            let id = Self::next_id(self.id(), key.as_str());
            let shape = Self::intern(id, self.0.capacity, self.keys(), Some(key), || share().take_shape(GROWN_SHAPES))?;
            Some(Self::bucket_of(shape.id()))
        };
        let newest = Self::newest_in(TRANSITIONS.recall(self.id(), key.text(), find)?)?;
        if newest.0.older.is_none() {
            return Some(newest);
        }
        let is_of_same_sort = |shape: &Shape| layout::has_parent(shape.id()) == layout::has_parent(self.id());
        newest
            .and_older()
            .filter(is_of_same_sort)
            .find(|shape| shape.has_parts(self.0.capacity, self.keys(), Some(key)))
    }

    fn has_parts(self, capacity: u16, keys: &[Key], last: Option<Key>) -> bool {
        self.0.capacity == capacity && self.keys().iter().copied().eq(keys.iter().copied().chain(last))
    }

    #[inline(always)]
    fn bucket_of(id: u32) -> u16 {
        (id >> 1) as u16
    }

    #[inline(always)]
    fn newest_in(bucket: u16) -> Option<Shape> {
        // SAFETY: the table holds only leaked boxes, each stored after it was filled in.
        unsafe { TABLE[usize::from(bucket)].load(Ordering::Acquire).as_ref() }.map(Shape)
    }

    #[inline(always)]
    fn and_older(self) -> impl Iterator<Item = Shape> {
        std::iter::successors(Some(self), |shape| shape.0.older)
    }

    fn root_id(capacity: u16, child: bool) -> u32 {
        FIRST_ID + (u32::from(capacity) << 1 | u32::from(child))
    }

    fn next_id(id: u32, key: &str) -> u32 {
        let hash = sandpit_format::fold(u64::from(id).wrapping_mul(0x9e37_79b9_7f4a_7c15), key.as_bytes());
        let mixed = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as u32;
        mixed.max(1024) & !1 | id & 1
    }

    /// Finds or makes the shape of `keys` and then `last`. Two shapes that hash alike take numbers in the order they come.
    fn intern(
        mut id: u32,
        capacity: u16,
        keys: &[Key],
        last: Option<Key>,
        may_add: impl Fn() -> bool,
    ) -> Option<Shape> {
        loop {
            match Self::search(id) {
                Some(found) if found.has_parts(capacity, keys, last) => return Some(found),
                Some(_) => id = Self::next_id(id, ""),
                None => {
                    let _adding = ADDING.lock();
                    if Self::search(id).is_none() {
                        if !may_add() {
                            return None;
                        }
                        let bucket = Self::bucket_of(id);
                        let keys = keys.iter().copied().chain(last).collect();
                        let layout = Box::new(Layout { id, capacity, keys, older: Self::newest_in(bucket) });
                        TABLE[usize::from(bucket)].store(Box::into_raw(layout), Ordering::Release);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn search(id: u32) -> Option<Shape> {
        Self::newest_in(Self::bucket_of(id))?.and_older().find(|shape| shape.id() == id)
    }

    #[inline(always)]
    pub(crate) fn with_id(id: u32) -> Option<Shape> {
        if Self::is_dictionary(id) { None } else { Self::search(id) }
    }

    #[inline(always)]
    pub(crate) const fn is_dictionary(id: u32) -> bool {
        id < FIRST_ID
    }

    #[inline(always)]
    pub fn id(self) -> u32 {
        self.0.id
    }

    #[inline(always)]
    pub fn keys(self) -> &'static [Key] {
        &self.0.keys
    }

    #[inline(always)]
    pub(crate) fn capacity(self) -> usize {
        self.0.capacity.into()
    }

    /// How many fields lie in the record's buffer.
    #[inline(always)]
    pub(crate) fn spilled(self) -> usize {
        (self.keys().len() + usize::from(layout::has_parent(self.id()))).saturating_sub(self.capacity())
    }

    #[inline(always)]
    pub(crate) fn header(self) -> u64 {
        layout::header(Kind::Record, self.id(), self.0.capacity)
    }

    #[inline(always)]
    pub(crate) fn place(self, field: usize) -> Place {
        let slot = field + usize::from(layout::has_parent(self.id()));
        slot.checked_sub(self.capacity())
            .map_or(Place::Inline((RECORD_SLOTS + slot) as u16), |it| Place::Spilled(it as u16))
    }
}
