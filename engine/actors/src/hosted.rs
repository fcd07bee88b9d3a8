//! The first actor, which runs on its caller's thread with the mods that share its heap.
//!
//! The caller decides when each turn runs, and sees every event before it does, so it can record and replay them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use sandpit_vm::membrane::Chatter;
use sandpit_vm::{Cx, Result, Root, Run, Spender, Value, Vm};
use serde::{Deserialize, Serialize};

use crate::account::{Account, Charge, Limits};
use crate::child::{Detainee, TURN_STEPS, state_of};
use crate::directory::{ActorId, Directory};
use crate::journal::Journal;
use crate::mail::{Call, Mail};
use crate::pool::{LONG_SLICE, Pool, SLICE, Waking, Worker};
use crate::probe::run_slice;
use crate::resident::{Resident, Source};
use crate::saving::Unsettled;
use crate::state::{Hosting, State, Ticks};
use crate::system::{ActorHost, System};

/// How many events one realm takes from its mailbox before a frame. The rest wait for the next.
const MAX_ARRIVALS: usize = 10_000;
/// Where there are no threads, children run this many slices' worth of steps in each tick.
const SLICES_PER_TICK: u64 = 16;
/// How long the end of the program waits for one more write to finish.
const LAST_WRITES: Duration = Duration::from_secs(10);

/// Something that starts a turn of the game (realm 0) or of a mod.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub realm: u32,
    pub(crate) mail: Mail,
}

impl Event {
    /// Whether it is the answer to an outside request.
    pub fn is_answer(&self) -> bool {
        matches!(self.mail, Mail::Outcome { .. })
    }

    /// Brings the event into the heap, and gives the call to make in its realm, if anything still waits for it.
    #[inline]
    pub fn open<'v>(&self, cx: &mut Cx<'v>) -> Result<Option<Call<'v>>> {
        self.mail.open(cx, self.realm)
    }
}

/// A turn of the first actor that has begun.
#[derive(Default)]
pub struct Turn {
    steps_while_doomed: u64,
}

/// Ends the program from any thread, as Ctrl-C does.
#[derive(Clone)]
pub struct Interrupter(Arc<System>);

impl Interrupter {
    pub fn interrupt(&self) {
        self.0.pool.close();
    }
}

/// Every method takes the VM that [`Hosted::new`] was given. Dropping this stops every other actor.
pub struct Hosted {
    pub(crate) worker: Worker,
    pub(crate) own_charge: Charge,
    pub(crate) mod_charges: BTreeMap<u32, Charge>,
    /// Present from going back until carrying on.
    pub(crate) unsettled: Option<Unsettled>,
    pub(crate) detainee: Option<Box<Detainee>>,
}

pub(crate) fn hosting(vm: &mut Vm) -> &mut Hosting {
    state_of(vm).hosting.get_or_insert_default()
}

fn new_resident(system: &System, realm: u32, limits: Limits, spender: Spender) -> Resident {
    let account = Account::new(limits, realm, spender);
    let address = system.directory.admit_hosted(realm, |mailbox| mailbox.open(&account));
    Resident::new(ActorId::new(address, None), None, account)
}

impl Hosted {
    /// Makes `vm` the first actor. No thread is started until a child needs one.
    pub fn new(host: Arc<dyn ActorHost>, limits: Limits, vm: &mut Vm) -> Hosted {
        let system = Arc::new(System {
            is_in_step: host.is_in_step(),
            host,
            directory: Directory::default(),
            pool: Pool::default(),
            services: Default::default(),
            waiting_answers: Default::default(),
            outside_uses: Default::default(),
            diaries: Default::default(),
        });
        vm.set_host(State::new(system.clone(), new_resident(&system, 0, limits, Spender::GAME), Some(Box::default())));
        Hosted {
            worker: Worker::new(system),
            own_charge: Charge::default(),
            mod_charges: BTreeMap::new(),
            unsettled: None,
            detainee: None,
        }
    }

    /// Gives every actor's built-ins something to share. They find it by its type.
    pub fn provide(&self, service: Arc<dyn std::any::Any + Send + Sync>) {
        self.worker.system.services.write().push(service);
    }

    /// Runs one turn, under the game's limits. `begin` is as for [`Vm::start`]. What the turn sent leaves if it is
    /// `Done`. It is `Paused` only if the program was interrupted, or stopped with an actor that it is coupled to.
    #[inline]
    pub fn turn(&mut self, vm: &mut Vm, begin: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>) -> Run {
        let mut turn = self.begin_turn(vm, begin);
        loop {
            if let Some(outcome) = self.run_slice(vm, &mut turn, LONG_SLICE) {
                return outcome;
            }
        }
    }

    /// As [`Self::turn`], for a caller that wants to look up between slices.
    #[inline]
    pub fn begin_turn(&mut self, vm: &mut Vm, begin: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>) -> Turn {
        let max_steps = state_of(vm).first.account.limits.max_steps;
        vm.set_steps_left(max_steps.unwrap_or(u64::MAX));
        self.limit_memory(vm);
        vm.start(begin);
        Turn::default()
    }

    /// Goes on with a turn for about `steps` at most, and gives its outcome once it has one.
    #[inline]
    pub fn run_slice(&mut self, vm: &mut Vm, turn: &mut Turn, steps: u64) -> Option<Run> {
        let probe = state_of(vm).probe;
        let before = vm.steps_used();
        // A script may have woken a child that no other thread knows of, so it looks up sooner than a game need.
        let outcome = run_slice(vm, probe, if self.worker.has_work() { steps.min(SLICE) } else { steps });
        let used = vm.steps_used() - before;
        if outcome == Run::Paused && self.goes_on(vm, turn, used) {
            return None;
        }
        if outcome != Run::Done || vm.has_departures() {
            let failed: Vec<u32> = vm.failed_realms().collect();
            state_of(vm).unsend(|realm| outcome != Run::Done || failed.contains(&realm));
        }
        self.finish_turn(vm, used + TURN_STEPS);
        Some(outcome)
    }

    #[inline]
    fn finish_turn(&mut self, vm: &mut Vm, steps: u64) {
        let state = state_of(vm);
        let has_frames = state.hosting.as_ref().is_some_and(|hosting| hosting.ticks.is_some());
        self.worker.waiter = (!has_frames).then_some((state.first.id.address, state.first.receiver.is_some()));
        state.commit(&mut self.worker);
        if has_frames {
            self.worker.hand_over();
        } else if self.worker.spend(steps) {
            let State { system, first, .. } = state;
            let mailbox = system.directory.mailbox(first.id.address);
            if !self.worker.handed.is_empty() || mailbox.is_some_and(|it| it.may_have_mail(first.receiver.is_some())) {
                self.make_way(1);
            } else {
                self.worker.share();
            }
        }
    }

    /// Between two slices of a long turn: gives the children their share, and says whether the turn may go on.
    #[cold]
    fn goes_on(&mut self, vm: &mut Vm, turn: &mut Turn, used: u64) -> bool {
        let State { system, first, hosting, .. } = state_of(vm);
        // A game must stop at the same place in a replay, so it finishes its turn.
        let is_script = hosting.as_ref().is_none_or(|hosting| hosting.ticks.is_none());
        let is_doomed = system.directory.mailbox(first.id.address).is_some_and(|mailbox| mailbox.is_doomed());
        turn.steps_while_doomed += if is_script && is_doomed { used } else { 0 };
        if system.directory.population() > 0 {
            self.make_way(used.div_ceil(SLICE));
            self.limit_memory(vm);
        }
        !self.is_interrupted() && turn.steps_while_doomed <= 2 * LONG_SLICE
    }

    /// Leaves the children to other threads, because this one is busy. If there are none, it runs some slices itself.
    fn make_way(&mut self, slices: u64) {
        if self.worker.system.is_in_step {
            return self.worker.hand_over();
        }
        self.worker.ring_alarms();
        self.worker.hand_over();
        if !self.worker.system.pool.has_threads() {
            self.worker.run_slices(slices);
        }
    }

    #[inline]
    fn limit_memory(&mut self, vm: &mut Vm) {
        let heap_bytes = vm.heap_bytes();
        let first = &state_of(vm).first;
        // Some of the heap is garbage, which should not starve the children.
        let heap_share = heap_bytes.min(first.account.limits.max_memory / 2);
        self.own_charge.update(&first.account, heap_share + first.bytes() - first.unsent_bytes);
        let others = first.account.used().saturating_sub(heap_share);
        let limit = first.account.limits.max_memory.saturating_sub(others);
        vm.set_memory_limit(limit);
    }

    /// For a program with no frames: waits for the next event, and runs children meanwhile. `None` when nothing is left
    /// to wait for, or when the program is interrupted.
    #[inline(always)]
    pub fn wait(&mut self, vm: &mut Vm) -> Option<Event> {
        if self.worker.handed.is_empty() {
            self.work_until_mail(vm);
        }
        self.worker.handed.pop_front().filter(|_| !self.is_interrupted()).map(|mail| Event { realm: 0, mail })
    }

    fn work_until_mail(&mut self, vm: &mut Vm) {
        let State { system, first, .. } = state_of(vm);
        let Some(mailbox) = system.directory.mailbox(first.id.address) else { return };
        let receiving = first.receiver.is_some();
        while self.worker.handed.is_empty() && !system.pool.is_closing() {
            if mailbox.may_have_mail(receiving)
                && let Some(mail) = mailbox.take(receiving)
            {
                return self.worker.handed.push_back(mail);
            }
            if !self.worker.step() && self.worker.doze(None, || mailbox.has_mail(receiving)) == Waking::NothingLeft {
                return;
            }
        }
    }

    /// As `wait`, for a host that must not block: lets the children run a little, and gives what has come.
    pub fn poll(&mut self, vm: &mut Vm) -> Vec<Event> {
        self.make_way(SLICES_PER_TICK);
        self.arrivals(vm)
    }

    /// As `wait` for no more than `seconds`, after which it gives no events. `None` when nothing is left to wait for.
    pub fn wait_at_most(&mut self, vm: &mut Vm, seconds: f64) -> Option<Vec<Event>> {
        let system = self.worker.system.clone();
        let until = system.host.now() + seconds;
        loop {
            let events = self.arrivals(vm);
            if !events.is_empty() || system.host.now() >= until || vm.world().is_halted() {
                return Some(events);
            }
            let first = &state_of(vm).first;
            let mailbox = system.directory.mailbox(first.id.address).filter(|_| !self.is_interrupted())?;
            let has_mail = || mailbox.has_mail(first.receiver.is_some());
            if !self.worker.step() && self.worker.doze(Some(until), has_mail) == Waking::NothingLeft {
                let wait = system.seconds_to_next_alarm()?;
                std::thread::sleep(Duration::from_secs_f64(wait.min(until - system.host.now()).max(0.0)));
            }
        }
    }

    /// From now on the timers of the game and its mods count ticks.
    pub fn set_ticking(&mut self, vm: &mut Vm) {
        start_ticking(state_of(vm));
        self.worker.hand_over();
    }

    /// Counts one tick, and gives the timers that are due. A replay need not hold these.
    pub fn tick(&mut self, vm: &mut Vm) -> Vec<Event> {
        self.set_ticking(vm);
        self.make_way(SLICES_PER_TICK);
        let Hosting { mods, ticks, .. } = hosting(vm);
        mods.values().flat_map(|resident| &resident.account.chatter).for_each(Chatter::forgive);
        let ticks = ticks.get_or_insert_default();
        ticks.now += 1;
        let due = ticks.alarms.extract_if(..=(ticks.now, u64::MAX), |_, _| true);
        due.map(|(_, (realm, ticket))| Event { realm, mail: Mail::Timer(ticket) }).collect()
    }

    /// What has come for the game and its mods since the last call. A replay must hold these.
    pub fn arrivals(&mut self, vm: &mut Vm) -> Vec<Event> {
        let State { system, first, hosting, .. } = state_of(vm);
        let mods = hosting.iter().flat_map(|hosting| hosting.mods.values());
        let mut events: Vec<_> = self.worker.handed.drain(..).map(|mail| Event { realm: 0, mail }).collect();
        for resident in std::iter::once(&*first).chain(mods) {
            let realm = resident.account.realm;
            let receiving = resident.receiver.is_some();
            let mailbox = system.directory.mailbox(resident.id.address).filter(|it| it.may_have_mail(receiving));
            let mail = std::iter::from_fn(|| mailbox?.take(receiving)).take(MAX_ARRIVALS);
            events.extend(mail.map(|mail| Event { realm, mail }));
        }
        events
    }

    /// Waits until no child is busy and no request is open, but for no more than `seconds`. Without a window, this
    /// before each frame lets children keep pace.
    pub fn settle(&mut self, seconds: f64) {
        let system = self.worker.system.clone();
        let until = system.host.now() + seconds;
        while !system.is_in_step && !system.pool.is_closing() && system.host.now() < until {
            if !self.worker.step() && self.worker.doze(Some(until), || false) == Waking::NothingLeft {
                break;
            }
        }
        self.worker.hand_over();
    }

    /// Makes a mod an actor. Realms are small numbers from 1, and one that was dropped may be used again.
    pub fn add_realm(&mut self, vm: &mut Vm, realm: u32, limits: Limits, spender: Spender) {
        self.drop_realm(vm, realm);
        hosting(vm).mods.insert(realm, new_resident(&self.worker.system, realm, limits, spender));
    }

    /// Ends a mod's timers, requests and children, and forgets what it was about to send.
    pub fn drop_realm(&mut self, vm: &mut Vm, realm: u32) {
        let Some(resident) = hosting(vm).mods.remove(&realm) else { return };
        state_of(vm).unsend(|sender| sender == realm);
        if let Some(ticks) = &mut hosting(vm).ticks {
            ticks.alarms.retain(|_, (owner, _)| *owner != realm);
        }
        self.mod_charges.remove(&realm).unwrap_or_default().release(&resident.account);
        resident.roots().for_each(|root| vm.release(root));
        resident.depart(&mut self.worker, None);
        self.worker.hand_over();
    }

    /// Whether the game (realm 0) or a mod has called `$stop()`, or is coupled to an actor that stopped.
    #[inline]
    pub fn is_stopped(&self, vm: &mut Vm, realm: u32) -> bool {
        state_of(vm).resident(realm).is_none_or(|resident| resident.is_stopping)
    }

    /// The callbacks that a realm has given, which count as its memory.
    pub fn roots(&self, vm: &mut Vm, realm: u32) -> Vec<Root> {
        state_of(vm).resident(realm).into_iter().flat_map(|resident| resident.roots()).collect()
    }

    /// Notes how much of the heap is a mod's, and gives that together with its children, mail and timers.
    pub fn memory(&mut self, vm: &mut Vm, realm: u32, heap_bytes: u64) -> u64 {
        let Some(resident) = state_of(vm).resident(realm) else { return heap_bytes };
        self.mod_charges.entry(realm).or_default().update(&resident.account, heap_bytes + resident.bytes());
        resident.account.used()
    }

    pub fn journal<'a>(&self, vm: &'a mut Vm) -> &'a mut Journal {
        &mut hosting(vm).journal
    }

    /// How many actors are alive, the first included and its mods not.
    pub fn actors(&self) -> usize {
        1 + self.worker.system.directory.population()
    }

    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.worker.system.clone())
    }

    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.worker.system.pool.is_closing()
    }
}

/// Makes the running program a game, as `$frame` does: its timers count ticks, even those set earlier in this turn.
pub fn count_ticks(cx: &mut Cx) -> Result<()> {
    cx.host().map(start_ticking)
}

fn start_ticking(state: &mut State) {
    let Some(hosting) = state.hosting.as_mut().filter(|hosting| hosting.ticks.is_none()) else { return };
    hosting.ticks = Some(Ticks::default());
    let mut timers = Vec::new();
    for resident in std::iter::once(&state.first).chain(hosting.mods.values()) {
        for (ticket, awaited) in resident.awaited.iter() {
            if let Source::Timer { alarm, .. } = awaited.source {
                alarm.into_iter().for_each(|alarm| state.system.pool.clear_alarm(alarm));
                timers.push((resident.account.realm, ticket));
            }
        }
    }
    timers.into_iter().for_each(|(realm, ticket)| state.set_alarm(realm, ticket, &mut None));
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.worker.system.pool.close();
        self.worker.system.pool.await_lasting_requests(LAST_WRITES);
        self.worker.discard();
    }
}
