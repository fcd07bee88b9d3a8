//! What Wick opens to mods, and the bundled mods that use it.

use crate::picture;
use crate::playing::{write_mod, write_taps};
use sandpit_test_support::{Console, Outcome, console, repository};

const WATCH_ENDS: &str =
    "$game.on('level_ended', (name, world, outcome) => print(name, outcome, world.fireflies, world.douses))";

fn play_rooftops(console: &Console, options: &str) -> Outcome {
    console.write("input", std::fs::read(repository("tests/games/recordings/rooftops.input")).unwrap());
    console.run(&format!("play wick --headless --seed 1 --input input {options}")).exits(0)
}

#[test]
fn a_mods_level_with_its_own_things_is_won_in_both_forms() {
    let console = console!();
    write_mod(&console, "wick", WATCH_ENDS);
    console.run("mod enable rooftops").exits(0);
    for form in ["mach", "native"] {
        let outcome = play_rooftops(&console, &format!("--mod mod --fresh --frames 1000 --form {form}"));
        assert_eq!(outcome.prints("rooftops:levels/rooftops won 8 0\n").stderr, "");
    }
}

#[test]
fn a_level_plays_without_the_things_that_nobody_knows() {
    let console = console!();
    write_mod(&console, "wick", WATCH_ENDS);
    console.write("mod/patch/things.json", r#"{"snail": null, "ghost": {"image": "things/wasp"}}"#);
    write_taps(&console, "a x choose:leave");
    let outcome = console.run("play wick --mod mod --headless --input taps --frames 90").exits(0);
    outcome.prints("levels/1-garden left 0 0\n").says(&["\"snail\" is left out", "ghost"]);
}

#[test]
fn a_mod_draws_in_the_world_and_over_it() {
    let console = console!();
    let source = "$game.on('level', (name, world) => { world.hero.x = 700 })
        $game.hook('draw_world', (next, world) => $screen.rect(world.hero.x - 30, world.hero.y - 30, 1, 1, '#ff00ff'))
        $game.hook('draw_hud', () => $screen.rect(300, 170, 1, 1, '#00ffff'))";
    write_mod(&console, "wick", source);
    write_taps(&console, "a");
    console.run("play wick --mod mod --headless --input taps --frames 100 --screenshot s.png").exits(0);
    let picture = picture(&console, "s.png");
    assert!(picture.pixels().any(|pixel| pixel.0 == [255, 0, 255, 255]), "the camera was not set");
    assert_eq!(picture[(300, 170)].0, [0, 255, 255, 255]);
}

#[test]
fn afterglow_shows_a_ghost_once_the_level_has_been_won() {
    let console = console!();
    console.run("mod enable rooftops afterglow").exits(0);
    write_taps(&console, "down a x down a");
    let standing_still = |options: &str| {
        let play = format!("play wick --headless --seed 1 --input taps --frames 170 --screenshot s.png {options}");
        console.run(&play).exits(0);
        picture(&console, "s.png")
    };
    let alone = standing_still("");
    play_rooftops(&console, "--frames 1000");
    assert!(standing_still("") != alone);
    console.run("mod disable afterglow").exits(0);
    assert!(standing_still("") == alone);
}
