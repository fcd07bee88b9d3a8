//! Plays a tracker's patterns into a score, one channel at a time.

use std::collections::HashMap;

use sandpit_mixer::{Curve, Line, Note, Score, Tone, Vibrato};

use super::performer::{Clock, MOST_STEPS, note_of};
use super::tune::{Cell, Effect, EffectKind, LOUDEST, Strike, TEMPOS, Tune};

/// How many ways of colouring an instrument with effects one song may have.
const MOST_TIMBRES: usize = 4096;
/// The samples that a sudden change takes, so that it does not click.
const SUDDEN: u32 = 96;
const ECHOES: i32 = 3;
/// An arpeggio takes a step at every second frame.
const ARPEGGIO_STEP: f32 = 1.0 / 30.0;
const USUAL_VOLUME: u8 = 12;

pub struct Recital {
    pub score: Score,
    /// The sample at which each row of the song starts, and then the song's end.
    pub row_starts: Vec<u32>,
}

/// What lasts in a channel until a cell changes it.
#[derive(Clone, Copy)]
struct Manner {
    instrument: u8,
    volume: u8,
    gate: u8,
    pan: Option<u8>,
}

/// A note, and the cells that have come since it was struck, its own first.
struct Held<'a> {
    key: u8,
    manner: Manner,
    cells: Vec<(usize, &'a Cell)>,
}

/// An instrument as effects have coloured it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Timbre {
    instrument: u8,
    pan: Option<u8>,
    /// The amounts of the effects in `COLOURING`.
    amounts: [Option<u8>; 4],
    /// Vibrato that is written under a note grows until its row.
    vibrato_milliseconds: u32,
}

const COLOURING: [EffectKind; 4] = [EffectKind::Arpeggio, EffectKind::Filter, EffectKind::Vibrato, EffectKind::Width];

struct Sequencer<'a> {
    tune: &'a Tune,
    clock: Clock,
    tones: Vec<Tone>,
    /// Where each one's parts start among the tones.
    timbres: HashMap<Timbre, usize>,
    notes: Vec<(Note, Option<Curve>)>,
    steps_taken: usize,
}

impl Tune {
    /// Only the channels that are heard give notes, but all of them can change the tempo.
    pub fn perform(&self, is_heard: impl Fn(usize) -> bool) -> Result<Recital, String> {
        let mut tempos = vec![(0.0, self.tempo as i32)];
        for (row, cells) in self.rows().enumerate() {
            let changes = cells.iter().filter_map(|cell| cell.effect(EffectKind::Tempo));
            let tempo = |effect: Effect| i32::from(effect.amount).max(*TEMPOS.start() as i32);
            tempos.extend(changes.map(|effect| (self.whole_notes(row as f64), tempo(effect))));
        }
        let clock = Clock::new(tempos);
        let rows = self.rows_before(self.order.len());
        clock.check_length(self.whole_notes(rows as f64))?;
        let mut sequencer = Sequencer {
            tune: self,
            clock,
            tones: Vec::new(),
            timbres: HashMap::new(),
            notes: Vec::new(),
            steps_taken: 0,
        };
        (0..self.channels.len()).filter(|&channel| is_heard(channel)).try_for_each(|it| sequencer.channel(it, rows))?;

        let row_starts: Vec<u32> = (0..=rows).map(|row| sequencer.sample_at(row as f64)).collect();
        let loop_start = row_starts[self.rows_before(self.loop_to)];
        let mut score = Score { tones: sequencer.tones, length: row_starts[rows], loop_start, ..Score::default() };
        sequencer.notes.sort_by_key(|(note, _)| note.start);
        for (note, curve) in sequencer.notes {
            score.curves.extend(curve.map(|curve| Curve { note: score.notes.len() as u32, ..curve }));
            score.notes.push(note);
        }
        Ok(Recital { score, row_starts })
    }

    fn whole_notes(&self, row: f64) -> f64 {
        let nearness_to_odd_row = 1.0 - (row % 2.0 - 1.0).abs();
        (row + nearness_to_odd_row * self.swing as f64 / 100.0) / (4 * self.beat) as f64
    }
}

impl Held<'_> {
    fn row(&self) -> f64 {
        self.cells[0].0 as f64
    }

    /// The first effect of a kind on this note, with its row.
    fn effect(&self, kind: EffectKind) -> Option<(f64, Effect)> {
        self.cells.iter().find_map(|(row, cell)| Some((*row as f64, cell.effect(kind)?)))
    }

    fn amount(&self, kind: EffectKind) -> Option<u8> {
        self.effect(kind).map(|(_, effect)| effect.amount)
    }
}

fn gain_of(volume: u8) -> f32 {
    f32::from(volume) / f32::from(LOUDEST)
}

fn slide_of(cell: &Cell) -> f32 {
    let semitones = |kind| cell.effect(kind).map_or(0.0, |effect| f32::from(effect.amount));
    semitones(EffectKind::Up) - semitones(EffectKind::Down)
}

impl Sequencer<'_> {
    fn sample_at(&self, row: f64) -> u32 {
        self.clock.sample_at(self.tune.whole_notes(row))
    }

    fn channel(&mut self, channel: usize, rows: usize) -> Result<(), String> {
        let mut manner = Manner { instrument: 0, volume: USUAL_VOLUME, gate: 8, pan: None };
        let mut held: Option<Held> = None;
        let cells = self.tune.rows().map(|cells| &cells[channel]).enumerate();
        for (row, cell) in cells.filter(|(_, cell)| **cell != Cell::default()) {
            manner = Manner {
                instrument: cell.instrument.unwrap_or(manner.instrument),
                volume: cell.volume.unwrap_or(manner.volume),
                gate: cell.effect(EffectKind::Gate).map_or(manner.gate, |effect| effect.amount.clamp(1, 8)),
                pan: cell.effect(EffectKind::Pan).map(|effect| effect.amount).or(manner.pan),
            };
            let glides = held.is_some() && cell.effect(EffectKind::Glide).is_some() && cell.note != Some(Strike::Off);
            if let Some(note) = cell.note.filter(|_| !glides) {
                held.take().map_or(Ok(()), |held| self.release(&held, row))?;
                if let Strike::Key(key) = note {
                    held = Some(Held { key, manner, cells: Vec::new() });
                }
            }
            held.iter_mut().for_each(|held| held.cells.push((row, cell)));
        }
        held.map_or(Ok(()), |held| self.release(&held, rows))
    }

    /// Adds the notes of one that has ended before a row.
    fn release(&mut self, held: &Held, next_row: usize) -> Result<(), String> {
        let sixteenths = |amount: u8| f64::from(amount) / 16.0;
        let start = held.row() + held.amount(EffectKind::Late).map_or(0.0, sixteenths);
        let cut = held.effect(EffectKind::Cut).map(|(row, effect)| row.max(start) + sixteenths(effect.amount));
        let gated = start + (next_row as f64 - start).max(0.0) * f64::from(held.manner.gate) / 8.0;
        let end = cut.map_or(gated, |cut| cut.min(gated));
        let strikes = held.amount(EffectKind::Retrigger).unwrap_or(1).clamp(1, 16);
        let [gap, fading] = held.effect(EffectKind::Echo).map_or([0, 0], |(_, effect)| effect.digits());
        let timbre = self.timbre(held)?;
        for echo in 0..=if gap > 0 && fading > 0 { ECHOES } else { 0 } {
            let delay = f64::from(gap) * f64::from(echo);
            let gain = libm::powf(f32::from(fading) / 16.0, echo as f32);
            for strike in 0..strikes {
                let from = start + f64::from(strike) / f64::from(strikes);
                let to = if strike + 1 == strikes { end } else { end.min(from + 1.0 / f64::from(strikes)) };
                let curve = self.curve(held, from, to);
                self.strike(held, timbre, [from + delay, to + delay], cut.is_some(), gain, curve)?;
            }
        }
        Ok(())
    }

    fn strike(
        &mut self,
        held: &Held,
        timbre: usize,
        rows: [f64; 2],
        is_cut: bool,
        gain: f32,
        curve: Option<Curve>,
    ) -> Result<(), String> {
        let [start, end] = rows.map(|row| self.sample_at(row));
        let has_gain_line = curve.as_ref().is_some_and(|curve| !curve.gain.0.is_empty());
        let volume = if has_gain_line { LOUDEST } else { held.manner.volume };
        let parts = self.instrument(held.manner.instrument).parts().count();
        self.steps_taken += parts * held.cells.len();
        if self.steps_taken > MOST_STEPS {
            return Err(format!("this song is too long: it may have {MOST_STEPS} notes and effects"));
        }
        for index in timbre..timbre + parts {
            let mut note = note_of(&self.tones[timbre], &self.tones[index], index as u32, held.key.into(), start..end);
            note.slide += slide_of(held.cells[0].1);
            note.volume = note.volume * f32::from(volume) / f32::from(LOUDEST) * gain;
            if is_cut {
                note.held = note.held.min(end.saturating_sub(start));
            }
            self.notes.push((note, curve.clone()));
        }
        Ok(())
    }

    /// How the cells under a note move it, when it sounds between two rows.
    fn curve(&self, held: &Held, from: f64, to: f64) -> Option<Curve> {
        let age = |row: f64| self.sample_at(row).saturating_sub(self.sample_at(from));
        let span = |row: f64, rows: f64| (age(row), age(row + rows).max(age(row).saturating_add(SUDDEN)));
        let mut curve = Curve { gain: Line(vec![(0, gain_of(held.manner.volume))]), ..Curve::default() };
        let mut volume = held.manner.volume;
        for (index, &(row, cell)) in held.cells.iter().enumerate() {
            let row = row as f64;
            let rows_of = |kind| cell.effect(kind).map(|effect| span(row, effect.amount.into()));
            if let Some(new) = cell.volume.filter(|_| index > 0) {
                volume = new;
                curve.gain.turn(age(row), span(row, 0.0).1, gain_of(volume));
            }
            if let Some((start, end)) = rows_of(EffectKind::FadeIn) {
                if index == 0 {
                    curve.gain = Line(vec![(0, 0.0)]);
                }
                curve.gain.turn(start, end, gain_of(volume));
            }
            if let Some((start, end)) = rows_of(EffectKind::FadeOut) {
                curve.gain.turn(start, end, 0.0);
            }
            if let (Some(Strike::Key(key)), Some((start, end)), 1..) = (cell.note, rows_of(EffectKind::Glide), index) {
                curve.pitch.turn(start, end, f32::from(key) - f32::from(held.key));
            } else if index > 0 && slide_of(cell) != 0.0 {
                let (start, end) = span(row, (to - row).max(0.0));
                curve.pitch.turn(start, end, curve.pitch.at(start).unwrap_or_default() + slide_of(cell));
            }
        }
        if curve.gain.0.len() == 1 {
            curve.gain.0.clear();
        }
        Some(curve).filter(|curve| *curve != Curve::default())
    }

    /// A song with no instruments plays a plain square wave.
    fn instrument(&self, index: u8) -> Tone {
        self.tune.instruments.get(usize::from(index)).map(|it| it.tone.clone()).unwrap_or_default()
    }

    /// Where the parts of a note's instrument start among the tones.
    fn timbre(&mut self, held: &Held) -> Result<usize, String> {
        let vibrato_row = held.effect(EffectKind::Vibrato).map_or(held.row(), |(row, _)| row);
        let waiting = self.sample_at(vibrato_row).saturating_sub(self.sample_at(held.row()));
        let timbre = Timbre {
            instrument: held.manner.instrument,
            pan: held.manner.pan,
            amounts: COLOURING.map(|kind| held.amount(kind)),
            vibrato_milliseconds: waiting / (sandpit_mixer::SAMPLE_RATE / 1000),
        };
        if let Some(&first) = self.timbres.get(&timbre) {
            return Ok(first);
        }
        if self.timbres.len() == MOST_TIMBRES {
            return Err(format!("this song has more than {MOST_TIMBRES} blends of an instrument and effects"));
        }
        let first = self.tones.len();
        let parts = Score::of_tone(&self.instrument(timbre.instrument)).tones;
        self.tones.extend(parts.into_iter().map(|part| timbre.colour(part)));
        self.timbres.insert(timbre, first);
        Ok(first)
    }
}

impl Timbre {
    fn colour(&self, mut tone: Tone) -> Tone {
        let [arpeggio, filter, vibrato, width] =
            std::array::from_fn(|index| self.amounts[index].map(|amount| Effect { kind: COLOURING[index], amount }));
        if let Some([second, third]) = arpeggio.map(Effect::digits) {
            tone.arpeggio = vec![0.0, second.into(), third.into()];
            tone.step = ARPEGGIO_STEP;
        }
        if let Some([rate, depth]) = vibrato.map(Effect::digits) {
            let attack = self.vibrato_milliseconds as f32 / 1000.0;
            tone.vibrato = Vibrato { rate: rate.into(), depth: f32::from(depth) / 8.0, attack };
        }
        tone.lowpass = filter.map(Effect::hertz).or(tone.lowpass);
        tone.duty = width.map_or(tone.duty, |width| (f32::from(width.amount) / 256.0).clamp(0.01, 0.99));
        tone.pan = self.pan.map_or(tone.pan, |pan| ((f32::from(pan) - 128.0) / 127.0).max(-1.0));
        tone
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sandpit_mixer::Sound;
    use std::sync::Arc;

    /// A row lasts a tenth of a second.
    const ROW: usize = 4800;

    fn score(rows: &str) -> Score {
        let head = "tracker 1\ntempo 150\nchannels a\norder 0\n@s = { wave = 'sine', volume = 1 }\npattern 0 rows 8\n";
        super::super::compile("s", &format!("{head}{}", rows.replace(';', "\n"))).unwrap()
    }

    /// Each note's start and length, in sixteenths of a row.
    fn times(rows: &str) -> Vec<[u32; 2]> {
        score(rows).notes.iter().map(|note| [note.start / 300, note.held / 300]).collect()
    }

    /// The cycles and the peak in each row of what a game would hear from the asset.
    fn heard(rows: &str) -> Vec<(usize, i16)> {
        let samples = Sound::load(Arc::new(score(rows).asset())).unwrap().render(48);
        let measure = |row: &[[i16; 2]]| {
            let cycles = row.windows(2).filter(|pair| pair[0][0] < 0 && pair[1][0] >= 0).count();
            (cycles, row[200..].iter().map(|sample| sample[0]).max().unwrap() / 1000)
        };
        samples.chunks(ROW).map(measure).collect()
    }

    #[test]
    fn effects_of_time() {
        assert_eq!(times("0|A-4;2|B-4;3|off"), [[0, 32], [32, 16]]);
        assert_eq!(times("0|A-4 Q04;4|B-4"), [[0, 32], [64, 32]]);
        assert_eq!(times("0|A-4 L04 C08"), [[4, 8]]);
        assert_eq!(times("0|A-4 R02;2|off"), [[0, 8], [8, 24]]);
        assert_eq!(times("0|A-4 E28;1|off"), [[0, 16], [32, 16], [64, 16], [96, 16]]);
        assert_eq!(times("0|A-4;1|B-4 T4B;2|off"), [[0, 16], [16, 32]]);
        assert_eq!(times("swing 50;0|A-4;1|B-4;2|off"), [[0, 24], [24, 8]]);
    }

    #[test]
    fn cells_under_a_note_move_it_as_it_sounds() {
        let near = |cycles: usize, wanted: usize| cycles.abs_diff(wanted) <= 1;
        let glide = heard("0|A-4 F;2|A-5 G01;4|5;6|O01");
        assert!(near(glide[1].0, 44) && near(glide[3].0, 88) && (55..75).contains(&glide[2].0), "{glide:?}");
        assert_eq!([glide[3].1, glide[5].1, glide[7].1], [16, 5, 0]);
        let slide = heard("0|A-4 F I04;4|U0C");
        assert!(near(slide[3].0, 44) && slide[7].0 > 78, "{slide:?}");
        assert_eq!([slide[0].1, slide[1].1, slide[4].1], [4, 8, 16]);
    }

    #[test]
    fn effects_of_colour_make_tones_of_their_own() {
        let Score { tones, notes, .. } = score("0|A-4 A47 P00 W40;1|A-4 F20;3|V64");
        let [first, second] = [0, 1].map(|index| &tones[notes[index].tone as usize]);
        assert_eq!((&first.arpeggio[..], first.pan, first.duty), (&[0.0, 4.0, 7.0][..], -1.0, 0.25));
        assert_eq!((second.arpeggio.len(), second.pan, second.lowpass), (0, -1.0, Some(160.0)));
        assert_eq!(second.vibrato, Vibrato { depth: 0.5, rate: 6.0, attack: 0.2 });
    }
}
