//! Drives a real headless Chromium, through `chromedriver` and the WebDriver protocol.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Far longer than anything takes, so that only a real fault runs it out.
const PATIENCE: Duration = Duration::from_secs(90);
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

pub const ESCAPE: &str = "\u{e00c}";
pub const ENTER: &str = "\u{e007}";
pub const DOWN_ARROW: &str = "\u{e015}";
pub const RIGHT_ARROW: &str = "\u{e014}";

pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    session: String,
}

impl Browser {
    /// `scratch` is a folder for its profile and downloads.
    pub fn start(scratch: &Path) -> Self {
        let spawned = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = spawned.expect("chromedriver is installed; ci/test installs it");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut browser = Self { driver, agent, session: format!("http://127.0.0.1:{}/session", port.unwrap()) };

        let quiet =
            "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update";
        let mut arguments: Vec<_> =
            format!("--headless --window-size=1000,700 {quiet}").split(' ').map(String::from).collect();
        arguments.push(format!("--user-data-dir={}", scratch.join("profile").display()));
        // Chromium does not start as root with its sandbox on.
        arguments.extend(is_root(scratch).then(|| "--no-sandbox".into()));
        let options = json!({"args": arguments, "prefs": {"download.default_directory": scratch}});
        let made = browser.post("", json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options}}}));
        browser.session += &format!("/{}", made["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut answer: Value = serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap();
        assert!(response.status().is_success(), "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }

    /// Runs a script in each page before the page's own, to watch or stand in for what a test cannot reach.
    pub fn prepare(&self, script: &str) {
        self.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": script}));
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": parameters}));
    }

    pub fn visit(&self, address: &str) {
        self.post("/url", json!({"url": address}));
    }

    /// Opens a page from the disk, and waits until its game has started.
    pub fn open(&self, page: &Path) {
        self.visit(&format!("file://{}", page.display()));
        self.wait_until("document.body.dataset.state != 'loading'");
    }

    #[track_caller]
    pub fn value(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        let began = Instant::now();
        while self.value(&format!("Boolean({condition})")) != true {
            let seen = || self.value("[document.body.dataset.state, document.body.innerText, window.printed]");
            assert!(began.elapsed() < PATIENCE, "it never came about that {condition}: {}", seen());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    pub fn wait_for_download(&self, file: &Path) {
        let began = Instant::now();
        while !file.exists() {
            assert!(began.elapsed() < PATIENCE, "{} never came", file.display());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Gives the new tab's handle.
    pub fn new_tab(&self) -> Value {
        let tab = self.post("/window/new", json!({"type": "tab"}))["handle"].take();
        self.go_to_tab(&tab);
        tab
    }

    pub fn go_to_tab(&self, tab: &Value) {
        self.post("/window", json!({"handle": tab}));
    }

    pub fn tap(&self, key: &str) {
        let strokes = json!([{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]);
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}));
    }

    fn find(&self, selector: &str) -> Value {
        self.post("/element", json!({"using": "css selector", "value": selector}))
    }

    /// Presses a `"mouse"` or `"touch"` pointer this far to the right of an element's middle, and lets go.
    pub fn press(&self, pointer: &str, selector: &str, x: i32) {
        let moves = json!([
            {"type": "pointerMove", "origin": self.find(selector), "x": x, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        let source =
            json!({"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": moves});
        self.post("/actions", json!({"actions": [source]}));
    }

    pub fn click(&self, selector: &str) {
        self.press("mouse", selector, 0);
    }

    pub fn choose_file(&self, selector: &str, file: &Path) {
        self.post(&format!("/element/{}/value", self.find(selector)[ELEMENT].as_str().unwrap()), json!({"text": file}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.session).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}

/// Whether root made this folder, and so is running the test.
#[cfg(unix)]
fn is_root(made: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&made.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
