//! What native code and the VM agree on.
//!
//! Native code is made a **region** at a time: a whole function, one loop that is entered while it runs, or a coroutine's
//! way from one `yield` to the next. A region is `extern "C" fn(vm, frame) -> word`. It gives the result, or a hole if it
//! has left: then it has written the interpreter's frames for all that it had inlined, and each native caller does likewise.
//! It leaves whenever a guard fails, the fuel runs out, a collection is due or an instruction has to be interpreted. So the
//! collector, the scheduler, handlers and coroutines only ever meet the interpreter's frames.

mod image;

pub use image::{Artifact, Ending, Exit, ExitFrame, Image, ShapeKeys, Source, Symbol, Target, Through};

use crate::declarations::BuiltinId;
use crate::pool::{Function, Pool};
use crate::profile::{Path, Place};
use serde::{Deserialize, Serialize};

/// The start of every VM: the fields that both execution forms use at each step.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Hot {
    /// Steps until the VM next needs attention. Negative when it needs it now.
    pub fuel: i64,
    /// The nursery's next free address, and its end.
    pub top: usize,
    pub end: usize,
    /// No frame may reach past this address.
    pub stack_end: usize,
    /// The address of this actor's top-level variables.
    pub globals: usize,
    /// Where native code's write barrier puts the next slot, and the end of its room.
    pub remembered: usize,
    pub remembered_end: usize,
    /// Native code makes no call while the processor's stack pointer is below this.
    pub machine_stack_floor: usize,
    /// Why native code is leaving, if that is no fault of its guesses: one of [`exit_reason`], or the words of stack it needs.
    pub exit_reason: u32,
    /// Decides which guards fail on purpose, under [`Options::failing`].
    pub dice: u32,
    /// The innermost instruction in progress that is not the engine's, as a [`site_word`], for a helper that has to say
    /// where it was called. It is 0 outside native code.
    pub site: u64,
    /// What a helper that was called through the gate gave.
    pub answer: u64,
    /// Set by a helper that cannot ask for attention through the fuel.
    pub is_collection_due: bool,
    /// Whether a wrapper may be run with no more than its steps settled, and the address of the first
    /// [`crate::boundary::account`].
    pub may_inline_wrappers: bool,
    pub accounts: usize,
}

/// The offset in the VM of the count of steps at which the running code halts.
pub const LIMIT_AT: usize = size_of::<Hot>() + 2 * size_of::<usize>();

pub mod exit_reason {
    pub const NONE: u32 = 0;
    /// The thread's own stack is nearly full.
    pub const DEPTH: u32 = 1;
    pub const ROUTINE: u32 = 2;
    /// From here on, a reason is a number of words.
    pub const FEWEST_WORDS: u32 = 3;
}

/// A function's number above that of one of its instructions.
pub const fn site_word(function: FunctionId, instruction: u32) -> u64 {
    (function as u64) << 32 | instruction as u64
}

/// Names all that an image assumes of the engine.
pub const IMAGE_STAMP: u64 = crate::fold(crate::ABI_STAMP, b"image 3");

/// Native code counts steps but tests the fuel only at loops and calls. It is given this much less than the limit
/// allows, which is more than any region spends between tests. So only the interpreter ever reaches the limit, and a
/// program halts at the same instruction in both forms.
pub const FUEL_MARGIN: i64 = 1 << 16;

/// Byte offsets into the VM's record of a function, whose address is also that of its static closure.
pub mod routine {
    pub const NATIVE: i32 = 16;
    pub const PARAMETERS: i32 = 32;
    pub const REGISTERS: i32 = 36;
    pub const COST: i32 = 40;
}

/// The VM's functions that native code calls. Each takes the VM and then up to four words, and gives a word.
/// `arguments` is the address of a count followed by that many values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Helper {
    /// `(frame, region, exit, values)`: writes the interpreter's frames.
    Leave,
    /// `(opcode, b, c, a)`: an operator on any operands, with a field's name as `c`. A hole means that it raised.
    Operate,
    /// `(opcode, b, c)`: a comparison, or the lookup of a `CallMethod`. A hole means that it has changed nothing, and
    /// that the interpreter must do it.
    Attempt,
    /// `(state)`: a pass of a `for…of`. The words there are subject, cursor, cursor, and then key and value come back.
    /// It gives a logical, or a hole as `Attempt` does.
    Advance,
    /// `(container, key, is_method)`: `map.get(key)` or else `record[key]`. It touches nothing, not even the fuel, and
    /// gives a hole where that is not the whole answer.
    Find,
    /// `(arguments)`
    Template,
    /// `(array)`: a copy, which is not charged for.
    Copy,
    /// `(callee, arguments)`: calls anything, with `this` as the first argument. It ends as a call of a region does.
    Call,
    /// `(binding, arguments)`: calls a built-in, and then whatever that asks to have called. It ends likewise.
    Invoke,
    /// `(coroutine, value, frame)`: resumes it, and ends likewise.
    Resume,
    /// `(words)`: gives the address of that many, for which the nursery has no room.
    Allocate,
    /// Empties the write barrier's room.
    Remember,
}

/// A function's number in a running console. The same cart gives the same numbers each time.
pub type FunctionId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RegionId {
    pub function: FunctionId,
    pub start: Start,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Start {
    Call,
    /// At the loop's first instruction.
    Loop(u32),
    /// Where a coroutine goes on. The function is its outermost, and the frame is that of its resumer's continuation,
    /// which holds the words of [`resumption`]. The coroutine's own frames stay in its buffer unless the code leaves.
    Resumption(Pause),
}

/// Where each frame of a suspended coroutine stands, outermost first. The last is at a `yield`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pause {
    count: u8,
    calls: [(FunctionId, u32); Pause::MOST_FRAMES],
}

impl Pause {
    /// A coroutine with more is interpreted.
    pub const MOST_FRAMES: usize = 6;

    pub fn of(calls: &[(FunctionId, u32)]) -> Option<Pause> {
        let mut pause = Pause { count: calls.len() as u8, ..Pause::default() };
        pause.calls.get_mut(..calls.len())?.copy_from_slice(calls);
        Some(pause)
    }

    /// Each frame's function and instruction.
    pub fn calls(&self) -> &[(FunctionId, u32)] {
        self.calls.get(..self.count.into()).unwrap_or_default()
    }
}

impl std::fmt::Debug for Pause {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.calls().fmt(out)
    }
}

/// What a region that starts at a [`Start::Resumption`] is given, by words of its frame.
pub mod resumption {
    pub const COROUTINE: usize = 1;
    pub const STATE: usize = 2;
    pub const FRAMES: usize = 3;
    /// What the `yield` gives.
    pub const VALUE: usize = 4;
}

/// A function that has run, and its profile as it stood at one moment.
pub struct Profiled<'p> {
    pub pool: Pool<'p>,
    pub outline: Function,
    /// What to add to the pool's own numbers of functions and top-level variables.
    pub first_function: FunctionId,
    pub first_global: u32,
    /// Whether it is part of the engine, and so in no call stack.
    pub is_engine: bool,
    pub is_mods: bool,
    /// One for each instruction: see [`crate::profile::seen`].
    pub seen: Vec<u8>,
    /// Likewise: see [`crate::boundary::crossed`]. At a call of a hook, the bytes above are for its receiver and arguments.
    pub crossings: Vec<u64>,
    /// In order of instruction.
    pub sites: Vec<SiteProfile>,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct SiteProfile {
    pub instruction: u32,
    pub paths: Vec<Path>,
    /// Functions, or built-ins under [`crate::layout::BUILTIN_BIT`].
    pub callees: Vec<u32>,
    /// For a record literal, the header of what it makes, or 0 if that has no shape.
    pub header: u64,
    /// Whether any callee was a closure that a program has made, and not its function's static one.
    pub has_met_fresh_closure: bool,
    /// The functions that the last call of a wrapped hook went through: the wrappers, outermost first, and the original.
    pub chain: Vec<FunctionId>,
}

impl SiteProfile {
    pub const EMPTY: SiteProfile = SiteProfile {
        instruction: 0,
        paths: Vec::new(),
        callees: Vec::new(),
        header: 0,
        has_met_fresh_closure: false,
        chain: Vec::new(),
    };
}

/// How a built-in is called.
#[derive(Clone, Copy, Debug)]
pub enum Callable {
    /// Through its binding, at this cost.
    Binding(i64),
    /// As the pit function that implements it.
    Function(FunctionId),
    /// By the interpreter only.
    Interpreted,
}

/// What the generator may ask of the running console.
pub trait Program {
    /// `None` if it has not run yet, or if policy keeps it in the Mach form.
    fn profile(&self, function: FunctionId) -> Option<Profiled<'_>>;
    fn outline(&self, function: FunctionId) -> Option<Function>;
    /// The function whose static closure is this one's value. After a reload that is the first that it follows.
    fn identity(&self, function: FunctionId) -> FunctionId {
        function
    }

    fn callable(&self, builtin: BuiltinId) -> Callable;
    /// Where records of this shape keep that field of their own.
    fn place(&self, shape: u32, name: &str) -> Option<Place>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Trust no profile where a guard has failed, or where there is none.
    pub wary: bool,
    /// Make guards fail for no reason, to test leaving.
    pub failing: bool,
}

/// The native generator. The engine has none of its own: the console supplies one.
pub trait Generate: Send + Sync {
    /// It may always decline. The VM fills in the artifact's `shapes` and `functions`.
    fn generate(&self, program: &dyn Program, region: RegionId, options: Options) -> Option<Artifact>;
    fn target(&self) -> Target;
}
