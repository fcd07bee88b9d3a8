//! A game in its window: input, the picture, the console's keys, and reloading.

use crate::desktop::{Desktop, ROOMY, SMALL};
use crate::fixtures::{BLUE, GREEN, PROGRAM, RED, probe};
use image::AnimationDecoder;

const EMBER: u32 = 0xe8404f;

#[test]
fn with_no_display_it_says_to_use_headless() {
    let console = probe();
    let outcome = console.run("run probe").says(&["cannot open a window", "--headless"]);
    assert!(outcome.status != Some(0) && !outcome.stderr.contains(".rs"), "{}", outcome.stderr);
}

#[test]
fn keys_text_and_the_mouse_reach_the_game() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE).keys("z").shows(100, 100, RED);
    desktop.keys("d Shift_L").hears("right").hears("dash");
    desktop.write("Q").finds("stdout", "Q");
    desktop.click(201, 99).hears("100 49");
    desktop.keys("Escape Up Return");
    desktop.exits(0);
}

#[test]
fn keys_go_by_position_and_text_by_layout() {
    let console = probe();
    let desktop = Desktop::open(&console, SMALL, "run probe");
    desktop.shows(100, 100, BLUE).set_layout("fr");
    // Where a US keyboard has Z and 2.
    desktop.keys("52").hears("a").hears("typed w").keys("11").hears("typed é");
    // A dead circumflex, then E.
    desktop.keys("34 26").hears("typed ê");
}

#[test]
fn the_picture_is_scaled_sharply_and_follows_the_window() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(639, 359, BLUE);
    assert_eq!(desktop.pixels()[2][..5], [BLUE, BLUE, 0xffffff, 0xffffff, BLUE]);
    desktop.act("windowsize WINDOW 480 400").shows(81, 111, 0xffffff).shows(79, 111, 0);

    desktop.keys("Escape Up Up Up Up Up Up Return").sees("Picture and sound");
    desktop.keys("Right Escape Escape").shows(0, 200, BLUE).shows(479, 334, BLUE).shows(0, 335, 0);
    desktop.keys("Escape Up Up Up Up Up Up Return Down Down Return Escape Escape").sees("Probe");
    desktop.finds("home/window.toml", "crt = true").wait("the CRT has lines", || {
        let blues: Vec<_> = desktop.pixels()[198..204].iter().map(|row| row[240] & 0xff).collect();
        blues.iter().all(|&blue| blue > 0x80) && blues.iter().min() < blues.iter().max()
    });
}

#[test]
fn opengl_and_a_dense_display_show_the_same_picture() {
    let console = probe();
    let environment = [("WGPU_BACKEND", "gl"), ("WINIT_X11_SCALE_FACTOR", "2")];
    let desktop = Desktop::open_with(&console, ROOMY, "run probe", &environment);
    desktop.shows(639, 359, BLUE).shows(2, 2, 0xffffff).click(201, 99).hears("100 49");
}

#[test]
fn a_screenshot_and_a_gif_are_saved() {
    let console = probe();
    let desktop = Desktop::open(&console, SMALL, "run probe");
    desktop.shows(100, 100, BLUE).keys("z").shows(100, 100, RED).keys("F8");
    let shot = desktop.until("the screenshot is whole", || image::open(console.path("home/captures/probe-1.png")).ok());
    assert_eq!((shot.width(), shot.to_rgb8()[(9, 9)].0), (320, [255, 0, 0]));
    // Leaving at once must not cut the GIF short.
    desktop.keys("F9 Escape Up Return");
    desktop.exits(0);
    let gif =
        image::codecs::gif::GifDecoder::new(std::io::Cursor::new(console.read("home/captures/probe-1.gif"))).unwrap();
    let frames = gif.into_frames().collect_frames().unwrap();
    assert_eq!(frames[0].buffer()[(9, 9)].0, [0, 0, 255, 255]);
}

#[test]
fn a_frozen_game_steps_and_a_held_key_rewinds() {
    let console = probe();
    let desktop = Desktop::open(&console, SMALL, "run probe");
    desktop.shows(100, 100, BLUE).keys("F5 z F3");
    desktop.wait("the overlay shows", || desktop.pixels()[20][20] != BLUE);
    assert_eq!(desktop.pixels()[170][300], BLUE);
    desktop.keys("F6").shows(300, 170, RED);
    desktop.act("keydown F7").shows(300, 170, BLUE).act("keyup F7");
    desktop.keys("F5 d").hears("right").shows(300, 170, BLUE);
}

#[test]
fn a_build_error_shows_over_the_running_game_until_it_is_mended() {
    let console = probe();
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE);
    console.write("probe/main.ce", format!("{PROGRAM}def = 1"));
    desktop.wait("the error shows", || desktop.has_colour(EMBER)).keys("z").shows(100, 100, RED);
    console.write("probe/main.ce", PROGRAM.replace("#ff0000", "#00ff00"));
    desktop.wait("the error goes", || !desktop.has_colour(EMBER)).shows(100, 100, RED).keys("z").shows(100, 100, GREEN);
}

#[test]
fn frames_closes_the_window_even_after_a_crash() {
    let console = probe();
    console.write("crash.txt", "40 press b\n");
    Desktop::open(&console, SMALL, "run probe --frames 600 --input crash.txt").exits(1);
}
