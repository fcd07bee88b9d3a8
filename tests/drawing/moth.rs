//! The flagship game, played from its recordings. `record`, in this folder, remakes them.

use crate::{assert_picture, shot};
use sandpit_test_support::{Console, Outcome, console, repository};

/// Drawing is most of the time taken, and one frame in twenty still shows every foe, weapon and screen.
const SKIP_MOST_DRAWING: &str = "var frame = 0; $game.hook('draw', next => { if (++frame % 20 == 0) next() })";

/// Plays the bundled game by an input file, leaving its last picture in `shot.png`.
pub fn play(console: &Console, input: impl AsRef<[u8]>, frames: u32, options: &[&str]) -> Outcome {
    console.write("keys.input", input);
    let line = format!("play moth --headless --seed 1 --input keys.input --frames {frames} --screenshot shot.png");
    console.run_args(line.split(' ').chain(options.iter().copied()))
}

/// Writes a mod of the test's own to `probe/`.
pub fn write_probe(console: &Console, source: &str) {
    console.write("probe/pit.toml", "package = \"zz-probe\"\nversion = \"1.0.0\"\n[mod]\ngame = \"moth\"\n");
    console.write("probe/main.ce", source);
}

pub fn recording(path: &str) -> Vec<u8> {
    std::fs::read(repository(path)).unwrap()
}

#[test]
fn the_demo_plays_the_same_in_both_forms() {
    for form in ["mach", "native"] {
        let console = console!();
        play(&console, recording("assets/games/moth/demo.input"), 1800, &["--form", form]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/demo.png");
    }
}

#[test]
fn a_recorded_night_ends_at_dawn_in_both_forms_and_is_remembered() {
    for form in ["mach", "native"] {
        let console = console!();
        write_probe(&console, SKIP_MOST_DRAWING);
        let input = recording("tests/drawing/recordings/whole-night.input");
        play(&console, input, 37_020, &["--form", form, "--mod", "probe"]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/dawn.png");
        play(&console, "", 90, &[]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/title.png");
    }
}

#[test]
fn two_moths_see_the_dawn_together_in_both_forms() {
    for form in ["mach", "native"] {
        let console = console!();
        write_probe(&console, SKIP_MOST_DRAWING);
        let input = recording("tests/drawing/recordings/together.input");
        play(&console, input, 12_040, &["--form", form, "--mod", "probe", "--set", "moth.minutes=2"]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/together.png");
    }
}

#[test]
fn what_a_night_earns_is_shown_and_can_then_be_chosen() {
    let console = console!();
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          print(night.moth.name, night.stats.leaps)
          night.defeated = 500
          night.moth.hearts = 0
        })"#,
    );
    let taps = [(5, "a"), (260, "a"), (380, "a"), (410, "right"), (415, "right"), (420, "a"), (450, "a")];
    let input = taps.map(|(frame, action)| format!("{frame} press {action}\n{frame} release {action}\n")).concat();
    play(&console, &input, 370, &["--mod", "probe", "--fresh"]).exits(0);
    assert_picture(&shot(&console), "tests/drawing/pictures/prize.png");
    play(&console, &input, 470, &["--mod", "probe"]).exits(0).prints("dusty 0\ntiger 2\n");
}

#[test]
fn a_mods_page_closes_when_the_mod_fails() {
    let console = console!();
    write_probe(
        &console,
        r#"
        def page = {update: () => !$input.pressed("b") || 1 + "", draw() { $screen.clear('#ff00ff') }}
        $game.hook("title_menu", next => array([{label: "Mine", choose: () => $game.api.show_page(page)}], next()))"#,
    );
    let input = "5 press a\n50 press b";
    for (frames, is_open) in [(45, true), (100, false)] {
        play(&console, input, frames, &["--mod", "probe"]).exits(0);
        assert_eq!(shot(&console)[(0, 0)].0 == [255, 0, 255, 255], is_open);
    }
}

#[test]
fn a_moth_that_is_overwhelmed_falls_and_may_fly_again() {
    let console = console!();
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          print("dusk")
          night.moth.hearts = 1
          $game.api.spawn("toad", night.moth.x, night.moth.y)
        })
        $game.on("night_ended", night => print(night.outcome))"#,
    );
    let input = "5 press a\n6 release a\n300 press a\n";
    play(&console, input, 290, &["--mod", "probe"]).exits(0).prints("dusk\nfallen\n");
    assert_picture(&shot(&console), "tests/drawing/pictures/fallen.png");
    play(&console, input, 330, &["--mod", "probe"]).exits(0).prints("dusk\nfallen\ndusk\nfallen\n");
}

#[test]
fn a_wonder_is_dealt_in_the_middle_once_its_needs_are_met() {
    let console = console!();
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          for (def name of ["ember", "ember", "heart"]) $game.api.give(name)
          night.gifts_owed = 3
        })
        $game.hook("offer", (next, names) => {
          def hand = next()
          print(find(names, "wildfire") != null, hand[1] == "wildfire")
          $game.api.give("heart")
          return hand
        })"#,
    );
    let input = "5 press a\n6 release a\n60 press start\n61 release start\n100 press a\n";
    play(&console, input, 110, &["--mod", "probe"]).exits(0).prints("false false\ntrue true\nfalse false\n");
}

#[test]
fn a_night_can_be_given_up_from_the_pause_menu() {
    let console = console!();
    write_probe(&console, r#"$game.on("night_ended", night => print(night.outcome, night.seconds < 1))"#);
    let input = "5 press a\n6 release a\n30 press select\n70 press b\n80 choose give_up\n";
    play(&console, input, 130, &["--mod", "probe"]).exits(0).prints("fallen true\n");
}

#[test]
fn a_mod_may_take_away_what_other_data_names() {
    let console = console!();
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          night.hour = 2
          night.moth.shielded = 99
          $game.api.spawn("queen", 0, 0).turns = 8
          $game.api.strike($game.api.spawn("toad", 0, 0), 9999)
        })"#,
    );
    console
        .write("probe/patch/foes.json", r#"{"stag": null, "wasp": null}"#)
        .write("probe/patch/gifts.json", r#"{"heart": null}"#)
        .write("probe/patch/moth.json", r#"{"leaps": null, "blaze": null, "wisps": null, "comet": null}"#)
        .write("probe/patch/pickups.json", r#"{"cocoon": null}"#);
    let outcome = play(&console, "5 press a\n6 release a\n240 choose gifts\n", 250, &["--mod", "probe"]).exits(0);
    outcome.says(&["stag is left out: foes.json has no foe called stag"]);
}
