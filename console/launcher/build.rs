//! Lists the manual's pages, for the workshop to carry.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let docs = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../docs");
    println!("cargo::rerun-if-changed={}", docs.display());
    let mut pages = Vec::new();
    for entry in fs::read_dir(&docs)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if name.ends_with(".md") {
            pages.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    pages.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), format!("&[{}]", pages.join(",\n")))?)
}
