//! The generator with the VM: what gets compiled, for which targets, and whether an image really runs.

use sandpit_compiler::{Options as Compiling, compile};
use sandpit_format::native::{Artifact, Generate, Image, Options, Program, RegionId, Target};
use sandpit_native::Generator;
use sandpit_vm::kernel::Kernel;
use sandpit_vm::{Arguments, Binding, Cx, NativeForm, Outcome, Pace, Run, UnitSource, Value, Vm, World};
use std::sync::{Arc, Mutex};

const PROGRAM: &str = "
    def things = array_of(40)
    function array_of(count) {
      def all = []
      for (var i = 0; i < count; i++) all[] = {x: i * 0.5, name: `thing ${i}`, area() { return this.x * this.x }}
      return all
    }
    var total = 0
    for (var pass = 0; pass < 2000; pass++) {
      for (def thing of things) total += thing.area() % 7 + (pass < 1500 ? 1 : 0.5) + (thing.name == 'thing 3' ? 1 : 0)
      print(total)
    }";

/// Its prints come after a `yield`, from frames at two depths.
const COROUTINES: &str = "
    def coroutine = use('coroutine')
    function wait(frames) {
      for (var i = 0; i < frames; i++) print(coroutine.yield(i))
      return frames
    }
    def script = coroutine.make(() => {
      var waited = 0
      while (true) {
        waited += wait(3)
        print(waited + coroutine.yield(0))
      }
    })
    for (var turn = 0; turn < 8000; turn++) script.resume(turn)";

/// What each `print` was given, and whether native code made the call.
type Prints = Vec<(f64, bool)>;

extern "C" fn print<'v>(cx: &mut Cx<'v>, arguments: Arguments<'v>) -> Outcome<'v> {
    let entry = (arguments.get(0).as_number().unwrap_or(f64::NAN), cx.is_called_natively());
    Outcome::of(cx.host::<Prints>().map(|prints| prints.push(entry)).map(|()| Value::NULL))
}

const BINDINGS: &[Binding] = &[Binding::new("print", print)];

fn run(source: &str, is_native: bool, form: NativeForm) -> (Arc<World>, Prints) {
    let mut vm = finished(source, is_native, form);
    (vm.world().clone(), vm.take_host().expect("the prints"))
}

fn finished(source: &str, is_native: bool, form: NativeForm) -> Vm {
    let world = World::new(Kernel::new(Arc::new(|| 0.0)), &[BINDINGS, sandpit_library::CORE, sandpit_library::MODULES]);
    world.set_native_form(form);
    let unit = UnitSource {
        path: "main.ce".into(),
        package: "test".into(),
        pool: Arc::new(compile("main.ce", source, &Compiling::for_file("main.ce")).pool.expect("it compiles")),
        text: Arc::new(source.as_bytes().to_vec()),
        imports: Vec::new(),
        handles: Arc::new(|kind| panic!("{kind:?} is not mentioned")),
        native: is_native,
        spender: Default::default(),
    };
    let (main, mut vm) = (world.add_units(vec![unit]).expect("a pool")[0], Vm::new(world.clone()));
    vm.set_host(Prints::new());
    vm.start(|cx| Err(cx.run_unit(main)));
    assert_eq!(vm.run(u64::MAX), Run::Done);
    vm
}

fn results(prints: &Prints) -> Vec<f64> {
    prints.iter().map(|(result, _)| *result).collect()
}

fn native_calls(prints: &Prints) -> usize {
    prints.iter().filter(|(_, is_native)| *is_native).count()
}

fn host() -> Target {
    Target::host().expect("the tests run on a supported processor")
}

/// Notes each region that it is asked for.
struct Watched(Generator, Arc<Mutex<Vec<RegionId>>>);

impl Generate for Watched {
    fn generate(&self, program: &dyn Program, region: RegionId, options: Options) -> Option<Artifact> {
        self.1.lock().expect("no panic").push(region);
        self.0.generate(program, region, options)
    }

    fn target(&self) -> Target {
        self.0.target()
    }
}

fn watched() -> (NativeForm, Arc<Mutex<Vec<RegionId>>>) {
    let asked = Arc::default();
    let generator = Box::new(Watched(Generator::new(host()), Arc::clone(&asked)));
    (NativeForm { generator: Some(generator), pace: Pace::Waiting, ..NativeForm::default() }, asked)
}

fn image_for(target: Target) -> Vec<u8> {
    image_of(PROGRAM, target)
}

fn image_of(source: &str, target: Target) -> Vec<u8> {
    let (world, _) = run(source, true, NativeForm { pace: Pace::Counting, ..NativeForm::default() });
    world.compile_ahead(&Generator::new(target)).expect("an image")
}

#[test]
fn a_running_loop_is_entered_and_compiled_again_when_its_guess_fails() {
    let (form, asked) = watched();
    let (_, prints) = run(PROGRAM, true, form);
    assert_eq!(results(&prints), results(&run(PROGRAM, false, NativeForm::default()).1));
    assert!(!prints[0].1 && prints[1400].1 && prints[1999].1);
    let asked = asked.lock().expect("no panic");
    assert!(asked.iter().any(|region| asked.iter().filter(|other| *other == region).count() > 1), "{asked:?}");
}

#[test]
fn a_unit_whose_form_is_mach_is_never_compiled_nor_given_stored_code() {
    let (form, asked) = watched();
    let (_, prints) = run(PROGRAM, false, NativeForm { image: Some(image_for(host())), ..form });
    assert_eq!((asked.lock().expect("no panic").len(), native_calls(&prints)), (0, 0));
}

#[test]
fn an_image_runs_at_once_with_no_generator() {
    let (_, prints) = run(PROGRAM, true, NativeForm { image: Some(image_for(host())), ..NativeForm::default() });
    assert_eq!(results(&prints), results(&run(PROGRAM, false, NativeForm::default()).1));
    assert!(prints[1].1 && native_calls(&prints) > 1990);
}

#[test]
fn an_image_of_another_program_is_ignored() {
    let other = PROGRAM.replace("% 7", "% 9");
    let (_, prints) = run(&other, true, NativeForm { image: Some(image_for(host())), ..NativeForm::default() });
    assert_eq!(prints, run(&other, false, NativeForm::default()).1);
}

#[test]
fn every_target_gets_the_same_regions_and_one_that_cannot_run_here_is_interpreted() {
    let regions = |image: &[u8]| -> Vec<RegionId> {
        postcard::from_bytes::<Image>(image).expect("an image").artifacts.iter().map(|it| it.region).collect()
    };
    let expected = regions(&image_for(host()));
    assert!(expected.len() >= 3);
    for &target in Target::ALL {
        let image = image_for(target);
        assert_eq!(regions(&image), expected, "{}", target.name);
        let (_, prints) = run(PROGRAM, true, NativeForm { image: Some(image), ..NativeForm::default() });
        assert_eq!(native_calls(&prints) > 0, target.runs_here(), "{}", target.name);
    }
}

#[test]
fn a_coroutine_runs_natively_from_each_yield_to_the_next() {
    let expected = results(&run(COROUTINES, false, NativeForm::default()).1);
    let stored = NativeForm { image: Some(image_of(COROUTINES, host())), ..NativeForm::default() };
    for form in [watched().0, stored] {
        let (_, prints) = run(COROUTINES, true, form);
        assert_eq!(results(&prints), expected);
        assert!(prints[4000..].iter().all(|(_, is_native)| *is_native));
    }
}

#[test]
fn a_method_that_many_shapes_share_is_compiled_once() {
    let source = "
        def Body = {fall() { this.y += this.speed }}
        def bodies = [{}, {a: 1}, {b: 1}, {c: 1}, {d: 1}, {e: 1}, {f: 1}, {g: 1}]
        for (def fields, i of bodies) {
          bodies[i] = meme(Body, {y: 0, speed: i, update: i % 2 == 0 ? function() { this.fall() } : function() { this.fall() }})
          for (def value, key of fields) bodies[i][key] = value
        }
        for (var frame = 0; frame < 2000; frame++) {
          for (def body of bodies) body.update()
          print(bodies[frame % 8].y)
        }";
    let (form, asked) = watched();
    let (_, prints) = run(source, true, form);
    assert_eq!(results(&prints), results(&run(source, false, NativeForm::default()).1));
    assert!(prints[1000..].iter().all(|(_, is_native)| *is_native));
    let asked = asked.lock().expect("no panic");
    assert!(asked.iter().all(|region| asked.iter().filter(|other| *other == region).count() == 1), "{asked:?}");
}

#[test]
fn dividing_large_whole_numbers_takes_the_same_steps_in_both_forms() {
    for large in ["2147483648", "4503599627370496", "9007199254740991", "9007199254740992", "1e17"] {
        let source =
            format!("for (var i = 0; i < 900; i++) print(modulo(i, {large}) + modulo(-{large}, i + 1) + i % {large})");
        let [native, interpreted] = [(true, watched().0), (false, NativeForm::default())]
            .map(|(is_native, form)| finished(&source, is_native, form));
        assert_eq!(native.steps_used(), interpreted.steps_used(), "{large}");
    }
}
