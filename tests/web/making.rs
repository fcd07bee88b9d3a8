//! A game made in the site's workshop, from New to every way of shipping it.

use crate::browser::{CONTROL, END, ENTER};
use crate::{at_site, wait_for_line};
use sandpit_test_support::console;

#[test]
fn it_follows_each_edit_outlasts_the_tab_and_ships_in_every_form() {
    let console = console!();
    let (browser, server) = at_site(&console);
    browser.picks("New game").picks("Stars").sees("Name your game").types("Dusk").tap(ENTER).sees("dusk/main.ce");
    browser.tap(&[CONTROL, END].concat()).types("$delay(() => print(6 * 7), 4)").tap(&[CONTROL, "s"].concat());
    wait_for_line(&browser, "42");
    browser.picks("Save, and run the tests").sees("2 passed, 0 failed");

    browser.load(&server.address(""));
    browser.picks("Dusk").picks("Work on it").picks("Pack a cart");
    for (form, file) in [("A cart", "dusk.cart"), ("A zip", "dusk.zip"), ("A web page", "dusk.html")] {
        browser.picks(form).picks("Close").wait_for_download(&console.path(file));
    }
    for file in ["dusk.cart", "dusk.zip"] {
        console.run(&format!("play {file} --headless --frames 300")).exits(0).prints("42\n");
    }
    browser.value("(navigator.clipboard.writeText = async text => window.copied = text, 0)");
    let link = browser.picks("A link").picks("Copy the link").value("copied");
    browser.open(&console.path("dusk.html"));
    wait_for_line(&browser, "42");
    browser.load(link.as_str().unwrap());
    browser.sees("Install Dusk?").picks("Install");
    wait_for_line(&browser, "42");
}
