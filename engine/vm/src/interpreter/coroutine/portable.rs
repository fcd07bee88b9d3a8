//! A coroutine as a portable heap sees it.

use super::{BODY, Coroutine, DEPTH, FRESH, IP, RUNNING, STATUS, SUSPENDED, Suspended};
use crate::heap::Slot;
use crate::interpreter::{CONTINUATION_WORDS, Ip};
use crate::word::Word;
use crate::{Cx, Function, Result, Value};

pub(crate) enum Stage<'v> {
    Fresh(Value<'v>),
    /// With its frames, innermost first.
    Suspended(Vec<(Ip, Slot)>),
    /// It is done, unless a frame of the paused turn resumes it.
    Other,
}

impl<'v> Coroutine<'v> {
    pub(crate) fn stage(self) -> Stage<'v> {
        let state = self.state();
        match state.get(STATUS) {
            FRESH => Stage::Fresh(Value::of(state.get(BODY))),
            SUSPENDED => Stage::Suspended(Suspended::known(self).frames().collect()),
            _ => Stage::Other,
        }
    }

    pub(crate) fn finished(cx: &mut Cx<'v>) -> Result<Self> {
        let coroutine = Self::new(cx, Function(Value::NULL))?;
        coroutine.finish();
        Ok(coroutine)
    }

    pub(crate) fn make_fresh(self, cx: &mut Cx<'v>, body: Function<'v>) {
        self.state().init(STATUS, FRESH);
        cx.vm().store(self.state(), BODY, body.value().word());
    }

    pub(crate) fn make_running(self) {
        self.state().init(STATUS, RUNNING);
    }

    /// `frames` are as they would lie above its resumer. The one that yielded at `ip` starts at the word `innermost`.
    pub(crate) fn make_suspended(self, cx: &mut Cx<'v>, frames: &[Word], ip: Ip, innermost: usize) -> Result<()> {
        let body = cx.buffer(frames.len(), frames)?;
        let depth = if frames.is_empty() { 0 } else { CONTINUATION_WORDS + innermost };
        cx.vm().store(self.state(), BODY, body);
        self.state().init(STATUS, SUSPENDED);
        self.state().init(IP, ip.word());
        self.state().init(DEPTH, Word(depth as u64));
        Ok(())
    }
}
