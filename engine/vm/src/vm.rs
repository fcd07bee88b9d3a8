//! One actor's machine, and how a host runs it.

use crate::failure::Pending;
use crate::heap::{Chunk, Heap, Slot};
use crate::interpreter::Ip;
use crate::membrane::Membranes;
use crate::meter::Meter;
use crate::value::TextCursor;
use crate::word::Word;
use crate::world::Routine;
use crate::{Cx, Halt, Result, Value, World};
use sandpit_format::native::Hot;
use sandpit_kernel::Mark;
use std::any::{Any, TypeId};
use std::sync::Arc;

#[repr(C)]
pub struct Vm {
    pub(crate) hot: Hot,
    /// The instruction and frame in hand. They are current outside the interpreter's fast paths.
    pub(crate) ip: Ip,
    pub(crate) frame: Slot,
    pub(crate) meter: Meter,
    pub(crate) world: Arc<World>,
    /// Every word is a valid value: a collection updates those in use and clears the rest.
    pub(crate) stack: Chunk,
    pub(crate) globals: Chunk,
    pub(crate) heap: Heap,
    pub(crate) state: Run,
    pub(crate) mark: Mark,
    /// What the last call returned, or the value that is being disrupted.
    pub(crate) result: Word,
    /// What the last [`crate::Raised`] stands for.
    pub(crate) pending: Pending,
    /// The receiver and arguments of a pending call.
    pub(crate) outgoing: Vec<Word>,
    /// The limit that the last failure was, if it was no disruption.
    pub(crate) halted: Option<Halt>,
    /// The frames that the last failure has unwound, innermost first.
    pub(crate) unwound: Vec<(&'static Routine, Ip)>,
    pub(crate) text_cursors: [TextCursor; 2],
    pub(crate) hosts: Vec<(TypeId, Box<dyn Any + Send>)>,
    pub(crate) membranes: Membranes,
    pub(crate) left: Option<crate::native::Left>,
    pub(crate) nesting: crate::native::Nesting,
}

const _: () = assert!(std::mem::offset_of!(Vm, meter.limit) == sandpit_format::native::LIMIT_AT);
const _: () = assert!(size_of::<Vm>() <= 832, "an idle actor has 2 KiB for everything");

/// Where a call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    /// It has more to do: run it again.
    Paused,
    /// It returned [`Cx::result`].
    Done,
    /// It disrupted or halted: see [`Cx::failure`] and [`Cx::diagnose`].
    Failed,
}

impl Vm {
    /// Allocates nothing until it is used.
    pub fn new(world: Arc<World>) -> Vm {
        Vm {
            hot: Hot::default(),
            ip: Ip::resume(),
            frame: Slot(0),
            meter: Meter::new(),
            world,
            stack: Chunk::EMPTY,
            globals: Chunk::EMPTY,
            heap: Heap::new(),
            state: Run::Done,
            mark: Mark::default(),
            result: Word::NULL,
            pending: Pending::None,
            outgoing: Vec::new(),
            halted: None,
            unwound: Vec::new(),
            text_cursors: Default::default(),
            hosts: Vec::new(),
            membranes: Membranes::default(),
            left: None,
            nesting: Default::default(),
        }
    }

    #[inline]
    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    /// Works on this actor's values.
    #[inline]
    pub fn enter<T>(&mut self, work: impl for<'v> FnOnce(&mut Cx<'v>) -> T) -> T {
        work(self.cx())
    }

    /// Starts a call, abandoning any that is paused. `begin` acts as a built-in would, so it usually ends in
    /// `Err(cx.tail_call(…))` or `Err(cx.run_unit(…))`. [`Vm::run`] does the work.
    #[inline]
    pub fn start(&mut self, begin: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>) {
        self.push_first_frame();
        let outcome = begin(self.cx()).map(Value::word);
        // `Cx::call_in` may have entered its function already.
        if self.ip.routine(self.frame).is_none() {
            self.conclude(outcome);
        }
    }

    /// Drops the call in progress, if there is one. None of its handlers or continuations run.
    pub fn abandon(&mut self) {
        (self.state, self.result) = (Run::Done, Word::NULL);
    }

    /// The private sources that this heap has taken in.
    #[inline]
    pub fn mark(&self) -> Mark {
        self.mark
    }

    pub fn add_mark(&mut self, mark: Mark) {
        self.mark = self.mark.join(mark);
    }

    /// Gives the built-ins some state of the host's, in place of any of the same type. They find it by that type,
    /// and sooner the earlier it was given.
    pub fn set_host<T: Any + Send>(&mut self, host: T) {
        self.take_host::<T>();
        self.hosts.reserve_exact(1);
        self.hosts.push((TypeId::of::<T>(), Box::new(host)));
    }

    pub fn take_host<T: Any + Send>(&mut self) -> Option<T> {
        let index = self.host_index::<T>()?;
        self.hosts.remove(index).1.downcast().ok().map(|host| *host)
    }

    /// How many kinds of state the host has given.
    pub fn hosts(&self) -> usize {
        self.hosts.len()
    }

    #[inline(always)]
    pub(crate) fn host_index<T: Any>(&self) -> Option<usize> {
        self.hosts.iter().position(|(kind, _)| *kind == TypeId::of::<T>())
    }

    pub(crate) fn ensure_globals(&mut self, words: usize) {
        let had = self.globals.words;
        if words > had {
            let globals = Chunk::new(words.max(had + had / 2));
            globals.start.copy_from(self.globals.start, had);
            globals.slot(had).fill(globals.words - had, Word::HOLE);
            self.hot.globals = globals.start.0;
            self.globals = globals;
        }
    }
}
