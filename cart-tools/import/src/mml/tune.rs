//! A song as a tracker holds it: patterns of cells, and the order in which they play.

use sandpit_mixer::{Score, Tone};
use sandpit_report::Diagnostic;

pub use super::parser::MOST_INSTRUMENTS;
pub use super::sequencer::Recital;
use super::{parser, performer, transcriber, tune_text};
use std::ops::RangeInclusive;

pub const MOST_CHANNELS: usize = 32;
pub const MOST_PATTERNS: usize = 256;
pub const MOST_ROWS: usize = 512;
pub const LONGEST_ORDER: usize = 512;
pub const MOST_EFFECTS: usize = 3;
pub const TEMPOS: RangeInclusive<usize> = 10..=999;
pub const BEATS: RangeInclusive<usize> = 1..=96;
pub const BARS: RangeInclusive<usize> = 1..=16;
pub const SWINGS: RangeInclusive<usize> = 0..=75;
/// From C-0 to G-9, numbered as in MIDI.
pub const KEYS: RangeInclusive<u8> = 12..=127;
pub const LOUDEST: u8 = 15;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tune {
    /// Beats a minute.
    pub tempo: usize,
    /// Rows to a beat.
    pub beat: usize,
    /// Beats to a bar, which is only for the eye.
    pub bar: usize,
    /// How late every second row is, in hundredths of a row.
    pub swing: usize,
    pub channels: Vec<String>,
    pub instruments: Vec<Instrument>,
    pub patterns: Vec<Pattern>,
    pub order: Vec<usize>,
    /// The place in the order that the song loops back to.
    pub loop_to: usize,
    /// The lines of comment that come before everything, and after.
    pub opening: String,
    pub closing: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instrument {
    pub name: String,
    /// The tone as an inline table of TOML.
    pub table: String,
    pub tone: Tone,
    pub comment: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern {
    /// Each has a cell for every channel.
    pub rows: Vec<Vec<Cell>>,
    pub comment: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub note: Option<Strike>,
    pub instrument: Option<u8>,
    pub volume: Option<u8>,
    pub effects: [Option<Effect>; MOST_EFFECTS],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strike {
    Key(u8),
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    pub amount: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    Arpeggio,
    Cut,
    Down,
    Echo,
    Filter,
    Glide,
    FadeIn,
    Late,
    FadeOut,
    Pan,
    Gate,
    Retrigger,
    Tempo,
    Up,
    Vibrato,
    Width,
}

/// Each with its letter, an amount to start from, and its name.
pub const EFFECTS: [(EffectKind, char, u8, &str); 16] = [
    (EffectKind::Arpeggio, 'A', 0x47, "Arpeggio"),
    (EffectKind::Cut, 'C', 0x08, "Cut"),
    (EffectKind::Down, 'D', 0x0c, "Slide down"),
    (EffectKind::Echo, 'E', 0x36, "Echo"),
    (EffectKind::Filter, 'F', 0x80, "Filter"),
    (EffectKind::Glide, 'G', 0x01, "Glide"),
    (EffectKind::FadeIn, 'I', 0x04, "Fade in"),
    (EffectKind::Late, 'L', 0x08, "Late"),
    (EffectKind::FadeOut, 'O', 0x04, "Fade out"),
    (EffectKind::Pan, 'P', 0x80, "Pan"),
    (EffectKind::Gate, 'Q', 0x04, "Gate"),
    (EffectKind::Retrigger, 'R', 0x02, "Retrigger"),
    (EffectKind::Tempo, 'T', 0x78, "Tempo"),
    (EffectKind::Up, 'U', 0x0c, "Slide up"),
    (EffectKind::Vibrato, 'V', 0x64, "Vibrato"),
    (EffectKind::Width, 'W', 0x40, "Pulse width"),
];

const NOTE_NAMES: [&str; 12] = ["C-", "C#", "D-", "D#", "E-", "F-", "F#", "G-", "G#", "A-", "A#", "B-"];

impl Tune {
    /// Reads a song of either form. Tracks of MML become patterns that sound the same.
    pub fn read(path: &str, bytes: &[u8]) -> Result<Tune, Diagnostic> {
        let text = crate::text_of(path, bytes)?;
        let tune = if tune_text::is_tune(text) { tune_text::read(text) } else { transcriber::transcribe(text) };
        tune.map_err(|fault| fault.report(path, text))
    }

    pub fn write(&self) -> String {
        tune_text::write(self)
    }

    /// Every row, in the order of play.
    pub fn rows(&self) -> impl Iterator<Item = &Vec<Cell>> {
        self.order.iter().flat_map(|&pattern| &self.patterns[pattern].rows)
    }

    /// How many rows play before a place in the order.
    pub fn rows_before(&self, place: usize) -> usize {
        self.order.iter().take(place).map(|&pattern| self.patterns[pattern].rows.len()).sum()
    }
}

impl Pattern {
    pub fn empty(rows: usize, channels: usize) -> Pattern {
        Pattern { rows: vec![vec![Cell::default(); channels]; rows], comment: String::new() }
    }
}

impl Instrument {
    pub fn new(name: &str, table: &str) -> Result<Instrument, String> {
        if !table.starts_with('{') {
            return Err("an instrument starts with `{`".into());
        }
        let (tone, end) = parser::tone_at(table, 0, 0).map_err(|fault| fault.1)?;
        Ok(Instrument { name: name.into(), table: table[..end].into(), tone, comment: String::new() })
    }

    /// One key, held for so many samples.
    pub fn play(&self, key: u8, held: u32, volume: u8) -> Score {
        let mut score = Score::of_tone(&self.tone);
        let note = |(part, index)| performer::note_of(&self.tone, part, index, key.into(), 0..held);
        score.notes = self.tone.parts().zip(0..).map(note).collect();
        score.notes.iter_mut().for_each(|note| note.volume *= f32::from(volume) / f32::from(LOUDEST));
        score.notes.sort_by_key(|note| note.start);
        score
    }
}

/// A name for a channel or an instrument, as near to the one wanted as can be written and is not taken.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let plain = wanted.trim().chars().take(24).map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    let plain = Some(String::from_iter(plain)).filter(|name| !name.is_empty()).unwrap_or("_".into());
    let numbered = (2..).map(|number: usize| format!("{plain}{number}"));
    std::iter::once(plain.clone()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

impl Strike {
    pub fn name(self) -> String {
        match self {
            Strike::Key(key) => format!("{}{}", NOTE_NAMES[usize::from(key % 12)], i32::from(key / 12) - 1),
            Strike::Off => "off".into(),
        }
    }

    pub fn named(name: &str) -> Option<Strike> {
        if name.eq_ignore_ascii_case("off") {
            return Some(Strike::Off);
        }
        let (note, octave) = name.split_at_checked(2)?;
        let semitone = NOTE_NAMES.iter().position(|known| known.eq_ignore_ascii_case(note))? as u8;
        let octave = octave.parse().ok().filter(|octave: &u8| *octave < 10)?;
        Some(12 * (octave + 1) + semitone).filter(|key| KEYS.contains(key)).map(Strike::Key)
    }
}

impl Effect {
    /// With its usual amount.
    pub fn lettered(letter: char) -> Option<Effect> {
        let &(kind, _, amount, _) = EFFECTS.iter().find(|effect| effect.1 == letter.to_ascii_uppercase())?;
        Some(Effect { kind, amount })
    }

    pub fn name(self) -> String {
        format!("{}{:02X}", EFFECTS[self.kind as usize].1, self.amount)
    }

    pub fn named(name: &str) -> Option<Effect> {
        let digits = name.get(1..).filter(|digits| digits.len() == 2 && !digits.starts_with('+'))?;
        Some(Effect { amount: u8::from_str_radix(digits, 16).ok()?, ..Effect::lettered(name.chars().next()?)? })
    }

    /// The two digits of its amount.
    pub fn digits(self) -> [u8; 2] {
        [self.amount / 16, self.amount % 16]
    }

    /// The cutoff that a filter's amount stands for, which doubles every 32 steps.
    pub fn hertz(self) -> f32 {
        80.0 * libm::exp2f(f32::from(self.amount) / 32.0)
    }

    /// What it does, in words.
    pub fn meaning(self) -> String {
        let (amount, [high, low]) = (self.amount, self.digits());
        let does = match self.kind {
            EffectKind::Arpeggio => format!("the note, then {high} and {low} semitones above"),
            EffectKind::Cut => format!("lets go after {amount}/16 rows"),
            EffectKind::Down | EffectKind::Up => format!("{amount} semitones by the note's end"),
            EffectKind::Echo => format!("every {high} rows, {low}/16 as loud"),
            EffectKind::Filter => format!("dulls what is above {:.0} Hz", self.hertz()),
            EffectKind::Glide => format!("to this note in {amount} rows, with no new attack"),
            EffectKind::FadeIn | EffectKind::FadeOut => format!("over {amount} rows"),
            EffectKind::Late => format!("by {amount}/16 of a row"),
            EffectKind::Pan => "from here on; 00 is left, 80 the middle, FF right".into(),
            EffectKind::Gate => format!("from here on, notes last {}/8 of their length", amount.clamp(1, 8)),
            EffectKind::Retrigger => format!("{} strikes in this row", amount.clamp(1, 16)),
            EffectKind::Tempo => format!("{} beats a minute", usize::from(amount).max(*TEMPOS.start())),
            EffectKind::Vibrato => format!("{high} swings a second, {low}/8 of a semitone"),
            EffectKind::Width => format!("a square wave is high for {amount}/256"),
        };
        format!("{}: {does}", EFFECTS[self.kind as usize].3)
    }
}

impl Cell {
    pub fn effect(&self, kind: EffectKind) -> Option<Effect> {
        self.effects.iter().flatten().find(|effect| effect.kind == kind).copied()
    }

    /// False if it has no room for another.
    pub fn add_effect(&mut self, effect: Effect) -> bool {
        self.effects.iter_mut().find(|slot| slot.is_none()).map(|slot| *slot = Some(effect)).is_some()
    }
}
