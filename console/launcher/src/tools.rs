//! What the workshop asks of the rest of the console.

use sandpit_cart::Role;
use sandpit_lsp::Modules;
use sandpit_report::Diagnostic;
use sandpit_session::Session;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub trait Tools {
    /// Starts the game in a folder with a cart's authority, and reloads it whenever a file is saved.
    fn start_own(&self, folder: &Path) -> Result<Session, Vec<Diagnostic>>;

    /// Runs a package's tests. `game` is a mod's, if that is not installed.
    fn test(&self, folder: &Path, game: Option<&Path>, tell: &mut dyn FnMut(Tested)) -> Result<(), Vec<Diagnostic>>;

    fn export(&self, folder: &Path, output: &Path, form: ExportForm, role: Role) -> Result<Shipped, Vec<Diagnostic>>;

    fn modules(&self) -> Arc<dyn Modules + Send + Sync>;
}

pub struct Tested {
    pub title: String,
    pub verdict: Result<(), Diagnostic>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExportForm {
    /// Sealed.
    Page,
    ModdablePage,
    /// Sealed.
    Program,
    ModdableProgram,
    /// The project's own files.
    Zip,
    /// To the console in a browser, with the whole cart in it.
    Link,
}

#[derive(Default)]
pub struct Shipped {
    pub warnings: Vec<Diagnostic>,
    /// Where the signing key is, if it has just been made.
    pub new_key: Option<PathBuf>,
    pub link: Option<String>,
}

impl From<&sandpit_shop::Export> for Shipped {
    fn from(export: &sandpit_shop::Export) -> Self {
        Self { warnings: export.warnings.clone(), new_key: export.new_key.clone(), link: None }
    }
}
