//! Finding a text or a pattern in a text: `search`, `replace`, `extract` and splitting.

use crate::arguments::{Argument, BYTES_PER_STEP, slice};
use crate::arrays::STEPS_PER_PIECE;
use crate::patterns::{self, Pattern};
use crate::texts::append;
use memchr::memmem;
use sandpit_vm::{Array, Cx, Result, Text, Value};
use std::ops::Range;
use std::rc::Rc;

/// A text of several bytes is studied before it is looked for. The search is usually as quick as that for one byte, but
/// where it nearly matches all along it is many times slower.
const STEPS_PER_STUDIED_BYTE: usize = 2;
const NEARLY_MATCHING_BYTES_PER_STEP: usize = 2;
/// Up to this length, looking at each byte is quicker than calling a vectorized search for each match.
const SHORT: usize = 256;

pub enum Target<'v> {
    Text(&'v str),
    Pattern(Rc<Pattern>),
}

impl<'v> Target<'v> {
    pub fn of(cx: &mut Cx<'v>, argument: Argument, value: Value<'v>) -> Result<Self> {
        match (value.as_text(), patterns::source(value)) {
            (Some(text), _) => {
                cx.charge(text.as_str().len() * STEPS_PER_STUDIED_BYTE).map(|()| Self::Text(text.as_str()))
            }
            (_, Some(source)) => patterns::compiled(cx, source).map(Self::Pattern),
            _ => Err(argument.wrong(cx, "a text or a pattern to look for", value)),
        }
    }

    fn steps_to_scan(&self, bytes: usize) -> usize {
        match self {
            Self::Text(target) if target.len() > 1 => bytes / NEARLY_MATCHING_BYTES_PER_STEP,
            Self::Text(_) => bytes / BYTES_PER_STEP,
            Self::Pattern(pattern) => pattern.steps_to_scan(bytes),
        }
    }

    /// Visits the byte range of each match, from left to right and without overlaps.
    #[inline]
    fn each_match(
        &self,
        cx: &mut Cx<'v>,
        subject: &str,
        mut visit: impl FnMut(&mut Cx<'v>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        cx.charge(self.steps_to_scan(subject.len()))?;
        let steps_each = STEPS_PER_PIECE + self.steps_to_scan(0);
        let mut found = |range: Range<usize>, wasted: usize| {
            cx.charge(wasted.saturating_add(steps_each))?;
            visit(cx, range)
        };
        let target = match self {
            Self::Pattern(pattern) => {
                return pattern.each_match(subject, 0, |at, wasted| found(at, wasted).map(|()| true));
            }
            Self::Text(target) => target.as_bytes(),
        };
        let (bytes, mut found_at) = (subject.as_bytes(), |at: usize| found(at..at + target.len(), 0));
        match *target {
            [] => subject.match_indices("").try_for_each(|(at, _)| found_at(at)),
            [byte] if bytes.len() <= SHORT => (0..bytes.len()).filter(|&at| bytes[at] == byte).try_for_each(found_at),
            [byte] => memchr::memchr_iter(byte, bytes).try_for_each(found_at),
            _ => memmem::find_iter(bytes, target).try_for_each(found_at),
        }
    }

    /// The byte offset of the first match at or after `from`.
    fn first_match(&self, cx: &mut Cx<'v>, subject: &str, from: usize) -> Result<Option<usize>> {
        // Only what is read gets charged, so that walking a long text match by match is linear. But a search cannot be
        // interrupted, so it does not start unless it could be paid for to the end.
        let worst = self.steps_to_scan(subject.len() - from);
        if worst as u64 > cx.steps_left() {
            cx.charge(worst)?;
        }
        let (mut found, mut wasted) = (None, 0);
        match self {
            Self::Text(target) => {
                found = memmem::find(&subject.as_bytes()[from..], target.as_bytes()).map(|at| from + at..from + at);
            }
            Self::Pattern(pattern) => pattern.each_match(subject, from, |first, steps| {
                (found, wasted) = (Some(first), steps);
                Ok(false)
            })?,
        }
        cx.charge(found.as_ref().map_or(worst, |found| self.steps_to_scan(found.end - from).saturating_add(wasted)))?;
        Ok(found.map(|found| found.start))
    }
}

pub fn search<'v>(cx: &mut Cx<'v>, text: Text<'v>, target: Value<'v>, from: Option<i64>) -> Result<Option<usize>> {
    let target = Target::of(cx, Argument("search", 1), target)?;
    if from > Some(text.len() as i64) {
        return Ok(None);
    }
    let from = slice(text.len(), from, None).start;
    let start = text.byte_offset(cx, from);
    let found = target.first_match(cx, text.as_str(), start)?;
    Ok(found.map(|at| if text.is_ascii() { at } else { from + text.as_str()[start..at].chars().count() }))
}

/// The texts between matches, and if asked the matches too.
pub fn split<'v>(cx: &mut Cx<'v>, text: Text<'v>, target: &Target<'v>, with_matches: bool) -> Result<Array<'v>> {
    let (subject, mut end) = (text.as_str(), 0);
    // A guess at a word's length saves most lines from growing their array several times.
    let pieces = Array::with_capacity(cx, subject.len().min(SHORT) / 4)?;
    let push = |cx: &mut Cx<'v>, range: Range<usize>| Text::new(cx, &subject[range]).and_then(|it| pieces.push(cx, it));
    target.each_match(cx, subject, |cx, found| {
        push(cx, end..found.start)?;
        end = found.end;
        if with_matches { push(cx, found) } else { Ok(()) }
    })?;
    push(cx, end..subject.len())?;
    Ok(pieces)
}

fn operands<'v>(cx: &mut Cx<'v>, text: Value<'v>, target: Value<'v>) -> Result<(Text<'v>, Target<'v>)> {
    let text = text.as_text().ok_or_else(|| Argument("replace", 0).wrong(cx, "a text", text))?;
    Ok((text, Target::of(cx, Argument("replace", 1), target)?))
}

pub fn pieces<'v>(cx: &mut Cx<'v>, text: Value<'v>, target: Value<'v>) -> Result<Array<'v>> {
    let (text, target) = operands(cx, text, target)?;
    split(cx, text, &target, true)
}

pub fn replace<'v>(cx: &mut Cx<'v>, text: Value<'v>, target: Value<'v>, replacement: Value<'v>) -> Result<Text<'v>> {
    let (text, target) = operands(cx, text, target)?;
    let wanted = "a text or a function to replace with";
    let replacement =
        replacement.as_text().ok_or_else(|| Argument("replace", 2).wrong(cx, wanted, replacement))?.as_str();
    let (subject, mut end) = (text.as_str(), 0);
    let mut replaced = String::with_capacity(subject.len() + replacement.len());
    target.each_match(cx, subject, |cx, found| {
        replaced.push_str(&subject[end..found.start]);
        end = found.end;
        append(cx, &mut replaced, replacement)
    })?;
    replaced.push_str(&subject[end..]);
    Text::new(cx, &replaced)
}

pub fn extract<'v>(cx: &mut Cx<'v>, text: Text<'v>, pattern: Value<'v>) -> Result<Option<Array<'v>>> {
    let source = patterns::source(pattern).ok_or_else(|| Argument("extract", 1).wrong(cx, "a pattern", pattern))?;
    let Some(found) = patterns::compiled(cx, source)?.groups(cx, text.as_str())? else { return Ok(None) };
    let groups = Array::with_capacity(cx, found.len())?;
    for group in found {
        let group = group.map(|group| Text::new(cx, &text.as_str()[group])).transpose()?;
        groups.push(cx, group)?;
    }
    Ok(Some(groups))
}
