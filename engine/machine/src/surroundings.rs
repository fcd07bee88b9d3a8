//! What every actor of a machine shares: the host, the programs that can be started, and how a VM is equipped.

use crate::clock::GameClock;
use crate::compiling::{Compiled, Rejection};
use crate::loading::{Loaded, StepLimit};
use crate::voice::Voice;
use crate::{Extension, Host, Notice, Saves};
use parking_lot::{Mutex, RwLock};
use sandpit_actors::{Datum, Equipment, Program};
use sandpit_devices::Packages;
use sandpit_library::Output;
use sandpit_report::Diagnostic;
use sandpit_vm::portable::Damaged;
use sandpit_vm::{Vm, World};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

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

impl sandpit_actors::ActorHost for Surroundings {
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
        let packages = vm.host_ref::<Packages>().cloned();
        let voice = self.voice.clone();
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
        self.voice.report(disruption);
    }
}
