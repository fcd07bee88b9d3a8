//! Weighs a font before `fontdue` sees it.
//!
//! That loads every glyph at once and trusts the file, where a few bytes can name four thousand million characters, or
//! a glyph made of two copies of one that is made of two copies, thirty deep.

use std::collections::BTreeMap;
use ttf_parser::{Face, GlyphId, OutlineBuilder, Tag, loca};

/// Enough for a whole Chinese font.
const MAX_STROKES: u64 = 1 << 24;
/// The parser gives up on a glyph whose parts lie deeper.
const MAX_DEPTH: usize = 32;
/// No point of a sound glyph is this far out. Far beyond it, rounding keeps a curve from ever seeming straight.
const FARTHEST: f32 = (1 << 17) as f32;

/// About how many straight strokes it takes to draw the font at `size` pixels to the em.
pub fn strokes(file: &[u8], size: f32) -> Result<usize, String> {
    let face = Face::parse(file, 0).map_err(|error| error.to_string())?;
    let glyphs = vec![None; 1 << 16];
    let mut scales = Scales { face: &face, size, total: 0, points: glyphs.clone(), strokes: glyphs };
    match scales.weigh() {
        Some(()) => Ok(scales.total as usize),
        None => Err(format!("its characters take more than {MAX_STROKES} strokes to draw")),
    }
}

struct Scales<'a> {
    face: &'a Face<'a>,
    size: f32,
    total: u64,
    /// For each glyph that has been looked at: its points, with its parts written out, and its strokes.
    points: Vec<Option<u32>>,
    strokes: Vec<Option<u32>>,
}

impl<'a> Scales<'a> {
    fn weigh(&mut self) -> Option<()> {
        self.weigh_ranges()?;
        // Glyph 0 is loaded whether or not a character has it.
        let mut glyphs = BTreeMap::from([(None, GlyphId(0))]);
        for table in self.face.tables().cmap.iter().flat_map(|cmap| cmap.subtables) {
            let (mut codes, mut replaced) = (1, Vec::new());
            table.codepoints(|code| {
                codes += 1;
                if let Some((character, glyph)) = char::from_u32(code).zip(table.glyph_index(code)) {
                    replaced.extend(glyphs.insert(Some(character), glyph).filter(|&earlier| earlier != glyph));
                }
            });
            self.spend(codes)?;
            replaced.into_iter().try_for_each(|glyph| self.weigh_glyph(glyph))?;
        }
        glyphs.into_values().try_for_each(|glyph| self.weigh_glyph(glyph))
    }

    fn spend(&mut self, strokes: u64) -> Option<()> {
        self.total = self.total.saturating_add(strokes);
        (self.total <= MAX_STROKES).then_some(())
    }

    fn table(&self, tag: &[u8; 4]) -> &'a [u8] {
        self.face.raw_face().table(Tag::from_bytes(tag)).unwrap_or_default()
    }

    /// The tables of characters that are written as ranges, which the parser walks with no way to stop it.
    fn weigh_ranges(&mut self) -> Option<()> {
        let cmap = self.table(b"cmap");
        for record in 0..number(cmap, 2, 2) {
            let table = cmap.get(number(cmap, 8 + 8 * record, 4)..).unwrap_or_default();
            let (format, segments) = (number(table, 0, 2), number(table, 6, 2) / 2);
            let (count, width, stride, firsts, lasts) = match format {
                4 => (segments, 2, 2, 16 + 2 * segments, 14),
                12 | 13 => (number(table, 12, 4).min(table.len() / 12), 4, 12, 16, 20),
                _ => continue,
            };
            // In the last format, each character is found by going through all the ranges.
            let lookup = if format == 13 { count as u64 } else { 1 };
            for at in (0..count).map(|range| range * stride) {
                let span = number(table, lasts + at, width).saturating_sub(number(table, firsts + at, width));
                self.spend((span as u64 + 1).saturating_mul(lookup))?;
            }
        }
        Some(())
    }

    fn weigh_glyph(&mut self, glyph: GlyphId) -> Option<()> {
        let index = usize::from(glyph.0);
        if let Some(strokes) = self.strokes[index] {
            return self.spend(strokes.into());
        }
        // Only now is it known that the outline can be walked.
        let points = self.points_of(glyph, 0)?;
        let mut pen = Tracer { scale: self.size / f32::from(self.face.units_per_em()), at: [0.0; 2], strokes: 0.0 };
        let area = self.face.outline_glyph(glyph, &mut pen).map_or(0.0, |it| {
            (f32::from(it.x_max) - f32::from(it.x_min)) * (f32::from(it.y_max) - f32::from(it.y_min))
        });
        let strokes = ((pen.strokes + (area * pen.scale * pen.scale / 64.0).min(1024.0)) as u32).max(points / 2);
        self.strokes[index] = Some(strokes);
        self.spend(strokes.into())
    }

    /// None if there are too many.
    fn points_of(&mut self, glyph: GlyphId, depth: usize) -> Option<u32> {
        if let Some(points) = self.points[usize::from(glyph.0)] {
            return Some(points);
        }
        let tables = self.face.tables();
        let places =
            loca::Table::parse(tables.maxp.number_of_glyphs, tables.head.index_to_location_format, self.table(b"loca"));
        let data = places.and_then(|places| self.table(b"glyf").get(places.glyph_range(glyph)?)).unwrap_or_default();
        let mut points = 1;
        match number(data, 0, 2) {
            0 => {}
            contours @ ..0x8000 => points += number(data, 8 + 2 * contours, 2) as u32,
            _ if depth == MAX_DEPTH => return None,
            _ => {
                for part in parts(data) {
                    self.spend(1)?;
                    points = Some(points + self.points_of(part, depth + 1)?).filter(|&sum| sum < MAX_STROKES as u32)?;
                }
            }
        }
        self.points[usize::from(glyph.0)] = Some(points);
        Some(points)
    }
}

/// The glyphs that a composite one is made of, read as the parser reads them.
fn parts(data: &[u8]) -> impl Iterator<Item = GlyphId> {
    const WORDS: usize = 0x01;
    const OFFSET: usize = 0x02;
    const SCALE: usize = 0x08;
    const MORE: usize = 0x20;
    const TWO_SCALES: usize = 0x40;
    const MATRIX: usize = 0x80;
    let next = |&at: &usize| {
        let has = |flags| number(data, at, 2) & flags == flags;
        let first_of = |sizes: &[(usize, usize)]| sizes.iter().find(|size| has(size.0)).map_or(0, |size| size.1);
        let offset = first_of(&[(OFFSET | WORDS, 4), (OFFSET, 2)]);
        has(MORE).then(|| at + 4 + offset + first_of(&[(MATRIX, 8), (TWO_SCALES, 4), (SCALE, 2)]))
    };
    std::iter::successors(Some(10), next)
        .filter(|at| at + 4 <= data.len())
        .map(|at| GlyphId(number(data, at + 2, 2) as u16))
}

/// A big-endian number, or 0 past the end.
fn number(bytes: &[u8], at: usize, size: usize) -> usize {
    bytes.get(at..at + size).unwrap_or_default().iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// Counts the strokes of an outline. A long one counts for several, and a curve is cut up until it seems straight.
struct Tracer {
    /// Pixels to a unit of the font.
    scale: f32,
    at: [f32; 2],
    strokes: f32,
}

impl Tracer {
    fn through(&mut self, points: &[[f32; 2]]) {
        let mut length = 0.0;
        for &[x, y] in points {
            length +=
                if x.abs() + y.abs() < FARTHEST { (x - self.at[0]).abs() + (y - self.at[1]).abs() } else { f32::MAX };
            self.at = [x, y];
        }
        // Halving a curve leaves an eighth of the area under it, and `fontdue` stops at six units by one pixel.
        let cuts = if points.len() > 1 { libm::cbrtf(length * length * self.scale / 96.0) } else { 0.0 };
        self.strokes += cuts.max(1.0) + length * self.scale / 16.0;
    }
}

impl OutlineBuilder for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        self.through(&[[x, y]]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.through(&[[x, y]]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.through(&[[x1, y1], [x, y]]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.through(&[[x1, y1], [x2, y2], [x, y]]);
    }

    fn close(&mut self) {}
}
