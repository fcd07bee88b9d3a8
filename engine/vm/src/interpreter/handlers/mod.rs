//! The fast handlers. This is the hottest code in the console, and the one place for tricks.
//!
//! Each ends by calling another handler with the same three arguments, which an optimized build turns into a jump. To
//! keep that so, a handler never lends out the address of a local. One that calls nothing else needs no stack frame
//! either, so anything unusual is left to [`slow`], before anything has been changed.

pub(super) mod access;
pub(super) mod arithmetic;
pub(super) mod calls;
pub(super) mod coroutines;
pub(super) mod flow;
pub(super) mod making;
pub(super) mod views;

pub(super) use views::{end_foreign, end_next, end_wrapper};

use super::cell::Ip;
use crate::heap::Slot;
use crate::word::Word;
use crate::{Cx, Result, Run, Value, Vm};

#[inline(always)]
fn go(ip: Ip, frame: Slot, vm: &mut Vm) {
    if cfg!(tail_calls) { ip.handler()(ip, frame, vm) } else { pause(ip, frame, vm) }
}

/// Returns to the loop in `run`.
#[inline(always)]
pub(super) fn pause(ip: Ip, frame: Slot, vm: &mut Vm) {
    (vm.ip, vm.frame) = (ip, frame);
}

/// Goes on after something that may have used up the fuel.
#[inline(always)]
fn go_if_fuelled(ip: Ip, frame: Slot, vm: &mut Vm) {
    if vm.hot.fuel >= 0 { go(ip, frame, vm) } else { pause(ip, frame, vm) }
}

#[inline(always)]
fn get(frame: Slot, register: u16) -> Word {
    frame.plus(register.into()).get()
}

/// A register or, if `CONSTANT`, the cell's constant.
#[inline(always)]
fn source<const CONSTANT: bool>(ip: Ip, frame: Slot, register: u16) -> Word {
    if CONSTANT { Word(ip.x()) } else { get(frame, register) }
}

/// Ends an instruction with its result.
#[inline(always)]
fn give(ip: Ip, frame: Slot, vm: &mut Vm, result: Word) {
    frame.register(ip.a).set(result);
    go(ip.next(), frame, vm)
}

#[inline(always)]
fn give_or_slow(ip: Ip, frame: Slot, vm: &mut Vm, result: Option<Word>) {
    match result {
        Some(result) => give(ip, frame, vm, result),
        None => slow(ip, frame, vm),
    }
}

/// Ends an instruction by way of code that may disrupt, allocate or charge.
#[inline(always)]
fn delegate(ip: Ip, frame: Slot, vm: &mut Vm, work: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>) {
    pause(ip, frame, vm);
    let Ok(result) = work(vm.cx()) else { return raised(ip, frame, vm) };
    frame.register(ip.a).set(result.word());
    go_if_fuelled(ip.next(), frame, vm)
}

/// As [`delegate`], for an instruction with no result.
#[inline(always)]
fn perform(ip: Ip, frame: Slot, vm: &mut Vm, work: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<()>) {
    pause(ip, frame, vm);
    if work(vm.cx()).is_ok() { go_if_fuelled(ip.next(), frame, vm) } else { raised(ip, frame, vm) }
}

/// Runs `work` with the VM's own `ip` and `frame`, and goes on from wherever that leaves them.
#[inline(always)]
fn off_path(ip: Ip, frame: Slot, vm: &mut Vm, work: fn(&mut Vm)) {
    pause(ip, frame, vm);
    work(vm);
    if vm.state == Run::Paused {
        go_if_fuelled(vm.ip, vm.frame, vm)
    }
}

#[cold]
#[inline(never)]
pub(super) fn slow(ip: Ip, frame: Slot, vm: &mut Vm) {
    off_path(ip, frame, vm, Vm::step)
}

#[inline(never)]
fn raised(ip: Ip, frame: Slot, vm: &mut Vm) {
    off_path(ip, frame, vm, Vm::follow_raised)
}

pub(super) fn region(ip: Ip, frame: Slot, vm: &mut Vm) {
    off_path(ip, frame, vm, Vm::visit_region)
}

pub(super) fn translate(ip: Ip, frame: Slot, vm: &mut Vm) {
    off_path(ip, frame, vm, Vm::translate)
}

pub(super) fn superseded(ip: Ip, frame: Slot, vm: &mut Vm) {
    off_path(ip, frame, vm, Vm::pass_to_successor)
}

/// For a cell that a debugger watches: as the start of a line, as a breakpoint, or for what it may write.
pub(crate) fn trap<const LINE: bool, const BREAK: bool, const WRITE: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    off_path(ip, frame, vm, |vm| vm.spring_trap(LINE, BREAK, WRITE))
}

/// The call of the continuation at `frame` has returned.
#[inline(never)]
pub(super) fn resume(ip: Ip, frame: Slot, vm: &mut Vm) {
    if frame != vm.first_frame() {
        return off_path(ip, frame, vm, Vm::resume);
    }
    (vm.state, vm.result) = (Run::Done, frame.result().get());
    pause(ip, frame, vm)
}
