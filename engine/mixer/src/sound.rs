//! A sound or a piece of music that is ready to play, and the bytes that a cart holds it in.
//!
//! An asset is a header (form, rate and length, little-endian in 4, 4 and 8 bytes) and then its payload.

use std::sync::Arc;

use crate::recording::{HEADER, Medium, Payload, Recording};
use crate::{Mixer, Owner, Playing, SAMPLE_RATE, Score, SharedBytes, Tone, tracker};

/// What an asset's payload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A [`Score`], in postcard.
    Score,
    /// 16-bit samples, little-endian.
    Mono,
    Stereo,
    /// An Ogg Vorbis file of one or two channels.
    Ogg,
    /// A MOD or XM file.
    Tracker,
}

impl Form {
    const ALL: [Form; 5] = [Form::Score, Form::Mono, Form::Stereo, Form::Ogg, Form::Tracker];

    /// The asset for a payload of `length` samples at `rate` a second.
    pub fn asset(self, rate: u32, length: u64, payload: &[u8]) -> Vec<u8> {
        [&(self as u32).to_le_bytes()[..], &rate.to_le_bytes(), &length.to_le_bytes(), payload].concat()
    }

    /// What [`Form::asset`] was given.
    fn parts(asset: &[u8]) -> Option<(Form, u32, u64, &[u8])> {
        let (header, payload) = asset.split_first_chunk::<HEADER>()?;
        let header = u128::from_le_bytes(*header);
        Some((*Form::ALL.get(header as u32 as usize)?, (header >> 32) as u32, (header >> 64) as u64, payload))
    }
}

/// About what [`Sound::load`] takes.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub nanoseconds: usize,
    /// What the sound then keeps, beside the asset.
    pub bytes: usize,
}

impl Cost {
    /// None for bytes that are no sound's.
    pub fn of(asset: &[u8]) -> Option<Cost> {
        let (form, .., payload) = Form::parts(asset)?;
        Some(match form {
            Form::Score => Cost { nanoseconds: payload.len(), bytes: payload.len() },
            Form::Mono | Form::Stereo | Form::Ogg => Cost::default(),
            Form::Tracker => {
                let cells = tracker::cells(payload).unwrap_or_default();
                Cost { nanoseconds: 200 * cells + payload.len() / 2, bytes: (128 * cells).max(payload.len()) }
            }
        })
    }
}

impl Score {
    pub fn asset(&self) -> Vec<u8> {
        let payload = postcard::to_stdvec(self).expect("a score has nothing that postcard cannot write");
        Form::Score.asset(SAMPLE_RATE, self.length.into(), &payload)
    }
}

/// Cloning one is cheap, and the clones are equal.
#[derive(Clone)]
pub struct Sound(pub(crate) Source);

#[derive(Clone)]
pub(crate) enum Source {
    Score(Arc<Score>),
    Recording(Arc<Recording>),
}

impl Sound {
    /// Samples stay where they lie.
    pub fn load(asset: SharedBytes) -> Result<Sound, String> {
        let damaged = || "it is not a sound that this console made".to_owned();
        let (form, rate, mut length, payload) = Form::parts((*asset).as_ref()).ok_or_else(damaged)?;
        let medium = match form {
            Form::Score => {
                return Ok(Sound(Source::Score(Arc::new(postcard::from_bytes(payload).map_err(|_| damaged())?))));
            }
            Form::Mono => Medium::Mono(Payload(asset)),
            Form::Stereo => Medium::Stereo(Payload(asset)),
            Form::Ogg => Medium::Ogg(Payload(asset)),
            Form::Tracker => {
                let module = tracker::load(payload)?;
                length = (tracker::seconds(&module) * f64::from(rate)) as u64;
                Medium::Tracker(Arc::new(module))
            }
        };
        Ok(Sound(Source::Recording(Arc::new(Recording { rate, length, medium }))))
    }

    pub fn of_tone(tone: &Tone) -> Result<Sound, String> {
        tone.check()?;
        Ok(Sound(Source::Score(Arc::new(Score::of_tone(tone)))))
    }

    /// The length of one pass, without the releases that ring on after it.
    pub fn seconds(&self) -> f64 {
        match &self.0 {
            Source::Score(score) => f64::from(score.length) / f64::from(SAMPLE_RATE),
            Source::Recording(recording) => recording.length as f64 / f64::from(recording.rate),
        }
    }

    /// Its samples, as heard when it is played alone, for at most `frames` frames.
    pub fn render(&self, frames: usize) -> Vec<[i16; 2]> {
        let mut mixer = Mixer::default();
        let voice = mixer.play(self, Owner::default(), Playing::default());
        std::iter::from_fn(|| mixer.voice(voice).is_some().then(|| mixer.mix())).take(frames).flatten().collect()
    }

    /// Whether it costs as much to play as a whole band of voices.
    pub(crate) fn is_heavy(&self) -> bool {
        match &self.0 {
            Source::Score(score) => score.notes.len() > 64,
            Source::Recording(recording) => matches!(recording.medium, Medium::Ogg(_) | Medium::Tracker(_)),
        }
    }
}

impl PartialEq for Sound {
    fn eq(&self, other: &Sound) -> bool {
        match (&self.0, &other.0) {
            (Source::Score(one), Source::Score(other)) => Arc::ptr_eq(one, other),
            (Source::Recording(one), Source::Recording(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}
