//! What a player hears of a game whose frames are taken back and played again.
//!
//! A sound that has been heard cannot be taken back. So the listener plays voices of its own, each of which follows one
//! of the game's. A sound that comes at another frame the second time is given the voice that is playing it already.

use super::{Mixer, VoiceId};
use crate::{Owner, Sound, SoundFrame, Voice};

/// Sounds that are alike and begin within this many frames of each other, in two plays, are taken for one.
const LEEWAY: u64 = 20;
/// How a sound that never came after all is let go.
const FADE_SECONDS: f32 = 0.1;

/// While nothing is taken back, it gives the very samples that the game's mixer does.
pub struct Listener {
    mixer: Mixer,
    echoes: Vec<Echo>,
    heard_until: u64,
}

/// One sound of the game's, as the listener has it. It outlasts its voice, so that it is not played again.
struct Echo {
    sound: Sound,
    owner: Owner,
    /// The frame at which the game began it.
    began: u64,
    /// The game's voice, unless that frame has been taken back.
    original: Option<VoiceId>,
    own: VoiceId,
    is_heard: bool,
    /// Its own voice has been stopped, or never started, and so should play if the game's does.
    is_silenced: bool,
}

impl Mixer {
    /// Each with whether it is music.
    fn voices(&self) -> impl Iterator<Item = (VoiceId, &Voice, bool)> {
        let sounds = self.sounds.iter().map(|(id, voice)| (*id, voice, false));
        sounds.chain(self.tracks.iter().map(|(id, voice)| (*id, voice, true)))
    }

    /// Unlike [`Mixer::voice`], it finds one that is cut too.
    fn any_voice(&mut self, wanted: VoiceId) -> Option<&mut Voice> {
        self.sounds.iter_mut().chain(&mut self.tracks).find(|(id, _)| *id == wanted).map(|(_, voice)| voice)
    }

    fn add(&mut self, id: VoiceId, voice: Voice, is_music: bool) {
        if is_music { &mut self.tracks } else { &mut self.sounds }.push((id, voice));
    }
}

impl Listener {
    /// For a game that has come to the end of this frame.
    pub fn new(frame: u64) -> Listener {
        Listener { mixer: Mixer::default(), echoes: Vec::new(), heard_until: frame }
    }

    /// Takes in a frame of the game, whose mixer is so just before it mixes that. It gives the frame's samples, unless
    /// a frame of that number has been heard already.
    pub fn hear(&mut self, game: &Mixer, frame: u64) -> Option<SoundFrame> {
        let is_new = frame > self.heard_until;
        for (id, voice, is_music) in game.voices() {
            let known = self.echoes.iter().position(|echo| echo.original == Some(id));
            let at = known.or_else(|| self.recognize(id, voice, frame));
            // A sound that comes late is heard from its start. Music must keep the game's time, and so joins in.
            let from_its_start = !voice.has_sounded() && (is_new || !is_music);
            let at = at.unwrap_or_else(|| self.begin(id, voice, is_music, frame, from_its_start));
            let echo = &mut self.echoes[at];
            match self.mixer.any_voice(echo.own) {
                Some(own) => {
                    own.follow(voice);
                    echo.is_silenced = voice.stopping;
                }
                None if is_new && echo.is_silenced && !voice.stopping => {
                    self.mixer.add(echo.own, voice.fading_in(), is_music);
                    echo.is_silenced = false;
                }
                None => {}
            }
        }
        is_new.then(|| self.mix(frame))
    }

    /// Finds the sound of an earlier play that this voice is, and has that follow it.
    fn recognize(&mut self, id: VoiceId, voice: &Voice, frame: u64) -> Option<usize> {
        let distance = |echo: &Echo| echo.began.abs_diff(frame);
        let could_be = |echo: &Echo| {
            let is_near = echo.original.is_none() && distance(echo) <= LEEWAY;
            is_near && echo.owner == voice.owner && echo.sound.is_like(&voice.sound)
        };
        let candidates = self.echoes.iter_mut().enumerate().filter(|(_, echo)| could_be(echo));
        let (at, echo) = candidates.min_by_key(|(_, echo)| distance(echo))?;
        (echo.original, echo.began) = (Some(id), frame);
        Some(at)
    }

    fn begin(&mut self, id: VoiceId, voice: &Voice, is_music: bool, frame: u64, from_its_start: bool) -> usize {
        let own = self.mixer.next_id();
        if from_its_start {
            self.mixer.add(own, voice.clone(), is_music);
        }
        self.echoes.push(Echo {
            sound: voice.sound.clone(),
            owner: voice.owner,
            began: frame,
            original: Some(id),
            own,
            is_heard: false,
            is_silenced: !from_its_start,
        });
        self.echoes.len() - 1
    }

    fn mix(&mut self, frame: u64) -> SoundFrame {
        let has_not_come = |echo: &mut Echo| echo.original.is_none() && echo.began + LEEWAY < frame;
        for echo in self.echoes.extract_if(.., has_not_come) {
            self.mixer.voice(echo.own).into_iter().for_each(|voice| voice.stop(FADE_SECONDS));
        }
        self.echoes.iter_mut().for_each(|echo| echo.is_heard = true);
        self.heard_until = frame;
        self.mixer.mix()
    }

    /// Says that the frames after this one are taken back.
    pub fn take_back(&mut self, frame: u64) {
        self.echoes.iter_mut().filter(|echo| echo.began > frame).for_each(|echo| echo.original = None);
        for unheard in self.echoes.extract_if(.., |echo| echo.original.is_none() && !echo.is_heard) {
            self.mixer.sounds.retain(|(id, _)| *id != unheard.own);
        }
    }

    /// Says that a frame will never be taken back. The game's mixer is as [`Listener::hear`] had it.
    pub fn confirm(&mut self, game: &Mixer, frame: u64) {
        let is_over = |id| game.voices().all(|(playing, ..)| playing != id);
        self.echoes.retain(|echo| echo.began > frame || !echo.original.is_some_and(is_over));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FRAME_SAMPLES, Playing, Tone, Wave};

    type Play<'p> = &'p dyn Fn(u64, &mut Mixer);

    /// Made anew each time, as `$audio.tone` does.
    fn beep(frequency: f32, seconds: f32) -> Sound {
        Sound::of_tone(&Tone { wave: Wave::Sine, frequency, seconds: Some(seconds), ..Tone::default() }).unwrap()
    }

    fn beep_at(when: u64, seconds: f32) -> impl Fn(u64, &mut Mixer) {
        move |frame, mixer| {
            if frame == when {
                mixer.play(&beep(220.0, seconds), Owner(0), Playing::default());
            }
        }
    }

    fn alone(play: Play) -> Vec<SoundFrame> {
        let mut mixer = Mixer::default();
        let frame = |frame| {
            play(frame, &mut mixer);
            mixer.mix()
        };
        (1..=90).map(frame).collect()
    }

    /// Plays a guess as far as frame 18, goes back to frame 8, and then plays the truth.
    fn heard(guess: Play, truth: Play) -> Vec<SoundFrame> {
        let (mut listener, mut heard) = (Listener::new(0), Vec::new());
        let mut run = |listener: &mut Listener, mut mixer: Mixer, play: Play, frames: std::ops::RangeInclusive<u64>| {
            for frame in frames {
                play(frame, &mut mixer);
                heard.extend(listener.hear(&mixer, frame));
                if !(9..=18).contains(&frame) {
                    listener.confirm(&mixer, frame);
                }
                mixer.mix();
            }
            mixer
        };
        let foothold = run(&mut listener, Mixer::default(), guess, 1..=8);
        run(&mut listener, foothold.clone(), guess, 9..=18);
        listener.take_back(8);
        run(&mut listener, foothold, truth, 9..=90);
        assert!(listener.echoes.len() <= 1, "what is over is forgotten");
        heard
    }

    fn sounding(frames: &[SoundFrame]) -> Vec<u64> {
        (1..).zip(frames).filter(|(_, samples)| **samples != [[0; 2]; FRAME_SAMPLES]).map(|(frame, _)| frame).collect()
    }

    fn steepest(frames: &[SoundFrame]) -> u16 {
        frames.as_flattened().windows(2).map(|pair| pair[0][0].abs_diff(pair[1][0])).max().unwrap()
    }

    #[test]
    fn a_sound_that_was_guessed_too_early_or_too_late_is_heard_once_and_whole() {
        for (seconds, truly_at) in [0.02, 0.5].into_iter().flat_map(|it| [10, 14, 17, 25].map(|frame| (it, frame))) {
            let guess = beep_at(14, seconds);
            assert!(heard(&guess, &beep_at(truly_at, seconds)) == alone(&guess), "{seconds} s at frame {truly_at}");
        }
    }

    #[test]
    fn a_sound_that_was_not_guessed_is_heard_from_its_start() {
        assert!(heard(&|_, _| {}, &beep_at(10, 0.02)) == alone(&beep_at(19, 0.02)));
    }

    #[test]
    fn each_of_many_like_sounds_is_heard() {
        let beeps =
            |at: &'static [u64]| move |frame, mixer: &mut _| at.iter().for_each(|&it| beep_at(it, 0.02)(frame, mixer));
        assert!(heard(&beeps(&[10, 15]), &beeps(&[12, 17, 22, 27])) == alone(&beeps(&[10, 15, 22, 27])));
    }

    #[test]
    fn a_sound_that_never_comes_fades_away() {
        let heard = heard(&beep_at(14, 5.0), &|_, _| {});
        assert_eq!(sounding(&heard), Vec::from_iter(14..=40));
        assert!(steepest(&heard) <= steepest(&alone(&beep_at(14, 5.0))));
    }

    #[test]
    fn a_sound_that_was_guessed_too_early_stops_when_the_game_stops_it() {
        let truth = |frame, mixer: &mut Mixer| match frame {
            30 => mixer.stop_sounds(Owner(0), 0.0),
            _ => beep_at(20, 5.0)(frame, mixer),
        };
        assert_eq!(sounding(&heard(&beep_at(14, 5.0), &truth)), Vec::from_iter(14..=30));
    }

    #[test]
    fn music_that_was_wrongly_stopped_or_not_started_joins_in_where_the_game_has_it() {
        let music = |from, until| {
            move |frame, mixer: &mut Mixer| {
                if frame == from {
                    mixer.play_music(&beep(110.0, 5.0), Owner(0), Playing::default());
                } else if frame == until {
                    mixer.stop_music(0.0);
                }
            }
        };
        for (guess, truth) in [(music(2, 12), music(2, 100)), (music(100, 100), music(11, 100))] {
            let (heard, truth) = (heard(&guess, &truth), alone(&truth));
            assert!(heard[19..] == truth[19..]);
            assert!(steepest(&heard) <= steepest(&truth) + steepest(&truth) / 10);
        }
    }
}
