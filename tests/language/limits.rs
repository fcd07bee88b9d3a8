//! The limits on a running program and on its source, each exactly at it and one past it. The smaller ones are among
//! the scripts, in `scripts/limits`.

use sandpit_test_support::{Console, Outcome, console};
use std::ops::Range;

const FORMS: [&str; 2] = ["mach", "native"];

/// The first number of a range for which `holds` does, if it goes on holding from there.
fn first_that(range: Range<u64>, holds: impl Fn(u64) -> bool) -> u64 {
    let numbers: Vec<u64> = range.collect();
    numbers[numbers.partition_point(|&number| !holds(number))]
}

fn run(console: &Console, form: &str, argument: u64, steps: u64) -> Outcome {
    let mut command = console.command();
    command.args(["run", "main.ce", "--form", form, "--", &argument.to_string()]);
    Outcome::of(command.env("SANDPIT_NATIVE", "waiting").env("SANDPIT_MAX_STEPS", steps.to_string()))
}

#[test]
fn a_turn_may_take_exactly_its_steps() {
    let console = console!();
    let program = "var used = null
        $delay(() => print(used))
        def list = [], passes = number($args[0])
        for (var i = 0; i < passes; i++) list[] = `${i % 7}`
        sort(list)
        used = $inspect.heap().steps";
    console.write("main.ce", program);
    let used = |passes| run(&console, "mach", passes, u32::MAX.into()).exits(0).stdout.trim().parse::<u64>().unwrap();
    // A program's count includes the few steps that start it, which are not its turn's.
    let idle = used(0);
    let starting = idle - first_that(idle - 128..idle + 1, |steps| run(&console, "mach", 0, steps).status == Some(0));
    let needed = used(5000) - starting;
    assert!(starting < 128 && needed > 100_000);
    for form in FORMS {
        run(&console, form, 5000, needed).exits(0);
        run(&console, form, 5000, needed - 1).exits(1).says(&["ran out of steps"]).prints("");
    }
}

#[test]
fn the_stack_holds_ten_thousand_calls_of_two_hundred_registers_and_ends_at_two_mebiwords() {
    let console = console!();
    let locals: String = (0..198).map(|n| format!("def v{n} = [n]\n")).collect();
    let sum: String = (0..198).map(|n| format!(" + v{n}[0]")).collect();
    let down = format!("function down(n) {{\nif (n == 0) return 0\n{locals}return down(n - 1){sum}\n}}");
    console.write("main.ce", format!("{down}\nprint(down(number($args[0])) > 0)"));
    let descend = |form, depth| run(&console, form, depth, u32::MAX.into());
    let too_deep = first_that(10_000..(1 << 21) / 200, |depth| descend("mach", depth).status != Some(0));
    assert!(too_deep > 10_000);
    for form in FORMS {
        descend(form, too_deep - 1).exits(0).prints("true\n");
        descend(form, too_deep).exits(1).says(&["ran out of stack"]);
    }
}

fn under_memory_limit(bytes: usize, program: &str) -> Outcome {
    let console = console!();
    console.write("home/policy.toml", format!("[developer]\ngrant = ['*']\nmax_memory = {bytes}\n"));
    console.write("main.ce", program).run("run main.ce")
}

#[test]
fn live_memory_may_come_within_a_hundredth_of_its_limit() {
    const LIMIT: usize = 16_000_000;
    let holding = |bytes: usize| {
        let half = bytes / 2;
        let program = format!(
            "def blob = use('blob'), kept = [blob.make({half}), array({half} / 8, 0)]
            for (var i = 0; i < 200; i++) blob.make(100000)
            print(length(kept))"
        );
        under_memory_limit(LIMIT, &program)
    };
    holding(LIMIT - LIMIT / 100).exits(0).prints("2\n");
    holding(LIMIT + 16).exits(1).says(&["ran out of memory"]).prints("");
    under_memory_limit(LIMIT, &format!("use('blob').make({LIMIT} + 1)")).exits(1).says(&["ran out of memory"]);
}

#[test]
fn what_a_built_in_needs_outside_the_heap_must_fit_too() {
    for program in [
        "def page = text(array(10000, 'aaaa'), ''); replace(page, 'a', page)".to_owned(),
        format!("search('a', /{}/)", r"\w".repeat(3000)),
        format!("extract('', /{}/)", "(a?)".repeat(1000)),
    ] {
        under_memory_limit(16_000_000, &program).exits(1).says(&["ran out of memory"]);
    }
}

#[test]
fn a_million_nested_values_are_walked_or_refused_by_name() {
    let program = r#"
        var nested = {}, heir = {root: 1}
        for (var i = 0; i < 1e6; i++) {
          nested = i % 2 ? {layer: nested} : [nested]
          heir = meme(heir)
        }
        def json = use("json"), refusal = call => use("test").disrupts(call).message
        print(length(text(nested)), length(json.encode(caretaker(nested).view)), is_stone(stone(nested)))
        print(heir.root, isa(heir, nested), splat(heir), is_stone(stone(heir)))
        print(refusal(() => json.decode(text(array(1e6, "["), ""))))
        print(refusal(() => $save.set("a", nested)))
        print(refusal(() => $audio.tone(nested)), refusal(() => $audio.tone(heir)))
        $screen.text("a", 0, 0, 1, heir)"#;
    console!().write("main.ce", program).run("run main.ce --form mach --headless").exits(0).prints(concat!(
        "6000002 6000002 true\n",
        "1 false {\"root\":1} true\n",
        "this JSON is nested more than 127 deep\n",
        "$save cannot keep data that contains itself, or is nested more than 256 deep\n",
        "these options are too many these options are too many\n",
    ));
}

#[test]
fn a_source_file_may_have_sixteen_mebibytes() {
    let check = |bytes| console!().write("main.ce", "/".repeat(bytes)).run("check main.ce");
    check(16 << 20).exits(0);
    check((16 << 20) + 1).exits(3).says(&["main.ce", "16 MiB"]);
}

#[test]
fn a_program_may_have_twenty_thousand_files() {
    let console = console!();
    let uses = |count: usize| (1..count).map(|n| format!("use('m{n}')\n")).collect::<String>();
    (1..=20_000).for_each(|n| _ = console.write(&format!("m{n}.cm"), "return 1"));
    console.write("main.ce", uses(20_000)).run("check main.ce").exits(0);
    console.write("main.ce", uses(20_001)).run("check main.ce").exits(3).says(&["at most 20000 files"]);
}
