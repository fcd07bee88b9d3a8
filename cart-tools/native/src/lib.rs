//! The native generator: pools and a profile in, a relocatable image out.
//!
//! One walk over a region's bytecode does all the optimizing. It carries an abstract [`state`] in place of the
//! interpreter's frames: which registers hold constants, unboxed numbers or objects that were never allocated, and what
//! has already been loaded or checked. Calls are walked into, and only what the state cannot settle is given to
//! Cranelift. A loop is walked on assumptions about what it changes; if they prove wrong they are corrected and the whole
//! walk is made again, which costs little beside Cranelift's own work.

mod builder;
mod order;
mod state;
mod subject;
mod sweep;
mod value;

use builder::{Builder, Plans};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use sandpit_format::native::{Artifact, Generate, Options, Program, RegionId, Target};
use std::sync::OnceLock;

/// Assumptions only ever get weaker, so they settle. A region where that takes longer than this is declined.
const MAX_WALKS: usize = 16;

pub struct Generator {
    target: Target,
    /// Made on first use, which is off the game's thread.
    isa: OnceLock<Option<OwnedTargetIsa>>,
}

impl Generator {
    pub fn new(target: Target) -> Generator {
        Generator { target, isa: OnceLock::new() }
    }

    fn make_isa(&self) -> Option<OwnedTargetIsa> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        let chosen = [
            ("opt_level", "speed"),
            ("enable_verifier", verify),
            // The walk has already removed the loads that can be removed, and knows better what may alias.
            ("enable_alias_analysis", "false"),
            ("unwind_info", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ];
        chosen.into_iter().try_for_each(|(name, value)| flags.set(name, value)).ok()?;
        let mut isa = isa::lookup_by_name(self.target.triple).ok()?;
        if self.target.triple.starts_with("x86_64") {
            let newer = ["has_avx", "has_avx2", "has_bmi1", "has_bmi2", "has_lzcnt"].into_iter();
            let mut features = ["x86-64-v2"].into_iter().chain(newer.filter(|_| self.target.has_avx2));
            features.try_for_each(|feature| isa.enable(feature)).ok()?;
        }
        isa.finish(settings::Flags::new(flags)).ok()
    }

    fn assemble(isa: &dyn isa::TargetIsa, mut function: Function, artifact: &mut Artifact) -> Option<()> {
        order::keep_loops_together(&mut function, isa.name() == "x64");
        sweep::remove_unused(&mut function);
        let mut context = Context::for_function(function);
        let compiled = context.compile(isa, &mut ControlPlane::default()).map(drop);
        debug_assert!(compiled.is_ok(), "Cranelift refused {:?}: {compiled:?}", artifact.region);
        let compiled = context.take_compiled_code()?;
        for relocation in compiled.buffer.relocs() {
            let (Reloc::Abs8, 0, FinalizedRelocTarget::ExternalName(ExternalName::User(name))) =
                (relocation.kind, relocation.addend, &relocation.target)
            else {
                return None;
            };
            artifact.relocations.push((relocation.offset, context.func.params.user_named_funcs()[*name].index));
        }
        artifact.code = compiled.code_buffer().to_vec();
        Some(())
    }
}

impl Generate for Generator {
    fn generate(&self, program: &dyn Program, region: RegionId, options: Options) -> Option<Artifact> {
        let isa = self.isa.get_or_init(|| self.make_isa()).as_deref()?;
        let mut plans = Plans::default();
        for _ in 0..MAX_WALKS {
            let mut function = Function::new();
            let mut artifact =
                Builder::build(&mut function, isa.default_call_conv(), program, &mut plans, region, options)?;
            if !std::mem::take(&mut plans.changed) {
                return Self::assemble(isa, function, &mut artifact).map(|()| artifact);
            }
        }
        None
    }

    fn target(&self) -> Target {
        self.target
    }
}
