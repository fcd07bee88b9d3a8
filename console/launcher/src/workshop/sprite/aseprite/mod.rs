//! Aseprite files, which hold layers, frames and tags. Whatever the editor does not change is written back as it was.

mod reader;
mod writer;

use super::model::{Cel, Form, Frame, Layer, Sprite};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell};
pub use reader::read;
use sandpit_import_art::aseprite::chunks::{FILE_MARK, HEADER_BYTES};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
pub use writer::write;

/// Where the header has each field.
mod at {
    pub const MARK: usize = 4;
    pub const FRAMES: usize = 6;
    pub const SIZE: usize = 8;
    pub const DEPTH: usize = 12;
    pub const FLAGS: usize = 14;
    pub const TRANSPARENT_INDEX: usize = 28;
    pub const COLOURS: usize = 32;
}

mod layer_flag {
    pub const VISIBLE: u16 = 1;
    pub const EDITABLE: u16 = 2;
    pub const BACKGROUND: u16 = 8;
    pub const REFERENCE: u16 = 64;
}

mod cel_kind {
    pub const LINKED: u16 = 1;
    pub const PACKED: u16 = 2;
}

const OPAQUE: u32 = 0xff00_0000;

/// Its type and its contents.
type Chunk = (u16, Vec<u8>);

#[derive(Default, PartialEq, Eq)]
pub struct Kept {
    header: Vec<u8>,
    /// The first frame's chunks that are about the whole sprite: its colour profile, palette, user data and tilesets.
    leading: Vec<Chunk>,
    /// As it was read.
    palette: Vec<u32>,
    /// With their user data.
    slices: Vec<Chunk>,
    /// The like of `leading` in later frames, by frame.
    later: BTreeMap<usize, Vec<Chunk>>,
}

#[derive(Default, PartialEq, Eq)]
pub struct KeptLayer {
    flags: u16,
    kind: u16,
    /// A tileset's number, or a UUID.
    after_name: Vec<u8>,
    user_data: Vec<Chunk>,
}

#[derive(Default, PartialEq, Eq)]
pub struct KeptCel {
    corner: Cell,
    kind: u16,
    content: Vec<u8>,
    /// What that content showed on the canvas.
    pixels: Grid,
    /// All of it, if some lay beyond the canvas.
    overhang: Option<Grid>,
    user_data: Vec<Chunk>,
}

#[derive(Clone, Default, PartialEq)]
pub struct KeptTag {
    pub colour: [u8; 3],
    pub user_data: Option<Vec<u8>>,
    /// What a sheet's JSON says of it.
    pub described: serde_json::Map<String, serde_json::Value>,
}

impl Kept {
    fn pixel_bytes(&self) -> usize {
        usize::from(self.header[at::DEPTH] / 8)
    }

    pub fn is_indexed(&self) -> bool {
        self.pixel_bytes() == 1
    }

    /// The number of the colour that comes nearest to a pixel.
    fn index_of(&self, palette: &[u32], pixel: u32, layer: &Layer) -> u8 {
        let clear = self.header[at::TRANSPARENT_INDEX];
        let distance = |colour: u32| {
            let channels = colour.to_le_bytes().into_iter().zip(pixel.to_le_bytes());
            channels.map(|(one, other)| u32::from(one.abs_diff(other)).pow(2)).sum::<u32>()
        };
        let usable = palette.iter().zip(0..=u8::MAX).filter(|it| pixel != 0 && (layer.is_background || it.1 != clear));
        usable.min_by_key(|it| distance(*it.0)).map_or(clear, |it| it.1)
    }
}

pub fn brightness(pixel: u32) -> u8 {
    let [red, green, blue, _] = pixel.to_le_bytes().map(u32::from);
    ((red * 54 + green * 183 + blue * 19) / 256) as u8
}

pub fn new(size: Cell, palette: Vec<u32>) -> Sprite {
    let mut header = vec![0; HEADER_BYTES];
    header[at::MARK..][..2].copy_from_slice(&FILE_MARK.to_le_bytes());
    header[at::DEPTH] = 32;
    let form = Form::Aseprite(Arc::new(Kept { header, ..Kept::default() }));
    Sprite {
        size,
        layers: vec![Layer::named("Layer 1")],
        frames: Arc::new(vec![Frame::blank(1)]),
        tags: Vec::new(),
        palette,
        form,
    }
}

/// A cel on a canvas of another size, which may bring into view what lay beyond the old.
pub fn resized(cel: &Cel, size: Cell) -> Grid {
    let mut pixels = Grid::new(size);
    if let Some(KeptCel { corner, overhang: Some(whole), .. }) = cel.kept.as_deref() {
        pixels.copy(&Area::sized(*corner, whole.size()).into(), whole, *corner);
    }
    pixels.copy(&cel.pixels.area().into(), &cel.pixels, [0, 0]);
    pixels
}

/// Makes a canvas what the file can hold: grey or of the palette's colours, and on the background never clear.
pub fn conform(sprite: &Sprite, layer: &Layer, canvas: &mut Grid, before: &Grid) {
    let Form::Aseprite(kept) = &sprite.form else { return };
    let colour_at = |index: u8| sprite.palette.get(usize::from(index)).copied().unwrap_or(0);
    if layer.is_background {
        let backdrop = if kept.is_indexed() { colour_at(kept.header[at::TRANSPARENT_INDEX]) } else { 0 };
        canvas.fill(&canvas.cells_where(|pixel| pixel == 0), backdrop | OPAQUE);
    }
    let mut nearest = HashMap::new();
    match kept.pixel_bytes() {
        1 => canvas.map_since(before, |it| {
            *nearest.entry(it).or_insert_with(|| colour_at(kept.index_of(&sprite.palette, it, layer)))
        }),
        2 => canvas.map_since(before, |it| {
            u32::from_le_bytes([brightness(it), brightness(it), brightness(it), it.to_le_bytes()[3]])
        }),
        _ => {}
    }
}
