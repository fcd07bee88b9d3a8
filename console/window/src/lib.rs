//! The window: picture, keyboard, pause menu and crash screen.
//!
//! [`Console`] is all of it that needs no display, and runs in a web page too. What needs the shop is not here: a host
//! supplies those as [`ShopScreens`], drawn with the same [`look`].

#[cfg(not(target_family = "wasm"))]
mod app;
mod captures;
mod console;
mod controls;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod fingers;
mod game;
#[cfg(not(target_family = "wasm"))]
mod gpu;
mod job;
mod keyboard;
pub mod look;
pub mod menus;
mod notices;
mod picture;
mod preferences;
mod reel;
mod scaling;
mod screens;
mod sound;
mod speaking;
mod stage;
#[cfg(not(target_family = "wasm"))]
mod system;
mod ticker;
mod touch_pad;

pub use console::Console;
#[cfg(not(target_family = "wasm"))]
pub use desktop::{NoWindow, show, show_hosted, show_library};
pub use job::{Job, run_waiting_jobs};
pub use keyboard::Keystroke;
pub use notices::Notices;
pub use picture::Picture;
pub use stage::{Beside, Screen, ShopScreens, Stage};
