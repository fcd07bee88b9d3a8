//! A voice as a state file holds it.

use super::{LOUDEST, Player, Voice, within};
use crate::recording::{RecordingPlace, RecordingPlayer};
use crate::score::{ScorePlace, ScorePlayer};
use crate::sound::Source;
use crate::{Owner, Playing, Score, Sound, Stereo};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct PortableVoice {
    sound: Named,
    place: Place,
    owner: u32,
    looped: bool,
    stopping: bool,
    pitch: f32,
    pan: f32,
    volume: f32,
    target: f32,
    frames_left: u32,
    gains: Option<Stereo>,
}

#[derive(Serialize, Deserialize)]
enum Named {
    Loaded(usize),
    /// What `$audio.tone` made.
    Score(Score),
}

#[derive(Serialize, Deserialize)]
enum Place {
    Score(ScorePlace),
    Recording(RecordingPlace),
}

impl Voice {
    /// `None` for a recording whose file has been changed while it played.
    pub(crate) fn to_portable(&self, loaded: &[Sound]) -> Option<PortableVoice> {
        let sound = match (loaded.iter().position(|sound| *sound == self.sound), &self.sound.0) {
            (Some(position), _) => Named::Loaded(position),
            (None, Source::Score(score)) => Named::Score(Score::clone(score)),
            (None, Source::Recording(_)) => return None,
        };
        let place = match &self.player {
            Player::Score(player) => Place::Score(player.place()),
            Player::Recording(player) => Place::Recording(player.place()),
        };
        let Voice { owner: Owner(owner), looped, stopping, pitch, pan, volume, target, frames_left, gains, .. } = *self;
        Some(PortableVoice { sound, place, owner, looped, stopping, pitch, pan, volume, target, frames_left, gains })
    }

    pub(crate) fn from_portable(portable: &PortableVoice, loaded: &[Sound]) -> Option<Voice> {
        let sound = match &portable.sound {
            Named::Loaded(position) => loaded.get(*position)?.clone(),
            Named::Score(score) => {
                score.tones.iter().try_for_each(crate::Tone::check).ok()?;
                Sound(Source::Score(Arc::new(score.clone())))
            }
        };
        let player = match (&sound.0, &portable.place) {
            (Source::Score(score), Place::Score(place)) => Player::Score(ScorePlayer::at(score.clone(), place)?),
            (Source::Recording(recording), Place::Recording(place)) => {
                Player::Recording(RecordingPlayer::at(recording.clone(), place)?)
            }
            _ => return None,
        };
        let PortableVoice { owner, looped, stopping, pitch, pan, volume, target, frames_left, gains, .. } = *portable;
        Some(Voice {
            stopping,
            player,
            volume: within(volume, 0.0, LOUDEST),
            target: within(target, 0.0, LOUDEST),
            frames_left,
            gains,
            ..Voice::new(&sound, Owner(owner), Playing { pitch, pan, looped, ..Playing::default() })
        })
    }
}
