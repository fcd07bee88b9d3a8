//! The time as a game reads it. It goes on from a state, and for a game that is played in step it counts frames.

use crate::Host;
use parking_lot::Mutex;
use sandpit_vm::portable::{Damaged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// In step, each reading takes this long, so that a loop that waits for the clock ends.
const SECONDS_PER_READING: f64 = 1e-6;

pub(crate) struct GameClock {
    host: Arc<dyn Host>,
    frames: Arc<AtomicU64>,
    /// Present if the game is in step: the date at which `$clock` read nothing.
    first_date: Option<f64>,
    reading: Mutex<Reading>,
}

/// What the clock adds to the host's time, or to the frames.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    seconds: f64,
    /// The sixtieths that passed before the game asked for frames.
    waited: u32,
}

impl GameClock {
    pub fn new(host: Arc<dyn Host>, frames: Arc<AtomicU64>, first_date: Option<f64>) -> GameClock {
        GameClock { host, frames, first_date, reading: Mutex::default() }
    }

    pub fn is_in_step(&self) -> bool {
        self.first_date.is_some()
    }

    pub fn first_date(&self) -> Option<f64> {
        self.first_date
    }

    fn seconds_of_frames(&self, waited: u32) -> f64 {
        (self.frames.load(Ordering::Relaxed) + u64::from(waited)) as f64 / 60.0
    }

    /// What timers go by.
    pub fn now(&self) -> f64 {
        if self.is_in_step() { self.seconds_of_frames(self.reading.lock().waited) } else { self.host.now() }
    }

    /// What `$clock` gives.
    pub fn read(&self) -> f64 {
        let now = self.now();
        let mut reading = self.reading.lock();
        reading.seconds += if self.is_in_step() { SECONDS_PER_READING } else { 0.0 };
        now + reading.seconds
    }

    pub fn date(&self) -> f64 {
        self.first_date.map_or_else(|| self.host.date(), |first| first + self.read())
    }

    pub fn wait_a_sixtieth(&self) {
        self.reading.lock().waited += 1;
    }

    /// As a clock that is in step would have it.
    pub fn reading(&self) -> Reading {
        let reading = *self.reading.lock();
        if self.is_in_step() {
            reading
        } else {
            Reading { seconds: self.read() - self.seconds_of_frames(0), waited: 0 }
        }
    }

    /// For going back. Only a clock that is in step does.
    pub fn put_back(&self, reading: Reading) {
        if self.is_in_step() {
            *self.reading.lock() = reading;
        }
    }

    /// For a state, once its frames have been set.
    pub fn go_on_from(&self, reading: Reading) -> Result<(), Damaged> {
        let seconds = reading.seconds + self.seconds_of_frames(reading.waited) - self.host.now();
        *self.reading.lock() = if self.is_in_step() { reading } else { Reading { seconds, waited: 0 } };
        require(reading.seconds.is_finite(), "its clock is malformed")
    }
}
