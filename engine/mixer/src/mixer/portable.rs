//! The mixer as a state file holds it.

use super::{HEAVY_VOICES, Mixer, VOICES, VoiceId};
use crate::voice::PortableVoice;
use crate::{Sound, Stereo, Voice};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct PortableMixer {
    sounds: Vec<(u64, PortableVoice)>,
    tracks: Vec<(u64, PortableVoice)>,
    started: u64,
    spill: Vec<Stereo>,
    limiter_gain: f32,
}

impl Mixer {
    /// A voice names its sound by its place among the `loaded` ones.
    pub fn to_portable(&self, loaded: &[Sound]) -> PortableMixer {
        let describe = |voices: &[(VoiceId, Voice)]| {
            voices.iter().filter_map(|(id, voice)| Some((id.0, voice.to_portable(loaded)?))).collect()
        };
        PortableMixer {
            sounds: describe(&self.sounds),
            tracks: describe(&self.tracks),
            started: self.started,
            spill: self.spill.to_vec(),
            limiter_gain: self.limiter_gain,
        }
    }

    /// `None` for one that no game could have come to.
    pub fn from_portable(portable: &PortableMixer, loaded: &[Sound]) -> Option<Mixer> {
        // Each voice that is cut has a last frame beside the one that took its place.
        let build = |voices: &[(u64, PortableVoice)], most: usize| -> Option<Vec<_>> {
            let voices = voices.iter().take(2 * most);
            voices.map(|(id, voice)| Some((VoiceId(*id), Voice::from_portable(voice, loaded)?))).collect()
        };
        Some(Mixer {
            sounds: build(&portable.sounds, VOICES)?,
            tracks: build(&portable.tracks, HEAVY_VOICES)?,
            started: Some(portable.started).filter(|&started| started < 1 << 62)?,
            spill: portable.spill.as_slice().try_into().ok()?,
            limiter_gain: Some(portable.limiter_gain).filter(|gain| (0.0..=1.0).contains(gain))?,
        })
    }
}
