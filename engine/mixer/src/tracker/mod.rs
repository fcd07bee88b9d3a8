//! Plays MOD and XM modules.

mod weight;

use std::sync::Arc;

pub use xmrs::prelude::Module;
use xmrsplayer::prelude::XmrsPlayer;

pub use weight::cells;

use crate::SAMPLE_RATE;

const DAMAGED: &str = "it is not a whole MOD or XM module";

self_cell::self_cell! {
    pub struct TrackerPlayer {
        owner: Arc<Module>,
        #[not_covariant]
        dependent: XmrsPlayer,
    }
}

fn is_xm(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Extended Module")
}

pub fn load(bytes: &[u8]) -> Result<Module, String> {
    cells(bytes)?;
    if is_xm(bytes) { Module::load_xm(bytes) } else { Module::load_mod(bytes) }
        .map_err(|error| format!("{DAMAGED} ({error})"))
}

pub fn seconds(module: &Module) -> f64 {
    XmrsPlayer::new(module, SAMPLE_RATE, 0).duration_seconds()
}

impl TrackerPlayer {
    /// A module loops by its own jumps. It can be entered only at a row, so `position` is met only roughly.
    pub fn open(module: Arc<Module>, position: u64, looped: bool) -> TrackerPlayer {
        TrackerPlayer::new(module, |module| {
            let mut player = XmrsPlayer::new(module, SAMPLE_RATE, 0);
            player.set_max_loop_count(usize::from(!looped));
            if position > 0 {
                player.seek_seconds((position as f64 / f64::from(SAMPLE_RATE)) % player.duration_seconds());
            }
            player
        })
    }

    /// Gives `take` up to `count` samples, and fewer only at the end.
    pub fn read(&mut self, count: usize, mut take: impl FnMut([i16; 2])) {
        self.with_dependent_mut(|_, player| {
            std::iter::from_fn(|| Some([player.next()?, player.next()?])).take(count).for_each(&mut take);
        });
    }
}
