//! A page inside another site's.

use crate::browser::{Browser, DOWN_ARROW, ESCAPE};
use crate::{COUNTER, KEEP_PRINTED, browser_for, count_to, game};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

/// Serves the page, as `/game`, and at any other path a page that embeds it as a games site does.
fn serve(page: Vec<u8>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let site = format!("<iframe src='http://localhost:{port}/game' width=640 height=360></iframe>");
    let site = (site + "<p>The site's own text</p><div style='height: 400vh'></div>").into_bytes();
    let answer = move |mut stream: TcpStream| {
        let request: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let body = if request.first().is_some_and(|line| line.starts_with("GET /game")) { &page } else { &site };
        _ = stream.write_all(&[b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n", &body[..]].concat());
    };
    // A browser opens connections before it needs them, so none may hold up another.
    std::thread::spawn(move || {
        std::thread::scope(|scope| {
            listener.incoming().flatten().for_each(|stream| drop(scope.spawn(|| answer(stream))))
        });
    });
    port
}

fn enter_frame(browser: &Browser, state: &str) {
    browser.post("/frame", json!({"id": 0}));
    browser.wait_until(&format!("document.body.dataset.state == '{state}'"));
}

#[test]
fn it_asks_for_a_click_saves_and_leaves_the_site_alone() {
    let console = game("", COUNTER);
    let browser = browser_for(&console);
    let site = format!("http://127.0.0.1:{}/", serve(console.read("index.html")));
    for visit in 1..=2 {
        browser.visit(&site);
        enter_frame(&browser, "waiting");
        browser.post("/execute/sync", json!({"script": KEEP_PRINTED, "args": []}));
        browser.click("#invitation");
        count_to(&browser, visit);
    }

    for key in [DOWN_ARROW, ESCAPE, DOWN_ARROW, DOWN_ARROW, ESCAPE] {
        browser.tap(key);
    }
    browser.wait_until("document.body.dataset.state == 'playing'");
    browser.post("/frame/parent", json!({}));
    browser.click("p");
    assert_eq!(browser.value("scrollY"), 0);
    enter_frame(&browser, "waiting");
    assert_eq!(browser.value("document.hasFocus()"), false);
}
