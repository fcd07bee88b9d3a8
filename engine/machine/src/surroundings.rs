//! What every actor of a machine shares: the host, the programs that can be started, and how a VM is equipped.

use crate::clock::GameClock;
use crate::compiling::{Compiled, Rejection};
use crate::loading::{Loaded, StepLimit};
use crate::{Extension, Host, Notice, Saves, Terminal};
use parking_lot::{Mutex, RwLock};
use sandpit_actors::{Datum, Equipment, Program};
use sandpit_devices::Packages;
use sandpit_library::Output;
use sandpit_report::Diagnostic;
use sandpit_vm::portable::Damaged;
use sandpit_vm::{Vm, World};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

const MOST_LINES_REMEMBERED: usize = 100_000;
/// What `$cores` says to a game in step, whose consoles each have their own.
const CORES_IN_STEP: usize = 2;

pub(crate) struct Surroundings {
    pub host: Arc<dyn Host>,
    pub clock: GameClock,
    pub world: Arc<World>,
    pub voice: Arc<Voice>,
    pub extensions: Vec<Arc<dyn Extension>>,
    pub packages: Packages,
    pub args: Vec<String>,
    pub steps: StepLimit,
    pub gc_stress: bool,
    /// How many children have started.
    pub workers: AtomicU64,
    /// In order of their instances.
    pub loaded: RwLock<Vec<Loaded>>,
    pub compiled: Mutex<Compiled>,
    pub interprets: bool,
}

impl Surroundings {
    /// The game or mod that an instance is part of.
    pub fn owner_of(&self, instance: u32) -> Option<Loaded> {
        let all = self.loaded.read();
        all.get(all.partition_point(|loaded| loaded.end_instance() <= instance)).cloned()
    }
}

/// The ways out of a machine.
pub(crate) struct Outlet {
    pub surroundings: Arc<Surroundings>,
    pub saves: Box<dyn Saves>,
    pub notices: Vec<Notice>,
    pub interruption: Option<Diagnostic>,
}

impl Outlet {
    pub fn now(&self) -> f64 {
        self.surroundings.host.now()
    }
}

/// The host's terminal, which is silent while the machine goes over frames that have been played before.
pub(crate) struct Voice {
    host: Arc<dyn Host>,
    is_muted: AtomicBool,
    /// Only where a moment may be undone and done again.
    lines: Option<Mutex<Lines>>,
    /// What has been said in a frame that may be rolled back.
    held_back: Mutex<Vec<Line>>,
    is_holding_back: AtomicBool,
}

pub(crate) enum Line {
    Printed(String),
    Logged(String),
    Reported(Box<Diagnostic>),
}

/// Hashes of lines, with how often each was said.
#[derive(Default)]
struct Lines {
    of_this_moment: HashMap<u64, usize>,
    /// Said by an attempt at this moment that has been undone.
    said_already: HashMap<u64, usize>,
    can_be_undone: bool,
    will_be_undone: bool,
}

impl Voice {
    pub fn new(host: Arc<dyn Host>, is_muted: bool, may_repeat: bool) -> Self {
        let lines = may_repeat.then(Mutex::default);
        Self { host, is_muted: is_muted.into(), lines, held_back: Mutex::default(), is_holding_back: false.into() }
    }

    pub fn hold_back(&self) {
        self.is_holding_back.store(true, Ordering::Relaxed);
    }

    pub fn take_held_back(&self) -> Vec<Line> {
        self.is_holding_back.store(false, Ordering::Relaxed);
        std::mem::take(&mut self.held_back.lock())
    }

    pub fn say(&self, lines: Vec<Line>) {
        for line in lines {
            match line {
                Line::Printed(line) => self.host.print(&line),
                Line::Logged(line) => self.host.log(&line),
                Line::Reported(disruption) => self.host.report(*disruption),
            }
        }
    }

    /// Says whether it has.
    fn keep_if_holding_back(&self, line: impl FnOnce() -> Line) -> bool {
        let is_holding_back = self.is_holding_back.load(Ordering::Relaxed);
        if is_holding_back {
            self.held_back.lock().push(line());
        }
        is_holding_back
    }

    pub fn mute(&self, is_muted: bool) {
        self.is_muted.store(is_muted, Ordering::Relaxed);
    }

    pub fn begin_moment(&self, can_be_undone: bool) {
        if let Some(mut lines) = self.lines.as_ref().map(Mutex::lock) {
            (lines.can_be_undone, lines.will_be_undone) = (can_be_undone, false);
        }
    }

    pub fn end_moment(&self) {
        self.lines.iter().for_each(|lines| *lines.lock() = Lines::default());
    }

    /// The moment will be done again, and is not to repeat what it has said.
    pub fn undo_moment(&self) {
        if let Some(mut lines) = self.lines.as_ref().map(Mutex::lock) {
            lines.said_already = std::mem::take(&mut lines.of_this_moment);
        }
    }

    fn should_say(&self, line: &str) -> bool {
        if self.is_muted.load(Ordering::Relaxed) {
            return false;
        }
        let Some(mut lines) = self.lines.as_ref().map(Mutex::lock) else { return true };
        if lines.will_be_undone {
            return false;
        }
        let hash = sandpit_format::fold(1, line.as_bytes());
        if lines.of_this_moment.len() < MOST_LINES_REMEMBERED {
            *lines.of_this_moment.entry(hash).or_default() += 1;
        }
        let Some(times @ 1..) = lines.said_already.get_mut(&hash) else { return true };
        *times -= 1;
        false
    }
}

impl Terminal for Voice {
    fn print(&self, line: &str) {
        if self.should_say(line) && !self.keep_if_holding_back(|| Line::Printed(line.into())) {
            self.host.print(line);
        }
    }

    fn log(&self, line: &str) {
        if self.should_say(line) && !self.keep_if_holding_back(|| Line::Logged(line.into())) {
            self.host.log(line);
        }
    }

    fn doubt(&self) {
        self.lines.iter().map(Mutex::lock).for_each(|mut lines| lines.will_be_undone = lines.can_be_undone);
    }
}

impl sandpit_actors::Host for Surroundings {
    fn now(&self) -> f64 {
        self.clock.now()
    }

    fn clock(&self) -> f64 {
        self.clock.read()
    }

    fn is_in_step(&self) -> bool {
        self.clock.is_in_step()
    }

    fn date(&self) -> f64 {
        self.clock.date()
    }

    fn cores(&self) -> usize {
        if self.clock.is_in_step() { CORES_IN_STEP } else { self.host.cores() }
    }

    fn args(&self) -> &[String] {
        &self.args
    }

    fn spawn(&self, work: Box<dyn FnOnce() + Send>) -> bool {
        self.host.spawn(work)
    }

    fn program(&self, instance: u32, name: &str, is_literal: bool) -> Result<Program, String> {
        let absent = || format!("there is no program `{name}` to start");
        let loaded = self.owner_of(instance).ok_or_else(absent)?;
        let instance = &loaded.plan().instances[(instance - loaded.first_instance) as usize];
        if is_literal {
            return Ok(Program { unit: loaded.unit(*instance.programs.get(name).ok_or_else(absent)?), limits: None });
        }
        let guest = instance.guests.get(name).ok_or_else(absent)?.as_ref().map_err(String::clone)?;
        Ok(Program { unit: loaded.unit(guest.unit), limits: Some(self.steps.apply(guest.terms.limits)) })
    }

    fn check_source(&self, instance: u32, source: &str) -> Result<(), Datum> {
        self.build_source(instance, source).map(drop).map_err(Rejection::reason)
    }

    fn load_source(&self, instance: u32, source: &str) -> Result<Program, String> {
        self.load_compiled(instance, source).map_err(|rejection| rejection.report.message.into())
    }

    fn new_vm(&self) -> Vm {
        let mut vm = Vm::new(self.world.clone());
        vm.set_stress(self.gc_stress);
        vm
    }

    fn equip(&self, vm: &mut Vm) {
        let seed = self.packages.seed_for_worker(self.workers.fetch_add(1, Ordering::Relaxed) + 1);
        match vm.try_host::<Packages>() {
            Some(packages) => packages.start_afresh(seed),
            None => {
                vm.set_host(self.packages.for_worker(seed));
                vm.set_host(Output(self.voice.clone()));
            }
        }
    }

    fn copy_equipment(&self, vm: &Vm) -> Equipment {
        let (packages, voice) = (vm.host_ref::<Packages>().cloned(), self.voice.clone());
        Box::new(move |vm| {
            packages.iter().for_each(|packages| vm.set_host(packages.clone()));
            vm.set_host(Output(voice.clone()));
        })
    }

    fn describe_equipment(&self, vm: &Vm) -> Vec<u8> {
        let packages = vm.host_ref::<Packages>().map(Packages::to_portable);
        packages.and_then(|packages| postcard::to_stdvec(&packages).ok()).unwrap_or_default()
    }

    fn equip_as_described(&self, vm: &mut Vm, description: &[u8]) -> Result<(), Damaged> {
        let mut packages = self.packages.for_worker(0);
        packages
            .take_up(&postcard::from_bytes(description).map_err(|_| Damaged("an actor's assets are malformed"))?)?;
        vm.set_host(packages);
        vm.set_host(Output(self.voice.clone()));
        Ok(())
    }

    fn report(&self, disruption: Diagnostic) {
        let line = || Line::Reported(Box::new(disruption.clone()));
        if !self.voice.is_muted.load(Ordering::Relaxed) && !self.voice.keep_if_holding_back(line) {
            self.host.report(disruption);
        }
    }
}
