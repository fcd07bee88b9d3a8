//! Imports images, maps and fonts into the forms that `sandpit_raster` draws straight from a mapped cart.
//!
//! An error is the cause alone, as a phrase; the caller knows the file and says which it is.

pub mod aseprite;
mod bdf;
mod bmfont;
mod fields;
mod folder;
mod images;
mod job;
mod ldtk;
mod maps;
mod sheet;
mod tiled;

pub use fields::Fields;
pub use folder::{Folder, asset_name};
pub use images::{MAX_FRAMES, check_size, overlay, pixels_in, still};
pub use job::{Job, Reader, resolve};
use sandpit_raster::outlines::Outlines;
pub use sheet::check_sheet;
pub use tiled::{Packing, grid_named};

/// Changes whenever the same file would be imported differently.
pub const VERSION: u32 = 3;

/// The size at which a TrueType font is drawn unless a game asks for another.
const DEFAULT_FONT_SIZE: f64 = 16.0;

/// Each list has what artists draw in before what they export.
pub const IMAGES: &[&str] = &["aseprite", "ase", "png", "bmp", "gif", "jpg", "jpeg"];
pub const MAPS: &[&str] = &["ldtk", "tmx", "tmj"];
pub const FONTS: &[&str] = &["ttf", "otf", "bdf", "fnt"];

pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Image,
    Map,
    Font,
}

/// What a file would be imported as, if it is art.
pub fn kind_of(path: &str, bytes: &[u8]) -> Option<Kind> {
    match extension(path).as_str() {
        extension if IMAGES.contains(&extension) => Some(Kind::Image),
        extension if MAPS.contains(&extension) => Some(Kind::Map),
        extension if FONTS.contains(&extension) => Some(Kind::Font),
        "json" if tiled::json_type(bytes).as_deref() == Some("map") => Some(Kind::Map),
        _ => None,
    }
}

/// Whether a file is one that a map may read, and no asset itself.
pub fn is_companion(path: &str, bytes: &[u8]) -> bool {
    match extension(path).as_str() {
        "tsx" | "tsj" | "tx" | "tj" | "xml" | "ldtkl" => true,
        "json" => matches!(tiled::json_type(bytes).as_deref(), Some("tileset" | "template")),
        _ => is_project(path) || tiled::is_list_of_rules(path),
    }
}

/// Whether a file says something of every map beneath its folder, and so may lie above `assets/` too.
pub fn is_project(path: &str) -> bool {
    tiled::is_project(path) || tiled::is_list_of_types(path)
}

/// Imports a file of which [`kind_of`] approves. Some turn out to be no asset.
pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let imported = match extension(job.path).as_str() {
        "ase" | "aseprite" => aseprite::import(job, bytes),
        "tmx" | "tmj" | "json" => return tiled::import(job, bytes),
        "ldtk" => ldtk::import(job, bytes),
        "bdf" => bdf::import(job, bytes),
        "fnt" => return Ok(bmfont::import(job, bytes)),
        "ttf" | "otf" => Outlines::open(bytes, DEFAULT_FONT_SIZE)
            .and_then(|outlines| outlines.draw(bytes))
            .map_err(|cause| format!("it cannot be read as a TrueType font: {cause}")),
        _ => images::import(job, bytes),
    };
    imported.map(Some)
}

/// In lower case.
pub fn extension(path: &str) -> String {
    path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
