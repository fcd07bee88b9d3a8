//! One run of a program: its build, its frames and its restarts.

use crate::capture::{Gif, Wav};
use crate::script::Script;
use crate::together::Gathering;
use crate::{Bereft, Company, Failure, Launch, Wanted};
use crate::{crash, files, interrupt, states};
use sandpit_cart::{Cart, Plan};
use sandpit_devices::input::{Actions, Input, MenuEntry, Rumble};
use sandpit_machine::{Beginning, Busy, Lineup, Machine, Notice, Replay, State, Stats};
use sandpit_mixer::SoundFrame;
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

const SCRIPT_LIMIT: usize = 64 << 20;
/// How long a headless frame waits for other actors: as long as they would have had in a window.
const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// A game whose first turn takes longer than this gets its window before it has asked for frames.
const SLOW_START: Duration = Duration::from_secs(2);
/// A game may change a setting in every frame, and the disk need not hear of each.
const SETTINGS_INTERVAL: Duration = Duration::from_secs(1);

pub struct Session {
    pub(crate) machine: Machine,
    pub(crate) launch: Launch,
    pub(crate) wanted: Wanted,
    /// The input being replayed to bring the author back after a reload.
    pub(crate) way_back: Option<Replay>,
    /// The frame at which that ends.
    pub(crate) way_back_frames: u64,
    pub(crate) build_errors: Vec<Diagnostic>,
    pub(crate) script: Option<Script>,
    /// Where `--frames` counts from.
    pub(crate) first_frame: u64,
    gif: Option<Gif>,
    pub(crate) wav: Option<Wav>,
    pub(crate) gathering: Option<Gathering>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) bereft: Option<Bereft>,
    crash_replay: Option<PathBuf>,
    has_told_crash: bool,
    /// The exit status, once something other than the program has ended the run.
    pub(crate) cut_off: Option<u8>,
    pub(crate) start_up: Duration,
    settings_kept_at: Instant,
    /// With each frame's number.
    pub(crate) frame_times: Vec<(Duration, u64)>,
}

impl Session {
    /// Builds the program and runs its first turn. A crash there is the session's state, not a failure.
    pub fn start(mut launch: Launch) -> Result<Self, Failure> {
        let began = Instant::now();
        let options = launch.options.clone();
        let outputs =
            [&options.screenshot, &options.gif, &options.wav, &options.record, &options.stats, &options.save_state];
        outputs.into_iter().flatten().try_for_each(|path| files::check_folder(path))?;
        let replay = options.replay.as_deref().map(files::read_replay).transpose()?;
        let state = options.load_state.as_deref().map(states::read_state).transpose()?;
        let (lineup, wanted) = match &state {
            Some(state) => launch.build_for_state(state)?,
            None => launch.first_build(replay.as_ref())?,
        };
        let mut script = options.input.as_deref().map(|path| read_script(path, &lineup)).transpose()?;
        let gif = options.gif.as_deref().map(|path| Gif::create(path, lineup.screen_size())).transpose()?;
        let wav = options.wav.as_deref().map(Wav::create).transpose()?;
        let mut blank = Replay::default();
        let beginning = match &replay {
            Some(replay) => Beginning::Replay(replay),
            None if let Some(state) = &state => Beginning::State(launch.fresh_start(&lineup)?, state),
            None if launch.is_unseen => {
                blank.start = launch.fresh_start(&lineup)?;
                Beginning::Trial(&blank)
            }
            None => Beginning::Fresh(launch.fresh_start(&lineup)?),
        };
        let machine = launch.boot(lineup, beginning).map_err(|failure| match &options.load_state {
            Some(path) => states::cannot_load(path, failure),
            None => failure,
        })?;
        let first_frame =
            if let Company::Guest(outset) = &launch.company { outset.first_frame } else { machine.frames() };
        if let Some(script) = script.as_mut().filter(|_| first_frame > 0) {
            // What it pressed before the state is held by now, and not pressed anew.
            script.input(first_frame);
        }
        let mut session = Self {
            machine,
            first_frame,
            launch,
            wanted,
            way_back: None,
            way_back_frames: 0,
            build_errors: Vec::new(),
            script,
            gif,
            wav,
            gathering: None,
            notices: Vec::new(),
            bereft: None,
            crash_replay: None,
            has_told_crash: false,
            cut_off: None,
            start_up: began.elapsed(),
            settings_kept_at: began,
            frame_times: Vec::new(),
        };
        session.look_for_missing_mods();
        session.tell();
        session.attend();
        Ok(session)
    }

    /// Runs the program to its end. `show` is given it if it asks for frames and may have a window.
    pub fn run(mut self, show: impl FnOnce(Self) -> Result<Self, Diagnostic>) -> ExitCode {
        self.wait_for_frames();
        while self.is_running() && self.launch.options.headless {
            self.frame_unhurried(&Input::default());
        }
        // A game that crashes on its first turn gets a window only if mods are there to be switched off.
        let offers_help =
            matches!(self.state(), State::Crashed(crash) if !crash.mods.is_empty() || !crash.missing_mods.is_empty());
        let wants_window = self.is_running()
            || offers_help && self.gathering.is_none() && !self.launch.options.headless && !self.is_unattended();
        match if wants_window { show(self) } else { Ok(self) } {
            Ok(session) => session.finish(),
            Err(_) if offers_help => ExitCode::FAILURE,
            Err(no_window) => Failure::usage(no_window).report(),
        }
    }

    /// Handles the program's events until it asks for frames, or ends without. A game that is slow to start does not
    /// keep its window waiting.
    pub fn wait_for_frames(&mut self) {
        let is_slow_game = |session: &Self| {
            let is_slow = matches!(session.busy(), Some(Busy::Turn(time)) if time > SLOW_START);
            is_slow && session.plan().claims("$frame")
        };
        let is_starting =
            |machine: &Machine| !machine.has_frames() || machine.frames() == 0 && machine.busy().is_some();
        // A program may never ask for frames, and a page that waited for it would never be drawn.
        let began = Instant::now();
        let keeps_page_waiting = || sandpit_page::IN_BROWSER && began.elapsed() > SLOW_START;
        while matches!(self.machine.state(), State::Running)
            && !keeps_page_waiting()
            && is_starting(&self.machine)
            && self.cut_off.is_none()
            && !is_slow_game(self)
            && !self.is_held()
        {
            if self.launch.overseer.is_some() || sandpit_page::IN_BROWSER {
                self.wait_briefly(FRAME_TIME);
            } else {
                self.machine.wait();
                self.tell();
            }
        }
    }

    /// The same, but ends the program if that takes too long, and then says no.
    pub fn wait_at_most(&mut self, limit: Duration) -> bool {
        if !sandpit_page::IN_BROWSER {
            return interrupt::within(limit, self.machine.interrupter(), || self.wait_for_frames());
        }
        // There is no thread to watch it, so only the limit on steps ends a long turn.
        let began = Instant::now();
        while self.is_running() && !self.has_frames() && began.elapsed() < limit {
            self.wait_briefly(FRAME_TIME);
        }
        began.elapsed() < limit
    }

    /// Whether the program has called `$frame`.
    pub fn has_frames(&self) -> bool {
        self.machine.has_frames()
    }

    fn is_running(&self) -> bool {
        matches!(self.state(), State::Running)
    }

    /// It has ended also when `--frames` or a replay has run out.
    pub fn state(&self) -> &State {
        if let Some(state) = self.state_together() {
            return state;
        }
        let options = &self.launch.options;
        let is_over = match options.frames {
            _ if self.busy().is_some() => false,
            Some(frames) => self.machine.frames() >= self.first_frame.saturating_add(frames) && self.way_back.is_none(),
            None => options.replay.is_some() && !self.machine.is_replaying(),
        };
        match self.machine.state() {
            _ if self.is_held() && self.cut_off.is_none() => &State::Running,
            State::Running if is_over || self.cut_off.is_some() => &State::Ended,
            state => state,
        }
    }

    /// Updates and draws one frame.
    pub fn frame(&mut self, input: &Input) {
        self.advance(input, true);
    }

    /// The same, once other actors have had the time that they would have had in a window.
    pub fn frame_unhurried(&mut self, input: &Input) {
        match self.gathering {
            Some(_) => self.wait_for_tick(),
            None => self.machine.wait_for_others(FRAME_TIME),
        }
        self.frame(input);
    }

    /// Updates without drawing, to catch up.
    pub fn tick(&mut self, input: &Input) {
        let is_last = self.launch.options.frames == (self.machine.frames() + 1).checked_sub(self.first_frame);
        self.advance(input, is_last || self.gif.is_some());
    }

    fn advance(&mut self, input: &Input, drawn: bool) {
        if self.is_running() && self.way_back.is_none() && !self.is_held() {
            self.play_frame(input, drawn);
            self.attend();
        }
    }

    fn play_frame(&mut self, input: &Input, drawn: bool) {
        let (timed, _) = self.machine.last_frame_time();
        match self.gathering {
            Some(_) => self.tick_party(input),
            None => self.play_alone(input, drawn),
        }
        let (count, time) = self.machine.last_frame_time();
        if self.launch.options.stats.is_some() && count != timed {
            self.frame_times.push((time, self.machine.frames()));
        }
        if self.busy().is_none() && self.has_new_frame() {
            let pictured = self.gif.as_mut().map(|gif| gif.add(self.machine.size(), self.machine.pixels()));
            self.stop_unless_written(pictured);
        }
        self.tell();
    }

    fn play_alone(&mut self, input: &Input, drawn: bool) {
        let next = self.machine.frames() + 1;
        let is_scripted = |script: &&mut Script| self.launch.options.headless || !script.is_over(next);
        let script = self.script.as_mut().filter(is_scripted).filter(|_| self.machine.busy().is_none());
        let scripted = script.map(|script| script.input(next));
        self.machine.frame(scripted.as_ref().unwrap_or(input), drawn);
        if self.settings_kept_at.elapsed() >= SETTINGS_INTERVAL {
            self.keep_written_settings();
            self.settings_kept_at = Instant::now();
        }
        let wav = self.wav.as_mut().filter(|_| self.machine.busy().is_none());
        let heard = wav.map(|wav| wav.add(self.machine.samples()));
        self.stop_unless_written(heard);
    }

    pub(crate) fn stop_unless_written(&mut self, written: Option<Result<(), Diagnostic>>) {
        if let Some(Err(error)) = written {
            sandpit_report::eprint([&error]);
            self.cut_off = Some(3);
        }
    }

    /// A game that is played online sometimes has to wait for the others.
    pub fn has_new_frame(&self) -> bool {
        self.gathering.as_ref().is_none_or(|gathering| gathering.last_tick.sound.is_some())
    }

    /// Prints whatever the machine has to say.
    pub(crate) fn tell(&mut self) {
        self.cut_off = interrupt::status().or(self.cut_off);
        if self.launch.is_trial {
            return self.notices.extend(self.machine.take_notices());
        }
        for notice in self.machine.take_notices() {
            self.machine.flush();
            sandpit_report::eprint([&notice.report]);
            self.notices.extend((!self.launch.options.headless).then_some(notice));
        }
        if !self.has_told_crash
            && !self.is_gathered()
            && !self.machine.is_visiting()
            && matches!(self.machine.state(), State::Crashed(_))
        {
            self.has_told_crash = true;
            self.machine.flush();
            let is_game = self.machine.has_frames() || !self.machine.lineup().mods.mods.is_empty();
            let replay = (is_game && self.launch.options.replay.is_none()).then(|| self.machine.replay());
            if let State::Crashed(crash) = self.machine.state() {
                self.crash_replay = crash::report(&self.launch.home, crash, replay.as_ref());
            }
        }
    }

    /// Puts a new machine in place of the old one, which first lets go of its saves.
    pub(crate) fn reboot(&mut self, lineup: Lineup, beginning: Beginning) -> Result<(), Failure> {
        self.keep_written_settings();
        self.machine.close();
        self.machine = self.launch.boot(lineup, beginning)?;
        self.forget_crash();
        self.look_for_missing_mods();
        self.tell();
        self.attend();
        Ok(())
    }

    pub(crate) fn forget_crash(&mut self) {
        self.crash_replay = None;
        self.has_told_crash = false;
    }

    /// Starts the game again from its beginning, and from its sources as they now are.
    pub fn restart(&mut self, with_mods: bool) -> Result<(), Vec<Diagnostic>> {
        self.change_for_all().map_err(|error| vec![error])?;
        self.keep_written_settings();
        let restart = |session: &mut Self| {
            if session.is_gathered() {
                return session.restart_together();
            }
            let wanted = if with_mods { Wanted::Chosen } else { Wanted::None };
            let lineup = session.launch.builder.build(&wanted)?.lineup;
            session.forget_assignments_outside(&lineup);
            let start = session.launch.fresh_start(&lineup)?;
            session.wanted = wanted;
            session.way_back = None;
            session.script = None;
            session.launch.options.replay = None;
            session.reboot(lineup, Beginning::Fresh(start))
        };
        restart(self).map_err(|failure: Failure| failure.diagnostics)?;
        self.wait_for_frames();
        Ok(())
    }

    pub(crate) fn forget_assignments_outside(&mut self, lineup: &Lineup) {
        self.launch.assignments.retain(|set| lineup.plans().any(|plan| plan.root().identity.name == set.package));
    }

    pub fn cart(&self) -> &Cart {
        &self.machine.lineup().game
    }

    pub fn plan(&self) -> &Plan {
        self.machine.lineup().plan()
    }

    pub fn title(&self) -> &str {
        &self.plan().title
    }

    pub fn home(&self) -> &Path {
        &self.launch.home
    }

    /// The folder or program of a game that is the player's own work.
    pub fn own_game(&self) -> Option<&Path> {
        self.launch.builder.own_game()
    }

    pub fn transcript(&self) -> &crate::Transcript {
        &self.launch.transcript
    }

    /// It may change with a restart or a reload.
    pub fn size(&self) -> (u32, u32) {
        self.machine.size()
    }

    /// RGBA, row by row.
    pub fn pixels(&self) -> &[u8] {
        self.machine.pixels()
    }

    /// The sound of the last frame or tick.
    pub fn samples(&self) -> &SoundFrame {
        let together = self.gathering.as_ref().and_then(|gathering| gathering.last_tick.sound.as_deref());
        together.unwrap_or(self.machine.samples())
    }

    pub fn actions(&self) -> &Actions {
        self.machine.actions()
    }

    /// What the game and its mods have put in the pause menu.
    pub fn menu(&self) -> &[MenuEntry] {
        self.machine.menu()
    }

    /// Whether the last frame has asked for the pause menu, with a player there to answer it.
    pub fn wants_pause(&self) -> bool {
        let is_scripted = self.script.as_ref().is_some_and(|script| !script.is_over(self.machine.frames()));
        let is_wanted = self.gathering.as_ref().map_or(self.machine.wants_pause(), |it| it.last_tick.wants_pause);
        is_wanted && !is_scripted && !self.is_unattended()
    }

    /// Where the game shows what is being typed, while it reads that.
    pub fn caret(&self) -> Option<[i32; 2]> {
        self.machine.caret()
    }

    pub fn take_rumbles(&mut self) -> Vec<Rumble> {
        let rumbles = self.machine.take_rumbles();
        let Some(standing) = self.standing() else { return rumbles };
        // Online, the player holds the console's first pad, whichever seat is theirs.
        let own = rumbles.into_iter().filter(|rumble| standing.seat == Some(rumble.seat));
        own.map(|rumble| Rumble { seat: 0, ..rumble }).collect()
    }

    pub fn has_notices(&self) -> bool {
        !self.notices.is_empty()
    }

    /// They have been printed already.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    pub fn crash_replay(&self) -> Option<&Path> {
        self.crash_replay.as_deref()
    }

    /// Whether nobody is expected at the keyboard, so that a crash should close the window.
    pub fn is_unattended(&self) -> bool {
        self.launch.options.frames.is_some()
    }

    pub fn stats(&self) -> Stats {
        self.machine.stats()
    }
}

pub(crate) fn read_script(path: &Path, lineup: &Lineup) -> Result<Script, Diagnostic> {
    let text = String::from_utf8(files::read(path, SCRIPT_LIMIT)?);
    let text = text.map_err(|_| files::cannot_read(path)("it is not UTF-8 text; save it as UTF-8"))?;
    Script::parse(&path.display().to_string(), &text, &lineup.actions())
}
