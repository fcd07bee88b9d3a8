//! Shares out the voices, and adds them up into frames.

mod listener;
mod portable;

pub use listener::Listener;
pub use portable::PortableMixer;

use crate::voice::{EASE, Span};
use crate::{FRAME_SAMPLES, FULL_SCALE, Owner, Playing, Sound, SoundFrame, Stereo, Voice};

/// How many sounds can play at once, besides the music.
pub const VOICES: usize = 32;

/// How many of those can be whole pieces of music, and how many old tracks can be fading under a new one.
const HEAVY_VOICES: usize = 4;

/// The limiter turns down over this many samples.
const LIMITER_ATTACK: usize = 32;

/// The limiter turns back up by this much a frame.
const LIMITER_RECOVERY: f32 = 0.02;

/// Names a voice for good: once that has ended, the name refers to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoiceId(pub u64);

#[derive(Clone)]
pub struct Mixer {
    /// Oldest first.
    sounds: Vec<(VoiceId, Voice)>,
    /// Oldest first. All but the last are fading out.
    tracks: Vec<(VoiceId, Voice)>,
    started: u64,
    /// What the last frame's voices left for this one.
    spill: [Stereo; EASE],
    limiter_gain: f32,
}

impl Default for Mixer {
    fn default() -> Mixer {
        Mixer { sounds: Vec::new(), tracks: Vec::new(), started: 0, spill: [[0.0; 2]; EASE], limiter_gain: 1.0 }
    }
}

impl Mixer {
    /// Starts a sound. If no voice is free it takes one from whoever has most: the oldest, and a looping one last.
    pub fn play(&mut self, sound: &Sound, owner: Owner, how: Playing) -> VoiceId {
        if sound.is_heavy() {
            make_room(&mut self.sounds, HEAVY_VOICES, |voice| voice.sound.is_heavy());
        }
        make_room(&mut self.sounds, VOICES, |_| true);
        let id = self.next_id();
        self.sounds.push((id, Voice::new(sound, owner, how)));
        id
    }

    /// Fades from the present track to this one. Asking again for the present track only sets its volume.
    pub fn play_music(&mut self, track: &Sound, owner: Owner, how: Playing) -> VoiceId {
        if let Some((id, voice)) = self.tracks.last_mut().filter(|(_, voice)| !voice.stopping && voice.sound == *track)
        {
            voice.set_volume(how.volume, how.fade);
            return *id;
        }
        self.stop_music(how.fade);
        make_room(&mut self.tracks, HEAVY_VOICES, |_| true);
        let id = self.next_id();
        self.tracks.push((id, Voice::new(track, owner, how)));
        id
    }

    pub fn stop_music(&mut self, fade_seconds: f32) {
        if let Some((_, voice)) = self.tracks.last_mut().filter(|(_, voice)| !voice.stopping) {
            voice.stop(fade_seconds);
        }
    }

    /// Stops the sounds that one owner started, but not its music.
    pub fn stop_sounds(&mut self, owner: Owner, fade_seconds: f32) {
        let owned = self.sounds.iter_mut().filter(|(_, voice)| voice.owner == owner && !voice.is_cut());
        owned.for_each(|(_, voice)| voice.stop(fade_seconds));
    }

    /// Stops everything that one owner started.
    pub fn silence(&mut self, owner: Owner) {
        let owned = self.sounds.iter_mut().chain(&mut self.tracks).filter(|(_, voice)| voice.owner == owner);
        owned.for_each(|(_, voice)| voice.stop(0.0));
    }

    /// The voice, if it is still playing.
    pub fn voice(&mut self, wanted: VoiceId) -> Option<&mut Voice> {
        let mut voices = self.sounds.iter_mut().chain(&mut self.tracks);
        voices.find(|(id, voice)| *id == wanted && !voice.is_cut()).map(|(_, voice)| voice)
    }

    /// The next frame's samples.
    pub fn mix(&mut self) -> SoundFrame {
        if self.sounds.is_empty() && self.tracks.is_empty() && self.spill[0] == [0.0; 2] {
            self.limiter_gain = 1.0;
            return [[0; 2]; FRAME_SAMPLES];
        }
        let mut mix: Span = [[0.0; 2]; _];
        mix[..EASE].copy_from_slice(&self.spill);
        for voices in [&mut self.sounds, &mut self.tracks] {
            voices.retain_mut(|(_, voice)| !voice.is_stillborn() && voice.add_to(&mut mix));
        }
        self.spill.copy_from_slice(&mix[FRAME_SAMPLES..]);
        self.limit(&mix[..FRAME_SAMPLES])
    }

    /// Turns a frame down if it would clip. Anything quieter passes through exactly.
    fn limit(&mut self, mix: &[Stereo]) -> SoundFrame {
        // The bits of numbers that are not negative are ordered as the numbers are, and compare faster.
        let peak = mix.as_flattened().iter().map(|side| side.abs().to_bits()).fold(1f32.to_bits(), u32::max);
        let from = self.limiter_gain;
        self.limiter_gain = (1.0 / f32::from_bits(peak)).min(from + LIMITER_RECOVERY);
        let ramp = if self.limiter_gain < from { LIMITER_ATTACK } else { FRAME_SAMPLES };
        let slope = (self.limiter_gain - from) / ramp as f32;
        std::array::from_fn(|index| {
            let gain = (from + slope * index.min(ramp) as f32) * FULL_SCALE;
            mix[index].map(|side| (side * gain + 0.5f32.copysign(side)) as i16)
        })
    }

    fn next_id(&mut self) -> VoiceId {
        self.started += 1;
        VoiceId(self.started)
    }
}

/// Leaves fewer than `limit` of the voices that `counts` picks. One that is cut has a last frame in which to fade.
fn make_room(voices: &mut Vec<(VoiceId, Voice)>, limit: usize, counts: impl Fn(&Voice) -> bool) {
    voices.retain(|(_, voice)| !voice.is_stillborn());
    let rivals = || voices.iter().map(|(_, voice)| voice).enumerate().filter(|(_, v)| !v.is_cut() && counts(v));
    if rivals().count() < limit {
        return;
    }
    let mut shares: Vec<(Owner, usize)> = Vec::new();
    for (_, voice) in rivals() {
        match shares.iter_mut().find(|(owner, _)| *owner == voice.owner) {
            Some((_, share)) => *share += 1,
            None => shares.push((voice.owner, 1)),
        }
    }
    let greediest = shares.iter().max_by_key(|(_, share)| share).map(|&(owner, _)| owner);
    let victim = rivals().min_by_key(|(_, voice)| (Some(voice.owner) != greediest, !voice.stopping, voice.looped));
    if let Some((index, _)) = victim {
        voices[index].1.stop(0.0);
    }
}
