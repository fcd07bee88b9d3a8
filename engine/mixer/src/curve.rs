//! How a note's pitch and loudness move while it sounds, as a tracker's effects move them.

use serde::{Deserialize, Serialize};

/// Values at ages in samples, in order, and joined by straight lines. It is level before the first and after the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line(pub Vec<(u32, f32)>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// Its note's place in [`crate::Score::notes`].
    pub note: u32,
    /// Semitones above the note's own pitch.
    pub pitch: Line,
    /// A factor.
    pub gain: Line,
}

impl Line {
    /// None if it has no points.
    pub fn at(&self, age: u32) -> Option<f32> {
        let next = self.0.partition_point(|point| point.0 <= age);
        let &(from_age, from) = self.0.get(next.saturating_sub(1))?;
        Some(match self.0.get(next) {
            Some(&(to_age, to)) if from_age < age && age < to_age => {
                from + (to - from) * (age - from_age) as f32 / (to_age - from_age) as f32
            }
            _ => from,
        })
    }

    /// From one age to a later one it goes to a new value, in place of whatever it would have done.
    pub fn turn(&mut self, start: u32, end: u32, to: f32) {
        let present = self.at(start).unwrap_or_default();
        self.0.truncate(self.0.partition_point(|point| point.0 < start));
        self.0.extend([(start, present), (end, to)]);
    }
}

impl Curve {
    /// What multiplies the frequency.
    pub(crate) fn bend(&self, age: u32) -> f32 {
        self.pitch.at(age).map_or(1.0, |semitones| libm::exp2f(semitones / 12.0))
    }
}
