//! `doc`: a package's manual, as Markdown or as a web page.

use super::terminal::{print_lines, say};
use sandpit_report::Diagnostic;
use sandpit_shop::{Failure, Result, Shop};
use std::path::PathBuf;

/// Write a package's manual from its source: hooks, events, exposed names, functions, claims, assets and data
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sandpit doc moth -o moth.html\n  sandpit doc ./my-game -o MODDING.md")]
pub struct Doc {
    /// The name of an installed game or mod, a cart, or a folder
    package: String,
    /// A .md or .html file. Without it, Markdown is printed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Doc {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let Some(output) = self.output else {
            print_lines(shop.authoring().document(&self.package)?.markdown().trim_end());
            return Ok(());
        };
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let form = match extension.as_str() {
            "md" | "markdown" => sandpit_shop::Documentation::markdown,
            "html" | "htm" => sandpit_shop::Documentation::html,
            _ => {
                let error = Diagnostic::error(format!("{} is neither Markdown nor a web page", output.display()));
                return Err(Failure::usage(error.help("end its name with .md or .html")));
            }
        };
        sandpit_shop::rewrite(&output, form(&shop.authoring().document(&self.package)?).as_bytes())?;
        say!("wrote {}", output.display());
        Ok(())
    }
}
