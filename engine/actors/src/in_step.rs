//! Runs children so that every console that plays the same frames sees the same mail in the same frame.
//!
//! There are no threads. Before each frame the children that are ready take turns, a slice each, until the frame's steps
//! are spent. Where exactly a slice ends depends on the form and on the collector, but the steps of a whole turn do not.
//! So a child is credited a whole slice each time, and its turn counts as over in the slice that its last step falls in.

use std::collections::VecDeque;

use crate::hosted::Hosted;
use crate::pool::SLICE;

/// About four milliseconds.
const STEPS_PER_FRAME: u64 = 16 * SLICE;

impl Hosted {
    /// Gives the children their share of one frame, if the host keeps them [in step](crate::ActorHost::is_in_step).
    pub fn run_in_step(&mut self) {
        let system = self.worker.system.clone();
        if !system.is_in_step || system.pool.is_held() {
            return;
        }
        self.worker.ring_alarms();
        let mut ready = VecDeque::new();
        let mut spent = 0;
        loop {
            self.worker.hand_over();
            ready.extend(system.pool.take_ready());
            let Some(child) = ready.pop_front_if(|_| spent < STEPS_PER_FRAME) else { break };
            spent += child.run_in_step(&mut self.worker);
        }
        system.pool.put_ready(ready.into());
    }
}
