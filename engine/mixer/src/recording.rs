//! Plays sampled sound, whether it lies ready or is decoded as it goes, at any rate and pitch.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::stream::Stream;
use crate::tracker::Module;
use crate::{FRAME_SAMPLES, FULL_SCALE, SAMPLE_RATE, SharedBytes, Stereo};

/// Bytes of an asset that come before its payload.
pub const HEADER: usize = 32;

const PHASES_LOG2: u32 = 10;

/// The weights of a Catmull-Rom spline through four samples, for each place between the middle two.
static SPLINE: LazyLock<[[Stereo; 4]; 1 << PHASES_LOG2]> = LazyLock::new(|| {
    std::array::from_fn(|phase| {
        let t = phase as f32 / (1 << PHASES_LOG2) as f32;
        let doubled = [
            ((2.0 - t) * t - 1.0) * t,
            (3.0 * t - 5.0) * t * t + 2.0,
            ((4.0 - 3.0 * t) * t + 1.0) * t,
            (t - 1.0) * t * t,
        ];
        doubled.map(|weight| [weight / 2.0; 2])
    })
});

#[derive(Clone)]
pub struct Recording {
    pub rate: u32,
    /// In samples at that rate.
    pub length: u64,
    /// The samples that a loop repeats, unless the game says where it starts.
    pub own_loop: Range<u64>,
    pub medium: Medium,
}

#[derive(Clone)]
pub enum Medium {
    Mono(Payload),
    Stereo(Payload),
    Packed(Payload),
    Tracker(Arc<Module>),
}

/// An asset's bytes, seen without their header.
#[derive(Clone)]
pub struct Payload(pub SharedBytes);

impl AsRef<[u8]> for Payload {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref().get(HEADER..).unwrap_or_default()
    }
}

/// How far a player has come.
#[derive(Serialize, Deserialize)]
pub struct RecordingPlace {
    looped: Option<Range<u64>>,
    position: u64,
    window: Vec<Stereo>,
    fraction: u32,
    last_heard: Stereo,
}

#[derive(Clone)]
pub struct RecordingPlayer {
    recording: Arc<Recording>,
    looped: Option<Range<u64>>,
    /// The next sample to be read from the recording.
    position: u64,
    stream: Stream,
    /// Samples read and not yet passed. The point being played lies `fraction` past the second of them.
    window: Vec<Stereo>,
    fraction: u32,
    /// The last sample written, which the voice eases out from when the recording ends.
    pub last_heard: Stereo,
}

impl RecordingPlayer {
    pub fn new(recording: Arc<Recording>, looped: Option<Range<u64>>) -> RecordingPlayer {
        // A stream is opened anew for each pass, which must not happen many times a frame.
        let shortest_loop = if let Medium::Packed(_) = recording.medium { recording.rate.into() } else { 1 };
        let looped = looped.map(|Range { start, end }| {
            let end = end.max(shortest_loop);
            start.min(end.min(recording.length).saturating_sub(shortest_loop))..end
        });
        let (stream, window) = (Stream::default(), vec![[0.0; 2]]);
        RecordingPlayer { recording, looped, position: 0, stream, window, fraction: 0, last_heard: [0.0; 2] }
    }

    pub fn place(&self) -> RecordingPlace {
        let RecordingPlayer { position, fraction, last_heard, .. } = *self;
        RecordingPlace { looped: self.looped.clone(), position, window: self.window.clone(), fraction, last_heard }
    }

    /// `None` for a place that no recording has.
    pub fn at(recording: Arc<Recording>, place: &RecordingPlace) -> Option<RecordingPlayer> {
        let RecordingPlace { position, fraction, last_heard, .. } = *place;
        let player = RecordingPlayer::new(recording, place.looped.clone());
        (position < 1 << 48).then(|| RecordingPlayer {
            position,
            window: place.window.clone(),
            fraction,
            last_heard,
            ..player
        })
    }

    /// Writes a frame to `output`, and returns how many samples it had, which is fewer only at the end.
    pub fn write_to(&mut self, output: &mut [Stereo], pitch: f32) -> usize {
        let speed = f64::from(pitch) * f64::from(self.recording.rate) / f64::from(SAMPLE_RATE);
        // Decoding costs in proportion to speed, and must fit in a frame.
        let speed = match self.recording.medium {
            Medium::Mono(_) | Medium::Stereo(_) => speed.min(32.0),
            Medium::Packed(_) => speed.min(8.0),
            Medium::Tracker(_) => speed.min(2.0),
        };
        let step = (speed * (1u64 << 32) as f64) as u64;
        let start = u64::from(self.fraction);
        let end = start + step * FRAME_SAMPLES as u64;
        let needed = (end >> 32) as usize + 4;
        self.read_until(needed);
        let real = self.window.len();
        let last = self.window.last().copied().unwrap_or_default();
        self.window.resize(needed.max(real), last);

        let span = ((real.min(needed) as u64).saturating_sub(1) << 32).saturating_sub(start);
        let count = span.div_ceil(step.max(1)).min(FRAME_SAMPLES as u64) as usize;
        let spline = &*SPLINE;
        let mut place = start;
        for output in &mut output[..count] {
            let near = self.window[(place >> 32) as usize..][..4].as_flattened();
            let weights = spline[(place as u32 >> (32 - PHASES_LOG2)) as usize].as_flattened();
            let sums: [f32; 4] = std::array::from_fn(|at| near[at] * weights[at] + near[at + 4] * weights[at + 4]);
            *output = [sums[0] + sums[2], sums[1] + sums[3]];
            place += step;
        }
        self.window.truncate(real);
        self.window.drain(..real.min((end >> 32) as usize));
        self.fraction = end as u32;
        count
    }

    fn read_until(&mut self, needed: usize) {
        while self.window.len() < needed {
            let Range { start, end } = self.looped.clone().unwrap_or(u64::MAX..u64::MAX);
            if self.position < end && self.read(needed - self.window.len()) {
                let excess = self.position.saturating_sub(end);
                self.window.truncate(self.window.len() - excess as usize);
                continue;
            }
            // A pass that gave nothing would give nothing again.
            if start >= self.position {
                return;
            }
            (self.position, self.stream) = (start, Stream::default());
        }
    }

    /// Reads about `count` samples into the window, and says whether there were any.
    fn read(&mut self, count: usize) -> bool {
        let scaled = |sample: [i16; 2]| sample.map(|side| f32::from(side) / FULL_SCALE);
        let (window, before) = (&mut self.window, self.position);
        let held = window.len();
        match &self.recording.medium {
            Medium::Mono(payload) => {
                let samples = part::<2>(payload, before, count).iter();
                window.extend(samples.map(|&bytes| scaled([i16::from_le_bytes(bytes); 2])));
            }
            Medium::Stereo(payload) => {
                let samples = part::<4>(payload, before, count).iter();
                window.extend(samples.map(|&[a, b, c, d]| scaled([[a, b], [c, d]].map(i16::from_le_bytes))));
            }
            medium => {
                self.stream.read(medium, before, self.looped.is_some(), count, |sample| window.push(scaled(sample)))
            }
        }
        self.position += (window.len() - held) as u64;
        self.position > before
    }
}

fn part<const SAMPLE_BYTES: usize>(payload: &Payload, first: u64, count: usize) -> &[[u8; SAMPLE_BYTES]] {
    let rest = payload.as_ref().as_chunks().0.get(first as usize..).unwrap_or_default();
    &rest[..count.min(rest.len())]
}
