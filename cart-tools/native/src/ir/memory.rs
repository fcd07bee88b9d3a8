//! What loads read and stores write, and which of them can touch the same word.

use super::{Range, Tag, Type};

/// A field's name, as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(pub u32);

/// Words of different classes are never the same word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// It never changes while native code runs: a parent, a capture, a view's target, a text.
    Fixed,
    Shape,
    /// Whether a container is stone.
    Stone,
    Field(NameId),
    /// A field whose name is not known. Writing one may change any field.
    AnyField,
    /// A record's buffer of further fields.
    Spill,
    Length,
    /// An array's buffer.
    Buffer,
    Element,
    Cell,
    Global(u32),
    /// Where a blob's bytes are, and how many.
    BlobExtent,
    /// Whether a mod is still there.
    Life,
    /// It is read afresh each time: a map's insides, a blob's bytes, the VM's own fields.
    Untracked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Word,
    /// A word that is sure to be an object's with the last tag.
    Object,
    Raw,
    /// Whether this bit of the header's flags is set.
    Flag(u8),
    /// 32 bits that count the elements or bytes of something.
    Count,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    I64,
    F32,
    F64,
}

/// The address is the object's, plus the offset, plus the index times the stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub class: Class,
    pub width: Width,
    pub offset: i32,
    pub stride: u8,
}

/// The offset of a word, in bytes.
pub const fn at(word: usize) -> i32 {
    8 * word as i32
}

impl Access {
    pub const SHAPE: Access = Access::new(Class::Shape, Width::U32, 0);
    pub const STONE: Access = Access::flag(Class::Stone, sandpit_format::layout::flag::STONE);
    pub const SPILL: Access = Access::new(Class::Spill, Width::Object, at(1));
    pub const LENGTH: Access = Access::new(Class::Length, Width::Count, 0);
    pub const BUFFER: Access = Access::new(Class::Buffer, Width::Object, at(1));
    pub const ELEMENT: Access = Access::word(Class::Element, 1);
    pub const CELL: Access = Access::word(Class::Cell, 1);

    pub const fn new(class: Class, width: Width, offset: i32) -> Access {
        Access { class, width, offset, stride: 8 }
    }

    pub const fn word(class: Class, word: usize) -> Access {
        Access::new(class, Width::Word, at(word))
    }

    pub const fn flag(class: Class, flag: u64) -> Access {
        Access::new(class, Width::Flag((flag >> 32) as u8), 4)
    }
}

impl Width {
    pub fn result(self) -> (Type, Range) {
        let between = |low: i64, high: i64| (Type::Whole, Range::new(low.into(), high.into()));
        match self {
            Width::Word => (Type::Word, Range::ANY),
            Width::Object => (Type::Object(Tag::OTHER), Range::ANY),
            Width::Raw => (Type::Raw, Range::ANY),
            Width::Flag(_) => (Type::Logical, Range::ANY),
            Width::F32 | Width::F64 => (Type::Float, Range::ANY),
            Width::I64 => (Type::Whole, Range::ANY),
            Width::Count => (Type::Whole, Range::LENGTH),
            Width::U8 => between(0, u8::MAX.into()),
            Width::I8 => between(i8::MIN.into(), i8::MAX.into()),
            Width::U16 => between(0, u16::MAX.into()),
            Width::I16 => between(i16::MIN.into(), i16::MAX.into()),
            Width::U32 => between(0, u32::MAX.into()),
            Width::I32 => between(i32::MIN.into(), i32::MAX.into()),
        }
    }
}

/// What a node may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Nothing,
    Writes(Class),
    /// Something outside records, arrays and variables: a map, a blob, a device.
    Elsewhere,
    /// One array's length and buffer.
    Growth,
    /// Anything but a variable. No pit code runs.
    Containers,
    Anything,
}

impl Effect {
    pub fn spoils(self, class: Class) -> bool {
        match (self, class) {
            (_, Class::Untracked | Class::AnyField) => true,
            (Effect::Nothing, _) | (_, Class::Fixed) => false,
            (Effect::Writes(Class::AnyField), _) => matches!(class, Class::Field(_)),
            (Effect::Writes(written), _) => written == class,
            (Effect::Elsewhere, _) => class == Class::BlobExtent,
            (Effect::Growth, _) => matches!(class, Class::Length | Class::Buffer | Class::Element),
            (Effect::Containers, _) => !matches!(class, Class::Cell | Class::Global(_) | Class::Life),
            (Effect::Anything, _) => true,
        }
    }
}
