//! The bounds of whole numbers. They are what lets a chain of sums go unchecked.

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    /// What the interpreter holds as a small integer.
    pub const SMALL: Range = Range::new(i32::MIN as i128, i32::MAX as i128);
    /// Where integer arithmetic gives just what doubles would.
    pub const EXACT: Range = Range::new(-(1 << 53), 1 << 53);
    pub const LENGTH: Range = Range::new(0, 1 << 30);
    pub const ANY: Range = Range::new(i64::MIN as i128, i64::MAX as i128);

    pub const fn new(low: i128, high: i128) -> Range {
        Range { low, high }
    }

    pub const fn only(number: i64) -> Range {
        Range::new(number as i128, number as i128)
    }

    pub fn is_within(self, outer: Range) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Code that would give an empty range is never reached, so then `other` will do.
    pub fn intersection(self, other: Range) -> Range {
        let common = Range::new(self.low.max(other.low), self.high.min(other.high));
        if common.low <= common.high { common } else { other }
    }

    /// The range of a sum, difference, product, least or greatest: any result that is extreme at a corner.
    pub fn combine(self, other: Range, operation: fn(i128, i128) -> i128) -> Range {
        let corners = [self.low, self.high].map(|left| [other.low, other.high].map(|right| operation(left, right)));
        corners.into_iter().flatten().map(|corner| Range::new(corner, corner)).reduce(Range::union).unwrap_or(self)
    }

    pub fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    /// The greatest member, if a bit operator sees every member as it is and none is negative.
    pub fn most_if_positive(self) -> Option<i128> {
        self.is_within(Range::new(0, Range::SMALL.high)).then_some(self.high)
    }
}
