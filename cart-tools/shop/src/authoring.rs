//! What the formatter and the language server need of the build, so that they find and read files as it does.

use crate::build::{MAX_SOURCE_BYTES, Meaning, Reach, is_source};
use crate::disk;
use crate::document::Document;
use crate::failure::{Context, Result};
use crate::jobs::Authoring;
use crate::manifest::{self, Manifest};
use crate::mounts::{Files, Folder};
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};

/// Deep enough for any layout that people use, without walking the whole of a folder that a lone program lies in.
const COMPLETION_DEPTH: usize = 4;

pub struct FoundModule {
    /// `None` for a standard module, or one inside a cart.
    pub path: Option<PathBuf>,
    pub text: String,
}

pub(crate) fn text_of(files: &Files, path: &str) -> Result<String> {
    Ok(Document::new(&files.label(path), &files.read(path, MAX_SOURCE_BYTES)?)?.text.to_owned())
}

/// The file itself, or every `.ce` and `.cm` beneath a folder.
pub fn source_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().cannot("open", path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let files = Folder::open(path, false)?.list_all("", usize::MAX)?;
    Ok(files.into_iter().filter(|file| is_source(file)).map(|file| path.join(file)).collect())
}

pub fn read_source(path: &Path) -> Result<String> {
    text_of(&Folder::open(disk::folder_of(path), false)?, &path.file_name().unwrap_or_default().to_string_lossy())
}

/// Gives the actions of a `pit.toml`, or the first thing in it that a build would object to.
pub fn check_manifest(bytes: &[u8]) -> Result<Vec<sandpit_cart::Action>, Diagnostic> {
    Manifest::parse(manifest::FILE, bytes).map(|manifest| manifest.actions)
}

impl Authoring<'_> {
    /// What `use(name)` in `file` links to; `None` if that is no file of pit. It contacts no host and writes nothing.
    pub fn module(&self, file: &Path, name: &str) -> Result<Option<FoundModule>> {
        let resolved = self.shop.resolve(&self.shop.source_at(file, Reach::Offline)?)?;
        match resolved.look_up(0, name, "cm")? {
            Meaning::File(_, package, path) => {
                let files = &resolved.packages[package].files;
                Ok(Some(FoundModule {
                    text: text_of(files, &path)?,
                    path: files.folder().map(|folder| folder.join(path)),
                }))
            }
            Meaning::Provider(_) => Ok(None),
            Meaning::Forbidden(error) => Err(error.into()),
            Meaning::Missing if sandpit_compiler::bound_modules().any(|bound| bound == name) => Ok(None),
            Meaning::Missing => Err(resolved.missing(0, name, "cm", true).into()),
        }
    }

    /// The names that `file` can give to `use`.
    pub fn module_names(&self, file: &Path) -> Vec<String> {
        let resolved = self.shop.source_at(file, Reach::Offline).and_then(|source| self.shop.resolve(&source));
        resolved.map(|resolved| resolved.names(0, "cm", COMPLETION_DEPTH)).unwrap_or_default()
    }
}
