//! Weighs a module's patterns before the player sees them.
//!
//! The player writes a song out in full when it loads one, so a few kilobytes of nested pattern loops could take
//! minutes and gigabytes.

/// The most cells, each one channel's part of one row, that a module may hold, or play with its loops written out.
const CELL_LIMIT: f64 = 1_000_000.0;

const JUMP: u8 = 0xb;
const BREAK: u8 = 0xd;
const EXTENDED: u8 = 0xe;
const PATTERN_LOOP: u8 = 0x6;

pub fn cells(bytes: &[u8]) -> Result<usize, String> {
    let outline = if super::is_xm(bytes) { Outline::of_xm(bytes) } else { Outline::of_mod(bytes) };
    match outline.ok_or(super::DAMAGED)?.cells() {
        cells if cells <= CELL_LIMIT => Ok(cells as usize),
        _ => Err(format!("with its repeats written out, it has more than {CELL_LIMIT} cells")),
    }
}

struct Outline<'a> {
    channels: usize,
    order: &'a [u8],
    patterns: Vec<Weight>,
}

#[derive(Clone, Copy)]
struct Weight {
    /// With its loops written out.
    rows: f64,
    /// A loop that is jumped out of keeps its count, and so can repeat the rest of the song this many times.
    leak: f64,
}

impl<'a> Outline<'a> {
    fn of_xm(bytes: &'a [u8]) -> Option<Self> {
        let number = |at: usize, size: usize| {
            Some(bytes.get(at..)?.get(..size)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
        };
        let channels = number(68, 2).filter(|channels| (1..=64).contains(channels))?;
        let mut at = number(60, 4)?.checked_add(60)?;
        let mut patterns = Vec::new();
        for _ in 0..number(70, 2)? {
            let (start, rows, size) = (at.checked_add(number(at, 4)?.max(9))?, number(at + 5, 2)?, number(at + 7, 2)?);
            let mut packed = bytes.get(start..)?.get(..size)?.iter().copied();
            let effects = std::iter::from_fn(|| {
                // A cell is either all five fields, or a byte that says which of them follow.
                let first = packed.next()?;
                let present = if first & 0x80 == 0 { 0b11110 } else { first };
                let [.., effect, parameter] =
                    [1, 2, 4, 8, 16].map(|field| if present & field == 0 { 0 } else { packed.next().unwrap_or(0) });
                Some([effect, parameter])
            });
            patterns.push(Weight::of(effects, channels, rows));
            at = start + size;
        }
        Some(Outline { channels, order: bytes.get(80..)?.get(..number(64, 2)?)?, patterns })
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
            Weight::of(
                pattern.as_chunks().0.iter().map(|&[_, _, effect, parameter]| [effect & 15, parameter]),
                channels,
                64,
            )
        };
        Some(Outline {
            channels,
            order: &table[..usize::from(bytes[order_at - 2]).min(128)],
            patterns: stored.map(weigh).collect(),
        })
    }

    fn cells(&self) -> f64 {
        let missing = Weight { rows: 64.0, leak: 1.0 };
        let played = self.order.iter().map(|&index| self.patterns.get(usize::from(index)).unwrap_or(&missing).rows);
        let held: f64 = self.patterns.iter().map(|pattern| pattern.rows).sum();
        let leak: f64 = self.patterns.iter().map(|pattern| pattern.leak).product();
        held.max(played.sum::<f64>() * leak) * self.channels as f64
    }
}

impl Weight {
    /// `effects` has each cell's effect and parameter, row by row.
    fn of(effects: impl Iterator<Item = [u8; 2]>, channels: usize, stated_rows: usize) -> Weight {
        // For each row so far, how many times it is played.
        let mut plays: Vec<f64> = Vec::new();
        let (mut loop_starts, mut last_exit, mut leak) = (vec![0; channels], None, 1.0);
        let mut last_loop = None;
        for (cell, [effect, parameter]) in effects.enumerate() {
            let (row, channel) = (cell / channels, cell % channels);
            plays.resize(row + 1, 1.0);
            match (effect, parameter >> 4, parameter & 15) {
                (EXTENDED, PATTERN_LOOP, 0) => loop_starts[channel] = row,
                (EXTENDED, PATTERN_LOOP, repeats) => {
                    let (start, passes) = (loop_starts[channel], f64::from(repeats) + 1.0);
                    plays[start..].iter_mut().for_each(|plays| *plays *= passes);
                    leak *= if last_exit >= Some(start) { passes } else { 1.0 };
                    last_loop = Some((row, passes));
                }
                (JUMP | BREAK, ..) => {
                    leak *= last_loop.filter(|&(at, _)| at == row).map_or(1.0, |(_, passes)| passes);
                    last_exit = Some(row);
                }
                _ => {}
            }
            if plays[loop_starts[channel]] > CELL_LIMIT {
                break;
            }
        }
        Weight { rows: plays.iter().sum::<f64>() + stated_rows.saturating_sub(plays.len()) as f64, leak }
    }
}
