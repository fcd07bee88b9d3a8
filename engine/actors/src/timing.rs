//! `$delay`, `$unneeded`, `$time_limit` and `$clock`.

use sandpit_kernel::{Kind, Mark, Rights};
use sandpit_vm::{Cx, ErrorKind, Function, Halt, Handle, Result, Value};

use crate::datum::Datum;
use crate::journal::reading;
use crate::resident::{Awaited, Source};
use crate::state::{Outgoing, State, current, enqueue};
use crate::system::ActorHost;
use crate::tickets::Ticket;

/// Each timer that is due takes a turn of the game's thread, which no count of the mod's steps would show.
const MAX_MOD_TIMERS: usize = 100_000;

fn check_arguments<'v>(cx: &mut Cx<'v>, call: &str, function: Value<'v>, seconds: Value<'v>) -> Result<f64> {
    function.as_function().ok_or_else(|| cx.wrong_argument(call, 0, "a function", function))?;
    let seconds = seconds.as_number().ok_or_else(|| cx.wrong_argument(call, 1, "a number as `seconds`", seconds))?;
    if seconds >= 0.0 {
        Ok(seconds)
    } else {
        Err(cx.raise(ErrorKind::Range, format!("{call} cannot wait a negative time")))
    }
}

fn add_timer<'v>(cx: &mut Cx<'v>, call: &str, callback: Value<'v>, seconds: Value<'v>) -> Result<Ticket> {
    let seconds = check_arguments(cx, call, callback, seconds)?;
    if cx.realm() != 0 && current(cx)?.awaited.len() >= MAX_MOD_TIMERS {
        return Err(cx.halt(Halt::Other(format!("has more than {MAX_MOD_TIMERS} timers waiting").into())));
    }
    let callback = Some(cx.root(callback));
    let ticket = current(cx)?.awaited.issue(Awaited { callback, source: Source::Timer { seconds, alarm: None } });
    enqueue(cx, Outgoing::Timer(ticket), 2 * size_of::<Outgoing>() as u64)?;
    Ok(ticket)
}

pub(crate) fn check_time_limit<'v>(
    cx: &mut Cx<'v>,
    handle: Handle,
    requestor: Value<'v>,
    seconds: Value<'v>,
) -> Result<()> {
    cx.invoke(handle, Kind::TimeLimit, Rights::USE)?;
    check_arguments(cx, "$time_limit", requestor, seconds).map(drop)
}

pub(crate) fn set_timer<'v>(cx: &mut Cx<'v>, handle: Handle, callback: Value<'v>, seconds: Value<'v>) -> Result<f64> {
    let kind = if handle.kind() == Kind::TimeLimit { Kind::TimeLimit } else { Kind::Delay };
    cx.invoke(handle, kind, Rights::USE)?;
    add_timer(cx, kind.name(), callback, seconds).map(Ticket::to_number)
}

pub(crate) fn unneeded<'v>(cx: &mut Cx<'v>, _: Handle, callback: Function<'v>, seconds: f64) -> Result<()> {
    let ticket = add_timer(cx, "$unneeded", callback.into(), seconds.into())?;
    current(cx)?.idle_timer.replace(ticket).map_or(Ok(()), |earlier| cancel(cx, earlier.to_number()))
}

pub(crate) fn cancel(cx: &mut Cx, ticket: f64) -> Result<()> {
    let ticket = Ticket::from_number(ticket);
    let awaited = &mut current(cx)?.awaited;
    let can_be_cancelled = |it: &mut Awaited| matches!(it.source, Source::Timer { .. } | Source::Request(_));
    let found = awaited.get_mut(ticket).is_some_and(can_be_cancelled);
    let Some(Awaited { callback, source }) = found.then(|| awaited.redeem(ticket)).flatten() else { return Ok(()) };
    callback.into_iter().for_each(|root| cx.release(root));
    let state = cx.host::<State>()?;
    match source {
        Source::Timer { alarm: Some(alarm), .. } => state.clear_alarm(alarm),
        Source::Request(Some(interest)) => interest.cancel(&state.system),
        _ => {}
    }
    Ok(())
}

pub(crate) fn now<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Value<'v>> {
    read_number(cx, Kind::Clock, |host| host.clock())
}

pub(crate) fn date<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Value<'v>> {
    read_number(cx, Kind::Clock, |host| host.date())
}

/// A number from the host. A replay that lacks it goes on with the real one.
pub(crate) fn read_number<'v>(cx: &mut Cx<'v>, endowment: Kind, read: fn(&dyn ActorHost) -> f64) -> Result<Value<'v>> {
    let real = read(&*cx.host::<State>()?.system.host);
    Ok(reading(cx, endowment, Mark::CLEAN, || Ok(Datum::Number(real)))?.unwrap_or(real.into()))
}
