//! What is kept of one call of one wrapper: where it stands in its chain, what came in, and what `next` has done.
//!
//! It is a buffer that only the wrapper's `next` refers to. Native code knows its words too.

use super::{DETAIL, Role, TARGET};
use crate::heap::Object;
use crate::word::Word;
use crate::{Array, Cx, Result, Value, View, Vm};
use sandpit_format::boundary::wrapper_call::{self, INCOMING, LINKS, OUTCOME, PLACE, STATE};
use sandpit_format::layout::{self, Kind, flag};

/// What `next` last did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NextState(Word);

impl NextState {
    pub const NOT_CALLED: Self = Self(Word::int(wrapper_call::NOT_CALLED));
    pub const RETURNED: Self = Self(Word::int(wrapper_call::RETURNED));
    pub const DISRUPTED: Self = Self(Word::int(wrapper_call::DISRUPTED));
}

#[derive(Clone, Copy)]
pub(super) struct WrapperCall(Object);

impl WrapperCall {
    /// The call that `next` was made for.
    #[inline(always)]
    pub fn of(next: Word) -> Self {
        Self(next.object().get(DETAIL).object())
    }

    /// Makes the `next` for a call of the wrapper at `place`, with `count` incoming values that `incoming` gives.
    #[inline(always)]
    pub fn new_next<'v>(
        cx: &mut Cx<'v>,
        original: Value<'v>,
        (links, place): (Array<'v>, usize),
        count: usize,
        incoming: impl Fn(&Vm, usize) -> Word,
    ) -> Result<View<'v>> {
        let call = Self(cx.vm().allocate_any(Kind::Buffer, INCOMING - 1 + count, INCOMING + count)?);
        call.init_place(links.0.word(), place as u32);
        for at in 0..count {
            call.init_incoming(at, incoming(cx.vm(), at));
        }
        Ok(View::new(cx, Role::Next, 0, original, Value::of(call.0.word_with(layout::OTHER))))
    }

    /// As [`Self::new_next`], if the nursery has room for both objects. The incoming values are yet to be written.
    #[inline(always)]
    pub fn try_new_next(vm: &mut Vm, original: Word, links: Word, place: u32, count: usize) -> Option<(Word, Self)> {
        const VIEW_WORDS: usize = 3;
        let next = vm.try_allocate(View::header(Role::Next, 0, 1), VIEW_WORDS + INCOMING + count)?;
        let call = Self(Object::at(next.slot(VIEW_WORDS).address()));
        next.init(TARGET, original);
        next.init(DETAIL, call.0.word_with(layout::OTHER));
        call.0.set_header(layout::header(Kind::Buffer, (INCOMING - 1 + count) as u32, 0));
        call.init_place(links, place);
        Some((next.word_with(layout::OTHER), call))
    }

    #[inline(always)]
    fn init_place(self, links: Word, place: u32) {
        self.0.init(LINKS, links);
        self.0.init(PLACE, Word::int(place as i32));
        self.0.init(STATE, NextState::NOT_CALLED.0);
        self.0.init(OUTCOME, Word::NULL);
    }

    #[inline(always)]
    pub fn init_incoming(self, at: usize, word: Word) {
        self.0.init(INCOMING + at, word);
    }

    /// The chain's links as they were when the hook was called.
    #[inline(always)]
    pub fn links<'v>(self) -> Array<'v> {
        Array(Value::of(self.0.get(LINKS)))
    }

    /// The place of this wrapper among the links. The innermost is at 0.
    #[inline(always)]
    pub fn place(self) -> u32 {
        self.0.get(PLACE).0 as u32
    }

    /// The receiver and arguments that came in, as the game holds them.
    #[inline(always)]
    pub fn incoming<'a>(self) -> &'a [Word] {
        self.0.words(INCOMING..1 + self.0.aux() as usize)
    }

    /// One of [`Self::incoming`], which the caller knows to be there.
    #[inline(always)]
    pub fn incoming_at(self, at: usize) -> Word {
        debug_assert!(at < self.incoming().len());
        self.0.get(INCOMING + at)
    }

    #[inline(always)]
    pub fn state(self) -> NextState {
        NextState(self.0.get(STATE))
    }

    /// What `next` last returned or disrupted with, as the game holds it; null before that.
    #[inline(always)]
    pub fn outcome(self) -> Word {
        self.0.get(OUTCOME)
    }

    #[inline(always)]
    pub fn note_outcome(self, vm: &mut Vm, state: NextState, outcome: Word) {
        self.0.init(STATE, state.0);
        vm.store(self.0, OUTCOME, outcome);
    }

    /// Notes that `next` has returned, unless that would take the write barrier.
    #[inline(always)]
    pub fn try_note_return(self, outcome: Word) -> Option<()> {
        if self.0.is(flag::OLD) {
            return None;
        }
        self.0.init(STATE, NextState::RETURNED.0);
        self.0.init(OUTCOME, outcome);
        Some(())
    }
}
