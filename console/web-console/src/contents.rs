//! What the page opens on, and where its links lead.

use crate::platform::Browser;
use egui::{FontData, FontDefinitions, FontFamily};
use sandpit_backstage::Backstage;
use sandpit_browser::Contents;
use sandpit_cart::{Bytes, Cart};
use sandpit_launcher::Launcher;
use sandpit_powers::failure;
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, RunOptions, Session, files};
use sandpit_shop::{ModChoice, Shop, Stock, Target};
use sandpit_web_export::link::Link;
use sandpit_window::menus::Message;
use sandpit_window::{Console, Stage};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

/// The page reads its whole home at each start, and every save in the workshop leaves a build there.
const LARGEST_STORE: u64 = 32 << 20;

#[derive(Default)]
pub struct WholeConsole {
    /// That of the console which is open.
    launcher: RefCell<Option<Rc<Launcher>>>,
}

fn backstage() -> Result<Backstage, Failure> {
    #[repr(align(64))]
    struct Aligned<T: ?Sized>(T);
    static STOCK: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/stock.cart")));
    let shop = Stock::new(Bytes::new(&STOCK.0)).and_then(|stock| Shop::new(&sandpit_session::home(), stock));
    let shop = shop.map_err(failure)?.with_exported(sandpit_browser::exported_cart());
    Ok(Backstage { shop, platform: &Browser })
}

/// Those that egui has by default on a desktop.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("code", epaint_default_fonts::HACK_REGULAR), ("prose", epaint_default_fonts::UBUNTU_LIGHT)] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "prose".into()]);
    fonts.families.insert(FontFamily::Proportional, vec!["prose".into(), "code".into()]);
    fonts
}

fn play_exported(backstage: &Backstage, cart: Bytes, options: RunOptions) -> Result<Session, Failure> {
    let unreadable = |cause: &dyn std::fmt::Display| Diagnostic::error(format!("cannot start this game: {cause}"));
    let game = Cart::open(cart.clone()).map_err(|cause| unreadable(&cause))?;
    sandpit_browser::take_over_from_earlier_page(game.plan().map_err(|cause| unreadable(&cause))?)?;
    let target = Target::Exported { cart, mods: "/export/mods".into() };
    Session::start(backstage.launch_of(target, ModChoice { installed: true, ..ModChoice::default() }, options))
}

impl WholeConsole {
    fn console(&self) -> Result<Console, Failure> {
        let backstage = backstage()?;
        let upkeep = backstage.shop.upkeep();
        if upkeep.size().is_ok_and(|size| size.bytes > LARGEST_STORE) {
            // It only makes the next start quicker.
            _ = upkeep.forget_builds();
        }
        let session =
            sandpit_browser::exported_cart().map(|cart| play_exported(&backstage, cart, RunOptions::default()));
        let launcher = Rc::new(Launcher::new(backstage.shop.clone(), backstage));
        self.launcher.replace(Some(launcher.clone()));
        let console = Console::new(sandpit_session::home(), session.transpose()?, Some(launcher));
        console.context().set_fonts(fonts());
        Ok(console)
    }

    fn follow(&self, stage: &mut Stage, fragment: &str) -> Result<(), Diagnostic> {
        let Some(launcher) = self.launcher.borrow().clone() else { return Ok(()) };
        match Link::read(fragment)? {
            Link::Cart(cart) => {
                let file = Path::new(sandpit_page::INBOX).join("link.cart");
                files::keep(&file, &cart)?;
                launcher.offer_cart(stage, &file);
            }
            Link::Address(address) => launcher.offer_download(stage, &address),
            Link::Play(name) => launcher.play(stage, &name),
            Link::Join(invitation) => launcher.offer_invitation(stage, &invitation),
        }
        Ok(())
    }
}

impl Contents for WholeConsole {
    fn open(&self) -> Result<Console, Vec<Diagnostic>> {
        self.console().map_err(|failure| failure.diagnostics)
    }

    fn replay(&self, file: &Path) -> Result<Session, Vec<Diagnostic>> {
        let backstage = backstage().map_err(|failure| failure.diagnostics)?;
        let options = RunOptions { replay: Some(file.into()), ..RunOptions::default() };
        match sandpit_browser::exported_cart() {
            Some(cart) => play_exported(&backstage, cart, options).map_err(|failure| failure.diagnostics),
            None => backstage.play(&sandpit_session::read_replay(file).map_err(|it| vec![it])?.game.name, options),
        }
    }

    fn follow_link(&self, stage: &mut Stage, fragment: &str) {
        if let Err(report) = self.follow(stage, fragment) {
            stage.open(Message { title: "This link cannot be opened".into(), reports: vec![report] });
        }
    }
}
