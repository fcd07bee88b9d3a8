//! The mark that private data leaves on a heap, and the clearance that lets a marked heap reach out.

use crate::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Clearance {
    #[default]
    Public,
    Private,
}

impl Clearance {
    pub const fn name(self) -> &'static str {
        match self {
            Clearance::Public => "public",
            Clearance::Private => "private",
        }
    }
}

/// The private sources that a heap has taken data from. Marks only ever grow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Mark(u8);

/// A mark has a bit for each, from the lowest up.
const SOURCES: [Kind; 3] = [Kind::Fs, Kind::Env, Kind::Device];
const EVERY_SOURCE: u8 = (1 << SOURCES.len()) - 1;

impl Mark {
    pub const CLEAN: Mark = Mark(0);

    /// The mark left by data from `source`: clean, unless that is a private one.
    pub fn of(source: Kind) -> Mark {
        Mark(SOURCES.iter().position(|&private| private == source).map_or(0, |bit| 1 << bit))
    }

    #[must_use]
    pub const fn join(self, other: Mark) -> Mark {
        Mark(self.0 | other.0)
    }

    /// A source to name, if the heap is marked at all.
    #[inline]
    pub fn source(self) -> Option<Kind> {
        SOURCES.get(self.0.trailing_zeros() as usize).copied()
    }

    /// The form in which saves and replays store a mark.
    pub const fn bits(self) -> u8 {
        self.0
    }

    pub const fn from_bits(bits: u8) -> Mark {
        Mark(bits & EVERY_SOURCE)
    }
}
