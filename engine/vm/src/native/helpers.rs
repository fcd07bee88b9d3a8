//! What native code calls for all that it does not do inline. See [`Helper`] for each one's terms.

use super::link::Loaded;
use crate::failure::Pending;
use crate::heap::Slot;
use crate::membrane::quick;
use crate::value::Cursor;
use crate::word::Word;
use crate::{Arguments, Array, Coroutine, Cx, Key, Map, Result, Value, Vm};
use sandpit_format::layout::{self};
use sandpit_format::native::Helper;
use sandpit_format::opcode::Op;

pub(super) fn address(helper: Helper) -> *const () {
    match helper {
        Helper::Leave => leave as *const (),
        Helper::Operate => operate as *const (),
        Helper::Attempt => attempt as *const (),
        Helper::Advance => advance as *const (),
        Helper::Find => find as *const (),
        Helper::Template => template as *const (),
        Helper::Copy => copy as *const (),
        Helper::Call => call as *const (),
        Helper::Invoke => invoke as *const (),
        Helper::Resume => resume as *const (),
        Helper::Allocate => allocate as *const (),
        Helper::Remember => remember as *const (),
    }
}

fn word_or_hole(result: Result<Value>) -> Word {
    result.map_or(Word::HOLE, Value::word)
}

extern "C" fn leave(vm: &mut Vm, frame: Slot, loaded: &'static Loaded, exit: usize, values: Slot) -> Word {
    vm.leave(frame, loaded, exit, values);
    Word::HOLE
}

extern "C" fn operate(vm: &mut Vm, code: usize, b: Word, c: Word, a: Word) -> Word {
    let (cx, op, [subject, key, value]) = (vm.cx(), Op::ALL[code], [b, c, a].map(Value::of));
    let nothing = |()| Value::NULL;
    word_or_hole(match op {
        Op::Add if b.has_tag(layout::TEXT) && c.has_tag(layout::TEXT) => cx.join(b, c),
        Op::GetField => cx.get_field(subject, Key(c).text()),
        Op::SetField => cx.set_field(subject, Key(c), value).map(nothing),
        Op::GetIndex => cx.get(subject, key),
        Op::SetIndex => cx.set(subject, key, value).map(nothing),
        Op::Push => cx.push(subject, key).map(nothing),
        Op::Pop => cx.pop(subject),
        Op::Has => cx.has(key, subject).map(Value::from),
        Op::Delete => cx.delete(subject, key).map(nothing),
        _ => cx.arithmetic(op, subject, key),
    })
}

/// Runs `work`, which changes nothing that a program can see. If that raises or uses up the fuel, it never happened.
#[inline(always)]
fn undoably(vm: &mut Vm, work: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>) -> Word {
    let (started, cursors) = (vm.now(), vm.text_cursors);
    let result = word_or_hole(work(vm.cx()));
    if result != Word::HOLE && vm.hot.fuel >= 0 {
        return result;
    }
    (vm.pending, vm.text_cursors) = (Pending::None, cursors);
    vm.hot.fuel += vm.now() - started;
    vm.request_attention();
    Word::HOLE
}

extern "C" fn attempt(vm: &mut Vm, code: usize, b: Word, c: Word) -> Word {
    undoably(vm, |cx| match Op::ALL[code] {
        // A member of a class is a call of its own kind, with no callee to look up.
        Op::CallMethod if Value::of(b).class().is_some() => Ok(Value::of(Word::HOLE)),
        Op::CallMethod => {
            let callee = cx.get_field(Value::of(b), Key(c).text())?;
            Ok(callee.as_function().map_or(Value::of(Word::HOLE), Value::from))
        }
        op => cx.compare(op, Value::of(b), Value::of(c)).map(Value::from),
    })
}

extern "C" fn advance(vm: &mut Vm, state: Slot) -> Word {
    let mut cursor = Cursor { entry: state.plus(1).get().0 as u32, serial: state.plus(2).get().0 as u32 };
    // A record with a shape has no holes to be charged for.
    let subject = Value::of(state.get());
    match (subject.as_record().filter(|record| record.dictionary().is_none()), subject.as_map()) {
        (Some(record), _) => hand_back(state, record.next(&mut cursor).map(|(key, value)| (key.into(), value)), cursor),
        (_, Some(map)) => advance_in_map(vm, state, map, cursor),
        _ => advance_any(vm, state, cursor),
    }
}

#[inline(never)]
fn advance_in_map(vm: &mut Vm, state: Slot, map: Map, cursor: Cursor) -> Word {
    let mut moved = cursor;
    let (entry, holes) = map.next_counting_holes(&mut moved);
    if holes as i64 > vm.hot.fuel {
        return advance_any(vm, state, cursor);
    }
    vm.hot.fuel -= holes as i64;
    hand_back(state, entry, moved)
}

#[inline(never)]
fn advance_any(vm: &mut Vm, state: Slot, mut cursor: Cursor) -> Word {
    undoably(vm, |cx| Ok(Value::of(hand_back(state, cx.next(Value::of(state.get()), &mut cursor)?, cursor))))
}

#[inline(always)]
fn hand_back(state: Slot, entry: Option<(Value, Value)>, cursor: Cursor) -> Word {
    let Some((key, value)) = entry else { return Word::FALSE };
    let results = [Word::int(cursor.entry as i32), Word::int(cursor.serial as i32), key.word(), value.word()];
    results.into_iter().enumerate().for_each(|(at, word)| state.plus(1 + at).set(word));
    Word::TRUE
}

extern "C" fn find(vm: &mut Vm, container: Word, key: Word, is_method: bool) -> Word {
    let (container, key) = (Value::of(container), Value::of(key));
    let found = match is_method {
        true => container
            .as_map()
            .filter(|_| key.as_text().is_none_or(|text| text.steps() == 0))
            .map(|map| map.get(vm.cx(), key).into()),
        false => container.as_record().and_then(|record| record.find_quickly(key)),
    };
    found.map_or(Word::HOLE, Value::word)
}

extern "C" fn template(vm: &mut Vm, parts: Slot) -> Word {
    word_or_hole(vm.cx().template(Arguments::at(parts).all().iter().copied()).map(Value::from))
}

extern "C" fn copy(vm: &mut Vm, array: Word) -> Word {
    word_or_hole(Array(Value::of(array)).copy(vm.cx(), 0..usize::MAX).map(Value::from))
}

extern "C" fn call(vm: &mut Vm, callee: Word, arguments: Slot) -> Word {
    vm.outgoing.clear();
    vm.outgoing.extend_from_slice(Value::words(Arguments::at(arguments).all()));
    vm.interpret_call(arguments, |vm| quick::begin_call(vm, callee).unwrap_or_else(|| vm.begin_call(callee)))
}

extern "C" fn invoke(vm: &mut Vm, binding: crate::bind::BuiltinBody, arguments: Slot) -> Word {
    match binding(vm.cx(), Arguments::at(arguments)).into_result() {
        Ok(result) => result,
        Err(_) if matches!(vm.pending, Pending::Call { .. } | Pending::Resume { .. }) => {
            vm.interpret_call(arguments, Vm::follow_raised)
        }
        Err(_) => Word::HOLE,
    }
}

extern "C" fn resume(vm: &mut Vm, coroutine: Word, value: Word, base: Slot) -> Word {
    vm.resume_for_native(Coroutine(Value::of(coroutine)), value, base)
}

/// Runs `work` for native code that has the fuel in a register, and so would not see a call for attention there.
fn keeping_fuel<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> T {
    let fuel = vm.hot.fuel;
    let result = work(vm);
    vm.set_fuel(fuel);
    vm.hot.is_collection_due = vm.heap.wants_collection;
    result
}

extern "C" fn allocate(vm: &mut Vm, words: usize) -> usize {
    vm.note_hot_allocation();
    keeping_fuel(vm, |vm| vm.allocate(0, words).address())
}

extern "C" fn remember(vm: &mut Vm) -> Word {
    keeping_fuel(vm, Vm::take_remembered);
    Word::NULL
}
