//! What the speaker plays: the game, and over it whatever the workshop is trying out.

use crate::preferences::FULL_VOLUME;
use sandpit_mixer::SoundFrame;
use sandpit_peripherals::Speaker;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Sound {
    /// Opened with the first sound, so that the library leaves the sound card asleep.
    speaker: Option<Speaker>,
    audition: VecDeque<SoundFrame>,
    performer: Option<Box<dyn FnMut() -> Option<SoundFrame>>>,
}

impl Sound {
    /// Plays these frames from now on, in place of the last audition.
    pub fn audition(&mut self, frames: Vec<SoundFrame>) {
        self.audition = frames.into();
    }

    /// Asks for a frame at each tick, and plays it in place of the game's, until there is none.
    pub fn perform(&mut self, performer: impl FnMut() -> Option<SoundFrame> + 'static) {
        self.performer = Some(Box::new(performer));
    }

    pub(crate) fn is_auditioning(&self) -> bool {
        !self.audition.is_empty() || self.performer.is_some()
    }

    /// Plays one tick's worth.
    pub(crate) fn play(&mut self, game: Option<&SoundFrame>, volume: u8) {
        let performed = self.performer.as_mut().and_then(|performer| performer());
        self.performer.take_if(|_| performed.is_none());
        let game = performed.as_ref().or(game);
        let mut audition = self.audition.pop_front();
        if let (Some(audition), Some(game)) = (&mut audition, game) {
            for (sample, other) in audition.as_flattened_mut().iter_mut().zip(game.as_flattened()) {
                *sample = sample.saturating_add(*other);
            }
        }
        let Some(frame) = audition.as_ref().or(game) else { return };
        let speaker = self.speaker.get_or_insert_with(Speaker::new);
        // Squared, so that the steps of the slider sound even.
        speaker.set_volume((f32::from(volume) / f32::from(FULL_VOLUME)).powi(2));
        speaker.play(frame);
        if let Some(notice) = speaker.take_notice() {
            sandpit_report::eprint([&sandpit_report::Diagnostic::warning(notice)]);
        }
    }
}
