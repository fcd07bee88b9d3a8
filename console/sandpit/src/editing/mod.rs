//! Commands for formatting and editor support.

mod formatting;

use sandpit_backstage::ShopModules;
use sandpit_compiler::Options;
use sandpit_format::pool::Pool;
use sandpit_report::Diagnostic;
use sandpit_shop::{Failure, Result};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Lay out pit source: indentation, spacing and semicolons
    #[command(
        after_help = "Examples:\n  sandpit fmt\n  sandpit fmt main.ce foes/\n  sandpit fmt --check\n  sandpit fmt - < main.ce"
    )]
    Fmt(formatting::Arguments),
    /// Run the language server, for an editor to talk to on standard input and output
    #[command(after_help = "Examples:\n  sandpit lsp    (as the server's command in your editor; see docs/editors.md)")]
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Run the debugger, for an editor to talk to on standard input and output
    #[command(
        after_help = "Examples:\n  sandpit dap    (as the debug adapter's command in your editor; see docs/debugging.md)"
    )]
    Dap,
    /// Print a script that teaches a shell to complete sandpit's commands
    #[command(after_help = "Examples:\n  source <(sandpit completions bash)\n  sandpit completions fish | source")]
    Completions { shell: clap_complete::Shell },
    /// Print the code that the compiler writes for one source file
    #[command(after_help = "Examples:\n  sandpit mcode main.ce\n  SANDPIT_OPTIMIZE=0 sandpit mcode main.ce --mach")]
    Mcode {
        /// A .ce or .cm file
        file: PathBuf,
        /// Print the finished Mach pool instead
        #[arg(long)]
        mach: bool,
    },
}

impl Command {
    pub fn run(self, command_line: fn() -> clap::Command) -> ExitCode {
        let outcome = match self {
            Self::Fmt(arguments) => return arguments.run(),
            Self::Dap => return crate::playing::dap::serve(),
            Self::Lsp { .. } => serve(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut command_line(), "sandpit", &mut script);
                print(&script)
            }
            Self::Mcode { file, mach } => list(&file, mach),
        };
        ExitCode::from(outcome.map_or_else(report, |()| 0))
    }
}

/// Shows a failure, and gives its exit status.
fn report(failure: Failure) -> u8 {
    sandpit_report::eprint(&failure.diagnostics);
    failure.status
}

fn bad_source(diagnostics: Vec<Diagnostic>) -> Failure {
    Failure { status: Failure::BAD_INPUT, diagnostics }
}

/// A reader that has had enough, such as `head`, is no failure.
fn print(bytes: &[u8]) -> Result<()> {
    match std::io::stdout().write_all(bytes) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

fn serve() -> Result<()> {
    sandpit_lsp::serve(&ShopModules(crate::shop::open()?))
        .map_err(|error| Diagnostic::error(format!("the language server has stopped: {error}")).into())
}

fn list(file: &Path, mach: bool) -> Result<()> {
    let name = file.to_string_lossy();
    let source = sandpit_shop::read_source(file)?;
    let options = Options { optimize: sandpit_compiler::optimizer_is_wanted(), ..Options::for_file(&name) };
    let (compiled, mcode) = sandpit_compiler::compile_with_listing(&name, &source, &options);
    let pool = compiled.pool.ok_or(bad_source(compiled.diagnostics))?;
    let listing =
        if mach { Pool::open(&pool).map_or_else(|fault| fault.to_string(), |pool| pool.to_string()) } else { mcode };
    print(listing.as_bytes())
}
