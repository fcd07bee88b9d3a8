//! Turns a syntax tree into mcode, and mcode into a Mach pool.
//!
//! `resolve` finds what each name means; `check` gathers the facts that the shop needs and says what is wrong; `lower`
//! writes each function as mcode, folding, binding and inlining as it goes; `mcode` tidies jumps and writes the pool.
//! Every diagnostic about the program comes before lowering, so none depends on the optimizer.

pub mod builtins;
mod check;
mod facts;
mod game_names;
mod interior;
mod lower;
mod mcode;
mod problems;
pub mod resolve;

pub use check::{imported_name, origin};
pub use facts::{Endowment, Facts, FieldMention, Import, Mention, Reach, Wish};
pub use game_names::GameNames;
pub use interior::{NamedFunction, Opening, TopLevelName, named_functions, top_level_names};

use problems::Problems;
use resolve::Resolution;
use sandpit_report::Diagnostic;
use sandpit_syntax::Tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `.ce` file.
    Program,
    /// A `.cm` file.
    Module,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        let is_module = path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("cm"));
        if is_module { Self::Module } else { Self::Program }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub kind: Kind,
    pub optimize: bool,
    /// Gives the pool [notes](sandpit_format::pool::notes), so that it can be reloaded in place and debugged.
    pub editable: bool,
    /// Whether this is code of the engine image, which may use the module `engine`. It is always optimized, because
    /// the parts whose top level never runs rely on their constants being folded.
    pub image: bool,
    /// Those of [`bound_modules`] that a file or a dependency of the package hides.
    pub shadowed: &'a [&'a str],
}

impl Options<'_> {
    /// The usual options for the file at `path`.
    pub fn for_file(path: &str) -> Self {
        Self { kind: Kind::of(path), optimize: true, editable: false, image: false, shadowed: &[] }
    }
}

#[derive(Clone, Debug)]
pub struct Compiled {
    /// Absent if any of the diagnostics is an error.
    pub pool: Option<Vec<u8>>,
    pub facts: Facts,
    pub diagnostics: Vec<Diagnostic>,
}

/// What is known of a file before any code is written for it.
pub struct Analysis {
    pub resolution: Resolution,
    pub facts: Facts,
    pub diagnostics: Vec<Diagnostic>,
}

/// The standard modules that the compiler binds itself. A use of one is not in [`Facts::imports`].
pub fn bound_modules() -> impl Iterator<Item = &'static str> {
    builtins::Owner::modules().map(builtins::Owner::name)
}

/// Whether the user has left the optimizer on. `SANDPIT_OPTIMIZE=0` turns it off.
pub fn optimizer_is_wanted() -> bool {
    std::env::var_os("SANDPIT_OPTIMIZE").is_none_or(|setting| setting != "0")
}

pub fn compile(file: &str, source: &str, options: &Options) -> Compiled {
    translate(file, source, options, &Opening::default(), None)
}

/// Compiles a file of a game so that mods can reach what they have named in it. Its imports stay the same.
pub fn compile_opened(file: &str, source: &str, options: &Options, opening: &Opening) -> Compiled {
    translate(file, source, options, opening, None)
}

/// Compiles, and gives the mcode of every function as text too.
pub fn compile_with_listing(file: &str, source: &str, options: &Options) -> (Compiled, String) {
    let mut listing = String::new();
    (translate(file, source, options, &Opening::default(), Some(&mut listing)), listing)
}

/// Resolves and checks a tree, even one with syntax errors. Those are then all that is reported, since whatever else
/// is wrong may only follow from them.
pub fn analyze(tree: &mut Tree, options: &Options) -> Analysis {
    analyze_opened(tree, options, &Opening::default())
}

fn analyze_opened(tree: &mut Tree, options: &Options, opening: &Opening) -> Analysis {
    with_stack_for(tree, |tree| {
        let mut problems = Problems::new(&tree.file);
        let (resolution, sites) = resolve::resolve(tree, opening, &mut problems);
        let facts = check::check(tree, &resolution, &sites, options, &mut problems);
        let diagnostics = if tree.errors.is_empty() { problems.finish() } else { tree.errors.clone() };
        Analysis { resolution, facts, diagnostics }
    })
}

/// Finds what each name means, and reports nothing.
pub fn resolve_names(tree: &mut Tree) -> Resolution {
    with_stack_for(tree, |tree| resolve::resolve(tree, &Opening::default(), &mut Problems::new(&tree.file)).0)
}

fn translate(file: &str, source: &str, options: &Options, opening: &Opening, listing: Option<&mut String>) -> Compiled {
    let mut tree = sandpit_syntax::parse(file, source);
    let Analysis { resolution, facts, mut diagnostics } = analyze_opened(&mut tree, options, opening);
    let mut pool = None;
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let lowered = with_stack_for(&mut tree, |tree| lower::lower(tree, &resolution, &facts, options, listing));
        pool = lowered.map_err(|error| diagnostics.insert(0, error)).ok();
    }
    Compiled { pool, facts, diagnostics }
}

/// Runs a walk that recurses on a tree. A tall one, such as a sum of thousands of terms, gets a thread
/// with a stack to match, where there are threads.
fn with_stack_for<T: Send>(tree: &mut Tree, walk: impl FnOnce(&mut Tree) -> T + Send) -> T {
    const FITS_ANY_STACK: u32 = 64;
    const BYTES_PER_LEVEL: usize = 16 << 10;
    let height = tree.height();
    if height <= FITS_ANY_STACK || cfg!(target_family = "wasm") {
        return walk(tree);
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(height as usize * BYTES_PER_LEVEL);
        let walking = thread.spawn_scoped(scope, || walk(tree)).expect("the system has room for one more thread");
        walking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
