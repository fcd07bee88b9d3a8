//! Plays a generated scene inside this process, going back in time on the way. The fuzz target `forms` shares this file.
//!
//! No time passes here, so a mod is never unloaded for the time that compiling it took.

use crate::generator::{FRAMES, Scene};
use sandpit_cart::Bytes;
use sandpit_devices::input::Input;
use sandpit_format::native::Target;
use sandpit_machine::{Beginning, Extension, Host, Hosted, Lineup, Machine, Setup, Start, State, Terminal};
use sandpit_native::Generator;
use sandpit_report::Diagnostic;
use sandpit_shop::{ModChoice, Shop, Stock};
use sandpit_vm::{NativeForm, Pace, Vm, World};
use std::path::Path;
use std::sync::{Arc, Mutex};

pub fn write(scene: &Scene, folder: &Path) {
    for (path, contents) in &scene.files {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
}

/// Builds a scene that has been written to `folder`.
pub fn build(scene: &Scene, folder: &Path) -> Lineup {
    static STOCK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stock.cart"));
    let shop = Shop::new(&folder.join("home"), Stock::new(Bytes::new(STOCK)).unwrap()).unwrap();
    let choice = ModChoice { extra: scene.mods.iter().map(|name| folder.join(name)).collect(), ..ModChoice::default() };
    let built = shop.builds().prepare(&sandpit_shop::Target::Run(folder.join("game")), &choice);
    let built = built.unwrap_or_else(|failure| panic!("{failure}"));
    assert_eq!(built.mods.mods.len(), scene.mods.len(), "a mod in {} does not build", folder.display());
    Lineup::new(built.game.cart, built.mods).unwrap()
}

/// Asserts that a play at this pace goes just as the interpreter's did, and that it made native code.
pub fn assert_alike(expected: &[String], lineup: &Lineup, pace: Pace, gc_stress: bool) {
    let compiling = Arc::new(Compiling { pace, world: Mutex::default() });
    let found = play(lineup, gc_stress, vec![compiling.clone()]);
    for (expected, found) in expected.iter().zip(&found) {
        assert!(expected == found, "interpreted:\n{expected}\n{pace:?}:\n{found}");
    }
    assert_eq!(expected.len(), found.len(), "{pace:?}");
    let world = compiling.world.lock().unwrap().take().unwrap();
    assert!(world.native_image().is_some(), "nothing was compiled at {pace:?}");
}

pub fn interpret(lineup: &Lineup, gc_stress: bool) -> Vec<String> {
    play(lineup, gc_stress, Vec::new())
}

/// All that the play printed and reported, with the steps that had been counted after each frame.
fn play(lineup: &Lineup, gc_stress: bool, extensions: Vec<Arc<dyn Extension>>) -> Vec<String> {
    let transcript = Arc::new(Transcript::default());
    let setup = Setup { gc_stress, extensions, rewinds: true, rescues: true, ..Setup::new(transcript.clone()) };
    let mut machine = Machine::new(lineup.clone(), Beginning::Fresh(Start::default()), setup).unwrap();
    machine.start();
    transcript.follow(&mut machine, FRAMES / 2);

    // Code that was made for the later frames now meets the earlier heap, prototypes, hooks and mods.
    let checkpoint = machine.checkpoint();
    transcript.follow(&mut machine, FRAMES - 2);
    let is_restored = checkpoint.is_some_and(|checkpoint| machine.restore(&checkpoint));
    transcript.print(&format!("restored: {is_restored}"));
    transcript.follow(&mut machine, FRAMES);
    let is_rewound = machine.go_back(3);
    transcript.print(&format!("rewound: {is_rewound}"));
    transcript.follow(&mut machine, FRAMES);
    std::mem::take(&mut transcript.0.lock().unwrap())
}

#[derive(Default)]
struct Transcript(Mutex<Vec<String>>);

impl Transcript {
    fn follow(&self, machine: &mut Machine, last_frame: usize) {
        while matches!(machine.state(), State::Running) && machine.frames() < last_frame as u64 {
            machine.frame(&Input::default(), true);
            machine.take_notices().into_iter().for_each(|notice| self.report(notice.report));
            let mods: Vec<_> = machine.mods().into_iter().map(|status| status.cost.total_steps).collect();
            self.print(&format!("steps by frame {}: {}, {mods:?}", machine.frames(), machine.stats().total_steps));
        }
        machine.faults().iter().for_each(|(_, report)| self.report(report.clone()));
    }
}

impl Terminal for Transcript {
    fn print(&self, line: &str) {
        self.0.lock().unwrap().push(line.to_owned());
    }

    fn log(&self, line: &str) {
        self.print(line);
    }
}

impl Host for Transcript {
    fn now(&self) -> f64 {
        0.0
    }

    fn date(&self) -> f64 {
        0.0
    }

    fn cores(&self) -> usize {
        1
    }

    fn spawn(&self, _: Box<dyn FnOnce() + Send>) -> bool {
        false
    }

    fn report(&self, disruption: Diagnostic) {
        self.print(&disruption.to_string());
    }
}

struct Compiling {
    pace: Pace,
    world: Mutex<Option<Arc<World>>>,
}

impl Extension for Compiling {
    fn boot(&self, vm: &mut Vm, _: &Hosted, _: &Lineup) {
        let generator = Generator::new(Target::host().expect("a processor that has a native form"));
        vm.world().set_native_form(NativeForm {
            generator: Some(Box::new(generator)),
            pace: self.pace,
            ..NativeForm::default()
        });
        *self.world.lock().unwrap() = Some(vm.world().clone());
    }
}
