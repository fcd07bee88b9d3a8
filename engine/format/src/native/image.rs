//! A native image: machine code for some regions, with all that it assumes named so that another run can check it.

use super::{FunctionId, Helper, RegionId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    /// [`super::IMAGE_STAMP`], which is also this format's version.
    pub stamp: u64,
    pub target: String,
    pub artifacts: Vec<Artifact>,
}

/// A processor and calling convention that code is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// As `x86-64-v3-linux`, which is how a policy's `accept_images` spells it.
    pub name: &'static str,
    pub triple: &'static str,
    /// Whether it may use the x86 extensions up to AVX2, and not only those up to SSE4.2.
    pub has_avx2: bool,
}

impl Target {
    /// The better of two for one system comes first.
    pub const ALL: &[Target] = &[
        Target { name: "x86-64-v3-linux", triple: "x86_64-unknown-linux-gnu", has_avx2: true },
        Target { name: "x86-64-v2-linux", triple: "x86_64-unknown-linux-gnu", has_avx2: false },
        Target { name: "x86-64-v3-windows", triple: "x86_64-pc-windows-msvc", has_avx2: true },
        Target { name: "x86-64-v2-windows", triple: "x86_64-pc-windows-msvc", has_avx2: false },
        Target { name: "x86-64-v3-macos", triple: "x86_64-apple-darwin", has_avx2: true },
        Target { name: "x86-64-v2-macos", triple: "x86_64-apple-darwin", has_avx2: false },
        Target { name: "aarch64-linux", triple: "aarch64-unknown-linux-gnu", has_avx2: false },
        Target { name: "aarch64-macos", triple: "aarch64-apple-darwin", has_avx2: false },
    ];

    pub fn named(name: &str) -> Option<Target> {
        Self::ALL.iter().copied().find(|target| target.name == name)
    }

    /// The best target that this machine can run.
    pub fn host() -> Option<Target> {
        Self::ALL.iter().copied().find(|target| target.runs_here())
    }

    pub fn runs_here(self) -> bool {
        self.triple.starts_with(std::env::consts::ARCH)
            && self.name.ends_with(std::env::consts::OS)
            && self.has_features()
    }

    #[cfg(target_arch = "x86_64")]
    fn has_features(self) -> bool {
        use std::arch::is_x86_feature_detected as has;
        let v2 = has!("sse3") && has!("ssse3") && has!("sse4.1") && has!("sse4.2") && has!("popcnt");
        v2 && (!self.has_avx2 || (has!("avx") && has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt")))
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn has_features(self) -> bool {
        true
    }
}

/// One region's code. It holds no address: each is a relocation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artifact {
    pub region: RegionId,
    pub code: Vec<u8>,
    /// Where [`Symbol::Gate`] is in the code.
    pub gate_at: u32,
    /// An offset into the code, and the symbol whose 64 bits go there.
    pub relocations: Vec<(u32, u32)>,
    pub symbols: Vec<Symbol>,
    pub exits: Vec<Exit>,
    /// The shapes that the code tests for, or makes, by number.
    pub shapes: Vec<ShapeKeys>,
    /// The functions that the code knows by number, each with a hash of its unit.
    pub functions: Vec<(FunctionId, u64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShapeKeys {
    pub id: u32,
    pub capacity: u16,
    pub keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Symbol {
    Helper(Helper),
    /// The VM's record of this artifact.
    Region,
    /// A stub in the artifact's own code, through which it calls helpers that it seldom needs.
    Gate,
    /// The address of the VM's record of a function.
    Routine(FunctionId),
    /// The address at which the interpreter has this instruction of a function.
    Cell(FunctionId, u32),
    /// The address of a built-in's binding.
    Binding(u32),
    /// The address of the one-character texts, three words apart.
    Ascii,
    /// The address of the cache that [`crate::layout::places`] describes.
    Places,
    /// This key's part of a tag there.
    KeyTag(String),
    // The rest are values.
    Text(String),
    Closure(FunctionId),
    Builtin(u32),
    Module(String),
    /// The handle for an endowment that this function's package instance holds.
    Handle(FunctionId, String),
    EmptyBuffer,
}

/// One way out of a region, and how to make the interpreter's state there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exit {
    pub ending: Ending,
    /// Outermost first. All but the last are at a call.
    pub frames: Vec<ExitFrame>,
    /// Words of the stack, counted from the one below the region's frame, and what goes in each.
    pub slots: Vec<(u32, Source)>,
    /// Objects that were never allocated: each one's header and other words.
    pub objects: Vec<(u64, Vec<Source>)>,
    /// Steps that are not yet taken from the fuel.
    pub owed: i64,
    /// The instructions whose guards lead here.
    pub guards: Vec<(FunctionId, u32)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ExitFrame {
    pub function: FunctionId,
    pub instruction: u32,
    /// In words from the region's frame.
    pub offset: u32,
    pub through: Through,
}

/// The continuations that lie under a frame, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Through {
    pub next: bool,
    pub wrapper: bool,
}

/// What the interpreter does at the last frame's instruction. The first of an exit's values is the fuel for the first
/// two, and otherwise the result of a call, with the fuel back in the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ending {
    /// It runs it, because a guard has failed or for the `exit_reason`.
    Guard,
    /// It runs it, as was always the plan.
    Planned,
    /// It runs it, since a helper would not.
    Declined,
    /// It ends it with the result or, for a hole, with whatever was raised.
    Helped,
    /// It ends it as `Helped` does or, if the callee has left too, goes on there.
    Called,
}

/// A value at an exit. An index is into the values that the code hands over.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Source {
    Bits(u64),
    Symbol(u32),
    /// An index into the exit's objects.
    Object(u32),
    /// A word as it is, which a double is too.
    Word(u32),
    /// A signed whole number of 64 bits.
    Whole(u32),
    /// 0 or 1, in the low byte.
    Logical(u32),
    /// An address, and the top 16 bits of its tag.
    Address(u32, u16),
}
