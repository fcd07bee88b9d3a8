//! Says all that is wrong with a package, what it claims and what today's policy would say. It runs nothing, and
//! leaves the catalog's verdicts as they are.

use crate::authoring::text_of;
use crate::build::{Ceiling, Draft, Loose, Reach, Realizer, Refusal, Roots, Source, Summary};
use crate::build::{is_source, tests_in, warnings_in};
use crate::failure::{Failure, Result, fail, one_line};
use crate::grants::Written;
use crate::jobs::Authoring;
use crate::lineup::reach_of;
use crate::mods::Party;
use crate::mounts::Files;
use sandpit_cart::Role;
use sandpit_compiler::Options;
use sandpit_kernel::Kind;
use sandpit_report::{Diagnostic, Severity};
use std::collections::HashSet;
use std::path::Path;

pub struct Checked {
    pub role: Role,
    /// Errors, refusals and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What a build would exit with.
    pub status: u8,
    /// `None` if errors kept it from the gate.
    pub summary: Option<Summary>,
    pub refusals: Vec<Refusal>,
}

impl Summary {
    /// How the manifest's `capabilities` differ from the real claims.
    pub fn discrepancies(&self) -> Vec<String> {
        let Some(advice) = &self.capabilities else { return Vec::new() };
        let advice: Vec<Written> = advice.iter().filter_map(|item| item.parse().ok()).collect();
        let kind_of = |item: &Written| if let Written::Endowment { kind, .. } = item { Some(*kind) } else { None };
        let advised: Vec<&str> = advice.iter().filter_map(kind_of).map(Kind::name).collect();
        let mut undeclared: Vec<&str> = self.claims.iter().map(String::as_str).collect();
        undeclared.retain(|claim| !advised.contains(claim) && !advice.contains(&Written::Everything));
        undeclared
            .extend((!self.native_providers.is_empty() && !advice.contains(&Written::Native)).then_some("native"));
        let mut unused: Vec<&str> =
            advised.into_iter().filter(|name| !self.claims.iter().any(|claim| claim == name)).collect();
        unused.dedup();
        let name = &self.package;
        let undeclared = (!undeclared.is_empty())
            .then(|| format!("{name} claims {}, which its `capabilities` leave out", undeclared.join(" ")));
        let unused = (!unused.is_empty())
            .then(|| format!("{name} lists {} among its `capabilities`, but claims no such thing", unused.join(" ")));
        undeclared.into_iter().chain(unused).collect()
    }
}

impl Authoring<'_> {
    /// A mod is checked against the game at `game`, or else against its installed game.
    pub fn check(&self, path: &Path, role: Option<Role>, game: Option<&Path>) -> Result<Checked> {
        let mut checked = Checked::new(role.unwrap_or(Role::Developer));
        if let Err(failure) = self.examine(path, role, game, &mut checked) {
            checked.status = failure.status;
            checked.add(failure.diagnostics);
        }
        Ok(checked)
    }

    fn examine(&self, path: &Path, role: Option<Role>, game: Option<&Path>, checked: &mut Checked) -> Result<()> {
        checked.role = role.map_or_else(|| self.shop.builds().usual_role(path), Ok)?;
        let source = self.shop.source_at(path, reach_of(checked.role))?;
        let resolved = self.shop.resolve(&source)?;
        let inferring = self.begin_inference(&resolved, game);
        let mut draft = Draft::of(self.shop, resolved)?;
        checked.diagnostics = draft.warnings();
        let tests = match source {
            Source::Loose(loose) if loose.roots == Roots::Main => self.examine_the_rest(loose, &draft, checked),
            _ => Ok(()),
        };
        let own = Party::of_draft(self.shop, &mut draft)?;
        checked.add(own.assets.iter().flat_map(|pack| warnings_in(pack, &draft.resolved.root().files)));
        let name = own.manifest.name.clone();
        let library = self.shop.library_or_empty();
        let game = match (game, &own.manifest.modifies) {
            (None, _) => self.shop.mods().game_for(&library, &own.manifest),
            (Some(_), None) => {
                return Err(Failure::usage(Diagnostic::error(format!("--game is for a mod, and {name} is not one"))));
            }
            (Some(game), Some(table)) => {
                let game = Party::of_draft(
                    self.shop,
                    &mut Draft::new(self.shop, &self.shop.source_at(game, Reach::Anywhere)?)?,
                )?;
                if game.manifest.name != table.game {
                    fail!("{name} is a mod of {}, not of {}", table.game, game.manifest.name);
                }
                Some(game)
            }
        };
        let mut slips = inferring?.slips(self.shop, &draft);
        let ceiling = game.as_ref().map(|game| Ceiling::of(self.shop, game)).filter(|_| checked.role == Role::Mod);
        let linked = draft.link(&Realizer::new(self.shop).verdicts(checked.role, &own.identity)?, ceiling.as_ref())?;
        slips.retain(|slip| !linked.errors.iter().any(|error| error.covers(slip)));
        checked.add_slips(slips);
        checked.diagnostics.extend(linked.summary.discrepancies().into_iter().map(Diagnostic::warning));
        if let (None, Some(table), Some(_)) = (&game, &own.manifest.modifies, linked.visit.named.first()) {
            let warning =
                format!("{} is not installed, so the names that $inside is given are not checked", table.game);
            checked.diagnostics.push(Diagnostic::warning(warning).help("say where it is with --game PATH"));
        }
        let verdict = linked.verdict();
        checked.summary = Some(linked.summary);
        checked.refusals = linked.refusals;
        if let Some(game) = game {
            if game.is_sealed {
                return verdict.and(game.must_take_mods());
            }
            let combined = self.shop.mods().try_out(&game, &library, Some(own));
            combined.check_edits(&name)?;
            // Which other mods are here is this machine's accident, and no fault of the mod's.
            let cause = combined.cause_for(&name).filter(|_| verdict.is_ok());
            checked.diagnostics.extend(cause.map(|out| Diagnostic::warning(out.to_string())));
        }
        verdict.and(tests)
    }

    /// What `check` would warn of in a package that is being installed: in its `original` files, if it has any.
    pub(crate) fn warnings_of(&self, original: Option<&Source>, packed: &Draft, own: &Party) -> Vec<Diagnostic> {
        let mut checked = Checked::new(Role::Cart);
        if let Some(source @ Source::Loose(loose)) = original
            && let Ok(draft) = Draft::new(self.shop, source)
        {
            checked.add(draft.warnings());
            // Tests that do not compile keep nothing from being played.
            _ = self.examine_the_rest(loose.clone(), &draft, &mut checked);
        } else {
            checked.add(packed.warnings());
        }
        checked.add(own.assets.iter().flat_map(|pack| warnings_in(pack, &packed.resolved.root().files)));
        checked.diagnostics
    }

    /// Looks at what a build of a whole package passes over. Only an error in its tests is a failure.
    fn examine_the_rest(&self, loose: Loose, draft: &Draft, checked: &mut Checked) -> Result<()> {
        let root = draft.resolved.root();
        let files = loose.files.clone();
        let mut tests = None;
        if !tests_in(&files)?.is_empty() {
            let built = tests.insert(Draft::new(self.shop, &Source::Loose(Loose { roots: Roots::Tests, ..loose }))?);
            checked.add(built.warnings());
        }
        // The folder that a lone program lies in may hold anything.
        if root.manifest_text.is_some() {
            let needed = tests.iter().chain([draft]).flat_map(|draft| draft.closure.needed());
            let needed: HashSet<&String> = needed.filter(|file| file.package == 0).map(|file| &file.path).collect();
            let strays = files.list("").unwrap_or_default();
            let strays = strays.iter().filter(|path| is_source(path) && !needed.contains(path));
            checked.add(strays.filter_map(|path| first_error(&files, path)).map(|error| {
                let warning = Diagnostic { severity: Severity::Warning, ..error };
                warning.note("nothing imports this file or starts it by name, so the package still builds")
            }));
        }
        Ok(())
    }
}

impl Checked {
    fn new(role: Role) -> Self {
        Self { role, diagnostics: Vec::new(), status: 0, summary: None, refusals: Vec::new() }
    }

    /// The tests use the package's own modules, whose warnings are here already.
    fn add(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let known: HashSet<String> = self.diagnostics.iter().map(one_line).collect();
        self.diagnostics.extend(diagnostics.into_iter().filter(|it| !known.contains(&one_line(it))));
    }

    /// Where the compiler has spoken of a place, inference has nothing to add.
    fn add_slips(&mut self, mut slips: Vec<Diagnostic>) {
        slips.retain(|slip| !self.diagnostics.iter().any(|known| known.covers(slip)));
        self.diagnostics.extend(slips);
    }
}

fn first_error(files: &Files, path: &str) -> Option<Diagnostic> {
    let diagnostics = text_of(files, path).map_or_else(
        |failure| failure.diagnostics,
        |text| {
            // Whether a file of its own hides a standard module is not worked out, so none is taken for granted.
            let shadowed = Vec::from_iter(sandpit_compiler::bound_modules());
            let options = Options { optimize: false, shadowed: &shadowed, ..Options::for_file(path) };
            sandpit_compiler::compile(&files.label(path), &text, &options).diagnostics
        },
    );
    diagnostics.into_iter().find(Diagnostic::is_error)
}
