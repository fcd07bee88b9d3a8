//! Arrays: a length, and a buffer that is replaced as it fills.

use super::typed_value;
use crate::failure::Culprit;
use crate::heap::{Buffer, Object};
use crate::word::Word;
use crate::{Cx, ErrorKind, MAX_ELEMENTS, Result, Value};
use sandpit_format::layout::{self, FIRST_CAPACITY, Kind, flag};
use std::ops::Range;

typed_value!(Array);

const SECOND_CAPACITY: usize = 4 * FIRST_CAPACITY;

/// The buffer of every array that has never held anything.
pub(crate) static EMPTY_BUFFER: u64 = layout::header(Kind::Buffer, 0, 0) | flag::IMMORTAL;

impl<'v> Cx<'v> {
    /// A buffer that starts with `first` and is cleared after that.
    #[inline(always)]
    pub(crate) fn buffer(&mut self, capacity: usize, first: &[Word]) -> Result<Word> {
        if capacity == 0 {
            return Ok(Object::at(&raw const EMPTY_BUFFER as usize).word_with(layout::OTHER));
        }
        let buffer = self.vm().allocate_any(Kind::Buffer, capacity, capacity.saturating_add(1))?;
        buffer.init_from(1, first);
        if !buffer.is(flag::LARGE) {
            buffer.fill(1 + first.len()..1 + capacity, Word(0));
        }
        Ok(buffer.word_with(layout::OTHER))
    }

    #[inline(always)]
    pub(crate) fn require_writable(&mut self, container: Value<'v>) -> Result<()> {
        if container.object().is(flag::STONE) { self.refuse_write(container) } else { Ok(()) }
    }

    #[cold]
    fn refuse_write(&mut self, container: Value<'v>) -> Result<()> {
        if crate::membrane::is_watched(container.object()) {
            self.warn_of_late_write(container);
            return Ok(());
        }
        let message = format!("cannot change {} that is stone", container.description());
        Err(self.blame(ErrorKind::Stone, message, Culprit::Operand(0, "stone")))
    }
}

impl<'v> Array<'v> {
    pub fn new(cx: &mut Cx<'v>) -> Self {
        Self::over(cx, Object::at(&raw const EMPTY_BUFFER as usize).word_with(layout::OTHER), 0)
    }

    #[inline]
    fn over(cx: &mut Cx<'v>, buffer: Word, length: usize) -> Self {
        let array = cx.vm().allocate(layout::header(Kind::Array, length as u32, 0), 2);
        array.init(1, buffer);
        Self(Value::of(array.word_with(layout::ARRAY)))
    }

    #[inline(always)]
    fn checked_buffer(cx: &mut Cx<'v>, capacity: usize, first: &[Word]) -> Result<Word> {
        if capacity > MAX_ELEMENTS { Self::refuse_capacity(cx, capacity) } else { cx.buffer(capacity, first) }
    }

    #[cold]
    fn refuse_capacity(cx: &mut Cx<'v>, capacity: usize) -> Result<Word> {
        cx.reserve(capacity.saturating_mul(size_of::<Word>()))?;
        Err(cx.raise(ErrorKind::Range, format!("an array cannot have more than {MAX_ELEMENTS} elements")))
    }

    #[inline]
    pub fn with_capacity(cx: &mut Cx<'v>, capacity: usize) -> Result<Self> {
        let buffer = Self::checked_buffer(cx, capacity, &[])?;
        Ok(Self::over(cx, buffer, 0))
    }

    #[inline]
    pub fn from_slice(cx: &mut Cx<'v>, values: &[Value<'v>]) -> Result<Self> {
        let buffer = Self::checked_buffer(cx, values.len(), Value::words(values))?;
        Ok(Self::over(cx, buffer, values.len()))
    }

    #[inline]
    pub fn filled(cx: &mut Cx<'v>, length: usize, value: Value<'v>) -> Result<Self> {
        let buffer = Self::checked_buffer(cx, length, &[])?;
        Buffer::of(buffer).fill(0..length, value.word());
        Ok(Self::over(cx, buffer, length))
    }

    /// A new array of some of this one's elements. The range is cut to fit.
    #[inline]
    pub fn copy(self, cx: &mut Cx<'v>, range: Range<usize>) -> Result<Self> {
        let range = range.start..range.end.min(self.len());
        Self::from_slice(cx, Value::slice(self.words().get(range).unwrap_or_default()))
    }

    #[inline(always)]
    pub(crate) fn buffer(self) -> Buffer {
        Buffer::of(self.0.object().get(1))
    }

    #[inline(always)]
    fn words(self) -> &'v [Word] {
        self.buffer().first(self.len())
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.object().aux() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value<'v>> {
        (index < self.len()).then(|| Value::of(self.buffer().get(index)))
    }

    /// The elements. Borrowing `cx` keeps them from changing meanwhile.
    #[inline(always)]
    pub fn as_slice<'c>(self, _cx: &'c Cx<'v>) -> &'c [Value<'v>] {
        Value::slice(self.words())
    }

    /// The elements, each read when it is reached, so that `cx` can be used along the way.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'v>> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.get(index).unwrap_or(Value::NULL))
    }

    #[inline]
    pub fn set(self, cx: &mut Cx<'v>, index: usize, value: impl Into<Value<'v>>) -> Result<()> {
        cx.require_writable(self.0)?;
        if index >= self.len() {
            return Err(self.out_of_range(cx, index as f64));
        }
        self.buffer().store(cx.vm(), index, value.into().word());
        Ok(())
    }

    #[cold]
    pub(crate) fn out_of_range(self, cx: &mut Cx<'v>, index: f64) -> crate::Raised {
        let raised = cx.raise(ErrorKind::Range, format!("index {index} is outside an array of length {}", self.len()));
        if index == self.len() as f64 {
            cx.with_help(raised, "to add an element, write `items[] = value`")
        } else {
            raised
        }
    }

    #[inline]
    pub fn push(self, cx: &mut Cx<'v>, value: impl Into<Value<'v>>) -> Result<()> {
        let length = self.len();
        self.lengthen(cx, 1)?;
        self.buffer().store(cx.vm(), length, value.into().word());
        Ok(())
    }

    /// Adds another array's elements at the end.
    pub fn extend(self, cx: &mut Cx<'v>, other: Array<'v>) -> Result<()> {
        let (length, count) = (self.len(), other.len());
        self.lengthen(cx, count)?;
        self.buffer().copy(length, other.buffer(), 0, count);
        self.remember(cx, length..length + count);
        Ok(())
    }

    #[inline(always)]
    fn lengthen(self, cx: &mut Cx<'v>, count: usize) -> Result<()> {
        cx.require_writable(self.0)?;
        let length = self.len() + count;
        if length > self.buffer().capacity() {
            self.grow(cx, length)?;
        }
        self.0.object().set_aux(length as u32);
        Ok(())
    }

    #[inline(never)]
    fn grow(self, cx: &mut Cx<'v>, length: usize) -> Result<()> {
        // An array that has outgrown its first buffer is likely to go on, and each growth costs a call from native code.
        let least = if self.len() < FIRST_CAPACITY { FIRST_CAPACITY } else { SECOND_CAPACITY };
        let buffer = Self::checked_buffer(cx, (2 * self.len()).clamp(least, MAX_ELEMENTS).max(length), self.words())?;
        cx.vm().store(self.0.object(), 1, buffer);
        Ok(())
    }

    #[inline]
    pub fn pop(self, cx: &mut Cx<'v>) -> Result<Option<Value<'v>>> {
        cx.require_writable(self.0)?;
        let last = self.get(self.len().wrapping_sub(1));
        self.shorten(self.len().saturating_sub(1));
        Ok(last)
    }

    /// The collector scans the whole buffer, so what is cut off is cleared.
    #[inline(always)]
    fn shorten(self, length: usize) {
        self.buffer().fill(length..self.len(), Word(0));
        self.0.object().set_aux(length as u32);
    }

    pub fn insert(self, cx: &mut Cx<'v>, index: usize, value: Value<'v>) -> Result<()> {
        let Some(moved) = self.len().checked_sub(index) else { return Err(self.out_of_range(cx, index as f64)) };
        cx.charge(moved / 8)?;
        self.lengthen(cx, 1)?;
        self.buffer().copy(index + 1, self.buffer(), index, moved);
        self.buffer().init(index, value.word());
        self.remember(cx, index..self.len());
        Ok(())
    }

    /// Gives `None` if there is no such element.
    pub fn remove(self, cx: &mut Cx<'v>, index: usize) -> Result<Option<Value<'v>>> {
        cx.require_writable(self.0)?;
        let Some(removed) = self.get(index) else { return Ok(None) };
        let moved = self.len() - index - 1;
        cx.charge(moved / 8)?;
        self.buffer().copy(index, self.buffer(), index + 1, moved);
        self.shorten(self.len() - 1);
        self.remember(cx, index..self.len());
        Ok(Some(removed))
    }

    /// Takes the elements of an array that is not used again, whether or not this one is stone.
    pub(crate) fn take_over(self, cx: &mut Cx<'v>, other: Array<'v>) {
        self.0.object().set_aux(other.len() as u32);
        cx.vm().store(self.0.object(), 1, other.buffer().word());
    }

    /// Lets `reorder` rearrange or overwrite the elements in place, as sorting and shuffling do.
    pub fn rearrange(self, cx: &mut Cx<'v>, reorder: impl FnOnce(&mut [Value<'v>])) -> Result<()> {
        cx.require_writable(self.0)?;
        let mut values = self.as_slice(cx).to_vec();
        reorder(&mut values);
        self.buffer().overwrite(Value::words(&values));
        cx.vm().remember_all(self.buffer().object());
        Ok(())
    }

    /// The barrier for a run of elements. A short run should not make the collector scan a long array.
    fn remember(self, cx: &mut Cx<'v>, run: Range<usize>) {
        let buffer = self.buffer();
        if run.len() > 16 || !buffer.object().is(flag::OLD) {
            cx.vm().remember_all(buffer.object());
        } else {
            run.for_each(|index| buffer.store(cx.vm(), index, buffer.get(index)));
        }
    }
}
