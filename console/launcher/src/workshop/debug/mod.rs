//! The debugger in the workshop: breakpoints beside the code, and a pane with the steps, the calls and the variables.
//!
//! The game is watched only while there is a breakpoint, or the author has stopped it. Otherwise it runs at full speed.

mod controls;
mod variables;

use super::project::Project;
use egui::Ui;
use sandpit_debugger::{Breakpoint, Debugger, Event, File, Motion, Prompt, StackFrame};
use sandpit_report::Diagnostic;
use sandpit_session::{Machine, Session, State};
use sandpit_window::Stage;
use sandpit_window::look;
use std::collections::BTreeMap;
use variables::Variables;

/// Only the innermost calls of a deeper stack are listed.
const MOST_CALLS: usize = 200;
/// A player's fingers go on for a while after the game has stopped.
const SECONDS_TO_NOTICE: f64 = 0.8;
const LINE_OF_CONTROLS: f32 = 16.0;

#[derive(Default)]
pub struct Debugging {
    /// For the workshop to take: whether the game is to have the keyboard from now on.
    pub hands_over_keyboard: Option<bool>,
    /// For the workshop to keep up to date.
    pub game_has_keyboard: bool,
    /// For the pane to take.
    pub wants_to_be_seen: bool,
    /// The author has stopped the game or stepped it, and has not let it go since.
    is_engaged: bool,
    has_seen_crash: bool,
    was_crashed: bool,
    /// By path, what the debugger has been given.
    breakpoints: BTreeMap<String, Vec<Breakpoint>>,
    calls: Vec<StackFrame>,
    /// The one whose variables are shown.
    call: usize,
    variables: Variables,
    /// For a game that no debugger has stopped.
    prompt: Prompt,
    /// Until this time, keys are taken to be still meant for the game.
    deaf_until: f64,
    /// The last pass of the window in which the workshop was shown.
    last_pass: u64,
    /// The stop and the call for which the name under the pointer was evaluated, and that name.
    pointed: (u64, usize, String),
    /// Why the last command was not carried out.
    refusal: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Command {
    Pause,
    Go(Motion),
    GoBack(Motion),
    LastWrite(String),
}

/// The workshop's own debugger, while the game has it.
fn attached(session: &mut Session) -> Option<(&mut Machine, &mut Debugger)> {
    let (machine, debugger) = session.overseen();
    Some((machine, debugger?))
}

fn stopped(session: &mut Session) -> Option<(&mut Machine, &mut Debugger)> {
    attached(session).filter(|(_, debugger)| debugger.stop().is_some())
}

/// For when a project is put away.
pub fn detach(stage: &mut Stage) {
    if let Some(session) = stage.session()
        && let Some((machine, debugger)) = attached(session)
    {
        debugger.detach(machine);
        session.set_overseer(None);
    }
}

fn file_in_view(project: &Project) -> File {
    let path = project.path().filter(|path| super::code::is_pit(path)).unwrap_or(super::project::PROGRAM);
    File::at(&project.folder.join(path))
}

impl Debugging {
    /// Call it in every frame, whether it shows or not.
    pub fn follow(&mut self, ui: &Ui, stage: &mut Stage, project: &mut Project, is_shown: bool) {
        self.gather_breakpoints(project);
        let Some(session) = stage.session() else { return };
        let has_crashed = matches!(session.state(), State::Crashed(_));
        if has_crashed && is_shown && !self.has_seen_crash {
            self.is_engaged = true;
            self.has_seen_crash = true;
        }
        self.has_seen_crash &= has_crashed || session.is_held();
        // A game that has crashed has no use for the keyboard, and its author has.
        let lies_crashed = has_crashed && !session.is_held();
        if !std::mem::replace(&mut self.was_crashed, lies_crashed) && lies_crashed {
            self.hands_over_keyboard = Some(false);
        }
        if let Some(command) = controls::hear_keys(ui, session.is_held()) {
            self.command(stage, command);
        }
        let has_breakpoints = self.breakpoints.values().any(|breakpoints| !breakpoints.is_empty());
        let Some(session) = stage.session() else { return };
        if has_breakpoints || self.is_engaged {
            Self::attach(session);
        } else if !session.is_held() {
            detach(stage);
        }
        if let Some((machine, debugger)) = stage.session().and_then(attached) {
            for (path, breakpoints) in &self.breakpoints {
                debugger.set_breakpoints(File::at(&project.folder.join(path)), breakpoints.clone());
            }
            debugger.place_breakpoints(machine);
            debugger.take_events().into_iter().for_each(|event| self.hear(event, machine, debugger, project));
        }
        let pass = ui.ctx().cumulative_pass_nr();
        let had_whole_window = std::mem::replace(&mut self.last_pass, pass) + 1 < pass;
        if self.hands_over_keyboard == Some(false) && (had_whole_window || self.game_has_keyboard) {
            self.deaf_until = ui.time() + SECONDS_TO_NOTICE;
        }
        self.drop_keys_of_play(ui);
        self.mark_line(stage, project);
        self.answer_pointer(stage, project);
    }

    /// They would be typed into the code.
    fn drop_keys_of_play(&mut self, ui: &Ui) {
        let is_of_play = |event: &egui::Event| match event {
            egui::Event::Key { modifiers, pressed, .. } => *pressed && !modifiers.command,
            event => matches!(event, egui::Event::Text(_)),
        };
        if ui.input(|input| input.pointer.any_pressed()) {
            self.deaf_until = 0.0;
        }
        if ui.time() < self.deaf_until
            && ui.input_mut(|input| input.events.extract_if(.., |it| is_of_play(it)).count()) > 0
        {
            self.deaf_until = ui.time() + SECONDS_TO_NOTICE;
        }
    }

    /// Gives the editor the value of the name that the pointer rests on, in the file of the chosen call.
    fn answer_pointer(&mut self, stage: &mut Stage, project: &mut Project) {
        let Some(text) = project.text() else { return };
        let stopped = stage.session().and_then(stopped).filter(|_| text.marks.halted_at.is_some());
        let Some(((machine, debugger), name)) = stopped.zip(text.path_under_pointer().map(str::to_owned)) else {
            return (text.marks.value_pointed_at, self.pointed) = Default::default();
        };
        let pointed = (debugger.serial(), self.call, name);
        if pointed != self.pointed {
            let shown = debugger.watch(machine, self.call, &pointed.2).ok().filter(|it| it.kind != "a function");
            text.marks.value_pointed_at = shown.map(|shown| format!("{} = {}", shown.name, shown.value));
            self.pointed = pointed;
        }
    }

    fn attach(session: &mut Session) {
        let is_free = session.overseer().is_none() && session.way_back().is_none();
        let (machine, _) = session.overseen::<Debugger>();
        if is_free && !machine.is_in_step() {
            let mut debugger = Debugger::default();
            debugger.attach(machine);
            session.set_overseer(Some(Box::new(debugger)));
        }
    }

    fn gather_breakpoints(&mut self, project: &mut Project) {
        let as_list = |(&line, condition): (&u32, &String)| Breakpoint { line, condition: condition.clone() };
        let marked =
            project.texts().map(|(path, text)| (path.clone(), text.marks.breakpoints.iter().map(as_list).collect()));
        let mut marked: BTreeMap<String, Vec<Breakpoint>> = marked.collect();
        self.breakpoints.keys().for_each(|closed| _ = marked.entry(closed.clone()).or_default());
        for (path, now) in marked {
            let given = self.breakpoints.entry(path.clone()).or_default();
            // The game has the file as it was saved, so lines that have only been pushed along wait for the next save.
            let have_only_moved = given.iter().map(|it| &it.condition).eq(now.iter().map(|it| &it.condition));
            if !(have_only_moved && project.is_unsaved(&path)) {
                *given = now;
            }
        }
    }

    fn hear(&mut self, event: Event, machine: &mut Machine, debugger: &mut Debugger, project: &mut Project) {
        match event {
            Event::Stopped(_) => {
                self.calls = debugger.stack(machine, 0..MOST_CALLS);
                let own = self.calls.iter().position(|call| own_path(project, call).is_some());
                self.choose_call(project, own.unwrap_or(0));
                self.is_engaged = true;
                self.wants_to_be_seen = true;
                self.hands_over_keyboard = Some(false);
            }
            Event::WentOn => self.is_engaged = false,
            Event::BreakpointsPlaced => {}
        }
    }

    fn choose_call(&mut self, project: &mut Project, call: usize) {
        self.call = call;
        if let Some(frame) = self.calls.get(call)
            && let Some(path) = own_path(project, frame)
        {
            project.go_to(&sandpit_report::Place { file: path, ..frame.place.clone() });
        }
    }

    fn mark_line(&mut self, stage: &mut Stage, project: &mut Project) {
        if stage.session().is_none_or(|session| !session.is_held()) {
            self.calls.clear();
        }
        let call = self.calls.get(self.call);
        let marked = call.and_then(|call| Some((own_path(project, call)?, call.place.line)));
        for (path, text) in project.texts() {
            text.marks.halted_at = marked.as_ref().filter(|(marked, _)| marked == path).map(|(_, line)| *line);
        }
    }

    /// Lets a game that the debugger has stopped go on.
    pub fn let_go(&mut self, stage: &mut Stage) {
        if stage.session().and_then(stopped).is_some() {
            self.command(stage, Command::Go(Motion::Run));
        }
    }

    fn command(&mut self, stage: &mut Stage, command: Command) {
        let Some(game) = &mut stage.game else { return };
        if command == Command::Pause {
            Self::attach(&mut game.session);
        }
        let Some((machine, debugger)) = attached(&mut game.session) else {
            return stage.notices.say("This game cannot be debugged from here");
        };
        self.is_engaged = command != Command::Go(Motion::Run);
        self.hands_over_keyboard = Some(!self.is_engaged);
        let outcome = match command {
            Command::Pause => {
                debugger.pause(machine);
                Ok(())
            }
            Command::Go(motion) => {
                debugger.go(machine, motion);
                Ok(())
            }
            Command::GoBack(motion) => debugger.go_back(machine, motion),
            Command::LastWrite(expression) => debugger.go_to_last_write(machine, self.call, &expression),
        };
        self.refusal = outcome.err().map(|report| report.message.into());
        // The next line may be in the next frame.
        game.frozen = false;
    }

    /// In the call that is chosen, or else at the top level of the file in view.
    pub fn evaluate(&mut self, session: &mut Session, project: &Project, source: &str) -> Result<String, Diagnostic> {
        let is_held = session.is_held();
        match attached(session).filter(|_| is_held) {
            Some((machine, debugger)) => debugger.enter(machine, self.call, source).map(|shown| shown.value),
            None if is_held => Err(Diagnostic::error("another program's debugger has stopped the game")),
            None => self.prompt.enter(session.overseen::<Debugger>().0, Some(&file_in_view(project)), source),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project) {
        let room = ui.max_rect();
        let (line, lists) = room.split_top_bottom_at_y(room.top() + LINE_OF_CONTROLS);
        let (calls, variables) = lists.split_left_right_at_x((lists.left() + lists.width() * 0.36).round());
        let by_button = look::within(ui, "controls", line, |ui| self.show_controls(ui, stage, project));
        let (calls, field) = calls.with_max_x(calls.right() - 2.0).split_top_bottom_at_y(room.bottom() - 16.0);
        look::within(ui, "calls", calls, |ui| self.show_calls(ui, project));
        look::within(ui, "watch", field.with_min_y(field.top() + 1.0), |ui| self.variables.show_field(ui));
        let by_variable = stage.session().and_then(|session| {
            self.variables.refresh(ui.ctx(), session, &mut self.prompt, file_in_view(project), self.call);
            look::within(ui, "variables", variables, |ui| self.variables.show(ui))
        });
        if let Some(command) = by_button.or(by_variable.map(Command::LastWrite)) {
            self.command(stage, command);
            ui.ctx().request_repaint();
        }
    }
}

/// The path in the project of the file that a call is in.
fn own_path(project: &Project, call: &StackFrame) -> Option<String> {
    let (File::OnDisk(file), File::OnDisk(folder)) = (&call.file, File::at(&project.folder)) else { return None };
    let parts = file.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy());
    Some(Vec::from_iter(parts).join("/"))
}
