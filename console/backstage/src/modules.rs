//! Finds a file's modules through the shop, for the language server and the workshop.

use sandpit_lsp::{Module, Modules, Program, Unsaved};
use sandpit_report::Diagnostic;
use sandpit_shop::Shop;
use std::path::Path;

pub struct ShopModules(pub Shop);

impl Modules for ShopModules {
    fn find(&self, file: &Path, name: &str) -> Result<Option<Module>, Diagnostic> {
        let found = self.0.authoring().module(file, name).map_err(|failure| match &failure.diagnostics[..] {
            [only] if only.place.is_none() => only.clone(),
            // The fault lies in another file, such as the manifest.
            _ => Diagnostic::error(failure.summary()),
        })?;
        Ok(found.map(|found| Module { path: found.path, text: found.text }))
    }

    fn names(&self, file: &Path) -> Vec<String> {
        self.0.authoring().module_names(file)
    }

    fn program(&self, file: &Path, unsaved: Unsaved) -> Option<(Program, usize)> {
        self.0.authoring().program(file, unsaved)
    }
}
