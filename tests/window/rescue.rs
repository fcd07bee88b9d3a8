//! Rescue in a window, turns that do not end, and saves that go back.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, GREEN, PAINTER, RED, installed, probe};

const SAND: u32 = 0xffd54a;

/// `z` buys a sword, `x` says what is saved, and `c` never ends.
const SHOP: &str = r##"
var colour = "#0000ff"
print("found", $save.get("gold"), $save.get("sword"))
$mods.expose({gift() { $save.set("gold", 7) }})
$frame({
  update() {
    if ($input.pressed("a")) { $save.set("gold", 0); $save.set("sword", true); colour = "#ff0000" }
    if ($input.pressed("b")) { $save.set("gold", 101); print("saved", $save.get("sword")) }
    if ($input.pressed("x")) { print("stuck")
      while (true) {} }
  },
  draw() { $screen.clear(colour) },
})"##;

#[test]
fn a_rescue_resumes_paused_and_can_keep_the_mod_off() {
    let console = installed(&[("painter", PAINTER), ("saboteur", r#"$game.hook("damage", next => "lots")"#)]);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop.shows(10, 10, GREEN).keys("c").sees("Rescued from saboteur").finds("stderr", "saboteur/main.ce:1");
    desktop.keys("Right").wait("an answer is heard", || !desktop.keys("Return").title().contains("Rescued"));
    desktop.shows(10, 10, GREEN).keys("c").hears("damage 5").keys("Escape Up Return");
    desktop.exits(0);
    assert_eq!(console.run("play probe --headless --frames 1 --stats stats").exits(0).stderr, "");
    assert!(!String::from_utf8(console.read("stats")).unwrap().contains("saboteur"));
}

#[test]
fn a_slow_mod_is_named_and_switched_off_by_a_key() {
    // Each division waits for the last, so native code is slow at it too.
    let slow = r#"var x = 1
        $game.hook("update", next => { for (var i = 0; i < 6e6; i++) x = 3 / (1 + 2 / x); next() })"#;
    let console = installed(&[("slow", &format!("{PAINTER}\n{slow}"))]);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop.shows(10, 10, GREEN).finds("stderr", "the mod slow is slowing the game");
    desktop.keys("Escape").sees("Paused").keys("Escape");
    desktop.keys("F4").shows(10, 10, BLUE);
}

#[test]
fn escape_or_saving_breaks_a_turn_that_does_not_end() {
    let console = probe();
    console.write("probe/main.ce", SHOP);
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.shows(100, 100, BLUE).keys("c").hears("stuck").keys("Escape").sees("Crashed").finds("stderr", "main.ce:10");
    desktop.keys("Down Return").sees("Probe").wait("it says that it is busy", || desktop.has_colour(SAND));
    console.write("probe/main.ce", SHOP.replace("while (true) {}", "colour = \"#00ff00\""));
    desktop.shows(100, 100, GREEN).keys("z").shows(100, 100, RED);
}

#[test]
fn after_rewinding_the_disk_has_one_whole_state() {
    let console = probe();
    // Rewind reaches no further than the first checkpoint, so the purchase must come well after that.
    let counting = SHOP.replace("update() {", "update() {\nframes++\nif (frames == 70) print('ready')");
    console.write("probe/main.ce", format!("var frames = 0\n{counting}"));
    let desktop = Desktop::open(&console, ROOMY, "run probe");
    desktop.hears("ready").keys("z").shows(100, 100, RED).act("keydown F7").shows(100, 100, BLUE);
    desktop.act("keyup F7").keys("x").hears("saved null").keys("Escape Up Return");
    desktop.exits(0);
    console.run("run probe --headless --frames 1").exits(0).prints("found 101 null\n");
}

#[test]
fn a_manifest_turns_rewind_off_for_players() {
    let console = probe();
    console.write("probe/pit.toml", "package = 'probe'\n[console]\nrewind = false").write("probe/main.ce", SHOP);
    let desktop = Desktop::open(&console, ROOMY, "play ./probe");
    desktop.shows(100, 100, BLUE).keys("F5 z").shows(100, 100, RED).act("keydown F7").keys("x").hears("saved true");
    desktop.act("keyup F7");
}

#[test]
fn a_save_that_misses_a_mod_asks_what_to_do_and_backups_can_be_restored() {
    let console = installed(&[("patron", "$game.api.gift()")]);
    console.write("probe/main.ce", SHOP.replace("$mods.expose", "$save.set(\"gold\", 1)\n$mods.expose"));
    console.run("install probe").exits(0);
    console.run("play probe --headless --frames 1").exits(0);
    let ask = |keys: &str| {
        console.run("mod disable patron").exits(0);
        let desktop = Desktop::open(&console, ROOMY, "play probe");
        desktop.sees("A mod is missing").hears("found 7 null").keys(keys);
        desktop
    };
    // Neither leaving nor switching it on keeps what the game stored without it.
    ask("Escape").exits(0);
    let desktop = ask("Return");
    desktop.shows(100, 100, BLUE).keys("Escape Up Return");
    assert_eq!(desktop.text("stdout"), "found 7 null\nfound 7 null\n");
    desktop.exits(0);

    let desktop = ask("Right Right Return");
    desktop.hears("found null null").shows(100, 100, BLUE).keys("z").shows(100, 100, RED);
    desktop.keys("Escape Up Up Up Up Return").sees("Earlier saves").keys("Up Return").sees("Go back");
    desktop.keys("Right Return").shows(100, 100, BLUE).keys("x").hears("saved null");
}
