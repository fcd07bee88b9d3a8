//! Slow work that the window must stay alive through. On a desktop it gets a thread. A browser has none to give, so there it
//! runs between two pictures, and lets the page go on whenever it would wait.

use sandpit_page::IN_BROWSER;
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::task::{Context, Waker};
use std::time::Duration;

const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// The compiler's limits on nesting are set for a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static WAITING: RefCell<Vec<Pin<Box<dyn Future<Output = ()>>>>> = const { RefCell::new(Vec::new()) };
}

/// Takes each of a browser's jobs as far as it can go. True if one has ended.
pub fn run_waiting_jobs() -> bool {
    let mut jobs = WAITING.take();
    let before = jobs.len();
    jobs.retain_mut(|job| job.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    let has_ended = jobs.len() < before;
    WAITING.with_borrow_mut(|begun_meanwhile| begun_meanwhile.splice(..0, jobs).for_each(drop));
    has_ended
}

pub struct Job<T>(Option<Receiver<T>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start_waiting(async { work() })
    }

    /// For work that may download. A browser begins it again each time that something which it lacked has come.
    pub fn start_downloading(mut work: impl FnMut() -> T + Send + 'static) -> Self {
        Self::start_waiting(async move {
            loop {
                if let Some(outcome) = sandpit_page::attempt(&mut work) {
                    return outcome;
                }
                let arrivals = sandpit_page::arrivals();
                while sandpit_page::arrivals() == arrivals {
                    sandpit_page::next_turn().await;
                }
            }
        })
    }

    pub fn start_waiting(work: impl Future<Output = T> + Send + 'static) -> Self {
        let (report, outcome) = mpsc::channel();
        let work = async move { _ = report.send(work.await) };
        if IN_BROWSER {
            WAITING.with_borrow_mut(|jobs| jobs.push(Box::pin(work)));
        } else {
            // With no thread the sender is dropped, and the job is over with no outcome.
            _ = std::thread::Builder::new()
                .name("job".into())
                .stack_size(STACK_BYTES)
                .spawn(|| pollster::block_on(work));
        }
        Self(Some(outcome))
    }

    /// The result, once. Until then the screen keeps being drawn.
    pub fn poll(&mut self, context: &egui::Context) -> Option<T> {
        let outcome = self.0.as_ref()?.try_recv();
        if let Err(TryRecvError::Empty) = outcome {
            context.request_repaint_after(LOOK_AGAIN);
            return None;
        }
        context.request_repaint();
        self.0 = None;
        outcome.ok()
    }

    /// Only for a job that waits for nothing itself.
    pub fn wait(&mut self) -> Option<T> {
        let outcome = self.0.take()?;
        if IN_BROWSER {
            run_waiting_jobs();
            return outcome.try_recv().ok();
        }
        outcome.recv().ok()
    }

    pub fn is_over(&self) -> bool {
        self.0.is_none()
    }
}
