//! A home that an earlier release made opens whole. Its signing key was made for this test.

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
