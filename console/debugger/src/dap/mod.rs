//! `sandpit dap`: the Debug Adapter Protocol, on standard input and output.
//!
//! `launch` builds the program, and it starts once `configurationDone` has come too, so that breakpoints in its first
//! lines are in place. From then on the server is the session's overseer, and answers between frames.

mod breakpoints;
mod requests;
mod variables;
mod wire;

use crate::{Debugger, Event, Reason, Stop};
use breakpoints::Listed;
use sandpit_machine::{Machine, State};
use sandpit_report::{Diagnostic, render};
use sandpit_session::{Failure, Launch, Overseer, Said, Session, Wanted, interrupt};
use serde::Deserialize;
use serde_json::json;
use std::cell::Cell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;
use variables::Reference;
use wire::{Outbox, Request};

/// The game and its mods are one thread. Whichever other actor has stopped is the second.
const FIRST_THREAD: u64 = 1;
const CHILD_THREAD: u64 = 2;
/// How long a program that is stopped waits for a request, before its window gets a turn.
const LINGER: Duration = Duration::from_millis(30);

/// What `launch` takes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LaunchArguments {
    pub program: Option<PathBuf>,
    pub mods: Vec<PathBuf>,
    pub replay: Option<PathBuf>,
    pub headless: bool,
    pub frames: Option<u64>,
    pub seed: Option<u64>,
    pub input: Option<PathBuf>,
    pub fresh: bool,
    pub args: Vec<String>,
    cwd: Option<PathBuf>,
    stop_on_entry: bool,
    no_debug: bool,
}

/// What the server needs of the console.
pub trait DapHost {
    fn launch(&self, arguments: LaunchArguments) -> Result<Launch, Failure>;

    /// Plays a session in a window.
    fn show(&self, session: Session) -> Result<Session, Diagnostic>;
}

struct Server {
    requests: Rc<Receiver<Request>>,
    outbox: Outbox,
    debugger: Debugger,
    /// False for a run without debugging.
    watches: bool,
    /// What the client calls the first line and the first column.
    origin: [u32; 2],
    breakpoints: Vec<Listed>,
    breakpoints_made: u64,
    /// What the client may ask the parts of, until the program goes on. Each is known by its place here, from 1.
    references: Vec<Reference>,
    faults_told: usize,
    /// The client has disconnected, or has gone.
    has_hung_up: Rc<Cell<bool>>,
}

pub fn serve(host: &impl DapHost) -> ExitCode {
    let mut server = Server::new(wire::listen(), Outbox::new(std::io::stdout()));
    let requests = server.requests.clone();
    let outbox = server.outbox.clone();
    let has_hung_up = server.has_hung_up.clone();
    let Some(mut launch) = server.await_launch(host) else { return ExitCode::SUCCESS };
    let speaker = outbox.clone();
    launch.listener = Some(Arc::new(move |said| match said {
        Said::Printed(line) => speaker.output("stdout", &line),
        Said::Logged(line) => speaker.output("stderr", &line),
        Said::Reported(report) => speaker.output("stderr", &rendered([&report])),
    }));
    launch.overseer = Some(Box::new(server));
    let status = run(host, launch).unwrap_or_else(|failure| {
        outbox.output("stderr", &rendered(&failure.diagnostics));
        failure.status
    });
    outbox.event("exited", json!({"exitCode": status}));
    outbox.event("terminated", json!({}));
    // The client ends the process, so that nothing that it sends goes unanswered.
    for request in (!has_hung_up.get()).then(|| requests.iter()).into_iter().flatten() {
        let is_last = request.command == "disconnect";
        outbox.respond(&request, if is_last { Ok(json!({})) } else { Err("the program has ended".into()) });
        if is_last {
            break;
        }
    }
    ExitCode::SUCCESS
}

/// Answers the requests in `input` about a machine that has yet to start, with no thread and no waiting. Before each,
/// `play` is called until the program has stopped or it says no. It is how the protocol is fuzzed.
pub fn converse(machine: &mut Machine, input: &[u8], mut play: impl FnMut(&mut Machine) -> bool) {
    let mut server = Server::new(std::sync::mpsc::channel().1, Outbox::new(std::io::sink()));
    server.debugger.stops_at_entry = true;
    server.meet(machine);
    machine.start();
    for request in wire::requests_in(input) {
        loop {
            server.work(machine);
            if server.debugger.stop().is_some() || !server.debugger.is_holding() && !play(machine) {
                break;
            }
        }
        server.respond(machine, &request);
    }
    machine.release();
}

/// Gives the program's exit status.
fn run(host: &impl DapHost, launch: Launch) -> Result<u8, Failure> {
    let is_headless = launch.options.headless;
    let mut session = Session::start(launch)?;
    if !is_headless && session.plan().claims("$frame") && matches!(session.state(), State::Running) {
        session = host.show(session).map_err(Failure::usage)?;
    } else {
        run_unseen(&mut session);
    }
    let (machine, _) = session.overseen::<Server>();
    machine.release();
    let status = u8::from(matches!(machine.state(), State::Crashed(_)));
    session.finish();
    Ok(status)
}

fn run_unseen(session: &mut Session) {
    while matches!(session.state(), State::Running) && !interrupt::is_asked() {
        if session.is_held() || !session.has_frames() {
            session.wait_briefly(LINGER);
        } else {
            session.frame_unhurried(&Default::default());
            session.rest();
        }
    }
}

fn rendered<'d>(reports: impl IntoIterator<Item = &'d Diagnostic>) -> String {
    reports.into_iter().map(|report| format!("{}\n", render(report, false).trim_end())).collect()
}

impl Server {
    fn new(requests: Receiver<Request>, outbox: Outbox) -> Server {
        Server {
            requests: Rc::new(requests),
            outbox,
            debugger: Debugger::default(),
            watches: true,
            origin: [1, 1],
            breakpoints: Vec::new(),
            breakpoints_made: 0,
            references: Vec::new(),
            faults_told: 0,
            has_hung_up: Rc::default(),
        }
    }

    /// Lets the debugger do a little, and tells the client of it. Says whether anything has changed.
    fn work(&mut self, machine: &mut Machine) -> bool {
        self.tell_faults(machine);
        let has_changed = self.watches && self.debugger.attend(machine);
        self.tell_events();
        has_changed
    }

    fn respond(&mut self, machine: &mut Machine, request: &Request) {
        let answer = self.answer(Some(machine), request);
        self.outbox.respond(request, answer);
    }

    /// `None` if the client leaves first.
    fn await_launch(&mut self, host: &impl DapHost) -> Option<Launch> {
        let mut launch = None;
        let mut is_configured = false;
        while launch.is_none() || !is_configured {
            let request = self.requests.recv().ok()?;
            let answer = match &*request.command {
                "launch" => self.prepare(host, &request).map(|prepared| launch = Some(prepared)).map(|()| json!({})),
                "configurationDone" => {
                    is_configured = true;
                    Ok(json!({}))
                }
                _ => self.answer(None, &request),
            };
            self.outbox.respond(&request, answer);
            match &*request.command {
                "initialize" => self.outbox.event("initialized", json!({})),
                "disconnect" => return None,
                "terminate" => self.outbox.event("terminated", json!({})),
                _ => {}
            }
        }
        launch
    }

    /// Builds the program, so that a mistake in it fails the request.
    fn prepare(&mut self, host: &impl DapHost, request: &Request) -> Result<Launch, String> {
        let arguments: LaunchArguments = requests::read(request)?;
        if let Some(folder) = &arguments.cwd {
            std::env::set_current_dir(folder)
                .map_err(|cause| format!("cannot work in {}: {cause}", folder.display()))?;
        }
        self.watches = !arguments.no_debug;
        self.debugger.stops_at_entry = arguments.stop_on_entry;
        self.debugger.stops_at_end_of_replay = arguments.replay.is_some();
        let build = || {
            arguments.replay.as_deref().map(sandpit_session::read_replay).transpose()?;
            let mut launch = host.launch(arguments)?;
            launch.builder.build(&Wanted::Chosen).map(|built| (launch, built.warnings))
        };
        let (launch, warnings) = build().map_err(|failure| rendered(&failure.diagnostics))?;
        warnings.iter().for_each(|warning| self.outbox.output("console", &rendered([warning])));
        Ok(launch)
    }

    fn tell_faults(&mut self, machine: &Machine) {
        if !machine.is_visiting() {
            let told = std::mem::replace(&mut self.faults_told, machine.faults().len());
            machine
                .faults()
                .iter()
                .skip(told)
                .for_each(|(_, report)| self.outbox.output("stderr", &rendered([report])));
        }
    }

    fn tell_events(&mut self) {
        for event in self.debugger.take_events() {
            match event {
                Event::Stopped(stop) => self.tell_stop(&stop),
                Event::WentOn => self.tell_going_on(),
                Event::BreakpointsPlaced => self.tell_breakpoints(),
            }
        }
    }

    fn tell_going_on(&mut self) {
        self.outbox.event("continued", json!({"threadId": FIRST_THREAD, "allThreadsContinued": true}));
    }

    fn tell_stop(&mut self, stop: &Stop) {
        self.references.clear();
        let reason = match stop.reason {
            Reason::Entry => "entry",
            Reason::Breakpoint => "breakpoint",
            Reason::Step => "step",
            Reason::Pause | Reason::Edge => "pause",
            Reason::Failure => "exception",
            Reason::Write => "data breakpoint",
        };
        let thread = if stop.is_in_a_child { CHILD_THREAD } else { FIRST_THREAD };
        let mut body = json!({"reason": reason, "threadId": thread, "allThreadsStopped": true});
        if let Some(remark) = &stop.remark {
            (body["description"], body["text"]) = (remark.as_str().into(), remark.as_str().into());
            self.outbox.output("console", &format!("{remark}\n"));
        }
        self.outbox.event("stopped", body);
    }

    fn hang_up(&self) {
        self.has_hung_up.set(true);
        interrupt::hang_up();
    }
}

impl Overseer for Server {
    fn meet(&mut self, machine: &mut Machine) {
        if self.watches {
            self.debugger.meet(machine);
            self.tell_events();
        }
    }

    fn attend(&mut self, machine: &mut Machine) -> bool {
        let mut has_changed = false;
        loop {
            has_changed |= self.work(machine);
            let wait = if self.debugger.stop().is_some() && !has_changed { LINGER } else { Duration::ZERO };
            match self.requests.recv_timeout(wait) {
                Ok(request) => self.respond(machine, &request),
                Err(RecvTimeoutError::Timeout) => return has_changed,
                Err(RecvTimeoutError::Disconnected) => {
                    self.hang_up();
                    return true;
                }
            }
        }
    }

    fn is_holding(&self) -> bool {
        self.debugger.is_holding()
    }

    fn is_at_work(&self) -> bool {
        // A request may come at any time while it is stopped.
        self.debugger.is_holding()
    }

    fn is_remote(&self) -> bool {
        true
    }
}
