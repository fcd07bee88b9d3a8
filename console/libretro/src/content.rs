//! Starts what the frontend has loaded, with the mods beside it, as `sandpit play` would.

use crate::frontend::Frontend;
use crate::options::Options;
use sandpit_cart::Bytes;
use sandpit_powers::{Compiler, Native, failure, lineup};
use sandpit_report::Diagnostic;
use sandpit_session::{Builder, Built, Failure, Launch, RunOptions, Session, Wanted};
use sandpit_shop::{ModChoice, Shop, Stock, Target};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What is played when the core is started with no content.
const BUNDLED_GAME: &str = "moth";

struct Content {
    shop: Shop,
    game: String,
    mods: PathBuf,
}

impl Builder for Content {
    fn build(&mut self, wanted: &Wanted) -> Result<Built, Failure> {
        let wants_mods = match wanted {
            Wanted::Chosen => true,
            Wanted::Recorded(names) => !names.is_empty(),
            Wanted::None => false,
        };
        let choice = ModChoice { shared_folder: wants_mods.then(|| self.mods.clone()), ..ModChoice::default() };
        let prepared = self.shop.builds().prepare(&Target::Play(self.game.clone()), &choice).map_err(failure)?;
        Ok(Built { lineup: lineup(&prepared.game, prepared.mods)?, warnings: prepared.warnings })
    }
}

fn shop_in(home: &Path) -> sandpit_shop::Result<Shop> {
    #[repr(align(64))]
    struct Aligned<T: ?Sized>(T);
    static STOCK: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/stock.cart")));
    Shop::new(home, Stock::new(Bytes::new(&STOCK.0))?)
}

/// A frontend picks files, so a package's folder is picked by its manifest.
fn package_at(path: &Path) -> Result<PathBuf, Diagnostic> {
    let mut path = std::path::absolute(path).map_err(sandpit_session::files::cannot_read(path))?;
    if path.ends_with("pit.toml") {
        path.pop();
    }
    Ok(path)
}

pub fn start(frontend: Frontend, path: Option<&Path>) -> Result<(Session, Options), Failure> {
    let package = path.map(package_at).transpose()?;
    let beside = package.as_deref().and_then(Path::parent).map(Path::to_owned);
    let home = frontend.save_folder().or(beside.clone()).map_or_else(sandpit_session::home, |it| it.join("sandpit"));
    let shop = shop_in(&home).map_err(failure)?;
    let mut content = Content {
        shop: shop.clone(),
        game: package.map_or(BUNDLED_GAME.into(), |package| package.to_string_lossy().into_owned()),
        mods: beside.as_ref().unwrap_or(&home).join("mods"),
    };
    let options = Options::declare(frontend, &content.build(&Wanted::Chosen)?.lineup);
    let mut session = Session::start(Launch {
        home,
        assignments: options.assignments(),
        extensions: vec![Arc::new(Compiler(shop.clone())), Arc::new(Native { shop, program: frontend.core_file() })],
        is_guest: true,
        ..Launch::new(content, RunOptions { language: Some(frontend.language()), ..RunOptions::default() })
    })?;
    session.wait_for_frames();
    Ok((session, options))
}
