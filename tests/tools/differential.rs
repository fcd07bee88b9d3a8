//! Random programs must print the same with the optimizer on and off, and in both execution forms.
//!
//! `SANDPIT_TEST_SEEDS=1000..5000` runs other seeds, for a longer search.

use crate::generator;
use sandpit_test_support::{Outcome, console};
use std::ops::Range;

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("SANDPIT_TEST_SEEDS") else { return usual };
    let (from, to) = range.split_once("..").expect("seeds are FROM..TO");
    from.parse().expect("a first seed")..to.parse().expect("a last seed")
}

/// Native code is made when a loop gets hot, at once, or with guards that fail on purpose.
const OTHER_WAYS: [Way; 4] = [
    Way { optimize: "1", ..PLAIN },
    Way { form: "native", optimize: "1", native: "waiting", every: 1 },
    Way { form: "native", optimize: "0", native: "eager", every: 8 },
    Way { form: "native", optimize: "1", native: "failing", every: 8 },
];
const PLAIN: Way = Way { form: "mach", optimize: "0", native: "", every: 1 };

#[derive(Debug)]
struct Way {
    form: &'static str,
    optimize: &'static str,
    native: &'static str,
    /// Compiling every function is slow, so those ways take only one seed in this many.
    every: u64,
}

/// Each run has a home of its own, so that none finds another's native code.
fn run(program: &str, way: &Way) -> Outcome {
    let console = console!();
    let mut command = console.write("main.ce", program).command();
    command.env("SANDPIT_OPTIMIZE", way.optimize).env("SANDPIT_NATIVE", way.native);
    Outcome::of(command.args(["run", "main.ce", "--form", way.form]))
}

#[test]
fn random_programs_print_the_same_however_they_are_run() {
    for seed in seeds(0..16) {
        let program = generator::program(seed);
        let expected = run(&program, &PLAIN);
        for way in OTHER_WAYS.iter().filter(|way| seed.is_multiple_of(way.every)) {
            let found = run(&program, way);
            if expected.status != Some(0) || (found.status, &found.stdout) != (expected.status, &expected.stdout) {
                let kept = format!("{}/seed-{seed}.ce", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&kept, &program).unwrap();
                panic!("{kept} differs when run as {way:?}:\n{expected:#?}\n{found:#?}");
            }
        }
    }
}

/// A mod starts after the first turn, in which the program has done all its work with no wrapper in the way.
#[test]
fn random_programs_print_the_same_when_a_mod_names_all_of_them() {
    for seed in seeds(0..6) {
        let program = generator::program(seed);
        let functions = sandpit_compiler::named_functions(&sandpit_syntax::parse("main.ce", &program));
        let hooks = functions.iter().map(|function| format!("$inside.hook(\"main:{}\", print)\n", function.name));
        let console = console!();
        console.write("game/main.ce", &program).write("game/pit.toml", "package = 'game'\nversion = '1.0.0'");
        console.write("all/main.ce", hooks.collect::<String>() + "$inside.view(\"main\")");
        console.write("all/pit.toml", "package = 'all'\nversion = '1.0.0'\n[mod]\ngame = 'game'");
        console.run("policy grant mod $inside").exits(0);
        console.run("run game --mod all --form mach").exits(0).prints(&run(&program, &PLAIN).stdout);
    }
}

#[test]
fn a_call_stack_is_the_same_through_inlined_calls() {
    let program = "function area(box) { return box.w * box.h }
def is_big = box => area(box) > 9
function count(boxes) {
  for (def box of boxes) if (is_big(box)) print(box)
}
count([{w: 2}])";
    let stack = ["main.ce:1:29", "box.h", "area", "is_big", "main.ce:2:21", "main.ce:4:30"];
    let expected = run(program, &PLAIN).exits(1).says(&stack);
    for way in &OTHER_WAYS {
        assert_eq!(run(program, way).exits(1).stderr, expected.stderr, "{way:?}");
    }
}
