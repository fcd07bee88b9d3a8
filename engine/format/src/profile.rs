//! What the interpreter has seen at each instruction, which is what the native generator speculates on.

/// Bits that an instruction gathers as it runs. With only [`RAN`], it has met nothing but its commonest case: small
/// integers for arithmetic, an index within an array for indexing.
pub mod seen {
    pub const RAN: u8 = 1;
    /// A number that is not held as a small integer. In arithmetic and comparisons, it was the first operand.
    pub const FLOAT: u8 = 2;
    /// At a call, which has no use for `FLOAT`: a hook that a mod wraps.
    pub const WRAPPED: u8 = FLOAT;
    pub const TEXT: u8 = 4;
    /// At a call, which has no use for `TEXT`: a hook that no mod wraps.
    pub const HOOK: u8 = TEXT;
    /// Anything else, or more shapes than a site keeps.
    pub const OTHER: u8 = 8;
    /// A result that is not a small integer. For `length`, a subject that is neither an array nor a text.
    pub const WIDE: u8 = 16;
    /// At an index or a `for…of`, which have no use for `WIDE`: an `OTHER` that is no mod's view of the game's array.
    pub const UNLIKE_ARRAY: u8 = WIDE;
    /// At a call, a return or a field, which have no use for `WIDE`: a view.
    pub const VIEW: u8 = WIDE;
    /// An index past either end, a division by zero, or any other null result.
    pub const ABSENT: u8 = 32;
    /// At a `Call`, which has no use for `ABSENT`: a wrapper's `next`.
    pub const NEXT: u8 = ABSENT;
    /// More callees than a site keeps.
    pub const MANY_CALLEES: u8 = 64;
    /// In arithmetic and comparisons, which have no use for `MANY_CALLEES`: as `FLOAT`, for the second operand.
    pub const SECOND_FLOAT: u8 = MANY_CALLEES;
    pub const ANY_FLOAT: u8 = FLOAT | SECOND_FLOAT;
    /// Native code has had to leave here too often, so it must assume nothing beyond the other bits.
    pub const FAILED: u8 = 128;
}

/// How many shapes, or callees, a site keeps apart.
pub const MAX_WAYS: usize = 6;

/// The most functions, the original included, that a call of a hook can have inlined.
pub const MAX_CHAIN: usize = 7;

/// The most records on the way from a receiver to the parent that has the field.
pub const MAX_PATH: usize = 6;

/// How a field was found: the shapes of the receiver and of the parents passed, and the place in the last of them.
///
/// A shape's number is a hash of its keys, so it means the same in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub shapes: [u32; MAX_PATH],
    /// How many parents up the field is.
    pub depth: u8,
    pub place: Place,
    /// For a write that adds the field, the shape that results; otherwise 0.
    pub becomes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// This word of the record.
    Inline(u16),
    /// This element of the record's buffer.
    Spilled(u16),
    Missing,
    /// The receiver is no record. `shapes[0]` is its class, and this built-in is the member.
    Member(u32),
}

/// How many fields a record's next buffer has room for, when this many fill the one that it has.
pub fn grown_buffer(spilled: usize) -> usize {
    (2 * spilled).max(4)
}

/// Whether a record's buffer is full when this element is to be added.
pub fn buffer_grows_at(element: u16) -> bool {
    element == 0 || (element >= 4 && element.is_power_of_two())
}
