//! All that a running game is. A [`Checkpoint`](crate::Checkpoint) is a copy of this, and of nothing else.

use crate::calls::Stage;
use crate::mods::Member;
use crate::{Fault, State};
use sandpit_actors::Hosted;
use sandpit_devices::Devices;
use sandpit_mixer::SoundFrame;
use sandpit_report::Diagnostic;
use sandpit_screen::Screen;
use sandpit_vm::Vm;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) const SILENCE: SoundFrame = [[0; 2]; _];

pub(crate) struct Present {
    pub actors: Hosted,
    /// The game's and its mods'. Its host slots are the screen, the devices and the stage, and its world has the kernel.
    pub vm: Vm,
    pub roster: Roster,
    pub course: Course,
    /// The frame count, as the kernel's clock reads it.
    pub ticks: Arc<AtomicU64>,
    pub samples: Box<SoundFrame>,
}

/// Which mods are there.
#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// The latest of each name, loaded or not.
    pub members: BTreeMap<String, Member>,
    /// The highest realm so far.
    pub last_realm: u32,
    /// Whether a mod has gone whose links and functions are still in the heap.
    pub is_untidy: bool,
    /// Whether the game or any mod claims `$save`.
    pub has_saves: bool,
    /// The mods that went before the game began, so that it never saw what they do to its assets.
    pub left_out: Vec<String>,
}

/// How far the game has come.
#[derive(Clone)]
pub(crate) struct Course {
    pub state: State,
    pub frames: u64,
    /// How many moments are over, which is also the number of the next.
    pub moments: u64,
    pub faults: Vec<(Fault, Diagnostic)>,
}

impl Default for Course {
    fn default() -> Self {
        Self { state: State::Running, frames: 0, moments: 0, faults: Vec::new() }
    }
}

impl Roster {
    pub fn has_had_mods(&self) -> bool {
        self.last_realm > 0
    }

    pub fn loaded(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| member.is_loaded())
    }

    pub fn is_loaded(&self, name: &str) -> bool {
        self.members.get(name).is_some_and(Member::is_loaded)
    }
}

impl Present {
    pub fn devices(&mut self) -> &mut Devices {
        self.vm.try_host().expect("a machine's VM has devices")
    }

    pub fn screen(&mut self) -> &mut Screen {
        self.vm.try_host().expect("a machine's VM has a screen")
    }

    pub fn stage(&mut self) -> &mut Stage {
        self.vm.try_host().expect("a machine's VM has a stage")
    }

    pub fn slot<T: 'static>(&self) -> &T {
        self.vm.host_ref().expect("a machine's VM has its devices, screen and stage")
    }

    pub fn pixels(&self) -> &[u8] {
        self.slot::<Screen>().pixels()
    }

    pub fn is_running(&self) -> bool {
        matches!(self.course.state, State::Running)
    }

    pub fn has_frames(&self) -> bool {
        self.slot::<Stage>().has_frames
    }

    pub fn set_frames(&mut self, frames: u64) {
        self.course.frames = frames;
        self.ticks.store(frames, Ordering::Relaxed);
    }
}
