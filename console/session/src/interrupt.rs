//! Lets Ctrl-C end a program in good order, so that its saves and recordings are finished.

use parking_lot::Mutex;
use sandpit_machine::Interrupter;
use std::sync::Once;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How long a frame has to end by itself, before it is cut off.
const GRACE: Duration = Duration::from_millis(200);
/// What shells report for a command that Ctrl-C ended, and for one whose reader has gone.
const CTRL_C: u8 = 130;
pub(crate) const BROKEN_PIPE: u8 = 141;

/// The exit status that has been asked for, or 0.
static ASKED: AtomicU8 = AtomicU8::new(0);
/// A signal comes to the process, so it is meant for the machine that was started last.
static RUNNING: Mutex<Option<Interrupter>> = Mutex::new(None);

pub(crate) fn aim_at(machine: Interrupter) {
    *RUNNING.lock() = Some(machine);
}

/// This costs a thread, so a program with nothing to finish does without, and Ctrl-C simply ends it.
pub(crate) fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        #[cfg(not(target_family = "wasm"))]
        let _ = ctrlc::set_handler(ask_to_end);
        crate::terminal::outlast_closing();
    });
}

/// Asked a second time, it ends the process there and then.
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page has no signals"))]
pub(crate) fn ask_to_end() {
    if ASKED.swap(CTRL_C, Ordering::Relaxed) != 0 {
        std::process::exit(CTRL_C.into());
    }
    std::thread::sleep(GRACE);
    at_once(CTRL_C);
}

/// Ends the run, for a program that is in charge of this one and has gone.
pub fn hang_up() {
    at_once(BROKEN_PIPE);
}

pub(crate) fn at_once(status: u8) {
    // Ctrl-C ends the reader too, and is then still the cause.
    _ = ASKED.compare_exchange(0, status, Ordering::Relaxed, Ordering::Relaxed);
    RUNNING.lock().iter().for_each(Interrupter::interrupt);
}

/// Does `work`, and says whether that ended before `limit`, when the machine is interrupted.
pub(crate) fn within(limit: Duration, machine: Interrupter, work: impl FnOnce()) -> bool {
    let (working, done) = mpsc::channel::<()>();
    let watchdog = std::thread::spawn(move || {
        let is_late = done.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
        is_late.then(|| machine.interrupt()).is_none()
    });
    work();
    drop(working);
    watchdog.join().unwrap_or(false)
}

/// Whoever is told yes should finish the run.
pub fn is_asked() -> bool {
    status().is_some()
}

pub(crate) fn status() -> Option<u8> {
    Some(ASKED.load(Ordering::Relaxed)).filter(|&status| status != 0)
}
