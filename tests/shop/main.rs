//! The shop, through the real binary: the gate, packages, carts, installing, mounts, the store and sets of mods.

mod archives;
mod arrivals;
mod carts;
mod dependencies;
mod earlier_homes;
mod editing_policy;
mod exports;
#[cfg(unix)]
mod faults;
mod gate;
mod host;
mod inside;
mod installing;
#[cfg(target_os = "linux")]
mod limits;
mod manifests;
mod mod_assets;
mod mod_sets;
mod mounts;
mod other_systems;
mod proxies;
mod requirements;
mod searching;
mod sharing;
mod site;
mod storage;
mod store;
mod strangers;
mod updates;
mod warnings;

use sandpit_shop::Stock;
use sandpit_test_support::{Console, Outcome};
use serde_json::Value;
use std::process::Command;

/// A game's last line. It keeps the game up for the frame in which its mods load.
const FRAMES: &str = "\n$frame({update() {}})";

trait Packages {
    /// Writes a package in the folder of its name. `manifest` follows its name and version.
    fn versioned(&self, name: &str, version: &str, manifest: &str) -> &Self;
    fn game(&self, name: &str, manifest: &str, source: &str) -> &Self;
    fn library(&self, name: &str, manifest: &str, source: &str) -> &Self;
    /// A mod of `arena` that prints its name. `table` goes in its `[mod]`.
    fn modification(&self, name: &str, table: &str) -> &Self;
    fn ok(&self, line: &str) -> Outcome;
    fn play(&self, line: &str) -> Outcome;
    fn json(&self, line: &str) -> Value;
    fn text(&self, path: &str) -> String;
    /// Adds to the end of the default policy.
    fn add_policy(&self, text: &str) -> &Self;
    /// Runs a command as somebody else would, with a home of their own.
    fn as_user(&self, home: &str, line: &str) -> Outcome;
    /// Runs a command under the limits that a line of shell sets.
    #[cfg(unix)]
    fn limited(&self, limits: &str, line: &str) -> Outcome;
    /// Commits all of a folder, making it a repository if it is not one.
    fn commit(&self, folder: &str) -> &Self;
}

impl Packages for Console {
    fn versioned(&self, name: &str, version: &str, manifest: &str) -> &Self {
        self.write(&format!("{name}/pit.toml"), format!("package = \"{name}\"\nversion = \"{version}\"\n{manifest}\n"))
    }

    fn game(&self, name: &str, manifest: &str, source: &str) -> &Self {
        self.versioned(name, "1.0.0", manifest).write(&format!("{name}/main.ce"), source)
    }

    fn library(&self, name: &str, manifest: &str, source: &str) -> &Self {
        self.versioned(name, "1.0.0", manifest).write(&format!("{name}/main.cm"), source)
    }

    fn modification(&self, name: &str, table: &str) -> &Self {
        self.game(name, &format!("[mod]\ngame = \"arena\"\n{table}"), &format!("print(\"{name}\")"))
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Outcome {
        self.run(line).exits(0)
    }

    fn play(&self, line: &str) -> Outcome {
        self.run(&format!("play {line} --headless --frames 1"))
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        let outcome = self.run(&format!("{line} --json"));
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {outcome:?}"))
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    fn add_policy(&self, text: &str) -> &Self {
        self.ok("policy show");
        self.write("home/policy.toml", self.text("home/policy.toml") + text + "\n")
    }

    fn as_user(&self, home: &str, line: &str) -> Outcome {
        Outcome::of(self.command().env("SANDPIT_HOME", self.path(home)).args(line.split_whitespace()))
    }

    #[cfg(unix)]
    fn limited(&self, limits: &str, line: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_sandpit")]);
        Outcome::of(shell.args(line.split(' ')).current_dir(self.path("")).env("SANDPIT_HOME", self.path("home")))
    }

    fn commit(&self, folder: &str) -> &Self {
        for line in [
            "init -q",
            "add -A",
            "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm change",
        ] {
            Outcome::of(Command::new("git").current_dir(self.path(folder)).args(line.split(' '))).exits(0);
        }
        self
    }
}

trait Shows {
    /// Asserts that standard output holds each of these.
    fn shows(self, parts: &[&str]) -> Self;
    fn is_quiet(&self);
}

impl Shows for Outcome {
    #[track_caller]
    fn shows(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(self.stdout.contains(part), "expected {part:?} in:\n{}", self.stdout);
        }
        self
    }

    #[track_caller]
    fn is_quiet(&self) {
        assert_eq!(self.stderr, "");
    }
}

fn stock() -> Stock {
    Stock::new(std::fs::read(concat!(env!("OUT_DIR"), "/stock.cart")).unwrap().into()).unwrap()
}

fn installed(console: &Console) -> Vec<String> {
    let all = console.json("list");
    let own = all.as_array().unwrap().iter().filter(|found| found["bundled"] == false);
    own.map(|found| format!("{} {}", found["name"].as_str().unwrap(), found["version"].as_str().unwrap())).collect()
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let console = sandpit_test_support::console!();
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let help = console.ok(&format!("{command} --help")).stdout;
        assert!(help.contains("Example"), "`sandpit {command} --help` has no example");
        let listed =
            help.split("Commands:\n").skip(1).flat_map(|list| list.lines().take_while(|line| !line.is_empty()));
        let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
        commands.extend(names.map(|name| format!("{command} {name}")));
    }
}
