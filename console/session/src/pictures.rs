//! Reads a package's cover or icon.

use image::codecs::png::PngDecoder;
use image::{DynamicImage, Limits, RgbaImage};

/// No graphics card refuses a texture of this side.
pub const LONGEST_SIDE: u32 = 2048;

pub fn decode_png(bytes: &[u8]) -> Result<RgbaImage, String> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    // Naming the decoder keeps those of the other formats out of a program that needs only this one.
    let decoder = PngDecoder::with_limits(std::io::Cursor::new(bytes), limits);
    decoder.and_then(DynamicImage::from_decoder).map(RgbaImage::from).map_err(|error| error.to_string())
}
