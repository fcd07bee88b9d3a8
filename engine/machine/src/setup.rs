//! What a machine is given by whoever runs it.

use crate::{InStep, Lineup, Rejection, Replay, SaveState, Start, Terminal};
use sandpit_actors::Hosted;
use sandpit_cart::{Cart, Grant, Provider, SettingValue};
use sandpit_devices::save::{MemorySaves, SaveStore};
use sandpit_report::Diagnostic;
use sandpit_vm::{Binding, Import, Vm};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// Values by package and setting. Any that is absent, or that its setting does not take, has its default.
pub type Settings = BTreeMap<String, BTreeMap<String, SettingValue>>;

/// Time, threads and somewhere to print.
pub trait Host: Terminal {
    /// Seconds since some moment in the past, on a clock that never goes back.
    fn now(&self) -> f64;
    /// The same, counting only the time in which this thread has had a processor.
    fn processor_time(&self) -> f64 {
        self.now()
    }
    /// Unix seconds.
    fn date(&self) -> f64;
    fn cores(&self) -> usize;
    /// Runs `work` on a new thread, or says that there are none.
    fn spawn(&self, work: Box<dyn FnOnce() + Send>) -> bool;
    /// Tells the user that an actor other than the game's has disrupted. Any thread may call it.
    fn report(&self, disruption: Diagnostic);
    /// Writes out whatever has been printed and is still held back.
    fn flush(&self) {}
}

/// A power that a console links beyond the engine's own: the outside, native code, providers, debugging.
pub trait Extension: Send + Sync {
    fn bindings(&self) -> &'static [Binding] {
        &[]
    }

    /// Readies the game's VM. Its world holds the units of `lineup`, and nothing has run yet.
    fn boot(&self, _vm: &mut Vm, _actors: &Hosted, _lineup: &Lineup) {}

    /// What `use("native:…")` gives or why it cannot be loaded, if this extension loads providers.
    fn provide(&self, _provider: &Provider) -> Option<Result<Import, String>> {
        None
    }

    /// Builds a text for `$compile`, if this extension has a compiler. The cart's first unit is the program.
    fn compile(&self, _source: &str, _grants: &[Grant]) -> Option<Result<Cart, Rejection>> {
        None
    }
}

pub trait Saves: SaveStore {
    /// Says which game and mods run together, at the start and whenever that changes.
    fn line_up(&mut self, _lineup: &Lineup) {}

    /// Writes now whatever is not written yet.
    fn flush(&mut self) {}

    /// For a save that has been loaded, as it was then.
    fn missing_mods(&self, _owner: &str) -> MissingMods {
        MissingMods::default()
    }
}

/// The mods that a save has been played with, and that are not in the lineup.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MissingMods {
    /// Those that were there when it was last stored.
    pub lately: Vec<String>,
    pub ever: Vec<String>,
}

impl Saves for MemorySaves {}

pub struct Setup {
    pub host: Arc<dyn Host>,
    /// A replay never touches these.
    pub saves: Box<dyn Saves>,
    pub extensions: Vec<Arc<dyn Extension>>,
    /// Overrides what policy allows the game, its mods and its guests.
    pub max_steps: Option<u64>,
    /// Collects at every chance, and verifies the heap each time.
    pub gc_stress: bool,
    /// Interprets even the units that policy lets be compiled.
    pub interprets: bool,
    /// Keeps what rewinding needs.
    pub rewinds: bool,
    /// Keeps what finding a guilty mod needs. A live game is rescued from one, and a trial can be asked about its fault.
    pub rescues: bool,
    /// How long a call may work before it returns with the machine [busy](crate::Machine::busy). A host that gives some
    /// has pauses between frames, and should [say so](crate::Machine::rest).
    pub patience: Option<Duration>,
    /// Records even a program that has no frames. A game is always recorded.
    pub records: bool,
    /// Lets an edit of function bodies be swapped in. A replay of the run then no longer plays as the run did.
    pub grafts: bool,
    /// For a game that is played together with other consoles, by [`Machine::step`](crate::Machine::step).
    pub in_step: Option<InStep>,
}

impl Setup {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self {
            host,
            saves: Box::new(MemorySaves::default()),
            extensions: Vec::new(),
            max_steps: None,
            gc_stress: false,
            interprets: false,
            rewinds: false,
            rescues: false,
            patience: None,
            records: false,
            grafts: false,
            in_step: None,
        }
    }
}

pub enum Beginning<'r> {
    Fresh(Start),
    /// Goes on from a state, whose seed stands in for the start's. The start's settings are laid over its own.
    State(Start, &'r SaveState),
    /// Plays a replay. Nothing has an effect outside the machine, even after the replay's end.
    Replay(&'r Replay),
    /// The same, with some of its mods, to see whether a fault comes about by itself.
    Trial(&'r Replay),
    /// Replays the input of this console's last run in silence, and then goes on live.
    Resume(&'r Replay),
}
