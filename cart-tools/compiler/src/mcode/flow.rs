//! Tidies a function's control flow: shortens chains of jumps, and removes jumps and code that do nothing.
//!
//! No jump is ever turned from a forward one into a loop edge, so loops keep the shape that the native generator needs.

use super::{Function, Step};
use sandpit_format::opcode::{CONSTANT_B, Instruction, Op, Operand};

pub fn tidy(function: &mut Function) {
    if function.labels > 0 {
        thread_jumps(function);
    }
    sweep(function);
}

/// Aims each forward jump at the end of its chain, and replaces a jump to a `Return` by that `Return`.
fn thread_jumps(function: &mut Function) {
    // Walking backwards, this holds the forward jump or `Return` at each label ahead, itself already threaded.
    let mut shortcuts: Vec<Option<Step>> = vec![None; function.labels as usize];
    let mut is_ahead = vec![false; function.labels as usize];
    let mut next = None;
    for step in function.steps.iter_mut().rev() {
        match step {
            Step::Label(label) => (shortcuts[label.0 as usize], is_ahead[label.0 as usize]) = (next, true),
            Step::Do(jump, _) if jump.op().jumps() && is_ahead[jump.d as usize] => {
                let is_plain = jump.op() == Op::Jump;
                match shortcuts[jump.d as usize] {
                    Some(Step::Do(onward, _)) if onward.op() == Op::Jump => jump.d = onward.d,
                    Some(returning) if is_plain => *step = returning,
                    _ => {}
                }
                next = is_plain.then_some(*step);
            }
            Step::Do(other, _) => next = (other.op() == Op::Return).then_some(*step),
        }
    }
}

/// Drops what cannot be reached, and merges neighbours. A loop is entered at its head, so one pass finds it all.
fn sweep(function: &mut Function) {
    let mut is_jumped_to = vec![false; function.labels as usize];
    let mut handler_at = vec![None; function.labels as usize];
    function.handlers.iter().for_each(|handler| handler_at[handler.start.0 as usize] = Some(handler.target));
    let is_named = function.named_labels();
    let steps = &mut function.steps;
    let mut kept = 0;
    let mut reachable = true;
    for at in 0..steps.len() {
        let mut step = steps[at];
        match &mut step {
            Step::Label(label) if !is_named[label.0 as usize] => continue,
            Step::Label(label) => {
                reachable |= is_jumped_to[label.0 as usize];
                if let Some(target) = handler_at[label.0 as usize] {
                    is_jumped_to[target.0 as usize] |= reachable;
                }
            }
            Step::Do(..) if !reachable => continue,
            Step::Do(jump, _) if jump.op() == Op::Jump && leads_to(&steps[at + 1..], jump.d) => continue,
            Step::Do(instruction, position) => {
                if let Some(&Step::Do(previous, previous_position)) = steps[..kept].last()
                    && let Some(merged) = merge(previous, *instruction, &steps[at + 1..])
                {
                    *position = if merged.op().jumps() { previous_position } else { *position };
                    *instruction = merged;
                    kept -= 1;
                }
                if instruction.op().jumps() {
                    is_jumped_to[instruction.d as usize] = true;
                }
                reachable = instruction.op().falls_through();
            }
        }
        steps[kept] = step;
        kept += 1;
    }
    steps.truncate(kept);
}

/// Whether `label` comes before any instruction of `steps`.
fn leads_to(steps: &[Step], label: u32) -> bool {
    let mut labels = steps.iter().take_while(|step| matches!(step, Step::Label(_)));
    labels.any(|step| matches!(step, Step::Label(here) if here.0 == label))
}

/// One instruction that does the work of two neighbours.
fn merge(first: Instruction, second: Instruction, rest: &[Step]) -> Option<Instruction> {
    match second.op() {
        Op::Jump if first.op().operands()[0] == Operand::Sense && leads_to(rest, first.d) => {
            Some(Instruction { a: 1 - first.a, d: second.d, ..first })
        }
        Op::Return if first.op() == Op::Move && second.constant != CONSTANT_B && second.b == first.a => {
            Some(Instruction { code: second.code, a: 0, ..first })
        }
        _ => None,
    }
}
