//! Whole games made in the workshop, from New game to an export.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, GREEN, RED, probe};
use sandpit_test_support::{Console, console};

const WINE: u32 = 0x4a1631;
const LIME: u32 = 0xbbec6c;
const GAME: &str = "home/workshop/big-night";
/// A pixel of the game's picture in the workshop.
const PICTURE: (usize, usize) = (150, 100);

fn has(console: &Console, path: &str) -> bool {
    console.path(path).exists()
}

fn in_library(console: &Console) -> Desktop<'_> {
    let desktop = Desktop::open(console, ROOMY, "");
    desktop.sees("Library").wait("the shelf shows", || desktop.has_colour(0xffd54a));
    desktop
}

/// With the game frozen, so that it leaves the processor to the editor.
fn editing<'a>(console: &'a Console, line: &str, title: &str) -> Desktop<'a> {
    let desktop = Desktop::open(console, ROOMY, line);
    desktop.shows(600, 300, BLUE).keys("F5 F2").sees(title);
    desktop
}

#[test]
fn a_game_goes_from_new_to_an_export() {
    let console = console!();
    let desktop = in_library(&console);
    desktop.click(330, 26).sees("New game").act("mousemove 0 0").keys("Return").sees("Name your game");
    desktop.write("Big \"Night\"\n").sees("big-night/main.ce - Workshop - Big \"Night\"");

    // The background is made to follow a new setting.
    desktop.keys("ctrl+o").write("pit\n").sees("big-night/pit.toml");
    desktop.click(450, 69).write("A test of nerve\n").finds(&format!("{GAME}/pit.toml"), "A test of nerve");
    desktop
        .click(315, 32)
        .click(300, 66)
        .write("Night mode\n")
        .finds(&format!("{GAME}/pit.toml"), "[settings.night_mode]");
    desktop.keys("ctrl+o").write("main\n").sees("big-night/main.ce").keys("ctrl+f").write("clear(1)").keys("Escape");
    desktop.write("clear($settings.night_mode ? 0 : \"#00ff00\")").keys("ctrl+s").shows(PICTURE.0, PICTURE.1, GREEN);

    desktop.keys("ctrl+o").write("rules\n").sees("big-night/rules.cm");
    desktop.keys("ctrl+t").wait("the tests pass", || desktop.has_colour(LIME));
    desktop
        .click(60, 189)
        .sees("big-night - ")
        .click(280, 74)
        .wait("there is a cover", || has(&console, &format!("{GAME}/cover.png")));

    desktop.keys("ctrl+e").sees("Ship").act("mousemove 0 0").keys("Return").sees("Packed").keys("Return").sees("Ship");
    desktop.keys("Down Down Down Return").sees("Exported");
    drop(desktop);

    let look = "--headless --frames 1 --screenshot shot.png";
    let corner = || image::open(console.path("shot.png")).unwrap().to_rgb8()[(300, 170)].0;
    let mut program = std::process::Command::new(console.path(&format!("{GAME}-linux")));
    program.args(look.split(' ')).current_dir(console.path("")).env("SANDPIT_HOME", console.path("home"));
    sandpit_test_support::Outcome::of(&mut program).exits(0);
    assert_eq!(corner(), [0, 255, 0]);
    console.run(&format!("play {GAME}.cart --set big-night.night_mode=true {look}")).exits(0);
    assert_eq!(corner(), [0x0b, 0x0a, 0x14]);
}

#[test]
fn a_remix_brings_its_libraries_and_licence_and_no_more_authority_than_a_cart() {
    let console = console!();
    console
        .write("paint/pit.toml", "package = 'paint'\nversion = '1.0.0'")
        .write("paint/inks.cm", "return {sky: '#0000ff'}");
    let manifest =
        "package = 'a-game'\ntitle = 'Sky'\nlicense = 'Zlib'\nauthors = ['Ada']\ndependencies.paint = '../paint'";
    console.write("sky/pit.toml", manifest).write("sky/LICENSE", "Do as you like.");
    console.write("sky/main.ce", "def inks = use('paint/inks')\n$frame({draw() { $screen.clear(inks.sky) }})\n");
    console.run("pack sky -o sky.cart").exits(0);
    console.run("install sky.cart").exits(0);
    std::fs::remove_dir_all(console.path("paint")).unwrap();

    let desktop = in_library(&console);
    desktop.keys("Return").sees("Sky").keys("Down Down Down Down Return").sees("Remix Sky").keys("Return");
    desktop.sees("Name your game").keys("Return").sees("sky-remix/main.ce").shows(PICTURE.0, PICTURE.1, BLUE);
    let copied = |path: &str| desktop.text(&format!("home/workshop/sky-remix/{path}"));
    assert_eq!(copied("CREDITS-a-game.txt"), "This is a remix of Sky 0.0.0, by Ada.\nIts licence is Zlib.\n");
    assert!(copied("LICENSE") == "Do as you like." && !copied("pit.toml").contains("Ada"));

    desktop.write("print($env.get(\"HOME\"))\n").keys("ctrl+s").finds("stderr", "$env");
    desktop.wait("the refusal shows", || desktop.has_colour(WINE));
    assert_eq!(desktop.text("stdout"), "");
}

#[test]
fn a_sealed_cart_cannot_be_remixed() {
    let console = console!();
    console.write("a/pit.toml", "package = 'a-game'").write("a/main.ce", "$frame({draw() {}})");
    console.run("pack a -o a.cart --sealed").exits(0);
    console.run("install a.cart").exits(0);
    in_library(&console).keys("Return").sees("a-game").keys("Down Down Down Down Return").sees("It cannot be remixed");
}

#[test]
fn a_project_that_does_not_build_opens_and_starts_when_it_is_mended() {
    let console = console!();
    console.write("home/workshop/mine/pit.toml", "package = 'mine'");
    console.write("home/workshop/mine/main.ce", "$frame({draw() { $screen.clear(\"#ff0000\") }}");
    let desktop = in_library(&console);
    desktop
        .keys("Return")
        .sees("mine")
        .keys("Return")
        .sees("mine/main.ce")
        .wait("the error shows", || desktop.has_colour(WINE));
    desktop.keys("End").write(")").keys("ctrl+s").shows(PICTURE.0, PICTURE.1, RED);
}

const MAIN: &str = "\u{feff}def ships = use(\"parts/ship\"), {speed} = ships\r
def other = {speed: 1}\r
$frame({draw() { $screen.clear(\"#0000ff\"); print(`at ${ships.speed + speed + other.speed}`) }})\r
";

#[test]
fn names_are_followed_renamed_and_replaced_across_files() {
    let console = probe();
    console.write("probe/main.ce", MAIN).write("probe/parts/ship.cm", "def speed = 2\nreturn {speed}\n");
    let desktop = editing(&console, "run probe", "probe/main.ce");
    desktop.keys("ctrl+f").write("ships.sp").keys("Escape Right F12").sees("probe/parts/ship.cm");
    desktop.keys("ctrl+shift+r").write("pace\n").sees("probe/parts/ship.cm*").keys("ctrl+s");
    let renamed = MAIN.replace("{speed}", "{pace}").replace("ships.speed + speed", "ships.pace + pace");
    desktop.finds("probe/parts/ship.cm", "def pace = 2\nreturn {pace}\n").finds("probe/main.ce", &renamed);
    desktop.keys("ctrl+z ctrl+s").finds("probe/parts/ship.cm", "def speed").finds("probe/main.ce", MAIN);

    desktop.keys("alt+Left").sees("probe/main.ce").keys("ctrl+shift+f").write("SPEED").keys("Tab").write("gait");
    desktop.keys("ctrl+shift+Return ctrl+s").finds("probe/main.ce", &MAIN.replace("speed", "gait"));
    desktop.finds("probe/parts/ship.cm", "return {gait}");
}

#[test]
fn a_file_is_renamed_with_its_uses_deleted_and_brought_back() {
    let console = probe();
    console.write("probe/main.ce", MAIN).write("probe/parts/ship.cm", "return {speed: 2}\n");
    let desktop = editing(&console, "run probe", "probe/main.ce");
    desktop.keys("ctrl+o").write("ship\n").sees("probe/parts/ship.cm").write("// mine\n").click(196, 231);
    desktop
        .sees("Rename or move")
        .keys("ctrl+a")
        .write("../out\n")
        .keys("ctrl+a")
        .write("boat\n")
        .sees("probe/boat.cm");
    desktop.finds("probe/main.ce", "use(\"boat\")").finds("probe/boat.cm", "// mine");
    assert!(!has(&console, "probe/parts") && !has(&console, "out.cm"));

    desktop.click(211, 218).wait("it is gone", || !has(&console, "probe/boat.cm"));
    desktop.click(60, 218).finds("probe/boat.cm", "// mine\nreturn {speed: 2}");
}

#[test]
fn a_long_file_is_edited_at_its_end_and_outlives_a_killed_console() {
    let console = probe();
    let lines: String = (0..10_000).map(|line| format!("function f{line}(x) {{ return x + {line} }}\n")).collect();
    console.write("probe/long.cm", &lines);
    let desktop = editing(&console, "run probe", "probe/main.ce");
    desktop.keys("ctrl+o").write("long\n").sees("probe/long.cm").keys("ctrl+End").write("return f999").keys("Escape");
    let drafts = || console.path("home/drafts").read_dir().into_iter().flatten().flatten();
    let is_kept = |text: Vec<u8>| text.ends_with(b"f999");
    desktop.wait("a draft is kept", || {
        drafts().filter_map(|it| std::fs::read(it.path().join("long.cm")).ok()).any(is_kept)
    });
    drop(desktop);
    editing(&console, "run probe", "probe/long.cm*").keys("ctrl+s").finds("probe/long.cm", "9999 }\nreturn f999");
}

#[test]
fn a_removed_game_goes_to_the_trash_and_leaves_no_draft_to_its_namesake() {
    let console = console!();
    console.run("new home/workshop/mine").exits(0);
    let desktop = in_library(&console);
    desktop
        .keys("Return")
        .sees("Mine")
        .keys("Return")
        .sees("mine/main.ce")
        .keys("F5")
        .write("// old")
        .sees("mine/main.ce*");
    desktop.keys("ctrl+w").sees("Workshop").keys("Down Return").sees("Library").keys("Return").sees("Mine");
    desktop.keys("Up Return").sees("Remove Mine?").keys("Right Return").sees("Library");
    assert!(has(&console, "home/trash/mine.1/main.ce"));
    desktop.click(330, 26).sees("New game").act("mousemove 0 0").keys("Return").sees("Name your game");
    desktop.write("Mine\n").sees("mine/main.ce - ");
}

/// It needs the runtime that `ci/web` builds.
#[test]
fn a_web_page_is_saved_where_the_author_says() {
    let console = probe();
    let desktop = editing(&console, "run probe", "probe/main.ce");
    desktop
        .keys("ctrl+e")
        .sees("Ship")
        .keys("Up Return")
        .sees("Save in")
        .keys("ctrl+a")
        .write("my site\n")
        .sees("Ship");
    desktop.keys("Down Down Return").sees("Exported").finds("my site/probe.html", "<title>Probe");
}
