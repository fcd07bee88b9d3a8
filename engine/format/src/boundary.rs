//! The plainest cases of a value crossing a mod's boundary, which need no more than a look at its tag.
//!
//! The interpreter's shortcuts and native code both go by these. Anything else is the membrane's to decide.

use crate::layout::{self, Kind, view};

/// Where a header has its kind and then, for a view, its role. Together they are an object's *sort*.
pub const SORT_SHIFT: u8 = 40;

pub const fn sort_of_view(role: u8) -> u16 {
    u16::from_le_bytes([Kind::View as u8, role])
}

pub const FOREIGN: u16 = sort_of_view(view::FOREIGN);
/// Leaves out what tells a view of an exposed record from any other across the boundary.
pub const FOREIGN_MASK: u16 = !(FOREIGN ^ sort_of_view(view::EXPOSED));
pub const HOOK: u16 = sort_of_view(view::HOOK);
pub const VARIABLES: u16 = sort_of_view(view::VARIABLES);

/// The header of a view that lies over no other.
pub const fn view_header(role: u8, owner: u32) -> u64 {
    layout::header(Kind::View, owner, u16::from_le_bytes([role, 1]))
}

/// The header of a mod's view of something of the game's.
pub const GAMES_VIEW: u64 = view_header(view::FOREIGN, 0);

/// How a mod gets a value of the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loan {
    /// As it is: a number, a logical or null.
    Itself,
    /// As it is, once it has [`layout::flag::HAS_CROSSED`].
    Text,
    /// Under [`GAMES_VIEW`]: an array, a record or a function.
    View,
    Other,
}

impl Loan {
    #[inline(always)]
    pub const fn of(word: u64) -> Loan {
        match word {
            ..layout::TEXT => Loan::Itself,
            layout::TEXT..layout::ARRAY => Loan::Text,
            layout::ARRAY..layout::OTHER => Loan::View,
            _ => Loan::Other,
        }
    }
}

/// Whether a mod's value in place of the game's is plainly nothing odd: it is of the same sort, and is no null that
/// takes the place of a logical. Where the game had null it may expect anything.
#[inline(always)]
pub fn is_plainly_alike(usual: u64, given: u64) -> bool {
    let sort = |word: u64| word.max(layout::INT) >> 48;
    (sort(usual) == sort(given) && given != layout::NULL) || usual == layout::NULL
}

/// What an instruction has read or written through a view of the game's, as bits. It is part of the profile.
pub mod crossed {
    use crate::layout;

    pub const INT: u8 = 1;
    /// Null or a logical.
    pub const SPECIAL: u8 = 2;
    pub const TEXT: u8 = 4;
    pub const ARRAY: u8 = 8;
    pub const RECORD: u8 = 16;
    pub const OTHER: u8 = 32;
    pub const FLOAT: u8 = 64;
    /// It has also met a subject that was no such view or, at a call, a callee that was no view at all.
    pub const NOTHING: u8 = 128;
    /// Above those, at a field: the view has been of a file's top-level names.
    pub const VARIABLES: u64 = 1 << 63;

    /// For a value as the game holds it. The first bits are in the order of the tags.
    #[inline(always)]
    pub fn sort_of(word: u64) -> u8 {
        word.checked_sub(layout::INT).map_or(FLOAT, |above| (INT << (above >> 48)).min(OTHER))
    }
}

/// The words of the buffer that describes one call of one wrapper.
pub mod wrapper_call {
    pub const LINKS: usize = 1;
    /// The place of the wrapper's link.
    pub const PLACE: usize = 2;
    /// What `next` last did, and with what value.
    pub const STATE: usize = 3;
    pub const OUTCOME: usize = 4;
    /// The receiver and arguments that came in, as the game holds them.
    pub const INCOMING: usize = 5;

    pub const NOT_CALLED: i32 = 0;
    pub const RETURNED: i32 = 1;
    pub const DISRUPTED: i32 = 2;
}

/// The start of the VM's record of a realm, by offsets in bytes.
pub mod account {
    pub const STEPS_LEFT: i32 = 0;
    pub const LIFE: i32 = 8;
    pub const LIVE: u8 = 0;
    /// From one realm's record to the next.
    pub const BYTES: usize = 256;
    /// The steps that a mod pays each time that it hands over the processor.
    pub const TOLL: i64 = 10;
}
