//! What every actor of a machine shares: the host, the programs that can be started, and how a VM is equipped.

use crate::loading::{Loaded, StepLimit};
use crate::{Extension, Host, Terminal};
use parking_lot::RwLock;
use sandpit_actors::Program;
use sandpit_devices::Packages;
use sandpit_library::Output;
use sandpit_report::Diagnostic;
use sandpit_vm::{Vm, World};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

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
}

/// The host's terminal, which is silent while the machine goes over frames that have been played before.
pub(crate) struct Voice {
    pub host: Arc<dyn Host>,
    pub is_muted: AtomicBool,
}

impl Terminal for Voice {
    fn print(&self, line: &str) {
        if !self.is_muted.load(Ordering::Relaxed) {
            self.host.print(line);
        }
    }

    fn log(&self, line: &str) {
        if !self.is_muted.load(Ordering::Relaxed) {
            self.host.log(line);
        }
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
        let all = self.loaded.read();
        let absent = || format!("there is no program `{name}` to start");
        let loaded = all.get(all.partition_point(|loaded| loaded.end_instance() <= instance)).ok_or_else(absent)?;
        let instance = &loaded.plan().instances[(instance - loaded.first_instance) as usize];
        if is_literal {
            return Ok(Program { unit: loaded.unit(*instance.programs.get(name).ok_or_else(absent)?), limits: None });
        }
        let guest = instance.guests.get(name).ok_or_else(absent)?.as_ref().map_err(String::clone)?;
        Ok(Program { unit: loaded.unit(guest.unit), limits: Some(self.steps.apply(guest.terms.limits)) })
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

    fn report(&self, disruption: Diagnostic) {
        self.host.report(disruption);
    }
}
