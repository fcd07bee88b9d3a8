//! `$exec`.

use sandpit_test_support::console;

use crate::{Scenes, lines};

#[test]
fn arguments_reach_the_program_with_no_shell() {
    let source =
        r#"in_turn([() => $exec.run("printf", ["%s|", "a b", "$HOME", "*", "; true"]), () => $exec.run("printf x")])"#;
    console!()
        .develop(source)
        .exits(0)
        .prints(&lines(&[r#"{"status":0,"stdout":"a b|$HOME|*|; true|","stderr":""}"#, "io"]));
}

#[test]
fn status_streams_input_folder_and_variables_are_passed() {
    let console = console!();
    console.write("sub/script.sh", "cat; printf %s \"$MADE\" >&2; exit 3");
    let source = r#"$env.set("MADE", "here")
      $exec.run("sh", ["script.sh"], {input: "fed", folder: "sub"})(print)"#;
    console.develop(source).exits(0).prints("{\"status\":3,\"stdout\":\"fed\",\"stderr\":\"here\"}\n");
}

#[test]
fn a_program_is_killed_when_it_passes_a_limit_or_is_not_wanted() {
    let source = r#"in_turn([
      () => $exec.run("sleep", ["600"], {timeout: 0.05}), () => $exec.run("yes", [], {max_bytes: 1000}),
      () => $time_limit($exec.run("sleep", ["600"]), 0.05),
    ])"#;
    console!().develop(source).exits(0).prints(&lines(&["timeout", "io", "timeout"]));
}

#[test]
fn explaining_a_game_and_its_mods_has_no_outside_effect() {
    let console = console!();
    let effects = |name: &str| format!("$fs.write('{name}', '')(); $exec.run('touch', ['{name}-run'])()\n");
    console
        .game("", &format!("{}$start(() => null, 'child'); $mods.hook('hit', () => 1); $frame({{}})", effects("own")));
    console.write("game/child.ce", effects("child"));
    console.write("mod/pit.toml", "package = 'mod'\n[mod]\ngame = 'game'");
    console.write("mod/main.ce", effects("modded") + "$game.hook('hit', next => next())");
    console.write("home/policy.toml", "[cart]\ngrant = ['*']\n[mod]\ngrant = ['*']");
    assert!(console.run("mod explain ./game --mod mod").exits(0).stdout.contains("wrapped by mod"));
    assert_eq!(console.path("").read_dir().unwrap().count(), ["game", "mod", "home"].len());
}
