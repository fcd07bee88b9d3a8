//! `--screenshot`, `--gif`, `--wav`, `--seed`, `--input` and `--stats`.

use crate::{game, picture, write_mod};
use image::AnimationDecoder;
use std::time::Duration;

const MOVING: &str =
    r##"var x = -1; $frame({update() { x++ }, draw() { $screen.clear("#000000"); $screen.pixel(x, 0, "#ffffff") }})"##;
const BUTTONS: &str = r#"
var n = 0
$frame({update() { print(++n, $input.pressed("a"), $input.held("a"), $input.released("a"), $input.held("up", 1)) }})"#;

#[test]
fn a_screenshot_is_the_last_frame_at_the_screens_size() {
    let console = game(MOVING);
    console.run("run game --headless --frames 5 --screenshot shot.png").exits(0);
    let shot = picture(&console, "shot.png");
    assert_eq!(shot.dimensions(), (32, 18));
    assert_eq!([3, 4].map(|x| shot.get_pixel(x, 0).0), [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn a_gif_lasts_as_long_as_the_run() {
    let console = game(MOVING);
    console.run("run game --headless --frames 30 --gif run.gif").exits(0);
    let decoder = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(console.read("run.gif"))).unwrap();
    let frames = decoder.into_frames().collect_frames().unwrap();
    assert_eq!(frames.iter().map(|frame| Duration::from(frame.delay())).sum::<Duration>(), Duration::from_millis(500));
    assert_eq!(frames[3].buffer().get_pixel(6, 0).0, [255; 4]);
}

#[test]
fn a_wav_has_800_stereo_samples_a_frame() {
    let console = game("var n = 0; $frame({update() { if (++n == 6) $audio.tone({frequency: 440, seconds: 1}) }})");
    console.run("run game --headless --frames 10 --wav run.wav").exits(0);
    let mut wav = hound::WavReader::open(console.path("run.wav")).unwrap();
    assert_eq!((wav.spec().sample_rate, wav.spec().channels, wav.spec().bits_per_sample), (48_000, 2, 16));
    let samples: Vec<i16> = wav.samples().map(Result::unwrap).collect();
    let loud: Vec<_> = samples.chunks(1600).map(|frame| frame.iter().any(|&sample| sample != 0)).collect();
    assert_eq!(loud, [[false; 5], [true; 5]].concat());
}

#[test]
fn a_seed_repeats_and_no_seed_does_not() {
    let console = game("print($random.random())");
    let run = |options| console.run(&format!("run game {options}")).exits(0).stdout;
    assert_eq!(run("--seed 7"), run("--seed 7"));
    assert_ne!(run("--seed 7"), run("--seed 8"));
    assert_ne!(run(""), run(""));
}

#[test]
fn input_starts_at_frame_one_however_the_file_was_saved() {
    let console = game(BUTTONS);
    let expected = "1 true true false false\n2 false true false true\n3 false false true true\n";
    for file in [
        "1 press a\n2 press up 1\n3 release a\n",
        "\u{feff}3\trelease a\r\n\r\n# start\r\n1 press a # go\r\n2 press up 1",
    ] {
        console
            .write("input.txt", file)
            .run("run game --headless --frames 3 --input input.txt")
            .exits(0)
            .prints(expected);
    }
}

#[test]
fn a_bad_line_of_input_is_pointed_at() {
    let console = game(BUTTONS);
    let cases = [
        ("0 press a", ":2:1"),
        ("1 push a", ":2:3"),
        ("1 press lefft", "did you mean `left`"),
        ("1 press a 4", ":2:11"),
        ("1", ":2:1"),
    ];
    for (line, said) in cases {
        console.write("input.txt", format!("1 press a\n{line}\n"));
        console.run("run game --headless --frames 1 --input input.txt").exits(3).prints("").says(&["input.txt", said]);
    }
    console.run("run game --headless --input absent.txt").exits(3).says(&["absent.txt"]);
}

#[test]
fn an_output_with_nowhere_to_go_is_refused_before_the_run() {
    let console = game(BUTTONS);
    for option in ["screenshot", "gif", "wav", "record", "stats"] {
        console
            .run(&format!("run game --headless --frames 1 --{option} absent/out"))
            .exits(3)
            .prints("")
            .says(&["absent"]);
    }
}

#[test]
fn stats_tell_the_costly_mod_from_the_cheap_one() {
    let console = game(MOVING);
    write_mod(&console, "cheap", "", r#"$game.hook("draw", next => next())"#);
    let costly = r#"def kept = array(100000, 0); $game.hook("update", next => { for (var i = 0; i < 10000; i++) kept[i] = i; next() })"#;
    write_mod(&console, "costly", "", costly);
    console.run("run game --mod cheap --mod costly --headless --frames 120 --stats stats.json").exits(0);
    let stats: serde_json::Value = serde_json::from_slice(&console.read("stats.json")).unwrap();
    let of = |at: usize, field: &str| stats["mods"][at][field].as_f64().unwrap();
    assert_eq!((&stats["frames"], &stats["mods"][1]["hooks"][0]), (&120.into(), &"update".into()));
    assert!(
        of(1, "steps_per_frame") > 100.0 * of(0, "steps_per_frame") && of(1, "ms_per_frame") > of(0, "ms_per_frame"),
        "{stats}"
    );
    assert!((800_000.0..900_000.0).contains(&of(1, "memory_bytes")) && of(0, "memory_bytes") < 10_000.0, "{stats}");
}

#[test]
fn stats_give_the_number_of_the_worst_frame() {
    let console = game("$frame({})");
    let worst = |frames| {
        console.run(&format!("run game --headless --frames {frames} --stats stats.json")).exits(0);
        serde_json::from_slice::<serde_json::Value>(&console.read("stats.json")).unwrap()["worst_frame"].as_u64()
    };
    assert_eq!((worst(0), worst(1)), (None, Some(1)));
    assert!(matches!(worst(5), Some(1..=5)));
}
