//! `resume`, `done` and `yield`, without the bindings. `N` is the number of arguments, which is at most one.

use super::calls::{argument, call_member};
use super::{Ip, Slot, Vm, Word, get, give, go_if_fuelled, pause, raised};
use crate::interpreter::control::Progress;
use crate::{BuiltinId, Coroutine, Value};

pub(crate) const RESUME: BuiltinId = BuiltinId::named("coroutine.resume").expect("it is declared");
pub(crate) const DONE: BuiltinId = BuiltinId::named("coroutine.done").expect("it is declared");
pub(crate) const YIELD: BuiltinId = BuiltinId::named("coroutine.yield").expect("it is declared");

/// The receiver, if it is a coroutine, and the cost of the member that the site met first.
#[inline(always)]
fn receiver<'v>(ip: Ip, frame: Slot) -> Option<(Coroutine<'v>, i64)> {
    Some((Coroutine::of(Value::of(get(frame, ip.b)))?, ip.site().members().next()?.1.cost))
}

#[inline(always)]
fn passed<const N: usize>(ip: Ip, frame: Slot) -> Word {
    if N == 0 { Word::NULL } else { argument(ip, frame, 0) }
}

#[inline(always)]
fn switch(ip: Ip, frame: Slot, vm: &mut Vm, cost: i64, work: impl FnOnce(&mut Vm) -> Progress) {
    pause(ip, frame, vm);
    vm.hot.fuel -= cost;
    let Ok(Some(value)) = work(vm) else { return raised(ip, frame, vm) };
    vm.frame.register(vm.ip.a).set(value);
    go_if_fuelled(vm.ip.next(), vm.frame, vm)
}

pub(crate) fn resume<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match receiver(ip, frame).filter(|(coroutine, _)| coroutine.is_suspended()) {
        Some((it, cost)) => switch(ip, frame, vm, cost, |vm| vm.resume_coroutine(it.0.word(), passed::<N>(ip, frame))),
        None => call_member::<N>(ip, frame, vm),
    }
}

pub(crate) fn done(ip: Ip, frame: Slot, vm: &mut Vm) {
    match receiver(ip, frame).filter(|(_, cost)| *cost <= vm.hot.fuel) {
        Some((coroutine, cost)) => {
            vm.hot.fuel -= cost;
            give(ip, frame, vm, Word::logical(coroutine.is_done()))
        }
        None => call_member::<0>(ip, frame, vm),
    }
}

pub(crate) fn suspend<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let cost = ip.site().builtin.map_or(0, |builtin| builtin.cost);
    switch(ip, frame, vm, cost, |vm| vm.suspend_coroutine(passed::<N>(ip, frame)))
}
