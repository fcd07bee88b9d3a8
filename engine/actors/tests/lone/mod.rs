//! A host with no threads and a clock that the test moves, as a browser's would be.

use std::sync::Arc;

use parking_lot::Mutex;
use sandpit_actors::{ActorHost, Event, Hosted, Limits, Program};
use sandpit_compiler::{Options, compile};
use sandpit_kernel::{Clearance, Kernel, Kind, Terms};
use sandpit_library::{Output, Terminal};
use sandpit_report::Diagnostic;
use sandpit_vm::{Run, UnitId, UnitSource, Value, Vm, World};

#[derive(Default)]
pub struct Printed(pub Mutex<Vec<String>>);

pub struct LoneHost {
    world: Arc<World>,
    programs: Vec<(String, UnitId)>,
    pub seconds: Mutex<f64>,
    pub printed: Arc<Printed>,
}

pub struct Lone {
    pub host: Arc<LoneHost>,
    pub actors: Hosted,
    pub vm: Vm,
}

impl Terminal for Printed {
    fn print(&self, line: &str) {
        self.0.lock().push(line.trim_end().to_owned());
    }

    fn log(&self, line: &str) {
        self.print(line);
    }
}

impl ActorHost for LoneHost {
    fn now(&self) -> f64 {
        *self.seconds.lock()
    }

    fn date(&self) -> f64 {
        self.now()
    }

    fn cores(&self) -> usize {
        1
    }

    fn args(&self) -> &[String] {
        &[]
    }

    fn spawn(&self, _: Box<dyn FnOnce() + Send>) -> bool {
        false
    }

    fn program(&self, _: u32, name: &str, _: bool) -> Result<Program, String> {
        let (_, unit) = self.programs.iter().find(|(known, _)| known == name).ok_or("no such program")?;
        Ok(Program { unit: *unit, limits: None })
    }

    fn check_source(&self, _: u32, _: &str) -> Result<(), sandpit_actors::Datum> {
        Err(sandpit_actors::Datum::Null)
    }

    fn load_source(&self, _: u32, _: &str) -> Result<Program, String> {
        Err("there is no compiler".into())
    }

    fn new_vm(&self) -> Vm {
        Vm::new(self.world.clone())
    }

    fn equip(&self, vm: &mut Vm) {
        vm.set_host(Output(self.printed.clone()));
    }

    fn copy_equipment(&self, _: &Vm) -> sandpit_actors::Equipment {
        let printed = self.printed.clone();
        Box::new(move |vm| vm.set_host(Output(printed.clone())))
    }

    fn report(&self, disruption: Diagnostic) {
        panic!("{disruption}");
    }
}

impl Lone {
    /// Runs the first turn of the first of these programs, with every endowment granted.
    pub fn start(programs: &[(&str, &str)]) -> Lone {
        let world = World::new(Kernel::new(Arc::new(|| 0.0)), &[sandpit_actors::BINDINGS, sandpit_library::CORE]);
        let mint = |&kind: &Kind| world.kernel.mint(Terms::granted(kind, Arc::default(), Clearance::Public)).unwrap();
        let handles: Arc<[_]> = Kind::ALL.iter().map(mint).collect();
        let unit = |path: String, source: &str| {
            let compiled =
                compile(&path, source, &Options { image: path.ends_with(".cm"), ..Options::for_file(&path) });
            let pool = compiled.pool.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
            let text = Arc::new(source.to_owned());
            let handles = handles.clone();
            let handles = Arc::new(move |kind| handles[kind as usize]);
            UnitSource {
                path,
                package: "test".into(),
                pool: Arc::new(pool),
                text,
                imports: Vec::new(),
                handles,
                native: false,
                spender: Default::default(),
            }
        };
        world.add_library(unit("actor.cm".into(), include_str!("../../../image/actor.cm"))).unwrap();
        let units = world.add_units(programs.iter().map(|(name, source)| unit(format!("{name}.ce"), source)).collect());
        let programs: Vec<_> = programs.iter().map(|(name, _)| name.to_string()).zip(units.unwrap()).collect();
        let first = programs[0].1;
        let host = Arc::new(LoneHost { world, programs, seconds: Mutex::default(), printed: Arc::default() });
        let mut vm = host.new_vm();
        host.equip(&mut vm);
        let mut actors = Hosted::new(host.clone(), Limits { max_steps: None, max_memory: 1 << 30 }, &mut vm);
        assert_eq!(actors.turn(&mut vm, |cx| Err(cx.run_unit(first))), Run::Done);
        Lone { host, actors, vm }
    }

    pub fn deliver(&mut self, event: &Event) {
        let outcome = self.actors.turn(&mut self.vm, |cx| match event.open(cx)? {
            Some(call) => Err(cx.tail_call(call.function, Value::NULL, call.arguments())),
            None => Ok(Value::NULL),
        });
        assert_eq!(outcome, Run::Done);
    }
}
