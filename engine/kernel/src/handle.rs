//! The token that programs hold, and the table word that it is checked against.
//!
//! Both are laid out as `clearance | kind | generation | low bits`. A handle's low bits are its slot; a word's are its
//! rights. A slot's generation rises each time it is reused, so a handle that has ended never matches again.

use crate::{Clearance, Kind, Rights};

pub(crate) const SLOT_BITS: u32 = 22;
pub(crate) const LAST_GENERATION: u32 = (1 << (KIND_SHIFT - SLOT_BITS)) - 1;
const KIND_SHIFT: u32 = 53;
const SLOT: u64 = (1 << SLOT_BITS) - 1;
/// The generation and the slot.
const ID: u64 = (1 << KIND_SHIFT) - 1;
const KIND: u64 = 0xff << KIND_SHIFT;
const PRIVATE: u64 = 1 << 61;
/// Set in the word of an entry that has a deadline, which sends `invoke` to look at the clock.
const TIMED: u64 = 1 << 8;

/// An opaque token. It is only a name for a table entry: programs cannot make one from a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(u64);

impl Handle {
    /// A handle that was never alive.
    pub const DEAD: Handle = Handle(0);

    pub(crate) fn new(slot: usize, generation: u32, kind: Kind, clearance: Clearance) -> Handle {
        let private = if clearance == Clearance::Private { PRIVATE } else { 0 };
        let generation = u64::from(generation) << SLOT_BITS;
        Handle(private | kind_bits(kind) | generation | slot as u64)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    pub const fn from_bits(bits: u64) -> Handle {
        Handle(bits)
    }

    /// A number that no other handle of this kernel has had. It is exact as a double.
    pub const fn id(self) -> u64 {
        self.0 & ID
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind::ALL.get(((self.0 & KIND) >> KIND_SHIFT) as usize).copied().unwrap_or(Kind::Myself)
    }

    /// One of the same kind that is not alive in any kernel, since generations start at 1.
    #[must_use]
    pub const fn ended(self) -> Handle {
        Handle(self.0 & (PRIVATE | KIND | SLOT))
    }

    pub const fn clearance(self) -> Clearance {
        if self.0 & PRIVATE == 0 { Clearance::Public } else { Clearance::Private }
    }

    #[inline(always)]
    pub(crate) const fn slot(self) -> usize {
        (self.0 & SLOT) as usize
    }

    pub(crate) const fn generation(self) -> u32 {
        (self.id() >> SLOT_BITS) as u32
    }

    /// The word that stands in the table while this handle lives.
    pub(crate) const fn word(self, rights: Rights, timed: bool) -> u64 {
        let timed = if timed { TIMED } else { 0 };
        (self.0 & !SLOT) | timed | rights.0 as u64
    }

    /// Whether `word` shows this handle to be alive, of this kind, with this right and with no deadline.
    #[inline(always)]
    pub(crate) const fn is_plainly_allowed_by(self, word: u64, kind: Kind, right: Rights) -> bool {
        let right = right.0 as u64;
        let clearance_and_generation = self.0 & !(SLOT | KIND);
        // The word's other rights do not matter. `TIMED` is compared and not expected, so a deadline fails the test.
        let compared = !SLOT | TIMED | right;
        let expected = clearance_and_generation | kind_bits(kind) | right;
        word & compared == expected
    }
}

const fn kind_bits(kind: Kind) -> u64 {
    (kind as u64) << KIND_SHIFT
}
