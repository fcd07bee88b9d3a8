//! Whole-pixel positions, rectangles and spans, and the walk along a line from row to row.

use std::ops::Range;

/// Positions are held within this distance of the origin, so that sums of a few of them cannot overflow.
const FAR: i64 = 1 << 57;
/// Beside one that is far, a coordinate this near cannot change a slope enough to see, and an upright line should stay
/// where it is.
const NEAR: f64 = 1e9;

/// Floors a coordinate. `f64::floor` would be a library call on baseline x86-64.
#[inline]
pub fn whole(coordinate: f64) -> i64 {
    let cut = (coordinate as i64).clamp(-FAR, FAR);
    cut - i64::from(cut as f64 > coordinate)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    /// A corner of a line or a triangle. One that is out of range is pulled in along its own direction, which keeps
    /// the slope of the edges that lead to it.
    #[inline]
    pub fn corner([x, y]: [f64; 2]) -> Point {
        if x.abs() < NEAR && y.abs() < NEAR { Point { x: whole(x), y: whole(y) } } else { Point::pulled_in(x, y) }
    }

    #[cold]
    fn pulled_in(x: f64, y: f64) -> Point {
        let (x, y) = (x.clamp(f64::MIN, f64::MAX), y.clamp(f64::MIN, f64::MAX));
        let excess = (x.abs().max(y.abs()) / FAR as f64).max(1.0);
        let pulled = |coordinate: f64| whole(if coordinate.abs() < NEAR { coordinate } else { coordinate / excess });
        Point { x: pulled(x), y: pulled(y) }
    }
}

/// The pixels from `left` and `top` up to, not including, `right` and `bottom`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Rect {
    pub const EVERYWHERE: Rect = Rect { left: -FAR, top: -FAR, right: FAR, bottom: FAR };

    #[inline]
    pub fn sized(left: i64, top: i64, width: i64, height: i64) -> Rect {
        Rect { left, top, right: left + width, bottom: top + height }
    }

    /// A rectangle as authors give it. A negative size makes it empty.
    #[inline]
    pub fn floored(x: f64, y: f64, width: f64, height: f64) -> Rect {
        let end = |start: f64, size: f64| match size < FAR as f64 {
            true => whole(start) + whole(size),
            false => whole(start + size),
        };
        Rect { left: whole(x), top: whole(y), right: end(x, width), bottom: end(y, height) }
    }

    #[inline]
    pub fn width(self) -> i64 {
        (self.right - self.left).max(0)
    }

    #[inline]
    pub fn height(self) -> i64 {
        (self.bottom - self.top).max(0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    #[inline]
    pub fn contains(self, x: i64, y: i64) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    #[inline]
    pub fn within(self, other: Rect) -> Rect {
        Rect {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[inline]
    pub fn moved(self, x: i64, y: i64) -> Rect {
        Rect { left: self.left + x, top: self.top + y, right: self.right + x, bottom: self.bottom + y }
    }

    #[inline]
    pub(crate) fn rows(self) -> Range<i64> {
        if self.is_empty() { 0..0 } else { self.top..self.bottom }
    }
}

/// A run of pixels in one row, wholly inside its target.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub x: u16,
    pub y: u16,
    pub length: u16,
}

/// The pixels of a line, a row at a time, from any row on.
pub(crate) struct Edge {
    top: Point,
    bottom: Point,
    /// How far along the line is sideways, as `along + remainder / divisor`, and what each row adds to that.
    along: i64,
    remainder: i64,
    divisor: i64,
    step: (i64, i64),
    is_steep: bool,
}

impl Edge {
    /// The line between two points, ready to give row `first_row` or its own first one, whichever is lower.
    #[inline]
    pub fn new(from: Point, to: Point, first_row: i64) -> Edge {
        let (top, bottom) = if (from.y, from.x) <= (to.y, to.x) { (from, to) } else { (to, from) };
        let (across, down) = ((bottom.x - top.x).abs(), bottom.y - top.y);
        let (is_steep, divisor) = (down >= across, (2 * down).max(1));
        // A steep line has one pixel in a row, nearest to the row's centre. A shallow one has all those from where it
        // enters the row to where it enters the next.
        let start = if is_steep { down } else { divisor - 1 - across };
        let (along, remainder) = match (first_row - top.y).clamp(0, down) {
            0 => (start.div_euclid(divisor), start.rem_euclid(divisor)),
            skipped => {
                let exact = i128::from(start) + i128::from(skipped) * i128::from(2 * across);
                ((exact / i128::from(divisor)) as i64, (exact % i128::from(divisor)) as i64)
            }
        };
        Edge { top, bottom, along, remainder, divisor, step: (2 * across / divisor, 2 * across % divisor), is_steep }
    }

    /// The line's pixels in row `y`. Rows must be asked for in order, with none skipped.
    #[inline(always)]
    pub fn row(&mut self, y: i64) -> Option<Range<i64>> {
        if y < self.top.y || y > self.bottom.y {
            return None;
        }
        let first = self.along.max(0);
        self.remainder += self.step.1;
        let carry = self.remainder >= self.divisor;
        self.along += self.step.0 + i64::from(carry);
        self.remainder -= if carry { self.divisor } else { 0 };
        let across = (self.bottom.x - self.top.x).abs();
        let end = match self.is_steep {
            true => first + 1,
            false if y == self.bottom.y => across + 1,
            false => self.along,
        };
        let x = self.top.x;
        Some(if self.bottom.x >= x { x + first..x + end } else { x + 1 - end..x + 1 - first })
    }
}
