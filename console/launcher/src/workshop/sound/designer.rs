//! The controls of a patch, which the tracker shows for its instruments too.

use super::patch::Patch;
use super::presets::{INSTRUMENTS, SOUNDS};
use crate::workshop::easel::controls::{self, button, button_if, gap, strip};
use egui::{Rect, Ui, pos2, vec2};
use sandpit_mixer::{Sound, Tone, Wave};
use sandpit_window::look::{self, Button, Row, colour, icon};

const OPEN_FILTER: f32 = 12_000.0;
const MOST_LAYERS: usize = 7;
/// What lies under the picture of the wave.
const CONTROLS_HEIGHT: f32 = 160.0;

/// A label, the field's place in the file, its ends, its step and its present value.
type Knob = (&'static str, &'static str, [f64; 2], f64, fn(&Tone) -> f32);

const KNOBS: [Knob; 16] = [
    ("Pitch", "frequency", [20.0, 2020.0], 4.0, |tone| tone.frequency),
    ("Slide", "slide", [-2000.0, 2000.0], 20.0, |tone| tone.slide),
    ("Seconds", "seconds", [0.0, 2.0], 0.02, |tone| tone.seconds.unwrap_or(0.0)),
    ("Volume", "volume", [0.0, 1.0], 0.01, |tone| tone.volume),
    ("Duty", "duty", [0.05, 0.95], 0.025, |tone| tone.duty),
    ("Filter", "lowpass", [100.0, OPEN_FILTER as f64], 100.0, |tone| tone.lowpass.unwrap_or(OPEN_FILTER)),
    ("Pan", "pan", [-1.0, 1.0], 0.1, |tone| tone.pan),
    ("Delay", "delay", [0.0, 1.0], 0.01, |tone| tone.delay),
    ("Attack", "envelope.attack", [0.0, 1.0], 0.01, |tone| tone.envelope.attack),
    ("Decay", "envelope.decay", [0.0, 1.0], 0.01, |tone| tone.envelope.decay),
    ("Sustain", "envelope.sustain", [0.0, 1.0], 0.05, |tone| tone.envelope.sustain),
    ("Release", "envelope.release", [0.0, 1.0], 0.01, |tone| tone.envelope.release),
    ("Vibrato", "vibrato.depth", [0.0, 6.0], 0.05, |tone| tone.vibrato.depth),
    ("Its rate", "vibrato.rate", [0.0, 40.0], 0.5, |tone| tone.vibrato.rate),
    ("Its onset", "vibrato.attack", [0.0, 1.0], 0.02, |tone| tone.vibrato.attack),
    ("Arp step", "step", [0.01, 0.3], 0.01, |tone| tone.step),
];

#[derive(Default)]
pub struct Designer {
    /// Of the patch.
    part: usize,
    /// The tone that was last drawn, and its samples.
    drawn: Option<(Tone, Vec<[i16; 2]>)>,
    rolls: u32,
}

/// The first of a knob's positions for a field that can be left out means just that.
fn turn(patch: &mut Patch, part: usize, field: &str, value: f64) {
    match field {
        "seconds" if value == 0.0 => patch.unset(part, field),
        "lowpass" if value == f64::from(OPEN_FILTER) => patch.unset(part, field),
        _ => patch.set(part, field, value),
    }
}

impl Designer {
    pub fn samples(&mut self, patch: &Patch) -> &[[i16; 2]] {
        self.drawn.take_if(|drawn| drawn.0 != patch.tone);
        let render = || Sound::of_tone(&patch.tone).map(|sound| super::render(&sound)).unwrap_or_default();
        &self.drawn.get_or_insert_with(|| (patch.tone.clone(), render())).1
    }

    pub fn wave_buttons(&mut self, ui: &mut Ui, patch: &mut Patch) {
        self.part = self.part.min(patch.tone.layer.len());
        for wave in Wave::ALL {
            if Button::new(look::sentence_case(wave.name())).on(patch.part(self.part).wave == wave).show(ui).clicked() {
                patch.set(self.part, "wave", wave.name());
            }
        }
    }

    /// All but the wave's buttons.
    pub fn show(&mut self, ui: &mut Ui, patch: &mut Patch) {
        self.paint_wave(ui, patch);
        strip(ui, |ui| self.layers_and_arpeggio(ui, patch));
        ui.columns(2, |columns| {
            for (ui, knobs) in columns.iter_mut().zip(KNOBS.chunks(KNOBS.len() / 2)) {
                ui.spacing_mut().item_spacing.y = 1.0;
                knobs.iter().for_each(|knob| self.knob(ui, patch, knob));
            }
        });
        strip(ui, |ui| {
            controls::label(ui, "Start from", 0.0);
            for (name, text) in if patch.is_inline { &INSTRUMENTS[..] } else { &SOUNDS } {
                if button(ui, *name, "Replaces it. Undo brings it back") {
                    let preset = if patch.is_inline { Patch::of_table(text) } else { Patch::of_file(text.as_bytes()) };
                    preset.into_iter().for_each(|preset| *patch = preset);
                }
            }
            if button(ui, icon::DICE, "Change it a little, by chance") {
                self.vary(patch, (ui.ctx().time() * 1000.0) as u32);
            }
        });
    }

    fn knob(&self, ui: &mut Ui, patch: &mut Patch, &(label, field, ends, step, read): &Knob) {
        let value = read(patch.part(self.part));
        let shown = match field {
            "seconds" if value == 0.0 && patch.is_inline => "note".into(),
            "seconds" if value == 0.0 => Tone::USUAL_SECONDS.to_string(),
            "lowpass" if value == OPEN_FILTER => "open".into(),
            _ => value.to_string(),
        };
        if let Some(turned) = Row::new(label).value(shown).slider(ui, value.into(), ends, step) {
            turn(patch, self.part, field, turned);
        }
    }

    fn layers_and_arpeggio(&mut self, ui: &mut Ui, patch: &mut Patch) {
        controls::label(ui, "Layer", 0.0);
        let parts: Vec<_> =
            (0..=patch.tone.layer.len()).map(|part| (part, part + 1, "Layers sound together")).collect();
        controls::tabs(ui, &mut self.part, &parts);
        if button_if(ui, patch.tone.layer.len() < MOST_LAYERS, icon::PLUS, "Add a layer") {
            patch.add_layer();
            self.part = patch.tone.layer.len();
        }
        if button_if(ui, self.part > 0, icon::BIN, "Delete this layer") {
            patch.remove_layer(self.part);
            self.part -= 1;
        }
        gap(ui);
        controls::label(ui, "Arpeggio", 0.0);
        let steps: Vec<String> = patch.part(self.part).arpeggio.iter().map(f32::to_string).collect();
        if let Some(typed) =
            controls::hinted_field(ui, "Arpeggio", f32::INFINITY, &steps.join(" "), "semitones, as 0 4 7")
        {
            let steps = typed.split([' ', ',']).filter_map(|step| step.parse::<f64>().ok());
            let step = |step: f64| if step.fract() == 0.0 { toml_edit::Value::from(step as i64) } else { step.into() };
            patch.set(self.part, "arpeggio", steps.map(step).collect::<toml_edit::Array>());
        }
    }

    /// Scales each knob that is in use by up to a quarter.
    fn vary(&mut self, patch: &mut Patch, seed: u32) {
        self.rolls = self.rolls.wrapping_add(seed);
        for (_, field, [low, high], step, read) in KNOBS {
            self.rolls = self.rolls.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let value = read(patch.part(self.part));
            if value != read(&Tone::default()) && field != "volume" {
                let varied = f64::from(value) * (0.75 + f64::from(self.rolls) / f64::from(u32::MAX) / 2.0);
                turn(patch, self.part, field, (((varied / step).round() * step * 1e3).round() / 1e3).clamp(low, high));
            }
        }
    }

    fn paint_wave(&mut self, ui: &mut Ui, patch: &Patch) {
        let height = (ui.available_height() - CONTROLS_HEIGHT).clamp(24.0, 140.0);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        look::plate(ui.painter(), rect, colour::NIGHT);
        let inside = rect.shrink(3.0);
        let samples = self.samples(patch);
        let peak = samples.iter().map(|sample| f32::from(sample[0]).abs()).fold(8192.0, f32::max);
        let y = |sample: i16| (inside.center().y - f32::from(sample) / peak * inside.height() / 2.0).round();
        let columns = samples.chunks(samples.len().div_ceil((inside.width() as usize).max(1)).max(1));
        for (samples, x) in columns.zip(0u16..) {
            let (low, high) =
                samples.iter().fold((0, 0), |(low, high), sample| (sample[0].min(low), sample[0].max(high)));
            let left = inside.left() + f32::from(x);
            ui.painter().rect_filled(
                Rect::from_min_max(pos2(left, y(high)), pos2(left + 1.0, y(low) + 1.0)),
                0,
                colour::SEA,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_is_heard_and_every_knob_reaches_both_ends() {
        let sounds = SOUNDS.map(|(name, text)| (name, Patch::of_file(text.as_bytes())));
        for (name, patch) in sounds.into_iter().chain(INSTRUMENTS.map(|(name, text)| (name, Patch::of_table(text)))) {
            let mut patch = patch.unwrap();
            assert!(Designer::default().samples(&patch).iter().any(|sample| sample[0] > 1500), "{name}");
            let part = patch.tone.layer.len();
            for (label, field, ends, _, read) in KNOBS {
                for end in ends {
                    turn(&mut patch, part, field, end);
                    assert_eq!(read(patch.part(part)), end as f32, "{name}: {label}");
                }
            }
        }
    }
}
