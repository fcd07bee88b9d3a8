//! Runs the window's [`Console`] in a web page: the same menus, bindings and pace as on a desktop.
//!
//! The page calls `turn` for each of the display's frames. All else goes through the devices of [`sandpit_page`].

pub mod archive;
mod earlier_pages;
mod events;
mod menu_input;
mod outline;
mod page;
mod painter;
mod status;
mod storage_page;

pub use earlier_pages::take_over_from_earlier_page;

use page::Page;
use sandpit_cart::Bytes;
use sandpit_report::Diagnostic;
use sandpit_session::Session;
use sandpit_window::{Console, Stage};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What a page has to show.
pub trait Contents {
    /// The console as it is when the page has just loaded.
    fn open(&self) -> Result<Console, Vec<Diagnostic>>;

    fn replay(&self, file: &Path) -> Result<Session, Vec<Diagnostic>>;

    /// Acts on what follows the `#` in the page's address.
    fn follow_link(&self, _stage: &mut Stage, _fragment: &str) {}
}

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
}

pub fn run(contents: impl Contents + 'static) {
    PAGE.set(Some(Page::new(Rc::new(contents))));
}

/// The game that the page was exported with, if it was.
pub fn exported_cart() -> Option<Bytes> {
    std::fs::read("/export/game.cart").ok().map(Bytes::from)
}

/// `late_ms` is how long ago the display's frame began.
// SAFETY: nothing else in the program has this name.
#[expect(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn turn(late_ms: f64) {
    let now = Instant::now();
    let late = Duration::try_from_secs_f64(late_ms / 1000.0).unwrap_or_default();
    PAGE.with_borrow_mut(|page| page.iter_mut().for_each(|page| page.turn(now.checked_sub(late).unwrap_or(now))));
}
