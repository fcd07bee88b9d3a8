//! The sound designer, which edits a synth patch and keeps the comments and layers in its file.

use super::editor::{Desk, Editor};
use egui::{Key, Rect, Ui, pos2, vec2};
use sandpit_mixer::{FRAME_SAMPLES, Sound, Tone, Wave};
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, Row, colour, icon};
use toml_edit::{DocumentMut, Item};

/// Ten seconds are enough to judge a sound by.
const MOST_FRAMES_HEARD: usize = 600;

pub const FIRST_PATCH: &str = PRESETS[0].1;

const PRESETS: [(&str, &str); 6] = [
    (
        "Coin",
        "wave = \"square\"\nfrequency = 988\nseconds = 0.14\nvolume = 0.3\narpeggio = [0, 5, 5]\nenvelope = { release = 0.1 }\n",
    ),
    (
        "Jump",
        "wave = \"square\"\nfrequency = 220\nseconds = 0.16\nvolume = 0.3\nslide = 440\nduty = 0.25\nenvelope = { release = 0.04 }\n",
    ),
    (
        "Laser",
        "wave = \"saw\"\nfrequency = 1400\nseconds = 0.18\nvolume = 0.3\nslide = -1200\nenvelope = { decay = 0.18, sustain = 0.1 }\n",
    ),
    (
        "Hit",
        "wave = \"noise\"\nfrequency = 1800\nseconds = 0.1\nvolume = 0.5\nslide = -1400\nenvelope = { decay = 0.1, sustain = 0 }\n",
    ),
    (
        "Blast",
        "wave = \"noise\"\nfrequency = 700\nseconds = 0.7\nvolume = 0.7\nslide = -620\nlowpass = 2400\nenvelope = { decay = 0.7, sustain = 0 }\n",
    ),
    (
        "Power",
        "wave = \"triangle\"\nfrequency = 330\nseconds = 0.45\nvolume = 0.6\nslide = 330\narpeggio = [0, 4, 7]\nenvelope = { release = 0.15 }\n",
    ),
];

const ARPEGGIOS: [(&str, &[f32]); 6] = [
    ("None", &[]),
    ("Fourth", &[0.0, 5.0, 5.0]),
    ("Fifth", &[0.0, 7.0]),
    ("Octave", &[0.0, 12.0]),
    ("Major", &[0.0, 4.0, 7.0]),
    ("Minor", &[0.0, 3.0, 7.0]),
];

/// A label, the field's place in the file, its ends, its step and its present value.
type Knob = (&'static str, &'static str, [f64; 2], f64, fn(&Tone) -> f32);

const KNOBS: [Knob; 14] = [
    ("Pitch", "frequency", [20.0, 2020.0], 4.0, |tone| tone.frequency),
    ("Slide", "slide", [-2000.0, 2000.0], 20.0, |tone| tone.slide),
    ("Seconds", "seconds", [0.02, 2.0], 0.02, |tone| tone.seconds.unwrap_or(Tone::USUAL_SECONDS)),
    ("Volume", "volume", [0.0, 1.0], 0.05, |tone| tone.volume),
    ("Duty", "duty", [0.05, 0.95], 0.05, |tone| tone.duty),
    ("Filter", "lowpass", [100.0, 12000.0], 100.0, |tone| tone.lowpass.unwrap_or(12000.0)),
    ("Pan", "pan", [-1.0, 1.0], 0.1, |tone| tone.pan),
    ("Attack", "envelope.attack", [0.0, 1.0], 0.01, |tone| tone.envelope.attack),
    ("Decay", "envelope.decay", [0.0, 1.0], 0.01, |tone| tone.envelope.decay),
    ("Sustain", "envelope.sustain", [0.0, 1.0], 0.05, |tone| tone.envelope.sustain),
    ("Release", "envelope.release", [0.0, 1.0], 0.01, |tone| tone.envelope.release),
    ("Vibrato", "vibrato.depth", [0.0, 12.0], 0.1, |tone| tone.vibrato.depth),
    ("Its rate", "vibrato.rate", [0.0, 40.0], 0.5, |tone| tone.vibrato.rate),
    ("Step", "step", [0.01, 0.3], 0.01, |tone| tone.step),
];

#[derive(Default)]
pub struct SoundDesigner {
    file: DocumentMut,
    tone: Tone,
    samples: Vec<[i16; 2]>,
    /// Changed by a slider that is still held.
    turning: bool,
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

impl SoundDesigner {
    fn set(&mut self, field: &str, value: impl Into<toml_edit::Value>) {
        let mut file = self.file.clone();
        *field.split('.').fold(file.as_item_mut(), |table, key| &mut table[key]) = Item::Value(value.into());
        self.turning |= self.load(file.to_string().as_bytes()).is_ok();
    }

    fn knobs(&mut self, ui: &mut Ui, knobs: &[Knob]) {
        for &(label, field, ends, step, read) in knobs {
            let value = read(&self.tone);
            if let Some(turned) = Row::new(label).value(value.to_string()).slider(ui, value.into(), ends, step) {
                self.set(field, turned);
            }
        }
    }

    fn arpeggio(&mut self, ui: &mut Ui) {
        let known = ARPEGGIOS.iter().position(|it| it.1 == self.tone.arpeggio);
        let steps = Row::new("Arpeggio").value(known.map_or("Its own", |index| ARPEGGIOS[index].0)).stepper(ui);
        if steps != 0 {
            let next = (known.unwrap_or_default() as i32 + steps).rem_euclid(ARPEGGIOS.len() as i32);
            self.set(
                "arpeggio",
                ARPEGGIOS[next as usize].1.iter().map(|&semitones| semitones as i64).collect::<toml_edit::Array>(),
            );
        }
    }

    fn paint_wave(&self, ui: &mut Ui) {
        let (_, rect) =
            ui.allocate_space(vec2(ui.available_width(), (ui.available_height() - 160.0).clamp(30.0, 140.0)));
        look::plate(ui.painter(), rect, colour::NIGHT);
        let inside = rect.shrink(3.0);
        let columns = self.samples.chunks(self.samples.len().div_ceil((inside.width() as usize).max(1)).max(1));
        for (samples, x) in columns.zip(0u16..) {
            let (low, high) =
                samples.iter().fold((0, 0), |(low, high), sample| (sample[0].min(low), sample[0].max(high)));
            let y = |sample: i16| (inside.center().y - f32::from(sample) / 32768.0 * inside.height() / 2.0).round();
            let left = inside.left() + f32::from(x);
            ui.painter().rect_filled(
                Rect::from_min_max(pos2(left, y(high)), pos2(left + 1.0, y(low) + 1.0)),
                0,
                colour::SEA,
            );
        }
    }
}

impl Editor for SoundDesigner {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        let tone = sandpit_import::parse_patch("", bytes).map_err(|report| report.message.to_string())?;
        let file =
            String::from_utf8_lossy(bytes).parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
        (self.samples, self.tone, self.file) = (render(&Sound::of_tone(&tone)?), tone, file);
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        self.file.to_string().into()
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let first_line = ui.horizontal(|ui| {
            let play = Button::new(format!("{} Play", icon::PLAY)).help("Space").show(ui).clicked();
            ui.add_space(8.0);
            for wave in Wave::ALL {
                if Button::new(look::sentence_case(wave.name())).on(self.tone.wave == wave).show(ui).clicked() {
                    self.set("wave", wave.name());
                }
            }
            play || ui.input(|input| input.key_pressed(Key::Space))
        });
        self.paint_wave(ui);
        ui.columns(2, |columns| {
            self.knobs(&mut columns[0], &KNOBS[..7]);
            self.knobs(&mut columns[1], &KNOBS[7..13]);
            self.arpeggio(&mut columns[1]);
            self.knobs(&mut columns[1], &KNOBS[13..]);
        });
        look::caption(ui, "Start again from");
        ui.horizontal(|ui| {
            for (name, patch) in PRESETS {
                self.turning |=
                    Button::new(name).at_least(40.0).show(ui).clicked() && self.load(patch.as_bytes()).is_ok();
            }
        });
        let finished = !ui.input(|input| input.pointer.any_down()) && std::mem::take(&mut self.turning);
        if finished || first_line.inner {
            audition(desk.stage, &self.samples);
        }
        finished
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_is_heard_and_every_knob_reaches_both_ends() {
        let mut designer = SoundDesigner::default();
        for (name, patch) in PRESETS {
            designer.load(patch.as_bytes()).unwrap();
            assert!(designer.samples.iter().any(|sample| sample[0] > 2000), "{name}");
        }
        designer.load("\u{feff}# Mine.\r\nwave = 'sine'\r\n".as_bytes()).unwrap();
        for (label, field, ends, _, read) in KNOBS {
            for end in ends.into_iter().rev() {
                designer.set(field, end);
                assert_eq!(read(&designer.tone), end as f32, "{label}");
            }
        }
        assert!(designer.file.to_string().contains("# Mine."));
    }
}
