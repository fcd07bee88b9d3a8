//! The flagship game, played from its recordings. `record`, in this folder, remakes them.

use crate::{assert_picture, shot};
use sandpit_test_support::{Console, Outcome, console, repository};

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
        // Drawing is most of the time taken, and one frame in twenty still shows every foe, weapon and screen.
        write_probe(&console, "var frame = 0; $game.hook(\"draw\", next => { if (++frame % 20 == 0) next() })");
        let input = recording("tests/drawing/recordings/whole-night.input");
        play(&console, input, 37_020, &["--form", form, "--mod", "probe"]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/dawn.png");
        play(&console, "", 90, &[]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/title.png");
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
    let input = "5 press a\n6 release a\n30 press start\n40 press down\n41 release down\n120 press a\n";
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
    let outcome = play(&console, "5 press a\n6 release a\n240 press start\n", 250, &["--mod", "probe"]).exits(0);
    outcome.says(&["stag is left out: foes.json has no foe called stag"]);
}
