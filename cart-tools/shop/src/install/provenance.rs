//! Where an installed package's updates come from, and which of them it takes.

use crate::library::LibraryEntry;
use crate::mounts::Supplier;
use semver::{Op, VersionReq};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Provenance {
    /// Whichever of the player's mounts has it.
    Mounts,
    /// An index, by its address.
    Index(String),
    /// A folder, cart, zip, download or repository that holds just this package.
    Place(String),
}

impl Provenance {
    pub fn of(supplier: &Supplier) -> Self {
        if supplier.mount.is_some() { Self::Mounts } else { Self::Index(supplier.location.clone()) }
    }

    /// As `install` takes it, and the library keeps it.
    pub fn written(&self, name: &str, range: Option<&VersionReq>) -> String {
        let range = range.map(|range| format!("@{range}")).unwrap_or_default();
        match self {
            Self::Mounts => format!("index:{name}{range}"),
            Self::Index(location) => format!("{location}#{name}{range}"),
            Self::Place(place) => place.clone(),
        }
    }
}

/// A range as a player would say it: "1.0.0" for exactly that.
pub(crate) struct Pin<'a>(pub &'a VersionReq);

impl fmt::Display for Pin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_whole = matches!(&self.0.comparators[..], [only] if only.op == Op::Exact && only.patch.is_some());
        f.write_str(&self.0.to_string()[usize::from(is_whole)..])
    }
}

impl LibraryEntry {
    /// The range after a name is semver's, in which `1.0.0` is `^1.0.0`. An exact one is written `=1.0.0`.
    fn parsed_source(&self) -> (Provenance, Option<VersionReq>) {
        let named = match self.source.strip_prefix("index:") {
            Some(wanted) => Some((Provenance::Mounts, wanted)),
            None if self.source.starts_with("git+") => None,
            None => self.source.rsplit_once('#').map(|(index, wanted)| (Provenance::Index(index.to_owned()), wanted)),
        };
        match named.and_then(|(provenance, wanted)| Some((provenance, wanted.strip_prefix(&self.about.name)?))) {
            Some((provenance, "")) => (provenance, None),
            Some((provenance, range)) if range.starts_with('@') => (provenance, range[1..].parse().ok()),
            _ => (Provenance::Place(self.source.clone()), None),
        }
    }

    pub fn provenance(&self) -> Provenance {
        self.parsed_source().0
    }

    /// The versions that it may be updated to, if not all.
    pub fn pin(&self) -> Option<VersionReq> {
        self.parsed_source().1.or_else(|| self.place_pin.clone()).filter(|range| *range != VersionReq::STAR)
    }

    pub fn pin_in_words(&self) -> Option<String> {
        self.pin().map(|range| Pin(&range).to_string())
    }

    pub fn set_pin(&mut self, pin: Option<VersionReq>) {
        let provenance = self.provenance();
        self.source = provenance.written(&self.about.name, pin.as_ref());
        self.place_pin = pin.filter(|_| matches!(provenance, Provenance::Place(_)));
    }
}
