//! Synthesized sound as a list of timed notes. A patch is a score of a few, and an MML song one of many.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::oscillator::Oscillator;
use crate::{Curve, FRAME_SAMPLES, Stereo, Tone, to_samples};

/// Notes past this many at once are left out.
const POLYPHONY: usize = 48;

/// A slide down stops at this frequency.
const LOWEST_SLIDE: f32 = 10.0;

/// Times are in samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub tones: Vec<Tone>,
    /// In order of start.
    pub notes: Vec<Note>,
    /// Where it ends or loops. Releases ring on past it.
    pub length: u32,
    pub loop_start: u32,
    /// In the order of their notes. An asset holds them after the rest, and only if there are any.
    #[serde(skip)]
    pub curves: Vec<Curve>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub start: u32,
    pub held: u32,
    /// Its place in [`Score::tones`].
    pub tone: u32,
    pub frequency: f32,
    /// The semitones that it moves while it is held.
    pub slide: f32,
    pub volume: f32,
}

impl Note {
    /// The note that a tone plays when left to itself.
    pub fn of(tone: &Tone, index: u32) -> Note {
        let last = (tone.frequency + tone.slide).max(LOWEST_SLIDE.min(tone.frequency));
        Note {
            start: to_samples(tone.delay),
            held: to_samples(tone.seconds.unwrap_or(Tone::USUAL_SECONDS)),
            tone: index,
            frequency: tone.frequency,
            slide: 12.0 * libm::log2f(last / tone.frequency),
            volume: tone.volume,
        }
    }
}

impl Score {
    /// A tone and its layers, played once.
    pub fn of_tone(tone: &Tone) -> Score {
        let tones: Vec<Tone> = tone.parts().map(|part| Tone { layer: Vec::new(), ..part.clone() }).collect();
        let mut notes: Vec<Note> = tones.iter().zip(0..).map(|(tone, index)| Note::of(tone, index)).collect();
        let length = notes.iter().map(|note| note.start + note.held).max().unwrap_or_default();
        notes.sort_by_key(|note| note.start);
        Score { tones, notes, length, ..Score::default() }
    }

    fn oscillator(&self, note: usize, wait: usize) -> Oscillator {
        let curve = self.curves.binary_search_by_key(&note, |curve| curve.note as usize).ok();
        Oscillator::new(self.notes[note], curve, wait)
    }
}

#[derive(Clone)]
pub struct ScorePlayer {
    score: Arc<Score>,
    loop_start: Option<u32>,
    position: u32,
    next_note: usize,
    sounding: Vec<Oscillator>,
}

/// How far a player has come.
#[derive(Serialize, Deserialize)]
pub struct ScorePlace {
    loop_start: Option<u32>,
    position: u32,
    next_note: usize,
    sounding: Vec<Oscillator>,
}

impl ScorePlayer {
    pub fn place(&self) -> ScorePlace {
        let ScorePlayer { loop_start, position, next_note, .. } = *self;
        ScorePlace { loop_start, position, next_note, sounding: self.sounding.clone() }
    }

    /// `None` for a place that the score has not.
    pub fn at(score: Arc<Score>, place: &ScorePlace) -> Option<ScorePlayer> {
        let ScorePlace { loop_start, position, next_note, ref sounding } = *place;
        let is_in_loop = |start: u32| {
            let shortest_end = start.checked_add(FRAME_SAMPLES as u32);
            start <= score.length && shortest_end.is_some_and(|end| position <= end.max(score.length))
        };
        let is_there = loop_start.is_none_or(is_in_loop)
            && next_note <= score.notes.len()
            && sounding.len() <= POLYPHONY
            && sounding.iter().all(Oscillator::is_valid);
        is_there.then(|| ScorePlayer { score, loop_start, position, next_note, sounding: sounding.clone() })
    }

    pub fn new(score: Arc<Score>, loop_start: Option<u32>) -> ScorePlayer {
        let loop_start = loop_start.map(|start| start.min(score.length));
        ScorePlayer { score, loop_start, position: 0, next_note: 0, sounding: Vec::new() }
    }

    /// Goes to a sample, and takes up the notes that are sounding there.
    pub fn seek(&mut self, position: u32) {
        let notes = &self.score.notes;
        self.position = position.min(self.score.length);
        self.next_note = notes.partition_point(|note| note.start < self.position);
        self.sounding.clear();
        for (index, note) in notes[..self.next_note].iter().enumerate().rev() {
            let age = self.position.saturating_sub(note.start);
            let release = self.score.tones.get(note.tone as usize).map_or(0, |tone| to_samples(tone.envelope.release));
            if age < note.held.saturating_add(release) && self.sounding.len() < POLYPHONY {
                let mut oscillator = self.score.oscillator(index, 0);
                oscillator.skip(age);
                self.sounding.push(oscillator);
            }
        }
    }

    /// Adds a frame to `output`, and says whether there will be more.
    pub fn add_to(&mut self, output: &mut [Stereo], pitch: f32) -> bool {
        let mut done = 0;
        if let Some(loop_start) = self.loop_start {
            // A loop is at least a frame long, so that it comes round at most once here.
            let loop_end = self.score.length.max(loop_start + FRAME_SAMPLES as u32);
            let left = (loop_end - self.position) as usize;
            if left < FRAME_SAMPLES {
                self.start_notes(0, left);
                self.position = loop_start;
                self.next_note = self.score.notes.partition_point(|note| note.start < loop_start);
                done = left;
            }
        }
        self.start_notes(done, FRAME_SAMPLES - done);
        let Score { tones, notes, length, curves, .. } = &*self.score;
        self.sounding.retain_mut(|oscillator| {
            let curve = oscillator.curve.and_then(|index| curves.get(index));
            tones.get(oscillator.note.tone as usize).is_some_and(|tone| oscillator.add_to(output, tone, curve, pitch))
        });
        self.loop_start.is_some()
            || self.position < *length
            || self.next_note < notes.len()
            || !self.sounding.is_empty()
    }

    /// Starts the notes of the next `count` samples, which lie `offset` samples into this frame.
    fn start_notes(&mut self, offset: usize, count: usize) {
        let end = self.position.saturating_add(count as u32);
        let waiting = &self.score.notes[self.next_note..];
        let due = &waiting[..waiting.partition_point(|note| note.start < end)];
        for (note, index) in due.iter().zip(self.next_note..).take(POLYPHONY - self.sounding.len()) {
            let wait = offset + note.start.saturating_sub(self.position) as usize;
            self.sounding.push(self.score.oscillator(index, wait));
        }
        self.next_note += due.len();
        self.position = end;
    }
}
