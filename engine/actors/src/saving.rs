//! Saves all the actors of a console at once, and goes back to that.
//!
//! ```text
//! hold → save → carry_on                                        a checkpoint
//! hold → restore → (let_children_catch_up → hold) → carry_on    going back
//! ```
//!
//! What has gone outside cannot be wound back. So nothing that is saved refers to a request, and `carry_on` matches
//! what the actors are then waiting for with the requests and answers that there really are.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use sandpit_vm::Vm;

use crate::child::{SavedChild, state_of};
use crate::datum::Datum;
use crate::directory::{Address, SavedDirectory};
use crate::hosted::{Event, Hosted, hosting};
use crate::journal::Journal;
use crate::mail::Mail;
use crate::pool::{SavedAlarms, Waking};
use crate::request::Interest;
use crate::resident::{Resident, Source};
use crate::state::{Outgoing, State, Ticks};
use crate::tickets::Ticket;

/// While children catch up, a timer of theirs that is due this soon rings at once if the game waits for mail.
const TIMER_LEEWAY_SECONDS: f64 = 0.25;

/// Every actor but the heap of the first, with all mail and timers.
pub struct Saved {
    first: Resident,
    mods: BTreeMap<u32, Resident>,
    ticks: Option<Ticks>,
    /// What the first actor has sent, and the readings that it has taken, if it is in the middle of something.
    outbox: Vec<(u32, Outgoing)>,
    journal: Journal,
    directory: SavedDirectory,
    /// The children that have something to do.
    ready: Vec<SavedChild>,
    handed: Vec<Mail>,
    alarms: SavedAlarms,
    outside_uses: u64,
}

impl Saved {
    pub fn bytes(&self) -> usize {
        self.directory.bytes() + self.ready.iter().map(SavedChild::bytes).sum::<usize>()
    }
}

/// The requests of the play that has been left, and the answers that it had not taken yet.
#[derive(Default)]
pub(crate) struct Unsettled {
    requests: HashMap<(Address, Ticket), Arc<Interest>>,
    answers: HashMap<(Address, Ticket), Mail>,
}

impl Unsettled {
    pub fn take_requests_of(&mut self, resident: &Resident) {
        for (ticket, awaited) in resident.awaited.iter() {
            if let Source::Request(Some(interest)) = &awaited.source {
                self.requests.insert((resident.id.address, ticket), interest.clone());
            }
        }
    }

    pub fn take_if_answer(&mut self, to: Address, mail: &Mail) {
        if let Mail::Outcome { ticket, .. } = mail {
            self.answers.entry((to, *ticket)).or_insert_with(|| mail.clone());
        }
    }

    /// Gives each request that `resident` waits for its work in progress, or else adds its answer to `due`.
    fn settle(&mut self, resident: &mut Resident, due: &mut Vec<(Address, Mail)>) {
        let address = resident.id.address;
        for (ticket, awaited) in resident.awaited.iter_mut() {
            let Source::Request(interest) = &mut awaited.source else { continue };
            let in_progress = interest.take().or_else(|| self.requests.remove(&(address, ticket)));
            *interest = in_progress.filter(|interest| interest.is_awaited());
            match self.answers.remove(&(address, ticket)) {
                Some(answer) => due.push((address, answer)),
                None if interest.is_some() => {}
                None => {
                    let reason = Datum::reason("io", "the game went back in time before this was answered");
                    due.push((address, Mail::Outcome { ticket, parcel: Box::new(reason.into()), failed: true }));
                }
            }
        }
    }
}

impl Hosted {
    /// Stops every child at the end of its slice, and keeps answers from outside waiting. If that takes longer than
    /// `patience` seconds, it lets them go on and says no.
    pub fn hold(&mut self, vm: &mut Vm, patience: Option<f64>) -> bool {
        self.put_detainee_back();
        let system = self.worker.system.clone();
        system.waiting_answers.lock().get_or_insert_default();
        let is_held = system.pool.hold(patience);
        self.worker.hand_over();
        if !is_held {
            self.carry_on(vm, []);
        }
        is_held
    }

    /// About how many bytes [`Self::save`] would copy.
    pub fn bytes_to_save(&self, vm: &mut Vm) -> u64 {
        let State { first, hosting, .. } = state_of(vm);
        let mods = hosting.iter().flat_map(|hosting| &hosting.mods);
        let of_mods = mods.map(|(realm, resident)| {
            resident.account.used().saturating_sub(self.mod_charges.get(realm).map_or(0, |charge| charge.bytes()))
        });
        first.account.used().saturating_sub(self.own_charge.bytes()) + of_mods.sum::<u64>()
    }

    /// The actors must be held.
    pub fn save(&mut self, vm: &mut Vm) -> Saved {
        let system = self.worker.system.clone();
        let mut ready = system.pool.take_ready();
        let saved_ready = ready.iter_mut().map(|child| child.save(&system)).collect();
        system.pool.put_ready(ready);
        Saved {
            first: state_of(vm).first.without_requests(),
            mods: hosting(vm).mods.iter().map(|(&realm, resident)| (realm, resident.without_requests())).collect(),
            ticks: hosting(vm).ticks.clone(),
            outbox: state_of(vm).outbox.clone(),
            journal: hosting(vm).journal.clone(),
            directory: system.directory.save(&system),
            ready: saved_ready,
            handed: self.worker.handed.iter().cloned().collect(),
            alarms: system.save_alarms(),
            outside_uses: system.outside_uses.load(Relaxed),
        }
    }

    /// The actors must be held, and stay so.
    pub fn restore(&mut self, vm: &mut Vm, saved: &Saved) {
        self.worker.hand_over();
        let system = self.worker.system.clone();
        let unsettled = self.unsettled.get_or_insert_default();
        // A child can go back into its memory only once the child that is there now has gone.
        system.pool.take_ready().into_iter().for_each(|child| child.discard(unsettled));
        system.directory.empty(unsettled);

        let state = state_of(vm);
        state.unsend(|_| true);
        state.outbox = saved.outbox.clone();
        unsettled.take_requests_of(&state.first);
        self.worker.handed.iter().for_each(|mail| unsettled.take_if_answer(state.first.id.address, mail));
        state.first = saved.first.clone();
        for (realm, resident) in std::mem::replace(&mut hosting(vm).mods, saved.mods.clone()) {
            unsettled.take_requests_of(&resident);
            self.mod_charges.remove(&realm).unwrap_or_default().release(&resident.account);
        }
        hosting(vm).ticks = saved.ticks.clone();
        hosting(vm).journal = saved.journal.clone();
        hosting(vm).is_catching_up = false;
        self.worker.handed = saved.handed.iter().cloned().collect();
        system.directory.restore(&system, &saved.directory);
        system.pool.put_ready(saved.ready.iter().filter_map(|child| child.restore(&system)).collect());
        system.restore_alarms(&saved.alarms);
    }

    /// Whether a child has reached outside since then, which running it again from there would repeat.
    pub fn have_children_reached_out_since(&self, saved: &Saved) -> bool {
        self.worker.system.outside_uses.load(Relaxed) != saved.outside_uses
    }

    /// Lets the children run, and the first actor's mail reach them, though its journal is playing.
    pub fn let_children_catch_up(&mut self, vm: &mut Vm) {
        hosting(vm).is_catching_up = true;
        self.worker.system.release();
    }

    /// While children catch up: waits until they have sent these very events again, and takes those out of the
    /// mailboxes. It says no, and takes none, if they fall idle without or the time is `until`.
    pub fn take_again(&mut self, vm: &mut Vm, events: &[Event], until: f64) -> bool {
        let system = self.worker.system.clone();
        if system.is_in_step {
            self.run_in_step();
        } else {
            system.skip_time(1.0 / 60.0);
        }
        let mut wanted = BTreeMap::<Address, Vec<&Mail>>::new();
        // Nothing outside is asked again, and the game's own timers ring by themselves.
        for event in events.iter().filter(|event| !matches!(event.mail, Mail::Outcome { .. } | Mail::Timer(_))) {
            let Some(resident) = state_of(vm).resident(event.realm) else { continue };
            wanted.entry(resident.id.address).or_default().push(&event.mail);
        }
        // Before there are frames, mail may be handed over without passing through the mailbox.
        self.worker.waiter = None;
        let own = state_of(vm).first.id.address;
        std::mem::take(&mut self.worker.handed).into_iter().for_each(|mail| self.worker.post(own, mail));

        let mailboxes =
            || wanted.iter().filter_map(|(&address, mail)| Some((system.directory.mailbox(address)?, mail)));
        let have_come = || mailboxes().all(|(mailbox, mail)| mailbox.holds_all(mail));
        let mut leeway = TIMER_LEEWAY_SECONDS;
        while !have_come() {
            if system.is_in_step || system.pool.is_closing() || system.host.now() >= until {
                return false;
            }
            let is_idle = !self.worker.step() && self.worker.doze(Some(until), have_come) == Waking::NothingLeft;
            if is_idle && !have_come() {
                let Some(wait) = system.seconds_to_next_alarm().filter(|&wait| wait <= leeway) else { return false };
                system.skip_time(wait);
                leeway -= wait.max(TIMER_LEEWAY_SECONDS / 100.0);
            }
        }
        mailboxes().for_each(|(mailbox, mail)| mailbox.take_all(mail));
        self.worker.hand_over();
        true
    }

    /// Ends a hold. After going back, `later` are the events of the play that has been left, among which may be the
    /// answers to requests that are open again.
    pub fn carry_on(&mut self, vm: &mut Vm, later: impl IntoIterator<Item = Event>) {
        self.put_detainee_back();
        let system = self.worker.system.clone();
        hosting(vm).is_catching_up = false;
        let mut waiting_answers = system.waiting_answers.lock();
        let mut due = waiting_answers.take().unwrap_or_default();
        if let Some(mut unsettled) = self.unsettled.take() {
            for event in later {
                let Some(resident) = state_of(vm).resident(event.realm) else { continue };
                unsettled.take_if_answer(resident.id.address, &event.mail);
            }
            std::mem::take(&mut due).iter().for_each(|(to, mail)| unsettled.take_if_answer(*to, mail));
            unsettled.settle(&mut state_of(vm).first, &mut due);
            hosting(vm).mods.values_mut().for_each(|resident| unsettled.settle(resident, &mut due));
            let mut ready = system.pool.take_ready();
            ready.iter_mut().for_each(|child| unsettled.settle(child.resident(), &mut due));
            system.pool.put_ready(ready);
            system.directory.for_each_idle(|child| unsettled.settle(child.resident(), &mut due));
            unsettled.requests.values().for_each(|interest| interest.orphan(&system));
        }
        due.into_iter().for_each(|(to, mail)| system.post(to, mail));
        drop(waiting_answers);
        system.release();
    }
}
