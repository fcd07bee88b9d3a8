//! Follows each track's commands to find when every note sounds.
//!
//! Time is counted in whole notes until all tracks are done, because a change of tempo in one applies to them all.

use std::ops::Range;

use sandpit_mixer::{Note, SAMPLE_RATE, Score, Tone, frequency_of_key};

use super::Fault;
use super::parser::{Command, DEEPEST, Length, Song, Step};

/// With repeats written out, a song may have this many commands, and this many notes counting each layer.
pub const MOST_STEPS: usize = 1_000_000;

const LONGEST_SECONDS: f64 = 3600.0;

/// Follows every track to its end.
pub fn follow(song: &Song) -> Result<Performance, Fault> {
    let mut performance = Performance { tempos: vec![(0.0, 120)], ..Performance::default() };
    for steps in &song.tracks {
        let mut track = Track::default();
        performance.play(song, &mut track, steps, false, 0)?;
        performance.lengths.push(track.now);
    }
    if performance.length() == 0.0 {
        return Err(Fault(0..0, "this song has no notes".into()));
    }
    Ok(performance)
}

pub fn perform(song: &Song) -> Result<Score, Fault> {
    let performance = follow(song)?;
    let clock = Clock::new(performance.tempos.clone());
    let length = performance.length();
    clock.check_length(length).map_err(|cause| Fault(0..0, cause))?;

    let length = clock.sample_at(length);
    let loop_start = clock.sample_at(performance.loop_start);
    let mut score = Score { length, loop_start, ..Score::default() };
    let mut first_tones = Vec::new();
    for instrument in &song.instruments {
        first_tones.push(score.tones.len() as u32);
        score.tones.extend(Score::of_tone(instrument).tones);
    }
    for stroke in &performance.strokes {
        let instrument = &song.instruments[stroke.instrument];
        let parts = instrument.parts().zip(first_tones[stroke.instrument]..);
        score.notes.extend(parts.map(|(part, index)| stroke.note(&clock, instrument, part, index)));
    }
    score.notes.sort_by_key(|note| note.start);
    Ok(score)
}

#[derive(Default)]
pub struct Performance {
    /// Track by track.
    pub strokes: Vec<Stroke>,
    /// When each tempo takes over, with its quarter notes a minute.
    pub tempos: Vec<(f64, i32)>,
    pub loop_start: f64,
    /// Of each track that has been followed.
    pub lengths: Vec<f64>,
    steps_taken: usize,
}

/// One key played on one instrument.
pub struct Stroke {
    pub track: usize,
    pub start: f64,
    pub length: f64,
    pub key: i32,
    pub glide: i32,
    pub style: Style,
    pub instrument: usize,
}

/// What a phrase may change for itself alone.
#[derive(Clone, Copy)]
pub struct Style {
    octave: i32,
    transposition: i32,
    usual_length: f64,
    pub volume: i32,
    pub gate: i32,
}

struct Track {
    now: f64,
    style: Style,
    instrument: usize,
    /// The strokes of the last note or chord.
    last: Range<usize>,
    tied: bool,
}

impl Default for Track {
    fn default() -> Track {
        let style = Style { octave: 4, transposition: 0, usual_length: 0.25, volume: 12, gate: 7 };
        Track { now: 0.0, style, instrument: 0, last: 0..0, tied: false }
    }
}

impl Style {
    fn whole_notes(&self, length: Length) -> f64 {
        let plain = length.divisor.map_or(self.usual_length, |divisor| 1.0 / f64::from(divisor));
        plain * (2.0 - 1.0 / f64::from(1 << length.dots.min(16)))
    }
}

impl Performance {
    pub fn length(&self) -> f64 {
        self.lengths.iter().copied().fold(0.0, f64::max)
    }

    fn play(&mut self, song: &Song, track: &mut Track, steps: &[Step], last: bool, depth: usize) -> Result<(), Fault> {
        for Step { command, span } in steps {
            let fault = |message: String| Err(Fault(span.clone(), message));
            self.steps_taken += 1;
            if depth > DEEPEST {
                return fault(format!("repeats and phrases may be nested {DEEPEST} deep"));
            }
            if self.steps_taken > MOST_STEPS {
                return fault(format!("this song is too long: it may have {MOST_STEPS} notes and commands"));
            }
            match *command {
                Command::Play { ref keys, glide_to, length } => {
                    let base = 12 * i64::from(track.style.octave + 1) + i64::from(track.style.transposition);
                    if keys.iter().chain(&glide_to).any(|&key| !(0..128).contains(&(base + i64::from(key)))) {
                        return fault("this note is too high or too low to play".into());
                    }
                    let keys: Vec<i32> = keys.iter().map(|key| base as i32 + key).collect();
                    self.steps_taken += keys.len() * song.instruments[track.instrument].parts().count();
                    self.strike(track, &keys, glide_to.map(|key| base as i32 + key), length);
                }
                Command::Extend(length) => self.extend(track, length),
                Command::Tie => track.tied = true,
                Command::Octave(octave) => track.style.octave = octave,
                Command::ShiftOctave(by) => track.style.octave += by,
                Command::Transpose(semitones) => track.style.transposition = semitones,
                Command::UsualLength(length) => track.style.usual_length = track.style.whole_notes(length),
                Command::Tempo(tempo) => self.tempos.push((track.now, tempo)),
                Command::Volume(volume) => track.style.volume = volume,
                Command::Gate(gate) => track.style.gate = gate,
                Command::Instrument(index) => track.instrument = index,
                Command::LoopPoint => self.loop_start = track.now,
                Command::Repeat { ref body, times } => {
                    self.steps_taken += times as usize;
                    (1..=times).try_for_each(|pass| self.play(song, track, body, pass == times, depth + 1))?;
                }
                Command::Break if last => break,
                Command::Break => {}
                Command::Phrase(ref steps) => {
                    let style = track.style;
                    let instrument = track.instrument;
                    self.play(song, track, steps, false, depth + 1)?;
                    track.style = style;
                    track.instrument = instrument;
                }
            }
        }
        Ok(())
    }

    fn strike(&mut self, track: &mut Track, keys: &[i32], glide_to: Option<i32>, length: Length) {
        let before = &mut self.strokes[track.last.clone()];
        if std::mem::take(&mut track.tied) {
            if before.iter().map(|stroke| &stroke.key).eq(keys) {
                return self.extend(track, length);
            }
            // A tie to another note is a slur, which leaves no gap.
            before.iter_mut().for_each(|stroke| stroke.style.gate = 8);
        }
        let Track { now: start, style, instrument, .. } = *track;
        let first = self.strokes.len();
        self.strokes.extend(keys.iter().map(|&key| Stroke {
            track: self.lengths.len(),
            start,
            length: 0.0,
            key,
            glide: glide_to.map_or(0, |to| to - key),
            style,
            instrument,
        }));
        track.last = first..self.strokes.len();
        self.extend(track, length);
    }

    fn extend(&mut self, track: &mut Track, length: Length) {
        let length = track.style.whole_notes(length);
        self.strokes[track.last.clone()].iter_mut().for_each(|stroke| stroke.length += length);
        track.now += length;
    }
}

impl Stroke {
    fn note(&self, clock: &Clock, instrument: &Tone, part: &Tone, index: u32) -> Note {
        let start = clock.sample_at(self.start);
        let end = clock.sample_at(self.start + self.length * f64::from(self.style.gate) / 8.0);
        let note = note_of(instrument, part, index, self.key, start..end);
        Note { slide: note.slide + self.glide as f32, volume: note.volume * self.style.volume as f32 / 15.0, ..note }
    }
}

/// What one part of an instrument plays for a key that is held for these samples. The instrument is moved as a whole,
/// so that its layers keep their intervals and its slide its size.
pub fn note_of(instrument: &Tone, part: &Tone, index: u32, key: i32, held: Range<u32>) -> Note {
    let own = Note::of(part, index);
    Note {
        start: held.start.saturating_add(own.start),
        held: if part.seconds.is_some() { own.held } else { held.end.saturating_sub(held.start) },
        frequency: frequency_of_key(key) * (part.frequency / instrument.frequency),
        ..own
    }
}

/// Turns whole notes into samples.
pub struct Clock {
    /// For each tempo: when it starts in whole notes, the same in samples, and its samples to a whole note.
    stretches: Vec<(f64, f64, f64)>,
}

impl Clock {
    pub fn new(mut tempos: Vec<(f64, i32)>) -> Clock {
        tempos.sort_by(|one, other| one.0.total_cmp(&other.0));
        let stretches = tempos.into_iter().scan((0.0, 0.0, 0.0), |stretch, (start, tempo)| {
            let sample = stretch.1 + (start - stretch.0) * stretch.2;
            *stretch = (start, sample, 240.0 * f64::from(SAMPLE_RATE) / f64::from(tempo));
            Some(*stretch)
        });
        Clock { stretches: stretches.collect() }
    }

    pub fn check_length(&self, length: f64) -> Result<(), String> {
        match f64::from(self.sample_at(length)) > LONGEST_SECONDS * f64::from(SAMPLE_RATE) {
            true => Err(format!("this song is too long: it may last {LONGEST_SECONDS} seconds")),
            false => Ok(()),
        }
    }

    pub fn sample_at(&self, time: f64) -> u32 {
        let (start, sample, pace) = self.stretches[self.stretches.partition_point(|stretch| stretch.0 <= time) - 1];
        libm::round(sample + (time - start) * pace) as u32
    }
}
