//! How values and heap objects lie in memory, and the arithmetic that compiler, interpreter and generator share.
//!
//! A value is one 64-bit word. Anything below [`INT`] is a double. Above it, the top 16 bits are a tag and the rest
//! a small integer, a special value or an address. A whole number may be held either way, and nothing can tell which.

pub const INT: u64 = 0xfff9 << 48;
pub const NULL: u64 = 0xfffa << 48;
pub const FALSE: u64 = NULL + 2;
pub const TRUE: u64 = NULL + 3;
/// Marks a variable that is not set yet, or a removed entry. No program ever holds it.
pub const HOLE: u64 = NULL + 4;
/// The lowest tag that carries an address.
pub const TEXT: u64 = 0xfffb << 48;
pub const ARRAY: u64 = 0xfffc << 48;
pub const RECORD: u64 = 0xfffd << 48;
pub const FUNCTION: u64 = 0xfffe << 48;
/// Every other heap object; its header says which.
pub const OTHER: u64 = 0xffff << 48;
pub const ADDRESS_MASK: u64 = (1 << 48) - 1;

/// What a heap object is. Each starts with a [`header`]; the words after it are listed here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// `aux` is the shape and `extra` the number of inline slots. A buffer of further slots (or, for a dictionary, a
    /// map) or null, then the inline slots. A child's first slot holds its parent.
    Record,
    /// `aux` is the length. A buffer of the elements.
    Array,
    /// `aux` is the capacity. That many values.
    Buffer,
    /// `aux` is the function and `extra` the number of captures. The function's address, then the captures.
    Closure,
    /// `aux` is [`BUILTIN_BIT`] and the built-in. The receiver and member name that it is bound to, or holes.
    Builtin,
    /// One value.
    Cell,
    /// `aux` is the length in bytes. A word of hash and length in characters, then the bytes. The empty one is static.
    Text,
    /// A text that has been appended to: as `Text`, but its bytes are the start of a `Bytes` object, which follows.
    GrownText,
    /// `aux` is the capacity in bytes. The number in use, then the bytes.
    Bytes,
    /// A `Bytes` object.
    Blob,
    /// `aux` is the number of keys. A buffer of entries, a `Bytes` index into them, entries used, entries ever made.
    Map,
    /// `aux` is the class. One value, two words of no meaning to the VM, and the class's address.
    Opaque,
    /// `aux` is a realm and `extra` a role. The target, and one more value that depends on the role.
    View,
}

impl Kind {
    /// The tag of a word that points at such an object.
    pub const fn tag(self) -> u64 {
        match self {
            Kind::Text | Kind::GrownText => TEXT,
            Kind::Array => ARRAY,
            Kind::Record => RECORD,
            Kind::Closure | Kind::Builtin => FUNCTION,
            _ => OTHER,
        }
    }
}

pub const BUILTIN_BIT: u32 = 1 << 31;

/// Flags in a header. Each means the same on every kind of object.
pub mod flag {
    /// A write to the container takes the slow path, which refuses it unless the container [`HAS_CROSSED`].
    pub const STONE: u64 = 1 << 32;
    /// The object has survived a collection, so a value stored in it must be remembered unless that is `REACHED`.
    pub const OLD: u64 = 1 << 33;
    /// The object belongs to no heap, and never moves or changes. Such a text is the only one with its contents.
    pub const STATIC: u64 = 1 << 34;
    /// The object is old, and the last walk of the heap to have begun has found it.
    pub const REACHED: u64 = 1 << 35;
    /// The membrane has noted that the object crossed a mod's boundary. A static text is born with it.
    pub const HAS_CROSSED: u64 = 1 << 36;
    /// The object's address has been used as its hash.
    pub const HASHED: u64 = 1 << 37;
    /// It has moved since, and carries that hash in one more word.
    pub const HASH_KEPT: u64 = 1 << 38;
    /// The whole object is in the remembered set.
    pub const REMEMBERED: u64 = 1 << 39;
    /// The object has an allocation to itself, and never moves. No kind's `extra` needs this bit.
    pub const LARGE: u64 = 1 << 63;
    /// All that a static object has.
    pub const IMMORTAL: u64 = STATIC | OLD | REACHED;
}

pub const fn header(kind: Kind, aux: u32, extra: u16) -> u64 {
    aux as u64 | (kind as u64) << 40 | (extra as u64) << 48
}

/// The word at which a record's inline slots start.
pub const RECORD_SLOTS: usize = 2;
/// The word at which a closure's captures start.
pub const CAPTURES: usize = 2;
/// How many elements an empty array makes room for when it gets its first.
pub const FIRST_CAPACITY: usize = 4;
/// How many elements can be copied or filled in for one step.
pub const ELEMENTS_PER_STEP: usize = 2;
/// Words below a frame's register 0: where to return to, then the running function.
pub const FRAME_LINK: usize = 2;
/// A continuation's frame holds the continuation, four saved values and the call's result.
pub const CONTINUATION_WORDS: usize = 6;

/// A number as the bit operators see it: its whole part, modulo 2³².
pub fn to_bits32(number: f64) -> i32 {
    // Below 2⁶³ the cast is exact; a remainder of infinity is NaN, which casts to 0.
    if number.abs() < 9e18 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

/// `base ** exponent`; `None` outside its domain.
pub fn power(base: f64, exponent: f64) -> Option<f64> {
    let result = match exponent {
        2.0 => base * base,
        // Adding zero turns a minus zero, which `pow` could tell apart, into zero.
        _ => whole_power(base, exponent).unwrap_or_else(|| libm::pow(base + 0.0, exponent)),
    };
    (!result.is_nan()).then_some(result)
}

/// A power of whole numbers that a double holds exactly. `pow` gives the same, many times more slowly.
fn whole_power(base: f64, exponent: f64) -> Option<f64> {
    let (whole_base, whole_exponent) = (base as i32, exponent as u8);
    if f64::from(whole_base) != base || f64::from(whole_exponent) != exponent {
        return None;
    }
    let power = i64::from(whole_base).checked_pow(whole_exponent.into())?;
    (power.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).then_some(power as f64)
}

/// Writes a number as `print` does: a whole one in full with no point, any other in its shortest exact form.
pub fn write_number(out: &mut String, number: f64) {
    use std::fmt::Write;
    let size = number.abs();
    if size < 1e15 && number == number as i64 as f64 {
        out.push_str(itoa::Buffer::new().format(number as i64));
    } else if !number.is_finite() {
        out.push_str(if number.is_nan() { "nan" } else { &"-infinity"[usize::from(number > 0.0)..] });
    } else if size >= 1e15 || (1e-6..1e-5).contains(&size) {
        // Here `ryu` would switch to an exponent, or add a point.
        _ = write!(out, "{number}");
    } else {
        out.push_str(ryu::Buffer::new().format_finite(number));
    }
}

/// Whether records with this shape number inherit. The parent is in the first inline slot.
pub const fn has_parent(shape: u32) -> bool {
    shape & 1 == 1
}

/// The number that stands for the class of this name, in an opaque value's header and in a profile.
pub const fn class_id(name: &str) -> u32 {
    let hash = (crate::fold(1, name.as_bytes()) >> 16) as u32 & !HANDLE_BIT;
    if matches!(name.as_bytes(), [b'$', ..]) { hash | HANDLE_BIT } else { hash }
}

/// Set in the number of every endowment's class, and of no other.
pub const HANDLE_BIT: u32 = 1 << 31;

/// The shape number of a record that keeps its fields in a map.
pub const fn dictionary_shape(has_parent: bool) -> u32 {
    2 + has_parent as u32
}

/// A text of fewer bytes than this is read, hashed or compared at no charge.
pub const SHORT_TEXT: usize = 64;

/// A [`Kind::Text`] of one to this many bytes has them all in one word, with zeros after them and a byte to spare.
pub const TINY_TEXT: usize = 7;

/// The words of a [`Kind::Map`]. Each entry is a key, a value, and a serial number above the key's hash. Each 32-bit
/// bucket of the index is 0 or an entry's number plus one, and a search starts where the hash's top bits say.
pub mod map {
    pub const ENTRIES: usize = 1;
    pub const INDEX: usize = 2;
    pub const USED: usize = 3;
    pub const MADE: usize = 4;
    /// A small integer's hash is this times the integer, after that has been xored with the address of the empty
    /// buffer shifted right by [`SEED_SHIFT`].
    pub const GOLDEN: u32 = 0x9e37_79b9;
    pub const SEED_SHIFT: u32 = 12;
    /// The hash of a record, array or function is the upper half of this times its identity.
    pub const WIDE_GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
}

/// The words of a [`Kind::View`].
pub mod view {
    pub const TARGET: usize = 1;
    pub const DETAIL: usize = 2;
    /// The roles of a view across a mod's boundary, and of one whose target is an exposed record.
    pub const FOREIGN: u8 = 0;
    pub const EXPOSED: u8 = 1;
    /// The role of a hook. Its target is the original, and its detail an array that is empty while no mod wraps it.
    pub const HOOK: u8 = 6;
    /// The role of a wrapper's `next`. Its target is the original, and its detail a [`crate::boundary::wrapper_call`].
    pub const NEXT: u8 = 8;
    /// The role of a file's top-level names. Its detail is an array, which holds a record of the `var`s once there are any.
    pub const VARIABLES: u8 = 10;
}

/// The words of a coroutine's state, which is a buffer, and the one value of its opaque object.
pub mod coroutine {
    pub const STATUS: usize = 1;
    /// Its function until it starts, and then a buffer of the words that lay above its resumer's continuation.
    pub const BODY: usize = 2;
    /// The cell that yielded, and how far that frame lay above the continuation.
    pub const IP: usize = 3;
    pub const DEPTH: usize = 4;
    /// The address of the VM's record of how it is paused, once native code has looked that up. Otherwise 0.
    pub const RESUMPTION: usize = 5;

    pub const FRESH: i32 = 0;
    pub const SUSPENDED: i32 = 1;
    pub const RUNNING: i32 = 2;
    pub const DONE: i32 = 3;

    /// How many words of frames can be put away, or brought back, for one step.
    pub const WORDS_PER_STEP: usize = 4;
    /// The depth of its outermost frame.
    pub const FIRST_DEPTH: usize = super::CONTINUATION_WORDS + super::FRAME_LINK;

    /// How many words of frames it has, given the depth and the number of registers of the one that yields.
    pub const fn frame_words(depth: usize, registers: usize) -> usize {
        depth + registers - super::CONTINUATION_WORDS
    }
}

/// The cache of where shapes keep their fields, which every actor and native code share.
///
/// A static text's `extra` numbers it as a key, or is 0. An entry is the [`places::tag`] of a key and a shape, above 16
/// bits of place: one of these, or else the word of the record.
pub mod places {
    pub const BITS: u32 = 12;
    pub const SHAPE_SHIFT: u32 = 16;
    /// A tag has the number of its entry from this bit on. A shape's number is a hash, but for its lowest bit.
    pub const INDEX_SHIFT: u32 = SHAPE_SHIFT + 1;
    /// Puts a key's number at the top of a tag, and a scrambled copy of it where the index is.
    pub const KEY_FACTOR: u64 = 1 << 48 | 0x9e37 << INDEX_SHIFT;

    /// No two pairs have the same.
    pub const fn tag(key: u16, shape: u32) -> u64 {
        (key as u64 * KEY_FACTOR) ^ (shape as u64) << SHAPE_SHIFT
    }

    pub const MISSING: u16 = 0;
    /// The record has no such field of its own, but it has a parent.
    pub const INHERITED: u16 = 1;
    /// Added to the word of the record's buffer.
    pub const SPILLED: u16 = 1 << 15;
}
