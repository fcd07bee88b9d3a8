//! Slow work on a thread of its own, so that the window stays alive.

use std::thread::{self, JoinHandle};
use std::time::Duration;

const LOOK_AGAIN: Duration = Duration::from_millis(50);

pub struct Job<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        // The compiler's limits on nesting are set for a main thread's stack.
        Self(thread::Builder::new().name("job".into()).stack_size(8 << 20).spawn(work).ok())
    }

    /// The result, once. Until then the screen keeps being drawn.
    pub fn poll(&mut self, context: &egui::Context) -> Option<T> {
        if self.0.as_ref()?.is_finished() {
            context.request_repaint();
            return self.wait();
        }
        context.request_repaint_after(LOOK_AGAIN);
        None
    }

    pub fn wait(&mut self) -> Option<T> {
        self.0.take()?.join().ok()
    }

    pub fn is_over(&self) -> bool {
        self.0.is_none()
    }
}
