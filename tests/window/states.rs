//! Slots in the pause menu, and going on from where a game was left.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, RED, installed};

#[test]
fn a_slot_brings_the_game_back_and_asks_before_it_takes_the_save_with_it() {
    let console = installed(&[]);
    let program = r##"var colour = "#0000ff"
        $frame({
          update() {
            if ($input.pressed("a")) { colour = "#ff0000"; $save.set("red", true) }
            if ($input.pressed("b")) print("saved", $save.get("red"))
          },
          draw() { $screen.clear(colour) },
        })"##;
    console.write("probe/main.ce", program).run("install probe --replace").exits(0);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    let open = "Escape Up Up Up Return";
    desktop.shows(100, 100, BLUE).keys(open).sees("States").keys("Return");
    desktop.wait("the slot has its picture", || desktop.has_colour(BLUE)).keys("Escape Escape").sees("Probe");
    desktop.keys("z").shows(100, 100, RED).keys(open).sees("States").keys("Right Return").sees("Take your save back");
    desktop.keys("Right Return").sees("Probe").shows(100, 100, BLUE).keys("x").hears("saved null");

    desktop.keys("z").shows(100, 100, RED).keys("Escape Up Return");
    desktop.exits(0);
    let desktop = Desktop::open(&console, ROOMY, "");
    desktop.sees("Library").wait("the shelf shows", || desktop.has_colour(0xffd54a));
    desktop.keys("Right Right Right Return").sees("Probe").keys("Return").shows(100, 100, RED);
}
