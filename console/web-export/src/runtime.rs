//! Finds the web runtime, and checks that it can boot what this console builds.

use sandpit_cart::ABI_STAMP;
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};

/// For a sealed game, and for one that takes mods.
const PLAYER_FILE: &str = "sandpit_web.wasm";
const CONSOLE_FILE: &str = "sandpit_web_console.wasm";
/// Where it may lie, from the executable's folder: in an archive, in a system package, in a checkout.
const FOLDERS: [&str; 3] = [".", "../share/sandpit", "../web"];
/// The name of the runtime's custom section that holds its ABI stamp.
const STAMP_SECTION: &[u8] = b"sandpit-abi";

/// The name of a section that only the whole console has.
const CONSOLE_SECTION: &[u8] = b"sandpit-takes-mods";

pub struct Runtime {
    pub gzipped: Vec<u8>,
    pub takes_mods: bool,
}

impl Runtime {
    /// The one that `--runtime` names, or else the one that came with this console.
    pub fn find(given: Option<&Path>, for_mods: bool) -> Result<Runtime, Diagnostic> {
        let wasm = read(given, if for_mods { CONSOLE_FILE } else { PLAYER_FILE })?;
        let takes_mods = memchr::memmem::find(&wasm, CONSOLE_SECTION).is_some();
        Ok(Runtime { gzipped: crate::compressed(&wasm), takes_mods })
    }
}

fn read(given: Option<&Path>, file: &str) -> Result<Vec<u8>, Diagnostic> {
    let help = format!(
        "it comes with the release archive and the .deb, and `ci/web` in the source builds it; \
         put it beside sandpit as {file}, or name it with --runtime"
    );
    let Some(path) = given.map(Path::to_owned).or_else(|| installed(file)) else {
        return Err(Diagnostic::error("this console was installed without the web runtime").help(help));
    };
    let unusable =
        |cause: &str| Diagnostic::error(format!("cannot use {} as the web runtime: {cause}", path.display()));
    let runtime = std::fs::read(&path).map_err(|cause| unusable(&cause.to_string()))?;
    let holds = |part: &[u8]| memchr::memmem::find(&runtime, part).is_some();
    if !runtime.starts_with(b"\0asm") || !holds(STAMP_SECTION) {
        Err(unusable("it is some other file").help(help))
    } else if !holds(&[STAMP_SECTION, &ABI_STAMP.to_le_bytes()].concat()) {
        Err(unusable("it was built for another version of the console").help(help))
    } else {
        Ok(runtime)
    }
}

fn installed(file: &str) -> Option<PathBuf> {
    let executable = std::env::current_exe().and_then(std::fs::canonicalize).ok()?;
    let beside = executable.parent()?;
    FOLDERS.iter().map(|folder| beside.join(folder).join(file)).find(|path| path.is_file())
}
