//! Threads for work that blocks. They are started when needed, and end when there has been none for a while.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const LINGER: Duration = Duration::from_secs(2);

type Job = Box<dyn FnOnce() + Send>;

/// Jobs start in the order given, and no more than `width` run at once.
pub(crate) struct Lane {
    width: usize,
    state: Mutex<State>,
    job_came: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    threads: usize,
}

impl Lane {
    pub fn new(width: usize) -> Arc<Lane> {
        Arc::new(Lane { width, state: Mutex::default(), job_came: Condvar::new() })
    }

    pub fn run(self: &Arc<Self>, job: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
        let mut state = self.state.lock();
        if !self.job_came.notify_one() && state.threads < self.width {
            let lane = self.clone();
            std::thread::Builder::new().name("outside".into()).spawn(move || lane.work())?;
            state.threads += 1;
        }
        state.waiting.push_back(Box::new(job));
        Ok(())
    }

    fn work(&self) {
        let mut state = self.state.lock();
        loop {
            if let Some(job) = state.waiting.pop_front() {
                parking_lot::MutexGuard::unlocked(&mut state, job);
            } else if self.job_came.wait_for(&mut state, LINGER).timed_out() && state.waiting.is_empty() {
                state.threads -= 1;
                return;
            }
        }
    }
}
