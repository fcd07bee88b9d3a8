//! Native providers: the example library, built here with the system's C compiler.

use std::process::Command;

use sandpit_test_support::{Console, Outcome, console, repository};

use crate::Scenes;

const NATIVE: &str = "[native]\nchecksum = \"libchecksum.so\"";

/// Builds the example into a package, with an initializer that leaves a file behind when the library is loaded.
fn build_into(console: &Console, package: &str) {
    let initializer = format!(
        "#include <stdio.h>\n__attribute__((constructor)) static void on_load(void) {{ fclose(fopen({:?}, \"w\")); }}",
        console.path("loaded")
    );
    console.write("initializer.c", initializer);
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-I"]).arg(repository("engine/providers/include"));
    cc.arg(repository("engine/providers/example/checksum.c")).arg(console.path("initializer.c"));
    Outcome::of(cc.arg("-o").arg(console.path(package).join("libchecksum.so"))).exits(0);
}

#[test]
fn a_provider_is_loaded_only_once_the_gate_has_passed_it() {
    let console = console!();
    let source = r#"def checksum = use("native:checksum")
      print(checksum.hex(checksum.adler32("Wikipedia")), array(checksum), is_stone(checksum))
      try { checksum.hex("x") } disruption (e) { print(e.kind, e.message) }
      attempt(() => checksum.hex([]))"#;
    build_into(console.game(NATIVE, source), "game");
    console.run("play ./game").exits(4).says(&["checksum", "main.ce"]);
    for harmless in ["check game", "build game", "pack game -o game.cart", "inspect game.cart"] {
        console.run(harmless).exits(0);
    }
    console.run("play game.cart").exits(4);
    assert!(!console.path("loaded").exists());

    let printed = "11e60398 [\"adler32\",\"hex\"] true\nio hex takes a number that fits in 32 bits\ntype\n";
    console.run("run game").exits(0).prints(printed);
    assert!(console.path("loaded").exists());
    console.cart_policy(&[], "deny_c = false").run("play ./game").exits(0).prints(printed);
}

#[test]
fn a_replay_or_a_bisect_has_the_answers_and_loads_nothing() {
    let console = console!();
    let source = r#"def checksum = use("native:checksum")
      attempt(() => checksum.hex("x"))
      $frame({update() { disrupt checksum.hex(checksum.adler32(use("blob").make([1, 2]))) }})"#;
    build_into(console.game(NATIVE, source), "game");
    console
        .run("run game --headless --record crash")
        .exits(1)
        .prints("io\n")
        .says(&["00060004", "private data that came in through native:checksum"]);
    std::fs::remove_file(console.path("loaded")).unwrap();
    console.run("run game --headless --replay crash").exits(1).prints("io\n").says(&["00060004"]);
    console.cart_policy(&["$frame"], "deny_c = false").run("mod explain ./game").exits(0).says(&["cut off"]);
    assert!(console.run("mod bisect crash").exits(0).stdout.contains("00060004"));
    assert!(!console.path("loaded").exists());
}

#[test]
fn a_dependency_needs_native_in_its_grant() {
    let console = console!();
    build_into(console.library("sums", NATIVE, "return use(\"native:checksum\")"), "sums");
    let with_grant = |grant: &str| {
        let manifest = format!("[dependencies]\nsums = {{ path = \"../sums\", grant = [{grant}] }}");
        console.game(&manifest, "print(use(\"sums\").hex(255))").run("run game")
    };
    assert_ne!(with_grant("").says(&["native"]).status, Some(0));
    assert!(!console.path("loaded").exists());
    with_grant("\"native\"").exits(0).prints("000000ff\n");
}

#[test]
fn a_file_that_is_no_library_gives_a_clear_error() {
    let console = console!();
    console.game(NATIVE, "use(\"native:checksum\")").write("game/libchecksum.so", "not a library");
    console.run("run game").exits(3).says(&["checksum"]);
}
