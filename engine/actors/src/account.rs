//! Limits, and the memory that an owner shares with its children and their mailboxes.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use sandpit_vm::Spender;
use sandpit_vm::membrane::Chatter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Limits {
    /// For one turn. `None` is unlimited.
    pub max_steps: Option<u64>,
    /// Live bytes, of the owner and all that it starts.
    pub max_memory: u64,
}

/// Changes smaller than this are not passed on, so that most turns write no memory that other threads read.
const GRANULE: u64 = 1024;

pub(crate) struct Account {
    pub limits: Limits,
    /// The game (0) or mod on whose behalf these actors run.
    pub realm: u32,
    pub spender: Spender,
    /// The game's children print without limit.
    pub chatter: Option<Chatter>,
    used: AtomicI64,
    /// A guest has an account of its own, and draws on its starter's too.
    above: Option<Arc<Account>>,
}

impl Account {
    pub fn new(limits: Limits, realm: u32, spender: Spender) -> Arc<Account> {
        Arc::new(Account {
            limits,
            realm,
            spender,
            chatter: (realm != 0).then(Chatter::default),
            used: AtomicI64::new(0),
            above: None,
        })
    }

    /// The account for a guest. A guest's own guests share its account, so that no chain is longer than two.
    pub fn for_guest(self: &Arc<Self>, limits: Limits) -> Arc<Account> {
        if self.above.is_some() {
            return self.clone();
        }
        let limits = Limits { max_steps: limits.max_steps.into_iter().chain(self.limits.max_steps).min(), ..limits };
        let chatter = self.chatter.clone();
        Arc::new(Account { limits, chatter, used: AtomicI64::new(0), above: Some(self.clone()), ..**self })
    }

    pub fn guests_limits(&self) -> Option<Limits> {
        self.above.as_ref().map(|_| self.limits)
    }

    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed).max(0) as u64
    }

    /// How many more bytes the owner may take.
    pub fn room(&self) -> u64 {
        self.limits.max_memory.saturating_sub(self.used())
    }

    /// How many more bytes a child may take. A sixteenth of the owner's limit is kept back, so that a greedy child is
    /// stopped before its owner is.
    #[inline]
    pub fn room_for_child(&self) -> u64 {
        let spare = |owner: &Account| owner.room().saturating_sub(owner.limits.max_memory / 16);
        self.above.as_deref().map_or_else(|| spare(self), |owner| spare(owner).min(self.room()))
    }

    fn add(&self, bytes: i64) {
        self.used.fetch_add(bytes, Ordering::Relaxed);
        if let Some(above) = &self.above {
            above.add(bytes);
        }
    }
}

/// What one heap or mailbox has been charged.
#[derive(Clone, Copy, Default)]
pub(crate) struct Charge(u64);

impl Charge {
    pub fn bytes(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn update(&mut self, account: &Account, bytes: u64) {
        if self.0.abs_diff(bytes) >= GRANULE {
            account.add(bytes as i64 - self.0 as i64);
            self.0 = bytes;
        }
    }

    pub fn release(&mut self, account: &Account) {
        if self.0 != 0 {
            account.add(-(std::mem::take(&mut self.0) as i64));
        }
    }
}
