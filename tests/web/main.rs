//! The site, and the pages of `export --target web`, in real browsers. Run `ci/web` first, to build them.

mod browser;
mod embedding;
mod exporting;
mod making;
mod menus;
mod modding;
#[cfg(all(target_os = "linux", feature = "online"))]
mod online;
mod phones;
mod playing;
mod saving;
mod server;
mod site;

use browser::Browser;
use sandpit_test_support::{Console, console};
use serde_json::json;
use server::Server;
use std::sync::Arc;

/// A package called `game`, with more of its manifest.
fn game(manifest: &str, main: &str) -> Console {
    let console = console!();
    console.write("game/pit.toml", format!("package = 'game'\nversion = '1.0.0'\n{manifest}"));
    console.write("game/main.ce", main);
    console
}

const EXPORT: &str = "export game -o index.html --target web --sealed";
const KEEP_PRINTED: &str = "window.printed = []; console.log = console.warn = line => printed.push(line)";

/// Exports the game, and starts a browser that keeps what pages print.
fn browser_for(console: &Console) -> Browser {
    console.run(EXPORT).exits(0);
    let browser = Browser::start(&console.path(""));
    browser.prepare(KEEP_PRINTED);
    browser
}

/// Serves the site and the console's folder, and opens the library.
fn at_site(console: &Console) -> (Browser, Arc<Server>) {
    let (browser, server) = (Browser::start(&console.path("")), Server::start(&console.path("")));
    browser.prepare(KEEP_PRINTED);
    browser.load(&server.address(""));
    (browser, server)
}

fn write_mod(console: &Console, name: &str, source: &str) {
    console.write(&format!("{name}/pit.toml"), format!("package = '{name}'\nversion = '1.0.0'\n[mod]\ngame = 'game'"));
    console.write(&format!("{name}/main.ce"), source);
}

fn pixels(browser: &Browser) -> Vec<u8> {
    let read = "[...(it => it.getContext('2d').getImageData(0, 0, it.width, it.height).data)(document.querySelector('canvas'))]";
    serde_json::from_value(browser.value(read)).unwrap()
}

#[track_caller]
fn wait_for_line(browser: &Browser, line: &str) {
    browser.wait_until(&format!("printed.includes({})", json!(line)));
}

const COUNTER: &str = "print('loaded', $save.get('count'))
$frame({update() {
  if (!$input.pressed('a')) return
  $save.set('count', ($save.get('count') ?? 0) + 1)
  print('counted', $save.get('count'))
}})";

fn count_to(browser: &Browser, count: u32) {
    browser.tap("z");
    wait_for_line(browser, &format!("counted {count}"));
}
