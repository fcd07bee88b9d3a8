//! A page's save, through all that a browser can do to it.

use crate::browser::{Browser, ESCAPE};
use crate::{COUNTER, KEEP_PRINTED, browser_for, count_to, game, wait_for_line};
use sandpit_test_support::Console;
use serde_json::Value;

const NO_LOCKS: &str = "Object.defineProperty(navigator, 'locks', {value: undefined})";

/// Runs a script that has the page's `store` and `identity`, and gives what the request that it ends with finds.
fn in_store(browser: &Browser, script: &str) -> Value {
    browser.value(&format!(
        "new Promise(done => indexedDB.open('sandpit').onsuccess = ({{target}}) => {{
          const store = target.result.transaction('games', 'readwrite').objectStore('games')
          const identity = JSON.parse(document.getElementById('game').text).identity, request = {script}
          store.transaction.oncomplete = () => done(request.result)
        }})"
    ))
}

#[track_caller]
fn opens_with(browser: &Browser, console: &Console, count: &str) {
    browser.open(&console.path("index.html"));
    wait_for_line(browser, &format!("loaded {count}"));
}

fn open_tab(browser: &Browser, console: &Console, script: &str, count: &str) -> Value {
    let tab = browser.new_tab();
    browser.prepare(KEEP_PRINTED);
    browser.prepare(script);
    opens_with(browser, console, count);
    tab
}

/// A tab that has lost the focus waits for a key.
fn return_to(browser: &Browser, tab: &Value) {
    browser.go_to_tab(tab);
    browser.tap("q");
}

#[test]
fn it_survives_a_reload_damage_and_a_refused_write() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    opens_with(&browser, &console, "null");
    count_to(&browser, 1);
    count_to(&browser, 2);
    opens_with(&browser, &console, "2");

    in_store(&browser, "store.put(new Uint8Array(40), [identity, 'save'])");
    opens_with(&browser, &console, "2");
    browser.wait_until("printed.join().includes('set aside')");
    opens_with(&browser, &console, "2");
    assert_eq!(in_store(&browser, "store.getAllKeys()").to_string().matches("unreadable").count(), 1);

    browser.value(
        "(window.put = IDBObjectStore.prototype.put, IDBObjectStore.prototype.put = () => { throw Error('full') }, 0)",
    );
    count_to(&browser, 3);
    browser.wait_until("standing.innerText.includes('full')");
    browser.value("(IDBObjectStore.prototype.put = put, 0)");
    browser.wait_until("standing.hidden");
    opens_with(&browser, &console, "3");
}

#[test]
fn a_second_tab_saves_once_the_first_has_gone() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    let first = open_tab(&browser, &console, "", "null");
    let second = open_tab(&browser, &console, "", "null");
    count_to(&browser, 1);
    browser.wait_until("standing.innerText.includes('open in another tab')");
    browser.go_to_tab(&first);
    browser.visit("about:blank");
    browser.go_to_tab(&second);
    browser.wait_until("standing.hidden");
    opens_with(&browser, &console, "1");
}

#[test]
fn without_locks_no_tab_writes_over_another_unasked() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    let first = open_tab(&browser, &console, NO_LOCKS, "null");
    open_tab(&browser, &console, NO_LOCKS, "null");
    count_to(&browser, 1);
    while in_store(&browser, "store.count([identity, 'save'])") == 0 {}

    return_to(&browser, &first);
    count_to(&browser, 1);
    count_to(&browser, 2);
    browser.wait_until("standing.innerText.includes('Another tab has saved')");
    open_tab(&browser, &console, NO_LOCKS, "1");

    return_to(&browser, &first);
    browser.tap(ESCAPE);
    browser.click("#keep-this-save");
    browser.wait_until("standing.hidden");
    opens_with(&browser, &console, "2");
}

#[test]
fn it_can_be_carried_away_where_safari_would_forget_it() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    browser.prepare(
        "Object.defineProperty(navigator, 'vendor', {value: 'Apple Computer, Inc.'})
        const origins = location.ancestorOrigins
        Object.getPrototypeOf(origins)[Symbol.iterator] = () => ['https://example.org'].values()",
    );
    opens_with(&browser, &console, "null");
    browser.wait_until("printed.join().includes('forgets an embedded')");
    count_to(&browser, 1);
    browser.tap(ESCAPE);
    browser.click("#save summary");
    browser.click("#download-save");
    browser.wait_for_download(&console.path("game.save"));
    browser.click("#resume");
    count_to(&browser, 2);

    browser.tap(ESCAPE);
    browser.choose_file("#save-file", &console.path("game/main.ce"));
    browser.wait_until("menu.innerText.includes('main.ce: This is not a save of this game.')");
    browser.choose_file("#save-file", &console.path("game.save"));
    browser.wait_until("question.open");
    browser.click("#yes");
    wait_for_line(&browser, "loaded 1");
    opens_with(&browser, &console, "1");
}
