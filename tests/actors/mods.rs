//! A mod's children and timers are the mod's: they count toward it, and go when it does.

use sandpit_test_support::{Outcome, console};

fn play_with_mod(frames: u32, main: &str, worker: &str) -> Outcome {
    let console = console!();
    let game =
        format!("var frames = 0\n$frame({{update() {{ if (++frames == {frames}) print(\"the game played on\") }}}})");
    console.write("game/pit.toml", "package = \"game\"\nversion = \"1.0.0\"").write("game/main.ce", game);
    console.write("busy/pit.toml", "package = \"busy\"\nversion = \"1.0.0\"\n[mod]\ngame = \"game\"");
    console.write("busy/main.ce", main).write("busy/worker.ce", worker);
    let grants = r#"["$game", "$start", "$delay", "$receiver", "$overling", "$couple"]"#;
    console.write(
        "home/policy.toml",
        format!("[cart]\ngrant = [\"$frame\"]\n[mod]\ngrant = {grants}\nmax_memory = 4000000"),
    );
    console.run(&format!("play ./game --mod busy --headless --frames {frames}")).exits(0)
}

#[test]
fn a_mods_worker_is_held_to_the_mods_memory() {
    let main = "$start(e => { if (e.reason) print(e.reason.message) }, \"worker\")";
    play_with_mod(600, main, "def all = []\nwhile (true) all[] = array(1000, 0)")
        .prints("ran out of memory\nthe game played on\n");
}

#[test]
fn a_mod_that_piles_up_timers_is_unloaded() {
    let main = "$game.hook(\"update\", next => { for (var i = 0; i < 2000; i++) $delay(print, 600); next() })";
    play_with_mod(60, main, "").prints("the game played on\n").says(&["busy", "memory"]);
}

#[test]
fn a_mod_coupled_to_its_worker_goes_with_it() {
    let main = "$delay(() => print(\"outlived\"), 9)\n$start(e => { if (e.actor) $couple(e.actor) }, \"worker\")";
    play_with_mod(600, main, "disrupt \"gone\"").prints("the game played on\n").says(&["gone"]);
}

#[test]
fn what_a_mod_sent_in_the_turn_that_it_disrupted_never_leaves() {
    let worker = "print(\"started\")";
    play_with_mod(60, "$start(null, \"worker\")", worker).prints("started\nthe game played on\n");
    play_with_mod(60, "$start(null, \"worker\")\ndisrupt", worker).prints("the game played on\n");
}

#[test]
fn a_mods_workers_cannot_flood_the_terminal_between_them() {
    let main = "function again(e) { if (!e.actor) $start(again, \"worker\") }\nagain({})";
    let outcome = play_with_mod(20, main, "def line = text(array(1000, \"x\"), \"\")\nwhile (true) print(line)");
    let written = outcome.stdout.len() + outcome.stderr.len();
    assert!((1 << 20..6 << 20).contains(&written), "{written}");
    assert!(outcome.stdout.contains("the game played on"));
}
