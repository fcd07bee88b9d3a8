//! Rescue, and who is blamed: small games in which the right answer is known.

use crate::scene::{Scene, states, stats};

/// `gold` is only looked at in frame 1000.
const VAULT: &str = r#"
def state = {frame: 0, gold: 10, speed: 1, x: 0}
$mods.expose({state})
$frame({update() {
  state.x += state.speed
  if ($input.pressed("a")) print("a at", state.frame + 1)
  if (++state.frame == 1000) print("gold", state.gold + 1)
}})"#;

const AT: &str = "def state = $game.api.state
def at = (frame, act) => $game.hook(\"update\", next => { next(); if (state.frame == frame) act() })\n";

fn at(frame: u32, statement: &str) -> String {
    format!("{AT}at({frame}, () => {{ {statement} }})")
}

#[test]
fn a_deed_of_long_ago_is_found_among_innocent_ones_and_input_goes_back_with_the_frames() {
    for form in ["mach", "native"] {
        let scene = Scene::new(VAULT)
            .with("swift", &at(50, "state.speed = 2"))
            .with("thief", &at(100, "state.gold = null"))
            .with("untidy", &at(900, "state.note = null; state.speed = 0"));
        scene.console.write("input", "500 press a\n501 release a");
        let outcome = scene.run(&format!("--frames 1100 --form {form} --input input --record run --stats stats"));
        let outcome = outcome.exits(0).prints("a at 500\na at 500\ngold 11\n");
        outcome.says(&["the mod thief", "thief/main.ce:3", "`gold` to null", "after frame 99", "15 seconds"]);
        let stats = stats(&scene.console);
        assert_eq!(states(&stats), [("swift", "loaded"), ("thief", "failed"), ("untidy", "loaded")]);
        assert_eq!(stats["frames"], 1100);

        scene.run("--replay run").exits(0).prints("a at 500\ngold 11\n").says(&["thief"]);
        let verdict = scene.console.run("mod bisect run").exits(0).stdout;
        assert!(verdict.starts_with("The fault needs this one mod: thief\n") && verdict.contains("thief/main.ce:3"));
    }
}

#[test]
fn the_games_own_bug_blames_no_mod_though_one_led_the_play_there() {
    let game = VAULT.replace("state.x += state.speed", "if ((state.x += state.speed) == 301.5) print(state.y + 1)");
    let scene = Scene::new(&game).with("swift", &at(200, "state.speed = 1.45 + 0.05 + 100"));
    let outcome = scene.run("--frames 400 --record run --stats stats").exits(1);
    assert!(!outcome.stderr.contains("was unloaded"), "{}", outcome.stderr);
    assert_eq!(states(&stats(&scene.console)), [("swift", "loaded")]);
    assert!(scene.console.run("mod bisect run").exits(0).stdout.starts_with("The fault needs no mod"));
}

#[test]
fn two_guilty_mods_are_both_dropped() {
    let scene = Scene::new(VAULT).with("one", &at(10, "state.gold = []")).with("two", &at(300, "state.speed = null"));
    scene.run("--frames 1001 --stats stats").exits(0).prints("gold 11\n").says(&["one/main.ce:3", "two/main.ce:3"]);
    assert_eq!(states(&stats(&scene.console)), [("one", "failed"), ("two", "failed")]);
}

#[test]
fn a_test_is_not_rescued() {
    let game = "def state = {gold: 1}\n$mods.expose({state})\n$frame({})\n$delay(() => state.gold + 1, 0)";
    let scene = Scene::new(game).with("thief", "$game.api.state.gold = null");
    scene.run("--frames 9").exits(0).says(&["thief/main.ce:1"]);
    scene.console.write("thief/tests/one.cm", "return {test_gold() { $game.api.state.gold + 1 }}");
    scene.console.run("install game").exits(0);
    scene.console.run("test thief").exits(1);
}

#[test]
fn children_and_their_mail_go_back_with_the_game() {
    let game = r#"
def state = {frame: 0, gold: 10, count: 0}
$mods.expose({state})
var counter = null
$start(event => { counter = event.actor ?? counter }, "counter")
$frame({update() {
  if (counter && state.frame % 10 == 0) send(counter, {}, reply => { if (reply.count != ++state.count) print("lost") })
  if (++state.frame == 400) print(state.gold + 1, state.count > 30)
}})"#;
    let scene = Scene::new(game).with("thief", &at(155, "state.gold = null"));
    scene.console.write("game/counter.ce", "var count = 0\n$receiver(message => send(message, {count: ++count}))");
    scene.run("--frames 400 --record run").exits(0).prints("11 true\n").says(&["thief/main.ce:3"]);
    scene.run("--replay run").exits(0).prints("11 true\n");
}

#[test]
fn a_librarys_client_goes_alone() {
    let library = r#"def labels = []
$game.expose({add(label) { labels[] = label }, add_guarded(label) { labels[] = $game.guard(label, () => "gone") }})
$game.hook("update", next => { next(); if ($game.api.state.frame == 5) print(array(labels, label => upper(label()))) })"#;
    for (add, printed) in [("add", "[\"GOOD\"]\n"), ("add_guarded", "[\"GONE\",\"GOOD\"]\n")] {
        let requires = "requires = { library = \"*\" }";
        let scene = Scene::new(VAULT)
            .with("library", library)
            .with_manifest("bad", requires, &format!("$game.mod(\"library\").{add}(() => $game.api.nothing + 1)"))
            .with_manifest("good", requires, "$game.mod(\"library\").add(() => \"good\")");
        scene.run("--frames 9 --stats stats").exits(0).prints(printed).says(&["bad/main.ce:1"]);
        assert_eq!(states(&stats(&scene.console)), [("library", "loaded"), ("bad", "failed"), ("good", "loaded")]);
    }
}

#[test]
fn what_the_game_makes_for_a_mod_counts_to_it_and_is_undone() {
    let game = "def things = []\n$mods.expose({make() { things[] = array(10000, 0) }})
$frame({update() { print(length(things)) }})";
    let scene = Scene::new(game).with("greedy", r#"$game.hook("update", next => { while (true) $game.api.make() })"#);
    scene.run("--frames 2 --record run").exits(0).prints("0\n0\n").says(&["greedy/main.ce:1"]);
    scene.run("--replay run --form mach").exits(0).prints("0\n0\n");
}

#[test]
fn a_leak_ends_at_the_same_frame_in_every_replay() {
    let leak = r#"def kept = []
$game.hook("update", next => { kept[] = array(100000, 0); next(); $game.api.state.x = 0 })"#;
    let scene = Scene::new(&VAULT.replace("state.gold + 1", "state.x")).with("leak", leak);
    let recorded = scene.run("--frames 1000 --record run").exits(0).says(&["leak", "memory"]).stdout;
    for form in ["mach", "native"] {
        scene.run(&format!("--replay run --form {form}")).exits(0).prints(&recorded);
    }
}

#[test]
fn slow_steps_are_held_to_the_clock_for_one_mod_and_for_many() {
    let slow = r#"$game.hook("update", next => { next(); if ($game.api.state.frame == 2) while (true) {} })"#;
    let scene = (0..12).fold(Scene::new(VAULT), |scene, number| scene.with(&format!("slow-{number}"), slow));
    let mut command = scene.command("--frames 20 --stats stats --record run");
    let outcome = sandpit_test_support::Outcome::of(command.env("SANDPIT_MAX_STEPS", "1000000000000")).exits(0);
    outcome.says(&["slow-0 was unloaded: ran out of time", "slow-11 was unloaded"]);
    assert!(states(&stats(&scene.console)).iter().all(|(_, state)| *state == "failed"));
    scene.run("--replay run").exits(0);
}

#[cfg(unix)]
#[test]
fn ctrl_c_names_the_line_of_a_turn_that_does_not_end() {
    use std::io::BufRead;
    use std::process::{Command, Stdio};
    let scene = Scene::new("$frame({update() {\n  print(\"ready\")\n  while (true) {}\n}})");
    let mut child = scene.command("").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("main.ce:3"));
}

const SUM: &str = r#"
def amount = $mods.hook("amount", () => 1), coroutine = use("coroutine")
def state = {frame: 0, total: 0, speed: () => 1, foes: [], counter: coroutine.make(() => { for (var i = 0; i < 20000; i++) coroutine.yield(i) })}
$mods.expose({state})
$frame({update() {
  state.frame++
  state.total += amount() + state.speed() + state.counter.resume()
  for (def foe of state.foes) state.total += foe.hp
}})"#;

/// Each mod is a name and a source, and those whose names begin with `bad` are to go. `lib` is required by the others.
#[track_caller]
fn only_the_bad_go(mods: &[(&str, &str)]) {
    let requires = |name| if mods[0].0 == "lib" && name != "lib" { "requires = { lib = \"*\" }" } else { "" };
    let scene = mods.iter().fold(Scene::new(SUM), |scene, &(name, source)| {
        scene.with_manifest(name, requires(name), &format!("def state = $game.api.state\n{source}"))
    });
    let outcome = scene.run("--frames 200 --stats stats").exits(0);
    for (name, state) in states(&stats(&scene.console)) {
        assert_eq!(state == "failed", name.starts_with("bad"), "{name}: {}", outcome.stderr);
        assert_eq!(outcome.stderr.contains(&format!("{name}/main.ce:2")), state == "failed", "{}", outcome.stderr);
    }
}

#[test]
fn harm_is_traced_through_held_functions_empty_arrays_and_coroutines() {
    only_the_bad_go(&[("bad", "state.speed = () => state.frame > 100 ? state.nothing + 1 : 2")]);
    only_the_bad_go(&[("bad", "$delay(() => { state.foes[] = {health: 3} }, 1)")]);
    only_the_bad_go(&[("bad", "$delay(() => { while (!state.counter.done()) state.counter.resume() }, 1)")]);
}

#[test]
fn a_mod_that_passes_a_bad_value_on_or_trips_over_it_stays() {
    let bad = r#"$game.hook("amount", next => state.frame > 100 ? "x" : next())"#;
    only_the_bad_go(&[("bad", bad), ("outer", r#"$game.hook("amount", next => next() * 2)"#)]);
    let library = r#"def filters = []; $game.expose({add(filter) { filters[] = filter }})
$game.hook("amount", next => reduce(filters, (value, filter) => filter(value), next()))"#;
    let bad = r#"$game.mod("lib").add(value => state.frame > 100 ? "x" : value)"#;
    only_the_bad_go(&[("lib", library), ("bad", bad), ("good", r#"$game.mod("lib").add(value => value)"#)]);
}

#[test]
fn two_mods_that_spoil_one_value_both_go() {
    let bad = r#"$game.hook("amount", next => { def amount = next(); return state.frame > 100 ? "x" : amount })"#;
    only_the_bad_go(&[("bad-1", bad), ("bad-2", &bad.replace("\"x\"", "\"y\""))]);
    let bad = r#"$game.hook("amount", next => "x")"#;
    only_the_bad_go(&[("bad-1", bad), ("bad-2", bad)]);
    let bad = "$delay(() => { state.total = null }, 1)";
    only_the_bad_go(&[("bad-1", bad), ("bad-2", bad)]);
}

#[test]
fn the_mod_that_gave_what_the_complaint_names_goes_and_not_one_that_it_leans_on() {
    let game = r#"def state = {frame: 0, lamp: true, tolls: [1, 1, 1]}, toll = $mods.hook("toll", () => 1)
def sweep = $mods.hook("sweep", foes => { state.lamp = length(foes) == 0 })
$mods.expose({state})
$frame({update() {
  sweep([1])
  def due = state.tolls[++state.frame % 3] * 2
  state.tolls[state.frame % 3] = toll()
}})"#;
    let bad = r#"def state = $game.api.state
$game.hook("toll", () => state.frame == 8 && state.lamp ? {due: 1} : 1)"#;
    let scene = Scene::new(game).with("gentle", r#"$game.hook("sweep", next => next([]))"#).with("bad", bad);
    scene.run("--frames 20 --stats stats").exits(0).says(&["made a hook return a record", "bad/main.ce:2"]);
    assert_eq!(states(&stats(&scene.console)), [("bad", "failed"), ("gentle", "loaded")]);
}
