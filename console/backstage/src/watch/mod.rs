//! Notices when sources are saved.

#[cfg(any(target_family = "wasm", test))]
#[cfg_attr(test, expect(dead_code, reason = "it is here to be checked"))]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::Watch;
#[cfg(not(target_family = "wasm"))]
pub use desktop::Watch;
