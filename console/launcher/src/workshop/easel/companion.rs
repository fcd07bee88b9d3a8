//! A second file that an editor depends on, such as a map's tileset, and which others may change.

use crate::workshop::editor::LARGEST_FILE;
use sandpit_report::Diagnostic;
use sandpit_session::files;
use std::path::PathBuf;
use std::time::SystemTime;

pub struct Companion {
    pub file: PathBuf,
    /// When it had last been changed when it was last looked at, if it has been.
    seen: Option<Option<SystemTime>>,
}

impl Companion {
    pub fn new(file: PathBuf) -> Self {
        Self { file, seen: None }
    }

    /// What it holds, the first time and whenever something else has changed it.
    pub fn news(&mut self) -> Option<Result<Vec<u8>, Diagnostic>> {
        let now = self.modified();
        (self.seen.replace(now) != Some(now)).then(|| files::read(&self.file, LARGEST_FILE))
    }

    pub fn exists(&self) -> bool {
        self.seen.flatten().is_some()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        files::keep(&self.file, bytes)?;
        self.seen = Some(self.modified());
        Ok(())
    }

    fn modified(&self) -> Option<SystemTime> {
        self.file.metadata().and_then(|metadata| metadata.modified()).ok()
    }
}
