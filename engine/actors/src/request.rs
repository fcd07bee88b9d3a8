//! Work that a provider does outside any turn, and the answer that comes back as an event.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use sandpit_kernel::Mark;
use sandpit_vm::{Cx, Function, Halt, Result, Value};

use crate::account::{Account, Charge};
use crate::datum::Datum;
use crate::directory::Address;
use crate::mail::Mail;
use crate::parcel::Parcel;
use crate::resident::{Awaited, Source};
use crate::state::{Outgoing, State, current, enqueue};
use crate::system::System;
use crate::tickets::Ticket;

/// About what a request takes beyond its data.
const REQUEST_BYTES: u64 = 2048;

const AWAITED: u8 = 0;
const CANCELLED: u8 = 1;
/// It was answered, or its actor has stopped.
const OVER: u8 = 2;

/// Whether the actor still waits. While it does, the program does not end.
pub(crate) struct Interest(AtomicU8);

impl Interest {
    pub fn cancel(&self, system: &System) {
        self.end(system, CANCELLED);
    }

    pub fn orphan(&self, system: &System) {
        self.end(system, OVER);
    }

    pub fn is_awaited(&self) -> bool {
        self.0.load(Ordering::Acquire) == AWAITED
    }

    fn end(&self, system: &System, how: u8) {
        if self.0.compare_exchange(AWAITED, how, Ordering::AcqRel, Ordering::Acquire).is_ok() {
            system.pool.count_requests(-1, 0);
        }
    }
}

/// A request that has begun. It can be answered from any thread.
pub struct Request {
    system: Arc<System>,
    asker: Address,
    ticket: Ticket,
    interest: Arc<Interest>,
    account: Arc<Account>,
    charge: Charge,
    is_lasting: bool,
}

impl Request {
    /// Begins a request that holds `bytes` of data. If it `is_lasting`, the end of the program waits until it is
    /// dropped. Gives the ticket that cancels it, and no request in a replay, which already has the answer.
    pub fn begin<'v>(
        cx: &mut Cx<'v>,
        callback: Option<Function<'v>>,
        bytes: u64,
        is_lasting: bool,
    ) -> Result<(f64, Option<Request>)> {
        let bytes = bytes + REQUEST_BYTES;
        if bytes > current(cx)?.account.room() {
            return Err(cx.halt(Halt::Memory));
        }
        let state = cx.host::<State>()?;
        state.note_outside_use();
        let system = state.system.clone();
        let interest = (!state.is_playing()).then(|| Arc::new(Interest(AtomicU8::new(AWAITED))));
        let callback = callback.map(|callback| cx.root(callback));
        let resident = current(cx)?;
        let ticket = resident.awaited.issue(Awaited { callback, source: Source::Request(interest.clone()) });
        let request = interest.map(|interest| {
            system.pool.count_requests(1, is_lasting.into());
            let asker = resident.id.address;
            let account = resident.account.clone();
            let mut charge = Charge::default();
            charge.update(&account, bytes);
            Request { system, asker, ticket, interest, account, charge, is_lasting }
        });
        Ok((ticket.to_number(), request))
    }

    /// Fails a request that could not begin. Like any answer, the reason comes in a later turn. Gives its ticket.
    pub fn fail<'v>(cx: &mut Cx<'v>, callback: Function<'v>, reason: Value<'v>) -> Result<f64> {
        Self::settle(cx, callback, Err(reason))
    }

    /// The same for any outcome that is known already.
    pub(crate) fn settle<'v>(
        cx: &mut Cx<'v>,
        callback: Function<'v>,
        outcome: std::result::Result<Value<'v>, Value<'v>>,
    ) -> Result<f64> {
        let (Ok(value) | Err(value)) = outcome;
        let parcel = Box::new(Parcel::pack(cx, value, u64::MAX)?);
        let callback = Some(cx.root(callback));
        let resident = current(cx)?;
        let ticket = resident.awaited.issue(Awaited { callback, source: Source::Request(None) });
        let own = resident.id.address;
        let mail = Mail::Outcome { ticket, parcel, failed: outcome.is_err() };
        let bytes = mail.weight();
        enqueue(cx, Outgoing::Mail(own, mail), bytes)?;
        Ok(ticket.to_number())
    }

    /// Whether the program called its cancel function.
    pub fn is_cancelled(&self) -> bool {
        self.interest.0.load(Ordering::Acquire) == CANCELLED
    }

    /// Whether anybody would hear an answer.
    pub fn is_awaited(&self) -> bool {
        self.interest.is_awaited() && !self.system.pool.is_closing()
    }

    /// How large an answer the asker's memory limit has room for.
    pub fn room(&self) -> u64 {
        self.account.room_for_child()
    }

    /// Gives the result, or else the reason. The heap that takes either gets `mark`.
    pub fn answer(self, outcome: std::result::Result<Datum, Datum>, mark: Mark) {
        let failed = outcome.is_err();
        let mut parcel = Box::new(Parcel::from(outcome.unwrap_or_else(|reason| reason)));
        parcel.mark = mark;
        let mail = Mail::Outcome { ticket: self.ticket, parcel, failed };
        match &mut *self.system.waiting_answers.lock() {
            _ if !self.is_awaited() => {}
            Some(waiting) => waiting.push((self.asker, mail)),
            None => self.system.post(self.asker, mail),
        }
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.charge.release(&self.account);
        self.interest.orphan(&self.system);
        self.system.pool.count_requests(0, -isize::from(self.is_lasting));
    }
}
