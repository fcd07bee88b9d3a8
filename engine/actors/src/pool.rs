//! The work-stealing pool: who runs which child next, and how threads go to sleep and are woken.
//!
//! An actor that a turn wakes runs next on the same thread, because waking another thread costs as much as a hundred
//! messages. Others are told of waiting work only once a slice of steps has passed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use crossbeam_deque::{Injector, Steal, Stealer};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::child::Child;
use crate::directory::Address;
use crate::mail::Mail;
use crate::state::Outgoing;
use crate::system::System;
use crate::tickets::Ticket;

/// How many steps an actor runs before its thread looks up: a fraction of a millisecond.
pub const SLICE: u64 = 250_000;
/// The later slices of a long turn are longer, because native code has to be left and entered again for each.
pub const LONG_SLICE: u64 = 2_000_000;
/// A sleep longer than this is taken in parts, which keeps a far-off timer within what a `Duration` can hold.
const LONGEST_SLEEP: f64 = 3600.0;

/// When a timer is due, as the bits of a time that is not negative, and then the order in which it was set.
pub(crate) type Alarm = (u64, u64);

#[derive(Default)]
pub(crate) struct Pool {
    /// Children woken by a thread that will not run them.
    injected: Injector<Box<Child>>,
    stealers: Mutex<Vec<Stealer<Box<Child>>>>,
    rest: Mutex<Rest>,
    workers_wake: Condvar,
    host_wakes: Condvar,
    host_is_asleep: AtomicBool,
    alarms_set: AtomicU64,
    is_closing: AtomicBool,
    /// No child runs and no timer rings.
    is_held: AtomicBool,
    /// How far the timers' clock is behind the host's, as the bits of a double. It goes back when the actors do.
    lost_time: AtomicU64,
}

#[derive(Default)]
struct Rest {
    workers: usize,
    asleep: usize,
    /// The host has refused a thread, so it is not asked again.
    no_more_threads: bool,
    alarms: BTreeMap<Alarm, (Address, Ticket)>,
    /// Outside requests whose answer somebody waits for.
    awaited: usize,
    /// Outside requests that must end before the program does.
    lasting: usize,
    /// What the timers' clock read when it was last set back. It stands there until the actors are released.
    stopped_at: Option<f64>,
}

pub(crate) struct SavedAlarms {
    pub alarms: BTreeMap<Alarm, (Address, Ticket)>,
    pub now: f64,
}

impl Rest {
    fn next_alarm(&self) -> Option<f64> {
        self.alarms.first_key_value().map(|(&(due, _), _)| f64::from_bits(due))
    }
}

/// Why the host's thread stopped sleeping.
#[derive(PartialEq)]
pub(crate) enum Waking {
    LookAgain,
    NothingLeft,
}

impl Pool {
    #[inline]
    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Relaxed)
    }

    pub fn close(&self) {
        let _rest = self.rest.lock();
        self.is_closing.store(true, Relaxed);
        self.workers_wake.notify_all();
        self.host_wakes.notify_all();
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.is_held.load(Relaxed)
    }

    /// Waits until every thread has put down its child, and says whether they did so within `patience` seconds.
    pub fn hold(&self, patience: Option<f64>) -> bool {
        let mut rest = self.rest.lock();
        self.is_held.store(true, Relaxed);
        let is_busy = |rest: &mut Rest| rest.asleep < rest.workers && !self.is_closing();
        if is_busy(&mut rest) {
            match patience {
                Some(seconds) => {
                    _ = self.host_wakes.wait_while_for(&mut rest, is_busy, Duration::from_secs_f64(seconds))
                }
                None => self.host_wakes.wait_while(&mut rest, is_busy),
            }
        }
        rest.asleep == rest.workers
    }

    /// The children that have something to do, in order. The pool must be held.
    #[expect(clippy::vec_box)]
    pub fn take_ready(&self) -> Vec<Box<Child>> {
        let steals = std::iter::repeat_with(|| self.injected.steal()).filter(|stolen| !stolen.is_retry());
        steals.map_while(Steal::success).collect()
    }

    #[expect(clippy::vec_box)]
    pub fn put_ready(&self, children: Vec<Box<Child>>) {
        children.into_iter().for_each(|child| self.injected.push(child));
    }

    pub fn has_threads(&self) -> bool {
        self.rest.lock().workers > 0
    }

    pub fn set_alarm(&self, due: f64, to: Address, ticket: Ticket) -> Alarm {
        let alarm = (due.max(0.0).abs().to_bits(), self.alarms_set.fetch_add(1, Relaxed));
        self.rest.lock().alarms.insert(alarm, (to, ticket));
        alarm
    }

    /// Takes the alarms of a state file, unless no actor could have set them.
    pub fn put_back_alarms(&self, alarms: BTreeMap<Alarm, (Address, Ticket)>) -> bool {
        let last = alarms.keys().map(|&(_, order)| order).max().unwrap_or(0);
        self.alarms_set.store(last.saturating_add(1), Relaxed);
        self.rest.lock().alarms = alarms;
        last < 1 << 62
    }

    pub fn clear_alarm(&self, alarm: Alarm) {
        self.rest.lock().alarms.remove(&alarm);
    }

    /// Counts outside requests as they begin and end.
    pub fn count_requests(&self, awaited: isize, lasting: isize) {
        let mut rest = self.rest.lock();
        rest.awaited = rest.awaited.saturating_add_signed(awaited);
        rest.lasting = rest.lasting.saturating_add_signed(lasting);
        self.host_wakes.notify_one();
    }

    /// Waits until no request must still end, unless none does for `patience`.
    pub fn await_lasting_requests(&self, patience: Duration) {
        let mut rest = self.rest.lock();
        while rest.lasting > 0 && !self.host_wakes.wait_for(&mut rest, patience).timed_out() {}
    }

    /// Tells the host's thread that one of its mailboxes has had a post.
    #[inline]
    pub fn wake_host(&self) {
        if self.host_is_asleep.load(SeqCst) {
            let _rest = self.rest.lock();
            self.host_wakes.notify_one();
        }
    }
}

impl System {
    /// The time that timers go by.
    pub(crate) fn now(&self) -> f64 {
        self.host.now() - f64::from_bits(self.pool.lost_time.load(Relaxed))
    }

    pub(crate) fn skip_time(&self, seconds: f64) {
        self.pool.lost_time.store((f64::from_bits(self.pool.lost_time.load(Relaxed)) - seconds).to_bits(), Relaxed);
    }

    pub(crate) fn seconds_to_next_alarm(&self) -> Option<f64> {
        self.pool.rest.lock().next_alarm().map(|due| (due - self.now()).max(0.0))
    }

    pub(crate) fn save_alarms(&self) -> SavedAlarms {
        let rest = self.pool.rest.lock();
        SavedAlarms { alarms: rest.alarms.clone(), now: rest.stopped_at.unwrap_or_else(|| self.now()) }
    }

    pub(crate) fn restore_alarms(&self, saved: &SavedAlarms) {
        let mut rest = self.pool.rest.lock();
        rest.alarms = saved.alarms.clone();
        rest.stopped_at = Some(saved.now);
    }

    /// Ends a hold.
    pub(crate) fn release(self: &Arc<Self>) {
        let mut rest = self.pool.rest.lock();
        if let Some(stopped_at) = rest.stopped_at.take() {
            self.skip_time(stopped_at - self.now());
        }
        self.pool.is_held.store(false, Relaxed);
        let has_work = !rest.alarms.is_empty() || !self.pool.injected.is_empty();
        drop(rest);
        if has_work {
            self.call_for_help();
        }
    }

    /// Hands a child to whichever thread is free.
    pub(crate) fn inject(self: &Arc<Self>, child: Box<Child>) {
        self.pool.injected.push(child);
        self.call_for_help();
    }

    /// Wakes one more thread, starting it if need be. The host's own thread counts as one of `$cores`.
    pub(crate) fn call_for_help(self: &Arc<Self>) {
        let mut rest = self.pool.rest.lock();
        if self.pool.is_held() || self.pool.workers_wake.notify_one() || self.pool.host_wakes.notify_one() {
            return;
        }
        if !self.is_in_step && !rest.no_more_threads && rest.workers < self.host.cores().saturating_sub(1).max(1) {
            let system = self.clone();
            let started = self.host.spawn(Box::new(move || Worker::new(system).work()));
            rest.workers += usize::from(started);
            rest.no_more_threads = !started;
        }
    }

    /// Sleeps until `wakes` is notified, the next timer is due or the time is `until`.
    fn sleep(&self, wakes: &Condvar, rest: &mut MutexGuard<Rest>, until: Option<f64>) {
        let to_alarm = rest.next_alarm().filter(|_| !self.pool.is_held()).map(|due| due - self.now());
        match to_alarm.into_iter().chain(until.map(|until| until - self.host.now())).reduce(f64::min) {
            Some(seconds) if seconds > 0.0 => {
                _ = wakes.wait_for(rest, Duration::from_secs_f64(seconds.min(LONGEST_SLEEP)))
            }
            Some(_) => {}
            None => wakes.wait(rest),
        }
    }
}

/// One thread's share of the pool.
pub(crate) struct Worker {
    pub system: Arc<System>,
    /// The child to run next. No other thread can take it.
    next: Option<Box<Child>>,
    queue: crossbeam_deque::Worker<Box<Child>>,
    /// Steps run since this thread last looked up.
    spent: u64,
    total_steps: u64,
    spare_outbox: Vec<(u32, Outgoing)>,
    /// A child that has stopped, whose memory the next one to start can take over.
    pub spare_child: Option<Box<Child>>,
    /// While a first actor with no frames is on this thread: its address, and whether it has a receiver.
    pub waiter: Option<(Address, bool)>,
    /// Mail that this thread has for the waiter, which takes no lock. It comes before all that is in the mailbox.
    pub handed: VecDeque<Mail>,
}

impl Worker {
    pub fn new(system: Arc<System>) -> Worker {
        let queue = crossbeam_deque::Worker::new_fifo();
        system.pool.stealers.lock().push(queue.stealer());
        Worker {
            system,
            next: None,
            queue,
            spent: 0,
            total_steps: 0,
            spare_outbox: Vec::new(),
            spare_child: None,
            waiter: None,
            handed: VecDeque::new(),
        }
    }

    #[inline]
    pub fn schedule(&mut self, child: Box<Child>) {
        if let Some(earlier) = self.next.replace(child) {
            self.queue.push(earlier);
        }
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        self.next.is_some() || !self.queue.is_empty()
    }

    /// An idle child keeps no outbox, and this saves making one for each turn.
    #[inline]
    pub fn lend_outbox(&mut self, outbox: &mut Vec<(u32, Outgoing)>) {
        std::mem::swap(outbox, &mut self.spare_outbox);
    }

    #[inline]
    pub fn take_back_outbox(&mut self, outbox: &mut Vec<(u32, Outgoing)>) {
        self.spare_outbox = std::mem::take(outbox);
    }

    /// Gives away all waiting work, because this thread has something else to do.
    pub fn hand_over(&mut self) {
        let mut handed = false;
        while let Some(child) = self.queue.pop().or_else(|| self.next.take()) {
            self.system.pool.injected.push(child);
            handed = true;
        }
        if handed || !self.system.pool.injected.is_empty() {
            self.system.call_for_help();
        }
    }

    /// Notes steps that this thread ran. True if a slice has passed, and others were given their chance.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> bool {
        self.spent += steps;
        let is_due = self.spent >= SLICE;
        if is_due {
            self.look_up();
        }
        is_due
    }

    /// Sends the favoured child to the back of the queue, behind whatever has come from elsewhere.
    #[cold]
    fn look_up(&mut self) {
        self.spent = 0;
        let favoured = self.next.take();
        self.ring_alarms();
        _ = self.system.pool.injected.steal_batch(&self.queue);
        self.next.take().into_iter().chain(favoured).for_each(|child| self.queue.push(child));
    }

    pub fn ring_alarms(&mut self) -> bool {
        let mut rest = self.system.pool.rest.lock();
        if rest.alarms.is_empty() || self.system.pool.is_held() {
            return false;
        }
        let now = self.system.now();
        let mut rang = false;
        let mut woken = Vec::new();
        // Posting under the lock keeps one actor's timers in order, whichever threads ring them.
        while let Some(alarm) = rest.alarms.first_entry().filter(|alarm| f64::from_bits(alarm.key().0) <= now) {
            let (to, ticket) = alarm.remove();
            woken.extend(self.system.post_quietly(to, Mail::Timer(ticket)));
            rang = true;
        }
        if rang {
            self.system.pool.host_wakes.notify_one();
        }
        drop(rest);
        woken.into_iter().for_each(|child| self.queue.push(child));
        rang
    }

    fn steal(&self) -> Option<Box<Child>> {
        let pool = &self.system.pool;
        let attempt = || {
            let from_others =
                || pool.stealers.lock().iter().map(|other| other.steal_batch_and_pop(&self.queue)).collect();
            pool.injected.steal_batch_and_pop(&self.queue).or_else(from_others)
        };
        std::iter::repeat_with(attempt).find(|stolen| !stolen.is_retry()).and_then(Steal::success)
    }

    /// Runs one turn or slice of some child, or rings the timers that are due. False if there was nothing to do.
    #[inline]
    pub fn step(&mut self) -> bool {
        let Some(child) = self.next.take().or_else(|| self.queue.pop()).or_else(|| self.steal()) else {
            return self.ring_alarms();
        };
        let steps = child.run(self);
        self.total_steps += steps;
        if self.spend(steps) {
            self.share();
        }
        true
    }

    /// Calls another thread if more work waits than the one child that this thread is about to run.
    pub fn share(&self) {
        if self.queue.len() > 1 || !self.system.pool.injected.is_empty() {
            self.system.call_for_help();
        }
    }

    /// Runs children for about so many slices, or until they are all idle.
    pub fn run_slices(&mut self, slices: u64) {
        let until = self.total_steps + slices * SLICE;
        while self.total_steps < until && !self.system.pool.is_held() && self.step() {}
    }

    /// The life of a pool thread.
    fn work(mut self) {
        let system = self.system.clone();
        while !system.pool.is_closing() {
            if system.pool.is_held() {
                self.hand_over();
            } else if self.step() {
                continue;
            }
            let mut rest = system.pool.rest.lock();
            if (system.pool.injected.is_empty() || system.pool.is_held()) && !system.pool.is_closing() {
                rest.asleep += 1;
                if rest.asleep == rest.workers {
                    system.pool.host_wakes.notify_one();
                }
                system.sleep(&system.pool.workers_wake, &mut rest, None);
                rest.asleep -= 1;
            }
        }
        self.discard();
    }

    /// Puts the host's thread to sleep unless it `has_mail`. With a time to wait `until`, timers are not waited for.
    pub fn doze(&self, until: Option<f64>, has_mail: impl Fn() -> bool) -> Waking {
        let pool = &self.system.pool;
        let mut rest = pool.rest.lock();
        pool.host_is_asleep.store(true, SeqCst);
        let mut waking = Waking::LookAgain;
        if !has_mail() && pool.injected.is_empty() && !pool.is_closing() {
            if rest.asleep == rest.workers && rest.awaited == 0 && (until.is_some() || rest.alarms.is_empty()) {
                waking = Waking::NothingLeft;
            } else {
                self.system.sleep(&pool.host_wakes, &mut rest, until);
            }
        }
        pool.host_is_asleep.store(false, Relaxed);
        waking
    }

    /// Drops every child that no other thread is running, at the end of the program. Each keeps the system alive.
    pub fn discard(&mut self) {
        while self.next.take().or_else(|| self.queue.pop()).or_else(|| self.steal()).is_some() {}
        self.system.directory.pooled().for_each(|mailbox| drop(mailbox.evict()));
    }
}
