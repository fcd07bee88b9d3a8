//! Comparisons, jumps and loops.

use super::arithmetic::int_operands;
use super::{Ip, Slot, Vm, Word, get, give, go, go_if_fuelled, pause, raised, slow, source};
use crate::interpreter::step::advance;
use sandpit_format::layout;

/// What is done with a test's verdict.
pub(crate) trait Verdict {
    fn act(ip: Ip, frame: Slot, vm: &mut Vm, holds: bool);
}

/// Puts it, or its opposite, in a register.
pub(crate) struct Keep<const SENSE: bool>;
/// Jumps if it is `SENSE`. A jump `BACK` is charged for.
pub(crate) struct Branch<const SENSE: bool, const BACK: bool>;

impl<const SENSE: bool> Verdict for Keep<SENSE> {
    #[inline(always)]
    fn act(ip: Ip, frame: Slot, vm: &mut Vm, holds: bool) {
        give(ip, frame, vm, Word::logical(holds == SENSE))
    }
}

impl<const SENSE: bool, const BACK: bool> Verdict for Branch<SENSE, BACK> {
    #[inline(always)]
    fn act(ip: Ip, frame: Slot, vm: &mut Vm, holds: bool) {
        if holds == SENSE { jump::<BACK>(ip, frame, vm) } else { go(ip.next(), frame, vm) }
    }
}

#[inline(always)]
pub(crate) fn jump<const BACK: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (target, cost) = ip.target();
    if !BACK {
        return go(target, frame, vm);
    }
    vm.hot.fuel -= cost;
    go_if_fuelled(target, frame, vm)
}

pub(crate) trait Test {
    fn holds<T: PartialOrd>(left: T, right: T) -> bool;
}

macro_rules! tests {
    ($($name:ident $operator:tt,)*) => {$(
        pub(crate) struct $name;

        impl Test for $name {
            #[inline(always)]
            fn holds<T: PartialOrd>(left: T, right: T) -> bool {
                left $operator right
            }
        }
    )*};
}

tests!(Equal ==, Less <, LessEqual <=, Greater >, GreaterEqual >=,);

pub(crate) fn ints<T: Test, V: Verdict, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match int_operands::<B, C>(ip, frame) {
        Some((left, right)) => V::act(ip, frame, vm, T::holds(left, right)),
        None => slow(ip, frame, vm),
    }
}

pub(crate) fn numbers<T: Test, V: Verdict, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match (source::<B>(ip, frame, ip.b).as_number(), source::<C>(ip, frame, ip.c).as_number()) {
        (Some(left), Some(right)) => V::act(ip, frame, vm, T::holds(left, right)),
        _ => slow(ip, frame, vm),
    }
}

/// For a small integer and any number, as a position and the edge that it is tested against often are.
pub(crate) fn mixed<T: Test, V: Verdict, const INT_FIRST: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (int, other) = if INT_FIRST { (ip.b, ip.c) } else { (ip.c, ip.b) };
    match (get(frame, int).as_int().map(f64::from), get(frame, other).as_number()) {
        (Some(int), Some(other)) if INT_FIRST => V::act(ip, frame, vm, T::holds(int, other)),
        (Some(int), Some(other)) => V::act(ip, frame, vm, T::holds(other, int)),
        _ => slow(ip, frame, vm),
    }
}

/// For a site that has met texts, which are most often single characters.
pub(crate) fn texts<T: Test, V: Verdict, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let tiny = |word: Word| word.tagged(layout::TEXT)?.tiny_text();
    match tiny(source::<B>(ip, frame, ip.b)).zip(tiny(source::<C>(ip, frame, ip.c))) {
        Some((left, right)) => V::act(ip, frame, vm, T::holds(left, right)),
        None => compare::<V, B, C>(ip, frame, vm),
    }
}

/// Equality with null or a logical, which only the same word can satisfy.
pub(crate) fn identical<V: Verdict, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    V::act(ip, frame, vm, source::<B>(ip, frame, ip.b) == source::<C>(ip, frame, ip.c))
}

/// Equality of any two values. `TEXTS` keeps the profile honest while it says that there have been only texts.
pub(crate) fn equal<V: Verdict, const TEXTS: bool, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (left, right) = (source::<B>(ip, frame, ip.b), source::<C>(ip, frame, ip.c));
    if TEXTS && !(left.has_tag(layout::TEXT) && right.has_tag(layout::TEXT)) {
        return slow(ip, frame, vm);
    }
    match left.plainly_equals(right) {
        Some(holds) => V::act(ip, frame, vm, holds),
        None => compare::<V, B, C>(ip, frame, vm),
    }
}

/// Any comparison, by way of the operator itself. Its verdict on `!=` is already the opposite.
#[inline(never)]
pub(crate) fn compare<V: Verdict, const B: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    pause(ip, frame, vm);
    let (left, right) = (source::<B>(ip, frame, ip.b), source::<C>(ip, frame, ip.c));
    match vm.cx().compare(ip.op, crate::Value::of(left), crate::Value::of(right)) {
        Ok(holds) => V::act(ip, frame, vm, holds != (ip.op == sandpit_format::opcode::Op::NotEqual)),
        Err(_) => raised(ip, frame, vm),
    }
}

pub(crate) fn truth<V: Verdict, const LOGICAL: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match get(frame, ip.b) {
        Word::TRUE => V::act(ip, frame, vm, true),
        Word::FALSE => V::act(ip, frame, vm, false),
        _ if LOGICAL => slow(ip, frame, vm),
        other => V::act(ip, frame, vm, other.is_truthy()),
    }
}

/// `i += constant`, and then the next cell's jump back while `i` passes a test: the end of a counting loop.
pub(crate) fn count<T: Test, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let test = ip.next();
    let counter = get(frame, ip.b).as_int().and_then(|counter| counter.checked_add(ip.x() as i32));
    let Some(counter) = counter else { return slow(ip, frame, vm) };
    frame.register(ip.a).set(Word::int(counter));
    match source::<C>(test, frame, test.c).as_int() {
        Some(limit) => Branch::<true, true>::act(test, frame, vm, T::holds(counter, limit)),
        None => go(test, frame, vm),
    }
}

/// A pass of a `for…of` over an array.
pub(crate) fn each_element<const FIRST: bool, const ONLY_ARRAYS: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some(array) = get(frame, ip.b).tagged(layout::ARRAY) else {
        return if ONLY_ARRAYS { slow(ip, frame, vm) } else { each_lent::<FIRST>(ip, frame, vm) };
    };
    let index = index::<FIRST>(ip, frame);
    take::<FIRST>(ip, frame, vm, index, (index < array.aux()).then(|| array.get(1).object().get(1 + index as usize)))
}

#[inline(never)]
fn each_lent<const FIRST: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let index = index::<FIRST>(ip, frame);
    match super::views::nth(ip, vm, get(frame, ip.b), index) {
        Some(element) => take::<FIRST>(ip, frame, vm, index, element),
        None => each::<FIRST>(ip, frame, vm),
    }
}

#[inline(always)]
fn index<const FIRST: bool>(ip: Ip, frame: Slot) -> u32 {
    if FIRST { 0 } else { frame.plus(usize::from(ip.b) + 1).get().0 as u32 }
}

#[inline(always)]
fn take<const FIRST: bool>(ip: Ip, frame: Slot, vm: &mut Vm, index: u32, element: Option<Word>) {
    let Some(element) = element else { return go_round::<FIRST>(ip, frame, vm, false) };
    frame.plus(usize::from(ip.b) + 1).set(Word::int(index as i32 + 1));
    frame.plus(ip.c.into()).set(Word::int(index as i32));
    frame.register(ip.a).set(element);
    go_round::<FIRST>(ip, frame, vm, true)
}

#[inline(never)]
fn each<const FIRST: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    pause(ip, frame, vm);
    match advance(vm.cx(), ip, frame) {
        Ok(more) => go_round::<FIRST>(ip, frame, vm, more),
        Err(_) => raised(ip, frame, vm),
    }
}

#[inline(always)]
fn go_round<const FIRST: bool>(ip: Ip, frame: Slot, vm: &mut Vm, more: bool) {
    if FIRST {
        Branch::<false, false>::act(ip, frame, vm, more)
    } else {
        Branch::<true, true>::act(ip, frame, vm, more)
    }
}
