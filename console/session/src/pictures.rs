//! Reads a package's cover or icon.

use image::{ImageFormat, ImageReader, Limits, RgbaImage};

/// No graphics card refuses a texture of this side.
pub const LONGEST_SIDE: u32 = 2048;

pub fn decode_png(bytes: &[u8]) -> Result<RgbaImage, String> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    let mut reader = ImageReader::with_format(std::io::Cursor::new(bytes), ImageFormat::Png);
    reader.limits(limits);
    reader.decode().map(RgbaImage::from).map_err(|error| error.to_string())
}
