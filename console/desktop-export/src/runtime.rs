//! Finds the executable that an export runs on, and checks that it can boot what this console builds.

use crate::{Os, System};
use sandpit_report::Diagnostic;
use sandpit_session::files::cannot_read;
use std::path::{Path, PathBuf};

/// Where other systems' runtimes may lie, from this executable's folder: in an archive, in a system package, in a checkout.
const FOLDERS: [&str; 3] = ["runtimes", "../lib/sandpit/runtimes", "../runtimes"];

pub struct Runtime {
    pub os: Os,
    /// As Rust names it, if it is one that Sandpit is made for.
    pub processor: Option<&'static str>,
    pub(crate) program: Vec<u8>,
}

impl Runtime {
    /// The file that is `given`, or else the one that came with this console, for `system` or for its own.
    pub fn find(given: Option<&Path>, system: Option<System>, is_sealed: bool) -> Result<Self, Diagnostic> {
        let name = if is_sealed { "sandpit-player" } else { "sandpit" };
        let path = match (given, system.filter(|system| !system.is_this_one())) {
            (Some(path), _) => path.to_owned(),
            (None, Some(other)) => installed(name, other)?,
            (None, None) if is_sealed => own_player()?,
            (None, None) => this_executable()?,
        };
        let runtime = Self::read(&path)?;
        // On macOS either processor's runtime will do.
        let suits = |system: &System| {
            runtime.os == system.os && (runtime.processor == Some(system.processor) || system.os == Os::MacOs)
        };
        match system.filter(|system| !suits(system)) {
            Some(system) => Err(Diagnostic::error(format!("{} is not a runtime for {}", path.display(), system.name))),
            None => Ok(runtime),
        }
    }

    /// If the file is itself an export, its game is left behind.
    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut program = std::fs::read(path).map_err(cannot_read(path))?;
        program.truncate(sandpit_floor::appended_at(&program).map_or(program.len(), |cart| cart.start));
        let Some(os) = os_of(&program) else {
            let error = Diagnostic::error(format!("{} is not an executable", path.display()));
            return Err(
                error.help("a runtime is `sandpit`, or for a sealed export `sandpit-player`, built for any system")
            );
        };
        let holds = |part: &[[u8; 8]]| memchr::memmem::find(&program, part.as_flattened()).is_some();
        let mark @ [label @ .., _] = &sandpit_floor::STAMP_MARK;
        if holds(label) && !holds(mark) {
            let error = Diagnostic::error(format!("{} is from another version of Sandpit", path.display()));
            return Err(error.help("a runtime can start only the games that its own version exports"));
        }
        Ok(Self { os, processor: processor_of(&program, os), program })
    }
}

fn os_of(program: &[u8]) -> Option<Os> {
    match program {
        [0x7f, b'E', b'L', b'F', ..] => Some(Os::Linux),
        [b'M', b'Z', ..] => Some(Os::Windows),
        // For one processor, and universal.
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Some(Os::MacOs),
        _ => None,
    }
}

fn processor_of(program: &[u8], os: Os) -> Option<&'static str> {
    let short = |at: usize| Some(u32::from(u16::from_le_bytes(*program.get(at..)?.first_chunk()?)));
    let long = |at: usize| Some(u32::from_le_bytes(*program.get(at..)?.first_chunk()?));
    let code = match os {
        Os::Linux => short(18)?,
        Os::Windows => short((long(0x3c)? as usize).checked_add(4)?)?,
        Os::MacOs => long(4)?,
    };
    match (os, code) {
        (Os::Linux, 62) | (Os::Windows, 0x8664) | (Os::MacOs, 0x0100_0007) => Some("x86_64"),
        (Os::Linux, 183) | (Os::Windows, 0xaa64) | (Os::MacOs, 0x0100_000c) => Some("aarch64"),
        _ => None,
    }
}

fn this_executable() -> Result<PathBuf, Diagnostic> {
    std::env::current_exe().map_err(|error| Diagnostic::error(format!("cannot find this executable: {error}")))
}

fn own_player() -> Result<PathBuf, Diagnostic> {
    let player = this_executable()?.with_file_name(format!("sandpit-player{}", std::env::consts::EXE_SUFFIX));
    if player.is_file() {
        return Ok(player);
    }
    let error = Diagnostic::error(format!("a sealed export runs on the player, and there is no {}", player.display()));
    Err(error.help("`cargo build --release` builds it, or name one with --runtime"))
}

fn installed(name: &str, system: System) -> Result<PathBuf, Diagnostic> {
    let file = if system.os == Os::Windows { format!("{name}.exe") } else { name.to_owned() };
    let executable = this_executable()?;
    let in_home = sandpit_session::home().join("runtimes");
    let with_console = FOLDERS.iter().map(|folder| executable.with_file_name(folder).join(system.name));
    let unpacked = [executable.with_file_name(".."), in_home.clone()].map(|folder| folder.join(system.archive()));
    let mut paths = with_console.chain(unpacked).map(|folder| folder.join(&file));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        Diagnostic::error(format!("this console was installed without the runtime for {}", system.name)).help(format!(
            "unpack the release archive {} in {}, or name its {file} with --runtime",
            system.archive(),
            in_home.display()
        ))
    })
}
