//! A page's save, through all that a browser can do to it.

use crate::browser::{Browser, ESCAPE};
use crate::{COUNTER, KEEP_PRINTED, browser_for, count_to, game, wait_for_line};
use sandpit_test_support::Console;
use serde_json::{Value, json};

const NO_LOCKS: &str = "Object.defineProperty(navigator, 'locks', {value: undefined})";
const IDENTITY: &str = "JSON.parse(document.getElementById('game').text).identity";

/// Runs a script that has the `store` of the page's files, and gives what the request that it ends with finds.
fn in_store(browser: &Browser, script: &str) -> Value {
    browser.value(&format!(
        "new Promise(done => indexedDB.open('sandpit homes').onsuccess = ({{target}}) => {{
          const store = target.result.transaction('files', 'readwrite').objectStore('files'), request = {script}
          store.transaction.oncomplete = () => done(request.result)
        }})"
    ))
}

#[track_caller]
fn opens_with(browser: &Browser, console: &Console, count: &str) {
    browser.open(&console.path("index.html"));
    wait_for_line(browser, &format!("loaded {count}"));
}

#[test]
fn it_survives_a_reload_damage_and_a_refused_write() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    opens_with(&browser, &console, "null");
    count_to(&browser, 1);
    count_to(&browser, 2);
    opens_with(&browser, &console, "2");

    let keys: Vec<[String; 2]> = serde_json::from_value(in_store(&browser, "store.getAllKeys()")).unwrap();
    let [home, save] = keys.iter().find(|[_, path]| path.ends_with(".save")).unwrap();
    let path = json!(format!("{}/9.save", save.rsplit_once('/').unwrap().0));
    in_store(
        &browser,
        &format!("store.put({{path: {path}, written: 1, bytes: new Uint8Array(40)}}, ['{home}', {path}])"),
    );
    opens_with(&browser, &console, "2");
    browser.sees("has a save that cannot be read");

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
fn the_newest_tab_has_the_save_with_locks_or_without() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    let open_tab = |script: &str, count: u32| {
        let tab = browser.new_tab();
        browser.prepare(&format!("{KEEP_PRINTED}\n{script}"));
        opens_with(&browser, &console, &if count == 0 { "null".into() } else { count.to_string() });
        count_to(&browser, count + 1);
        tab
    };
    let first = open_tab("", 0);
    open_tab("", 1);
    open_tab(NO_LOCKS, 2);
    open_tab(NO_LOCKS, 3);
    browser.go_to_tab(&first);
    browser.is_in("elsewhere").click("#go");
    wait_for_line(&browser, "loaded 4");
}

#[test]
fn a_tab_whose_files_were_refused_stays_open_for_them_to_be_downloaded() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    let first = browser.new_tab();
    browser.prepare(KEEP_PRINTED);
    opens_with(&browser, &console, "null");
    browser.value("(IDBObjectStore.prototype.put = () => { throw Error('full') }, 0)");
    count_to(&browser, 1);
    browser.wait_until("standing.innerText.includes('full')");
    browser.new_tab();
    browser.open(&console.path("index.html"));
    browser.go_to_tab(&first);
    browser.wait_until("standing.innerText.includes('no storage')");
    browser
        .tap(ESCAPE)
        .picks("Your files")
        .picks("Download them all")
        .wait_for_download(&console.path("game-files.zip"));
}

#[test]
fn a_tab_that_missed_the_handing_over_writes_over_nothing() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    browser.prepare(NO_LOCKS);
    opens_with(&browser, &console, "null");
    browser.value(&format!(
        "new Promise(done => indexedDB.open('sandpit homes').onsuccess = ({{target}}) =>
          target.result.transaction('owners', 'readwrite').objectStore('owners').put('another', {IDENTITY}).onsuccess = () => done())"
    ));
    count_to(&browser, 1);
    browser.is_in("elsewhere");
    opens_with(&browser, &console, "null");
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
    browser.sees("forgets an embedded");
    count_to(&browser, 1);
    browser
        .tap(ESCAPE)
        .picks("Your files")
        .picks("Download them all")
        .wait_for_download(&console.path("game-files.zip"));
    browser.tap(ESCAPE).picks("Resume");
    count_to(&browser, 2);

    browser.tap(ESCAPE).picks("Your files").picks_file("Load a download", &console.path("game/main.ce"));
    browser.sees("cannot load main.ce: it is not a zip").picks("Close");
    browser.picks_file("Load a download", &console.path("game-files.zip")).picks("Replace");
    wait_for_line(&browser, "loaded 1");
    opens_with(&browser, &console, "1");
}

#[test]
fn what_a_page_of_the_first_release_stored_is_taken_over() {
    let console =
        game("[settings.level]\ntype = 'integer'\ndefault = 1", &format!("print('level', $settings.level)\n{COUNTER}"));
    let browser = browser_for(&console);
    let page = String::from_utf8(console.read("index.html")).unwrap();
    let details = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    console.write("blank.html", format!("<script id=game type=application/json>{details}</script>"));
    browser.visit(&format!("file://{}", console.path("blank.html").display()));
    browser.value(&format!(
        "new Promise(done => indexedDB.open('sandpit', 1).onupgradeneeded = ({{target}}) => {{
          const store = target.result.createObjectStore('games')
          store.put(new Uint8Array(40), [{IDENTITY}, 'save'])
          store.put(new Uint8Array({FIRST_RELEASES_SAVE:?}), [{IDENTITY}, 'backup'])
          store.put({{level: 4, 'console volume': 0.25}}, [{IDENTITY}, 'settings'])
          target.onsuccess = () => done()
        }})"
    ));
    opens_with(&browser, &console, "2");
    wait_for_line(&browser, "level 4");
    count_to(&browser, 3);
    opens_with(&browser, &console, "3");
    browser.tap(ESCAPE).picks("Picture and sound").sees("Volume: 50%");
}

/// `count` is 2.
const FIRST_RELEASES_SAVE: &[u8] = &[
    83, 80, 87, 69, 66, 83, 65, 86, 69, 1, 0, 0, 1, 5, 99, 111, 117, 110, 116, 2, 2, 4, 0, 161, 248, 203, 55, 184, 162,
    61, 143, 121, 86, 189, 190, 160, 21, 212, 28, 140, 17, 54, 31, 11, 189, 160, 171, 71, 128, 163, 42, 37, 166, 223,
];
