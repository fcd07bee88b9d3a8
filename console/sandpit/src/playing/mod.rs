//! Commands for running games.

mod bisect;
pub mod dap;
#[cfg(feature = "online")]
mod online;
mod powers;

pub use bisect::Bisect;
use sandpit_backstage::Backstage;
use sandpit_cart::Hash;
pub use sandpit_powers::{failure, lineup};
use sandpit_session::{Assignment, Failure, Launch, RunOptions, Session};
use sandpit_shop::{ModChoice, Target};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build your own program or game, and start it; in a window, it reloads on save
    #[command(after_help = "Examples:
  sandpit run hello.ce -- some arguments
  sandpit run my-game --mod my-mod
  sandpit run my-game --headless --frames 600 --seed 1 --screenshot last.png")]
    Run {
        /// A .ce file, or a package's folder
        path: PathBuf,
        #[command(flatten)]
        mods: ModOptions,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Play a game under your policy, with its enabled mods
    #[command(after_help = "Examples:
  sandpit play moth
  sandpit play downloads/moth.cart --no-mods
  sandpit play husk --host 7263 --players 4
  sandpit play moth --record run.replay
  sandpit play moth --replay run.replay --headless --gif run.gif")]
    Play {
        /// The name of an installed game, a cart, or a folder
        #[arg(value_name = "NAME|CART|DIR")]
        game: String,
        #[command(flatten)]
        mods: ModOptions,
        #[command(flatten)]
        options: RunOptions,
        #[cfg(feature = "online")]
        #[command(flatten)]
        hosting: online::HostOptions,
    },
    /// Join a game that another console hosts, fetching what you lack of it
    #[cfg(feature = "online")]
    #[command(after_help = "Examples:
  sandpit join 192.168.1.20:7263/k3xw9mq2ab7d
  sandpit join 127.0.0.1:7263 --spectate")]
    Join(online::Join),
    /// Start a realization that `build` made, without reading policy again
    #[command(after_help = "Example:\n  sandpit start \"$(sandpit build my-game)\"")]
    Start {
        /// As `build` printed it: blake2:…
        hash: Hash,
        #[command(flatten)]
        options: RunOptions,
    },
}

#[derive(clap::Args, Default)]
pub struct ModOptions {
    /// Load a mod from its folder without installing it, and reload it on save; repeatable
    #[arg(long = "mod", value_name = "PATH")]
    pub extra: Vec<PathBuf>,
    /// Leave out the installed mods
    #[arg(long)]
    pub no_mods: bool,
    /// Give a setting of the game or a mod a value for this run; repeatable
    #[arg(long = "set", value_name = "PACKAGE.SETTING=VALUE")]
    pub assignments: Vec<Assignment>,
}

impl Command {
    pub fn run(self) -> ExitCode {
        match self {
            Self::Run { path, mods, options } => play(Target::Run(path), mods, options),
            #[cfg(feature = "online")]
            Self::Play { game, mods, options, hosting } => play_what(|backstage| {
                hosting.start(&backstage.shop, launch_of(backstage, Target::Play(game), mods, options))
            }),
            #[cfg(feature = "online")]
            Self::Join(join) => play_what(|backstage| join.start(backstage)),
            #[cfg(not(feature = "online"))]
            Self::Play { game, mods, options } => play(Target::Play(game), mods, options),
            Self::Start { hash, options } => {
                play(Target::Start(hash), ModOptions { no_mods: true, ..ModOptions::default() }, options)
            }
        }
    }
}

pub fn backstage() -> Result<Backstage, Failure> {
    Ok(backstage_of(crate::shop::open().map_err(failure)?))
}

pub fn backstage_of(shop: sandpit_shop::Shop) -> Backstage {
    Backstage { shop, platform: &powers::Desktop }
}

pub fn play(target: Target, mods: ModOptions, options: RunOptions) -> ExitCode {
    play_what(|backstage| {
        if let Target::Exported { cart, .. } = &target {
            backstage.shop = backstage.shop.clone().with_exported(Some(cart.clone()));
        }
        Session::start(launch_of(backstage, target, mods, options))
    })
}

fn play_what(start: impl FnOnce(&mut Backstage) -> Result<Session, Failure>) -> ExitCode {
    let run = || {
        let mut backstage = backstage()?;
        let session = start(&mut backstage)?;
        Ok(session.run(|session| sandpit_launcher::show(session, backstage.shop.clone(), backstage)))
    };
    run().unwrap_or_else(Failure::report)
}

/// What `sandpit` does with no command.
pub fn open_launcher() -> ExitCode {
    let open = |backstage: Backstage| sandpit_launcher::open(backstage.shop.clone(), backstage).map_err(Failure::usage);
    backstage().and_then(open).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn launch_of(backstage: &Backstage, target: Target, mods: ModOptions, options: RunOptions) -> Launch {
    let choice = ModChoice { installed: !mods.no_mods, extra: mods.extra, ..ModChoice::default() };
    Launch { assignments: mods.assignments, ..backstage.launch_of(target, choice, options) }
}
