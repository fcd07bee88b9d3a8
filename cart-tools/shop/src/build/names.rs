//! What the name in a `use` or a `$start` means, and what its author may have meant when it means nothing.

use super::resolve::Resolved;
use crate::failure::Result;
use crate::mounts::TreePath;
use crate::mounts::has_extension;
use sandpit_report::{Diagnostic, did_you_mean};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone)]
pub enum Via {
    Own,
    Dependency(String),
    Standard,
}

pub enum Meaning {
    /// With its package and path.
    File(Via, usize, String),
    Provider(String),
    Forbidden(Diagnostic),
    Missing,
}

pub fn is_internal(path: &str) -> bool {
    // Some file systems would find `Internal/` too.
    path.split_once('/').is_some_and(|(folder, _)| folder.eq_ignore_ascii_case("internal"))
}

impl Resolved {
    pub fn find_file(&self, package: usize, name: &str, extension: &str) -> Result<Option<String>> {
        let mut paths = vec![format!("{name}.{extension}"), format!("{name}.{}", extension.to_ascii_uppercase())];
        if !name.is_ascii() {
            // Systems and keyboards differ in how they spell an accented letter.
            paths.extend([paths[0].nfc().collect(), paths[0].nfd().collect::<String>()]);
        }
        for path in paths {
            if self.packages[package].files.owns(&path)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Where a name leads among a package's own files, or else its dependencies'.
    pub fn find_near(&self, package: usize, name: &str, extension: &str) -> Result<Option<(Via, usize, String)>> {
        if let Some(path) = self.find_file(package, name, extension)? {
            return Ok(Some((Via::Own, package, path)));
        }
        let (alias, within) = name.split_once('/').unwrap_or((name, "main"));
        let Some(&dependency) = self.packages[package].dependencies.get(alias) else { return Ok(None) };
        Ok(self
            .find_file(dependency, within, extension)?
            .map(|path| (Via::Dependency(alias.to_owned()), dependency, path)))
    }

    /// `extension` is `cm` for a module and `ce` for a program.
    pub fn look_up(&self, package: usize, name: &str, extension: &str) -> Result<Meaning> {
        let importer = &self.packages[package];
        if let Some(provider) = name.strip_prefix("native:").filter(|_| extension == "cm") {
            let error = match importer.manifest.library_here(provider) {
                Some(library) if importer.files.owns(library)? => return Ok(Meaning::Provider(provider.to_owned())),
                Some(library) => Diagnostic::error(format!("the library of `{name}` is not in the package: {library}")),
                None => Diagnostic::error(format!("the manifest declares no `{name}` for {}", std::env::consts::OS)),
            };
            return Ok(Meaning::Forbidden(
                error.help(format!("under [native] in pit.toml: {provider} = \"path/in/the/package\"")),
            ));
        }
        Ok(match self.find_near(package, name, extension)? {
            Some((Via::Dependency(alias), _, path)) if is_internal(&path) => {
                Meaning::Forbidden(Diagnostic::error(format!("`{name}` is internal to the package {alias}")))
            }
            Some((via, package, path)) => Meaning::File(via, package, path),
            None => match self.find_file(self.standard(), name, extension)?.filter(|path| !is_internal(path)) {
                Some(path) => Meaning::File(Via::Standard, self.standard(), path),
                None => Meaning::Missing,
            },
        })
    }

    /// What the root package would give to `use` or `$start` for a file, if it can reach that package.
    pub fn name_in_root(&self, package: usize, path: &str) -> Option<String> {
        let (name, _) = path.rsplit_once('.')?;
        if package == 0 || package == self.standard() {
            return Some(name.to_owned());
        }
        let (alias, _) = self.root().dependencies.iter().find(|&(_, &dependency)| dependency == package)?;
        Some(if name == "main" { alias.clone() } else { format!("{alias}/{name}") })
    }

    /// The names of the modules or programs that lie up to `depth` folders deep, as a package would write them.
    pub fn names(&self, package: usize, extension: &str, depth: usize) -> Vec<String> {
        let names_in = |package: usize| {
            let paths = self.packages[package].files.list_all("", depth).unwrap_or_default().into_iter();
            paths.filter(|path| has_extension(path, extension)).map(|path| path[..path.len() - ".cm".len()].to_owned())
        };
        let public = |package| names_in(package).filter(|name| !is_internal(name));
        let mut names: Vec<String> = names_in(package).chain(public(self.standard())).collect();
        for (alias, &dependency) in &self.packages[package].dependencies {
            names.extend(
                public(dependency).map(|name| if name == "main" { alias.clone() } else { format!("{alias}/{name}") }),
            );
        }
        names.extend(
            sandpit_compiler::bound_modules().filter(|&name| extension == "cm" && name != "engine").map(str::to_owned),
        );
        names
    }

    pub fn missing(&self, package: usize, name: &str, extension: &str, with_suggestion: bool) -> Diagnostic {
        let error =
            Diagnostic::error(format!("there is no {} `{name}`", if extension == "cm" { "module" } else { "program" }));
        if let Some(bare) = name.strip_suffix(".cm").or(name.strip_suffix(".ce")) {
            return error.help(format!("leave the extension off: \"{bare}\""));
        }
        if TreePath::new(name).is_err() {
            return error.help(
                "a name is a path from the package's root, with no `.` or `..`; reach another package as a dependency",
            );
        }
        let names =
            if with_suggestion { self.names(package, extension, name.split('/').count() + 1) } else { Vec::new() };
        if names.iter().any(|known| known == name) {
            return error
                .help("that file belongs to another package, which has its own pit.toml: add it under [dependencies]");
        }
        let deeper = names.iter().find(|known| known.rsplit('/').next() == Some(name));
        let deeper = deeper.map(|path| format!("names start at the package's root: did you mean `{path}`?"));
        let expected = self.packages[package].files.label(&format!("{name}.{extension}"));
        error.help(format!("it would be {expected}")).maybe_help(deeper.or_else(|| did_you_mean(name, &names)))
    }
}
