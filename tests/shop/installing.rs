//! Installing, updating and removing, and whose saves and grants are whose.

use crate::{FRAMES, Packages, Shows, installed};
use sandpit_test_support::console;
#[cfg(unix)]
use sandpit_test_support::{Console, Outcome};
use serde_json::json;

const COUNTER: &str = "$save.set(\"runs\", ($save.get(\"runs\") ?? 0) + 1)\nprint($save.get(\"runs\"))";

#[test]
fn an_installed_game_and_mod_play_by_name_once_their_folders_are_gone() {
    let console = console!();
    console.game("arena", "", FRAMES).modification("hud", "");
    console.ok("install arena").shows(&["claims  $frame"]);
    console.ok("install hud").shows(&["installed and enabled hud"]).is_quiet();
    ["arena", "hud"].iter().for_each(|name| std::fs::remove_dir_all(console.path(name)).unwrap());
    console.play("arena").exits(0).prints("hud\n").is_quiet();
    console.play("arena --no-mods").exits(0).prints("");
    console.ok("list").shows(&["mod of arena, enabled"]);
    console.ok("mod disable hud");
    console.play("arena").exits(0).prints("");
    console.ok("remove hud");
    assert_eq!(installed(&console), ["arena 1.0.0"]);
    console.run("remove hud").exits(3).says(&["not installed"]);
}

#[test]
fn the_bundled_games_are_there_on_a_fresh_home_with_their_mods_off() {
    let console = console!();
    let all = console.json("list");
    let mods: Vec<_> = all.as_array().unwrap().iter().filter(|found| found["game"] == "moth").collect();
    assert!(!mods.is_empty() && mods.iter().all(|found| found["enabled"] == false && found["bundled"] == true));
    console.play("moth").exits(0).is_quiet();
    console.run("remove moth").exits(3).says(&["bundled"]);
    console.game("moth", "", "print(\"mine\")").ok("install moth").says(&["stands in for the bundled moth"]);
    console.ok("play moth").prints("mine\n");
}

#[test]
fn a_mod_is_refused_until_it_is_granted_what_it_asks_for() {
    let console = console!();
    console.game("arena", "", FRAMES).ok("install arena");
    console.game(
        "overlay",
        "capabilities = [\"$fs:write:./overlay\"]\n[mod]\ngame = \"arena\"",
        "\nprint(is_function($fs.write(\"x\", \"\")))",
    );
    let policy = console.read("home/policy.toml");
    console.run("install overlay").exits(4).says(&["$fs", "overlay/main.ce:2", "--grant '$fs:write:./overlay'"]);
    console.run("install overlay --grant $net").exits(4);
    assert_eq!((installed(&console), console.read("home/policy.toml")), (vec!["arena 1.0.0".to_owned()], policy));

    console.write("overlay/main.ce", "print(\"on\", $fs.kind)").ok("install overlay --grant $fs:write:./overlay");
    // A path with backslashes is written in single quotes.
    assert!(console.text("home/policy.toml").replace('\'', "\"").contains("\n[mod.named.overlay]\norigin = \"path:"));
    console.play("arena").exits(0).shows(&["on"]);
    console.ok("policy revoke mod --name overlay $fs");
    console.play("arena").exits(0).prints("").says(&["overlay is left out", "$fs"]);
    console.ok("policy grant mod --name overlay $fs:write");
    console.play("arena").exits(0).shows(&["on"]);
    console.ok("remove overlay");
    console.run("install overlay").exits(4);
}

#[test]
fn a_strangers_package_of_the_same_name_inherits_neither_saves_nor_grants() {
    let console = console!();
    console.game("arena", "", &format!("{COUNTER}\n$env.get(\"A\")"));
    console.as_user("author", "pack arena -o real.cart").exits(0);
    console.as_user("stranger", "pack arena -o fake.cart").exits(0);
    console.ok("install real.cart --grant env");
    console.ok("play arena").prints("1\n");
    console.ok("play real.cart").prints("2\n");
    console.run("play fake.cart").exits(4);
    console.run("install fake.cart").exits(3).says(&["--replace"]);
    console.run("install fake.cart --replace").exits(4);
    console.ok("play arena").prints("3\n");

    console.ok("install fake.cart --replace --grant env").says(&["sandpit saves move arena-"]);
    console.ok("play arena").prints("1\n");
    console.run("play real.cart").exits(4);
    console.ok("saves move arena arena");
    console.ok("play arena").prints("4\n");
    console.ok("install real.cart --replace --grant env --move-saves");
    console.ok("play arena").prints("5\n");
}

#[test]
fn removing_keeps_saves_and_a_backup_can_be_restored() {
    let console = console!();
    console.game("arena", "", COUNTER).ok("install arena");
    console.ok("play arena").prints("1\n");
    console.ok("remove arena");
    console.ok("saves").shows(&["arena-", "not installed"]);
    console.ok("install arena");
    console.ok("play arena").prints("2\n");
    console.ok("saves backups arena").shows(&["2  the save", "1  backup"]);
    console.ok("saves restore arena 1");
    console.ok("play arena").prints("2\n");
    console.ok("saves restore arena 2");
    console.ok("play arena").prints("3\n");
    console.run("saves restore arena 99").exits(3);
}

#[test]
fn updating_shows_new_claims_and_waits_for_the_mods_that_it_would_break() {
    let console = console!();
    console.game("arena", "[mods]\napi = \"1.0.0\"", FRAMES).modification("hud", "api = \"^1\"");
    console.ok("install arena");
    console.ok("install hud");
    console.ok("mod disable hud");
    console
        .versioned("hud", "1.1.0", "[mod]\ngame = \"arena\"\napi = \"^1\"")
        .ok("update")
        .shows(&["arena is up to date", "updated hud"]);
    console.ok("list").shows(&["mod of arena, disabled"]);
    console.ok("mod enable hud");

    console
        .versioned("arena", "2.0.0", "[mods]\napi = \"2.0.0\"")
        .write("arena/main.ce", format!("print($clock.now() >= 0, $env.get(\"NONE\")){FRAMES}"));
    console.ok("update arena").shows(&["arena 2.0.0 is held back", "needs api ^1"]);
    console.ok("mod disable hud");
    console.ok("update arena --dry-run").shows(&["(was 1.0.0)", "new claims      $clock $env"]);
    console.run("update").exits(4).says(&["arena is as it was"]);
    assert_eq!(installed(&console), ["arena 1.0.0", "hud 1.1.0"]);
    console.ok("update arena --grant $env");
    console.play("arena").exits(0).prints("true null\n");
    console.versioned("arena", "1.5.0", "").ok("update arena").shows(&["up to date"]);
}

#[test]
fn an_update_signed_by_another_key_is_not_taken() {
    let console = console!();
    console.game("arena", "", "").as_user("author", "pack arena -o arena.cart").exits(0);
    console.ok("install arena.cart");
    console.versioned("arena", "2.0.0", "").as_user("stranger", "pack arena -o arena.cart").exits(0);
    console.run("update").exits(3).says(&["--replace"]);
    console.as_user("author", "pack arena -o arena.cart").exits(0);
    console.ok("update");
    assert_eq!(installed(&console), ["arena 2.0.0"]);
}

#[test]
fn installing_alone_names_missing_requirements_and_conflicts() {
    let console = console!();
    console
        .modification("hud", "requires = { icons = \"^2\" }")
        .modification("calm", "conflicts = [\"wild\"]")
        .modification("wild", "");
    console.ok("install hud --alone").says(&["its game, arena, is not installed", "requires icons ^2"]);
    console.game("arena", "", FRAMES).ok("install arena").says(&["hud requires it, but it is not installed"]);
    console.ok("install calm").is_quiet();
    console.ok("install wild --alone").says(&["calm is left out", "conflicts with wild"]);
    let all = console.json("list");
    let hud = all.as_array().unwrap().iter().find(|found| found["name"] == "hud").unwrap();
    assert_eq!((&hud["kind"], &hud["requires"], &hud["enabled"]), (&json!("mod"), &json!(["icons"]), &json!(true)));
}

/// Runs a command with this typed at its terminal, and gives what the terminal then shows.
#[cfg(unix)]
pub fn at_a_terminal(console: &Console, line: &str, typed: &str) -> (Outcome, String) {
    use serialport::{SerialPort, TTYPort};
    use std::io::{Read, Write};
    let (mut keyboard, terminal) = TTYPort::pair().unwrap();
    let open = || std::fs::File::options().read(true).write(true).open(terminal.name().unwrap()).unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    let outcome = Outcome::of(console.command().args(line.split(' ')).stdin(open()).stderr(open()));
    let mut shown = [0; 4096];
    let length = keyboard.read(&mut shown).unwrap();
    (outcome, String::from_utf8_lossy(&shown[..length]).into_owned())
}

#[test]
#[cfg(unix)]
fn at_a_terminal_it_asks_in_plain_words_and_the_default_is_no() {
    let console = console!();
    console.game("arena", "", "print($net)");
    for (answer, status) in [("\n", 4), ("y\n", 0)] {
        let (outcome, shown) = at_a_terminal(&console, "install arena", answer);
        outcome.exits(status).shows(&["$net lets it"]);
        assert!(shown.contains("Grant this to arena? [y/N]"));
    }
}

#[test]
fn installing_a_bundled_mod_grants_and_enables_it() {
    let console = console!();
    let overlay = || {
        let all = console.json("list");
        all.as_array().unwrap().iter().find(|found| found["name"] == "stream-overlay").unwrap().clone()
    };
    console.run("install stream-overlay").exits(4).says(&["--grant"]);
    assert_eq!(overlay()["enabled"], false);
    console.ok("install stream-overlay --grant $fs:write:./overlay").shows(&["enabled stream-overlay"]).is_quiet();
    let overlay = overlay();
    assert!(overlay["enabled"] == true && overlay["bundled"] == true && overlay["grants"][0] == "$fs:write:./overlay");
    console.play("moth").exits(0).is_quiet();
    console.run("install moth").exits(3).says(&["needs no installing"]);
}

#[test]
fn an_update_that_finds_nothing_new_builds_nothing() {
    let console = console!();
    console.game("arena", "", "").modification("a", "").modification("b", "");
    for name in ["arena", "a", "b"] {
        console.ok(&format!("install {name}"));
    }
    console.ok("store collect --all");
    let objects = || console.path("home/store/objects").read_dir().unwrap().count();
    let before = objects();
    console.ok("update").prints("a is up to date\narena is up to date\nb is up to date\n");
    assert_eq!(objects(), before);
}
