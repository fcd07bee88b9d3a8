//! The native generator: pools and a profile in, a relocatable image out.
//!
//! ```text
//! bytecode, profile --read--> graph --passes--> graph --lower--> Cranelift --> code, exits
//! ```
//!
//! The [`ir`] prints as text, and [`Generator::listing_to`] shows it after each step.

mod ir;
mod lower;
mod passes;
mod read;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function};
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use sandpit_format::native::{Artifact, Generate, Options, Program, RegionId, Symbol, Target};
use std::sync::OnceLock;

/// Is given a region, the name of a step, and the graph after that step.
pub type Listener = Box<dyn Fn(RegionId, &str, &dyn std::fmt::Display) + Send + Sync>;

pub struct Generator {
    target: Target,
    /// Made on first use, which is off the game's thread.
    backend: OnceLock<Option<Backend>>,
    listener: Option<Listener>,
}

struct Backend {
    isa: OwnedTargetIsa,
    gate: Vec<u8>,
}

/// Machine code, and each offset in it where the address of a symbol goes.
struct Assembled {
    code: Vec<u8>,
    relocations: Vec<(u32, u32)>,
}

impl Generator {
    pub fn new(target: Target) -> Generator {
        Generator { target, backend: OnceLock::new(), listener: None }
    }

    pub fn listing_to(self, listener: Listener) -> Generator {
        Generator { listener: Some(listener), ..self }
    }

    fn make_backend(&self) -> Option<Backend> {
        let mut flags = settings::builder();
        let chosen = [
            // Its own optimizer finds little after the passes, and the long lives that it gives values can triple the
            // time that allocating registers takes.
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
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
        let isa = isa.finish(settings::Flags::new(flags)).ok()?;
        Some(Backend { gate: assemble(&*isa, lower::gate(&*isa))?.code, isa })
    }

    fn optimized(&self, program: &dyn Program, region: RegionId, options: Options) -> Option<ir::Graph> {
        let mut graph = read::read(program, region, options)?;
        let list =
            |step: &str, graph: &ir::Graph| self.listener.iter().for_each(|listener| listener(region, step, graph));
        list("read", &graph);
        for (name, pass) in passes::ALL {
            pass(&mut graph);
            list(name, &graph);
        }
        Some(graph)
    }
}

fn assemble(isa: &dyn TargetIsa, function: Function) -> Option<Assembled> {
    let mut context = Context::for_function(function);
    let compiled = context.compile(isa, &mut ControlPlane::default()).map(drop);
    debug_assert!(compiled.is_ok(), "Cranelift refused a region: {compiled:?}");
    let compiled = context.take_compiled_code()?;
    let relocations = compiled.buffer.relocs().iter().map(|relocation| {
        match (relocation.kind, relocation.addend, &relocation.target) {
            (Reloc::Abs8, 0, FinalizedRelocTarget::ExternalName(ExternalName::User(name))) => {
                Some((relocation.offset, context.func.params.user_named_funcs()[*name].index))
            }
            _ => None,
        }
    });
    Some(Assembled { relocations: relocations.collect::<Option<_>>()?, code: compiled.code_buffer().to_vec() })
}

impl Generate for Generator {
    fn generate(&self, program: &dyn Program, region: RegionId, options: Options) -> Option<Artifact> {
        let Backend { isa, gate } = self.backend.get_or_init(|| self.make_backend()).as_ref()?;
        let lower::Lowered { function, exits, symbols } =
            lower::lower(&self.optimized(program, region, options)?, &**isa);
        let Assembled { mut code, relocations } = assemble(&**isa, function)?;
        code.resize(code.len().next_multiple_of(16), 0);
        let gate_at = code.len() as u32;
        code.extend(gate.iter().filter(|_| symbols.contains(&Symbol::Gate)));
        Some(Artifact { region, code, gate_at, relocations, symbols, exits, shapes: Vec::new(), functions: Vec::new() })
    }

    fn target(&self) -> Target {
        self.target
    }
}
