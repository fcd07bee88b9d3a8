//! A value as the VM holds it: one NaN-boxed word, with no lifetime to keep it honest.

use crate::heap::Object;
use crate::{Value, View};
use sandpit_format::layout::{self, ADDRESS_MASK, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Word(pub u64);

impl Word {
    pub const NULL: Word = Word(layout::NULL);
    pub const FALSE: Word = Word(layout::FALSE);
    pub const TRUE: Word = Word(layout::TRUE);
    pub const HOLE: Word = Word(layout::HOLE);

    #[inline(always)]
    pub const fn int(number: i32) -> Word {
        Word(layout::INT | number as u32 as u64)
    }

    /// The result of arithmetic on other words. The processor's own NaNs lie below every tag.
    #[inline(always)]
    pub const fn float(number: f64) -> Word {
        Word(number.to_bits())
    }

    /// Any number: a small integer where that is exact, and a NaN made canonical.
    #[inline(always)]
    pub fn number(number: f64) -> Word {
        let int = number as i32;
        if f64::from(int) == number {
            Word::int(int)
        } else {
            Word::float(if number.is_nan() { f64::NAN } else { number })
        }
    }

    #[inline(always)]
    pub const fn logical(logical: bool) -> Word {
        Word(layout::FALSE + logical as u64)
    }

    /// An address outside the heap. It reads as a tiny double, so the collector passes it by.
    #[inline(always)]
    pub fn raw<T>(address: *const T) -> Word {
        Word(address as usize as u64)
    }

    #[inline(always)]
    pub const fn has_tag(self, tag: u64) -> bool {
        self.0 >> 48 == tag >> 48
    }

    #[inline(always)]
    pub const fn as_int(self) -> Option<i32> {
        if self.0 >> 32 == layout::INT >> 32 { Some(self.0 as i32) } else { None }
    }

    #[inline(always)]
    pub const fn is_float(self) -> bool {
        self.0 < layout::INT
    }

    #[inline(always)]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_float() {
            Some(f64::from_bits(self.0))
        } else if self.0 < layout::NULL {
            Some(self.0 as i32 as f64)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        (self.0 >= layout::TEXT).then(|| self.object())
    }

    /// The object, for a word that is known to hold one.
    #[inline(always)]
    pub fn object(self) -> Object {
        Object::at((self.0 & ADDRESS_MASK) as usize)
    }

    #[inline(always)]
    pub fn tagged(self, tag: u64) -> Option<Object> {
        self.has_tag(tag).then(|| self.object())
    }

    /// The object, if it is of this kind, which must be one with no tag of its own.
    #[inline(always)]
    pub fn other(self, kind: Kind) -> Option<Object> {
        self.tagged(layout::OTHER).filter(|object| object.kind() == kind)
    }

    /// The same tag, on the object's new address.
    #[inline(always)]
    pub fn moved_to(self, object: Object) -> Word {
        object.word_with(self.0 & !ADDRESS_MASK)
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if self.has_tag(layout::NULL) {
            self == Word::TRUE
        } else if let Some(number) = self.as_number() {
            number != 0.0
        } else {
            self.tagged(layout::TEXT).is_none_or(|text| text.aux() != 0)
        }
    }

    /// The language's `==`.
    #[inline(always)]
    pub fn equals(self, other: Word) -> bool {
        self.plainly_equals(other).unwrap_or_else(|| self.has_same_contents(other))
    }

    /// `==`, where the words and at most their headers settle it.
    #[inline(always)]
    pub fn plainly_equals(self, other: Word) -> Option<bool> {
        if let (Some(left), Some(right)) = (self.as_number(), other.as_number()) {
            Some(left == right)
        } else if self == other || self.0 >> 48 != other.0 >> 48 {
            Some(self == other)
        } else if self.has_tag(layout::TEXT) {
            let (left, right) = (self.object(), other.object());
            (left.header() & right.header() & layout::flag::STATIC != 0 || left.aux() != right.aux()).then_some(false)
        } else {
            (!self.has_tag(layout::OTHER)).then_some(false)
        }
    }

    /// For two different objects with the same tag.
    #[inline(never)]
    fn has_same_contents(self, other: Word) -> bool {
        let (left, right) = (self.object(), other.object());
        if self.has_tag(layout::TEXT) {
            left.spells(right)
        } else if left.kind() == Kind::View {
            right.kind() == Kind::View && crate::membrane::same(View(Value::of(self)), View(Value::of(other)))
        } else {
            left.kind() == Kind::Opaque
                && right.kind() == Kind::Opaque
                && left.aux() == right.aux()
                && (1..=3).all(|at| left.get(at) == right.get(at))
        }
    }
}
