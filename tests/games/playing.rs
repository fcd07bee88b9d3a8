//! Wick and Pond, played to their endings. `record`, beside this file, remakes the recordings.

use sandpit_test_support::{Console, console, repository};

use crate::picture;

pub fn ours(path: &str) -> Vec<u8> {
    std::fs::read(repository("tests/games").join(path)).unwrap()
}

fn assert_plays_to_its_ending(game: &str, recording: &[u8], options: &str) {
    for form in ["mach", "native"] {
        let console = console!();
        console.write("recording", recording).write("expected.png", ours(&format!("pictures/{game}.png")));
        console.run(&format!("play {game} --headless {options} --form {form} --screenshot end.png")).exits(0);
        assert!(picture(&console, "end.png") == picture(&console, "expected.png"), "it ended otherwise in {form} form");
    }
}

#[test]
fn wick_lights_the_lighthouse() {
    let input = String::from_utf8(ours("recordings/wick.input")).unwrap();
    let last_press: u32 = input.lines().last().unwrap().split(' ').next().unwrap().parse().unwrap();
    let options = format!("--seed 1 --input recording --frames {}", last_press + 800);
    assert_plays_to_its_ending("wick", input.as_bytes(), &options);
}

#[test]
fn pond_wins_the_crown() {
    assert_plays_to_its_ending("pond", &ours("recordings/pond.replay"), "--replay recording");
}

#[test]
fn the_games_pass_their_own_tests() {
    for game in ["assets/games/moth", "assets/games/wick", "assets/games/pond", "assets/games/husk"] {
        console!().run_args(["test".as_ref(), repository(game).as_os_str()]).exits(0);
    }
}

/// Does each thing in turn, a third of a second apart: taps `ACTION`, `ACTION:PLAYER` or the place `X,Y`, or picks
/// `choose:ENTRY` in the pause menu.
pub fn write_taps(console: &Console, deeds: &str) {
    let tap = |frame: u32, control: &str| format!("{frame} press {control}\n{frame} release {control}\n");
    let lines = deeds.split(' ').zip((20..).step_by(20)).map(|(deed, frame)| {
        let words = deed.replace([',', ':'], " ");
        if deed.contains(',') {
            format!("{frame} mouse {words}\n{}", tap(frame, "mouse_left"))
        } else if deed.starts_with("choose:") {
            format!("{frame} {words}\n")
        } else {
            tap(frame, &words)
        }
    });
    console.write("taps", lines.collect::<String>());
}

/// Writes a mod to `mod/`.
pub fn write_mod(console: &Console, game: &str, source: &str) {
    let manifest = format!("package = 'watch'\nversion = '1.0.0'\n[mod]\ngame = '{game}'\napi = '^1'");
    console.write("mod/pit.toml", manifest).write("mod/main.ce", source);
}

#[test]
fn wick_remembers_a_finished_level() {
    let console = console!();
    let skip = "$game.on('level', (name, world) => {
        print(name)
        def beacon = world.things[find(world.things, thing => thing.type == 'beacon')]
        world.hero.x = beacon.x
        world.hero.y = beacon.y
    })";
    write_mod(&console, "wick", skip);
    write_taps(&console, "a");
    for level in ["levels/1-garden\n", "levels/2-toadstools\n"] {
        console.run("play wick --mod mod --headless --input taps --frames 60").exits(0).prints(level);
    }
}

#[test]
fn wick_starts_again_from_the_pause_menu() {
    let console = console!();
    write_mod(&console, "wick", "$game.on('level', name => print(name))");
    write_taps(&console, "a x start choose:again");
    let outcome = console.run("play wick --mod mod --headless --input taps --frames 130").exits(0);
    outcome.prints("levels/1-garden\nlevels/1-garden\n");
}

/// How much of Pond's board is the colour of a toad, once `game` has been played by the taps for some frames.
pub fn toad_pixels(console: &Console, game: &str, frames: u32) -> usize {
    console.run(&format!("play {game} --headless --seed 1 --input taps --frames {frames} --screenshot s.png")).exits(0);
    let board = image::imageops::crop_imm(&picture(console, "s.png"), 60, 20, 200, 160).to_image();
    board.pixels().filter(|pixel| pixel.0 == [0xc4, 0x56, 0x2e, 0xff]).count()
}

#[test]
fn pond_takes_back_a_move_and_its_answer() {
    let console = console!();
    write_taps(&console, &format!("a x a x right a {}start x choose:take_back", "x ".repeat(14)));
    let [answered, taken_back] = [400, 480].map(|frames| toad_pixels(&console, "pond", frames));
    assert!(answered > taken_back * 5 / 4 && taken_back > 0);
}

#[test]
fn a_sealed_pond_has_a_rival_who_answers() {
    let console = console!();
    console
        .run_args([
            "pack".as_ref(),
            repository("assets/games/pond").as_os_str(),
            "-o=pond.cart".as_ref(),
            "--sealed".as_ref(),
        ])
        .exits(0);
    // One player, the first pond, and a frog hatched beside the first.
    write_taps(&console, "a x a x right a");
    assert!(toad_pixels(&console, "pond.cart", 400) > toad_pixels(&console, "pond.cart", 110) * 5 / 4);
}
