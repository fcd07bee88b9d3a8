//! What a console and the others that it plays with know of each other. The protocol between them is not here.

use crate::moments::Mode;
use crate::replay::Moment;
use crate::{Beginning, InStep, Lineup, Machine, Notice, SaveState, Settings, Setup, Start, StateError};
use sandpit_devices::Devices;
use sandpit_devices::input::Input;
use sandpit_devices::save::MemorySaves;
use sandpit_kernel::Kind;
use sandpit_mixer::SoundFrame;
use sandpit_report::Diagnostic;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Decides which frames a machine that is [in step](InStep) plays, and with what input.
pub trait Party {
    /// Called sixty times a second, with what the console's own player has done since.
    fn tick(&mut self, console: &mut dyn Console, input: &Input) -> Tick;

    fn standing(&self) -> &Standing;

    /// Whether its ticks must come in real time.
    fn keeps_time(&self) -> bool {
        true
    }

    /// Takes the machine back to the last confirmed frame, where it can be looked at.
    fn hold(&mut self, _machine: &mut Machine) {}

    /// Only the host gives any.
    fn obey(&mut self, _order: Order) {}

    /// Tells the others that this console goes. Ticks then play nothing, until the standing says that it is over.
    fn leave(&mut self, console: &mut dyn Console);
}

/// What a [`Party`] asks of whoever runs the machine.
pub trait Console {
    fn machine(&mut self) -> &mut Machine;

    /// Puts a guest's machine that begins there in place of the present one.
    fn begin_at(&mut self, outset: &Outset) -> Result<(), Diagnostic>;

    /// The input of the frame of this number, if a script stands in for the player.
    fn scripted(&mut self, frame: u64) -> Option<Input>;

    /// The frame at which this console's run ends.
    fn last_frame(&self) -> Option<u64>;

    /// The sound of each confirmed frame, in order.
    fn record_sound(&mut self, samples: &SoundFrame);

    fn tell(&mut self, report: Diagnostic);

    /// Keeps one side's replay of a desync, and says where.
    fn keep_replay(&mut self, whose: &str, replay: &[u8]) -> Result<String, Diagnostic>;

    /// Since some moment in the past.
    fn now(&self) -> Duration;
}

#[derive(Default)]
pub struct Tick {
    /// Absent if no new frame was played.
    pub sound: Option<Box<SoundFrame>>,
    /// Whether the game has asked for the pause menu on this player's behalf.
    pub wants_pause: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// Begin with those who have come.
    Begin,
    /// Send away whoever has this seat.
    Dismiss(usize),
    /// The machine has been [held](Party::hold) and changed, so the others need it as it now is.
    ShareChange,
}

#[derive(Clone, Debug, Default)]
pub struct Standing {
    pub is_host: bool,
    /// What a guest needs to join. Only the host has it.
    pub invitation: String,
    /// `None` for a spectator.
    pub seat: Option<usize>,
    /// For each seat that is offered, the round trip from the host to its player, if it has one.
    pub seats: Vec<Option<Duration>>,
    pub spectators: usize,
    pub has_begun: bool,
    /// For how many ticks no new frame has been played.
    pub ticks_waited: u32,
    /// How many frames after a button is pressed it takes effect.
    pub delay: u8,
    pub tally: Tally,
    pub is_over: bool,
    /// Why it is over, unless that is this console's own doing or the game's.
    pub parting: Option<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub rollbacks: u64,
    pub frames_rolled_back: u64,
    pub deepest_rollback: u64,
    /// Of restoring and playing again.
    pub time_rolling_back: Duration,
    /// Frames that were played for the first time, and how long that took.
    pub frames: u64,
    pub time_playing: Duration,
    /// When the first and the newest of those were played.
    pub span: Option<(Duration, Duration)>,
    pub desyncs: u32,
}

/// All that another console needs, beside the same builds, to be where a machine is. It is untrusted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outset {
    /// The frame at which the host began to host, from which `--frames` counts.
    pub first_frame: u64,
    first_date: f64,
    language: String,
    start: Start,
    origin: Origin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Origin {
    /// The game's first turns, with these saves.
    Fresh(MemorySaves),
    State(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Outset {
    /// Makes a machine that follows, and brings it to where the host's was. It keeps no save.
    pub fn boot(&self, lineup: Lineup, setup: Setup) -> Result<Machine, Diagnostic> {
        if !self.first_date.is_finite() {
            return Err(StateError::Damaged("its clock is malformed").into());
        }
        let in_step = Some(InStep { leads: false, first_date: self.first_date });
        let with = |saves: MemorySaves| Setup { in_step, saves: Box::new(saves), ..setup };
        let mut machine = match &self.origin {
            Origin::Fresh(saves) => Machine::new(lineup, Beginning::Fresh(self.start.clone()), with(saves.clone()))?,
            Origin::State(bytes) => {
                let state = SaveState::from_bytes(bytes)?;
                Machine::new(lineup, Beginning::State(self.start.clone(), &state), with(MemorySaves::default()))?
            }
        };
        machine.set_language(&self.language);
        machine.start();
        machine.wait();
        Ok(machine)
    }
}

impl Machine {
    /// Where the leader's machine is. `may_be_fresh` allows leaving it to the guest to run the first turns for itself.
    pub fn outset(&mut self, first_frame: u64, may_be_fresh: bool) -> Result<Outset, StateError> {
        if self.now.roster.is_untidy {
            // A machine that starts from a state clears up after the mods that have gone, so this one must too.
            self.begin_moment(Moment::default());
            self.finish_work();
        }
        let replay = &self.recording.replay;
        let course = &self.now.course;
        let is_untouched = self.recording.mode == Mode::Live
            && replay.state.is_none()
            && course.frames == 0
            && course.faults.is_empty()
            && self.recording.changes.is_empty();
        let mut start = replay.start.clone();
        let origin = if may_be_fresh && is_untouched {
            Origin::Fresh(replay.saves.clone())
        } else {
            // A state has the settings as they now are.
            start.settings = Settings::default();
            Origin::State(self.save_state()?.to_bytes())
        };
        let first_date = self.outlet.surroundings.clock.first_date().unwrap_or_default();
        let language = self.now.slot::<Devices>().language().into();
        Ok(Outset { first_frame, first_date, language, start, origin })
    }

    /// Those that have not been taken yet.
    pub fn notices(&self) -> &[Notice] {
        &self.outlet.notices
    }
}

/// Refuses a game or mod that would see another world on each console, and reach into each player's computer.
pub fn must_be_shareable(name: &str, claims: &[String], providers: &[String]) -> Result<(), Diagnostic> {
    let outside = [Kind::Fs, Kind::Net, Kind::Exec, Kind::Env, Kind::Device].map(Kind::name);
    let outside = claims.iter().filter(|claim| outside.contains(&claim.as_str())).cloned();
    match outside.chain(providers.iter().map(|name| format!("native:{name}"))).collect::<Vec<_>>().join(", ") {
        claims if claims.is_empty() => Ok(()),
        claims => Err(Diagnostic::error(format!("{name} cannot be played online, because it claims {claims}"))),
    }
}

impl Lineup {
    pub fn must_be_shareable(&self) -> Result<(), Diagnostic> {
        for (position, plan) in self.plans().enumerate() {
            let name = &plan.root().identity.name;
            let providers: Vec<_> = plan.providers.iter().map(|provider| provider.name.clone()).collect();
            let way_out = (position > 0).then(|| format!("play without the mod {name}"));
            must_be_shareable(name, &plan.claims, &providers).map_err(|error| error.maybe_help(way_out))?;
        }
        Ok(())
    }
}
