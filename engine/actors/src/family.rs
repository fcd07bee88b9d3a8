//! `$self`, `$overling`, `$start`, `$stop` and `$couple`.

use sandpit_kernel::{Kind, Rights};
use sandpit_vm::{Cx, ErrorKind, Function, Handle, Result, Text, Value};

use crate::child::CHILD_BYTES;
use crate::compiling;
use crate::datum::Datum;
use crate::directory::ActorId;
use crate::mail::Mail;
use crate::resident::{Awaited, Source};
use crate::state::{Outgoing, State, current, enqueue};
use crate::system::Program;

pub(crate) fn own_address<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Value<'v>> {
    let id = current(cx)?.id;
    Ok(id.to_value(cx))
}

pub(crate) fn overling<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Option<Value<'v>>> {
    Ok(current(cx)?.overling.map(|(overling, _)| overling.to_value(cx)))
}

pub(crate) fn start<'v>(cx: &mut Cx<'v>, handle: Handle, on_event: Option<Function<'v>>, name: Text<'v>) -> Result<()> {
    cx.invoke(handle, Kind::Start, Rights::USE)?;
    let literal = name.value().as_shared();
    // Finding a program takes two locks, and an actor that starts many usually starts the same one.
    let program = match cx.host::<State>()?.last_start.as_deref() {
        Some(&(same, known, program)) if same == handle && Some(known) == literal => Ok(program),
        _ => {
            let found = find(cx, handle, name, true)?;
            let remembered = literal.zip(found.as_ref().ok()).map(|(name, &program)| Box::new((handle, name, program)));
            cx.host::<State>()?.last_start = remembered;
            found
        }
    };
    start_program(cx, on_event, program)
}

pub(crate) fn start_guest<'v>(
    cx: &mut Cx<'v>,
    this: Handle,
    on_event: Option<Function<'v>>,
    program: Value<'v>,
) -> Result<()> {
    let program = match (program.as_text(), compiling::source_of(cx, program)?) {
        (Some(name), _) => cx.charge(name.steps()).and_then(|()| find(cx, this, name, false))?,
        (_, Some(source)) => compiling::load(cx, this, source)?,
        _ => return Err(cx.wrong_argument("$start", 1, "a text, or a program from $compile", program)),
    };
    start_program(cx, on_event, program)
}

/// A program, or why it cannot be started.
pub(crate) type Found = std::result::Result<Program, String>;

/// Looks among the programs of the package that the handle was minted for, whoever holds it now.
fn find<'v>(cx: &mut Cx<'v>, handle: Handle, name: Text<'v>, is_literal: bool) -> Result<Found> {
    let instance = instance_of(cx, handle, Kind::Start)?;
    Ok(cx.host::<State>()?.system.host.program(instance, name.as_str(), is_literal))
}

/// The package instance that a handle was minted for.
pub(crate) fn instance_of(cx: &mut Cx, handle: Handle, kind: Kind) -> Result<u32> {
    let permit = cx.world().kernel.invoke(handle, kind, Rights::USE, cx.mark());
    let holder = permit.and_then(|permit| permit.holder()).map_err(|refusal| cx.refuse(&refusal))?;
    Ok(holder.instance)
}

fn start_program<'v>(cx: &mut Cx<'v>, on_event: Option<Function<'v>>, program: Found) -> Result<()> {
    let callback = on_event.map(|on_event| cx.root(on_event));
    let resident = current(cx)?;
    let ticket = resident.awaited.issue(Awaited { callback, source: Source::Child });
    match program {
        Ok(Program { unit, limits }) => enqueue(cx, Outgoing::Start(ticket, unit, limits.map(Box::new)), CHILD_BYTES),
        Err(why) => {
            let refusal = Mail::Ended(ticket, Some(Box::new(Datum::reason("capability", why).into())));
            let own = resident.id.address;
            let bytes = refusal.weight();
            enqueue(cx, Outgoing::Mail(own, refusal), bytes)
        }
    }
}

pub(crate) fn stop<'v>(cx: &mut Cx<'v>, _: Handle, child: Option<Value<'v>>) -> Result<()> {
    let own = current(cx)?.id;
    let target = child.map_or(Ok(own), |child| actor(cx, "$stop", child))?;
    if target.address == own.address {
        current(cx)?.is_stopping = true;
        cx.stop_realm();
        Ok(())
    } else if target.is_child_of(own.address) {
        enqueue(cx, Outgoing::Stop(target.address), size_of::<Outgoing>() as u64)
    } else {
        Err(cx.raise(ErrorKind::Capability, "$stop can stop only this actor or one that it started"))
    }
}

pub(crate) fn couple<'v>(cx: &mut Cx<'v>, _: Handle, leader: Value<'v>) -> Result<()> {
    let leader = actor(cx, "$couple", leader)?.address;
    let is_new = current(cx)?.coupled.insert(leader);
    if is_new { enqueue(cx, Outgoing::Couple(leader), size_of::<Outgoing>() as u64) } else { Ok(()) }
}

fn actor<'v>(cx: &mut Cx<'v>, call: &str, value: Value<'v>) -> Result<ActorId> {
    ActorId::of(value).ok_or_else(|| cx.wrong_argument(call, 0, "an actor", value))
}
