//! The whole console for browsers: the launcher, the shop, the gate and the workshop. `ci/web` builds it.
//!
//! On the site it opens the library. In an exported page it plays that page's game, and takes mods for it.

// Only to name what the page calls, and the sections that `export` reads.
#![allow(unsafe_code)]

mod contents;
mod platform;

/// Lets `export` tell, without running it, whether this runtime can boot what it has built.
#[cfg(target_family = "wasm")]
#[unsafe(link_section = "sandpit-abi")]
#[used]
static STAMP: [u8; 8] = sandpit_cart::ABI_STAMP.to_le_bytes();

#[cfg(target_family = "wasm")]
#[unsafe(link_section = "sandpit-takes-mods")]
#[used]
static TAKES_MODS: u8 = 1;

#[unsafe(no_mangle)]
extern "C" fn start() {
    sandpit_browser::run(contents::WholeConsole::default());
}
