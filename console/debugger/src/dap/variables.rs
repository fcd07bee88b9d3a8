//! Scopes, variables and expressions, as the protocol has them.

use super::Server;
use super::requests::sentence;
use super::wire::Answer;
use crate::Shown;
use sandpit_machine::Machine;
use serde::Deserialize;
use serde_json::{Value, json};
use std::ops::Range;

/// A client asks for a longer array a page at a time.
const MOST_PARTS: usize = 10_000;
/// Typed in a client's console, this and an expression go to the line that last wrote it.
const LAST_WRITE: &str = ":wrote ";

/// Something whose parts the client can ask for, in the call with this place on the stack.
#[derive(Clone)]
pub(super) struct Reference {
    call: usize,
    whole: Whole,
}

#[derive(Clone)]
enum Whole {
    Locals,
    TopLevel,
    Value(Shown),
}

/// The arguments of all these requests.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Arguments {
    frame_id: Option<usize>,
    variables_reference: Option<usize>,
    name: String,
    expression: String,
    value: String,
    context: Option<String>,
    start: usize,
    count: usize,
    filter: Option<String>,
}

impl Arguments {
    fn call(&self) -> usize {
        self.frame_id.unwrap_or(0).saturating_sub(1)
    }
}

impl Server {
    fn refer(&mut self, call: usize, whole: Whole) -> usize {
        self.references.push(Reference { call, whole });
        self.references.len()
    }

    /// `key` is the name of the field that takes its value.
    fn describe(&mut self, call: usize, shown: Shown, key: &str) -> Value {
        let kind = shown.kind.split_once(' ').map_or(shown.kind, |(_, noun)| noun);
        let mut described = json!({"name": shown.name, key: shown.value, "type": kind, "variablesReference": 0});
        shown.expression.iter().for_each(|expression| described["evaluateName"] = expression.as_str().into());
        if shown.parts > 0 {
            described[if shown.is_array { "indexedVariables" } else { "namedVariables" }] = shown.parts.into();
            described["variablesReference"] = self.refer(call, Whole::Value(shown)).into();
        }
        described
    }

    pub(super) fn scopes(&mut self, arguments: Arguments) -> Value {
        let [locals, top_level] = [Whole::Locals, Whole::TopLevel].map(|whole| self.refer(arguments.call(), whole));
        json!({"scopes": [
            {"name": "Locals", "presentationHint": "locals", "variablesReference": locals, "expensive": false},
            {"name": "File", "variablesReference": top_level, "expensive": false},
        ]})
    }

    fn parts(
        &self,
        machine: &mut Machine,
        reference: Option<usize>,
        range: Range<usize>,
    ) -> Result<(usize, Vec<Shown>), String> {
        let found = reference.and_then(|reference| self.references.get(reference.checked_sub(1)?));
        let Reference { call, whole } =
            found.filter(|_| self.debugger.stop().is_some()).ok_or("that is no longer there")?;
        let parts = match whole {
            Whole::Locals => self.debugger.scopes(machine, *call).locals,
            Whole::TopLevel => self.debugger.scopes(machine, *call).top_level,
            Whole::Value(whole) => self.debugger.parts(machine, whole, range),
        };
        Ok((*call, parts))
    }

    pub(super) fn variables(&mut self, machine: &mut Machine, arguments: Arguments) -> Answer {
        let count = if arguments.count == 0 { MOST_PARTS } else { arguments.count.min(MOST_PARTS) };
        let range = arguments.start..arguments.start.saturating_add(count);
        let (call, mut parts) = self.parts(machine, arguments.variables_reference, range)?;
        // A client that pages an array asks for its named parts too, of which it has none.
        parts.retain(|part| arguments.filter.as_deref() != Some("named") || !part.name.starts_with('['));
        let parts: Vec<_> = parts.into_iter().map(|part| self.describe(call, part, "value")).collect();
        Ok(json!({"variables": parts}))
    }

    /// The call and the expression that a request names, by a part of a reference or else in so many words.
    fn named(&self, machine: &mut Machine, arguments: &Arguments) -> Result<(usize, String), String> {
        if arguments.variables_reference.is_none_or(|reference| reference == 0) {
            let source = if arguments.expression.is_empty() { &arguments.name } else { &arguments.expression };
            return Ok((arguments.call(), source.clone()));
        }
        let index = arguments.name.trim_matches(['[', ']']).parse().ok().filter(|_| arguments.name.starts_with('['));
        let range = index.map_or(0..MOST_PARTS, |index: usize| index..index.saturating_add(1));
        let (call, parts) = self.parts(machine, arguments.variables_reference, range)?;
        let part = parts.into_iter().find(|part| part.name == arguments.name).and_then(|part| part.expression);
        Ok((call, part.ok_or(format!("no expression names `{}` from here", arguments.name))?))
    }

    pub(super) fn set_variable(&mut self, machine: &mut Machine, arguments: Arguments) -> Answer {
        let (call, target) = self.named(machine, &arguments)?;
        let assignment = match target.strip_suffix(&format!(".get({})", arguments.name)) {
            Some(map) => format!("{map}.set({}, {})", arguments.name, arguments.value),
            None => format!("{target} = {}", arguments.value),
        };
        self.debugger.enter(machine, call, &assignment).map_err(sentence)?;
        let shown = self.debugger.watch(machine, call, &target).map_err(sentence)?;
        Ok(self.describe(call, shown, "value"))
    }

    pub(super) fn evaluate(&mut self, machine: &mut Machine, arguments: Arguments) -> Answer {
        let call = arguments.call();
        let source = arguments.expression.trim();
        if let Some(expression) = source.strip_prefix(LAST_WRITE) {
            self.debugger.go_to_last_write(machine, call, expression).map_err(sentence)?;
            return Ok(json!({"result": "", "variablesReference": 0}));
        }
        let shown = match arguments.context.as_deref() {
            Some("watch" | "hover" | "clipboard" | "variables") => self.debugger.watch(machine, call, source),
            _ => self.debugger.enter(machine, call, source),
        };
        Ok(self.describe(call, shown.map_err(sentence)?, "result"))
    }

    pub(super) fn data_breakpoint_info(&mut self, machine: &mut Machine, arguments: Arguments) -> Value {
        match self.named(machine, &arguments) {
            Ok((_, expression)) => json!({"dataId": expression, "description": expression, "accessTypes": ["write"]}),
            Err(why_not) => json!({"dataId": null, "description": why_not}),
        }
    }

    pub(super) fn last_write(&mut self, machine: &mut Machine, arguments: Arguments) -> Answer {
        let (call, expression) = self.named(machine, &arguments)?;
        self.debugger.go_to_last_write(machine, call, &expression).map_err(sentence)?;
        // A client cannot know that a request of our own leaves the stop.
        self.tell_going_on();
        Ok(json!({}))
    }
}
