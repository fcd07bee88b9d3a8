//! `sandpit dap`, with a real client. The steps and their assertions are in `dap/stories.js`.

use sandpit_test_support::{Console, Outcome, console, repository};
use std::process::{Command, Stdio};

fn copy(console: &Console, folder: &str) {
    for entry in std::fs::read_dir(repository("tests/tools/dap").join(folder)).unwrap() {
        let path = entry.unwrap().path();
        console.write(&format!("{folder}/{}", path.file_name().unwrap().display()), std::fs::read(&path).unwrap());
    }
}

/// `ci/test` installs the client.
fn tell(story: &str) {
    let console = console!();
    ["game", "spoiler", "family", "office"].into_iter().for_each(|folder| copy(&console, folder));
    let mut node = Command::new("node");
    node.arg(repository("tests/tools/dap/stories.js")).arg(story).current_dir(console.path("")).stdin(Stdio::null());
    node.env("NODE_PATH", repository("target/peers/dap/node_modules")).env("SANDPIT_HOME", console.path("home"));
    Outcome::of(node.env("SANDPIT", console.command().get_program())).exits(0).prints("passed\n");
}

#[test]
fn it_stops_on_a_condition_steps_by_line_and_shows_variables() {
    tell("stepping");
}

#[test]
fn a_variable_that_is_set_stays_so_when_its_frame_is_played_again() {
    tell("changing");
}

#[test]
fn it_runs_backwards_and_forwards_again_to_the_same_present() {
    tell("backwards");
}

#[test]
fn it_finds_the_last_write_of_a_field_a_local_a_capture_and_an_entry() {
    tell("writes");
}

#[test]
fn it_goes_from_a_crash_or_a_replay_to_the_mod_that_spoiled_a_value() {
    tell("crash");
}

#[test]
fn it_stops_in_another_actor() {
    tell("actors");
}

#[test]
fn another_actor_goes_backwards_and_stops_where_it_fails() {
    tell("actorsBackwards");
}

#[test]
fn it_pauses_a_loop_that_never_ends_and_refuses_what_is_wrong() {
    tell("pausing");
}

#[test]
fn it_ends_with_input_that_is_no_message() {
    for input in ["", "hello", "Content-Length: 99999999999\r\n\r\n", "Content-Length: 2\r\n\r\n[]"] {
        let console = console!();
        let input = std::fs::File::open(console.write("input", input).path("input")).unwrap();
        Outcome::of(console.command().arg("dap").stdin(input)).exits(0).prints("");
    }
}
