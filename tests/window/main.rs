//! The real window, on a display of its own, worked by real key presses and clicks.
#![cfg(target_os = "linux")]

mod browsing;
mod controls;
mod debugging;
mod desktop;
mod editors;
mod fixtures;
#[path = "../shop/host.rs"]
mod host;
mod launcher;
mod menus;
#[cfg(feature = "online")]
mod online;
mod pads;
mod playing;
mod rescue;
mod screen_reader;
mod states;
mod studio;
mod words;
mod workshop;
