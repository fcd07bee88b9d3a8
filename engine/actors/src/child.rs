//! An actor that runs on the pool, a turn or a slice of one at a time.

mod detainee;
mod diary;
mod portable;

pub use detainee::Detainee;
pub use diary::SetAside;
pub(crate) use diary::{Diaries, Diary};
pub(crate) use portable::PortableChild;

use std::sync::Arc;

use sandpit_vm::debugging::Tracer;
use sandpit_vm::{Failure, Halt, Run, Snapshot, SnapshotRoom, UnitId, Value, Vm};

use crate::account::{Account, Charge, Limits};
use crate::datum::Datum;
use crate::directory::ActorId;
use crate::mail::Mail;
use crate::parcel::Parcel;
use crate::pool::{LONG_SLICE, SLICE, Worker};
use crate::probe::run_slice;
use crate::resident::Resident;
use crate::saving::Unsettled;
use crate::state::{Outgoing, State};
use crate::system::{Equipment, System};
use crate::tickets::Ticket;

/// About what a child takes before its heap holds anything.
pub(crate) const CHILD_BYTES: u64 = 1400;
/// What a turn is taken to cost beyond its steps, so that a thread looks up even from turns that do nothing.
pub(crate) const TURN_STEPS: u64 = 100;
/// What the report of a disruption counts as, among what a mod's children print.
const REPORT_BYTES: usize = 16 << 10;

pub(crate) struct Child {
    vm: Vm,
    next: Next,
    is_receiving: bool,
    /// How many kinds of state its VM began with. One that has taken on more is not used again.
    hosts: u8,
    /// One that is told to stop may first use a slice on the mail that it already has.
    steps_while_doomed: u32,
    charge: Charge,
    /// Its footprint when it last gave back all that it could.
    shrunk_to: u64,
}

// The allocator's next size up would take an idle actor past 2 KiB.
const _: () = assert!(size_of::<Child>() <= 832);

pub(crate) struct SavedChild {
    vm: Snapshot,
    equipment: Equipment,
    resident: Resident,
    outbox: Vec<(u32, Outgoing)>,
    next: Next,
    is_receiving: bool,
    steps_while_doomed: u32,
    charged: u64,
}

#[derive(Clone)]
enum Next {
    Program(UnitId),
    Mail(Mail),
    /// The rest of the turn that was pre-empted.
    Resume,
    /// The same, for one that runs in step, and has taken this many steps that it has not been given yet.
    Ahead(u64),
    /// It has disrupted for this reason, and stays until the debugger has looked at it.
    Departure(Box<Parcel>),
}

impl Child {
    pub fn start(worker: &mut Worker, overling: &Resident, ticket: Ticket, unit: UnitId, limits: Option<&Limits>) {
        let system = &worker.system;
        let guest = limits.map(|own| overling.account.for_guest(*own));
        let account = guest.as_ref().unwrap_or(&overling.account);
        let id = ActorId::new(system.directory.admit(|mailbox| mailbox.open(account)), Some(overling.id.address));
        if system.directory.family_of(overling.id.address).is_some_and(|mailbox| !mailbox.adopt(id.address)) {
            return Resident::new(id, None, account.clone()).depart(worker, None);
        }
        let mut child = worker.spare_child.take().unwrap_or_else(|| Child::new(system, id, account));
        state_of(&mut child.vm).first.become_child(id, (overling.id, ticket), account);
        system.host.equip(&mut child.vm);
        child.take_on(account);
        child.charge.update(account, CHILD_BYTES);
        child.next = Next::Program(unit);
        child.is_receiving = false;
        child.steps_while_doomed = 0;
        child.shrunk_to = 0;
        worker.post(overling.id.address, Mail::Greet(ticket, id));
        worker.schedule(child);
    }

    /// For a child that its host has just equipped.
    #[inline]
    fn take_on(&mut self, account: &Account) {
        self.hosts = self.vm.hosts() as u8;
        self.vm.set_spender(account.spender);
        account.chatter.iter().for_each(|chatter| self.vm.set_host(chatter.clone()));
    }

    fn new(system: &Arc<System>, id: ActorId, account: &Arc<Account>) -> Box<Child> {
        let mut vm = system.host.new_vm();
        vm.set_host(State::new(system.clone(), Resident::new(id, None, account.clone()), None));
        let (is_receiving, hosts, steps_while_doomed, charge, shrunk_to) = Default::default();
        Box::new(Child { vm, next: Next::Resume, is_receiving, hosts, steps_while_doomed, charge, shrunk_to })
    }

    #[inline]
    pub fn is_receiving(&self) -> bool {
        self.is_receiving
    }

    #[inline]
    pub fn hand(&mut self, mail: Mail) {
        self.next = Next::Mail(mail);
    }

    pub fn rest(&mut self) {
        self.vm.rest();
    }

    /// Runs for a turn or a slice, whichever is shorter, and says how many steps that took.
    #[inline]
    pub fn run(mut self: Box<Self>, worker: &mut Worker) -> u64 {
        if let Next::Departure(_) = self.next {
            self.depart_once_seen(worker);
            return TURN_STEPS;
        } else if self.vm.world().is_watched()
            && !self.is_resuming()
            && let Some(diaries) = worker.system.diaries.get()
        {
            (diaries.note_turn)(&mut self, &worker.system, diaries);
        }
        let before = self.vm.steps_used();
        let slice = if self.is_resuming() { LONG_SLICE } else { SLICE };
        let outcome = self.advance(worker, slice);
        let steps = self.vm.steps_used() - before + TURN_STEPS;
        self.conclude(worker, outcome, steps);
        steps
    }

    /// The same, with a result that depends on nothing but the steps of its turns: see [`crate::in_step`].
    pub fn run_in_step(mut self: Box<Self>, worker: &mut Worker) -> u64 {
        let ahead = if let Next::Ahead(steps) = self.next { steps } else { 0 };
        let before = self.vm.steps_used();
        let mut outcome = if ahead < SLICE { self.advance(worker, SLICE - ahead) } else { Run::Paused };
        let taken = ahead + (self.vm.steps_used() - before);
        if taken >= SLICE && outcome != Run::Failed {
            self.next = Next::Ahead(taken - SLICE);
            outcome = Run::Paused;
        }
        let steps = taken.min(SLICE) + TURN_STEPS;
        self.conclude(worker, outcome, steps);
        steps
    }

    #[inline]
    fn is_resuming(&self) -> bool {
        matches!(self.next, Next::Resume | Next::Ahead(_))
    }

    #[inline]
    fn conclude(mut self: Box<Self>, worker: &mut Worker, outcome: Run, steps: u64) {
        if outcome == Run::Failed {
            self.fail(worker);
        } else if !self.pay_for_memory(outcome) {
            self.vm.start(|cx| Err(cx.halt(Halt::Memory)));
            self.vm.run(SLICE);
            self.fail(worker);
        } else {
            self.go_on(worker, outcome, steps);
        }
    }

    /// Queues the child again if it has more to do, and otherwise leaves it in its mailbox or ends it.
    #[inline]
    fn go_on(mut self: Box<Self>, worker: &mut Worker, outcome: Run, steps: u64) {
        let state = state_of(&mut self.vm);
        if outcome == Run::Done {
            state.commit(worker);
            worker.take_back_outbox(&mut state.outbox);
            self.is_receiving = state.first.receiver.is_some();
        }
        let address = state.first.id.address;
        let Some(mailbox) = worker.system.directory.mailbox(address) else { return };
        self.steps_while_doomed += if mailbox.is_doomed() { steps.min(LONG_SLICE) as u32 } else { 0 };
        if outcome == Run::Done && state.first.is_stopping || u64::from(self.steps_while_doomed) > SLICE {
            self.depart(worker, None);
        } else if outcome == Run::Paused {
            worker.schedule(self);
        } else if let Some(busy) = mailbox.take_or_keep(self, address.is_one_of_many()) {
            worker.schedule(busy);
        }
    }

    /// Charges the owner for what the child holds. False if there is no room left for what its turn has sent.
    #[inline]
    fn pay_for_memory(&mut self, outcome: Run) -> bool {
        let footprint = self.vm.footprint();
        let State { first, outbox, .. } = state_of(&mut self.vm);
        self.charge.update(&first.account, CHILD_BYTES + footprint + first.bytes() - first.unsent_bytes);
        let is_crowded = first.account.room_for_child() < first.account.limits.max_memory / 2;
        if outcome == Run::Done && is_crowded && footprint > self.shrunk_to + self.shrunk_to / 4 {
            // Garbage must not crowd out the other children.
            self.vm.shrink();
            self.shrunk_to = self.vm.footprint();
            return self.pay_for_memory(outcome);
        }
        outcome == Run::Paused || outbox.is_empty() || first.account.room_for_child() > 0
    }

    #[inline]
    fn advance(&mut self, worker: &mut Worker, slice: u64) -> Run {
        let is_resuming = self.is_resuming();
        let State { first: Resident { account, .. }, probe, outbox, .. } = state_of(&mut self.vm);
        let max_steps = account.limits.max_steps;
        let room = account.room_for_child();
        let probe = *probe;
        if !is_resuming {
            worker.lend_outbox(outbox);
        }
        self.vm.set_memory_limit(self.charge.bytes() + room);
        if !is_resuming {
            self.begin_turn(max_steps);
        }
        self.next = Next::Resume;
        run_slice(&mut self.vm, probe, slice)
    }

    #[inline]
    fn begin_turn(&mut self, max_steps: Option<u64>) {
        self.vm.set_steps_left(max_steps.unwrap_or(u64::MAX));
        self.vm.start(|cx| match &self.next {
            Next::Program(unit) => cx.top_level(*unit).and_then(|program| cx.call_in(0, program, &[])),
            Next::Mail(mail) => match mail.open(cx, 0)? {
                Some(call) => cx.call_in(0, call.function, call.arguments()),
                None => Ok(Value::NULL),
            },
            Next::Resume | Next::Ahead(_) | Next::Departure(_) => Ok(Value::NULL),
        });
    }

    #[cold]
    fn fail(mut self: Box<Self>, worker: &mut Worker) {
        let (diagnostic, mut reason) = self.vm.enter(|cx| {
            // Describing the failure takes steps of its own.
            cx.set_steps_left(100 * SLICE);
            let failure = cx.failure();
            let diagnostic = cx.diagnose();
            let reason = match failure {
                Failure::Halt(halt) => Datum::reason("limit", halt).into(),
                // A reason that cannot be sent is described instead.
                Failure::Disrupt(value) => Parcel::pack(cx, value, cx.memory_limit())
                    .unwrap_or_else(|_| Datum::reason("type", &diagnostic.message).into()),
            };
            (diagnostic, reason)
        });
        reason.mark = self.vm.mark();
        if state_of(&mut self.vm).first.account.chatter.as_ref().is_none_or(|chatter| chatter.admit(REPORT_BYTES)) {
            worker.system.host.report(diagnostic.clone());
        }
        let has_run_a_line =
            self.vm.host_ref::<Tracer>().is_some_and(|tracer| tracer.is_counted && tracer.now.line > 0);
        if let Some(diary) = state_of(&mut self.vm).diary.as_mut().filter(|_| has_run_a_line) {
            diary.failure = Some(diagnostic);
        }
        self.next = Next::Departure(Box::new(reason));
        self.depart_once_seen(worker);
    }

    fn has_unseen_failure(&mut self) -> bool {
        state_of(&mut self.vm).diary.as_ref().is_some_and(|diary| diary.failure.is_some())
    }

    #[cold]
    fn depart_once_seen(mut self: Box<Self>, worker: &mut Worker) {
        if self.has_unseen_failure() && self.vm.world().halt() {
            worker.schedule(self);
        } else if let Next::Departure(reason) = std::mem::replace(&mut self.next, Next::Resume) {
            self.depart(worker, Some(*reason));
        }
    }

    fn depart(mut self: Box<Self>, worker: &mut Worker, reason: Option<Parcel>) {
        let State { first, probe, diary, .. } = state_of(&mut self.vm);
        *diary = None;
        self.charge.release(&first.account);
        first.depart(worker, reason);
        let is_plain = probe.is_none() && first.forget();
        if is_plain && worker.spare_child.is_none() && self.vm.hosts() == self.hosts.into() && self.vm.clear() {
            worker.spare_child = Some(self);
        }
    }
}

impl Child {
    pub fn resident(&mut self) -> &mut Resident {
        &mut state_of(&mut self.vm).first
    }

    pub fn save(&mut self, system: &System) -> SavedChild {
        SavedChild {
            vm: self.vm.snapshot(SnapshotRoom::default()),
            equipment: system.host.copy_equipment(&self.vm),
            resident: self.resident().without_requests(),
            outbox: state_of(&mut self.vm).outbox.clone(),
            next: self.next.clone(),
            is_receiving: self.is_receiving,
            steps_while_doomed: self.steps_while_doomed,
            charged: self.charge.bytes(),
        }
    }

    /// Ends a child that, in the time to which the console is going back, has not come to this. Nobody is told.
    pub fn discard(mut self: Box<Self>, unsettled: &mut Unsettled) {
        let resident = &state_of(&mut self.vm).first;
        unsettled.take_requests_of(resident);
        if let Next::Mail(mail) = &self.next {
            unsettled.take_if_answer(resident.id.address, mail);
        }
        self.charge.release(&resident.account);
    }
}

impl SavedChild {
    pub fn bytes(&self) -> usize {
        self.vm.bytes()
    }

    pub fn restore(&self, system: &Arc<System>) -> Option<Box<Child>> {
        let account = &self.resident.account;
        let mut child = Child::new(system, self.resident.id, account);
        if !self.put_into(&mut child) {
            return None;
        }
        child.take_on(account);
        child.charge.update(account, self.charged);
        Some(child)
    }

    /// It says no if some other VM has its memory.
    fn put_into(&self, child: &mut Child) -> bool {
        if !child.vm.restore(&self.vm) {
            return false;
        }
        (self.equipment)(&mut child.vm);
        let state = state_of(&mut child.vm);
        state.unsend(|_| true);
        state.first = self.resident.clone();
        state.outbox = self.outbox.clone();
        child.next = self.next.clone();
        child.is_receiving = self.is_receiving;
        child.steps_while_doomed = self.steps_while_doomed;
        true
    }
}

#[inline]
pub(crate) fn state_of(vm: &mut Vm) -> &mut State {
    vm.try_host().expect("every actor's VM is given its state when it is made")
}
