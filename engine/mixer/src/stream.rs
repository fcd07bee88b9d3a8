//! A decoder at work, with the last second that it gave.
//!
//! A decoder cannot be copied, and a module can be entered only at a row. So the copies of a voice share one, and a
//! game that goes back a few frames hears the very same samples again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Decoder;
use crate::recording::Medium;
use crate::tracker::TrackerPlayer;

/// Several times the most that a rollback takes back, at the highest pitch.
const SAMPLES_KEPT: usize = 1 << 16;

enum Source {
    Packed(Box<Decoder>),
    Tracker(TrackerPlayer),
}

struct Decoded {
    source: Source,
    /// The position of the first of the samples.
    first: u64,
    samples: VecDeque<[i16; 2]>,
}

/// It is opened when first read.
#[derive(Clone, Default)]
pub struct Stream(Option<Arc<Mutex<Decoded>>>);

impl Decoded {
    fn open(medium: &Medium, position: u64, is_looped: bool) -> Option<Decoded> {
        let source = match medium {
            Medium::Packed(payload) => {
                let mut decoder = Decoder::open(payload.clone()).ok()?;
                decoder.skip_to(position).ok()?;
                Source::Packed(Box::new(decoder))
            }
            Medium::Tracker(module) => Source::Tracker(TrackerPlayer::open(module.clone(), position, is_looped)),
            Medium::Mono(_) | Medium::Stereo(_) => return None,
        };
        Some(Decoded { source, first: position, samples: VecDeque::new() })
    }

    fn end(&self) -> u64 {
        self.first + self.samples.len() as u64
    }

    fn decode_until(&mut self, position: u64) {
        let missing = position.saturating_sub(self.end()) as usize;
        let wanted = self.samples.len() + missing;
        match &mut self.source {
            Source::Tracker(player) => player.read(missing, |sample| self.samples.push_back(sample)),
            Source::Packed(decoder) => {
                let channels = decoder.channels;
                while self.samples.len() < wanted
                    && let Ok(Some(packet)) = decoder.next_packet()
                {
                    self.samples.extend(packet.chunks_exact(channels).map(|sides| [sides[0], sides[channels - 1]]));
                }
            }
        }
    }
}

impl Stream {
    /// Gives `take` the `count` samples from `position` on, and fewer only at the end.
    pub fn read(&mut self, medium: &Medium, position: u64, is_looped: bool, count: usize, take: impl FnMut([i16; 2])) {
        let reaches = |shared: &Arc<Mutex<Decoded>>| {
            let decoded = shared.lock().unwrap_or_else(PoisonError::into_inner);
            (decoded.first..=decoded.end()).contains(&position)
        };
        if !self.0.as_ref().is_some_and(reaches) {
            self.0 = Decoded::open(medium, position, is_looped).map(|decoded| Arc::new(decoded.into()));
        }
        let Some(shared) = &self.0 else { return };
        let mut decoded = shared.lock().unwrap_or_else(PoisonError::into_inner);
        decoded.decode_until(position + count as u64);
        let passed = (position - decoded.first) as usize;
        decoded.samples.range(passed..).take(count).copied().for_each(take);
        let forgotten = passed.saturating_sub(SAMPLES_KEPT);
        decoded.samples.drain(..forgotten);
        decoded.first += forgotten as u64;
    }
}
