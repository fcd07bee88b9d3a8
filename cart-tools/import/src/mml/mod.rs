//! Compiles a song into a score, whether it is written as tracks of Music Macro Language or as a tracker's patterns.
//! docs/sound.md describes the first, and docs/tracker.md the second.

mod parser;
mod performer;
mod sequencer;
mod transcriber;
pub mod tune;
mod tune_text;

use std::ops::Range;

use sandpit_mixer::Score;
use sandpit_report::{Diagnostic, Place};

/// What is wrong, and the bytes of the source that are to blame.
struct Fault(Range<usize>, String);

impl Fault {
    fn report(self, path: &str, text: &str) -> Diagnostic {
        Diagnostic::error(self.1).at(Place::new(path, text, self.0))
    }
}

pub fn compile(path: &str, text: &str) -> Result<Score, Diagnostic> {
    let score = match tune_text::is_tune(text) {
        true => tune_text::read(text)
            .and_then(|tune| tune.perform(|_| true).map_err(|cause| Fault(0..0, cause)))
            .map(|recital| recital.score),
        false => parser::parse(text).and_then(|song| performer::perform(&song)),
    };
    score.map_err(|fault| fault.report(path, text))
}

/// Points at the first track that ends before the song does, which most often has a note too few.
pub fn uneven_track(path: &str, text: &str) -> Option<Diagnostic> {
    let song = parser::parse(text).ok()?;
    let beats: Vec<f64> =
        performer::follow(&song).ok()?.lengths.iter().map(|length| libm::round(length * 4e3) / 1e3).collect();
    let longest = beats.iter().copied().fold(0.0, f64::max);
    let short = beats.iter().position(|&own| own > 0.0 && own < longest)?;
    let message = format!("this track lasts {} quarter notes, and the longest {longest}", beats[short]);
    let place = Place::new(path, text, song.tracks[short].last()?.span.clone());
    Some(Diagnostic::warning(message).at(place).help("if it is meant to fall silent, end it with rests"))
}

#[cfg(test)]
mod tests {
    use sandpit_mixer::frequency_of_key;

    use super::*;

    /// Each note's start and held time in hundredths of a second, and its key.
    fn notes(text: &str) -> Vec<(u32, u32, i32)> {
        let key =
            |frequency: f32| (0..128).find(|&key| (frequency_of_key(key) / frequency - 1.0).abs() < 1e-3).unwrap();
        let score = compile("song.mml", &format!("t60 q8 {text}")).unwrap();
        score.notes.iter().map(|note| (note.start / 480, note.held / 480, key(note.frequency))).collect()
    }

    fn keys(text: &str) -> Vec<i32> {
        notes(text).into_iter().map(|(_, _, key)| key).collect()
    }

    #[test]
    fn pitches() {
        assert_eq!(keys("c C+ d# e- > c < < b o5 a k-2 a"), [60, 61, 63, 63, 72, 59, 81, 79]);
    }

    #[test]
    fn lengths_dots_rests_and_ties() {
        assert_eq!(notes("c2 r l8 d. e4^8 f&f"), [(0, 200, 60), (300, 75, 62), (375, 150, 64), (525, 100, 65)]);
        assert_eq!(notes("q4 c"), [(0, 50, 60)]);
    }

    #[test]
    fn repeats_phrases_and_chords() {
        assert_eq!(keys("[c [d]2 : e]2"), [60, 62, 62, 64, 60, 62, 62]);
        assert_eq!(keys("$up = { c > } $up $up c"), [60, 60, 60]);
        assert_eq!(notes("(c e > c)2 d"), [(0, 200, 60), (0, 200, 64), (0, 200, 72), (200, 100, 62)]);
    }

    #[test]
    fn a_change_of_tempo_reaches_every_track() {
        assert_eq!(notes("c t120 c ; q8 r2 e"), [(0, 100, 60), (100, 50, 60), (150, 50, 64)]);
    }

    #[test]
    fn instruments_are_moved_to_the_note_with_their_layers() {
        let text = "@bell = { wave = 'sine', seconds = 3,\n layer = [{ frequency = 880, delay = 0.5 }] } @bell c";
        assert_eq!(notes(text), [(0, 300, 60), (50, 100, 72)]);
    }

    #[test]
    fn the_loop_point_and_a_glide() {
        let score = compile("song.mml", "c ! c~g").unwrap();
        assert_eq!((score.loop_start, score.length, score.notes[1].slide), (24_000, 48_000, 7.0));
    }

    #[test]
    fn mistakes_are_shown_where_they_are() {
        for (text, place, cause) in [
            ("c d\n e h", "2:4", "`h`"),
            ("c0", "1:2", "from 1 to 192"),
            ("[c d", "1:1", "not closed"),
            ("@lead c", "1:1", "no instrument"),
            ("@a = { wav = 'saw' }", "1:8", "unknown field"),
            ("$a = { $a }", "1:8", "no phrase"),
            ("o8 >>> c", "1:8", "too high"),
            ("[[[[c192]99]99]99]99", "1:5", "too long"),
            ("[[[[[o4]99]99]99]99]99", "1:6", "too long"),
            ("// nothing", "1:1", "no notes"),
        ] {
            let error = compile("s", text).unwrap_err().to_string();
            assert!(error.contains(&format!("s:{place}")) && error.contains(cause), "{error}");
        }
        assert!(compile("s", &"[".repeat(100_000)).unwrap_err().message.contains("nested"));
    }
}
