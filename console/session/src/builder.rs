//! Where a session gets what it runs. The console supplies a shop; `sandpit-player` has only the cart inside it.

use sandpit_machine::Lineup;
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub trait Builder {
    /// Builds the game and its mods as they now are on disk.
    fn build(&mut self, wanted: &Wanted) -> Result<Built, Failure>;

    /// Builds the author's own work as editable from now on if it has not been, and the reverse. It says no if there is none.
    fn switch_editable(&mut self) -> bool {
        false
    }

    /// Takes the mod in `folder` into every later build, as `--mod` does.
    fn add_mod(&mut self, _folder: &Path) {}

    /// The folder or program of a game that is the player's own work.
    fn own_game(&self) -> Option<&Path> {
        None
    }

    /// The mods that are loaded from their folders.
    fn own_mods(&self) -> &[PathBuf] {
        &[]
    }

    /// The paths by which the game and its mods were named.
    fn places(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a mod is installed, so that it can be switched on or off.
    fn can_switch(&self, _name: &str) -> bool {
        false
    }

    /// Switches an installed mod on or off, for later builds and later runs.
    fn switch(&mut self, _name: &str, _on: bool) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether a source has been saved since this was last asked. It is asked every frame.
    fn is_stale(&mut self) -> bool {
        false
    }
}

/// What is built already never changes.
impl Builder for Lineup {
    fn build(&mut self, _: &Wanted) -> Result<Built, Failure> {
        Ok(Built { lineup: self.clone(), warnings: Vec::new() })
    }
}

/// Which mods a build should have.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// Those that the player has enabled, and those that the command line names.
    Chosen,
    /// The same, with these installed mods in place of the enabled ones.
    Recorded(Vec<String>),
    None,
}

pub struct Built {
    pub lineup: Lineup,
    pub warnings: Vec<Diagnostic>,
}

/// Why a command could not go on, with the exit status that says so.
#[derive(Debug)]
pub struct Failure {
    pub status: u8,
    pub diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub fn usage(diagnostic: Diagnostic) -> Self {
        Self { status: 2, diagnostics: vec![diagnostic] }
    }

    pub fn report(self) -> ExitCode {
        sandpit_report::eprint(&self.diagnostics);
        crate::terminal::show_if_unheard(&self.diagnostics);
        self.status.into()
    }
}

/// Unless it says otherwise, a failure is down to a bad source or file.
impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { status: 3, diagnostics: vec![diagnostic] }
    }
}
