//! Writes the stock: one cart with the engine image, the compiled standard modules and the bundled games and mods.
//!
//! `sandpit_shop::Stock` reads it. Compiling here means that starting the console compiles none of it. The console for
//! browsers has this as its build script.

use sandpit_cart::{
    ABI_STAMP, CartWriter, Hasher, Import, Instance, Key, Package, Plan, Profile, Section, Unit, UnitId,
};
use sandpit_compiler::{Facts, Options};
use std::collections::BTreeMap;
use std::error::Error;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// By path from a folder, with `/`.
type Files = BTreeMap<String, Vec<u8>>;

const STANDARD: u32 = 0;
const BUNDLED: u32 = 1;
/// The code that decides what a build gives. When it changes, no earlier build is reused.
const TOOLS: [&str; 9] = [
    "cart-tools/compiler/src",
    "cart-tools/import/src",
    "cart-tools/import-art/src",
    "cart-tools/shop/src",
    "cart-tools/syntax/src",
    "engine/image",
    "engine/kernel/src",
    "engine/mixer/src",
    "engine/raster/src",
];

struct Compiled {
    source: Vec<u8>,
    pool: Vec<u8>,
    facts: Facts,
}

pub fn main() {
    if let Err(error) = write_stock() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn write_stock() -> Result<()> {
    let mut compiled = BTreeMap::new();
    for (path, source) in files_in("engine/image")? {
        let label = format!("engine/image/{path}");
        // A standard module is linked into games as their own modules are, so it gets no more than they do.
        let options = Options { image: !path.starts_with("std/"), ..Options::for_file(&path) };
        let output = sandpit_compiler::compile(&label, str::from_utf8(&source)?, &options);
        let errors = || output.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect::<String>();
        compiled.insert(path, Compiled { source, pool: output.pool.clone().ok_or_else(errors)?, facts: output.facts });
    }

    let mut stock = CartWriter::new(Cursor::new(Vec::new()), Profile::Console)?;
    stock.add(Section::Image, Key::default(), &link_image(&compiled)?[..])?;
    let mut toolchain = Hasher::default().part(ABI_STAMP.to_le_bytes());
    for folder in TOOLS {
        toolchain = files_in(folder)?.iter().fold(toolchain, |stamp, (path, bytes)| stamp.part(path).part(bytes));
    }
    stock.add(Section::Manifest, Key::default(), &toolchain.finish().0[..])?;
    for (path, module) in &compiled {
        let Some(key) = path.strip_prefix("std/").map(|path| Key::file(STANDARD, path)) else { continue };
        stock.add(Section::Sources, key, &module.source[..])?;
        stock.add(Section::Pools, key, &module.pool[..])?;
        stock.add(Section::Manifest, key, &postcard::to_stdvec(&module.facts)?[..])?;
    }
    for (path, bytes) in files_in("assets/games")?.into_iter().chain(files_in("mods")?) {
        stock.add(Section::Sources, Key::file(BUNDLED, &path), &bytes[..])?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("stock.cart"), stock.finish()?.into_inner())?)
}

/// The engine image is a cart of the files at the top of its folder, and of the standard modules that those use.
fn link_image(compiled: &BTreeMap<String, Compiled>) -> Result<Vec<u8>> {
    let mut image = CartWriter::new(Cursor::new(Vec::new()), Profile::Console)?;
    let mut paths: Vec<&String> = compiled.keys().filter(|path| !path.contains('/')).collect();
    let mut units = Vec::new();
    while let Some(&path) = paths.get(units.len()) {
        let mut imports = Vec::new();
        for import in &compiled[path].facts.imports {
            let found =
                ["", "std/"].iter().find_map(|folder| compiled.get_key_value(&format!("{folder}{}.cm", import.name)));
            let (target, _) =
                found.ok_or_else(|| format!("engine/image/{path}: there is no module `{}`", import.name))?;
            if !paths.contains(&target) {
                paths.push(target);
            }
            imports.extend(paths.iter().position(|&known| known == target).map(|at| Import::Unit(UnitId(at as u32))));
        }
        image.add(Section::Pools, Key::file(0, path), &compiled[path].pool[..])?;
        image.add(Section::Sources, Key::file(0, path), &compiled[path].source[..])?;
        units.push(Unit { path: path.clone(), imports, ..Unit::default() });
    }
    let mut engine = Package::default();
    engine.identity.name = "engine".to_owned();
    let entry = paths.iter().position(|path| *path == "first.ce").map(|at| UnitId(at as u32));
    image.add_plan(&Plan {
        packages: vec![engine],
        instances: vec![Instance::default()],
        units,
        entry,
        ..Plan::default()
    })?;
    Ok(image.finish()?.into_inner())
}

/// Every file beneath a folder of the repository, bar hidden ones and packages' own tests.
fn files_in(folder: &str) -> Result<Files> {
    let top = Path::new("../..").join(folder);
    let mut files = Files::new();
    if !top.exists() {
        return Ok(files);
    }
    println!("cargo::rerun-if-changed={}", top.display());
    let mut folders = vec![String::new()];
    while let Some(prefix) = folders.pop() {
        for entry in fs::read_dir(top.join(&prefix))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || name.ends_with('~') || name == "tests" {
                continue;
            } else if entry.path().is_dir() {
                folders.push(format!("{prefix}{name}/"));
            } else {
                files.insert(format!("{prefix}{name}"), fs::read(entry.path())?);
            }
        }
    }
    Ok(files)
}
