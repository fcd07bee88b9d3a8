//! The boot floor: maps a cart and checks that this engine can interpret it.
//!
//! The floor trusts what it boots, and hashes nothing, so start-up does not grow with the cart. It must be given only
//! what this machine's shop built, or the cart inside its own executable.

#[cfg(not(target_family = "wasm"))]
mod mapping;
#[cfg(target_family = "wasm")]
mod reading;

#[cfg(not(target_family = "wasm"))]
pub use mapping::{embedded, export_folder, map};
#[cfg(target_family = "wasm")]
pub use reading::{export_folder, map};
use sandpit_cart::{ABI_STAMP, Bytes, Cart, CartError, Key, MAGIC, Profile, Section};
use std::ops::Range;

/// An exported executable ends with its cart's offset (eight bytes, little-endian) and then this.
pub const TRAILER: [u8; 8] = *b"SANDPIT1";
/// Every start of the console searches this much, and a certificate table is a tenth of it.
const MAX_BYTES_AFTER_TRAILER: usize = 256 << 10;
/// Where an application bundle for macOS has its executable, and its cart. A signature there allows nothing to be appended.
pub const BUNDLE_PROGRAMS: &str = "Contents/MacOS";
pub const BUNDLE_CART: &str = "Contents/Resources/game.cart";
/// Among an export's sources, its icon as a PNG.
pub const ICON: Key = Key { package: u32::MAX, name: "icon.png", kind: 0 };

/// A label and the ABI stamp. Every runtime holds these bytes, so that `export` can tell whether one would boot its cart.
pub static STAMP_MARK: [[u8; 8]; 3] = [*b"sandpit-", *b"runtime:", ABI_STAMP.to_le_bytes()];

#[derive(Debug, thiserror::Error)]
pub enum FloorError {
    #[error(transparent)]
    Cart(#[from] CartError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("this cart was built for another version of the console: build it again")]
    Stamp,
    #[error("this cart has the {} profile, which this console cannot boot", .0.name())]
    Profile(Profile),
}

/// Opens a realization for a console that offers the `offered` profile.
pub fn open(bytes: Bytes, offered: Profile) -> Result<Cart, FloorError> {
    let cart = Cart::open(bytes)?;
    check(&cart, offered)?;
    Ok(cart)
}

/// Opens an export's cart. Its relative scopes start at [`export_folder`].
pub fn open_embedded(bytes: Bytes, offered: Profile) -> Result<Cart, FloorError> {
    Ok(open(bytes, offered)?.with_scopes_from(&export_folder()?)?)
}

/// The whole console boots sealed carts too. A package is a mount, which nothing boots.
pub fn check(cart: &Cart, offered: Profile) -> Result<(), FloorError> {
    match (cart.profile(), offered) {
        (Profile::Sealed, _) | (Profile::Console, Profile::Console) if cart.header().abi_stamp == ABI_STAMP => Ok(()),
        (Profile::Sealed, _) | (Profile::Console, Profile::Console) => Err(FloorError::Stamp),
        (other, _) => Err(FloorError::Profile(other)),
    }
}

/// Only an export has one.
pub fn icon(cart: &Cart) -> Option<Bytes> {
    Some(cart.get(Section::Sources, ICON)?.bytes)
}

/// The cart that `export` appended to this executable, if it did.
pub fn appended(executable: &Bytes) -> Option<Bytes> {
    executable.slice(appended_at(executable)?)
}

/// Where that cart lies. Signing an executable puts a certificate after it, so the trailer is only near the end.
pub fn appended_at(executable: &[u8]) -> Option<Range<usize>> {
    let tail = executable.len().saturating_sub(MAX_BYTES_AFTER_TRAILER);
    memchr::memmem::rfind_iter(&executable[tail..], &TRAILER).find_map(|at| {
        let (before, offset) = executable[..tail + at].split_last_chunk()?;
        let start = usize::try_from(u64::from_le_bytes(*offset)).ok()?;
        let is_last = tail + at + TRAILER.len() == executable.len();
        // Anywhere else, the same letters may be a constant of the console's own.
        before.get(start..).filter(|cart| is_last || cart.starts_with(&MAGIC)).map(|_| start..before.len())
    })
}
