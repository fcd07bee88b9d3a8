//! The native form through the real binary: programs that run hot, and must do just what the interpreter does.

mod calling_out;
mod mods;

use sandpit_test_support::{Console, Outcome, console, repository};

const PACES: [&str; 4] = ["background", "waiting", "eager", "failing"];

fn run(console: &Console, form: &str, variables: &[(&str, &str)]) -> Outcome {
    Outcome::of(console.command().args(["run", "main.ce", "--form", form]).envs(variables.iter().copied()))
}

/// Gives the interpreter's outcome, having checked that every way of compiling gives the same.
#[track_caller]
fn in_both_forms(source: &str, variables: &[(&str, &str)]) -> Outcome {
    let console = console!();
    console.write("main.ce", source);
    let expected = run(&console, "mach", variables);
    for pace in PACES {
        let settings = [("SANDPIT_NATIVE", pace), ("SANDPIT_NATIVE_LISTING", pace)];
        let found = run(&console, "native", &[variables, &settings].concat());
        // In the background, a short program may end first.
        assert!(pace == "background" || !console.read(pace).is_empty(), "nothing was compiled at {pace}");
        assert_eq!(
            (found.status, &found.stdout, &found.stderr),
            (expected.status, &expected.stdout, &expected.stderr),
            "{pace}"
        );
    }
    expected
}

fn script(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/native/scripts/{name}.ce"))).expect("a script")
}

#[test]
fn types_and_shapes_that_change_late_give_the_same_results() {
    in_both_forms(&script("changing"), &[])
        .exits(0)
        .prints("4501500 2254501.5 4294970295\n5998 3000 3000\nnull 2999 1\n");
}

#[test]
fn objects_that_were_never_allocated_appear_when_they_are_needed() {
    for variables in [&[][..], &[("SANDPIT_GC_STRESS", "1")]] {
        in_both_forms(&script("escaping"), variables).exits(0).prints("true 2501 2500\n3000 6000\n3000 true\n");
    }
}

#[test]
fn tables_that_change_under_a_loop_give_the_same_results() {
    in_both_forms(&script("tables"), &[]).exits(0).prints("1500 2250000 3000\n750 100 4950\n");
}

#[test]
fn a_hoisted_bounds_check_still_disrupts_at_the_right_pass() {
    let source = "function fill(row, count) { for (var i = 0; i < count; i++) row[i + 1] = i }
        def row = array(100, 0)
        for (var n = 0; n < 500; n++) fill(row, 50)
        try { fill(row, 100) } disruption (e) { print(e.message, row[99]) }";
    in_both_forms(source, &[]).exits(0).prints("index 100 is outside an array of length 100 98\n");
}

#[test]
fn an_error_in_inlined_code_has_its_whole_call_stack() {
    let source = "def ships = array(2000, i => ({hull: i < 1999 ? {hp: i} : null}))
        def fleet = {strength(ship) { return ship.hull.hp + 1 }}
        function total() { return reduce(ships, (sum, ship) => sum + fleet.strength(ship), 0) }
        print(total())";
    in_both_forms(source, &[]).exits(1).says(&[
        "`ship.hull.hp` is null",
        "in strength at main.ce:2",
        "in total at main.ce:3",
    ]);
}

#[test]
fn the_step_limit_stops_a_program_at_the_same_instruction() {
    let source = "var calls = 0
        def counter = {next() { return ++calls }}
        while (true) { if (counter.next() % 10000 == 0) print(calls) }";
    for limit in ["1000000", "1000003", "1000007"] {
        in_both_forms(source, &[("SANDPIT_MAX_STEPS", limit)]).exits(1).says(&["ran out of steps"]);
    }
}

#[test]
fn the_stack_runs_out_at_the_same_depth() {
    in_both_forms("function down(n) { return 1 + down(n + 1) }\ndown(0)", &[])
        .exits(1)
        .says(&["ran out of stack", "more calls"]);
}

#[test]
fn native_code_is_kept_in_the_store_and_a_damaged_copy_is_never_run() {
    let console = console!();
    console.write("main.ce", "var total = 0\nwhile ($clock.now() < 3 && total < 1e9) for (var i = 0; i < 1e5; i++) total++\nprint(total > 0)");
    let objects = || -> Vec<_> {
        let entries = std::fs::read_dir(console.path("home/store/objects")).expect("a store");
        entries.map(|entry| entry.expect("an object").path()).collect()
    };
    console.run("build main.ce").exits(0);
    let built = objects();
    run(&console, "native", &[]).exits(0).prints("true\n");
    let images: Vec<_> = objects().into_iter().filter(|object| !built.contains(object)).collect();
    assert_eq!(images.len(), 1);

    let mut bytes = std::fs::read(&images[0]).expect("an image");
    bytes.iter_mut().skip(64).take(256).for_each(|byte| *byte = 0xcc);
    std::fs::remove_file(&images[0]).and_then(|()| std::fs::write(&images[0], bytes)).expect("a writable store");
    run(&console, "native", &[]).exits(0).prints("true\n");
}

#[test]
fn taking_the_oldest_key_of_a_map_costs_the_same_however_many_have_gone() {
    in_both_forms(&script("queue"), &[("SANDPIT_MAX_STEPS", "10000000")]).exits(0).prints("4999950000\n");
}

#[test]
fn computed_keys_find_their_fields_in_records_of_any_shape() {
    in_both_forms(&script("keys"), &[]).exits(0).prints("462640 9596 15360\nstone 2000\n");
}

#[test]
fn short_texts_are_ordered_and_found_as_long_ones_are() {
    in_both_forms(&script("short-texts"), &[]).exits(0).prints("3920 14 true\n");
}

#[test]
fn a_counter_that_leaves_its_usual_range_still_counts_exactly() {
    let source = "function squares(first, jump) {
          var sum = 0
          for (var i = first; i < 100; i++) { sum += i * i * i * i; if (i == jump) { i -= 200000; jump = 1000 } }
          return sum
        }
        var total = 0
        for (var i = 0; i < 2000; i++) { total += squares(0, 1000); if (i == 1500 && total < 1e13) { i = -3; total += 1e13 } }
        print(total, squares(-70000, 1000) > 1e23, squares(0, 50) > 1e25)";
    in_both_forms(source, &[]).exits(0).prints("16832017654990 true true\n");
}

#[test]
fn a_heap_that_is_marked_while_it_changes_loses_nothing() {
    let juggle = |count, moves| format!("def COUNT = {count}, MOVES = {moves}\n{}", script("juggling"));
    in_both_forms(&juggle(40_000, 600_000), &[]).exits(0).prints("true true true\n");
    in_both_forms(&juggle(60, 1500), &[("SANDPIT_GC_STRESS", "1")]).exits(0).prints("true true true\n");
}

#[test]
fn inlined_built_ins_give_what_their_bindings_do_and_cost_as_much() {
    let outcome = in_both_forms(&script("formulas"), &[]).exits(0);
    assert!(outcome.stdout.ends_with("\n319.5 0 5559060566555523 16677181699666568 -9007199254740992 1\n"));
    in_both_forms(&script("formulas"), &[("SANDPIT_MAX_STEPS", "1500001")]).exits(1).says(&["ran out of steps"]);
}

#[test]
fn fields_are_found_among_many_layouts_and_parents_and_in_grown_records() {
    let kept = r#"{"n":2999,"a":1,"b":2,"c":3,"d":4,"e":[2999],"f":6,"g":7,"h":8,"i":9}"#;
    in_both_forms(&script("crowds"), &[]).exits(0).prints(&format!("1947900 6000\n4540500 {kept}\n"));
}
