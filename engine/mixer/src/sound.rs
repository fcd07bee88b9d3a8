//! A sound or a piece of music that is ready to play, and the bytes that a cart holds it in.
//!
//! An asset is a header and then its payload. The header has the form and the rate in four bytes each, then the length
//! and the two ends of a loop in eight, all little-endian.

use std::ops::Range;
use std::sync::Arc;

use crate::recording::{HEADER, Medium, Payload, Recording};
use crate::{Mixer, Owner, Playing, SAMPLE_RATE, Score, SharedBytes, Tone, tracker};

/// What an asset's payload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A [`Score`], and then its curves if it has any, in postcard.
    Score,
    /// 16-bit samples, little-endian.
    Mono,
    Stereo,
    /// An Ogg Vorbis, MP3 or FLAC file of one or two channels.
    Packed,
    /// A MOD, XM, S3M or IT file.
    Tracker,
}

impl Form {
    const ALL: [Form; 5] = [Form::Score, Form::Mono, Form::Stereo, Form::Packed, Form::Tracker];

    /// The asset for a payload of `length` samples at `rate` a second.
    pub fn asset(self, rate: u32, length: u64, payload: &[u8]) -> Vec<u8> {
        self.looping_asset(rate, length, 0..u64::MAX, payload)
    }

    /// The same, for one that repeats only these samples when it loops.
    pub fn looping_asset(self, rate: u32, length: u64, own_loop: Range<u64>, payload: &[u8]) -> Vec<u8> {
        let counts = [length, own_loop.start, own_loop.end].map(u64::to_le_bytes);
        [&(self as u32).to_le_bytes()[..], &rate.to_le_bytes(), counts.as_flattened(), payload].concat()
    }
}

/// What [`Form::looping_asset`] was given.
struct Parts<'a> {
    form: Form,
    rate: u32,
    length: u64,
    own_loop: Range<u64>,
    payload: &'a [u8],
}

impl Parts<'_> {
    fn of(asset: &[u8]) -> Option<Parts<'_>> {
        let (header, payload) = asset.split_first_chunk::<HEADER>()?;
        let [form_and_rate, length, start, end] =
            std::array::from_fn(|at| u64::from_le_bytes(header.as_chunks().0[at]));
        let form = *Form::ALL.get(form_and_rate as u32 as usize)?;
        Some(Parts { form, rate: (form_and_rate >> 32) as u32, length, own_loop: start..end, payload })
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
        let Parts { form, payload, .. } = Parts::of(asset)?;
        Some(match form {
            Form::Score => Cost { nanoseconds: payload.len(), bytes: payload.len() },
            Form::Mono | Form::Stereo | Form::Packed => Cost::default(),
            Form::Tracker => {
                let tracker::Weight { cells, sample_bytes, searched_rows } =
                    tracker::weigh(payload).unwrap_or_default();
                let nanoseconds = 200 * cells + sample_bytes / 2 + searched_rows / 2;
                Cost { nanoseconds, bytes: (128 * cells).max(sample_bytes) }
            }
        })
    }
}

impl Score {
    pub fn asset(&self) -> Vec<u8> {
        let payload =
            if self.curves.is_empty() { postcard::to_stdvec(self) } else { postcard::to_stdvec(&(self, &self.curves)) };
        let payload = payload.expect("a score has nothing that postcard cannot write");
        Form::Score.asset(SAMPLE_RATE, self.length.into(), &payload)
    }

    fn read(payload: &[u8]) -> postcard::Result<Score> {
        let (score, rest) = postcard::take_from_bytes(payload)?;
        Ok(if rest.is_empty() { score } else { Score { curves: postcard::from_bytes(rest)?, ..score } })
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
        let Parts { form, rate, mut length, own_loop, payload } = Parts::of((*asset).as_ref()).ok_or_else(damaged)?;
        let medium = match form {
            Form::Score => return Score::read(payload).map(Sound::of_score).map_err(|_| damaged()),
            Form::Mono => Medium::Mono(Payload(asset)),
            Form::Stereo => Medium::Stereo(Payload(asset)),
            Form::Packed => Medium::Packed(Payload(asset)),
            Form::Tracker => {
                let module = tracker::load(payload)?;
                length = (tracker::seconds(&module) * f64::from(rate)) as u64;
                Medium::Tracker(Arc::new(module))
            }
        };
        Ok(Sound(Source::Recording(Arc::new(Recording { rate, length, own_loop, medium }))))
    }

    pub fn of_tone(tone: &Tone) -> Result<Sound, String> {
        tone.check()?;
        Ok(Sound::of_score(Score::of_tone(tone)))
    }

    pub fn of_score(score: Score) -> Sound {
        Sound(Source::Score(Arc::new(score)))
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

    /// Whether a player would take the two for one, though each was loaded or made by itself. A game often leaves
    /// a tone's pitch and volume to chance, so those may differ.
    pub(crate) fn is_like(&self, other: &Sound) -> bool {
        match (&self.0, &other.0) {
            _ if self == other => true,
            (Source::Score(one), Source::Score(other)) if one.notes.len() == one.tones.len() => {
                let timbre = |tone: &Tone| (tone.wave, tone.seconds, tone.envelope);
                one.notes.len() == other.notes.len() && one.tones.iter().map(timbre).eq(other.tones.iter().map(timbre))
            }
            (Source::Score(one), Source::Score(other)) => one == other,
            (Source::Recording(one), Source::Recording(other)) => {
                let place = |recording: &Recording| match &recording.medium {
                    Medium::Mono(bytes) | Medium::Stereo(bytes) | Medium::Packed(bytes) => {
                        Some(bytes.as_ref().as_ptr())
                    }
                    Medium::Tracker(_) => None,
                };
                one.length == other.length && place(one) == place(other)
            }
            _ => false,
        }
    }

    /// Whether it costs as much to play as a whole band of voices.
    pub(crate) fn is_heavy(&self) -> bool {
        match &self.0 {
            Source::Score(score) => score.notes.len() > 64,
            Source::Recording(recording) => matches!(recording.medium, Medium::Packed(_) | Medium::Tracker(_)),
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
