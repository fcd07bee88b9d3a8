//! The sound designer, which edits a synth patch.

pub mod designer;
pub mod patch;
pub mod presets;

use super::easel::controls::{self, Keys, button};
use super::editor::{Desk, Editor};
use designer::Designer;
use egui::{Key, Ui};
use patch::Patch;
use sandpit_mixer::{FRAME_SAMPLES, Sound};
use sandpit_window::Stage;
use sandpit_window::look::icon;

/// Ten seconds are enough to judge a sound by.
const MOST_FRAMES_HEARD: usize = 600;

pub const FIRST_PATCH: &str = presets::SOUNDS[0].1;

#[derive(Default)]
pub struct SoundDesigner {
    patch: Patch,
    designer: Designer,
    /// Changed by a slider that is still held.
    is_turning: bool,
}

pub fn render(sound: &Sound) -> Vec<[i16; 2]> {
    sound.render(MOST_FRAMES_HEARD)
}

pub fn audition(stage: &mut Stage, samples: &[[i16; 2]]) {
    let frame = |samples: &[_]| std::array::from_fn(|index| samples.get(index).copied().unwrap_or_default());
    stage.sound.audition(samples.chunks(FRAME_SAMPLES).map(frame).collect());
}

/// A game keeps its patches as data too.
pub fn patch_of_json(json: &str) -> Option<String> {
    toml::to_string(&serde_json::from_str::<toml::Table>(json).ok()?).ok()
}

impl Editor for SoundDesigner {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        Patch::of_file(bytes).map(|patch| self.patch = patch)
    }

    fn bytes(&self) -> Vec<u8> {
        self.patch.text().into()
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let keys = Keys::new(ui, desk);
        let before = self.patch.tone.clone();
        let first_line = ui.horizontal(|ui| {
            let play = button(ui, format!("{} Play", icon::PLAY), "Space") | keys.plain(Key::Space);
            ui.add_space(8.0);
            self.designer.wave_buttons(ui, &mut self.patch);
            play
        });
        self.designer.show(ui, &mut self.patch);
        self.is_turning |= self.patch.tone != before;
        let is_finished = !controls::is_held(ui) && std::mem::take(&mut self.is_turning);
        if is_finished || first_line.inner {
            audition(desk.stage, self.designer.samples(&self.patch));
        }
        is_finished
    }
}
