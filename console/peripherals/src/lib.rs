//! The sound card and the pads. Either may be missing, or come and go, and the game plays on.

mod motors;
mod pads;
mod seats;
mod speaker;
mod stream;

pub use pads::{PadButton, PadEvent, Pads};
pub use speaker::Speaker;
