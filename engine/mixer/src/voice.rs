//! One sound that is playing, with its volume, pitch and pan. No change to it is sudden enough to click.

mod portable;

pub use portable::PortableVoice;

use crate::recording::RecordingPlayer;
use crate::score::ScorePlayer;
use crate::sound::Source;
use crate::{FRAME_SAMPLES, Sound, Stereo, balance, to_samples};

/// The samples over which a recording that starts or ends away from silence is eased in or out: 2 ms.
pub const EASE: usize = 96;

/// A frame, and the little that can spill over into the next.
pub type Span = [Stereo; FRAME_SAMPLES + EASE];

const LOUDEST: f32 = 4.0;
const PITCH_RANGE: f32 = 16.0;

/// Who started a voice: 0 for the game, and each mod's own number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner(pub u32);

/// How to play a sound. Values out of range are taken as the nearest in range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playing {
    pub volume: f32,
    /// A factor: 2 is an octave up.
    pub pitch: f32,
    /// From -1, the left, to 1.
    pub pan: f32,
    pub looped: bool,
    /// The second that a loop goes back to, if not the sound's own choice.
    pub loop_start: Option<f32>,
    /// Seconds to fade in over.
    pub fade: f32,
}

impl Default for Playing {
    fn default() -> Playing {
        Playing { volume: 1.0, pitch: 1.0, pan: 0.0, looped: false, loop_start: None, fade: 0.0 }
    }
}

#[derive(Clone)]
enum Player {
    Score(ScorePlayer),
    Recording(RecordingPlayer),
}

#[derive(Clone)]
pub struct Voice {
    pub(crate) sound: Sound,
    pub(crate) owner: Owner,
    pub(crate) looped: bool,
    pub(crate) stopping: bool,
    player: Player,
    pitch: f32,
    pan: f32,
    /// It moves to `target` in even steps over the frames that are left.
    volume: f32,
    target: f32,
    frames_left: u32,
    /// The gains that the last frame ended at. Until the voice has been heard there are none.
    gains: Option<Stereo>,
}

impl Voice {
    pub(crate) fn new(sound: &Sound, owner: Owner, how: Playing) -> Voice {
        let player = match &sound.0 {
            Source::Score(score) => {
                let loop_start = how.looped.then(|| how.loop_start.map_or(score.loop_start, to_samples));
                Player::Score(ScorePlayer::new(score.clone(), loop_start))
            }
            Source::Recording(recording) => {
                let from = |second: f32| (f64::from(second) * f64::from(recording.rate) + 0.5) as u64..u64::MAX;
                let looped = how.loop_start.map_or(recording.own_loop.clone(), from);
                Player::Recording(RecordingPlayer::new(recording.clone(), how.looped.then_some(looped)))
            }
        };
        let mut voice = Voice {
            sound: sound.clone(),
            owner,
            looped: how.looped,
            stopping: false,
            player,
            pitch: 1.0,
            pan: 0.0,
            volume: 0.0,
            target: 0.0,
            frames_left: 0,
            gains: None,
        };
        voice.set_pitch(how.pitch);
        voice.set_pan(how.pan);
        voice.set_volume(how.volume, how.fade);
        voice
    }

    pub fn set_volume(&mut self, volume: f32, fade_seconds: f32) {
        if !self.stopping {
            self.fade_to(within(volume, 0.0, LOUDEST), fade_seconds);
        }
    }

    pub fn set_pitch(&mut self, pitch: f32) {
        self.pitch = within(pitch, 1.0 / PITCH_RANGE, PITCH_RANGE);
    }

    pub fn set_pan(&mut self, pan: f32) {
        self.pan = within(pan, -1.0, 1.0);
    }

    /// Goes to a sample of a score. A recording plays on as it was.
    pub fn seek(&mut self, position: u32) {
        if let Player::Score(player) = &mut self.player {
            player.seek(position);
        }
    }

    pub fn stop(&mut self, fade_seconds: f32) {
        self.stopping = true;
        self.fade_to(0.0, fade_seconds);
    }

    fn fade_to(&mut self, volume: f32, seconds: f32) {
        self.target = volume;
        self.frames_left = to_samples(seconds).div_ceil(FRAME_SAMPLES as u32);
        if self.frames_left == 0 {
            self.volume = volume;
        }
    }

    /// Takes on another's volume, pitch and pan, and stops if that does. It keeps its own place in its sound.
    pub(crate) fn follow(&mut self, other: &Voice) {
        (self.pitch, self.pan, self.stopping) = (other.pitch, other.pan, other.stopping);
        (self.volume, self.target, self.frames_left) = (other.volume, other.target, other.frames_left);
    }

    /// A copy that rises from silence in its next frame.
    pub(crate) fn fading_in(&self) -> Voice {
        Voice { gains: Some([0.0; 2]), ..self.clone() }
    }

    pub(crate) fn has_sounded(&self) -> bool {
        self.gains.is_some()
    }

    /// Whether it was stopped before anyone could hear it.
    pub(crate) fn is_stillborn(&self) -> bool {
        self.stopping && self.gains.is_none() && self.frames_left == 0
    }

    /// Whether this frame is its last because it was stopped.
    pub(crate) fn is_cut(&self) -> bool {
        self.stopping && self.frames_left == 0
    }

    /// Adds a frame to `mix`, and says whether there will be more.
    pub(crate) fn add_to(&mut self, mix: &mut Span) -> bool {
        let mut own: Span = [[0.0; 2]; _];
        let has_more = match &mut self.player {
            Player::Score(player) => player.add_to(&mut own[..FRAME_SAMPLES], self.pitch),
            Player::Recording(player) => {
                let count = player.write_to(&mut own[..FRAME_SAMPLES], self.pitch);
                if self.gains.is_none() {
                    let first = own[0];
                    add_dying_offset(&mut own[..count.min(EASE)], first.map(|side| -side));
                }
                // Which sample was the last is only known in the frame after it, if that ended a frame.
                let last = count.checked_sub(1).map_or(player.last_heard, |last| own[last]);
                player.last_heard = last;
                if count < FRAME_SAMPLES {
                    add_dying_offset(&mut own[count..][..EASE], last);
                }
                count == FRAME_SAMPLES
            }
        };
        let gains = |voice: &Voice| balance(voice.pan).map(|side| side * voice.volume);
        let from = self.gains.unwrap_or(gains(self));
        if self.frames_left > 0 {
            self.volume += (self.target - self.volume) / self.frames_left as f32;
            self.frames_left -= 1;
        }
        let to = gains(self);
        self.gains = Some(to);
        let slope = [0, 1].map(|side| (to[side] - from[side]) / FRAME_SAMPLES as f32);
        for ((mix, own), index) in mix.iter_mut().zip(own).zip(0i32..) {
            let index = index.min(FRAME_SAMPLES as i32) as f32;
            *mix = [0, 1].map(|side| mix[side] + own[side] * (from[side] + slope[side] * index));
        }
        has_more && !self.is_cut()
    }
}

fn add_dying_offset(samples: &mut [Stereo], offset: Stereo) {
    let count = samples.len() as f32;
    for (sample, index) in samples.iter_mut().zip(0u8..) {
        let left = 1.0 - f32::from(index) / count;
        *sample = [sample[0] + offset[0] * left, sample[1] + offset[1] * left];
    }
}

fn within(value: f32, low: f32, high: f32) -> f32 {
    if value.is_nan() { low } else { value.clamp(low, high) }
}
