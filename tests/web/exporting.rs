//! What the command writes, and what it refuses.

use crate::{EXPORT, game, write_mod};
use sandpit_test_support::{Outcome, console, repository};

#[test]
fn the_flagship_is_one_small_file_and_the_same_each_time() {
    let (console, moth) = (console!(), repository("assets/games/moth"));
    for page in ["first.html", "second.html"] {
        Outcome::of(console.command().args(["export", "--target", "web", "--sealed", "-o", page]).arg(&moth)).exits(0);
    }
    assert!(console.read("first.html").len() < 4_000_000);
    assert!(console.read("first.html") == console.read("second.html"));
}

#[test]
fn what_a_browser_cannot_give_is_refused_with_the_reason() {
    let console = game("", "$frame({update() { $fs.read('x'); $exec.run('y', []) }})");
    console.write("index.html", "the last export");
    console.run(EXPORT).exits(4).says(&["$fs", "the player's files", "$exec", "start programs"]);
    assert_eq!(console.read("index.html"), b"the last export");
}

#[test]
fn a_program_with_no_frames_is_refused() {
    game("", "print(1)").run(EXPORT).exits(4).says(&["$frame"]);
}

#[test]
fn a_runtime_must_be_this_consoles_own() {
    let console = game("", "$frame({})");
    console.write("stale.wasm", b"\0asm\x01\0\0\0\0\x14\x0bsandpit-abi12345678");
    console.run(&format!("{EXPORT} --runtime stale.wasm")).exits(3).says(&["stale.wasm", "another version", "ci/web"]);
    console.run(&format!("{EXPORT} --runtime game/main.ce")).exits(3).says(&["some other file"]);
    console.run(&format!("{EXPORT} --runtime absent.wasm")).exits(3).says(&["absent.wasm"]);
    assert!(!console.path("index.html").exists());
}

#[test]
fn mods_are_carried_only_where_they_will_load() {
    let console = game("", "$frame({update() {}})");
    write_mod(&console, "kind", "print('kind')");
    write_mod(&console, "nosy", "$net.fetch('https://example.org')(() => null)");
    console.run("export game -o out --mod kind --sealed").exits(2);
    console.run("export game -o out --mod game").exits(3).says(&["not a mod"]);
    console.run("export game -o out --mod kind --mod kind").exits(2).says(&["two mods called kind"]);
    console.run("policy grant mod --name nosy $net").exits(0);
    console.run("export game -o out --mod nosy").exits(3).says(&["would not load", "nosy", "$net"]);
    assert!(!console.path("out").exists());

    console.run("export game -o out --mod kind").exits(0);
    let play = |options: &[&str]| {
        let mut export = std::process::Command::new(console.path("out"));
        Outcome::of(
            export.env("SANDPIT_HOME", console.path("player")).args(["--headless", "--frames", "1"]).args(options),
        )
    };
    play(&[]).exits(0).prints("kind\n");
    play(&["--no-mods"]).exits(0).prints("");
}
