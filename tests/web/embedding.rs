//! A page inside another site's.

use crate::browser::{Browser, DOWN_ARROW, ESCAPE};
use crate::server::Server;
use crate::{COUNTER, KEEP_PRINTED, browser_for, count_to, game};
use serde_json::json;

fn enter_frame(browser: &Browser, state: &str) {
    browser.post("/frame", json!({"id": 0}));
    browser.wait_until(&format!("document.body.dataset.state == '{state}'"));
}

#[test]
fn it_asks_for_a_click_saves_and_leaves_the_site_alone() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    let server = Server::start(&console.path(""));
    let frame =
        format!("<iframe src='http://localhost:{}/files/index.html' width=640 height=360></iframe>", server.port);
    console.write("site.html", frame + "<p>The site's own text</p><div style='height: 400vh'></div>");
    let site = server.address("files/site.html");
    for visit in 1..=2 {
        browser.visit(&site);
        enter_frame(&browser, "waiting");
        browser.post("/execute/sync", json!({"script": KEEP_PRINTED, "args": []}));
        browser.click("#go");
        count_to(&browser, visit);
    }

    for key in [DOWN_ARROW, ESCAPE, DOWN_ARROW, DOWN_ARROW, ESCAPE] {
        browser.tap(key);
    }
    browser.wait_until("document.body.dataset.state == 'playing'");
    browser.post("/frame/parent", json!({}));
    browser.click("p");
    assert_eq!(browser.value("scrollY"), 0);
    enter_frame(&browser, "menu");
    assert_eq!(browser.value("document.hasFocus()"), false);
}
