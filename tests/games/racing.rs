//! Husk, with its two mods. `record-husk`, beside this file, remakes the play-through.

use sandpit_test_support::{Console, console, repository};

use crate::picture;
use crate::playing::{ours, write_mod, write_taps};

/// Drawing is nearly all of Husk's work, so a mod that watches it leaves that out.
const UNDRAWN: &str = "$game.hook('draw', () => false)\n";
const NAMES_EACH_RACE: &str = "$game.on('race_began', (race, track) => {
    for (def kart of race.karts) if (kart.seat != null) print(track, kart.seat, kart.racer.name)
})\n";
/// Taps that do nothing, while a scene changes or while the lobby waits for one more player.
const FADE: &str = "select";
const LINGER: &str = "select select select";

fn path_of(folder: &str) -> String {
    repository(folder).display().to_string()
}

fn watch(console: &Console, source: &str) {
    write_mod(console, "husk", &format!("{UNDRAWN}{source}"));
}

/// The picture was taken with every frame drawn, so this also shows that drawing changes nothing.
#[test]
fn husk_is_raced_to_the_top_of_the_podium() {
    let input = String::from_utf8(ours("recordings/husk.input")).unwrap();
    let podium: u32 = input.trim_end().rsplit(' ').next().unwrap().parse().unwrap();
    let frames = podium + 400;
    let seldom_drawn = format!(
        "var frame = 0
        $game.hook('draw', next => ++frame % 50 == 0 || frame >= {frames} ? next() : false)
        $game.on('cup_ended', table => print('won by seat', table[0].seat))"
    );
    for form in ["mach", "native"] {
        let console = console!();
        console.write("recording", &input).write("expected.png", ours("pictures/husk.png"));
        write_mod(&console, "husk", &seldom_drawn);
        let options = format!("--seed 1 --input recording --frames {frames} --form {form} --screenshot end.png");
        console.run(&format!("play husk --mod mod --headless {options}")).exits(0).prints("won by seat 0\n");
        assert!(picture(&console, "end.png") == picture(&console, "expected.png"), "it ended otherwise in {form} form");
    }
}

#[test]
fn four_players_each_drive_their_own_kart() {
    let console = console!();
    let report = "var race = null
        $game.on('race_began', it => { race = it })
        $delay(() => print(array(filter(race.karts, kart => kart.seat != null), kart => sign(round(kart.speed, 1)))), 14)";
    watch(&console, &format!("{NAMES_EACH_RACE}{report}"));
    write_taps(&console, &format!("a a:1 a:2 a:3 left:3 a a:1 a:2 a:3 {LINGER} a:2"));
    let taps = String::from_utf8(console.read("taps")).unwrap();
    console.write("taps", taps + "700 press up 1\n700 press down 3\n");
    let seats = ["0 moth", "1 wick", "2 pip", "3 whorl"].map(|seat| format!("tracks/1-daisy-lane {seat}\n"));
    let outcome = console.run("play husk --mod mod --headless --seed 1 --input taps --frames 850").exits(0);
    outcome.prints(&format!("{}[0,1,0,-1]\n", seats.concat()));
}

#[test]
fn a_finger_alone_starts_a_race_and_the_kart_then_goes_by_itself() {
    let console = console!();
    let report = "$delay(() => print($game.api.race().pace.name, $game.api.race().karts[7].speed > 0.3), 12)";
    watch(&console, &format!("{NAMES_EACH_RACE}{report}"));
    write_taps(&console, &format!("88,188 {FADE} 170,60 170,60 {LINGER} 330,55 300,190 300,190"));
    let taps = String::from_utf8(console.read("taps")).unwrap();
    console.write("taps", taps + "300 touch on\n");
    let outcome = console.run("play husk --mod mod --headless --seed 1 --input taps --frames 730").exits(0);
    outcome.prints("tracks/3-lily-reach 0 pip\ngale true\n");
}

#[test]
fn a_finger_on_the_picture_drives_and_drifts() {
    let console = console!();
    watch(&console, "$delay(() => print($game.api.race().karts[7].drift), 6.5)");
    write_taps(&console, &format!("88,165 {FADE} 75,60 {LINGER} 300,190 {FADE} {FADE} 300,190"));
    let taps = String::from_utf8(console.read("taps")).unwrap();
    console.write("taps", taps + "335 mouse 200 200\n335 press mouse_left\n380 mouse 130 200\n");
    let outcome = console.run("play husk --mod mod --headless --seed 1 --input taps --frames 392").exits(0);
    outcome.prints("-1\n");
}

#[test]
fn the_pause_menu_starts_a_race_again_or_leaves_it() {
    let console = console!();
    watch(&console, &format!("{NAMES_EACH_RACE}$delay(() => print($game.api.race()), 4)"));
    write_taps(&console, &format!("a a {LINGER} a start choose:again start choose:quit"));
    let outcome = console.run("play husk --mod mod --headless --input taps --frames 250").exits(0);
    outcome.prints("tracks/1-daisy-lane 0 moth\ntracks/1-daisy-lane 0 moth\nnull\n");
}

#[test]
fn a_time_trial_leaves_a_ghost_for_the_next_sitting() {
    const BLUE_GHOST: [u8; 4] = [0x70, 0xd8, 0xff, 0xff];
    let console = console!();
    write_taps(&console, &format!("down down a a {LINGER} a {FADE} {FADE} a"));
    write_mod(&console, "husk", "var frame = 0\n$game.hook('draw', next => ++frame >= 600 ? next() : false)");
    let ghost_is_on_the_chart = || {
        console.run("play husk --mod mod --headless --input taps --frames 600 --screenshot s.png").exits(0);
        let chart = image::imageops::crop_imm(&picture(&console, "s.png"), 0, 190, 110, 80).to_image();
        chart.pixels().any(|pixel| pixel.0 == BLUE_GHOST)
    };
    assert!(!ghost_is_on_the_chart());
    let pilot = path_of("tests/games/pilots/husk");
    console.run_args(["play", "husk", "--mod", &pilot, "--headless", "--input=taps", "--frames=5500"]).exits(0);
    assert!(ghost_is_on_the_chart());
}

#[test]
fn mods_add_a_racer_and_a_track_without_code() {
    let console = console!();
    let [robin, frost] = ["mods/robin", "mods/frost-hollow"].map(path_of);
    let drive = "var frame = 0
        $game.hook('draw', next => ++frame % 100 == 0 ? next() : false)
        $game.hook('controls', (next, kart) => $game.api.advise(kart))
        $game.on('race_ended', race => print('grip', race.grip))";
    write_mod(&console, "husk", &format!("{NAMES_EACH_RACE}{drive}"));
    write_taps(&console, &format!("down a left a {LINGER} left a"));
    let mods = ["--mod", &robin, "--mod", &frost, "--mod", "mod"];
    let options = ["--headless", "--input=taps", "--frames=2400", "--set=husk.laps=1", "--language=ja"];
    let outcome = console.run_args([&["play", "husk"], &mods[..], &options[..]].concat()).exits(0);
    outcome.prints("frost-hollow:tracks/frost-hollow 0 robin\ngrip 0.5\n");
}

#[test]
fn a_track_with_a_slip_in_it_is_named_and_cannot_be_started() {
    let map = std::fs::read_to_string(repository("assets/games/husk/assets/tracks/1-daisy-lane.tmx")).unwrap();
    let slips = [(",9,9,9,9,", ",9,0,0,9,", "the road ends at column"), ("meadow", "medow", "no theme \"medow\"")];
    for (from, to, complaint) in slips {
        let console = console!();
        watch(&console, NAMES_EACH_RACE);
        console.write("mod/assets/tracks/mine.tmx", map.replacen(from, to, 1));
        for file in ["tiles.png", "tiles.tsx"] {
            let tiles = std::fs::read(repository("assets/games/husk/assets").join(file)).unwrap();
            console.write(&format!("mod/assets/{file}"), tiles);
        }
        write_taps(&console, &format!("down a a {LINGER} left a {FADE} right a"));
        let outcome = console.run("play husk --mod mod --headless --input taps --frames 260").exits(0);
        outcome.says(&["watch:tracks/mine", complaint]).prints("tracks/1-daisy-lane 0 moth\n");
    }
}
