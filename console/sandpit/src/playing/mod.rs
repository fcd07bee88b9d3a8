//! Commands for running games.

mod bisect;
mod builder;
pub mod dap;
mod games;
#[cfg(feature = "online")]
mod online;
mod powers;
mod watch;

pub use bisect::Bisect;
use builder::{Editing, ShopBuilder};
use games::Library;
use sandpit_cart::Hash;
pub use sandpit_powers::{failure, lineup};
use sandpit_session::{Assignment, Builder, Failure, Launch, RunOptions, Session};
use sandpit_shop::{ModChoice, Shop, Target};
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
            Self::Play { game, mods, options, hosting } => {
                play_what(|shop| hosting.start(shop, launch_of(shop, Target::Play(game), mods, options)))
            }
            #[cfg(feature = "online")]
            Self::Join(join) => play_what(|shop| join.start(shop)),
            #[cfg(not(feature = "online"))]
            Self::Play { game, mods, options } => play(Target::Play(game), mods, options),
            Self::Start { hash, options } => {
                play(Target::Start(hash), ModOptions { no_mods: true, ..ModOptions::default() }, options)
            }
        }
    }
}

pub fn play(target: Target, mods: ModOptions, options: RunOptions) -> ExitCode {
    play_what(|shop| start(shop, target, mods, options))
}

fn play_what(start: impl FnOnce(&Shop) -> Result<Session, Failure>) -> ExitCode {
    let run = || {
        let shop = crate::shop::open().map_err(failure)?;
        let session = start(&shop)?;
        Ok(session.run(|session| sandpit_launcher::show(session, shop.clone(), Library(shop))))
    };
    run().unwrap_or_else(Failure::report)
}

/// What `sandpit` does with no command.
pub fn open_launcher() -> ExitCode {
    let open = || {
        let shop = crate::shop::open().map_err(failure)?;
        sandpit_launcher::open(shop.clone(), Library(shop)).map_err(Failure::usage)
    };
    open().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn start(shop: &Shop, target: Target, mods: ModOptions, options: RunOptions) -> Result<Session, Failure> {
    Session::start(launch_of(shop, target, mods, options))
}

fn launch_of(shop: &Shop, target: Target, mods: ModOptions, options: RunOptions) -> Launch {
    let choice = ModChoice { installed: !mods.no_mods, extra: mods.extra, ..ModChoice::default() };
    let editing = if options.headless { Editing::Never } else { Editing::IfAGame };
    let builder = ShopBuilder::new(shop.clone(), target, choice).editing(editing);
    Launch { assignments: mods.assignments, ..launch(shop, builder, options) }
}

/// A launch with all the powers that this console has.
pub fn launch(shop: &Shop, builder: impl Builder + 'static, options: RunOptions) -> Launch {
    Launch { extensions: powers::extensions(shop, options.replay.is_some()), ..Launch::new(builder, options) }
}

/// A launch that has no effect at all, and so loads no native provider either.
pub fn unseen(shop: &Shop, builder: impl Builder + 'static, options: RunOptions) -> Launch {
    let extensions = powers::bindings(shop, true);
    Launch { extensions, is_trial: true, is_unseen: true, ..Launch::new(builder, options) }
}
