//! `mod`: which mods are on, their order, and who changed what.

use super::offers;
use super::terminal::{count, notice, print_table, say};
use sandpit_report::{Diagnostic, Severity};
use sandpit_shop::{Consent, Failure, Fault, ModChoice, Remedy, Request, Result, Shop, Target, shell_word};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

/// Turn mods on and off, order them, and find out what they do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit mod enable glass-cannon
  sandpit mod order moth more-foes glass-cannon
  sandpit mod profile save moth hard
  sandpit mod explain moth")]
pub struct Mod {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Turn mods on, with the installed mods that they require
    #[command(after_help = "Example:\n  sandpit mod enable more-foes glass-cannon")]
    Enable {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Turn mods off
    #[command(after_help = "Example:\n  sandpit mod disable glass-cannon")]
    Disable {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Install, turn on and grant whatever a mod that cannot load is lacking
    #[command(after_help = "Example:\n  sandpit mod mend more-foes")]
    Mend {
        name: String,
        /// Grant this to whichever of the mods lacks it; repeatable
        #[arg(long = "grant", value_name = "G")]
        grants: Vec<String>,
    },
    /// Show the load order, or put the named mods in the order given; a later mod wins
    #[command(after_help = "Examples:
  sandpit mod order
  sandpit mod order moth more-foes glass-cannon
  sandpit mod order moth --reset")]
    Order {
        /// A game, which may be left out before mods, then mods
        #[arg(value_name = "GAME|MOD")]
        names: Vec<String>,
        /// Go back to dependencies first, then by name
        #[arg(long, requires = "names")]
        reset: bool,
    },
    /// Keep and share named sets of a game's enabled mods and their order
    #[command(
        subcommand,
        after_help = "Examples:\n  sandpit mod profile save moth hard\n  sandpit mod profile use moth hard"
    )]
    Profile(ProfileAction),
    /// Show a game's hooks, exposed names and assets, its mods' order, who changed what, and clashes
    #[command(
        after_help = "Examples:\n  sandpit mod explain moth\n  sandpit mod explain ./my-game --mod ./my-mod\n  sandpit mod explain moth --inside night/foes"
    )]
    Explain {
        /// The name of an installed game, a cart, or a folder
        game: String,
        /// Include a mod that is not installed; repeatable
        #[arg(long = "mod", value_name = "PATH")]
        extra: Vec<PathBuf>,
        /// Describe every function that `$inside` can wrap, or just those of one file
        #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "")]
        inside: Option<String>,
    },
    /// Find the smallest set of mods that gives a replay's fault
    Bisect(crate::playing::Bisect),
}

#[derive(clap::Subcommand)]
enum ProfileAction {
    /// Name a game's profiles
    #[command(after_help = "Example:\n  sandpit mod profile list moth")]
    List { game: String },
    /// Remember the present choice
    #[command(after_help = "Example:\n  sandpit mod profile save moth hard")]
    Save { game: String, name: String },
    /// Go back to a remembered choice
    #[command(after_help = "Example:\n  sandpit mod profile use moth hard")]
    Use { game: String, name: String },
    /// Write a profile's mods, their order and their settings to one file
    #[command(after_help = "Example:\n  sandpit mod profile export moth hard -o hard.modset")]
    Export {
        game: String,
        name: String,
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Install the mods in such a file, and make them the ones that are on
    #[command(after_help = "Example:\n  sandpit mod profile import hard.modset")]
    Import {
        file: PathBuf,
        /// Grant this to whichever of its mods lacks it; repeatable
        #[arg(long = "grant", value_name = "G")]
        grants: Vec<String>,
        /// Let its mods take the place of those of the same name from another origin
        #[arg(long)]
        replace: bool,
    },
    /// Forget a profile
    #[command(after_help = "Example:\n  sandpit mod profile remove moth hard")]
    Remove { game: String, name: String },
}

impl Mod {
    pub fn run(self, shop: &Shop) -> Result<ExitCode> {
        match self.action {
            Action::Enable { names } => enable(shop, &names)?,
            Action::Disable { names } => {
                for name in &names {
                    shop.mods().disable(name)?;
                    say!("disabled {name}");
                }
                names.iter().try_for_each(|name| warn_of_dependents(shop, name))?;
            }
            Action::Mend { name, grants } => mend(shop, name, grants)?,
            Action::Order { names, reset } => order(shop, &names, reset)?,
            Action::Profile(action) => action.run(shop)?,
            Action::Explain { game, extra, inside } => {
                return super::explaining::explain(
                    shop,
                    Target::Play(game),
                    ModChoice { installed: true, extra, ..ModChoice::default() },
                    inside.as_deref(),
                );
            }
            Action::Bisect(command) => return Ok(command.run()),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn enable(shop: &Shop, names: &[String]) -> Result<()> {
    let mut enabled = BTreeSet::from_iter(names.iter().cloned());
    for name in names {
        let required = shop.mods().enable(name)?;
        say!("enabled {name}");
        required.iter().for_each(|other| say!("enabled {other}, which {name} needs"));
        enabled.extend(required);
    }
    let all = shop.packages().list()?;
    let games = all.iter().filter(|it| enabled.contains(&it.about.name)).filter_map(|it| it.about.game.as_ref());
    for game in BTreeSet::from_iter(games) {
        let is_concerned = |fault: &&Fault| {
            enabled.contains(&fault.name) || matches!(&fault.remedy, Remedy::Disable(rival) if enabled.contains(rival))
        };
        shop.mods().faults(game).iter().filter(is_concerned).for_each(warn_of_fault);
    }
    Ok(())
}

/// With the command that mends it.
pub fn warn_of_fault(Fault { name, cause, remedy }: &Fault) {
    let help = match remedy {
        Remedy::Grant(other, grants) => {
            let flags: String = grants.iter().map(|grant| format!(" --grant {}", shell_word(grant))).collect();
            format!("sandpit mod mend {other}{flags}")
        }
        Remedy::Enable(other) => format!("sandpit mod enable {other}"),
        Remedy::Fetch(other) => format!("sandpit mod mend {other}"),
        Remedy::Disable(other) => format!("sandpit mod disable {other}"),
    };
    sandpit_report::eprint(&[Diagnostic::warning(format!("the mod {name} cannot load: {cause}")).help(help)]);
}

fn mend(shop: &Shop, name: String, grants: Vec<String>) -> Result<()> {
    let way_out = format!("to play without it: sandpit mod disable {name}");
    let offer = offers::obtain(shop, &[Request::Mend(name)], false, &way_out)?;
    offers::describe(&offer);
    offers::accept(shop, &offer, Consent { grants, ..Consent::default() })
}

pub fn warn_of_dependents(shop: &Shop, name: &str) -> Result<()> {
    let dependents = shop.mods().dependents(name)?;
    if !dependents.is_empty() {
        notice(
            Severity::Warning,
            format!("these require {name}, and will not load without it: {}", dependents.join(", ")),
        );
    }
    Ok(())
}

fn order(shop: &Shop, names: &[String], reset: bool) -> Result<()> {
    let all = shop.packages().list()?;
    let find = |name: &str| all.iter().find(|found| found.about.name == name);
    let mut games: BTreeSet<&String> = all.iter().filter_map(|found| found.about.game.as_ref()).collect();
    if let Some((first, rest)) = names.split_first() {
        let (game, mods) = match find(first).map(|found| &found.about.game) {
            Some(Some(game)) => (game, names),
            None if !games.contains(first) => {
                let nearest = sandpit_report::did_you_mean(first, all.iter().map(|found| &found.about.name));
                return Err(Diagnostic::error(format!("{first} is not installed")).maybe_help(nearest).into());
            }
            _ => (first, rest),
        };
        if reset && !mods.is_empty() {
            return Err(Failure::usage(Diagnostic::error("--reset takes a game, and no mods")));
        } else if reset || !mods.is_empty() {
            shop.mods().reorder(game, mods)?;
        }
        games = BTreeSet::from([game]);
    }
    for game in games {
        say!("{game}");
        let rows = (1..).zip(shop.mods().order(game)?).map(|(place, name)| {
            let state = if find(&name).is_some_and(|found| found.enabled) { "" } else { "(disabled)" };
            vec![format!("{place}."), name, state.to_owned()]
        });
        print_table("  ", rows);
    }
    Ok(())
}

impl ProfileAction {
    fn run(self, shop: &Shop) -> Result<()> {
        match self {
            Self::List { game } => shop.mods().profiles(&game)?.iter().for_each(|name| say!("{name}")),
            Self::Save { game, name } => {
                shop.mods().save_profile(&game, &name).map(|()| say!("saved the profile {name} of {game}"))?
            }
            Self::Remove { game, name } => {
                shop.mods().remove_profile(&game, &name).map(|()| say!("removed the profile {name} of {game}"))?
            }
            Self::Export { game, name, output } => {
                let mods = shop.sets().export(&game, &name, &output)?;
                say!("wrote {} to {}: {}", count(mods.len(), "mod"), output.display(), mods.join(", "));
            }
            Self::Import { file, grants, replace } => {
                let offer = shop.sets().offer(&file)?;
                offers::describe(&offer);
                offers::accept(shop, &offer, Consent { grants, replace, ..Consent::default() })?;
            }
            Self::Use { game, name } => {
                for gone in shop.mods().use_profile(&game, &name)? {
                    notice(Severity::Warning, format!("the profile has {gone}, which is no longer installed"));
                }
                say!("{game} now uses the profile {name}");
            }
        }
        Ok(())
    }
}
