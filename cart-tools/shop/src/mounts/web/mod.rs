//! Files on a web host.

#[cfg(any(target_family = "wasm", test))]
#[cfg_attr(test, expect(dead_code, reason = "it is here to be checked"))]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::get;
#[cfg(not(target_family = "wasm"))]
pub use desktop::get;

use super::Download;
use crate::failure::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn get_beneath(base: &str, path: &str) -> Result<Option<Download<'static>>> {
    get(&format!("{}/{}", base.trim_end_matches('/'), utf8_percent_encode(path, ESCAPED)))
}
