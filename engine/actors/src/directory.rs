//! Addresses, and the table that leads from each to its mailbox.

mod portable;

pub(crate) use portable::PortableDirectory;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use sandpit_vm::{Class, Cx, Opaque, Value};
use serde::{Deserialize, Serialize};

use crate::child::Child;
use crate::mailbox::{Mailbox, SavedMailbox};
use crate::saving::Unsettled;
use crate::system::System;

/// Names one actor for good: a mailbox that is used again has a new generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Address {
    slot: u32,
    pub(crate) generation: u32,
}

/// Marks the slot of a game or mod. Their numbers do not depend on what other threads do, so replays can hold them.
const HOSTED: u32 = 1 << 31;
const FIRST_CHUNK: usize = 16;

impl Address {
    /// Whether many other children were alive when this one started. Memory then matters more than speed.
    pub(crate) fn is_one_of_many(self) -> bool {
        self.slot >= 256
    }

    pub(crate) fn is_hosted(self) -> bool {
        self.slot & HOSTED != 0
    }
}

/// An address as programs hold it. It says whose child it is, so that `$stop` need ask no other thread.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ActorId {
    pub address: Address,
    overling_slot: u32,
}

pub(crate) static ACTOR: Class = Class::new("actor", "an actor");

impl ActorId {
    pub fn new(address: Address, overling: Option<Address>) -> ActorId {
        ActorId { address, overling_slot: overling.map_or(u32::MAX, |overling| overling.slot) }
    }

    /// A slot is used again only after its actor has told all its children to stop, so the slot alone decides.
    pub fn is_child_of(self, overling: Address) -> bool {
        self.overling_slot == overling.slot
    }

    #[inline]
    pub fn of(value: Value) -> Option<ActorId> {
        let [address, overling] = value.as_opaque().filter(|opaque| opaque.is(&ACTOR))?.words();
        let address = Address { slot: (address >> 32) as u32, generation: address as u32 };
        Some(ActorId { address, overling_slot: overling as u32 })
    }

    #[inline]
    pub fn to_value<'v>(self, cx: &mut Cx<'v>) -> Value<'v> {
        let address = u64::from(self.address.slot) << 32 | u64::from(self.address.generation);
        Opaque::new(cx, &ACTOR, [address, self.overling_slot.into()], Value::NULL).into()
    }
}

/// Mailboxes in chunks that double in size and never move, so that finding one takes no lock.
#[derive(Default)]
struct Chunks([OnceLock<Box<[Mailbox]>>; 28]);

impl Chunks {
    #[inline]
    fn place(index: u32) -> (usize, usize) {
        let shifted = index as usize + FIRST_CHUNK;
        let chunk = (shifted / FIRST_CHUNK).ilog2() as usize;
        (chunk, shifted - (FIRST_CHUNK << chunk))
    }

    #[inline]
    fn get(&self, index: u32) -> Option<&Mailbox> {
        let (chunk, offset) = Chunks::place(index);
        self.0.get(chunk)?.get()?.get(offset)
    }

    /// Each mailbox that has been made, with its index.
    fn all(&self) -> impl Iterator<Item = (u32, &Mailbox)> {
        let chunks = self.0.iter().enumerate().filter_map(|(chunk, mailboxes)| Some((chunk, mailboxes.get()?)));
        chunks.flat_map(|(chunk, mailboxes)| (((FIRST_CHUNK << chunk) - FIRST_CHUNK) as u32..).zip(mailboxes))
    }

    fn get_or_make(&self, index: u32) -> &Mailbox {
        let (chunk, offset) = Chunks::place(index);
        &self.0[chunk].get_or_init(|| (0..FIRST_CHUNK << chunk).map(|_| Mailbox::default()).collect())[offset]
    }
}

#[derive(Default)]
pub(crate) struct Directory {
    pooled: Chunks,
    hosted: Chunks,
    vacancies: Mutex<Vacancies>,
}

#[derive(Clone, Default)]
struct Vacancies {
    freed: Vec<u32>,
    made: u32,
}

impl Directory {
    /// The mailbox that lists the children of `overling`. The first actor needs no list: all ends when it does.
    #[inline]
    pub fn family_of(&self, overling: Address) -> Option<&Mailbox> {
        self.mailbox(overling).filter(|_| overling.slot != HOSTED)
    }

    /// The mailbox that `address` has or once had.
    #[inline]
    pub fn mailbox(&self, address: Address) -> Option<&Mailbox> {
        if address.is_hosted() { self.hosted.get(address.slot & !HOSTED) } else { self.pooled.get(address.slot) }
    }

    /// An address for a new child. `open` readies its mailbox and gives the generation.
    pub fn admit(&self, open: impl FnOnce(&Mailbox) -> u32) -> Address {
        let mut vacancies = self.vacancies.lock();
        let slot = vacancies.freed.pop().unwrap_or_else(|| {
            vacancies.made += 1;
            vacancies.made - 1
        });
        drop(vacancies);
        Address { slot, generation: open(self.pooled.get_or_make(slot)) }
    }

    pub fn admit_hosted(&self, realm: u32, open: impl FnOnce(&Mailbox) -> u32) -> Address {
        Address { slot: HOSTED | realm, generation: open(self.hosted.get_or_make(realm)) }
    }

    pub fn release(&self, address: Address) {
        if !address.is_hosted() && address.generation < u32::MAX {
            self.vacancies.lock().freed.push(address.slot);
        }
    }

    /// How many children are alive, at any depth.
    pub fn population(&self) -> usize {
        let vacancies = self.vacancies.lock();
        vacancies.made as usize - vacancies.freed.len()
    }

    pub fn pooled(&self) -> impl Iterator<Item = &Mailbox> {
        self.pooled.all().map(|(_, mailbox)| mailbox)
    }
}

pub(crate) struct SavedDirectory {
    /// By slot.
    mailboxes: Vec<(u32, SavedMailbox)>,
    vacancies: Vacancies,
}

impl SavedDirectory {
    pub fn bytes(&self) -> usize {
        self.mailboxes.iter().map(|(_, mailbox)| mailbox.bytes()).sum()
    }
}

/// Going back in time. The pool must be held for each of these.
impl Directory {
    /// Those that can have been used, by slot.
    fn mailboxes(&self) -> impl Iterator<Item = (u32, &Mailbox)> {
        let made = self.vacancies.lock().made as usize;
        self.pooled.all().take(made).chain(self.hosted.all().map(|(realm, mailbox)| (HOSTED | realm, mailbox)))
    }

    pub fn save(&self, system: &System) -> SavedDirectory {
        let mailboxes = self.mailboxes().map(|(slot, mailbox)| (slot, mailbox.save(system))).collect();
        SavedDirectory { mailboxes, vacancies: self.vacancies.lock().clone() }
    }

    pub fn empty(&self, unsettled: &mut Unsettled) {
        for (slot, mailbox) in self.mailboxes() {
            mailbox.empty(|generation| Address { slot, generation }, unsettled);
        }
    }

    pub fn restore(&self, system: &Arc<System>, saved: &SavedDirectory) {
        for (slot, mailbox) in &saved.mailboxes {
            let chunks = if slot & HOSTED == 0 { &self.pooled } else { &self.hosted };
            chunks.get_or_make(slot & !HOSTED).restore(system, mailbox);
        }
        *self.vacancies.lock() = saved.vacancies.clone();
    }

    pub fn for_each_idle(&self, mut visit: impl FnMut(&mut Child)) {
        self.mailboxes().for_each(|(_, mailbox)| mailbox.with_idle(&mut visit));
    }
}
