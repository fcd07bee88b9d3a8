//! Every actor but the heap of the first, with all mail and timers, as a state file holds them.
//!
//! Limits come from today's plans, and handles through the passport. A request that was open is answered with a failure.

use std::collections::BTreeMap;
use std::sync::Arc;

use sandpit_vm::portable::{Damaged, Passport, Unportable, require};
use sandpit_vm::{Root, Vm};
use serde::{Deserialize, Serialize};

use crate::account::{Account, Limits};
use crate::child::{PortableChild, state_of};
use crate::directory::{ActorId, Address, PortableDirectory};
use crate::hosted::{Hosted, hosting};
use crate::mail::{Asker, Mail};
use crate::pool::Alarm;
use crate::resident::{Awaited, Resident, Source};
use crate::saving::Unsettled;
use crate::state::Ticks;
use crate::system::System;
use crate::tickets::{Ticket, Tickets};

#[derive(Serialize, Deserialize)]
pub struct PortableActors {
    /// For each: the game or mod that it draws on, and a guest's own limits.
    accounts: Vec<(u32, Option<Limits>)>,
    /// The game's, and then each mod's.
    hosted: Vec<PortableResident>,
    /// How many frames its timers have counted.
    ticks: u64,
    /// What the clock of the children's timers read.
    now: f64,
    directory: PortableDirectory,
    /// The children that have something to do, in order.
    ready: Vec<PortableChild>,
    handed: Vec<Mail>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PortableResident {
    pub id: ActorId,
    overling: Option<(ActorId, Ticket)>,
    pub account: usize,
    receiver: Option<Root>,
    args: Option<Root>,
    awaited: Tickets<(Option<Root>, Cause)>,
    owed: Tickets<Asker>,
    idle_timer: Option<Ticket>,
    coupled: Vec<Address>,
    is_stopping: bool,
}

#[derive(Serialize, Deserialize)]
enum Cause {
    Answer,
    Child,
    /// It has no alarm until its turn ends, or once it has rung.
    Timer {
        seconds: f64,
        alarm: Option<Alarm>,
    },
    Request,
}

pub(crate) struct Packer<'a> {
    pub system: &'a System,
    pub passport: &'a Passport,
    accounts: Vec<Arc<Account>>,
    is_set: &'a dyn Fn(Alarm) -> bool,
}

pub(crate) struct Unpacker<'a> {
    pub system: &'a Arc<System>,
    pub passport: &'a Passport,
    accounts: Vec<Arc<Account>>,
    /// The alarms that were set, in the order in which they are to ring.
    alarms: BTreeMap<Alarm, (Address, Ticket)>,
    /// How far the clock of timers is ahead of what it was.
    shift: f64,
}

impl Packer<'_> {
    pub fn account(&mut self, account: &Arc<Account>) -> usize {
        self.accounts.iter().rposition(|known| Arc::ptr_eq(known, account)).unwrap_or_else(|| {
            self.accounts.push(account.clone());
            self.accounts.len() - 1
        })
    }

    pub fn resident(&mut self, resident: &Resident) -> PortableResident {
        let describe = |awaited: &Awaited| {
            let cause = match awaited.source {
                Source::Answer => Cause::Answer,
                Source::Child => Cause::Child,
                Source::Timer { seconds, alarm } => {
                    Cause::Timer { seconds, alarm: alarm.filter(|&alarm| (self.is_set)(alarm)) }
                }
                Source::Request(_) => Cause::Request,
            };
            (awaited.callback, cause)
        };
        let awaited = resident.awaited.map(|_, awaited| describe(awaited));
        PortableResident {
            id: resident.id,
            overling: resident.overling,
            account: self.account(&resident.account),
            receiver: resident.receiver,
            args: resident.args,
            awaited,
            owed: resident.owed.clone(),
            idle_timer: resident.idle_timer,
            coupled: resident.coupled.iter().copied().collect(),
            is_stopping: resident.is_stopping,
        }
    }
}

impl Unpacker<'_> {
    pub fn account(&self, number: usize) -> Result<Arc<Account>, Damaged> {
        self.accounts.get(number).cloned().ok_or(Damaged("an actor has no owner"))
    }

    pub fn mail(&self, mail: &Mail) -> Mail {
        let mut mail = mail.clone();
        match &mut mail {
            Mail::Message(letter) => letter.parcel.exchange_handles(self.passport),
            Mail::Outcome { parcel, .. } | Mail::Ended(_, Some(parcel)) => parcel.exchange_handles(self.passport),
            Mail::Ended(_, None) | Mail::NoAnswer(_) | Mail::Greet(..) | Mail::Timer(_) | Mail::Stop => {}
        }
        mail
    }

    /// The alarms of a child are set. Those of the game or a mod count ticks, and are left to the caller.
    pub fn resident(&mut self, portable: &PortableResident) -> Result<Resident, Damaged> {
        let address = portable.id.address;
        let account = self.account(portable.account)?;
        let awaited = portable.awaited.map(|ticket, (callback, cause)| {
            let source = match *cause {
                Cause::Answer => Source::Answer,
                Cause::Child => Source::Child,
                Cause::Timer { seconds, alarm } if address.is_hosted() => Source::Timer { seconds, alarm },
                Cause::Timer { seconds, alarm } => {
                    let moved =
                        |(due, order): Alarm| ((f64::from_bits(due) + self.shift).max(0.0).abs().to_bits(), order);
                    let alarm = alarm.map(moved);
                    self.alarms.extend(alarm.map(|alarm| (alarm, (address, ticket))));
                    Source::Timer { seconds, alarm }
                }
                Cause::Request => Source::Request(None),
            };
            Awaited { callback: *callback, source }
        });
        Ok(Resident {
            receiver: portable.receiver,
            args: portable.args,
            awaited,
            owed: portable.owed.map(|_, asker| *asker),
            idle_timer: portable.idle_timer,
            coupled: portable.coupled.iter().copied().collect(),
            is_stopping: portable.is_stopping,
            ..Resident::new(portable.id, portable.overling, account)
        })
    }
}

impl Hosted {
    /// For a game between two frames. The actors must be held.
    pub fn pack(&mut self, vm: &mut Vm, passport: &Passport) -> Result<PortableActors, Unportable> {
        let system = self.worker.system.clone();
        let ticks = hosting(vm).ticks.clone().unwrap_or_default();
        let alarms = system.save_alarms();
        let is_set = |alarm| ticks.alarms.contains_key(&alarm) || alarms.alarms.contains_key(&alarm);
        let mut packer = Packer { system: &system, passport, accounts: Vec::new(), is_set: &is_set };
        let mut hosted = vec![packer.resident(&state_of(vm).first)];
        hosted.extend(hosting(vm).mods.values().map(|resident| packer.resident(resident)));
        let mut waiting = system.pool.take_ready();
        let ready: Result<_, _> = waiting.iter_mut().map(|child| child.pack(&mut packer)).collect();
        system.pool.put_ready(waiting);
        Ok(PortableActors {
            hosted,
            ticks: ticks.now,
            now: alarms.now,
            ready: ready?,
            directory: system.directory.to_portable(&mut packer)?,
            handed: self.worker.handed.iter().cloned().collect(),
            accounts: packer.accounts.iter().map(|account| (account.realm, account.guests_limits())).collect(),
        })
    }

    /// Drops every child without a word. The actors must be held.
    pub fn forget_children(&mut self) {
        self.worker.discard();
        self.worker.system.pool.put_back_alarms(BTreeMap::new());
    }

    /// For actors that have their realms and have run nothing. They are left held.
    pub fn take_up(&mut self, vm: &mut Vm, portable: &PortableActors, passport: &Passport) -> Result<(), Damaged> {
        self.hold(vm, None);
        let system = self.worker.system.clone();
        let mut account = |&(realm, guests): &(u32, Option<Limits>)| {
            let state = state_of(vm);
            // The children of a mod that has gone have been told to stop, and may not have yet.
            let orphans = Account::new(state.first.account.limits, realm, state.first.account.spender);
            let owners = state.resident(realm).map_or(orphans, |owner| owner.account.clone());
            guests.map_or_else(|| owners.clone(), |limits| owners.for_guest(limits))
        };
        let accounts = portable.accounts.iter().map(&mut account).collect();
        let shift = system.now() - portable.now;
        let mut unpacker = Unpacker { system: &system, passport, accounts, alarms: BTreeMap::new(), shift };

        require(portable.ticks < 1 << 48, "its timers are malformed")?;
        require(portable.hosted.len() == 1 + hosting(vm).mods.len(), "its mods are not its actors")?;
        let mut ticks = Ticks::starting_at(portable.ticks);
        let realms: Vec<u32> = std::iter::once(0).chain(hosting(vm).mods.keys().copied()).collect();
        for (realm, described) in realms.into_iter().zip(&portable.hosted) {
            let resident = unpacker.resident(described)?;
            for (ticket, awaited) in resident.awaited.iter() {
                if let Source::Timer { alarm: Some(alarm), .. } = awaited.source {
                    require(ticks.put_back(alarm, realm, ticket), "its timers are malformed")?;
                }
            }
            let own = state_of(vm).resident(realm).expect("the realm has just been listed");
            require(own.id.address == resident.id.address, "its mods are not its actors")?;
            *own = Resident { account: own.account.clone(), ..resident };
        }
        hosting(vm).ticks = Some(ticks);

        let ready = system.directory.take_up(&portable.directory, &portable.ready, &mut unpacker)?;
        system.pool.put_ready(ready);
        self.worker.handed = portable.handed.iter().map(|mail| unpacker.mail(mail)).collect();
        require(system.pool.put_back_alarms(unpacker.alarms), "its timers are malformed")?;
        self.unsettled = Some(Unsettled::default());
        Ok(())
    }
}
