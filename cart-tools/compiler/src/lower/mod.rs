//! Writes each function of a resolved tree as mcode.
//!
//! An expression lowers to an [`Operand`]: a register, or a value that is [`Known`] now and needs no code until it is
//! used. Folding, constant propagation and the binding of built-ins all follow from passing known values along.
//! Registers are handed out as a stack. A function is lowered after the one around it, so it knows that one's constants.

mod assignments;
mod calls;
mod conditions;
mod emit;
mod expressions;
mod fold;
mod functions;
mod inline;
mod noting;
mod opening;
mod pins;
mod statements;
mod variables;

use crate::builtins::Owner;
use crate::mcode::{self, Assembler, Constant, Label, Listing, Register};
use crate::resolve::{Resolution, VariableId};
use crate::{Facts, Options};
use foldhash::HashMap;
use sandpit_format::declarations::BuiltinId;
use sandpit_report::Diagnostic;
use sandpit_syntax::{FunctionId, Span, Symbol, Symbols, Tree};
use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Register(Register),
    Known(Known),
}

/// A value that one instruction can produce at any time, with no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Known {
    Constant(Constant),
    /// A function that captures nothing, by its index in the pool.
    Function(u32),
    Builtin(BuiltinId),
    /// A bound module, or an endowment's handle.
    Owner(Owner),
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Self {
        Self::Known(Known::Constant(constant))
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

const NULL: Operand = Operand::Known(Known::Constant(Constant::Null));

/// Where a variable is, as seen from the function being lowered.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Home {
    /// In a register, or nowhere because its value is known.
    Value(Operand),
    Cell(Register),
    /// The top level may also keep a copy of one that never changes.
    Global {
        copy: Option<Register>,
    },
    Capture(u32),
    CapturedCell(u32),
    /// It holds the running function.
    Running,
    /// In the record of a file that mods view.
    Viewed,
}

/// A function that has its index in the pool, and perhaps not yet its code.
struct Planned {
    source: FunctionId,
    name: Option<Symbol>,
    top_level: bool,
    /// The index of the function that it is written in.
    parent: u32,
    /// Each with whether it is passed as a cell.
    captures: Vec<(VariableId, bool)>,
}

struct Loop {
    next_pass: Label,
    exit: Label,
}

struct Lowering<'a, 's> {
    tree: &'a Tree<'s>,
    /// Taken out of the tree, since folding adds to them.
    symbols: Symbols<'s>,
    resolution: &'a Resolution,
    options: &'a Options<'a>,
    optimize: bool,
    imports: HashMap<&'a str, u32>,
    assembler: Assembler,
    /// By variable.
    homes: Vec<Home>,
    /// By index in the pool, less one: the top level is function 0.
    planned: Vec<Planned>,
    /// By source function, its index in the pool. A loop's test is lowered twice, and its functions only once.
    indices: Vec<Option<u32>>,
    folded_bytes: usize,
    refusal: Option<Diagnostic>,

    function: mcode::Function,
    /// Its index in the pool.
    index: u32,
    is_top_level: bool,
    /// The registers in use, each with the variable that it holds, if any.
    registers: Vec<Option<VariableId>>,
    loops: Vec<Loop>,
    /// How many loops are open, counting their tests and those around an inlined call.
    loop_depth: u32,
    pins: pins::Pins,
    inlining: inline::Inlining,
    /// Present in an editable build.
    noting: Option<noting::Noting>,
    /// The statement being lowered, for instructions that have no better place.
    here: Span,
}

pub fn lower(
    tree: &mut Tree,
    resolution: &Resolution,
    facts: &Facts,
    options: &Options,
    mut listing: Option<&mut String>,
) -> Result<Vec<u8>, Diagnostic> {
    let mut lowering = Lowering {
        symbols: std::mem::take(&mut tree.symbols),
        tree,
        resolution,
        options,
        optimize: options.optimize || options.image,
        imports: facts.imports.iter().map(|import| import.name.as_str()).zip(0..).collect(),
        assembler: Assembler::default(),
        homes: vec![Home::Value(NULL); resolution.variables.len()],
        planned: Vec::new(),
        indices: vec![None; tree.function_count()],
        folded_bytes: 0,
        refusal: None,
        function: mcode::Function::default(),
        index: 0,
        is_top_level: true,
        registers: Vec::new(),
        loops: Vec::new(),
        loop_depth: 0,
        pins: pins::Pins::default(),
        inlining: inline::Inlining::default(),
        noting: options.editable.then(|| noting::Noting::new(tree.file.text)),
        here: Span::default(),
    };
    let mut index = 0;
    while index <= lowering.planned.len() {
        lowering.lower_function(index);
        if let Some(refusal) = lowering.refusal {
            return Err(refusal);
        }
        let Lowering { function, assembler, symbols, optimize, .. } = &mut lowering;
        // Tidying would move code out from under its lines.
        if *optimize && !options.editable {
            mcode::tidy(function);
        }
        if let Some(listing) = &mut listing {
            let constants = &assembler.constants;
            let variables = &resolution.variables;
            // Writing to a string cannot fail.
            let _ = write!(listing, "{}", Listing { index, function, constants, symbols, variables });
        }
        assembler.add(function);
        lowering.finish_noting_function();
        index += 1;
    }
    let notes = lowering.finish_noting(facts);
    let pool = lowering.assembler.finish(&lowering.symbols, facts.imports.len());
    Ok(match notes {
        Some(notes) => notes.append_to(pool),
        None => pool,
    })
}
