//! What one system writes goes on in another. `ci/cross` runs these, and names the other system and its emulator.

use crate::states::everything;
use sandpit_test_support::{Console, Outcome, other_binary, repository};
use std::path::PathBuf;
use std::process::Command;

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("ci/cross sets {name}"))
}

/// This system's console, and the other's.
fn binaries() -> [PathBuf; 2] {
    [env!("CARGO_BIN_EXE_sandpit").into(), other_binary().expect("ci/cross names the other system's console")]
}

/// Runs a program in the console's folder, with a home of its own, and gives what it printed.
#[track_caller]
fn run(console: &Console, program: impl Into<PathBuf>, home: &str, line: &str) -> String {
    let mut command = Command::new(program.into());
    command.current_dir(console.path("")).env("SANDPIT_HOME", console.path(home)).args(line.split_whitespace());
    Outcome::of(&mut command).exits(0).stdout
}

/// Each game, and each of the two systems first.
fn each_way(check: impl Fn(&Console, &str, &PathBuf, &PathBuf)) {
    let [here, there] = &binaries();
    for (first, second) in [(here, there), (there, here)] {
        for game in ["run game --mod keeper", "play moth --input demo"] {
            let console = everything();
            console.write("demo", std::fs::read(repository("assets/games/moth/demo.input")).unwrap());
            check(&console, game, first, second);
        }
    }
}

#[test]
#[ignore = "ci/cross runs it"]
fn a_state_goes_on_in_the_other_system() {
    each_way(|console, game, first, second| {
        let play = |binary, home, options| run(console, binary, home, &format!("{game} --headless --fresh {options}"));
        let whole = play(first, "first", "--seed 5 --frames 400 --screenshot whole.png");
        let start = play(first, "first", "--seed 5 --frames 300 --save-state it.state");
        let rest = play(second, "second", "--frames 100 --load-state it.state --screenshot rest.png");
        assert_eq!(start + &rest, whole);
        assert!(crate::picture(console, "whole.png") == crate::picture(console, "rest.png"), "{game}");
    });
}

#[test]
#[ignore = "ci/cross runs it"]
fn a_replay_gives_the_same_words_pixels_and_samples_in_the_other_system() {
    each_way(|console, game, first, second| {
        let recording = format!("{game} --headless --frames 400 --record it.replay --screenshot 1.png --wav 1.wav");
        let game = game.trim_end_matches(" --input demo");
        let replaying = format!("{game} --headless --replay it.replay --screenshot 2.png --wav 2.wav");
        assert_eq!(run(console, first, "first", &recording), run(console, second, "second", &replaying));
        assert!(crate::picture(console, "1.png") == crate::picture(console, "2.png"), "{game}");
        assert!(console.read("1.wav") == console.read("2.wav"), "{game}");
    });
}

#[test]
#[ignore = "ci/cross runs it"]
fn an_export_made_here_runs_there_even_when_signed() {
    let console = everything();
    let [here, there] = binaries();
    let system = setting("SANDPIT_TEST_SYSTEM");
    let options = "--headless --fresh --seed 5 --frames 60";
    let expected = run(&console, &here, "home", &format!("run game {options}"));
    let plays_there = |file: &str| {
        let printed = run(&console, setting("SANDPIT_TEST_EMULATOR"), "elsewhere", &format!("./{file} {options}"));
        assert_eq!(printed, expected, "{file}");
    };
    let key = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem";
    run(&console, "openssl", "home", key);

    for (file, sealing) in [("sealed.exe", "--sealed"), ("open.exe", "")] {
        run(&console, &here, "home", &format!("export game -o {file} {sealing} --target {system}"));
        plays_there(file);
        if system == "windows" {
            let signing = format!("sign -certs cert.pem -key key.pem -in {file} -out signed-{file}");
            run(&console, "osslsigncode", "home", &signing);
            plays_there(&format!("signed-{file}"));
        }
    }
    run(&console, there, "there", "export game -o own.exe --sealed");
    plays_there("own.exe");
}
