//! A sprite, a map and a song are made in the real window, the console is killed, and a game loads what is left.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, probe};
use sandpit_test_support::Console;

/// The editor has the whole window, and this is the middle of its canvas.
const MIDDLE: (u32, u32) = (270, 165);

/// Makes the file that is so many rows down the list of new ones.
fn making<'a>(console: &'a Console, rows_down: usize, file: &str) -> Desktop<'a> {
    let desktop = Desktop::open(console, ROOMY, "run probe");
    desktop.shows(600, 300, BLUE).keys("F5 F2").sees("probe/main.ce").keys("ctrl+b ctrl+n").sees("New file");
    desktop.keys(&"Down ".repeat(rows_down)).keys("Return").sees("Name the file");
    desktop.write(&format!("{}\n", file.split('.').next().unwrap())).sees(&format!("probe/assets/{file}"));
    desktop
}

fn loads(console: &Console, program: &str, printed: &str) {
    console.write("probe/main.ce", program).run("run probe --headless --frames 1").exits(0).prints(printed);
}

#[test]
fn an_animation_is_painted_and_tagged() {
    let console = probe();
    let desktop = making(&console, 7, "hero.aseprite");
    desktop.keys("g").click(MIDDLE.0, MIDDLE.1).keys("shift+n ctrl+z ctrl+z ctrl+y ctrl+y t");
    desktop.wait("the tag is saved", || console.read("probe/assets/hero.aseprite").windows(4).any(|it| it == b"idle"));
    drop(desktop);
    let program = r#"def hero = $assets.image("hero")
        $screen.clear(0); $screen.sprite(hero, 0, 0); $screen.sprite(hero, 20, 0, {frame: hero.frame_at(0, "idle")})
        print(hero.frames, hero.frame_at(0, "idle"), $screen.read(15, 15) != $screen.read(35, 15))"#;
    loads(&console, program, "2 1 true\n");
}

#[test]
fn a_map_gets_tiles_and_an_object() {
    let console = probe();
    std::fs::create_dir_all(console.path("probe/assets")).unwrap();
    image::RgbImage::from_pixel(32, 16, [255, 0, 0].into()).save(console.path("probe/assets/tiles.png")).unwrap();
    let desktop = making(&console, 10, "level.tmj");
    desktop.keys("g").click(MIDDLE.0, MIDDLE.1).keys("ctrl+a x ctrl+d Prior p").click(MIDDLE.0, MIDDLE.1);
    desktop.finds("probe/assets/level.tmj", "\"point\": true");
    drop(desktop);
    let program = r#"def level = $assets.map("level"); print(level.get(31, 15), level.objects()[0].shape)"#;
    loads(&console, program, "1 point\n");
}

#[test]
fn a_song_is_typed_while_it_loops() {
    let console = probe();
    let desktop = making(&console, 2, "theme.mml");
    desktop.keys("Return z q 1 e ctrl+z").finds("probe/assets/theme.mml", "C-5 @lead\n  2 | off\n");
    let playhead = u32::from_be_bytes(sandpit_raster::PALETTE[25].channels()) >> 8;
    let row_played = || desktop.pixels().iter().position(|row| row.iter().filter(|&&it| it == playhead).count() > 300);
    let first = desktop.until("a row is played", row_played);
    desktop.wait("the playing moves on", || row_played().is_some_and(|row| row != first));
    drop(desktop);
    loads(&console, r#"print($assets.music("theme").seconds)"#, "4\n");
}
