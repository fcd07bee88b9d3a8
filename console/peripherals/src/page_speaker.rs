//! Hands each frame's sound to the page that the console runs in.

use sandpit_mixer::SoundFrame;

#[derive(Default)]
pub struct PageSpeaker {
    volume: f32,
}

impl PageSpeaker {
    pub fn new() -> PageSpeaker {
        PageSpeaker::default()
    }

    pub fn play(&mut self, frame: &SoundFrame) {
        let samples: Vec<f32> = frame.as_flattened().iter().map(|&it| f32::from(it) / 32768.0 * self.volume).collect();
        sandpit_page::send("sound", bytemuck::cast_slice(&samples));
    }

    pub fn set_volume(&mut self, volume: f32) {
        self.volume = volume.clamp(0.0, 1.0);
    }

    /// A browser tells a page nothing of the sound card.
    pub fn take_notice(&mut self) -> Option<String> {
        None
    }
}
