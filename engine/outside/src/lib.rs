//! The providers behind `$fs`, `$net`, `$exec`, `$env` and `$device`.
//!
//! A console that has them links [`BINDINGS`] and provides an [`Outside`] to its actors.

mod environment;
mod exec;
mod failure;
mod files;
mod glob;
mod guard;
mod lane;
mod net;
mod options;
mod paths;
mod place;
mod requests;
mod serial;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sandpit_vm::{Array, Binding, Function, Handle, Logical, Text, Value, Whole, bind};

use crate::lane::Lane;

pub const BINDINGS: &[Binding] = sandpit_format::outside_calls!(bind);

/// How many fetches and programs run at once. More wait their turn.
const MAX_RUNNING: usize = 64;

/// One console's way out. Making it touches nothing and starts no thread.
pub struct Outside {
    home: PathBuf,
    environment: environment::Environment,
    ports: Mutex<serial::Ports>,
    /// One thread does all file work, so requests keep their order, and none can race another's checks.
    file_lane: Arc<Lane>,
    wide_lane: Arc<Lane>,
}

impl Outside {
    /// `home` is where the console keeps its policy, keys, store and saves.
    pub fn new(home: &Path) -> Arc<Outside> {
        Arc::new(Outside {
            home: std::path::absolute(home).unwrap_or_else(|_| home.to_owned()),
            environment: environment::Environment::default(),
            ports: Mutex::default(),
            file_lane: Lane::new(1),
            wide_lane: Lane::new(MAX_RUNNING),
        })
    }
}
