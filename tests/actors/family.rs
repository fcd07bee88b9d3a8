//! Starting, stopping and coupling, and when the program ends.

use crate::{IDLE, run, with_programs};

#[test]
fn a_child_greets_knows_its_overling_and_stops() {
    let main = "var child = null
        $start(e => { child ??= e.actor; print(e.type) }, \"child\")
        $receiver(m => print(m.from == child, m.above == $self, $overling))";
    let child = "$stop()\nsend($overling, {from: $self, above: $overling})";
    run(main, &[("child", child)]).exits(0).prints("greet\ntrue true null\nstop\n");
}

#[test]
fn children_stop_with_their_parent() {
    let main = "$start(e => null, \"middle\")
        $receiver(m => send(m.leaf, {}, (reply, reason) => print(reason.kind)))";
    let middle = "$start(e => { send($overling, {leaf: e.actor}); $stop() }, \"leaf\")";
    let leaf = "$receiver(m => null)\n$delay(() => print(\"orphan\"), 600)";
    run(main, &[("middle", middle), ("leaf", leaf)]).exits(0).prints("stopped\n");
}

#[test]
fn only_a_parent_may_stop_another_actor() {
    let child = "try { $stop($overling) } disruption (e) { print(e.kind) }";
    run("$start(null, \"child\")", &[("child", child)]).exits(0).prints("capability\n");
}

#[test]
fn a_coupled_actor_stops_with_its_leader() {
    let main = "$delay(() => print(\"outlived\"), 600)
        $start(e => { print(e.type); if (e.actor) { $couple(e.actor); $stop(e.actor) } }, \"idle\")";
    run(main, &[IDLE]).exits(0).prints("greet\nstop\n");
}

#[test]
fn coupling_to_an_actor_that_has_stopped_stops_at_once() {
    let main = "$delay(() => print(\"outlived\"), 600)
        var child = null
        $start(e => { if (e.actor) { child = e.actor; $stop(child) } else $couple(child) }, \"idle\")";
    run(main, &[IDLE]).exits(0).prints("");
}

#[test]
fn the_program_ends_when_all_are_idle_but_not_before() {
    let main = "$receiver(m => null)\n$start(null, \"late\")";
    run(main, &[("late", "$receiver(m => null)\n$delay(() => print(\"late\"), 0.05)")]).exits(0).prints("late\n");
}

#[test]
fn a_disruption_in_a_later_turn_of_the_first_actor_fails_the_program() {
    run("$delay(() => { disrupt \"late\" }, 0)\n$delay(print, 600)", &[]).exits(1).says(&["late", "main.ce:1:"]);
}

#[test]
fn each_actor_runs_its_own_copy_of_a_module() {
    let console =
        with_programs("use(\"count\").next()\n$start(null, \"child\")", &[("child", "use(\"count\").next()")]);
    console.write("count.cm", "var n = 0\nreturn {next() { print(++n) }}");
    console.run("run main.ce").exits(0).prints("1\n1\n");
}

#[test]
fn a_computed_name_starts_a_guest_or_says_why_not() {
    let main = "def names = [\"plain\", \"nosy\", \"missing\"]
        function next() {
          def name = remove(names, 0)
          $start(e => {
            if (e.type != \"greet\") print(name, e.type, search(e.reason.message ?? \"\", \"$env\") != null)
            if (e.type != \"greet\" && length(names) > 0) next()
          }, name)
        }
        next()";
    run(main, &[("plain", "$stop()"), ("nosy", "print($env.get(\"HOME\"))")])
        .exits(0)
        .prints("plain stop false\nnosy disrupt true\nmissing disrupt false\n");
}

#[test]
fn the_command_line_and_processor_count_are_plain_values() {
    let console = with_programs("print($args, is_stone($args), is_integer($cores) && $cores > 0)", &[]);
    console.run("run main.ce -- a --b").exits(0).prints("[\"a\",\"--b\"] true true\n");
}

#[test]
fn a_child_finds_nothing_of_the_one_that_stopped_before_it() {
    let main = "def map = use(\"map\"), rolls = map.make()
        var earlier = null, left = 20
        function on_event(event) {
          if (event.type != \"greet\") return --left > 0 ? $start(on_event, \"once\") : print(length(rolls))
          if (earlier) send(earlier, {}, answer => { if (answer) print(\"the dead answered\") })
          earlier = event.actor
          send(earlier, {}, answer => rolls.set(answer.roll, true))
        }
        $start(on_event, \"once\")";
    let once = "function peek() { return later }
        try { print(peek()) } disruption {}
        var later = use(\"count\").next()
        if (later != 1) print(later)
        $delay(() => $receiver(message => { send(message, {roll: $random.random()}); $stop() }), 0)";
    let console = with_programs(main, &[("once", once)]);
    console.write("count.cm", "var n = 0\nreturn {next() { return ++n }}");
    console.run("run main.ce").exits(0).prints("20\n");
}

#[test]
fn a_first_actor_in_an_endless_loop_stops_with_the_one_it_is_coupled_to() {
    let main = "$start(e => { if (e.actor) { $couple(e.actor); send(e.actor, {}); $delay(() => { while (true) {} }, 0) } }, \"brief\")";
    run(main, &[("brief", "$receiver(() => $delay(() => $stop(), 0.05))")]).exits(0);
}
