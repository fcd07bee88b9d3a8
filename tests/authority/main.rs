//! Endowments, through the real binary. Each rule has a case that it allows and one that it refuses.

mod compiling;
mod debugging;
mod declared;
mod environment;
mod files;
mod flow;
mod grants;
mod handles;
#[cfg(unix)]
mod limits;
mod network;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod providers;
#[cfg(unix)]
mod scopes;
#[cfg(unix)]
mod serial;
mod server;

use sandpit_test_support::{Console, Outcome};

/// Put before every program, on one line so that line numbers hold.
///
/// `attempt(f)` prints what `f` returns, or the kind of its disruption. `in_turn(makers)` makes and runs each requestor
/// once the last has ended, and prints its result, or the kind of its disruption or failure.
const HELPERS: &str = "function attempt(f) { try { print(f()) } disruption (e) { print(e.kind) } }; \
    function in_turn(makers, at = 0) { \
      if (at == length(makers)) return null; \
      def next = (result, reason) => { print(result ?? reason.kind); in_turn(makers, at + 1) }; \
      try { makers[at]()(next) } disruption (e) { next(null, e) } \
    }; ";

trait Scenes {
    /// Writes the package `game`, with more lines for its manifest.
    fn game(&self, manifest: &str, source: &str) -> &Self;
    /// Writes a module package, with more lines for its manifest.
    fn library(&self, name: &str, manifest: &str, source: &str) -> &Self;
    /// Lets carts have the actor endowments and these. Scopes are relative to the home, so `../data` is `data`.
    fn cart_policy(&self, grants: &[&str], more: &str) -> &Self;
    fn develop(&self, source: &str) -> Outcome;
    fn play(&self, grants: &[&str], source: &str) -> Outcome;
}

impl Scenes for Console {
    fn game(&self, manifest: &str, source: &str) -> &Self {
        self.write("game/pit.toml", format!("package = \"game\"\nversion = \"1.0.0\"\n{manifest}\n"));
        self.write("game/main.ce", format!("{HELPERS}{source}"))
    }

    fn library(&self, name: &str, manifest: &str, source: &str) -> &Self {
        self.write(&format!("{name}/pit.toml"), format!("package = \"{name}\"\nversion = \"1.0.0\"\n{manifest}\n"));
        self.write(&format!("{name}/main.cm"), source)
    }

    fn cart_policy(&self, grants: &[&str], more: &str) -> &Self {
        let grants = [grants, &["$self", "$overling", "$receiver", "$start", "$stop", "$delay"]].concat();
        self.write("home/policy.toml", format!("[cart]\ngrant = {grants:?}\n{more}\n"))
    }

    fn develop(&self, source: &str) -> Outcome {
        self.game("", source).run("run game")
    }

    fn play(&self, grants: &[&str], source: &str) -> Outcome {
        self.cart_policy(grants, "").game("", source).run("play ./game --headless")
    }
}

/// Joins expected lines.
fn lines(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Property tests are seeded, and each case starts the console.
fn few_cases(cases: u32) -> proptest::prelude::ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(4);
    proptest::prelude::ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
