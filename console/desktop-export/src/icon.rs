//! A game's icon, in the files that each system reads.

use image::imageops::{self, FilterType};
use image::{ImageFormat, RgbaImage};
use sandpit_report::Diagnostic;
use sandpit_session::{decode_png, files};
use std::io::Cursor;
use std::path::Path;

const LARGEST_FILE: usize = 16 << 20;
const WINDOW_SIDE: u32 = 128;
const WINDOWS_SIDES: [u32; 4] = [256, 48, 32, 16];
/// With the name that each has in an `.icns` file.
const MACOS_SIDES: [(&[u8; 4], u32); 4] = [(b"ic11", 32), (b"ic07", 128), (b"ic08", 256), (b"ic09", 512)];

/// A square picture.
pub struct Icon(RgbaImage);

impl Icon {
    /// The middle of a package's `icon.png`, or else of its cover. With neither, it is the console's own.
    pub fn of_package(folder: &Path) -> Result<Self, Diagnostic> {
        let path = ["icon.png", "cover.png"].map(|name| folder.join(name)).into_iter().find(|path| path.is_file());
        let picture = match path {
            Some(path) => decode_png(&files::read(&path, LARGEST_FILE)?).map_err(files::cannot_read(&path))?,
            None => decode_png(include_bytes!("../../../assets/icon.png")).unwrap_or_default(),
        };
        let (width, height) = picture.dimensions();
        let side = width.min(height);
        Ok(Self(imageops::crop_imm(&picture, (width - side) / 2, (height - side) / 2, side, side).to_image()))
    }

    /// A PNG.
    pub fn for_window(&self) -> Vec<u8> {
        self.png(WINDOW_SIDE)
    }

    fn png(&self, side: u32) -> Vec<u8> {
        // Pixel art stays crisp as it grows.
        let filter = if side >= self.0.width() { FilterType::Nearest } else { FilterType::Triangle };
        let mut png = Cursor::new(Vec::new());
        imageops::resize(&self.0, side, side, filter)
            .write_to(&mut png, ImageFormat::Png)
            .expect("memory can be written");
        png.into_inner()
    }

    pub(crate) fn ico(&self) -> Vec<u8> {
        const ENTRY_BYTES: usize = 16;
        const IS_ICON: u16 = 1;
        const PLANES: u16 = 1;
        const BITS_A_PIXEL: u16 = 32;
        let mut directory = [0, IS_ICON, WINDOWS_SIDES.len() as u16].map(u16::to_le_bytes).concat();
        let first_picture = directory.len() + ENTRY_BYTES * WINDOWS_SIDES.len();
        let mut pictures = Vec::new();
        for side in WINDOWS_SIDES {
            let png = self.png(side);
            // A side of 256 is written as 0.
            directory.extend([side as u8, side as u8, 0, 0]);
            directory.extend([PLANES, BITS_A_PIXEL].map(u16::to_le_bytes).concat());
            directory.extend([png.len(), first_picture + pictures.len()].map(|it| (it as u32).to_le_bytes()).concat());
            pictures.extend(png);
        }
        [directory, pictures].concat()
    }

    pub(crate) fn icns(&self) -> Vec<u8> {
        let chunk = |name: &[u8; 4], body: &[u8]| [name, &(8 + body.len() as u32).to_be_bytes(), body].concat();
        chunk(b"icns", &MACOS_SIDES.map(|(name, side)| chunk(name, &self.png(side))).concat())
    }
}
