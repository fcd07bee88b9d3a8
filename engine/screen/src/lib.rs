//! `$screen`, and the images, maps, meshes and fonts that it draws.
//!
//! This crate turns values into arguments for `sandpit_raster`, and charges for the work that it reports. The frame
//! buffer and the drawing state are in the [`Screen`], a host slot of the game's VM. Imported pixels stay in the mapped
//! cart. Whatever a program makes or changes (canvases, recoloured images, the cells of maps) is in its heap, where it
//! is counted, collected and rewound like any other value.

mod color;
mod device;
mod images;
mod made_maps;
mod maps;
mod meshes;
mod options;
mod pixels;
mod portable;
mod shapes;
mod sketch;
mod sprites;
mod state;
mod surface;
mod text;

pub use device::Screen;
pub use images::{load_image, load_sheet, refresh_image};
pub use maps::load_map;
pub use portable::{PortableScreen, SPECIES};
pub use sketch::Sketch;
pub use text::load_font;

use color::Color;
use images::{Drawn, Image};
use maps::Tilemap;
use meshes::{Matrix, Mesh};
use options::{Corners, Ends, Options};
// The manual names a parameter by its type.
use pixels::Pixels as Blob;
use sandpit_vm::{Binding, Handle, Number, Text, Value, Whole, bind};
use surface::{Seen, Surface};
use text::{Font, Words};

pub const BINDINGS: &[Binding] = sandpit_format::screen_calls!(bind);
