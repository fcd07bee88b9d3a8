//! What every actor of a machine shares: the host, the programs that can be started, and how a VM is equipped.

use crate::compiling::{Compiled, Rejection};
use crate::loading::{Loaded, StepLimit};
use crate::{Extension, Host, Notice, Saves, Terminal};
use parking_lot::{Mutex, RwLock};
use sandpit_actors::{Datum, Equipment, Program};
use sandpit_devices::Packages;
use sandpit_library::Output;
use sandpit_report::Diagnostic;
use sandpit_vm::{Vm, World};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

const MOST_LINES_REMEMBERED: usize = 100_000;

pub(crate) struct Surroundings {
    pub host: Arc<dyn Host>,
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
        Self { host, is_muted: is_muted.into(), lines: may_repeat.then(Mutex::default) }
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
        if self.should_say(line) {
            self.host.print(line);
        }
    }

    fn log(&self, line: &str) {
        if self.should_say(line) {
            self.host.log(line);
        }
    }

    fn doubt(&self) {
        self.lines.iter().map(Mutex::lock).for_each(|mut lines| lines.will_be_undone = lines.can_be_undone);
    }
}

impl sandpit_actors::Host for Surroundings {
    fn now(&self) -> f64 {
        self.host.now()
    }

    fn date(&self) -> f64 {
        self.host.date()
    }

    fn cores(&self) -> usize {
        self.host.cores()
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

    fn report(&self, disruption: Diagnostic) {
        if !self.voice.is_muted.load(Ordering::Relaxed) {
            self.host.report(disruption);
        }
    }
}
