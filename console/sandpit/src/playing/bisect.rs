//! `mod bisect`: finds the packages that a replay was recorded with, and says which mods are to blame for its fault.

use super::lineup;
use super::{failure, powers};
use indicatif::{ProgressBar, ProgressStyle};
use sandpit_cart::Role;
use sandpit_report::harmless_line;
use sandpit_session::{Failure, Progress, Replay, Verdict};
use sandpit_shop::{ModChoice, Realization, Shop, Target};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit mod bisect crash.replay
  sandpit mod bisect from-a-player.replay --game my-game --mod my-mod")]
pub struct Bisect {
    /// A replay in which the game crashes or a mod fails
    replay: PathBuf,
    /// The game to replay it on, in place of the one that was recorded
    #[arg(long, value_name = "NAME|CART|DIR")]
    game: Option<String>,
    /// A mod's folder, in place of the recorded mod of that name; repeatable
    #[arg(long = "mod", value_name = "PATH")]
    mods: Vec<PathBuf>,
}

impl Bisect {
    pub fn of(replay: &Path) -> Self {
        Self { replay: replay.into(), game: None, mods: Vec::new() }
    }

    pub fn run(self) -> ExitCode {
        let style = ProgressStyle::with_template("bisecting {wide_bar} {percent}%").expect("the template is sound");
        let bar = ProgressBar::new(1000).with_style(style);
        let shop = crate::shop::open().map_err(failure);
        let show = |done: f32| {
            bar.set_position((done * 1000.0) as u64);
            ControlFlow::Continue(())
        };
        let verdict = shop.and_then(|shop| self.verdict(&shop, &show));
        bar.finish_and_clear();
        verdict.map_or_else(Failure::report, |Verdict { mods, evidence, bystanders, earlier_mods, report }| {
            let needs = match &mods[..] {
                [] if !earlier_mods.is_empty() => format!(
                    "its save, which was played with {}. `sandpit saves backups` lists the earlier ones.",
                    earlier_mods.join(", ")
                ),
                [] if bystanders.is_empty() => "no mod: the game gives it alone.".to_owned(),
                [] => "no mod: it is the game's own.".to_owned(),
                [one] => format!("this one mod: {one}"),
                all => format!("these {} mods together: {}", all.len(), all.join(", ")),
            };
            let mut paragraphs = vec![format!("The fault needs {}", harmless_line(&needs))];
            if !bystanders.is_empty() {
                let names = bystanders.join(", ");
                let names = harmless_line(&names);
                paragraphs.push(format!("This replay only gets there with {names}, which changed the course of play."));
            }
            paragraphs.extend(evidence.iter().chain([&report]).map(ToString::to_string));
            // A reader that has gone, as `head` does, is no error.
            _ = writeln!(std::io::stdout(), "{}", paragraphs.join("\n\n"));
            ExitCode::SUCCESS
        })
    }

    pub fn verdict(&self, shop: &Shop, progress: Progress) -> Result<Verdict, Failure> {
        let replay = sandpit_session::read_replay(&self.replay)?;
        let (game, mods) = self.find(shop, &replay).map_err(failure)?;
        let line_up = |mods| Ok(lineup(&game, shop.builds().mod_set(&game, mods).map_err(failure)?)?);
        let with_only = |names: &[&str]| {
            let is_kept = |built: &&Realization| name(built).is_some_and(|name| names.contains(&name));
            line_up(mods.iter().filter(is_kept).cloned().collect())
        };
        let extensions = powers::bindings(shop, true);
        sandpit_session::bisect(&replay, &line_up(mods.clone())?, shop.home(), &extensions, &with_only, progress)
    }

    /// Each package comes from the command line, else from the store just as it was, else from what is installed.
    fn find(&self, shop: &Shop, replay: &Replay) -> sandpit_shop::Result<(Realization, Vec<Realization>)> {
        let play = |game: &str| {
            shop.builds().prepare(&Target::Play(game.into()), &ModChoice::default()).map(|built| built.game)
        };
        let game = match &self.game {
            Some(game) => play(game)?,
            None => shop.builds().realization(replay.game.realization).or_else(|_| play(&replay.game.name))?,
        };
        let given =
            self.mods.iter().map(|path| shop.builds().build(path, Role::Mod, false)).collect::<Result<Vec<_>, _>>()?;
        let mods = replay.mods.iter().map(|stamp| match given.iter().find(|built| name(built) == Some(&stamp.name)) {
            Some(built) => Ok(built.clone()),
            None => shop
                .builds()
                .realization(stamp.realization)
                .or_else(|_| shop.builds().installed_mod(&game, &stamp.name)),
        });
        let mods = mods.collect::<Result<_, _>>()?;
        Ok((game, mods))
    }
}

fn name(built: &Realization) -> Option<&str> {
    Some(&built.cart.plan().ok()?.root().identity.name)
}
