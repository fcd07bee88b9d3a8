//! What `sandpit dap` runs, and where it shows that.

use sandpit_backstage::{Backstage, Editing, ShopBuilder};
use sandpit_debugger::dap::{DapHost, LaunchArguments};
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Launch, RunOptions, Session};
use sandpit_shop::{ModChoice, Target};
use std::process::ExitCode;

struct Console(Backstage);

pub fn serve() -> ExitCode {
    super::backstage().map_or_else(Failure::report, |backstage| sandpit_debugger::dap::serve(&Console(backstage)))
}

impl DapHost for Console {
    fn launch(&self, arguments: LaunchArguments) -> Result<Launch, Failure> {
        let LaunchArguments { program, mods, replay, headless, frames, seed, input, fresh, args, .. } = arguments;
        let missing = || Diagnostic::error("`launch` needs a `program`").help("a game's folder or name, or a .ce file");
        let program = program.ok_or_else(missing).map_err(Failure::usage)?;
        // As on the command line, only what is there as source gets the author's own authority.
        let is_source = program.is_dir() || program.extension().is_some_and(|it| it == "ce" || it == "toml");
        let target = if is_source { Target::Run(program) } else { Target::Play(program.to_string_lossy().into()) };
        let choice = ModChoice { installed: true, extra: mods, ..ModChoice::default() };
        let builder = ShopBuilder::new(self.0.shop.clone(), target, choice).editing(Editing::Everything);
        let options = RunOptions { replay, headless, frames, seed, input, fresh, args, ..RunOptions::default() };
        Ok(self.0.launch(builder, options))
    }

    fn show(&self, session: Session) -> Result<Session, Diagnostic> {
        sandpit_launcher::show(session, self.0.shop.clone(), self.0.clone())
    }
}
