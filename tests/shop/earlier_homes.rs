//! A home that an earlier release made opens whole. The signing keys were made for these tests.

use crate::{Packages, Shows, installed};
use sandpit_test_support::{Console, console, repository};
use std::path::Path;

fn copy(from: &Path, console: &Console, to: &str) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let to = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy(&entry.path(), console, &to);
        } else {
            console.write(&to, std::fs::read(entry.path()).unwrap());
        }
    }
}

#[test]
fn the_first_releases_games_mods_grants_saves_and_key_are_kept() {
    let console = console!();
    copy(&repository("tests/shop/fixtures/home-0.1.0"), &console, "home");
    assert_eq!(installed(&console), ["tally 1.0.0", "tens 1.0.0"]);
    // The mod counts its loads, reads `$env` by a named grant, and makes the game count in tens from its saved 20.
    console.play("tally").exits(0).prints("loads 2 null\ncount 30\n").is_quiet();
    console.ok("store verify");

    console.game("more", "", "").ok("pack more -o more.cart");
    console.ok("inspect more.cart").shows(&["key:8392621ee53692b3"]);
}

#[test]
fn the_second_releases_settings_profiles_mounts_builds_and_replays_are_kept_too() {
    let console = console!();
    copy(&repository("tests/shop/fixtures/home-0.2.0"), &console, "home");
    assert_eq!(installed(&console), ["ones 1.0.0", "tally 1.0.0", "tens 1.0.0"]);
    // The player has set a step of 3, and put `tens` under `ones`: the saved 42 goes up by 3 * 10 + 1.
    console.play("tally").exits(0).prints("loads 3 null\ncount 73\n").is_quiet();
    console.ok("mod disable tens ones");
    console.ok("mod profile use tally both");
    console.play("tally").exits(0).prints("loads 4 null\ncount 104\n");
    console.ok("mod order moth").shows(&["minimap"]);
    console.ok("mount list").shows(&["shelf", "locators"]);
    console.ok("store verify");

    console.write("tally.replay", std::fs::read(repository("tests/shop/fixtures/tally-0.2.0.replay")).unwrap());
    console.ok("play tally --headless --replay tally.replay").prints("loads 2 null\ncount 42\n");
    console.ok("key").shows(&["key:cc5e22e3de8aafa9"]);
}
