//! Makes a program for Linux, Windows or macOS of a runtime and a cart, in a form that its system lets an author sign.
//!
//! On Linux and Windows the cart follows the executable, where Authenticode covers it and puts its certificate after
//! it. macOS signs no executable with bytes after it, so there the cart is a resource of an application bundle.

mod bundle;
mod icon;
mod runtime;
mod system;
mod windows;

pub use icon::Icon;
pub use runtime::Runtime;
pub use system::{Os, System};

use sandpit_cart::Plan;
use sandpit_disk::{Access, Staged, Worth};
use sandpit_report::Diagnostic;
use sandpit_session::files::cannot_write;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// The cart starts at a multiple of this, so that its native image can be mapped from the executable.
const ALIGNMENT: usize = 1 << 16;

pub struct Game<'a> {
    pub plan: &'a Plan,
    pub icon: &'a Icon,
    pub write_cart: &'a dyn Fn(&mut BufWriter<&File>) -> io::Result<()>,
}

impl Game<'_> {
    pub fn write(&self, runtime: &Runtime, out: &Path) -> Result<(), Diagnostic> {
        match runtime.os {
            Os::Linux => self.write_after(&runtime.program, out),
            Os::Windows => self.write_after(&windows::dress(&runtime.program, self)?, out),
            Os::MacOs => bundle::write(&runtime.program, self, out),
        }
    }

    fn write_after(&self, program: &[u8], out: &Path) -> Result<(), Diagnostic> {
        let offset = program.len().next_multiple_of(ALIGNMENT);
        write_file(out, Access::Program, |file| {
            file.write_all(program)?;
            file.write_all(&vec![0; offset - program.len()])?;
            (self.write_cart)(file)?;
            file.write_all(&[(offset as u64).to_le_bytes(), sandpit_floor::TRAILER].concat())
        })
    }

    /// The three numbers of its version, which is all of one that Windows and macOS take.
    fn version(&self) -> [u16; 3] {
        let version = semver::Version::parse(&self.plan.root().version);
        let numbers = version.map_or([0; 3], |version| [version.major, version.minor, version.patch]);
        numbers.map(|number| number.try_into().unwrap_or(u16::MAX))
    }

    fn title(&self) -> String {
        self.plan.title.replace(char::is_control, " ")
    }
}

/// Writes a file whole or not at all.
fn write_file(
    path: &Path,
    access: Access,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let write = || -> io::Result<()> {
        let staged = Staged::beside(path, access)?;
        let mut file = staged.writer();
        fill(&mut file)?;
        file.into_inner()?;
        staged.place(path, Worth::Rebuildable)
    };
    write().map_err(cannot_write(path))
}
