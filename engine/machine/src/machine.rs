//! The machine itself: its parts, how it is put together, and what it shows.

use crate::calls::{self, Stage};
use crate::clock::GameClock;
use crate::costs::Costs;
use crate::detention::Detention;
use crate::history::History;
use crate::lineup::name_of;
use crate::loading::{Loaded, Loader, StepLimit, load_image};
use crate::mods::Admission;
use crate::moments::{Mode, Task, Underway};
use crate::present::{Course, Present, Roster, SILENCE};
use crate::replay::{Recorder, Recording};
use crate::rescue::Trouble;
use crate::stepping::Stepping;
use crate::stopwatch::Stopwatch;
use crate::surroundings::{Outlet, Surroundings};
use crate::voice::Voice;
use crate::{Beginning, Fault, Lineup, MissingMods, Notice, Replay, Setup, State};
use sandpit_actors::{Hosted, Interrupter};
use sandpit_cart::{Section, Setting, SettingValue};
use sandpit_devices::Devices;
use sandpit_devices::input::{Actions, MenuEntry, Rumble};
use sandpit_devices::save::MemorySaves;
use sandpit_kernel::{Clock, Kernel, Kind};
use sandpit_mixer::SoundFrame;
use sandpit_report::Diagnostic;
use sandpit_screen::Screen;
use sandpit_vm::{Binding, NativeForm, UnitId, World};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

const BINDINGS: [&[Binding]; 6] = [
    sandpit_library::CORE,
    sandpit_library::MODULES,
    sandpit_actors::BINDINGS,
    sandpit_screen::BINDINGS,
    sandpit_devices::BINDINGS,
    calls::BINDINGS,
];

/// With some of its mods missing a game may loop for ever, which a developer's policy would let it do.
const MAX_TRIAL_STEPS: u64 = 10_000_000_000;

pub struct Machine {
    /// The game as it is. This alone goes back in time.
    pub(crate) now: Present,
    pub(crate) programs: Programs,
    pub(crate) outlet: Outlet,
    pub(crate) options: Options,
    pub(crate) recording: Recording,
    pub(crate) history: History,
    pub(crate) costs: Costs,
    pub(crate) stopwatch: Stopwatch,

    pub(crate) underway: Option<Underway>,
    /// What has gone wrong in that moment, or in the last.
    pub(crate) troubles: Vec<Trouble>,
    pub(crate) task: Option<Task>,
    pub(crate) stepping: Option<Stepping>,
    pub(crate) detention: Option<Detention>,
}

/// The code that is in the world, and where it came from.
pub(crate) struct Programs {
    pub lineup: Lineup,
    pub loader: Loader,
    pub first_actor: UnitId,
    /// How many units the engine image has, which come first.
    pub engine_units: u32,
    pub game: Loaded,
    /// By realm.
    pub admissions: BTreeMap<u32, Arc<Admission>>,
    /// Whether any of it has ever had a way to the outside.
    pub has_reached_out: bool,
    /// How often assets have been changed in place.
    pub asset_swaps: u64,
}

/// As in [`Setup`].
pub(crate) struct Options {
    pub rewinds: bool,
    pub rescues: bool,
    pub grafts: bool,
    pub patience: Option<Duration>,
}

impl Machine {
    /// Loads the engine image, the game and its mods. No code runs until [`Machine::start`].
    pub fn new(lineup: Lineup, beginning: Beginning, setup: Setup) -> Result<Self, Diagnostic> {
        let Setup {
            host,
            mut saves,
            extensions,
            max_steps,
            gc_stress,
            interprets,
            rewinds,
            rescues,
            patience,
            records,
            grafts,
            in_step,
        } = setup;
        let rescues = rescues && in_step.is_none_or(|in_step| in_step.leads);
        let mut recording = Recording::new(beginning, lineup.game_stamp());
        recording.forget_outdated_state(&lineup);
        let mode = recording.mode;
        let replay = &mut recording.replay;
        let recorded = replay.max_steps.or((mode == Mode::Trial).then_some(MAX_TRIAL_STEPS));
        let steps = StepLimit { chosen: max_steps, recorded };
        replay.max_steps = max_steps.or(replay.max_steps);
        if matches!(mode, Mode::Replay | Mode::Trial) {
            saves = Box::new(MemorySaves::default());
        }
        saves.line_up(&lineup);

        let is_game = lineup.plan().claims(Kind::Frame.name());
        let ticks = Arc::new(AtomicU64::new(0));
        let counted = ticks.clone();
        let timed = host.clone();
        let clock: Clock = match is_game {
            true => Arc::new(move || counted.load(Ordering::Relaxed) as f64 / 60.0),
            false => Arc::new(move || timed.now()),
        };
        let bindings: Vec<_> = BINDINGS.into_iter().chain(extensions.iter().map(|it| it.bindings())).collect();
        let world = World::new(Kernel::new(clock), &bindings);
        // Only a sealed export has an image, and it lies in the executable itself.
        if let Ok(image) = lineup.game.only(Section::Native) {
            world.set_native_form(NativeForm { image: Some(image.to_vec()), ..NativeForm::default() });
        }
        let first_actor =
            load_image(&world, &lineup.game, !interprets && lineup.plan().terms.form == sandpit_cart::Form::Native)?;
        let engine_units = world.unit_count() as u32;
        let mut loader = Loader { world: world.clone(), extensions: extensions.clone(), interprets, next_instance: 0 };
        let game = loader.load(&lineup.game, &lineup.mods.opened)?;

        let mut devices = Devices::new(replay.start.seed, lineup.actions());
        devices.set_changed_assets(lineup.mods.changed.clone());
        let surroundings = Arc::new(Surroundings {
            voice: Arc::new(Voice::new(host.clone(), mode.is_muted(), rescues && is_game)),
            clock: GameClock::new(host.clone(), ticks.clone(), in_step.map(|in_step| in_step.first_date)),
            host,
            world,
            extensions,
            packages: devices.packages().clone(),
            args: replay.start.args.clone(),
            steps,
            gc_stress,
            workers: AtomicU64::new(0),
            loaded: vec![game.clone()].into(),
            compiled: Default::default(),
            interprets,
        });
        let mut vm = sandpit_actors::ActorHost::new_vm(&*surroundings);
        let actors = Hosted::new(surroundings.clone(), steps.apply(game.plan().terms.limits), &mut vm);
        vm.set_host(Screen::new(&lineup.plan().screen));
        vm.set_host(devices);
        vm.set_host(sandpit_library::Output(surroundings.voice.clone()));
        vm.set_host(Stage::default());

        let is_recorded = is_game || records || !lineup.mods.mods.is_empty();
        recording.recorder = (is_recorded && (mode != Mode::Trial || rescues)).then(Recorder::default);
        let mut machine = Self {
            now: Present {
                actors,
                vm,
                roster: Roster::default(),
                course: Course::default(),
                ticks,
                samples: Box::new(SILENCE),
            },
            options: Options {
                rewinds: rewinds && in_step.is_none() && !lineup.plan().forbids_rewind,
                rescues: rescues && is_game,
                grafts: grafts && in_step.is_none(),
                patience,
            },
            programs: Programs {
                has_reached_out: game.plan().reaches_out() || !game.plan().providers.is_empty(),
                lineup,
                loader,
                first_actor,
                engine_units,
                game,
                admissions: BTreeMap::new(),
                asset_swaps: 0,
            },
            outlet: Outlet { surroundings, saves, notices: Vec::new(), interruption: None },
            recording,
            history: History::default(),
            costs: Costs::default(),
            stopwatch: Stopwatch::default(),
            underway: None,
            troubles: Vec::new(),
            task: None,
            stepping: in_step.map(Stepping::new),
            detention: None,
        };
        machine.set_mode(mode);
        machine.seat(0, &machine.programs.game.clone(), Vec::new());
        if mode == Mode::Live {
            machine.recording.replay.additions.missing_mods = machine.missing_mods().ever;
        }
        let state = machine.recording.replay.state.clone();
        if state.is_none() {
            machine.admit_first_mods()?;
        }
        for extension in &machine.outlet.surroundings.extensions {
            extension.boot(&mut machine.now.vm, &machine.now.actors, &machine.programs.lineup);
        }
        if let Some(state) = state {
            machine.take_up_state(&state)?;
        }
        Ok(machine)
    }

    pub fn lineup(&self) -> &Lineup {
        &self.programs.lineup
    }

    /// A game whose fault is being looked into is still running.
    pub fn state(&self) -> &State {
        if self.task.is_some() { &State::Running } else { &self.now.course.state }
    }

    /// Whether the program has called `$frame`.
    pub fn has_frames(&self) -> bool {
        self.now.has_frames() || self.frames() > 0
    }

    /// How many frames have run, less those that have been taken back.
    pub fn frames(&self) -> u64 {
        match &self.task {
            Some(Task::Rewinding(scrub)) => scrub.frames,
            task => task.as_ref().and_then(Task::rescued).map_or(self.now.course.frames, |rescued| rescued.frames),
        }
    }

    pub fn size(&self) -> (u32, u32) {
        self.programs.lineup.screen_size()
    }

    /// RGBA, row by row.
    pub fn pixels(&self) -> &[u8] {
        let held = match &self.task {
            Some(Task::Rewinding(scrub)) => scrub.picture(),
            task => task.as_ref().and_then(Task::rescued).map(|rescued| &rescued.picture[..]),
        };
        held.unwrap_or_else(|| self.now.pixels())
    }

    /// The sound of the last frame.
    pub fn samples(&self) -> &SoundFrame {
        if self.task.is_some() || self.underway.is_some() { &SILENCE } else { &self.now.samples }
    }

    /// Where the game shows what is being typed, while it reads that.
    pub fn caret(&self) -> Option<[i32; 2]> {
        self.now.slot::<Devices>().caret()
    }

    pub fn actions(&self) -> &Actions {
        self.now.slot::<Devices>().actions()
    }

    pub fn take_rumbles(&mut self) -> Vec<Rumble> {
        if self.task.is_some() { Vec::new() } else { self.now.devices().take_rumbles() }
    }

    /// What the game and its mods have put in the pause menu.
    pub fn menu(&self) -> &[MenuEntry] {
        self.now.slot::<Devices>().menu()
    }

    /// Whether the frame that has just been played has asked for the pause menu. A replay is not stopped for it.
    pub fn wants_pause(&self) -> bool {
        self.is_live() && self.now.slot::<Devices>().wants_pause()
    }

    /// The settings that code has changed, for the console to keep: package, name and value. A replay has none.
    pub fn take_written_settings(&mut self) -> Vec<(String, String, SettingValue)> {
        if self.is_live() { self.now.devices().take_written_settings() } else { Vec::new() }
    }

    fn is_live(&self) -> bool {
        self.recording.mode == Mode::Live && self.busy().is_none()
    }

    /// None is given while the machine is busy, since what it is about may yet be undone.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        if self.busy().is_some() {
            return Vec::new();
        }
        let about_saves = self.outlet.saves.take_notices().into_iter();
        self.outlet.notices.extend(about_saves.map(|message| Notice::new(None, Diagnostic::warning(message))));
        std::mem::take(&mut self.outlet.notices)
    }

    /// Where a turn stood when the [`Interrupter`] ended it, or the machine was closed.
    pub fn interruption(&self) -> Option<&Diagnostic> {
        self.outlet.interruption.as_ref()
    }

    /// Each failure so far, of a mod or of the game, with its report.
    pub fn faults(&self) -> &[(Fault, Diagnostic)] {
        &self.now.course.faults
    }

    pub fn setting(&self, package: &str, setting: &Setting) -> SettingValue {
        self.now.slot::<Devices>().setting(package, &setting.name).unwrap_or_else(|| setting.default.clone())
    }

    /// The mods that the game's save had been played with, and that this run began without.
    pub fn missing_mods(&self) -> MissingMods {
        self.outlet.saves.missing_mods(name_of(&self.programs.game.cart))
    }

    /// Has the game's save stored as it is now, so that it is no longer one that was last played with other mods.
    pub fn accept_missing_mods(&mut self) {
        self.outlet.saves.commit(name_of(&self.programs.game.cart), &Default::default());
    }

    /// The run so far.
    pub fn replay(&mut self) -> Replay {
        self.come_to_rest();
        let lineup = &self.programs.lineup;
        let mut mods = lineup.mod_stamps();
        let gone = self.now.roster.members.values().filter(|member| lineup.position_of(&member.stamp.name).is_none());
        mods.extend(gone.map(|member| member.stamp.clone()));
        let Recording { replay, recorder, .. } = &mut self.recording;
        let is_claimed = |kind: &Kind| lineup.plans().any(|plan| plan.claims(kind.name()));
        let answerer = [Kind::Exec, Kind::Net].into_iter().find(is_claimed).filter(|_| replay.has_events);
        let provider = lineup.plans().find_map(|plan| Some(format!("native:{}", plan.providers.first()?.name)));
        let faults = &self.now.course.faults;
        let crash = faults.iter().find(|(fault, _)| fault.unloaded.is_none());
        Replay {
            game: lineup.game_stamp(),
            mods,
            fault: crash.or(faults.first()).map(|(fault, _)| fault.clone()),
            private: self.now.vm.mark().source().or(answerer).map(|source| source.name().into()).or(provider),
            is_cut_short: recorder.as_ref().is_none_or(Recorder::is_cut_short),
            tape: recorder.as_mut().map(Recorder::tape).unwrap_or_default(),
            ..replay.clone()
        }
    }

    /// Lets any thread end the program, even in the middle of a turn.
    pub fn interrupter(&self) -> Interrupter {
        self.now.actors.interrupter()
    }

    /// Writes out what the program has printed.
    pub fn flush(&self) {
        self.outlet.surroundings.host.flush();
    }

    /// Writes what has been saved so far, for a host that has no thread to do that.
    pub fn flush_saves(&mut self) {
        self.outlet.saves.flush();
    }

    /// Writes the saves and lets go of them. The machine can still be looked at.
    pub fn close(&mut self) {
        let was_running = matches!(self.state(), State::Running);
        self.come_to_rest();
        if let State::Crashed(crash) = &self.now.course.state
            && crash.can_go_on
            && was_running
        {
            // Whoever closes a game in the middle of a turn has not seen it crash.
            self.outlet.interruption = self.now.course.faults.pop().map(|(_, report)| report);
            self.now.course.state = State::Ended;
        }
        self.outlet.saves.flush();
        self.outlet.notices = self.take_notices();
        self.outlet.saves = Box::new(MemorySaves::default());
        self.flush();
    }
}
