//! Plays a tune while it is being changed, and the keys that are pressed over it, through the game's own mixer.

use sandpit_import::tune::{Instrument, Recital, Tune};
use sandpit_mixer::{FRAME_SAMPLES, Mixer, Owner, Playing, SAMPLE_RATE, Sound, SoundFrame, VoiceId};
use std::ops::Range;

/// A key that is never let go stops after this long.
const LONGEST_HOLD: u32 = 30 * SAMPLE_RATE;
const TRIAL_HOLD: u32 = SAMPLE_RATE / 4;
const KEY_VOLUME: u8 = 12;

#[derive(Default)]
pub struct Player {
    mixer: Mixer,
    playing: Option<Playback>,
    /// Each with its voice, and the seconds in which that dies away, unless it ends by itself.
    held: Vec<(u8, VoiceId, Option<f32>)>,
}

struct Playback {
    row_starts: Vec<u32>,
    /// In samples.
    looped: Range<u32>,
    position: u32,
}

impl Player {
    /// The row of the whole song that is being played, and how far into it.
    pub fn row(&self) -> Option<f64> {
        let Playback { row_starts, position, .. } = self.playing.as_ref()?;
        let row = row_starts.partition_point(|start| start <= position).clamp(1, row_starts.len() - 1) - 1;
        let into = f64::from(position.saturating_sub(row_starts[row]))
            / f64::from((row_starts[row + 1] - row_starts[row]).max(1));
        Some(row as f64 + into.min(0.999))
    }

    /// Plays from a row, round and round the song or one place in its order. If it is playing already there is no gap.
    pub fn play(
        &mut self,
        tune: &Tune,
        is_heard: impl Fn(usize) -> bool,
        place: Option<usize>,
        row: f64,
    ) -> Result<(), String> {
        let Recital { mut score, row_starts } = tune.perform(is_heard).inspect_err(|_| self.stop())?;
        let rows = place.map_or(0..row_starts.len() - 1, |place| tune.rows_before(place)..tune.rows_before(place + 1));
        if place.is_some() {
            let end = row_starts[rows.end];
            score.loop_start = row_starts[rows.start];
            score.length = end;
            score.notes.iter_mut().for_each(|note| note.held = note.held.min(end.saturating_sub(note.start)));
        }
        let (whole, into) =
            if rows.contains(&(row as usize)) { (row as usize, row.fract()) } else { (rows.start, 0.0) };
        let position = row_starts[whole] + (f64::from(row_starts[whole + 1] - row_starts[whole]) * into).round() as u32;
        let looped = score.loop_start..score.length.max(score.loop_start + FRAME_SAMPLES as u32);
        let fade = if self.playing.is_some() { FRAME_SAMPLES as f32 / SAMPLE_RATE as f32 } else { 0.0 };
        let how = Playing { looped: true, fade, ..Playing::default() };
        let voice = self.mixer.play_music(&Sound::of_score(score), Owner::default(), how);
        self.mixer.voice(voice).into_iter().for_each(|voice| voice.seek(position));
        self.playing = Some(Playback { row_starts, looped, position });
        Ok(())
    }

    pub fn stop(&mut self) {
        self.playing = None;
        self.mixer.stop_music(0.03);
    }

    pub fn press(&mut self, instrument: &Instrument, key: u8) {
        self.release(key);
        let voice = self.sound(instrument, key, LONGEST_HOLD);
        let is_drum = instrument.tone.parts().all(|part| part.seconds.is_some());
        self.held.push((key, voice, (!is_drum).then_some(instrument.tone.envelope.release)));
    }

    pub fn release(&mut self, key: u8) {
        for (_, voice, release) in self.held.extract_if(.., |held| held.0 == key) {
            self.mixer.voice(voice).zip(release).into_iter().for_each(|(voice, release)| voice.stop(release));
        }
    }

    /// A short note, to hear an instrument by.
    pub fn tap(&mut self, instrument: &Instrument, key: u8) {
        self.sound(instrument, key, TRIAL_HOLD);
    }

    fn sound(&mut self, instrument: &Instrument, key: u8, held: u32) -> VoiceId {
        self.mixer.play(&Sound::of_score(instrument.play(key, held, KEY_VOLUME)), Owner::default(), Playing::default())
    }

    pub fn is_held(&self, key: u8) -> bool {
        self.held.iter().any(|held| held.0 == key)
    }

    pub fn mix(&mut self) -> SoundFrame {
        if let Some(Playback { looped, position, .. }) = &mut self.playing {
            *position += FRAME_SAMPLES as u32;
            if *position >= looped.end {
                *position -= looped.end - looped.start;
            }
        }
        self.mixer.mix()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row lasts six frames.
    fn tune(rows: &str) -> Tune {
        let head = "tracker 1\ntempo 150\nchannels a b\norder 0 1\n@s = { wave = 'sine' }\npattern 0 rows 1\npattern 1 rows 4\n";
        Tune::read("", format!("{head}{rows}").as_bytes()).unwrap()
    }

    /// Cycles in each of the next rows.
    fn heard(player: &mut Player, rows: usize) -> Vec<usize> {
        let cycles =
            |samples: Vec<[i16; 2]>| samples.windows(2).filter(|pair| pair[0][0] < 99 && pair[1][0] >= 99).count();
        (0..rows).map(|_| (cycles((0..6).flat_map(|_| player.mix()).collect()) + 5) / 11 * 11).collect()
    }

    #[test]
    fn a_looping_pattern_takes_in_edits_and_mutes_without_losing_its_place() {
        let mut player = Player::default();
        let before = tune("0|A-4\n3|off");
        let after = tune("0|A-4\n2|A-5\n3|off");
        player.play(&before, |_| true, Some(1), 0.0).unwrap();
        assert_eq!(heard(&mut player, 5), [44, 44, 44, 0, 44]);
        player.play(&after, |_| true, Some(1), player.row().unwrap()).unwrap();
        assert_eq!(heard(&mut player, 4), [44, 88, 0, 44]);
        player.play(&after, |channel| channel == 1, Some(1), player.row().unwrap()).unwrap();
        assert_eq!((&heard(&mut player, 2)[1..], player.row()), (&[0][..], Some(4.0)));
    }

    #[test]
    fn a_key_sounds_for_as_long_as_it_is_held() {
        let mut player = Player::default();
        player.press(&tune("").instruments[0], 81);
        assert_eq!(heard(&mut player, 9)[8], 88);
        player.release(81);
        assert_eq!(heard(&mut player, 2)[1], 0);
    }
}
