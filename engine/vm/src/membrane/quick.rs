//! Shortcuts for the commonest crossings, which the interpreter's fast handlers take.
//!
//! Each does just what the rest of this module would, at the same cost in steps. One that meets anything unusual gives
//! `None`, having left nothing behind but garbage.

use super::calls::{FOREIGN, MAX_CALLER_WORDS, mark};
use super::hooks::{NEXT, WRAPPER};
use super::realm::{Life, Realms};
use super::wrapper_call::{NextState, WrapperCall};
use super::{DETAIL, Role, TARGET};
use crate::heap::{Object, Slot};
use crate::interpreter::{Ending, Ip};
use crate::word::Word;
use crate::world::Routine;
use crate::{Array, Continuation, Value, Vm};
use sandpit_format::boundary::{self, Loan};
use sandpit_format::layout::{self, Kind, flag};

/// The function that a call has entered, and its frame.
pub(crate) type Entered = (&'static Routine, Slot);

/// The most values that a call here passes on. They may overrun a callee's registers, into the stack's slack.
const MOST_VALUES: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct Call<const N: usize> {
    /// The cell to return to.
    pub link: Ip,
    /// Where the callee's frame would be, and so where the first continuation goes.
    pub base: Slot,
    pub this: Word,
    pub arguments: [Word; N],
}

/// The owner and target of a view across a mod's boundary.
#[inline(always)]
pub(crate) fn foreign(word: Word) -> Option<(u32, Word)> {
    let view = Value::of(word).as_view().filter(|view| view.is_foreign())?;
    Some((view.owner(), view.target().word()))
}

/// What an object is, as far as a call of it is concerned.
pub(crate) enum Callee {
    /// A hook that no mod wraps, with its original.
    Unwrapped(Word),
    Hook,
    Next,
    UnheardEvent,
    Foreign,
    Other,
}

/// An object's kind, and its role if it is a view.
#[inline(always)]
fn sort_of(object: Object) -> u16 {
    (object.header() >> boundary::SORT_SHIFT) as u16
}

const fn sort(role: Role) -> u16 {
    boundary::sort_of_view(role as u8)
}

#[inline(always)]
fn is_foreign(object: Object) -> bool {
    sort_of(object) & boundary::FOREIGN_MASK == boundary::FOREIGN
}

#[inline(always)]
fn is_plainly_alike(usual: Word, given: Word) -> bool {
    boundary::is_plainly_alike(usual.0, given.0)
}

#[inline(always)]
fn has_links(hook: Object) -> bool {
    hook.get(DETAIL).object().aux() != 0
}

/// For a hook that has links: the array of them, innermost first.
#[inline(always)]
fn links_of<'v>(hook: Object) -> Array<'v> {
    Array(Value::of(Array(Value::of(hook.get(DETAIL))).buffer().get(0)))
}

#[inline(always)]
pub(crate) fn count_wrappers(hook: Object) -> u32 {
    links_of(hook).len() as u32
}

/// The wrappers of a hook that has links, outermost first, and then its original.
pub(crate) fn functions_of(hook: Object) -> impl Iterator<Item = Word> {
    links_of(hook).iter().rev().map(|link| link.object().get(TARGET)).chain([hook.get(TARGET)])
}

/// The original, if this is a hook that no mod wraps.
#[inline(always)]
pub(crate) fn unwrapped(object: Object) -> Option<Word> {
    (sort_of(object) == sort(Role::Hook) && !has_links(object)).then(|| object.get(TARGET))
}

#[inline(always)]
pub(crate) fn is_wrapped(object: Object) -> bool {
    sort_of(object) == sort(Role::Hook) && has_links(object)
}

#[inline(always)]
pub(crate) fn is_next(object: Object) -> bool {
    sort_of(object) == sort(Role::Next)
}

#[inline(always)]
pub(crate) fn callee(object: Object) -> Callee {
    match sort_of(object) {
        _ if let Some(original) = unwrapped(object) => Callee::Unwrapped(original),
        _ if is_wrapped(object) => Callee::Hook,
        _ if is_next(object) => Callee::Next,
        found if found == sort(Role::Foreign) => Callee::Foreign,
        found if found == sort(Role::Event) && !has_links(object) => Callee::UnheardEvent,
        _ => Callee::Other,
    }
}

/// What lies under a mod's view of something of the game's.
#[inline(always)]
pub(crate) fn of_the_games(word: Word) -> Option<Word> {
    let view = word.tagged(layout::OTHER)?;
    (is_foreign(view) && view.aux() == 0).then(|| view.get(TARGET))
}

/// A value of the game's as a mod gets it, unless the membrane has to see it.
#[inline(always)]
pub(crate) fn lend(vm: &mut Vm, word: Word) -> Option<Word> {
    match Loan::of(word.0) {
        Loan::Itself => Some(word),
        Loan::Text => word.object().is(flag::HAS_CROSSED).then_some(word),
        Loan::View => {
            let view = vm.try_allocate(boundary::GAMES_VIEW, 3)?;
            view.init(TARGET, word);
            view.init(DETAIL, Word::NULL);
            Some(view.word_with(layout::OTHER))
        }
        Loan::Other => None,
    }
}

/// A value of the realm `from`, as another realm, `to`, gets it.
#[inline(always)]
pub(crate) fn cross(vm: &mut Vm, from: u32, to: u32, word: Word) -> Option<Word> {
    let object = word.object();
    match Loan::of(word.0) {
        Loan::View if from != 0 => None,
        Loan::Itself | Loan::Text | Loan::View => lend(vm, word),
        Loan::Other if is_foreign(object) => (object.aux() == to).then(|| object.get(TARGET)),
        Loan::Other => (object.kind() == Kind::Opaque && object.is(flag::HAS_CROSSED)).then_some(word),
    }
}

/// A mod's value as the realm `to` gets it in place of `usual`, unless that is a deed to be noted.
#[inline(always)]
pub(crate) fn replace(vm: &mut Vm, to: u32, usual: Word, word: Word) -> Option<Word> {
    cross(vm, vm.realm(), to, word).filter(|&crossed| is_plainly_alike(usual, crossed) && !vm.is_watching())
}

/// Leaves the instruction with which a function returns in the last saved value of the continuation under it.
#[inline(always)]
pub(crate) fn note_return(continuation: Slot, ip: Ip) {
    continuation.saved(3).set(ip.word());
}

#[inline(always)]
fn cross_all<const N: usize>(vm: &mut Vm, from: u32, to: u32, mut words: [Word; N]) -> Option<[Word; N]> {
    for word in &mut words {
        *word = cross(vm, from, to, *word)?;
    }
    Some(words)
}

/// Links the frame of a pit function under a continuation. The caller is to fill in `given` registers.
#[inline(always)]
fn lay_frame(vm: &Vm, frame: Slot, ending: Ending, callee: Word, given: usize) -> Option<&'static Routine> {
    lay_frame_of(vm, frame, ending, callee, callee.as_closure()?.routine(), given)
}

#[inline(always)]
fn lay_frame_of(
    vm: &Vm,
    frame: Slot,
    ending: Ending,
    callee: Word,
    routine: &'static Routine,
    given: usize,
) -> Option<&'static Routine> {
    if !vm.has_room_for(frame, routine) {
        return None;
    }
    frame.link(Ip::continuation(ending), callee);
    if given <= routine.parameters as usize {
        std::hint::cold_path();
        frame.register(given).fill(routine.parameters as usize + 1 - given, Word::NULL);
    }
    Some(routine)
}

#[inline(always)]
fn lay_continuation<const N: usize>(link: Ip, frame: Slot, then: &'static Continuation, saved: [Word; N]) {
    frame.link(link, Word::NULL);
    frame.set(Word::raw(then));
    saved.into_iter().enumerate().for_each(|(at, word)| frame.saved(at).set(word));
}

#[inline(always)]
fn may_call_the_game<const N: usize>(vm: &Vm, call: Call<N>) -> bool {
    call.base.frame_below(call.link).words_from(vm.stack.start) <= MAX_CALLER_WORDS
}

#[inline(always)]
fn may_enter(_: &Realms, life: Life) -> bool {
    life == Life::Live
}

#[inline(always)]
fn is_unwatched(realms: &Realms, _: Life) -> bool {
    !realms.witness.scrutiny.watches
}

#[inline(always)]
fn may_return(realms: &Realms, life: Life) -> bool {
    life != Life::Over && !realms.has_undo()
}

/// Calls a function of the realm `owner`, between the game and a mod.
#[inline(always)]
pub(crate) fn call_foreign<const N: usize>(vm: &mut Vm, call: Call<N>, owner: u32, callee: Word) -> Option<Entered> {
    let (caller, frame) = (vm.realm(), call.base.frame_of_call());
    let realm = vm.find_realm(owner).filter(|_| (owner == 0) != (caller == 0))?;
    let mark = if owner == 0 { may_call_the_game(vm, call).then_some(mark(realm.steps_left))? } else { Word::NULL };
    lay_continuation(call.link, call.base, &FOREIGN, [Word::int(caller as i32), callee, mark]);
    let routine = lay_frame(vm, frame, Ending::Foreign, callee, 1 + N)?;
    frame.set(cross(vm, caller, owner, call.this)?);
    frame.set_registers(1, cross_all(vm, caller, owner, call.arguments)?);
    vm.switch_to(owner, 1, |realms, life| may_enter(realms, life) && is_unwatched(realms, life))?;
    if owner == 0 {
        vm.begin_loan(caller);
    }
    Some((routine, frame))
}

/// For a hook that has links.
#[inline(always)]
pub(crate) fn call_hook<const N: usize>(vm: &mut Vm, call: Call<N>, hook: Object) -> Option<Entered> {
    let links = (links_of(hook).0.word(), count_wrappers(hook));
    let outermost = Array(Value::of(hook.get(DETAIL))).buffer().get(1).object();
    let (entered, owner) = wrap(vm, call, &[], links, outermost, hook.get(TARGET))?;
    vm.switch_to(owner, 1, may_enter).map(|()| entered)
}

/// Readies the call of `link`, which is just under the place `above`, and gives its realm too. The call's arguments, which
/// `rest` goes on from, are as the game holds them.
#[inline(always)]
fn wrap<const N: usize>(
    vm: &mut Vm,
    call: Call<N>,
    rest: &[Word],
    (links, above): (Word, u32),
    link: Object,
    original: Word,
) -> Option<(Entered, u32)> {
    let frame = call.base.frame_of_call();
    let count = 1 + N + rest.len();
    let (next, kept) = WrapperCall::try_new_next(vm, original, links, above - 1, count)?;
    kept.init_incoming(0, call.this);
    for (at, word) in call.arguments.into_iter().enumerate() {
        kept.init_incoming(1 + at, word);
    }
    for (at, word) in rest.iter().enumerate() {
        kept.init_incoming(1 + N + at, *word);
    }

    let owner = link.aux();
    let wrapper = link.get(TARGET);
    lay_continuation(call.link, call.base, &WRAPPER, [next, wrapper]);
    let routine = (link.get(DETAIL) != Word::NULL).then(|| link.referent(DETAIL))?;
    lay_frame_of(vm, frame, Ending::Wrapper, wrapper, routine, 1 + count)?;
    frame.set_registers(0, [cross(vm, 0, owner, call.this)?, next]);
    for at in 1..count {
        frame.register(1 + at).set(cross(vm, 0, owner, kept.incoming_at(at))?);
    }
    Some(((routine, frame), owner))
}

/// Whether a call of `next` with this many arguments leaves none off, and whether it goes on to the original.
#[inline(always)]
pub(crate) fn course_of(next: Object, arguments: usize) -> (bool, bool) {
    let kept = WrapperCall::of(next.word_with(layout::OTHER));
    (kept.incoming().len() == 1 + arguments, kept.place() == 0)
}

/// `WHOLE` and `LAST` are what [`course_of`] says.
#[inline(always)]
pub(crate) fn call_next<const N: usize, const WHOLE: bool, const LAST: bool>(
    vm: &mut Vm,
    call: Call<N>,
    next: Object,
) -> Option<Entered> {
    let caller = vm.realm();
    let original = next.get(TARGET);
    let next = next.word_with(layout::OTHER);
    let kept = WrapperCall::of(next);
    let inner = call.base.frame_of_call();
    let count = if WHOLE { 1 + N } else { kept.incoming().len() };
    let is_first = kept.state() == NextState::NOT_CALLED;
    if !is_first || !(N + 1..=MOST_VALUES).contains(&count) || !may_call_the_game(vm, call) {
        return None;
    }
    lay_continuation(call.link, call.base, &NEXT, [Word::int(caller as i32), next, Word::NULL]);
    let this = kept.incoming_at(0);
    let arguments = cross_all(vm, caller, 0, call.arguments)?;
    let is_usual = |at: usize| is_plainly_alike(kept.incoming_at(1 + at), arguments[at]);
    if N > 0 && (!(0..N).all(is_usual) || vm.is_watching()) {
        return None;
    }
    let rest = if WHOLE { &[] } else { kept.incoming().get(1 + N..)? };
    if LAST {
        let routine = lay_frame(vm, inner, Ending::Next, original, count)?;
        inner.set(this);
        inner.set_registers(1, arguments);
        (1 + N..).zip(rest).for_each(|(at, word)| inner.register(at).set(*word));
        return vm.switch_to(0, 1, |_, _| true).map(|()| (routine, inner));
    }
    let call = Call { link: Ip::continuation(Ending::Next), base: inner, this, arguments };
    let links = kept.links().0.word();
    let above = kept.place();
    let link = kept.links().buffer().get(above as usize - 1).object();
    let (entered, owner) = wrap(vm, call, rest, (links, above), link, original)?;
    vm.switch_to(owner, 2, may_enter).map(|()| entered)
}

/// Starts a call of a view from the cell in hand, with what is in `outgoing`. It is for native code, whose calls have
/// no handler to choose a shortcut for them.
#[inline]
pub(crate) fn begin_call(vm: &mut Vm, view: Word) -> Option<()> {
    let view = view.tagged(layout::OTHER)?;
    let (routine, frame) = match vm.outgoing[..] {
        [this, ..] if super::variables::are_variables(Value::of(this)) => None,
        [this] => call_view(vm, view, this, []),
        [this, a] => call_view(vm, view, this, [a]),
        [this, a, b] => call_view(vm, view, this, [a, b]),
        [this, a, b, c] => call_view(vm, view, this, [a, b, c]),
        [this, a, b, c, d] => call_view(vm, view, this, [a, b, c, d]),
        _ => None,
    }?;
    vm.enter_frame(routine, frame);
    Some(())
}

#[inline(never)]
fn call_view<const N: usize>(vm: &mut Vm, view: Object, this: Word, arguments: [Word; N]) -> Option<Entered> {
    let call = Call { link: vm.ip, base: vm.frame.frame_above(vm.ip), this, arguments };
    match callee(view) {
        Callee::Hook => call_hook(vm, call, view),
        Callee::Next => match course_of(view, N) {
            (_, true) => call_next::<N, false, true>(vm, call, view),
            (_, false) => call_next::<N, false, false>(vm, call, view),
        },
        Callee::Foreign => call_foreign(vm, call, view.aux(), view.get(TARGET)),
        Callee::Unwrapped(_) | Callee::UnheardEvent | Callee::Other => None,
    }
}

pub(crate) fn ending_of(then: &'static Continuation) -> Ending {
    let known = [(&WRAPPER, Ending::Wrapper), (&NEXT, Ending::Next), (&FOREIGN, Ending::Foreign)];
    known.into_iter().find(|(it, _)| std::ptr::eq(*it, then)).map_or(Ending::Any, |(_, ending)| ending)
}

/// These three end the call under the continuation at `frame`, and give the caller its `value`.
#[inline(always)]
pub(crate) fn end_wrapper(vm: &mut Vm, frame: Slot, value: Word) -> Option<Word> {
    let kept = WrapperCall::of(frame.saved(0).get());
    let outcome = kept.outcome();
    let yields_next = value == Word::NULL && kept.state() == NextState::RETURNED;
    let value = if yields_next { outcome } else { cross(vm, vm.realm(), 0, value)? };
    if !is_plainly_alike(outcome, value) {
        return None;
    }
    vm.switch_to(0, -1, |realms, life| !realms.has_undo() && is_unwatched(realms, life)).map(|()| value)
}

#[inline(always)]
pub(crate) fn end_next(vm: &mut Vm, frame: Slot, value: Word) -> Option<Word> {
    let caller = frame.saved(0).get().0 as u32;
    let mod_pays = frame.saved(2).get() != Word::NULL;
    if mod_pays {
        return None;
    }
    WrapperCall::of(frame.saved(1).get()).try_note_return(value)?;
    let crossed = cross(vm, 0, caller, value)?;
    vm.switch_to(caller, -1, may_return).map(|()| crossed)
}

#[inline(always)]
pub(crate) fn end_foreign(vm: &mut Vm, frame: Slot, value: Word) -> Option<Word> {
    let caller = frame.saved(0).get().0 as u32;
    let owner = vm.realm();
    let crossed = cross(vm, owner, caller, value).filter(|_| caller != owner)?;
    vm.switch_to(caller, -1, |realms, life| may_return(realms, life) && is_unwatched(realms, life))?;
    vm.cx().repay(owner, Value::of(frame.saved(2).get()));
    Some(crossed)
}
