//! The pause menu and the crash screen.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, GREEN, PAINTER, RED, installed, probe};
use std::time::{Duration, Instant};

const SAND: u32 = 0xffd54a;

#[test]
fn a_paused_game_hears_nothing_and_the_console_sleeps() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE).keys("Escape z").sees("Paused").wait("the menu shows", || desktop.has_colour(SAND));
    desktop.wait("it wakes only to look for saved files", || {
        let (before, start) = (desktop.wakings(), Instant::now());
        std::thread::sleep(Duration::from_millis(500));
        (desktop.wakings() - before) as f64 / start.elapsed().as_secs_f64() < 15.0
    });
    desktop.keys("Return").sees("Probe").keys("d").hears("right").shows(100, 100, BLUE);
}

#[test]
fn a_setting_changes_at_once_by_key_and_by_mouse() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE).keys("Escape Down Down Return Right Right Escape Escape").hears("level 3");
    desktop.keys("Escape").sees("Paused").click(100, 86).sees("Settings").click(513, 58);
    desktop.click(115, 350).sees("Paused").click(100, 48).hears("level 5");
}

#[test]
fn a_remapped_key_is_remembered() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop
        .shows(100, 100, BLUE)
        .keys("Escape Down Down Down Return Down Down Down Down Down Return")
        .sees("Press a key");
    desktop.keys("p").sees("Controls").finds("home/window.toml", "KeyP");
    drop(desktop);

    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE).keys("z d").hears("right");
    assert!(!desktop.text("stdout").lines().any(|line| line == "a"));
    desktop.keys("p").shows(100, 100, RED);
}

#[test]
fn settings_that_cannot_be_read_are_reported_and_left_alone() {
    let console = probe();
    console.write("home/window.toml", "crt = maybe");
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.finds("stderr", "window.toml:1").keys("Escape Up Up Up Up Up Up Return Right Escape Escape z").hears("a");
    assert_eq!(desktop.text("home/window.toml"), "crt = maybe");
}

#[test]
fn a_mod_is_switched_off_and_on_and_loses_a_permission_while_the_game_runs() {
    let console = installed(&[("painter", PAINTER)]);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop.shows(10, 10, GREEN).keys("z").shows(100, 100, RED);
    let flip = "Escape Down Return Return Escape Escape";
    desktop.keys(flip).shows(10, 10, RED).keys(flip).shows(10, 10, GREEN).shows(100, 100, RED);

    desktop.keys("Escape Down Return Right Return").sees("painter").keys("Return").sees("Permissions");
    desktop.keys("Down Return Escape Escape Escape Escape").finds("home/policy.toml", "painter");
    desktop.shows(10, 100, RED).shows(10, 10, RED).finds("stderr", "painter");
}

#[test]
fn mods_are_reordered_and_kept_as_a_profile() {
    let console = installed(&[("one", PAINTER), ("two", &PAINTER.replace("00ff00", "ff0000"))]);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop.shows(10, 10, RED).keys("Escape Down Return Up Up Up Up Return").sees("Profiles");
    desktop.keys("Return").sees("Name").write("usual\n").sees("Profiles").keys("Escape Escape");
    // A new order needs a restart, which the list then offers under the two mods.
    let restart = "Down Down Return";
    desktop.keys("Return Right Right Right Return Left Left Left Up").keys(restart).shows(10, 10, GREEN);
    desktop.keys("Escape Down Return Up Up Up Up Return Return Down Down Down Down").keys(restart).shows(10, 10, RED);
}

#[test]
fn a_crash_offers_a_restart_and_ends_with_status_1() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE).keys("z x").sees("Crashed").finds("stderr", "on purpose");
    desktop.keys("Escape Return").sees("Probe").shows(100, 100, BLUE);
    desktop.keys("x").sees("Crashed").keys("Up Return");
    desktop.exits(1);
}

#[test]
fn the_crash_screen_restarts_without_mods_and_says_that_none_is_guilty() {
    let console = installed(&[("painter", PAINTER)]);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop.shows(10, 10, GREEN).keys("x").sees("Crashed");
    desktop.keys("Down Return").sees("Probe").shows(10, 10, BLUE);

    desktop.keys("Escape Up Up Return").shows(10, 10, GREEN).keys("x").sees("Crashed");
    desktop.keys("Down Down Return").sees("No mod is to blame").keys("Return").sees("Crashed");
    desktop.keys("Down Return").sees("Probe").shows(10, 10, GREEN).keys("c").hears("damage 5");
}

#[test]
fn stop_looking_ends_the_search() {
    let console = installed(&[("hasty", r#"$game.hook("chores", next => 0)"#)]);
    // Without the mod, the way to the crash takes minutes.
    let program = r#"def chores = $mods.hook("chores", () => 4e8)
        var frames = 0
        $frame({update() { for (var left = chores(); left > 0; left--) {}; if (++frames == 120) { print("tired"); disrupt "tired" } }})"#;
    console.write("probe/main.ce", program).run("install probe").exits(0);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    // The console first looks for a rescue by itself.
    desktop.hears("tired").keys("Escape");
    desktop.sees("Crashed").keys("Down Down Return").sees("Looking").wait("it searches", || desktop.has_job());
    desktop.keys("Return").sees("Crashed").wait("the search ends", || !desktop.has_job());
}
