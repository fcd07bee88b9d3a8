//! A coroutine whose frames are in its buffer.

use super::{BODY, Coroutine, DEPTH, IP, RESUMED, RESUMPTION, RUNNING, STATUS, WORDS_PER_STEP, frame_words};
use crate::heap::{Buffer, Object, Slot};
use crate::interpreter::{CONTINUATION_WORDS, Ip};
use crate::native::Resumption;
use crate::word::Word;
use crate::{Value, Vm};
use sandpit_format::layout::coroutine::FIRST_DEPTH;
use sandpit_format::native::resumption;

#[derive(Clone, Copy)]
pub(crate) struct Suspended {
    coroutine: Word,
    state: Object,
}

impl Suspended {
    #[inline(always)]
    pub fn of(coroutine: Coroutine) -> Option<Suspended> {
        coroutine.is_suspended().then(|| Self::known(coroutine))
    }

    #[inline(always)]
    pub(super) fn known(coroutine: Coroutine) -> Suspended {
        Suspended { coroutine: coroutine.0.word(), state: coroutine.state() }
    }

    #[inline(always)]
    pub fn ip(self) -> Ip {
        Ip(self.state.get(IP).0 as usize)
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        self.state.get(DEPTH).0 as usize
    }

    #[inline(always)]
    pub fn words(self) -> usize {
        frame_words(self.ip(), self.depth())
    }

    #[inline(always)]
    fn buffer(self) -> Buffer {
        Buffer::of(self.state.get(BODY))
    }

    /// Each frame and where it lies in the buffer, innermost first.
    #[inline(always)]
    pub fn frames(self) -> impl Iterator<Item = (Ip, Slot)> + Clone {
        let resumer = self.buffer().object().slot(1).minus(CONTINUATION_WORDS);
        let outermost = resumer.plus(FIRST_DEPTH);
        let innermost = (self.depth() >= FIRST_DEPTH).then(|| (self.ip(), resumer.plus(self.depth())));
        std::iter::successors(innermost, move |&(_, frame)| (frame != outermost).then(|| Ip::caller(frame)))
    }

    /// The cell at which each frame stands, innermost first.
    #[inline(always)]
    pub fn cells(self) -> impl Iterator<Item = Ip> + Clone {
        self.frames().map(|(ip, _)| ip)
    }

    #[inline(always)]
    pub fn resumption(self) -> Option<&'static Resumption> {
        (self.state.get(RESUMPTION) != Word(0)).then(|| self.state.referent(RESUMPTION))
    }

    /// It holds until the coroutine yields somewhere else.
    pub fn set_resumption(self, resumption: &'static Resumption) {
        self.state.init(RESUMPTION, Word::raw(resumption));
    }

    /// Puts the first `words` of the frames above a resumer's continuation.
    #[inline(always)]
    pub fn copy_frames(self, continuation: Slot, words: usize) {
        continuation.plus(CONTINUATION_WORDS).copy_few_from(self.buffer().object().slot(1), words);
    }

    /// Lays out the frame of native code that is to go on with this coroutine.
    #[inline(always)]
    pub fn hand_to_native(self, frame: Slot, value: Word) {
        frame.register(resumption::COROUTINE).set(self.coroutine);
        frame.register(resumption::STATE).set(self.state.word_with(sandpit_format::layout::OTHER));
        frame.register(resumption::FRAMES).set(self.buffer().word());
        frame.register(resumption::VALUE).set(value);
    }

    /// Makes that frame the resumer's continuation, under the coroutine's frames as they were when it was resumed. Of
    /// those, only words below `end` are written, since a callee's frame may lie there by now.
    pub fn take_back_from_native(frame: Slot, end: Slot) {
        let coroutine = frame.register(resumption::COROUTINE).get();
        let suspended = Self::known(Coroutine(Value::of(coroutine)));
        suspended.copy_frames(frame, suspended.words().min(end.words_from(frame) - CONTINUATION_WORDS));
        frame.set_callee(Word::NULL);
        frame.set_continuation(&RESUMED, [coroutine, Word::NULL, Word::NULL, Word::NULL]);
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn set_running(&mut self, suspended: Suspended) {
        suspended.state.init(STATUS, RUNNING);
        self.hot.fuel -= (suspended.words() / WORDS_PER_STEP) as i64;
    }
}
