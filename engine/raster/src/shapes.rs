//! Lines, rectangles, ellipses and triangles, filled or in outline.
//!
//! A filled shape covers its outline exactly, and no call paints a pixel twice, so translucent colours come out even.

use crate::color::ALPHA;
use crate::geometry::{Edge, Point, whole};
use crate::{Color, Rect, Target};
use std::ops::Range;

impl Target<'_> {
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], color: Color) {
        let (from, to) = (self.seen(Point::corner(from)), self.seen(Point::corner(to)));
        let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
        let is_inside = self.clip.contains(from.x, from.y) && self.clip.contains(to.x, to.y);
        if is_inside && color.0 >= ALPHA && self.pen.is_plain() && across < 8 * down {
            return self.plot_line(from, to, color.0);
        }
        let rows = self.visible_rows(from.y.min(to.y), from.y.max(to.y));
        let mut edge = Edge::new(from, to, rows.start);
        self.fill_rows(
            rows,
            color,
            #[inline(always)]
            move |y| [edge.row(y).unwrap_or_default()],
        );
    }

    /// The same pixels as [`Edge`] gives, stored one by one, which is quicker where spans would be short.
    fn plot_line(&mut self, from: Point, to: Point, pixel: u32) {
        let (top, bottom) = if from.y <= to.y { (from, to) } else { (to, from) };
        let sideways = ((bottom.x - top.x).abs(), (bottom.x - top.x).signum() as isize);
        let downwards = (bottom.y - top.y, self.rows.stride as isize);
        let (long, short) = if downwards.0 >= sideways.0 { (downwards, sideways) } else { (sideways, downwards) };
        let (mut at, mut error) = (self.index(top.x, top.y), long.0);
        let pixels = &mut *self.rows.pixels;
        for _ in 0..long.0 + 1 {
            pixels[at] = pixel;
            error += 2 * short.0;
            let turns = error >= 2 * long.0;
            error -= if turns { 2 * long.0 } else { 0 };
            at = at.wrapping_add_signed(long.1 + if turns { short.1 } else { 0 });
        }
        self.work += 8 * long.0 as u64;
    }

    pub fn rect(&mut self, rect: Rect, color: Color) {
        let camera = self.pen.camera();
        self.fill_rect(rect.moved(-camera.x, -camera.y), color);
    }

    pub fn rect_outline(&mut self, rect: Rect, color: Color) {
        if rect.width() <= 2 || rect.height() <= 2 {
            return self.rect(rect, color);
        }
        let camera = self.pen.camera();
        let Rect { left, top, right, bottom } = rect.moved(-camera.x, -camera.y);
        let rows = self.visible_rows(top, bottom - 1);
        self.fill_rows(
            rows,
            color,
            #[inline(always)]
            move |y| {
                let inner = if y == top || y == bottom - 1 { right - 1 } else { left + 1 };
                [left..inner, right - 1..right]
            },
        );
    }

    pub fn ellipse(&mut self, x: f64, y: f64, radii: [f64; 2], color: Color) {
        let (centre, Some(ellipse)) = (self.place(x, y), Ellipse::new(radii)) else { return };
        let rows = self.visible_rows(centre.y - ellipse.tall, centre.y + ellipse.tall);
        self.fill_rows(
            rows,
            color,
            #[inline(always)]
            move |y| {
                let reach = ellipse.reach(y - centre.y);
                [Range { start: centre.x - reach, end: centre.x + reach + 1 }]
            },
        );
    }

    pub fn ellipse_outline(&mut self, x: f64, y: f64, radii: [f64; 2], color: Color) {
        let (centre, Some(ellipse)) = (self.place(x, y), Ellipse::new(radii)) else { return };
        let rows = self.visible_rows(centre.y - ellipse.tall, centre.y + ellipse.tall);
        let (mut above, mut own) = (ellipse.reach(rows.start - 1 - centre.y), ellipse.reach(rows.start - centre.y));
        self.fill_rows(
            rows,
            color,
            #[inline(always)]
            move |y| {
                let (outer, below) = (own, ellipse.reach(y + 1 - centre.y));
                let inner = (above.min(below) + 1).min(outer);
                (above, own) = (outer, below);
                [centre.x - outer..centre.x - inner + 1, centre.x + inner.max(1)..centre.x + outer + 1]
            },
        );
    }

    pub fn triangle(&mut self, corners: [[f64; 2]; 3], color: Color) {
        let (rows, [mut tall, mut upper, mut lower]) = self.edges(corners);
        let hull = |a: Range<i64>, b: Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        self.fill_rows(
            rows,
            color,
            #[inline(always)]
            move |y| {
                let run = tall.row(y).unwrap_or_default();
                let run = upper.row(y).into_iter().fold(run, hull);
                [lower.row(y).into_iter().fold(run, hull)]
            },
        );
    }

    pub fn triangle_outline(&mut self, corners: [[f64; 2]; 3], color: Color) {
        let (rows, mut edges) = self.edges(corners);
        self.fill_rows(rows, color, move |y| {
            let mut runs = edges.each_mut().map(|edge| edge.row(y).unwrap_or(i64::MIN..i64::MIN));
            runs.sort_unstable_by_key(|run| run.start);
            let mut painted = i64::MIN;
            for run in &mut runs {
                (run.start, painted) = (run.start.max(painted), painted.max(run.end));
            }
            runs
        });
    }

    /// A triangle's visible rows, and its edges: first the one that crosses them all.
    #[inline(always)]
    fn edges(&mut self, [a, b, c]: [[f64; 2]; 3]) -> (Range<i64>, [Edge; 3]) {
        let downwards = |a: Point, b: Point| if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b) = downwards(self.seen(Point::corner(a)), self.seen(Point::corner(b)));
        let (b, bottom) = downwards(b, self.seen(Point::corner(c)));
        let (top, middle) = downwards(a, b);
        let rows = self.visible_rows(top.y, bottom.y);
        let first = rows.start;
        (rows, [Edge::new(top, bottom, first), Edge::new(top, middle, first), Edge::new(middle, bottom, first)])
    }
}

struct Ellipse {
    tall: i64,
    /// The squares of the radii, widened by nearly half a pixel so that the four tips are round, not pointed.
    squared: [f64; 2],
    ratio: f64,
}

impl Ellipse {
    #[inline]
    fn new(radii: [f64; 2]) -> Option<Ellipse> {
        let [wide, tall] = radii.map(whole);
        let squared = [wide, tall].map(|radius| (radius as f64 * (radius + 1) as f64 - 0.5).max(0.25));
        (wide >= 0 && tall >= 0).then(|| Ellipse { tall, squared, ratio: squared[0] / squared[1] })
    }

    /// How many pixels a row extends to each side of the centre; -1 for a row that the ellipse misses.
    #[inline(always)]
    fn reach(&self, row: i64) -> i64 {
        let drop = row as f64 * row as f64;
        if row.abs() > self.tall { -1 } else { ((self.squared[1] - drop) * self.ratio).sqrt() as i64 }
    }
}
