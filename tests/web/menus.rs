//! The page's pause menu and crash report.

use crate::browser::{DOWN_ARROW, ENTER, ESCAPE, RIGHT_ARROW};
use crate::{EXPORT, browser_for, game, wait_for_line};

fn levels(most: u32) -> String {
    format!("[settings.level]\ntype = 'integer'\ndefault = 1\nmin = 1\nmax = {most}")
}

#[test]
fn arrows_work_the_menu_restart_asks_and_a_setting_that_no_longer_fits_is_not_shown() {
    let console = game(&levels(5), "print('level', $settings.level)\n$frame({update() {}})");
    let (browser, page) = (browser_for(&console), console.path("index.html"));
    browser.open(&page);
    for key in [ESCAPE, DOWN_ARROW, DOWN_ARROW, DOWN_ARROW, RIGHT_ARROW, RIGHT_ARROW] {
        browser.tap(key);
    }
    browser.click("#restart");
    browser.tap(ENTER);
    browser.wait_until("!question.open && menu.open && !printed.includes('level 3')");
    for key in [ENTER, RIGHT_ARROW, ENTER] {
        browser.tap(key);
    }
    wait_for_line(&browser, "level 3");

    console.write("game/pit.toml", format!("package = 'game'\nversion = '1.1.0'\n{}", levels(2)));
    console.run(EXPORT).exits(0);
    browser.open(&page);
    wait_for_line(&browser, "level 1");
    assert_eq!(browser.value("document.querySelector('#settings label:last-child input').value"), "1");
}

#[test]
fn the_games_own_key_leaves_a_report_open_and_a_closed_one_comes_back() {
    let console = game("", "$frame({update() { if ($input.pressed('a')) disrupt 'fell' }})");
    let browser = browser_for(&console);
    browser.open(&console.path("index.html"));
    browser.tap(" ");
    browser.wait_until("menu.innerText.includes('fell')");
    browser.tap(" ");
    assert_eq!(browser.value("menu.open && document.body.dataset.state"), "crashed");
    browser.tap(ESCAPE);
    browser.wait_until("!menu.open");
    browser.click("#pause");
    browser.wait_until("menu.open && menu.innerText.includes('fell')");
}
