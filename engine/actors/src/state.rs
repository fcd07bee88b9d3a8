//! The actor state that built-ins reach through their VM, and the outbox that leaves when a turn ends well.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sandpit_vm::{Cx, ErrorKind, Halt, Handle, Result, Shared, UnitId};

use crate::account::Limits;
use crate::child::{Child, Diary};
use crate::directory::Address;
use crate::journal::Journal;
use crate::mail::Mail;
use crate::pool::{Alarm, Worker};
use crate::probe::Probe;
use crate::resident::{Resident, Source};
use crate::system::{Program, System};
use crate::tickets::Ticket;

const TICKS_PER_SECOND: f64 = 60.0;
/// What an actor holds outside its heap is checked against its limit only from here on.
const SMALL_BYTES: u64 = 64 << 10;

pub(crate) struct State {
    pub system: Arc<System>,
    /// The child, or the game.
    pub first: Resident,
    /// Each entry has the realm that made it. Between turns a child has no room here: a thread lends it some.
    pub outbox: Vec<(u32, Outgoing)>,
    tally: Option<Box<Tally>>,
    /// The last program that it started by a literal name, with the handle and the name.
    pub last_start: Option<Box<(Handle, Shared, Program)>>,
    pub probe: Option<&'static Probe>,
    pub hosting: Option<Box<Hosting>>,
    /// Only a child that a debugger watches has one.
    pub diary: Option<Box<Diary>>,
}

/// What only the first actor has.
#[derive(Default)]
pub(crate) struct Hosting {
    pub mods: BTreeMap<u32, Resident>,
    pub journal: Journal,
    /// The size of the readings that the journal has now.
    pub journal_bytes: u64,
    /// Present once it is a game.
    pub ticks: Option<Ticks>,
    /// Whether what it sends leaves although its journal is playing.
    pub is_catching_up: bool,
}

/// A game's timers. Their alarms hold a tick in place of a time.
#[derive(Clone, Default)]
pub(crate) struct Ticks {
    pub now: u64,
    alarms_set: u64,
    pub alarms: BTreeMap<Alarm, (u32, Ticket)>,
}

#[derive(Clone)]
pub(crate) enum Outgoing {
    Mail(Address, Mail),
    Start(Ticket, UnitId, Option<Box<Limits>>),
    Timer(Ticket),
    Couple(Address),
    Stop(Address),
}

/// How much of the outbox is for each address. It is counted only once some mailbox might be full.
#[derive(Default)]
struct Tally {
    counted: usize,
    waiting: FxHashMap<Address, (usize, u64)>,
}

/// No real alarm has this bit, so clearing one of a game's from the pool does nothing.
const COUNTS_TICKS: u64 = 1 << 63;

impl Ticks {
    pub fn starting_at(now: u64) -> Ticks {
        Ticks { now, ..Ticks::default() }
    }

    /// Takes an alarm from a state file, unless no game could have set it.
    pub fn put_back(&mut self, alarm: Alarm, realm: u32, ticket: Ticket) -> bool {
        let order = alarm.1 ^ COUNTS_TICKS;
        self.alarms_set = self.alarms_set.max(order);
        order < 1 << 62 && self.alarms.insert(alarm, (realm, ticket)).is_none()
    }

    pub fn set_alarm(&mut self, seconds: f64, realm: u32, ticket: Ticket) -> Alarm {
        // The small allowance keeps 0.1 seconds at six ticks, though 0.1 is not exact.
        let ticks = ((seconds * TICKS_PER_SECOND - 1e-6).ceil() as u64).max(1);
        self.alarms_set += 1;
        let alarm = (self.now.saturating_add(ticks), COUNTS_TICKS | self.alarms_set);
        self.alarms.insert(alarm, (realm, ticket));
        alarm
    }
}

impl State {
    pub fn new(system: Arc<System>, first: Resident, hosting: Option<Box<Hosting>>) -> State {
        State { system, first, outbox: Vec::new(), tally: None, last_start: None, probe: None, hosting, diary: None }
    }

    #[inline]
    pub fn resident(&mut self, realm: u32) -> Option<&mut Resident> {
        if realm == 0 { Some(&mut self.first) } else { self.hosting.as_mut()?.mods.get_mut(&realm) }
    }

    #[inline]
    pub fn is_playing(&self) -> bool {
        let journal = self.hosting.as_ref().map(|hosting| &hosting.journal);
        journal.or(self.diary.as_ref().map(|diary| &diary.journal)).is_some_and(Journal::is_playing)
    }

    /// With the size of the readings that it has.
    pub fn journal(&mut self) -> Option<(&mut Journal, &mut u64)> {
        let journal = self.hosting.as_mut().map(|hosting| (&mut hosting.journal, &mut hosting.journal_bytes));
        journal.or(self.diary.as_mut().map(|diary| (&mut diary.journal, &mut diary.journal_bytes)))
    }

    /// What the first actor does outside is in its journal. What a child does cannot be played again.
    pub fn note_outside_use(&self) {
        if self.hosting.is_none() && !self.is_playing() {
            self.system.outside_uses.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        }
    }

    /// Whether `to` has no room for another message from this turn.
    #[inline]
    pub fn is_full(&mut self, to: Address, unsent_bytes: u64) -> bool {
        let Some(mailbox) = self.system.directory.mailbox(to) else { return false };
        if !mailbox.is_full_with(self.outbox.len(), unsent_bytes) {
            return false;
        }
        let tally = self.tally.get_or_insert_default();
        for (_, outgoing) in self.outbox.iter().skip(tally.counted) {
            if let Outgoing::Mail(address, mail) = outgoing {
                let (count, bytes) = tally.waiting.entry(*address).or_default();
                (*count, *bytes) = (*count + 1, *bytes + mail.weight());
            }
        }
        tally.counted = self.outbox.len();
        let (count, bytes) = tally.waiting.get(&to).copied().unwrap_or_default();
        mailbox.is_full_with(count, bytes)
    }

    pub fn clear_alarm(&mut self, alarm: Alarm) {
        match self.hosting.as_mut().and_then(|hosting| hosting.ticks.as_mut()) {
            Some(ticks) => _ = ticks.alarms.remove(&alarm),
            None => self.system.pool.clear_alarm(alarm),
        }
    }

    /// Starts the wait of `$unneeded` again, under a new ticket in case the old one has already rung.
    pub fn restart_idle_timer(&mut self, realm: u32) {
        let Some(resident) = self.resident(realm) else { return };
        let Some(mut awaited) = resident.idle_timer.take().and_then(|ticket| resident.awaited.redeem(ticket)) else {
            return;
        };
        let alarm = if let Source::Timer { alarm, .. } = &mut awaited.source { alarm.take() } else { None };
        let ticket = resident.awaited.issue(awaited);
        resident.idle_timer = Some(ticket);
        self.outbox.push((realm, Outgoing::Timer(ticket)));
        alarm.into_iter().for_each(|alarm| self.clear_alarm(alarm));
    }

    /// Forgets what was to leave in this turn from the realms that `failed`.
    pub fn unsend(&mut self, failed: impl Fn(u32) -> bool) {
        self.outbox.retain(|(realm, _)| !failed(*realm));
        self.tally = None;
    }

    /// Lets everything in the outbox leave.
    #[inline(always)]
    pub fn commit(&mut self, worker: &mut Worker) {
        if !self.outbox.is_empty() {
            self.send_off(worker);
        }
    }

    fn send_off(&mut self, worker: &mut Worker) {
        let mut outbox = std::mem::take(&mut self.outbox);
        let is_cut_off = self.is_playing() && !self.hosting.as_ref().is_some_and(|hosting| hosting.is_catching_up);
        // Timers that are set in one turn count from one moment, so they ring in the order of their delays.
        let mut now = None;
        outbox.reverse();
        while let Some((realm, outgoing)) = outbox.pop() {
            let Some(resident) = self.resident(realm) else { continue };
            resident.unsent_bytes = 0;
            match outgoing {
                Outgoing::Timer(ticket) => self.set_alarm(realm, ticket, &mut now),
                _ if is_cut_off => {}
                Outgoing::Mail(to, mail) => worker.post(to, mail),
                Outgoing::Start(ticket, unit, limits) => {
                    Child::start(worker, resident, ticket, unit, limits.as_deref())
                }
                Outgoing::Stop(child) => worker.stop([child]),
                Outgoing::Couple(leader) => {
                    let own = resident.id.address;
                    let mailbox = worker.system.directory.mailbox(leader);
                    if !mailbox.is_some_and(|mailbox| mailbox.couple(leader, own)) {
                        worker.stop([own]);
                    }
                }
            }
        }
        self.outbox = outbox;
        self.tally = None;
    }

    pub fn set_alarm(&mut self, realm: u32, ticket: Ticket, now: &mut Option<f64>) {
        let Some((address, &mut Source::Timer { seconds, alarm })) = self.source(realm, ticket) else { return };
        alarm.into_iter().for_each(|earlier| self.clear_alarm(earlier));
        let is_playing = self.is_playing();
        let set = match self.hosting.as_mut().and_then(|hosting| hosting.ticks.as_mut()) {
            Some(ticks) => ticks.set_alarm(seconds, realm, ticket),
            None if is_playing => return,
            None => {
                let now = *now.get_or_insert_with(|| self.system.now());
                self.system.pool.set_alarm(now + seconds, address, ticket)
            }
        };
        if let Some((_, Source::Timer { alarm, .. })) = self.source(realm, ticket) {
            *alarm = Some(set);
        }
    }

    fn source(&mut self, realm: u32, ticket: Ticket) -> Option<(Address, &mut Source)> {
        let resident = self.resident(realm)?;
        Some((resident.id.address, &mut resident.awaited.get_mut(ticket)?.source))
    }
}

/// The actor whose code is running.
#[inline(always)]
pub(crate) fn current<'c>(cx: &'c mut Cx) -> Result<&'c mut Resident> {
    if cx.realm() == 0 { Ok(&mut cx.host::<State>()?.first) } else { current_mod(cx) }
}

fn current_mod<'c>(cx: &'c mut Cx) -> Result<&'c mut Resident> {
    let realm = cx.realm();
    if cx.host::<State>()?.resident(realm).is_none() {
        return Err(cx.raise(ErrorKind::Revoked, "this mod has been unloaded"));
    }
    Ok(cx.host::<State>()?.resident(realm).expect("it has just been found"))
}

/// Adds something that takes `bytes` to this turn's outbox, unless that passes the memory limit.
#[inline(always)]
pub(crate) fn enqueue(cx: &mut Cx, outgoing: Outgoing, bytes: u64) -> Result<()> {
    let realm = cx.realm();
    let resident = current(cx)?;
    resident.unsent_bytes += bytes;
    let held = resident.bytes();
    let account = &resident.account;
    if held > SMALL_BYTES && (resident.unsent_bytes > account.room() || held > account.limits.max_memory) {
        return Err(cx.halt(Halt::Memory));
    }
    cx.host::<State>()?.outbox.push((realm, outgoing));
    Ok(())
}
