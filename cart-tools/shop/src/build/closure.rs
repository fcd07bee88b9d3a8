//! Gathers the closure: a program, every module that it uses and every program that it starts, each compiled.
//!
//! Nothing here depends on policy. A file appears once, however many instances of its package the gate will make.

use super::memo::{Compilation, Memo};
use super::names::{Meaning, Via, is_internal};
use super::resolve::Resolved;
use super::source::{Roots, tests_in};
use crate::Shop;
use crate::document::Document;
use crate::failure::{Result, fail};
use crate::mounts::has_extension;
use sandpit_cart::{Bytes, Hash, Hasher};
use sandpit_report::{Diagnostic, Place, SourceFile};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

pub const MAX_SOURCE_BYTES: u64 = 16 << 20;
const MAX_CLOSURE_BYTES: usize = 128 << 20;
const MAX_CLOSURE_FILES: usize = 20_000;
/// Finding the nearest name means listing the package, so only the first few missing files get a suggestion.
const MAX_SUGGESTIONS: usize = 5;
pub const MAIN: &str = "main.ce";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub usize);

pub struct File {
    pub package: usize,
    pub path: String,
    pub bytes: Bytes,
    pub hash: Hash,
    pub compiled: Rc<Compilation>,
    /// One for each of the pool's imports, unless there are errors.
    pub imports: Vec<Link>,
    pub starts: BTreeMap<String, Edge>,
    /// The compiler's and the resolver's, with files named from the package's root.
    pub diagnostics: Vec<Diagnostic>,
}

impl File {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap_or_default()
    }

    pub fn place(&self, span: &Range<u32>) -> Place {
        Place::new(&self.path, self.text(), span.start as usize..span.end as usize)
    }

    pub fn imported(&self) -> impl Iterator<Item = &Edge> {
        self.imports.iter().filter_map(|link| if let Link::File(edge) = link { Some(edge) } else { None })
    }
}

pub enum Link {
    File(Edge),
    Provider(String),
    Broken,
}

#[derive(Clone)]
pub struct Edge {
    pub via: Via,
    pub file: FileId,
}

pub struct Closure {
    pub files: Vec<File>,
    pub roots: Vec<FileId>,
    /// The root that is started, if one is.
    pub entry: Option<FileId>,
    /// By package, the programs that a computed name can pick. Only packages that compute a name have any.
    pub guests: HashMap<usize, Vec<FileId>>,
}

impl std::ops::Index<FileId> for Closure {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.0]
    }
}

impl Closure {
    pub fn gather(shop: &Shop, resolved: &Resolved, memo: &mut Memo) -> Result<Self> {
        let closure = Self { files: Vec::new(), roots: Vec::new(), entry: None, guests: HashMap::new() };
        let mut gatherer = Gatherer {
            shop,
            resolved,
            memo,
            closure,
            known: HashMap::new(),
            shadowed: HashMap::new(),
            bytes: 0,
            missing: 0,
        };
        for path in root_paths(resolved)? {
            let root = gatherer.add(0, path.clone())?;
            gatherer.closure.roots.push(root);
            gatherer.closure.entry = gatherer.closure.entry.or(has_extension(&path, "ce").then_some(root));
        }
        let mut next = 0;
        while next < gatherer.closure.files.len() {
            gatherer.follow(FileId(next))?;
            // Tests that leave the game alone are not held up by what it claims.
            if resolved.roots == Roots::Tests && gatherer.closure.files[next].compiled.facts.starts_game {
                let main = resolved.find_file(0, "main", "ce")?.map(|path| gatherer.add(0, path)).transpose()?;
                gatherer.closure.roots.extend(main.filter(|main| !gatherer.closure.roots.contains(main)));
            }
            next += 1;
        }
        let mut closure = gatherer.closure;
        closure.find_cycles(resolved);
        closure.find_misspelt_fields();
        Ok(closure)
    }

    /// The files that the roots lead to, leaving out those that only a guest needs.
    pub fn needed(&self) -> Vec<&File> {
        let mut seen: HashSet<FileId> = self.roots.iter().copied().collect();
        let mut needed: Vec<&File> = self.roots.iter().map(|&root| &self[root]).collect();
        let mut next = 0;
        while let Some(&file) = needed.get(next) {
            let edges = file.imported().chain(file.starts.values());
            needed.extend(edges.filter(|edge| seen.insert(edge.file)).map(|edge| &self[edge.file]));
            next += 1;
        }
        needed
    }

    /// A depth-first walk that keeps its own stack, since a chain of imports can be thousands long.
    fn find_cycles(&mut self, resolved: &Resolved) {
        let mut visited = vec![false; self.files.len()];
        let mut depth_on_path: Vec<Option<usize>> = vec![None; self.files.len()];
        let mut printed = 0;
        for start in 0..self.files.len() {
            let mut path = if visited[start] { Vec::new() } else { vec![(start, 0)] };
            while let Some(&(file, import)) = path.last() {
                let depth = path.len() - 1;
                (visited[file], depth_on_path[file]) = (true, Some(depth));
                path[depth].1 += 1;
                match self.files[file].imports.get(import) {
                    None => depth_on_path[path.remove(depth).0] = None,
                    Some(Link::File(Edge { file: FileId(target), .. })) => match depth_on_path[*target] {
                        Some(first) => {
                            let members = path[first..].iter().map(|&(member, _)| member).chain([*target]);
                            let names = members.map(|member| self.name(resolved, FileId(member)));
                            // Printing every cycle of a tangle would take time in proportion to its size squared.
                            let cycle =
                                names.take(if printed < 20 { usize::MAX } else { 2 }).collect::<Vec<_>>().join(" -> ");
                            printed += 1;
                            let file = &mut self.files[file];
                            let error = Diagnostic::error(format!("import cycle: {cycle}"))
                                .at(file.place(&file.compiled.facts.imports[import].span));
                            file.diagnostics.push(error.help("move what the modules share into one that uses neither"));
                        }
                        None if !visited[*target] => path.push((*target, 0)),
                        None => {}
                    },
                    Some(_) => {}
                }
            }
        }
    }

    fn find_misspelt_fields(&mut self) {
        for at in 0..self.files.len() {
            let file = &self.files[at];
            let source = SourceFile::new(&file.path, file.text());
            let misspelt = file.compiled.facts.imports.iter().zip(&file.imports).filter_map(|(import, link)| {
                let Link::File(edge) = link else { return None };
                Some(import.misspelt_fields(&source, self[edge.file].compiled.facts.exports.as_ref()?))
            });
            let misspelt: Vec<_> = misspelt.flatten().collect();
            self.files[at].diagnostics.extend(misspelt);
        }
    }

    /// A file as a chain of imports names it: by its path in the root package, and with its package elsewhere.
    pub fn name(&self, resolved: &Resolved, file: FileId) -> String {
        match &self[file] {
            File { package: 0, path, .. } => path.clone(),
            File { package, path, .. } => format!("{}/{path}", resolved.packages[*package].manifest.name),
        }
    }
}

fn root_paths(resolved: &Resolved) -> Result<Vec<String>> {
    let root = resolved.root();
    let main = resolved.find_file(0, "main", "ce")?;
    let is_mod = root.manifest.modifies.is_some();
    Ok(match &resolved.roots {
        Roots::File(path) => vec![path.clone()],
        Roots::Main if main.is_some() || is_mod => main.into_iter().collect(),
        Roots::Main => {
            let mut modules = root.files.list("")?;
            modules.retain(|path| has_extension(path, "cm") && !path.starts_with("tests/") && !is_internal(path));
            if modules.is_empty() {
                fail!("{} has no {MAIN}", root.manifest.name; "a game starts at {}", root.files.label(MAIN));
            }
            modules
        }
        Roots::Tests => main.filter(|_| is_mod).into_iter().chain(tests_in(&root.files)?).collect(),
    })
}

struct Gatherer<'a> {
    shop: &'a Shop,
    resolved: &'a Resolved,
    memo: &'a mut Memo,
    closure: Closure,
    known: HashMap<(usize, String), FileId>,
    /// By package, the engine's modules that its own files or dependencies hide.
    shadowed: HashMap<usize, Vec<&'static str>>,
    bytes: usize,
    missing: usize,
}

impl Gatherer<'_> {
    fn add(&mut self, package: usize, path: String) -> Result<FileId> {
        let id = FileId(self.closure.files.len());
        let known = *self.known.entry((package, path.clone())).or_insert(id);
        if known != id {
            return Ok(known);
        }
        let files = &self.resolved.packages[package].files;
        let bytes = files.read(&path, MAX_SOURCE_BYTES)?;
        self.bytes += bytes.len();
        if id.0 == MAX_CLOSURE_FILES || self.bytes > MAX_CLOSURE_BYTES {
            let name = &self.resolved.identity.name;
            fail!(
                "{name} is too large: a program is at most {MAX_CLOSURE_FILES} files and {} MiB of source",
                MAX_CLOSURE_BYTES >> 20
            );
        }
        let hash = Hash::of(&bytes);
        let compiled = match self.shop.stock.compiled(&path).filter(|_| package == self.resolved.standard()) {
            Some((pool, facts)) => Rc::new(Compilation { pool: pool.to_vec(), facts, diagnostics: Vec::new() }),
            None => self.compile(package, &path, &bytes, hash)?,
        };
        let diagnostics = compiled.diagnostics.clone();
        self.closure.files.push(File {
            package,
            path,
            bytes,
            hash,
            compiled,
            imports: Vec::new(),
            starts: BTreeMap::new(),
            diagnostics,
        });
        Ok(id)
    }

    fn compile(&mut self, package: usize, path: &str, bytes: &[u8], hash: Hash) -> Result<Rc<Compilation>> {
        if !self.shadowed.contains_key(&package) {
            let mut hidden = Vec::new();
            for module in sandpit_compiler::bound_modules() {
                hidden.extend(self.resolved.find_near(package, module, "cm")?.map(|_| module));
            }
            self.shadowed.insert(package, hidden);
        }
        let shadowed = &self.shadowed[&package];
        let shop = self.shop;
        let key = Hasher::default().part(hash.0).part(path).part(shadowed.join(" ")).part(shop.compiler_key()).finish();
        Ok(self.memo.compilation(key, || match Document::new(path, bytes) {
            Ok(Document { text, .. }) => {
                let compiled = sandpit_compiler::compile(path, text, &shop.compiler_options(path, shadowed));
                Compilation {
                    pool: compiled.pool.unwrap_or_default(),
                    facts: compiled.facts,
                    diagnostics: compiled.diagnostics,
                }
            }
            Err(error) => Compilation { diagnostics: vec![error], ..Compilation::default() },
        }))
    }

    fn follow(&mut self, id: FileId) -> Result<()> {
        let package = self.closure[id].package;
        let compiled = self.closure[id].compiled.clone();
        for import in &compiled.facts.imports {
            let link =
                self.link(package, &import.name, "cm")?.unwrap_or_else(|error| self.broken(id, &import.span, error));
            self.closure.files[id.0].imports.push(link);
        }
        for start in &compiled.facts.starts {
            if let Link::File(edge) =
                self.link(package, &start.name, "ce")?.unwrap_or_else(|error| self.broken(id, &start.span, error))
            {
                self.closure.files[id.0].starts.insert(start.name.clone(), edge);
            }
        }
        if !compiled.facts.computed_starts.is_empty() && !self.closure.guests.contains_key(&package) {
            let programs =
                self.resolved.packages[package].files.list("")?.into_iter().filter(|path| has_extension(path, "ce"));
            let programs = programs.map(|path| self.add(package, path)).collect::<Result<_>>()?;
            self.closure.guests.insert(package, programs);
        }
        Ok(())
    }

    fn broken(&mut self, id: FileId, span: &Range<u32>, error: Diagnostic) -> Link {
        let file = &mut self.closure.files[id.0];
        // Each place costs a pass over the file, and nobody reads past the first screenful.
        if file.diagnostics.iter().filter(|earlier| earlier.is_error()).count() < 20 {
            file.diagnostics.push(error.at(file.place(span)));
        }
        Link::Broken
    }

    fn link(&mut self, package: usize, name: &str, extension: &str) -> Result<Result<Link, Diagnostic>> {
        Ok(match self.resolved.look_up(package, name, extension)? {
            Meaning::File(via, package, path) => Ok(Link::File(Edge { via, file: self.add(package, path)? })),
            Meaning::Provider(name) => Ok(Link::Provider(name)),
            Meaning::Forbidden(error) => Err(error),
            Meaning::Missing => {
                self.missing += 1;
                Err(self.resolved.missing(package, name, extension, self.missing <= MAX_SUGGESTIONS))
            }
        })
    }
}
