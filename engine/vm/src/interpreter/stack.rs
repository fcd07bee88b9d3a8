//! The stack.
//!
//! A frame is two words of link (the cell to return to, and the running function) and then its registers. It holds no
//! address of another frame, since the calling cell knows the distance. So frames can be moved: when the stack
//! grows, and when a coroutine yields.

use super::cell::{CONTINUATION_WORDS, Ending, Ip};
use crate::heap::{Chunk, Slot};
use crate::word::Word;
use crate::world::Routine;
use crate::{Halt, MAX_STACK_WORDS, Result, Run, Vm};
use sandpit_format::layout::FRAME_LINK;

/// Words past `stack_end`, where a call can put a few arguments before anything is checked.
pub(crate) const SLACK: usize = 16;
const SMALLEST: usize = 32;

impl Vm {
    #[inline(always)]
    pub(crate) fn first_frame(&self) -> Slot {
        self.stack.start.plus(FRAME_LINK)
    }

    /// Starts on a continuation's frame with no continuation, which ends the run.
    #[inline]
    pub(crate) fn push_first_frame(&mut self) {
        if self.stack.words == 0 {
            self.resize_stack(SMALLEST, 0);
        }
        (self.ip, self.frame, self.state) = (Ip::continuation(Ending::Any), self.first_frame(), Run::Paused);
        self.frame.set(Word(0));
        self.begin_turn();
    }

    /// Whether the registers of a call of `routine` at `frame` fit in the stack as it is.
    #[inline(always)]
    pub(crate) fn has_room_for(&self, frame: Slot, routine: &Routine) -> bool {
        frame.plus(routine.registers as usize).address() <= self.hot.stack_end
    }

    /// Makes room for this many words from the start of the present frame, which may move.
    #[inline]
    pub(crate) fn ensure_stack(&mut self, words: usize) -> Result<()> {
        if self.frame.plus(words).0 <= self.hot.stack_end { Ok(()) } else { self.grow_stack(words) }
    }

    #[cold]
    fn grow_stack(&mut self, words: usize) -> Result<()> {
        let needed = self.frame.words_from(self.stack.start) + words;
        if needed > MAX_STACK_WORDS {
            return Err(self.cx().halt(Halt::Stack));
        }
        self.resize_stack((needed + needed / 2).min(MAX_STACK_WORDS), self.stack.words);
        Ok(())
    }

    /// As [`Self::ensure_stack`], where that is allowed. The stack may shrink at the next collection.
    pub(crate) fn reserve_stack(&mut self, words: usize) {
        if self.frame.words_from(self.stack.start) + words <= MAX_STACK_WORDS {
            _ = self.ensure_stack(words);
        }
    }

    /// Takes up a paused call from a copy of its stack, in which its frame began at the word `frame`.
    pub(crate) fn put_back_call(&mut self, stack: &[Word], ip: Ip, frame: usize) {
        self.resize_stack(stack.len().max(SMALLEST), 0);
        self.stack.start.copy_from(Slot::of(stack), stack.len());
        self.ip = ip;
        self.frame = self.stack.start.plus(frame);
        self.state = Run::Paused;
    }

    fn resize_stack(&mut self, words: usize, kept: usize) {
        let stack = Chunk::zeroed(words + SLACK);
        stack.start.copy_from(self.stack.start, kept.min(stack.words));
        self.frame = Slot(self.frame.0.wrapping_sub(self.stack.start.0).wrapping_add(stack.start.0));
        self.hot.stack_end = stack.start.plus(words).0;
        let outgrown = std::mem::replace(&mut self.stack, stack);
        self.dispose_of_stack(outgrown);
    }

    /// Clears what lies above the frames, gives back some of a stack that has grown large, and counts the words in use.
    pub(crate) fn trim_stack(&mut self) -> usize {
        let used = match self.state {
            Run::Paused => {
                let registers = self.ip.routine(self.frame).map_or(CONTINUATION_WORDS, |it| it.registers as usize);
                self.frame.words_from(self.stack.start) + registers
            }
            Run::Done | Run::Failed => 0,
        };
        if self.stack.words > 4 * used + 4096 {
            self.resize_stack(self.stack.words / 2, used);
        } else {
            self.stack.start.plus(used).fill(self.stack.words - used, Word(0));
        }
        used
    }

    /// Each frame and where it is, innermost first, as far as any that native code has not written.
    pub(crate) fn frames(&self) -> impl Iterator<Item = (Ip, Slot)> + use<> {
        let (innermost, first) = ((self.state == Run::Paused).then_some((self.ip, self.frame)), self.first_frame());
        let has_caller = move |ip: Ip, frame: Slot| frame != first && ip != Ip::continuation(Ending::Native);
        std::iter::successors(innermost, move |&(ip, frame)| has_caller(ip, frame).then(|| Ip::caller(frame)))
    }

    /// The pit functions in progress and where each is, innermost first. Of native code, there is only the innermost.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (&'static Routine, Ip)> + '_ {
        let interpreted = self.frames().filter_map(|(ip, frame)| Some((ip.routine(frame)?, ip)));
        interpreted.chain(std::iter::once_with(|| self.native_site()).flatten())
    }
}
