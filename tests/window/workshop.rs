//! A mod made in the workshop, from nothing to a cart.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, GREEN, PROGRAM, RED, probe};
use sandpit_test_support::Console;

const WINE: u32 = 0x4a1631;
const PAPER: u32 = 0xfffaf0;
const MOD: &str = "home/workshop/my-mod";

fn with_new_mod<'a>(console: &'a Console, line: &str) -> Desktop<'a> {
    let desktop = Desktop::open(console, ROOMY, line);
    desktop.shows(600, 300, BLUE).keys("F2 Return").sees("Name your mod").write("My mod\n").sees("my-mod/main.ce");
    desktop
}

#[test]
fn code_is_completed_checked_saved_played_and_packed() {
    let console = probe();
    let desktop = with_new_mod(&console, "play probe");
    desktop.keys("ctrl+a").write("$game.hook(\"draw\", next => {\nnext()\n$screen.rec\t(0, 0, 99, 99, \"#00ff00\")\n}");
    desktop.wait("the missing bracket is reported", || desktop.has_colour(WINE));
    desktop.write(")").keys("ctrl+s").shows(20, 40, GREEN).wait("the report goes", || !desktop.has_colour(WINE));
    let expected = "$game.hook(\"draw\", next => {\n  next()\n  $screen.rect(0, 0, 99, 99, \"#00ff00\")\n})";
    assert_eq!(desktop.text(&format!("{MOD}/main.ce")), expected);

    desktop.click(150, 100).wait("the game has the keyboard", || desktop.pixels()[24][100] == 0xffd54a);
    desktop.keys("z").shows(150, 100, RED).keys("Escape ctrl+p").sees("Packed");
    console.run("install probe").exits(0);
    console.run(&format!("install {MOD}.cart")).exits(0);
    console.run("play probe --headless --frames 1 --screenshot shot.png").exits(0);
    assert_eq!(image::open(console.path("shot.png")).unwrap().to_rgb8()[(9, 9)].0, [0, 255, 0]);
}

#[test]
fn unsaved_text_outlives_a_killed_console() {
    let console = probe();
    let desktop = with_new_mod(&console, "play probe");
    desktop.keys("ctrl+a").write("// precious").wait("a draft is kept", || {
        let drafts = console.path("home/drafts").read_dir().into_iter().flatten().flatten();
        drafts.filter_map(|it| std::fs::read(it.path().join("main.ce")).ok()).any(|text| text == b"// precious")
    });
    drop(desktop);

    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop.shows(600, 300, BLUE).keys("F2 Up Return").sees("my-mod/main.ce*").keys("ctrl+s");
    desktop
        .finds(&format!("{MOD}/main.ce"), "precious")
        .keys("ctrl+z ctrl+s")
        .finds(&format!("{MOD}/main.ce"), "$game");
}

#[test]
fn a_hook_is_wrapped_and_the_games_sprite_and_map_are_repainted() {
    let console = probe();
    let map = r#"{"width": 2, "height": 1, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{"firstgid": 1, "image": "tiles.png", "tilewidth": 8, "tileheight": 8}],
        "layers": [{"type": "tilelayer", "name": "ground", "width": 2, "height": 1, "data": [1, 0]},
            {"type": "objectgroup", "name": "things", "objects": [{"id": 1, "name": "door", "x": 3, "y": 4}]}]}"#;
    let draw = r#"$screen.tiles(map, 80, 80); if (map.objects()[0].y != 4) disrupt "the door moved""#;
    let program = PROGRAM.replace(r##"$screen.pixel(1, 1, "#ffffff")"##, draw);
    console
        .write("probe/assets/cave.tmj", map)
        .write("probe/main.ce", format!("def map = $assets.map(\"cave\")\n{program}"));
    image::RgbImage::from_pixel(8, 8, [255, 0, 0].into()).save(console.path("probe/assets/tiles.png")).unwrap();
    let desktop = with_new_mod(&console, "play probe");
    let (browse, in_first_tile, in_second_tile) = ((80, 175), (60, 81), (66, 81));

    desktop.click(browse.0, browse.1).sees("my-mod - ").click(605, 102).sees("my-mod/main.ce*").keys("ctrl+s");
    desktop.finds(&format!("{MOD}/main.ce"), "$game.hook(\"damage\", (next, amount, foe) => {");

    desktop.click(browse.0, browse.1).click(355, 32).click(605, 50).sees("my-mod/replace/cave.tmj");
    desktop.click(480, 200).finds(&format!("{MOD}/replace/cave.tmj"), "1,1]").shows(
        in_second_tile.0,
        in_second_tile.1,
        RED,
    );

    desktop.click(browse.0, browse.1).click(300, 32).click(545, 55).sees("my-mod/overlay/tiles.png");
    desktop.keys("g").click(400, 200).shows(in_first_tile.0, in_first_tile.1, PAPER);
    desktop.keys("ctrl+z").shows(in_first_tile.0, in_first_tile.1, RED);
}

#[test]
fn a_sound_is_designed_as_a_patch() {
    let console = probe();
    let desktop = with_new_mod(&console, "play probe");
    desktop.keys("ctrl+n Down Return").sees("Name the file").write("Zap\n").sees("my-mod/assets/zap.toml");
    let patch = format!("{MOD}/assets/zap.toml");
    desktop.click(368, 32).finds(&patch, "wave = \"saw\"").keys("ctrl+z").finds(&patch, "wave = \"square\"");
}

#[test]
fn a_function_is_found_inside_the_game_granted_and_wrapped() {
    let console = probe();
    let painted = "// The colour of the sky.\nfunction sky(hour) { return \"#0000ff\" }\n$frame({draw() { $screen.clear(sky(1)) }})";
    console.write("probe/main.ce", painted);
    let desktop = with_new_mod(&console, "play probe");
    desktop.keys("ctrl+a").write("// sky").keys("ctrl+s").click(80, 175).sees("my-mod - ").click(520, 32);
    desktop.click(605, 50).finds("home/policy.toml", "grant = [\"$inside\"]");
    desktop.click(605, 50).click(605, 70).sees("my-mod/main.ce*");
    desktop.keys("ctrl+s").finds(&format!("{MOD}/main.ce"), "$inside.hook(\"main:sky\", (next, hour) => {");
    desktop.keys("ctrl+a").write("$inside.hook(\"main:sky\", () => \"#00ff00\")").keys("ctrl+s").shows(20, 40, GREEN);
}
