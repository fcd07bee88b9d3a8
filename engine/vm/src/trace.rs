//! Call stacks and error messages, all worked out on the error path.

use crate::failure::{Culprit, Fault};
use crate::interpreter::Ip;
use crate::world::Routine;
use crate::{Cx, Failure, Halt, Raised, UnitId, Value, Vm};
use sandpit_format::opcode::Op;
use sandpit_format::pool::Position;
use sandpit_report::{Diagnostic, Place};
use std::ops::Range;

/// A long call stack shows this many frames from each end.
const SHOWN_FRAMES: usize = 10;

/// One call in progress. Those that the compiler inlined are here too, and the engine's own are not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub unit: UnitId,
    /// Empty for a function with no name, and `None` for a file's top level.
    pub function: Option<String>,
    /// The bytes of the unit's source that were running.
    pub span: Range<usize>,
}

pub(crate) fn frames(routine: &'static Routine, ip: Ip) -> impl Iterator<Item = Frame> {
    let pool = routine.unit.pool();
    let outer = move |position: &Position| pool.inlinings.get(u32::from(position.inlining).checked_sub(1)?);
    // Each step leads to an earlier inlining, so this ends even on a damaged pool.
    let caller =
        move |position: &Position| outer(position).map(|it| it.call).filter(|it| it.inlining < position.inlining);
    let innermost = (!routine.unit.is_engine()).then(|| routine.position(ip));
    std::iter::successors(innermost, caller).map(move |position| {
        let own_name = (routine.index != 0).then_some(routine.outline.name);
        let name = outer(&position).map(|inlining| inlining.name).or(own_name);
        Frame { unit: routine.unit.id, function: name.map(|name| pool.name(name).to_owned()), span: position.span() }
    })
}

impl Routine {
    /// Where the function starts, for when it has no frame to say more.
    pub(crate) fn opening(&self) -> Frame {
        let span = self.unit.pool().position(&self.outline, 0).span();
        Frame { unit: self.unit.id, function: Some(String::new()), span }
    }
}

impl Vm {
    /// The calls that the last failure has unwound so far, innermost first.
    pub fn trace(&self) -> Vec<Frame> {
        self.unwound.iter().flat_map(|&(routine, ip)| frames(routine, ip)).collect()
    }

    /// The calls in progress, innermost first. Under native code, which keeps no frames, only the first is sure to be there.
    pub fn call_stack(&self) -> impl Iterator<Item = Frame> + '_ {
        self.calls().flat_map(|(routine, ip)| frames(routine, ip))
    }

    /// The file, line, column and excerpt of a frame.
    pub fn place(&self, frame: &Frame) -> Option<Place> {
        let unit = self.world.unit(frame.unit)?;
        Some(Place::new(&unit.source.path, unit.text(), frame.span.clone()))
    }

    /// A report that points at the call in progress, for one that is paused.
    pub fn describe_pause(&self, message: &str) -> Diagnostic {
        self.with_trace(Diagnostic::error(message), &self.call_stack().collect::<Vec<_>>())
    }

    fn with_trace(&self, mut diagnostic: Diagnostic, trace: &[Frame]) -> Diagnostic {
        let Some(innermost) = trace.first() else { return diagnostic };
        if let (Some(place), Some(unit)) = (self.place(innermost), self.world.unit(innermost.unit)) {
            diagnostic = diagnostic.at(place).note(format!("in package {}", unit.source.package));
        }
        diagnostic.note(self.describe_frames(trace))
    }

    fn describe_frames(&self, trace: &[Frame]) -> String {
        let line = |frame: &Frame| {
            let place = self.place(frame).map(|place| place.to_string()).unwrap_or_default();
            match frame.function.as_deref() {
                None => format!("\n  at the top level of {place}"),
                Some("") => format!("\n  in a function at {place}"),
                Some(name) => format!("\n  in {name} at {place}"),
            }
        };
        let lines = |frames: &[Frame]| frames.iter().map(line).collect::<String>();
        match trace.len().checked_sub(2 * SHOWN_FRAMES) {
            Some(hidden @ 2..) => {
                let (inner, outer) = (lines(&trace[..SHOWN_FRAMES]), lines(&trace[SHOWN_FRAMES + hidden..]));
                format!("call stack:{inner}\n  … {hidden} more calls …{outer}")
            }
            _ => format!("call stack:{}", lines(trace)),
        }
    }
}

impl<'v> Cx<'v> {
    /// The last failure, for people: message, place, excerpt, package and call stack.
    pub fn diagnose(&mut self) -> Diagnostic {
        let trace = self.trace();
        let diagnostic = match self.failure() {
            Failure::Disrupt(value) => self.describe_disruption(value),
            Failure::Halt(halt) => {
                let help = match halt {
                    Halt::Steps => Some("is there a loop that never ends? The policy's max_steps sets the limit"),
                    Halt::Memory => Some("the policy's max_memory sets the limit"),
                    Halt::Stack => Some("is there a function that calls itself without end?"),
                    Halt::Other(_) => None,
                };
                Diagnostic::error(halt.to_string()).maybe_help(help.map(str::to_owned))
            }
        };
        self.with_trace(diagnostic, &trace)
    }

    fn describe_disruption(&mut self, value: Value<'v>) -> Diagnostic {
        const LONGEST: usize = 2000;
        let value = crate::membrane::original(value);
        let field = |name: &str| Some(value.as_record()?.get(name).as_text()?.as_str());
        let message = match (field("kind"), field("message")) {
            (Some(kind), Some(message)) => format!("{kind}: {message}"),
            (None, Some(message)) => format!("disrupted: {message}"),
            _ if value.is_null() => "disrupted".to_owned(),
            _ => format!("disrupted: {}", self.show(value).map_or(value.description(), |text| text.as_str())),
        };
        let clip = |text: &str| text[..text.floor_char_boundary(LONGEST)].to_owned();
        Diagnostic::error(clip(&message)).maybe_help(field("help").map(clip))
    }

    /// Makes a fault's record. `at` is the instruction, whose source names the culprit.
    pub(crate) fn disrupt_with_fault(&mut self, fault: Fault, at: Option<(&'static Routine, Ip)>) -> Raised {
        let Fault { kind, message, culprit, help } = fault;
        let quote = |span: fn(Position, usize) -> Range<usize>, which| {
            let (routine, ip) = at.filter(|(routine, _)| !routine.unit.is_engine())?;
            let quoted = routine.unit.bytes().get(span(routine.position(ip), which))?;
            str::from_utf8(quoted).ok().filter(|name| is_name(name))
        };
        let operand = |which| (which < 2).then(|| quote(Position::operand, which)).flatten();
        let named = match culprit {
            // The operands of an indirect call are its callee or receiver, not its arguments.
            Some(Culprit::Argument(..)) if at.is_some_and(|(_, ip)| is_indirect_call(ip.op)) => None,
            Some(Culprit::Operand(which, held) | Culprit::Argument(which, held)) => {
                operand(which).map(|name| format!("{message}: `{name}` is {held}"))
            }
            Some(Culprit::Field(key, held)) => Some(match operand(0) {
                Some(name) => format!("{message}: `{name}.{key}` is {held}"),
                None => format!("{message}: the field `{key}` is {held}"),
            }),
            Some(Culprit::Variable) => {
                let name = quote(|position, _| position.span(), 0);
                Some(name.map_or(format!("a variable {message}"), |name| format!("`{name}` {message}")))
            }
            None => None,
        };
        self.disrupt_with_texts(&[
            ("kind", Some(kind.name().into())),
            ("message", named.or(Some(message))),
            ("help", help),
        ])
    }
}

fn is_indirect_call(op: Op) -> bool {
    matches!(op, Op::Call | Op::CallWith | Op::CallMethod)
}

/// Whether quoting this source tells the reader more than the value does.
fn is_name(source: &str) -> bool {
    source.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$')
        && !source.contains('\n')
        && !matches!(source, "null" | "true" | "false")
}
