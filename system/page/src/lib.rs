//! What a web page gives the console that runs in it.
//!
//! In a browser the console is a WASI program with one thread. The page supplies its files and its clocks, so most code cannot
//! tell. All else that the page offers is a device: a file under `/page`, whose other side is `console/web-export/page/`.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// A constant, and not a `cfg`, so that both sides of each branch are checked in every build.
pub const IN_BROWSER: bool = cfg!(target_family = "wasm");

/// The page hands each file that is put here to the player, as a download.
pub const DOWNLOADS: &str = "/downloads";

/// What the player drops or picks is copied beneath here, each time to a new folder. It is gone at the next visit.
pub const INBOX: &str = "/inbox";

pub fn open(device: &str) -> io::Result<File> {
    File::options().read(true).write(true).open(format!("/page/{device}"))
}

/// The page hears of it at once. It refuses nothing.
pub fn send(device: &str, bytes: impl AsRef<[u8]>) {
    _ = std::fs::write(format!("/page/{device}"), bytes);
}

pub fn receive(device: &str) -> Vec<u8> {
    std::fs::read(format!("/page/{device}")).unwrap_or_default()
}

#[derive(Clone, Copy)]
pub enum Choice {
    File,
    Folder,
    /// A folder to work in, which is copied among the player's projects.
    Project,
}

/// Opens the browser's own picker. What the player picks is copied in, and comes from [`chosen`].
pub fn ask_for(choice: Choice) {
    let kind = match choice {
        Choice::File => "file",
        Choice::Folder => "folder",
        Choice::Project => "project",
    };
    send("picker", kind);
}

pub fn chosen() -> Option<PathBuf> {
    String::from_utf8(receive("picker")).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
}

thread_local! {
    static HAS_PUT_OFF: Cell<bool> = const { Cell::new(false) };
}

/// What a web address holds. Nothing in a page can wait, so the first call starts the download and fails with
/// [`ErrorKind::WouldBlock`]. Work that may download is run by [`attempt`].
pub fn fetch(address: &str) -> io::Result<File> {
    send("address", address);
    let fetched = File::open("/page/download");
    if fetched.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
        HAS_PUT_OFF.set(true);
    }
    fetched
}

/// `None` if the work has asked for a download that has not come. It is worth another attempt when [`arrivals`] has grown.
pub fn attempt<T>(work: impl FnOnce() -> T) -> Option<T> {
    HAS_PUT_OFF.set(false);
    let outcome = work();
    (!HAS_PUT_OFF.get()).then_some(outcome)
}

/// A mark that changes whenever a download ends, well or badly.
pub fn arrivals() -> Vec<u8> {
    receive("arrivals")
}

/// Lets the page go on, until the console's next turn.
pub async fn next_turn() {
    let mut has_waited = false;
    std::future::poll_fn(
        |_| if std::mem::replace(&mut has_waited, true) { ().into() } else { std::task::Poll::Pending },
    )
    .await
}
