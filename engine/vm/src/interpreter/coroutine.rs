//! Coroutines. One runs on its resumer's stack, and its frames are copied to the heap while it is suspended.

mod portable;
mod suspended;

pub(crate) use portable::Stage;
pub(crate) use suspended::Suspended;

use super::cell::{CONTINUATION_WORDS, Ip};
use super::control::Progress;
use crate::failure::Pending;
use crate::heap::Object;
use crate::value::typed_value;
use crate::word::Word;
use crate::{Class, Continuation, Cx, ErrorKind, FromValue, Function, Opaque, Raised, Result, Value, Vm};
use sandpit_format::layout::coroutine::{self, BODY, DEPTH, IP, RESUMPTION, STATUS, WORDS_PER_STEP};
use sandpit_format::layout::{FRAME_LINK, Kind};

typed_value!(Coroutine);

static CLASS: Class = Class::new("coroutine", "a coroutine");

const FRESH: Word = Word::int(coroutine::FRESH);
const SUSPENDED: Word = Word::int(coroutine::SUSPENDED);
const RUNNING: Word = Word::int(coroutine::RUNNING);
const DONE: Word = Word::int(coroutine::DONE);

/// A buffer of frames has some words to spare, since the next `yield` may be in another function.
const ROUNDED_TO_WORDS: usize = 8;

/// Lies under a running coroutine's frames.
pub(crate) static RESUMED: Continuation = Continuation {
    returned: |_, [coroutine, ..], value| {
        Coroutine(coroutine).finish();
        Ok(value)
    },
    unwound: |cx, [coroutine, ..], _| {
        Coroutine(coroutine).finish();
        Err(cx.rethrow())
    },
    yieldable: false,
};

impl<'v> Coroutine<'v> {
    pub fn new(cx: &mut Cx<'v>, body: Function<'v>) -> Result<Self> {
        let state = cx.buffer(RESUMPTION, &[FRESH, body.0.word()])?;
        Ok(Self(Opaque::new(cx, &CLASS, [0, 0], Value::of(state)).into()))
    }

    #[inline(always)]
    pub(crate) fn of(value: Value<'v>) -> Option<Self> {
        value.as_opaque().filter(|opaque| std::ptr::eq(opaque.class(), &CLASS)).map(|_| Self(value))
    }

    #[inline(always)]
    pub(super) fn is_suspended(self) -> bool {
        self.state().get(STATUS) == SUSPENDED
    }

    #[inline]
    fn state(self) -> Object {
        Opaque(self.0).inner().object()
    }

    fn finish(self) {
        self.state().init(STATUS, DONE);
        self.state().init(BODY, Word::NULL);
    }

    #[inline]
    pub fn is_done(self) -> bool {
        self.state().get(STATUS) == DONE
    }

    /// Ends this built-in by running the coroutine until it yields or returns. `value` is the argument of its
    /// function, or the result of its last `yield`.
    #[inline]
    pub fn resume(self, cx: &mut Cx<'v>, value: Value<'v>) -> Raised {
        match self.state().get(STATUS) {
            SUSPENDED => cx.divert(Pending::Resume { coroutine: self.0.word(), value: value.word() }),
            FRESH => {
                self.state().init(STATUS, RUNNING);
                let saved = [self.0, Value::NULL, Value::NULL, Value::NULL];
                cx.call_then(Value::of(self.state().get(BODY)), Value::NULL, &[value], &RESUMED, saved)
            }
            RUNNING => cx.raise(ErrorKind::Type, "cannot resume a coroutine that is running"),
            _ => cx.raise(ErrorKind::Type, "cannot resume a coroutine that is done"),
        }
    }

    /// Ends this built-in by suspending the running coroutine, whose `resume` gives `value`.
    #[inline]
    pub fn suspend(cx: &mut Cx<'v>, value: Value<'v>) -> Raised {
        cx.divert(Pending::Yield(value.word()))
    }
}

impl<'v> FromValue<'v> for Coroutine<'v> {
    const WANTED: &'static str = "a coroutine";

    #[inline]
    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(Self::of(value))
    }
}

/// How many words of frames a coroutine has, given where it yields. It has none if its function is `yield` itself.
#[inline(always)]
fn frame_words(ip: Ip, depth: usize) -> usize {
    coroutine::frame_words(depth, usize::from(ip.c) - FRAME_LINK)
}

impl Vm {
    /// As the method `resume`, from the cell in hand.
    #[inline]
    pub(crate) fn begin_resuming(&mut self, coroutine: Coroutine, value: Word) {
        let progress = if coroutine.is_suspended() {
            self.resume_coroutine(coroutine.0.word(), value)
        } else {
            Err(Coroutine(Value::of(coroutine.0.word())).resume(self.cx(), Value::of(value)))
        };
        match progress {
            Ok(Some(value)) => self.give(value),
            _ => self.settle(progress),
        }
    }

    #[inline]
    pub(super) fn resume_coroutine(&mut self, coroutine: Word, value: Word) -> Progress {
        let suspended = Suspended::known(Coroutine(Value::of(coroutine)));
        self.ensure_stack(usize::from(self.ip.c) + CONTINUATION_WORDS + suspended.words())?;
        self.push_continuation(&RESUMED, [coroutine, Word::NULL, Word::NULL, Word::NULL])?;
        self.count_for_image(suspended);
        suspended.copy_frames(self.frame, suspended.words());
        self.set_running(suspended);
        (self.ip, self.frame) = (suspended.ip(), self.frame.plus(suspended.depth()));
        Ok(Some(value))
    }

    pub(super) fn suspend_coroutine(&mut self, value: Word) -> Progress {
        let first = self.first_frame();
        let continuations = self.frames().filter(|&(ip, frame)| ip.routine(frame).is_none() && frame != first);
        let is_native = |ip: Ip| ip == Ip::continuation(super::Ending::Native);
        let mut barriers = continuations.filter(|&(ip, frame)| is_native(ip) || !Self::continuation(frame).0.yieldable);
        let (base, coroutine) = match barriers.next() {
            Some((ip, _)) if is_native(ip) => {
                self.pending = Pending::Yield(value);
                self.surface_to_raise();
                return Ok(None);
            }
            Some((_, base)) if std::ptr::eq(Self::continuation(base).0, &RESUMED) => {
                (base, Coroutine(Self::continuation(base).1[0]))
            }
            _ => {
                self.hot.fuel -= (self.frame.words_from(first) / WORDS_PER_STEP) as i64;
                self.end_wrapper_in_the_way(&RESUMED);
                let message =
                    "cannot yield here: no coroutine is running on this side of the last mod or module boundary";
                return Err(self.cx().raise(ErrorKind::Type, message));
            }
        };
        let (state, depth) = (coroutine.state(), self.frame.words_from(base));
        let words = frame_words(self.ip, depth);
        let kept = state.get(BODY).other(Kind::Buffer).filter(|it| it.aux() as usize >= words);
        let frames = match kept {
            Some(frames) => frames,
            None => {
                let frames = self.cx().buffer(words.next_multiple_of(ROUNDED_TO_WORDS), &[])?;
                self.store(state, BODY, frames);
                frames.object()
            }
        };
        frames.slot(1).copy_fresh_from(base.plus(CONTINUATION_WORDS), words);
        self.remember_all(frames);
        state.init(STATUS, SUSPENDED);
        state.init(IP, self.ip.word());
        state.init(DEPTH, Word(depth as u64));
        state.init(RESUMPTION, Word(0));
        self.hot.fuel -= (words / WORDS_PER_STEP) as i64;
        (self.ip, self.frame) = Ip::caller(base);
        Ok(Some(value))
    }
}
