//! One actor's queue of events. An idle actor waits inside it, and whoever posts to it takes it along to run.

mod portable;

pub(crate) use portable::PortableMailbox;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};

use parking_lot::Mutex;

use crate::account::{Account, Charge};
use crate::child::{Child, SavedChild};
use crate::directory::Address;
use crate::mail::{Asker, Mail};
use crate::saving::Unsettled;
use crate::system::System;

/// How many events may wait in one mailbox. It is also full when they take a quarter of its owner's memory limit.
pub const MAX_MAIL: u32 = 1_000_000;
/// An empty queue with more room than this gives its memory back.
const SPARE_CAPACITY: usize = 8;

#[derive(Default)]
pub(crate) struct Mailbox {
    inside: Mutex<Inside>,
    // These mirror what is inside, for those who need only a recent answer and so take no lock.
    has_events: AtomicBool,
    is_doomed: AtomicBool,
    count: AtomicU32,
    room: AtomicI64,
}

#[derive(Default)]
struct Inside {
    generation: u32,
    is_open: bool,
    /// It stays when the actor stops, since the next one here usually has the same.
    account: Option<Arc<Account>>,
    events: VecDeque<Mail>,
    bytes: u64,
    charge: Charge,
    idle: Option<Box<Child>>,
    extras: Option<Box<Extras>>,
}

/// What most actors never have.
#[derive(Clone, Default)]
pub(crate) struct Extras {
    /// Messages that came before `$receiver` was called.
    held: VecDeque<Mail>,
    pub children: BTreeSet<Address>,
    /// Those that stop when this one does.
    pub coupled: BTreeSet<Address>,
}

pub(crate) enum Posted {
    Queued,
    /// The actor was idle. It has been handed the event, and must now be run.
    Woke(Box<Child>),
    Undeliverable(Option<Asker>),
}

impl Inside {
    fn serves(&self, address: Address) -> bool {
        self.generation == address.generation && self.is_open
    }

    fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    fn pop(&mut self, receiving: bool) -> Option<Mail> {
        while let Some(early) = self.events.pop_front_if(|event| !receiving && event.needs_receiver()) {
            self.extras().held.push_back(early);
        }
        let held = self.extras.as_mut().map(|extras| &mut extras.held).filter(|held| receiving && !held.is_empty());
        let queue = held.unwrap_or(&mut self.events);
        let event = queue.pop_front();
        if queue.is_empty() && queue.capacity() > SPARE_CAPACITY {
            *queue = VecDeque::new();
        }
        self.bytes -= event.as_ref().map_or(0, Mail::weight);
        event
    }
}

impl Mailbox {
    /// Readies the mailbox for a new actor, and returns its generation.
    pub fn open(&self, account: &Arc<Account>) -> u32 {
        let mut inside = self.inside.lock();
        inside.generation += 1;
        inside.is_open = true;
        if !inside.account.as_ref().is_some_and(|earlier| Arc::ptr_eq(earlier, account)) {
            inside.account = Some(account.clone());
        }
        self.is_doomed.store(false, Relaxed);
        self.publish(&mut inside);
        inside.generation
    }

    /// Refuses all mail from now on. Gives those whose messages were still waiting, and who else is concerned.
    pub fn close(&self) -> (Vec<Asker>, Option<Box<Extras>>) {
        let mut inside = self.inside.lock();
        let extras = inside.extras.take();
        let mut askers = Vec::new();
        inside.is_open = false;
        if extras.is_some() || !inside.events.is_empty() {
            let held = extras.iter().flat_map(|extras| &extras.held);
            askers.extend(held.chain(&std::mem::take(&mut inside.events)).filter_map(Mail::asker));
            inside.bytes = 0;
            self.publish(&mut inside);
        }
        let Inside { account, charge, .. } = &mut *inside;
        account.iter().for_each(|account| charge.release(account));
        (askers, extras)
    }

    #[inline]
    pub fn post(&self, address: Address, event: Mail) -> Posted {
        let mut inside = self.inside.lock();
        if !inside.serves(address) {
            return Posted::Undeliverable(event.asker());
        }
        match inside.idle.take_if(|child| child.is_receiving() || !event.needs_receiver()) {
            Some(mut child) => {
                child.hand(event);
                Posted::Woke(child)
            }
            None => {
                inside.bytes += event.weight();
                inside.events.push_back(event);
                self.publish(&mut inside);
                Posted::Queued
            }
        }
    }

    #[inline]
    pub fn take(&self, receiving: bool) -> Option<Mail> {
        let mut inside = self.inside.lock();
        let event = inside.pop(receiving);
        self.publish(&mut inside);
        event
    }

    /// Hands a child its next event and gives it back, or else keeps it here until one comes.
    #[inline]
    pub fn take_or_keep(&self, mut child: Box<Child>, is_one_of_many: bool) -> Option<Box<Child>> {
        let mut inside = self.inside.lock();
        let Some(event) = (self.count.load(Relaxed) > 0).then(|| inside.pop(child.is_receiving())).flatten() else {
            if is_one_of_many {
                child.rest();
                inside.events = VecDeque::new();
            }
            inside.idle = Some(child);
            return None;
        };
        self.publish(&mut inside);
        child.hand(event);
        Some(child)
    }

    /// Notes a new child, and says whether it may live: an actor that has been told to stop starts no more.
    pub fn adopt(&self, child: Address) -> bool {
        let mut inside = self.inside.lock();
        !self.is_doomed() && inside.extras().children.insert(child)
    }

    pub fn disown(&self, address: Address, child: Address) {
        let mut inside = self.inside.lock();
        if inside.serves(address) {
            inside.extras().children.remove(&child);
        }
    }

    /// Marks the actor as told to stop, and gives its children. `None` if it has been told before, or has stopped.
    pub fn doom(&self, address: Address) -> Option<BTreeSet<Address>> {
        let mut inside = self.inside.lock();
        (inside.serves(address) && !self.is_doomed.swap(true, Relaxed))
            .then(|| std::mem::take(&mut inside.extras().children))
    }

    /// Arranges for `follower` to stop when this actor does. False if it has stopped already.
    pub fn couple(&self, address: Address, follower: Address) -> bool {
        let mut inside = self.inside.lock();
        inside.serves(address).then(|| inside.extras().coupled.insert(follower)).is_some()
    }

    pub fn uncouple(&self, follower: Address) {
        if let Some(extras) = &mut self.inside.lock().extras {
            extras.coupled.remove(&follower);
        }
    }

    /// Takes out the idle actor, at the end of the program.
    pub fn evict(&self) -> Option<Box<Child>> {
        self.inside.lock().idle.take()
    }

    /// Whether `take` may have something. A post from another thread may not show yet.
    #[inline]
    pub fn may_have_mail(&self, receiving: bool) -> bool {
        self.has_events.load(Relaxed) || receiving && self.count.load(Relaxed) > 0
    }

    /// As `may_have_mail`, but every post that has finished shows.
    pub fn has_mail(&self, receiving: bool) -> bool {
        let _inside = self.inside.lock();
        self.may_have_mail(receiving)
    }

    /// Whether its actor has been told to stop.
    #[inline]
    pub fn is_doomed(&self) -> bool {
        self.is_doomed.load(Relaxed)
    }

    /// Whether it would be full if this much more were posted.
    #[inline]
    pub fn is_full_with(&self, count: usize, bytes: u64) -> bool {
        self.count.load(Relaxed) as usize + count >= MAX_MAIL as usize || self.room.load(Relaxed) <= bytes as i64
    }

    #[inline]
    fn publish(&self, inside: &mut Inside) {
        self.has_events.store(!inside.events.is_empty(), Relaxed);
        let held = inside.extras.as_ref().map_or(0, |extras| extras.held.len());
        self.count.store((inside.events.len() + held) as u32, Relaxed);
        if let Some(account) = &inside.account {
            self.room.store((account.limits.max_memory / 4) as i64 - inside.bytes as i64, Relaxed);
            inside.charge.update(account, inside.bytes);
        }
    }
}

pub(crate) struct SavedMailbox {
    /// All but its child and its charge.
    inside: Inside,
    idle: Option<SavedChild>,
    is_doomed: bool,
}

impl SavedMailbox {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.inside.bytes as usize + self.idle.as_ref().map_or(0, SavedChild::bytes)
    }
}

/// Some pieces of mail, each of which can be matched once by one with the same contents.
struct Wanted {
    counts: HashMap<Vec<u8>, usize>,
    left: usize,
}

impl Wanted {
    fn new(mail: &[&Mail]) -> Wanted {
        let mut counts = HashMap::new();
        mail.iter().for_each(|mail| *counts.entry(Self::contents(mail)).or_default() += 1);
        Wanted { counts, left: mail.len() }
    }

    /// As a replay holds it, which is the same however it was packed.
    fn contents(mail: &Mail) -> Vec<u8> {
        postcard::to_stdvec(mail).unwrap_or_default()
    }

    fn matches(&mut self, mail: &Mail) -> bool {
        if self.left == 0 {
            return false;
        }
        let Some(count @ 1..) = self.counts.get_mut(&Self::contents(mail)) else { return false };
        *count -= 1;
        self.left -= 1;
        true
    }
}

impl Inside {
    fn copy(&self) -> Inside {
        let account = self.account.clone();
        let events = self.events.clone();
        let extras = self.extras.clone();
        Inside { account, events, extras, charge: Charge::default(), idle: None, ..*self }
    }

    /// In the order in which it came.
    fn all_mail(&self) -> impl Iterator<Item = &Mail> {
        self.extras.iter().flat_map(|extras| &extras.held).chain(&self.events)
    }
}

/// Going back in time.
impl Mailbox {
    pub fn save(&self, system: &System) -> SavedMailbox {
        let mut inside = self.inside.lock();
        let idle = inside.idle.as_mut().map(|child| child.save(system));
        SavedMailbox { inside: inside.copy(), idle, is_doomed: self.is_doomed() }
    }

    /// Makes it as if it had never been used.
    pub fn empty(&self, address_of: impl FnOnce(u32) -> Address, unsettled: &mut Unsettled) {
        let mut inside = self.inside.lock();
        let mut was = std::mem::take(&mut *inside);
        let address = address_of(was.generation);
        was.all_mail().for_each(|mail| unsettled.take_if_answer(address, mail));
        was.account.iter().for_each(|account| was.charge.release(account));
        was.idle.into_iter().for_each(|child| child.discard(unsettled));
        self.publish(&mut inside);
    }

    /// For one that is empty.
    pub fn restore(&self, system: &Arc<System>, saved: &SavedMailbox) {
        let mut inside = self.inside.lock();
        *inside = Inside { idle: saved.idle.as_ref().and_then(|child| child.restore(system)), ..saved.inside.copy() };
        self.is_doomed.store(saved.is_doomed, Relaxed);
        self.publish(&mut inside);
    }

    pub fn with_idle(&self, visit: impl FnOnce(&mut Child)) {
        if let Some(child) = &mut self.inside.lock().idle {
            visit(child);
        }
    }

    pub fn holds_all(&self, mail: &[&Mail]) -> bool {
        let mut wanted = Wanted::new(mail);
        self.inside.lock().all_mail().filter(|held| wanted.matches(held)).take(mail.len()).count() == mail.len()
    }

    pub fn take_all(&self, mail: &[&Mail]) {
        let mut wanted = Wanted::new(mail);
        let mut inside = self.inside.lock();
        let Inside { extras, events, bytes, .. } = &mut *inside;
        for queue in extras.iter_mut().map(|extras| &mut extras.held).chain([events]) {
            queue.retain(|held| {
                let is_taken = wanted.matches(held);
                *bytes -= if is_taken { held.weight() } else { 0 };
                !is_taken
            });
        }
        self.publish(&mut inside);
    }
}
