//! Wrappers that native code has inlined. It enters no realm for them, so that is made up for when it leaves in one.

use super::calls::MAX_CALLER_WORDS;
use super::hooks::{NEXT, WRAPPER};
use super::quick::ending_of;
use super::wrapper_call::WrapperCall;
use crate::heap::Slot;
use crate::interpreter::Ip;
use crate::word::Word;
use crate::{Value, Vm};
use sandpit_format::native::Through;

impl Vm {
    /// Shows native code the mods' accounts, unless calling a wrapper takes more than it does.
    #[inline(always)]
    pub(crate) fn open_accounts(&mut self) {
        let has_short_stack = self.stack.words <= MAX_CALLER_WORDS;
        let realms = self.membranes.realms.as_mut().filter(|it| has_short_stack && !it.witness.scrutiny.watches);
        self.hot.may_inline_wrappers = realms.is_some();
        self.hot.accounts = realms.map_or(0, |realms| realms.all.as_mut_ptr() as usize);
    }

    /// Links the continuations that lie between a call at `link` and its callee's frame, whose saved values have been
    /// written. Gives the callee's own link.
    pub(crate) fn link_continuations(&mut self, mut link: Ip, through: Through, callee: Slot) -> Ip {
        let passed =
            [(through.next, &NEXT), (through.wrapper, &WRAPPER)].into_iter().filter(|(is_passed, _)| *is_passed);
        let mut frame = passed.clone().fold(callee, |frame, _| frame.continuation_below());
        for (_, then) in passed {
            frame.link(link, Word::NULL);
            frame.set(Word::raw(then));
            self.realms().depth += 1;
            link = Ip::continuation(ending_of(then));
            frame = frame.frame_of_call();
        }
        link
    }

    /// For the frame of a wrapper. Its continuation has the fuel at which the mod took over, in place of a result.
    /// `fuel` is what native code left with.
    pub(crate) fn take_up_wrapper(&mut self, wrapper: Slot, fuel: i64, is_running: bool) {
        let continuation = wrapper.continuation_below();
        let clock = continuation.result().get().0 as i64;
        continuation.result().set(Word::NULL);
        let call = WrapperCall::of(continuation.saved(0).get());
        let link = call.links().get(call.place() as usize);
        if let Some(link) = link.and_then(Value::as_view).filter(|_| is_running) {
            let spent = clock - fuel;
            self.hot.fuel += spent;
            self.switch_to(link.owner(), 0, |_, _| true);
            self.hot.fuel -= spent;
        }
    }
}
