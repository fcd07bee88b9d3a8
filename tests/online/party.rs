//! Consoles that run side by side, and a bad network to put between them.

use sandpit_test_support::{Console, Outcome, console, repository};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

/// Long enough for a machine that is busy with much else.
const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub fn until<T>(what: &str, report: impl Fn() -> String, mut condition: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = condition() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "waited in vain until {what}\n{}", report());
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A console with a small game in `game/`.
pub fn with_game(program: &str) -> Console {
    let console = console!();
    let manifest = "package = 'game'\nversion = '1.0.0'\n[screen]\nwidth = 64\nheight = 48
        [settings.speed]\ntype = 'integer'\ndefault = 1\nmin = 1\nmax = 9";
    console.write("game/pit.toml", manifest).write("game/main.ce", program);
    console
}

pub fn write_mod(console: &Console, name: &str, game: &str, source: &str) {
    let manifest = format!("package = '{name}'\nversion = '1.0.0'\n[mod]\ngame = '{game}'");
    console.write(&format!("{name}/pit.toml"), manifest).write(&format!("{name}/main.ce"), source);
}

/// A headless console. It does not outlive its test.
pub struct Running<'c> {
    console: &'c Console,
    process: Child,
}

impl<'c> Running<'c> {
    pub fn start(console: &'c Console, line: &str) -> Self {
        Self::start_with(console, line, &[])
    }

    pub fn start_with(console: &'c Console, line: &str, environment: &[(&str, &str)]) -> Self {
        let log = |name| File::create(console.path(name)).unwrap();
        let mut command = console.command();
        command.args(line.split_whitespace()).args(["--headless", "--screenshot", "end.png", "--stats", "stats.json"]);
        let process = command.envs(environment.iter().copied()).stdout(log("stdout")).stderr(log("stderr")).spawn();
        Self { console, process: process.unwrap() }
    }

    /// Hosts on a free port of loopback, and gives the invitation too.
    pub fn host(console: &'c Console, line: &str) -> (Self, String) {
        let host = Self::start(console, &format!("play {line} --host 127.0.0.1:0"));
        let invitation = host.invitation();
        (host, invitation)
    }

    pub fn invitation(&self) -> String {
        let said = self.says("sandpit join ").text("stderr");
        said.split("sandpit join ").nth(1).unwrap().lines().next().unwrap().trim_matches('\'').into()
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(&self.console.read(file)).into()
    }

    #[track_caller]
    pub fn says_times(&self, times: usize, part: &str) -> &Self {
        let has_said = || {
            let said = self.text("stderr");
            (said.matches(part).count() >= times && said.ends_with('\n')).then_some(())
        };
        until(&format!("it says {part:?}"), || self.text("stderr"), has_said);
        self
    }

    #[track_caller]
    pub fn says(&self, part: &str) -> &Self {
        self.says_times(1, part)
    }

    #[track_caller]
    pub fn prints(&self, part: &str) -> &Self {
        until(&format!("it prints {part:?}"), || self.text("stderr"), || self.text("stdout").find(part));
        self
    }

    /// The lowest that it has not opened.
    pub fn next_descriptor(&self) -> usize {
        let is_open = |number: &usize| std::fs::read_link(format!("/proc/{}/fd/{number}", self.process.id())).is_ok();
        (0..).take_while(is_open).count()
    }

    pub fn limit_descriptors(&self, limit: usize) {
        let arguments = [format!("--pid={}", self.process.id()), format!("--nofile={limit}:")];
        Outcome::of(Command::new("prlimit").args(arguments)).exits(0);
    }

    pub fn signal(&self, name: &str) {
        signal(&self.process, name);
    }

    #[track_caller]
    pub fn exits(mut self, status: i32) -> Outcome {
        let console = self.console;
        let said = || String::from_utf8_lossy(&console.read("stderr")).into();
        let ended = until("it ends", said, || self.process.try_wait().unwrap());
        Outcome { status: ended.code(), stdout: self.text("stdout"), stderr: self.text("stderr") }.exits(status)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn signal(process: &Child, name: &str) {
    assert!(Command::new("bash").args(["-c", &format!("kill -{name} {}", process.id())]).status().unwrap().success());
}

pub fn stat(console: &Console, name: &str) -> u64 {
    serde_json::from_slice::<serde_json::Value>(&console.read("stats.json")).unwrap()["online"][name].as_u64().unwrap()
}

/// See `relay.py`.
pub struct Relay {
    process: Child,
    said: BufReader<ChildStdout>,
    pub address: String,
}

impl Relay {
    pub fn before(host: &str, round_trip_ms: u32, loss: f32) -> Relay {
        let mut command = Command::new("python3");
        command.arg(repository("tests/online/relay.py")).arg(host.rsplit(':').next().unwrap());
        command.args([round_trip_ms.to_string(), loss.to_string()]);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut relay = Relay { said: BufReader::new(process.stdout.take().unwrap()), process, address: String::new() };
        relay.address = format!("127.0.0.1:{}", relay.numbers()[0]);
        relay
    }

    fn numbers(&mut self) -> Vec<u32> {
        let mut line = String::new();
        self.said.read_line(&mut line).unwrap();
        line.split_whitespace().map(|number| number.parse().unwrap()).collect()
    }

    /// How many packets it passed on in order, passed on out of order, and dropped.
    pub fn finish(mut self) -> Vec<u32> {
        signal(&self.process, "TERM");
        self.numbers()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
