//! How programs start, run their frames and end.

use crate::game;
use sandpit_test_support::{Outcome, console};

#[test]
fn a_script_needs_no_window() {
    let console = console!();
    console.write("hello.ce", "print(\"hello\", $args); $delay(() => print(\"later\"), 0.01)");
    console.run("run hello.ce -- --headless x").exits(0).prints("hello [\"--headless\",\"x\"]\nlater\n");
}

#[test]
fn a_disruption_shows_place_excerpt_package_and_stack() {
    let console = game(
        "def parts = use(\"parts\")\nfunction outer() { return parts.inner(null) + 1 }\nprint(\"before\")\nouter()",
    );
    console.write("game/parts.cm", "return {\n  inner(n) { return n * 2 },\n}");
    let outcome = console.run("run game").exits(1).prints("before\n");
    outcome.says(&["parts.cm:2:", "return n * 2", "package game", "inner", "outer", "main.ce:2:", "main.ce:4:"]);
}

#[test]
fn draw_follows_update_and_stop_ends_the_game() {
    let console = game(
        "var n = 0; $frame({update() { print(\"update\", ++n) }, draw() { print(\"draw\"); if (n == 2) $stop() }})",
    );
    console.run("run game --headless").exits(0).prints("update 1\ndraw\nupdate 2\ndraw\n");
    console.run("run game --headless --frames 0").exits(0).prints("");
}

#[test]
fn frames_can_be_asked_for_in_a_later_turn() {
    let console = game("$delay(() => $frame({update() { print(\"frame\") }}), 0.01)");
    console.run("run game --headless --frames 2").exits(0).prints("frame\nframe\n");
}

#[test]
fn a_delay_counts_frames() {
    let console = game("var n = 0; $delay(() => print(n), 10); $frame({update() { n++ }})");
    console.run("run game --headless --frames 599").exits(0).prints("");
    console.run("run game --headless --frames 600").exits(0).prints("599\n");
}

#[test]
fn a_scene_must_be_made_of_functions() {
    game("$frame({update: 1})").run("run game --headless").exits(1).says(&["update", "function", "main.ce:1"]);
    game("$frame(() => 0)").run("run game --headless").exits(1).says(&["$frame", "record"]);
}

#[test]
fn only_the_first_actor_has_frames() {
    let console = game("$start(event => { if (event.type == \"disrupt\") print(event.reason.kind) }, \"child\")");
    console.write("game/child.ce", "$frame({})").run("run game").exits(0).prints("capability\n");
}

#[test]
fn a_game_with_no_display_says_what_to_do() {
    game("$frame({})").run("run game").exits(2).says(&["--headless"]);
}

#[test]
fn the_step_limit_is_per_turn_and_no_handler_sees_it() {
    let console = game(
        "var n = 0\n$frame({update() {\ntry { for (var i = 0; i < 1000 || n == 50; i++) {} } disruption { print(\"caught\") }\nn++ }})",
    );
    let run = |limit, frames| {
        Outcome::of(
            console.command().args(["run", "game", "--headless", "--frames", frames]).env("SANDPIT_MAX_STEPS", limit),
        )
    };
    run("50000", "50").exits(0);
    run("50000", "51").exits(1).prints("").says(&["steps", "main.ce:3"]);
    run("many", "1").exits(2).says(&["SANDPIT_MAX_STEPS"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_game_finishes_its_files() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    let console = game("var n = 0; $frame({update() { if (++n == 1) log.note(\"playing\") }})");
    let mut child = console
        .command()
        .args(["run", "game", "--headless", "--record", "run.replay"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    console.run("run game --headless --replay run.replay --frames 1").exits(0).says(&["playing"]);
}

#[test]
fn a_program_whose_reader_has_gone_ends_as_a_broken_pipe_does() {
    let console = game("while (true) print(1)");
    let mut child = console.command().args(["run", "game"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(141));
}
