//! On every WebAssembly target ggrs asks JavaScript for the date, through js-sys, which panics under WASI. Nothing else that
//! Sandpit builds uses js-sys, so the workspace puts this in its place.

use std::time::{Duration, SystemTime};

pub struct Date(Duration);

impl Date {
    pub fn new_0() -> Date {
        Date(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    /// Milliseconds since 1970.
    pub fn get_time(&self) -> f64 {
        self.0.as_millis() as f64
    }
}
