//! The private table: its lock-free words, and its entries with their family tree.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::handle::{LAST_GENERATION, SLOT_BITS};
use crate::{Cause, Handle, Narrowing, Refusal, Rights, Terms};

/// How many derived handles one payer may have alive. Those with long scopes count as several.
pub const MAX_DERIVED: usize = 65_536;
const SLOTS: usize = 1 << SLOT_BITS;
const CHUNK: usize = 4096;
/// The word of a slot that nobody holds. It matches no handle, as there is no such kind.
const VACANT: u64 = u64::MAX;

type Chunk = [AtomicU64; CHUNK];

/// One word for each slot. The first chunk, where start-up mints, is reached without following a pointer.
pub(crate) struct Words {
    first: Chunk,
    rest: OnceLock<Box<[OnceLock<Box<Chunk>>]>>,
}

fn vacant_chunk() -> Chunk {
    [const { AtomicU64::new(VACANT) }; CHUNK]
}

impl Words {
    pub fn new() -> Words {
        Words { first: vacant_chunk(), rest: OnceLock::new() }
    }

    #[inline(always)]
    pub fn load(&self, handle: Handle) -> u64 {
        self.first.get(handle.slot()).map_or_else(|| self.load_far(handle.slot()), |word| word.load(Ordering::Acquire))
    }

    #[cold]
    fn load_far(&self, slot: usize) -> u64 {
        let chunk = self.rest.get().and_then(|rest| rest[slot / CHUNK].get());
        chunk.map_or(VACANT, |chunk| chunk[slot % CHUNK].load(Ordering::Acquire))
    }

    fn store(&self, slot: usize, word: u64) {
        let chunk = if slot < CHUNK {
            &self.first
        } else {
            let rest = self.rest.get_or_init(|| (0..SLOTS / CHUNK).map(|_| OnceLock::new()).collect());
            rest[slot / CHUNK].get_or_init(|| Box::new(vacant_chunk()))
        };
        chunk[slot % CHUNK].store(word, Ordering::Release);
    }
}

/// A time, as bits: those of doubles that are not negative order as the doubles do.
type Deadline = u64;

/// How a derived entry came about. Two requests with equal origins and terms can share an entry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    parent: Handle,
    payer: u32,
    shared: bool,
}

#[derive(Clone)]
struct HandleEntry {
    handle: Handle,
    terms: Terms,
    origin: Option<Origin>,
    /// What was asked for, if it was derived.
    narrowing: Option<Box<Narrowing>>,
    deadline: Option<Deadline>,
    children: BTreeSet<Handle>,
}

impl HandleEntry {
    fn minted(handle: Handle, terms: Terms) -> Self {
        Self { handle, terms, origin: None, narrowing: None, deadline: None, children: BTreeSet::new() }
    }

    fn word(&self) -> u64 {
        self.handle.word(self.terms.rights(), self.deadline.is_some())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    entries: Vec<Option<HandleEntry>>,
    /// The last handle of each slot that can be used again.
    vacated: Vec<Handle>,
    /// No derived handle has had this slot, or any after it.
    next_slot: usize,
    shared: HashMap<(Origin, Option<Deadline>, Terms), Handle>,
    deadlines: BTreeSet<(Deadline, Handle)>,
    paid: HashMap<u32, usize>,
    now: f64,
    lasting: Lasting,
}

/// What going back to an earlier table does not undo. Code holds minted handles as constants, so the slot of one must
/// never come to mean another.
#[derive(Clone, Default)]
struct Lasting {
    /// In order of slot.
    minted: Vec<(Handle, Terms)>,
    slots_ever_used: usize,
}

/// The table as it once was.
pub struct Saved {
    table: Table,
    minted: usize,
}

/// How a handle came about, which is enough to ask another kernel for its like.
pub enum Descent {
    Minted {
        /// As its [`Holder`](crate::Holder) has it.
        instance: u32,
    },
    Derived {
        parent: Handle,
        narrowing: Narrowing,
        /// The time at which it ends.
        deadline: Option<f64>,
    },
}

impl Table {
    pub fn family_tree(&self) -> Vec<(Handle, Descent)> {
        let minted = self.lasting.minted.iter();
        let mut tree: Vec<_> =
            minted.map(|(handle, terms)| (*handle, Descent::Minted { instance: terms.holder.instance })).collect();
        let mut next = 0;
        while let Some(&(parent, _)) = tree.get(next) {
            let children = self.entry(parent).into_iter().flat_map(|entry| &entry.children);
            for child in children.filter_map(|&child| self.entry(child).ok()) {
                let narrowing = child.narrowing.as_deref().cloned().unwrap_or_default();
                let deadline = child.deadline.map(f64::from_bits);
                tree.push((child.handle, Descent::Derived { parent, narrowing, deadline }));
            }
            next += 1;
        }
        tree
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    /// Moves time on and removes what has expired. A clock that is wound back moves nothing.
    pub fn advance(&mut self, words: &Words, now: f64) {
        self.now = self.now.max(now);
        while let Some(&(deadline, handle)) = self.deadlines.first()
            && f64::from_bits(deadline) <= self.now
        {
            self.remove(words, handle);
        }
    }

    fn entry(&self, handle: Handle) -> Result<&HandleEntry, Box<Refusal>> {
        let entry = self.entries.get(handle.slot()).and_then(Option::as_ref).filter(|entry| entry.handle == handle);
        entry.ok_or_else(|| {
            Box::new(Refusal { endowment: handle.kind(), right: Rights::USE, package: None, cause: Cause::Ended })
        })
    }

    fn entry_mut(&mut self, handle: Handle) -> Option<&mut HandleEntry> {
        self.entries.get_mut(handle.slot())?.as_mut().filter(|entry| entry.handle == handle)
    }

    pub fn terms(&self, handle: Handle) -> Result<&Terms, Box<Refusal>> {
        Ok(&self.entry(handle)?.terms)
    }

    pub fn mint(&mut self, words: &Words, terms: Terms) -> Result<Handle, Box<Refusal>> {
        let handle = self.first_handle_of(self.lasting.slots_ever_used, &terms)?;
        self.lasting.minted.push((handle, terms.clone()));
        self.insert(words, HandleEntry::minted(handle, terms));
        Ok(handle)
    }

    fn first_handle_of(&mut self, slot: usize, terms: &Terms) -> Result<Handle, Box<Refusal>> {
        if slot >= SLOTS {
            return Err(terms.refuse(Rights::USE, Cause::TooMany));
        }
        self.lasting.slots_ever_used = self.lasting.slots_ever_used.max(slot + 1);
        Ok(Handle::new(slot, 1, terms.kind, terms.clearance))
    }

    /// From a saved table on, the same requests give the same handles again.
    fn next_derived(&mut self, terms: &Terms) -> Result<Handle, Box<Refusal>> {
        if let Some(last) = self.vacated.pop() {
            return Ok(Handle::new(last.slot(), last.generation() + 1, terms.kind, terms.clearance));
        }
        while self.lasting.minted.binary_search_by_key(&self.next_slot, |(minted, _)| minted.slot()).is_ok() {
            self.next_slot += 1;
        }
        let handle = self.first_handle_of(self.next_slot, terms)?;
        self.next_slot += 1;
        Ok(handle)
    }

    fn insert(&mut self, words: &Words, entry: HandleEntry) {
        let slot = entry.handle.slot();
        words.store(slot, entry.word());
        self.deadlines.extend(entry.deadline.map(|deadline| (deadline, entry.handle)));
        self.entries.resize_with(self.entries.len().max(slot + 1), || None);
        self.entries[slot] = Some(entry);
    }

    pub fn save(&mut self) -> Saved {
        let lasting = std::mem::take(&mut self.lasting);
        let saved = Saved { table: self.clone(), minted: lasting.minted.len() };
        self.lasting = lasting;
        saved
    }

    pub fn restore(&mut self, words: &Words, saved: &Saved) {
        let lasting = std::mem::take(&mut self.lasting);
        *self = saved.table.clone();
        for (handle, terms) in lasting.minted.iter().skip(saved.minted).cloned() {
            self.insert(words, HandleEntry::minted(handle, terms));
        }
        for slot in 0..lasting.slots_ever_used {
            words.store(slot, self.entries.get(slot).and_then(Option::as_ref).map_or(VACANT, HandleEntry::word));
        }
        self.lasting = lasting;
    }

    pub fn derive(
        &mut self,
        words: &Words,
        parent: Handle,
        terms: Terms,
        deadline: Option<f64>,
        narrowing: &Narrowing,
    ) -> Result<Handle, Box<Refusal>> {
        let origin = Origin { parent, payer: narrowing.payer, shared: !narrowing.revocable };
        // The bits of minus zero would order after all others.
        let own_deadline = deadline.map(|deadline| deadline.abs().to_bits());
        let deadline = own_deadline.into_iter().chain(self.entry(parent)?.deadline).min();
        let key = (origin, deadline, terms);
        if let Some(&twin) = self.shared.get(&key) {
            return Ok(twin);
        }
        let (_, _, terms) = &key;
        let paid = self.paid.get(&origin.payer).unwrap_or(&0) + terms.weight();
        if paid > MAX_DERIVED {
            return Err(terms.refuse(Rights::USE, Cause::TooMany));
        }
        let handle = self.next_derived(terms)?;
        let entry = HandleEntry {
            handle,
            terms: terms.clone(),
            origin: Some(origin),
            narrowing: Some(Box::new(narrowing.clone())),
            deadline,
            children: BTreeSet::new(),
        };
        self.insert(words, entry);
        self.paid.insert(origin.payer, paid);
        if let Some(parent) = self.entry_mut(parent) {
            parent.children.insert(handle);
        }
        if origin.shared {
            self.shared.insert(key, handle);
        }
        Ok(handle)
    }

    /// Removes `handle` and its descendants, and frees their slots.
    pub fn remove(&mut self, words: &Words, handle: Handle) {
        let mut doomed = vec![handle];
        while let Some(handle) = doomed.pop() {
            let slot = self.entries.get_mut(handle.slot());
            let Some(entry) = slot.and_then(|slot| slot.take_if(|entry| entry.handle == handle)) else { continue };
            words.store(handle.slot(), VACANT);
            doomed.extend(entry.children);
            if handle.generation() < LAST_GENERATION {
                self.vacated.push(handle);
            }
            if let Some(deadline) = entry.deadline {
                self.deadlines.remove(&(deadline, handle));
            }
            let Some(origin) = entry.origin else { continue };
            self.paid.entry(origin.payer).and_modify(|paid| *paid -= entry.terms.weight());
            if let Some(parent) = self.entry_mut(origin.parent) {
                parent.children.remove(&handle);
            }
            self.shared.remove(&(origin, entry.deadline, entry.terms));
        }
    }
}
