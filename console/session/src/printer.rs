//! Standard output for programs. Lines go straight out, until so many come that it pays to gather them.

use crate::interrupt;
use parking_lot::Mutex;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

/// After this many lines, a thread is started to write out what has gathered.
const DIRECT_LINES: u32 = 256;
const LONGEST_DELAY: Duration = Duration::from_millis(10);
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Printer(Arc<Mutex<Pending>>);

#[derive(Default)]
struct Pending {
    bytes: Vec<u8>,
    lines: u32,
    is_gathering: bool,
}

impl Pending {
    fn flush(&mut self) {
        // A reader that has gone, as `head` does, ends the program as it would any other.
        if !self.bytes.is_empty()
            && std::io::stdout().write_all(&self.bytes).is_err_and(|it| it.kind() == ErrorKind::BrokenPipe)
        {
            interrupt::at_once(interrupt::BROKEN_PIPE);
        }
        self.bytes.clear();
    }
}

impl Printer {
    pub fn print(&self, line: &str) {
        let mut pending = self.0.lock();
        pending.bytes.extend_from_slice(line.as_bytes());
        pending.lines = pending.lines.saturating_add(1);
        if pending.lines == DIRECT_LINES {
            let shared = Arc::downgrade(&self.0);
            let keep_flushing = move || {
                while shared.upgrade().map(|pending| pending.lock().flush()).is_some() {
                    std::thread::sleep(LONGEST_DELAY);
                }
            };
            pending.is_gathering = std::thread::Builder::new().spawn(keep_flushing).is_ok();
        }
        if !pending.is_gathering || pending.bytes.len() >= BUFFER_BYTES {
            pending.flush();
        }
    }

    pub fn log(&self, line: &str) {
        self.flush();
        // There is nowhere left to say that standard error has failed.
        _ = std::io::stderr().write_all(line.as_bytes());
    }

    pub fn flush(&self) {
        self.0.lock().flush();
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        self.flush();
    }
}
