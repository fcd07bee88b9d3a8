//! Chooses a cell's handler from its opcode, its operands and what it has seen.

use super::cell::{CONSTANT, Handler, Ip};
use super::handlers::flow::{Branch, Equal, Keep, Less, LessEqual, Test, Verdict};
use super::handlers::{access, arithmetic, calls, coroutines, flow, making, slow, views};
use crate::word::Word;
use sandpit_format::intrinsic::Intrinsic;
use sandpit_format::layout;
use sandpit_format::opcode::Op;
use sandpit_format::profile::seen;

/// The instance of a handler whose last parameter is a flag.
macro_rules! by_flag {
    ($flag:expr, $($path:ident)::+ $(, $leading:tt)*) => {
        if $flag { $($path)::+::<$($leading,)* true> as Handler } else { $($path)::+::<$($leading,)* false> }
    };
}

/// The instance of a handler whose last two parameters say which operand is a constant.
macro_rules! by_constant {
    ($ip:expr, $($path:ident)::+ $(, $leading:tt)*) => {
        match ($ip.b, $ip.c) {
            (CONSTANT, _) => $($path)::+::<$($leading,)* true, false> as Handler,
            (_, CONSTANT) => $($path)::+::<$($leading,)* false, true>,
            _ => $($path)::+::<$($leading,)* false, false>,
        }
    };
}

/// The instance of a handler whose first parameter is the number of arguments.
macro_rules! by_count {
    ($ip:expr, $($path:ident)::+ $(, $trailing:tt)*) => {
        match $ip.site().registers.len() {
            0 => $($path)::+::<0 $(, $trailing)*> as Handler,
            1 => $($path)::+::<1 $(, $trailing)*>,
            2 => $($path)::+::<2 $(, $trailing)*>,
            3 => $($path)::+::<3 $(, $trailing)*>,
            4 => $($path)::+::<4 $(, $trailing)*>,
            _ => $($path)::+::<{ calls::MANY } $(, $trailing)*>,
        }
    };
}

fn is_back(ip: Ip) -> bool {
    ip.target().1 > 0
}

/// What a cell has when no debugger watches it. `is_next_watched` keeps it from doing the next cell's work.
pub(crate) fn usual_handler(ip: Ip, is_next_watched: bool) -> Handler {
    if ip.seen() == 0 || is_next_watched && ip.op == Op::Add { slow } else { handler(ip) }
}

pub(super) fn handler(ip: Ip) -> Handler {
    let (b, c) = (ip.b == CONSTANT, ip.c == CONSTANT);
    let plain = ip.seen() & !seen::FAILED == seen::RAN;
    let listed = || ip.site().registers.len();
    match ip.op {
        Op::Move => by_flag!(b, access::copy),
        Op::LoadSelf => access::load_self,
        Op::GetGlobal => access::get_global,
        Op::SetGlobal => access::set_global,
        Op::Closure => making::closure,
        Op::GetCapture => access::get_capture,
        Op::NewCell | Op::NewEmptyCell => by_flag!(ip.op == Op::NewEmptyCell, making::cell),
        Op::GetCell | Op::GetCapturedCell => by_flag!(ip.op == Op::GetCapturedCell, access::get_cell),
        Op::SetCell | Op::SetCapturedCell => by_flag!(ip.op == Op::SetCapturedCell, access::set_cell),

        Op::Add if ip.seen() & seen::TEXT != 0 => by_constant!(ip, arithmetic::join),
        Op::Add => counting(ip).filter(|_| plain).unwrap_or_else(|| common_operator::<arithmetic::Add>(ip)),
        Op::Subtract => common_operator::<arithmetic::Subtract>(ip),
        Op::Multiply => common_operator::<arithmetic::Multiply>(ip),
        Op::Divide => common_operator::<arithmetic::Divide>(ip),
        Op::Remainder if ip.seen() & seen::WIDE != 0 => operator::<arithmetic::Remainder>(ip),
        Op::Remainder => operator::<arithmetic::WholeRemainder>(ip),
        Op::Power => operator::<arithmetic::Power>(ip),
        Op::BitAnd => operator::<arithmetic::BitAnd>(ip),
        Op::BitOr => operator::<arithmetic::BitOr>(ip),
        Op::BitXor => operator::<arithmetic::BitXor>(ip),
        Op::ShiftLeft => operator::<arithmetic::ShiftLeft>(ip),
        Op::ShiftRight => operator::<arithmetic::ShiftRight>(ip),
        Op::ShiftRightUnsigned => operator::<arithmetic::ShiftRightUnsigned>(ip),
        Op::Negate => by_flag!(plain, arithmetic::negate),
        Op::BitNot => arithmetic::bit_not,
        Op::Not => by_flag!(plain, arithmetic::not),

        Op::NotEqual => test::<Keep<false>>(ip),
        Op::Equal | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => test::<Keep<true>>(ip),
        Op::Jump => by_flag!(is_back(ip), flow::jump),
        Op::JumpIf
        | Op::JumpIfEqual
        | Op::JumpIfLess
        | Op::JumpIfLessEqual
        | Op::JumpIfGreater
        | Op::JumpIfGreaterEqual => match (ip.a == 1, is_back(ip)) {
            (true, true) => test::<Branch<true, true>>(ip),
            (true, false) => test::<Branch<true, false>>(ip),
            (false, true) => test::<Branch<false, true>>(ip),
            (false, false) => test::<Branch<false, false>>(ip),
        },
        Op::First => by_flag!(plain, flow::each_element, true),
        Op::Next => by_flag!(plain, flow::each_element, false),

        Op::NewArray => by_flag!(listed() == 0, making::array),
        Op::NewRecord | Op::NewChild if ip.x() == 0 => slow,
        Op::NewRecord => by_flag!(listed() == 0, making::record, false),
        Op::NewChild => by_flag!(listed() == 0, making::record, true),
        Op::Template => making::template,
        Op::GetField if ip.seen() & seen::VIEW != 0 => views::get_field,
        Op::GetField => access::get_field,
        Op::SetField => by_flag!(c, access::set_field),
        Op::GetIndex if plain => by_flag!(c, access::get_element, false),
        Op::GetIndex if ip.seen() & (seen::TEXT | seen::OTHER) == seen::TEXT => by_flag!(c, access::get_character),
        Op::GetIndex => by_flag!(c, access::get_element, true),
        Op::SetIndex if plain => by_flag!(c, access::set_element, false),
        Op::SetIndex => by_flag!(c, access::set_element, true),
        Op::Push => by_flag!(c, access::push),
        Op::Pop => access::pop,
        Op::Has => by_flag!(b, access::has),

        Op::Call if ip.seen() & seen::WRAPPED != 0 => by_count!(ip, views::call_wrapped),
        Op::Call if ip.seen() & seen::NEXT != 0 => by_count!(ip, views::call_onward),
        Op::Call if ip.seen() & seen::HOOK != 0 => by_count!(ip, views::call_unwrapped),
        Op::Call if ip.seen() & seen::VIEW != 0 => by_count!(ip, views::call),
        Op::Call => by_count!(ip, calls::call),
        Op::CallWith => by_count!(ip, calls::call_with),
        Op::CallFunction => by_count!(ip, calls::call_function),
        Op::CallMethod if ip.site().paths().next().is_none() => member(ip),
        Op::CallMethod => by_count!(ip, calls::call_method),
        Op::CallBuiltin => builtin(ip),
        Op::Return if ip.seen() & seen::VIEW != 0 => by_flag!(b, views::give_back),
        Op::Return => by_flag!(b, calls::give_back),
        Op::LoadFunction
        | Op::LoadBuiltin
        | Op::LoadModule
        | Op::LoadEndowment
        | Op::Import
        | Op::Delete
        | Op::Disrupt => slow,
    }
}

/// Whether the constant, if there is one, is a number. The handlers take that on trust.
fn constant_is_number(ip: Ip) -> bool {
    (ip.b != CONSTANT && ip.c != CONSTANT) || Word(ip.x()).as_number().is_some()
}

fn operator<O: arithmetic::Operator>(ip: Ip) -> Handler {
    match ip.seen() & (seen::ANY_FLOAT | seen::TEXT | seen::OTHER | seen::WIDE) {
        _ if !constant_is_number(ip) => slow,
        0 => by_constant!(ip, arithmetic::ints, O),
        seen::WIDE => by_constant!(ip, arithmetic::widening, O),
        _ => by_constant!(ip, arithmetic::numbers, O),
    }
}

/// As [`operator`], for one that notes which of its operands has been a double.
fn common_operator<O: arithmetic::Operator>(ip: Ip) -> Handler {
    match (ip.seen() & seen::ANY_FLOAT, ip.b == CONSTANT, ip.c == CONSTANT) {
        (seen::FLOAT, false, false) => arithmetic::mixed::<O, false, false>,
        (seen::FLOAT, true, false) => arithmetic::mixed::<O, false, true>,
        (seen::SECOND_FLOAT, false, false) => arithmetic::mixed::<O, true, false>,
        (seen::SECOND_FLOAT, false, true) => arithmetic::mixed::<O, true, true>,
        _ => operator::<O>(ip),
    }
}

/// The fused handler, if this addition and the next cell are the end of a counting loop.
fn counting(ip: Ip) -> Option<Handler> {
    let test = ip.next();
    let fits = ip.c == CONSTANT && test.op.jumps() && test.a == 1 && test.b == ip.a && is_back(test);
    // The fused handler does the test's work, so the test would otherwise look as if it had never run.
    let fused = |handler| {
        test.add_seen(seen::RAN);
        Some(handler)
    };
    match test.op {
        Op::JumpIfLess if fits => fused(by_flag!(test.c == CONSTANT, flow::count, Less)),
        Op::JumpIfLessEqual if fits => fused(by_flag!(test.c == CONSTANT, flow::count, LessEqual)),
        _ => None,
    }
}

fn test<V: Verdict>(ip: Ip) -> Handler {
    let sorts = ip.seen() & (seen::ANY_FLOAT | seen::TEXT | seen::OTHER);
    let is_special = (ip.b == CONSTANT || ip.c == CONSTANT) && Word(ip.x()).has_tag(layout::NULL);
    match ip.op {
        Op::JumpIf => by_flag!(sorts == 0, flow::truth, V),
        Op::Equal | Op::NotEqual | Op::JumpIfEqual => match sorts {
            _ if is_special => by_constant!(ip, flow::identical, V),
            0 => by_constant!(ip, flow::ints, Equal, V),
            seen::ANY_FLOAT => by_constant!(ip, flow::numbers, Equal, V),
            seen::TEXT => by_constant!(ip, flow::equal, V, true),
            _ => by_constant!(ip, flow::equal, V, false),
        },
        Op::Less | Op::JumpIfLess => order::<Less, V>(ip, sorts),
        Op::LessEqual | Op::JumpIfLessEqual => order::<LessEqual, V>(ip, sorts),
        Op::Greater | Op::JumpIfGreater => order::<flow::Greater, V>(ip, sorts),
        _ => order::<flow::GreaterEqual, V>(ip, sorts),
    }
}

fn order<T: Test, V: Verdict>(ip: Ip, sorts: u8) -> Handler {
    match sorts {
        0 => by_constant!(ip, flow::ints, T, V),
        seen::FLOAT => flow::mixed::<T, V, false>,
        seen::SECOND_FLOAT => flow::mixed::<T, V, true>,
        seen::ANY_FLOAT => by_constant!(ip, flow::numbers, T, V),
        seen::TEXT => by_constant!(ip, flow::texts, T, V),
        _ => by_constant!(ip, flow::compare, V),
    }
}

fn member(ip: Ip) -> Handler {
    match (ip.site().members().next().map(|(_, member)| member.id), ip.site().registers.len()) {
        (Some(coroutines::RESUME), 0) => coroutines::resume::<0>,
        (Some(coroutines::RESUME), 1) => coroutines::resume::<1>,
        (Some(coroutines::DONE), 0) => coroutines::done,
        _ => by_count!(ip, calls::call_member),
    }
}

fn builtin(ip: Ip) -> Handler {
    let (site, count) = (ip.site(), ip.site().registers.len());
    let Some(builtin) = site.builtin.filter(|it| it.routine.is_none() && count <= calls::MOST_FOR_BUILTIN) else {
        return slow;
    };
    match (builtin.intrinsic, count) {
        (Some(Intrinsic::Length), 1) => calls::intrinsic::<calls::Length, 1>,
        (Some(Intrinsic::Floor), 1) => calls::intrinsic::<calls::Floor, 1>,
        (Some(Intrinsic::Ceiling), 1) => calls::intrinsic::<calls::Ceiling, 1>,
        (Some(Intrinsic::Abs), 1) => calls::intrinsic::<calls::Abs, 1>,
        (Some(Intrinsic::Min), 2) => calls::intrinsic::<calls::Min, 2>,
        (Some(Intrinsic::Max), 2) => calls::intrinsic::<calls::Max, 2>,
        (Some(Intrinsic::Sqrt), 1) => calls::intrinsic::<calls::Sqrt, 1>,
        (Some(Intrinsic::IsNull), 1) => calls::intrinsic::<calls::IsNull, 1>,
        (Some(Intrinsic::IsNumber), 1) => calls::intrinsic::<calls::IsNumber, 1>,
        (Some(Intrinsic::IsText), 1) => calls::intrinsic::<calls::IsText, 1>,
        (Some(Intrinsic::IsArray), 1) => calls::intrinsic::<calls::IsArray, 1>,
        (Some(Intrinsic::IsObject), 1) => calls::intrinsic::<calls::IsObject, 1>,
        (Some(Intrinsic::IsFunction), 1) => calls::intrinsic::<calls::IsFunction, 1>,
        (Some(Intrinsic::IsBuiltIn), 1) => calls::intrinsic::<calls::IsBuiltIn, 1>,
        (Some(Intrinsic::Sign), 1) => calls::intrinsic::<calls::Sign, 1>,
        (Some(_), _) if ip.seen() & seen::FLOAT == 0 => by_count!(ip, calls::call_without_floats),
        (_, 2..) if builtin.id == calls::CALL => calls::call_as,
        (_, 0) if builtin.id == coroutines::YIELD => coroutines::suspend::<0>,
        (_, 1) if builtin.id == coroutines::YIELD => coroutines::suspend::<1>,
        _ if site.constant == Word::HOLE => by_count!(ip, calls::call_builtin, false),
        _ => by_count!(ip, calls::call_builtin, true),
    }
}
