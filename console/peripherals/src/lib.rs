//! The sound card and the pads. Either may be missing, or come and go, and the game plays on.

mod buttons;
#[cfg(not(target_family = "wasm"))]
mod motors;
#[cfg(not(target_family = "wasm"))]
mod pads;
mod page_pads;
mod page_speaker;
mod seats;
#[cfg(not(target_family = "wasm"))]
mod speaker;
#[cfg(not(target_family = "wasm"))]
mod stream;

pub use buttons::{PadButton, PadEvent};
pub use page_pads::{PagePad, PagePads};
pub use page_speaker::PageSpeaker;
#[cfg(target_family = "wasm")]
pub use page_speaker::PageSpeaker as Speaker;
#[cfg(not(target_family = "wasm"))]
pub use {pads::Pads, speaker::Speaker};
