//! Opaque values: handles, addresses, images and whatever else only its declared members can look into.

use super::typed_value;
use crate::heap::Object;
use crate::word::Word;
use crate::{Cx, ErrorKind, Handle, Raised, Result, Value};
use sandpit_format::layout::{self, HANDLE_BIT, Kind};
use sandpit_kernel as kernel;

/// A sort of opaque value. Its members are the methods and properties declared under its name.
#[derive(Debug)]
pub struct Class {
    pub name: &'static str,
    /// For messages: "an image".
    pub description: &'static str,
    pub(crate) id: u32,
    /// Whether it has members that write to it, which `$mods.read_only` must withhold.
    is_writable: bool,
}

impl Class {
    pub const fn new(name: &'static str, description: &'static str) -> Class {
        Class { name, description, id: layout::class_id(name), is_writable: false }
    }

    /// For a class whose writing members call [`Opaque::require_writable`].
    pub const fn writable(name: &'static str, description: &'static str) -> Class {
        Class { is_writable: true, ..Class::new(name, description) }
    }

    pub(crate) fn is_handle(&self) -> bool {
        self.id & HANDLE_BIT != 0
    }
}

pub(super) static MAP: Class = Class::new("map", "a map");
pub(super) static BLOB: Class = Class::new("blob", "a blob");

static HANDLES: [Class; kernel::Kind::ALL.len()] = {
    let mut classes = [const { Class::new("", "") }; kernel::Kind::ALL.len()];
    let mut index = 0;
    while index < classes.len() {
        classes[index] = Class::new(kernel::Kind::ALL[index].name(), "a handle");
        index += 1;
    }
    classes
};

typed_value! {
    /// A class, two words and one value, none of which ever change. Two are equal when all their parts are the same.
    /// State that changes goes in a blob or array as the value, or in the host.
    Opaque
}

impl<'v> Opaque<'v> {
    pub(crate) const WORDS: usize = 5;

    #[inline]
    pub fn new(cx: &mut Cx<'v>, class: &'static Class, words: [u64; 2], value: impl Into<Value<'v>>) -> Self {
        let object = cx.vm().allocate(0, Self::WORDS);
        Self(Value::of(Self::build(object, class, words, value.into().word())))
    }

    pub(crate) fn build(object: Object, class: &'static Class, words: [u64; 2], value: Word) -> Word {
        let header = Word(layout::header(Kind::Opaque, class.id, 0));
        for (at, word) in [header, value, Word(words[0]), Word(words[1]), Word::raw(class)].into_iter().enumerate() {
            object.init(at, word);
        }
        object.word_with(layout::OTHER)
    }

    /// An equal value that shows the same contents and refuses writes.
    pub(crate) fn read_only(self, cx: &mut Cx<'v>) -> Self {
        if !self.class().is_writable || self.is_read_only() {
            return self;
        }
        let twin = Self::new(cx, self.class(), self.words(), self.inner());
        twin.0.object().init(0, Word(layout::header(Kind::Opaque, self.class().id, 1)));
        twin
    }

    #[inline(always)]
    pub(crate) fn is_read_only(self) -> bool {
        self.0.object().extra() != 0
    }

    #[inline(always)]
    pub fn require_writable(self, cx: &mut Cx<'v>) -> Result<()> {
        if self.is_read_only() {
            return Err(self.refuse_write(cx));
        }
        let has_crossed = self.0.object().is(layout::flag::HAS_CROSSED);
        if has_crossed && cx.is_watching() { cx.witness_change(self.0) } else { Ok(()) }
    }

    #[cold]
    fn refuse_write(self, cx: &mut Cx<'v>) -> Raised {
        cx.raise(ErrorKind::Stone, format!("cannot change {} that is read-only", self.class().description))
    }

    pub(crate) fn class_of_handle(handle: Handle) -> &'static Class {
        &HANDLES[handle.kind() as usize]
    }

    pub fn of_handle(cx: &mut Cx<'v>, handle: Handle) -> Self {
        Self::new(cx, Self::class_of_handle(handle), [handle.bits(), 0], Value::NULL)
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        self.0.object().referent(4)
    }

    #[inline(always)]
    pub fn is(self, class: &Class) -> bool {
        self.0.object().aux() == class.id
    }

    #[inline(always)]
    pub fn words(self) -> [u64; 2] {
        [2, 3].map(|at| self.0.object().get(at).0)
    }

    /// The value that this holds.
    #[inline(always)]
    pub fn inner(self) -> Value<'v> {
        Value::of(self.0.object().get(1))
    }

    #[inline(always)]
    pub fn handle(self) -> Option<Handle> {
        (self.0.object().aux() & HANDLE_BIT != 0).then(|| Handle::from_bits(self.words()[0]))
    }
}
