//! `send` and `$receiver`.

use sandpit_vm::{Cx, ErrorKind, Function, Handle, Result, Value};

use crate::directory::ActorId;
use crate::mail::{Asker, Letter, Mail};
use crate::resident::{Awaited, Source};
use crate::state::{Outgoing, State, current, enqueue};
use crate::tickets::Ticket;

pub(crate) fn receiver<'v>(cx: &mut Cx<'v>, _: Handle, on_message: Function<'v>) -> Result<()> {
    let root = cx.root(on_message);
    if let Some(earlier) = current(cx)?.receiver.replace(root) {
        cx.release(earlier);
    }
    Ok(())
}

#[inline]
pub(crate) fn send<'v>(
    cx: &mut Cx<'v>,
    to: Value<'v>,
    message: Value<'v>,
    on_reply: Option<Function<'v>>,
) -> Result<()> {
    if message.as_record().is_none() && cx.plain(message)?.as_record().is_none() {
        return Err(cx.wrong_argument("send", 1, "a record as `message`", message));
    }
    let mut letter = Box::<Letter>::default();
    let resident = current(cx)?;
    let own = resident.id.address;
    let room = resident.account.limits.max_memory;
    let unsent_bytes = resident.unsent_bytes;
    letter.parcel.fill(cx, message, room)?;
    let address = match ActorId::of(to) {
        Some(actor) if cx.host::<State>()?.is_full(actor.address, unsent_bytes) => {
            return Err(cx.raise(ErrorKind::Range, "that actor's mailbox is full"));
        }
        Some(actor) => Some(actor.address),
        None => take_asker(cx, to)?.map(|asker| {
            letter.answers = Some(asker.ticket);
            asker.address
        }),
    };
    if let Some(on_reply) = on_reply {
        let awaited = Awaited { callback: Some(cx.root(on_reply)), source: Source::Answer };
        letter.asker = Some(Asker { address: own, ticket: current(cx)?.awaited.issue(awaited) });
    }
    let (address, mail) = match (address, letter.asker) {
        (Some(address), _) => (address, Mail::Message(letter)),
        // An answer that nobody wants is dropped, so it will have no answer itself.
        (None, Some(asker)) => (own, Mail::NoAnswer(asker.ticket)),
        (None, None) => return Ok(()),
    };
    let bytes = mail.weight();
    enqueue(cx, Outgoing::Mail(address, mail), bytes)
}

/// Who waits for the answer to a received message, which cannot then be answered again.
#[inline]
fn take_asker<'v>(cx: &mut Cx<'v>, message: Value<'v>) -> Result<Option<Asker>> {
    let Some((record, envelope)) = message.as_record().and_then(|record| Some((record, record.envelope()?))) else {
        return Err(cx.wrong_argument("send", 0, "an actor or a received message as `to`", message));
    };
    record.set_envelope(cx, false.into());
    match envelope.as_number() {
        Some(ticket) => Ok(current(cx)?.owed.redeem(Ticket::from_number(ticket))),
        None if envelope.is_truthy() => Ok(None),
        None => Err(cx.raise(ErrorKind::Type, "this message has already been answered")),
    }
}
