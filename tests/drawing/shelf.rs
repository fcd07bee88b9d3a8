//! The bundled mods, alone and all together.

use crate::moth::{play, write_probe};
use crate::shot;
use sandpit_test_support::{Console, Outcome, console, repository};

const FLY: &str = "5 press a\n6 release a\n";
const GRANT: &str = "$fs:write:./overlay";

fn folder(name: &str) -> String {
    repository("mods").join(name).display().to_string()
}

/// Plays with some of the bundled mods, and with the probe if there is one.
fn play_with(console: &Console, mods: &[&str], input: &str, frames: u32) -> Outcome {
    let probe = console.path("probe").exists().then(|| "probe".to_owned());
    let folders: Vec<String> = mods.iter().map(|name| folder(name)).chain(probe).collect();
    play(console, input, frames, &folders.iter().flat_map(|folder| ["--mod", folder]).collect::<Vec<_>>())
}

/// What the probe prints, with a source that runs once the night has begun.
fn probed(mods: &[&str], source: &str) -> String {
    let console = console!();
    write_probe(&console, &format!("$game.on(\"night_began\", night => {{ {source} }})"));
    play_with(&console, mods, FLY, 200).exits(0).stdout
}

#[test]
fn what_a_mod_draws_or_repaints_is_in_the_pixels() {
    let console = console!();
    let picture = |mods: &[&str]| {
        play_with(&console, mods, FLY, 150).exits(0);
        shot(&console)
    };
    let plain = picture(&[]);
    for name in ["luna", "minimap", "guiding-star", "glass-cannon", "gentle-night"] {
        assert!(picture(&[name]) != plain, "{name} changes nothing");
    }
    assert!(picture(&["more-gardens"]) == plain, "the first garden is still the game's own");
}

#[test]
fn rules_are_changed_by_hooks_and_by_patches() {
    let source = r#"
        def toad = $game.api.spawn("toad", 0, 0)
        $game.api.strike(toad, 10)
        print(night.moth.hearts, toad.full_hp, toad.full_hp - toad.hp)"#;
    assert_eq!(probed(&[], source), "5 3000 10\n");
    assert_eq!(probed(&["glass-cannon"], source), "1 3000 30\n");
    assert_eq!(probed(&["gentle-night"], source), "8 2000 10\n");
}

#[test]
fn a_glass_cannon_is_offered_no_more_hearts() {
    let source = r#"
        for (def gift, name of $assets.data("moth:gifts")) if (name != "heart") night.gifts[name] = gift.ranks ?? 0
        night.gifts_owed = 1
        $delay(() => print(find(night.offered, "heart") != null), 0.5)"#;
    assert_eq!(probed(&[], source), "true\n");
    assert_eq!(probed(&["glass-cannon"], source), "false\n");
}

#[test]
fn salt_needs_snails_and_turns_their_slime_to_pollen() {
    play_with(&console!(), &["salt"], FLY, 1).exits(3).says(&["snails"]);
    let source = r#"
        night.stats.darts = 0
        night.moth.shielded = 99
        for (var i = 0; i < 9; i++) $game.api.spawn("snail", night.moth.x + 9, night.moth.y)
        $delay(() => print(night.defeated, night.pollen > 0 || night.level > 1), 1.2)"#;
    assert_eq!(probed(&["snails", "salt"], source), "0 false\n");
    assert_eq!(probed(&["snails", "salt"], &format!("$game.api.give(\"salt\"){source}")), "0 true\n");
}

#[test]
fn a_level_pack_is_offered_on_the_title_screen() {
    let console = console!();
    write_probe(&console, "$game.on(\"night_began\", night => print(night.garden.properties.title))");
    let taps = ["up", "left", "down", "a"].iter().zip((2..).step_by(4));
    let input: String =
        taps.map(|(key, frame)| format!("{frame} press {key}\n{} release {key}\n", frame + 1)).collect();
    play_with(&console, &["more-gardens"], &input, 40).exits(0).prints("Autumn orchard\n");
}

#[test]
fn a_setting_moves_the_minimap() {
    let console = console!();
    let [right, left] = ["top right", "bottom left"].map(|corner| {
        play(&console, FLY, 40, &["--mod", &folder("minimap"), "--set", &format!("minimap.corner={corner}")]).exits(0);
        shot(&console)
    });
    let border = image::Rgba([0x48, 0x46, 0x69, 255]);
    assert_eq!([right[(317, 30)] == border, right[(2, 170)] == border], [true, false]);
    assert_eq!([left[(317, 30)] == border, left[(2, 170)] == border], [false, true]);
}

#[test]
fn the_stream_overlay_is_refused_until_it_is_granted_its_folder() {
    let console = console!();
    play_with(&console, &["stream-overlay"], FLY, 1).exits(4).says(&["$fs", "main.ce:3", GRANT]);
    console.run_args(["install", &folder("stream-overlay")]).exits(4);
    console.run_args(["install", &folder("stream-overlay"), "--grant", GRANT]).exits(0);
    play(&console, FLY, 100, &[]).exits(0);
    assert_eq!(console.read("home/overlay/moth.txt"), b"Hour 1: level 1, 0 foes\n");
}

#[test]
fn all_the_mods_work_together() {
    let console = console!();
    let entries = std::fs::read_dir(repository("mods")).unwrap().map(Result::unwrap);
    let mut names: Vec<String> =
        entries.filter(|it| it.path().is_dir()).map(|it| it.file_name().display().to_string()).collect();
    // Those that others require come later in the alphabet.
    names.sort_by(|a, b| b.cmp(a));
    assert!(names.len() >= 8);
    for name in &names {
        let grant = (name == "stream-overlay").then_some(["--grant", GRANT]);
        console.run_args(["install", &folder(name)].into_iter().chain(grant.into_iter().flatten())).exits(0);
    }
    write_probe(
        &console,
        r#"
        $game.hook("wound", () => 0)
        $game.on("night_began", () => $game.api.give("salt"))
        $game.on("foe_defeated", foe => print(foe.name))"#,
    );
    let pilot = repository("tests/drawing/pilot").display().to_string();
    let outcome = play(&console, FLY, 1500, &["--mod", "probe", "--mod", &pilot, "--set", "moth.minutes=2"]).exits(0);
    assert_eq!(outcome.stderr, "", "no mod clashes, is left out or is unloaded");
    assert!(outcome.stdout.contains("snail\n"));
    assert!(console.read("home/overlay/moth.txt").starts_with(b"Hour "));
}
