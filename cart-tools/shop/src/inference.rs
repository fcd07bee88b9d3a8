//! Gathers a package's whole program for inference: its sources, its game's, and the data that they ask for.
//!
//! Unlike a build it goes on past errors and writes nothing, so that an editor can ask while the author types.

use crate::Shop;
use crate::authoring::text_of;
use crate::build::{Draft, Meaning, Reach, Resolved, Roots, tests_in};
use crate::document::Document;
use crate::failure::Result;
use crate::jobs::Authoring;
use crate::mods::patch;
use crate::mounts::Files;
use crate::mounts::has_extension;
use sandpit_cart::{Hash, Hasher};
use sandpit_infer::{Data, Manual, Patch, Program};
use sandpit_report::Diagnostic;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::thread::JoinHandle;
use unicode_normalization::UnicodeNormalization;

/// Larger data is taken to hold anything.
const MAX_DATA_BYTES: u64 = 1 << 20;
/// As for a build. What lies beyond is taken to give anything.
const MAX_PROGRAM_BYTES: usize = 128 << 20;
/// A smaller program is inferred sooner than its slips are remembered.
const TRIFLING_BYTES: usize = 16 << 10;
/// As much as a main thread has.
const PARSER_STACK_BYTES: usize = 8 << 20;
const DATA_EXTENSIONS: [&str; 4] = ["json", "toml", "csv", "tsv"];

/// Gives the text of a file that is open in an editor.
pub type Unsaved<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// A data file or a patch, before it is parsed.
struct DataFile {
    package: usize,
    name: String,
    label: String,
    text: String,
    is_patch: bool,
}

struct Gatherer<'a> {
    program: Program,
    /// In step with the program's packages.
    files: Vec<Files>,
    data: Vec<DataFile>,
    unsaved: Unsaved<'a>,
    bytes: usize,
}

/// The literals in calls such as `use("name")`. One in a comment does no harm, and one that is missed is unknown.
fn literals_given_to<'t>(callee: &'t str, text: &'t str) -> impl Iterator<Item = &'t str> {
    text.match_indices(callee).filter_map(move |(at, _)| {
        let argument = text[at + callee.len()..].trim_start().strip_prefix('(')?.trim_start();
        let quote = argument.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        argument[1..].split([quote, '\n']).next()
    })
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(name, _)| name)
}

impl<'a> Gatherer<'a> {
    fn new(own: &Resolved, roots: &[String], game: Option<&Resolved>, unsaved: Unsaved<'a>) -> Result<Self> {
        let mut gatherer = Self { program: Program::default(), files: Vec::new(), data: Vec::new(), unsaved, bytes: 0 };
        let own_roots = gatherer.add(own, roots)?;
        if game.is_some() {
            gatherer.program.sources.iter_mut().for_each(|source| source.name = None);
        }
        if let Some(game) = game {
            gatherer.program.game = Some(gatherer.files.len());
            gatherer.program.roots = gatherer.add(game, &Vec::from_iter(game.find_file(0, "main", "ce")?))?;
        }
        gatherer.program.roots.extend(own_roots);

        let manifest = &own.root().manifest;
        let is_library = manifest.modifies.is_none() && !roots.iter().any(|root| has_extension(root, "ce"));
        let has_fellows =
            manifest.modifies.as_ref().is_some_and(|it| game.is_none() || it.requires.len() + it.optional.len() > 0);
        gatherer.program.has_strangers = is_library || has_fellows;
        if !is_library {
            let actions = [own].into_iter().chain(game).flat_map(|party| &party.root().manifest.actions);
            let package = &mut gatherer.program.packages[0];
            package.settings = Some(manifest.settings.iter().map(|setting| setting.name.clone()).collect());
            package.actions = Some(actions.map(|action| action.name.clone()).collect());
            package.actions.take_if(|_| manifest.modifies.is_some() && game.is_none());
        }
        gatherer.add_assets()?;
        Ok(gatherer)
    }

    /// Adds a game or a mod with all that its roots use, and gives the roots.
    fn add(&mut self, resolved: &Resolved, roots: &[String]) -> Result<Vec<usize>> {
        let first_package = self.files.len();
        for package in &resolved.packages {
            self.program
                .packages
                .push(sandpit_infer::Package { name: package.manifest.name.clone(), ..Default::default() });
            self.files.push(package.files.clone());
        }
        let mut known = HashMap::new();
        let mut next = self.program.sources.len();
        let roots = roots.iter().filter_map(|path| self.source(&mut known, first_package, path.clone())).collect();
        while let Some(source) = self.program.sources.get(next) {
            let package = source.package - first_package;
            let names: BTreeSet<String> = literals_given_to("use", &source.text).map(str::to_owned).collect();
            for name in names {
                if let Ok(Meaning::File(_, package, path)) = resolved.look_up(package, &name, "cm")
                    && let Some(module) = self.source(&mut known, first_package + package, path)
                {
                    self.program.sources[next].imports.insert(name, module);
                }
            }
            next += 1;
        }
        for ((package, path), source) in known {
            self.program.sources[source].name = resolved.name_in_root(package - first_package, &path);
        }
        Ok(roots)
    }

    fn source(&mut self, known: &mut HashMap<(usize, String), usize>, package: usize, path: String) -> Option<usize> {
        if let Some(&source) = known.get(&(package, path.clone())) {
            return Some(source);
        }
        if self.bytes > MAX_PROGRAM_BYTES {
            return None;
        }
        let files = &self.files[package];
        let on_disk = files.folder().map(|folder| folder.join(&path));
        let text = on_disk.as_deref().and_then(self.unsaved).or_else(|| text_of(files, &path).ok())?;
        self.bytes += text.len();
        let label = files.label(&path);
        let imports = BTreeMap::new();
        self.program.sources.push(sandpit_infer::Source { package, label, name: None, path: on_disk, text, imports });
        known.insert((package, path), self.program.sources.len() - 1);
        Some(self.program.sources.len() - 1)
    }

    fn add_assets(&mut self) -> Result<()> {
        let program = &self.program;
        let users = program.sources.iter().filter(|source| source.text.contains("$assets"));
        let mut owners: BTreeSet<usize> = program.game.into_iter().collect();
        let mut wanted = BTreeSet::new();
        for source in users {
            owners.insert(source.package);
            let names = literals_given_to(".data", &source.text);
            wanted.extend(
                names
                    .filter_map(|name| program.owner_of_asset(source.package, name))
                    .map(|(package, name)| (package, name.to_owned())),
            );
        }
        if let Some(game) = program.game {
            for path in self.files[0].list("patch")? {
                wanted.extend(self.add_data(0, &path).map(|name| (game, name)));
            }
        }
        for package in owners {
            let paths = self.files[package].list("assets")?;
            let mut names = Vec::new();
            for path in paths.iter().filter(|path| sandpit_import::is_importable(path)) {
                let name = sandpit_import::asset_name(path.trim_start_matches("assets/"));
                if wanted.contains(&(package, name.clone())) {
                    self.add_data(package, path);
                }
                // A program may spell an accent in either way.
                names.extend([name.nfd().collect(), name]);
            }
            names.dedup();
            self.program.packages[package].assets = Some(names);
        }
        Ok(())
    }

    /// `path` starts with `assets/` or `patch/`. Gives the asset's name.
    fn add_data(&mut self, package: usize, path: &str) -> Option<String> {
        let (folder, name) = without_extension(path).split_once('/')?;
        if !DATA_EXTENSIONS.iter().any(|extension| has_extension(path, extension)) {
            return None;
        }
        let label = self.files[package].label(path);
        let bytes = self.files[package].read(path, MAX_DATA_BYTES).ok()?;
        let text = Document::new(&label, &bytes).ok()?.text.to_owned();
        self.bytes += text.len();
        self.data.push(DataFile { package, name: name.to_owned(), label, text, is_patch: folder == "patch" });
        Some(name.to_owned())
    }

    /// Of all that the slips depend on.
    fn fingerprint(&self, shop: &Shop) -> Hash {
        let Program { packages, sources, roots, game, has_strangers, .. } = &self.program;
        let mut hasher =
            Hasher::default().part(shop.stock.toolchain().0).part(format!("{roots:?} {game:?} {has_strangers}"));
        for package in packages {
            hasher =
                hasher.part(format!("{:?}", (&package.name, &package.assets, &package.settings, &package.actions)));
        }
        for source in sources {
            hasher =
                hasher.part(&source.label).part(&source.text).part(format!("{} {:?}", source.package, source.imports));
        }
        self.data.iter().fold(hasher, |hasher, data| hasher.part(&data.label).part(&data.text)).finish()
    }

    /// Parses the data and applies the patches. The build reports whatever goes wrong with those.
    fn finish(mut self) -> Program {
        self.data.sort_by_key(|data| data.is_patch);
        for DataFile { package, name, label, text, is_patch } in self.data {
            let Ok(value) = sandpit_import::data::parse(&label, text.as_bytes()) else { continue };
            if !is_patch {
                self.program.packages[package].data.insert(name, Data { label, text, value });
            } else if let Some(target) =
                self.program.game.and_then(|game| self.program.packages[game].data.get_mut(&name))
            {
                let before = target.value.clone();
                if patch(&mut target.value, value).is_ok() {
                    self.program.patches.push(Patch { asset: name, label, text, before });
                }
            }
        }
        self.program
    }
}

/// A search for slips, which goes on beside the compiler.
pub(crate) enum Inferring {
    Known(Vec<Diagnostic>),
    /// With the key and the fingerprint to remember them by, if they are worth it.
    Running(JoinHandle<Vec<Diagnostic>>, Option<(Hash, Hash)>),
}

impl Inferring {
    pub fn slips(self, shop: &Shop, draft: &Draft) -> Vec<Diagnostic> {
        let mut slips = match self {
            Self::Known(slips) => slips,
            Self::Running(thread, memo) => {
                let slips = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                if let Some((key, fingerprint)) = memo {
                    // A memo that cannot be written costs the next check time, and nothing else.
                    let _ = postcard::to_stdvec(&(fingerprint, &slips)).map(|memo| shop.store.set_memo(key, memo));
                }
                slips
            }
        };
        // A file that is checked by itself is inferred as part of its package, of which the rest is not asked about.
        if matches!(draft.resolved.roots, Roots::File(_)) {
            let checked: HashSet<String> =
                draft.paths_of(0).map(|path| draft.resolved.root().files.label(path)).collect();
            slips.retain(|slip| slip.place.as_ref().is_none_or(|place| checked.contains(&place.file)));
        }
        slips
    }
}

/// Every program and test of a package, or a library's modules. The folder of a lone file may hold anything.
fn roots_of(own: &Resolved) -> Result<Vec<String>> {
    let root = own.root();
    let mut roots = Vec::from_iter(own.find_file(0, "main", "ce")?);
    if root.manifest_text.is_some() {
        let is_library = roots.is_empty() && root.manifest.modifies.is_none();
        let is_root = |path: &String| has_extension(path, "ce") || is_library && has_extension(path, "cm");
        roots.extend(root.files.list("")?.into_iter().filter(is_root).chain(tests_in(&root.files)?));
    } else if own.roots != Roots::Main {
        roots.clear();
    }
    if let Roots::File(path) = &own.roots {
        roots.push(path.clone());
    }
    Ok(roots)
}

impl Authoring<'_> {
    /// A mod's game is the one at `game`, or else the installed one. Its build says why, if it cannot be read.
    fn gather<'a>(&self, own: &Resolved, game: Option<&Path>, unsaved: Unsaved<'a>) -> Result<Gatherer<'a>> {
        let game = own.root().manifest.modifies.as_ref().and_then(|table| match game {
            Some(path) => self.shop.source_at(path, Reach::Anywhere).ok(),
            None => Some(
                self.shop.find(&self.shop.library().ok()?, &table.game).filter(|it| it.about.game.is_none())?.source,
            ),
        });
        Gatherer::new(own, &roots_of(own)?, game.and_then(|game| self.shop.resolve(&game).ok()).as_ref(), unsaved)
    }

    pub(crate) fn begin_inference(&self, own: &Resolved, game: Option<&Path>) -> Result<Inferring> {
        let gatherer = self.gather(own, game, &|_| None)?;
        let key = Hasher::default().part("slips").part(own.identity.slug()).part(format!("{:?}", own.roots)).finish();
        let memo = (gatherer.bytes >= TRIFLING_BYTES).then(|| (key, gatherer.fingerprint(self.shop)));
        let remembered = memo.and_then(|(key, now)| {
            let (then, slips) = postcard::from_bytes::<(Hash, _)>(&self.shop.store.memo(key)?).ok()?;
            (then == now).then_some(slips)
        });
        Ok(remembered.map(Inferring::Known).unwrap_or_else(|| {
            let program = gatherer.finish();
            let search = move || sandpit_infer::infer(&program, |inference| inference.slips());
            if sandpit_page::IN_BROWSER {
                return Inferring::Known(search());
            }
            let thread = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(search);
            Inferring::Running(thread.expect("the system has room for one more thread"), memo)
        }))
    }

    /// What a game or mod says of itself from its `main.ce` on, or a library from its modules.
    pub(crate) fn manual_of(&self, package: &Resolved) -> Result<Manual> {
        let mut roots = Vec::from_iter(package.find_file(0, "main", "ce")?);
        if roots.is_empty() {
            roots = roots_of(package)?.into_iter().filter(|path| !path.starts_with("tests/")).collect();
        }
        let program = Gatherer::new(package, &roots, None, &|_| None)?.finish();
        Ok(sandpit_infer::infer(&program, |inference| inference.manual()))
    }

    /// The whole program that `file` is part of, and the file's place among its sources. It contacts no host.
    pub fn program(&self, file: &Path, unsaved: Unsaved) -> Option<(Program, usize)> {
        let own = self.shop.resolve(&self.shop.source_at(file, Reach::Offline).ok()?).ok()?;
        let Roots::File(path) = &own.roots else { return None };
        let program = self.gather(&own, None, unsaved).ok()?.finish();
        let label = own.root().files.label(path);
        let source = program.sources.iter().position(|source| source.package == 0 && source.label == label)?;
        Some((program, source))
    }
}
