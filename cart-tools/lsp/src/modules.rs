//! How the editor tools reach the other files of a package.

use crate::document::is_same_file;
use sandpit_infer::Program;
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};

pub struct Module {
    /// None for one that is not a file of its own, such as a standard module.
    pub path: Option<PathBuf>,
    pub text: String,
}

pub type Unsaved<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// The console supplies this from its shop, so that the editor and the build agree on what a name means.
pub trait Modules {
    /// The source that `use(name)` leads to from `file`; none if it leads to something without one.
    fn find(&self, file: &Path, name: &str) -> Result<Option<Module>, Diagnostic>;

    /// Everything that `file` could `use`.
    fn names(&self, file: &Path) -> Vec<String>;

    /// The whole program that `file` is part of, and its place among the sources. `unsaved` gives the text of a file
    /// that differs from what is on disk.
    fn program(&self, file: &Path, unsaved: Unsaved) -> Option<(Program, usize)>;
}

/// For a text that belongs to no package: it knows only the modules that the compiler does, and objects to no import.
pub struct Alone;

impl Modules for Alone {
    fn find(&self, _: &Path, _: &str) -> Result<Option<Module>, Diagnostic> {
        Ok(None)
    }

    fn names(&self, _: &Path) -> Vec<String> {
        sandpit_compiler::bound_modules().map(str::to_owned).collect()
    }

    fn program(&self, _: &Path, _: Unsaved) -> Option<(Program, usize)> {
        None
    }
}

/// The modules as an editor has them: one that is open is read from there, saved or not.
pub struct Opened<'a> {
    pub saved: &'a dyn Modules,
    pub texts: Vec<(&'a Path, &'a str)>,
}

impl Opened<'_> {
    fn text_of(&self, path: &Path) -> Option<String> {
        self.texts.iter().find(|(open, _)| is_same_file(open, path)).map(|(_, text)| (*text).to_owned())
    }

    /// A buffer that is no file belongs to no package.
    fn around(&self, file: &Path) -> &dyn Modules {
        if file.is_absolute() { self.saved } else { &Alone }
    }
}

impl Modules for Opened<'_> {
    fn find(&self, file: &Path, name: &str) -> Result<Option<Module>, Diagnostic> {
        let as_open = |Module { path, text }| Module {
            text: path.as_deref().and_then(|path| self.text_of(path)).unwrap_or(text),
            path,
        };
        Ok(self.around(file).find(file, name)?.map(as_open))
    }

    fn names(&self, file: &Path) -> Vec<String> {
        self.around(file).names(file)
    }

    fn program(&self, file: &Path, unsaved: Unsaved) -> Option<(Program, usize)> {
        self.around(file).program(file, &|path| unsaved(path).or_else(|| self.text_of(path)))
    }
}
