//! Blobs: byte buffers in the heap, aligned to eight bytes.

use super::typed_value;
use crate::heap::Object;
use crate::word::Word;
use crate::{Cx, Result, Value};
use sandpit_format::layout::{self, Kind, flag};
use std::marker::PhantomData;

typed_value!(Blob);

impl Cx<'_> {
    /// A `Bytes` object that starts with `first`, has that much in use, and is zero after it.
    pub(crate) fn bytes_object(&mut self, capacity: usize, first: &[u8]) -> Result<Object> {
        let words = capacity.div_ceil(size_of::<Word>());
        let bytes = self.vm().allocate_any(Kind::Bytes, capacity, 2 + words)?;
        if !bytes.is(flag::LARGE) {
            bytes.fill(2..2 + words, Word(0));
        }
        bytes.init(1, Word(first.len() as u64));
        bytes.bytes_mut(0..first.len()).copy_from_slice(first);
        Ok(bytes)
    }
}

impl<'v> Blob<'v> {
    pub fn zeroed(cx: &mut Cx<'v>, length: usize) -> Result<Self> {
        let bytes = cx.bytes_object(length, &[])?;
        bytes.init(1, Word(length as u64));
        let blob = cx.vm().allocate(layout::header(Kind::Blob, 0, 0), 2);
        blob.init(1, bytes.word_with(layout::OTHER));
        Ok(Self(Value::of(blob.word_with(layout::OTHER))))
    }

    pub fn new(cx: &mut Cx<'v>, contents: &[u8]) -> Result<Self> {
        let blob = Self::zeroed(cx, contents.len())?;
        blob.contents_mut().copy_from_slice(contents);
        Ok(blob)
    }

    /// A writable copy.
    pub fn copy(self, cx: &mut Cx<'v>) -> Result<Self> {
        Self::new(cx, self.contents())
    }

    #[inline(always)]
    fn storage(self) -> Object {
        self.0.object().get(1).object()
    }

    #[inline(always)]
    fn contents<'a>(self) -> &'a [u8] {
        self.storage().bytes(self.len())
    }

    #[inline(always)]
    fn contents_mut<'a>(self) -> &'a mut [u8] {
        self.storage().bytes_mut(0..self.len())
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.storage().get(1).0 as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn bytes<'c>(self, _cx: &'c Cx<'v>) -> &'c [u8] {
        self.contents()
    }

    /// Disrupts if the blob is stone.
    #[inline(always)]
    pub fn bytes_mut<'c>(self, cx: &'c mut Cx<'v>) -> Result<&'c mut [u8]> {
        cx.require_writable(self.0)?;
        Ok(self.contents_mut())
    }

    /// Cuts the blob, or lengthens it with zeros. Repeated lengthening takes linear time.
    pub fn resize(self, cx: &mut Cx<'v>, length: usize) -> Result<()> {
        cx.require_writable(self.0)?;
        if length > self.storage().aux() as usize {
            let grown = cx.bytes_object((2 * self.len()).min(crate::MAX_BYTES).max(length), self.contents())?;
            cx.vm().store(self.0.object(), 1, grown.word_with(layout::OTHER));
        } else if let Some(cut) = self.contents_mut().get_mut(length..) {
            cut.fill(0);
        }
        self.storage().init(1, Word(length as u64));
        Ok(())
    }
}

/// The contents of all blobs, borrowed apart from the rest of a [`Cx`]. It is for the blobs that opaque values keep
/// to themselves, so it takes no notice of stone.
pub struct Blobs<'c, 'v>(PhantomData<&'c mut Cx<'v>>);

impl<'v> Blobs<'_, 'v> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn get(&self, blob: Blob<'v>) -> &[u8] {
        blob.contents()
    }

    #[inline(always)]
    pub fn get_mut(&mut self, blob: Blob<'v>) -> &mut [u8] {
        blob.contents_mut()
    }

    /// One blob to write, and a way to read any other meanwhile.
    #[inline(always)]
    pub fn split<'b>(&'b mut self, written: Blob<'v>) -> (&'b mut [u8], impl Fn(Blob<'v>) -> Option<&'b [u8]> + Copy) {
        (written.contents_mut(), move |read: Blob<'v>| (read.0.word() != written.0.word()).then(|| read.contents()))
    }

    /// The same with two blobs to write, which must not be one.
    #[inline(always)]
    pub fn split_pair<'b>(
        &'b mut self,
        [first, second]: [Blob<'v>; 2],
    ) -> ([&'b mut [u8]; 2], impl Fn(Blob<'v>) -> Option<&'b [u8]> + Copy) {
        assert!(first.0.word() != second.0.word());
        let (contents, other) = self.split(first);
        let other = move |read: Blob<'v>| if read.0.word() == second.0.word() { None } else { other(read) };
        ([contents, second.contents_mut()], other)
    }
}

impl<'v> Cx<'v> {
    #[inline(always)]
    pub fn blobs(&mut self) -> Blobs<'_, 'v> {
        Blobs::new()
    }
}
