//! How much a mod, and the actors that it starts, may write to the terminal.

use crate::{Cx, Halt, Result};
use parking_lot::Mutex;
use std::sync::Arc;

/// This many bytes may come in a burst, and a little of that is forgiven in each frame.
const MAX_PRINTED: usize = 4 << 20;
const PRINTED_PER_FRAME: usize = 64 << 10;

/// How much of what has been printed is still held against its writer.
#[derive(Clone, Debug, Default)]
pub(super) struct Printed(usize);

impl Printed {
    /// Says whether there is room for a line. A short one counts as longer, since it costs as much to write.
    fn admit(&mut self, bytes: usize) -> bool {
        let total = self.0 + bytes.max(64);
        self.0 = total.min(MAX_PRINTED);
        total <= MAX_PRINTED
    }

    pub fn forgive(&mut self) {
        self.0 = self.0.saturating_sub(PRINTED_PER_FRAME);
    }
}

/// What all the children of one mod have printed, as a host slot of each. The mod's own count is apart from this, or its
/// fate would depend on other threads.
#[derive(Clone, Default)]
pub struct Chatter(Arc<Mutex<Printed>>);

impl Chatter {
    pub fn admit(&self, bytes: usize) -> bool {
        self.0.lock().admit(bytes)
    }

    /// For each frame.
    pub fn forgive(&self) {
        self.0.lock().forgive();
    }
}

impl Cx<'_> {
    /// Halts a mod, or a mod's child, that floods the terminal.
    pub fn charge_output(&mut self, bytes: usize) -> Result<()> {
        let has_room = match self.realm() {
            0 => self.host_ref::<Chatter>().is_none_or(|chatter| chatter.admit(bytes)),
            realm => self.vm().realm_mut(realm).printed.admit(bytes),
        };
        if has_room { Ok(()) } else { Err(self.halt(Halt::Other("printed too much, too fast".into()))) }
    }
}
