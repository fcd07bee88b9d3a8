//! Playing in step with other consoles: frames that depend on nothing but their input, and that can be taken back.
//!
//! ```text
//! foothold → step → step → … → roll_back → step → step → …      and `confirm` for each frame that will stand
//! ```
//!
//! Nothing leaves the machine until its frame is confirmed. What cannot be judged alike everywhere (time, memory, and
//! who is to blame for a fault) is judged by the leader alone: a frame with any trouble [holds the game
//! up](Machine::is_held_up), and once it is confirmed the leader [settles](Machine::settle) it and hands round a state.

use crate::calls::Stage;
use crate::replay::{Moment, MomentKind};
use crate::voice::Line;
use crate::{Checkpoint, Machine, Notice, State};
use sandpit_cart::Hasher;
use sandpit_devices::Devices;
use sandpit_devices::input::Input;
use sandpit_devices::save::Changes;
use sandpit_mixer::{Mixer, SoundFrame};
use sandpit_vm::SnapshotRoom;

/// How long a game in step may go without asking for frames, in sixtieths of its own time: ten minutes.
const LONGEST_START: u32 = 36_000;

/// How a machine keeps in step with others.
#[derive(Clone, Copy, Debug)]
pub struct InStep {
    pub leads: bool,
    /// The date at which the game's clock read nothing, in Unix seconds. It must be the same for all.
    pub first_date: f64,
}

pub(crate) struct Stepping {
    pub leads: bool,
    /// Present during a step: what the frame has saved.
    pub saved: Option<Vec<(String, Changes)>>,
    /// The mixer as the frame has left it, before that was mixed.
    pub unmixed: Mixer,
    /// Present while a frame's trouble waits to be settled: that frame's notices.
    pub held_up: Option<Vec<Notice>>,
}

/// All that a frame would have let out.
pub struct Stepped {
    pub samples: Box<SoundFrame>,
    /// The mixer that was about to give those.
    pub unmixed: Mixer,
    lines: Vec<Line>,
    saved: Vec<(String, Changes)>,
    notices: Vec<Notice>,
}

/// A frame that a machine can roll back to. It is empty if the game was held up there, and so has not moved since.
#[derive(Default)]
pub struct Foothold(Option<Checkpoint>);

impl Stepping {
    pub fn new(in_step: InStep) -> Stepping {
        Stepping { leads: in_step.leads, saved: None, unmixed: Mixer::default(), held_up: None }
    }
}

impl Machine {
    pub(crate) fn follows(&self) -> bool {
        self.stepping.as_ref().is_some_and(|stepping| !stepping.leads)
    }

    pub(crate) fn is_in_a_step(&self) -> bool {
        self.stepping.as_ref().is_some_and(|stepping| stepping.saved.is_some())
    }

    /// [`Machine::wait`] for a game in step, whose time passes as it is counted.
    pub(crate) fn wait_in_step(&mut self) {
        self.finish_work();
        for _ in 0..LONGEST_START {
            if !self.now.is_running() || self.now.has_frames() || self.now.actors.is_interrupted() {
                break;
            }
            self.outlet.surroundings.clock.wait_a_sixtieth();
            self.now.actors.run_in_step();
            self.poll();
            self.finish_work();
        }
        if self.now.is_running() && !self.now.has_frames() {
            self.now.course.state = State::Ended;
        }
    }

    /// Whether the game has stopped, or has trouble that waits for the leader. Steps then do nothing.
    pub fn is_held_up(&self) -> bool {
        !self.now.is_running() || self.stepping.as_ref().is_some_and(|stepping| stepping.held_up.is_some())
    }

    /// Updates and draws one frame, which may yet be taken back.
    pub fn step(&mut self, input: &Input) -> Stepped {
        let samples = Box::new(crate::present::SILENCE);
        let unmixed = Mixer::default();
        let mut stepped = Stepped { samples, unmixed, lines: Vec::new(), saved: Vec::new(), notices: Vec::new() };
        let is_held_up = self.is_held_up();
        let Some(stepping) = self.stepping.as_mut().filter(|_| !is_held_up) else { return stepped };
        stepping.saved = Some(Vec::new());
        let confirmed_notices = std::mem::take(&mut self.outlet.notices);
        self.outlet.surroundings.voice.hold_back();

        self.now.actors.run_in_step();
        self.begin_moment(Moment { input: input.clone(), kind: MomentKind::Frame, ..Moment::default() });
        self.finish_work();

        *stepped.samples = *self.now.samples;
        stepped.lines = self.outlet.surroundings.voice.take_held_back();
        let notices = std::mem::replace(&mut self.outlet.notices, confirmed_notices);
        // The leader may have evicted a mod for its memory, which is a change of its own making.
        let has_trouble = !self.troubles.is_empty() || !self.recording.changes.is_empty();
        let stepping = self.stepping.as_mut().expect("it was there before the frame");
        stepped.saved = stepping.saved.take().unwrap_or_default();
        stepped.unmixed = std::mem::take(&mut stepping.unmixed);
        if has_trouble {
            stepping.held_up = Some(notices);
        } else {
            stepped.notices = notices;
        }
        stepped
    }

    /// Lets out what a frame printed, saved and had to tell. Frames are confirmed in order.
    pub fn confirm(&mut self, stepped: Stepped) {
        self.outlet.surroundings.voice.say(stepped.lines);
        stepped.saved.iter().for_each(|(owner, changes)| self.outlet.saves.commit(owner, changes));
        self.outlet.notices.extend(stepped.notices);
    }

    /// `old` is one that is no longer needed, whose memory is used again.
    pub fn foothold(&mut self, Foothold(old): Foothold) -> Foothold {
        let room = old.map_or_else(SnapshotRoom::default, Checkpoint::into_room);
        Foothold(if self.is_held_up() { None } else { self.take_checkpoint(room, None) })
    }

    /// Takes back every step since a foothold, which no earlier rollback may have passed.
    pub fn roll_back(&mut self, Foothold(checkpoint): &Foothold) {
        let Some(checkpoint) = checkpoint.as_ref().filter(|_| self.hold()) else { return };
        self.recording.recorder.iter_mut().for_each(|recorder| drop(recorder.cut(&checkpoint.spot)));
        self.put_back(checkpoint);
        self.history.roll_back(checkpoint.moments());
        self.now.actors.carry_on(&mut self.now.vm, []);
        self.troubles.clear();
        self.outlet.surroundings.voice.end_moment();
        self.stepping.iter_mut().for_each(|stepping| stepping.held_up = None);
    }

    /// For the leader, once the frame that holds the game up is confirmed: deals with its trouble as a game that is
    /// played alone would. The game may go back a long way, so the others need a state afterwards.
    pub fn settle(&mut self) {
        let Some(notices) = self.stepping.as_mut().and_then(|stepping| stepping.held_up.take()) else { return };
        let first_notice = self.outlet.notices.len();
        self.outlet.notices.extend(notices);
        if !self.troubles.is_empty() {
            self.after_moment(first_notice);
            self.finish_work();
        }
    }

    /// A number that is the same on two consoles if their games' variables, dice and pictures are.
    pub fn checksum(&mut self) -> u64 {
        let mut roots = self.now.slot::<Devices>().generators();
        roots.extend(self.now.slot::<Stage>().record);
        let passport = self.passport();
        let heap = self.now.vm.describe_for_comparing(&passport, &roots).unwrap_or_default();
        let hash = Hasher::default().part(self.now.course.frames.to_le_bytes()).part(heap).part(self.now.pixels());
        u64::from_le_bytes(hash.finish().0.as_chunks().0[0])
    }
}
