//! Reading and writing variables, fields and elements.

use super::{Ip, Slot, Vm, Word, delegate, get, give, give_or_slow, go, go_if_fuelled, perform, slow, source, views};
use crate::heap::Object;
use crate::{Key, Record, Value, membrane};
use sandpit_format::layout::{self, Kind, flag};
use sandpit_format::profile::seen;

pub(crate) fn copy<const B: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    give(ip, frame, vm, source::<B>(ip, frame, ip.b))
}

pub(crate) fn load_self(ip: Ip, frame: Slot, vm: &mut Vm) {
    give(ip, frame, vm, frame.callee())
}

#[inline(always)]
fn if_set(word: Word) -> Option<Word> {
    (word != Word::HOLE).then_some(word)
}

pub(crate) fn get_global(ip: Ip, frame: Slot, vm: &mut Vm) {
    give_or_slow(ip, frame, vm, if_set(Slot(vm.hot.globals).plus(ip.x() as usize).get()))
}

pub(crate) fn set_global(ip: Ip, frame: Slot, vm: &mut Vm) {
    Slot(vm.hot.globals).plus(ip.x() as usize).set(get(frame, ip.b));
    go(ip.next(), frame, vm)
}

#[inline(always)]
fn capture(ip: Ip, frame: Slot) -> Word {
    frame.callee().object().get(ip.x() as usize)
}

pub(crate) fn get_capture(ip: Ip, frame: Slot, vm: &mut Vm) {
    give(ip, frame, vm, capture(ip, frame))
}

#[inline(always)]
fn cell<const CAPTURED: bool>(ip: Ip, frame: Slot) -> Option<Object> {
    (if CAPTURED { capture(ip, frame) } else { get(frame, ip.b) }).other(Kind::Cell)
}

pub(crate) fn get_cell<const CAPTURED: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    give_or_slow(ip, frame, vm, cell::<CAPTURED>(ip, frame).and_then(|cell| if_set(cell.get(1))))
}

pub(crate) fn set_cell<const CAPTURED: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some(cell) = cell::<CAPTURED>(ip, frame) else { return slow(ip, frame, vm) };
    store(ip, frame, vm, cell, 1, get(frame, if CAPTURED { ip.b } else { ip.c }))
}

/// Ends an instruction with a write to an object.
#[inline(always)]
pub(super) fn store(ip: Ip, frame: Slot, vm: &mut Vm, holder: Object, at: usize, value: Word) {
    holder.init(at, value);
    if Vm::needs_barrier(holder, value) { remember(ip, frame, vm, holder.slot(at)) } else { go(ip.next(), frame, vm) }
}

#[inline(never)]
fn remember(ip: Ip, frame: Slot, vm: &mut Vm, slot: Slot) {
    vm.remember(slot);
    go_if_fuelled(ip.next(), frame, vm)
}

/// The word that the cell has cached for records of this one's shape. For a write, the record must not be stone.
#[inline(always)]
pub(super) fn cached<const WRITE: bool>(ip: Ip, record: Object) -> Option<usize> {
    let cache = ip.x();
    (record.aux() == cache as u32 && !(WRITE && record.is(flag::STONE))).then_some((cache >> 32) as usize)
}

#[inline(never)]
pub(crate) fn get_field(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some(record) = get(frame, ip.b).tagged(layout::RECORD) else { return get_field_of_other(ip, frame, vm) };
    match cached::<false>(ip, record) {
        Some(at) => give(ip, frame, vm, record.get(at)),
        None => get_field_by_path(ip, frame, vm),
    }
}

#[inline(never)]
fn get_field_by_path(ip: Ip, frame: Slot, vm: &mut Vm) {
    match ip.site().read(get(frame, ip.b).object()) {
        Some(value) => give(ip, frame, vm, value),
        None => get_field_by_name(ip, frame, vm),
    }
}

/// Whether a site has stopped learning about this subject, so that `slow` would only waste time.
#[inline(always)]
fn is_hopeless(ip: Ip, subject: Word) -> bool {
    let is_dictionary = subject.tagged(layout::RECORD).is_some_and(|record| crate::Shape::is_dictionary(record.aux()));
    ip.seen() & seen::OTHER != 0 && (is_dictionary || ip.site().is_full())
}

#[inline(never)]
fn get_field_by_name(ip: Ip, frame: Slot, vm: &mut Vm) {
    let subject = get(frame, ip.b);
    if !is_hopeless(ip, subject) {
        return slow(ip, frame, vm);
    }
    delegate(ip, frame, vm, |cx| cx.get_field(Value::of(subject), ip.site().key.text()))
}

#[inline(never)]
fn get_field_of_other(ip: Ip, frame: Slot, vm: &mut Vm) {
    let subject = Value::of(get(frame, ip.b));
    let target = subject.as_view().and_then(|view| membrane::readable_target(vm, view)?.tagged(layout::RECORD));
    let value = target.and_then(|record| Some(record.get(cached::<false>(ip, record)?)));
    match value {
        Some(value) if value.0 < layout::ARRAY && ip.seen() & seen::OTHER != 0 => {
            give(ip, frame, vm, views::noted(ip, value))
        }
        _ if subject.is_null() && ip.seen() & seen::ABSENT != 0 => give(ip, frame, vm, Word::NULL),
        _ => get_property(ip, frame, vm),
    }
}

#[inline(never)]
fn get_property(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (site, subject) = (ip.site(), get(frame, ip.b));
    if let Some(value) = views::field(ip, vm, subject) {
        return give(ip, frame, vm, value);
    }
    match Value::of(subject).class().and_then(|class| site.known_member(class)).filter(|it| it.is_property()) {
        Some(property) => delegate(ip, frame, vm, |cx| cx.read_property(property, Value::of(subject), site.key.into())),
        None => slow(ip, frame, vm),
    }
}

#[inline(always)]
fn field_value<const C: bool>(ip: Ip, frame: Slot) -> Word {
    if C { ip.site().constant } else { get(frame, ip.c) }
}

pub(crate) fn set_field<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some(record) = get(frame, ip.b).tagged(layout::RECORD) else {
        return views::set_field(ip, frame, vm, field_value::<C>(ip, frame));
    };
    match cached::<true>(ip, record) {
        Some(at) => store(ip, frame, vm, record, at, field_value::<C>(ip, frame)),
        None => set_field_by_path::<C>(ip, frame, vm),
    }
}

#[inline(never)]
fn set_field_by_path<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (subject, value) = (get(frame, ip.b), field_value::<C>(ip, frame));
    let record = subject.object();
    match ip.site().paths().find(|path| path.shapes[0] == record.aux()) {
        Some(path) if !record.is(flag::STONE) => {
            perform(ip, frame, vm, |cx| Record(Value::of(subject)).write(cx, path, value))
        }
        _ if is_hopeless(ip, subject) => {
            perform(ip, frame, vm, |cx| cx.set_field(Value::of(subject), ip.site().key, Value::of(value)))
        }
        _ => slow(ip, frame, vm),
    }
}

/// An index that is a small integer or, if `LOOSE`, a double that could be one. A negative one is past any end.
#[inline(always)]
fn index<const LOOSE: bool>(ip: Ip, key: Word) -> Option<u32> {
    let from_double = || {
        let number = f64::from_bits(key.0);
        (LOOSE && f64::from(number as i32) == number && ip.seen() & seen::FLOAT != 0).then_some(number as i32)
    };
    key.as_int().or_else(from_double).map(|index| index as u32)
}

/// `LOOSE` also takes doubles, and gives null past the ends, once the profile knows of those.
pub(crate) fn get_element<const LOOSE: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let array = get(frame, ip.b).tagged(layout::ARRAY);
    match array.zip(index::<LOOSE>(ip, source::<C>(ip, frame, ip.c))) {
        Some((array, index)) if index < array.aux() => {
            give(ip, frame, vm, array.get(1).object().get(1 + index as usize))
        }
        Some(_) if LOOSE && ip.seen() & seen::ABSENT != 0 => give(ip, frame, vm, Word::NULL),
        _ if LOOSE && ip.seen() & seen::OTHER != 0 => get_any::<C>(ip, frame, vm),
        _ => slow(ip, frame, vm),
    }
}

pub(crate) fn get_character<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let text = Value::of(get(frame, ip.b)).as_text();
    let Some((text, index)) = text.zip(index::<true>(ip, source::<C>(ip, frame, ip.c))) else {
        return slow(ip, frame, vm);
    };
    match text.as_str().as_bytes().get(index as usize) {
        Some(byte) if text.is_ascii() => give(ip, frame, vm, Key::ascii(*byte).0),
        _ if (index as usize) < text.len() => get_any::<C>(ip, frame, vm),
        _ => slow(ip, frame, vm),
    }
}

#[inline(never)]
fn get_any<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (subject, key) = (get(frame, ip.b), source::<C>(ip, frame, ip.c));
    match views::element(ip, vm, subject, key) {
        Some(element) => give(ip, frame, vm, element),
        None => delegate(ip, frame, vm, |cx| cx.get(Value::of(subject), Value::of(key))),
    }
}

#[inline(always)]
pub(super) fn writable_array(word: Word) -> Option<Object> {
    word.tagged(layout::ARRAY).filter(|array| !array.is(flag::STONE))
}

pub(crate) fn set_element<const LOOSE: bool, const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    match writable_array(get(frame, ip.b)).zip(index::<LOOSE>(ip, source::<C>(ip, frame, ip.c))) {
        Some((array, index)) if index < array.aux() => {
            store(ip, frame, vm, array.get(1).object(), 1 + index as usize, get(frame, ip.a))
        }
        _ if LOOSE && ip.seen() & seen::OTHER != 0 => set_any::<C>(ip, frame, vm),
        _ => slow(ip, frame, vm),
    }
}

#[inline(never)]
fn set_any<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let [subject, key, value] = [get(frame, ip.b), source::<C>(ip, frame, ip.c), get(frame, ip.a)];
    if let Some((buffer, at, value)) = views::element_write(ip, vm, [subject, key, value]) {
        return store(ip, frame, vm, buffer, at, value);
    }
    perform(ip, frame, vm, |cx| cx.set(Value::of(subject), Value::of(key), Value::of(value)))
}

pub(crate) fn push<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some(array) = writable_array(get(frame, ip.b)) else { return slow(ip, frame, vm) };
    let (buffer, length) = (array.get(1).object(), array.aux());
    if length == buffer.aux() {
        return push_and_grow::<C>(ip, frame, vm);
    }
    array.set_aux(length + 1);
    store(ip, frame, vm, buffer, 1 + length as usize, source::<C>(ip, frame, ip.c))
}

#[inline(never)]
fn push_and_grow<const C: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    perform(ip, frame, vm, |cx| cx.push(Value::of(get(frame, ip.b)), Value::of(source::<C>(ip, frame, ip.c))))
}

pub(crate) fn pop(ip: Ip, frame: Slot, vm: &mut Vm) {
    let Some(array) = writable_array(get(frame, ip.b)).filter(|array| array.aux() > 0) else {
        return slow(ip, frame, vm);
    };
    let last = array.get(1).object().slot(array.aux() as usize);
    let value = last.get();
    last.set(Word(0));
    array.set_aux(array.aux() - 1);
    give(ip, frame, vm, value)
}

pub(crate) fn has<const B: bool>(ip: Ip, frame: Slot, vm: &mut Vm) {
    let (key, subject) = (source::<B>(ip, frame, ip.b), get(frame, ip.c));
    delegate(ip, frame, vm, |cx| cx.has(Value::of(subject), Value::of(key)).map(Value::from))
}
