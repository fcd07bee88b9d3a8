//! Mods in a browser: on the site, and in the page of a game that takes them.

use crate::browser::{Browser, ESCAPE, F7};
use crate::{KEEP_PRINTED, at_site, game, wait_for_line, write_mod};

const VAULT: &str = "def state = {frame: 0, gold: 10}
$mods.expose({state})
$frame({update() {
  state.frame += 1
  if ($input.pressed('a')) print('gold', state.gold + 1)
  if ($input.pressed('b')) print('frame', state.frame)
}})";

#[test]
fn a_dropped_mod_loads_at_once_a_bad_one_is_rescued_from_and_grants_can_be_taken_back() {
    let console = game("", VAULT);
    write_mod(
        &console,
        "thief",
        "print('thief')\n$game.hook('update', next => { if ($input.pressed('x')) $game.api.state.gold = null\n next() })",
    );
    write_mod(&console, "diary", "print('diary', $save.get('days'))");
    write_mod(&console, "tall", &format!("var y = $random.between(1, 2)\nprint({})", ["y"; 3000].join(" + ")));
    console.run("pack game -o game.cart").exits(0);
    console.run("pack thief -o THIEF.CART").exits(0);
    let (browser, _server) = at_site(&console);
    browser
        .picks("Install")
        .picks_file("A cart", &console.path("game.cart"))
        .picks("Install")
        .picks("game")
        .picks("Play");

    browser.is_in("playing").drops(&console.path("tall")).sees("at most 600 links").picks("Close");
    browser.drops(&console.path("THIEF.CART")).picks("Install").is_in("playing");
    wait_for_line(&browser, "thief");
    browser.tap("c").tap("z").sees("thief was unloaded");
    // It takes no answer at first, since the player is still pressing the game's keys.
    browser.wait_until("([...outline.children].find(it => it.textContent == 'Play on')?.click(), document.body.dataset.state == 'playing')");
    browser.tap("z");
    wait_for_line(&browser, "gold 11");

    browser.drops(&console.path("diary")).picks("Install").is_in("playing");
    wait_for_line(&browser, "diary null");
    browser.tap(ESCAPE).picks("Mods").picks("Details").picks("Permissions").picks("Keep saved data");
    browser.wait_until("outline.querySelector('[role=switch]').ariaChecked == 'false'");
    browser.picks("Keep saved data").sees("Allow diary?").picks("Allow");
    browser.wait_until("outline.querySelector('[role=switch]')?.ariaChecked == 'true'");
}

#[test]
fn an_unsigned_drop_gets_nothing_of_another_that_had_its_name() {
    let console = game("", "print('secret', $save.get('secret'))\n$save.set('secret', 7)\n$frame({update() {}})");
    let (browser, server) = at_site(&console);
    browser.sees("Moth").drops(&console.path("game")).sees("Install game?").picks("Install").sees("Installed game");
    browser.visit(&server.address("#play=game"));
    wait_for_line(&browser, "secret null");
    browser.load(&server.address(""));
    browser.sees("Moth").drops(&console.path("game")).picks("Replace").sees("Installed game");
    browser.visit(&server.address("#play=game"));
    wait_for_line(&browser, "secret null");
}

#[test]
fn a_page_carries_its_authors_mod_takes_the_players_and_rewinds() {
    let console = game("", VAULT);
    write_mod(&console, "rich", "$game.api.state.gold = 99");
    write_mod(&console, "richer", "$game.api.state.gold += 900\nprint('richer')");
    console.run("export game -o index.html --target web --mod rich").exits(0);
    console.run("pack richer -o richer.cart").exits(0);
    let browser = Browser::start(&console.path(""));
    browser.prepare(KEEP_PRINTED);
    browser.open(&console.path("index.html"));
    browser.tap("z");
    wait_for_line(&browser, "gold 100");
    browser.drops(&console.path("richer")).sees("cannot read a dropped folder");
    browser.drops(&console.path("richer.cart")).picks("Install");
    wait_for_line(&browser, "richer");
    browser.open(&console.path("index.html"));
    wait_for_line(&browser, "richer");

    let frame = || {
        browser.value("printed.length = 0");
        browser.tap("x").wait_until("printed.length");
        browser.value("Number(printed[0].split(' ')[1])").as_u64().unwrap()
    };
    while frame() < 120 {}
    browser.strike("keyDown", F7).sees("Rewinding").value("new Promise(done => setTimeout(done, 4000))");
    browser.strike("keyUp", F7);
    assert!(frame() < 120);
}
