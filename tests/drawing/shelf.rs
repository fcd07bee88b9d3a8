//! Moth's bundled mods, alone and all together.

use crate::moth::{play, write_probe};
use crate::{assert_picture, shot};
use sandpit_test_support::{Console, Outcome, console, repository};
use std::path::Path;

const FLY: &str = "5 press a\n6 release a\n";
const GRANT: &str = "$fs:write:./overlay";
const GRANTS: [(&str, &str); 2] = [("stream-overlay", GRANT), ("new-moon", "$inside")];

fn folder(name: &str) -> String {
    repository("mods").join(name).display().to_string()
}

/// Plays with some of the bundled mods, and with the probe if there is one.
fn play_with(console: &Console, mods: &[&str], input: &str, frames: u32) -> Outcome {
    let probe = console.path("probe").exists().then(|| "probe".to_owned());
    let folders: Vec<String> = mods.iter().map(|name| folder(name)).chain(probe).collect();
    play(console, input, frames, &folders.iter().flat_map(|folder| ["--mod", folder]).collect::<Vec<_>>())
}

/// Taps each action in turn, far enough apart for a scene to change.
fn taps(actions: &[&str]) -> String {
    let timed = actions.iter().zip((20..).step_by(20));
    timed.map(|(action, frame)| format!("{frame} press {action}\n{frame} release {action}\n")).collect()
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
    let input = taps(&["down", "down", "a", "a", "left", "a"]);
    play_with(&console, &["more-gardens"], &input, 150).exits(0).prints("Autumn orchard\n");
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
fn silk_adds_a_moth_whose_weapon_is_credited_by_its_own_name() {
    let console = console!();
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          night.stats.darts = 0
          $game.api.spawn("gnat", night.moth.x + 60, night.moth.y).hp = 3
          $delay(() => { night.moth.hearts = 0 }, 0.3)
        })
        $game.on("foe_defeated", (foe, weapon, moth) => print(weapon, moth.name))
        $game.on("night_ended", night => print(night.damage))"#,
    );
    let input = taps(&["down", "down", "a", "left", "a", "a"]);
    play_with(&console, &["silk"], &input, 440).exits(0).prints("silk spinner\n{\"silk\":3}\n");
    assert_picture(&shot(&console), "tests/drawing/pictures/silk.png");
}

#[test]
fn medals_keeps_and_shows_what_its_two_clients_award() {
    play_with(&console!(), &["daredevil"], FLY, 1).exits(3).says(&["medals"]);
    let console = console!();
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          $game.api.give("silk")
          night.moth.hearts = 1
          $game.api.strike($game.api.spawn("stag", 0, 0), 9999)
          for (var i = 0; i < 12; i++) $game.api.spawn("grub", night.moth.x + 70, night.moth.y)
        })"#,
    );
    let mods = ["medals", "daredevil", "silk"];
    play_with(&console, &mods, FLY, 80).exits(0);
    play_with(&console, &mods, &taps(&["up", "a"]), 80).exits(0);
    assert_picture(&shot(&console), "tests/drawing/pictures/medals.png");
}

#[test]
fn the_translation_shows_only_in_its_language() {
    let console = console!();
    let roost = |options: &[&str]| {
        play(&console, taps(&["down", "a"]), 80, options).exits(0);
        shot(&console)
    };
    let translation = folder("moth-japanese");
    assert!(roost(&["--mod", &translation]) == roost(&["--language", "ja"]));
    assert_picture(&roost(&["--mod", &translation, "--language", "ja"]), "tests/drawing/pictures/japanese.png");
}

/// Every text of the files under `folder` that follows one of the ways in which Moth gives words to the player.
fn gather_phrases(folder: &Path, phrases: &mut Vec<String>) {
    const LEADS: [&str; 9] =
        ["say(", "instruct(", "title = ", "text = ", "words = ", "title: ", "text: ", "\"title\": ", "\"words\": "];
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            gather_phrases(&path, phrases);
        } else if let Some(source) = std::fs::read_to_string(&path).ok().filter(|_| !path.ends_with("pit.toml")) {
            for lead in LEADS.map(|lead| format!("{lead}\"")) {
                phrases.extend(source.split(&lead).skip(1).filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())));
            }
        }
    }
}

#[test]
fn the_translation_is_whole() {
    let mut phrases = Vec::new();
    gather_phrases(&repository("assets/games/moth"), &mut phrases);
    assert!(phrases.len() > 140);
    let japanese = std::fs::read_to_string(repository("mods/moth-japanese/assets/languages/ja.toml")).unwrap();
    phrases.retain(|phrase| !japanese.contains(&format!("\n\"{phrase}\" = ")));
    assert_eq!(phrases, [""; 0]);
}

#[test]
fn new_moon_hides_foes_in_the_dark_once_it_may_reach_inside() {
    let console = console!();
    play_with(&console, &["new-moon"], FLY, 1).exits(4).says(&["$inside"]);
    console.run("install new-moon --grant $inside").exits(0);
    write_probe(
        &console,
        r#"
        $game.on("night_began", night => {
          night.seconds = 9
          night.stats.darts = 0
          for (var i = 0; i < 9; i++) $game.api.spawn("beetle", night.moth.x + 50 + i * 12, night.moth.y - 40 + i * 37 % 90)
        })"#,
    );
    for form in ["mach", "native"] {
        play(&console, FLY, 75, &["--mod", "probe", "--form", form]).exits(0);
        assert_picture(&shot(&console), "tests/drawing/pictures/new-moon.png");
    }
}

#[test]
fn all_the_mods_work_together() {
    let console = console!();
    let entries = std::fs::read_dir(repository("mods")).unwrap().map(Result::unwrap);
    let is_for_moth = |manifest: String| manifest.contains("game = \"moth\"");
    let mods = entries.filter(|it| std::fs::read_to_string(it.path().join("pit.toml")).is_ok_and(is_for_moth));
    let names: Vec<String> = mods.map(|it| it.file_name().display().to_string()).collect();
    assert!(names.len() >= 14);
    for name in &names {
        let grant = GRANTS.iter().find(|(needy, _)| needy == name).map(|(_, grant)| ["--grant", grant]);
        console.run_args(["install", name].into_iter().chain(grant.into_iter().flatten())).exits(0);
    }
    write_probe(
        &console,
        r#"
        $game.hook("wound", () => 0)
        $game.on("night_began", () => $game.api.give("salt"))
        $game.on("foe_defeated", foe => print(foe.name))"#,
    );
    let pilot = repository("tests/drawing/pilot").display().to_string();
    for input in [FLY.to_owned(), taps(&["down", "a", "left", "a", "a 1", "a"])] {
        let options = ["--mod", "probe", "--mod", &pilot, "--set", "moth.minutes=2"];
        let outcome = play(&console, input, 1500, &options).exits(0);
        assert_eq!(outcome.stderr, "", "no mod clashes, is left out or is unloaded");
        assert!(outcome.stdout.contains("snail\n"));
        assert!(console.read("home/overlay/moth.txt").starts_with(b"Hour "));
    }
}
