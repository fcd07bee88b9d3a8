//! Unpacks the player in a sealed game's page. A browser unpacks only gzip, and LZMA makes the page over a quarter smaller.
//!
//! `ci/web` appends the packed player to this program, as a section of it. The page hands that over as a file.

use lzma_rust2::LzmaReader;
use std::io::{self, Read};

/// Lets `export` tell, without running it, whether this runtime can boot what it has built.
#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "it only names a section")]
#[unsafe(link_section = "sandpit-abi")]
#[used]
static STAMP: [u8; 8] = sandpit_cart::ABI_STAMP.to_le_bytes();

fn main() -> io::Result<()> {
    let (packed, mut player) = (std::fs::read("/player.lzma")?, Vec::new());
    LzmaReader::new_mem_limit(&packed[..], u32::MAX, None)?.read_to_end(&mut player)?;
    std::fs::write("/player.wasm", player)
}
