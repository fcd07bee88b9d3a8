//! The console as a libretro core. It needs no graphics card, sound card or window: the frontend has those.

pub mod abi;
mod content;
mod core;
mod entry;
mod frontend;
mod menu;
mod options;
mod pads;
mod states;
