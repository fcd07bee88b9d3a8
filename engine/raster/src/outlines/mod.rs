//! Makes a font from a TrueType or OpenType file.

mod cff;
mod weight;

use crate::font::FontWriter;
use ttf_parser::{RawFace, Tag};

/// The largest size, in pixels to the em.
pub const MAX_SIZE: f64 = 128.0;

/// A file that has been weighed, and can be drawn at one size in bounded time.
pub struct Outlines {
    file: Vec<u8>,
    size: f32,
    /// About how many straight strokes drawing it takes.
    pub strokes: usize,
    /// How many bytes of CFF glyph programs it runs.
    pub program_bytes: usize,
}

impl Outlines {
    /// `size` is in pixels to the em.
    pub fn open(file: &[u8], size: f64) -> Result<Outlines, String> {
        let (file, size) = (without_kerning(file), size as f32);
        let program_bytes = cff::weigh(&file)?;
        Ok(Outlines { strokes: weight::strokes(&file, size)?, program_bytes, file, size })
    }

    /// Draws every glyph, and gives the stored font. It carries `kept` along, so that other sizes can be made from that.
    pub fn draw(&self, kept: &[u8]) -> Result<Vec<u8>, String> {
        let size = self.size;
        let settings = fontdue::FontSettings { scale: size, load_substitutions: false, ..Default::default() };
        let font = fontdue::Font::from_bytes(&*self.file, settings)?;
        let line = font.horizontal_line_metrics(size).ok_or("the font has no line height")?;
        let baseline = libm::roundf(line.ascent) as i16;
        let mut characters: Vec<char> = font.chars().keys().copied().collect();
        characters.sort_unstable();
        let (mut writer, mut ink) = (FontWriter::default(), Vec::new());
        for character in characters {
            let metrics = font.metrics(character, size);
            // A few fonts have an ornament many times wider than the rest; it is better missing than the whole font.
            if metrics.width.max(metrics.height) > u8::MAX.into() {
                continue;
            }
            let top = i32::from(baseline).saturating_sub(metrics.ymin).saturating_sub(metrics.height as i32);
            let coverage = font.rasterize(character, size).1;
            ink.clear();
            // Faint edges are dropped and nearly full ones filled, so that a pixel font at its own size is crisp.
            ink.extend(coverage.iter().enumerate().filter(|&(_, &coverage)| coverage >= 8).map(|(at, &coverage)| {
                let (x, y) = ((at % metrics.width) as i32, (at / metrics.width) as i32);
                (
                    metrics.xmin.saturating_add(x),
                    top.saturating_add(y),
                    if coverage >= 248 { u8::MAX } else { coverage },
                )
            }));
            writer.add(character, libm::roundf(metrics.advance_width) as i32, &ink)?;
        }
        Ok(writer.finish((libm::roundf(line.new_line_size) as u16).max(1), kept))
    }
}

/// The console does not kern, but `fontdue` would write out every pair. It passes over a table of an unknown version.
fn without_kerning(file: &[u8]) -> Vec<u8> {
    const UNKNOWN: u8 = 0xff;
    let mut file = file.to_vec();
    while let Some(table) = RawFace::parse(&file, 0).ok().and_then(|face| face.table(Tag::from_bytes(b"kern")))
        && table.first().is_some_and(|&version| version != UNKNOWN)
    {
        let start = table.as_ptr().addr() - file.as_ptr().addr();
        file[start] = UNKNOWN;
    }
    file
}
