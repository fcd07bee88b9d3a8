//! Playing online, between real processes in a network of the test's own.
#![cfg(target_os = "linux")]

mod fetching;
mod games;
mod party;
mod playing;
mod strangers;
