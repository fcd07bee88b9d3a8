//! Weighs the glyphs of an OpenType font with CFF outlines, before the parser runs them.
//!
//! Each glyph is a program. The parser lets its subroutines nest ten deep and has no way to be stopped, so a kilobyte can
//! keep it busy for years. This follows the same calls, draws nothing, and counts. It stops only where the parser does.

mod tables;

use tables::{Font, Index, number};
use ttf_parser::{Face, cff};

/// A font may always run this many bytes, and beyond that `MAX_GROWTH` times its own size.
const FREE_BYTES: usize = 4 << 20;
const MAX_GROWTH: usize = 16;
/// The parser's own limits.
const MAX_DEPTH: u8 = 10;
const MAX_OPERANDS: usize = 48;

/// How many bytes of program it takes to run every glyph once.
pub fn weigh(file: &[u8]) -> Result<usize, String> {
    let face = Face::parse(file, 0).map_err(|error| error.to_string())?;
    // Of several, the parser takes the last.
    let tables = face.raw_face().table_records.into_iter().filter(|record| &record.tag.to_bytes() == b"CFF ");
    let mut tables =
        Vec::from_iter(tables.map(|record| file.get(record.offset as usize..)?.get(..record.length as usize)));
    let Some(table) = tables.pop().flatten().filter(|table| cff::Table::parse(table).is_some()) else {
        return if face.tables().cff.is_none() { Ok(0) } else { Err(damaged()) };
    };
    let font = Font::read(table).ok_or_else(damaged)?;
    let (mut work, most) = (0, FREE_BYTES.saturating_add(table.len().saturating_mul(MAX_GROWTH)));
    for glyph in 0..font.glyphs.count {
        let locals = font.locals_of(glyph, &mut work).ok_or_else(damaged)?;
        let mut run = Run { font: &font, locals, operands: Vec::new(), stems: 0, has_width: false, work, most };
        // A glyph that is cut short is only drawn wrongly.
        _ = font.glyphs.get(glyph).and_then(|program| run.through(program, 0));
        work = run.work;
        if work > most {
            return Err(format!("its glyphs come to more than {} MiB with their subroutines written out", most >> 20));
        }
    }
    Ok(work)
}

fn damaged() -> String {
    "its CFF table is damaged".into()
}

/// As much of one glyph's state as decides which bytes run next.
struct Run<'a> {
    font: &'a Font<'a>,
    locals: Index<'a>,
    operands: Vec<i32>,
    stems: usize,
    has_width: bool,
    work: usize,
    most: usize,
}

impl Run<'_> {
    /// The operators are those of Adobe's Type 2 charstrings.
    fn through(&mut self, program: &[u8], depth: u8) -> Option<()> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut at = 0;
        while let Some(&code) = program.get(at) {
            let (count, began) = (self.operands.len(), at);
            if self.work > self.most || count > MAX_OPERANDS {
                return None;
            }
            at += 1;
            match code {
                28 | 32..=254 => self.operands.push(tables::integer(program, code, &mut at)?),
                255 => {
                    self.operands.push((number(program, at, 4)? as i32 as f32 / 65536.0) as i32);
                    at += 4;
                }
                10 | 29 => {
                    let routines = if code == 10 { self.locals } else { self.font.globals };
                    let bias = match routines.count {
                        ..1240 => 107,
                        1240..33900 => 1131,
                        _ => 32768,
                    };
                    let routine = routines.get((self.operands.pop()? + bias).try_into().ok()?)?;
                    self.through(routine, depth + 1)?;
                }
                11 => break,
                14 => return self.end(depth),
                // Stems, and masks that have a bit for each stem.
                1 | 3 | 18 | 19 | 20 | 23 => {
                    self.has_width |= count % 2 == 1;
                    self.stems += count / 2;
                    at += if matches!(code, 19 | 20) { self.stems.div_ceil(8) } else { 0 };
                    self.operands.clear();
                }
                _ => {
                    self.has_width |= matches!((code, count), (4 | 22, 2) | (21, 3));
                    at += usize::from(code == 12);
                    self.operands.clear();
                }
            }
            self.work += at.min(program.len()) - began;
        }
        Some(())
    }

    /// A glyph may end by naming a letter and an accent to be made of.
    fn end(&mut self, depth: u8) -> Option<()> {
        let count = self.operands.len();
        let takes_width = !self.has_width && matches!(count, 1 | 5);
        let parts = match self.operands[..] {
            [.., letter, accent] if count == 4 || takes_width => vec![letter, accent],
            _ => Vec::new(),
        };
        if takes_width || !parts.is_empty() {
            self.has_width |= takes_width;
            self.operands.clear();
        }
        parts.into_iter().try_for_each(|code| {
            let glyph = self.font.standard_glyph(code, &mut self.work)?;
            self.through(self.font.glyphs.get(glyph)?, depth + 1)
        })
    }
}
