//! The programs that `$compile` builds while a game runs. Each joins the world when it is first started.

use crate::loading::Loaded;
use crate::surroundings::Surroundings;
use sandpit_actors::{Datum, Program};
use sandpit_cart::{Cart, Compiling, Form, Hash, InstanceId};
use sandpit_kernel::{Kind, Mark, Rights};
use sandpit_report::Diagnostic;
use sandpit_vm::{Import, UnitId, UnitSource};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Code never leaves the world, so a game, and each of its mods, may add only this much in one run.
const MAX_LOADED_BYTES: usize = 64 << 20;
/// About what a program takes beyond its bytes.
const PROGRAM_BYTES: usize = 4096;

/// Why a text does not become a program.
#[derive(Debug)]
pub struct Rejection {
    /// Whether the gate refused it, as against its having an error.
    pub is_refusal: bool,
    pub report: Diagnostic,
}

#[derive(Default)]
pub(crate) struct Compiled {
    /// By the instance that started it, and its source.
    programs: HashMap<(u32, Hash), UnitId>,
    /// By the name of a game or mod.
    bytes: HashMap<String, usize>,
    in_order: Vec<Started>,
}

/// A program that has joined the world, as a state needs to know it.
#[derive(Clone)]
pub(crate) struct Started {
    pub instance: u32,
    pub source: Arc<str>,
    /// The instance whose handles it has.
    pub guest: u32,
    pub units: Range<u32>,
}

impl Rejection {
    fn refusal(message: impl Into<String>) -> Self {
        Self { is_refusal: true, report: Diagnostic::error(message) }
    }

    pub(crate) fn reason(self) -> Datum {
        let Diagnostic { message, place, help, .. } = self.report;
        let kind = if self.is_refusal { "capability" } else { "syntax" };
        let [line, column] = place.map_or([0, 0], |place| [place.line, place.column]);
        let number = |number: u32| if number == 0 { Datum::Null } else { Datum::Number(number.into()) };
        Datum::record([
            ("kind", Datum::Text(kind.into())),
            ("message", Datum::Text(message.into())),
            ("line", number(line)),
            ("column", number(column)),
            ("help", help.map_or(Datum::Null, |help| Datum::Text(help.into()))),
        ])
    }
}

impl Surroundings {
    /// The game or mod that an instance is part of, and the terms on which it compiles, while it holds `$compile`.
    fn compiler(&self, instance: u32) -> Result<(Loaded, Compiling), Rejection> {
        let lacking = || Rejection::refusal("only a package that holds $compile can start such a program");
        let loaded = self.owner_of(instance).ok_or_else(lacking)?;
        let own = InstanceId(instance - loaded.first_instance);
        let terms = loaded.plan()[own].compiling.ok_or_else(lacking)?;
        let handle = loaded.handles_of(own)(Kind::Compile);
        self.world.kernel.invoke(handle, Kind::Compile, Rights::USE, Mark::CLEAN).map_err(|_| lacking())?;
        Ok((loaded, terms))
    }

    pub(crate) fn build_source(&self, instance: u32, source: &str) -> Result<Cart, Rejection> {
        let (loaded, terms) = self.compiler(instance)?;
        let grants = &loaded.plan()[terms.guest].grants;
        let built = self.extensions.iter().find_map(|extension| extension.compile(source, grants));
        built.unwrap_or_else(|| Err(Rejection::refusal("this console has no compiler")))
    }

    pub(crate) fn load_compiled(&self, instance: u32, source: &str) -> Result<Program, Rejection> {
        let (loaded, terms) = self.compiler(instance)?;
        let limits = Some(self.steps.apply(terms.terms.limits));
        let key = (instance, Hash::of(source.as_bytes()));
        if let Some(&unit) = self.compiled.lock().programs.get(&key) {
            return Ok(Program { unit, limits });
        }
        let cart = self.build_source(instance, source)?;
        let owner = &loaded.plan().root().identity.name;
        let mut compiled = self.compiled.lock();
        let total = compiled.bytes.get(owner).unwrap_or(&0) + cart.bytes().len() + PROGRAM_BYTES;
        if total > MAX_LOADED_BYTES {
            let most = MAX_LOADED_BYTES >> 20;
            return Err(Rejection::refusal(format!(
                "{owner} has started all {most} MiB of new code that one run allows"
            )));
        }
        let units = self.add_units(&cart, &loaded, terms).ok_or_else(|| Rejection::refusal("it cannot be loaded"))?;
        let unit = UnitId(units.start);
        let guest = loaded.first_instance + terms.guest.0;
        compiled.in_order.push(Started { instance, source: source.into(), guest, units });
        compiled.bytes.insert(owner.clone(), total);
        compiled.programs.insert(key, unit);
        Ok(Program { unit, limits })
    }

    /// Those whose starters could still build them.
    pub(crate) fn compiled_programs(&self) -> Vec<Started> {
        let mut programs = self.compiled.lock().in_order.clone();
        programs.retain(|program| self.compiler(program.instance).is_ok());
        programs
    }

    /// The program comes first, and then the standard modules that it uses.
    fn add_units(&self, cart: &Cart, owner: &Loaded, terms: Compiling) -> Option<Range<u32>> {
        let import = |import: &sandpit_cart::Import| match import {
            sandpit_cart::Import::Unit(unit) => Some(Import::Unit(unit.0)),
            sandpit_cart::Import::Provider(_) => None,
        };
        let source = |unit: &sandpit_cart::Unit| {
            Some(UnitSource {
                path: unit.path.clone(),
                package: owner.plan()[owner.plan()[terms.guest].package].identity.name.clone(),
                pool: Arc::new(cart.pool(unit).ok()?),
                text: Arc::new(cart.source(unit)?),
                imports: unit.imports.iter().map(import).collect::<Option<_>>()?,
                handles: owner.handles_of(terms.guest),
                native: terms.terms.form == Form::Native && !self.interprets,
                spender: owner.spender,
            })
        };
        let sources = cart.plan().ok()?.units.iter().map(source).collect::<Option<_>>()?;
        let units = self.world.add_units(sources).ok()?;
        Some(units.first()?.0..units.last()?.0 + 1)
    }
}
