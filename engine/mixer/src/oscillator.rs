//! Makes the samples of one note.
//!
//! Pitch and loudness are worked out once for each short block. Within a block every sample depends only on its
//! index, so the loops are vectorized, and yet give the same bits on every processor.

use crate::{Curve, Envelope, Note, SAMPLE_RATE, Stereo, Tone, Wave, balance};

/// Samples for each reading of the envelope: just under a millisecond.
const BLOCK: usize = 40;

/// No attack or release is shorter than this, as it would click.
const SHORTEST_RAMP: f32 = 0.002;

/// The peak of a tone at volume 1, which leaves room for several at once.
const HEADROOM: f32 = 0.5;

/// Noise takes this many new values in each cycle.
const NOISE_STEPS_LOG2: u32 = 4;

const CYCLE: f32 = (1u64 << 32) as f32;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Oscillator {
    pub note: Note,
    /// Its place in [`crate::Score::curves`].
    pub curve: Option<usize>,
    /// Samples since the note began; negative while it is still to begin in this frame.
    age: i64,
    /// Whole cycles in the upper half, and the place in the cycle in the lower.
    phase: u64,
    filtered: [f32; 2],
}

impl Oscillator {
    pub fn new(note: Note, curve: Option<usize>, wait: usize) -> Oscillator {
        // Each note of noise starts at its own place, or a drum would sound the same on every beat.
        Oscillator { note, curve, age: -(wait as i64), phase: u64::from(note.start) << 40, filtered: [0.0; 2] }
    }

    /// Goes on as if it had already sounded for so many samples.
    pub fn skip(&mut self, samples: u32) {
        let stride = (self.note.frequency / SAMPLE_RATE as f32 * CYCLE) as u32;
        self.age += i64::from(samples);
        self.phase = self.phase.wrapping_add(u64::from(stride) * u64::from(samples));
    }

    /// Whether one that comes from outside has an age that it could have come to.
    pub fn is_valid(&self) -> bool {
        self.age.unsigned_abs() < 1 << 48
    }

    /// Adds the next samples to `output`, and says whether there will be more.
    pub fn add_to(&mut self, output: &mut [Stereo], tone: &Tone, curve: Option<&Curve>, pitch: f32) -> bool {
        let wait = ((-self.age).max(0) as usize).min(output.len());
        self.age += wait as i64;
        let held = seconds(self.note.held.into());
        let end = held + tone.envelope.release.max(SHORTEST_RAMP);
        let gains = balance(tone.pan).map(|side| side * self.note.volume * HEADROOM);
        let level_at = |age: i64| {
            let gain = curve.and_then(|curve| curve.gain.at(age.max(0) as u32));
            loudness(&tone.envelope, seconds(age), held) * gain.unwrap_or(1.0)
        };
        let mut level = level_at(self.age);
        for output in output[wait..].chunks_mut(BLOCK) {
            let now = seconds(self.age);
            if now >= end {
                return false;
            }
            let bend = curve.map_or(1.0, |curve| curve.bend(self.age as u32));
            let mut wave = self.wave(tone, self.frequency(tone, now, held) * pitch * bend, output.len());
            if let Some(cutoff) = tone.lowpass {
                self.filter(&mut wave[..output.len()], cutoff * pitch);
            }
            self.age += output.len() as i64;
            let next = level_at(self.age);
            let slope = (next - level) / output.len() as f32;
            for ((output, wave), index) in output.iter_mut().zip(wave).zip(0i32..) {
                let sample = wave * (level + slope * index as f32);
                *output = [output[0] + sample * gains[0], output[1] + sample * gains[1]];
            }
            level = next;
        }
        seconds(self.age) < end
    }

    fn frequency(&self, tone: &Tone, now: f32, held: f32) -> f32 {
        let mut semitones = 0.0;
        if self.note.slide != 0.0 {
            semitones += self.note.slide * (now / held).min(1.0);
        }
        if tone.vibrato.depth > 0.0 {
            let cycles = now * tone.vibrato.rate;
            let growth = if now < tone.vibrato.attack { now / tone.vibrato.attack } else { 1.0 };
            semitones += tone.vibrato.depth * growth * sine(cycles - cycles as u32 as f32);
        }
        if !tone.arpeggio.is_empty() {
            semitones += tone.arpeggio[(now / tone.step) as usize % tone.arpeggio.len()];
        }
        if semitones == 0.0 { self.note.frequency } else { self.note.frequency * libm::exp2f(semitones / 12.0) }
    }

    /// A block of the bare wave, of which `count` samples are used.
    fn wave(&mut self, tone: &Tone, frequency: f32, count: usize) -> [f32; BLOCK] {
        let step = (frequency / SAMPLE_RATE as f32).clamp(1e-6, 0.49);
        let (start, stride) = (self.phase, u64::from((step * CYCLE) as u32));
        self.phase = start.wrapping_add(stride * count as u64);
        let (duty, per_step) = (tone.duty, 1.0 / step);
        match tone.wave {
            Wave::Sine => sweep(start, stride, sine),
            Wave::Triangle => sweep(start, stride, triangle),
            Wave::Saw => sweep(start, stride, |place| saw(place, per_step)),
            // The difference of two saws is a pulse with no constant offset, whatever its duty.
            Wave::Square => sweep(start, stride, |place| {
                saw(if place < duty { place + 1.0 - duty } else { place - duty }, per_step) - saw(place, per_step)
            }),
            Wave::Noise => std::array::from_fn(|index| {
                noise((start.wrapping_add(stride * index as u64) >> (32 - NOISE_STEPS_LOG2)) as u32)
            }),
        }
    }

    /// Two one-pole filters in a row.
    fn filter(&mut self, wave: &mut [f32], cutoff: f32) {
        let turn = std::f32::consts::TAU * cutoff / SAMPLE_RATE as f32;
        let taken = turn / (1.0 + turn);
        let [mut first, mut second] = self.filtered;
        for sample in wave {
            first = first * (1.0 - taken) + *sample * taken;
            second = second * (1.0 - taken) + first * taken;
            *sample = second;
        }
        self.filtered = [first, second];
    }
}

fn seconds(samples: i64) -> f32 {
    samples as f32 / SAMPLE_RATE as f32
}

/// Decay and release fall quickly at first and then level out, as a struck string does.
fn loudness(envelope: &Envelope, now: f32, held: f32) -> f32 {
    let falling = |elapsed: f32, length: f32| {
        let left = (1.0 - elapsed / length.max(SHORTEST_RAMP)).clamp(0.0, 1.0);
        left * left
    };
    let attack = envelope.attack.max(SHORTEST_RAMP);
    let holding = now.min(held);
    let level = match holding < attack {
        true => holding / attack,
        false => envelope.sustain + (1.0 - envelope.sustain) * falling(holding - attack, envelope.decay),
    };
    level * falling(now - held, envelope.release)
}

/// Gives `shape` each sample's place in the cycle, from 0 up to 1.
fn sweep(start: u64, stride: u64, shape: impl Fn(f32) -> f32) -> [f32; BLOCK] {
    let mut wave = [0.0; BLOCK];
    for (sample, index) in wave.iter_mut().zip(0u32..) {
        let phase = (start as u32).wrapping_add((stride as u32).wrapping_mul(index));
        *sample = shape((phase >> 8) as i32 as f32 * (256.0 / CYCLE));
    }
    wave
}

/// Starts at 0 and rises, as a sine does.
fn triangle(place: f32) -> f32 {
    1.0 - 4.0 * (if place < 0.75 { place - 0.25 } else { place - 1.25 }).abs()
}

/// The Taylor series of a quarter turn, which is within one part in 200,000.
fn sine(place: f32) -> f32 {
    let angle = triangle(place) * std::f32::consts::FRAC_PI_2;
    let square = angle * angle;
    angle * (1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square / 362_880.0))))
}

/// The drop is rounded off over the sample on each side (a polyBLEP), which keeps high notes from aliasing.
fn saw(place: f32, per_step: f32) -> f32 {
    let nearness = |distance: f32| {
        let nearness = 1.0 - distance * per_step;
        if nearness > 0.0 { nearness * nearness } else { 0.0 }
    };
    2.0 * place - 1.0 + nearness(place) - nearness(1.0 - place)
}

fn noise(index: u32) -> f32 {
    let mixed = (index ^ index >> 16).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
    (mixed ^ mixed >> 16) as i32 as f32 * (2.0 / CYCLE)
}
