//! Builds a text for `$compile`: one program, with the standard modules that it uses. It reads and writes no file.

use super::closure::MAIN;
use crate::failure::{Context, Failure, Result};
use crate::jobs::Builds;
use sandpit_cart::{Bytes, Cart, CartWriter, Grant, Import, Key, Plan, Profile, Section, Unit, UnitId};
use sandpit_compiler::{Facts, Options};
use sandpit_report::{Diagnostic, Place, did_you_mean};
use std::io::{self, Cursor};
use std::ops::Range;

/// What messages call the text.
const FILE: &str = "compiled.ce";

struct Part {
    path: String,
    source: Bytes,
    pool: Bytes,
    facts: Facts,
}

impl Builds<'_> {
    /// `grants` is all that the program may claim. It is the cart's first unit.
    pub fn build_text(&self, text: &str, grants: &[Grant]) -> Result<Cart> {
        let options = Options { optimize: self.shop.optimize, ..Options::for_file(MAIN) };
        let compiled = sandpit_compiler::compile(FILE, text, &options);
        Failure::unless_clean(Failure::BAD_INPUT, compiled.diagnostics)?;
        Failure::unless_clean(Failure::REFUSED, refusal(text, &compiled.facts, grants).into_iter().collect())?;
        let source = text.as_bytes().to_vec().into();
        let pool = compiled.pool.unwrap_or_default().into();
        let mut parts = vec![Part { path: FILE.to_owned(), source, pool, facts: compiled.facts }];
        let mut units = Vec::new();
        while let Some(Part { path, facts, .. }) = parts.get(units.len()) {
            let mut unit = Unit { path: path.clone(), ..Unit::default() };
            for import in facts.imports.clone() {
                let path = format!("{}.cm", import.name);
                let position = parts.iter().position(|part| part.path == path).unwrap_or(parts.len());
                if position == parts.len() {
                    let missing = || self.missing_module(&import.name).at(place(text, &import.span));
                    parts.push(self.standard_part(path).ok_or_else(missing)?);
                }
                unit.imports.push(Import::Unit(UnitId(position as u32)));
            }
            units.push(unit);
        }
        Ok(Cart::open(write(&parts, units).cannot("link", FILE)?.into())?)
    }

    fn standard_part(&self, path: String) -> Option<Part> {
        let (pool, facts) = self.shop.stock.compiled(&path)?;
        let source = self.shop.stock.standard_modules().read(&path, super::MAX_SOURCE_BYTES).ok()?;
        Some(Part { path, source, pool, facts })
    }

    fn missing_module(&self, name: &str) -> Diagnostic {
        let paths = self.shop.stock.standard_modules().list("").unwrap_or_default();
        let names = paths.iter().filter_map(|path| path.strip_suffix(".cm"));
        let bound = sandpit_compiler::bound_modules().map(|name| name as &str);
        Diagnostic::error(format!("there is no module `{name}`"))
            .help("a program from $compile can use only the standard modules")
            .maybe_help(did_you_mean(name, names.chain(bound)))
    }
}

fn place(text: &str, span: &Range<u32>) -> Place {
    Place::new(FILE, text, span.start as usize..span.end as usize)
}

/// The first claim that is not granted.
fn refusal(text: &str, facts: &Facts, grants: &[Grant]) -> Option<Diagnostic> {
    let is_granted = |name: &str| grants.iter().any(|grant| grant.endowment() == name);
    let claim = facts.endowments.iter().find(|claim| !is_granted(&claim.name))?;
    let why = match claim.name.as_str() {
        "$start" | "$compile" => "a program from $compile cannot have",
        _ => "the policy does not grant to this guest",
    };
    Some(Diagnostic::error(format!("it asks for {}, which {why}", claim.name)).at(place(text, &claim.span)))
}

fn write(parts: &[Part], units: Vec<Unit>) -> io::Result<Vec<u8>> {
    let mut writer = CartWriter::new(Cursor::new(Vec::new()), Profile::Console)?;
    writer.add_plan(&Plan { units, ..Plan::default() })?;
    for part in parts {
        writer.add(Section::Pools, Key::file(0, &part.path), &part.pool[..])?;
        writer.add(Section::Sources, Key::file(0, &part.path), &part.source[..])?;
    }
    Ok(writer.finish()?.into_inner())
}
