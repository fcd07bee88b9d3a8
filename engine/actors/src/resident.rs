//! What one actor is waiting for and what it owes, and how that is settled when it stops.
//!
//! A child's VM has one resident. The game's has one more for each mod, since to its own code a mod is an actor.

use std::collections::BTreeSet;
use std::sync::Arc;

use sandpit_vm::Root;

use crate::account::Account;
use crate::directory::{ActorId, Address};
use crate::mail::{Asker, Mail};
use crate::mailbox::Mailbox;
use crate::parcel::Parcel;
use crate::pool::{Alarm, Worker};
use crate::request::Interest;
use crate::tickets::{Ticket, Tickets};

/// Roughly what a timer, a question or a coupling takes outside the heap.
const BYTES_PER_TICKET: u64 = 128;

#[derive(Clone)]
pub(crate) struct Resident {
    pub id: ActorId,
    /// Its starter, and the ticket under which that hears of it.
    pub overling: Option<(ActorId, Ticket)>,
    pub account: Arc<Account>,
    pub receiver: Option<Root>,
    pub args: Option<Root>,
    pub awaited: Tickets<Awaited>,
    /// Those whose messages it has not answered yet.
    pub owed: Tickets<Asker>,
    /// The timer of `$unneeded`, which every event sets anew.
    pub idle_timer: Option<Ticket>,
    /// Those that it stops with.
    pub coupled: BTreeSet<Address>,
    /// The weight of what it has sent in this turn.
    pub unsent_bytes: u64,
    pub is_stopping: bool,
}

#[derive(Clone)]
pub(crate) struct Awaited {
    pub callback: Option<Root>,
    pub source: Source,
}

#[derive(Clone)]
pub(crate) enum Source {
    Answer,
    Child,
    /// Its alarm is set when the turn ends.
    Timer {
        seconds: f64,
        alarm: Option<Alarm>,
    },
    /// In a replay, or if it was refused, there is no request behind it.
    Request(Option<Arc<Interest>>),
}

impl Resident {
    pub fn new(id: ActorId, overling: Option<(ActorId, Ticket)>, account: Arc<Account>) -> Resident {
        Resident {
            id,
            overling,
            account,
            receiver: None,
            args: None,
            awaited: Tickets::default(),
            owed: Tickets::default(),
            idle_timer: None,
            coupled: BTreeSet::new(),
            unsent_bytes: 0,
            is_stopping: false,
        }
    }

    /// Lets go of all that it had when it departed, and says whether that has left it as small as a new one.
    pub fn forget(&mut self) -> bool {
        (self.receiver, self.args, self.idle_timer, self.unsent_bytes, self.is_stopping) = Default::default();
        self.coupled.is_empty() && self.awaited.clear() && self.owed.clear()
    }

    /// For one that is new, or has forgotten its last life.
    pub fn become_child(&mut self, id: ActorId, overling: (ActorId, Ticket), account: &Arc<Account>) {
        self.id = id;
        self.overling = Some(overling);
        if !Arc::ptr_eq(&self.account, account) {
            self.account = account.clone();
        }
    }

    /// A copy that can be saved.
    pub fn without_requests(&self) -> Resident {
        let mut copy = self.clone();
        for (_, awaited) in copy.awaited.iter_mut() {
            if let Source::Request(interest) = &mut awaited.source {
                *interest = None;
            }
        }
        copy
    }

    /// The memory that it holds outside its heap.
    #[inline]
    pub fn bytes(&self) -> u64 {
        (self.awaited.len() + self.owed.len() + self.coupled.len()) as u64 * BYTES_PER_TICKET + self.unsent_bytes
    }

    pub fn roots(&self) -> impl Iterator<Item = Root> {
        self.awaited.iter().filter_map(|(_, awaited)| awaited.callback).chain(self.receiver).chain(self.args)
    }

    /// Closes its mailbox and tells everyone concerned. It has a `reason` if it disrupted.
    pub fn depart(&self, worker: &mut Worker, reason: Option<Parcel>) {
        let address = self.id.address;
        let Some((unread, extras)) = worker.system.directory.mailbox(address).map(Mailbox::close) else { return };
        for Asker { address, ticket } in self.owed.iter().map(|(_, asker)| *asker).chain(unread) {
            worker.post(address, Mail::NoAnswer(ticket));
        }
        for (_, awaited) in self.awaited.iter() {
            match &awaited.source {
                Source::Timer { alarm: Some(alarm), .. } => worker.system.pool.clear_alarm(*alarm),
                Source::Request(Some(interest)) => interest.orphan(&worker.system),
                _ => {}
            }
        }
        for leader in self.coupled.iter().filter_map(|&leader| worker.system.directory.mailbox(leader)) {
            leader.uncouple(address);
        }
        if let Some((overling, ticket)) = self.overling {
            if let Some(mailbox) = worker.system.directory.family_of(overling.address) {
                mailbox.disown(overling.address, address);
            }
            worker.post(overling.address, Mail::Ended(ticket, reason.map(Box::new)));
        }
        if let Some(extras) = extras {
            worker.stop(extras.children.into_iter().chain(extras.coupled));
        }
        worker.system.directory.release(address);
    }
}
