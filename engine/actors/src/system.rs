//! What all the actors of one console share, and what they need from their host.

use std::any::Any;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use sandpit_report::Diagnostic;
use sandpit_vm::{Cx, ErrorKind, UnitId, Vm};

use crate::account::Limits;
use crate::child::{Child, Diaries};
use crate::datum::Datum;
use crate::directory::{Address, Directory};
use crate::mail::{Asker, Mail};
use crate::mailbox::Posted;
use crate::pool::{Pool, Worker};
use crate::state::State;

/// More mail than this at once goes to the mailbox, where it is counted.
const MAX_HANDED: usize = 4;

/// Threads, time and programs. The engine has none of its own, so that it can run in a browser.
pub trait ActorHost: Send + Sync {
    /// Seconds since some moment in the past, on a clock that never goes back.
    fn now(&self) -> f64;
    /// What `$clock` reads.
    fn clock(&self) -> f64 {
        self.now()
    }
    /// Whether children run only in [`Hosted::run_in_step`](crate::Hosted::run_in_step). It is asked once.
    fn is_in_step(&self) -> bool {
        false
    }
    /// Unix seconds.
    fn date(&self) -> f64;
    fn cores(&self) -> usize;
    /// The command line after `--`.
    fn args(&self) -> &[String];
    /// Runs `work` on a new thread. False if there are no threads; children then run between frames and turns.
    fn spawn(&self, work: Box<dyn FnOnce() + Send>) -> bool;
    /// The program that the package instance whose `Holder::instance` this is starts by `name`, or why it may not.
    fn program(&self, instance: u32, name: &str, is_literal: bool) -> Result<Program, String>;
    /// Whether that instance may run a text as a guest, or else the reason that `$compile` gives.
    fn check_source(&self, instance: u32, source: &str) -> Result<(), Datum>;
    /// The program that such a text builds.
    fn load_source(&self, instance: u32, source: &str) -> Result<Program, String>;
    fn new_vm(&self) -> Vm;
    /// Gives a child's VM the host's state. If a child has used it before, nothing of that one may be left.
    fn equip(&self, vm: &mut Vm);
    /// A copy of the state that `equip` gave, as it now is.
    fn copy_equipment(&self, vm: &Vm) -> Equipment;
    /// The same for a state file.
    fn describe_equipment(&self, _vm: &Vm) -> Vec<u8> {
        Vec::new()
    }
    fn equip_as_described(&self, vm: &mut Vm, _description: &[u8]) -> Result<(), sandpit_vm::portable::Damaged> {
        self.equip(vm);
        Ok(())
    }
    /// Tells the user that a child has disrupted.
    fn report(&self, disruption: Diagnostic);
}

/// Gives a new VM the host's state that some child had.
pub type Equipment = Box<dyn Fn(&mut Vm) + Send>;

#[derive(Clone, Copy, Debug)]
pub struct Program {
    pub unit: UnitId,
    /// A guest has limits of its own, within its starter's.
    pub limits: Option<Limits>,
}

pub(crate) struct System {
    pub host: Arc<dyn ActorHost>,
    pub is_in_step: bool,
    pub directory: Directory,
    pub pool: Pool,
    pub services: RwLock<Vec<Arc<dyn Any + Send + Sync>>>,
    /// Answers from outside wait here while the actors are held.
    pub waiting_answers: Mutex<Option<Vec<(Address, Mail)>>>,
    /// How often children have reached outside.
    pub outside_uses: AtomicU64,
    /// Present once a debugger has watched.
    pub diaries: OnceLock<Arc<Diaries>>,
}

/// What was given to [`Hosted::provide`](crate::Hosted::provide), from any actor.
pub fn service<T: Any + Send + Sync>(cx: &mut Cx) -> sandpit_vm::Result<Arc<T>> {
    let found = cx.host::<State>()?.system.services.read().iter().find_map(|service| service.clone().downcast().ok());
    found.ok_or_else(|| cx.raise(ErrorKind::Capability, "this console does not have that endowment"))
}

impl System {
    /// Posts mail and wakes no thread. A child that was idle is given back, and must be run.
    pub fn post_quietly(&self, to: Address, mail: Mail) -> Option<Box<Child>> {
        match self.deliver(to, mail) {
            Posted::Woke(child) => Some(child),
            _ => None,
        }
    }

    #[inline]
    fn deliver(&self, to: Address, mail: Mail) -> Posted {
        match self.directory.mailbox(to) {
            Some(mailbox) => mailbox.post(to, mail),
            None => Posted::Undeliverable(mail.asker()),
        }
    }

    /// Posts mail from a thread that runs no actors.
    pub fn post(self: &Arc<Self>, to: Address, mail: Mail) {
        match self.post_quietly(to, mail) {
            Some(child) => self.inject(child),
            None => self.pool.wake_host(),
        }
    }
}

impl Worker {
    /// Tells actors to stop, and all their descendants at once. If each passed the word on in its own turn, a line
    /// that keeps starting more could outrun it.
    pub fn stop(&mut self, actors: impl IntoIterator<Item = Address>) {
        let mut pending: Vec<_> = actors.into_iter().collect();
        while let Some(actor) = pending.pop() {
            if let Some(children) = self.system.directory.mailbox(actor).and_then(|mailbox| mailbox.doom(actor)) {
                pending.extend(children);
                self.post(actor, Mail::Stop);
            }
        }
    }

    #[inline]
    pub fn post(&mut self, to: Address, mail: Mail) {
        if let Some((waiter, receiving)) = self.waiter
            && waiter == to
            && (receiving || !mail.needs_receiver())
            && self.handed.len() < MAX_HANDED
            && self.system.directory.mailbox(to).is_some_and(|mailbox| !mailbox.may_have_mail(receiving))
        {
            return self.handed.push_back(mail);
        }
        match self.system.deliver(to, mail) {
            Posted::Woke(child) => self.schedule(child),
            Posted::Queued if to.is_hosted() => self.system.pool.wake_host(),
            Posted::Undeliverable(Some(Asker { address, ticket })) => self.post(address, Mail::NoAnswer(ticket)),
            Posted::Queued | Posted::Undeliverable(None) => {}
        }
    }
}
