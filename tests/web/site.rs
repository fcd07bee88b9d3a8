//! The site: its library, links, indexes, and working offline.

use crate::browser::{Browser, ESCAPE};
use crate::server::Server;
use crate::{COUNTER, at_site, count_to, game, wait_for_line, write_mod};
use sandpit_test_support::{console, repository};
use std::sync::atomic::Ordering;

#[test]
fn it_is_under_twelve_megabytes() {
    let files = std::fs::read_dir(repository("target/web/site")).unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!((1_000_000..12_000_000).contains(&size), "{size}");
}

#[test]
fn the_library_is_drawn_and_a_bundled_game_plays_offline_and_goes_on_where_it_was_left() {
    let console = console!();
    let (browser, server) =
        (Browser::chromium(&console.path(""), "--enable-unsafe-swiftshader"), Server::start(&console.path("")));
    browser.prepare(
        "const draw = WebGL2RenderingContext.prototype.drawElements, row = new Uint8Array(4000)
        window.colours = new Set()
        WebGL2RenderingContext.prototype.drawElements = function (...parts) {
          draw.apply(this, parts)
          if (colours.size > 20) return
          this.readPixels(0, this.canvas.height * 0.6, 1000, 1, this.RGBA, this.UNSIGNED_BYTE, row)
          new Uint32Array(row.buffer).forEach(colour => colours.add(colour))
        }",
    );
    browser.load(&server.address(""));
    browser.sees("Wick").wait_until("colours.size > 20");
    browser.points_at("mouse", "Moth").points_at("mouse", "Play").is_in("playing");
    browser.wait_until("navigator.serviceWorker.controller");

    server.is_down.store(true, Ordering::Relaxed);
    browser.devtools("Network.clearBrowserCache", serde_json::json!({}));
    browser.load(&server.address(""));
    browser.picks("Moth").picks("Continue").is_in("playing").tap(ESCAPE).sees("Workshop");
}

#[test]
fn a_link_asks_before_it_installs_and_an_address_before_it_is_fetched() {
    let console = game("", COUNTER);
    let (browser, server) = at_site(&console);
    let share = |what: &str| {
        console.run(&format!("share {what} --site {}", server.address(""))).exits(0).stdout.trim().to_owned()
    };
    let link = share("game");
    browser.visit(&link[..link.len() - 20]);
    browser.sees("damaged or cut short").picks("Close");
    browser.visit(&link);
    browser.sees("Install game?").picks("Install").is_in("playing");
    count_to(&browser, 1);

    console.write("big/pit.toml", "package = 'big'\nversion = '1.0.0'");
    console.write("big/main.ce", "print('big')\n$frame({update() { if ($input.pressed('a')) $env.get('HOME') }})");
    console.run("pack big -o big.cart").exits(0);
    browser.visit(&share(&server.address("files/big.cart")));
    browser.sees("Fetch this?");
    assert!(!server.was_asked_for("big.cart"));
    browser.picks("Fetch").sees("$env").picks("Allow and install").sees("Leave game?").picks("Leave");
    wait_for_line(&browser, "big");
    browser.visit(&server.address("#play=game"));
    browser.picks("Leave").sees("Continue").picks("Play");
    wait_for_line(&browser, "loaded 1");
}

#[test]
fn what_is_too_large_for_a_link_is_told_to_go_by_its_address() {
    let moth = repository("assets/games/moth");
    let shared =
        console!().run_args(["share".as_ref(), moth.as_os_str(), "--site".as_ref(), "https://example.org/".as_ref()]);
    shared.exits(3).says(&["at most 64000", "any web host"]);
}

#[test]
fn an_index_is_browsed_and_the_whole_home_moves_to_another_browser() {
    let console = game("", COUNTER);
    std::fs::create_dir(console.path("index")).unwrap();
    console.run("pack game -o index/game.cart").exits(0);
    write_mod(&console, "extra", "print('extra')");
    console.run("pack extra -o index/extra.cart").exits(0);
    console.run("publish index").exits(0);
    let (browser, server) = at_site(&console);
    browser.visit(&server.address(&format!("#from={}", server.address("files/index/"))));
    browser
        .picks("Fetch")
        .sees("2 of 2")
        .picks("G")
        .picks("Install")
        .sees("Install game?")
        .picks("Install")
        .sees("Installed game");
    browser.visit(&server.address("#play=game"));
    browser.is_in("playing");
    count_to(&browser, 1);
    browser
        .tap(ESCAPE)
        .picks("Your files")
        .picks("Download them all")
        .wait_for_download(&console.path("sandpit-files.zip"));

    // Another port is another site, with a home of its own.
    let other = Server::start(&console.path(""));
    browser.load(&other.address(""));
    browser.picks("Files").picks_file("Load a download", &console.path("sandpit-files.zip")).picks("Replace");
    browser.picks("game").picks("Play");
    wait_for_line(&browser, "loaded 1");
}
