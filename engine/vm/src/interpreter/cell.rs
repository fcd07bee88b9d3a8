//! Instructions as the interpreter runs them.
//!
//! What `x` and `y` hold depends on the opcode:
//!
//! | opcode | `x` | `y` |
//! |---|---|---|
//! | with a constant operand | the constant | for arithmetic, the constant as a double |
//! | jumps | for `First` and `Next`, what has crossed | the distance in bytes, under the cost |
//! | `GetIndex`, `SetIndex` | | what has crossed |
//! | variables and imports | the index | |
//! | `Closure`, `NewArray`, `Template` | | the site |
//! | `NewRecord`, `NewChild` | the header, or 0 if there is no shape | the site |
//! | `GetField`, `SetField` | the commonest shape, under its word | the site, which has any constant |
//! | calls | the first four argument registers | the site |
//! | a region's, after the instructions | the region | |
//!
//! In anything that calls, `c` is the distance to the callee's frame.
#![allow(unsafe_code)]

use super::handlers;
use super::site::Site;
use crate::Vm;
use crate::heap::Slot;
use crate::word::Word;
use crate::world::Routine;
use sandpit_format::layout::FRAME_LINK;
use sandpit_format::opcode::{Op, Operand};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};

/// Carries out one instruction and goes on to the next. It returns only with `vm.ip` and `vm.frame` up to date.
pub(crate) type Handler = fn(Ip, Slot, &mut Vm);

/// In place of a register: the operand is a constant.
pub(crate) const CONSTANT: u16 = u16::MAX;

#[repr(C, align(32))]
pub(crate) struct Cell {
    handler: AtomicPtr<()>,
    pub a: u16,
    pub b: u16,
    pub c: u16,
    pub op: Op,
    seen: AtomicU8,
    x: AtomicU64,
    y: AtomicU64,
}

const _: () = assert!(size_of::<Cell>() == 32);

pub(crate) use sandpit_format::layout::CONTINUATION_WORDS;
pub(super) const CONTINUATION_RESULT: usize = CONTINUATION_WORDS - 1;

/// Which code a continuation's frame runs. The commonest calls through a membrane have shortcuts for their endings.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Any,
    Wrapper,
    Next,
    Foreign,
    /// Native code waits for the result. There is no frame: the result goes where the callee's link was.
    Native,
}

/// The code of each [`Ending`]: a call, and then what Rust does with its result.
static CONTINUATIONS: [[Cell; 2]; 5] = [
    ending(handlers::resume),
    ending(handlers::end_wrapper),
    ending(handlers::end_next),
    ending(handlers::end_foreign),
    [
        Cell::new(handlers::pause, Op::Call, [0, 0, FRAME_LINK as u16], 0, 0),
        Cell::new(handlers::pause, Op::Return, [0; 3], 0, 0),
    ],
];

const fn ending(handler: Handler) -> [Cell; 2] {
    let call = [CONTINUATION_RESULT as u16, 0, (CONTINUATION_WORDS + FRAME_LINK) as u16];
    [Cell::new(handler, Op::Call, call, 0, 0), Cell::new(handler, Op::Return, [0; 3], 0, 0)]
}

static UNTRANSLATED: Cell = Cell::new(handlers::translate, Op::Jump, [0; 3], 0, 0);
static SUPERSEDED: Cell = Cell::new(handlers::superseded, Op::Jump, [0; 3], 0, 0);

impl Cell {
    pub const fn new(handler: Handler, op: Op, [a, b, c]: [u16; 3], x: u64, y: u64) -> Cell {
        let (seen, x, y) = (AtomicU8::new(0), AtomicU64::new(x), AtomicU64::new(y));
        Cell { handler: AtomicPtr::new(handler as *mut ()), a, b, c, op, seen, x, y }
    }

    #[inline(always)]
    pub fn handler(&self) -> Handler {
        // SAFETY: only a `Handler` is ever stored here.
        unsafe { std::mem::transmute::<*mut (), Handler>(self.handler.load(Relaxed)) }
    }

    pub fn set_handler(&self, handler: Handler) {
        self.handler.store(handler as *mut (), Relaxed);
    }

    #[inline(always)]
    pub fn seen(&self) -> u8 {
        self.seen.load(Acquire)
    }

    pub fn add_seen(&self, bits: u8) {
        self.seen.fetch_or(bits, Release);
    }

    #[inline(always)]
    pub fn x(&self) -> u64 {
        self.x.load(Relaxed)
    }

    pub fn set_x(&self, x: u64) {
        self.x.store(x, Relaxed);
    }

    #[inline(always)]
    pub fn y(&self) -> u64 {
        self.y.load(Relaxed)
    }

    pub fn set_y(&self, y: u64) {
        self.y.store(y, Release);
    }

    /// Only for an opcode that has a site.
    #[inline(always)]
    pub fn site(&self) -> &'static Site {
        // SAFETY: translation stored a site's address here, and the code owns both for as long as the world lasts.
        unsafe { &*(self.y() as usize as *const Site) }
    }

    #[inline(always)]
    fn crossings_word(&self) -> Option<&AtomicU64> {
        match self.op {
            Op::GetIndex | Op::SetIndex => Some(&self.y),
            Op::First | Op::Next => Some(&self.x),
            Op::GetField | Op::SetField | Op::Call | Op::CallWith | Op::CallMethod | Op::CallBuiltin => {
                Some(&self.site().crossings)
            }
            _ => None,
        }
    }

    /// See [`sandpit_format::boundary::crossed`].
    pub fn crossings(&self) -> u64 {
        self.crossings_word().map_or(0, |word| word.load(Relaxed))
    }

    #[inline(always)]
    pub fn add_crossings(&self, bits: impl Into<u64>) {
        let bits = bits.into();
        if let Some(word) = self.crossings_word().filter(|word| word.load(Relaxed) & bits != bits) {
            word.fetch_or(bits, Relaxed);
        }
    }

    pub fn has_site(&self) -> bool {
        matches!(self.op.operands()[4], Operand::Registers | Operand::Fields | Operand::Name)
    }

    /// Whether a callee can return here.
    pub fn makes_calls(&self) -> bool {
        matches!(self.op, Op::Call | Op::CallWith | Op::CallMethod | Op::CallFunction | Op::CallBuiltin | Op::Import)
    }
}

/// The address of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Ip(pub usize);

impl std::ops::Deref for Ip {
    type Target = Cell;

    #[inline(always)]
    fn deref(&self) -> &Cell {
        // SAFETY: an `Ip` is made from a cell, which lives as long as the world, and moved only to another cell of
        // the same function: the verifier has checked each jump, and that no instruction falls off the end.
        unsafe { &*(self.0 as *const Cell) }
    }
}

impl Ip {
    #[inline(always)]
    pub fn of(cell: &Cell) -> Ip {
        Ip(std::ptr::from_ref(cell) as usize)
    }

    /// Where a continuation's frame is while its call runs.
    #[inline(always)]
    pub fn continuation(ending: Ending) -> Ip {
        Ip::of(&CONTINUATIONS[ending as usize][0])
    }

    #[inline(always)]
    pub fn resume() -> Ip {
        Ip::continuation(Ending::Any).next()
    }

    #[inline(always)]
    pub fn next(self) -> Ip {
        Ip(self.0 + size_of::<Cell>())
    }

    /// Whether this is where a call through a membrane returns to.
    #[inline(always)]
    pub fn is_membranes(self) -> bool {
        (Ip::continuation(Ending::Wrapper).0..=Ip::continuation(Ending::Foreign).0).contains(&self.0)
    }

    /// A jump's target and cost.
    #[inline(always)]
    pub fn target(self) -> (Ip, i64) {
        let y = self.y.load(Acquire);
        (Ip(self.0.wrapping_add_signed(y as i32 as isize)), (y >> 32) as i64)
    }

    /// Where `frame` returns to, and the frame there.
    #[inline(always)]
    pub fn caller(frame: Slot) -> (Ip, Slot) {
        let link = frame.return_cell();
        (link, frame.frame_below(link))
    }

    #[inline(always)]
    pub fn word(self) -> Word {
        Word(self.0 as u64)
    }

    /// The function that `frame` runs while it is at this cell; none if it is a continuation's.
    #[inline(always)]
    pub fn routine(self, frame: Slot) -> Option<&'static Routine> {
        let is_continuation = self.0.wrapping_sub(Ip::continuation(Ending::Any).0) < size_of_val(&CONTINUATIONS);
        (!is_continuation).then(|| frame.routine())
    }
}

/// The cell at which calls of a function start.
#[repr(transparent)]
pub(crate) struct FirstCell(AtomicPtr<Cell>);

impl FirstCell {
    pub fn untranslated() -> FirstCell {
        FirstCell(AtomicPtr::new((&raw const UNTRANSLATED).cast_mut()))
    }

    #[inline(always)]
    pub fn get(&self) -> Ip {
        Ip(self.0.load(Acquire) as usize)
    }

    /// It does nothing once the function has been superseded, which another thread may be doing.
    pub fn set(&self, ip: Ip) {
        let unless_superseded = |old: *mut Cell| (!std::ptr::eq(old, &SUPERSEDED)).then_some(ip.0 as *mut Cell);
        _ = self.0.try_update(Release, Relaxed, unless_superseded);
    }

    pub fn supersede(&self) {
        self.set(Ip::of(&SUPERSEDED));
    }

    pub fn is_superseded(&self) -> bool {
        self.get() == Ip::of(&SUPERSEDED)
    }
}

/// A function that is likely to come again.
#[derive(Default)]
pub(crate) struct Foreseen(AtomicPtr<Routine>);

impl Foreseen {
    /// What a function runs, if it is the one foreseen. A built-in's second word is never a routine's address.
    #[inline(always)]
    pub fn of(&self, function: crate::heap::Object) -> Option<&'static Routine> {
        let foreseen = self.0.load(Relaxed);
        // SAFETY: it is null, or was made from a reference to a routine of this world.
        unsafe { foreseen.as_ref() }.filter(|_| function.get(1) == Word::raw(foreseen))
    }

    /// Gives `routine` back. If it is the one foreseen, the processor need not wait for the loads that found it.
    #[inline(always)]
    pub fn confirm(&self, routine: &'static Routine) -> Option<&'static Routine> {
        let foreseen = self.0.load(Relaxed);
        if std::ptr::eq(foreseen, routine) {
            // SAFETY: it has the address of `routine`, and was made from a reference to it.
            return Some(unsafe { &*foreseen });
        }
        self.0.store(std::ptr::from_ref(routine).cast_mut(), Relaxed);
        None
    }
}
