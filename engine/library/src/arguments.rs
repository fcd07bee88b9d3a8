//! Reads the arguments that several built-ins have in common: containers, counts and slices.

use sandpit_vm::{Array, Cx, ErrorKind, Raised, Record, Result, Value, write_number};
use std::ops::{Range, RangeInclusive};

/// Bytes that can be copied or scanned in one step.
pub const BYTES_PER_STEP: usize = 16;

/// A built-in's name and the place of one of its arguments, for errors.
#[derive(Clone, Copy)]
pub struct Argument(pub &'static str, pub usize);

impl Argument {
    pub fn wrong<'v>(self, cx: &mut Cx<'v>, wanted: &str, value: Value<'v>) -> Raised {
        cx.wrong_argument(self.0, self.1, wanted, value)
    }

    /// An array to read: the value itself, or what a view of one shows.
    pub fn array<'v>(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Array<'v>> {
        cx.plain(value)?.as_array().ok_or_else(|| self.wrong(cx, "an array", value))
    }

    /// A record to read: the value itself, or what a view of one shows.
    pub fn record<'v>(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Record<'v>> {
        cx.plain(value)?.as_record().ok_or_else(|| self.wrong(cx, "a record", value))
    }

    /// A whole number from `least` up.
    pub fn count<'v>(self, cx: &mut Cx<'v>, least: i64, value: Value<'v>) -> Result<usize> {
        match (value.as_whole(), value.as_number()) {
            (Some(count), _) if count >= least => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
            (_, Some(number)) => Err(self.outside(cx, &format!("a whole number from {least} up"), number)),
            _ => Err(self.wrong(cx, "a number", value)),
        }
    }

    pub fn within(self, cx: &mut Cx, what: &str, range: RangeInclusive<u32>, number: i64) -> Result<u32> {
        let fitting = u32::try_from(number).ok().filter(|number| range.contains(number));
        fitting.ok_or_else(|| {
            self.outside(cx, &format!("{what} from {} to {}", range.start(), range.end()), number as f64)
        })
    }

    #[cold]
    pub fn outside(self, cx: &mut Cx, wanted: &str, number: f64) -> Raised {
        let mut message = format!("{} needs {wanted}, not ", self.0);
        write_number(&mut message, number);
        cx.raise(ErrorKind::Range, message)
    }

    /// One end of a slice, which may be left out.
    #[inline]
    pub fn position<'v>(self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<i64>> {
        if value.is_null() {
            return Ok(None);
        }
        match (value.as_whole(), value.as_number()) {
            (None, Some(number)) => Err(self.outside(cx, "a whole number as a position", number)),
            (None, None) => Err(self.wrong(cx, "a number as a position", value)),
            (position, _) => Ok(position),
        }
    }
}

/// The part of `0..length` that a slice means. Negatives count from the end, and ends that lie outside are brought in.
pub fn slice(length: usize, from: Option<i64>, to: Option<i64>) -> Range<usize> {
    let resolve = |at: i64| (if at < 0 { at + length as i64 } else { at }).clamp(0, length as i64) as usize;
    let start = from.map_or(0, resolve);
    start..to.map_or(length, resolve).max(start)
}
