//! The bundled games by touch, and with the buttons of each device named.

use crate::picture;
use crate::playing::{toad_pixels, write_mod, write_taps};
use sandpit_test_support::console;

#[test]
fn moth_is_played_with_one_finger() {
    let console = console!();
    let watch = "$game.on('night_began', night => {
          print(night.moth.name)
          night.gifts_owed = 1
        })
        $game.hook('offer', () => ['sharp', 'haste', 'wings'])
        $game.on('gift_given', name => print(name))
        var has_dashed = false
        $game.on('night_ticked', ({moth, width}) => {
          if (moth.dashing > 0 && !has_dashed) print('dashed', moth.x > width / 2 + 40)
          has_dashed ||= moth.dashing > 0
        })";
    write_mod(&console, "moth", watch);
    // The third entry, the second moth, her card, the garden's, and then the gift on the right.
    write_taps(&console, "160,126 x 112,44 160,110 x 160,90 x x 260,100");
    let flight = "200 mouse 300 90\n200 press mouse_left\n250 release mouse_left
        260 press mouse_left\n262 release mouse_left\n268 press mouse_left\n";
    console.write("taps", [console.read("taps"), flight.into()].concat());
    console
        .run("play moth --mod mod --headless --input taps --frames 280")
        .exits(0)
        .prints("rosy\nwings\ndashed true\n");
}

#[test]
fn pond_is_played_with_one_finger() {
    let console = console!();
    write_taps(&console, "160,134 x 104,140 x 160,134 x 104,60 x 136,93");
    assert!(toad_pixels(&console, "pond", 450) > toad_pixels(&console, "pond", 175) * 5 / 4);
}

#[test]
fn wicks_levels_are_chosen_with_one_finger() {
    let console = console!();
    write_mod(&console, "wick", "$game.on('level', name => print(name))");
    write_taps(&console, "156,148 x 104,140 x 156,148 x 104,56");
    console.run("play wick --mod mod --headless --input taps --frames 170").exits(0).prints("levels/1-garden\n");
}

#[test]
fn each_games_help_names_the_buttons_of_the_device_in_use() {
    for game in ["moth", "wick", "pond"] {
        let console = console!();
        let [keyboard, pad, touch] = ["", "1 plug", "1 touch on"].map(|device| {
            write_taps(&console, "up a");
            console.write("taps", [console.read("taps"), device.into()].concat());
            console
                .run(&format!("play {game} --headless --seed 1 --input taps --frames 75 --screenshot s.png"))
                .exits(0);
            picture(&console, "s.png")
        });
        assert!(keyboard != pad && keyboard != touch, "{game}");
    }
}
