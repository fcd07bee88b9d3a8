//! Weighs a module's patterns before the player sees them.
//!
//! The player writes a song out in full when it loads one, so a few kilobytes of nested pattern loops could take
//! minutes and gigabytes.

use super::outline::Outline;

/// The most cells, each one channel's part of one row, that a module may hold, or play with its loops written out.
pub const CELL_LIMIT: f64 = 1_000_000.0;
/// Samples can be packed, and many can share the same bytes.
const SAMPLE_BYTE_LIMIT: u64 = 256 << 20;
/// For each run of one instrument in a channel, the player searches all the rows of the song. This many take some seconds.
const SEARCHED_ROW_LIMIT: f64 = 4e9;
const MOST_CHANNELS: usize = 128;

#[derive(Default)]
pub struct Weight {
    pub cells: usize,
    pub sample_bytes: usize,
    pub searched_rows: usize,
}

pub fn weigh(bytes: &[u8]) -> Result<Weight, String> {
    let outline = Outline::of(bytes).ok_or(super::DAMAGED)?;
    let missing = Pattern { rows: 64.0, ..Pattern::default() };
    // The player forgets its loops whenever it leaves a pattern, and ends the song when it comes to where it has been.
    // So a pattern is played once from its start, and once from each row that the one before can break to.
    let mut played = 0.0;
    let mut entries = 1.0;
    let mut runs = 0.0;
    for &index in outline.order {
        let pattern = outline.patterns.get(usize::from(index));
        if pattern.is_some() || !outline.has_markers || index < FIRST_MARKER {
            let pattern = pattern.unwrap_or(&missing);
            played += pattern.rows * entries;
            runs += pattern.runs;
            entries = 1.0 + pattern.side_doors;
        }
    }
    let held: f64 = outline.patterns.iter().map(|pattern| pattern.rows).sum();
    let cells = held.max(played) * outline.channels as f64;
    let searched_rows = runs * played;
    if cells > CELL_LIMIT {
        return Err(format!("with its repeats written out, it has more than {CELL_LIMIT} cells"));
    } else if searched_rows > SEARCHED_ROW_LIMIT {
        return Err(format!("its changes of instrument, times its rows, come to more than {SEARCHED_ROW_LIMIT}"));
    } else if outline.sample_bytes > SAMPLE_BYTE_LIMIT {
        return Err(format!("its samples unpack to more than {} MiB", SAMPLE_BYTE_LIMIT >> 20));
    }
    let sample_bytes = (outline.sample_bytes as usize).max(bytes.len());
    Ok(Weight { cells: cells as usize, sample_bytes, searched_rows: searched_rows as usize })
}

/// Counts the stretches of one pattern in which a channel keeps to one instrument.
pub struct InstrumentRuns {
    playing: [u8; MOST_CHANNELS],
    count: u32,
}

impl Default for InstrumentRuns {
    fn default() -> Self {
        Self { playing: [0; MOST_CHANNELS], count: 0 }
    }
}

impl InstrumentRuns {
    /// A cell that names no instrument has 0.
    pub fn note(&mut self, channel: usize, instrument: u8) {
        if instrument != 0 && instrument != self.playing[channel] {
            self.playing[channel] = instrument;
            self.count += 1;
        }
    }
}

/// In an order, this and the next number stand for no pattern.
const FIRST_MARKER: u8 = 254;

/// What an effect does to the order of the rows.
#[derive(Clone, Copy)]
pub enum Flow {
    LoopStart,
    Repeat(u8),
    /// To this row of the next pattern.
    Break(u8),
    Jump,
}

#[derive(Clone, Copy, Default)]
pub struct Pattern {
    /// With its loops written out.
    pub rows: f64,
    /// In how many ways it can lead into the middle of the next.
    side_doors: f64,
    runs: f64,
    pub leaves_as_it_loops: bool,
    pub jumps_into_a_pattern: bool,
}

impl Pattern {
    /// `effects` has each one's row and channel, in order.
    pub fn of(effects: &[(usize, usize, Flow)], rows: usize, runs: &InstrumentRuns) -> Pattern {
        // For each row so far, how many times it is played.
        let mut plays: Vec<f64> = Vec::new();
        let mut loop_starts = [0; MOST_CHANNELS];
        for &(row, channel, flow) in effects {
            plays.resize(row + 1, 1.0);
            match flow {
                Flow::LoopStart => loop_starts[channel] = row,
                Flow::Repeat(repeats) => {
                    let looped = &mut plays[loop_starts[channel]..];
                    looped.iter_mut().for_each(|plays| *plays *= f64::from(repeats) + 1.0);
                    if looped[0] > CELL_LIMIT {
                        break;
                    }
                }
                Flow::Break(_) | Flow::Jump => {}
            }
        }
        let rows = plays.iter().sum::<f64>() + rows.saturating_sub(plays.len()) as f64;
        let mut pattern = Pattern { rows, runs: runs.count.into(), ..Pattern::default() };
        for row in effects.chunk_by(|one, other| one.0 == other.0) {
            let has = |is_wanted: fn(&Flow) -> bool| row.iter().any(|(_, _, flow)| is_wanted(flow));
            let breaks_into = has(|flow| matches!(flow, Flow::Break(1..)));
            let leaves = has(|flow| matches!(flow, Flow::Break(_) | Flow::Jump));
            pattern.side_doors += f64::from(breaks_into);
            pattern.leaves_as_it_loops |= leaves && has(|flow| matches!(flow, Flow::Repeat(_)));
            pattern.jumps_into_a_pattern |= breaks_into && has(|flow| matches!(flow, Flow::Jump));
        }
        pattern
    }
}
