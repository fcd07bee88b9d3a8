//! A copy of the whole running game, and putting it back.

use crate::Machine;
use crate::calls::Stage;
use crate::going_back::Landing;
use crate::present::{Course, Roster, SILENCE};
use crate::replay::{Change, Spot};
use sandpit_devices::Devices;
use sandpit_screen::Screen;
use sandpit_vm::{Snapshot, SnapshotRoom};
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// Every actor's heap and mail, the kernel's table, timers, devices, the mixer, the saves as the game sees them, and
/// which mods are loaded. It is of use only to the machine that made it.
pub struct Checkpoint {
    vm: Snapshot,
    pub(crate) actors: sandpit_actors::Saved,
    kernel: sandpit_kernel::Saved,
    devices: sandpit_devices::Saved,
    screen: Screen,
    stage: Stage,
    roster: Roster,
    course: Course,
    /// How many children had started, from which each gets its seed.
    workers: u64,
    clock: crate::clock::Reading,
    /// Where the tape stood, and the changes that had been made and were not on it yet.
    pub(crate) spot: Spot,
    pub(crate) changes: Vec<Change>,
    pub(crate) asset_swaps: u64,
}

impl Checkpoint {
    pub fn frames(&self) -> u64 {
        self.course.frames
    }

    pub(crate) fn moments(&self) -> u64 {
        self.course.moments
    }

    pub fn bytes(&self) -> usize {
        self.vm.bytes() + self.actors.bytes() + self.screen.pixels().len()
    }

    pub(crate) fn into_room(self) -> SnapshotRoom {
        self.vm.into_room()
    }
}

impl Machine {
    /// `None` if the program is not being recorded, or has been interrupted.
    pub fn checkpoint(&mut self) -> Option<Arc<Checkpoint>> {
        self.come_to_rest();
        self.take_checkpoint(SnapshotRoom::default(), None).map(Arc::new)
    }

    /// Goes back to a checkpoint, unless the game has since gone back past it. The player's choices stay as they are
    /// now: settings, mods switched on or off, and grants taken away. The saves and the replay go back too.
    pub fn restore(&mut self, checkpoint: &Arc<Checkpoint>) -> bool {
        self.come_to_rest();
        let is_behind =
            self.recording.recorder.as_ref().is_some_and(|recorder| recorder.leads_through(&checkpoint.spot));
        let can_go = is_behind && self.recording.is_live() && self.hold();
        if can_go {
            self.begin_landing(checkpoint.clone(), Landing::at(checkpoint.moments()));
            self.finish_work();
        }
        can_go
    }

    /// Stops the other actors where they are, until the machine carries on.
    pub(crate) fn hold(&mut self) -> bool {
        self.now.actors.hold(&mut self.now.vm, None)
    }

    /// Gives up if the children have not stopped after `patience` seconds.
    pub(crate) fn take_checkpoint(&mut self, room: SnapshotRoom, patience: Option<f64>) -> Option<Checkpoint> {
        if self.recording.recorder.is_none() || !self.now.actors.hold(&mut self.now.vm, patience) {
            return None;
        }
        let checkpoint = self.copy_held(room);
        self.now.actors.carry_on(&mut self.now.vm, []);
        Some(checkpoint)
    }

    pub(crate) fn copy_held(&mut self, room: SnapshotRoom) -> Checkpoint {
        let began = self.outlet.now();
        let now = &mut self.now;
        let checkpoint = Checkpoint {
            vm: now.vm.snapshot(room),
            actors: now.actors.save(&mut now.vm),
            kernel: now.vm.world().kernel.save(),
            devices: now.slot::<Devices>().save(),
            screen: now.slot::<Screen>().clone(),
            stage: now.slot::<Stage>().clone(),
            roster: now.roster.clone(),
            course: now.course.clone(),
            workers: self.outlet.surroundings.workers.load(Ordering::Relaxed),
            clock: self.outlet.surroundings.clock.reading(),
            spot: self.recording.recorder.as_mut().map(|recorder| recorder.spot()).unwrap_or_default(),
            changes: self.recording.changes.clone(),
            asset_swaps: self.programs.asset_swaps,
        };
        self.history.stats.checkpoints.add(self.outlet.now() - began);
        checkpoint
    }

    /// The actors must be held. This revives whatever has been revoked since, so nothing may reach outside until the
    /// machine has landed, or has been put back to the present.
    pub(crate) fn put_back(&mut self, checkpoint: &Checkpoint) {
        let began = self.outlet.now();
        let now = &mut self.now;
        let is_restored = now.vm.restore(&checkpoint.vm);
        assert!(is_restored, "a checkpoint goes back into the machine that it was taken of");
        now.actors.restore(&mut now.vm, &checkpoint.actors);
        now.vm.world().kernel.restore(&checkpoint.kernel);
        now.devices().restore(&checkpoint.devices);
        now.screen().clone_from(&checkpoint.screen);
        now.stage().clone_from(&checkpoint.stage);
        now.roster = checkpoint.roster.clone();
        now.course = checkpoint.course.clone();
        now.set_frames(checkpoint.frames());
        *now.samples = SILENCE;
        self.outlet.surroundings.workers.store(checkpoint.workers, Ordering::Relaxed);
        self.outlet.surroundings.clock.put_back(checkpoint.clock);
        self.recording.changes = checkpoint.changes.clone();
        self.underway = None;
        self.history.stats.restores.add(self.outlet.now() - began);
    }
}
