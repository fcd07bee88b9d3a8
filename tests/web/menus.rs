//! The console's own menus, in an exported page.

use crate::browser::{DOWN_ARROW, ENTER, ESCAPE, RIGHT_ARROW};
use crate::{COUNTER, EXPORT, browser_for, game, wait_for_line};

fn levels(most: u32) -> String {
    format!("[settings.level]\ntype = 'integer'\ndefault = 1\nmin = 1\nmax = {most}")
}

#[test]
fn arrows_work_the_menu_restart_asks_and_a_setting_that_no_longer_fits_is_not_shown() {
    let console = game(&levels(5), "print('level', $settings.level)\n$frame({update() {}})");
    let (browser, page) = (browser_for(&console), console.path("index.html"));
    browser.open(&page);
    browser.tap(ESCAPE).sees("Resume").types(&[DOWN_ARROW, ENTER, RIGHT_ARROW, RIGHT_ARROW].concat()).sees("Level: 3");
    browser.tap(ESCAPE).picks("Restart").sees("Restart the game?").tap(ENTER).sees("Resume");
    assert_eq!(browser.value("printed.includes('level 3')"), false);
    browser.types(&[ENTER, RIGHT_ARROW, ENTER].concat());
    wait_for_line(&browser, "level 3");

    console.write("game/pit.toml", format!("package = 'game'\nversion = '1.1.0'\n{}", levels(2)));
    console.run(EXPORT).exits(0);
    browser.open(&page);
    wait_for_line(&browser, "level 1");
    browser.tap(ESCAPE).picks("Settings").sees("Level: 1");
}

#[test]
fn a_key_that_is_remapped_stays_so_and_the_games_own_key_leaves_a_report_open() {
    let console = game("", &COUNTER.replace("$save.set(", "if ($save.get('count') == 1) disrupt 'fell'\n$save.set("));
    let (browser, page) = (browser_for(&console), console.path("index.html"));
    browser.open(&page);
    browser.tap(ESCAPE).picks("Controls").picks("A, KEYBOARD").sees("Press a key").tap("m").sees("A, KEYBOARD, M");
    browser.open(&page);
    browser.tap("m");
    wait_for_line(&browser, "counted 1");
    browser.types("m ").sees("fell").tap(ESCAPE).sees("fell");
    assert_eq!(browser.value("document.body.dataset.screen"), "Crashed");
}

#[test]
fn a_game_that_ends_can_be_played_again() {
    let console = game("", "print('began')\n$frame({update() { if ($input.pressed('a')) $stop() }})");
    let browser = browser_for(&console);
    browser.open(&console.path("index.html"));
    browser.tap("z").is_in("ended").click("#go");
    browser.is_in("playing").wait_until("printed.filter(line => line == 'began').length == 2");
}
