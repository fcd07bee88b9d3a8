//! The functions that a game opens to mods: hooks with their `next`, events and guards.
//!
//! A chain is an array that is empty, or else holds the array of links, innermost first, and then the outermost again.
//! Both arrays are stone, and only [`relink`] changes a chain, so calls follow one unchecked.
//! A link is a mod's function as the game holds it. Its detail is the address of its routine, if it is written in pit.

use super::Role;
use super::calls::{return_of, saved_number};
use super::deeds::{Act, Crossing};
use super::realm::{Farewell, Life};
use crate::heap::Object;
use crate::word::Word;
use crate::{Array, Continuation, Cx, ErrorKind, Failure, Function, Halt, Result, Value, View, Vm};
use sandpit_format::boundary::passage;
use sandpit_format::layout::{self, Kind, flag};
use sandpit_report::Diagnostic;

pub(super) use passage::{INCOMING, LINKS, OUTCOME, PLACE, STATE};

pub(super) const NOT_CALLED: Word = Word::int(passage::NOT_CALLED);
pub(super) const RETURNED: Word = Word::int(passage::RETURNED);
const DISRUPTED: Word = Word::int(passage::DISRUPTED);

pub(super) fn is_list_of_links(links: Array) -> bool {
    links.value().is_stone() && links.iter().all(|link| link.as_view().is_some_and(|link| link.is(Role::Foreign)))
}

pub(super) fn is_chain(chain: Array) -> bool {
    let links = chain.get(0).and_then(Value::as_array).filter(|&links| chain.len() == 2 && is_list_of_links(links));
    let outermost = links.and_then(|links| links.iter().next_back()).zip(chain.get(1));
    chain.is_empty() || outermost.is_some_and(|(last, again)| last.word() == again.word())
}

/// Makes sure that an array is a chain, and stays one. A state file could give the engine's code any other.
fn seal<'v>(cx: &mut Cx<'v>, chain: Array<'v>) -> Result<()> {
    if !is_chain(chain) {
        return Err(cx.raise(ErrorKind::Type, "this is no chain of a hook or an event"));
    }
    chain.value().object().clear_flag(super::WATCHED);
    chain.value().object().set_flag(flag::STONE);
    Ok(())
}

/// Gives a chain other links in one call, so that a mod's limit cannot fall between the changes and leave half a chain.
pub fn relink<'v>(cx: &mut Cx<'v>, chain: Array<'v>, links: Array<'v>) -> Result<()> {
    let links = links.copy(cx, 0..links.len())?;
    links.value().object().set_flag(flag::STONE);
    let entries = match links.iter().next_back() {
        Some(outermost) => Array::from_slice(cx, &[links.into(), outermost])?,
        None => links,
    };
    seal(cx, entries)?;
    seal(cx, chain)?;
    chain.value().object().clear_flag(flag::STONE);
    while chain.pop(cx)?.is_some() {}
    let extended = chain.extend(cx, entries);
    chain.value().object().set_flag(flag::STONE);
    extended
}

pub fn hook<'v>(cx: &mut Cx<'v>, original: Function<'v>, chain: Array<'v>) -> Result<View<'v>> {
    seal(cx, chain)?;
    Ok(View::new(cx, Role::Hook, 0, original.into(), chain.into()))
}

pub fn event<'v>(cx: &mut Cx<'v>, chain: Array<'v>) -> Result<View<'v>> {
    seal(cx, chain)?;
    // It has no function to stand over, but must pass for one.
    let some_function = cx.builtin(crate::BuiltinId(0)).map_or(Value::NULL, Value::from);
    Ok(View::new(cx, Role::Event, 0, some_function, chain.into()))
}

pub fn link<'v>(cx: &mut Cx<'v>, realm: u32, callee: Function<'v>) -> View<'v> {
    let realm = cx.find_realm(realm).map_or(0, |_| realm);
    let closure = callee.value().word().tagged(layout::FUNCTION).filter(|it| it.kind() == Kind::Closure);
    let link =
        View::new(cx, Role::Foreign, realm, callee.into(), closure.map_or(Value::NULL, |it| Value::of(it.get(1))));
    cx.note_function(link);
    link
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

impl<'v> View<'v> {
    /// The links of a hook or event, unless it has none.
    #[inline(always)]
    pub(super) fn links(self) -> Option<Array<'v>> {
        Array(self.detail()).get(0).map(Array)
    }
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

    /// Adds to `outgoing` what it lacks of the values kept from word `first` on.
    #[inline(always)]
    fn top_up_outgoing(&mut self, kept: Object, first: usize) {
        let outgoing = &mut self.vm().outgoing;
        (first + outgoing.len()..=kept.aux() as usize).for_each(|at| outgoing.push(kept.get(at)));
    }

    fn restore_outgoing(&mut self, kept: Object, first: usize) {
        self.vm().outgoing.clear();
        self.top_up_outgoing(kept, first);
    }

    /// Calls the outermost wrapper under the place `above`, or else the original. The game's realm is running.
    #[inline(always)]
    fn run_wrappers(&mut self, links: Array<'v>, above: usize, original: Value<'v>) -> Result<Value<'v>> {
        let Some((place, link)) = (0..above).rev().find_map(|place| self.live_link(links, place)) else {
            return self.proceed(original);
        };
        let passage = self.keep_outgoing([links.0.word(), Word::int(place as i32), NOT_CALLED, Word::NULL])?;
        let passage = Value::of(passage.word_with(layout::OTHER));
        let next = View::new(self, Role::Next, 0, original, passage);
        self.convert_outgoing(|cx, value| cx.cross(0, link.owner(), value))?;
        self.vm().outgoing.insert(1, next.0.word());
        self.await_return(&WRAPPER, [next.into(), link.target(), Value::NULL, Value::NULL])?;
        self.enter(link.owner());
        self.proceed(link.target())
    }

    /// Goes on down the chain from the wrapper that `next` was given to.
    #[inline(always)]
    fn run_inner(&mut self, next: View<'v>) -> Result<Value<'v>> {
        let passage = next.detail().object();
        self.run_wrappers(Array(Value::of(passage.get(LINKS))), passage.get(PLACE).0 as u32 as usize, next.target())
    }

    /// The same, with what came in, as if that wrapper were not there.
    fn run_inner_afresh(&mut self, next: View<'v>) -> Result<Value<'v>> {
        self.restore_outgoing(next.detail().object(), INCOMING);
        self.run_inner(next)
    }

    #[inline(always)]
    fn note_outcome(&mut self, next: Value<'v>, state: Word, outcome: Value<'v>) {
        let passage = View(next).detail().object();
        passage.init(STATE, state);
        self.vm().store(passage, OUTCOME, outcome.word());
    }

    /// Whether what a wrapper has returned, in place of what `next` did or would have, is to be left undone.
    fn is_result_undone(&mut self, [next, wrapper, _, noted]: [Value<'v>; 4], given: Value<'v>) -> bool {
        let passage = View(next).detail().object();
        let has_called_next = passage.get(STATE) == RETURNED;
        let usual = if has_called_next { Value::of(passage.get(OUTCOME)) } else { Value::NULL };
        if has_called_next && is_same(usual, given) {
            return false;
        }
        let at = return_of(wrapper, noted);
        let act = Act { crossing: Crossing::Result, doer: self.realm(), against: 0, given, usual, at };
        let without_next = if has_called_next { "" } else { ", and did not call `next`" };
        self.is_undone(act, |value| format!("made a hook return {value}{without_next}"))
    }

    /// Drops the arguments for `next` that are in `outgoing`, if one that the wrapper has changed is to be left undone.
    fn witness_arguments(&mut self, passage: Object) {
        for at in 1..self.outgoing.len() {
            let given = Value::of(self.outgoing[at]);
            let came_in = INCOMING + at <= passage.aux() as usize;
            let usual = if came_in { Value::of(passage.get(INCOMING + at)) } else { Value::NULL };
            let act = Act { crossing: Crossing::Arguments, doer: self.realm(), against: 0, given, usual, at: None };
            if !is_same(usual, given) && self.is_undone(act, |value| format!("passed `next` {value}")) {
                return self.vm().outgoing.truncate(1);
            }
        }
    }

    /// Calls the first listener from `place` on. `incoming` holds the links, the receiver and the arguments.
    fn run_listeners(&mut self, incoming: Value<'v>, place: usize) -> Result<Value<'v>> {
        let links = Array(Value::of(incoming.object().get(LINKS)));
        let Some((place, link)) = (place..links.len()).find_map(|place| self.live_link(links, place)) else {
            return Ok(Value::NULL);
        };
        self.restore_outgoing(incoming.object(), LINKS + 1);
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
            self.end_realm(realm, Life::Over, |_| Farewell::Failed(Box::new(report), Some(halt), None));
        }
    }
}

fn is_same<'v>(usual: Value<'v>, given: Value<'v>) -> bool {
    super::original(usual).word() == super::original(given).word()
}

#[inline(always)]
pub(super) fn call_hook<'v>(cx: &mut Cx<'v>, hook: View<'v>) -> Result<Value<'v>> {
    match hook.links() {
        Some(links) => cx.run_wrappers(links, links.len(), hook.target()),
        None => cx.proceed(hook.target()),
    }
}

/// Saves `next`, the wrapper and, last, where that returned.
pub(super) static WRAPPER: Continuation = Continuation {
    returned: |cx, saved @ [next, ..], value| {
        let passage = View(next).detail().object();
        let has_called_next = passage.get(STATE) == RETURNED;
        if value.is_null() && has_called_next || cx.is_result_undone(saved, value) {
            cx.leave_for(0);
            return if has_called_next { Ok(Value::of(passage.get(OUTCOME))) } else { cx.run_inner_afresh(View(next)) };
        }
        let value = cx.cross_result(0, value, &WRAPPER, saved)?;
        cx.leave_for(0);
        Ok(value)
    },
    unwound: |cx, [next, wrapper, ..], failure| {
        let passage = View(next).detail().object();
        let (state, outcome) = (passage.get(STATE), Value::of(passage.get(OUTCOME)));
        let is_the_games = state == DISRUPTED
            && matches!(failure, Failure::Disrupt(value) if cx.cross(0, cx.realm(), outcome).is_ok_and(|it| it.equals(value)));
        let is_fatal = !is_the_games && !cx.contain(wrapper);
        cx.leave_for(0);
        match state {
            _ if is_fatal => Err(cx.rethrow()),
            DISRUPTED => Err(cx.rethrow_as(outcome)),
            RETURNED => Ok(outcome),
            _ => cx.run_inner_afresh(View(next)),
        }
    },
    yieldable: false,
};

/// The game would have run its hook once anyway, so only the steps of any further `next` are the mod's.
#[inline(always)]
pub(super) fn call_next<'v>(cx: &mut Cx<'v>, next: View<'v>) -> Result<Value<'v>> {
    let (caller, passage) = (cx.realm(), next.detail().object());
    let mark = Some(cx.prepare_to_borrow(0)?).filter(|_| passage.get(STATE) != NOT_CALLED);
    cx.vm().outgoing[0] = Word::NULL;
    cx.witness_arguments(passage);
    cx.convert_outgoing(|cx, value| cx.cross(caller, 0, value))?;
    cx.vm().outgoing[0] = passage.get(INCOMING);
    cx.top_up_outgoing(passage, INCOMING);
    cx.await_return(&NEXT, [caller.into(), next.into(), mark.into(), Value::NULL])?;
    cx.enter_on_loan(0, mark.into());
    cx.run_inner(next)
}

/// Saves the wrapper's realm, `next`, and a mark if the mod is to pay.
pub(super) static NEXT: Continuation = Continuation {
    returned: |cx, [caller, next, mark, _], value| {
        cx.note_outcome(next, RETURNED, value);
        cx.leave_for(saved_number(caller));
        cx.repay(0, mark);
        cx.cross(0, saved_number(caller), value).and_then(|value| cx.deliver(value))
    },
    unwound: |cx, [caller, next, mark, _], failure| {
        match failure {
            Failure::Disrupt(value) => cx.note_outcome(next, DISRUPTED, value),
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
    let Some(links) = event.links() else { return Ok(Value::NULL) };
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
        cx.restore_outgoing(incoming.object(), 1);
        cx.proceed(View(guard).detail())
    },
    unwound: |cx, _, _| Err(cx.rethrow()),
    yieldable: false,
};
