//! Calls and returns. `N` is the number of arguments, up to four; [`MANY`] means that the site lists them.

use super::{Ip, Slot, Vm, Word, delegate, get, give, go, go_if_fuelled, slow, source, views};
use crate::interpreter::stack::SLACK;
use crate::world::{Builtin, Routine};
use crate::{Arguments, BuiltinId, Value, membrane};
use sandpit_format::layout::{self, BUILTIN_BIT, FRAME_LINK, Kind};
use sandpit_format::profile::seen;

pub(crate) const MANY: usize = 5;
/// The most arguments that a built-in can be given here. They go in the stack's slack, after their count and receiver.
pub(crate) const MOST_FOR_BUILTIN: usize = SLACK - FRAME_LINK - 2;

#[inline(always)]
pub(super) fn argument(ip: Ip, frame: Slot, index: usize) -> Word {
    get(frame, (ip.x() >> (16 * index)) as u16)
}

/// Copies the arguments, or at least the first `wanted`, and says how many that was.
#[inline(always)]
fn pass<const N: usize>(ip: Ip, frame: Slot, to: Slot, wanted: usize) -> usize {
    if N == MANY {
        let registers = &ip.site().registers;
        let count = registers.len().min(wanted);
        registers.iter().take(count).enumerate().for_each(|(at, register)| to.plus(at).set(get(frame, *register)));
        return count;
    }
    let packed = ip.x();
    (0..N).for_each(|at| to.plus(at).set(get(frame, (packed >> (16 * at)) as u16)));
    N
}

#[inline(always)]
pub(super) fn enter<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, closure: Word, routine: &Routine, this: Word) {
    let inner = frame.plus(ip.c.into());
    if inner.plus(routine.registers as usize).0 > vm.hot.stack_end {
        return slow(ip, frame, vm);
    }
    inner.link(ip, closure);
    inner.set(this);
    let parameters = routine.parameters as usize;
    let given = pass::<N>(ip, frame, inner.plus(1), parameters);
    vm.hot.fuel -= i64::from(routine.cost);
    if given < parameters { enter_short(ip, inner, vm) } else { go_if_fuelled(routine.entry.get(), inner, vm) }
}

/// Finishes a call that left some arguments out.
#[inline(never)]
fn enter_short(ip: Ip, inner: Slot, vm: &mut Vm) {
    let (routine, given) = (inner.routine(), ip.site().registers.len());
    inner.plus(1 + given).fill(routine.parameters as usize - given, Word::NULL);
    go_if_fuelled(routine.entry.get(), inner, vm)
}

/// Whether a callee is a pit function that the profile allows for.
#[inline(always)]
pub(super) fn is_known(ip: Ip, function: u32) -> bool {
    function & BUILTIN_BIT == 0 && (ip.site().knows(function) || ip.seen() & seen::MANY_CALLEES != 0)
}

#[inline(always)]
fn call_value<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, callee: Word, this: Word) {
    match callee.tagged(layout::FUNCTION) {
        Some(closure) if is_known(ip, closure.aux()) => enter::<N>(ip, frame, vm, callee, Routine::of(closure), this),
        Some(_) => slow(ip, frame, vm),
        None => call_other::<N>(ip, frame, vm, callee, this),
    }
}

#[inline(never)]
fn call_other<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, callee: Word, this: Word) {
    match callee.tagged(layout::OTHER).filter(|_| ip.seen() & seen::VIEW != 0) {
        Some(object) => views::call_object::<N>(ip, frame, vm, object, this),
        None => slow(ip, frame, vm),
    }
}

#[inline(never)]
pub(crate) fn call<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    call_value::<N>(ip, frame, vm, get(frame, ip.b), Word::NULL)
}

pub(crate) fn call_with<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    call_value::<N>(ip, frame, vm, get(frame, ip.b), get(frame, ip.site().constant.0 as u16))
}

pub(crate) const CALL: BuiltinId = BuiltinId::named("call").expect("it is declared");

/// The built-in `call`, of a pit function.
pub(crate) fn call_as(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (site, callee, inner) = (ip.site(), argument(ip, frame, 0), frame.plus(ip.c.into()));
    let routine = callee.tagged(layout::FUNCTION).filter(|closure| is_known(ip, closure.aux())).map(Routine::of);
    let Some(routine) = routine.filter(|routine| inner.plus(routine.registers as usize).0 <= vm.hot.stack_end) else {
        return slow(ip, frame, vm);
    };
    inner.link(ip, callee);
    for at in 0..=routine.parameters as usize {
        inner.plus(at).set(site.registers.get(1 + at).map_or(Word::NULL, |register| get(frame, *register)));
    }
    // The binding charges a step for each argument that it passes on.
    vm.hot.fuel -= site.builtin.map_or(0, |it| it.cost) + site.registers.len() as i64 - 2 + i64::from(routine.cost);
    go_if_fuelled(routine.entry.get(), inner, vm)
}

pub(crate) fn call_function<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let closure = ip.site().constant;
    enter::<N>(ip, frame, vm, closure, Routine::of_static(closure.object()), Word::NULL)
}

pub(crate) fn call_method<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let receiver = get(frame, ip.b);
    let Some(record) = receiver.tagged(layout::RECORD) else { return call_member::<N>(ip, frame, vm) };
    match ip.site().read(record) {
        Some(callee) => call_value::<N>(ip, frame, vm, callee, receiver),
        None => slow(ip, frame, vm),
    }
}

/// A declared method of a map, a blob or an opaque value.
#[inline(never)]
pub(crate) fn call_member<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let receiver = get(frame, ip.b);
    let member = Value::of(receiver).class().and_then(|class| ip.site().known_member(class));
    match member.filter(|member| member.is_plain_method && (N < MANY || ip.site().registers.len() <= MOST_FOR_BUILTIN))
    {
        Some(member) => invoke::<N>(ip, frame, vm, member, Some(receiver)),
        None => views::call_method::<N>(ip, frame, vm),
    }
}

#[inline(always)]
fn invoke<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm, builtin: &Builtin, receiver: Option<Word>) {
    let (start, leading) = (frame.plus(ip.c.into()), usize::from(receiver.is_some()));
    receiver.inspect(|receiver| start.plus(1).set(*receiver));
    start.set(Word((leading + pass::<N>(ip, frame, start.plus(1 + leading), usize::MAX)) as u64));
    vm.hot.fuel -= builtin.cost;
    delegate(ip, frame, vm, |cx| (builtin.entry)(cx, Arguments::at(start)).into_result().map(Value::of))
}

/// `HANDLE` is a call on an endowment.
pub(crate) fn call_builtin<const N: usize, const HANDLE: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let site = ip.site();
    let Some(builtin) = site.builtin else { return slow(ip, frame, vm) };
    invoke::<N>(ip, frame, vm, builtin, HANDLE.then_some(site.constant))
}

/// For an intrinsic with no shortcut, whose profile must hear of the first double that it is given.
pub(crate) fn call_without_floats<const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    for &register in &ip.site().registers {
        if get(frame, register).is_float() {
            return slow(ip, frame, vm);
        }
    }
    call_builtin::<N, false>(ip, frame, vm)
}

pub(crate) fn give_back<const B: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let value = source::<B>(ip, frame, ip.b);
    let (link, outer) = Ip::caller(frame);
    outer.register(link.a).set(value);
    go(link.next(), outer, vm)
}

/// The fast path of an intrinsic. `None` leaves it to the binding.
pub(crate) trait Shortcut {
    /// `seen` is the profile so far, which the result must not contradict.
    fn apply(first: Word, second: Word, seen: u8) -> Option<Word>;
}

pub(crate) fn intrinsic<S: Shortcut, const N: usize>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let second = if N == 2 { argument(ip, frame, 1) } else { Word::NULL };
    match S::apply(argument(ip, frame, 0), second, ip.seen()) {
        Some(result) => give(ip, frame, vm, result),
        None => slow(ip, frame, vm),
    }
}

macro_rules! shortcuts {
    ($($name:ident($first:pat_param, $second:pat_param, $seen:pat_param) $result:expr;)*) => {$(
        pub(crate) struct $name;

        impl Shortcut for $name {
            #[inline(always)]
            fn apply($first: Word, $second: Word, $seen: u8) -> Option<Word> {
                $result
            }
        }
    )*};
}

#[inline(always)]
fn float(word: Word, seen: u8) -> Option<f64> {
    word.as_number().filter(|_| seen & seen::FLOAT != 0)
}

/// Rounds to a small integer, by correcting the cast's rounding towards zero.
#[inline(always)]
fn rounded(word: Word, seen: u8, correction: fn(f64, f64) -> i32) -> Option<Word> {
    word.as_int().map(Word::int).or_else(|| {
        let number = float(word, seen).filter(|number| number.abs() < 2e9)?;
        let whole = number as i32;
        Some(Word::int(whole + correction(number, whole.into())))
    })
}

#[inline(always)]
fn choose(first: Word, second: Word, seen: u8, order: std::cmp::Ordering) -> Option<Word> {
    match first.as_int().zip(second.as_int()) {
        Some((left, right)) => Some(if left.cmp(&right) == order { first } else { second }),
        None => Some(if float(first, seen)?.partial_cmp(&second.as_number()?)? == order { first } else { second }),
    }
}

#[inline(always)]
fn has_tag(word: Word, tag: u64) -> Option<Word> {
    // A view is whatever its target is.
    (!word.has_tag(layout::OTHER)).then(|| Word::logical(word.has_tag(tag)))
}

shortcuts! {
    Length(of, _, seen) match (of.tagged(layout::ARRAY), Value::of(of).as_text()) {
        (Some(array), _) if seen & seen::OTHER != 0 => Some(Word::int(array.aux() as i32)),
        (_, Some(text)) if seen & seen::TEXT != 0 => Some(Word::int(text.len() as i32)),
        _ => (of.other(Kind::Map).or_else(|| membrane::quick::foreign(of)?.1.tagged(layout::ARRAY)))
            .filter(|_| seen & seen::WIDE != 0)
            .map(|counted| Word::int(counted.aux() as i32)),
    };
    Floor(n, _, seen) rounded(n, seen, |number, whole| -i32::from(number < whole));
    Ceiling(n, _, seen) rounded(n, seen, |number, whole| i32::from(number > whole));
    Abs(n, _, seen) n.as_int().and_then(i32::checked_abs).map(Word::int).or_else(|| Some(Word::float(float(n, seen)?.abs())));
    Sign(n, _, seen) n.as_int().map(f64::from).or(float(n, seen)).map(|n| Word::int(i32::from(n > 0.0) - i32::from(n < 0.0)));
    Min(a, b, seen) choose(a, b, seen, std::cmp::Ordering::Less);
    Max(a, b, seen) choose(a, b, seen, std::cmp::Ordering::Greater);
    Sqrt(n, _, seen) n.as_int().map(f64::from).or(float(n, seen)).filter(|number| *number >= 0.0).map(|number| Word::float(number.sqrt()));
    IsNull(value, _, _) Some(Word::logical(value == Word::NULL));
    IsNumber(value, _, _) Some(Word::logical(value.0 < layout::NULL));
    IsText(value, _, _) Some(Word::logical(value.has_tag(layout::TEXT)));
    IsArray(value, _, _) has_tag(value, layout::ARRAY);
    IsObject(value, _, _) has_tag(value, layout::RECORD);
    IsFunction(value, _, _) has_tag(value, layout::FUNCTION);
    IsBuiltIn(value, _, _) value.tagged(layout::FUNCTION).map(|it| Word::logical(it.kind() == Kind::Builtin));
}
