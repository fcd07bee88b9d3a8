//! Reads just enough of each format of module to weigh it.

use super::weight::{CELL_LIMIT, Flow, InstrumentRuns, Pattern};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Mod,
    Xm,
    S3m,
    It,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Format {
        if bytes.starts_with(b"Extended Module") {
            Format::Xm
        } else if bytes.starts_with(b"IMPM") {
            Format::It
        } else if bytes.get(44..48) == Some(b"SCRM") {
            Format::S3m
        } else {
            Format::Mod
        }
    }

    /// MOD and XM number their effects from 0, and S3M and IT letter them from A, which is 1.
    pub fn flow(self, effect: u8, parameter: u8) -> Option<Flow> {
        let (jump, break_effect, extended, pattern_loop) = match self {
            Format::Mod | Format::Xm => (0xb, 0xd, 0xe, 0x6),
            Format::S3m | Format::It => (2, 3, 19, 0xb),
        };
        match (parameter >> 4, parameter & 15) {
            _ if effect == jump => Some(Flow::Jump),
            _ if effect == break_effect => Some(Flow::Break(parameter)),
            (kind, 0) if effect == extended && kind == pattern_loop => Some(Flow::LoopStart),
            (kind, repeats) if effect == extended && kind == pattern_loop => Some(Flow::Repeat(repeats)),
            _ => None,
        }
    }

    /// A pattern from the instrument, effect and parameter of every cell, row by row.
    fn dense_pattern(self, cells: impl Iterator<Item = [u8; 3]>, channels: usize, rows: usize) -> Pattern {
        let cells: Vec<_> = cells.collect();
        let mut flows = Vec::new();
        let mut runs = InstrumentRuns::default();
        for (cell, &[instrument, effect, parameter]) in cells.iter().enumerate() {
            let (row, channel) = (cell / channels, cell % channels);
            runs.note(channel, instrument);
            flows.extend(self.flow(effect, parameter).map(|flow| (row, channel, flow)));
        }
        Pattern::of(&flows, rows.max(cells.len().div_ceil(channels)), &runs)
    }
}

pub struct Outline<'a> {
    pub channels: usize,
    pub order: &'a [u8],
    /// Whether the order may have gaps and ends in it.
    pub has_markers: bool,
    pub patterns: Vec<Pattern>,
    /// 0 where each sample has bytes of its own.
    pub sample_bytes: u64,
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..size)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// Stops reading patterns once they are past the limit, since they may all share the same bytes.
fn gather(count: usize, channels: usize, mut read: impl FnMut(usize) -> Option<Pattern>) -> Option<Vec<Pattern>> {
    let (mut patterns, mut rows) = (Vec::new(), 0.0);
    while patterns.len() < count && rows * channels as f64 <= CELL_LIMIT {
        rows += patterns.push_mut(read(patterns.len())?).rows;
    }
    Some(patterns)
}

/// The most instruments, samples or patterns that an S3M or IT module can refer to, and then some.
const MAX_LISTED: usize = 4096;
/// In S3M and IT, an extended effect with no parameter repeats an earlier one, which may have been a loop.
const EXTENDED_AGAIN: [u8; 2] = [19, 0];

impl<'a> Outline<'a> {
    pub fn of(bytes: &'a [u8]) -> Option<Self> {
        match Format::of(bytes) {
            Format::Mod => Self::of_mod(bytes),
            Format::Xm => Self::of_xm(bytes),
            Format::S3m => Self::of_s3m(bytes),
            Format::It => Self::of_it(bytes),
        }
    }

    fn of_xm(bytes: &'a [u8]) -> Option<Self> {
        let number = |at, size| number(bytes, at, size);
        let channels = number(68, 2).filter(|channels| (1..=64).contains(channels))?;
        let mut at = number(60, 4)?.checked_add(60)?;
        let patterns = gather(number(70, 2)?, channels, |_| {
            let start = at.checked_add(number(at, 4)?.max(9))?;
            let [rows, size] = [number(at + 5, 2)?, number(at + 7, 2)?];
            let mut packed = bytes.get(start..)?.get(..size)?.iter().copied();
            let cells = std::iter::from_fn(|| {
                // A cell is either all five fields, or a byte that says which of them follow.
                let first = packed.next()?;
                let present = if first & 0x80 == 0 { 0b11110 } else { first };
                let [_, instrument, _, effect, parameter] =
                    [1, 2, 4, 8, 16].map(|field| if present & field == 0 { 0 } else { packed.next().unwrap_or(0) });
                Some([instrument, effect, parameter])
            });
            at = start + size;
            Some(Format::Xm.dense_pattern(cells, channels, rows))
        })?;
        let order = bytes.get(80..)?.get(..number(64, 2)?)?;
        Some(Outline { channels, order, has_markers: false, patterns, sample_bytes: 0 })
    }

    fn of_mod(bytes: &'a [u8]) -> Option<Self> {
        // The oldest modules have fewer samples, and no tag.
        let tag = bytes.get(1080..1084).filter(|tag| tag.iter().all(u8::is_ascii_graphic));
        let (order_at, patterns_at) = if tag.is_some() { (952, 1084) } else { (472, 600) };
        let channels = match String::from_utf8_lossy(tag.unwrap_or_default()).as_ref() {
            "OKTA" | "OCTA" | "CD81" | "EXO8" => 8,
            "FLT8" | "CD61" => 4,
            tag => tag.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(4).clamp(1, 99),
        };
        let table = bytes.get(order_at..order_at + 128)?;
        let stored = bytes.get(patterns_at..)?.chunks(64 * channels * 4).take(usize::from(*table.iter().max()?) + 1);
        let weigh = |pattern: &[u8]| {
            // The upper halves of the first and third bytes are the instrument's.
            let unpack = |&[first, _, third, parameter]: &[u8; 4]| [first & 0xf0 | third >> 4, third & 15, parameter];
            let cells = pattern.as_chunks().0.iter().map(unpack);
            Format::Mod.dense_pattern(cells, channels, 64)
        };
        let order = &table[..usize::from(bytes[order_at - 2]).min(128)];
        Some(Outline { channels, order, has_markers: false, patterns: stored.map(weigh).collect(), sample_bytes: 0 })
    }

    fn of_s3m(bytes: &'a [u8]) -> Option<Self> {
        const CHANNELS: usize = 32;
        const ROWS: usize = 64;
        const HAS_NOTE: u8 = 32;
        const HAS_VOLUME: u8 = 64;
        const HAS_EFFECT: u8 = 128;
        const IS_SAMPLED: usize = 1;
        let count = |at| number(bytes, at, 2).filter(|&count| count <= MAX_LISTED);
        let [orders, instruments, patterns] = [count(32)?, count(34)?, count(36)?];
        let pointer = |index: usize| Some(16 * number(bytes, 96 + orders + 2 * index, 2)?);
        let mut sample_bytes = 0;
        for at in (0..instruments).filter_map(pointer).filter(|&at| at > 0 && number(bytes, at, 1) == Some(IS_SAMPLED))
        {
            sample_bytes += (4 * number(bytes, at + 16, 4)? as u64).min(2 * bytes.len() as u64);
        }
        let patterns = gather(patterns, CHANNELS, |index| {
            let at = pointer(instruments + index)?;
            let size = if at == 0 { 0 } else { number(bytes, at, 2)? };
            let mut packed = bytes.get(at + 2..)?.iter().copied().take(size);
            let mut row = 0;
            let mut flows = Vec::new();
            let mut runs = InstrumentRuns::default();
            // One memory serves all of a channel's effects.
            let mut memory = [0; CHANNELS];
            while let Some(what) = packed.next().filter(|_| row < ROWS) {
                row += usize::from(what == 0);
                let channel = usize::from(what) % CHANNELS;
                let [_, instrument, _, effect, parameter] = [HAS_NOTE, HAS_NOTE, HAS_VOLUME, HAS_EFFECT, HAS_EFFECT]
                    .map(|field| if what & field == 0 { 0 } else { packed.next().unwrap_or(0) });
                runs.note(channel, instrument);
                memory[channel] = if parameter > 0 { parameter } else { memory[channel] };
                let parameter = if [effect, parameter] == EXTENDED_AGAIN { memory[channel] } else { parameter };
                flows.extend(Format::S3m.flow(effect, parameter).map(|flow| (row, channel, flow)));
            }
            Some(Pattern::of(&flows, ROWS, &runs))
        })?;
        Some(Outline {
            channels: CHANNELS,
            order: bytes.get(96..96 + orders)?,
            has_markers: true,
            patterns,
            sample_bytes,
        })
    }

    fn of_it(bytes: &'a [u8]) -> Option<Self> {
        const CHANNELS: usize = 64;
        const HAS_NEW_MASK: u8 = 128;
        const HAS_EFFECT: u8 = 8;
        const HAS_LAST_EFFECT: u8 = 128;
        let count = |at| number(bytes, at, 2).filter(|&count| count <= MAX_LISTED);
        let [orders, instruments, samples, patterns] = [count(32)?, count(34)?, count(36)?, count(38)?];
        let pointer = |index: usize| number(bytes, 192 + orders + 4 * index, 4);
        let mut sample_bytes = 0;
        for index in instruments..instruments + samples {
            let [is_there, is_wide, is_stereo] = {
                let flags = number(bytes, pointer(index)?.checked_add(18)?, 1)? as u64;
                [0, 1, 2].map(|bit| flags >> bit & 1)
            };
            sample_bytes += is_there * (1 + is_wide) * (1 + is_stereo) * number(bytes, pointer(index)? + 48, 4)? as u64;
        }
        let patterns = gather(patterns, CHANNELS, |index| {
            let at = pointer(instruments + samples + index)?;
            let [size, rows] = if at == 0 { [0, 64] } else { [number(bytes, at, 2)?, number(bytes, at + 2, 2)?] };
            let mut packed = bytes.get(at + 8..)?.iter().copied().take(size);
            let mut row = 0;
            let mut flows = Vec::new();
            let mut runs = InstrumentRuns::default();
            let mut masks = [0; CHANNELS];
            let mut effects = [[0; 2]; CHANNELS];
            let mut memory = [None; CHANNELS];
            while let Some(what) = packed.next().filter(|_| row < rows) {
                let Some(channel) = what.checked_sub(1).map(|channel| usize::from(channel) % CHANNELS) else {
                    row += 1;
                    continue;
                };
                if what & HAS_NEW_MASK != 0 {
                    masks[channel] = packed.next().unwrap_or(0);
                }
                let mask = masks[channel];
                let [_, instrument, _, effect, parameter] = [1, 2, 4, HAS_EFFECT, HAS_EFFECT]
                    .map(|field| if mask & field == 0 { 0 } else { packed.next().unwrap_or(0) });
                runs.note(channel, instrument);
                if mask & HAS_EFFECT != 0 {
                    effects[channel] = [effect, parameter];
                } else if mask & HAS_LAST_EFFECT == 0 {
                    continue;
                }
                let flow = match effects[channel] {
                    EXTENDED_AGAIN => memory[channel],
                    [effect, parameter] => Format::It.flow(effect, parameter),
                };
                if effects[channel][0] == EXTENDED_AGAIN[0] {
                    memory[channel] = flow;
                }
                flows.extend(flow.map(|flow| (row, channel, flow)));
            }
            Some(Pattern::of(&flows, rows, &runs))
        })?;
        Some(Outline {
            channels: CHANNELS,
            order: bytes.get(192..192 + orders)?,
            has_markers: true,
            patterns,
            sample_bytes,
        })
    }
}
