//! The commonest pattern, a run of one class such as `\s+` or `[0-9]+`, which needs no automaton.

use regex_syntax::hir::{Class, ClassUnicodeRange, Hir, HirKind, Repetition};
use sandpit_vm::Result;
use std::ops::Range;

pub struct Runs {
    /// For each byte, whether it is in the class; none for those that are only part of a character.
    bytes: [Option<bool>; 256],
    ranges: Box<[ClassUnicodeRange]>,
}

impl Runs {
    pub fn of(tree: &Hir) -> Option<Runs> {
        let HirKind::Repetition(Repetition { min: 1, max: None, greedy: true, sub }) = tree.kind() else { return None };
        let HirKind::Class(Class::Unicode(class)) = sub.kind() else { return None };
        let bytes = std::array::from_fn(|byte| (byte < 0x80).then(|| holds(class.ranges(), char::from(byte as u8))));
        Some(Runs { bytes, ranges: class.ranges().into() })
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.ranges)
    }

    #[inline]
    pub fn find(&self, subject: &str, from: usize) -> Option<Range<usize>> {
        let start = self.skip(subject, from, false);
        (start < subject.len()).then(|| start..self.skip(subject, start, true))
    }

    #[inline]
    pub fn each_match(
        &self,
        subject: &str,
        mut from: usize,
        mut visit: impl FnMut(Range<usize>) -> Result<bool>,
    ) -> Result<()> {
        while let Some(found) = self.find(subject, from) {
            from = found.end;
            if !visit(found)? {
                break;
            }
        }
        Ok(())
    }

    /// Passes over the characters that are inside the class, or those that are outside it.
    #[inline(always)]
    fn skip(&self, subject: &str, mut at: usize, inside: bool) -> usize {
        while let Some(&byte) = subject.as_bytes().get(at) {
            match self.bytes[usize::from(byte)] {
                Some(held) if held == inside => at += 1,
                None if let Some(wide) = subject[at..].chars().next()
                    && holds(&self.ranges, wide) == inside =>
                {
                    at += wide.len_utf8()
                }
                _ => break,
            }
        }
        at
    }
}

fn holds(ranges: &[ClassUnicodeRange], character: char) -> bool {
    ranges.get(ranges.partition_point(|range| range.end() < character)).is_some_and(|range| range.start() <= character)
}
