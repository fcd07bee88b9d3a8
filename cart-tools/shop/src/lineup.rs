//! Gets a game and its mods ready to boot.

use crate::build::{Ceiling, Draft, Loose, MAIN, Reach, Realization, Realizer, Reuse, Roots, Source, shell_word};
use crate::dropped::Dropped;
use crate::failure::{Failure, Result, fail};
use crate::inside::Reached;
use crate::jobs::Builds;
use crate::library::Library;
use crate::manifest::{self, Manifest};
use crate::mods::{AssetChange, Candidate, Party};
use sandpit_cart::{Bytes, Hash, ModSet, Role};
use sandpit_infer::Manual;
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub enum Target {
    /// Built as developer.
    Run(PathBuf),
    /// An installed or bundled game's name, or a path. Built as cart.
    Play(String),
    Start(Hash),
    /// The cart inside this executable, and the folder of mods beside it.
    Exported {
        cart: Bytes,
        mods: PathBuf,
    },
}

#[derive(Clone, Debug, Default)]
pub struct ModChoice {
    /// Whether the enabled mods load.
    pub installed: bool,
    /// Mods in development. One that cannot load is a failure.
    pub extra: Vec<PathBuf>,
    /// Exactly these installed mods, enabled or not.
    pub only: Option<Vec<String>>,
    /// A folder that holds the mods of any number of games. Those of this one load.
    pub shared_folder: Option<PathBuf>,
    pub rebuild: bool,
    pub editable: Editable,
}

/// What is built so that it can be reloaded in place and debugged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Editable {
    #[default]
    Nothing,
    ModsInDevelopment,
    Everything,
}

#[derive(Clone, Debug)]
pub struct Lineup {
    pub game: Realization,
    pub mods: ModSet,
    /// The game's, and those of the mods in development.
    pub warnings: Vec<Diagnostic>,
    pub folders: Vec<PathBuf>,
}

pub struct Explanation {
    pub lineup: Lineup,
    pub changes: Vec<AssetChange>,
    /// What the mods name with `$inside`.
    pub reached: Vec<Reached>,
    /// Whether the game lets them.
    pub allows_inside: bool,
    pub manual: Manual,
    /// The version of what the game lets mods rely on.
    pub api: Option<String>,
    pub disabled: Vec<String>,
}

/// What a lineup's mods do to its game.
#[derive(Default)]
struct Changes {
    assets: Vec<AssetChange>,
    reached: Vec<Reached>,
}

impl ModChoice {
    fn reuse(&self, usually: Reuse) -> Reuse {
        if self.rebuild { Reuse::Never } else { usually }
    }
}

pub(crate) fn reach_of(role: Role) -> Reach {
    if role == Role::Developer { Reach::Anywhere } else { Reach::Confined }
}

/// An installed name comes first, then a path, then a bundled name.
fn is_path(library: &Library, text: &str) -> bool {
    let path = Path::new(text);
    let is_there = path.is_file() || [manifest::FILE, MAIN].iter().any(|file| path.join(file).is_file());
    !manifest::is_package_name(text) || is_there && !library.packages.contains_key(text)
}

fn must_be_game(manifest: &Manifest, path: &str) -> Result<()> {
    let Some(table) = &manifest.modifies else { return Ok(()) };
    let error = Diagnostic::error(format!("{} is a mod of {}, and runs only beside it", manifest.name, table.game));
    Err(error.help(format!("sandpit play {} --mod {}", shell_word(&table.game), shell_word(path))).into())
}

impl Builds<'_> {
    /// The role in which to build a path when none is given: a mod is a mod, and a cart is somebody else's.
    pub fn usual_role(&self, path: &Path) -> Result<Role> {
        let source = self.shop.source_at(path, Reach::Anywhere)?;
        Ok(match (self.shop.root_package(&source)?.0.manifest.modifies, source) {
            (Some(_), _) => Role::Mod,
            (None, Source::Loose(_)) => Role::Developer,
            (None, _) => Role::Cart,
        })
    }

    /// Builds a game, program or mod. A mod is held to its game's `allow` and assets, if that game is installed.
    pub fn build(&self, path: &Path, role: Role, rebuild: bool) -> Result<Realization> {
        let source = self.shop.source_at(path, reach_of(role))?;
        let library = self.shop.library_or_empty();
        let manifest = self.shop.root_package(&source)?.0.manifest;
        let game = self.shop.mods().game_for(&library, &manifest);
        let ceiling = game.as_ref().map(|game| Ceiling::of(self.shop, game)).filter(|_| role == Role::Mod);
        let built = Realizer::new(self.shop).build(
            &source,
            role,
            if rebuild { Reuse::Never } else { Reuse::Any },
            ceiling.as_ref(),
        )?;
        if let Some(game) = game {
            game.must_take_mods()?;
            self.shop
                .mods()
                .try_out(&game, &library, Some(Party::of(self.shop, &built)?))
                .check_edits(&manifest.name)?;
        }
        Ok(built)
    }

    /// Builds a package with each of its `tests/*.cm`, whose paths are returned. Only a mod's `main.ce` is started.
    pub fn build_tests(&self, path: &Path, role: Option<Role>) -> Result<(Realization, Vec<String>)> {
        let role = role.map_or_else(|| self.shop.packages().about(path).map(|about| about.role()), Ok)?;
        let Source::Loose(loose) = self.shop.source_at(path, reach_of(role))? else {
            fail!("{} is not a package's folder", path.display())
        };
        let draft = Draft::new(self.shop, &Source::Loose(Loose { roots: Roots::Tests, ..loose }))?;
        let tests = draft.closure.roots.iter().map(|&root| draft.closure[root].path.clone());
        let tests = tests.filter(|path| crate::mounts::has_extension(path, "cm")).collect();
        Ok((Realizer::new(self.shop).build_draft(draft, role, Reuse::SamePolicy, None)?, tests))
    }

    pub(crate) fn named(&self, library: &Library, text: &str, reach: Reach) -> Result<Source> {
        match is_path(library, text) {
            true => self.shop.source_at(Path::new(text), reach),
            false => Ok(self.shop.require(library, text)?.source),
        }
    }

    fn playable(&self, library: &Library, text: &str) -> Result<Source> {
        if is_path(library, text) {
            let source = self.shop.source_at(Path::new(text), Reach::Confined)?;
            return must_be_game(&self.shop.root_package(&source)?.0.manifest, text).map(|()| source);
        }
        let found = self.shop.require(library, text)?;
        match found.about.game {
            Some(game) => {
                fail!("{text} is a mod of {game}, not a game"; "sandpit mod enable {text}, then sandpit play {game}")
            }
            None => Ok(found.source),
        }
    }

    fn game(&self, builder: &Realizer, library: &Library, target: &Target, choice: &ModChoice) -> Result<Realization> {
        let game = match target {
            Target::Run(path) => {
                let source @ Source::Loose(_) = self.shop.source_at(path, Reach::Anywhere)? else {
                    let error = Diagnostic::error(
                        "`run` gives a program all of your own authority, so it takes no cart or zip",
                    );
                    return Err(Failure::usage(
                        error.help(format!("sandpit play {}", shell_word(&path.to_string_lossy()))),
                    ));
                };
                let draft = Draft::new(self.shop, &source)?;
                if draft.closure.entry.is_none_or(|entry| draft.closure[entry].path == MAIN) {
                    must_be_game(&draft.resolved.root().manifest, &path.to_string_lossy())?;
                }
                let mut built = builder.build_draft(draft, Role::Developer, choice.reuse(Reuse::Any), None)?;
                built.warnings.append(&mut built.doubts);
                built
            }
            Target::Play(text) => {
                builder.build(&self.playable(library, text)?, Role::Cart, choice.reuse(Reuse::SamePolicy), None)?
            }
            Target::Start(hash) => self.realization(*hash)?,
            Target::Exported { cart, .. } => self.shop.publishing().open_exported(cart.clone())?,
        };
        let plan = game.cart.plan()?;
        if plan.entry.is_none() {
            fail!(
                "{} has no program to start", plan.root().identity.name;
                "a program is a .ce file, and a package starts at its {MAIN}"
            );
        }
        if game.cart.image().is_err() {
            must_be_game(&game.manifest()?, "PATH")?;
        }
        Ok(game)
    }

    pub fn prepare(&self, target: &Target, choice: &ModChoice) -> Result<Lineup> {
        let shop = self.shop.building_editable(choice.editable == Editable::Everything);
        shop.builds().prepare_with_changes(target, choice).map(|(lineup, _)| lineup)
    }

    /// Like [`Self::prepare`], and says who changed what.
    pub fn explain(&self, target: &Target, choice: &ModChoice) -> Result<Explanation> {
        let (lineup, changes) = self.prepare_with_changes(target, choice)?;
        let game = lineup.game.manifest()?;
        let library = self.shop.library_or_empty();
        let mods = self
            .shop
            .shelved(&library)
            .into_iter()
            .map(|found| found.about)
            .filter(|about| about.game.as_ref() == Some(&game.name));
        let disabled = mods.map(|about| about.name).filter(|name| !library.enabled.contains(name)).collect();
        let allows_inside = Party::of(self.shop, &lineup.game)?.allows_inside(self.shop);
        let Changes { assets: changes, reached } = changes;
        let manual = match target {
            Target::Play(text) => self.shop.authoring().manual_at(&self.playable(&library, text)?)?,
            _ => self.shop.authoring().manual(&lineup.game.cart).unwrap_or_default().0,
        };
        Ok(Explanation {
            manual,
            lineup,
            changes,
            reached,
            allows_inside,
            api: game.mods.api.map(|api| api.to_string()),
            disabled,
        })
    }

    fn prepare_with_changes(&self, target: &Target, choice: &ModChoice) -> Result<(Lineup, Changes)> {
        let needs_library =
            choice.installed || choice.only.is_some() || !choice.extra.is_empty() || matches!(target, Target::Play(_));
        let builder = Realizer::new(self.shop);
        let library = if needs_library { self.shop.library_or_empty() } else { Library::default() };
        let game = self.game(&builder, &library, target, choice)?;
        let (beside, mut warnings) = match target {
            Target::Exported { mods, .. } if choice.installed => self.mods_beside(mods, None)?,
            _ if let Some(folder) = &choice.shared_folder => {
                self.mods_beside(folder, Some(&game.cart.plan()?.root().identity.name))?
            }
            _ => Default::default(),
        };
        if needs_library && library.packages.is_empty() {
            warnings.extend(self.shop.library_damage());
        }
        let (mut lineup, changes) = self.line_up(&builder, &library, game, choice, &beside)?;
        lineup.warnings.append(&mut warnings);
        Ok((lineup, changes))
    }

    fn line_up(
        &self,
        builder: &Realizer,
        library: &Library,
        game: Realization,
        choice: &ModChoice,
        beside: &[Dropped],
    ) -> Result<(Lineup, Changes)> {
        let name = game.cart.plan()?.root().identity.name.clone();
        let installed = match &choice.only {
            Some(only) => self.shop.mods().mods_among(library, &name, only),
            None => self.shop.mods().mods_among(library, &name, library.enabled.iter().filter(|_| choice.installed)),
        };
        let mut lineup =
            Lineup { warnings: game.warnings.clone(), folders: game.folders.clone(), game, mods: ModSet::default() };
        lineup.warnings.extend(lineup.game.unkept.as_ref().map(|why| {
            Diagnostic::warning(format!("{name} will be built again at its next start: {}", why.summary()))
        }));
        let carried = if choice.installed { self.carried_by(&lineup.game.cart) } else { Vec::new() };
        if installed.is_empty() && choice.extra.is_empty() && beside.is_empty() && carried.is_empty() {
            return Ok((lineup, Changes::default()));
        }

        let party = Party::of(self.shop, &lineup.game)?;
        let ceiling = Ceiling::of(self.shop, &party);
        let build = |source: &Source| builder.build_mod(source, choice.reuse(Reuse::SamePolicy), &ceiling);
        let mut candidates: Vec<Candidate> = Vec::new();
        let developing = self.shop.building_editable(choice.editable != Editable::Nothing);
        let developing = Realizer::new(&developing);
        for path in &choice.extra {
            let source = self.shop.source_at(path, Reach::Confined)?;
            let manifest = self.shop.root_package(&source)?.0.manifest;
            if manifest.modifies.is_none() {
                fail!("{} is not a mod", path.display(); "a mod's pit.toml has a [mod] table that names its game");
            } else if candidates.iter().any(|other| other.name == manifest.name) {
                return Err(Failure::usage(Diagnostic::error(format!(
                    "--mod names two mods called {}",
                    manifest.name
                ))));
            }
            let built = developing.build_mod(&source, choice.reuse(Reuse::SamePolicy), &ceiling)?;
            party.must_take_mods()?;
            lineup.warnings.extend(built.warnings.iter().chain(&built.doubts).cloned());
            lineup.folders.extend(built.folders.iter().cloned());
            candidates
                .push(Candidate { in_development: true, ..Candidate::built(self.shop, manifest.name, Ok(built)) });
        }
        for Dropped { name, source, .. } in beside {
            if candidates.iter().all(|other| other.name != *name) {
                candidates.push(Candidate::built(
                    self.shop,
                    name.clone(),
                    source.clone().and_then(|source| build(&source)),
                ));
            }
        }
        let given = candidates.len();
        for found in installed {
            if candidates[..given].iter().all(|other| other.name != found.about.name) {
                candidates.push(Candidate::built(self.shop, found.about.name, build(&found.source)));
            }
        }
        // The player's own copy of a mod stands in for the one that came with the game, also when it is off.
        for (name, source) in carried {
            if !library.packages.contains_key(&name) && candidates.iter().all(|other| other.name != name) {
                candidates.push(Candidate::built(self.shop, name, source.and_then(|source| build(&source))));
            }
        }
        let combined = self.shop.mods().combine(&party, &candidates, library, library.order_of(&name));
        candidates
            .iter()
            .filter(|candidate| candidate.in_development)
            .try_for_each(|candidate| combined.insist_on(&candidate.name))?;
        Ok((Lineup { mods: combined.set, ..lineup }, Changes { assets: combined.changes, reached: combined.reached }))
    }

    /// Combines mods that are already built, in the order given. Those that cannot load are left out.
    pub fn mod_set(&self, game: &Realization, mods: Vec<Realization>) -> Result<ModSet> {
        let named = |built: Realization| {
            Ok(Candidate::built(self.shop, built.cart.plan()?.root().identity.name.clone(), Ok(built)))
        };
        let candidates = mods.into_iter().map(named).collect::<Result<Vec<_>>>()?;
        let order: Vec<String> = candidates.iter().map(|candidate| candidate.name.clone()).collect();
        Ok(self
            .shop
            .mods()
            .combine(&Party::of(self.shop, game)?, &candidates, &self.shop.library_or_empty(), &order)
            .set)
    }

    /// Builds one installed or bundled mod for this game.
    pub fn installed_mod(&self, game: &Realization, name: &str) -> Result<Realization> {
        Realizer::new(self.shop).build_mod(
            &self.shop.installed(name)?.source,
            Reuse::SamePolicy,
            &Ceiling::of(self.shop, &Party::of(self.shop, game)?),
        )
    }
}
