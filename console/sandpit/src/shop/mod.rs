//! Commands for building, packing and installing.

mod building;
mod describing;
mod documenting;
mod executable;
mod explaining;
mod installing;
mod keys;
mod listing;
mod mods;
mod mounts;
mod native_image;
mod offers;
mod policy;
mod saves;
mod searching;
mod shipping;
mod store;
mod terminal;

use sandpit_cart::Bytes;
use sandpit_shop::{Failure, Result, Shop, Stock};
pub use shipping::Export;
use std::process::ExitCode;
#[cfg(feature = "online")]
pub use {offers::ask_to_grant, terminal::notice};

#[derive(clap::Subcommand)]
pub enum Command {
    Build(building::Build),
    Check(building::Check),
    Doc(documenting::Doc),
    Lock(building::Lock),
    Pack(shipping::Pack),
    Export(shipping::Export),
    Share(shipping::Share),
    Inspect(shipping::Inspect),
    Verify(shipping::Verify),
    Publish(shipping::Publish),
    Search(searching::Search),
    Install(installing::Install),
    Update(installing::Update),
    Pin(installing::Pin),
    Unpin(installing::Unpin),
    Remove(installing::Remove),
    List(listing::List),
    Mod(mods::Mod),
    Policy(policy::Policy),
    Mount(mounts::Mount),
    Store(store::Store),
    Saves(saves::Saves),
    Key(keys::Key),
}

impl Command {
    pub fn run(self) -> ExitCode {
        let outcome = open().and_then(|shop| self.run_in(&shop.with_progress(terminal::progress_bar())));
        outcome.unwrap_or_else(|failure| {
            sandpit_report::eprint(&failure.diagnostics);
            failure.status.into()
        })
    }

    fn run_in(self, shop: &Shop) -> Result<ExitCode> {
        match self {
            Self::Mod(command) => return command.run(shop),
            Self::Build(command) => command.run(shop),
            Self::Check(command) => command.run(shop),
            Self::Doc(command) => command.run(shop),
            Self::Lock(command) => command.run(shop),
            Self::Pack(command) => command.run(shop),
            Self::Export(command) => command.run(shop),
            Self::Share(command) => command.run(shop),
            Self::Inspect(command) => command.run(shop),
            Self::Verify(command) => command.run(shop),
            Self::Publish(command) => command.run(shop),
            Self::Search(command) => command.run(shop),
            Self::Install(command) => command.run(shop),
            Self::Update(command) => command.run(shop),
            Self::Pin(command) => command.run(shop),
            Self::Unpin(command) => command.run(shop),
            Self::Remove(command) => command.run(shop),
            Self::List(command) => command.run(shop),
            Self::Policy(command) => command.run(shop),
            Self::Mount(command) => command.run(shop),
            Self::Store(command) => command.run(shop),
            Self::Saves(command) => command.run(shop),
            Self::Key(command) => command.run(shop),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn from_session(sandpit_session::Failure { status, diagnostics }: sandpit_session::Failure) -> Failure {
    Failure { status, diagnostics }
}

/// The shop of this user's home. Opening it reads no file.
pub fn open() -> Result<Shop> {
    #[repr(align(64))]
    struct Aligned<T: ?Sized>(T);
    static STOCK: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/stock.cart")));
    Shop::new(&sandpit_session::home(), Stock::new(Bytes::new(&STOCK.0))?)
}
