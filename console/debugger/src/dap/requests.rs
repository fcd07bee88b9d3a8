//! Answers the requests that start, stop and move the program, and hands on the rest.

use super::wire::{Answer, Request};
use super::{CHILD_THREAD, FIRST_THREAD, Server};
use crate::{File, Motion, Reason, StackFrame, files};
use sandpit_machine::Machine;
use sandpit_report::Diagnostic;
use sandpit_session::interrupt;
use sandpit_vm::UnitId;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MOST_FRAMES: usize = 1000;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct StackTrace {
    thread_id: u64,
    start_frame: usize,
    levels: usize,
}

pub(super) fn read<T: DeserializeOwned>(request: &Request) -> Result<T, String> {
    let arguments = if request.arguments.is_null() { json!({}) } else { request.arguments.clone() };
    serde_json::from_value(arguments)
        .map_err(|cause| format!("the arguments of {} are wrong: {cause}", request.command))
}

pub(super) fn sentence(report: Diagnostic) -> String {
    report.help.map_or(report.message.to_string(), |help| format!("{}; {help}", report.message))
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsExceptionInfoRequest": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsTerminateRequest": true,
        "exceptionBreakpointFilters": [{"filter": "unhandled", "label": "Unhandled disruptions", "default": true}],
    })
}

impl Server {
    /// There is no machine until the program has started.
    pub(super) fn answer(&mut self, machine: Option<&mut Machine>, request: &Request) -> Answer {
        match (&*request.command, machine) {
            ("initialize", _) => {
                let origin = |key| u32::from(request.arguments[key] != false);
                self.origin = ["linesStartAt1", "columnsStartAt1"].map(origin);
                Ok(capabilities())
            }
            ("setBreakpoints", machine) => self.set_breakpoints(machine, read(request)?),
            ("setDataBreakpoints", _) => self.set_data_breakpoints(read(request)?),
            ("setExceptionBreakpoints", _) => {
                self.debugger.ignores_failures = request.arguments["filters"].as_array().is_some_and(Vec::is_empty);
                Ok(json!({}))
            }
            ("threads", machine) => Ok(self.threads(machine)),
            ("attach", _) => Err("there is nothing to attach to; use `launch`".into()),
            ("disconnect", _) => {
                self.hang_up();
                Ok(json!({}))
            }
            ("terminate", machine) => {
                machine.into_iter().for_each(|_| interrupt::hang_up());
                Ok(json!({}))
            }
            (_, None) => Err("the program has not started".into()),
            (_, Some(machine)) => self.answer_running(machine, request),
        }
    }

    fn answer_running(&mut self, machine: &mut Machine, request: &Request) -> Answer {
        match &*request.command {
            "configurationDone" => Ok(json!({})),
            "launch" => Err("a program is running already".into()),
            _ if !self.watches => Err("the program was launched without debugging".into()),
            "continue" => self.go(machine, Motion::Run),
            "next" => self.go(machine, Motion::Over),
            "stepIn" => self.go(machine, Motion::Into),
            "stepOut" => self.go(machine, Motion::Out),
            "stepBack" => self.debugger.go_back(machine, Motion::Over).map(|()| json!({})).map_err(sentence),
            "reverseContinue" => self.debugger.go_back(machine, Motion::Run).map(|()| json!({})).map_err(sentence),
            "pause" => {
                self.debugger.pause(machine);
                Ok(json!({}))
            }
            "stackTrace" => Ok(self.stack_trace(machine, read(request)?)),
            "source" => {
                let reference =
                    [&request.arguments["source"]["sourceReference"], &request.arguments["sourceReference"]];
                let unit = reference.into_iter().find_map(Value::as_u64).and_then(unit_of_reference);
                let text = unit.map(|unit| files::text_of(machine, unit)).filter(|text| !text.is_empty());
                Ok(json!({"content": text.ok_or("there is no such source")?}))
            }
            "exceptionInfo" => {
                let stop = self.debugger.stop().filter(|stop| stop.reason == Reason::Failure);
                let message = stop.and_then(|stop| stop.remark.clone()).ok_or("nothing has failed here")?;
                Ok(json!({"exceptionId": "disruption", "description": message, "breakMode": "unhandled"}))
            }
            "scopes" => Ok(self.scopes(read(request)?)),
            "variables" => self.variables(machine, read(request)?),
            "setVariable" => self.set_variable(machine, read(request)?),
            "evaluate" => self.evaluate(machine, read(request)?),
            "dataBreakpointInfo" => Ok(self.data_breakpoint_info(machine, read(request)?)),
            "lastWrite" => self.last_write(machine, read(request)?),
            unknown => Err(format!("there is no request `{unknown}`")),
        }
    }

    fn go(&mut self, machine: &mut Machine, motion: Motion) -> Answer {
        self.debugger.stop().ok_or("the program is not stopped")?;
        self.debugger.go(machine, motion);
        Ok(json!({"allThreadsContinued": true}))
    }

    fn threads(&self, machine: Option<&mut Machine>) -> Value {
        let name = machine.as_ref().map_or("game", |machine| &machine.lineup().plan().root().identity.name);
        let mut threads = vec![json!({"id": FIRST_THREAD, "name": name})];
        if let Some(machine) = machine.filter(|_| self.debugger.stop().is_some_and(|stop| stop.is_in_a_child)) {
            let depth = self.debugger.depth(machine);
            let outermost = self.debugger.stack(machine, depth.saturating_sub(1)..depth).pop();
            let name = outermost.map_or("actor".into(), |frame| format!("actor of {}", frame.place.file));
            threads.push(json!({"id": CHILD_THREAD, "name": name}));
        }
        json!({"threads": threads})
    }

    fn stack_trace(&self, machine: &mut Machine, StackTrace { thread_id, start_frame, levels }: StackTrace) -> Value {
        if self.debugger.stop().is_none_or(|stop| stop.is_in_a_child != (thread_id == CHILD_THREAD)) {
            return json!({"stackFrames": [], "totalFrames": 0});
        }
        let count = if levels == 0 { MOST_FRAMES } else { levels.min(MOST_FRAMES) };
        let frames = self.debugger.stack(machine, start_frame..start_frame.saturating_add(count));
        let describe = |(frame, call): (StackFrame, usize)| {
            let source = match &frame.file {
                File::OnDisk(path) => json!({"name": frame.place.file, "path": path.to_string_lossy()}),
                File::Packed(name) => json!({"name": name, "sourceReference": frame.unit.0 + 1}),
            };
            // The innermost call has yet to begin its line.
            let column = if call == 0 { 1 } else { frame.place.column };
            let [line, column] = [frame.place.line + self.origin[0] - 1, column + self.origin[1] - 1];
            json!({"id": call + 1, "name": frame.name, "source": source, "line": line, "column": column})
        };
        let frames: Vec<_> = frames.into_iter().zip(start_frame..).map(describe).collect();
        json!({"stackFrames": frames, "totalFrames": self.debugger.depth(machine)})
    }
}

fn unit_of_reference(reference: u64) -> Option<UnitId> {
    u32::try_from(reference).ok()?.checked_sub(1).map(UnitId)
}
