//! Evaluates what is typed, as if it stood at some place in the program.
//!
//! It is compiled as a function in a file that declares the same top-level variables as the real one, and so can join
//! that and share them. The other variables that it names are its parameters, and it returns them to be stored again.
//! It has the real file's handles, and so can do nothing that the file could not.

use sandpit_compiler::Options;
use sandpit_format::pool::notes::{Home, Notes, Variable};
use sandpit_report::Diagnostic;
use sandpit_syntax::{Kind, Tree};
use sandpit_vm::debugging::{Call, Kept, Spot};
use sandpit_vm::{UnitId, UnitSource, Value, Vm, World};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

/// About a tenth of a second. The window is not drawn meanwhile.
const MOST_STEPS: u64 = 100_000_000;
const LONGEST_SOURCE: usize = 64 << 10;
const FILE: &str = "(prompt)";

/// Where names are looked up.
#[derive(Clone)]
pub(crate) struct Scope {
    pub unit: UnitId,
    /// An instruction, and the offset of its source. With none, there are only the top-level names.
    place: Option<(Spot, u32)>,
    pub call: Option<Call>,
}

/// What a text is allowed to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// An expression that assigns nothing. The text says why not.
    Look(&'static str),
    Anything,
}

pub(crate) struct Compiled {
    unit: UnitId,
    parameters: Vec<Variable>,
    assigns: bool,
    calls: bool,
}

/// Code never leaves the world, so what has been compiled is used again.
#[derive(Default)]
pub(crate) struct Expressions(HashMap<Key, Result<Rc<Compiled>, Diagnostic>>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    unit: UnitId,
    place: Option<(Spot, u32)>,
    source: String,
}

impl Scope {
    pub fn top_level(unit: UnitId) -> Scope {
        Scope { unit, place: None, call: None }
    }

    pub fn of_call(call: &Call) -> Scope {
        Scope { call: Some(call.clone()), ..Scope::at(call.spot, call.frame.span.start as u32) }
    }

    /// Code can be compiled for it, and not run.
    pub fn at(spot: Spot, offset: u32) -> Scope {
        Scope { unit: spot.unit, place: Some((spot, offset)), call: None }
    }

    /// The variables of its function that can be named there, outer ones first.
    pub fn locals<'w>(&self, world: &'w World) -> Vec<&'w Variable> {
        let Some(((spot, offset), notes)) = self.place.zip(world.notes(self.unit)) else { return Vec::new() };
        let mut locals: Vec<&Variable> = Vec::new();
        for variable in notes.functions.get(spot.function as usize).into_iter().flat_map(|it| &it.variables) {
            if variable.from <= spot.instruction && variable.scope.contains(&offset) {
                locals.retain(|hidden| hidden.name != variable.name);
                locals.push(variable);
            }
        }
        locals
    }

    pub fn find<'w>(&self, world: &'w World, name: &str) -> Option<&'w Variable> {
        let top_level = world.notes(self.unit).into_iter().flat_map(|notes| &notes.top_level);
        self.locals(world).into_iter().chain(top_level).find(|variable| variable.name == name)
    }
}

impl Expressions {
    pub fn compile(&mut self, world: &World, scope: &Scope, source: &str) -> Result<Rc<Compiled>, Diagnostic> {
        let key = Key { unit: scope.unit, place: scope.place, source: source.into() };
        self.0.entry(key).or_insert_with(|| compile(world, scope, source).map(Rc::new)).clone()
    }

    /// Gives its value, and whether it may have changed anything.
    pub fn evaluate(
        &mut self,
        vm: &mut Vm,
        scope: &Scope,
        source: &str,
        purpose: Purpose,
    ) -> Result<(Kept, bool), Diagnostic> {
        let compiled = self.compile(vm.world(), scope, source)?;
        if let (Purpose::Look(why_not), true) = (purpose, compiled.assigns) {
            return Err(Diagnostic::error(why_not));
        }
        Ok((compiled.run(vm, scope)?, compiled.assigns || compiled.calls))
    }
}

impl Compiled {
    fn run(&self, vm: &mut Vm, scope: &Scope) -> Result<Kept, Diagnostic> {
        let world = vm.world().clone();
        let unit = scope.unit;
        let call = scope.call.as_ref();
        let realm = vm.realm_of(unit).unwrap_or(0);
        let results = vm.run_aside(realm, MOST_STEPS, |cx| {
            let mut read = |variable| cx.read_variable(unit, call, variable).unwrap_or(Value::NULL);
            let this = scope.find(&world, "this").map_or(Value::NULL, &mut read);
            let arguments: Vec<Value> = self.parameters.iter().map(read).collect();
            let function = cx.function_of(self.unit, 1);
            (function.into(), this, arguments)
        });
        let results = results.map_err(bare)?;
        let value = vm.unmetered(|vm| {
            vm.enter(|cx| {
                let results = cx.kept(results).as_array()?;
                for (variable, value) in self.parameters.iter().zip(results.iter().skip(1)) {
                    if self.assigns && variable.can_be_assigned {
                        cx.write_variable(unit, call, variable, value);
                    }
                }
                cx.keep(results.get(0)?)
            })
        });
        value.ok_or_else(|| Diagnostic::error("`return` has nowhere to go from here"))
    }
}

/// A report without what it says of the made-up file.
fn bare(report: Diagnostic) -> Diagnostic {
    let place = report.place.filter(|place| place.file != FILE);
    let help = report.help.filter(|help| !help.contains("max_steps"));
    Diagnostic { place, help, ..Diagnostic::error(report.message) }
}

fn compile(world: &World, scope: &Scope, source: &str) -> Result<Compiled, Diagnostic> {
    let unknown = || Diagnostic::error("this file was not built to be looked into");
    let (host, notes) = world.source(scope.unit).zip(world.notes(scope.unit)).ok_or_else(unknown)?;
    if source.len() > LONGEST_SOURCE {
        return Err(Diagnostic::error(format!("an expression may have at most {} KiB", LONGEST_SOURCE >> 10)));
    }
    let typed = source.trim().trim_end_matches(';');
    let is_expression = is_expression(source);
    let parenthesized = format!("({typed}\n)");
    let tree = sandpit_syntax::parse(FILE, if is_expression { &parenthesized } else { typed });
    if let Some(error) = tree.errors.first() {
        return Err(bare(error.clone()));
    }
    let parameters = parameters_of(&tree, world, scope);
    if let Some(fixed) = parameters.iter().find(|it| !it.can_be_assigned && assigns_name(&tree, &it.name)) {
        return Err(Diagnostic::error(format!("`{}` cannot be assigned from here", fixed.name)));
    }
    let names = Vec::from_iter(parameters.iter().map(|variable| &*variable.name)).join(", ");
    let (statements, value) = if is_expression { ("", &*parenthesized) } else { (typed, "null") };
    let text =
        format!("{}return function ({names}) {{\n{statements}\nreturn [{value}, {names}]\n}}", declarations(notes));
    let compiled =
        sandpit_compiler::compile(FILE, &text, &Options { editable: true, ..Options::for_file("prompt.cm") });
    let first_error = || compiled.diagnostics.iter().find(|it| it.is_error()).cloned().map_or_else(unknown, bare);
    let pool = compiled.pool.clone().ok_or_else(first_error)?;
    let import = |import: &sandpit_compiler::Import| {
        let known = notes.imports.iter().position(|name| *name == import.name).and_then(|at| host.imports.get(at));
        known.cloned().ok_or_else(|| Diagnostic::error(format!("{} does not use `{}`", host.path, import.name)))
    };
    let imports = compiled.facts.imports.iter().map(import).collect::<Result<_, _>>()?;
    let pool = Arc::new(pool);
    let text = Arc::new(text);
    let source = UnitSource { path: FILE.into(), pool, text, imports, native: false, ..host.clone() };
    let unit = world.add_annex(scope.unit, source).map_err(|fault| Diagnostic::error(fault.cause))?;
    let has = |is_it: fn(Kind) -> bool| tree.nodes().any(|(_, node)| is_it(node.kind));
    let assigns = !is_expression || has(|kind| target_of(kind).is_some() || matches!(kind, Kind::End { .. }));
    Ok(Compiled { unit, parameters, assigns, calls: has(|kind| matches!(kind, Kind::Call { .. })) })
}

fn is_expression(source: &str) -> bool {
    let returned = format!("return ({}\n)", source.trim().trim_end_matches(';'));
    let tree = sandpit_syntax::parse(FILE, &returned);
    tree.errors.is_empty() && tree[tree.root].len() == 1
}

fn target_of(kind: Kind) -> Option<sandpit_syntax::NodeId> {
    match kind {
        Kind::Assign { target, .. } | Kind::BinaryAssign { target, .. } | Kind::LogicalAssign { target, .. } => {
            Some(target)
        }
        Kind::Step { target, .. } | Kind::Delete(target) => Some(target),
        _ => None,
    }
}

fn assigns_name(tree: &Tree, name: &str) -> bool {
    let mut targets = tree.nodes().filter_map(|(_, node)| target_of(node.kind));
    targets.any(|target| matches!(tree[target].kind, Kind::Name(assigned) if &tree[assigned] == name))
}

/// The variables that it names, bar those that the made-up file shares with the real one.
fn parameters_of(tree: &Tree, world: &World, scope: &Scope) -> Vec<Variable> {
    let mut parameters: Vec<Variable> = Vec::new();
    for (_, node) in tree.nodes() {
        if let Kind::Name(name) = node.kind
            && let Some(variable) = scope.find(world, &tree[name])
            && !matches!(variable.home, Home::Global(_))
            && !parameters.contains(variable)
        {
            parameters.push(variable.clone());
        }
    }
    parameters
}

/// Declares a file's top-level variables, so that they get the numbers that they have there.
fn declarations(notes: &Notes) -> String {
    let number_of = |variable: &Variable| if let Home::Global(number) = variable.home { Some(number) } else { None };
    let named: HashMap<u32, &Variable> = notes.top_level.iter().filter_map(|it| Some((number_of(it)?, it))).collect();
    let declare = |number| match named.get(&number) {
        Some(variable) if variable.can_be_assigned => format!("var {} = null\n", variable.name),
        // An array is no constant, so it is not folded.
        Some(variable) => format!("def {} = []\n", variable.name),
        None => format!("var unnamed_variable_{number} = null\n"),
    };
    named.keys().max().into_iter().flat_map(|&last| 0..=last).map(declare).collect()
}
