//! The tracker as a whole: what is done in it, and what a game then loads.

use super::*;
use crate::workshop::easel::hands::{Hands, bundled};

fn opened(bytes: &[u8]) -> (tempfile::TempDir, Hands) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("song.mml"), bytes).unwrap();
    std::fs::write(folder.path().join("coin.toml"), crate::workshop::sound::FIRST_PATCH).unwrap();
    let hands = Hands::on(folder.path(), "song.mml");
    (folder, hands)
}

fn text(hands: &mut Hands) -> String {
    let saved = hands.saved();
    sandpit_import::import_alone("song.mml", &saved).unwrap();
    String::from_utf8(saved)
        .unwrap()
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

#[test]
fn a_song_is_typed_arranged_and_given_an_instrument() {
    let (_folder, mut hands) = opened(&new_file());
    hands.fill_in("Tempo", "90").keys("Z Q 1 Home Tab Equals OpenBracket S Up Right Right 8 Up Right a 3 7");
    assert!(
        text(&mut hands).contains("0 | C-4 @lead | C#3 @bass 8 A37\n1 | C-5 @lead\n2 | off\n"),
        "{}",
        text(&mut hands)
    );
    hands.click("Add a copy of this pattern").click("The song loops back").keys("Tab ctrl+A ctrl+A ctrl+Up");
    let song = text(&mut hands);
    assert!(
        song.contains("tempo 90") && song.contains("order 0 ! 1") && song.contains("0 | C#4 @lead | D-3 @bass"),
        "{song}"
    );

    hands.click("Make an instrument of one").click("coin").click("Triangle");
    assert!(text(&mut hands).contains("@coin = { wave = \"triangle\", frequency = 988"), "{}", text(&mut hands));
    assert_eq!(text(hands.keys("undo undo")), song);
}

#[test]
fn a_bundled_tune_is_left_alone_until_it_is_edited_and_undo_brings_it_back() {
    let file = bundled(&["mml"]).into_iter().find(|file| file.ends_with("night.mml")).unwrap();
    let before = std::fs::read(file).unwrap();
    let (_folder, mut hands) = opened(&before);
    assert_eq!(hands.keys("Space Tab ctrl+M Space Enter ctrl+Right Down").saved(), before);
    assert!(text(hands.keys("Z")).contains("tracker 1"));
    assert_eq!(hands.keys("undo").saved(), before);
}

#[test]
fn solo_mutes_the_others_until_it_is_asked_for_again() {
    let mut tracker = Tracker::new();
    tracker.load(&new_file()).unwrap();
    tracker.mute(1);
    tracker.solo(1);
    assert_eq!(tracker.muted, [0, 2, 3].into());
    tracker.solo(1);
    assert!(tracker.muted.is_empty());
}
