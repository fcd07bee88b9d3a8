//! For hosts: starts threads that must not take time from the one that starts them.

use std::thread::Builder;

/// Runs `work` on a new thread, and says whether there is one.
pub fn spawn_aside(thread: Builder, work: impl FnOnce() + Send + 'static) -> bool {
    let leave = way_off_this_core();
    let is_started = thread.spawn(move || (leave(), work())).is_ok();
    std::thread::yield_now();
    is_started
}

/// Linux may leave a new thread on its starter's core while another idles, and then they take turns of 4 ms: a late frame.
#[cfg(target_os = "linux")]
fn way_off_this_core() -> impl FnOnce() + Send {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    let busy = sched_getcpu();
    move || {
        if let Ok(allowed) = sched_getaffinity(None)
            && sched_getcpu() == busy
            && busy < CpuSet::MAX_CPU
        {
            let mut others = allowed;
            others.unset(busy);
            // With no other core this fails, and the thread stays.
            _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn way_off_this_core() -> impl FnOnce() + Send {
    || ()
}
