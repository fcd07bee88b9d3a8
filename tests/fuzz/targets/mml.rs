//! Any text as a tune.
#![no_main]

libfuzzer_sys::fuzz_target!(|tune: &[u8]| sandpit_fuzz::import("mml", tune));
