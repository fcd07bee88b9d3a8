//! `export --target web`, and its pages in a real browser. Run `ci/web` first, to build the runtime.

mod browser;
mod embedding;
mod exporting;
mod menus;
mod phones;
mod playing;
mod saving;

use browser::Browser;
use sandpit_test_support::{Console, console};
use serde_json::json;

/// A package called `game`, with more of its manifest.
fn game(manifest: &str, main: &str) -> Console {
    let console = console!();
    console.write("game/pit.toml", format!("package = 'game'\nversion = '1.0.0'\n{manifest}"));
    console.write("game/main.ce", main);
    console
}

const EXPORT: &str = "export game -o index.html --target web";
const KEEP_PRINTED: &str = "window.printed = []; console.log = console.warn = line => printed.push(line)";

/// Exports the game, and starts a browser that keeps what pages print.
fn browser_for(console: &Console) -> Browser {
    console.run(EXPORT).exits(0);
    let browser = Browser::start(&console.path(""));
    browser.prepare(KEEP_PRINTED);
    browser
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
