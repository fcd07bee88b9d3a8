//! Drives a real headless browser through the WebDriver protocol.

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
pub const CONTROL: &str = "\u{e009}";
pub const END: &str = "\u{e010}";
pub const F7: &str = "\u{e037}";

pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    session: String,
}

impl Browser {
    /// Chromium with no WebGL, which spares the processor. `scratch` is a folder for its profile and downloads.
    pub fn start(scratch: &Path) -> Self {
        Self::chromium(scratch, "--disable-gpu --disable-3d-apis")
    }

    pub fn chromium(scratch: &Path, flags: &str) -> Self {
        let quiet = "--disable-quic --no-first-run --disable-background-networking --disable-component-update";
        let mut arguments: Vec<_> =
            format!("--headless --window-size=1300,900 {quiet} {flags}").split(' ').map(String::from).collect();
        arguments.push(format!("--user-data-dir={}", scratch.join("profile").display()));
        // Chromium does not start as root with its sandbox on.
        arguments.extend(is_root(scratch).then(|| "--no-sandbox".into()));
        let options = json!({"args": arguments, "prefs": {
            "download.default_directory": scratch,
            "profile.default_content_setting_values.automatic_downloads": 1,
        }});
        Self::driven_by(Command::new("chromedriver"), "successfully on port ", json!({"goog:chromeOptions": options}))
    }

    pub fn firefox(scratch: &Path) -> Self {
        let mut driver = Command::new(sandpit_test_support::repository("target/peers/gecko/bin/geckodriver"));
        driver.arg("--profile-root").arg(scratch).env("HOME", scratch);
        let options = json!({"binary": "/usr/bin/firefox-esr", "args": ["-headless"]});
        Self::driven_by(driver, "Listening on 127.0.0.1:", json!({"moz:firefoxOptions": options}))
    }

    /// The driver prints `before_port` and then the port that it has taken.
    fn driven_by(mut command: Command, before_port: &str, capabilities: Value) -> Self {
        let mut driver = command.arg("--port=0").stdout(Stdio::piped()).spawn().expect("ci/test installs the driver");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once(before_port)?.1.trim_end_matches('.').to_owned()));
        std::thread::spawn(|| lines.for_each(drop));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut browser = Self { driver, agent, session: format!("http://127.0.0.1:{}/session", port.unwrap()) };
        let made = browser.post("", json!({"capabilities": {"alwaysMatch": capabilities}}));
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
        self.load(&format!("file://{}", page.display()));
    }

    pub fn load(&self, address: &str) {
        self.visit(address);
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
            let seen = self.value("[document.body.dataset.state, document.body.innerText, window.printed?.slice(-30)]");
            assert!(began.elapsed() < PATIENCE && seen[0] != "failed", "it never came about that {condition}: {seen}");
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

    #[track_caller]
    pub fn is_in(&self, state: &str) -> &Self {
        self.wait_until(&format!("document.body.dataset.state == '{state}'"));
        self
    }

    /// Waits for the menus to say this, as a screen reader is told of them.
    #[track_caller]
    pub fn sees(&self, words: &str) -> &Self {
        self.wait_until(&format!("outline.textContent.includes({})", json!(words)));
        self
    }

    /// The control whose words are these, or else start so.
    #[track_caller]
    fn control(&self, words: &str) -> String {
        let all = "[...outline.querySelectorAll(':not([role=note], [role=alert])')]";
        let words = json!(words);
        let found = format!(
            "({all}.find(it => it.textContent == {words}) ?? {all}.find(it => it.textContent.startsWith({words})))"
        );
        self.wait_until(&found);
        found
    }

    /// Presses a control as a screen reader does, which also reaches one that is scrolled out of sight.
    #[track_caller]
    pub fn picks(&self, words: &str) -> &Self {
        self.value(&format!("{}.click()", self.control(words)));
        self.settle()
    }

    /// Presses a control with a `"mouse"` or a `"touch"` pointer.
    #[track_caller]
    pub fn points_at(&self, pointer: &str, words: &str) -> &Self {
        let id = self.value(&format!("{}.id", self.control(words)));
        self.press(pointer, &format!("#{}", id.as_str().unwrap()), 0);
        self.settle()
    }

    fn settle(&self) -> &Self {
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
        self
    }

    /// Presses the control that opens the browser's picker, and picks a file there.
    #[track_caller]
    pub fn picks_file(&self, words: &str, file: &Path) -> &Self {
        self.value("(picker.click = () => window.isPicking = true, window.isPicking = false)");
        self.picks(words).wait_until("isPicking");
        self.choose_file("#picker", file);
        self
    }

    pub fn drops(&self, file: &Path) -> &Self {
        let data = json!({"items": [], "files": [file], "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.devtools("Input.dispatchDragEvent", json!({"type": kind, "x": 200, "y": 200, "data": data}));
        }
        self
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

    /// Presses the keys, each a character, and then lets them all go.
    pub fn tap(&self, keys: &str) -> &Self {
        self.strike("keyDown", keys);
        self.strike("keyUp", keys)
    }

    /// `how` is `"keyDown"` or `"keyUp"`.
    pub fn strike(&self, how: &str, keys: &str) -> &Self {
        self.act_with_keys(keys.chars().map(|key| json!({"type": how, "value": key})).collect())
    }

    pub fn types(&self, text: &str) -> &Self {
        let strokes = text.chars().flat_map(|key| ["keyDown", "keyUp"].map(|how| json!({"type": how, "value": key})));
        self.act_with_keys(strokes.collect())
    }

    fn act_with_keys(&self, strokes: Vec<Value>) -> &Self {
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}));
        self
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

    fn choose_file(&self, selector: &str, file: &Path) {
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
