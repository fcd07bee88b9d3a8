//! How the owner of a class of opaque values checks one that has been read.

use crate::{Class, Cx, Opaque, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A class whose values can be in a portable heap.
pub struct Species {
    pub class: &'static Class,
    /// Gives `None` unless the value is one that the class could have made. All its parts have been filled in by then.
    pub check: for<'v> fn(&mut Cx<'v>, Opaque<'v>, &mut Custody) -> Option<()>,
}

impl Species {
    /// For a class that takes any words, and holds no value.
    pub const fn plain(class: &'static Class) -> Species {
        Species { class, check: |_, opaque, _| if opaque.inner().is_null() { Some(()) } else { None } }
    }
}

/// The parts that opaque values keep to themselves. A check is worth nothing if a program could change the part later.
#[derive(Default)]
pub struct Custody {
    /// Each holder with each of its parts.
    holdings: FxHashSet<(u64, u64)>,
    /// What each part serves as, and how many hold it.
    parts: FxHashMap<u64, (&'static str, u32)>,
}

impl Custody {
    /// Says that `part` must be reached only through holders that claim it, and all for the same `purpose`.
    pub fn claim<'v>(
        &mut self,
        holder: impl Into<Value<'v>>,
        part: impl Into<Value<'v>>,
        purpose: &'static str,
    ) -> Option<()> {
        let (holder, part) = (holder.into().identity(), part.into().identity());
        let (known_purpose, holders) = self.parts.entry(part).or_insert((purpose, 0));
        *holders += u32::from(self.holdings.insert((holder, part)));
        if *known_purpose == purpose { Some(()) } else { None }
    }

    /// How many have claimed a part so far.
    pub fn holders<'v>(&self, part: impl Into<Value<'v>>) -> u32 {
        self.parts.get(&part.into().identity()).map_or(0, |(_, holders)| *holders)
    }

    /// Whether nothing but its keepers has a value that is mentioned this many times, if it has any.
    pub(super) fn is_kept(&self, value: Value, mentions: u32) -> bool {
        self.parts.get(&value.identity()).is_none_or(|(_, holders)| *holders == mentions)
    }
}
