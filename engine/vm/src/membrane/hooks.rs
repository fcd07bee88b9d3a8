//! The functions that a game opens to mods: hooks with their `next`, events and guards.

use super::Role;
use super::calls::{return_of, saved_number};
use super::chain::{placeholder, seal};
use super::deeds::{Act, Crossing};
use super::realm::{Life, WhyGone};
use super::wrapper_call::{NextState, WrapperCall};
use crate::heap::Object;
use crate::word::Word;
use crate::{Array, Continuation, Cx, Failure, Function, Halt, Result, Value, View, Vm};
use sandpit_format::layout::{self, Kind};
use sandpit_report::Diagnostic;

/// The word at which an event's buffer has its links. The receiver and arguments follow.
const EVENT_LINKS: usize = 1;

pub fn hook<'v>(cx: &mut Cx<'v>, original: Function<'v>, chain: Array<'v>) -> Result<View<'v>> {
    seal(cx, chain)?;
    Ok(View::new(cx, Role::Hook, 0, original.into(), chain.into()))
}

pub fn event<'v>(cx: &mut Cx<'v>, chain: Array<'v>) -> Result<View<'v>> {
    seal(cx, chain)?;
    // It has no function to stand over, but must pass for one.
    let function = placeholder(cx);
    Ok(View::new(cx, Role::Event, 0, function, chain.into()))
}

/// The view that other realms get of what `realm` exposes.
pub fn expose<'v>(cx: &mut Cx<'v>, realm: u32, members: Value<'v>) -> Result<Value<'v>> {
    let is_passed_on = members.as_view().is_some_and(View::is_foreign);
    Ok(if is_passed_on { members } else { View::new(cx, Role::Exposed, realm, members, Value::NULL).into() })
}

pub fn guard<'v>(cx: &mut Cx<'v>, callback: Function<'v>, fallback: Function<'v>) -> Result<Value<'v>> {
    let owner = callback.value().as_view().filter(|view| view.is_foreign()).map(View::owner);
    Ok(owner
        .map_or(callback.into(), |owner| View::new(cx, Role::Guard, owner, callback.into(), fallback.into()).into()))
}

impl<'v> Cx<'v> {
    #[inline(always)]
    fn live_link(&self, links: Array<'v>, place: usize) -> Option<(usize, View<'v>)> {
        Some((place, links.get(place)?.as_view().filter(|link| self.life(link.owner()) == Life::Live)?))
    }

    /// A buffer of `first`, and then of the receiver and arguments in `outgoing`.
    #[inline(always)]
    fn keep_outgoing<const N: usize>(&mut self, first: [Word; N]) -> Result<Object> {
        let count = self.outgoing.len();
        let kept = self.vm().allocate_any(Kind::Buffer, N + count, 1 + N + count)?;
        (0..N).for_each(|at| kept.init(1 + at, first[at]));
        (0..count).for_each(|at| kept.init(1 + N + at, self.outgoing[at]));
        Ok(kept)
    }

    /// Adds to `outgoing` what it lacks of `values`.
    #[inline(always)]
    fn top_up_outgoing(&mut self, values: &[Word]) {
        let outgoing = &mut self.vm().outgoing;
        outgoing.extend_from_slice(values.get(outgoing.len()..).unwrap_or_default());
    }

    /// Fills `outgoing` from a buffer that [`Self::keep_outgoing`] made with this many words in front.
    fn restore_outgoing(&mut self, kept: Object, in_front: usize) {
        self.vm().outgoing.clear();
        self.top_up_outgoing(kept.words(1 + in_front..1 + kept.aux() as usize));
    }

    /// Calls the outermost wrapper under the place `above`, or else the original. The game's realm is running.
    #[inline(always)]
    fn run_wrappers(&mut self, links: Array<'v>, above: usize, original: Value<'v>) -> Result<Value<'v>> {
        let Some((place, link)) = (0..above).rev().find_map(|place| self.live_link(links, place)) else {
            return self.proceed(original);
        };
        let count = self.outgoing.len();
        let next = WrapperCall::new_next(self, original, (links, place), count, |vm, at| vm.outgoing[at])?;
        self.convert_outgoing(|cx, value| cx.cross(0, link.owner(), value))?;
        self.vm().outgoing.insert(1, next.0.word());
        self.await_return(&WRAPPER, [next.into(), link.target(), Value::NULL, Value::NULL])?;
        self.enter(link.owner());
        self.proceed(link.target())
    }

    /// Goes on down the chain from the wrapper that `next` was given to.
    #[inline(always)]
    fn run_inner(&mut self, next: View<'v>) -> Result<Value<'v>> {
        let call = WrapperCall::of(next.0.word());
        self.run_wrappers(call.links(), call.place() as usize, next.target())
    }

    /// The same, with what came in, as if that wrapper were not there.
    fn run_inner_afresh(&mut self, next: View<'v>) -> Result<Value<'v>> {
        self.vm().outgoing.clear();
        self.top_up_outgoing(WrapperCall::of(next.0.word()).incoming());
        self.run_inner(next)
    }

    /// Whether what a wrapper has returned, in place of what `next` did or would have, is to be left undone.
    fn is_result_undone(&mut self, [next, wrapper, _, noted]: [Value<'v>; 4], given: Value<'v>) -> bool {
        let call = WrapperCall::of(next.word());
        let has_called_next = call.state() == NextState::RETURNED;
        let usual = if has_called_next { Value::of(call.outcome()) } else { Value::NULL };
        if has_called_next && is_same(usual, given) {
            return false;
        }
        let at = return_of(wrapper, noted);
        let act = Act { crossing: Crossing::Result, doer: self.realm(), against: 0, given, usual, at };
        let without_next = if has_called_next { "" } else { ", and did not call `next`" };
        self.is_undone(act, |value| format!("made a hook return {value}{without_next}"))
    }

    /// Drops the arguments for `next` that are in `outgoing`, if one that the wrapper has changed is to be left undone.
    fn witness_arguments(&mut self, call: WrapperCall) {
        for at in 1..self.outgoing.len() {
            let given = Value::of(self.outgoing[at]);
            let usual = call.incoming().get(at).copied().map_or(Value::NULL, Value::of);
            let act = Act { crossing: Crossing::Arguments, doer: self.realm(), against: 0, given, usual, at: None };
            if !is_same(usual, given) && self.is_undone(act, |value| format!("passed `next` {value}")) {
                return self.vm().outgoing.truncate(1);
            }
        }
    }

    /// Calls the first listener from `place` on. `incoming` holds the links, the receiver and the arguments.
    fn run_listeners(&mut self, incoming: Value<'v>, place: usize) -> Result<Value<'v>> {
        let links = Array(Value::of(incoming.object().get(EVENT_LINKS)));
        let Some((place, link)) = (place..links.len()).find_map(|place| self.live_link(links, place)) else {
            return Ok(Value::NULL);
        };
        self.restore_outgoing(incoming.object(), EVENT_LINKS);
        self.convert_outgoing(|cx, value| cx.cross(0, link.owner(), value))?;
        self.await_return(&LISTENER, [incoming, link.target(), (place + 1).into(), Value::NULL])?;
        self.enter(link.owner());
        self.proceed(link.target())
    }
}

impl Vm {
    /// For a yield that has failed. If only wrappers stand between it and the `resume`, the fault is the nearest one's.
    #[cold]
    pub(crate) fn end_wrapper_in_the_way(&mut self, resume: &'static Continuation) {
        let first = self.first_frame();
        let continuations = self.frames().filter(|&(ip, frame)| ip.routine(frame).is_none() && frame != first);
        let mut barriers =
            continuations.map(|(_, frame)| Self::continuation(frame)).filter(|(then, _)| !then.yieldable);
        let Some((_, [wrapper, ..])) = barriers.next().filter(|(then, _)| std::ptr::eq(*then, &NEXT)) else { return };
        let is_of_a_hook = |then: &Continuation| std::ptr::eq(then, &NEXT) || std::ptr::eq(then, &WRAPPER);
        let is_in_coroutine =
            barriers.find(|(then, _)| !is_of_a_hook(then)).is_some_and(|(it, _)| std::ptr::eq(it, resume));
        drop(barriers);
        if is_in_coroutine {
            let realm = saved_number(wrapper);
            let halt =
                Halt::Other("it wraps a function that yields, and no coroutine can yield through a wrapper".into());
            let place = self.frame_in(realm).and_then(|frame| self.place(&frame)).map(Box::new);
            let report = Diagnostic { place, ..Diagnostic::error(halt.to_string()) };
            // As for a limit, the frame is then played again without the mod.
            self.end_realm(realm, Life::Over, |_| WhyGone::Failed(Box::new(report), Some(halt), None));
        }
    }
}

fn is_same<'v>(usual: Value<'v>, given: Value<'v>) -> bool {
    super::original(usual).word() == super::original(given).word()
}

#[inline(always)]
pub(super) fn call_hook<'v>(cx: &mut Cx<'v>, hook: View<'v>) -> Result<Value<'v>> {
    match hook.links(cx)? {
        Some(links) => cx.run_wrappers(links, links.len(), hook.target()),
        None => cx.proceed(hook.target()),
    }
}

/// Saves `next`, the wrapper and, last, where that returned.
pub(super) static WRAPPER: Continuation = Continuation {
    returned: |cx, saved @ [next, ..], value| {
        let call = WrapperCall::of(next.word());
        let has_called_next = call.state() == NextState::RETURNED;
        if value.is_null() && has_called_next || cx.is_result_undone(saved, value) {
            cx.leave_for(0);
            return if has_called_next { Ok(Value::of(call.outcome())) } else { cx.run_inner_afresh(View(next)) };
        }
        let value = cx.cross_result(0, value, &WRAPPER, saved)?;
        cx.leave_for(0);
        Ok(value)
    },
    unwound: |cx, [next, wrapper, ..], failure| {
        let call = WrapperCall::of(next.word());
        let (state, outcome) = (call.state(), Value::of(call.outcome()));
        let is_the_games = state == NextState::DISRUPTED
            && matches!(failure, Failure::Disrupt(value) if cx.cross(0, cx.realm(), outcome).is_ok_and(|it| it.equals(value)));
        let is_fatal = !is_the_games && !cx.contain(wrapper);
        cx.leave_for(0);
        match state {
            _ if is_fatal => Err(cx.rethrow()),
            NextState::DISRUPTED => Err(cx.rethrow_as(outcome)),
            NextState::RETURNED => Ok(outcome),
            _ => cx.run_inner_afresh(View(next)),
        }
    },
    yieldable: false,
};

/// The game would have run its hook once anyway, so only the steps of any further `next` are the mod's.
#[inline(always)]
pub(super) fn call_next<'v>(cx: &mut Cx<'v>, next: View<'v>) -> Result<Value<'v>> {
    let caller = cx.realm();
    let call = WrapperCall::of(next.0.word());
    let mark = cx.prepare_to_borrow(0)?;
    let mark = (call.state() != NextState::NOT_CALLED).then_some(mark);
    cx.vm().outgoing[0] = Word::NULL;
    cx.witness_arguments(call);
    cx.convert_outgoing(|cx, value| cx.cross(caller, 0, value))?;
    cx.vm().outgoing[0] = call.incoming_at(0);
    cx.top_up_outgoing(call.incoming());
    cx.await_return(&NEXT, [caller.into(), next.into(), mark.into(), Value::NULL])?;
    cx.enter_on_loan(0, mark.into());
    cx.run_inner(next)
}

/// Saves the wrapper's realm, `next`, and a mark if the mod is to pay.
pub(super) static NEXT: Continuation = Continuation {
    returned: |cx, [caller, next, mark, _], value| {
        WrapperCall::of(next.word()).note_outcome(cx.vm(), NextState::RETURNED, value.word());
        cx.leave_for(saved_number(caller));
        cx.repay(0, mark);
        cx.cross(0, saved_number(caller), value).and_then(|value| cx.deliver(value))
    },
    unwound: |cx, [caller, next, mark, _], failure| {
        match failure {
            Failure::Disrupt(value) => {
                WrapperCall::of(next.word()).note_outcome(cx.vm(), NextState::DISRUPTED, value.word())
            }
            Failure::Halt(_) => _ = cx.contain(next),
        }
        cx.leave_for(saved_number(caller));
        cx.repay(0, mark);
        let Failure::Disrupt(value) = failure else { return Err(cx.rethrow()) };
        let value = cx.cross(0, saved_number(caller), value).and_then(|value| cx.deliver(value))?;
        Err(cx.rethrow_as(value))
    },
    yieldable: false,
};

pub(super) fn call_event<'v>(cx: &mut Cx<'v>, event: View<'v>) -> Result<Value<'v>> {
    let Some(links) = event.links(cx)? else { return Ok(Value::NULL) };
    let incoming = cx.keep_outgoing([links.0.word()])?;
    cx.run_listeners(Value::of(incoming.word_with(layout::OTHER)), 0)
}

/// Saves what came in, the listener, and the place to go on from.
static LISTENER: Continuation = Continuation {
    returned: |cx, [incoming, _, place, _], _| {
        cx.leave_for(0);
        cx.run_listeners(incoming, saved_number(place) as usize)
    },
    unwound: |cx, [incoming, listener, place, _], _| {
        let is_contained = cx.contain(listener);
        cx.leave_for(0);
        if is_contained { cx.run_listeners(incoming, saved_number(place) as usize) } else { Err(cx.rethrow()) }
    },
    yieldable: false,
};

pub(super) fn call_guard<'v>(cx: &mut Cx<'v>, guard: View<'v>) -> Result<Value<'v>> {
    if cx.life(guard.owner()) != Life::Live {
        return cx.proceed(guard.detail());
    }
    let incoming = Value::of(cx.keep_outgoing([])?.word_with(layout::OTHER));
    cx.await_return(&GUARD, [guard.into(), incoming, Value::NULL, Value::NULL])?;
    cx.proceed(guard.target())
}

/// Saves the guard and what came in, so that the very call in which the mod fails can fall back.
static GUARD: Continuation = Continuation {
    returned: |cx, [guard, incoming, ..], value| {
        if cx.life(View(guard).owner()) != Life::Over {
            return Ok(value);
        }
        cx.restore_outgoing(incoming.object(), 0);
        cx.proceed(View(guard).detail())
    },
    unwound: |cx, _, _| Err(cx.rethrow()),
    yieldable: false,
};
