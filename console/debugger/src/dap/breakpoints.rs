//! The client's breakpoints, on lines and on data.

use super::Server;
use super::wire::Answer;
use crate::{Breakpoint, File};
use sandpit_machine::Machine;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;

/// A breakpoint as the client knows it.
pub(super) struct Listed {
    id: u64,
    file: File,
    wanted: u32,
    /// Where the client was last told that it stops.
    told: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct SetBreakpoints {
    source: Source,
    #[serde(default)]
    breakpoints: Vec<SourceBreakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    path: Option<PathBuf>,
    name: Option<String>,
    source_reference: Option<u64>,
}

#[derive(Deserialize)]
struct SourceBreakpoint {
    line: u32,
    condition: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct SetDataBreakpoints {
    breakpoints: Vec<DataBreakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DataBreakpoint {
    /// An expression.
    data_id: String,
}

impl Server {
    pub(super) fn set_breakpoints(&mut self, machine: Option<&mut Machine>, request: SetBreakpoints) -> Answer {
        let file = match request.source {
            Source { name: Some(name), source_reference: Some(1..), .. } => File::Packed(name),
            Source { path: Some(path), .. } => File::at(&path),
            _ => return Err("a breakpoint's source needs a path".into()),
        };
        let wanted = request.breakpoints.into_iter().map(|SourceBreakpoint { line, condition }| Breakpoint {
            line: line.saturating_add(1 - self.origin[0]),
            condition: condition.unwrap_or_default(),
        });
        let wanted: Vec<_> = wanted.collect();
        self.debugger.set_breakpoints(file.clone(), wanted.clone());
        let machine = machine.filter(|_| self.watches);
        machine.iter().for_each(|machine| self.debugger.place_breakpoints(machine));
        self.breakpoints.retain(|listed| listed.file != file);
        let mut described = Vec::new();
        for Breakpoint { line, .. } in wanted {
            // Before the start it is taken on trust, and the client hears later if it has had to move.
            let told = if machine.is_some() { self.debugger.line_of_breakpoint(&file, line) } else { Some(line) };
            self.breakpoints_made += 1;
            let listed = Listed { id: self.breakpoints_made, file: file.clone(), wanted: line, told };
            described.push(listed.describe(self.origin[0]));
            self.breakpoints.push(listed);
        }
        Ok(json!({"breakpoints": described}))
    }

    pub(super) fn tell_breakpoints(&mut self) {
        for listed in &mut self.breakpoints {
            let line = self.debugger.line_of_breakpoint(&listed.file, listed.wanted);
            if std::mem::replace(&mut listed.told, line) != line {
                self.outbox
                    .event("breakpoint", json!({"reason": "changed", "breakpoint": listed.describe(self.origin[0])}));
            }
        }
    }

    pub(super) fn set_data_breakpoints(&mut self, SetDataBreakpoints { breakpoints }: SetDataBreakpoints) -> Answer {
        self.debugger.guard(breakpoints.last().map(|last| last.data_id.clone()));
        let describe = |at: usize| match at + 1 == breakpoints.len() {
            true => json!({"verified": true}),
            false => json!({"verified": false, "message": "only the latest data breakpoint is in force"}),
        };
        Ok(json!({"breakpoints": Vec::from_iter((0..breakpoints.len()).map(describe))}))
    }
}

impl Listed {
    fn describe(&self, first_line: u32) -> Value {
        match self.told {
            Some(line) => json!({"id": self.id, "verified": true, "line": line.saturating_sub(1 - first_line)}),
            None => {
                json!({"id": self.id, "verified": false, "message": "no code that is loaded is on or after this line"})
            }
        }
    }
}
