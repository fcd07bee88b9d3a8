//! The synthesizer and mixer.
//!
//! Sound is part of the game's state: the mixer makes one frame's samples for each frame, from plain arithmetic, so
//! that a replay sounds the same everywhere and a copy of the mixer carries on where the original was.

mod curve;
mod decoder;
mod mixer;
mod oscillator;
mod recording;
mod score;
mod sound;
mod stream;
mod tone;
mod tracker;
mod voice;

pub use curve::{Curve, Line};
pub use decoder::Decoder;
pub use mixer::{Listener, Mixer, PortableMixer, VOICES, VoiceId};
pub use score::{Note, Score};
pub use sound::{Cost, Form, Sound};
pub use tone::{Envelope, Tone, Vibrato, Wave, frequency_of_key};
pub use tracker::{differences_in, unrolled};
pub use voice::{Owner, Playing, Voice};

/// Stereo samples a second.
pub const SAMPLE_RATE: u32 = 48_000;

/// Stereo samples in each of a second's 60 frames.
pub const FRAME_SAMPLES: usize = 800;

/// One frame's sound, left then right.
pub type SoundFrame = [[i16; 2]; FRAME_SAMPLES];

/// An asset's bytes, wherever they lie.
pub type SharedBytes = std::sync::Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Left and right, with full scale at 1.
type Stereo = [f32; 2];

const FULL_SCALE: f32 = 32768.0;

fn to_samples(seconds: f32) -> u32 {
    (f64::from(seconds) * f64::from(SAMPLE_RATE) + 0.5) as u32
}

/// The gains of the two sides. The middle leaves both whole, so that a recording plays as it was made.
fn balance(pan: f32) -> Stereo {
    [(1.0 - pan).min(1.0), (1.0 + pan).min(1.0)]
}
