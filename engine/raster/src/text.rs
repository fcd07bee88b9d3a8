//! Breaking text into lines, measuring it and drawing it.

use crate::color::ALPHA;
use crate::font::Glyph;
use crate::geometry::{Point, whole};
use crate::target::SPAN_WORK;
use crate::{Color, Font, Rect, Target};

/// Looking up a character is about as much work as filling this many pixels.
const CHARACTER_WORK: u64 = 32;

/// Which part of each line lies at the text's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}

impl Align {
    pub const NAMED: [(&str, Align); 3] = [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];
}

#[derive(Clone, Copy)]
pub struct TextStyle<'a> {
    pub font: &'a Font<'a>,
    pub align: Align,
    /// The width at which a line breaks, between words where it can.
    pub wrap: Option<f64>,
    /// The side of each of the font's pixels; at least 1.
    pub scale: u16,
    /// Drawn under the text, one of the font's pixels lower.
    pub shadow: Option<Color>,
    /// Drawn all round the text.
    pub outline: Option<Color>,
}

impl<'a> TextStyle<'a> {
    pub fn new(font: &'a Font<'a>) -> TextStyle<'a> {
        TextStyle { font, align: Align::Left, wrap: None, scale: 1, shadow: None, outline: None }
    }

    /// The width and height of a text, in pixels.
    pub fn measure(&self, text: &str) -> (i64, i64) {
        let size = |(width, height): (i64, i64), line| (width.max(self.width(line)), height + self.line_height());
        self.lines(text).fold((0, 0), size)
    }

    fn line_height(&self) -> i64 {
        i64::from(self.font.line_height) * i64::from(self.scale)
    }

    fn advance(&self, character: char) -> i64 {
        i64::from(self.font.glyph(character).advance) * i64::from(self.scale)
    }

    fn width(&self, line: &str) -> i64 {
        line.chars().fold(0, |width, character| (width + self.advance(character)).min(Rect::EVERYWHERE.right))
    }

    fn lines<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let mut rest = Some(text);
        std::iter::from_fn(move || {
            let (line, next) = self.first_line(rest?);
            rest = next;
            Some(line)
        })
    }

    fn first_line<'t>(&self, text: &'t str) -> (&'t str, Option<&'t str>) {
        let Some(limit) = self.wrap.map(whole) else {
            return text.split_once('\n').map_or((text, None), |(line, rest)| (line, Some(rest)));
        };
        let (mut width, mut last_space) = (0, None);
        for (at, character) in text.char_indices() {
            width = self.advance(character).saturating_add(width);
            match (character, last_space) {
                ('\n', _) => return (&text[..at], Some(&text[at + 1..])),
                (' ', _) if at > 0 => last_space = Some(at),
                _ if width <= limit || at == 0 => {}
                (_, Some(space)) => return (text[..space].trim_end_matches(' '), Some(&text[space + 1..])),
                (_, None) => return (&text[..at], Some(&text[at..])),
            }
        }
        (text, None)
    }
}

impl Target<'_> {
    pub fn text(&mut self, text: &str, x: f64, y: f64, color: Color, style: &TextStyle) {
        const AROUND: [(i64, i64); 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        let (at, scale) = (self.place(x, y), i64::from(style.scale));
        let mut pass =
            |(x, y), color| self.lines(text, Point { x: at.x + x * scale, y: at.y + y * scale }, color, style);
        match (style.shadow, style.outline) {
            (Some(shadow), Some(_)) => (-1..=1).for_each(|x| pass((x, 2), shadow)),
            (Some(shadow), None) => pass((0, 1), shadow),
            (None, _) => {}
        }
        if let Some(outline) = style.outline {
            AROUND.into_iter().for_each(|offset| pass(offset, outline));
        }
        pass((0, 0), color);
    }

    fn lines(&mut self, text: &str, mut at: Point, color: Color, style: &TextStyle) {
        self.work += text.len() as u64 * CHARACTER_WORK;
        if self.work > self.most_work {
            return;
        }
        let (font, scale) = (style.font, i64::from(style.scale));
        let is_plain = scale == 1 && font.is_crisp && color.0 >= ALPHA && self.pen.is_plain();
        for line in style.lines(text) {
            if at.y - style.line_height() > self.clip.bottom {
                return;
            }
            let mut x = match style.align {
                Align::Left => at.x,
                Align::Center => at.x - style.width(line) / 2,
                Align::Right => at.x - style.width(line),
            };
            if is_plain && font.is_small && self.rows.stride >= 16 {
                let seen = Rect { top: at.y, bottom: at.y + style.line_height(), ..self.clip }.within(self.clip);
                if !seen.is_empty() {
                    self.work += seen.height() as u64 * SPAN_WORK;
                    self.rows.print(font, line, Point { x, ..at }, seen, color.0);
                }
                at.y += style.line_height();
                continue;
            }
            for glyph in line.chars().map(|character| font.glyph(character)) {
                let [left, top] = [glyph.left, glyph.top].map(|offset| i64::from(offset) * scale);
                let [width, height] = [glyph.width, glyph.height].map(|side| i64::from(side) * scale);
                let place = Rect::sized(x + left, at.y + top, width, height);
                let seen = place.within(self.clip);
                if is_plain && seen == place && self.work <= self.most_work {
                    self.plot_glyph(font, glyph, place, color.0);
                } else if !seen.is_empty() && self.work <= self.most_work {
                    self.paint_glyph(font, glyph, place, scale, color);
                }
                x = (x + i64::from(glyph.advance) * scale).min(Rect::EVERYWHERE.right);
            }
            at.y += style.line_height();
        }
    }

    #[inline]
    fn plot_glyph(&mut self, font: &Font, glyph: &Glyph, place: Rect, pixel: u32) {
        let (start, stride, dots) = (self.index(place.left, place.top), self.rows.stride, font.dots(glyph));
        for dot in dots {
            if let Some(target) = self.rows.pixels.get_mut(start + usize::from(dot.y) * stride + usize::from(dot.x)) {
                *target = pixel;
            }
        }
        self.work += 4 * dots.len() as u64;
    }

    fn paint_glyph(&mut self, font: &Font, glyph: &Glyph, place: Rect, scale: i64, color: Color) {
        self.work += 4 * font.dots(glyph).len() as u64;
        for alike in font.dots(glyph).chunk_by(|a, b| a.coverage == b.coverage) {
            let color = color.faded(f64::from(alike[0].coverage) / 255.0);
            // Along a smooth edge, hardly a dot is like the next.
            if let ([dot], 1) = (alike, scale) {
                self.pixel_at(Point { x: place.left + i64::from(dot.x), y: place.top + i64::from(dot.y) }, color);
                continue;
            }
            let mut spans = self.filler(color);
            for run in alike.chunk_by(|a, b| a.y == b.y && a.x.checked_add(1) == Some(b.x)) {
                let (x, y) = (i64::from(run[0].x) * scale, i64::from(run[0].y) * scale);
                let bar = Rect::sized(place.left + x, place.top + y, run.len() as i64 * scale, scale);
                for y in bar.within(spans.target.clip).rows() {
                    spans.add(y, bar.left..bar.right);
                }
            }
        }
    }
}
