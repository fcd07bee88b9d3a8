//! What the other handlers turn to when they meet a view, before they give up on it.

use super::access::{self, cached, store};
use super::calls::{self, MANY, argument, enter, is_known};
use super::{Ip, Slot, Vm, Word, get, give, go_if_fuelled, slow, source};
use crate::Value;
use crate::heap::Object;
use crate::interpreter::Ending;
use crate::membrane::Variables;
use crate::membrane::quick::{self, Call, Callee, Entered};
use crate::world::Routine;
use sandpit_format::layout;
use sandpit_format::profile::seen;

/// The owner and target of a view across a mod's boundary, once the profile knows that the cell meets such things.
#[inline(always)]
fn foreign(ip: Ip, subject: Word) -> Option<(u32, Word)> {
    quick::foreign(subject).filter(|_| ip.seen() & seen::OTHER != 0)
}

/// Notes in the profile what has crossed.
#[inline(always)]
pub(super) fn noted(ip: Ip, value: Word) -> Word {
    ip.add_crossings(sandpit_format::boundary::crossed::sort_of(value.0));
    value
}

/// For a site that has met a view, which is most often a mod's view of the game's record.
pub(crate) fn get_field(ip: Ip, frame: Slot, vm: &mut Vm) {
    let record = quick::of_the_games(get(frame, ip.b)).and_then(|target| target.tagged(layout::RECORD));
    match record.and_then(|record| quick::lend(vm, noted(ip, record.get(cached::<false>(ip, record)?)))) {
        Some(value) => give(ip, frame, vm, value),
        None => access::get_field(ip, frame, vm),
    }
}

/// A field that has to cross, or that the cell has not cached.
#[inline(always)]
pub(super) fn field(ip: Ip, vm: &mut Vm, subject: Word) -> Option<Word> {
    let (owner, target) = foreign(ip, subject)?;
    let record = target.tagged(layout::RECORD)?;
    let value = cached::<false>(ip, record).map(|at| record.get(at)).or_else(|| ip.site().read(record))?;
    quick::cross(vm, owner, vm.realm(), noted(ip, value))
}

/// The record of a file's names, if that is what `target` shows and the cell's field is one of its `var`s.
#[inline(never)]
fn holder_of_var(ip: Ip, target: Word) -> Option<Object> {
    let variables = Variables::of(Value::of(target))?;
    variables.is_var(ip.site().key.text())?.then(|| variables.record().0.object())
}

#[inline(never)]
pub(super) fn set_field(ip: Ip, frame: Slot, vm: &mut Vm, value: Word) {
    let write = foreign(ip, get(frame, ip.b)).and_then(|(owner, target)| {
        let record = target.tagged(layout::RECORD).or_else(|| holder_of_var(ip, target))?;
        let at = cached::<true>(ip, record)?;
        Some((record, at, quick::replace(vm, owner, record.get(at), value)?))
    });
    match write {
        Some((record, at, value)) => store(ip, frame, vm, record, at, noted(ip, value)),
        None => slow(ip, frame, vm),
    }
}

#[inline(always)]
pub(super) fn element(ip: Ip, vm: &mut Vm, subject: Word, key: Word) -> Option<Word> {
    let (owner, target) = foreign(ip, subject)?;
    let value = Value::of(target).as_array()?.get(key.as_int()? as usize)?;
    quick::cross(vm, owner, vm.realm(), noted(ip, value.word()))
}

/// The buffer and word of an element of the game's array, and what a mod's value becomes there.
#[inline(always)]
pub(super) fn element_write(ip: Ip, vm: &mut Vm, [subject, key, value]: [Word; 3]) -> Option<(Object, usize, Word)> {
    let array = access::writable_array(quick::of_the_games(subject)?)?;
    let index = u32::try_from(key.as_int()?).ok().filter(|index| *index < array.aux())?;
    let (buffer, at) = (array.get(1).object(), 1 + index as usize);
    Some((buffer, at, noted(ip, quick::replace(vm, 0, buffer.get(at), value)?)))
}

/// An element of the game's array, `Some(None)` past its end, or `None` for anything else.
#[inline(always)]
pub(super) fn nth(ip: Ip, vm: &mut Vm, subject: Word, index: u32) -> Option<Option<Word>> {
    let array = Value::of(quick::of_the_games(subject)?).as_array()?;
    array.get(index as usize).map_or(Some(None), |element| quick::lend(vm, noted(ip, element.word())).map(Some))
}

#[inline(always)]
fn proceed(ip: Ip, frame: Slot, vm: &mut Vm, entered: Option<Entered>) {
    let Some((routine, inner)) = entered else { return slow(ip, frame, vm) };
    match ip.site().last_routine.confirm(routine) {
        Some(foreseen) => begin(foreseen, inner, vm),
        None => begin_unforeseen(routine, inner, vm),
    }
}

#[inline(always)]
fn begin(routine: &Routine, frame: Slot, vm: &mut Vm) {
    vm.hot.fuel -= i64::from(routine.cost);
    go_if_fuelled(routine.entry.get(), frame, vm)
}

#[inline(never)]
fn begin_unforeseen(routine: &Routine, frame: Slot, vm: &mut Vm) {
    begin(routine, frame, vm)
}

/// A call with more arguments than a cell can name is left to the slow path.
#[inline(always)]
fn gather<const N: usize>(ip: Ip, frame: Slot, this: Word) -> Option<Call<N>> {
    let arguments = || std::array::from_fn(|at| argument(ip, frame, at));
    (N < MANY).then(|| Call { link: ip, base: frame.frame_above(ip), this, arguments: arguments() })
}

/// For a site that has met a hook that no mod wraps.
pub(crate) fn call_unwrapped<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let original = get(frame, ip.b).tagged(layout::OTHER).and_then(quick::unwrapped);
    let closure = original.and_then(|original| original.tagged(layout::FUNCTION));
    match original.zip(closure.and_then(|closure| ip.site().last_routine.of(closure))) {
        Some((original, routine)) => enter::<N>(ip, frame, vm, original, routine, Word::NULL),
        None => call::<N>(ip, frame, vm),
    }
}

/// For a site that has met a hook with wrappers.
pub(crate) fn call_wrapped<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match get(frame, ip.b).tagged(layout::OTHER).filter(|object| quick::is_wrapped(*object)) {
        Some(hook) => call_hook::<N, false>(ip, frame, vm, hook, Word::NULL),
        None => call_unwrapped::<N>(ip, frame, vm),
    }
}

/// For a site that has met a `next`.
pub(crate) fn call_onward<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match get(frame, ip.b).tagged(layout::OTHER).filter(|object| quick::is_next(*object)) {
        Some(next) => choose_course::<N>(ip, frame, vm, next),
        None => call::<N>(ip, frame, vm),
    }
}

/// For a site that has met any other view.
#[inline(never)]
pub(crate) fn call<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match get(frame, ip.b).tagged(layout::OTHER) {
        Some(object) => call_object::<N>(ip, frame, vm, object, Word::NULL),
        None => calls::call::<N>(ip, frame, vm),
    }
}

/// Each sort of view has a handler to itself, so that none has more to keep in registers than it needs.
#[inline(always)]
pub(super) fn call_object<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, object: Object, this: Word) {
    match quick::callee(object) {
        Callee::Unwrapped(original) => match original.tagged(layout::FUNCTION) {
            Some(closure) if ip.seen() & seen::HOOK != 0 && is_known(ip, closure.aux()) => {
                ip.site().last_routine.confirm(Routine::of(closure));
                enter::<N>(ip, frame, vm, original, Routine::of(closure), this)
            }
            _ => slow(ip, frame, vm),
        },
        _ if ip.seen() & seen::MANY_CALLEES == 0 => slow(ip, frame, vm),
        Callee::Hook if ip.seen() & seen::WRAPPED == 0 => slow(ip, frame, vm),
        Callee::Hook => call_hook::<N, true>(ip, frame, vm, object, this),
        Callee::Next => choose_course::<N>(ip, frame, vm, object),
        Callee::UnheardEvent => give(ip, frame, vm, Word::NULL),
        Callee::Foreign => call_foreign::<N>(ip, frame, vm, object, this),
        Callee::Other => slow(ip, frame, vm),
    }
}

#[inline(always)]
fn choose_course<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, next: Object) {
    match quick::course_of(next, N) {
        (true, true) => call_next::<N, true, true>(ip, frame, vm, next),
        (true, false) => call_next::<N, true, false>(ip, frame, vm, next),
        (false, true) => call_next::<N, false, true>(ip, frame, vm, next),
        (false, false) => call_next::<N, false, false>(ip, frame, vm, next),
    }
}

#[inline(never)]
fn call_hook<const N: usize, const THIS: bool>(ip: Ip, frame: Slot, vm: &mut Vm, hook: Object, this: Word) {
    let Some(call) = gather::<N>(ip, frame, if THIS { this } else { Word::NULL }) else { return slow(ip, frame, vm) };
    let Some((routine, inner)) = quick::call_hook(vm, call, hook) else { return slow(ip, frame, vm) };
    match ip.site().last_routine.confirm(routine).filter(|_| ip.site().knows_length_of_chain(hook)) {
        Some(foreseen) => begin(foreseen, inner, vm),
        None => begin_new_chain(ip, inner, vm, hook),
    }
}

#[inline(never)]
fn begin_new_chain(ip: Ip, frame: Slot, vm: &mut Vm, hook: Object) {
    ip.site().note_chain(hook);
    begin(frame.routine(), frame, vm)
}

#[inline(never)]
fn call_next<const N: usize, const WHOLE: bool, const LAST: bool>(ip: Ip, frame: Slot, vm: &mut Vm, next: Object) {
    let Some(call) = gather::<N>(ip, frame, Word::NULL) else { return slow(ip, frame, vm) };
    let entered = quick::call_next::<N, WHOLE, LAST>(vm, call, next);
    proceed(ip, frame, vm, entered)
}

#[inline(never)]
fn call_foreign<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, view: Object, this: Word) {
    let Some(call) = gather::<N>(ip, frame, this) else { return slow(ip, frame, vm) };
    let entered = quick::call_foreign(vm, call, view.aux(), view.get(layout::view::TARGET));
    proceed(ip, frame, vm, entered)
}

#[inline(never)]
pub(super) fn call_method<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let this = get(frame, ip.b);
    let method =
        foreign(ip, this).and_then(|(owner, target)| Some((owner, ip.site().read(target.tagged(layout::RECORD)?)?)));
    let Some((call, (owner, callee))) = gather::<N>(ip, frame, this).zip(method) else { return slow(ip, frame, vm) };
    let entered = quick::call_foreign(vm, call, owner, callee);
    proceed(ip, frame, vm, entered)
}

/// For a function that has returned through a membrane. Knowing the ending by its address saves waiting for its cell.
pub(crate) fn give_back<const B: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (link, outer) = (Ip::caller(frame).0, frame.continuation_below());
    match link {
        _ if link == Ip::continuation(Ending::Next) => end_next(hand_over::<B>(ip, frame, Ending::Next), outer, vm),
        _ if link == Ip::continuation(Ending::Wrapper) => {
            end_wrapper(hand_over::<B>(ip, frame, Ending::Wrapper), outer, vm)
        }
        _ if link == Ip::continuation(Ending::Foreign) => {
            end_foreign(hand_over::<B>(ip, frame, Ending::Foreign), outer, vm)
        }
        _ => calls::give_back::<B>(ip, frame, vm),
    }
}

/// Gives the result to the continuation under the frame, and says where that goes on.
#[inline(always)]
fn hand_over<const B: bool>(ip: Ip, frame: Slot, ending: Ending) -> Ip {
    let outer = frame.continuation_below();
    quick::note_return(outer, ip);
    outer.result().set(source::<B>(ip, frame, ip.b));
    Ip::continuation(ending).next()
}

/// Each ending has its code twice, because a result that is no object needs so few registers.
macro_rules! endings {
    ($($name:ident),*) => {$(
        #[inline(never)]
        pub(crate) fn $name(ip: Ip, frame: Slot, vm: &mut Vm) {
            #[inline(never)]
            fn with_object(ip: Ip, frame: Slot, vm: &mut Vm) {
                end(ip, frame, vm, result(frame), quick::$name)
            }
            match result(frame) {
                value if value.0 < layout::TEXT => end(ip, frame, vm, value, quick::$name),
                _ => with_object(ip, frame, vm),
            }
        }
    )*};
}

endings!(end_wrapper, end_next, end_foreign);

#[inline(always)]
fn result(frame: Slot) -> Word {
    frame.result().get()
}

#[inline(always)]
fn end(ip: Ip, frame: Slot, vm: &mut Vm, value: Word, shortcut: fn(&mut Vm, Slot, Word) -> Option<Word>) {
    let Some(value) = shortcut(vm, frame, value) else { return super::resume(ip, frame, vm) };
    let (link, outer) = Ip::caller(frame);
    outer.register(link.a).set(value);
    go_if_fuelled(link.next(), outer, vm)
}
