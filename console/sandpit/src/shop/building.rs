//! `build`, `check` and `lock`.

use super::terminal::{count, notice, print_json, print_table, say, words};
use sandpit_cart::Role;
use sandpit_report::{Diagnostic, Severity};
use sandpit_shop::{Checked, Failure, Result, Shop, Summary};
use serde_json::json;
use std::path::PathBuf;

/// Build a program, game or mod, and print its realization's hash
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit start \"$(sandpit build hello.ce)\"
  sandpit build my-game --as cart --rebuild")]
pub struct Build {
    /// A .ce file, a package's folder, a cart or a zip
    path: PathBuf,
    /// developer, cart, mod or guest [default: mod for a mod, cart for a cart, else developer]
    #[arg(long = "as", value_name = "ROLE")]
    role: Option<Role>,
    /// Ask today's policy, even if an earlier build passed
    #[arg(long)]
    rebuild: bool,
    /// Say how much had to be done again
    #[arg(short, long)]
    verbose: bool,
}

impl Build {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let role = self.role.map_or_else(|| shop.builds().usual_role(&self.path), Ok)?;
        let built = shop.builds().build(&self.path, role, self.rebuild)?;
        sandpit_report::eprint(&built.warnings);
        // A hash is of no use unless `start` can find it.
        built.unkept.map_or(Ok(()), Err)?;
        if self.verbose {
            let compiled = count(built.work.compiled, "file");
            let imported = count(built.work.imported, "asset");
            let realization = if built.work.linked { "linked as" } else { "already in the store as" };
            notice(Severity::Note, format!("compiled {compiled}, imported {imported}; {realization} {role}"));
        }
        say!("{}", built.hash);
        Ok(())
    }
}

/// Report errors, warnings, claims and today's policy's verdict, and run nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit check my-game --as cart
  sandpit check my-mod --game my-game
  sandpit check main.ce --json")]
pub struct Check {
    /// A .ce or .cm file, a package's folder, a cart or a zip
    #[arg(default_value = ".")]
    path: PathBuf,
    /// developer, cart, mod or guest [default: mod for a mod, cart for a cart, else developer]
    #[arg(long = "as", value_name = "ROLE")]
    role: Option<Role>,
    /// For a mod: the game to check it against, in place of the installed one
    #[arg(long, value_name = "PATH")]
    game: Option<PathBuf>,
    /// Print everything as one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let checked = shop.authoring().check(&self.path, self.role, self.game.as_deref())?;
        if self.json {
            print_json(&as_json(&checked));
        } else {
            sandpit_report::eprint(&checked.diagnostics);
            if let Some(summary) = &checked.summary {
                say!("{} {}", summary.package, summary.version);
                print_claims(summary);
                say!("verdict: {} as {}", verdict(&checked), checked.role);
            }
        }
        if checked.status == 0 { Ok(()) } else { Err(Failure { status: checked.status, diagnostics: Vec::new() }) }
    }
}

fn verdict(checked: &Checked) -> &'static str {
    match checked.status {
        0 => "allowed",
        Failure::REFUSED => "refused",
        _ => "broken",
    }
}

fn as_json(checked: &Checked) -> serde_json::Value {
    let flat = |diagnostic: &Diagnostic| {
        let place = diagnostic.place.as_deref();
        json!({
            "message": diagnostic.message,
            "file": place.map(|place| &place.file),
            "line": place.map(|place| place.line),
            "column": place.map(|place| place.column),
            "help": diagnostic.help,
            "notes": diagnostic.notes,
        })
    };
    let those = |errors| {
        checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() == errors).map(flat).collect::<Vec<_>>()
    };
    let refusals = checked.refusals.iter().map(|refusal| {
        let mut fields = json!(refusal);
        fields["message"] = json!(refusal.diagnostic.message);
        fields
    });
    let mut all = json!(checked.summary.clone().unwrap_or_default());
    for (key, value) in [
        ("ok", json!(checked.status == 0)),
        ("role", json!(checked.role)),
        ("verdict", json!(verdict(checked))),
        ("errors", those(true).into()),
        ("warnings", those(false).into()),
        ("refusals", refusals.collect()),
    ] {
        all[key] = value;
    }
    all
}

/// In total, then for each unit that has any.
pub fn print_claims(summary: &Summary) {
    say!("claims: {}", words(&summary.claims));
    let units = summary.units.iter().filter(|unit| !unit.claims.is_empty() || !unit.native_providers.is_empty());
    print_table(
        "  ",
        units.map(|unit| {
            let providers = unit.native_providers.iter().map(|name| format!("native:{name}"));
            vec![format!("{}/{}", unit.package, unit.path), words(unit.claims.iter().cloned().chain(providers))]
        }),
    );
    let providers = &summary.native_providers;
    say!("native providers: {}", if providers.is_empty() { "none".to_owned() } else { words(providers) });
    say!("guest code: {}", if summary.admits_guest_code { "admitted" } else { "none" });
}

/// Pin a package's git and index dependencies, in pit.lock, to what they are today
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sandpit lock my-game")]
pub struct Lock {
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Lock {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let pins = shop.authoring().relock(&self.dir)?;
        if pins.is_empty() {
            say!("there is no git or index dependency to pin");
        }
        print_table("", pins.into_iter().map(Vec::from));
        Ok(())
    }
}
