//! A file's contents, with the edits that led to them. Only what an edit changed is kept.

use std::collections::VecDeque;
use std::ops::Range;

const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct History {
    present: Vec<u8>,
    /// The newest last, in both.
    undos: VecDeque<Splice>,
    redos: Vec<Splice>,
    undo_bytes: usize,
}

/// Puts `bytes` in place of a range.
struct Splice {
    range: Range<usize>,
    bytes: Vec<u8>,
}

impl Splice {
    fn between(from: &[u8], to: &[u8]) -> Self {
        let (head, tail) = same_ends(from, to);
        Self { range: head..from.len() - tail, bytes: to[head..to.len() - tail].into() }
    }

    /// Gives the splice that undoes this one.
    fn apply(self, contents: &mut Vec<u8>) -> Self {
        let range = self.range.start..self.range.start + self.bytes.len();
        let tail = contents.split_off(self.range.end);
        let bytes = contents.split_off(self.range.start);
        contents.extend_from_slice(&self.bytes);
        contents.extend_from_slice(&tail);
        Self { range, bytes }
    }
}

/// How many bytes two versions share at their start, and how many more at their end.
pub fn same_ends(one: &[u8], other: &[u8]) -> (usize, usize) {
    /// Whole blocks are compared many times as fast as their bytes would be.
    const BLOCK: usize = 256;
    fn matching<T: PartialEq>(one: impl Iterator<Item = T>, other: impl Iterator<Item = T>) -> usize {
        one.zip(other).take_while(|(one, other)| one == other).count()
    }
    let mut head = BLOCK * matching(one.chunks_exact(BLOCK), other.chunks_exact(BLOCK));
    head += matching(one[head..].iter(), other[head..].iter());
    let (one, other) = (&one[head..], &other[head..]);
    let tail = BLOCK * matching(one.rchunks_exact(BLOCK), other.rchunks_exact(BLOCK));
    (head, tail + matching(one[..one.len() - tail].iter().rev(), other[..other.len() - tail].iter().rev()))
}

impl History {
    pub fn starting_at(present: Vec<u8>) -> Self {
        Self { present, ..Self::default() }
    }

    pub fn present(&self) -> &[u8] {
        &self.present
    }

    /// An edit that `joins_last` is undone together with the one before it.
    pub fn record(&mut self, contents: Vec<u8>, joins_last: bool) {
        if contents == self.present {
            return;
        }
        if joins_last {
            self.travel(-1);
        }
        self.redos.clear();
        self.push_undo(Splice::between(&contents, &self.present));
        self.present = contents;
        while self.undos.len() > 1 && self.undo_bytes > MOST_BYTES {
            self.undo_bytes -= self.undos.pop_front().map_or(0, |oldest| oldest.bytes.len());
        }
    }

    /// Slips a version in just before the present one.
    pub fn insert_before(&mut self, contents: Vec<u8>) {
        let present = self.present.clone();
        self.record(contents, false);
        self.record(present, false);
    }

    fn push_undo(&mut self, splice: Splice) {
        self.undo_bytes += splice.bytes.len();
        self.undos.push_back(splice);
    }

    /// Whether there is an edit to undo (-1) or to redo (1).
    pub fn can_travel(&self, steps: isize) -> bool {
        if steps < 0 { !self.undos.is_empty() } else { !self.redos.is_empty() }
    }

    pub fn travel(&mut self, steps: isize) {
        if steps < 0 {
            if let Some(undo) = self.undos.pop_back() {
                self.undo_bytes -= undo.bytes.len();
                self.redos.push(undo.apply(&mut self.present));
            }
        } else if let Some(redo) = self.redos.pop() {
            let undo = redo.apply(&mut self.present);
            self.push_undo(undo);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_comes_back_and_only_changes_are_kept() {
        let long = "ab".repeat(1000);
        let versions = [&*long, &format!("{long}ab"), &format!("x{long}ab"), &format!("x{long}é{long}"), "é", ""];
        let mut history = History::starting_at(versions[0].into());
        versions[1..3].iter().for_each(|version| history.record(version.as_bytes().into(), false));
        assert_eq!(history.undo_bytes, 0);
        versions[3..].iter().for_each(|version| history.record(version.as_bytes().into(), false));
        for version in versions.iter().rev() {
            assert_eq!(history.present(), version.as_bytes());
            history.travel(-1);
        }
        for version in versions {
            assert_eq!(history.present(), version.as_bytes());
            history.travel(1);
        }
    }

    #[test]
    fn a_burst_is_undone_as_one() {
        let mut history = History::starting_at("a".into());
        for (version, joins) in [("ab", false), ("abc", true), ("bc", true)] {
            history.record(version.into(), joins);
        }
        history.travel(-1);
        assert_eq!((history.present(), history.can_travel(-1)), (&b"a"[..], false));
    }
}
